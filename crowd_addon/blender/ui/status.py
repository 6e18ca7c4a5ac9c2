"""Draws the running job's progress, how the last one went, and how current the overlay is."""

from typing import Any

from bpy.types import Context, UILayout

from ...core.errors import counted
from ..background import live_survey
from ..background.job import Job
from ..last_bake.ownership import baked_agent_count, baked_collections
from ..properties.settings import settings_of
from ..session.staleness import is_stale, needs_only_update
from .layout import draw_paragraph
from .warnings import draw_warnings


def draw_progress(layout: UILayout, context: Context, job: Job[Any]) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.5
    row.progress(factor=job.fraction, text=f"{job.name} {job.fraction:.0%}  (Esc cancels)")
    row.operator("crowd.cancel_bake", text="", icon="X")
    draw_paragraph(layout, context, job.status, "TIME")


def draw_status_bar(header: Any, context: Context) -> None:
    job = Job.running
    if job is not None:
        row = header.layout.row()
        bar = row.row()
        bar.ui_units_x = 8
        bar.progress(factor=job.fraction, text=f"{job.name} {job.fraction:.0%}")
        row.label(text=f"{job.status}  (Esc cancels)")


def draw_bake_state(layout: UILayout, context: Any) -> None:
    agents = baked_agent_count(context.scene)
    last = settings_of(context.scene).last_bake
    # A bake with nobody in the shot has no rigs, and a warning that says why.
    if not agents and not (last.fingerprint and baked_collections(context.scene)):
        return
    if needs_only_update(context.scene):
        layout.operator("crowd.update_edits", text="Update Edits", icon="FILE_REFRESH")
    elif is_stale(context.scene):
        layout.label(text="Changed since the last bake", icon="FILE_REFRESH")
    else:
        vehicles = len(settings_of(context.scene).vehicles)
        rides = f" and {counted(vehicles, 'vehicle')}" if vehicles else ""
        layout.label(text=f"{counted(agents, 'agent')}{rides} baked", icon="CHECKMARK")
    draw_warnings(layout, last.warnings, "BAKE")


def draw_overlay_state(layout: UILayout, context: Any) -> None:
    watch = live_survey.switch.work
    if watch is None and not settings_of(context.scene).populations:
        return
    layout.operator("crowd.toggle_overlay", icon="OVERLAY", depress=watch is not None)
    if watch is None:
        return
    survey = watch.active_survey(context.scene)
    if watch.worker is not None:
        draw_paragraph(layout, context, watch.worker.stage, "TIME")
    elif watch.is_requested or watch.is_stale(context.scene):
        row = layout.row()
        row.label(text="Out of date", icon="FILE_REFRESH")
        if not (watch.is_quick or watch.is_requested):
            row.operator("crowd.refresh_overlay")
    elif watch.problem:
        draw_paragraph(layout.box(), context, watch.problem, "ERROR")
    elif survey is not None and len(survey.stranded):
        text = f"Red marks show {len(survey.stranded)} who cannot reach a goal"
        draw_paragraph(layout, context, text, "ERROR")
