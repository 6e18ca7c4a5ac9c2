"""Lays the clips that motion matching chose over an agent's loops, for the pose pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel
from .actor import Actor
from .cadence import Cadence
from .forward_kinematics import (
    Bones,
    Figure,
    shift_body,
    yaw_bone,
)
from .layers import Layer


class Matched(NamedTuple):
    """Holds the library clips that an agent plays, and what they say of its feet and its root."""

    layers: list[Layer]
    share: np.ndarray  # (frames,) of the pose; the loops have the rest
    contact: np.ndarray  # (2, frames) as in a Cadence, times the share
    pivot: np.ndarray  # (2, frames) radians that each foot has turned on the ground
    offset: np.ndarray  # (frames, 3) by which the body leads its root, to move as the clips do
    turn: np.ndarray  # (frames,) radians, likewise
    stepping: np.ndarray  # (frames,) otherwise both feet are down

    def over(self, cadence: Cadence, loops: Sequence[Layer]) -> tuple[Cadence, list[Layer]]:
        """Return the steps and the layers of the loops, with these clips on top."""
        rest = 1 - self.share
        cadence = cadence._replace(
            contact=cadence.contact * rest + self.contact,
            pivot=self.pivot,
            stepping=self.stepping | (cadence.stepping & (rest > 0.5)),
        )
        shown = [layer._replace(shows=layer.shows & (rest > 0)) for layer in loops]
        return cadence, [layer for layer in shown if layer.shows.any()] + self.layers

    def lead_root(self, actor: Actor, figure: Figure) -> None:
        """Move a figure off its root, by the offset and the turn."""
        hips = figure.index(actor.anatomy.hips or 0)
        _lead_root(figure.bones, hips, doubles(self.turn), figure.per_frame(self.offset))


@kernel
def _lead_root(bones: Bones, hips: int, turn: np.ndarray, offset: np.ndarray) -> None:
    yaw_bone(bones, hips, turn, 1.0)
    shift_body(bones, offset)
