"""A population's characters, with what was found of each."""

import textwrap
from typing import Any

import bpy
from bpy.types import UILayout

from ...core.rigging.anatomy import PARTS

LINE_LENGTH = 34  # letters that fit the sidebar at its default width


class CROWD_UL_characters(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: UILayout,
        data: Any,
        item: Any,
        icon: int,
        active: Any,
        name: str,
    ) -> None:
        usable = item.rig is not None and _has_walk(item) and not item.problem
        layout.label(
            text=item.rig.name if item.rig else "No rig",
            icon="OUTLINER_OB_ARMATURE" if usable else "ERROR",
            translate=False,
        )


def draw_characters(layout: UILayout, population: Any) -> None:
    if not population.characters:
        layout.label(text="Built-in mannequin", icon="OUTLINER_OB_ARMATURE")
        layout.operator("crowd.add_character", icon="ADD")
        return
    row = layout.row()
    row.template_list(
        "CROWD_UL_characters", "", population, "characters", population, "active_character", rows=2
    )
    buttons = row.column(align=True)
    buttons.operator("crowd.add_character", text="", icon="ADD")
    buttons.operator("crowd.remove_character", text="", icon="REMOVE")
    if 0 <= population.active_character < len(population.characters):
        character = population.characters[population.active_character]
        _draw_character(layout.column(), character, len(population.characters) > 1)


def _draw_character(layout: UILayout, character: Any, has_company: bool) -> None:
    layout.use_property_split = True
    layout.use_property_decorate = False
    layout.prop(character, "rig")
    if character.rig is None:
        return
    if character.problem:
        _draw_alert(layout, character.problem)
    elif not _has_walk(character):
        _draw_alert(layout, "No walk was found. Import or pick one")
    elif character.caution:
        _draw_alert(layout, character.caution)
    if has_company:
        layout.prop(character, "share")
    layout.prop(character, "height", text="Height (m)")
    if character.own_height:
        _draw_finding(layout, f"Rig is {character.own_height:.2f} m")
    layout.prop(character, "facing")
    if character.found_facing:
        _draw_finding(layout, f"Walks to {character.found_facing}")

    layout.separator()
    layout.prop(character, "idle_action")
    if "IDLE" in character.borrowed:
        _draw_finding(layout, "The mannequin's")
    for role in ("walk", "run"):
        layout.separator()
        layout.prop(character, f"{role}_action")
        is_borrowed = role.upper() in character.borrowed
        if is_borrowed:
            _draw_finding(layout, "The mannequin's")
        if is_borrowed or getattr(character, f"{role}_action") is not None:
            speed = getattr(character, f"{role}_speed")
            _draw_finding(layout, f"Covers {speed:.2f} m/s" if speed else "Covers no ground")
            layout.prop(character, f"{role}_speed_override", text="Override")
    layout.separator()
    buttons = layout.row(align=True)
    buttons.operator("crowd.import_clips", icon="IMPORT")
    buttons.operator("crowd.find_clips", icon="VIEWZOOM")
    if character.rig.type == "ARMATURE":
        _draw_body(layout, character)


def _has_walk(character: Any) -> bool:
    return character.walk_action is not None or "WALK" in character.borrowed


def _draw_body(layout: UILayout, character: Any) -> None:
    header, body = layout.panel("crowd_character_body", default_closed=True)
    legs = character.leg_count
    header.label(text=f"Body: {legs} legs" if legs else "Body: no feet found")
    if body is None:
        return
    column = body.column()
    for part in PARTS:
        label = part.replace("_", " ").title()
        if legs == 4:
            label = label.replace("Leg", "Hind Leg").replace("Foot", "Hind Foot")
            label = label.replace("Arm", "Front Leg").replace("Hand", "Front Foot")
        column.prop_search(character, f"{part}_bone", character.rig.data, "bones", text=label)
        if not getattr(character, f"{part}_bone"):
            _draw_finding(column, getattr(character, f"found_{part}") or "Not found")


def _draw_finding(layout: UILayout, text: str) -> None:
    """Dimmed, under the field that corrects it."""
    split = layout.split(factor=0.4)
    split.active = False
    split.label()
    split.label(text=text, translate=False)


def _draw_alert(layout: UILayout, message: str) -> None:
    lines = layout.box().column(align=True)
    lines.alert = True
    for line in textwrap.wrap(message, LINE_LENGTH):
        lines.label(text=line)


CLASSES = (CROWD_UL_characters,)
