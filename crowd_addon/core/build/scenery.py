"""Checks the set's size, and moves its geometry to a local origin where float32 suffices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import CrowdError
from ..io.polygons import extrude
from ..runtime.model import Boxes
from ..runtime.navmesh import BLOCK, BodySize, Navmesh
from ..scenario.geometry import COSTS, Mesh
from ..scenario.population import Population
from ..scenario.scenario import Scenario
from ..scenario.scenery import SmartObject
from ..scenario.streets import Crossing
from ..world.navmesh.assemble import Geometry
from ..world.roads import GUTTER
from ..world.scatter import running_area

WIDEST = 16_000.0  # m
MOST_CELLS = 1_000_000_000  # on the ground itself: 10 km² at 10 cm
MOST_BLOCKS = 16_000_000  # in the box round it
MOST_BODIES = 200  # each has a walkable surface of its own
LATTICE = 12.8  # m; the origin keeps to it, so that more ground elsewhere moves no cell
OFF_ROUND = 0.0137  # m, so that geometry at round numbers never lies on a cell's side
GATE_HEIGHT = 1.5  # m, at the least
FLAT_OBSTACLE = 0.3  # m of height given to an obstacle that has none, such as a painted zone


def body_of(population: Population, scenario: Scenario) -> BodySize:
    """Return the body size and the cell size that a population's navmesh is built for."""
    radius = round(population.radius, 4)
    cell = scenario.cell_size or (radius / 2 if radius < 0.2 else max(0.1, radius / 4))
    limits = population.headroom, population.max_slope, population.max_step, cell
    return BodySize(radius, *(round(float(limit), 4) for limit in limits))


def _bounds(meshes: Sequence[Mesh]) -> tuple[np.ndarray, np.ndarray]:
    corners = [mesh.triangles for mesh in meshes if len(mesh.triangles)]
    low = np.min([triangles.min(axis=(0, 1)) for triangles in corners], axis=0)
    return low, np.max([triangles.max(axis=(0, 1)) for triangles in corners], axis=0)


def check_walkable(population: Population, navmesh: Navmesh) -> None:
    """Raise CrowdError if a population's navmesh is empty."""
    if not len(navmesh.sealed):
        raise CrowdError(
            f"No ground is walkable for '{population.name}'. Check that it is level and clear, and "
            "wider than their radius; or raise their slope, or lower their headroom"
        )


def check_size(scenario: Scenario, bodies: Sequence[BodySize]) -> None:
    """Raise CrowdError if the ground is too large, or there are too many body sizes."""
    if (kinds := len(set(bodies))) > MOST_BODIES:
        raise CrowdError(
            f"The populations have {kinds:,} different bodies, and the limit is {MOST_BODIES}. "
            "Give more of them the same radius, headroom, max_slope and max_step"
        )
    low, high = _bounds(scenario.ground)
    width, depth = (high - low)[:2]
    if max(width, depth) > WIDEST:
        raise CrowdError(
            f"The ground spans {max(width, depth) / 1000:,.1f} km, and the limit is "
            f"{WIDEST / 1000:g} km. Keep only the part that is walked on as ground, "
            "or check the unit scale"
        )
    area = sum(running_area(mesh.triangles)[-1] for mesh in scenario.ground if len(mesh.triangles))
    least = max(
        np.sqrt(min(area, 4 * width * depth) / MOST_CELLS),
        np.sqrt(width * depth / MOST_BLOCKS) / BLOCK,
    )
    cell = min(body.cell for body in bodies)
    if cell < least:
        raise CrowdError(
            f"The ground, {width:,.0f} by {depth:,.0f} m, is too large for cells of {cell:g} m. "
            f"Raise Cell Size (cell_size) to {np.ceil(least * 100) / 100:g} m or more, "
            "or keep only the part that is walked on as ground"
        )


def origin_of(scenario: Scenario) -> tuple[np.ndarray, np.ndarray]:
    """Return the origin, and the extent from it that holds the ground and all seats."""
    if not any(len(mesh.triangles) for mesh in scenario.ground):
        return np.zeros(3), np.zeros(2)
    seats = [Mesh(triangles=x.seats.positions[:, None]) for x in scenario.populations if x.seats]
    low, high = _bounds([*scenario.ground, *seats])
    corner = np.floor((low[:2] - 1) / LATTICE) * LATTICE - OFF_ROUND
    origin = np.r_[corner, np.round(low[2] / 100) * 100]
    return origin, high[:2] - corner + 1


