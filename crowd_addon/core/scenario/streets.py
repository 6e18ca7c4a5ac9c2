"""Defines streets: lanes with a stream of cars, and the crossings over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from ..maths.polylines import running_length
from .geometry import Point
from .setting import ANGLE, HEADINGS, LONGEST, setting

AMBER, ALL_RED = 3.0, 2.0  # s after the cars' green
CLEARING_PACE = 1.0  # m/s of the last to cross, whom the cars' red allows for
MOST_CARS = 2000  # on the lanes at once
_SHORTEST_GAP = 5.5  # m from one bumper to the next, in a queue

# fmt: off

@dataclass(frozen=True, kw_only=True, eq=False)
class Crossing:
    """Describes a rectangle across a road, where people cross and cars stop."""

    name: str = ""
    position: Point = (0.0, 0.0, 0.0)  # its middle
    heading: float = setting(0.0, unit=ANGLE, limits=HEADINGS)  # along which people cross
    length: float = setting(7.0, limits=(1, 100))  # from curb to curb
    width: float = setting(4.0, limits=(0.5, 100))
    lights: bool = setting(
        True, label="Lights", help="People and cars take turns. Without, it is a zebra: cars wait",
    )
    drive_time: float = setting(
        15.0, label="Cars' Green", unit="s", limits=(1, 3600), slider=(5, 90),
        help="How long cars may go in each cycle",
    )
    walk_time: float = setting(
        8.0, label="Walk", unit="s", limits=(1, 3600), slider=(3, 60),
        help="How long people may set out. Cars then wait until the last is over",
    )
    offset: float = setting(
        0.0, label="Offset", unit="s", limits=(-LONGEST, LONGEST), slider=(-60, 60),
        help="When the cars' green starts, after the first frame",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class TrafficLane:
    """Describes a lane on which cars follow each other. At a junction, the earlier goes first."""

    name: str = ""
    path: np.ndarray  # (points, 3); one that ends where it starts is a circuit
    rate: float = setting(
        10.0, label="Cars a Minute", limits=(0.01, 60), slider=(1, 30),
        help="That pass any point, on average. A full lane takes fewer",
    )
    speed: float = setting(
        10.0, label="Speed", unit="m/s", limits=(0.5, 60), slider=(1, 30),
        help="On a clear, straight road. 14 m/s is 50 km/h",
    )
# fmt: on


class Signals(NamedTuple):
    """Flags the lamps of a crossing that are lit, at some times."""

    green: np.ndarray
    amber: np.ndarray
    red: np.ndarray
    walk: np.ndarray


def signals_of(crossing: Crossing, times: np.ndarray) -> Signals:
    """Return which of a crossing's lamps are lit at these times."""
    red = crossing.drive_time + AMBER
    walk = red + ALL_RED
    since = (times - crossing.offset) % (
        walk + crossing.walk_time + crossing.length / CLEARING_PACE
    )
    is_green, is_red = since < crossing.drive_time, since >= red
    may_walk = (since >= walk) & (since < walk + crossing.walk_time)
    return Signals(is_green, ~is_green & ~is_red, is_red, may_walk)


class Body(NamedTuple):
    """Describes one kind of car in traffic, in meters."""

    name: str
    size: tuple[float, float, float]  # long, wide and high
    wheelbase: float
    share: float


BODIES = (
    Body("Hatchback", (4.1, 1.76, 1.45), 2.56, 0.34),
    Body("Sedan", (4.65, 1.8, 1.42), 2.8, 0.3),
    Body("SUV", (4.55, 1.88, 1.7), 2.72, 0.24),
    Body("Van", (5.1, 1.95, 2.1), 3.2, 0.12),
)
WHEEL_RADIUS = 0.32


class Car(NamedTuple):
    """Describes one of a lane's cars. When it has left at the end, it may come again."""

    name: str
    lane: int
    body: int  # among BODIES
    habit: float  # its speed against the lane's
    paint: float  # a draw from 0 to 1


def is_circuit(lane: TrafficLane) -> bool:
    return len(lane.path) > 3 and bool(np.allclose(lane.path[0], lane.path[-1], 0, 1e-3))


def car_count(lane: TrafficLane, seconds: float) -> int:
    """Return how many cars a lane can have on it at once, in a shot of this length."""
    length = float(running_length(lane.path)[-1])
    flowing = lane.rate / 60 * length / lane.speed
    if is_circuit(lane):
        return max(min(round(flowing), int(length / (2 * _SHORTEST_GAP))), 1)
    return min(ceil(length / _SHORTEST_GAP), ceil(2 * flowing + lane.rate / 60 * seconds)) + 1


def cars_of(lanes: Sequence[TrafficLane], seed: int, seconds: float) -> list[Car]:
    """Return the cars of all lanes, in the order of their rides in a recording."""
    cars, limits = [], np.cumsum([body.share for body in BODIES])
    for number, lane in enumerate(lanes):
        draws = np.random.default_rng([seed % 2**64, number]).random((car_count(lane, seconds), 3))
        for index, (body, habit, paint) in enumerate(draws.tolist()):
            kind = int(np.searchsorted(limits / limits[-1], body))
            cars.append(
                Car(f"{lane.name} Car {index + 1}", number, kind, 0.88 + 0.2 * habit, paint)
            )
    return cars
