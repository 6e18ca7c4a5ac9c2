"""The switches of the overlay and the inspector, and finding the agents that a warning names."""

from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty
from bpy.types import Operator

from .. import inspector, surveying
from ..bake import instances
from ..properties.settings import settings_of
from ..selection import select_agents
from ..sidebar import redraw_viewports
from .manners import enter_object_mode


class CROWD_OT_toggle_overlay(Operator):
    """Show where the selected population can walk, and which routes it would take"""

    bl_idname = "crowd.toggle_overlay"
    bl_label = "Show Walkable Area"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("There is no viewport in background mode")
        return not bpy.app.background

    def execute(self, context: Any) -> set[Any]:
        if surveying.watch():
            surveying.stop()
        else:
            surveying.start()
        redraw_viewports()
        return {"FINISHED"}


class CROWD_OT_refresh_overlay(Operator):
    """Read the scene again for the walkable area and the routes"""

    bl_idname = "crowd.refresh_overlay"
    bl_label = "Refresh"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return surveying.watch() is not None

    def execute(self, context: Any) -> set[Any]:
        if watch := surveying.watch():
            watch.is_requested = True
        return {"FINISHED"}


class CROWD_OT_toggle_inspector(Operator):
    """Show what the selected agent sees, wants and plans at the current frame"""

    bl_idname = "crowd.toggle_inspector"
    bl_label = "Inspect Selected Agent"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("There is no viewport in background mode. Use api.inspect")
        return not bpy.app.background

    def execute(self, context: Any) -> set[Any]:
        if inspector.probe():
            inspector.stop()
        else:
            inspector.start()
        redraw_viewports()
        return {"FINISHED"}


class CROWD_OT_show_warning(Operator):
    """Select the agents that this warning names, and go to the frame at which it happened"""

    bl_idname = "crowd.show_warning"
    bl_label = "Show Agents"
    bl_options = {"UNDO"}

    index: IntProperty(name="Index", min=0)

    def execute(self, context: Any) -> set[Any]:
        warnings = settings_of(context.scene).last_bake.warnings
        if self.index >= len(warnings):
            return {"CANCELLED"}
        ids = set(map(int, warnings[self.index].agents.split()))
        enter_object_mode(context)
        context.scene.frame_set(min(warnings[self.index].frame, context.scene.frame_end))
        select_agents(context, sorted(ids))
        if pinned := instances.selected_count(context.scene):
            shown, bodies = instances.shown_agents(context.scene, context.evaluated_depsgraph_get())
            # A pin is hard to find among thousands, but a view can be centered on the cursor.
            for body in bodies[np.isin(shown, list(ids))][:1]:
                context.scene.cursor.location = body[0].tolist()
            self.report({"INFO"}, "Instanced agents are pinned, and the 3D cursor is on the first")
        if not (context.selected_objects or pinned):
            self.report({"INFO"}, "These agents are hidden, or are not in the shot at this frame")
        return {"FINISHED"}


CLASSES = (
    CROWD_OT_toggle_overlay,
    CROWD_OT_refresh_overlay,
    CROWD_OT_toggle_inspector,
    CROWD_OT_show_warning,
)
