"""Plays clips on copies of a character, in a scene of its own, so the user's is never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil, floor
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .actions import Take, animated_paths
from .clip import LOCATION, REST, ROTATION, SCALE, Channel, split_path
from .family import copy_family, driven_rotations, family_of, is_skinned, parent_space, pose_bones

MIN_SAMPLES, MAX_SAMPLES = 24, 600
SKIN_POINTS = 3000  # about how many vertices are followed, the soles first
# The others cost time, need earlier frames or change the number of vertices.
SHAPING_MODIFIERS = {"ARMATURE", "HOOK", "LATTICE", "MESH_DEFORM", "MIRROR", "SURFACE_DEFORM"}
ROTATIONS = ("rotation_quaternion", "rotation_euler", "rotation_axis_angle")
TRANSFORM_NAMES = ("location", "scale", *ROTATIONS)


class Playback(NamedTuple):
    """Evenly spaced samples of an action, as Blender plays it on the source."""

    frames: np.ndarray  # (samples,)
    poses: np.ndarray  # (samples, bones, 10)
    matrices: np.ndarray  # (samples, 4, 4) of the rig, in world space
    skin: np.ndarray  # (samples, points, 3) in world space
    extras: dict[Channel, np.ndarray]  # (samples,) each


@contextmanager
def stage_for(rig: Object) -> Iterator["Stage"]:
    scene = bpy.data.scenes.new("Crowd Stage")
    copies: list[Object] = []
    try:
        copies += copy_family(family_of(rig))
        yield Stage(scene, rig, copies)
    finally:
        bpy.data.batch_remove([scene, *copies])


class Stage:
    def __init__(self, scene: bpy.types.Scene, source: Object, copies: list[Object]) -> None:
        self.source, self.rig, self._scene = source, copies[0], scene
        self._space = np.array(parent_space(source))
        self._meshes = [obj for obj in copies if obj.type == "MESH" and not obj.hide_render]
        for obj in copies:
            scene.collection.objects.link(obj)
            for modifier in obj.modifiers:
                modifier.show_viewport = modifier.show_render and modifier.type in SHAPING_MODIFIERS
        self._evaluate(0)  # a rig that was never evaluated has no pose yet
        self.bones = tuple(pose_bones(self.rig).keys())
        self._driven = driven_rotations(self.rig)
        self._forget_current_frame()
        self._pose = self._read_pose(self.rig)

        self._points: Any = slice(None)
        self.rest_skin = self.hold(np.tile(REST, (len(self.bones), 1)))
        self._points = self._choose_points()

    def play(self, take: Take) -> Playback:
        animation = self.rig.animation_data_create()
        animation.action = take.action
        animation.action_slot = take.slot
        frames = _sample_frames(take)
        poses, matrices, skin = [], [], []
        for frame in frames:
            depsgraph = self._evaluate(frame)
            rig = self.rig.evaluated_get(depsgraph)
            poses.append(self._read_pose(rig))
            matrices.append(self._space @ np.array(rig.matrix_world))
            skin.append(self._read_skin(depsgraph))
        animation.action = None
        extras = {
            (curve.data_path, curve.array_index): np.array([curve.evaluate(f) for f in frames])
            for curve in take.curves
            if not curve.mute and self._is_extra(curve.data_path)
        }
        return Playback(frames, np.array(poses), np.array(matrices), np.array(skin), extras)

    def hold(self, pose: np.ndarray) -> np.ndarray:
        """The skin in one pose, with the rig at `matrix`."""
        self._write_pose(pose)
        skin = self._read_skin(self._evaluate(0))
        self._write_pose(self._pose)
        return skin

    @property
    def matrix(self) -> np.ndarray:
        return self._space @ np.array(self.rig.matrix_basis)

    def unkeyed_value(self, channel: Channel) -> float:
        value: Any = self.rig.path_resolve(channel[0])
        return float(value[channel[1]] if hasattr(value, "__len__") else value)

    def _is_extra(self, path: str) -> bool:
        """Whether a channel belongs to the performance but has no place in a pose."""
        bone, name = split_path(path)
        if bone is None and not name.startswith("["):
            return False
        if name in TRANSFORM_NAMES and not (bone in self._driven and name in ROTATIONS[1:]):
            return False
        try:
            return not isinstance(self.rig.path_resolve(path), str)
        except ValueError:
            return False

    def _forget_current_frame(self) -> None:
        """What the source's animation left in the pose must not show where a clip has no keys."""
        for path in animated_paths(self.source):
            bone, name = split_path(path)
            if bone is not None and bone in self.bones and name in TRANSFORM_NAMES:
                default = bpy.types.PoseBone.bl_rna.properties[name].default_array  # type: ignore[attr-defined]
                setattr(pose_bones(self.rig)[bone], name, default)

    def _choose_points(self) -> np.ndarray:
        heights = self.rest_skin[:, 2]
        depsgraph = self._evaluate(0)
        evaluated: list[Any] = [obj.evaluated_get(depsgraph) for obj in self._meshes]
        skinned = np.repeat(
            [is_skinned(obj, self.rig) for obj in self._meshes],
            [len(obj.data.vertices) for obj in evaluated],
        )
        low = heights <= heights.min() + 0.1 * np.ptp(heights)
        # A sword may dip below the soles. Rigid parts count only if the body stands on them.
        usable = skinned if (skinned & low).any() else np.ones_like(skinned)
        groups = [np.flatnonzero(usable & low), np.flatnonzero(usable & ~low)]
        return np.concatenate([group[:: 1 + 2 * len(group) // SKIN_POINTS] for group in groups])

    def _evaluate(self, frame: float) -> bpy.types.Depsgraph:
        self._scene.frame_set(floor(frame), subframe=frame - floor(frame))
        depsgraph = self._scene.view_layers[0].depsgraph
        assert depsgraph is not None
        return depsgraph

    def _read_skin(self, depsgraph: bpy.types.Depsgraph) -> np.ndarray:
        parts = []
        for mesh in self._meshes:
            evaluated: Any = mesh.evaluated_get(depsgraph)
            flat = np.empty(3 * len(evaluated.data.vertices), np.float32)
            evaluated.data.vertices.foreach_get("co", flat)
            matrix = self._space @ np.array(evaluated.matrix_world)
            parts.append(flat.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
        points = np.concatenate(parts)
        if isinstance(self._points, slice):
            return points
        return points.take(self._points, axis=0, mode="clip")  # a mirror may merge a few

    @staticmethod
    def _read_pose(rig: Object) -> np.ndarray:
        rows = []
        for bone in pose_bones(rig):
            if bone.rotation_mode == "QUATERNION":
                rotation = bone.rotation_quaternion
            elif bone.rotation_mode == "AXIS_ANGLE":
                angle, *axis = bone.rotation_axis_angle
                rotation = Matrix.Rotation(angle, 3, axis).to_quaternion()
            else:
                rotation = bone.rotation_euler.to_quaternion()
            rows.append(bone.location[:] + rotation[:] + bone.scale[:])
        return np.array(rows)

    def _write_pose(self, pose: np.ndarray) -> None:
        for bone, row in zip(pose_bones(self.rig), pose, strict=True):
            mode, bone.rotation_mode = bone.rotation_mode, "QUATERNION"
            bone.location, bone.scale = row[LOCATION], row[SCALE]
            bone.rotation_quaternion = row[ROTATION]
            bone.rotation_mode = mode  # converts the rotation


def _sample_frames(take: Take) -> np.ndarray:
    """A multiple of the number of keys, so that an evenly keyed clip is sampled on its keys."""
    start, end = take.action.frame_range[:]
    keys = max(len(curve.keyframe_points) for curve in take.curves)
    spans = keys - 1 if keys > (end - start) / 2 else ceil(end - start)
    if end - start < 1e-3 or spans < 1:
        return np.array([start, start + 1.0])
    return np.linspace(start, end, min(spans * ceil(MIN_SAMPLES / spans), MAX_SAMPLES) + 1)
