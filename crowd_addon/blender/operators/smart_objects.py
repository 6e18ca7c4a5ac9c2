"""Defines the operators that add, remove and copy smart objects."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Object, Operator

from ..access.tag import is_baked
from ..authoring.furniture import crossing_over, table_with_chairs
from ..properties.rows import copy_settings
from ..properties.settings import CrowdSettings, settings_of, stamp
from ..properties.smart_object import KINDS
from .base import SceneEdit, Status, allows, refuses_errors
from .rows import remove_active_row


def _selected(context: Context) -> list[Object]:
    """Return the user's selected objects, without children whose parent is selected too."""
    chosen = {member for member in context.selected_objects if not is_baked(member)}
    parts = {child for member in chosen for child in member.children_recursive}
    return sorted(chosen - parts, key=lambda member: member.name)


def _row_for(crowd: CrowdSettings, member: Object) -> int:
    """Return the index of an object's row among the smart objects, adding one if needed."""
    for index, row in enumerate(crowd.objects):
        if row.target == member:
            return index
    crowd.objects.add().target = member
    return len(crowd.objects) - 1


class _OnActiveObject(SceneEdit):
    @classmethod
    def poll(cls, context: Context) -> bool:
        crowd = settings_of(context.scene)
        return super().poll(context) and allows(
            cls, crowd.active_object < len(crowd.objects), "There is no smart object. Add one first"
        )


class CROWD_OT_add_smart_object(SceneEdit, Operator):
    """Give the selected objects a meaning for agents"""

    bl_idname = "crowd.add_smart_object"
    bl_label = "Add Smart Object"

    kind: EnumProperty(name="Kind", description="What agents do with it", items=KINDS)

    @refuses_errors
    def execute(self, context: Any) -> Status:
        scene, crowd = context.scene, settings_of(context.scene)
        stamp(crowd)
        listed = {row.target for row in crowd.objects}
        chosen = [each for each in _selected(context) if each not in listed]
        if self.kind == "CROSSING":
            chosen = [crossing_over(scene, each) for each in chosen]
        added: list[tuple[Object | None, str]] = [(each, self.kind) for each in chosen]
        if self.kind == "TABLE" and not chosen:
            table, *chairs = table_with_chairs(scene)
            added = [*((each, "SEAT") for each in chairs), (table, "TABLE")]
        for member, kind in added or [(None, self.kind)]:
            row = crowd.objects.add()
            row.target, row.kind = member, kind
        crowd.active_object = len(crowd.objects) - 1
        return {"FINISHED"}


class CROWD_OT_remove_smart_object(_OnActiveObject, Operator):
    """Take the selected row off the list. Its object stays in the scene"""

    bl_idname = "crowd.remove_smart_object"
    bl_label = "Remove Smart Object"

    def execute(self, context: Context) -> Status:
        return remove_active_row(settings_of(context.scene), "object")


class CROWD_OT_copy_smart_object(_OnActiveObject, Operator):
    """Give the objects that are selected in the viewport the settings of this row"""

    bl_idname = "crowd.copy_smart_object"
    bl_label = "Copy to Selected"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and allows(
            cls, context.selected_objects, "Select the objects that should be like this one"
        )

    def execute(self, context: Context) -> Status:
        crowd = settings_of(context.scene)
        for member in _selected(context):
            index = _row_for(crowd, member)  # first, as adding a row moves the others
            source = crowd.objects[crowd.active_object]
            copy_settings(source, crowd.objects[index], but={"target", "target_name"})
        return {"FINISHED"}


CLASSES = (CROWD_OT_add_smart_object, CROWD_OT_remove_smart_object, CROWD_OT_copy_smart_object)
