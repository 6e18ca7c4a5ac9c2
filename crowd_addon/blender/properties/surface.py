"""Declares the rows that keep people off a part of the ground, or leave an object out."""

from bpy.props import EnumProperty
from bpy.types import Material, Object, PropertyGroup

from .options import SETTING, picker

USES = [
    ("KEEP_OFF", "Keep Off", "Ground that only vehicles and crossings pass over", 0),
    ("WALK", "Walk", "Ground that people walk on, whatever a more general row says", 1),
    ("IGNORE", "Ignore", "The object is no part of the set: agents pass through it", 2),
]


class CrowdSurface(PropertyGroup):
    """Says what an object, a material, or one material of an object is to people.

    It is kept in the scene, as the object and the material may be linked from a library.
    """

    target: picker(Object, "Object", "With none, the material counts on all of the ground")
    material: picker(Material, "Material", "With none, the whole object counts")
    use: EnumProperty(name="Use", description="What it is to people", items=USES, **SETTING)


CLASSES = (CrowdSurface,)
