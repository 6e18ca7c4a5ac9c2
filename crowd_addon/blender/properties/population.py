"""Agents that start in one area and share their goals."""

from typing import Any

from bpy.props import (
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from .character import CrowdCharacter
from .goal import CrowdGoal

NO_KEY = -1


def _has_faces(_population: PropertyGroup, candidate: Object) -> bool:
    return candidate.type in {"MESH", "CURVE", "SURFACE", "FONT"}


def _remember_spawn_area(population: Any, _context: Context) -> None:
    population.spawn_area_name = population.spawn_area.name if population.spawn_area else ""


# Sizes and speeds carry no Blender unit: they are real meters, whatever the scene's scale.
class CrowdPopulation(PropertyGroup):
    key: IntProperty(
        name="Key",
        description="Keeps agent ids and random draws the same when the list changes",
        default=NO_KEY,
        min=NO_KEY,
        options={"HIDDEN"},
        override={"LIBRARY_OVERRIDABLE"},
    )
    count: IntProperty(
        name="Count",
        description="The number of agents",
        default=50,
        min=0,
        soft_max=1000,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    spawn_area: PointerProperty(
        name="Spawn Area",
        description="A mesh on or over the ground where agents start. With none, the whole ground",
        type=Object,
        poll=_has_faces,
        update=_remember_spawn_area,
        override={"LIBRARY_OVERRIDABLE"},
    )
    # Tells a deleted spawn area from none at all, which would mean the whole ground.
    spawn_area_name: StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})
    speed: FloatProperty(
        name="Speed (m/s)",
        description="Average speed in meters a second: 1.34 is a walk, 3 a jog",
        default=1.34,
        min=0.0,
        soft_min=0.3,
        soft_max=6.0,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    speed_spread: FloatProperty(
        name="Spread (m/s)",
        description="How much speed differs between agents, as a standard deviation",
        default=0.2,
        min=0.0,
        soft_max=1.0,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    radius: FloatProperty(
        name="Radius (m)",
        description="Half the width that an agent needs, in meters",
        default=0.2,
        min=0.01,
        soft_min=0.1,
        soft_max=1.0,
        step=1,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    goals: CollectionProperty(
        name="Goals", type=CrowdGoal, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    active_goal: IntProperty(
        name="Active Goal", min=0, options=set(), override={"LIBRARY_OVERRIDABLE"}
    )
    characters: CollectionProperty(
        name="Characters", type=CrowdCharacter, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    active_character: IntProperty(
        name="Active Character", min=0, options=set(), override={"LIBRARY_OVERRIDABLE"}
    )


CLASSES = (CrowdPopulation,)
