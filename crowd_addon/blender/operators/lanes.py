"""Defines the operators that add, remove and order lanes of traffic."""

from bpy.types import Context, Operator

from ..access.tag import is_baked
from ..authoring.lanes import draw_lanes
from ..properties.rows import add_active
from ..properties.settings import settings_of, stamp
from .base import SceneEdit, Status, allows, enter_object_mode, refuses_errors
from .rows import direction_property, move_active_row, remove_active_row


class _OnActiveLane(SceneEdit):
    @classmethod
    def poll(cls, context: Context) -> bool:
        crowd = settings_of(context.scene)
        return super().poll(context) and allows(
            cls, crowd.active_lane < len(crowd.lanes), "There is no lane. Add one first"
        )


class CROWD_OT_add_lane(SceneEdit, Operator):
    """Send cars along the selected curves. A selected road or crossing gets a lane each way"""

    bl_idname = "crowd.add_lane"
    bl_label = "Add Lane"

    @refuses_errors
    def execute(self, context: Context) -> Status:
        enter_object_mode(context)
        scene, crowd = context.scene, settings_of(context.scene)
        assert scene is not None
        stamp(crowd)
        listed = {row.target for row in crowd.lanes}
        crossings = {row.target for row in crowd.objects if row.kind == "CROSSING"}
        chosen = sorted(
            (x for x in context.selected_objects if not is_baked(x)), key=lambda x: x.name
        )
        curves = [each for each in chosen if each.type == "CURVE" and each not in listed]
        if not any(each.type == "CURVE" for each in chosen):
            models = (each for each in chosen if each.type == "MESH" or each in crossings)
            curves = [
                lane for each in models for lane in draw_lanes(scene, each, each in crossings)
            ]
        for curve in curves:
            add_active(crowd, "lane").target = curve
        if not curves:
            add_active(crowd, "lane")
        return {"FINISHED"}


class CROWD_OT_remove_lane(_OnActiveLane, Operator):
    """Take the selected lane off the list. Its curve stays in the scene"""

    bl_idname = "crowd.remove_lane"
    bl_label = "Remove Lane"

    def execute(self, context: Context) -> Status:
        return remove_active_row(settings_of(context.scene), "lane")


class CROWD_OT_move_lane(_OnActiveLane, Operator):
    """Change the order of the lanes. At a junction, the one higher in the list goes first"""

    bl_idname = "crowd.move_lane"
    bl_label = "Move Lane"

    direction: direction_property()

    def execute(self, context: Context) -> Status:
        return move_active_row(settings_of(context.scene), "lane", self.direction)


CLASSES = (CROWD_OT_add_lane, CROWD_OT_remove_lane, CROWD_OT_move_lane)
