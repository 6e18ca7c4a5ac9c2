"""Exports rigs and vehicles through Blender's glTF, FBX and Alembic exporters."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ...core.io.files import written_whole
from ...core.system.resources import check_disk
from ...export.alembic import remove_description
from ...export.gltf import finish_gltf
from ..access.animation import curve_lists_of
from ..access.keying import CONSTANT, write_keys
from ..access.units import meters_per_unit
from ..characters.rig.carriers import rig_of
from .bodies import ExportContents, objects_of
from .custom_properties import only_public_evaluated, public_properties
from .export_scene import absences_of, change, export_scene, frames_of, run_exporter
from .fbx import finish_fbx

SPECK = 1e-4  # of its size; at 0, a rig's matrix could not be inverted
# Of a frame: how long a speck takes to grow, in the formats that blend their keys.
FBX_INSTANT = 1 / 64  # Blender's importer merges keys that are less than a hundredth apart
ALEMBIC_INSTANT = 1 / 512  # meshes are sampled this much before each frame
_SAMPLE_BYTES = 1000  # of an object in Alembic, besides its mesh


def write_gltf(scene: Scene, bodies: ExportContents, path: Path) -> None:
    objects = objects_of(scene, bodies)
    absences = _absences_of_rigs(scene, bodies)
    with written_whole(path) as draft, TemporaryDirectory(prefix="crowd-") as folder:
        with _own_meshes(objects), _shrinking(scene, objects, absences) as own:
            own.render.fps_base = 1  # the exporter multiplies the rate by it, and should divide
            run_exporter(
                bpy.ops.export_scene.gltf,
                "glTF",
                filepath=str(Path(folder, "crowd.glb")),
                export_format="GLB",
                use_active_scene=True,
                use_selection=True,
                export_current_frame=True,  # or it binds skins on frame 0, which may be in the shot
                export_extras=False,
                export_apply=True,
                export_all_influences=True,
                export_animation_mode="SCENE",
                export_anim_scene_split_object=False,
                export_anim_slide_to_zero=False,
            )
        finish_gltf(
            Path(folder, "crowd.glb"),
            draft,
            unit=meters_per_unit(scene),
            fps_base=scene.render.fps_base,
            extras=public_properties(objects),
            stepped={rig.name for rig in absences},
        )


def write_fbx(scene: Scene, bodies: ExportContents, path: Path) -> None:
    objects = objects_of(scene, bodies)
    with written_whole(path) as draft, TemporaryDirectory(prefix="crowd-") as folder:
        absences = _absences_of_rigs(scene, bodies)
        with _own_meshes(objects), _unnested(objects), _shrinking(scene, objects, absences):
            run_exporter(
                bpy.ops.export_scene.fbx,
                "FBX",
                filepath=str(Path(folder, "crowd.fbx")),
                use_selection=True,
                use_custom_props=False,
                add_leaf_bones=False,
                bake_anim_use_nla_strips=False,
                bake_anim_use_all_actions=False,
                bake_anim_simplify_factor=0.0,
                path_mode="COPY",
                embed_textures=True,
            )
        finish_fbx(Path(folder, "crowd.fbx"), draft, public_properties(objects), FBX_INSTANT)


def write_alembic(scene: Scene, bodies: ExportContents, path: Path) -> None:
    """Write rigs and vehicles as Alembic.

    The exporter skips the frames on which a mesh is hidden, and the rest would come early.
    """
    objects, frames = objects_of(scene, bodies), frames_of(scene)
    absences = _absences_of_rigs(scene, bodies)
    with written_whole(path) as draft, _shrinking(scene, objects, absences):
        # A full disk would end Blender itself.
        needed = _alembic_bytes(objects, len(frames))
        check_disk(needed, draft.parent, "Alembic", "Export fewer agents or frames, or export USD")
        with only_public_evaluated():
            run_exporter(
                bpy.ops.wm.alembic_export,
                "Alembic",
                filepath=str(draft),
                start=int(frames[0]),
                end=int(frames[-1]),
                # Readers blend between samples, so a second one comes just before each frame.
                xsamples=2 if absences else 1,
                sh_open=-ALEMBIC_INSTANT,
                sh_close=ALEMBIC_INSTANT,
                selected=True,
                face_sets=True,
                global_scale=meters_per_unit(scene),
                as_background_job=False,
            )
        remove_description(draft)


def _alembic_bytes(objects: list[Object], frames: int) -> int:
    """Estimate the file's largest size.

    A deforming mesh has its points, and perhaps its normals, on every frame.
    """
    depsgraph, total = bpy.context.evaluated_depsgraph_get(), 0
    for obj in objects:
        total += frames * _SAMPLE_BYTES
        if isinstance(mesh := obj.evaluated_get(depsgraph).data, Mesh):
            normals = len(mesh.loops) * (mesh.normals_domain != "POINT" or mesh.has_custom_normals)
            samples = frames if obj.modifiers or obj.data.shape_keys else 1  # type: ignore[union-attr]
            total += 12 * (len(mesh.vertices) + normals) * samples + 32 * len(mesh.loops)
    return total


@contextmanager
def _own_meshes(objects: list[Object]) -> Iterator[None]:
    """Give each skin a mesh of its own for a while, with the materials that it wears.

    Agents who share one would be bound to every rig in FBX, and would all dress alike in glTF.
    """
    with ExitStack() as undo:
        copies: list[Any] = []
        undo.callback(lambda: bpy.data.batch_remove(copies))
        for obj in objects:
            is_dressed = any(slot.link == "OBJECT" for slot in obj.material_slots)
            is_skin = obj.modifiers or obj.find_armature()
            if isinstance(obj.data, Mesh) and is_skin and (is_dressed or obj.data.users > 1):
                copies.append(obj.data.copy())
                for index, slot in enumerate(obj.material_slots):
                    copies[-1].materials[index] = slot.material
                change(undo, obj, "data", copies[-1])
        yield


@contextmanager
def _unnested(objects: list[Object]) -> Iterator[None]:
    """Hold each second armature by a constraint for a while, in place of its parent.

    Blender's FBX importer takes an armature under another for a bone, and its skin for a prop.
    """
    with ExitStack() as undo:
        obj: Any
        for obj in objects:
            if obj.type == "ARMATURE" and rig_of(parent := obj.parent):
                bone = parent.data.bones.get(obj.parent_bone) if obj.parent_type == "BONE" else None
                hold = obj.constraints.new("CHILD_OF")
                undo.callback(obj.constraints.remove, hold)
                obj.constraints.move(len(obj.constraints) - 1, 0)
                hold.target, hold.subtarget = parent, bone.name if bone else ""
                to_tail = Matrix.Translation((0, bone.length if bone else 0, 0))
                hold.inverse_matrix = to_tail @ obj.matrix_parent_inverse
                hold.set_inverse_pending = False
                undo.callback(
                    setattr, obj, "matrix_parent_inverse", obj.matrix_parent_inverse.copy()
                )
                for name in ("parent_bone", "parent_type"):
                    undo.callback(setattr, obj, name, getattr(obj, name))
                change(undo, obj, "parent", None)
        yield


def _absences_of_rigs(scene: Scene, bodies: ExportContents) -> dict[Object, np.ndarray]:
    """Flag the frames on which each exported rig or arrow is out of the shot."""
    return absences_of([*bodies.rigs.values(), *bodies.single_arrows], frames_of(scene))


@contextmanager
def _shrinking(
    scene: Scene, objects: list[Object], absences: dict[Object, np.ndarray]
) -> Iterator[Any]:
    """Yield an export scene in which rigs are specks while they are absent."""
    frames = frames_of(scene)
    before = frames[0] - 1  # where all have their size, for the exporter to bind their skins
    with ExitStack() as undo:
        own = undo.enter_context(export_scene(scene, objects))
        for rig, is_absent in absences.items():
            curves = next(x for x in curve_lists_of(rig) if x.find("hide_render"))
            undo.callback(setattr, rig, "delta_scale", rig.delta_scale.copy())
            for axis in (each for each in range(3) if not curves.find("delta_scale", index=each)):
                curve = curves.new("delta_scale", index=axis)
                undo.callback(curves.remove, curve)
                sizes = np.r_[1, np.where(is_absent, SPECK, 1)] * rig.delta_scale[axis]
                write_keys(curve, np.r_[before, frames], sizes, CONSTANT)
        bpy.context.evaluated_depsgraph_get()  # makes it the one that poses the original objects
        own.frame_set(int(before))
        yield own
