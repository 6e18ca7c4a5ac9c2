"""Turns a modeled surface into a Blender mesh, skinned to the rig."""

from collections.abc import Sequence
from functools import cache, lru_cache

import bmesh
import bpy
import numpy as np

from ....core.system.garbage_collector import collector_paused
from .figure import model_figure
from .head import add_head_details
from .mesh_builder import MeshBuilder
from .shoes import add_shoe
from .skeleton import BONES, SIDES
from .wardrobe import Wardrobe

MAX_INFLUENCES = 4  # what game engines and glTF take by default
MOST_MODELS = 48  # that are kept between bakes, at about a megabyte each


@cache
def mannequin_surface() -> MeshBuilder:
    surface = model_figure()
    add_head_details(surface)
    for side in SIDES:
        add_shoe(surface, side)
    return surface


def create_body(
    rig: bpy.types.Object, surface: MeshBuilder, wardrobe: Wardrobe
) -> bpy.types.Object:
    with collector_paused():  # it makes many small objects, and none in a cycle
        body = skin_to(rig, _create_mesh(surface, wardrobe), list(BONES))
    body.name = "Mannequin Body"
    return body


def skin_to(rig: bpy.types.Object, mesh: bpy.types.Mesh, bones: Sequence[str]) -> bpy.types.Object:
    """Make an object of a mesh that a rig deforms, with a vertex group for each of these bones."""
    skinned = bpy.data.objects.new("Crowd Draft", mesh)
    for name in bones:
        skinned.vertex_groups.new(name=name)
    skinned.parent = rig
    modifier = skinned.modifiers.new("Armature", "ARMATURE")
    assert isinstance(modifier, bpy.types.ArmatureModifier)
    modifier.object = rig
    return skinned


def _create_mesh(surface: MeshBuilder, wardrobe: Wardrobe) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new("Mannequin Body")
    for material in wardrobe.outfit((0, 0, 0))[: max(surface.parts) + 1]:
        mesh.materials.append(material)

    _modeled(surface).to_mesh(mesh)
    return mesh


@lru_cache(maxsize=MOST_MODELS)
def _modeled(surface: MeshBuilder) -> bmesh.types.BMesh:
    """Return a finished surface as a BMesh, which is no part of the file and so outlives a bake."""
    draft = bmesh.new()
    deform = draft.verts.layers.deform.new()
    vertices = [draft.verts.new(position) for position in surface.positions.tolist()]
    weights = _strongest(surface.weights)
    rows, bones = np.nonzero(weights)
    for vertex, bone, weight in zip(
        rows.tolist(), bones.tolist(), weights[rows, bones].tolist(), strict=True
    ):
        vertices[vertex][deform][bone] = weight
    for corners, part in zip(surface.faces, surface.parts, strict=True):
        face = draft.faces.new([vertices[corner] for corner in corners])
        face.material_index = part
        face.smooth = True
    bmesh.ops.recalc_face_normals(draft, faces=list(draft.faces))
    return draft


def _strongest(weights: np.ndarray) -> np.ndarray:
    """Keep each vertex's few largest weights. A tie at the cut drops both, to stay symmetric."""
    cut = np.sort(weights, axis=1)[:, [-MAX_INFLUENCES - 1]]
    kept = np.where(weights > np.maximum(cut + 1e-9, 0.005), weights, 0.0)
    return kept / kept.sum(axis=1, keepdims=True)
