"""What a character's bones are for, found on its own walk or else at rest."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...core.data.errors import CrowdError
from ...core.rigging.anatomy import Layout, find_layout, skinned_shape
from ...core.rigging.motion import UPRIGHTINGS, Body
from ...core.rigging.poses import carried, matrices_of, mean_pose, yaw
from .stage import Playback, Stage

MAX_TILT = np.radians(10)  # a rest pose that leans more is no guide to standing


def body_of(
    stage: Stage, walk: Playback | None, facing: float | None, names: Mapping[str, str]
) -> Body:
    """For a rig that stands where it does in the file. `names` are the bones that were picked."""
    frame, rig = stage.frame, stage.source.name
    for part, name in names.items():
        if name not in frame.bones:
            raise CrowdError(
                f"Bone '{name}', picked as the {part.replace('_', ' ')} of '{rig}', "
                "is missing or moves no skin. Pick a bone that deforms, or clear the field"
            )
    picked = {part: frame.bones.index(name) for part, name in names.items()}
    skeleton, to_rig = frame.skeleton, np.linalg.inv(stage.matrix)

    def layout_of(poses: np.ndarray) -> Layout:
        shape = skinned_shape(skeleton, poses, frame.skin, frame.used)
        return find_layout(shape, facing, picked)

    standing = stage.rest_pose
    if walk is not None:
        poses = carried(skeleton, walk.poses, to_rig @ walk.matrices)
        layout = layout_of(poses[:: 1 + len(poses) // 48])
        if layout.is_humanoid and _tilt(stage, layout) > MAX_TILT:
            standing = mean_pose(poses)
    else:
        layout = layout_of(standing[None])
        for turn in UPRIGHTINGS[1:] if _lies(stage) and not layout.is_humanoid else ():
            turned = carried(skeleton, standing[None], (to_rig @ turn @ stage.matrix)[None])
            if (other := layout_of(turned)).is_humanoid:
                layout, standing = other, turned[0]
                break
    for part, bone in picked.items():
        if layout.parts().get(part) != bone:
            raise CrowdError(
                f"Bone '{names[part]}' cannot be the {part.replace('_', ' ')} of '{rig}': a limb "
                "needs three bones in a row, and one like it on the other side. Pick another bone"
            )
    stance = yaw(-(-np.pi / 2 if layout.facing is None else layout.facing)) @ stage.matrix
    turned_skeleton = replace(skeleton, stance=stance)
    return Body(frame.bones, turned_skeleton, layout, standing, frame.connected, frame.skin)


def _tilt(stage: Stage, layout: Layout) -> float:
    heads = matrices_of(stage.frame.skeleton, stage.rest_pose[None])[0, :, :3, 3]
    upward = (heads[[arm[0] for arm in layout.arms]] - heads[[leg[-1] for leg in layout.legs]]).sum(
        0
    )
    return float(np.arctan2(np.hypot(*upward[:2]), upward[2]))


def _lies(stage: Stage) -> bool:
    extent = np.ptp(stage.skin(stage.rest_pose[None], stage.matrix)[0], axis=0)
    return bool(extent[2] < 0.35 * extent.max())
