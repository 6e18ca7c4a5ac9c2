"""Holds one agent's path through a recording, and derives its speed, slope and axes."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel
from ..maths.signals import smooth_into
from ..maths.vectors import Vec, Z, clamped, put, slope_of
from ..recording.recording import Recording
from .footprints import Ground


class Root(NamedTuple):
    """Holds a trail's arrays, for kernels. Each has a row for each frame."""

    fps: float
    position: np.ndarray
    ahead: np.ndarray
    left: np.ndarray
    velocity: np.ndarray  # of its own steps: none where a clip or the ground carries it
    heading: np.ndarray
    move: np.ndarray
    run: np.ndarray
    matched: np.ndarray
    speed: np.ndarray  # over the ground, smoothed
    grade: np.ndarray  # the rise per meter walked, with stairs evened out


class Carriage(NamedTuple):
    """Says how moving ground has carried an agent."""

    offsets: np.ndarray  # (frames, 3) since its first frame
    ground: Ground  # under the path without them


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
    carriage: Carriage | None = None

    def on_foot(self, ground: Ground) -> tuple["Trail", Ground]:
        """Return the part of the path that its legs make, and the ground under that."""
        return (self._without_carriage, self.carriage.ground) if self.carriage else (self, ground)

    @cached_property
    def _without_carriage(self) -> "Trail":
        offsets = self.carriage.offsets if self.carriage else 0.0
        return replace(self, position=self.position - offsets, carriage=None)

    @cached_property
    def seconds(self) -> np.ndarray:
        return (self.first + np.arange(len(self.heading))) / self.fps

    @cached_property
    def is_walking(self) -> np.ndarray:
        """Flag the frames in which the legs, and no clip, answer for the root's motion."""
        return ~np.full(len(self.heading), self.is_carried, bool)

    @cached_property
    def root(self) -> Root:
        """Return the path with what follows from it, as kernels read it."""
        if self.carriage:
            return self._without_carriage.root._replace(position=doubles(self.position))
        frames = len(self.heading)
        given = self.heading, self.move_weight, self.run_weight, self.matched_share
        rows, vectors = np.empty((8, frames)), np.empty((4, frames, 3))
        rows[0], rows[1], rows[2], rows[3], vectors[0] = *given, self.position
        root = Root(float(self.fps), *vectors, *rows[:6])
        _derive(root, self.is_walking, rows[6:])
        return root

    @property
    def velocity(self) -> np.ndarray:
        return self.root.velocity

    @property
    def speed(self) -> np.ndarray:
        return self.root.speed

    @property
    def grade(self) -> np.ndarray:
        return self.root.grade

    @property
    def ahead(self) -> np.ndarray:
        return self.root.ahead

    @property
    def left(self) -> np.ndarray:
        return self.root.left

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

    @property
    def _seed(self) -> int:
        return round(self.idle_phase * 2**24)


@kernel
def _derive(root: Root, is_walking: np.ndarray, room: np.ndarray) -> None:
    """Fill in a root's axes, velocity, speed and grade."""
    pace, rise = room[0], room[1]
    for frame in range(len(pace)):
        ahead = Vec(math.cos(root.heading[frame]), math.sin(root.heading[frame]), 0.0)
        velocity = slope_of(root.position, frame) * (root.fps * is_walking[frame])
        put(root.ahead, frame, ahead)
        put(root.left, frame, Z.cross(ahead))
        put(root.velocity, frame, velocity)
        pace[frame], rise[frame] = velocity.level().norm(), velocity.z
    smooth_into(pace, 0.08 * root.fps, root.speed)
    smooth_into(root.speed, 0.3 * root.fps, pace)
    smooth_into(rise, 0.3 * root.fps, root.grade)
    for frame in range(len(pace)):
        grade = root.grade[frame] * pace[frame] / (pace[frame] ** 2 + 0.01)
        root.grade[frame] = clamped(grade, -1.0, 1.0)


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
