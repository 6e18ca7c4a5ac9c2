"""Clips as Blender actions. Every action keys the same channels, so that any two can blend."""

import bpy
import numpy as np
from mathutils import Matrix

from .posing import Clip
from .skeleton import BONES

LINEAR = 1  # Keyframe.interpolation, as foreach_set takes it


def create_action(name: str, clip: Clip) -> bpy.types.Action:
    action = bpy.data.actions.new(name)
    slot = action.slots.new("OBJECT", "Mannequin")
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    assert isinstance(strip, bpy.types.ActionKeyframeStrip)
    channelbag = strip.channelbags.new(slot)

    frames = np.linspace(0, clip.frames, len(clip.poses))
    for bone_name, bone in BONES.items():
        in_bone_space = bone.axes.T @ clip.poses.local[bone_name] @ bone.axes
        channels = {"rotation_quaternion": _quaternions(in_bone_space)}
        if bone.parent is None:
            channels["location"] = clip.poses.hips_offset @ bone.axes
        group = channelbag.groups.new(bone_name)
        for channel, values in channels.items():
            for index, column in enumerate(values.T):
                curve = channelbag.fcurves.new(f'pose.bones["{bone_name}"].{channel}', index=index)
                curve.group = group
                _fill(curve, frames, column)
    return action


def _quaternions(rotations: np.ndarray) -> np.ndarray:
    """All on the rest pose's side, since Blender blends them without regard to sign."""
    result = np.array([Matrix(rows).to_quaternion()[:] for rows in rotations.tolist()])
    return np.where(result[:, :1] < 0, -result, result)


def _fill(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray) -> None:
    keys = curve.keyframe_points
    keys.add(len(frames))
    keys.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    keys.foreach_set("interpolation", np.full(len(frames), LINEAR, dtype=np.int32))
    curve.update()
