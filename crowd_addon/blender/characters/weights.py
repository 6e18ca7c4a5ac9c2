"""Reads which bones move a character's meshes, and picks the points of its skin to follow."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...core.rigging.hierarchy import distances_to_bones
from ...core.rigging.poses import moved
from ...core.rigging.skin import Skin
from .family import is_skinned, pose_bones

SKIN_POINTS = 3000  # about how many vertices are followed, half of them near the ground
DEFORMERS = {"ARMATURE", "HOOK", "LATTICE", "MESH_DEFORM", "SURFACE_DEFORM"}


class Sample(NamedTuple):
    vertices: np.ndarray  # (points,) indices into the vertices of all meshes in a row
    skin: Skin  # its bones are indices into the armature's
    holders: set[int]  # bones that rigid parts hang from
    height: float  # of all parts at rest, in world space


def vertices_of(obj: Object, depsgraph: Depsgraph) -> np.ndarray:
    """In world space."""
    evaluated: Any = obj.evaluated_get(depsgraph)
    flat = np.empty(3 * len(evaluated.data.vertices), np.float32)
    evaluated.data.vertices.foreach_get("co", flat)
    return moved(np.array(evaluated.matrix_world), flat.reshape(-1, 3))


def sample_skin(
    rig: Object, meshes: list[Object], depsgraph: Depsgraph, matrix: np.ndarray
) -> Sample:
    """The armature modifiers must be off. `matrix` puts the rig in the user's world."""
    armature: Any = rig.data
    index = {name: number for number, name in enumerate(armature.bones.keys())}
    posed = rig.evaluated_get(depsgraph)
    holders = [_holder(obj, rig) for obj in meshes]
    parts = []
    for obj, holder in zip(meshes, holders, strict=True):
        to_rest = posed.matrix_world.inverted_safe()
        if holder in index:
            bone = pose_bones(posed)[holder]
            to_rest = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ to_rest
        parts.append(moved(np.array(to_rest), vertices_of(obj, depsgraph)))
    points = np.concatenate(parts)
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    heights = moved(matrix, points)[:, 2]
    bends = np.array([any(m.type in DEFORMERS for m in obj.modifiers) for obj in meshes])
    vertices = _choose(heights, owners, bends)

    bones, weights = np.zeros((len(vertices), 4), int), np.zeros((len(vertices), 4))
    for number, obj in enumerate(meshes):
        rows = np.flatnonzero(owners[vertices] == number)
        if is_skinned(obj, rig):
            groups = {
                group.index: index[group.name]
                for group in obj.vertex_groups
                if group.name in index and armature.bones[group.name].use_deform
            }
            mesh: Any = obj.evaluated_get(depsgraph).data
            own = vertices[rows] - np.searchsorted(owners, number)
            for row, vertex in zip(rows, own.tolist(), strict=True):
                shares = [(g.weight, g.group) for g in mesh.vertices[vertex].groups]
                known = sorted((share for share in shares if share[1] in groups), reverse=True)
                for column, (weight, group) in enumerate(known[:4]):
                    bones[row, column], weights[row, column] = groups[group], weight
        elif holders[number] in index:
            bones[rows, 0], weights[rows, 0] = index[holders[number]], 1
    _weigh_by_distance(armature, points[vertices], bones, weights)
    skin = Skin(points[vertices], bones, weights / weights.sum(axis=1, keepdims=True))
    held = {index[holder] for holder in holders if holder in index}
    return Sample(vertices, skin, held, float(np.ptp(heights)))


def _holder(obj: Object, rig: Object) -> str:
    while obj.parent is not None and obj.parent != rig:
        obj = obj.parent
    return obj.parent_bone if obj.parent_type == "BONE" else ""


def _choose(heights: np.ndarray, owners: np.ndarray, bends: np.ndarray) -> np.ndarray:
    """A sword may dip below the soles, so rigid parts count only as shoes or as the body itself."""
    heights = (heights - heights.min()) / max(float(np.ptp(heights)), 1e-12)
    low, usable = heights <= 0.1, bends[owners]
    if not (usable & low).any():
        usable[:] = True
    for part in np.unique(owners[low & ~usable]):
        usable[owners == part] = heights[owners == part].max() < 0.3
    groups = [np.flatnonzero(usable & low), np.flatnonzero(usable & ~low)]
    return np.concatenate([group[:: 1 + 2 * len(group) // SKIN_POINTS] for group in groups])


def _weigh_by_distance(
    armature: bpy.types.Armature, points: np.ndarray, bones: np.ndarray, weights: np.ndarray
) -> None:
    """Skin with no weights, as under envelopes or a cage, goes with the nearest bone."""
    loose = weights.sum(axis=1) < 1e-6
    deforming = np.flatnonzero([bone.use_deform for bone in armature.bones])
    among = deforming if len(deforming) else np.arange(len(armature.bones))
    ends = np.array([(bone.head_local, bone.tail_local) for bone in armature.bones])[among]
    bones[loose, 0] = among[distances_to_bones(points[loose], ends[:, 0], ends[:, 1]).argmin(1)]
    weights[loose, 0] = 1
