"""Where each agent starts."""

from dataclasses import replace

import numpy as np

from ..data.errors import CrowdError
from ..data.model import PATH, Boxes, Goals
from ..data.scenario import Population, Scenario
from ..data.surface import Surface
from ..maths.streams import Purpose
from ..world.scatter import (
    Occupancy,
    new_occupancy,
    occupy_free,
    place_points,
    running_area,
    sample_evenly,
    scatter,
)
from .bands import Grouping, alone, companions_of, formation_of, no_room, ranks_of
from .people import Roster

SURVEY = 4000  # points that find out which regions an area covers
ISLAND = 0.1  # of the largest region: smaller ones are the tops of benches and walls
SHOULDER_TO_SHOULDER = 1.02
NUDGE = 1.0  # m by which a given position may be moved to get it clear of a wall


def place_everyone(
    scenario: Scenario,
    roster: Roster,
    surfaces: list[Surface],
    origin: np.ndarray,
    goals: Goals,
    goal_ranges: np.ndarray,
    movers: Boxes,
) -> tuple[np.ndarray, np.ndarray, Grouping]:
    """Positions, regions, and who goes with whom."""
    count, populations = len(roster.id), scenario.populations
    position, region, grouping = np.empty((count, 3)), np.empty(count, np.int32), alone(count)
    moved = sum(p.count for p in populations if p.companions)  # they take up a second place
    taken = new_occupancy(count + moved, 4 * max(round(p.radius, 4) for p in populations), movers)
    # Ranks stand where they must, so the scattered come after them.
    for index in sorted(
        range(len(populations)), key=lambda n: (not populations[n].formation, populations[n].key)
    ):
        population, rows, surface = populations[index], roster.rows[index], surfaces[index]
        first, end = goal_ranges[index]
        aim = _first_aim(goals, first) if end > first else None
        if population.formation and population.positions is None and population.count:
            ground = np.concatenate([mesh.triangles for mesh in scenario.ground])
            ranks = ranks_of(population, None if aim is None else aim + origin, ground)
            if (place_points(surface, ranks - origin, NUDGE)[1] < 0).any():
                raise no_room(population)
            population = replace(population, positions=ranks)
        streams = roster.stream[rows]
        position[rows], region[rows] = _place_population(
            population, surface, origin, goals, goal_ranges[index], streams, taken
        )
        own = alone(population.count)
        if population.formation and population.count:
            own = formation_of(position[rows], aim)
        elif population.companions:
            own = companions_of(
                population, streams, position[rows], region[rows], aim, surface, taken
            )
        grouping.leader[rows] = own.leader + rows.start
        grouping.offset[rows], grouping.facing[rows] = own.offset, own.facing
    return position, region, grouping


def _first_aim(goals: Goals, goal: int) -> np.ndarray:
    if goals.kind[goal] != PATH:
        return goals.center[goal]
    first, end = goals.shape[goal]
    return goals.points[min(first + 10, end - 1), :3]


def _place_population(
    population: Population,
    surface: Surface,
    origin: np.ndarray,
    goals: Goals,
    own_goals: np.ndarray,
    streams: np.ndarray,
    taken: Occupancy,
) -> tuple[np.ndarray, np.ndarray]:
    """Positions and regions."""
    useful = np.zeros(len(surface.sealed), bool)
    for first, end in goals.regions[own_goals[0] : own_goals[1]]:
        useful[goals.region[first:end]] = True
    if not population.count:
        return np.empty((0, 3)), np.empty(0, np.int32)
    if not len(surface.sealed):
        raise CrowdError(
            f"No ground is walkable for '{population.name}'. Check that it is level and clear, and "
            "wider than their radius; or raise their slope, or lower their headroom"
        )
    if population.positions is not None:
        places, nodes = _given(population, population.positions - origin, surface, useful)
        if not population.emitter:
            occupy_free(taken, places, float(population.radius), 0.0, np.empty(len(places), bool))
    else:
        places, nodes = _scattered(population, surface, origin, useful, streams, taken)
    return places, surface.graph.region[nodes]


def _given(
    population: Population, points: np.ndarray, surface: Surface, useful: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    reach = NUDGE + population.radius
    places, nodes = place_points(surface, points, reach)
    if (nodes < 0).any():
        index = int((nodes < 0).argmax())
        raise CrowdError(
            f"Position {index + 1} of '{population.name}' is off the walkable ground. "
            "Move it onto the ground, clear of obstacles"
        )
    shut_in = np.flatnonzero((surface.sealed & ~useful)[surface.graph.region[nodes]])
    outside, outside_nodes = place_points(surface, points[shut_in], reach, ~surface.sealed)
    freed = outside_nodes >= 0
    places[shut_in[freed]], nodes[shut_in[freed]] = outside[freed], outside_nodes[freed]
    as_given = np.linalg.norm((places - points)[:, :2], axis=1) < surface.walls.clearance * 0.6
    places[as_given, :2] = points[as_given, :2]
    return places, nodes


def _scattered(
    population: Population,
    surface: Surface,
    origin: np.ndarray,
    useful: np.ndarray,
    streams: np.ndarray,
    taken: Occupancy,
) -> tuple[np.ndarray, np.ndarray]:
    graph, area = surface.graph, population.area
    if area is None:
        label = "The ground"
        allowed = _best_regions(np.bincount(graph.region, surface.node_area), surface, useful)
        triangles = _squares(surface, np.flatnonzero(allowed[graph.region]))
    else:
        label = f"Spawn area '{area.name}'" if area.name else "The spawn area"
        triangles = area.triangles - origin
        if running_area(triangles)[-1] < 1e-9:
            raise CrowdError(
                f"{label} of '{population.name}' has no area, seen from above. Lay it flat"
            )
        nodes = place_points(surface, sample_evenly(triangles, SURVEY), 0.0)[1]
        if (nodes < 0).all():
            raise CrowdError(
                f"{label} of '{population.name}' is off the walkable ground. "
                "Move it over the ground, clear of obstacles"
            )
        cover = np.bincount(graph.region[nodes[nodes >= 0]], minlength=len(useful))
        allowed = _best_regions(cover, surface, useful)
    room = 0.0 if population.emitter else SHOULDER_TO_SHOULDER  # an emitter waits for room instead
    places, nodes = scatter(
        surface, triangles, allowed, streams, Purpose.PLACE, population.radius, room, taken
    )
    if len(places) < len(streams):
        raise CrowdError(
            f"{label} has room for only {len(places):,} of the {len(streams):,} agents of "
            f"'{population.name}'. Enlarge it, or lower the count"
        )
    return places, nodes


def _best_regions(cover: np.ndarray, surface: Surface, useful: np.ndarray) -> np.ndarray:
    """Prefer ground from which a goal can be reached, and the open air to the inside of solids."""
    allowed = cover > 0
    # A goal in a pocket is a mistake to report, not a reason to cram everyone in with it.
    if cover[useful].sum() > ISLAND * cover[~surface.sealed].max(initial=0):
        allowed &= useful
    if (allowed & ~surface.sealed).any():
        allowed &= ~surface.sealed
    return allowed & (cover >= ISLAND * cover[allowed].max())


def _squares(surface: Surface, nodes: np.ndarray) -> np.ndarray:
    """The nodes as triangles."""
    graph = surface.graph
    square = graph.square[nodes].astype(float) * graph.cell
    unit = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
    flat = square[:, None, :2] + unit * square[:, None, 2:]
    height = np.broadcast_to(graph.heights[nodes, 1, None, None], (len(nodes), 6, 1))
    return np.concatenate([flat, height], axis=2).reshape(-1, 3, 3)
