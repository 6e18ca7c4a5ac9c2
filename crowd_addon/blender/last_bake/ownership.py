"""Tells which objects and collections belong to a scene's bake, and which to the user."""

from collections.abc import Container, Iterable

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..access.settings import crowd_of, last_bake_of
from ..access.tag import BAKE_ID, GIVEN_NAME, TAG, is_baked
from .inventory import Inventory, extend, is_renamed, listed_objects

AGENT_ID, POPULATION = "crowd_agent_id", "crowd_population"
MOUNT_OF = "crowd_mount_of"  # on a mount's rig: the id of its rider
MOUNTS = "crowd_mounts"  # on an object that shows mounts as instances, under their riders' ids
SLIP = "crowd_slip"  # on a rig: its feet's worst slip in m/s, and when, in s into the shot
FAULT = "crowd_fault"  # on a rig: how bad its most broken pose is, when, and what is wrong
STANDING = "crowd_standing"  # on a rig: the angles and the lift with which it stands on its root
VEHICLE = "crowd_vehicle"  # its name, on the object that carries it
AGENT_COUNT = "crowd_agent_count"  # on the top collection
INSTANCE_COUNT = "crowd_instance_count"  # on an object that shows agents as instances
EDITED = "crowd_edited"  # on such an object, if its agents are edited ones
HIDDEN_COLLECTION = (
    "crowd_library"  # on it or a rig: the collection of the objects that it refers to
)
HIDDEN_COLLECTIONS = POSES, SHAPES = (
    "Crowd Poses",
    "Crowd Shapes",
)  # the names and keys of such collections
_MARKS = (
    *(TAG, BAKE_ID, GIVEN_NAME, MOUNT_OF, MOUNTS),
    *(AGENT_ID, POPULATION, SLIP, FAULT, STANDING, VEHICLE, AGENT_COUNT, INSTANCE_COUNT, EDITED),
)


def baked_agent_count(scene: Scene) -> int:
    return sum(collection.get(AGENT_COUNT, 0) for collection in baked_collections(scene))


def baked_rigs(scene: Scene) -> dict[int, Object]:
    """Return the rigs in the scene by agent id, but for those that are protected."""
    return _rigs_among(baked_objects(scene, shown_objects(scene)))


def listed_rigs(scene: Scene) -> dict[int, Object]:
    """Return the bake's rigs by agent id, with those that the user has protected or taken over."""
    return _rigs_among(listed_objects(scene).keys() & scene.objects[:]) | protected_rigs(scene)


def _rigs_among(objects: Iterable[Object]) -> dict[int, Object]:
    """Return those of some objects that are agents' rigs, by agent id."""
    rigs = {obj[AGENT_ID]: obj for obj in objects if obj.get(AGENT_ID) is not None}
    return dict(sorted(rigs.items()))


def protected_rigs(scene: Scene) -> dict[int, Object]:
    """Return the protected rigs by agent id. One that was deleted does not count."""
    rows = [row for row in crowd_of(scene).protected if row.rig]
    present = set(scene.objects) if rows else set()
    return {row.agent_id: row.rig for row in rows if row.rig in present}


def with_their_mounts(rigs: Iterable[Object], among: Iterable[Object]) -> set[Object]:
    """Return agents' rigs, and the rigs of their mounts among some objects."""
    found = set(rigs)
    ids = {rig.get(AGENT_ID) for rig in found} - {None}
    return found.union(obj for obj in (among if ids else ()) if obj.get(MOUNT_OF) in ids)


def take_back(scene: Scene, rig: Object) -> None:
    """Let a rig that was protected be the bake's again, under whatever name it has now."""
    listed = listed_objects(scene).keys()
    rigs = with_their_mounts([rig], listed)
    family = listed & rigs.union(*(each.children_recursive for each in rigs))
    extend(scene, Inventory({obj: obj.name for obj in family}, {}))


def agent_of(obj: ID) -> int | None:
    """Return the id of the agent whose rig or part a baked object is."""
    kind, *rest = obj.get(TAG, "?").split()
    return int(rest[0]) if kind == "Agent" else None


def objects_of_agents(scene: Scene, ids: Iterable[int]) -> set[Object]:
    """Return the rigs and all the parts of some agents, in the scene or not."""
    wanted = set(ids)
    return {obj for obj in own_objects(scene) if agent_of(obj) in wanted}


def baked_objects(scene: Scene, among: Iterable[Object]) -> set[Object]:
    """Return those of some objects that belong to the scene's bake."""
    return own_objects(scene).intersection(among)


