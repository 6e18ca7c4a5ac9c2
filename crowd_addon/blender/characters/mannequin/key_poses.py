"""Makes a clip of the whole body from key poses, as an animator would block it out.

Places are in meters: ahead, to the left and up. Angles are in degrees.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ....core.maths.rotations import cross, norm, unit
from ....core.maths.signals import smoothed
from .curves import keyed
from .holding import FOREARM_TWIST
from .limbs import planted_foot, pose_leg
from .posing import Poses, about, rotate, rotation, vectors
from .skeleton import BONES, SIDES, UP

RATE = 40  # samples a second
GRIP_TILT = np.radians(30)  # by which a handle in the fist leans toward the fingers
STEP_HEIGHT = 0.045

# The channels of a pose:
# - hips: the middle of the hip joints
# - turn: the pitch, roll and yaw of the hips
# - chest, head: the same, each against the part below
# - foot.L, foot.R: the spot under the ankle, and how far the foot is lifted
# - heel.L, heel.R: the pitch and yaw of the foot
# - hand.L, hand.R: the wrist, from the middle of the shoulders
# - blade: the way that a handle in the right fist points
# - shield: the way that the left fist's knuckles point
Pose = Mapping[str, Sequence[float]]
Keys = Sequence[tuple[float, Pose]]


def key_poses(seconds: float, start: Pose, keys: Keys, comes_back: bool = True) -> Poses:
    """Return a clip from a pose through keys of some channels, and back to that pose if asked."""
    times = np.linspace(0, seconds, round(seconds * RATE) + 1)
    keys = [
        (0, start),
        *sorted(keys, key=lambda key: key[0]),
        *([(seconds, start)] if comes_back else []),
    ]

    def channel(name: str) -> np.ndarray:
        own = [(time, np.array(pose[name], float)) for time, pose in keys if name in pose]
        own += [(seconds + 1, own[-1][1])]
        columns = range(len(own[0][1]))
        return np.transpose([keyed(times, *((t, x[at]) for t, x in own)) for at in columns])

    channels = {name: channel(name) for name in start}
    poses = Poses(len(times))
    _pose_trunk(poses, channels)
    for side in SIDES:
        _pose_leg(poses, side, channels[f"foot.{side}"], channels[f"heel.{side}"])
    shoulders = (poses.position("upper_arm.L") + poses.position("upper_arm.R")) / 2
    for side, name in (("L", "shield"), ("R", "blade")):
        wrist = shoulders + _in_armature(channels[f"hand.{side}"])
        _pose_arm(poses, side, wrist, unit(_in_armature(channels[name])))
    return poses


def _in_armature(places: np.ndarray) -> np.ndarray:
    return vectors(places[:, 1], -places[:, 0], places[:, 2])


def _pose_trunk(poses: Poses, channels: Mapping[str, np.ndarray]) -> None:
    def turned(angles: np.ndarray) -> np.ndarray:
        return rotation(pitch=angles[:, 0], roll=angles[:, 1], yaw=angles[:, 2])

    poses.orient("hips", turned(channels["turn"]))
    for name, parts in (("chest", ("spine", "chest")), ("head", ("neck", "head"))):
        for part in parts:
            poses.turn(part, turned(channels[name] / 2))
    joints = (poses.position("thigh.L") + poses.position("thigh.R")) / 2
    poses.hips_offset = _in_armature(channels["hips"]) - joints


def _pose_leg(poses: Poses, side: str, place: np.ndarray, angles: np.ndarray) -> None:
    """Pose a leg. A foot that moves over the ground is lifted, so that it steps."""
    speed = norm(np.gradient(place[:, :2], axis=0)) * RATE
    spot = _in_armature(place)
    spot[:, 2] += STEP_HEIGHT * np.minimum(speed / 0.9, 1) * (place[:, 2] < 0.2)
    toes = np.maximum(angles[:, 0] - 45, 0) * 1.5
    foot = planted_foot(
        side, spot, angles[:, 1], angles[:, 0], np.minimum(toes, angles[:, 0]).clip(0)
    )
    hips = poses.orientation("hips")
    across = rotate(rotation(yaw=0.6 * angles[:, 1]), vectors(1, 0, 0)) + hips[:, :, 0]
    # Square to the leg, so that the knee cannot flip as the foot passes under the hips.
    pole = cross(unit(foot.ankle - poses.position(f"thigh.{side}")), unit(across))
    pole += 0.12 * SIDES[side] * hips[:, :, 0]
    pose_leg(poses, side, foot, rotate(rotation(yaw=-0.6 * foot.yaw), pole))  # which turns it back


def _pose_arm(poses: Poses, side: str, wrist: np.ndarray, way: np.ndarray) -> None:
    """Pose an arm. `way` is that of the knuckles on the left, and of the handle on the right."""
    chest, shoulder = poses.orientation("chest"), poses.position(f"upper_arm.{side}")
    high = np.clip((rotate(chest.swapaxes(1, 2), wrist - shoulder)[:, 2] + 0.1) / 0.35, 0, 1)
    elbow = rotate(chest, vectors(SIDES[side] * (0.55 + 0.4 * high), 0.5 - 0.9 * high, high - 0.9))
    elbow[:, 2] *= np.clip((shoulder[:, 2] - 0.2) / 0.3, 0, 1)  # level, for one who lies
    poses.reach(f"hand.{side}", wrist, elbow)
    name, forearm = f"forearm.{side}", BONES[f"forearm.{side}"]
    axes = poses.orientation(name) @ forearm.axes
    if side == "L":
        along, thumb = way, axes[:, :, 2] + 0.8 * UP * np.clip(shoulder[:, 2:] - 0.4, 0, 1)
        thumb = unit(thumb - along * (thumb * along).sum(axis=1, keepdims=True))
    else:
        over = axes[:, :, 1] - 0.6 * axes[:, :, 2]
        over = unit(over - way * (over * way).sum(axis=1, keepdims=True))
        cos, sin = np.cos(GRIP_TILT), np.sin(GRIP_TILT)
        along, thumb = cos * over + sin * way, cos * way - sin * over
    seen = rotate(axes.swapaxes(1, 2), thumb)
    twist = smoothed(np.degrees(np.arctan2(seen[:, 0], np.abs(seen[:, 2]) + 0.2)), 1.0)
    poses.local[name] = poses.local[name] @ about(forearm.axes[:, 1], FOREARM_TWIST * twist)
    hand = np.stack([cross(along, thumb), along, thumb], axis=-1)
    poses.orient(f"hand.{side}", hand @ BONES[f"hand.{side}"].axes.T)
