"""Turns studied actions into clips that loop in place on one floor and blend with each other."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix, Quaternion, Vector

from .clip import LOCATION, REST, ROTATION, SCALE, Clip, Role, aligned, closed, continuous, looped
from .family import pose_bones
from .stage import Stage
from .study import Study

OFF_CENTER = 0.15  # of its height; a body nearer its origin stays where its author put it


def resample(stage: Stage, studies: Mapping[Role, Study], stands_at_rest: bool) -> dict[Role, Clip]:
    """The clips are right for a rig that stands as it does at the start of the walk."""
    walk = studies["walk"]
    clips = {role: _in_place(stage.rig, study, walk) for role, study in studies.items()}
    if "idle" not in clips:
        clips["idle"] = _standing(stage, clips["walk"], walk, stands_at_rest)
    channels = sorted({channel for clip in clips.values() for channel in clip.extras})
    for role, clip in clips.items():
        unkeyed = {c: np.full(len(clip.poses), stage.unkeyed_value(c)) for c in channels}
        clips[role] = replace(aligned(clip, clips["walk"]), extras=unkeyed | clip.extras)
    return clips


def clearance(stage: Stage, walk: Study, poses: np.ndarray) -> np.ndarray:
    """How far the skin is above the walk's floor, in each of the poses."""
    up = (walk.playback.matrices[0] @ np.linalg.inv(stage.matrix))[2]
    return np.array([(stage.hold(pose) @ up[:3]).min() for pose in poses]) + up[3] - walk.gait.floor


def _in_place(rig: Object, study: Study, walk: Study) -> Clip:
    stance, gait = walk.playback.matrices[0], study.gait
    off_center = gait.center - stance[:2, 3]
    shift = np.array([0.0, 0.0, walk.gait.floor - gait.floor])
    if np.hypot(*off_center) > OFF_CENTER * gait.height:
        shift[:2] = -off_center
    matrices = study.playback.matrices.copy()
    matrices[:, :3, 3] += shift
    ahead = np.array([np.cos(gait.facing), np.sin(gait.facing)])
    matrices[:, :2, 3] += np.outer(gait.surge - gait.surge.mean(), ahead)
    return Clip(
        seconds=study.seconds,
        poses=looped(_carried(rig, study.playback.poses, np.linalg.inv(stance) @ matrices)),
        extras={channel: closed(values) for channel, values in study.playback.extras.items()},
        cycles=gait.cycles,
        strike=gait.strike,
    )


def _carried(rig: Object, poses: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Move the whole body by its top bones. `moves` is (samples, 4, 4), in armature space."""
    poses = poses.copy()
    for index, bone in enumerate(pose_bones(rig)):
        if not _is_top(bone):
            continue
        rest = bone.bone.matrix_local
        axes = Matrix.Identity(3) if bone.bone.use_local_location else rest.to_3x3()
        for row, move in zip(poses[:, index], moves, strict=True):
            own = Matrix.LocRotScale(
                axes.transposed() @ Vector(row[LOCATION]),
                Quaternion(row[ROTATION]).normalized(),
                Vector(row[SCALE]),
            )
            location, rotation, scale = (rest.inverted() @ Matrix(move) @ rest @ own).decompose()
            row[:] = (axes @ location)[:] + rotation[:] + scale[:]
    return poses


def _is_top(bone: PoseBone) -> bool:
    return bone.parent is None and not any(
        constraint.type in ("ARMATURE", "CHILD_OF") and constraint.influence > 0
        for constraint in bone.constraints
    )


def _standing(stage: Stage, clip: Clip, walk: Study, stands_at_rest: bool) -> Clip:
    """The walk's average pose has the arms down, and the rest pose has the legs straight."""
    pose = continuous(clip.poses[:-1].mean(axis=0, keepdims=True))[0]
    if stands_at_rest:
        pose[_legs(stage)] = REST
    stance = walk.playback.matrices[0]
    lowest = clearance(stage, walk, pose[None])[0]
    move = np.eye(4)
    move[:3, 3] = np.linalg.solve(stance[:3, :3], (0, 0, -lowest))
    return Clip(
        seconds=1.0,
        poses=np.repeat(_carried(stage.rig, pose[None], move[None]), 2, axis=0),
        extras={channel: np.full(2, values.mean()) for channel, values in clip.extras.items()},
    )


def _legs(stage: Stage) -> list[int]:
    """The bones near the ground at rest and those that they hang from, short of the trunk."""
    bones = list(pose_bones(stage.rig))
    heights = np.array([stage.matrix[2, :3] @ np.array(bone.bone.head_local) for bone in bones])
    low = heights <= heights.min() + 0.15 * np.ptp(heights)
    legs = {
        above.name
        for bone, is_low in zip(bones, low, strict=True)
        for above in (bone, *bone.parent_recursive)
        if is_low
    }
    trunk = {bone.name for bone in bones[heights.argmax()].parent_recursive}
    return [stage.bones.index(name) for name in legs - trunk]
