"""Moves instances by a few centimeters, so that the foot on the ground stays where it is.

A flipbook's poses advance in steps, and a path does not. The feet take up the difference at once.
The head follows them smoothly, and the body leans a little between the two.
"""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

# Shares of the body's size.
CONTACT = 0.002  # the height over which a sole's points stop counting, above the lowest
AIRBORNE = 0.02  # the height from which a foot bears no weight
SWINGING = 0.02  # that the point which moves most forward counts as higher: it may skim the ground
SPREAD = 0.2  # that a foot moves as the idle fades into a stride
HEAD = 0.9  # the height that travels smoothly
NEAR, FARTHEST = 0.045, 0.07  # from the path: past the first, feet slide back to it sooner

MOST_LEAN = 0.035  # radians
STEPPING = 0.4  # the weight of the gait from which feet are fully planted
RETURN, FREE_RETURN = 0.35, 8.0  # 1/s at which an offset fades, on a planted foot and on none
SMOOTHING = 0.06  # s, of each of the two filters between the feet and the head
MOST_POINTS = 96  # of the soles
LOT = 4096  # pairs of poses worked on at a time


class Footing:
    """Finds the point of the soles that bears the body from one pose to another."""

    def __init__(
        self, soles: Sequence[np.ndarray], size: float, measured: int | None = None
    ) -> None:
        """`soles` has (poses, points, 3) for each foot, in meters like the body's `size`.

        The first `measured` poses decide which points can bear, so later ones change no contact.
        """
        self.size, self._poses = size, len(soles[0])
        # More feet are down at once and never quite agree, so more of them are averaged.
        self._contact = CONTACT * size * max(len(soles) / 2, 1)
        points = np.hstack(soles)
        heights = points[..., 2] - points[..., 2].min(axis=1, keepdims=True)
        bears = np.flatnonzero((heights[:measured] < 2 * self._contact).any(axis=0))
        self._soles = points[:, bears[:: 1 + len(bears) // MOST_POINTS]].astype(np.float32)
        self._rows = np.full(self._poses**2, -1, np.int32)  # by pair, into the contacts
        self._contacts = np.empty((3, 0), np.complex64)

    def between(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return the point in the pose before and in the pose after, and its support from 0 to 1.

        The points are complex numbers: ahead, and to the left.
        """
        pairs = before * self._poses + after
        new = np.unique(pairs[self._rows[pairs] < 0])
        if len(new):
            self._rows[new] = self._contacts.shape[1] + np.arange(len(new))
            lots = [self._measured(new[first : first + LOT]) for first in range(0, len(new), LOT)]
            self._contacts = np.concatenate([self._contacts, *lots], axis=1)
        return self._contacts.take(self._rows[pairs], axis=1)

    def _measured(self, pairs: np.ndarray) -> np.ndarray:
        before, after = (self._soles[poses] for poses in np.divmod(pairs, self._poses))
        height = np.maximum(before[..., 2], after[..., 2])
        way = after[..., 0] - before[..., 0]
        way -= way.min(axis=1, keepdims=True)
        way /= way.max(axis=1, keepdims=True).clip(1e-6)
        cost = height + SWINGING * self.size * way
        weights = np.exp((cost.min(axis=1, keepdims=True) - cost) / self._contact)
        weights /= weights.sum(axis=1, keepdims=True)
        points = [(weights * (x[..., 0] + 1j * x[..., 1])).sum(axis=1) for x in (before, after)]
        support = np.clip(2 - 2 * (weights * height).sum(axis=1) / (AIRBORNE * self.size), 0, 1)
        return np.array([*points, support], np.complex64)


class Travel(NamedTuple):
    """Holds where some agents are over some frames, and the poses that show."""

    position: np.ndarray  # (frames, agents, 3) in meters
    heading: np.ndarray  # (frames, agents)
    move: np.ndarray  # the weight of walk and run against idle
    pose: np.ndarray  # of the flipbook; negative for the absent


class Planting(NamedTuple):
    """Holds what is added to the agents' roots on some frames."""

    offset: np.ndarray  # (frames, agents, 2) in meters
    pitch: np.ndarray  # (frames, agents)
    bank: np.ndarray


class Planter:
    """Plants the feet of some agents, through a shot from its first frame on."""

    def __init__(self, footing: Footing, sizes: np.ndarray, fps: float) -> None:
        """`sizes` has each agent's scale."""
        self._footing, self._sizes, self._fps = footing, sizes.astype(np.float32), fps
        # Offsets from the path as complex numbers: the feet's, a filter's, and the head's.
        self._offsets = np.zeros((3, len(sizes)), np.complex64)

    def plant(self, travel: Travel, restarts: np.ndarray) -> Planting:
        """Return the planting on some frames. The first must be the last of the call before.

        On the frames that `restarts` flags, everyone is back on the path.
        """
        heading, move = travel.heading.astype(np.float32), travel.move.astype(np.float32)
        ahead = np.cos(heading) + 1j * np.sin(heading)
        slip, support = self._slip(travel, ahead, move)
        is_present = (travel.pose[:-1] >= 0) & (travel.pose[1:] >= 0)
        grip = support * np.minimum(move[1:] / STEPPING, 1) * is_present
        kept = np.exp((grip * (FREE_RETURN - RETURN) - FREE_RETURN) / self._fps) * is_present
        # One who slows to a stop ends on the path, where a seat or a partner expects it.
        kept *= np.minimum(move[1:] / move[:-1].clip(1e-6), 1) ** 2
        height = self._footing.size * self._sizes
        near, most_lean = NEAR * height, MOST_LEAN * HEAD * height
        follows, pull = (1 - exp(-rate / self._fps) for rate in (1 / SMOOTHING, FREE_RETURN))
        feet, lean = np.empty_like(ahead), np.empty_like(ahead)
        foot, filtered, head = self._offsets
        feet[0], lean[0] = foot, head - foot
        for frame, (share, way) in enumerate(zip(kept, slip * grip, strict=True), 1):
            foot += pull * (_capped(foot, near) - foot)
            foot[:] = _capped(foot * share - way, FARTHEST * height)
            filtered += follows * (foot - filtered)
            head += follows * (filtered - head)
            if restarts[frame]:
                self._offsets[:] = 0
            feet[frame], lean[frame] = foot, head - foot
        lean = _capped(lean, most_lean) * ahead.conj() / (HEAD * height)
        return Planting(np.stack([feet.real, feet.imag], axis=-1), -lean.real, lean.imag)

    def _slip(
        self, travel: Travel, ahead: np.ndarray, move: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return how far the bearing foot would slide into each next frame, and its support."""
        pose = np.maximum(travel.pose, 0)
        before, after, support = self._footing.between(pose[:-1], pose[1:])
        way = np.diff(travel.position[..., :2], axis=0).astype(np.float32)
        slip = way[..., 0] + 1j * way[..., 1]
        slip += (after * ahead[1:] - before * ahead[:-1]) * self._sizes
        # A quick fade parts the feet, and holding on to one would drag the body off its path.
        fade = np.diff(move, axis=0) * (SPREAD * self._footing.size * self._sizes)
        return slip, support.real / (1 + fade**2 / (way**2).sum(axis=2).clip(1e-12))


def _capped(offsets: np.ndarray, most: np.ndarray) -> np.ndarray:
    return offsets * (most / np.maximum(np.abs(offsets), most))
