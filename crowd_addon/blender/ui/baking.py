"""Draws the Bake panel and its options."""

from typing import Any

from bpy.types import Context, Panel, UILayout

from ..access.units import keyed_range
from ..background.job import Job
from ..extract.spans import kept_spans, spans_of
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
        _draw_kept_frames(layout, context.scene)


def _draw_kept_frames(layout: UILayout, scene: Any) -> None:
    """Say which frames stay as they were baked, once the scene's range is another."""
    kept = kept_spans(scene)
    if kept and kept[0] == spans_of(scene)[0] and kept != [keyed_range(scene)]:
        column = layout.column(align=True)
        column.label(text=f"Keeps frames {kept[-1].first} to {kept[-1].last}", icon="LOCKED")
        column.label(text="Clear to start afresh", icon="BLANK1")


class CROWD_PT_bake_options(CrowdTab, Panel):
    bl_label = "Options"
    bl_parent_id = "CROWD_PT_bake"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        crowd = settings_of(context.scene)
        form = draw_form(
            self.layout, crowd, "seed", "pre_roll", "handles", "bake_mode", "pose_pass"
        )
        if crowd.pose_pass == "NEAR_CAMERA":
            form.prop(crowd, "pose_distance")
        self.layout.operator("crowd.shift_shot", icon="TIME")


CLASSES = (CROWD_PT_bake, CROWD_PT_bake_options)
