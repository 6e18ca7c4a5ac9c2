"""Draws the Bake panel and its options."""

from bpy.types import Context, Panel

from ..background.job import Job
from ..properties.settings import settings_of
from .layout import CrowdTab, draw_form
from .preview import draw_preview
from .status import draw_bake_state, draw_progress


class CROWD_PT_bake(CrowdTab, Panel):
    bl_label = "Bake"

    def draw(self, context: Context) -> None:
        layout = self.layout
        if Job.running is not None:
            draw_progress(layout, context, Job.running)
            return
        row = layout.split(factor=0.7, align=True)
        row.scale_y = 1.5
        row.operator("crowd.bake", icon="ARMATURE_DATA")
        row.operator("crowd.clear")
        draw_preview(layout, context)
        draw_bake_state(layout, context)


class CROWD_PT_bake_options(CrowdTab, Panel):
    bl_label = "Options"
    bl_parent_id = "CROWD_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        crowd = settings_of(context.scene)
        form = draw_form(self.layout, crowd, "seed", "pre_roll", "bake_mode", "pose_pass")
        if crowd.pose_pass == "NEAR_CAMERA":
            form.prop(crowd, "pose_distance")


CLASSES = (CROWD_PT_bake, CROWD_PT_bake_options)
