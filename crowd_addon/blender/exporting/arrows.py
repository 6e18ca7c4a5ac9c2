"""Reads a bake's arrows back from the mesh that plays them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ...core.maths.rotations import multiply, quaternion_of, rotated, turn_between
from ...core.rigging.poses import quaternions_of
from ...export.point_instancer import InstancerFrame
from ..access.attributes import read_column
from ..access.keying import CONSTANT, LINEAR, write_keys
from .export_scene import frames_of
from .instances import matrices_of

_MOTION = "id", "timing", "step", "way", "turning"  # the attributes of a stretch


class BakedArrows:
    """Works out each arrow's place as the player's Geometry Nodes do."""

    def __init__(self, scene: Scene, player: Any) -> None:
        self._scene, self.player = scene, player
        points = read_column(player.data, "position")
        is_stretch = read_column(player.data, "way").any(axis=1)
        self.shape, self._tips = points[~is_stretch], points[is_stretch]
        numbers, *self._motion = (read_column(player.data, x)[is_stretch] for x in _MOTION)
        self.ids, self._first, self._rows = np.unique(
            numbers, return_index=True, return_inverse=True
        )

    def moments(self) -> Iterator[InstancerFrame]:
        """Yield the arrows on each frame of the scene. One that is to come waits at its start."""
        (start, end, drop), (step, way, turning) = self._motion[0].T, self._motion[1:]
        for frame in frames_of(self._scene).tolist():
            own, shown = self._first.copy(), np.flatnonzero((start <= frame) & (frame < end))
            own[self._rows[shown]] = shown
            shows = np.isin(own, shown)
            since = ((frame - start[own]) * shows)[:, None]
            tips = self._tips[own] + (step[own] + since * np.outer(drop[own], (0, 0, 1))) * since
            ahead = np.tile([1.0, 0, 0], (len(own), 1))
            turns = quaternion_of(turn_between(ahead, way[own] + turning[own] * since))
            yield InstancerFrame(frame, tips, turns, shows - 1)

    @contextmanager
    def mesh(self) -> Iterator[Mesh]:
        """Yield a mesh of one arrow."""
        mesh, solid = self.player.data.copy(), bmesh.new()
        try:
            mesh.name = "Crowd Arrow"
            for name in _MOTION:
                mesh.attributes.remove(mesh.attributes[name])
            solid.from_mesh(mesh)
            bmesh.ops.delete(solid, geom=solid.verts[len(self.shape) :], context="VERTS")
            solid.to_mesh(mesh)
            yield mesh
        finally:
            solid.free()
            bpy.data.meshes.remove(mesh)


@contextmanager
def single_arrows(scene: Scene, player: Object | None) -> Iterator[list[Object]]:
    """Yield a keyed object for each arrow that ever shows, in no scene."""
    if player is None:
        yield []
        return
    arrows = BakedArrows(scene, player)
    frames, tips, turns, poses = map(np.array, zip(*arrows.moments(), strict=True))
    matrices = np.array(matrices_of(scene, player, frames))[:, None]
    sizes = np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True)
    tips = rotated(matrices[..., :3, :3], tips) + matrices[..., :3, 3]
    turns = multiply(quaternions_of(matrices[..., :3, :3] / sizes), turns)
    objects: list[Object] = []
    with ExitStack() as undo:
        mesh = undo.enter_context(arrows.mesh())
        for row in np.flatnonzero((poses >= 0).any(axis=0)).tolist():
            obj: Any = bpy.data.objects.new(f"Arrow {arrows.ids[row]}", mesh)
            action = obj.animation_data_create().action = bpy.data.actions.new(obj.name)
            undo.callback(bpy.data.batch_remove, [obj, action])
            obj.rotation_mode, obj.scale = "QUATERNION", sizes[0, 0, 0]
            for path, values, interpolation in (
                ("location", tips[:, row], LINEAR),
                ("rotation_quaternion", turns[:, row], LINEAR),
                ("hide_render", poses[:, row, None] < 0, CONSTANT),
            ):
                for index, column in enumerate(values.T):
                    curve = action.fcurve_ensure_for_datablock(obj, path, index=index)
                    write_keys(curve, frames, column, interpolation)
            objects.append(obj)
        yield objects