def gates_of(scenario: Scenario) -> list[SmartObject]:
    """Return the gates, each as large as the wall that it is to all but those who pass it."""
    return [
        replace(each, size=tuple(np.maximum(each.size, (0.1, 0.1, GATE_HEIGHT))))
        for each in scenario.objects
        if each.kind == "gate"
    ]


def box_mesh(spec: SmartObject) -> Mesh:
    """Return the box of a smart object that stands still, as a closed mesh."""
    cos, sin = np.cos(spec.heading), np.sin(spec.heading)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [spec.size[1] / 2, spec.size[0] / 2]
    outline = np.c_[corners @ [[cos, sin], [-sin, cos]], np.zeros(4)] + spec.position
    return Mesh(name=spec.name, triangles=extrude(outline, spec.size[2]))


def boxes_of(objects: Sequence[SmartObject], origin: np.ndarray) -> Boxes:
    """Return the boxes of smart objects that stand still, as moving obstacles at rest."""
    half = np.array([each.size for each in objects], float).reshape(-1, 3)[:, [1, 0, 2]] / 2
    base = np.array([each.position for each in objects], float).reshape(-1, 3) - origin
    heading, flags = np.array([each.heading for each in objects]), np.ones(len(objects), bool)
    arrays = base + half * [0, 0, 1], half, np.c_[np.cos(heading), np.sin(heading)], 0 * half[:, :2]
    center, half, axis, velocity = (np.ascontiguousarray(each, np.float32) for each in arrays)
    return Boxes(center, half, axis, velocity, flags, flags)


def layered_ground(scenario: Scenario, barred: float = np.inf) -> list[Mesh]:
    """Return the ground with what people keep off, which costs `barred`, and the crossings on that.

    Where grounds coincide the last counts. It is the smallest, as a sidewalk on a street should be.
    """
    ground = [mesh for mesh in scenario.ground if len(mesh.triangles)]
    if scenario.keep_off:
        cheapest = min(np.min(mesh.cost) for mesh in ground)
        added = [(mesh, barred) for mesh in scenario.keep_off if len(mesh.triangles)]
        added += [(_sheet_of(crossing), cheapest) for crossing in scenario.crossings]
        ground += [replace(mesh, cost=np.full(len(mesh.triangles), cost)) for mesh, cost in added]
    return sorted(ground, key=lambda mesh: (-running_area(mesh.triangles)[-1], np.mean(mesh.cost)))


def _sheet_of(crossing: Crossing) -> Mesh:
    """Return a crossing as ground, just over its stripes."""
    middle = np.add(crossing.position, (0, 0, 0.004))
    cos, sin = np.cos(crossing.heading), np.sin(crossing.heading)
    half = crossing.length / 2 + GUTTER, crossing.width / 2
    corners = (
        np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half @ [[cos, sin, 0], [-sin, cos, 0]]
    )
    return Mesh(name=crossing.name, triangles=(corners + middle)[[[0, 1, 2], [0, 2, 3]],])


def local_geometry(
    scenario: Scenario, origin: np.ndarray, detail: np.ndarray, barred: float = COSTS[1]
) -> Geometry:
    """Return the ground and obstacle triangles for a navmesh, relative to the origin.

    Ground that people keep off costs `barred`.
    """
    ground = layered_ground(scenario, barred)
    cost = np.concatenate([mesh.cost for mesh in ground])
    obstacles = [mesh.triangles for mesh in scenario.obstacles if len(mesh.triangles)]
    obstacles += [box_mesh(each).triangles for each in gates_of(scenario)]
    for triangles in list(obstacles):
        if np.ptp(triangles[:, :, 2]) < 0.03:
            obstacles.append(triangles + np.array([0, 0, FLAT_OBSTACLE]))
    return Geometry(
        ground=np.concatenate([mesh.triangles for mesh in ground]) - origin,
        cost=cost / cost.min(),
        obstacles=np.concatenate([*obstacles, np.empty((0, 3, 3))]) - origin,
        detail=detail,
    )
