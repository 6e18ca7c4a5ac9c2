"""Finds which leaves make one doorway, where each goes, and when it is open."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..io.frame_arrays import blocks_of
from ..maths.signals import ease, runs
from ..recording.recording import Recording
from ..scenario.doors import Door, axes_of

JOINED = 0.15  # m between two leaves of one doorway, at most
SENSED = 0.75  # m before and behind a doorway within which someone needs it open
OPENING, CLOSING = 1.0, 1.6  # s
STAYS_OPEN = 0.6  # s after the last has passed
SHORTEST_CLOSED = 0.5  # s; for less it stays open
_THICKEST = 0.05  # m of a leaf without its handles
_GAP = 0.01  # m between two leaves that slide past each other


class Leaf(NamedTuple):
    """Describes how one leaf opens."""

    door: Door
    side: int  # -1 for the left, and 1 for the right
    travel: float  # m that it slides
    track: float  # m toward its front, on which it does

    @property
    def hinge(self) -> np.ndarray:
        return np.asarray(
            self.door.position + axes_of(self.door)[0] * self.side * self.door.size[0] / 2
        )


def doorways_of(doors: Sequence[Door]) -> list[list[Leaf]]:
    """Group the leaves that stand side by side, which open together."""
    groups: list[list[Door]] = []
    for door in doors:
        beside = [each for each in groups if any(_adjoin(door, other) for other in each)]
        groups = [each for each in groups if not any(each is other for other in beside)]
        groups.append([*(other for each in beside for other in each), door])
    return [[_leaf(_facing(door, group[0]), group) for door in group] for group in groups]


def _facing(door: Door, first: Door) -> Door:
    """Return a leaf with its front where the first one has it: one of a pair is often turned."""
    if np.cos(door.heading - first.heading) > 0:
        return door
    side = door.side if door.side == "auto" else "left" if door.side == "right" else "right"
    return replace(door, heading=door.heading + np.pi, side=side)


def _adjoin(one: Door, other: Door) -> bool:
    along, ahead, up = np.abs(axes_of(one) @ np.subtract(other.position, one.position))
    is_parallel = abs(np.sin(one.heading - other.heading)) < 0.1
    return bool(
        is_parallel and max(ahead, up) < 0.2 and along < (one.size[0] + other.size[0]) / 2 + JOINED
    )


def _leaf(door: Door, group: Sequence[Door]) -> Leaf:
    places = np.array([np.subtract(x.position, door.position) @ axes_of(door)[0] for x in group])
    halves = np.array([each.size[0] / 2 for each in group])
    low, high = (places - halves).min(), (places + halves).max()
    side = {"left": -1, "right": 1}.get(door.side, -1 if low + high > 0.01 else 1)
    passed = int((side * places > 0.01).sum()) + 1  # the leaves in its way, and the wall
    travel = float(high if side > 0 else -low) + door.size[0] / 2 - 0.05
    return Leaf(door, side, travel, passed * (min(door.size[1], _THICKEST) + _GAP) + _GAP)


def openness(doorway: Sequence[Leaf], recording: Recording) -> np.ndarray:
    """Return (frames,) how far a doorway is open, from 0 to 1.

    The whole shot is known, so it is wide open by the time that anyone is near.
    """
    is_needed = np.zeros(len(recording.active), bool)
    for frames in blocks_of(recording.position):
        for door in (leaf.door for leaf in doorway):
            along, ahead, up = np.moveaxis(
                (recording.position[frames] - door.position) @ axes_of(door).T, -1, 0
            )
            swept = door.size[0] + 0.3 if door.opening == "swing" else 0.0
            is_near = (np.abs(along) < door.size[0] / 2 + 0.1) & (np.abs(up) < 0.6)
            is_near &= (ahead > -SENSED) & (ahead < max(SENSED, swept))
            is_needed[frames] |= (is_near & recording.active[frames]).any(axis=1)
    spans = runs(is_needed) / recording.fps
    is_apart = spans[1:, 0] - spans[:-1, 1] > STAYS_OPEN + CLOSING + SHORTEST_CLOSED + OPENING
    starts, ends = (
        np.r_[spans[:1, 0], spans[1:, 0][is_apart]],
        np.r_[spans[:-1, 1][is_apart], spans[-1:, 1]],
    )
    times, shares = np.arange(len(is_needed)) / recording.fps, np.zeros(len(is_needed))
    for start, end in zip(starts, ends + STAYS_OPEN, strict=True):
        shares += ease(np.minimum((times - start) / OPENING, (end - times) / CLOSING) + 1)
    return shares
