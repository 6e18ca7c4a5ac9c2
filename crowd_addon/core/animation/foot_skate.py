"""Measures how fast planted feet slide over the ground in finished poses."""

import math
from collections.abc import Sequence

import numpy as np

from ..maths.deferred import kernel
from ..maths.vectors import ZERO, vec
from .actor import Actor
from .foot_locking import PLANTED, FootTargets
from .forward_kinematics import Binding, Bones, Figure, refresh_skin, skin_at

CONTACT = 0.015  # m over the lowest point of a sole
LASTING = 0.25  # s, less than which nobody notices


def slip_of(actor: Actor, figure: Figure, feet: Sequence[FootTargets], fps: float) -> np.ndarray:
    """Return (frames,) the m/s at which planted feet slide.

    A foot that rolls or pivots has a point that stays, so the slowest counts.
    """
    slip = np.zeros(len(figure.poses))
    for limb, foot in zip(actor.limbs, feet, strict=True):
        soles, depth = np.empty((2, limb.sole.points, 3)), 2 * CONTACT * actor.bulk
        _measure_slip(figure.bones, limb.sole, foot.support > PLANTED, depth, soles, slip)
    window = min(max(1, round(LASTING * fps)), len(slip))
    return np.convolve(slip, np.full(window, fps / window), "same")


@kernel
def _measure_slip(
    bones: Bones,
    binding: Binding,
    planted: np.ndarray,
    depth: float,
    soles: np.ndarray,
    slip: np.ndarray,
) -> None:
    """Raise `slip` to the meters that a planted sole has slid since the frame before."""
    refresh_skin(bones, binding)
    for frame in range(len(slip)):
        now, before = soles[frame % 2], soles[1 - frame % 2]
        if planted[frame]:
            skin_at(bones, binding, frame, ZERO, now)
        if frame and planted[frame] and planted[frame - 1]:
            lowest = least = math.inf
            for point in range(len(now)):
                lowest = min(lowest, now[point, 2] + before[point, 2])
            for point in range(len(now)):
                if now[point, 2] + before[point, 2] < lowest + depth:
                    least = min(least, (vec(now, point) - vec(before, point)).level().norm())
            slip[frame] = max(slip[frame], least)
