"""Where each foot must be. A planted foot rolls as the clip has it, but never slides or twists.

What that takes, on top of the clip, is eased from one footprint to the next during the swing.
"""

from typing import NamedTuple

import numpy as np

from ..maths.rotations import matrix_of, multiply, norm, quaternion_of, rotated, turn_of, unit
from ..maths.signals import ease, runs, upper_envelope
from .actor import Actor, Limb
from .cadence import Cadence
from .figure import Figure
from .footprints import Ground, fit_footprints
from .layers import sampled
from .trail import Trail

UP = np.array([0.0, 0, 1])
MOST_TWIST = np.radians(40)  # between a foot and the clip's; past it the foot pivots
MOST_STRAY = 0.45  # of the leg's length; past it the foot slides
TOUCH = 0.004  # m over the lowest point of a sole within which points bear weight
CLEARANCE = 0.03  # m under a swinging foot
CARRY = 0.3  # s for which a foot keeps the drift that it had on the ground


class Footwork(NamedTuple):
    ankle: np.ndarray  # (frames, 3)
    turn: np.ndarray  # (frames, 3) from the foot's animated orientation
    support: np.ndarray  # (frames,) 1 while planted, fading to 0 early in the swing


def footwork_of(
    actor: Actor, limb: Limb, figure: Figure, trail: Trail, cadence: Cadence, ground: Ground
) -> Footwork:
    leg, frames = limb.leg, len(trail.position)
    ankle = figure.head(leg.joints[-1])
    sole = figure.skin(leg.sole, leg.sole_bones, leg.sole_weights) - ankle[:, None]
    planted = _is_planted(limb, trail, cadence)
    if not planted.any():
        return Footwork(ankle.copy(), np.zeros((frames, 3)), np.zeros(frames))
    at, stances = np.flatnonzero(planted), runs(planted)
    side = rotated(figure.axes(leg.joints[-1]), limb.side)
    yaw = np.unwrap(np.arctan2(-side[:, 0], side[:, 1]))
    change = np.zeros((frames, 6))
    place, change[at, 3:] = _stand(
        actor, limb, ankle[at], sole[at], yaw[at], trail.position[at, 2], stances, ground
    )
    change[at, :3] = place - ankle[at]
    swing, stride = _ease_through_swings(change, planted, ankle, trail.fps)
    ankle, turn = ankle + change[:, :3], change[:, 3:]
    _climb(ankle, planted, swing, actor.size)

    points = ankle[:, None] + sole @ matrix_of(quaternion_of(turn)).swapaxes(1, 2)
    under = np.dstack([points[..., :2], np.broadcast_to(trail.position[:, 2:], points.shape[:2])])
    rise = 0.22 * actor.size + norm(under - trail.position[:, None])
    arc = np.minimum(CLEARANCE * actor.size, 0.35 * stride) * np.sin(np.pi * swing) ** 0.6
    lack = np.maximum((ground(under, rise) - points[..., 2]).max(axis=1) + arc, 0) * ~planted
    since = np.abs(np.arange(frames)[:, None] - _neighbors(at, frames)).min(axis=1) / trail.fps
    ankle[:, 2] += np.maximum(lack, upper_envelope(lack, 0.09 * trail.fps) * ease(since / 0.12))
    return Footwork(ankle, turn, 1 - ease(since / 0.15))


def _climb(ankle: np.ndarray, planted: np.ndarray, swing: np.ndarray, size: float) -> None:
    """On stairs a foot goes up and then forward, or forward and then down, to clear the edges."""
    start, end = ankle[_neighbors(np.flatnonzero(planted), len(planted)).T]
    way = end - start
    steep = ease((np.abs(way[:, 2]) / (norm(way[:, :2]) + 0.1 * size) - 0.25) / 0.15) * ~planted
    early, late = ease(swing * 1.35), ease(swing * 1.25 - 0.25)
    rising = way[:, 2] > 0
    path = start + way * np.where(rising, late, early)[:, None]
    path[:, 2] = start[:, 2] + way[:, 2] * np.where(rising, early, late)
    path[:, 2] += 2 * CLEARANCE * size * np.sin(np.pi * swing)
    ankle += (path - ankle) * steep[:, None]


