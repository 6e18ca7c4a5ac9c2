"""Adds, removes, finds and copies the rows of a list of settings.

A list with an active row goes by its `kind`: "goal" means `goals` and `active_goal`. Blender moves
the rows as a list grows, so a row must not be used once another has been added.
"""

from collections.abc import Container, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast, overload

from bpy.types import PropertyGroup, Scene

if TYPE_CHECKING:
    from .settings import CrowdSettings

Row = TypeVar("Row")


class Rows(Protocol[Row]):
    """Types a list of property groups, which finds a row by its index or its name."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Row]: ...
    @overload
    def __getitem__(self, key: int | str) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> list[Row]: ...
    def __contains__(self, name: object) -> bool: ...
    def get(self, name: str) -> Row | None: ...
    def add(self) -> Row: ...
    def remove(self, index: int) -> None: ...
    def clear(self) -> None: ...


def scene_of(group: PropertyGroup) -> Scene:
    """Return the scene that holds a group of settings."""
    return cast(Scene, group.id_data)


def crowd_of(group: PropertyGroup) -> "CrowdSettings":
    """Return all the crowd settings of the scene that holds a group."""
    return scene_of(group).path_resolve("crowd")


def add_row(rows: Rows[Row], **settings: object) -> Row:
    row = rows.add()
    for name, value in settings.items():
        setattr(row, name, value)
    return row


def active_row(owner: PropertyGroup, kind: str) -> Any:
    """Return the active row of a list, or None if it has none."""
    rows, index = getattr(owner, f"{kind}s"), getattr(owner, f"active_{kind}")
    return rows[index] if index < len(rows) else None


def add_active(owner: PropertyGroup, kind: str, **settings: Any) -> Any:
    """Add a row to a list, make it the active one, and return it."""
    rows = getattr(owner, f"{kind}s")
    row = add_row(rows, **settings)
    setattr(owner, f"active_{kind}", len(rows) - 1)
    return row


def remove_active(owner: PropertyGroup, kind: str) -> None:
    rows, index = getattr(owner, f"{kind}s"), getattr(owner, f"active_{kind}")
    rows.remove(index)
    if index == len(rows):
        setattr(owner, f"active_{kind}", max(index - 1, 0))


def unused_name(rows: Any, stem: str) -> str:
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if name not in rows)


def copy_settings(source: Any, copy: PropertyGroup, but: Container[str] = ()) -> None:
    # Backwards, as picking an object or a population also sets the kind that is declared above it.
    for setting in reversed(source.bl_rna.properties.values()):
        name = setting.identifier
        if name == "rna_type" or name in but:
            continue
        value = getattr(source, name)
        if isinstance(value, PropertyGroup):
            copy_settings(value, getattr(copy, name))
        elif setting.type == "COLLECTION":
            getattr(copy, name).clear()
            for row in value:
                copy_settings(row, getattr(copy, name).add())
        elif value != getattr(copy, name):
            setattr(copy, name, value)


def stored_values(row: PropertyGroup) -> dict[str, Any]:
    """Return all that was ever set on a row as plain data, lists and pointers too."""
    # Blender would take an empty list for one of numbers.
    return {name: _plain(value) for name, value in row.items() if value != []}


def _plain(value: Any) -> Any:
    """Convert a stored Blender value to plain lists and dictionaries."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if hasattr(value, "to_dict"):
        return stored_values(value)
    return value.to_list() if hasattr(value, "to_list") else value
