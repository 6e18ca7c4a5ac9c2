"""Defines the operator that renumbers a shot."""

from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Operator

from ..authoring.shifting import shift_shot
from ..properties.options import ANY_FRAME
from .base import Status, enter_object_mode, is_idle, refuses_errors

USUAL_START = 1001


class CROWD_OT_shift_shot(Operator):
    """Renumber the frame range, every frame in the crowd's settings, and the bake"""

    bl_idname = "crowd.shift_shot"
    bl_label = "Shift Shot"
    bl_options = {"REGISTER", "UNDO"}

    frames: IntProperty(
        name="Frames", description="By which the shot moves later", default=1000, **ANY_FRAME
    )
    animation: BoolProperty(
        name="Keys and Markers",
        description="Move your own animation and markers too, so that they stay in step",
        default=True,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_idle(cls)

    def invoke(self: Any, context: Any, event: Event) -> Status:
        self.frames = USUAL_START - context.scene.frame_start or self.frames
        return context.window_manager.invoke_props_dialog(self)

    @refuses_errors
    def execute(self: Any, context: Any) -> Status:
        enter_object_mode(context)
        scene = context.scene
        stayed = shift_shot(scene, self.frames, self.animation)
        _show_range(context)
        done = f"The shot now runs from frame {scene.frame_start} to {scene.frame_end}"
        if stayed and self.animation:
            more = f" and {len(stayed) - 1} more" * (len(stayed) > 1)
            cure = "It is linked, or follows the frame number. Move it by hand"
            self.report(
                {"WARNING"}, f"{done}, but not the animation of '{stayed[0]}'{more}. {cure}"
            )
        else:
            self.report({"INFO"}, done)
        return {"FINISHED"}


def _show_range(context: Any) -> None:
    """Scroll the window's timelines to the frame range, which a shift takes out of their view."""
    for area in context.screen.areas if context.screen and not bpy.app.background else ():
        if area.ui_type in ("TIMELINE", "DOPESHEET"):
            region = next(each for each in area.regions if each.type == "WINDOW")
            with context.temp_override(area=area, region=region):
                bpy.ops.anim.scene_range_frame()


CLASSES = (CROWD_OT_shift_shot,)
