"""Copying one row of a list onto another."""

from collections.abc import Container
from typing import Any

from bpy.types import PropertyGroup


def copy_settings(source: Any, copy: Any, but: Container[str] = ()) -> None:
    # Backwards, as picking an object or a population also sets the kind that is declared above it.
    for setting in reversed(source.bl_rna.properties.values()):
        name = setting.identifier
        if name == "rna_type" or name in but:
            continue
        value = getattr(source, name)
        if isinstance(value, PropertyGroup):
            copy_settings(value, getattr(copy, name))
        elif value != getattr(copy, name):
            setattr(copy, name, value)