def own_objects(scene: Scene) -> set[Object]:
    """Return the objects that the next bake replaces, even those that have left the scene.

    The user has taken over a protected rig, an object that was both renamed and moved out, one
    that was moved to another scene, and all that is under these.
    """
    listed = listed_objects(scene)
    inside = {obj for each in _collections_of_bake(scene, listed) for obj in each.objects}
    outside = listed.keys() - inside
    taken = with_their_mounts(protected_rigs(scene).values(), listed)
    if outside:
        present = outside.intersection(scene.objects)
        taken |= {obj for obj in present if is_renamed(obj, listed[obj])}
        if gone := outside - present:
            taken |= gone.intersection(obj for holder in all_holders() for obj in holder.objects)
    own = {obj for obj in listed if is_baked(obj) and not (taken and is_under(obj, taken))}
    return own - {row.rig for row in crowd_of(scene).protected}


def is_under(obj: Object | None, roots: Container[Object]) -> bool:
    """Tell whether an object is one of `roots`, or a part of one.

    An agent is no part of another agent.
    """
    if obj is None or obj in roots:
        return obj is not None
    is_agent = obj.get(AGENT_ID) is not None
    is_promoted = obj.parent is not None and obj.parent.get(INSTANCE_COUNT) is not None
    return (is_promoted or not is_agent) and is_under(obj.parent, roots)


def shown_objects(scene: Scene) -> set[Object]:
    """Return the scene's objects, and those of a bake that it shows only through an instance."""
    instanced = baked_collections(scene).difference(collections_in(scene))
    return {*scene.objects, *(obj for each in instanced for obj in each.objects)}


def baked_collections(scene: Scene) -> set[Collection]:
    return _collections_of_bake(scene, listed_objects(scene))


def _collections_of_bake(scene: Scene, listed: Container[Object]) -> set[Collection]:
    """Return the collections of a scene's bake, one for each key.

    A copy has the bake's id too, but holds copies of its objects.

    The inventory cannot list them: Blender evaluates all that is in a collection that a scene
    points to, even where it is excluded.
    """
    bake_id = last_bake_of(scene).bake_id
    tagged = [each for each in (*collections_in(scene), *_instanced_in(scene)) if is_baked(each)]
    same_id = [each for each in tagged if _is_local(each) and each.get(BAKE_ID, "") == bake_id]
    filled = [each for each in same_id if any(obj in listed for obj in each.all_objects)]
    # One that was emptied is known by its name, or by holding no other crowd.
    is_shown = len(filled) < len(same_id) and any(obj in listed for obj in scene.objects)
    named = [each for each in same_id if is_shown and each.name == each.get(GIVEN_NAME)]
    empty = [each for each in same_id if not any(map(is_baked, each.all_objects))]
    by_key: dict[str, Collection] = {}
    for group in (filled, named, empty):
        for each in sorted(group, key=lambda x: (x.name != x.get(GIVEN_NAME), x.name)):
            by_key.setdefault(each[TAG], each)
    found = set(by_key.values())
    in_copies = {child for each in tagged if each not in found for child in each.children}
    return found - in_copies.difference(filled)


def _instanced_in(scene: Scene) -> list[Collection]:
    """Return the baked collections that are in no scene, but that an object here instances."""
    housed = {each for other in bpy.data.scenes for each in collections_in(other)}
    loose = {each for each in bpy.data.collections if each.get(BAKE_ID) and each not in housed}
    tops = {obj.instance_collection for obj in scene.objects} - {None} if loose else set()
    reached = (each for top in tops if top for each in (top, *top.children_recursive))
    return [each for each in dict.fromkeys(reached) if each in loose]


def home_of_bake(scene: Scene) -> Collection:
    """Return the collection that holds the bake, wherever the user has put that."""
    baked = baked_collections(scene)
    return next(
        (c for c in collections_in(scene) if c not in baked and baked.intersection(c.children)),
        scene.collection,
    )


def collections_in(scene: Scene) -> list[Collection]:
    return list(dict.fromkeys([scene.collection, *scene.collection.children_recursive]))


def all_holders() -> list[Collection]:
    """Return every collection of the file, with the one that each scene has built in."""
    return [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]


def disown(block: ID) -> None:
    """Take the bake's marks off what is the user's, so that no agent's id occurs twice."""
    if is_baked(block) and _is_local(block):
        for name in _MARKS:
            block.pop(name, None)


def _is_local(block: ID) -> bool:
    return block.library is None and block.override_library is None
