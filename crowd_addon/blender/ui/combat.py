"""Draws the Combat panel of a population."""

from bpy.types import Context, Panel

from ...core.scenario.kinds import Feature
from ..properties.combat import CLIP_LISTS
from ..properties.settings import active_population
from .layout import PopulationPart, Switched, draw_form


class CROWD_PT_combat(Switched, PopulationPart, Panel):
    bl_label = "Combat"
    features = (Feature.COMBAT,)
    group = "combat"

    def draw(self, context: Context) -> None:
        people = active_population(context.scene)
        combat, form = people.combat, draw_form(self.layout, people.combat)
        form.active = combat.enabled
        form.prop(combat, "team", placeholder=people.name)
        own = ("bow_range", "volley_interval") if combat.weapon == "BOW" else ("engage_distance",)
        draw_form(form, combat, "weapon", *own, "reach", "skill", "health", "morale", "death")
        draw_form(form, combat, "has_color", *["color"] * combat.has_color)
        draw_form(form, combat, "wins", *["wins_by_frame"] * combat.wins)
        if people.characters:
            header, body = form.panel("crowd_combat_clips", default_closed=True)
            header.label(text="Clips")
            for name in CLIP_LISTS.values() if body else ():
                body.prop(combat, name, placeholder="Found by name")


CLASSES = (CROWD_PT_combat,)
