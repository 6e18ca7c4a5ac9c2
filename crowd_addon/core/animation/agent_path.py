"""Holds one agent's path through a recording, and derives its speed, slope and axes."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..maths.rotations import norm
from ..maths.signals import slope, smoothed
from ..recording.recording import Recording


@dataclass(frozen=True, kw_only=True, eq=False)
class Trail:
    """Holds one agent's path and gait weights, frame by frame."""

    fps: float
    first: int  # the recording's sample at which it starts
    position: np.ndarray  # (frames, 3)
    heading: np.ndarray  # (frames,) and so on, as in a Recording
    gait_phase: np.ndarray
    move_weight: np.ndarray
    run_weight: np.ndarray
    idle_phase: float
    is_carried: np.ndarray | bool = False  # (frames,) a clip moves the root, and not the legs
    matched_share: np.ndarray | float = 0.0  # (frames,) of library clips, which lean and look ahead

    @cached_property
    def seconds(self) -> np.ndarray:
        return (self.first + np.arange(len(self.heading))) / self.fps

    @cached_property
    def velocity(self) -> np.ndarray:
        return (slope(self.position).T * self.is_walking).T * self.fps

    @cached_property
    def is_walking(self) -> np.ndarray:
        """Flag the frames in which the legs, and no clip, answer for the root's motion."""
        return ~np.full(len(self.heading), self.is_carried, bool)

    @cached_property
    def speed(self) -> np.ndarray:
        return smoothed(norm(self.velocity[:, :2]), 0.08 * self.fps)

    @cached_property
    def grade(self) -> np.ndarray:
        """Return the rise per meter walked, with stairs evened out."""
        rise, run = (smoothed(each, 0.3 * self.fps) for each in (self.velocity[:, 2], self.speed))
        return (rise * run / (run**2 + 0.01)).clip(-1, 1)

    @cached_property
    def ahead(self) -> np.ndarray:
        ahead = np.zeros((len(self.heading), 3))
        ahead[:, 0], ahead[:, 1] = np.cos(self.heading), np.sin(self.heading)
        return ahead

    @cached_property
    def left(self) -> np.ndarray:
        left = np.zeros((len(self.heading), 3))
        left[:, 0], left[:, 1] = -self.ahead[:, 1], self.ahead[:, 0]
        return left

    @cached_property
    def placement(self) -> np.ndarray:
        """Return (frames, 4, 4) the root's matrices."""
        matrices = np.zeros((len(self.position), 4, 4))
        matrices[:, 2, 2] = matrices[:, 3, 3] = 1
        matrices[:, :3, 0], matrices[:, :3, 1], matrices[:, :3, 3] = (
            self.ahead,
            self.left,
            self.position,
        )
        return matrices

    def trait(self, index: int) -> float:
        """Return one of the agent's own random traits, from -1 to 1."""
        return 2 * _first_draw(self._seed, index) - 1

    def draw(self, index: int, frame: int) -> float:
        """Return a random number from 0 to 1, for a choice that the agent makes at a frame."""
        return _first_draw(self._seed, index, frame)

    def stream(self, *key: int) -> np.random.Generator:
        """Return the agent's own random generator for a purpose."""
        return np.random.default_rng([self._seed, *key])

    def with_matched_share(self, share: np.ndarray) -> "Trail":
        """Return the trail with this share, and with all that was derived from its path."""
        other = copy(self)
        vars(other)["matched_share"] = share
        return other

    @property
    def _seed(self) -> int:
        return round(self.idle_phase * 2**24)


@lru_cache(maxsize=2**14)
def _first_draw(*key: int) -> float:
    """Return a generator's first number. Seeding one takes as long as a small kernel."""
    return float(np.random.default_rng(key).random())


def trail_of(recording: Recording, agent: int, size: float = 1.0) -> Trail:
    """Return an agent's path over the frames in which it is active, or else the first frame.

    `size` is against the character that was simulated: a smaller agent takes more steps.
    """
    active = np.flatnonzero(recording.active[:, agent])
    span = slice(active[0], active[-1] + 1) if len(active) else slice(0, 1)
    channels = ("position", "heading", "gait_phase", "move_weight", "run_weight")
    own = {name: getattr(recording, name)[span, agent].astype(float) for name in channels}
    own["gait_phase"] /= size
    return Trail(
        fps=recording.fps,
        first=int(span.start),
        idle_phase=float(recording.variation[agent, 0]),
        **own,
    )
