"""Declares the settings of the Export panel, which no bake reads."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty
from bpy.types import PropertyGroup

from ...export.formats import FORMATS
from .options import SETTING

FORMAT_ITEMS: list[Any] = [
    (name.upper(), f"{each.label} ({each.suffixes[0]})", each.holds, number)
    for number, (name, each) in enumerate(FORMATS.items(), 1)
]
SELECTED_ONLY: dict[str, Any] = {
    "name": "Selected Only",
    "description": "Only the selected rigs, instances and vehicles",
}


class CrowdExport(PropertyGroup):
    format: EnumProperty(
        name="Format", description="Of the file", items=FORMAT_ITEMS, default="USD", **SETTING
    )
    selected_only: BoolProperty(**SELECTED_ONLY, **SETTING)


CLASSES = (CrowdExport,)
