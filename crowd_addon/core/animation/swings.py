"""Carries a swinging foot from one footprint to the next, clear of the ground."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel, routine
from ..maths.signals import envelop_into
from ..maths.vectors import ZERO, Vec, Z, put, smoothstep, vec
from .actor import Actor
from .agent_path import Root, Trail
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
    (ankle, sole), frames, at = foot, len(planted), (~planted).nonzero()[0]
    swing = _Swing(at, np.empty((frames, 2), np.int64), *np.zeros((3, frames)))
    under, rise = np.empty((len(at), *sole.shape[1:])), np.empty((len(at), sole.shape[1]))
    _carry(
        trail.root, planted, change, actor.bulk, 0.65 * actor.step, ankle, sole, swing, under, rise
    )
    floors, turn, support = doubles(ground(under, rise)), np.empty((frames, 3)), np.empty(frames)
    stepping = np.array(stepping, bool)
    _clear(float(trail.fps), stepping, floors, sole, change, swing, ankle, turn, support)
    return ankle, turn, support


class _Swing(NamedTuple):
    """Holds what is known of a foot's swings. All but the first have a row for each frame."""

    at: np.ndarray  # the frames in which it swings
    ends: np.ndarray  # the planted frame at or before it, and the next one
    part: np.ndarray  # how far it is through its swing
    stride: np.ndarray  # the length of that swing
    arc: np.ndarray  # the clearance that it needs


@kernel
def _carry(
    root: Root,
    planted: np.ndarray,
    change: np.ndarray,
    size: float,
    step: float,
    ankle: np.ndarray,
    sole: np.ndarray,
    swing: _Swing,
    under: np.ndarray,
    rise: np.ndarray,
) -> None:
    """Move a foot from print to print, and fill in where to look for the floor under it."""
    _find_ends(planted, swing.ends)
    _ease_through_swings(change, planted, swing.ends, ankle, root.fps, swing.part, swing.stride)
    _move_foot(change, swing.ends, swing.part, size, ankle, sole)
    for frame in swing.at:
        walks = root.matched[frame] * (1 - root.run[frame])
        clearance = (CLEARANCE + (MATCHED_CLEARANCE - CLEARANCE) * walks) * size
        swing.arc[frame] = min(clearance, 0.35 * swing.stride[frame])
    _shape_arc(sole, swing.at, swing.ends, swing.part, root.run, SCUFF * size, swing.arc)
    _probe(sole, swing.at, root.position, step, under, rise)


@kernel
def _clear(
    fps: float,
    stepping: np.ndarray,
    floors: np.ndarray,
    sole: np.ndarray,
    change: np.ndarray,
    swing: _Swing,
    ankle: np.ndarray,
    turn: np.ndarray,
    support: np.ndarray,
) -> None:
    """Lift a swinging foot clear of the floors under it, and fill in its turn and its support."""
    lack, envelope, rested = swing.part, swing.stride, -math.inf
    for frame in range(len(lack)):
        rested = rested if stepping[frame] else 1.0 * frame
        swing.arc[frame] *= smoothstep((frame - rested) / (FIRST_LIFT * fps))
    for row in range(len(swing.at)):
        frame, deepest = swing.at[row], -math.inf
        for point in range(floors.shape[1]):
            deepest = max(deepest, floors[row, point] - sole[frame, point, 2])
        lack[frame] = max(deepest + swing.arc[frame], 0.0)
    envelop_into(lack, 0.09 * fps, support, envelope)
    for frame in range(len(lack)):
        since = min(abs(frame - swing.ends[frame, 0]), abs(frame - swing.ends[frame, 1])) / fps
        ankle[frame, 2] += max(lack[frame], envelope[frame] * smoothstep(since / 0.12))
        support[frame] = 1 - smoothstep(since / 0.15)
        put(turn, frame, vec(change[frame], 1))


@routine
def _find_ends(planted: np.ndarray, ends: np.ndarray) -> None:
    """Fill in the planted frames round each frame. Where there is only one, it is both."""
    before = after = -1
    for frame in range(len(planted)):
        before = ends[frame, 0] = frame if planted[frame] else before
    for frame in range(len(planted) - 1, -1, -1):
        ends[frame, 1] = after if after >= 0 else before
        ends[frame, 0] = ends[frame, 0] if ends[frame, 0] >= 0 else after
        after = frame if planted[frame] else after


@routine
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


@routine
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


@routine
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


@routine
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
