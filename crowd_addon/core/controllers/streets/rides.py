"""Turns the marks that cars have passed into their rides."""

from collections.abc import Sequence

import numpy as np

from ...maths.rotations import multiply, norm, quaternion_of
from ...recording.rides import Ride
from ...runtime.model import Model
from ...runtime.ticks import TICK
from ...scenario.numbering import frame_count
from ...scenario.scenario import Scenario
from ...scenario.streets import BODIES, WHEEL_RADIUS, Car
from .network import Network


def rides_of(
    cars: Sequence[Car], net: Network, log: np.ndarray, model: Model, scenario: Scenario
) -> list[Ride]:
    """Return each car's ride. `log` is (ticks, cars) its marks, and NaN while it is away."""
    ticks = (np.arange(frame_count(scenario)) / scenario.fps - model.start_time) / TICK
    before = np.minimum(np.floor(ticks + 1e-6).astype(int), len(log) - 1)
    after, part = np.minimum(before + 1, len(log) - 1), ticks - before
    rides = []
    for car, marks in zip(cars, log.T, strict=True):
        start, length, shown = net.start[car.lane], net.length[car.lane], ~np.isnan(marks[before])
        gone = np.nan_to_num((marks[after] - marks[before]) % length) * part
        marks = np.where(shown, marks[before] + gone, start)
        # For the frame after it has left, since motion blur looks there.
        marks[1:] = np.where(shown[:-1] & ~shown[1:], start + length, marks[1:])
        wheelbase = BODIES[car.body].wheelbase
        rear, front, ahead = net.at(marks + np.array([[-0.5], [0.5], [0.7]]) * wheelbase)
        way = front - rear
        yaw, pitch = (
            np.unwrap(np.arctan2(way[:, 1], way[:, 0])),
            -np.arctan2(way[:, 2], norm(way[:, :2])),
        )
        rotation = multiply(
            quaternion_of(np.outer(yaw, (0, 0, 1))), quaternion_of(np.outer(pitch, (0, 1, 0)))
        )
        steering = np.arctan2(*(ahead - front)[:, 1::-1].T) - yaw
        steering = np.clip((steering + np.pi) % (2 * np.pi) - np.pi, -0.6, 0.6)
        rolled = np.cumsum(np.r_[0, np.diff(marks) % length * (shown[1:] & shown[:-1])])
        rides.append(
            Ride(
                name=car.name,
                position=(rear + front) / 2 + model.origin,
                rotation=rotation,
                lift=np.zeros((len(marks), 4), np.float32),
                steering=np.outer(steering, (1, 1, 0, 0)).astype(np.float32),
                spin=np.tile(rolled[:, None] / WHEEL_RADIUS, 4).astype(np.float32),
                shown=shown,
            )
        )
    return rides
