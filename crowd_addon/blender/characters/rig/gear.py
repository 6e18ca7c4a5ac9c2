"""Finds what a user's character holds in its hands, such as a sword and a shield."""

from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.actions.fight_moves import joined, part_of
from ....core.maths.rotations import norm
from ....core.rigging.poses import moved
from ....core.rigging.skin import Skin
from ....core.rigging.tree import BoneTree
from ...access.arrays import column
from ..performer import Performer
from .carriers import bones_of_groups, leading_bone
from .family import family_of, pose_bones

NO_GEAR = Skin(np.empty((0, 3)), np.empty((0, 4), int), np.empty((0, 4)))
BEYOND_THE_HAND = 0.17  # of the body's height from the wrist, past which no finger reaches
MOST_POINTS = 80


def gear_of(performer: Performer, rig: Object) -> Skin:
    """Return points of what each hand holds. Of several things, the shortest counts."""
    skeleton, tree, held = performer.skeleton, BoneTree(performer.skeleton.parents), [NO_GEAR]
    meshes = [each for each in family_of(rig).members if each.type == "MESH"]
    for arm in performer.anatomy.arms:
        bones = {performer.bones[bone]: bone for bone in tree.branch(arm[-1])}
        things = []
        for mesh in meshes:
            thing = _on_bones(mesh, rig, bones)
            away = (thing.points - skeleton.rest[arm[-1], :3, 3]) @ skeleton.stance[:3, :3].T
            if (lengths := norm(away)).max(initial=0) > BEYOND_THE_HAND * performer.height:
                order = lengths.argsort()[::-1][:: 1 + len(lengths) // MOST_POINTS]
                things.append((float(lengths.max()), part_of(thing, order)))
        held += [min(things, key=lambda each: each[0])[1]] if things else []
    return joined(*held)


def _on_bones(mesh: Object, rig: Object, bones: dict[str, int]) -> Skin:
    """Return the vertices of a mesh that follow one of some bones, at rest in armature space."""
    data: Any = mesh.data
    points = column(data.vertices, "co", np.float32, 3)
    matrix, owners = rig.matrix_world.inverted_safe() @ mesh.matrix_world, np.full(len(points), -1)
    if (holder := leading_bone(mesh, "", rig)) in bones:
        posed, owners[:] = pose_bones(rig)[holder], bones[holder]
        matrix = posed.bone.matrix_local @ posed.matrix.inverted_safe() @ matrix
        if mesh.parent == rig and mesh.parent_type == "BONE":  # true even if it was never evaluated
            tail = posed.bone.matrix_local @ Matrix.Translation((0, posed.bone.length, 0))
            matrix = tail @ mesh.matrix_parent_inverse @ mesh.matrix_basis
    elif groups := {
        x: bones[name] for x, name in bones_of_groups(mesh, rig).items() if name in bones
    }:
        for vertex in data.vertices:
            own = (groups[x.group] for x in vertex.groups if x.group in groups and x.weight > 0.9)
            owners[vertex.index] = next(own, -1)
    return rigid_skin(moved(np.array(matrix), points[owners >= 0]), owners[owners >= 0])


def rigid_skin(points: np.ndarray, bones: np.ndarray) -> Skin:
    """Return points as a skin in which each follows one bone."""
    return Skin(
        points, np.repeat(bones[:, None], 4, axis=1), np.tile([1.0, 0, 0, 0], (len(points), 1))
    )
