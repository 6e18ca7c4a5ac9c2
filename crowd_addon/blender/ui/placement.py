"""Draws the panels for where a population starts, and what it does on cue."""

from typing import Any

from bpy.types import Context, Panel, PropertyGroup, UILayout

from ...core.scenario.kinds import Feature, Kind
from ..properties.audience import CrowdCue
from ..properties.kinds import kind_of, supports
from ..properties.placement import CrowdSection, canvas_of, seat_objects
from ..properties.population import CrowdPopulation
from ..properties.rows import active_row
from ..properties.settings import active_population
from ..properties.trajectories import CrowdTrajectories
from .layout import (
    OptionalPart,
    PopulationPart,
    RowList,
    draw_add_and_remove,
    draw_form,
    draw_list,
    draw_paragraph,
)


class CROWD_PT_placement(OptionalPart, Panel):
    key = "PLACEMENT"
    kinds = (Kind.WALKER, Kind.PLANNER, Kind.AUDIENCE, Kind.MEASURED)

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        placement = people.placement
        form = draw_form(layout, placement, "mode")
        match placement.mode:
            case "SURFACE":
                _draw_paint(form, placement, "density", "DENSITY")
            case "CURVE":
                names = ["curve", "width", *["spacing"] * (not placement.width), "gap"]
                form = draw_form(layout, placement, *names, *["facing"] * (not placement.face))
            case "CLUMPS":
                _draw_paint(form, placement, "density", "DENSITY")
                draw_form(layout, placement, "clump_size", "clump_size_spread", "clump_radius")
                return
            case "FORMATION":
                names = ["shape", "columns", "spacing", "rank_spacing", "jitter"]
                form = draw_form(layout, people.formation, *names)
            case "TRAJECTORIES":
                _draw_trajectories(layout, people.trajectories)
                return
            case _:
                source = "seat_collection" if placement.seat_source == "OBJECTS" else "seats"
                form = draw_form(layout, placement, "seat_source", source, "occupancy", "posture")
        form.prop(placement, "face")
        if trouble := _trouble(people):
            draw_paragraph(layout, context, trouble, "ERROR")


def _draw_trajectories(layout: UILayout, settings: CrowdTrajectories) -> None:
    draw_form(layout, settings, "paths", "start_frame", "smoothing", "max_gap", "on_ground")
    text = "Replace from File" if settings.paths else "Import File"
    layout.operator("crowd.import_trajectories", text=text, icon="IMPORT").replace = True


def _trouble(people: CrowdPopulation) -> str:
    """Say what is wrong with a population's placement, or return an empty text."""
    placement = people.placement
    if placement.mode == "FORMATION" and not supports(people, Feature.FORMATION):
        return "Those who plan keep no formation. Turn Behavior Planning off"
    if placement.mode == "FORMATION" and people.emission != "AT_START":
        return "A formation enters all at the start. Change the emitter"
    if placement.mode == "CURVE" and not placement.curve:
        return "Pick a curve for them to stand along"
    if placement.mode == "SEATS" and not seat_objects(placement):
        return "Pick the seats"
    return ""


def _draw_paint(form: UILayout, owner: PropertyGroup, name: str, what: str) -> None:
    """Draw a paint's name field, with the button that starts painting it."""
    row = form.row(align=True)
    row.prop(owner, name)
    row.operator("crowd.paint_placement", text="", icon="BRUSH_DATA").what = what


def _draw_rows(layout: UILayout, owner: PropertyGroup, kind: str) -> Any:
    """Draw a list, or only its Add button while it is empty, and return its active row."""
    if getattr(owner, f"{kind}s"):
        draw_add_and_remove(draw_list(layout, owner, kind), kind)
    else:
        layout.operator(f"crowd.add_{kind}", icon="ADD")
    return active_row(owner, kind)


class _SeatsPart(PopulationPart):
    bl_parent_id = "CROWD_PT_placement"
    bl_options: Any = {"DEFAULT_CLOSED"}
    kinds = (Kind.AUDIENCE,)


class CROWD_PT_seats(_SeatsPart, Panel):
    bl_label = "Seats"

    def draw(self, context: Context) -> None:
        placement = active_population(context.scene).placement
        names = ["seat_height"] * (placement.posture == "SIT") + ["turn"] * (not placement.face)
        names += ["seat_spacing", "row_spacing"] * (placement.seat_source == "FACES")
        form = draw_form(self.layout, placement, *names, "canvas")
        _draw_paint(form, placement, "density", "DENSITY")


class CROWD_UL_sections(RowList):
    def draw_row(self, layout: UILayout, item: CrowdSection) -> None:
        row = layout.split(factor=0.7)
        row.prop(item, "name", text="", emboss=False)
        row.prop(item, "color", text="")


class CROWD_PT_sections(_SeatsPart, Panel):
    bl_label = "Sections"

    def draw(self, context: Any) -> None:
        layout = self.layout
        people = active_population(context.scene)
        if (section := _draw_rows(layout, people.placement, "section")) is None:
            return
        form = draw_form(layout, section)
        _draw_paint(form, section, "paint", "SECTION")
        form.prop(section, "share")
        if people.characters:
            form.prop(people.placement, "team_material")
        if context.space_data and context.space_data.shading.type == "SOLID":
            draw_paragraph(layout, context, "Instances show no colors in Solid view", "INFO")
        if canvas_of(people) is None:
            form.prop(people.placement, "canvas")
            draw_paragraph(layout, context, "Pick a mesh near the seats to paint on", "INFO")


class CROWD_UL_cues(RowList):
    def draw_row(self, layout: UILayout, item: CrowdCue) -> None:
        row = layout.split(factor=0.25)
        row.label(text=str(item.frame))
        row.label(text=layout.enum_item_name(item, "kind", item.kind))


class CROWD_PT_cues(OptionalPart, Panel):
    key = "CUES"
    features = (Feature.CUES,)

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        draw_form(layout, people.audience, "look_at")
        if (cue := _draw_rows(layout, people.audience, "cue")) is None:
            return
        form = draw_form(layout, cue, "kind", *["clip"] * (cue.kind == "CLIP"), "frame")
        if cue.kind != "WAVE":
            form.prop(cue, "duration")
        if kind_of(people) is Kind.AUDIENCE and (people.placement.sections or cue.section):
            form.prop_search(cue, "section", people.placement, "sections", icon="COMMUNITY")
        draw_form(layout, cue, "share", "reaction")
        if cue.kind == "WAVE":
            draw_form(layout, cue, "speed", "width", "direction", "laps", "course", "origin")


CLASSES = (
    CROWD_PT_placement,
    CROWD_PT_seats,
    CROWD_UL_sections,
    CROWD_PT_sections,
    CROWD_UL_cues,
    CROWD_PT_cues,
)