def _is_planted(limb: Limb, trail: Trail, cadence: Cadence) -> np.ndarray:
    inside = sampled(limb.planted["walk"], cadence.phase)
    if "run" in limb.planted:
        inside += (sampled(limb.planted["run"], cadence.phase) - inside) * trail.run_weight
    return (inside >= 0) | ~cadence.stepping


def _neighbors(at: np.ndarray, frames: int) -> np.ndarray:
    """(frames, 2) the planted frame at or before each, and the next; at the ends, the nearest."""
    after = np.searchsorted(at, np.arange(frames), side="right")
    return at[np.clip(np.c_[after - 1, after], 0, len(at) - 1)]


def _stand(
    actor: Actor,
    limb: Limb,
    ankle: np.ndarray,
    sole: np.ndarray,
    yaw: np.ndarray,
    floor: np.ndarray,
    stances: np.ndarray,
    ground: Ground,
) -> tuple[np.ndarray, np.ndarray]:
    """The ankle and the foot's turn in the planted frames, which the arguments hold alone."""
    counts = stances[:, 1] - stances[:, 0]
    starts, stance = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.add.reduceat(values, starts).T / counts).T

    held_yaw = mean(yaw)
    twist = quaternion_of(np.outer(np.clip(held_yaw[stance] - yaw, -MOST_TWIST, MOST_TWIST), UP))
    sole = sole @ matrix_of(twist).swapaxes(1, 2)
    lowest = sole[..., 2].min(axis=1)
    height = sole[..., 2] - lowest[:, None]
    # The points that touch in two frames running stay where they are, so the foot rolls.
    both = height[1:] + height[:-1]
    bearing = np.exp((both.min(axis=1, keepdims=True) - both) / (TOUCH * actor.size))
    roll = np.einsum(
        "fp,fpi->fi", bearing / bearing.sum(axis=1, keepdims=True), -np.diff(sole, axis=0)
    )
    place = np.cumsum(np.r_[np.zeros((1, 3)), roll], axis=0)
    stray = (place - ankle - mean(place - ankle)[stance]) * [1, 1, 0]
    place = ankle + unit(stray) * np.minimum(norm(stray), MOST_STRAY * limb.length)[:, None]
    place[:, 2] = -lowest

    flattest = np.lexsort((height.mean(axis=1), stance))[starts]
    ahead = np.c_[np.cos(held_yaw), np.sin(held_yaw), 0 * held_yaw]
    along = np.einsum("spi,si->sp", sole[flattest], ahead)
    middle = sole[flattest].mean(axis=1)
    middle += ahead * ((along.max(axis=1) + along.min(axis=1)) / 2 - along.mean(axis=1))[:, None]
    center = (place[flattest] + middle) * [1, 1, 0]
    length = max(float(np.ptp(along, axis=1).max()), 0.05 * actor.size)
    prints = fit_footprints(ground, center + np.outer(mean(floor), UP), ahead, length, actor.size)
    tilt = quaternion_of(prints.tilt)
    place = prints.center[stance] + rotated(matrix_of(tilt)[stance], place - center[stance])
    return place, turn_of(multiply(tilt[stance], twist))


def _ease_through_swings(
    change: np.ndarray, planted: np.ndarray, ankle: np.ndarray, fps: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fill in `change`. Returns how far each frame is through its swing, and how long that is."""
    frames = len(planted)
    before, after = _neighbors(np.flatnonzero(planted), frames).T
    moves = np.zeros((frames + 1, 6))  # row i is from frame i - 1 to frame i
    moves[1:-1] = np.diff(change, axis=0) * (planted[1:] & planted[:-1])[:, None]
    span = np.maximum(after - before, 1)
    part = np.clip((np.arange(frames) - before) / span, 0, 1) * (after > before)
    t, carry = part[:, None], np.minimum(span, CARRY * fps)[:, None]
    eased = change[before] + (change[after] - change[before]) * ease(t)
    eased += carry * t * (1 - t) * (moves[before] * (1 - t) - moves[after + 1] * t)
    ends = ankle + change[:, :3]
    stride = norm((ends[after] - ends[before])[:, :2])
    change[~planted] = eased[~planted]
    # Where a shot starts or ends in mid-swing, the length of that step is not known.
    unknown = after == before
    part[unknown] = np.minimum(np.abs(np.arange(frames) - before)[unknown] / (0.4 * fps), 0.5)
    return part * ~planted, np.where(unknown, 1.0, stride)
