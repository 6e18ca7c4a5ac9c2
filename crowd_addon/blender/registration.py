"""Telling Blender about the add-on, and taking it all back."""

import bpy

from .properties import character, goal, population, settings

# A class comes after those that it points to, and a panel after its parent.
_MODULES = (character, goal, population, settings)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.crowd = bpy.props.PointerProperty(  # type: ignore[attr-defined]
        name="Crowd", type=settings.CrowdSettings, override={"LIBRARY_OVERRIDABLE"}
    )


def unregister() -> None:
    del bpy.types.Scene.crowd  # type: ignore[attr-defined]
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
