"""Draws the Mind and Groups panels of a population."""

from bpy.types import Context, Panel

from ...core.scenario.kinds import Feature, feature_of_mind
from ...core.scenario.minds import DRIVES
from ..properties.kinds import supports
from ..properties.settings import active_population
from .layout import OptionalPart, draw_form

_SENSES = ("view_distance", "view_angle", "hearing", "memory", "reaction")


class CROWD_PT_mind(OptionalPart, Panel):
    key = "MIND"
    features = (Feature.MIND,)
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        for names in (_SENSES, (*DRIVES, "drive_spread"), ("resolve", "run_speed", "facts")):
            shown = [name for name in names if supports(people, feature_of_mind(name))]
            draw_form(layout, people.mind, *shown, keyable=supports(people, Feature.MIND_KEYS))
            layout.separator(factor=0.5)


class CROWD_PT_groups(OptionalPart, Panel):
    key = "GROUPS"
    features = (Feature.FRIENDS, Feature.COMPANIONS)
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        if supports(people, Feature.FRIENDS):
            draw_form(layout, people.mind, "friends")
        is_grouped = people.placement.mode in {"FORMATION", "CLUMPS"}
        if supports(people, Feature.COMPANIONS) and not is_grouped:
            draw_form(layout, people, "companions")
            if people.companions:
                draw_form(layout, people, "couples", "families")


CLASSES = (CROWD_PT_mind, CROWD_PT_groups)
