"""The bones that agents get: a plain rig's own, or of a control rig only those that deform."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.data.skeleton import Skeleton
from ...core.rigging.hierarchy import deform_parents, parents_first, with_feet_on_shins
from ...core.rigging.poses import moved
from ...core.rigging.skin import Skin
from ...core.rigging.tree import Tree
from .family import bones_referred_to, pose_bones
from .weights import Sample


class Frame(NamedTuple):
    bones: tuple[str, ...]  # parents first
    skeleton: Skeleton  # its stance is where the rig stands in the user's scene
    connected: np.ndarray  # (bones,) those whose location Blender ignores
    used: np.ndarray  # (bones,) those that move skin or a rigid part
    skin: Skin
    lengths: tuple[float, ...] | None  # for an armature of the bake's own; None: the rig's serves


def frame_of(family: Sequence[Object], sample: Sample, matrix: np.ndarray) -> Frame:
    rig = family[0]
    bones = list(rig.data.bones)  # type: ignore[union-attr]
    names, own, rest, tips = rest_of(rig)
    heads, tails = moved(matrix, tips).swapaxes(0, 1)
    skin = sample.skin
    used = np.isin(np.arange(len(bones)), [*skin.bones[skin.weights > 0.05], *sample.holders])

    serves = is_plain(rig)
    parents = dict(enumerate(own.tolist()))
    if not serves:
        parents = deform_parents(own, heads, tails, _needed(family, own, used))
    points = moved(matrix, skin.points)
    ends = {
        bone: _far_end(heads[bone], points[skin.bones[:, 0] == bone])
        for bone in np.unique(skin.bones[:, 0]).tolist()
    }
    mended = with_feet_on_shins(parents, heads, ends, points[:, 2].min(), points[:, 2].max())
    serves = serves and mended == parents

    order, ordered_parents = parents_first(mended)
    places = np.zeros(len(bones), int)
    places[order] = np.arange(len(order))
    return Frame(
        bones=tuple(names[bone] for bone in order),
        skeleton=Skeleton(parents=ordered_parents, rest=rest[order], stance=matrix),
        connected=np.array([serves and bones[bone].use_connect for bone in order]),
        used=used[order],
        skin=skin._replace(bones=places[skin.bones]),
        lengths=None if serves else tuple(bones[bone].length for bone in order),
    )


def rest_of(rig: Object) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Of all bones: names, parents, matrices, and (bones, 2, 3) heads and tails."""
    bones: Any = rig.data.bones  # type: ignore[union-attr]
    index = {name: number for number, name in enumerate(bones.keys())}
    return (
        list(index),
        np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones]),
        np.array([bone.matrix_local for bone in bones]),
        np.array([(bone.head_local, bone.tail_local) for bone in bones]),
    )


def _far_end(head: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """Judged by the skin, because importers only guess the tail of a bone with no child."""
    distances = np.linalg.norm(skin - head, axis=1)
    return skin[distances >= 0.85 * distances.max()].mean(axis=0)


def is_plain(rig: Object) -> bool:
    armature: Any = rig.data
    drivers = [
        curve.data_path
        for owner in (rig, armature)
        if owner.animation_data
        for curve in owner.animation_data.drivers
    ]
    return not any(path.startswith("pose.bones") for path in drivers) and all(
        not any(constraint.enabled for constraint in bone.constraints)
        and bone.bone.use_inherit_rotation
        and bone.bone.use_local_location
        and bone.bone.inherit_scale == "FULL"
        for bone in pose_bones(rig)
    )


def _needed(family: Sequence[Object], parents: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Bones that deform, and those that a part of the character hangs from or reads."""
    rig = family[0]
    armature: Any = rig.data
    groups = {group.name for obj in family for group in obj.vertex_groups}
    has_envelopes = any(
        isinstance(modifier, bpy.types.ArmatureModifier) and modifier.use_bone_envelopes
        for obj in family
        for modifier in obj.modifiers
    )
    deforms = np.array([bone.use_deform for bone in armature.bones])
    names = armature.bones.keys()
    leads_to_skin = Tree(parents, deforms & (has_envelopes | np.isin(names, [*groups]))).used
    read = [name for obj in family[1:] for name in bones_referred_to(obj, rig)]
    return used | (deforms & leads_to_skin) | np.isin(names, read)
