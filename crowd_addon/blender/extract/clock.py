"""Converts between a scene's frames and a scenario's seconds."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from bpy.types import Scene

from ..access.units import frames_per_second
from ..properties.settings import settings_of
from .spans import spans_of

_GLANCES = 16


@dataclass(frozen=True)
class Clock:
    """Holds a shot's frame range, frame rate and pre-roll."""

    first: int
    last: int
    fps: float
    pre_roll: float  # seconds
    glance: bool = False  # only enough samples to tell what moves

    def seconds(self, frames: np.ndarray | int) -> np.ndarray:
        """Convert frames to seconds since the shot's first frame."""
        return (np.asarray(frames) - self.first) / self.fps

    def frames(self, rate: float) -> np.ndarray:
        """Return frames to sample through the pre-roll and the shot, about `rate` a second."""
        earliest = self.first - ceil(self.pre_roll * self.fps)
        step = max(1, round(self.fps / rate))
        if self.glance:
            step = max(step, (self.last - earliest) // _GLANCES)
        # The first two tell whether a thing is at rest as the shot opens.
        return np.union1d(
            np.arange(earliest, self.last, step), [self.first, self.first + 1, self.last]
        )


def clock_of(scene: Scene, glance: bool = False) -> Clock:
    """Return the clock of all frames that a bake covers. An earlier start uses up the pre-roll."""
    fps, spans = frames_per_second(scene), spans_of(scene)
    pre_roll = settings_of(scene).pre_roll - (spans[0].first - spans[-1].first) / fps
    return Clock(*spans[-1], fps, max(pre_roll, 0.0), glance)
