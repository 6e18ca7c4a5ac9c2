"""Draws the States panel."""

from bpy.types import Context, Panel, UILayout

from ...core.scenario.kinds import Feature, Kind
from ..properties.rows import active_row
from ..properties.settings import active_population
from ..properties.state import CrowdState
from .layout import (
    OptionalPart,
    RowList,
    draw_add_and_remove,
    draw_arrows,
    draw_form,
    draw_list,
    draw_paragraph,
)


class CROWD_UL_states(RowList):
    def draw_row(self, layout: UILayout, item: CrowdState) -> None:
        layout.prop(item, "name", text="", emboss=False)


class CROWD_PT_states(OptionalPart, Panel):
    key = "STATES"
    kinds = tuple(kind for kind in Kind if kind is not Kind.FLOCK)
    features = (Feature.RULES,)

    def draw(self, context: Context) -> None:
        layout, people = self.layout, active_population(context.scene)
        buttons = draw_list(layout, people, "state")
        draw_add_and_remove(buttons, "state")
        if len(people.states) > 1:
            draw_arrows(buttons, "state")
        if state := active_row(people, "state"):
            draw_form(layout, state, "speed", "run_speed", "library", "team")
            draw_paragraph(layout, context, "Agents start in the first. Rules change it", "INFO")


CLASSES = (CROWD_UL_states, CROWD_PT_states)
