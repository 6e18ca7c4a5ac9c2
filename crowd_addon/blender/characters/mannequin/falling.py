"""Makes the clips of dying, of being thrown, and of being knocked down and getting up.

They travel, and end with the weapon and the shield flat on the ground.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....core.maths.signals import interpolated
from ....core.recording.falls import RISE_SECONDS
from ....core.rigging.poses import nearest_rotation
from .curves import ease
from .fighting import FRONT, GUARDS, REAR, Move
from .key_poses import RATE, Pose, key_poses
from .posing import Poses
from .rising import face_down_poses, face_up_poses
from .skeleton import SIDES

WINDED = 0.9  # s for which one who was knocked down lies


# fmt: off
def _on_the_back(x: float) -> Pose:
    return {
        "hips": (x, 0, 0.12), "turn": (-90, 0, 0), "chest": (2, 0, 0), "head": (4, 0, 35),
        "hand.L": (0.08, 0.6, -0.04), "shield": (0.1, 0.25, 1),
        "hand.R": (0.2, -0.55, -0.07), "blade": (0.75, -0.65, 0),
    }


def _on_the_face(x: float) -> Pose:
    return {
        "hips": (x, 0, 0.125), "turn": (90, 0, 0), "chest": (-2, 0, 0), "head": (-8, 0, 65),
        "hand.L": (0.22, 0.58, 0.03), "shield": (0.2, 0.1, -1),
        "hand.R": (0.3, -0.5, -0.06), "blade": (0.9, -0.4, 0),
    }


_STRUCK: Pose = {
    "turn": (-6, 0, -14), "chest": (-18, -6, 12), "head": (-26, 0, -10),
    "hand.L": (0.15, 0.45, -0.2), "shield": (0.5, 0.8, 0.1), "hand.R": (0.16, -0.45, -0.1),
}
_FLAILING: Pose = {
    "hand.L": (0.3, 0.42, 0.12), "shield": (0.5, 0.4, 0.75),
    "hand.R": (0.3, -0.42, 0.12), "blade": (0.4, -0.6, 0.65),
}
_BACKWARD = Move("death", 1.6, [
    (0.04, {"foot.R": REAR}),
    (0.14, _STRUCK),
    (0.26, {"foot.R": (-0.45, -0.16, 0), "foot.L": FRONT, "heel.L": (0, -5)}),
    (0.42, {"hips": (-0.3, 0, 0.8), "turn": (0, 0, -12), "chest": (12, 0, 0), "head": (16, 0, 0)}),
    (0.5, {"foot.L": (-0.08, 0.16, 0), "heel.R": (0, -40)}),
    (0.68, {"hips": (-0.55, 0, 0.5), "turn": (-14, 0, -6), "chest": (26, 0, 0), "heel.L": (0, 0),
            "foot.R": (-0.45, -0.16, 0), "foot.L": (-0.08, 0.16, 0)}),
    (0.88, {"hips": (-0.82, 0, 0.14), "turn": (-48, 0, 0), "head": (26, 0, 0), **_FLAILING}),
    (1.1, {**_on_the_back(-0.86), "head": (-4, 0, 5), "foot.L": (-0.08, 0.18, 0.16),
           "hand.L": (0.1, 0.55, 0.14), "hand.R": (0.2, -0.5, 0.12)}),
    (1.3, {**_on_the_back(-0.86), "foot.L": (0.02, 0.24, 0), "heel.L": (-55, 30)}),
    (1.6, {"foot.R": (-0.02, -0.2, 0), "heel.R": (-40, -40)}),
])
_KNEELING: Pose = {
    "hips": (0.16, 0, 0.47), "turn": (12, 0, -6), "chest": (22, 0, 0), "head": (24, 0, 0),
    "foot.L": (-0.22, 0.13, 0), "heel.L": (80, 0), "foot.R": (-0.24, -0.15, 0), "heel.R": (80, -6),
    "hand.L": (0.05, 0.32, -0.42), "shield": (0.5, 0.8, -0.2),
    "hand.R": (0.08, -0.3, -0.42), "blade": (0.9, -0.4, 0),
}
_SPRAWLED: Pose = {"foot.L": (-0.6, 0.22, 0.011), "heel.L": (128, 0),
                   "foot.R": (-0.62, -0.15, 0.011), "heel.R": (128, 0)}
_KNEES_FIRST = Move("death ahead", 2.0, [
    (0.14, {"hips": (-0.04, 0, 0.84), "turn": (12, 0, -16), "chest": (24, 0, 4), "head": (8, 0, 0),
            "foot.L": FRONT, "heel.L": (0, -5)}),
    (0.4, {"hips": (-0.03, 0, 0.76), "foot.L": (-0.18, 0.13, 0), "foot.R": REAR,
           "heel.R": (12, -30)}),
    (0.72, _KNEELING),
    (1.0, {**_KNEELING, "hips": (0.2, 0.02, 0.465), "turn": (20, 3, -4)}),
    (1.28, {"hips": (0.42, 0, 0.3), "turn": (62, 0, 0), "hand.L": (0.2, 0.4, -0.3),
            "hand.R": (0.2, -0.38, -0.3)}),
    (1.46, {**_on_the_face(0.54), **_SPRAWLED, "head": (-20, 0, 30)}),
    (1.75, {**_on_the_face(0.55), **_SPRAWLED}),
])
_ON_THE_SIDE: Pose = {
    "hips": (-0.5, -0.25, 0.16), "turn": (-82, 0, 35), "chest": (12, 0, -40), "head": (10, 0, -35),
    "hand.L": (0.35, 0.4, -0.05), "shield": (0.2, 0.1, 1),
    "hand.R": (0.05, -0.6, -0.12), "blade": (-0.2, -1, 0),
}
_CRUMPLE = Move("death", 1.7, [
    (0.14, {**_STRUCK, "chest": (-10, -14, -18), "head": (-14, -14, -30)}),
    (0.5, {"hips": (-0.14, -0.06, 0.62), "turn": (12, -4, -14), "chest": (24, -8, -8),
           "head": (22, 0, 0), "hand.L": (0.1, 0.35, -0.38), "hand.R": (0.1, -0.36, -0.36),
           "blade": (0.8, -0.5, 0.3), "foot.R": REAR, "foot.L": FRONT, "heel.L": (0, -5)}),
    (0.85, {"hips": (-0.44, -0.2, 0.17), "turn": (-25, 0, 12), "chest": (28, -6, -10),
            "heel.R": (0, -40)}),
    (1.2, {**_ON_THE_SIDE, "head": (0, 0, -10)}),
    (1.5, {**_ON_THE_SIDE, "foot.L": (0.15, 0.2, 0), "heel.L": (-45, 45),
           "foot.R": (0.02, -0.1, 0), "heel.R": (-30, 10)}),
])
_THROWN = Move("thrown", 1.2, [
    (0.1, {**_FLAILING, "hips": (-0.12, 0, 0.9), "turn": (-14, 0, -10), "chest": (22, 0, 0),
           "head": (26, 0, 0), "foot.L": (0.2, 0.14, 0.08), "foot.R": (-0.1, -0.15, 0.08)}),
    (0.3, {"hips": (-0.3, 0, 0.78), "turn": (-52, 0, 0), "foot.L": (0.4, 0.2, 0.5),
           "foot.R": (0.25, -0.18, 0.35), "heel.L": (-30, 10), "heel.R": (-20, -10)}),
    (0.55, {"hips": (-0.45, 0, 0.14), "turn": (-84, 0, 0), "chest": (14, 0, 0), **_FLAILING,
            "foot.L": (0.2, 0.2, 0.6), "foot.R": (0.12, -0.18, 0.5)}),
    (0.72, {**_on_the_back(-0.5), "head": (-4, 0, 0), "hand.R": (0.1, -0.55, 0.1)}),
    (0.95, {**_on_the_back(-0.5), "foot.L": (0.39, 0.22, 0), "heel.L": (-55, 25),
            "foot.R": (0.37, -0.18, 0), "heel.R": (-50, -30)}),
])
_THROWN_AHEAD = Move("thrown ahead", 1.2, [
    (0.1, {"hips": (0.16, 0, 0.89), "turn": (14, 0, -8), "chest": (-20, 0, 0), "head": (-26, 0, 0),
           "hand.L": (-0.05, 0.45, -0.2), "hand.R": (-0.05, -0.45, -0.2),
           "foot.L": (0.1, 0.13, 0.05), "foot.R": (-0.2, -0.15, 0.08)}),
    (0.32, {"hips": (0.36, 0, 0.7), "turn": (58, 0, 0), "foot.L": (-0.25, 0.16, 0.3),
            "foot.R": (-0.3, -0.15, 0.35), "heel.L": (80, 0), "heel.R": (85, 0),
            "hand.L": (0.3, 0.38, -0.25), "hand.R": (0.3, -0.36, -0.25),
            "blade": (0.9, -0.4, 0.1)}),
    (0.56, {**_on_the_face(0.5), "chest": (-14, 0, 0), "head": (-25, 0, 10),
            "foot.L": (-0.45, 0.2, 0.25), "foot.R": (-0.4, -0.15, 0.3)}),
    (0.9, {**_on_the_face(0.52), **_SPRAWLED}),
])
# fmt: on


def _fall_poses(move: Move) -> Poses:
    return key_poses(move.seconds, GUARDS["sword"], move.keys, comes_back=False)


def _knockdown_poses(move: Move, rising: Callable[[], Poses]) -> Poses:
    """Return a throw, a pause in which the limbs are gathered, and the getting up."""
    fall, rise = _fall_poses(move), rising()
    times = np.linspace(0, 1, round(RISE_SECONDS * RATE) + 1) * (len(rise) - 1)
    share = ease(np.linspace(0, 1, round(WINDED * RATE) + 1)[1:-1], 0.25, 1)

    def joined(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        between = first[-1] + np.multiply.outer(share, last[0] - first[-1])
        return np.concatenate([first, between, interpolated(last, times)])

    travel = (fall.hips_offset[-1] - rise.hips_offset[0]) * (1, 1, 0)
    poses = Poses(0)
    poses.hips_offset = joined(fall.hips_offset, rise.hips_offset + travel)
    poses.local = {x: nearest_rotation(joined(fall.local[x], rise.local[x])) for x in fall.local}
    if rising is face_down_poses:  # the toes would drag as the legs are gathered
        lift = np.pad(np.sin(np.pi * share), (len(fall), len(times)))
        for side in SIDES:
            poses.bend(f"shin.{side}", -15 * lift)
    return poses


_FALLS = {
    "fall backward": _BACKWARD,
    "crumple": _CRUMPLE,
    "fall to the knees": _KNEES_FIRST,
    "thrown backward": _THROWN,
    "thrown forward": _THROWN_AHEAD,
}
_DOWN_AND_UP = _THROWN.seconds + WINDED + RISE_SECONDS
MOVES = _FALLS | {
    "knocked backward": Move("knockdown", _DOWN_AND_UP, ()),
    "knocked forward": Move("knockdown ahead", _DOWN_AND_UP, ()),
}
CLIPS: dict[str, tuple[Callable[[], Poses], float]] = {
    **{name: (partial(_fall_poses, move), move.seconds) for name, move in _FALLS.items()},
    "knocked backward": (partial(_knockdown_poses, _THROWN, face_up_poses), _DOWN_AND_UP),
    "knocked forward": (partial(_knockdown_poses, _THROWN_AHEAD, face_down_poses), _DOWN_AND_UP),
}
