"""Draws the Combat panel of a population."""

from bpy.types import Context, Panel

from ...core.scenario.kinds import Feature
from ..properties.combat import CLIP_LISTS
from ..properties.settings import active_population
from .layout import OptionalPart, draw_foldout, draw_form


class CROWD_PT_combat(OptionalPart, Panel):
    key = "COMBAT"
    features = (Feature.COMBAT,)

    def draw(self, context: Context) -> None:
        people = active_population(context.scene)
        combat, form = people.combat, draw_form(self.layout, people.combat)
        form.active = combat.enabled
        form.prop(combat, "team", placeholder=people.name)
        own = ("bow_range", "volley_interval") if combat.weapon == "BOW" else ("engage_distance",)
        draw_form(form, combat, "weapon", *own, "reach", "skill", "health", "morale", "death")
        draw_form(form, combat, "has_color", *["color"] * combat.has_color)
        draw_form(form, combat, "wins", *["wins_by_frame"] * combat.wins)
        if people.characters and (body := draw_foldout(form, "crowd_combat_clips", "Clips")):
            for name in CLIP_LISTS.values():
                body.prop(combat, name, placeholder="Found by name")


CLASSES = (CROWD_PT_combat,)
