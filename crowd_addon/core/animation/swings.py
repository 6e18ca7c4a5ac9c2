"""Carries a swinging foot from one footprint to the next, clear of the ground."""

import math

import numpy as np

from ..maths.deferred import doubles, inlined, kernel, routine
from ..maths.signals import ease, upper_envelope
from ..maths.vectors import ZERO, Vec, Z, put, smoothstep, vec
from .actor import Actor
from .agent_path import Trail
from .footprints import Ground
from .stances import lowest_along

CLEARANCE = 0.03  # m under a swinging foot
MATCHED_CLEARANCE = 0.021  # in a library's walks, whose knees should stay as they were captured
HIGH_CLEARANCE = 0.06  # m, on a stair or between two stances
SCUFF = 0.004  # m from its footprint by which a foot has most of that
STEP = 0.04  # m between two floors past which a foot starts to climb, and not just swing
CARRY = 0.15  # s for which a foot keeps the drift that it had on the ground
FIRST_LIFT = 0.25  # s in which a foot rises after a rest; a sudden lift jolts a straight knee


def swung_foot(
    actor: Actor,
    trail: Trail,
    ground: Ground,
    planted: np.ndarray,
    stepping: np.ndarray,
    foot: tuple[np.ndarray, np.ndarray],
    change: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a foot's ankle, its turn and its support in all frames.

    `foot` is the animated ankle and the sole from there. `change` is what `held_foot` returns.
    All three are overwritten.
    """
    (ankle, sole), frames, fps = foot, np.arange(len(planted)), float(trail.fps)
    ends, at = _neighbors(planted.nonzero()[0], frames), (~planted).nonzero()[0]
    swing, stride = np.zeros((2, len(frames)))
    _ease_through_swings(change, planted, ends, ankle, fps, swing, stride)
    _move_foot(change, ends, swing, actor.bulk, ankle, sole)

    walks = trail.matched_share * (1 - trail.run_weight)
    arc = np.minimum(
        (CLEARANCE + (MATCHED_CLEARANCE - CLEARANCE) * walks) * actor.bulk, 0.35 * stride
    )
    _shape_arc(sole, at, ends, swing, doubles(trail.run_weight), SCUFF * actor.bulk, arc)
    rested = np.maximum.accumulate(np.where(stepping, -np.inf, frames))
    arc *= ease((frames - rested) / (FIRST_LIFT * fps))
    under, rise = np.empty((len(at), *sole.shape[1:])), np.empty((len(at), sole.shape[1]))
    _probe(sole, at, doubles(trail.position), 0.65 * actor.step, under, rise)
    lack = np.zeros(len(frames))
    lack[at] = np.maximum((ground(under, rise) - sole[at, :, 2]).max(axis=1) + arc[at], 0)
    since = np.minimum(np.abs(frames - ends[:, 0]), np.abs(frames - ends[:, 1])) / fps
    ankle[:, 2] += np.maximum(lack, upper_envelope(lack, 0.09 * fps) * ease(since / 0.12))
    return ankle, change[:, 1].copy(), 1 - ease(since / 0.15)


def _neighbors(at: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Return (frames, 2) the planted frame at or before each frame, and the next one."""
    return at.take(at.searchsorted(frames, side="right")[:, None] - (1, 0), mode="clip")


@kernel
def _ease_through_swings(
    change: np.ndarray,
    planted: np.ndarray,
    ends: np.ndarray,
    ankle: np.ndarray,
    fps: float,
    swing: np.ndarray,
    stride: np.ndarray,
) -> None:
    """Fill in `change` between stances, how far each frame is through its swing, and its length."""
    for frame in range(len(planted)):
        if planted[frame]:
            continue
        before, after = ends[frame, 0], ends[frame, 1]
        start = vec(ankle, before) + vec(change[before], 0)
        if after > before:
            t = swing[frame] = (frame - before) / (after - before)
            stride[frame] = (vec(ankle, after) + vec(change[after], 0) - start).level().norm()
        else:  # where a shot starts or ends in mid-swing, the length of that step is not known
            t, swing[frame] = 0.0, min(abs(frame - before) / (0.4 * fps), 0.5)
            stride[frame] = 2 * (vec(ankle, frame) - start).level().norm()
        carry = min(after - before, CARRY * fps) * t * (1 - t)
        for part in range(2):
            first, last = vec(change[before], part), vec(change[after], part)
            leaving, landing = (
                _drift(change, planted, before, part),
                _drift(change, planted, after + 1, part),
            )
            drift = (leaving * (1 - t) - landing * t) * carry
            put(change[frame], part, first + (last - first) * smoothstep(t) + drift)


@inlined
def _drift(change: np.ndarray, planted: np.ndarray, frame: int, part: int) -> Vec:
    """Return how a planted foot's shift or turn has changed since the frame before."""
    if 0 < frame < len(planted) and planted[frame] and planted[frame - 1]:
        return vec(change[frame], part) - vec(change[frame - 1], part)
    return ZERO


@kernel
def _move_foot(
    change: np.ndarray,
    ends: np.ndarray,
    swing: np.ndarray,
    size: float,
    ankle: np.ndarray,
    sole: np.ndarray,
) -> None:
    """Apply the change and any climb to the ankle, and turn `sole` into points in the world."""
    for frame in range(len(ankle)):
        put(ankle, frame, vec(ankle, frame) + vec(change[frame], 0))
    step = 0.0
    for frame in range(len(ankle)):
        if swing[frame] > 0:
            before, after = ends[frame, 0], ends[frame, 1]
            if frame == 0 or swing[frame - 1] == 0:
                step = _step_between(change, ankle, sole, before, after)
            path = _climbing(vec(ankle, before), vec(ankle, after), swing[frame], size)
            steep = smoothstep(step / (STEP * size) - 1)
            put(ankle, frame, vec(ankle, frame) + (path - vec(ankle, frame)) * steep)
    for frame in range(len(ankle)):
        turned, place = vec(change[frame], 1).quaternion().matrix(), vec(ankle, frame)
        for point in range(sole.shape[1]):
            put(sole[frame], point, place + turned.apply(vec(sole[frame], point)))


@routine
def _step_between(
    change: np.ndarray, ankle: np.ndarray, sole: np.ndarray, before: int, after: int
) -> float:
    """Return the height between two footprints that no slope from one to the other accounts for."""
    first = vec(change[before], 1).quaternion().matrix().z
    last = vec(change[after], 1).quaternion().matrix().z
    way = vec(ankle, after) + last * lowest_along(sole[after], Z)
    way = way - vec(ankle, before) - first * lowest_along(sole[before], Z)
    return min(abs(way.dot(first)), abs(way.dot(last))) * (way.dot(first) * way.dot(last) > 0)


@inlined
def _climbing(start: Vec, end: Vec, swing: float, size: float) -> Vec:
    """Route a swinging foot up and then forward, or forward and then down, to clear stairs."""
    way, early, late = end - start, smoothstep(swing * 1.35), smoothstep(swing * 1.25 - 0.25)
    forward, upward = (late, early) if way.z > 0 else (early, late)
    height = way.z * upward + HIGH_CLEARANCE * size * math.sin(math.pi * swing)
    return start + way.level() * forward + Z * height


@kernel
def _shape_arc(
    points: np.ndarray,
    at: np.ndarray,
    ends: np.ndarray,
    swing: np.ndarray,
    running: np.ndarray,
    scuff: float,
    arc: np.ndarray,
) -> None:
    """Scale each swinging frame's clearance by the share of it that the foot needs by then.

    However short a frame is, a foot is off the ground before it moves on, and a runner's until it
    arrives. A walker's skims in, since lifting a straight leg would jerk its knee.
    """
    for frame in at:
        early = 0.75 * (1 - smoothstep(2 * swing[frame]) * (1 - running[frame]))
        for end in ends[frame]:
            least = math.inf
            for point in range(points.shape[1]):
                way = (vec(points[frame], point) - vec(points[end], point)).level()
                least = min(least, way.dot(way))
            early *= math.tanh(math.sqrt(least) / scuff)
        arc[frame] *= max(math.sin(math.pi * swing[frame]) ** 0.6, early)


@kernel
def _probe(
    points: np.ndarray,
    at: np.ndarray,
    root: np.ndarray,
    step: float,
    under: np.ndarray,
    rise: np.ndarray,
) -> None:
    """Fill in where to look for the floor under some frames' points, and how far up and down."""
    for row in range(len(at)):
        for point in range(points.shape[1]):
            way = (vec(points[at[row]], point) - vec(root, at[row])).level()
            put(under[row], point, vec(root, at[row]) + way)
            rise[row, point] = step + way.norm()
