"""What operators share on their way in and out."""

from typing import Any

import bpy
from bpy.types import Operator

from ...api import CrowdError


class SceneEdit:
    bl_options: Any = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.scene.is_editable


def enter_object_mode(context: Any) -> None:
    """Edits reach the mesh only then, and other modes have undo steps that hold no objects."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def refuse(operator: Operator, error: CrowdError) -> set[Any]:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}
