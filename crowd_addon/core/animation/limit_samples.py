"""Makes smooth choices on the samples at which an agent's limits are known."""

import math

import numpy as np

from ..maths.deferred import kernel
from ..maths.signals import interpolated, smoothed
from .agent_path import Trail
from .awareness import stride_of

AHEAD = 0.25  # s before and after a squeeze, for which the body is ready for it
# What a second costs, in square meters of overlap: of a turn by a radian, and at a radian a second.
EFFORT, HASTE = 6e-4, 1e-4


def sample_count(trail: Trail) -> int:
    return -(-len(trail.position) // stride_of(trail.fps))


def cheapest_angles(
    trail: Trail, angles: np.ndarray, costs: np.ndarray, efforts: np.ndarray
) -> np.ndarray:
    """Return an angle for each sample, for the least cost over the whole shot (Viterbi).

    A sample has the highest `costs` of those around it, and each angle's effort. A choice for each
    sample alone would flip between two that are nearly as good.
    """
    rate, chosen = trail.fps / stride_of(trail.fps), np.empty(len(costs), np.int64)
    change = np.abs(angles[:, None] - angles) * rate
    moving = HASTE * (change**2 + change)
    _find_cheapest(costs, round(AHEAD * rate), efforts, moving, np.empty_like(costs), chosen)
    return angles[chosen]


@kernel
def _find_cheapest(
    costs: np.ndarray,
    reach: int,
    efforts: np.ndarray,
    moving: np.ndarray,
    totals: np.ndarray,
    chosen: np.ndarray,
) -> None:
    samples, angles = costs.shape
    for sample in range(samples):
        for angle in range(angles):
            highest, least = -math.inf, math.inf if sample else 0.0
            for near in range(max(sample - reach, 0), min(sample + reach + 1, samples)):
                highest = costs[near, angle] if costs[near, angle] > highest else highest
            for earlier in range(angles if sample else 0):
                total = totals[sample - 1, earlier] + moving[angle, earlier]
                least = total if total < least else least
            totals[sample, angle] = highest + efforts[angle] + least
    for sample in range(samples - 1, -1, -1):
        chosen[sample], least = 0, math.inf
        for angle in range(angles):
            total = totals[sample, angle]
            total += moving[chosen[sample + 1], angle] if sample < samples - 1 else 0.0
            if total < least:
                chosen[sample], least = angle, total


def by_frame(trail: Trail, samples: np.ndarray, seconds: float) -> np.ndarray:
    """Return samples at every frame, smoothed over some seconds, and level at both ends."""
    width = seconds * trail.fps
    pad = int(3 * width) + 1
    frames = np.arange(-pad, len(trail.position) + pad)
    return smoothed(interpolated(samples, frames / stride_of(trail.fps)), width)[pad:-pad]
