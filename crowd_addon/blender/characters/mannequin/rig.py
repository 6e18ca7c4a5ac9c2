"""The skeleton as a Blender armature."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from .skeleton import BONES


def create_rig() -> bpy.types.Object:
    armature = bpy.data.armatures.new("Mannequin")
    armature.display_type = "WIRE"
    rig = bpy.data.objects.new("Mannequin", armature)
    with _edit_mode(rig):
        for name, bone in BONES.items():
            edit_bone = armature.edit_bones.new(name)
            edit_bone.head = bone.head.tolist()
            edit_bone.tail = bone.tail.tolist()
            edit_bone.align_roll(bone.axes[:, 2].tolist())
            if bone.parent:
                edit_bone.parent = armature.edit_bones[bone.parent]
                edit_bone.use_connect = bool(np.allclose(bone.head, BONES[bone.parent].tail))
    return rig


@contextmanager
def _edit_mode(rig: bpy.types.Object) -> Iterator[None]:
    """Bones can be added only in Edit mode. A scene of its own keeps that from the user's."""
    scene = bpy.data.scenes.new("Mannequin Workshop")
    try:
        scene.collection.objects.link(rig)
        view_layer = scene.view_layers[0]
        view_layer.objects.active = rig
        with bpy.context.temp_override(
            scene=scene, view_layer=view_layer, active_object=rig, object=rig, edit_object=None
        ):
            bpy.ops.object.editmode_toggle()
            try:
                yield
            finally:
                bpy.ops.object.editmode_toggle()
    finally:
        bpy.data.scenes.remove(scene)
