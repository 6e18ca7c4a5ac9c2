"""Holds a planted foot on its footprint. It rolls as in the clip, but never slides or twists."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel, routine
from ..maths.signals import runs
from ..maths.vectors import ZERO, Vec, Z, clamped, put, vec
from .actor import Actor, Limb
from .agent_path import Trail
from .footprints import Ground, Outline, fit_footprints

MOST_TWIST = math.radians(40)  # between a foot and the clip's; past it the foot pivots
MOST_STRAY = 0.45  # of the leg's length; past it the foot slides
TOUCH = 0.004  # m over the lowest point of a sole within which points bear weight
BEHIND = 0.5  # of what a stride is made longer by ahead, which is moved behind


class _Held(NamedTuple):
    """Holds a foot's stances on level ground."""

    stances: np.ndarray  # (stances, 2) the first frame and the end
    twist: np.ndarray  # (frames,) radians from the clip's yaw
    sole: np.ndarray  # (frames, points, 3) so twisted, from the ankle
    place: np.ndarray  # (frames, 3) of the ankle, over a floor at zero
    axes: np.ndarray  # (stances, 2, 3) ahead, and left
    center: np.ndarray  # (stances, 3) of all that the sole covers, at the height of the root
    extent: np.ndarray  # (stances, 2) of that


