"""Draws the Physics panel."""

from bpy.types import Context, Panel

from ..properties.settings import settings_of
from .layout import CrowdTab, draw_form


class CROWD_PT_physics(CrowdTab, Panel):
    bl_label = "Physics"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        crowd = settings_of(context.scene)
        return bool(crowd.vehicles) or any(each.ragdoll.enabled for each in crowd.populations)

    def draw(self, context: Context) -> None:
        physics = settings_of(context.scene).physics
        draw_form(self.layout, physics, "gravity", "friction", "softness", "side_slip")


CLASSES = (CROWD_PT_physics,)
