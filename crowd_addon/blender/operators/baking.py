"""Defines the operators that bake, cancel a bake, and clear one."""

from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ... import api
from ...core.errors import counted
from .. import workflow
from ..background import job, live_preview
from ..background.bake_job import BakeJob
from ..background.job import Job
from ..properties.edit import named
from ..session import tampering
from .background import InBackground
from .base import Status, allows, enter_object_mode, is_idle, refuse, refuses_errors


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


class Baking(InBackground):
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
        if bpy.app.background:
            return self.execute(context)
        enter_object_mode(context)
        try:
            self._promoted = self.promoted(context)
            return self.run(context, BakeJob(context.scene, self._promoted))
        except api.CrowdError as error:
            return refuse(self, error)

    def conclude(self: Any, context: Context, result: api.Recording) -> Status:
        if context.scene is not None:
            tampering.watch(context.scene)
        return _announce(self, result, self._promoted)


class CROWD_OT_bake(Baking, Operator):
    """Simulate the scene's frame range, and replace the last bake with animated characters"""

    bl_idname = "crowd.bake"
    bl_label = "Bake Crowd"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_idle(cls)


class CROWD_OT_cancel_bake(Operator):
    """Stop the bake, update or export. The last bake and any file stay as they were"""

    bl_idname = "crowd.cancel_bake"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allows(cls, Job.running is not None, "No bake, update or export is running")

    def execute(self, context: Context) -> Status:
        job.cancel()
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
