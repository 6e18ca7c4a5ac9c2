"""Finds the objects that a bake reads, and checks that they are all still there."""

from dataclasses import dataclass
from typing import Any

from bpy.types import Collection, Object, Scene

from ...core.errors import CrowdError
from ..access.animation import animated_paths
from ..access.libraries import check_libraries
from ..access.tag import is_baked
from ..characters.rig.carriers import all_carriers_of
from ..characters.rig.family import attached_to
from ..properties.goal import CrowdGoal
from ..properties.kinds import needs_ground
from ..properties.placement import uses_spawn_area
from ..properties.settings import settings_of
from ..properties.smart_object import WAYS
from .references import all_goals, check_references, entered_areas, named_objects, shown_goals
from .surfaces import ignored_objects
from .vehicle_parts import vehicle_parts

WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"}


@dataclass(frozen=True)
class Inputs:
    """Holds the scene's objects that a bake reads, by their role."""

    ground: set[Object]
    obstacles: set[Object]
    spawn_areas: set[Object]
    targets: set[Object]  # goals, smart objects, and what rules name
    forces: set[Object]

    @property
    def objects(self) -> set[Object]:
        return self.ground | self.obstacles | self.spawn_areas | self.targets


def inputs_of(scene: Scene) -> Inputs:
    crowd = settings_of(scene)
    populations = crowd.populations
    characters = [character for people in populations for character in people.characters]
    rigs = {rig for character in characters for rig in (character.rig, character.mount)} - {None}
    ground, obstacles = _scenery(crowd.ground, rigs), _scenery(crowd.obstacles, rigs)
    obstacles |= _skins(crowd.obstacles, rigs)
    obstacles |= _furniture(scene, rigs) - ground
    cutters = _cutters(ground | obstacles) | vehicle_parts(crowd) | _moving_parts(scene)
    cutters |= ignored_objects(crowd)
    ground, obstacles = ground - cutters, obstacles - cutters
    # Where one collection is inside the other, the inner one decides what an object is.
    if crowd.ground and crowd.obstacles in crowd.ground.children_recursive:
        ground -= obstacles
    return Inputs(
        ground,
        obstacles - ground,
        {
            people.spawn_area
            for people in populations
            if people.spawn_area and uses_spawn_area(people)
        },
        {goal.target for goal in all_goals(crowd) if goal.target}
        | {row.target for row in crowd.objects if row.target and row.kind not in WAYS}
        | named_objects(crowd)
        | entered_areas(crowd),
        _fields(crowd.forces),
    )


def check_inputs(scene: Scene, inputs: Inputs) -> None:
    """Refuse a scene that lacks a ground or a population, or refers to a missing object."""
    crowd = settings_of(scene)
    if crowd.ground is None and needs_ground(crowd):
        raise CrowdError(
            "There is no ground. Put the meshes that agents walk on in a collection, "
            "and pick it as Ground in the Crowd tab"
        )
    if not (crowd.populations or crowd.vehicles or crowd.lanes):
        raise CrowdError("There is no population. Add one in the Crowd tab")
    for collection in filter(None, (crowd.ground, crowd.obstacles, crowd.forces)):
        _check_links(collection)
    present = present_objects(scene, inputs)
    for people in crowd.populations:
        owner = f"population '{people.name}'"
        has_area = uses_spawn_area(people) and (people.spawn_area or people.spawn_area_name)
        if has_area and people.spawn_area not in present:
            name = people.spawn_area.name if people.spawn_area else people.spawn_area_name
            raise CrowdError(
                f"Spawn area '{name}' of {owner} was deleted or is not in this scene. "
                "Pick another spawn area"
            )
        for number, goal in enumerate(shown_goals(people), 1):
            _check_goal(goal, number, owner, present)
    check_references(scene, present)


def present_objects(scene: Scene, inputs: Inputs) -> set[Object]:
    """Return the objects that still count as being in the scene.

    Deleting an object in the viewport only unlinks it while a setting still points to it.
    """
    return set(scene.objects) | inputs.ground | inputs.obstacles


def _check_links(collection: Collection) -> None:
    """Refuse a collection that holds data from a missing library."""
    members = list(collection.all_objects)
    contents = [member.data or member.instance_collection for member in members]
    check_libraries(collection, *collection.children_recursive, *members, *contents)


