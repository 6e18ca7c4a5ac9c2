"""Defines the operators that add, switch and remove edits, and update the bake with them."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Object, Operator, OperatorProperties, Scene

from ...api import CrowdError, Recording
from .. import workflow
from ..authoring import add_edits
from ..background.bake_job import updating
from ..background.job import Job, Steps
from ..last_bake.selection import select_agents, selected_ids
from ..properties.edit import KINDS, CrowdEdit, active_edit, ids_of, named, shown_ids
from ..properties.rows import remove_active
from ..properties.settings import settings_of
from ..session import staleness
from .background import InBackground
from .base import AgentEdit, Status, allows, can_edit, enter_object_mode, refuses_errors
from .rows import remove_row

_ROWS: list[Any] = [
    ("colors", "Color", "Give a part or a material a color"),
    ("parts", "Part", "Put on or take off an object of the character"),
    ("goals", "Goal", "Add a place to go to, after the others"),
]


def _update(context: Any, select: Sequence[int] = ()) -> None:
    """Update the bake with the edits at once, and then select these or the same agents."""
    selected = select or selected_ids(context)
    workflow.update(context.scene)
    if selected:
        select_agents(context, selected)


def _is_clicked(operator: Operator) -> bool:
    """Tell whether an operator was called from a window, which must not wait for it."""
    return operator.options.is_invoke and not bpy.app.background


class _Updating(InBackground):
    """Lets an operator update the bake after a change, which stands even if the update does not."""

    def update_bake(self: Any, context: Any, select: Sequence[int] = ()) -> Status:
        """Update any bake with the edits, and only warn if that fails."""
        staleness.forget()
        scene = context.scene
        if settings_of(scene).last_bake.fingerprint:
            try:
                if _is_clicked(self):
                    return self.run(context, Job("Update", scene, updating(scene, select)))
                _update(context, select)
            except CrowdError as error:
                self.report({"WARNING"}, str(error))
        return {"FINISHED"}

    def give_up(self: Any, job: Job[Any], error: CrowdError | None) -> Status:
        if job.is_undone:  # another undo step would drop those that can be redone
            return {"CANCELLED"}
        self.report({"WARNING"}, str(error or "Update cancelled. Click Update to see the edits"))
        return {"FINISHED"}


class _OnActiveEdit(_Updating):
    """Runs an operator's `change` on the active edit, and then updates the bake."""

    bl_options: Any = {"UNDO"}

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        return can_edit(cls, context) and allows(
            cls,
            active_edit(context.scene) is not None,
            "There is no edit. Select agents, and add one",
        )

    @refuses_errors
    def execute(self: Any, context: Any) -> Status:
        enter_object_mode(context)
        self.change(context, active_edit(context.scene))
        return self.update_bake(context)


class _Hiding(_Updating):
    def hide(self: Any, context: Any) -> Status:
        """Add an edit that hides the chosen agents, and take them out of the bake at once."""
        ids = ids_of(add_edits.add_edit(context, "HIDE", self.chosen(context)))
        workflow.hide(context.scene, ids)
        self.report({"INFO"}, f"Hid {named(ids)}")
        has_partners = workflow.have_partners(context.scene, ids)
        return self.update_bake(context) if has_partners else {"FINISHED"}


class CROWD_OT_hide_agent(_Hiding, AgentEdit, Operator):
    """Take the selected agents out of the shot, in later bakes too"""

    bl_idname = "crowd.hide_agent"
    bl_label = "Hide"

    @refuses_errors
    def execute(self, context: Context) -> Status:
        enter_object_mode(context)
        return self.hide(context)


