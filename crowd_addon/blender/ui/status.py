"""What the running bake is doing, and how the last one went."""

import textwrap
from typing import Any

from ..bake import baked_agent_count
from ..job import BakeJob
from ..properties.settings import settings_of
from ..staleness import is_stale

_LETTER_WIDTH, _MARGINS = 6.3, 80  # pixels at a scale of 1
_MOST_WARNINGS = 5


def draw_progress(layout: Any, context: Any, job: BakeJob) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.5
    row.progress(factor=job.fraction, text=f"{job.fraction:.0%}  (Esc cancels)")
    row.operator("crowd.cancel_bake", text="", icon="X")
    draw_paragraph(layout, context, job.stage, "TIME")


def draw_status_bar(header: Any, context: Any) -> None:
    job = BakeJob.running
    if job is not None:
        row = header.layout.row()
        bar = row.row()
        bar.ui_units_x = 8
        bar.progress(factor=job.fraction, text=f"Crowd {job.fraction:.0%}")
        row.label(text=f"{job.stage}  (Esc cancels)")


def draw_bake_state(layout: Any, context: Any) -> None:
    agents = baked_agent_count(context.scene)
    if not agents:
        return
    if is_stale(context.scene):
        draw_paragraph(layout, context, "Settings have changed since the last bake", "FILE_REFRESH")
    else:
        layout.label(text=f"{agents} agents baked", icon="CHECKMARK")
    warnings = settings_of(context.scene).last_bake.warnings
    for warning in warnings[:_MOST_WARNINGS]:
        draw_paragraph(layout.box(), context, warning.message, "ERROR")
    if len(warnings) > _MOST_WARNINGS:
        layout.label(text=f"{len(warnings) - _MOST_WARNINGS} more in the Info editor")


def draw_paragraph(layout: Any, context: Any, text: str, icon: str) -> None:
    """Blender cuts a long label short, and does not wrap it."""
    width = context.region.width / context.preferences.system.ui_scale - _MARGINS
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(16, int(width / _LETTER_WIDTH)))):
        column.label(text=line, icon="BLANK1" if number else icon)
