"""Declares `scene.crowd`: the set, the populations, and what is remembered of the last bake."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from bpy.props import (
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Collection, Context, Material, Mesh, PropertyGroup, Scene

from ...core.errors import CrowdError
from ...core.recording.recording import IDS_PER_POPULATION
from ...core.scenario.geometry import COSTS
from ...core.scenario.kinds import Kind
from ...core.scenario.scenario import Scenario
from ..last_bake.selection import go_to
from .built_in_people import PLAIN_MANNEQUIN
from .declaration import number, property_group
from .edit import CrowdEdit, CrowdFrozen, CrowdProtected, readable_ids, select_active
from .export import CrowdExport
from .instances import CrowdInstances
from .keep_out import CrowdKeepOut
from .kinds import kind_of
from .lane import CrowdLane
from .library import CrowdLibrary
from .motion_planning import CrowdPassage
from .options import ANY_FRAME, HIDDEN, SETTING, active_index, is_own, picker
from .physics import CrowdPhysics
from .population import NO_KEY, CrowdPopulation
from .rows import Rows, active_row, add_active, unused_name
from .smart_object import CrowdObject
from .span import CrowdSpan
from .surface import CrowdSurface
from .vehicle import CrowdVehicle

FORMAT_VERSION = 2
_INTERNAL: dict[str, Any] = {"options": {"HIDDEN"}}
_KEY_LIMIT = 2147  # an agent's id is a million times its key, and must fit Blender's 32 bits


def _finding_picked(last_bake: "CrowdLastBake", context: Context) -> None:
    """Select the agents of the finding that was clicked, and go to its frame."""
    is_listed = last_bake.active_finding < len(last_bake.findings)
    if is_listed and context.scene == last_bake.id_data and context.mode == "OBJECT":
        row = last_bake.findings[last_bake.active_finding]
        go_to(context, readable_ids(row), row.frame)


class CrowdWarning(PropertyGroup):
    kind: StringProperty(name="Kind", description="As the report names it")
    message: StringProperty(name="Message", description="What went wrong, and the cure")
    agents: StringProperty(name="Agents", description="Their ids, with spaces between")
    frame: IntProperty(name="Frame", description="At which it first happened", **ANY_FRAME)
    blocker: StringProperty(name="Blocker", description="The object that is in the way, by name")


class CrowdMaterialCost(PropertyGroup):
    """Gives a walking cost to ground that has a material.

    It is kept in the scene and not on the material, which may be linked from a library.
    """

    material: PointerProperty(
        name="Material",
        description="Ground with this material has the cost beside it",
        type=Material,
        poll=is_own,
        **SETTING,
    )
    cost: number(
        3.0, label="Cost", limits=COSTS, slider=(0.1, 20),
        help="Ground costs 1. At 3, agents take a detour up to three times as long",
    )  # fmt: skip


class CrowdBlock(PropertyGroup):
    """Points to a data-block. In an inventory, the row's name is the one that the bake gave."""

    block: PointerProperty(
        name="Data-Block", description="The one that is listed", type=ID, **_INTERNAL
    )


class CrowdLastBake(PropertyGroup):
    fingerprint: StringProperty(name="Fingerprint", description="Of everything the bake read")
    warnings: CollectionProperty(name="Warnings", type=CrowdWarning)
    findings: CollectionProperty(name="Findings", description="Worst first", type=CrowdWarning)
    active_finding: IntProperty(
        name="Active Finding",
        description="Click a finding to select its agents, and go to its frame",
        min=0,
        update=_finding_picked,
        options=set(),
    )
    take: PointerProperty(name="Take", description="Holds the motion before any edit", type=Mesh)
    digest: StringProperty(name="Digest", description="Of the scenario that was simulated")
    frame_start: IntProperty(name="Start Frame", description="Of the take", **ANY_FRAME)
    signatures: StringProperty(name="Signatures", description="Of the edits that the bake shows")
    bake_id: StringProperty(name="Bake Id", description="Its collections carry it", **_INTERNAL)
    maker: StringProperty(name="Maker", description="The scene that made it", **_INTERNAL)
    objects: CollectionProperty(name="Objects", type=CrowdBlock, **_INTERNAL)
    data: CollectionProperty(name="Data", type=CrowdBlock, **_INTERNAL)
    memberships: StringProperty(
        name="Memberships",
        description="The user's collections that held absent agents",
        **_INTERNAL,
    )
    outcomes: StringProperty(
        name="Outcomes", description="Hashes of what edits have made of each agent", **_INTERNAL
    )
    spans: CollectionProperty(name="Spans", description="The ranges that it keeps", type=CrowdSpan)


