"""Draws the preview's button, and how current the preview is."""

from typing import Any

from bpy.types import UILayout

from ...core.errors import counted
from ..background import live_preview
from ..last_bake.ownership import baked_collections
from ..properties.settings import settings_of
from .layout import draw_paragraph
from .warnings import draw_warnings


def draw_preview(layout: UILayout, context: Any) -> None:
    preview = live_preview.switch.work
    row = layout.row(align=True)
    row.operator("crowd.toggle_preview", icon="PLAY", depress=preview is not None)
    if settings_of(context.scene).populations:
        row.menu("CROWD_MT_presets", icon="PRESET")
    if preview is None:
        return
    if preview.is_running and preview.worker:
        layout.progress(factor=preview.worker.fraction, text=preview.worker.stage.partition(":")[0])
    elif preview.is_requested or preview.is_stale(context.scene):
        row = layout.row()
        row.label(text="Out of date", icon="FILE_REFRESH")
        if not (preview.is_quick or preview.is_requested):
            row.operator("crowd.refresh_preview")
    elif preview.problem:
        draw_paragraph(layout.box(), context, preview.problem, "ERROR")
    elif preview.shown:
        recording, cut = preview.shown
        agents = counted(recording.report.agents, "agent")
        layout.label(text=f"{agents}, not baked", icon="CHECKMARK")
        draw_warnings(layout, [*cut.warnings, *recording.report.warnings], "PREVIEW")
    baked = baked_collections(context.scene)
    for collection in baked.difference(*(each.children for each in baked)):
        layout.prop(collection, "hide_viewport", text=f"Hide '{collection.name}'", toggle=True)
