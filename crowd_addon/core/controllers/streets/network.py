"""Lays all lanes end to end on one scale of marks, and finds what lies on them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ...maths.polylines import points_along, running_length
from ...maths.signals import runs
from ...scenario.streets import TrafficLane, is_circuit
from ...world.roads import LEVEL

SPACING = 0.25  # m between two samples
SIGHT = 60.0  # m that a driver looks ahead. So much of a circuit comes again after its end
SIDEWAYS, SLOWING = 2.2, 1.5  # m/s² in a bend, and before one
CELL = 0.4  # m
HALF_WIDTH = 1.25  # m from a lane's middle within which something is in the way
MEETING = 2.0  # m between two lanes on which cars could touch
LONGEST_JUNCTION = 12.0  # m; lanes that run on together have merged by then
WAITING_ROOM = 7.0  # m that a car needs to stand clear of a junction
_COLUMNS = 2**20


class Network:
    """Holds the lanes as samples. A mark is a sample's index times SPACING."""

    def __init__(self, lanes: Sequence[TrafficLane], origin: np.ndarray) -> None:
        parts, lengths = [], [float(running_length(lane.path)[-1]) for lane in lanes]
        for lane, length in zip(lanes, lengths, strict=True):
            marks = np.arange(-SIGHT / 4, length + SIGHT + SPACING, SPACING)
            parts.append(_along(lane.path - origin, marks, length, is_circuit(lane)))
        counts = np.array([len(part) for part in parts])
        self.points, self.lane = np.concatenate(parts), np.repeat(np.arange(len(lanes)), counts)
        self.marks = np.arange(len(self.points)) * SPACING
        self.start, self.length = (
            (np.cumsum(counts) - counts) * SPACING + SIGHT / 4,
            np.array(lengths),
        )
        self.is_circuit = np.array([is_circuit(lane) for lane in lanes])
        since = self.marks - self.start[self.lane]
        self.is_road = (since >= 0) & (
            (since <= self.length[self.lane]) | self.is_circuit[self.lane]
        )
        ways = np.concatenate([np.gradient(part[:, :2], axis=0) for part in parts])
        self.ways = ways / np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-9)
        self.limit = np.concatenate(
            [_limits(x, y.speed) for x, y in zip(parts, lanes, strict=True)]
        )
        self._index_cells()

    def at(self, marks: np.ndarray) -> np.ndarray:
        """Return the points at these marks."""
        index, part = np.divmod(marks / SPACING, 1)
        before = self.points[index.astype(int)]
        return np.asarray(before + (self.points[index.astype(int) + 1] - before) * part[..., None])

    def under(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a pair for each lane that a point is on: the point's index, and the sample's."""
        keys = _keys_of(points)
        first, end = self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right")
        which = np.repeat(np.arange(len(points)), end - first)
        samples = self._samples[
            np.arange(len(which)) + np.repeat(end - np.cumsum(end - first), end - first)
        ]
        is_level = np.abs(points[which, 2] - self.points[samples, 2]) < LEVEL
        return which[is_level], samples[is_level]

    def junctions(self) -> np.ndarray:
        """Return (junctions, 2, 2) the marks from and to, on the first lane and the other."""
        found = []
        for lanes in combinations(range(len(self.start)), 2):
            major, minor = (
                np.flatnonzero(self.is_road & (self.lane == each))[::4] for each in lanes
            )
            low, high = (
                self.points[major].min(axis=0) - MEETING,
                self.points[major].max(axis=0) + MEETING,
            )
            is_near = ((self.points[minor] > low) & (self.points[minor] < high)).all(axis=1)
            close = np.zeros((len(minor), len(major)), bool)
            close[is_near] = (
                np.linalg.norm(self.points[minor[is_near], None] - self.points[major], axis=2)
                < MEETING
            )
            for first, end in runs(close.any(axis=1)).tolist():
                end = min(end, first + int(LONGEST_JUNCTION))
                for start, stop in runs(close[first:end].any(axis=0)).tolist():
                    if first or start:  # lanes that start together only part
                        found.append([major[[start, stop - 1]], minor[[first, end - 1]]])
        return _joined(np.array(found).reshape(-1, 2, 2) * SPACING)

    def _index_cells(self) -> None:
        """List, for each cell of the ground that lanes cover, a sample of each pass over it."""
        samples, asides = (
            np.flatnonzero(self.is_road),
            np.linspace(-1, 1, 11) * (HALF_WIDTH - CELL / 2),
        )
        lefts = self.ways[samples, None, ::-1] * (-1, 1) * asides[:, None]
        keys, samples = (
            _keys_of(self.points[samples, None, :2] + lefts).ravel(),
            samples.repeat(len(asides)),
        )
        order = np.lexsort((samples, keys))
        keys, samples = keys[order], samples[order]
        is_new = np.r_[True, (np.diff(keys) != 0) | (np.diff(samples) > 8)]
        self._keys, self._samples = keys[is_new], samples[is_new]


def _joined(zones: np.ndarray) -> np.ndarray:
    """Widen junctions on the lane that gives way, where no car could wait between two."""
    zones = zones[zones[:, 1, 0].argsort(kind="stable")]
    reached = np.maximum.accumulate(zones[:, 1, 1])
    group = np.cumsum(zones[:, 1, 0] > np.r_[-np.inf, reached[:-1]] + WAITING_ROOM)
    for own in (group == each for each in np.unique(group)):
        zones[own, 1] = zones[own, 1, 0].min(), zones[own, 1, 1].max()
    return zones


def _keys_of(points: np.ndarray) -> np.ndarray:
    cells = np.floor(points[..., :2] / CELL).astype(np.int64)
    return np.asarray(cells[..., 0] * _COLUMNS + cells[..., 1])


def _along(path: np.ndarray, marks: np.ndarray, length: float, wraps: bool) -> np.ndarray:
    """Return points along a path, which goes round again or else straight on beyond its ends."""
    if wraps:
        return points_along(path, marks % length)
    reach = min(1.0, length / 2)
    ends = points_along(path, np.array([0, reach, length - reach, length]))
    before, after = np.minimum(marks, 0) / reach, np.maximum(marks - length, 0) / reach
    beyond = np.outer(before, ends[1] - ends[0]) + np.outer(after, ends[3] - ends[2])
    return np.asarray(points_along(path, marks.clip(0, length)) + beyond)


def _limits(points: np.ndarray, speed: float) -> np.ndarray:
    """Return the speed at each sample from which a car can slow for every bend ahead."""
    span, bends = int(2 / SPACING), np.zeros(len(points))
    first, second = (
        points[span:-span] - points[: -2 * span],
        points[2 * span :] - points[span:-span],
    )
    sine = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    bends[span:-span] = np.abs(np.arctan2(sine, (first * second)[:, :2].sum(axis=1))) / (
        span * SPACING
    )
    gained = 2 * SLOWING * SPACING * np.arange(len(points))
    squares = np.minimum(SIDEWAYS / np.maximum(bends, 1e-9), speed**2) + gained
    return np.asarray(np.sqrt(np.maximum(np.minimum.accumulate(squares[::-1])[::-1] - gained, 1.0)))
