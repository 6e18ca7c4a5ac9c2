"""Walking through the settings, operators and Python names. The add-on must be registered."""

import inspect
from collections.abc import Iterator
from typing import Any

import bpy

from crowd_addon import api


def own_properties(rna: Any) -> list[Any]:
    """Every group has a name, which only some versions of Blender count as the group's own."""
    given = ["name"] * rna.identifier.startswith("Crowd")
    return [each for each in rna.properties if each.is_runtime and each.identifier not in given]


def is_group(setting: Any) -> bool:
    kind = getattr(setting, "fixed_type", None)
    return kind is not None and kind.identifier.startswith("Crowd")


def groups(rna: Any = None, path: str = "crowd") -> Iterator[tuple[str, Any]]:
    """Each group of settings with its path, where `[]` stands for a row of a list."""
    scene: Any = bpy.types.Scene
    rna = rna or scene.bl_rna.properties["crowd"].fixed_type
    yield path, rna
    for setting in filter(is_group, own_properties(rna)):
        rows = "[]" * (setting.type == "COLLECTION")
        yield from groups(setting.fixed_type, f"{path}.{setting.identifier}{rows}")


def operators() -> Iterator[tuple[str, Any]]:
    ops: Any = bpy.ops
    for name in sorted(dir(ops.crowd)):
        yield name, getattr(ops.crowd, name).get_rna_type()


def default_of(setting: Any) -> str:
    if setting.type in ("POINTER", "COLLECTION"):
        return ""
    if getattr(setting, "is_array", False):
        return ", ".join(f"{each:.4g}" for each in setting.default_array)
    if setting.type == "ENUM" and setting.is_enum_flag:
        return ", ".join(sorted(setting.default_flag))
    return f"{setting.default:.6g}" if setting.type == "FLOAT" else repr(setting.default)


def python_names() -> Iterator[tuple[str, Any]]:
    return ((name, getattr(api, name)) for name in api.__all__)


def members_of(kind: type) -> Iterator[tuple[str, Any]]:
    """Its own public methods and properties."""
    for name, member in vars(kind).items():
        if name[0] != "_" and (
            inspect.isfunction(member) or isinstance(member, property | classmethod)
        ):
            yield name, getattr(kind, name)
