"""Makes spectators' clips: ways to sit, applause, and the stadium wave. The feet never move."""

import numpy as np

from ....core.maths.rotations import unit
from .curves import ease, wave
from .gestures import raise_fists, standing_poses, turn_palm
from .posing import Poses, rotate, rotation, vectors
from .sitting import seated_poses
from .skeleton import BONES, SIDES

FORWARD_SECONDS, BACK_SECONDS, CLAP_SECONDS, RISE_SECONDS = 7.0, 8.0, 0.72, 2.0
SAMPLES = 48
_PHASE = np.linspace(0.0, 1.0, SAMPLES + 1)
_SEATED, _STILL = np.ones_like(_PHASE), np.zeros_like(_PHASE)


def sit_forward_poses() -> Poses:
    """Return a loop of sitting with the forearms on the thighs and the hands together."""
    glance = (
        ease(_PHASE, 0.1, 0.25) - 1.8 * ease(_PHASE, 0.45, 0.62) + 0.8 * ease(_PHASE, 0.8, 0.95)
    )
    poses = seated_poses(_SEATED, _SEATED, 27 + 1.2 * wave(_PHASE, cycles=2), -13 * glance)
    poses.turn("neck", rotation(pitch=-9))
    poses.turn("head", rotation(pitch=-5))
    knees = (poses.position("shin.L") + poses.position("shin.R")) / 2
    for side, sign in SIDES.items():
        wrist = knees + vectors(0.085 * sign, -0.01, 0.14 + 0.012 * sign)
        poses.reach(f"hand.{side}", wrist, np.array([0.55 * sign, 0.5, -1.0]))
    return poses


def sit_back_poses() -> Poses:
    """Return a loop of sitting with the arms folded."""
    glance = ease(_PHASE, 0.2, 0.32) - ease(_PHASE, 0.5, 0.66)
    poses = seated_poses(_SEATED, _SEATED, -7 + 0.7 * wave(_PHASE, 0.2, cycles=2), 20 * glance)
    poses.turn("head", rotation(roll=3 * wave(_PHASE, 0.7)))
    for side, sign in SIDES.items():
        poses.turn(f"shoulder.{side}", rotation(yaw=-9 * sign))
        wrist = _by_chest(poses, -0.03 * sign, -0.175 - 0.025 * sign, 0.01 + 0.025 * sign)
        poses.reach(f"hand.{side}", wrist, np.array([sign, -0.35, -0.8]))
    return poses


def clap_poses() -> Poses:
    return _clapping(standing_poses(_PHASE, lean=1.5, tilt=0.5 * wave(_PHASE)))


def sit_clap_poses() -> Poses:
    return _clapping(seated_poses(_SEATED, _SEATED, 2 + 0.6 * wave(_PHASE, cycles=2), _STILL))


def sit_cheer_poses() -> Poses:
    pump = wave(_PHASE, cycles=3)
    poses = seated_poses(_SEATED, _SEATED, -5 - 2 * pump, _STILL)
    poses.turn("head", rotation(pitch=-8 - 2 * pump))
    for side in SIDES:
        for name in ("shoulder", "upper_arm", "forearm", "hand"):
            poses.local[f"{name}.{side}"][:] = np.eye(3)
    raise_fists(poses, _PHASE)
    return poses


def leap_up_poses() -> Poses:
    """Return the poses of leaping from the seat to full stretch, and sitting down again."""
    up = ease(_PHASE, 0.06, 0.44) - ease(_PHASE, 0.58, 0.97)
    forward = ease(_PHASE, 0.03, 0.38) - ease(_PHASE, 0.6, 1.0)
    bow = ease(_PHASE, 0.0, 0.16) - ease(_PHASE, 0.16, 0.42)
    bow += 0.8 * (ease(_PHASE, 0.6, 0.82) - ease(_PHASE, 0.82, 1.0))
    return _arms_raised(seated_poses(1 - up, 1 - forward, 24 * bow, _STILL))


def arms_up_poses() -> Poses:
    """Return the poses of a standing spectator who joins a stadium wave."""
    return _arms_raised(seated_poses(_STILL, _STILL, _STILL, _STILL))


def _by_chest(poses: Poses, x: np.ndarray | float, y: float, z: np.ndarray | float) -> np.ndarray:
    """Return the positions of a point that is fixed relative to the chest."""
    return poses.position("chest") + rotate(poses.orientation("chest"), vectors(x, y, z))


def _clapping(poses: Poses) -> Poses:
    """Add two claps of the hands to poses. The hands part slowly and meet fast."""
    apart = np.abs(np.sin(2 * np.pi * _PHASE)) ** 1.2
    for side, sign in SIDES.items():
        wrist = _by_chest(poses, sign * (0.042 + 0.085 * apart), -0.27, 0.07 - 0.012 * sign * apart)
        poses.reach(f"hand.{side}", wrist, np.array([0.45 * sign, 0.3, -1.0]))
        along = unit(vectors(-sign * (0.14 - 0.3 * apart), -0.75, 0.65))
        aim_hand(poses, side, rotate(poses.orientation("chest"), along))
    return poses


def aim_hand(poses: Poses, side: str, along: np.ndarray) -> None:
    """Aim a hand by the shortest turn."""
    name = f"hand.{side}"
    now = poses.orientation(name)
    before = rotate(now, BONES[name].axes[:, 1])
    cross = np.cross(np.eye(3), np.cross(before, along)[:, None])
    turn = np.eye(3) + cross + cross @ cross / (1 + (before * along).sum(axis=1))[:, None, None]
    poses.orient(name, turn @ now)


def _arms_raised(poses: Poses) -> Poses:
    """Swing the hands up in front, and down the same way."""
    lift = ease(_PHASE, 0.04, 0.46) - ease(_PHASE, 0.56, 1.0)
    poses.turn("chest", rotation(pitch=-5 * lift))
    poses.turn("head", rotation(pitch=-7 * lift))
    for side, sign in SIDES.items():
        poses.turn(f"shoulder.{side}", rotation(roll=-sign * 20 * lift**2))
        shoulder, elbow, wrist = (
            poses.position(f"{name}.{side}") for name in ("upper_arm", "forearm", "hand")
        )
        hands = wrist - shoulder, (0.06 * sign, -0.62, -0.05), (0.13 * sign, -0.08, 0.505)
        poles = unit(elbow - (shoulder + wrist) / 2), (0.6 * sign, 0, -1.6), (sign, -0.5, 0)
        poses.reach(f"hand.{side}", shoulder + _bezier(hands, lift), _bezier(poles, lift))
        turn_palm(poses, side, 50 * lift)
    return poses


def _bezier(points: tuple[np.ndarray | tuple[float, ...], ...], part: np.ndarray) -> np.ndarray:
    first, handle, last = map(np.asarray, points)
    part = part[:, None]
    return (1 - part) ** 2 * first + 2 * part * (1 - part) * handle + part**2 * last
