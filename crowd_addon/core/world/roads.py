"""Finds the ground that cars drive on, and where their lanes meet the crossings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..maths.polylines import points_along, running_length
from ..scenario.scenario import Scenario
from ..scenario.streets import Crossing

HALF_LANE = 1.6  # m
LONE_ROAD = 20.0  # m to either side of a crossing that no car drives over
GUTTER = 0.6  # m by which the stripes of a crossing may end short of the curb
PIECE = 2.0  # m of road in one rectangle
LEVEL = 1.0  # m of height within which two things are on one road


class Rectangles(NamedTuple):
    """Holds level rectangles. Each array has a row for each."""

    center: np.ndarray  # (rectangles, 3)
    ahead: np.ndarray  # (rectangles, 2) the first axis
    half: np.ndarray  # (rectangles, 2)

    def bounds(self) -> np.ndarray:
        """Return (rectangles, 4) x and y from and to."""
        cos, sin = np.abs(self.ahead).T
        reach = np.c_[
            self.half[:, 0] * cos + self.half[:, 1] * sin,
            self.half[:, 0] * sin + self.half[:, 1] * cos,
        ]
        return np.c_[self.center[:, :2] - reach, self.center[:, :2] + reach]

    def cover(self, points: np.ndarray) -> np.ndarray:
        """Flag the (points, 3) that lie in any of them."""
        order, flags = points[:, 0].argsort(), np.zeros(len(points), bool)
        spans = np.searchsorted(points[order, 0], self.bounds()[:, ::2]).tolist()
        for (first, end), center, (cos, sin), half in zip(spans, *self, strict=True):
            x, y, z = (points[order[first:end]] - center).T
            inside = (np.abs(x * cos + y * sin) <= half[0]) & (np.abs(y * cos - x * sin) <= half[1])
            flags[order[first:end][inside & (np.abs(z) < LEVEL)]] = True
        return flags


def axes_of(crossing: Crossing) -> np.ndarray:
    """Return (3, 3) a crossing's axes as rows: over the road, along it, and up."""
    cos, sin = np.cos(crossing.heading), np.sin(crossing.heading)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def is_on(crossing: Crossing, points: np.ndarray, margin: float = 0.0) -> np.ndarray:
    """Flag the points on a crossing, or within `margin` of it along the road."""
    own = np.abs((points - crossing.position) @ axes_of(crossing).T)
    return np.asarray(
        (own <= (crossing.length / 2, crossing.width / 2 + margin, LEVEL)).all(axis=-1)
    )


def driven_paths(scenario: Scenario) -> list[np.ndarray]:
    """Return the paths of the lanes, and then those of the vehicles that follow one."""
    paths = [each.path for each in scenario.vehicles if each.path is not None]
    return [*(lane.path for lane in scenario.lanes), *paths]


def sampled(path: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Return points along a path about so far apart, and its level direction at each."""
    length = running_length(path)[-1]
    points = points_along(path, np.linspace(0, length, max(round(length / spacing), 1) + 1))
    ways = np.gradient(points[:, :2], axis=0)
    return points, ways / np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-9)


def across_its_road(crossing: Crossing, paths: list[np.ndarray]) -> Crossing:
    """Return a crossing whose heading leads over the road, if a path shows that it does not."""
    for points, ways in (sampled(path, 0.5) for path in paths):
        if (on := is_on(crossing, points)).any():
            if np.abs(ways[on] @ axes_of(crossing)[0, :2]).mean() < np.sqrt(0.5):
                break
            heading = crossing.heading + np.pi / 2
            return replace(crossing, heading=heading, length=crossing.width, width=crossing.length)
    return crossing


def crossings_of(scenario: Scenario) -> Rectangles:
    rows = [
        (x.position, axes_of(x)[0, :2], (x.length / 2, x.width / 2)) for x in scenario.crossings
    ]
    return _stacked([(np.array([a]), np.array([b]), np.array([c])) for a, b, c in rows])


def roads_of(scenario: Scenario) -> Rectangles:
    """Return the roads: each lane, and as wide as a crossing all along what drives over that."""
    return _stacked(list(_road_pieces(scenario)))


def _road_pieces(scenario: Scenario) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    lone = list(scenario.crossings)
    for number, path in enumerate(driven_paths(scenario)):
        fine, _ = sampled(path, 0.5)
        points, ways = sampled(path, PIECE)
        lefts, spans = np.c_[-ways[:, 1], ways[:, 0], 0 * ways[:, 0]], []
        for crossing in (each for each in scenario.crossings if is_on(each, fine).any()):
            lone = [each for each in lone if each is not crossing]
            at = np.linalg.norm(points - crossing.position, axis=1).argmin()
            middle = (crossing.position - points[at]) @ lefts[at]
            spans.append((middle - crossing.length / 2, middle + crossing.length / 2))
        if spans or number < len(scenario.lanes):
            # The narrowest, since a pavement must never count as road.
            right = max((low for low, _ in spans), default=-HALF_LANE)
            left = min((high for _, high in spans), default=HALF_LANE)
            half = np.tile((0.75 * PIECE, (left - right) / 2), (len(points), 1))
            yield points + lefts * (left + right) / 2, ways, half
    for each in lone:
        yield (
            np.array([each.position]),
            axes_of(each)[1:2, :2],
            np.array([(LONE_ROAD, each.length / 2)]),
        )


def _stacked(parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Rectangles:
    empty = np.empty((0, 3)), np.empty((0, 2)), np.empty((0, 2))
    return Rectangles(*(np.concatenate(each) for each in zip(empty, *parts, strict=True)))
