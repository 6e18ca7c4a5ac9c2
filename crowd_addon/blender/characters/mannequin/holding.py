"""Poses the left arm as it holds a prop. The right one stays free, as for a handshake."""

from typing import NamedTuple

import numpy as np

from ....core.maths.rotations import unit
from .gestures import standing_poses
from .limbs import pose_arm
from .posing import Poses, about, rotation
from .skeleton import BONES

SECONDS = 1.0
FOREARM_TWIST = 0.6  # of the hand's, or the wrist would pinch
GRIP = np.array([0.03, 0.092, 0])  # where the left fingers close, in the hand's axes
Vector = tuple[float, float, float]


class Hold(NamedTuple):
    """Describes the left hand in the armature's axes, and where the head points."""

    wrist: Vector
    fingers: Vector  # the way that they point
    palm: Vector  # the way that it faces
    elbow: Vector = (0.45, 0.6, -0.6)
    head: tuple[float, float] | None = None  # its pitch and roll, if the hold moves it

    @property
    def axes(self) -> np.ndarray:
        """Return the hand bone's axes, as columns. Its X axis points out of the palm."""
        along = unit(np.array(self.fingers))
        thumb = unit(np.cross(self.palm, along))
        return np.column_stack([np.cross(along, thumb), along, thumb])


HOLDS = {
    "read phone": Hold((0.15, -0.25, 1.19), (-0.6, -0.6, 0.45), (-0.1, 0.65, 0.75), head=(27, 0)),
    "call": Hold((0.105, -0.105, 1.485), (0.1, 0.6, 0.8), (-1, 0, 0), (0.35, -0.3, -1), (3, 5)),
    "hold cup": Hold((0.2, -0.225, 1.15), (-0.35, -0.93, 0.05), (-0.93, 0.35, 0)),
    "hold umbrella": Hold((0.17, -0.235, 1.25), (-0.5, -0.85, 0.1), (-0.85, 0.5, 0)),
    "carry bag": Hold((0.325, 0.0, 0.893), (0.1, -0.03, -1), (-1, 0, 0), (0.2, 1, 0)),
    "pull suitcase": Hold((0.33, 0.16, 0.92), (0.15, 0.3, -0.93), (-1, 0, 0), (0.2, 1, 0.2)),
}
GRIPS = ("hold cup", "hold umbrella", "carry bag", "pull suitcase")  # with the fingers closed


def holding_poses(hold: Hold) -> Poses:
    """Return a still loop of one who stands with this hold."""
    phase = np.zeros(2)
    poses = standing_poses(phase, lean=0.0, tilt=phase)
    if hold.head:
        pitch, roll = hold.head
        poses.orient("neck", rotation(pitch=2 + 0.5 * pitch + phase))
        poses.orient("head", rotation(pitch=pitch + phase, roll=roll, yaw=0.4 * pitch))
    pose_arm(poses, "R", swing=-1, spread=10, elbow=18, turn_in=16)
    poses.reach("hand.L", np.array(hold.wrist), np.array(hold.elbow))
    forearm, thumb = BONES["forearm.L"], hold.axes[:, 2]
    side, _, front = thumb @ poses.orientation("forearm.L")[0] @ forearm.axes
    twist = FOREARM_TWIST * np.degrees(np.arctan2(side, front))
    poses.local["forearm.L"] = poses.local["forearm.L"] @ about(forearm.axes[:, 1], twist)
    poses.orient("hand.L", hold.axes @ BONES["hand.L"].axes.T)
    return poses