class CROWD_OT_add_edit(_Hiding, AgentEdit, Operator):
    """Change the selected agents, in later bakes too. Nobody else changes"""

    bl_idname = "crowd.add_edit"
    bl_label = "Add Edit"

    kind: EnumProperty(name="Kind", description="What the edit changes", items=KINDS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next(text for kind, _, text, *_ in KINDS if kind == properties.kind)

    @refuses_errors
    def execute(self, context: Any) -> Status:
        enter_object_mode(context)
        if self.kind == "HIDE":
            return self.hide(context)
        is_area = self.kind == "THIN" and self.agent_id < 0 and not selected_ids(context)
        ids, known = [] if is_area else self.chosen(context), set(context.scene.objects)
        if self.kind == "PATH":
            edits = add_edits.add_paths(context, ids)
        else:
            edits = [add_edits.add_edit(context, self.kind, ids)]
        edit = edits[-1]
        if added := [each.target for each in edits if each.target and each.target not in known]:
            _select_only(context, added)
            how = "Drag its points in Edit Mode" if self.kind == "PATH" else "Move and turn it"
            self.report({"INFO"}, f"Added '{edit.target.name}'. {how}, and click Update")
            return {"FINISHED"}
        self.report({"INFO"}, f"Added '{edit.name}'")
        if self.kind == "DUPLICATE":
            return self.update_bake(context, shown_ids(edit))
        return self.update_bake(context) if _has_effect(edit) else {"FINISHED"}


def _select_only(context: Any, objects: list[Object]) -> None:
    """Select these objects, and no agent."""
    context.view_layer.update()
    select_agents(context, ())
    for each in (x for x in objects if x.visible_get()):
        each.select_set(True)
        context.view_layer.objects.active = each


def _has_effect(edit: CrowdEdit) -> bool:
    """Tell whether a new edit has the settings that it needs to change anything."""
    given = {"MOVE": any(edit.offset), "TURN": edit.angle, "RETIME": False, "LOOK_AT": edit.target}
    given |= {"PATH": edit.target, "PIN": edit.target, "THIN": edit.target or edit.agents}
    return bool(given.get(edit.kind, all(goal.target for goal in edit.goals)))


class CROWD_OT_update_edits(InBackground, Operator):
    """Show the edits in the bake. Only the edited agents are written again"""

    bl_idname = "crowd.update_edits"
    bl_label = "Update"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return can_edit(cls, context) and allows(
            cls, settings_of(context.scene).last_bake.fingerprint, "There is no bake yet"
        )

    @refuses_errors
    def execute(self, context: Any) -> Status:
        enter_object_mode(context)
        if _is_clicked(self):
            return self.run(context, Job("Update", context.scene, updating(context.scene)))
        _update(context)
        return {"FINISHED"}


class CROWD_OT_toggle_edit(_OnActiveEdit, Operator):
    """Switch this edit off or on, and update the bake"""

    bl_idname = "crowd.toggle_edit"
    bl_label = "Toggle Edit"

    index: IntProperty(name="Index", description="Of the edit in the list", min=0)

    def change(self, context: Context, _active: Any) -> None:
        edits = settings_of(context.scene).edits
        if self.index >= len(edits):
            raise CrowdError(f"There is no edit {self.index}. Count from 0 to {len(edits) - 1}")
        edits[self.index].enabled = not edits[self.index].enabled


class CROWD_OT_remove_edit(_OnActiveEdit, Operator):
    """Remove the selected edit. Its agents are again as they were"""

    bl_idname = "crowd.remove_edit"
    bl_label = "Remove Edit"

    def change(self, context: Context, _active: Any) -> None:
        remove_active(settings_of(context.scene), "edit")


class CROWD_OT_assign_edit(_OnActiveEdit, Operator):
    """Give this edit to the selected agents, in place of those that it has"""

    bl_idname = "crowd.assign_edit"
    bl_label = "Assign"

    def change(self, context: Any, edit: CrowdEdit) -> None:
        if not (ids := selected_ids(context)):
            raise CrowdError("No agent is selected. Select those who are to have the edit")
        add_edits.assign(context.scene, edit, ids)


class CROWD_OT_select_edit(_OnActiveEdit, Operator):
    """Select this edit's agents"""

    bl_idname = "crowd.select_edit"
    bl_label = "Select"

    def execute(self, context: Context) -> Status:
        enter_object_mode(context)
        crowd = settings_of(context.scene)
        crowd.active_edit = crowd.active_edit  # which selects them
        return {"FINISHED"}


class CROWD_OT_move_edit_to_cursor(_OnActiveEdit, Operator):
    """Set the offset so that the agents are at the 3D cursor at the current frame"""

    bl_idname = "crowd.move_edit_to_cursor"
    bl_label = "To 3D Cursor"

    @refuses_errors
    def execute(self, context: Any) -> Status:
        enter_object_mode(context)
        scene = context.scene
        if _is_clicked(self):
            return self.run(context, Job("Update", scene, _moving_to_cursor(scene)))
        _update(context)  # it measures from where the offset has put them
        add_edits.move_to_cursor(context, active_edit(scene))
        return self.update_bake(context)


def _moving_to_cursor(scene: Scene) -> Steps[Recording]:
    """Update the bake, move the active edit's agents to the 3D cursor, and update it again."""
    index = settings_of(scene).active_edit
    yield from updating(scene)
    if bpy.context.scene != scene or settings_of(scene).active_edit != index:
        raise CrowdError("Another edit or scene was selected meanwhile. Click To 3D Cursor again")
    add_edits.move_to_cursor(bpy.context, active_edit(scene))
    return (yield from updating(scene))


class CROWD_OT_add_edit_row(_OnActiveEdit, Operator):
    """Add a color, a part or a goal to the edit"""

    bl_idname = "crowd.add_edit_row"
    bl_label = "Add"

    rows: EnumProperty(name="List", description="That is added to", items=_ROWS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return next(text for name, _, text in _ROWS if name == properties.rows)

    @refuses_errors
    def execute(self, context: Any) -> Status:
        add_edits.add_row(context.scene, active_edit(context.scene), self.rows)
        return {"FINISHED"}


class CROWD_OT_remove_edit_row(_OnActiveEdit, Operator):
    """Remove this from the edit"""

    bl_idname = "crowd.remove_edit_row"
    bl_label = "Remove"

    rows: EnumProperty(name="List", description="That it is in", items=_ROWS)
    index: IntProperty(name="Index", description="Its place in that list", min=0)

    def execute(self, context: Any) -> Status:
        return remove_row(getattr(active_edit(context.scene), self.rows), self.index)


CLASSES = (
    CROWD_OT_hide_agent,
    CROWD_OT_add_edit,
    CROWD_OT_update_edits,
    CROWD_OT_toggle_edit,
    CROWD_OT_remove_edit,
    CROWD_OT_assign_edit,
    CROWD_OT_select_edit,
    CROWD_OT_move_edit_to_cursor,
    CROWD_OT_add_edit_row,
    CROWD_OT_remove_edit_row,
)
