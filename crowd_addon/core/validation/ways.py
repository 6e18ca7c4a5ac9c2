"""Refuses a door, a conveyor, a crossing or a lane that makes no sense or joins nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import CrowdError
from ..maths.polylines import running_length
from ..scenario import doors
from ..scenario.conveyors import JOINT, Belt, Conveyor
from ..scenario.scenario import Scenario
from ..scenario.streets import MOST_CARS, Crossing, TrafficLane, car_count
from ..world import roads
from ..world.floors import Floor
from .ranges import check_settings, checked_array

MOST_WAYS = 1000  # of each kind
STEP = 0.4  # m up or down, within which ground joins
BEYOND = 0.4  # m past an end, where there must be ground
STEEPEST = np.radians(45)
LANES = 8.0, 20_000.0  # m, from and to


def with_checked_ways(scenario: Scenario) -> Scenario:
    """Return a scenario with its doors, conveyors, crossings and lanes checked and named."""
    for kind in ("doors", "conveyors", "crossings", "lanes"):
        if len(getattr(scenario, kind)) > MOST_WAYS:
            raise CrowdError(f"There are more than {MOST_WAYS:,} {kind}. Remove some")
    if not (scenario.doors or scenario.conveyors or scenario.crossings or scenario.lanes):
        return scenario
    ground = Floor(list(scenario.ground))
    scenario = replace(
        scenario,
        doors=[_checked_door(x, n, ground) for n, x in enumerate(scenario.doors, 1)],
        conveyors=[_checked_conveyor(x, n, ground) for n, x in enumerate(scenario.conveyors, 1)],
        lanes=[_checked_lane(x, n) for n, x in enumerate(scenario.lanes, 1)],
    )
    cars = sum(car_count(lane, scenario.pre_roll + scenario.duration) for lane in scenario.lanes)
    if cars > MOST_CARS:
        raise CrowdError(
            f"The lanes need {cars:,} cars, and the limit is {MOST_CARS:,}. "
            "Lower their cars a minute, or shorten them"
        )
    if len({lane.name for lane in scenario.lanes}) < len(scenario.lanes):
        raise CrowdError("Two lanes have one name. Give each its own")
    paths = roads.driven_paths(scenario)
    crossings = [
        _checked_crossing(x, n, ground, paths) for n, x in enumerate(scenario.crossings, 1)
    ]
    return replace(scenario, crossings=crossings)


def _check_joined(owner: str, ground: Floor, sides: Sequence[tuple[str, np.ndarray]]) -> None:
    """Refuse a way that lacks ground on one of its sides."""
    bare = [name for name, at in sides if not (np.abs(ground.levels(at) - at[2]) <= STEP).any()]
    if bare:
        raise CrowdError(
            f"{owner} joins nothing: there is no ground {' or '.join(bare)}. "
            "Put the floor there into Ground, or move it onto that floor"
        )


def _checked_door(door: doors.Door, number: int, ground: Floor) -> doors.Door:
    owner = f"Door '{door.name or number}'"
    check_settings(owner, door)
    position, size = (checked_array(owner, x, getattr(door, x), 3) for x in ("position", "size"))
    if size[0] < 0.2 or size[2] < 0.3 or size[1] > size[0] or size.min() < 0:
        raise CrowdError(f"{owner} is no upright leaf. Pick each leaf by itself, without its frame")
    front = doors.axes_of(door)[1] * (size[1] / 2 + BEYOND)
    _check_joined(
        owner, ground, [("in front of it", position + front), ("behind it", position - front)]
    )
    return replace(door, name=door.name or f"door {number}", position=position, size=size)


def _checked_conveyor(conveyor: Conveyor, number: int, ground: Floor) -> Conveyor:
    owner = f"Conveyor '{conveyor.name or number}'"
    check_settings(owner, conveyor)
    start, end = (checked_array(owner, x, getattr(conveyor, x), 3) for x in ("start", "end"))
    run, rise = np.linalg.norm((end - start)[:2]), abs(end[2] - start[2])
    if run < 1.5 or rise > run * np.tan(STEEPEST):
        raise CrowdError(f"{owner} is under 1.5 m long, or steeper than 45°. Pick all of its steps")
    conveyor = replace(conveyor, name=conveyor.name or f"conveyor {number}", start=start, end=end)
    belt = Belt(conveyor)
    ends = belt.at(belt.ends + np.array([-JOINT, JOINT]))
    owner = f"{'Escalator' if belt.has_steps else 'Walkway'} '{conveyor.name}'"
    _check_joined(
        owner, ground, [("where people step on", ends[0]), ("where they step off", ends[1])]
    )
    return conveyor


def _checked_lane(lane: TrafficLane, number: int) -> TrafficLane:
    owner = f"Lane '{lane.name or number}'"
    check_settings(owner, lane)
    path = checked_array(owner, "path", lane.path, None, 3)
    if len(path) < 2 or not LANES[0] <= running_length(path * (1, 1, 0))[-1] <= LANES[1]:
        raise CrowdError(f"{owner} is too short or too long. Make it from 8 m to 20 km")
    return replace(lane, name=lane.name or f"lane {number}", path=path)


def _checked_crossing(
    crossing: Crossing, number: int, ground: Floor, paths: list[np.ndarray]
) -> Crossing:
    owner = f"Crossing '{crossing.name or number}'"
    check_settings(owner, crossing)
    position = checked_array(owner, "position", crossing.position, 3)
    crossing = replace(crossing, name=crossing.name or f"crossing {number}", position=position)
    crossing = roads.across_its_road(crossing, paths)
    way = roads.axes_of(crossing)[0] * (crossing.length / 2 + BEYOND)
    _check_joined(
        owner,
        ground,
        [
            ("under it", position),
            ("at one end", position - way),
            ("at the other end", position + way),
        ],
    )
    return crossing