@property_group(Scenario)
class CrowdSettings(PropertyGroup):
    # Blender does not save a default, so the default cannot be the current version.
    version: IntProperty(name="Format Version", options={"HIDDEN"})
    ground: picker(Collection, "Ground", "The collection of meshes that agents walk on")
    obstacles: picker(
        Collection,
        "Obstacles",
        "The collection of objects that agents walk around, still or animated",
    )
    forces: picker(
        Collection, "Forces", "The collection of Wind, Vortex and Force fields that steer agents"
    )
    passages: Rows[CrowdPassage]
    objects: Rows[CrowdObject]
    active_object: active_index("Smart Object")
    cell_size: float
    material_costs: Rows[CrowdMaterialCost]
    painted_cost: number(
        5.0, label="Painted Cost", limits=COSTS, slider=(0.1, 20),
        help="The cost of ground that is painted at full weight. Under 1, paint attracts",
    )  # fmt: skip
    pre_roll: float
    seed: IntProperty(
        name="Seed",
        description="The same seed gives the same crowd; change it for another take",
        min=0,
        **SETTING,
    )
    pose_pass: EnumProperty(
        name="Pose Pass",
        description="Who gets planted feet, lean and gaze, as an NLA track named Pose",
        items=[
            ("ALL", "All", "Every agent", 0),
            ("NEAR_CAMERA", "Near Camera", "Agents who come near it; a smaller file", 1),
            ("OFF", "Off", "Only the clips; feet may slide", 2),
        ],
        **SETTING,
    )
    pose_distance: number(
        25.0, label="Distance", unit="m", limits=(0, 1_000_000), slider=(0, 100),
        help="Agents who ever come this near the camera get the pose pass",
    )  # fmt: skip
    bake_mode: EnumProperty(
        name="Mode",
        description="What agents become",
        items=[
            ("AUTO", "Auto", "Rigs for a small crowd; in a large one, only near the camera", 0),
            ("RIGS", "Rigs", "An armature for each agent, with keyframes and NLA strips", 1),
            ("INSTANCES", "Instances", "Shared posed meshes, for crowds of any size", 2),
        ],
        **SETTING,
    )
    instances: CrowdInstances
    keep_out: CrowdKeepOut
    physics: CrowdPhysics
    vehicles: Rows[CrowdVehicle]
    active_vehicle: active_index("Vehicle")
    populations: Rows[CrowdPopulation]
    active_population: active_index("Population")
    next_key: IntProperty(name="Next Key", min=0, **HIDDEN)
    edits: Rows[CrowdEdit]
    active_edit: IntProperty(
        name="Active Edit",
        description="Click an edit to select its agents",
        min=0,
        update=select_active,
        **SETTING,
    )
    frozen: Rows[CrowdFrozen]
    protected: Rows[CrowdProtected]
    export: CrowdExport
    linked: CollectionProperty(
        name="Linked Data",
        description="The characters' parts and actions from other files, so that they stay linked",
        type=CrowdBlock,
        **_INTERNAL,
    )
    last_bake: PointerProperty(name="Last Bake", type=CrowdLastBake, options={"HIDDEN"})
    libraries: Rows[CrowdLibrary]
    active_library: active_index("Library")
    lanes: Rows[CrowdLane]
    active_lane: active_index("Lane")
    surfaces: Rows[CrowdSurface]
    handles: IntProperty(
        name="Handles",
        description="Frames for which keys go on past each end, for motion blur and editing",
        default=8,
        min=0,
        max=240,
        soft_max=24,
        **SETTING,
    )


def settings_of(scene: Scene | None) -> CrowdSettings:
    """Return a scene's crowd settings, typed for the type checker."""
    return scene.crowd  # type: ignore[union-attr]


