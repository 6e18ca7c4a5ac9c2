"""Defines the operators that switch the overlay and the inspector, and go to warnings."""

from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Operator

from ..background import inspector, live_survey
from ..last_bake import roster
from ..last_bake.selection import go_to
from ..properties.edit import readable_ids
from ..properties.settings import settings_of
from .base import Status, allows, enter_object_mode


class CROWD_OT_toggle_overlay(Operator):
    """Show where the selected population can walk, and which routes it would take"""

    bl_idname = "crowd.toggle_overlay"
    bl_label = "Show Walkable Area"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allows(cls, not bpy.app.background, "There is no viewport in background mode")

    def execute(self, context: Context) -> Status:
        live_survey.switch.toggle()
        return {"FINISHED"}


class CROWD_OT_refresh_overlay(Operator):
    """Read the scene again for the walkable area and the routes"""

    bl_idname = "crowd.refresh_overlay"
    bl_label = "Refresh"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allows(cls, live_survey.switch.work is not None, "The walkable area is not shown")

    def execute(self, context: Context) -> Status:
        if watch := live_survey.switch.work:
            watch.is_requested = True
        return {"FINISHED"}


class CROWD_OT_toggle_inspector(Operator):
    """Show what the selected agent sees, wants and plans at the current frame"""

    bl_idname = "crowd.toggle_inspector"
    bl_label = "Inspect Selected Agent"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allows(
            cls, not bpy.app.background, "There is no viewport in background mode. Use api.inspect"
        )

    def execute(self, context: Context) -> Status:
        inspector.switch.toggle()
        return {"FINISHED"}


class _Showing:
    """Lets an operator select the agents of a warning or finding, and go to its frame."""

    bl_options: Any = {"UNDO"}
    rows: str

    def execute(self: Any, context: Any) -> Status:
        rows = getattr(settings_of(context.scene).last_bake, self.rows)
        if self.index >= len(rows):
            return {"CANCELLED"}
        enter_object_mode(context)
        go_to(context, sorted(readable_ids(rows[self.index])), rows[self.index].frame)
        if roster.selected_count(context.scene):
            self.report({"INFO"}, "The instances are selected, and the 3D cursor is on the first")
        elif not context.selected_objects:
            self.report({"INFO"}, "These agents are hidden, or are not in the shot at this frame")
        return {"FINISHED"}


class CROWD_OT_show_warning(_Showing, Operator):
    """Select the agents that this warning names, and go to the frame at which it happened"""

    bl_idname = "crowd.show_warning"
    bl_label = "Show Agents"
    rows = "warnings"

    index: IntProperty(name="Index", description="Of the warning", min=0)


class CROWD_OT_show_finding(_Showing, Operator):
    """Select the agents of this finding, and go to the frame at which it is worst"""

    bl_idname = "crowd.show_finding"
    bl_label = "Show Finding"
    rows = "findings"

    index: IntProperty(name="Index", description="Of the finding", min=0)


CLASSES = (
    CROWD_OT_toggle_overlay,
    CROWD_OT_refresh_overlay,
    CROWD_OT_toggle_inspector,
    CROWD_OT_show_warning,
    CROWD_OT_show_finding,
)
