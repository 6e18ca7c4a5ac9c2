"""Defines the operators that keep people off ground, and that open a blocked way."""

from typing import Any

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, Operator

from ...core.errors import CrowdError
from ..access.tag import is_baked
from ..authoring.doorways import make_door
from ..extract.inputs import inputs_of
from ..properties.rows import add_row
from ..properties.settings import settings_of
from ..properties.surface import USES
from .base import SceneEdit, Status, refuses_errors
from .rows import remove_row


def _set_use(context: Context, member: Object, use: str) -> None:
    """Give a whole object a use, in the row that it has or in a new one."""
    crowd = settings_of(context.scene)
    own = [row for row in crowd.surfaces if row.target == member and not row.material]
    (own[0] if own else add_row(crowd.surfaces, target=member)).use = use


class CROWD_OT_add_surface(SceneEdit, Operator):
    """Say what the selected objects are to people. With none selected, add an empty row"""

    bl_idname = "crowd.add_surface"
    bl_label = "Mark Selected"

    use: EnumProperty(name="Use", description="What they are to people", items=USES)

    def execute(self, context: Any) -> Status:
        crowd, ground = settings_of(context.scene), inputs_of(context.scene).ground
        chosen = [member for member in context.selected_objects if not is_baked(member)]
        for member in chosen:
            _set_use(context, member, self.use)
            is_missing = self.use != "IGNORE" and member not in ground
            is_open = crowd.ground and crowd.ground.is_editable
            if is_missing and is_open and member not in set(crowd.ground.all_objects):
                crowd.ground.objects.link(member)
        if not chosen:
            add_row(crowd.surfaces, use=self.use)
        return {"FINISHED"}


class CROWD_OT_remove_surface(SceneEdit, Operator):
    """Remove this row. Its object stays in the scene"""

    bl_idname = "crowd.remove_surface"
    bl_label = "Remove Surface"

    index: IntProperty(name="Index", description="Of the row in the list", min=0)

    def execute(self, context: Context) -> Status:
        return remove_row(settings_of(context.scene).surfaces, self.index)


class _OpeningAWay(SceneEdit):
    """Runs an operator's `open` on the object that a warning names."""

    def open(self, context: Context, member: Object) -> None:
        raise NotImplementedError

    @refuses_errors
    def execute(self: Any, context: Any) -> Status:
        inputs = inputs_of(context.scene)
        members = [x for x in inputs.ground | inputs.obstacles if x.name == self.name]
        if not members:
            raise CrowdError(f"'{self.name}' is no longer part of the set. Bake again")
        self.open(context, members[0])
        for warning in settings_of(context.scene).last_bake.warnings:
            if warning.blocker == self.name:
                warning.blocker = ""
        return {"FINISHED"}


class CROWD_OT_make_door(_OpeningAWay, Operator):
    """Make the object that is in the way a door, with the like leaves beside it. Then bake again"""

    bl_idname = "crowd.make_door"
    bl_label = "Make It a Door"

    name: StringProperty(name="Name", description="Of the object")

    def open(self, context: Any, member: Object) -> None:
        make_door(context.scene, member)


class CROWD_OT_ignore_object(_OpeningAWay, Operator):
    """Let agents pass through the object that is in the way. Then bake again"""

    bl_idname = "crowd.ignore_object"
    bl_label = "Ignore It"

    name: StringProperty(name="Name", description="Of the object")

    def open(self, context: Context, member: Object) -> None:
        _set_use(context, member, "IGNORE")


CLASSES = (
    CROWD_OT_add_surface,
    CROWD_OT_remove_surface,
    CROWD_OT_make_door,
    CROWD_OT_ignore_object,
)