def active_population(scene: Scene | None) -> Any:
    """Return the population that the panel shows, or None."""
    return active_row(settings_of(scene), "population")


def active_character(scene: Scene | None) -> Any:
    people = active_population(scene)
    return people and active_row(people, "character")


def active_vehicle(scene: Scene | None) -> Any:
    return active_row(settings_of(scene), "vehicle")


def check_version(crowd: CrowdSettings) -> None:
    """Refuse settings that a newer version of the add-on has written."""
    if crowd.version > FORMAT_VERSION:
        raise CrowdError(
            "This crowd was set up with a newer Autonomous Crowds. Update to change it"
        )


def upgrade(crowd: CrowdSettings) -> None:
    """Bring settings of format 1 up to date, so that they give the shot that they gave then.

    Rules and ragdolls were hidden and unused unless a population steered, so they are turned off.
    A population without characters keeps the mannequin.
    """
    if crowd.version != 1:
        return
    for people in crowd.populations:
        people.built_in.wardrobe = PLAIN_MANNEQUIN
        if kind_of(people) in (Kind.PLANNER, Kind.FLOCK, Kind.AUDIENCE):
            for switch in (*people.rules, people.ragdoll):
                if switch.enabled:
                    switch.enabled = False
    crowd.version = 2


def population_keys(crowd: CrowdSettings) -> list[int]:
    """Return a unique key for each population, also for one that a script added or copied."""
    stored = [population.key for population in crowd.populations]
    start = max([crowd.next_key, *(key + 1 for key in stored)])
    unused = _unused_keys(crowd, start, stored)
    keys: list[int] = []
    for key in stored:
        keys.append(next(unused) if key == NO_KEY or key >= _KEY_LIMIT or key in keys else key)
    return keys


def _unused_keys(crowd: CrowdSettings, start: int, stored: list[int]) -> Iterator[int]:
    """Yield the keys that no population has and no edit refers to.

    An edit for a removed population would otherwise go to a stranger.
    """
    ids = [agent for row in (*crowd.edits, *crowd.frozen) for agent in readable_ids(row)]
    ids += [row.agent_id for row in crowd.protected]
    taken = {*stored, *(agent // IDS_PER_POPULATION for agent in ids)}
    keys = (key % _KEY_LIMIT for key in range(start, start + _KEY_LIMIT))
    yield from (key for key in keys if key not in taken)
    raise CrowdError(f"A scene can hold {_KEY_LIMIT} populations. Merge or remove some")


def stamp(crowd: CrowdSettings) -> None:
    """Store the keys and the format version. Call it before a population is removed."""
    keys = population_keys(crowd)
    for population, key in zip(crowd.populations, keys, strict=True):
        population.key = key
    crowd.next_key = max([crowd.next_key, *(key + 1 for key in keys)])
    crowd.version = max(crowd.version, FORMAT_VERSION)


def bake_keys(rows: Rows[CrowdPopulation] | Rows[CrowdVehicle], kind: str) -> list[str]:
    """Return a key for each population or vehicle. The first bake makes it from the name."""
    keys: list[str] = []
    stored = {row.bake_key for row in rows}
    for row in rows:
        fresh = (f"{kind} {number} {row.name}" for number in count())
        unused = (key for key in fresh if key not in stored and key not in keys)
        keys.append(row.bake_key if row.bake_key and row.bake_key not in keys else next(unused))
    return keys


def store_bake_keys(crowd: CrowdSettings) -> None:
    keys = bake_keys(crowd.populations, "Population") + bake_keys(crowd.vehicles, "Vehicle")
    rows: list[CrowdPopulation | CrowdVehicle] = [*crowd.populations, *crowd.vehicles]
    for row, key in zip(rows, keys, strict=True):
        row.bake_key = key


def add_population(crowd: CrowdSettings, name: str = "People") -> CrowdPopulation:
    people = add_active(crowd, "population", name=unused_name(crowd.populations, name))
    stamp(crowd)
    return people


CLASSES = (CrowdWarning, CrowdMaterialCost, CrowdBlock, CrowdLastBake, CrowdSettings)
