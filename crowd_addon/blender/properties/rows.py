"""Adding and copying the rows of a list of settings."""

from collections.abc import Container
from typing import Any

from bpy.types import PropertyGroup


def add_row(rows: Any, **settings: Any) -> Any:
    row = rows.add()
    for name, value in settings.items():
        setattr(row, name, value)
    return row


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


def stored_values(row: Any) -> dict[str, Any]:
    """All that was ever set on it, lists and pointers too, as Blender stores it."""
    # Blender would take an empty list for one of numbers.
    return {name: _plain(value) for name, value in row.items() if value != []}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    if hasattr(value, "to_dict"):
        return stored_values(value)
    return value.to_list() if hasattr(value, "to_list") else value
