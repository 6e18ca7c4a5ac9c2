"""Draws the Variety panel. Its lists take no room until they have rows."""

from typing import Any

from bpy.types import Context, Panel, PropertyGroup, UILayout

from ...core.scenario.kinds import Feature, Kind
from ..properties.built_in_people import PLAIN_MANNEQUIN
from ..properties.kinds import kind_of, supports
from ..properties.population import CrowdPopulation
from ..properties.settings import active_population
from ..properties.variety import CrowdMaterialVariety, CrowdVariety
from .layout import OptionalPart, draw_form

_NAME_SHARE = 0.68  # of a row that also has a weight


class CROWD_PT_variety(OptionalPart, Panel):
    key = "VARIETY"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        variety = people.variety
        if kind_of(people) is not Kind.FLOCK:
            _draw_built_in_people(layout, people)
        form = draw_form(layout, variety, "height_spread")
        if supports(people, Feature.GESTURES) or variety.tiredness:
            form.prop(variety, "tiredness")
        if variety.tiredness:
            form.prop(variety, "tiredness_spread")
        if variety.gestures:
            _draw_gestures(layout.box(), variety)
        for index, outfit in enumerate(variety.outfits):
            box = layout.box()
            _draw_row(box, outfit, "collection", "OUTFITS", index)
            draw_form(box, outfit, "mode", "chance")
        for index, row in enumerate(variety.materials):
            _draw_material(layout.box(), row, index)
        buttons = layout.row(align=True)
        _draw_add(buttons, "GESTURES", "Gesture")
        if people.characters:  # the built-in people dress themselves
            _draw_add(buttons, "OUTFITS", "Outfit")
            _draw_add(buttons, "MATERIALS", "Material")


def _draw_built_in_people(layout: UILayout, people: CrowdPopulation) -> None:
    own = people.built_in
    if people.characters:
        draw_form(layout, own, "share")
    if own.share or not people.characters:
        mix = () if own.wardrobe == PLAIN_MANNEQUIN else ("women", "older", "heavy", "count")
        draw_form(layout, own, *["wardrobe"] * bool(people.characters), *mix)
        layout.separator()


def _draw_gestures(box: UILayout, variety: CrowdVariety) -> None:
    _draw_heading(box, "Gesture")
    for index, gesture in enumerate(variety.gestures):
        column = box.column(align=True)
        _draw_row(column, gesture, "kind", "GESTURES", index)
        if gesture.kind == "ACTION":
            column.prop(gesture, "action", text="")
    draw_form(box, variety, "gesture_rate")


def _draw_material(box: UILayout, row: CrowdMaterialVariety, index: int) -> None:
    _draw_row(box, row, "material", "MATERIALS", index)
    box.row().prop(row, "mode", expand=True)
    if row.mode == "SPREAD":
        draw_form(box, row, "hue_spread", "value_spread")
        return
    field, title = ("material", "Replacement") if row.mode == "SWAP" else ("color", "Color")
    column = box.column(align=True)
    if row.options:
        _draw_heading(column, title)
    for number, option in enumerate(row.options):
        _draw_row(column, option, field, "OPTIONS", number).material = index
    _draw_add(column, "OPTIONS", title).material = index


def _draw_heading(layout: UILayout, title: str) -> None:
    split = layout.split(factor=_NAME_SHARE)
    split.active, split.scale_y = False, 0.8
    split.label(text=title)
    split.label(text="Weight")


def _draw_row(layout: UILayout, owner: PropertyGroup, field: str, kind: str, index: int) -> Any:
    """Draw one row of a list with its remove button, and return the button."""
    has_weight = kind in ("GESTURES", "OPTIONS")
    split = layout.split(factor=_NAME_SHARE, align=True) if has_weight else layout.row(align=True)
    hint = {"OUTFITS": "Collection of parts", "OPTIONS": "Original"}.get(kind, "")
    split.prop(owner, field, text="", placeholder=hint)
    row = split.row(align=True)
    if has_weight:
        row.prop(owner, "weight", text="")
    remove = row.operator("crowd.remove_variety", text="", icon="TRASH")
    remove.kind, remove.index = kind, index
    return remove


def _draw_add(layout: UILayout, kind: str, text: str) -> Any:
    """Draw the button that adds a row to a list, and return it."""
    add = layout.operator("crowd.add_variety", text=text, icon="ADD")
    add.kind = kind
    return add
