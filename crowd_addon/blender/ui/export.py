"""Draws the Export panel."""

from bpy.types import Context, Panel

from ...export.formats import FORMATS
from ..background.job import Job
from ..properties.settings import settings_of
from .layout import CrowdTab, draw_form, draw_paragraph
from .status import draw_progress


class CROWD_PT_export(CrowdTab, Panel):
    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        if Job.running is not None and Job.running.name == "Export":
            draw_progress(layout, context, Job.running)
            return
        crowd = settings_of(context.scene)
        settings, needs_bake = crowd.export, crowd.export.format != "SCENARIO"
        draw_form(layout, settings, "format")
        draw_paragraph(layout, context, FORMATS[settings.format.lower()].holds, "INFO")
        if needs_bake:
            layout.prop(settings, "selected_only")
        row = layout.row()
        row.enabled = bool(crowd.last_bake.fingerprint or crowd.protected) or not needs_bake
        button = row.operator("crowd.export", icon="EXPORT")
        button.format, button.selected_only = settings.format, settings.selected_only
        if not row.enabled:
            draw_paragraph(layout, context, "Bake the crowd first", "ERROR")


CLASSES = (CROWD_PT_export,)
