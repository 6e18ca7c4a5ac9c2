"""Declares the settings of a population: agents that start in one area and share goals."""

from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...core.scenario.placement import Emitter
from ...core.scenario.population import Population
from .audience import CrowdAudience
from .built_in_people import CrowdBuiltInPeople, CrowdProp
from .character import CrowdCharacter
from .combat import CrowdCombat
from .declaration import From, number, property_group
from .flock import CrowdFlock, locomotion_property
from .goal import CrowdGoal
from .library import library_property
from .mind import CrowdFormation, CrowdMind
from .motion_planning import CrowdPlanning
from .options import (
    HIDDEN,
    SETTING,
    active_index,
    bake_key,
    frame_or_zero,
    own_of_type,
    picker,
)
from .panels import added_panels_property
from .placement import CrowdPlacement
from .ragdoll import CrowdRagdoll
from .routing import CrowdRouting
from .rows import Rows
from .rule import CrowdRule
from .state import CrowdState
from .trajectories import CrowdTrajectories
from .variety import CrowdVariety

NO_KEY = -1


def _remember_spawn_area(population: "CrowdPopulation", _context: Context) -> None:
    population.spawn_area_name = population.spawn_area.name if population.spawn_area else ""


# Sizes and speeds carry no Blender unit: they are real meters, whatever the scene's scale.
@property_group(Emitter, Population)
class CrowdPopulation(PropertyGroup):
    key: IntProperty(
        name="Key",
        description="Keeps agent ids and random draws the same when the list changes",
        default=NO_KEY,
        min=NO_KEY,
        **HIDDEN,
    )
    bake_key: bake_key()
    count: Annotated[int, From(default=50)]
    locomotion: locomotion_property()
    flock: CrowdFlock
    spawn_area: picker(
        Object,
        "Spawn Area",
        "A mesh on or over the ground where agents start. With none, the whole ground",
        poll=own_of_type("MESH", "CURVE", "SURFACE", "FONT"),
        update=_remember_spawn_area,
    )
    # Tells a deleted spawn area from none at all, which would mean the whole ground.
    spawn_area_name: StringProperty(**HIDDEN)
    placement: CrowdPlacement
    trajectories: CrowdTrajectories
    audience: CrowdAudience
    speed: float
    speed_spread: float
    radius: float
    headroom: Annotated[float, From(automatic="0 follows their tallest character")]
    max_step: float
    max_slope: float
    force_response: float
    emission: EnumProperty(
        name="Enter",
        description="When agents appear in the spawn area",
        items=[
            ("AT_START", "All at the Start", "Everyone is there from the beginning", 0),
            ("RATE", "At a Rate", "One by one, until the count is reached", 1),
            ("BURSTS", "In Bursts", "In groups, as from a train, until the count is reached", 2),
        ],
        **SETTING,
    )
    rate: Annotated[float, From(default=2.0)]
    burst_size: Annotated[int, From(Emitter, "burst", default=10)]
    burst_interval: number(
        5.0, label="Interval", unit="s", limits=(0.05, 3600), slider=(0.05, 60),
        help="Seconds from one burst to the next",
    )  # fmt: skip
    start_frame: frame_or_zero(
        "Start Frame", "When the first agents enter. 0 is at once, with the pre-roll"
    )
    goal_order: str
    goals: Rows[CrowdGoal]
    active_goal: active_index("Goal")
    mind: CrowdMind
    rules: Rows[CrowdRule]
    active_rule: active_index("Rule")
    companions: float
    formation: CrowdFormation
    planning: CrowdPlanning
    routing: CrowdRouting
    ragdoll: CrowdRagdoll
    characters: Rows[CrowdCharacter]
    active_character: active_index("Character")
    variety: CrowdVariety
    library: library_property()
    built_in: CrowdBuiltInPeople
    props: Rows[CrowdProp]
    couples: float
    families: float
    natural_paths: float
    combat: CrowdCombat
    states: Rows[CrowdState]
    active_state: active_index("State")
    on_horseback: BoolProperty(
        name="On Horseback",
        description="Everyone rides the built-in horse, but for characters with their own mount",
        **SETTING,
    )
    added_panels: added_panels_property()


CLASSES = (CrowdPopulation,)
