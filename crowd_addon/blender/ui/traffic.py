"""Draws the Traffic panel."""

from bpy.types import Context, Panel, UILayout

from ..properties.lane import CrowdLane
from ..properties.rows import active_row
from ..properties.settings import settings_of
from .layout import (
    CrowdTab,
    RowList,
    draw_add_and_remove,
    draw_arrows,
    draw_form,
    draw_list,
    draw_lost_target,
    draw_paragraph,
)


class CROWD_UL_lanes(RowList):
    def draw_row(self, layout: UILayout, item: CrowdLane) -> None:
        if not draw_lost_target(layout, item, "Pick a curve"):
            layout.label(text=item.target.name, icon="CURVE_PATH")


class CROWD_PT_traffic(CrowdTab, Panel):
    bl_label = "Traffic"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, crowd = self.layout, settings_of(context.scene)
        buttons = draw_list(layout, crowd, "lane")
        draw_add_and_remove(buttons, "lane")
        if len(crowd.lanes) > 1:
            draw_arrows(buttons, "lane")
        if lane := active_row(crowd, "lane"):
            draw_form(layout, lane, "target", "rate", "speed", "reverse")
        else:
            hint = "Select a curve for each lane, or else a crossing or a road, and add them"
            draw_paragraph(layout, context, hint, "INFO")


CLASSES = (CROWD_UL_lanes, CROWD_PT_traffic)
