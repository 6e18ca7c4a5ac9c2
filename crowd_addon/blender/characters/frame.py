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
    armature: Any = rig.data
    bones = list(armature.bones)
    index = {bone.name: number for number, bone in enumerate(bones)}
    own = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones])
    heads, tails = moved(matrix, np.array([(b.head_local, b.tail_local) for b in bones])).swapaxes(
        0, 1
    )
    skin = sample.skin
    used = np.isin(np.arange(len(bones)), [*skin.bones[skin.weights > 0.05], *sample.holders])

    is_plain = _is_plain(rig)
    parents = dict(enumerate(own.tolist()))
    if not is_plain:
        parents = deform_parents(own, heads, tails, _needed(family, own, used))
    points = moved(matrix, skin.points)
    ends = {
        bone: _far_end(heads[bone], points[skin.bones[:, 0] == bone])
        for bone in np.unique(skin.bones[:, 0]).tolist()
    }
    mended = with_feet_on_shins(parents, heads, ends, points[:, 2].min(), points[:, 2].max())
    is_plain = is_plain and mended == parents

    order, ordered_parents = parents_first(mended)
    places = np.zeros(len(bones), int)
    places[order] = np.arange(len(order))
    rest = np.array([bones[bone].matrix_local for bone in order])
    return Frame(
        bones=tuple(bones[bone].name for bone in order),
        skeleton=Skeleton(parents=ordered_parents, rest=rest, stance=matrix),
        connected=np.array([is_plain and bones[bone].use_connect for bone in order]),
        used=used[order],
        skin=skin._replace(bones=places[skin.bones]),
        lengths=None if is_plain else tuple(bones[bone].length for bone in order),
    )


def _far_end(head: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """Judged by the skin, because importers only guess the tail of a bone with no child."""
    distances = np.linalg.norm(skin - head, axis=1)
    return skin[distances >= 0.85 * distances.max()].mean(axis=0)


def _is_plain(rig: Object) -> bool:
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
