"""Draws warnings as one line for each kind. A click opens their texts and their fixes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Protocol

from bpy.props import StringProperty
from bpy.types import Context, Event, Operator, UILayout

from ..background import live_preview
from ..operators.base import Status
from ..properties.settings import CrowdWarning, settings_of
from .layout import draw_lines

MOST_LINES, MOST_DETAILS = 3, 6
POPUP_WIDTH, POPUP_LETTERS = 440, 66
# What a line says, by the kind that the report has. Several kinds may share a line.
TITLES = {
    "unreachable": "No way to a goal",
    "stuck": "Agents are stuck",
    "trapped": "Agents are trapped",
    "collision": "Planners collide",
    "arrival": "Check the arrivals",
    "crushed": "Check the vehicles",
    "stranded": "Fallen off the ground",
    "blocked_entry": "No room to enter",
    "empty": "Nobody in the shot",
    "character": "Check the characters",
    "clip": "Check the clips",
    "library": "Check the library",
    "edit": "Check the edits",
    "orphaned_edit": "Check the edits",
    "frozen": "Check the frozen",
    "frozen_blocked": "Check the frozen",
    "protected": "Check the protected",
    "rule": "Check the rules",
    "rule_circle": "Check the rules",
    "set": "Check the set",
    "animation": "Check the set",
    "off_ground": "Check the set",
    "force": "Check the force fields",
    "combat": "Check the combat",
    "goal": "Check the goals",
    "gate": "Check the gates",
    "cue": "Check the cues",
    "flock": "Check the flocks",
    "planning": "Check the planning",
    "routing": "Check the varied routes",
}


class _Warning(Protocol):
    @property
    def kind(self) -> str: ...


def by_title(warnings: Iterable[_Warning]) -> dict[str, list[int]]:
    """Return the places of warnings in their list, for each line. The last takes all the rest."""
    lines = defaultdict(list)
    for place, each in enumerate(warnings):
        lines[TITLES.get(each.kind) or each.kind.replace("_", " ").capitalize()].append(place)
    if len(lines) <= MOST_LINES:
        return lines
    titles = list(lines)[MOST_LINES - 1 :]
    rest = sorted(place for title in titles for place in lines.pop(title))
    return lines | {"Other warnings": rest}


def draw_warnings(layout: UILayout, warnings: Iterable[_Warning], source: str) -> None:
    """Draw a button for each kind of warning, of the last "BAKE" or of the "PREVIEW"."""
    column = layout.column(align=True)
    for title, places in by_title(warnings).items():
        text = f"{title} ({len(places)})" if len(places) > 1 else title
        button = column.operator("crowd.explain_warnings", text=text, icon="ERROR")
        button.title, button.source = title, source


def _warnings_of(context: Context, source: str) -> list[Any]:
    if source == "BAKE":
        return list(settings_of(context.scene).last_bake.warnings)
    preview = live_preview.switch.work
    if not (preview and preview.shown):
        return []
    recording, cut = preview.shown
    return [*cut.warnings, *recording.report.warnings]


class CROWD_OT_explain_warnings(Operator):
    """Show these warnings in full, with what fixes them"""

    bl_idname = "crowd.explain_warnings"
    bl_label = "Warnings"
    bl_options = {"INTERNAL"}

    title: StringProperty(name="Title", description="Of their line in the panel")
    source: StringProperty(name="Source", description="BAKE or PREVIEW", default="BAKE")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        warnings = _warnings_of(context, properties.source)
        places = by_title(warnings).get(properties.title, ())
        return "\n".join(warnings[place].message for place in places[:MOST_DETAILS])

    def invoke(self, context: Any, _event: Event) -> Status:
        return context.window_manager.invoke_popup(self, width=POPUP_WIDTH)

    def execute(self, context: Context) -> Status:
        return {"FINISHED"}

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        warnings = _warnings_of(context, self.source)
        places = by_title(warnings).get(self.title, [])
        for place in places[:MOST_DETAILS]:
            draw_lines(box := layout.box(), warnings[place].message, POPUP_LETTERS, "ERROR")
            _draw_fixes(box.row(align=True), warnings[place], place)
        if len(places) > MOST_DETAILS:
            layout.label(text=f"{len(places) - MOST_DETAILS} more are in the Info editor")


def _draw_fixes(row: UILayout, warning: Any, place: int) -> None:
    if isinstance(warning, CrowdWarning) and warning.agents:
        text = f"Select at Frame {warning.frame}"
        row.operator("crowd.show_warning", text=text, icon="RESTRICT_SELECT_OFF").index = place
    if warning.blocker:
        row.operator("crowd.make_door", icon="MOD_MIRROR").name = warning.blocker
        row.operator("crowd.ignore_object", icon="GHOST_ENABLED").name = warning.blocker


CLASSES = (CROWD_OT_explain_warnings,)
