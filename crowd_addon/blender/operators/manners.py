"""What operators share on their way in and out."""

from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Operator

from ...api import CrowdError
from ..job import BakeJob
from ..selection import selected_ids


class SceneEdit:
    bl_options: Any = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.scene.is_editable


class Performing:
    """For an operator whose `perform` does the work, and says what it did."""

    bl_options: Any = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return can_edit(cls, context)

    def execute(self: Any, context: Any) -> set[Any]:
        enter_object_mode(context)
        try:
            self.report({"INFO"}, self.perform(context))
        except CrowdError as error:
            return refuse(self, error)
        return {"FINISHED"}


class AgentEdit(Performing):
    """For an operator that works on one agent by its id, or else on the selected ones."""

    agent_id: IntProperty(
        name="Agent",
        description="Its id. With -1, the selected rigs and the pinned instances",
        default=-1,
        min=-1,
        options={"SKIP_SAVE"},
    )

    def chosen(self, context: Any) -> list[int]:
        if not (ids := [self.agent_id] if self.agent_id >= 0 else selected_ids(context)):
            raise CrowdError("No agent is selected. Select rigs, or pin instances with Pick or Box")
        return ids


def can_edit(operator: Any, context: Any) -> bool:
    is_busy = BakeJob.running is not None
    operator.poll_message_set("A bake is running" if is_busy else "The scene is linked")
    return context.scene.is_editable and not is_busy


def enter_object_mode(context: Any) -> None:
    """Edits reach the mesh only then, and other modes have undo steps that hold no objects."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def refuse(operator: Operator, error: CrowdError) -> set[Any]:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}
