"""Makes a prop's object for one body: it is modeled in the pose that holds it, and then skinned."""

from itertools import pairwise
from math import radians

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ....core.animation.forward_kinematics import Figure
from ....core.animation.skeleton import Clip
from ....core.rigging.skin import Skin, share_of
from ....core.rigging.tree import BoneTree
from ...access.scratch_scene import in_scratch_scene
from ...access.units import meters_per_unit
from ..mannequin.anatomy import SKELETON
from ..mannequin.body import skin_to
from ..mannequin.holding import GRIP
from ..mannequin.mesh_builder import BodyPart
from ..mannequin.repertoire import mannequin_clip
from ..mannequin.skeleton import BONES, HEIGHT
from ..performer import Performer
from .kinds import PROP_KINDS, WEAPONS
from .shapes import SHAPES, Bearer, Tube
from .weapons import WEAPON_SHAPES

SHARP = radians(50)
PALM = 0.36  # of the forearm's length, beyond the wrist


def built_in_prop(kind: str, performer: Performer, skin: Skin, held: Clip, rig: Object) -> Object:
    """Make a built-in prop for a humanoid with this skin, who holds it as the clip `held` does."""
    tubes, faces, parts, first = _tubes(kind, performer, skin, held), [], list[int](), 0
    for rings, part, _ in tubes:
        loops = np.arange(rings[..., 0].size).reshape(rings.shape[:2]) + first
        faces += [loops[0, ::-1].tolist(), loops[-1].tolist()]
        for one, other in pairwise(loops):
            faces += np.column_stack([one, np.roll(one, -1), np.roll(other, -1), other]).tolist()
        parts += [part] * (len(faces) - len(parts))
        first += loops.size
    resting, bones, weights = _skin_of(tubes, performer, held)
    mesh = bpy.data.meshes.new("Crowd Draft")
    mesh.from_pydata(resting.tolist(), [], faces, shade_flat=False)
    for _ in range(max(len(BodyPart), max(parts) + 1)):
        mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", parts)
    mesh.set_sharp_from_angle(angle=SHARP)
    prop = skin_to(rig, mesh, [performer.bones[bone] for bone in bones[0]])
    for vertex, group in np.argwhere(weights).tolist():
        prop.vertex_groups[group].add([vertex], weights[vertex, group], "ADD")
    return prop


def prop_skin(kind: str, performer: Performer, skin: Skin, held: Clip) -> Skin:
    """Return the points of the prop that `built_in_prop` makes, with the bones that move them."""
    return _skin_of(_tubes(kind, performer, skin, held), performer, held)


def _tubes(kind: str, performer: Performer, skin: Skin, held: Clip) -> list[Tube]:
    figure = Figure(performer.skeleton, held.poses[:1])
    bearer = _bearer(performer, skin, figure, (PROP_KINDS | WEAPONS)[kind].hold or "carry bag")
    return list((SHAPES | WEAPON_SHAPES)[kind](bearer))


def _skin_of(tubes: list[Tube], performer: Performer, held: Clip) -> Skin:
    """Return the points of tubes, which were modeled on the pose of `held`, at rest."""
    figure, bones = Figure(performer.skeleton, held.poses[:1]), _anchors(performer)
    points = np.concatenate([rings.reshape(-1, 3) for rings, _, _ in tubes])
    weights = np.concatenate(
        [
            np.repeat(np.broadcast_to(own, (len(rings), len(bones))), rings.shape[1], axis=0)
            for rings, _, own in tubes
        ]
    )
    moves = np.einsum("pb,bij->pij", weights, [_move_of(figure, bone) for bone in bones])
    moves += (1 - weights.sum(axis=1))[:, None, None] * performer.skeleton.stance
    resting = np.linalg.solve(moves, np.c_[points, np.ones(len(points))][..., None])[:, :3, 0]
    return Skin(resting, np.tile(bones, (len(points), 1)), weights)


def held_object(
    scene: Scene, source: Object, performer: Performer, held: Clip, rig: Object
) -> Object:
    """Put a copy of a mesh object into a humanoid's left hand by its origin, as `held` starts.

    It keeps its size, and its turn against a character that faces -Y.
    """
    with in_scratch_scene(scene, [source]) as scratch:  # it may be hidden or excluded
        evaluated = scratch.stand_ins[source].evaluated_get(scratch.at(scene.frame_start))
        mesh, matrix = bpy.data.meshes.new_from_object(evaluated), np.array(evaluated.matrix_world)
    for at, slot in enumerate(source.material_slots[: len(mesh.materials)]):
        mesh.materials[at] = slot.material
    figure, (arm, _) = Figure(performer.skeleton, held.poses[:1]), performer.anatomy.arms
    elbow, wrist = figure.head(arm[-2])[0], figure.head(arm[-1])[0]
    place = SKELETON.stance @ matrix
    place[:3] = np.c_[meters_per_unit(scene) * place[:3, :3], wrist + PALM * (wrist - elbow)]
    mesh.transform(Matrix(np.linalg.solve(_move_of(figure, arm[-1]), place).tolist()))
    prop = skin_to(rig, mesh, [])
    prop.vertex_groups.clear()
    prop.vertex_groups.new(name=performer.bones[arm[-1]]).add(
        range(len(mesh.vertices)), 1, "REPLACE"
    )
    return prop


def _anchors(performer: Performer) -> tuple[int, ...]:
    """Return the bones of the left hand, the chest, the hips and the right hand."""
    anatomy = performer.anatomy
    hips = anatomy.spine[0] if anatomy.hips is None else anatomy.hips
    return anatomy.arms[0][-1], anatomy.spine[-1], hips, anatomy.arms[1][-1]


def _move_of(figure: Figure, bone: int) -> np.ndarray:
    """Return the matrix by which a bone takes skin from the armature at rest to its pose."""
    return figure.matrix(bone)[0] @ np.linalg.inv(figure.skeleton.rest[bone])


def _bearer(performer: Performer, skin: Skin, figure: Figure, name: str) -> Bearer:
    anatomy, tree = performer.anatomy, BoneTree(performer.skeleton.parents)
    size, model = performer.height / HEIGHT, Figure(SKELETON, mannequin_clip(name).poses[:1])
    left, right = (model.axes(list(BONES).index(f"hand.{side}"))[0] for side in "LR")
    wrists = [figure.head(arm[-1])[0] for arm in anatomy.arms]
    ends = [*(arm[0] for arm in anatomy.arms), *anatomy.neck[-1:]]
    is_trunk = share_of(skin, [bone for end in ends for bone in tree.branch(end)]) < 0.4
    return Bearer(
        size=size,
        height=performer.height,
        grip=wrists[0] + size * left @ GRIP,
        hand=left,
        right_grip=wrists[1] + size * right @ (GRIP * (-1, 1, 1)),
        right_hand=right,
        shoulders=np.mean([figure.head(arm[0])[0] for arm in anatomy.arms], axis=0),
        hips=np.mean([figure.head(leg.joints[0])[0] for leg in anatomy.legs], axis=0),
        trunk=figure.skin(*skin)[0, is_trunk],
    )
