"""Holds all that an agent's pose owes to those around it, as one table that a bake can store.

The table follows from the roots alone, so no agent's pose depends on how another's turned out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles
from .agent_path import Trail
from .gaze import Target
from .girth import Girth

# A row is a frame of the agent's trail, four values, and its kind. The values of each kind are:
GAZE = 0  # the point, and the weight
LIMIT = 1  # x and y of the way to a neighbor, the agent's share of the gap, and the margin wanted
FACING = 2  # the radians by which the chest turns to a companion
GRIP = 3  # the point, and the weight; 1 is added for the right hand, 2 if in front
COLUMNS = 6
RATE = 12  # limits a second
MARGIN = 0.085  # m: the most that an agent wants to keep from a limit
GRAIN = 2.0**-12  # to which values are rounded, so that they compress well


class Grip(NamedTuple):
    """Holds where one hand meets a companion's."""

    side: int  # 0 left, 1 right
    is_in_front: bool  # of the other hand, with the palm facing back
    point: np.ndarray  # (frames, 3)
    weight: np.ndarray  # (frames,) 0 to 1


class Limits(NamedTuple):
    """Holds the upright planes that part an agent from its neighbors. Each array has a row each."""

    frame: np.ndarray
    sample: np.ndarray  # the frame, over `stride_of`
    way: np.ndarray  # (rows, 3) level, toward the neighbor
    room: np.ndarray  # m from the root
    margin: np.ndarray  # m that the agent would rather keep from it


class Awareness(NamedTuple):
    """Holds an agent's table, and its own measurements if it is a humanoid."""

    rows: np.ndarray = np.empty((0, COLUMNS))
    girth: Girth | None = None

    def gaze(self, trail: Trail) -> Target:
        (frames, values), point = self._of(GAZE), trail.position + trail.ahead
        weight = np.zeros(len(point))
        point[frames], weight[frames] = values[:, :3], values[:, 3]
        return Target(point, weight)

    def limits(self, trail: Trail) -> Limits:
        frames, values = self._of(LIMIT)
        if len(frames) and not 0 <= frames.min() <= frames.max() < len(trail.position):
            raise IndexError("A limit lies outside the agent's trail")
        way = np.zeros((len(frames), 3))
        way[:, :2] = values[:, :2]
        room, margin = doubles(values[:, 2]), doubles(values[:, 3])
        return Limits(frames, frames // stride_of(trail.fps), way, room, margin)

    def facing(self, trail: Trail) -> np.ndarray:
        (frames, values), yaw = self._of(FACING), np.zeros(len(trail.position))
        yaw[frames] = values[:, 0]
        return yaw

    def grips(self, trail: Trail) -> Iterator[Grip]:
        for number in range(4 if len(self.rows) and self.rows[:, -1].max() >= GRIP else 0):
            frames, values = self._of(GRIP + number)
            if len(frames):
                point, weight = trail.position.copy(), np.zeros(len(trail.position))
                point[frames], weight[frames] = values[:, :3], values[:, 3]
                yield Grip(number % 2, number >= 2, point, weight)

    def _of(self, kind: int) -> tuple[np.ndarray, np.ndarray]:
        rows = self.rows[self.rows[:, -1] == kind]
        return rows[:, 0].astype(np.int64), rows[:, 1:-1]


def rows_of(kind: int, frames: np.ndarray, *values: np.ndarray) -> np.ndarray:
    """Return rows of the table. `values` have up to four columns in all."""
    rows, given = np.zeros((len(frames), COLUMNS)), np.column_stack(values)
    rows[:, 0], rows[:, -1] = frames, kind
    rows[:, 1 : 1 + given.shape[1]] = np.round(given / GRAIN) * GRAIN
    return rows


def stride_of(fps: float) -> int:
    """Return the frames from one sample of limits to the next."""
    return max(round(fps / RATE), 1)
