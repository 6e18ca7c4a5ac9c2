"""Draws the Edits panel, and below it the frozen and protected agents."""

from typing import Any

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ..background.job import Job
from ..extract.fingerprint import parts_in
from ..last_bake.selection import selected_ids
from ..properties.edit import KINDS, CrowdEdit, active_edit, named
from ..properties.options import Icon
from ..properties.settings import active_population, settings_of
from ..session.staleness import settled_fingerprint
from .goals import shape_fields
from .layout import CrowdTab, draw_form, draw_list, draw_paragraph
from .status import draw_progress

_FROZEN_BUTTONS: dict[str, Icon] = {"select_frozen": "RESTRICT_SELECT_OFF", "unfreeze_agents": "X"}
_ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}
_FIELDS = {
    "HIDE": (),
    "MOVE": ("offset", "react"),
    "TURN": ("angle", "frame", "react"),
    "RETIME": ("delay", "speed", "react"),
    "LOOK": ("variant", "character", "height"),
    "CLIP": ("clip", "body", "start_frame", "end_frame", "stagger", "react"),
    "LOOK_AT": ("target", "start_frame", "end_frame", "stagger"),
    "GOALS": ("start_frame",),
    "PATH": ("target", "start_frame", "react"),
    "PIN": ("target", "frame", "stop", "clip", "react"),
    "DUPLICATE": ("offset", "delay", "react"),
    "THIN": ("share", "variant", "target", "frame"),
}


class CROWD_UL_edits(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: PropertyGroup,
        item: CrowdEdit,
        icon: int,
        active: PropertyGroup,
        name: str,
        index: int,
    ) -> None:
        label = layout.row()
        label.active, label.alert = item.enabled, bool(item.enabled and item.problem)
        symbol: Icon = "ERROR" if label.alert else _ICONS[item.kind]
        label.prop(item, "name", text="", emboss=False, icon=symbol)
        symbol = "CHECKBOX_HLT" if item.enabled else "CHECKBOX_DEHLT"
        layout.operator("crowd.toggle_edit", text="", icon=symbol, emboss=False).index = index


class CROWD_PT_edits(CrowdTab, Panel):
    bl_label = "Edits"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout = self.layout
        crowd, ids = settings_of(context.scene), selected_ids(context)
        row = layout.row(align=True)
        for operator in ("pick_agent", "box_select_agents", "select_agents_inside"):
            row.operator(f"crowd.{operator}")
        if ids:
            layout.label(text=f"{named(ids).capitalize()} selected", icon="RESTRICT_SELECT_OFF")
        else:
            draw_paragraph(layout, context, "Select baked agents first", "INFO")
        column = layout.column(align=True)
        row = column.row(align=True)
        row.active = bool(ids)
        for kind, text in (("PATH", "Edit Path"), ("PIN", "Pin")):
            row.operator("crowd.add_edit", text=text, icon=_ICONS[kind]).kind = kind
        row = column.row(align=True)
        hide = row.row(align=True)
        hide.active = bool(ids)  # the menu stays lit, since Thin needs no agents
        hide.operator("crowd.hide_agent", icon="HIDE_ON")
        row.operator_menu_enum("crowd.add_edit", "kind", text="Add Edit")
        if crowd.edits:
            buttons = draw_list(layout, crowd, "edit", rows=3)
            buttons.operator("crowd.remove_edit", text="", icon="REMOVE")
        if (edit := active_edit(context.scene)) is not None:
            _draw_edit(layout, context, edit)
        if Job.running is not None and Job.running.name == "Update":
            draw_progress(layout, context, Job.running)
        else:
            _draw_update(layout, context)


