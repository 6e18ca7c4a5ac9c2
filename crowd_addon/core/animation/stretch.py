"""Takes uneven scale out of a rig, whose limbs would otherwise change length as they turn.

IK cannot work with those, so the rig is posed without its stretch, and the targets lose it too.
"""

from dataclasses import replace

import numpy as np

from ..maths.rotations import cross, matrix_of, quaternion_of, rotated, turn_of_matrix, unit
from .skeleton import Skeleton


def evened(skeleton: Skeleton) -> Skeleton:
    """Return a skeleton that is scaled evenly, and as tall as it was.

    The very same skeleton if it is scaled evenly.
    """
    if skeleton.is_even:
        return skeleton
    left, _, right = np.linalg.svd(skeleton.stance[:3, :3])
    stance = skeleton.stance.copy()
    stance[:3, :3] = left @ right * np.linalg.norm(stance[2, :3])
    return replace(skeleton, stance=stance)


def unstretched(
    skeleton: Skeleton, placement: np.ndarray, points: np.ndarray, turns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Convert places and turns, each (frames, 3), to what the evened skeleton must have."""
    undo = placement @ evened(skeleton).stance @ np.linalg.inv(placement @ skeleton.stance)
    linear, axes = undo[:, :3, :3], placement[:, :3, :3]
    # No turn is exact. This one keeps the plane of a sole, and the way that it points.
    turned = linear @ matrix_of(quaternion_of(turns)) @ np.linalg.inv(linear) @ axes
    ahead, up = unit(turned[..., 0]), unit(cross(turned[..., 0], turned[..., 1]))
    wanted = np.stack([ahead, cross(up, ahead), up], axis=-1)
    return rotated(linear, points) + undo[:, :3, 3], turn_of_matrix(wanted @ axes.swapaxes(1, 2))