def _check_goal(goal: CrowdGoal, number: int, owner: str, present: set[Object]) -> None:
    name = goal.target.name if goal.target else goal.target_name
    if not name:
        raise CrowdError(
            f"Goal {number} of {owner} has no target. Pick an object for it, or remove the goal"
        )
    if goal.target not in present:
        raise CrowdError(
            f"Goal '{name}' of {owner} was deleted or is not in this scene. "
            "Pick another target, or remove the goal"
        )
    if is_baked(goal.target):
        raise CrowdError(
            f"Goal '{name}' of {owner} is part of the bake, which a new bake replaces. "
            "Pick another target"
        )


def _scenery(collection: Collection | None, rigs: set[Object]) -> set[Object]:
    """Return a collection's objects that have faces, without baked ones and characters' parts."""
    if collection is None:
        return set()
    return {
        member
        for member in collection.all_objects
        if (member.type in WITH_FACES or member.instance_type == "COLLECTION")
        and not is_baked(member)
        and not _belongs_to(member, rigs)
    }


def parts_of(member: Object) -> list[Object]:
    """Return a smart object, and those of its children that renders show."""
    if member.type == "ARMATURE":
        return [member, *meshes_of_rig(member)]
    return [member, *(c for c in member.children_recursive if not (is_unseen(c) or is_baked(c)))]


def _furniture(scene: Scene, rigs: set[Object]) -> set[Object]:
    """Return the parts of machines, seats, tables and rails: obstacles in any collection."""
    rows = [
        row for row in settings_of(scene).objects if row.kind in {"USE", "SEAT", "TABLE", "RAIL"}
    ]
    present = set(scene.objects) if rows else set()
    return {
        part
        for row in rows
        if row.target in present
        for part in parts_of(row.target)
        if (part.type in WITH_FACES or part.instance_type == "COLLECTION")
        and not (is_unseen(part) or is_baked(part) or _belongs_to(part, rigs))
    }


def _moving_parts(scene: Scene) -> set[Object]:
    """Return the parts of doors, conveyors and lifts, and the crossings and lanes.

    They are neither ground nor obstacles, in whichever collection.
    """
    crowd = settings_of(scene)
    models = [x.target for x in crowd.objects if x.target and x.kind in (*WAYS, "LIFT")]
    return {*(part for each in models for part in parts_of(each)), *(x.target for x in crowd.lanes)}


def _cutters(scenery: set[Object]) -> set[Object]:
    """Return the hidden operands of the scenery's Boolean modifiers.

    As an obstacle, one would fill the very doorway that it cuts.
    """
    modifiers: list[Any] = [modifier for member in scenery for modifier in member.modifiers]
    operands = set()
    for modifier in (each for each in modifiers if each.type == "BOOLEAN"):
        if modifier.operand_type == "OBJECT":
            operands.add(modifier.object)
        elif modifier.collection:
            operands.update(modifier.collection.all_objects)
    return {
        member
        for member in operands & scenery
        if is_unseen(member) or member.display_type in {"WIRE", "BOUNDS"}
    }


def is_unseen(member: Object) -> bool:
    """Tell whether an object is hidden from renders for good, and not by animation."""
    return member.hide_render and "hide_render" not in animated_paths(member)


def _skins(collection: Collection | None, rigs: set[Object]) -> set[Object]:
    """Return the meshes of the armatures in a collection, wherever those meshes are."""
    return {
        child
        for member in (collection.all_objects if collection else ())
        if member.type == "ARMATURE" and member not in rigs and not is_baked(member)
        for child in meshes_of_rig(member)
    }


def meshes_of_rig(rig: Object) -> set[Object]:
    # Bone widgets are often children too, but no render shows them.
    return {
        child
        for child in attached_to(rig)
        if child.type == "MESH" and (child.find_armature() or not child.hide_render)
    }


def _fields(collection: Collection | None) -> set[Object]:
    """Return the objects of a collection that are force fields."""
    members: Any = collection.all_objects if collection else ()
    return {member for member in members if member.field and member.field.type != "NONE"}


def _belongs_to(member: Object, rigs: set[Object]) -> bool:
    """Tell whether one of these rigs, or a baked agent, carries an object."""
    parent = member.parent
    if rigs and not rigs.isdisjoint(all_carriers_of(member)):
        return True
    return parent is not None and (is_baked(parent) or _belongs_to(parent, rigs))
