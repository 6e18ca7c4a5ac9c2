"""Makes the built-in fish, shark, bird and horse by code: rigs, bodies and looping clips."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ....core.animation.skeleton import Anatomy
from ....core.scenario.population import Character
from ...compat import node_tree_of
from ..performer import Performer
from ..rig.armatures import add_plain_bones, edit_mode
from .bird import bird
from .fishes import fish, shark
from .horse import COATS, horse_hull, horse_rig
from .species import Paint, Species

_MAKERS = {"Fish": fish, "Shark": shark, "Bird": bird}
TEMPO_FALLOFF = 0.6  # the power of its length by which a larger animal beats more slowly
STRIDE = 0.9  # body lengths that a fish covers with one beat


@cache
def _species(name: str) -> Species:
    if name in COATS:  # its clips and its performer are made with its saddle
        return Species(horse_hull(COATS[name]), horse_rig(), {}, 1.0, 1.0)
    return _MAKERS[name]()


def creature_for(people: Any) -> str:
    """Return the name of the built-in animal that suits a flock."""
    if people.locomotion == "FLY":
        return "Bird"
    return "Shark" if people.flock.prey.strip() else "Fish"


@lru_cache(16)
def creature_performer(name: str, length: float) -> Performer:
    """Return a built-in animal as a performer. A length of 0 is the usual one."""
    species = _species(name)
    length = round(length or species.usual_length, 4)
    tempo = species.tempo / length**TEMPO_FALLOFF
    stride = STRIDE * length
    return Performer(
        source=None,
        creature=name,
        motion=Character(
            name=name,
            walk_speed=tempo * stride,
            walk_stride=stride,
            run_speed=2 * tempo * stride,
            run_stride=1.4 * stride,
        ),
        height=length * float(np.ptp(np.array(species.hull.points)[:, 2])),
        length=length,
        bones=species.rig.names,
        skeleton=species.rig.skeleton(length),
        anatomy=Anatomy(),
        clips=species.clips,
        rotation=(0, 0, 0),
        scale=(length, length, length),
        fade_lifts={},
    )


def create_creature(name: str, adopt: Callable[[Any, str], Any]) -> tuple[Object, Object]:
    """Make an animal's rig and body, facing +X. One that swims or flies is a meter long.

    `adopt` is given the data that is made.
    """
    species = _species(name)
    armature = adopt(bpy.data.armatures.new("Crowd Draft"), f"Crowd {name}")
    armature.display_type = "WIRE"
    add_plain_bones(armature, species.rig.names, species.rig.skeleton(1), species.rig.lengths)
    mesh = adopt(bpy.data.meshes.new("Crowd Draft"), f"Crowd {name} Body")
    paints = list(dict.fromkeys(species.hull.paints))
    for paint in paints:
        material = adopt(bpy.data.materials.new("Crowd Draft"), f"{name} {paint.name}")
        mesh.materials.append(_painted(material, paint))
    _fill(mesh, species, paints)
    rig, body = bpy.data.objects.new(name, armature), bpy.data.objects.new(f"{name} Body", mesh)
    with edit_mode(rig):  # leaving it gives the rig its pose
        pass
    for bone in species.rig.names:
        body.vertex_groups.new(name=bone)
    body.parent = rig
    modifier: Any = body.modifiers.new("Armature", "ARMATURE")
    modifier.object = rig
    return rig, body


def _fill(mesh: Mesh, species: Species, paints: list[Paint]) -> None:
    """Fill a mesh with an animal's faces, material indices and bone weights."""
    hull = species.hull
    draft: Any = bmesh.new()
    try:
        deform = draft.verts.layers.deform.new()
        vertices = [draft.verts.new(point) for point in hull.points]
        for vertex, weights in zip(vertices, hull.weights, strict=True):
            for bone, weight in weights.items():
                vertex[deform][species.rig.names.index(bone)] = weight
        for corners, paint in zip(hull.faces, hull.paints, strict=True):
            face = draft.faces.new([vertices[corner] for corner in corners])
            face.material_index, face.smooth = paints.index(paint), True
        bmesh.ops.recalc_face_normals(draft, faces=list(draft.faces))
        draft.to_mesh(mesh)
    finally:
        draft.free()
    mesh.set_sharp_from_angle(angle=np.radians(100))  # the edges of fins and wings


def _painted(material: Material, paint: Paint) -> Material:
    """Give a material a paint's color and finish, and return the material."""
    color = (*paint.color, 1.0)
    material.diffuse_color, material.roughness = color, paint.roughness
    surface = next(node for node in node_tree_of(material).nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Base Color"].default_value = color
    surface.inputs["Roughness"].default_value = paint.roughness
    surface.inputs["Metallic"].default_value = paint.metallic
    return material
