"""Draws the Varied Routes panel of a population."""

from bpy.types import Context, Panel

from ...core.scenario.kinds import Feature
from ..properties.settings import active_population
from .layout import OptionalPart, draw_foldout, draw_form, draw_paragraph


class CROWD_PT_routing(OptionalPart, Panel):
    key = "ROUTING"
    features = (Feature.ROUTING,)

    def draw(self, context: Context) -> None:
        layout = self.layout
        routing = active_population(context.scene).routing
        if not routing.enabled:
            text = "Turn it on for a crowd that fans out through trees, rocks or stalls"
            draw_paragraph(layout, context, text, "INFO")
            return
        draw_form(layout, routing, "spread", "lanes", "clearance", "smoothness")
        if body := draw_foldout(layout, "crowd_routing_optimizer", "Optimizer"):
            draw_form(body, routing, "method", "iterations", "segment_length", "random_splicing")


CLASSES = (CROWD_PT_routing,)
