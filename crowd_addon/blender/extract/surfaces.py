"""Reads which ground people keep off, and which objects the set leaves out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ..access.arrays import column
from ..properties.settings import CrowdSettings

Uses = dict[tuple[Object | None, Material | None], bool]  # whether people keep off


def uses_of(crowd: CrowdSettings) -> Uses:
    rows = [row for row in crowd.surfaces if row.use != "IGNORE" and (row.target or row.material)]
    return {(row.target, row.material): row.use == "KEEP_OFF" for row in rows}


def ignored_objects(crowd: CrowdSettings) -> set[Object]:
    return {row.target for row in crowd.surfaces if row.use == "IGNORE" and row.target}


def is_kept_off(uses: Uses, member: Object, material: Material | None) -> bool | None:
    """Return what the most specific row says of an object's material, or None without a row."""
    keys = (member, material), (member, None), (None, material)
    return next((uses[key] for key in keys if key in uses), None)


def materials_of(member: Object) -> list[Any]:
    """Return the material in each slot of an object. With no slot, it has one that is empty."""
    return [slot.material and slot.material.original for slot in member.material_slots] or [None]


def kept_off(uses: Uses, source: Object, evaluated: Any) -> np.ndarray:
    """Flag the triangles that people keep off, of a mesh that an object is or instances."""
    flags = [bool(is_kept_off(uses, source, each)) for each in materials_of(evaluated)]
    slots = column(evaluated.data.loop_triangles, "material_index", np.int32)
    return np.asarray(np.take(flags, slots, mode="clip"))


def surface_facts(uses: Uses, source: Object, member: Any) -> Iterator[Any]:
    """Yield the stored data that decides which of an object's faces are kept off, for hashing."""
    flags = [bool(is_kept_off(uses, source, each)) for each in materials_of(member)]
    yield flags
    if member.type == "MESH" and any(flags):
        yield column(member.data.polygons, "material_index", np.int32)
    for child in member.instance_collection.all_objects if member.instance_collection else ():
        yield from surface_facts(uses, source, child)
