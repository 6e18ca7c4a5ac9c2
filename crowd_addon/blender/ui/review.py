"""Draws the Review panel, which lists the faults of the last bake."""

from collections import Counter

from bpy.types import Context, Panel, UILayout

from ...core.analysis.review import MOST_OF_A_KIND
from ...core.errors import counted
from ..properties.options import Icon
from ..properties.settings import CrowdWarning, settings_of
from .layout import CrowdTab, RowList, draw_paragraph

# A label, an icon, and the cure for those whose message has none.
_KINDS: dict[str, tuple[str, Icon, str]] = {
    "unreachable": ("No way", "CANCEL", ""),
    "stuck": ("Stuck", "PAUSE", ""),
    "pose": ("Broken pose", "ARMATURE_DATA", "Under Characters, check its clips and its Bones"),
    "overlap": (
        "Overlap",
        "SELECT_INTERSECT",
        "If one has an edit, turn on Neighbors React in it. Or move, retime or hide one",
    ),
    "skate": (
        "Skate",
        "MOD_DYNAMICPAINT",
        "Make more room there, or give it a rig and the pose pass",
    ),
}


def _who(row: CrowdWarning) -> str:
    """Name the agents of a finding, or count them if there are more than two."""
    ids = row.agents.split()
    if len(ids) > 2:
        return counted(len(ids), "agent")
    return f"Agent{'s' * (len(ids) > 1)} {' and '.join(ids)}"


class CROWD_UL_findings(RowList):
    def draw_row(self, layout: UILayout, item: CrowdWarning) -> None:
        label, picture, cure = _KINDS[item.kind]
        measure = item.message.removeprefix("foot slips ").removeprefix("slides ")
        row = layout.split(factor=0.42)
        row.label(text=label, icon=picture)
        row.label(text=measure if cure else _who(item))


class CROWD_PT_review(CrowdTab, Panel):
    bl_label = "Review"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(settings_of(context.scene).last_bake.fingerprint)

    def draw_header_preset(self, context: Context) -> None:
        """Draw the number of findings in the header, which shows while the panel is folded."""
        layout = self.layout
        count = len(settings_of(context.scene).last_bake.findings)
        layout.label(text=f"{count or 'Nothing'} found  ")

    def draw(self, context: Context) -> None:
        layout = self.layout
        last = settings_of(context.scene).last_bake
        if not last.findings:
            text = (
                "No walker overlaps, skates, is stuck, or has a broken pose or an unreachable goal"
            )
            draw_paragraph(layout, context, text, "CHECKMARK")
            return
        counts = Counter(row.kind for row in last.findings)
        totals = (
            f"{_KINDS[kind][0]}: {count}{'+' * (count == MOST_OF_A_KIND)}"
            for kind, count in counts.items()
        )
        draw_paragraph(layout, context, f"{', '.join(totals)}. Click one to go there", "INFO")
        layout.template_list(
            "CROWD_UL_findings", "", last, "findings", last, "active_finding", rows=4
        )
        if last.active_finding < len(last.findings):
            row = last.findings[last.active_finding]
            cure = _KINDS[row.kind][2]
            text = f"{_who(row)}: {row.message}. {cure}" if cure else row.message
            draw_paragraph(layout, context, text, "BLANK1")
            buttons = layout.row(align=True)
            text = f"Go to Frame {row.frame}"
            buttons.operator("crowd.show_finding", text=text).index = last.active_finding
            buttons.operator("view3d.view_selected", text="", icon="ZOOM_SELECTED")


CLASSES = (CROWD_UL_findings, CROWD_PT_review)
