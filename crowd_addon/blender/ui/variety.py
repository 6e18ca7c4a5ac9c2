"""The Variety panel. Its lists take no room until they have rows."""

from typing import Any

from bpy.types import Panel

from ..properties.settings import active_population
from .layout import PopulationPart, draw_form


class CROWD_PT_variety(PopulationPart, Panel):
    bl_label = "Variety"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        people = active_population(context.scene)
        variety = people.variety
        form = draw_form(layout, variety, "height_spread")
        if variety.tiredness or not people.characters:
            form.prop(variety, "tiredness")
        if variety.tiredness:
            form.prop(variety, "tiredness_spread")
        if variety.gestures:
            _draw_gestures(layout.box(), variety)
        for index, outfit in enumerate(variety.outfits):
            box = layout.box()
            _draw_row(box, outfit, ["collection"], "OUTFITS", index)
            draw_form(box, outfit, "mode", "chance")
        for index, row in enumerate(variety.materials):
            _draw_material(layout.box(), row, index)
        buttons = layout.row(align=True)
        _draw_add(buttons, "GESTURES", "Gesture")
        if people.characters:  # the mannequin dresses itself
            _draw_add(buttons, "OUTFITS", "Outfit")
            _draw_add(buttons, "MATERIALS", "Material")


def _draw_gestures(box: Any, variety: Any) -> None:
    for index, gesture in enumerate(variety.gestures):
        column = box.column(align=True)
        _draw_row(column, gesture, ["kind", "weight"], "GESTURES", index)
        if gesture.kind == "ACTION":
            column.prop(gesture, "action", text="")
    draw_form(box, variety, "gesture_rate")


def _draw_material(box: Any, row: Any, index: int) -> None:
    _draw_row(box, row, ["material"], "MATERIALS", index)
    box.row().prop(row, "mode", expand=True)
    if row.mode == "SPREAD":
        draw_form(box, row, "hue_spread", "value_spread")
        return
    field = "material" if row.mode == "SWAP" else "color"
    column = box.column(align=True)
    for number, option in enumerate(row.options):
        _draw_row(column, option, [field, "weight"], "OPTIONS", number).material = index
    _draw_add(column, "OPTIONS", field.title()).material = index


def _draw_row(layout: Any, owner: Any, fields: list[str], kind: str, index: int) -> Any:
    row = layout.row(align=True)
    for name in fields:
        row.prop(owner, name, text="")
    remove = row.operator("crowd.remove_variety", text="", icon="X")
    remove.kind, remove.index = kind, index
    return remove


def _draw_add(layout: Any, kind: str, text: str) -> Any:
    add = layout.operator("crowd.add_variety", text=text, icon="ADD")
    add.kind = kind
    return add
