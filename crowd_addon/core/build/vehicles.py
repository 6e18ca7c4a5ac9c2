"""Checking vehicles, and keeping a moving box for each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..data.errors import CrowdError
from ..data.physics import VEHICLE_KINDS, Chassis, Controls, Vehicle
from ..data.scenario import Mover
from ..data.ticks import TICK
from ..data.vehicle_kinds import KINDS, bounds_of, chassis_of, is_parked
from .ranges import LONGEST, checked_array, checked_times, choice, within

_ROOM = 1.5  # m round a vehicle
_MOST_STEPS = 5000
_LEAST_STANCE = 0.02  # m by which the wheels must leave one line


def checked_vehicle(vehicle: Vehicle, index: int) -> Vehicle:
    name = vehicle.name or str(index + 1)
    owner = f"Vehicle '{name}'"
    choice(owner, "kind", vehicle.kind, VEHICLE_KINDS)
    kind = KINDS[vehicle.kind]
    vehicle = replace(
        vehicle,
        name=name,
        chassis=_checked_chassis(owner, chassis_of(vehicle), is_parked(vehicle)),
        position=checked_array(owner, "position", vehicle.position, 3),
        mass=kind.mass if vehicle.mass is None else vehicle.mass,
        speed=kind.speed if vehicle.speed is None else vehicle.speed,
    )
    within(owner, vehicle, mass=(0.1, 1_000_000), speed=(0, 60), suspension=(0.005, 1))
    within(owner, vehicle, acceleration=(0.1, 50), braking=(0.1, 50))
    within(owner, vehicle, heading=(-1000, 1000), start=(-LONGEST, LONGEST))
    if not math.radians(0.999) <= vehicle.max_steering <= math.radians(75.001):
        raise CrowdError(f"{owner} has a max_steering out of range. Make it from 1 to 75 degrees")
    given = [key for key in ("controls", "path", "goal") if getattr(vehicle, key) is not None]
    if len(given) > 1:
        raise CrowdError(f"{owner} has both {given[0]} and {given[1]}. Keep one")
    if vehicle.controls is not None:
        return replace(vehicle, controls=_checked_controls(owner, vehicle.controls))
    if vehicle.goal is not None:
        return replace(vehicle, goal=checked_array(owner, "goal", vehicle.goal, 3))
    if vehicle.path is not None:
        path = checked_array(owner, "path", vehicle.path, None, 3)
        if len(path) < 2 or np.ptp(path[:, :2], axis=0).max() < 0.1:
            raise CrowdError(f"{owner} has a path of no length. Give it two points or more, apart")
        return replace(vehicle, path=path)
    return vehicle


def _checked_controls(owner: str, controls: Controls) -> Controls:
    times = checked_times(owner, controls.times)
    rows = {
        name: checked_array(owner, name, getattr(controls, name), len(times))
        for name in ("throttle", "steering")
    }
    for name, values in rows.items():
        if np.abs(values).max() > 1:
            raise CrowdError(f"{owner} has a {name} out of range. Keep it from -1 to 1")
    return Controls(times=times, **rows)


def _checked_chassis(owner: str, chassis: Chassis, parked: bool) -> Chassis:
    size, wheels = checked_array(owner, "size", chassis.size, 3), chassis.wheels
    if size.min() < 0.01 or size.max() > 100:
        raise CrowdError(f"{owner} has a body that is flat or huge. Make it from 0.01 to 100 m")
    for number, wheel in enumerate(wheels, 1):
        within(f"Wheel {number} of {owner}", wheel, radius=(0.02, 5), width=(0.001, 5))
    hubs = np.array([checked_array(owner, "wheel center", wheel.center, 3) for wheel in wheels])
    if len(hubs) < 3 or np.linalg.svd(hubs[:, :2] - hubs[:, :2].mean(0))[1][1] < _LEAST_STANCE:
        raise CrowdError(f"{owner} cannot stand. Give it three wheels or more, not in one line")
    if not (parked or any(wheel.driven for wheel in wheels)):
        raise CrowdError(f"{owner} has no driven wheel. Mark at least one as driven")
    return Chassis(
        center=checked_array(owner, "center", chassis.center, 3),
        size=size,
        wheels=[replace(wheel, center=hub) for wheel, hub in zip(wheels, hubs, strict=True)],
    )


def stopping_places(vehicles: Sequence[Vehicle], origin: np.ndarray) -> np.ndarray:
    """(places, 4) x and y from and to, where routes must be fine enough to go round one."""
    places = []
    for vehicle in vehicles:
        center, half = bounds_of(chassis_of(vehicle))
        reach = np.hypot(*(np.abs(center) + half)[:2]) + _ROOM
        points = [each for each in (vehicle.position, vehicle.goal) if each is not None]
        for start, end in pairwise([] if vehicle.path is None else vehicle.path):
            steps = min(int(np.linalg.norm(end - start) / reach), _MOST_STEPS)
            points += list(np.linspace(start, end, steps + 2)[1:])
        middles = (np.array(points) - origin)[:, :2]
        places.append(np.c_[middles - reach, middles + reach])
    return np.unique(np.concatenate([np.empty((0, 4)), *places]).round(), axis=0)


def box_of(vehicle: Vehicle, first_time: float) -> Mover:
    """Where it starts, so that nobody starts inside it. Physics takes over from there."""
    center, half = bounds_of(chassis_of(vehicle))
    cos, sin = math.cos(vehicle.heading), math.sin(vehicle.heading)
    center = vehicle.position + center @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
    return Mover(
        name=vehicle.name,
        times=first_time + np.array([0, TICK / 2]),
        centers=np.array([center, center]),
        sizes=np.outer([2, 2 * is_parked(vehicle)], half),
        headings=np.full(2, vehicle.heading),
    )