def _draw_edit(layout: UILayout, context: Context, edit: CrowdEdit) -> None:
    if edit.enabled and edit.problem:
        draw_paragraph(layout.box(), context, edit.problem, "ERROR")
    row = layout.row(align=True)
    row.operator("crowd.select_edit")
    row.operator("crowd.assign_edit")
    draw_form(layout, edit, *_FIELDS[edit.kind])
    if edit.kind in ("MOVE", "DUPLICATE"):
        layout.operator("crowd.move_edit_to_cursor", icon="CURSOR")
    elif edit.kind == "LOOK_AT" and edit.target_agent >= 0:
        layout.label(text=f"At agent {edit.target_agent}", icon="ARMATURE_DATA")
    elif edit.kind == "LOOK":
        _draw_look(layout, edit)
    elif edit.kind == "GOALS":
        for index, goal in enumerate(edit.goals):
            box = layout.box()
            _removable(box, "goals", index).prop(goal, "target", text="")
            if goal.target:
                draw_form(box, goal, *shape_fields(goal), "wait", "then")
        layout.operator("crowd.add_edit_row", text="Goal", icon="ADD").rows = "goals"


def _draw_look(layout: UILayout, edit: CrowdEdit) -> None:
    for index, each in enumerate(edit.colors):
        column = layout.column(align=True)
        row = _removable(column, "colors", index)
        row.prop(each, "part", text="")
        row.prop(each, "color", text="")
        if each.part == "MATERIAL":
            column.prop(each, "material", text="")
    for index, part in enumerate(edit.parts):
        row = _removable(layout, "parts", index)
        row.prop(part, "worn", text="")
        row.prop(part, "object", text="")
    row = layout.row(align=True)
    row.operator("crowd.add_edit_row", text="Color", icon="ADD").rows = "colors"
    row.operator("crowd.add_edit_row", text="Part", icon="ADD").rows = "parts"


def _removable(layout: UILayout, rows: str, index: int) -> Any:
    """Draw a button that removes an item of an edit, and return the row before it."""
    whole = layout.row(align=True)
    row = whole.row(align=True)
    remove = whole.operator("crowd.remove_edit_row", text="", icon="X", emboss=False)
    remove.rows, remove.index = rows, index
    return row


def _draw_update(layout: UILayout, context: Any) -> None:
    """Draw whether the bake shows all edits, or the button that updates it."""
    crowd = settings_of(context.scene)
    if not (crowd.last_bake.fingerprint and (crowd.edits or crowd.last_bake.signatures)):
        return
    baked, now = parts_in(crowd.last_bake.fingerprint), parts_in(settled_fingerprint(context.scene))
    if baked[2] == now[2]:
        layout.label(text="The bake shows all edits", icon="CHECKMARK")
    elif baked[0] != now[0]:
        draw_paragraph(layout, context, "Settings have changed. Bake to see the edits", "INFO")
    else:
        row = layout.row()
        row.scale_y = 1.5
        row.operator("crowd.update_edits", icon="FILE_REFRESH", depress=True)


class CROWD_PT_kept(CrowdTab, Panel):
    bl_label = "Freeze and Protect"
    bl_parent_id = "CROWD_PT_edits"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        crowd, has_selection = settings_of(context.scene), bool(selected_ids(context))
        column = layout.column(align=True)
        row = column.row(align=True)
        row.active = has_selection
        row.operator("crowd.freeze_agents", icon="FREEZE")
        row.operator("crowd.unfreeze_agents")
        if people := active_population(context.scene):
            column.operator("crowd.freeze_population", text=f"Freeze All of {people.name}")
        column = layout.column(align=True)
        for index, group in enumerate(crowd.frozen):
            row = column.row(align=True)
            row.prop(group, "name", text="", emboss=False, icon="FREEZE")
            for name, icon in _FROZEN_BUTTONS.items():
                row.operator(f"crowd.{name}", text="", icon=icon, emboss=False).index = index
        row = layout.row()
        row.active = has_selection
        row.operator("crowd.protect_rig", text="Protect Rig", icon="LOCKED")
        column = layout.column(align=True)
        for each in crowd.protected:
            row, is_there = column.row(align=True), bool(each.rig and each.rig.users_collection)
            name = each.rig.name if is_there else f"Agent {each.agent_id} (deleted)"
            row.label(text=name, icon="LOCKED" if is_there else "ERROR")
            free = row.operator("crowd.unprotect_rig", text="", icon="X", emboss=False)
            free.agent_id = each.agent_id


CLASSES = (CROWD_UL_edits, CROWD_PT_edits, CROWD_PT_kept)
