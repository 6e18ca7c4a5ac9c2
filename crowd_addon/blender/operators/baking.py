"""Defines the operators that bake, cancel a bake, and clear one."""

from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ... import api
from ...core.errors import counted
from .. import workflow
from ..access.redraw import redraw_sidebars
from ..background import bake_job, live_preview
from ..background.bake_job import BakeJob
from ..extract.references import has_custom_behavior
from ..properties.edit import named
from ..properties.settings import settings_of
from ..session import tampering
from .base import Status, allows, enter_object_mode, is_idle, refuse, refuses_errors

_TICK = 0.05  # seconds


def _announce(operator: Operator, recording: api.Recording, promoted: list[int]) -> Status:
    """Report a finished bake's summary and warnings, and stop the preview."""
    live_preview.switch.stop()  # its figures would stand inside the baked agents
    if promoted:
        operator.report({"INFO"}, f"Promoted {named(promoted)}")
        return {"FINISHED"}
    warnings, summary = recording.report.warnings, workflow.summary_of(recording)
    for warning in warnings:
        operator.report({"WARNING"}, str(warning))
    if warnings:
        operator.report({"WARNING"}, f"{summary}. See the Crowd tab's warnings")
    else:
        operator.report({"INFO"}, summary)
    return {"FINISHED"}


class Baking:
    """Lets an operator bake: at once from a script, and as a background job from a click."""

    def promoted(self, context: Context) -> list[int]:
        """Return the ids of the agents to add rigs for. With none, everything is baked anew."""
        return []

    @refuses_errors
    def execute(self: Any, context: Any) -> Status:
        enter_object_mode(context)
        promoted = self.promoted(context)
        recording = workflow.bake(context.scene, promoted=promoted)
        tampering.watch(context.scene)
        return _announce(self, recording, promoted)

    def invoke(self: Any, context: Any, event: Event) -> Status:
        # A custom behavior is a function that only this process has.
        if bpy.app.background or has_custom_behavior(settings_of(context.scene)):
            return self.execute(context)
        enter_object_mode(context)
        try:
            self._promoted = self.promoted(context)
            self._job = BakeJob(context.scene, self._promoted)
        except api.CrowdError as error:
            return refuse(self, error)
        self._shown = ("", 0.0)
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Context, event: Event) -> Status:
        is_over = BakeJob.running != self._job
        if is_over or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Bake cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"} if self._job.is_writing else {"PASS_THROUGH"}
        try:
            recording = self._job.advance()
        except Exception as error:
            self.cancel(context)
            if isinstance(error, api.CrowdError):
                return refuse(self, error)
            raise
        if recording is not None:
            self.cancel(context)
            return _announce(self, recording, self._promoted)
        shown = (self._job.status, round(self._job.fraction, 2))
        if shown != self._shown:  # a redraw takes time from the simulation
            self._shown = shown
            _redraw(context)
        return {"PASS_THROUGH"}

    def cancel(self: Any, context: Any) -> None:
        """Stop the job and its timer.

        Blender calls this too, when the window closes or another file is opened.
        """
        self._job.close()
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)


class CROWD_OT_bake(Baking, Operator):
    """Simulate the scene's frame range, and replace the last bake with animated characters"""

    bl_idname = "crowd.bake"
    bl_label = "Bake Crowd"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_idle(cls)


def _redraw(context: Context) -> None:
    redraw_sidebars()
    if context.workspace is not None:
        context.workspace.status_text_set_internal(None)  # the only way to repaint the status bar


class CROWD_OT_cancel_bake(Operator):
    """Stop baking, and keep the last bake"""

    bl_idname = "crowd.cancel_bake"
    bl_label = "Cancel Bake"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allows(cls, BakeJob.running is not None, "No bake is running")

    def execute(self, context: Context) -> Status:
        bake_job.cancel()
        return {"FINISHED"}


class CROWD_OT_clear(Operator):
    """Remove the baked agents, and keep the settings"""

    bl_idname = "crowd.clear"
    bl_label = "Clear"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_idle(cls)

    @refuses_errors
    def execute(self, context: Any) -> Status:
        enter_object_mode(context)
        removed = workflow.clear(context.scene)
        self.report({"INFO"}, f"Removed {counted(removed, 'agent')}")
        return {"FINISHED"}


CLASSES = (CROWD_OT_bake, CROWD_OT_cancel_bake, CROWD_OT_clear)
