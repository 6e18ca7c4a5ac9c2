"""Describes the gaits that take the place of an agent's own while it is in a state."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..maths.signals import ease
from ..scenario.population import Character

FADE = 0.6  # s from one gait to the next


class GaitChange(NamedTuple):
    """Says when an agent idles, walks and runs with other loops than its own."""

    start: float  # s at which they begin to fade in
    end: float  # and out
    roles: Mapping[str, str]  # the clips that play "idle", "walk" and "run"
    motion: Character  # with their speeds and strides

    def share(self, seconds: np.ndarray) -> np.ndarray:
        """Return the loops' share of the gait. Those of changes that meet add up to 1."""
        return share_between(self.start, self.end, seconds)

    def tempos(self, simulated: Character) -> tuple[float, float]:
        """Return the cycles of this walk and this run, for each of those that were simulated."""
        run = simulated.run_stride / self.motion.run_stride if "run" in self.roles else 1.0
        return simulated.walk_stride / self.motion.walk_stride, run


def share_between(
    start: float | np.ndarray, end: float | np.ndarray, seconds: np.ndarray
) -> np.ndarray:
    """Return the share of a gait that fades in from `start`, and out from `end`."""
    return ease((seconds - start) / FADE) - ease((seconds - end) / FADE)
