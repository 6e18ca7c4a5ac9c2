"""Provides the polls, mixins and error reporting that operators share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Operator

from ...api import CrowdError
from ..background.job import Job
from ..last_bake.selection import selected_ids
from ..properties.settings import active_population

# What an operator returns.
Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


def allows(operator: Any, is_met: object, otherwise: str) -> bool:
    """Return whether a poll's condition is met, and if not, set the tooltip that says why."""
    if not is_met:
        operator.poll_message_set(otherwise)
    return bool(is_met)


def is_idle(operator: Any) -> bool:
    """Tell a poll whether no bake, update or export is running."""
    return allows(operator, Job.running is None, "A bake, an update or an export is running")


def is_local(operator: Any, context: Any) -> bool:
    """Tell a poll whether the scene is editable, as a linked one is not."""
    return allows(operator, context.scene.is_editable, "The scene is linked. Make it local")


def can_edit(operator: Any, context: Context) -> bool:
    return is_idle(operator) and is_local(operator, context)


def has_population(operator: Any, context: Context) -> bool:
    people, otherwise = active_population(context.scene), "There is no population. Add one first"
    return is_local(operator, context) and allows(operator, people is not None, otherwise)


def refuses_errors(execute: Callable[[Any, Any], Status]) -> Callable[[Any, Any], Status]:
    """Make an operator's `execute` report a CrowdError to the user, and cancel."""

    @wraps(execute)
    def guarded(operator: Operator, context: Context) -> Status:
        try:
            return execute(operator, context)
        except CrowdError as error:
            return refuse(operator, error)

    return guarded


def _tags_scene(execute: Callable[[Any, Any], Status]) -> Callable[[Any, Any], Status]:
    @wraps(execute)
    def tagging(operator: Operator, context: Any) -> Status:
        if "FINISHED" in (status := execute(operator, context)):
            context.scene.update_tag()
        return status

    return tagging


class SceneEdit:
    """Makes an operator undoable, and available only in an editable scene.

    It also tags the scene, since Blender tells no handler of settings that Python has changed.
    """

    bl_options: Any = {"UNDO"}

    def __init_subclass__(cls: Any) -> None:
        if "execute" in vars(cls):
            cls.execute = _tags_scene(cls.execute)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_local(cls, context)


class PopulationEdit(SceneEdit):
    """Makes an edit of the scene available only with an active population."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_population(cls, context)


class Performing:
    """Runs an operator's `perform` in Object Mode, and reports its result or its error."""

    bl_options: Any = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return can_edit(cls, context)

    @refuses_errors
    def execute(self: Any, context: Context) -> Status:
        enter_object_mode(context)
        self.report({"INFO"}, self.perform(context))
        return {"FINISHED"}


class AgentEdit(Performing):
    """Lets an operator work on one agent by its id, or else on the selected ones."""

    agent_id: IntProperty(
        name="Agent",
        description="Its id. With -1, the selected rigs and instances",
        default=-1,
        min=-1,
        options={"SKIP_SAVE"},
    )

    def chosen(self, context: Context) -> list[int]:
        """Return the ids of the agents to work on, and refuse if there are none."""
        if not (ids := [self.agent_id] if self.agent_id >= 0 else selected_ids(context)):
            raise CrowdError("No agent is selected. Click rigs, or use Pick or Box for instances")
        return ids


def enter_object_mode(context: Context) -> None:
    """Switch to Object Mode.

    Edits reach a mesh only then, and other modes have undo steps that hold no objects.
    """
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def refuse(operator: Operator, error: CrowdError) -> Status:
    """Report an error to the user, and return the status that cancels the operator."""
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}