def held_foot(
    actor: Actor,
    limb: Limb,
    trail: Trail,
    ground: Ground,
    planted: np.ndarray,
    foot: tuple[np.ndarray, np.ndarray, np.ndarray],
    pivot: np.ndarray,
) -> np.ndarray:
    """Return (frames, 2, 3) the shift and the turn of a foot, in the frames when it is planted.

    `foot` is the animated ankle, the sole from there, and the yaw. That yaw is without the `pivot`
    that the clips themselves make, which is kept.
    """
    (ankle, sole, yaw), stances = foot, runs(planted)
    place, twist = np.empty((len(ankle), 3)), np.empty(len(ankle))
    center, extent = np.empty((len(stances), 3)), np.empty((len(stances), 2))
    axes, twisted = np.empty((len(stances), 2, 3)), np.empty_like(sole)
    sizes = TOUCH * actor.bulk, BEHIND * (len(actor.limbs) == 2), MOST_STRAY * limb.length
    held = _Held(stances, twist, twisted, place, axes, center, extent)
    length = _hold(ankle, sole, yaw, pivot, trail.root.position, *sizes, held)
    length, extent = max(length, 0.05 * actor.size), np.sort(extent, axis=0)
    median = (extent[(len(extent) - 1) // 2] + extent[len(extent) // 2]) / 2
    outline = Outline(np.maximum(median, [length, 0.2 * length]), length)
    fitted, tilt = fit_footprints(ground, center, axes, outline, limb.length, actor.step)
    change = np.zeros((len(ankle), 2, 3))
    _lay(ankle, place, twist, stances, center, doubles(fitted), doubles(tilt), change)
    return change


@kernel
def _hold(
    ankle: np.ndarray,
    sole: np.ndarray,
    yaw: np.ndarray,
    pivot: np.ndarray,
    root: np.ndarray,
    touch: float,
    behind: float,
    most: float,
    held: _Held,
) -> float:
    """Fill in how a foot stands on level ground, and return the greatest length of its sole."""
    stances, twist, twisted, place, axes, center, extent = held
    _twist(yaw, pivot, sole, stances, twist, twisted, axes)
    _roll(ankle, twisted, stances, axes, touch, behind, most, place)
    return _outline(place, twisted, root, stances, axes, center, extent)


@routine
def _twist(
    yaw: np.ndarray,
    pivot: np.ndarray,
    sole: np.ndarray,
    stances: np.ndarray,
    twist: np.ndarray,
    twisted: np.ndarray,
    axes: np.ndarray,
) -> None:
    """Turn the sole to each stance's mean yaw, and fill in that stance's axes: ahead, and left."""
    for stance in range(len(stances)):
        first, end = stances[stance, 0], stances[stance, 1]
        held = _mean(yaw[first:end])
        way = held + _mean(pivot[first:end])
        put(axes[stance], 0, Vec(math.cos(way), math.sin(way), 0.0))
        put(axes[stance], 1, Z.cross(vec(axes[stance], 0)))
        for frame in range(first, end):
            twist[frame] = clamped(held - yaw[frame], -MOST_TWIST, MOST_TWIST)
            turned = (Z * twist[frame]).quaternion().matrix()
            for point in range(sole.shape[1]):
                put(twisted[frame], point, turned.apply(vec(sole[frame], point)))


@routine
def _roll(
    ankle: np.ndarray,
    sole: np.ndarray,
    stances: np.ndarray,
    axes: np.ndarray,
    touch: float,
    behind: float,
    most: float,
    place: np.ndarray,
) -> None:
    """Fill in the ankle's place over a floor at zero, as near the clip's as rolling lets it be."""
    for stance in range(len(stances)):
        first, end, ahead = stances[stance, 0], stances[stance, 1], vec(axes[stance], 0)
        rolled = mean = ZERO
        for frame in range(first, end):
            if frame > first:
                rolled = rolled + _rolled(sole[frame - 1], sole[frame], touch)
            put(place, frame, (rolled - vec(ankle, frame)).level())
            mean = mean + vec(place, frame) * (1 / (end - first))
        # A longer stride is made behind the body, where a heel can rise.
        longer = min((vec(place, first) - mean).dot(ahead), (mean - vec(place, end - 1)).dot(ahead))
        mean = mean + ahead * (behind * max(longer, 0.0))
        for frame in range(first, end):
            put(place, frame, vec(ankle, frame) + (vec(place, frame) - mean).at_most(most))
            place[frame, 2] = -lowest_along(sole[frame], Z)


@routine
def _rolled(before: np.ndarray, after: np.ndarray, touch: float) -> Vec:
    """Return how far an ankle moves if the points that touch in two frames stay where they are."""
    lowest, total, way = math.inf, 0.0, ZERO
    for point in range(len(before)):
        lowest = min(lowest, before[point, 2] + after[point, 2])
    for point in range(len(before)):
        depth = (lowest - before[point, 2] - after[point, 2]) / touch
        weight = math.exp(depth) if depth > -20 else 0.0
        total, way = total + weight, way + (vec(before, point) - vec(after, point)) * weight
    return way * (1 / total)


@routine
def _outline(
    place: np.ndarray,
    sole: np.ndarray,
    root: np.ndarray,
    stances: np.ndarray,
    axes: np.ndarray,
    center: np.ndarray,
    extent: np.ndarray,
) -> float:
    """Measure all that a sole covers as it rolls in each stance, and return its greatest length."""
    length = 0.0
    for stance in range(len(stances)):
        first, end, middle = stances[stance, 0], stances[stance, 1], ZERO
        for side in range(2):
            axis, low, high = vec(axes[stance], side), math.inf, -math.inf
            for frame in range(first, end):
                back, front = (
                    lowest_along(sole[frame], axis),
                    lowest_along(sole[frame], axis * -1.0),
                )
                along = vec(place, frame).dot(axis)
                low, high = min(low, along + back), max(high, along - front)
                length = length if side else max(length, -front - back)
            extent[stance, side], middle = high - low, middle + axis * ((low + high) / 2)
        for frame in range(first, end):
            middle = middle + Z * (root[frame, 2] / (end - first))
        put(center, stance, middle)
    return length


@kernel
def _lay(
    ankle: np.ndarray,
    place: np.ndarray,
    twist: np.ndarray,
    stances: np.ndarray,
    center: np.ndarray,
    fitted: np.ndarray,
    tilts: np.ndarray,
    change: np.ndarray,
) -> None:
    """Move and tilt each stance as its footprint was, to fit the ground."""
    for stance in range(len(stances)):
        tilt = vec(tilts, stance).quaternion()
        for frame in range(stances[stance, 0], stances[stance, 1]):
            own = tilt.matrix().apply(vec(place, frame) - vec(center, stance).level())
            put(change[frame], 0, vec(fitted, stance) + own - vec(ankle, frame))
            put(change[frame], 1, (tilt * (Z * twist[frame]).quaternion()).turn())


@routine
def lowest_along(points: np.ndarray, axis: Vec) -> float:
    """Return the least distance along an axis among (points, 3)."""
    lowest = math.inf
    for point in range(len(points)):
        along = vec(points, point).dot(axis)
        lowest = along if along < lowest else lowest
    return lowest


@routine
def _mean(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value
    return total / len(values)
