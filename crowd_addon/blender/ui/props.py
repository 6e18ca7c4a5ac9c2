"""Draws the props that a population's agents carry."""

from bpy.types import Context, Panel

from ...core.scenario.kinds import Feature
from ..characters.props.kinds import OWN_PROP
from ..properties.settings import active_population
from .layout import OptionalPart, draw_paragraph


class CROWD_PT_props(OptionalPart, Panel):
    key = "PROPS"
    bl_options = {"DEFAULT_CLOSED"}
    features = (Feature.GESTURES,)

    def draw(self, context: Context) -> None:
        layout, props = self.layout, active_population(context.scene).props
        column = layout.column(align=True)
        for index, prop in enumerate(props):
            split = column.split(factor=0.6, align=True)
            split.prop(prop, "kind", text="")
            row = split.row(align=True)
            row.prop(prop, "share", text="")
            remove = row.operator("crowd.remove_variety", text="", icon="TRASH")
            remove.kind, remove.index = "PROPS", index
            if prop.kind == OWN_PROP:
                column.prop(prop, "object", text="")
                column.prop(prop, "clip", text="", icon="ACTION", placeholder="No clip")
                column.separator()
        if sum(prop.share for prop in props) > 1.001:
            draw_paragraph(
                layout, context, "Each agent has one prop, so the shares are scaled", "INFO"
            )
        buttons = layout.row(align=True)
        if not props:
            buttons.operator("crowd.add_everyday_props", icon="ADD")
        buttons.operator("crowd.add_variety", text="Prop", icon="ADD").kind = "PROPS"
