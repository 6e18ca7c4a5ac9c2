"""Draws the Bake panel's settings for instances."""

from typing import Any

from bpy.types import Context, Panel

from ..last_bake.roster import selected_count
from ..properties.settings import settings_of
from .layout import CrowdTab, draw_form, draw_paragraph

_MOST_MARKS = 8


class CROWD_PT_instances(CrowdTab, Panel):
    bl_label = "Instances"
    bl_parent_id = "CROWD_PT_bake_options"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return settings_of(context.scene).bake_mode != "RIGS"

    def draw(self, context: Any) -> None:
        layout = self.layout
        crowd = settings_of(context.scene)
        near = ("rig_limit", "rig_distance") if crowd.bake_mode == "AUTO" else ()
        draw_form(layout, crowd.instances, *near, "pose_memory")
        row = layout.row(align=True)
        row.operator("crowd.pick_agent", icon="EYEDROPPER")
        row.operator("crowd.promote_agent", text="Promote", icon="ARMATURE_DATA")
        if count := selected_count(context.scene):
            row = layout.row()
            row.label(text=f"{count} selected", icon="RESTRICT_SELECT_OFF")
            row.operator("crowd.unpin_agents", text="", icon="X", emboss=False)
        marks, column = crowd.instances.promoted, layout.column(align=True)
        for mark in marks[-_MOST_MARKS:]:
            row = column.row()
            row.label(text=f"Agent {mark.agent_id}", icon="ARMATURE_DATA")
            demote = row.operator("crowd.demote_agent", text="", icon="X", emboss=False)
            demote.agent_id = mark.agent_id
        if len(marks) > _MOST_MARKS:
            column.label(text=f"and {len(marks) - _MOST_MARKS} more")


class _Quality(CrowdTab):
    """Draws the level of detail settings for the viewport or for renders."""

    bl_parent_id = "CROWD_PT_instances"
    bl_label: str

    def draw(self, context: Any) -> None:
        layout = self.layout
        own = getattr(settings_of(context.scene).instances, self.bl_label.lower())
        by_distance = own.level == "DISTANCE"
        distances = ("reduced_distance", "low_distance", "proxy_distance") if by_distance else ()
        margin = ("cull_margin",) if own.use_culling else ()
        draw_form(layout, own, "level", *distances, "use_culling", *margin)
        if context.scene.camera is None and (by_distance or own.use_culling):
            draw_paragraph(layout, context, "Distances and culling need a camera", "INFO")


class CROWD_PT_viewport_quality(_Quality, Panel):
    bl_label = "Viewport"


class CROWD_PT_render_quality(_Quality, Panel):
    bl_label = "Render"


CLASSES = (CROWD_PT_instances, CROWD_PT_viewport_quality, CROWD_PT_render_quality)
