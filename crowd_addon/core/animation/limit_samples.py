"""Makes smooth choices on the samples at which an agent's limits are known."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.deferred import routine
from ..maths.signals import smooth_level_into, value_at
from .agent_path import Trail
from .awareness import stride_of

AHEAD = 0.25  # s before and after a squeeze, for which the body is ready for it
# What a second costs, in square meters of overlap: of a turn by a radian, and at a radian a second.
EFFORT, HASTE = 6e-4, 1e-4


def sample_count(trail: Trail) -> int:
    return -(-len(trail.position) // stride_of(trail.fps))


class Choice(NamedTuple):
    """Holds the angles to choose among on each sample, and room for that choice."""

    angles: np.ndarray
    efforts: np.ndarray  # (angles,) what each costs on any sample
    moving: np.ndarray  # (angles, angles) what it costs to change from one to another
    reach: int  # samples before and after, whose highest costs count too
    costs: np.ndarray  # (samples, angles) to add up
    totals: np.ndarray
    chosen: np.ndarray  # (samples,) angles


def choice_among(trail: Trail, angles: np.ndarray, efforts: np.ndarray) -> Choice:
    """Return a choice whose costs are still zero."""
    rate, samples = trail.fps / stride_of(trail.fps), sample_count(trail)
    change, costs = np.abs(angles[:, None] - angles) * rate, np.zeros((2, samples, len(angles)))
    moving = HASTE * (change**2 + change)
    return Choice(
        angles, efforts, moving, round(AHEAD * rate), costs[0], costs[1], np.empty(samples)
    )


@routine
def choose(choice: Choice) -> None:
    """Fill in an angle for each sample, for the least cost over the whole shot (Viterbi).

    A choice for each sample alone would flip between two that are nearly as good.
    """
    (samples, angles), totals, moving = choice.costs.shape, choice.totals, choice.moving
    for sample in range(samples):
        total = totals[sample]
        for angle in range(angles):
            total[angle] = math.inf if sample else 0.0
        for earlier in range(angles if sample else 0):
            before, moves = totals[sample - 1, earlier], moving[earlier]
            for angle in range(angles):
                own = before + moves[angle]
                total[angle] = own if own < total[angle] else total[angle]
        near = choice.costs[max(sample - choice.reach, 0) : sample + choice.reach + 1]
        for angle in range(angles):
            highest = -math.inf
            for row in range(len(near)):
                highest = near[row, angle] if near[row, angle] > highest else highest
            total[angle] += highest + choice.efforts[angle]
    later = -1
    for sample in range(samples - 1, -1, -1):
        best, least = 0, math.inf
        for angle in range(angles):
            cost = totals[sample, angle] + (moving[later, angle] if later >= 0 else 0.0)
            if cost < least:
                best, least = angle, cost
        later, choice.chosen[sample] = best, choice.angles[best]


@routine
def spread(
    samples: np.ndarray, stride: int, width: float, room: np.ndarray, out: np.ndarray
) -> None:
    """Fill in samples at every frame, smoothed over `width` frames, and level at both ends."""
    for frame in range(len(out)):
        room[frame] = value_at(samples, frame / stride)
    smooth_level_into(room, width, out)
