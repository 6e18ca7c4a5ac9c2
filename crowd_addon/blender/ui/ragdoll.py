"""Draws the Ragdoll panel of a population."""

from bpy.types import Context, Panel

from ...core.scenario.kinds import Feature
from ..properties.settings import active_population
from .layout import OptionalPart, draw_form


class CROWD_PT_ragdoll(OptionalPart, Panel):
    key = "RAGDOLL"
    features = (Feature.RAGDOLL,)

    def draw(self, context: Context) -> None:
        ragdoll = active_population(context.scene).ragdoll
        form = draw_form(self.layout, ragdoll, "balance", "dodging", "tone", "gets_up")
        form.active = ragdoll.enabled
        draw_form(form, ragdoll, "down_time").active = ragdoll.gets_up


CLASSES = (CROWD_PT_ragdoll,)
