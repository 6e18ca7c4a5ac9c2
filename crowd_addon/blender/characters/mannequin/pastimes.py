"""Makes the loops of eating and reading at a table, and of leaning on a rail."""

from collections.abc import Callable

import numpy as np

from .curves import ease, wave
from .gestures import standing_poses, turn_palm
from .idle import plant_feet
from .posing import Poses, rotate, rotation, vectors
from .sitting import seated_poses
from .skeleton import BONES, SIDES
from .spectating import aim_hand

TABLE = 0.77  # m, of wrists that rest on one
SAMPLES = 96
_PHASE = np.linspace(0.0, 1.0, SAMPLES + 1)


def eat_poses() -> Poses:
    """Return a loop in which the right hand works at the plate, and then goes to the mouth."""
    bite = ease(_PHASE, 0.42, 0.58) - ease(_PHASE, 0.66, 0.84)
    work = wave(_PHASE, cycles=5) * (ease(_PHASE, 0.02, 0.1) - ease(_PHASE, 0.3, 0.42))
    poses = _at_table(lean=22 + 3 * bite, nod=30 - 20 * bite)
    plate = vectors(-0.12 + 0.012 * work, -0.1 - 0.012 * work, TABLE + 0.04)
    mouth = poses.position("head") + rotate(poses.orientation("head"), vectors(-0.1, -0.2, -0.1))
    poses.reach("hand.R", plate + bite[:, None] * (mouth - plate), np.array([-0.6, 0.1, -1.0]))
    turn_palm(poses, "R", 55 - 60 * bite)
    poses.bend("hand.R", 14 * bite)
    _rest_hand(poses, "L", vectors(0.17, -0.1, TABLE))
    return _on_standing_legs(poses)


def read_poses() -> Poses:
    """Return a loop in which the eyes go down two pages, and the right hand turns one."""
    over = ease(_PHASE, 0.8, 0.87) - ease(_PHASE, 0.88, 0.97)
    page = ease(_PHASE, 0.36, 0.42) - ease(_PHASE, 0.8, 0.9)
    poses = _at_table(lean=21 + 0.6 * wave(_PHASE, cycles=3), nod=38 + 2 * wave(_PHASE, cycles=2))
    poses.turn("head", rotation(yaw=6 - 12 * page))
    _rest_hand(poses, "L", vectors(0.2, -0.09, TABLE))
    lift = 0.07 * np.sin(np.pi * over)
    _rest_hand(poses, "R", vectors(-0.2 + 0.17 * over, -0.09 - 0.04 * over, TABLE + lift))
    return _on_standing_legs(poses)


def lean_poses() -> Poses:
    """Return a loop of leaning on both hands, while the weight goes from one leg to the other."""
    shift = wave(_PHASE)
    poses = standing_poses(_PHASE, lean=0.0, tilt=0 * shift)
    poses.hips_offset = vectors(0.025 * shift, 0.03, -0.012)
    for name, pitch in (("hips", 12), ("spine", 17), ("chest", 22), ("neck", 15), ("head", 4)):
        poses.orient(name, rotation(pitch=pitch, roll=-2.5 * shift * (name == "hips")))
    plant_feet(poses)
    for side, sign in SIDES.items():
        poses.turn(f"shoulder.{side}", rotation(roll=-sign * 7))
        _rest_hand(poses, side, vectors(0.25 * sign, -0.35, 1.08))
    return poses


def _at_table(lean: np.ndarray, nod: np.ndarray) -> Poses:
    """Return seated poses with the trunk bent forward from the waist, and the arms at rest."""
    poses = seated_poses(np.ones_like(_PHASE), np.ones_like(_PHASE), 0 * _PHASE, 0 * _PHASE)
    # A gesture does not move the spine.
    for name, pitch in (("chest", lean + 6), ("neck", lean), ("head", nod)):
        poses.orient(name, rotation(pitch=pitch))
    for name in (f"{bone}.{side}" for bone in ("upper_arm", "forearm", "hand") for side in SIDES):
        poses.local[name][:] = np.eye(3)
    return poses


def _rest_hand(poses: Poses, side: str, wrist: np.ndarray) -> None:
    """Lay a hand flat, with its wrist at a point."""
    poses.reach(f"hand.{side}", wrist, np.array([0.7 * SIDES[side], 0.5, -0.7]))
    turn_palm(poses, side, 70)
    aim_hand(poses, side, np.array([-0.3 * SIDES[side], -0.95, -0.08]))


def _on_standing_legs(seated: Poses) -> Poses:
    """Return the upper body of seated poses on standing legs, as every gesture has them."""
    poses = standing_poses(_PHASE, lean=0.0, tilt=0 * _PHASE)
    for name in (x for x in BONES if not x.startswith(("hips", "thigh", "shin", "foot", "toe"))):
        poses.local[name] = seated.local[name]
    return poses


CLIPS: dict[str, tuple[Callable[[], Poses], float]] = {
    "eat": (eat_poses, 5.5),
    "read": (read_poses, 11.0),
    "lean": (lean_poses, 9.0),
}
