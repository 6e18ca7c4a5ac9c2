"""Builds what doors, conveyors and streets add to the set and to its costs."""

from dataclasses import replace

import numpy as np

from ..io.polygons import extrude
from ..runtime.navmesh import Navmesh
from ..scenario.conveyors import JOINT, LANDING, Belt
from ..scenario.doors import axes_of
from ..scenario.geometry import Mesh
from ..scenario.scenario import Scenario
from ..scenario.scenery import Mover
from ..scenario.streets import BODIES, cars_of
from ..world.doorways import Leaf, doorways_of
from ..world.roads import Rectangles, crossings_of, roads_of
from .scenery import box_mesh

ROAD, WITHOUT_CROSSINGS = 200.0, 5.0  # the cost of walking on a road
AGAINST = 30.0  # the cost of a conveyor, but for those who go its way
RAIL = 0.05, 1.0  # m thick and high


def with_ways(scenario: Scenario, times: np.ndarray) -> Scenario:
    """Return a scenario with conveyors as ground between rails, and cars as moving obstacles.

    A hinged door keeps the place free in which it stands open, and a lift's shaft is a wall.
    """
    belts = list(map(Belt, scenario.conveyors))
    leaves = [x for each in doorways_of(scenario.doors) for x in each if x.door.opening == "swing"]
    walls = [*(wall for belt in belts for wall in _walls_of(belt)), *map(_open_leaf, leaves)]
    for lift in (each for each in scenario.objects if each.kind == "lift"):
        base = np.add(lift.position, (0, 0, min(lift.rise, 0)))  # type: ignore[arg-type]
        walls.append(
            box_mesh(replace(lift, position=base, size=(*lift.size[:2], abs(lift.rise) + 2)))
        )
    cars = [
        # It is only a place among the boxes, which the traffic fills in. Physics needs its size.
        Mover(
            name=car.name,
            times=times[-2:],
            centers=np.tile(scenario.lanes[car.lane].path[0] - (0, 0, 100), (2, 1)),
            sizes=np.outer([0, 1], BODIES[car.body].size),
            headings=np.zeros(2),
        )
        for car in cars_of(scenario.lanes, scenario.seed, scenario.pre_roll + scenario.duration)
    ]
    return replace(
        scenario,
        ground=[*scenario.ground, *(_ramp_of(belt, scenario) for belt in belts)],
        obstacles=[*scenario.obstacles, *walls],
        movers=[*scenario.movers, *cars],
    )


def _ramp_of(belt: Belt, scenario: Scenario) -> Mesh:
    marks = np.linspace(0, belt.length, int(belt.length / 0.25) + 2 if belt.has_steps else 2)
    marks = np.r_[belt.ends[0] - JOINT, marks, belt.ends[1] + JOINT]
    left, right = (belt.at(marks, side * belt.conveyor.width / 2) for side in (1, -1))
    halves = [left[:-1], right[:-1], right[1:]], [left[:-1], right[1:], left[1:]]
    triangles = np.concatenate([np.stack(corners, axis=1) for corners in halves])
    cheapest = min(np.min(mesh.cost, initial=np.inf) for mesh in scenario.ground)
    return Mesh(
        name=belt.conveyor.name, triangles=triangles, cost=np.full(len(triangles), cheapest)
    )


def _walls_of(belt: Belt) -> list[Mesh]:
    """Return the rails beside a conveyor, down to its lower floor, and the wall under its top."""
    half, ends = belt.conveyor.width / 2, belt.height(np.array([0, belt.length]))

    def block(first: float, last: float, right: float, left: float, top: float) -> Mesh:
        outline = belt.at(
            np.array([first, last, last, first]), np.array([right, right, left, left])
        )
        outline[:, 2] = ends.min()
        return Mesh(name=belt.conveyor.name, triangles=extrude(outline, top - ends.min()))

    walls = [
        block(belt.ends[0], belt.ends[1], side, side + RAIL[0], ends.max() + RAIL[1])
        for side in (half, -half - RAIL[0])
    ]
    if np.ptp(ends) > 1.5:
        under = belt.length - LANDING if belt.rise > 0 else LANDING
        walls.append(block(under - RAIL[0], under + RAIL[0], -half, half, ends.min() + 0.9))
    return walls


def _open_leaf(leaf: Leaf) -> Mesh:
    (wide, thick, high), (right, front, _) = leaf.door.size, axes_of(leaf.door)
    corners = np.array([(-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)]) * (thick, wide)
    outline = leaf.hinge + corners @ np.array([right, front])
    return Mesh(name=leaf.door.name, triangles=extrude(outline, high))


def _belts_of(scenario: Scenario) -> Rectangles:
    belts = list(map(Belt, scenario.conveyors))
    return Rectangles(
        np.array([x.at(np.array([x.length / 2]))[0] for x in belts]).reshape(-1, 3),
        np.array([x.ahead[:2] for x in belts]).reshape(-1, 2),
        np.array([(x.length / 2, x.conveyor.width / 2) for x in belts]).reshape(-1, 2),
    )


def costly_places(scenario: Scenario, origin: np.ndarray) -> np.ndarray:
    """Return (places, 4) rectangles round roads and conveyors, where nodes must be small."""
    bounds = np.r_[roads_of(scenario).bounds(), _belts_of(scenario).bounds()]
    return bounds - np.tile(origin[:2], 2)


def with_costs(navmesh: Navmesh, scenario: Scenario, origin: np.ndarray) -> Navmesh:
    """Return a navmesh on which roads are dear except at crossings, and conveyors are too."""
    if not (scenario.lanes or scenario.crossings or scenario.conveyors):
        return navmesh
    cost, centers = navmesh.graph.cost.copy(), navmesh.graph.center + origin
    is_road, is_crossing = roads_of(scenario).cover(centers), crossings_of(scenario).cover(centers)
    cost[is_road] = np.maximum(cost[is_road], ROAD if scenario.crossings else WITHOUT_CROSSINGS)
    cost[is_crossing] = 1
    for conveyor in scenario.conveyors:
        cost[Belt(conveyor).locate(centers)[2]] = AGAINST
    return replace(navmesh, graph=replace(navmesh.graph, cost=cost))
