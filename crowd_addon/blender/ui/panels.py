"""Draws the Populations panel and some of its parts, and lists all panels in their order.

Bake, the count, the characters and the goals come first, so that they share a screen.
"""

from typing import Any

from bpy.types import Context, Menu, Panel, UILayout

from ...core.scenario.kinds import Feature, Kind
from ..extract.clock import clock_of
from ..extract.scenario import emitter_of, headroom_of
from ..properties.kinds import kind_of, supports
from ..properties.panels import OPTIONAL_PANELS
from ..properties.placement import uses_spawn_area
from ..properties.population import CrowdPopulation
from ..properties.settings import active_population, settings_of
from . import (
    baking,
    combat,
    edits,
    export,
    flock,
    goals,
    inspector,
    instances,
    libraries,
    minds,
    motion_planning,
    physics,
    placement,
    presets,
    ragdoll,
    review,
    routing,
    rules,
    scenery,
    smart_objects,
    states,
    traffic,
    vehicles,
    warnings,
)
from .characters import draw_characters
from .layout import (
    CrowdTab,
    OptionalPart,
    PopulationPart,
    RowList,
    draw_add_and_remove,
    draw_form,
    draw_list,
    draw_paragraph,
)
from .props import CROWD_PT_props
from .variety import CROWD_PT_variety

_EMISSION_FIELDS = {
    "AT_START": (),
    "RATE": ("rate", "start_frame"),
    "BURSTS": ("burst_size", "burst_interval", "start_frame"),
}


class CROWD_UL_populations(RowList):
    def draw_row(self, layout: UILayout, item: CrowdPopulation) -> None:
        row = layout.split(factor=0.75)
        row.prop(item, "name", text="", emboss=False, icon="COMMUNITY")
        row.label(
            text=f"{item.placement.occupancy:.0%}"
            if kind_of(item) is Kind.AUDIENCE
            else str(item.count)
        )


class CROWD_PT_populations(CrowdTab, Panel):
    bl_label = "Populations"

    def draw(self, context: Context) -> None:
        layout = self.layout
        crowd = settings_of(context.scene)
        buttons = draw_list(layout, crowd, "population")
        draw_add_and_remove(buttons, "population")
        buttons.operator("crowd.import_trajectories", text="", icon="IMPORT")
        people = active_population(context.scene)
        if people is not None:
            names = ["count"] * supports(people, Feature.SPAWN)
            names += ["spawn_area"] * uses_spawn_area(people)
            names += ["speed"] * supports(people, Feature.SPEED)
            draw_form(layout, people, *names, keyable=supports(people, Feature.KEYS))


class CROWD_PT_emitter(OptionalPart, Panel):
    key = "EMITTER"
    features = (Feature.EMITTER,)

    def draw(self, context: Any) -> None:
        people, clock = active_population(context.scene), clock_of(context.scene)
        draw_form(self.layout, people, "emission", *_EMISSION_FIELDS[people.emission])
        emitter = emitter_of(people, clock)
        if emitter and people.count:
            start = -clock.pre_roll if emitter.start is None else emitter.start
            ahead = (people.count - 1) // emitter.burst * emitter.burst
            frame = clock.first + round((start + ahead / emitter.rate) * clock.fps)
            when = "in the pre-roll" if frame < clock.first else f"near frame {frame}"
            draw_paragraph(self.layout, context, f"The last enters {when}", "TIME")


class CROWD_PT_movement(OptionalPart, Panel):
    key = "MOVEMENT"
    features = (Feature.SPEED,)
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        people = active_population(context.scene)
        marches = people.placement.mode == "FORMATION"
        names = ["locomotion"] * supports(people, Feature.SPAWN) + ["speed_spread"]
        names += ["natural_paths"] * (supports(people, Feature.NATURAL_PATHS) and not marches)
        draw_form(self.layout, people, *names)
        if not supports(people, Feature.BODY):
            return
        form = draw_form(self.layout, people, "radius", "headroom")
        if not people.headroom:
            hint = form.row()
            hint.alignment, hint.active = "RIGHT", False
            hint.label(text=f"Automatic: {headroom_of(people):.2f} m")
        is_pushed = settings_of(context.scene).forces and supports(people, Feature.FORCES)
        forces = ["force_response"] if is_pushed else []
        draw_form(self.layout, people, "max_step", "max_slope", *forces, keyable=bool(forces))


class CROWD_PT_characters(PopulationPart, Panel):
    bl_label = "Characters"

    def draw(self, context: Context) -> None:
        layout = self.layout
        draw_characters(layout, context, active_population(context.scene))


class CROWD_MT_add_panel(Menu):
    bl_label = "Add Panel"
    bl_description = "Show more settings for this population"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        offered = {
            x.key
            for x in OptionalPart.__subclasses__()
            if x.applies(context) and not x.poll(context)
        }
        for key in (each for each in OPTIONAL_PANELS if each in offered):
            layout.operator("crowd.add_panel", text=OPTIONAL_PANELS[key].label).panel = key


class CROWD_PT_add_panel(PopulationPart, Panel):
    bl_label = "Add Panel"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: Context) -> None:
        self.layout.menu("CROWD_MT_add_panel", icon="ADD")


CLASSES = (
    *warnings.CLASSES,
    *presets.CLASSES,
    *baking.CLASSES,
    *instances.CLASSES,
    *review.CLASSES,
    *edits.CLASSES,
    *scenery.CLASSES,
    CROWD_UL_populations,
    CROWD_PT_populations,
    CROWD_PT_characters,
    *goals.CLASSES,
    CROWD_MT_add_panel,
    CROWD_PT_add_panel,
    *flock.CLASSES,
    *combat.CLASSES,
    *placement.CLASSES,
    CROWD_PT_emitter,
    CROWD_PT_movement,
    CROWD_PT_variety,
    CROWD_PT_props,
    *libraries.CLASSES,
    *minds.CLASSES,
    *states.CLASSES,
    *rules.CLASSES,
    *ragdoll.CLASSES,
    *routing.CLASSES,
    *motion_planning.CLASSES,
    *smart_objects.CLASSES,
    *vehicles.CLASSES,
    *traffic.CLASSES,
    *physics.CLASSES,
    *inspector.CLASSES,
    *export.CLASSES,
)
