"""Describes what one agent does besides walking, for the pose pass. Times are the recording's."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..recording.falls import Fall
from ..scenario.geometry import Track
from .actor import Actor, Limb
from .forward_kinematics import Figure
from .gait_changes import GaitChange
from .skeleton import Clip

UNSEATING = 0.15  # s in which a throw takes over from riding


class Cue(NamedTuple):
    """Says when a clip plays over the gait. Both fades lie between `start` and `end`."""

    role: str
    start: float
    end: float
    fades: tuple[float, float]  # s in and out
    times: tuple[float, ...]  # between which the clip plays evenly, and beyond which it rests
    loops: tuple[float, ...]  # how often it has played at each of those times
    bones: tuple[int, ...] | None = None  # that it moves, if not all
    yields_to_steps: bool = False  # it shows only while the agent stands
    moves_feet: bool = False  # otherwise they stay where the gait put them
    is_exclusive: bool = False  # it has the body to itself: no look, lean or foot locking shows
    upright: Clip | None = None  # of a seated posture: the one that gestures are made from


class Correction(NamedTuple):
    """Changes the blended poses between two times, such as to make two hands meet."""

    start: float
    end: float
    apply: Callable[[Actor, Figure, np.ndarray], None]  # to a figure in world space, at these times


class Seat(NamedTuple):
    """Says when an agent sits, and where."""

    start: float
    end: float
    point: np.ndarray  # (3,) on the seat
    expected: np.ndarray  # (3,) where the clips have that point, from the root, facing +X
    sinking: np.ndarray = np.zeros(3)  # the move of the hips from standing, for those who look


class GazeCue(NamedTuple):
    """Says when an agent looks at something, and where that is."""

    start: float
    end: float
    track: Track  # at which the joint of the head aims


class ManeuverSpan(NamedTuple):
    """Holds the cues of one jump, or of a stretch of ducking, crawling or riding."""

    kind: str
    cues: list[Cue]  # which are among the script's. The first and the last blend with the gait
    hands: list[Limb]  # that bear weight
    has_board: bool = False


class Tumble(NamedTuple):
    """Holds a recorded fall, with what is needed to pose it."""

    fall: Fall
    rise: Clip | None  # without one, the body only rights itself
    skin: tuple[np.ndarray, ...]  # points, bones and weights, to keep out of the ground


class Riding(NamedTuple):
    """Says how an agent sits on its mount, and for how long. These clips lie under all others."""

    roles: dict[str, str]  # by the mount's gait that each plays in time with
    size: float  # that they are fitted for; the agent's own size over this is the mount's
    seat: np.ndarray  # (3,) from the root, facing +X, while the mount stands
    leaves: float = np.inf  # s at which it is thrown
    stands: float = np.inf  # s from which it is on its own feet

    @property
    def ends(self) -> float:
        """Return the time up to which its clips play, by when the throw covers them."""
        return self.leaves + 2 * UNSEATING


@dataclass(eq=False)
class Script:
    """Holds all that one agent does besides walking."""

    cues: list[Cue] = field(default_factory=list)  # from the lowest layer up
    corrections: list[Correction] = field(default_factory=list)
    maneuvers: list[ManeuverSpan] = field(default_factory=list)
    seats: list[Seat] = field(default_factory=list)
    looks: list[GazeCue] = field(default_factory=list)  # in order of their starts
    tumbles: list[Tumble] = field(default_factory=list)  # likewise
    gaits: list[GaitChange] = field(default_factory=list)  # likewise
    riding: Riding | None = None

    @property
    def has_board(self) -> bool:
        return any(span.has_board for span in self.maneuvers)
