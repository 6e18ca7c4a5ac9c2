"""Standing at ease: two breaths, a shift of weight from foot to foot, and a glance aside."""

import numpy as np

from .curves import ease, wave
from .limbs import planted_foot, pose_arm, pose_leg
from .posing import Poses, rotation, vectors
from .skeleton import SIDES

SECONDS = 6.0
SAMPLES = 72
FOOTPRINTS = {"L": (0.105, 0.005, 0.0), "R": (-0.105, 0.03, 0.0)}
TOE_OUT = 10.0


def idle_poses() -> Poses:
    phase = np.linspace(0.0, 1.0, SAMPLES + 1)
    poses = Poses(len(phase))
    breath = wave(phase, 0.2, cycles=2)
    # Squarer than a sine: people rest on one leg and then change over.
    on_left = np.tanh(1.3 * wave(phase, 0.25))
    glance = ease(phase, 0.12, 0.26) - 1.6 * ease(phase, 0.46, 0.64) + 0.6 * ease(phase, 0.8, 0.96)

    poses.hips_offset = vectors(0.026 * on_left, -0.004 + 0.004 * wave(phase, 0.6), -0.0055)
    poses.orient("hips", rotation(roll=-2.2 * on_left, yaw=1.5 * on_left - 1))
    poses.orient("spine", rotation(pitch=1 - 0.3 * breath, roll=-0.8 * on_left, yaw=on_left))
    poses.orient("chest", rotation(pitch=1 - 0.8 * breath, roll=1.2 * on_left, yaw=2 * glance))
    poses.orient("neck", rotation(pitch=3, yaw=6 * glance))
    poses.orient("head", rotation(pitch=1 + wave(phase, 0.7), roll=-glance, yaw=14 * glance))

    for side, sign in SIDES.items():
        pose_leg(poses, side, planted_foot(side, np.array(FOOTPRINTS[side]), sign * TOE_OUT))
        poses.turn(f"shoulder.{side}", rotation(roll=sign * (1.5 - 0.8 * breath)))
        pose_arm(
            poses,
            side,
            swing=-1 + sign * wave(phase, 0.4),
            spread=11 + 0.8 * breath + 1.8 * sign * on_left,
            elbow=17 + 2 * sign + wave(phase, 0.28, cycles=2),
            turn_in=16,
        )
    return poses
