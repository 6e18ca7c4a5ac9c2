"""Which data belongs to a scene's bake, and removing that and nothing else."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..access.tag import TAG, is_baked
from ..characters.family import pointers_of, reparent, repoint

GIVEN_NAME = "crowd_baked_name"  # tells the bake's own from a copy, which has the tag too
AGENT_ID, POPULATION = "crowd_agent_id", "crowd_population"
SLIP = "crowd_slip"  # on a rig: its feet's worst slip in m/s, and when, in s into the shot
VEHICLE = "crowd_vehicle"  # its name, on the object that carries it
AGENT_COUNT = "crowd_agent_count"  # on the top collection
INSTANCE_COUNT = "crowd_instance_count"  # on an object that shows agents as instances
EDITED = "crowd_edited"  # on such an object, if its agents are edited ones
_MARKS = (TAG, GIVEN_NAME, AGENT_ID, POPULATION, SLIP, VEHICLE, AGENT_COUNT, INSTANCE_COUNT, EDITED)

Block = TypeVar("Block", bound=ID)


def baked_agent_count(scene: Scene) -> int:
    return sum(collection.get(AGENT_COUNT, 0) for collection in baked_collections(scene))


def baked_object_count(scene: Scene) -> int:
    return sum(len(collection.objects) for collection in baked_collections(scene))


def baked_rigs(scene: Scene) -> dict[int, Object]:
    """By agent id, but for those that are protected."""
    rigs = (obj for obj in scene.objects if obj.get(AGENT_ID) is not None)
    return {rig[AGENT_ID]: rig for rig in baked_objects(scene, rigs)}


def protected_rigs(scene: Any) -> dict[int, Object]:
    """By agent id. One that was deleted lives on in no scene, as the setting points to it."""
    rows = [row for row in scene.crowd.protected if row.rig]
    present = set(scene.objects) if rows else set()
    return {row.agent_id: row.rig for row in rows if row.rig in present}


def take_back(rig: Object) -> None:
    """Let a rig that was protected be the bake's again, under whatever name it has now."""
    for obj in filter(_is_own, (rig, *rig.children_recursive)):
        obj[GIVEN_NAME] = obj.name


def objects_of_agents(scene: Scene, ids: Iterable[int]) -> set[Object]:
    """Their rigs and all their parts."""
    keys = {("Agent", str(agent)) for agent in ids}
    return {o for o in baked_objects(scene, scene.objects) if tuple(o[TAG].split()[:2]) in keys}


def clear(scene: Scene) -> int:
    """Remove the scene's bake, and return how many agents it had."""
    collections = baked_collections(scene)
    # An instance or a light that refers to them goes on to get the next bake.
    is_needed = _referred_to(collections)
    agents = remove_bake(scene, {}, {c[TAG] for c in collections if is_needed})
    remove_unused_data()
    return agents


def home_of_bake(scene: Scene) -> Collection:
    """The collection that holds the bake, wherever the user has put that."""
    baked = baked_collections(scene)
    return next(
        (c for c in _collections(scene) if c not in baked and baked.intersection(c.children)),
        scene.collection,
    )


def remove_bake(scene: Scene, successors: Mapping[str, Object], reused: Container[str]) -> int:
    """What refers to an agent goes on to refer to its successor, which has the same key.

    Collections with a `reused` key are only emptied, so they keep their view layer settings and
    whatever refers to them. Those that another scene shows are left to that scene.
    """
    home = home_of_bake(scene)
    collections = baked_collections(scene)
    present = list(scene.objects)
    objects = baked_objects(scene, present)
    agents = sum(obj.get(INSTANCE_COUNT, obj.get(AGENT_ID) is not None) for obj in objects)

    kept = set() if collections & _foreign(scene) else {c for c in collections if c[TAG] in reused}
    leaving = collections - kept
    for holder in _holders(scene) - leaving:
        if holder.is_editable:
            _pass_on_places(holder, objects, {} if holder in kept else successors)
            for child in leaving.intersection(holder.children):
                holder.children.unlink(child)
    _rehouse_guests(scene, home, leaving, objects)
    for collection in _collections(scene):
        if collection not in kept:
            _disown(collection)
        elif collection.get(AGENT_COUNT):
            collection[AGENT_COUNT] = 0

    protected = set(protected_rigs(scene).values())
    for obj in present:
        if obj not in objects and obj.is_editable and not _is_under(obj, protected):
            _disown(obj)
    _remove(present, objects, _unused(leaving), successors)
    return agents


def remove_objects(scene: Scene, objects: set[Object], successors: Mapping[str, Object]) -> None:
    """Only these of the bake, whose collections and other objects stay."""
    present, baked = list(scene.objects), baked_collections(scene)
    for holder in _holders(scene):
        if objects and holder.is_editable:
            _pass_on_places(holder, objects, {} if holder in baked else successors)
    _remove(present, objects, set(), successors)


def _remove(
    present: list[Object],
    objects: set[Object],
    doomed: set[Collection],
    successors: Mapping[str, Object],
) -> None:
    """What another scene or an instance still shows has only left this scene."""
    holders = [*bpy.data.collections, *(other.collection for other in bpy.data.scenes)]
    shown = {obj for holder in holders if holder not in doomed for obj in holder.objects}
    shown |= {obj.parent for obj in shown & objects if obj.parent}
    for obj in present:
        if obj not in objects and obj.is_editable:
            _release(obj, objects, successors)
    for obj in _referred_to(objects - shown):  # such as by a camera's focus or a node
        if obj[TAG] in successors:
            obj.user_remap(successors[obj[TAG]])
    bpy.data.batch_remove([*doomed, *(objects - shown)])


def remove_unused_data(spared: Container[int] = ()) -> None:
    """What the user has put to use elsewhere has a user, and stays. `spared` are session uids."""
    kinds = ("objects", "node_groups", "actions", "armatures", "meshes", "materials")
    while unused := [  # each round frees what the last one's used
        block
        for kind in kinds
        for block in getattr(bpy.data, kind)
        if not block.users and _is_own(block) and block.session_uid not in spared
    ]:
        bpy.data.batch_remove(unused)


def _referred_to(blocks: set[Block]) -> set[Block]:
    """Those that something refers to, other than each other and what merely holds them."""
    users: Any = bpy.data.user_map(subset=list(blocks)) if blocks else {}
    return {
        block
        for block in blocks
        if any(not isinstance(user, Collection | Scene) for user in users[block] - blocks)
    }


def _pass_on_places(
    holder: Collection, leaving: set[Object], successors: Mapping[str, Object]
) -> None:
    for obj, place in list(zip(holder.objects, holder.collection_objects, strict=True)):
        if obj in leaving:
            if obj[TAG] in successors:
                holder.objects.link(successors[obj[TAG]])
                lighting: Any = holder.collection_objects[-1].light_linking
                lighting.link_state = place.light_linking.link_state
            holder.objects.unlink(obj)


def _is_own(block: ID) -> bool:
    return is_baked(block) and block.library is None and block.override_library is None


def _is_renamed(block: ID) -> bool:
    return block.name != block.get(GIVEN_NAME)


def _collections(scene: Scene) -> list[Collection]:
    return list(dict.fromkeys([scene.collection, *scene.collection.children_recursive]))


def _foreign(scene: Scene) -> set[Collection]:
    return {c for other in bpy.data.scenes if other != scene for c in _collections(other)}


def _holders(scene: Scene) -> set[Collection]:
    """Its own collections, and those that no scene has."""
    return {*_collections(scene), *(set(bpy.data.collections) - _foreign(scene))}


def baked_collections(scene: Scene) -> set[Collection]:
    return _originals(_collections(scene))


def baked_objects(scene: Scene, among: Iterable[Object]) -> set[Object]:
    """One that was both renamed and moved out has been taken over by the user.

    So has a protected rig, with all that is under it.
    """
    protected = set(protected_rigs(scene).values())
    inside = {obj for collection in baked_collections(scene) for obj in collection.objects}
    among = list(among)
    taken = {obj.get(TAG) for obj in among if protected and _is_under(obj, protected)}
    own = _originals(obj for obj in among if obj in inside or not _is_renamed(obj))
    return {obj for obj in own if obj[TAG] not in taken}


def _is_under(obj: Object | None, rigs: set[Object]) -> bool:
    return obj is not None and (obj in rigs or _is_under(obj.parent, rigs))


def _originals(blocks: Iterable[Block]) -> set[Block]:
    """Of those that share a key, the others are duplicates that the user made."""
    first: dict[str, Block] = {}
    for block in blocks:
        if _is_own(block):
            key = block[TAG]
            first[key] = min(first.get(key, block), block, key=lambda b: (_is_renamed(b), b.name))
    return set(first.values())


def _rehouse_guests(
    scene: Scene, home: Collection, collections: set[Collection], objects: set[Object]
) -> None:
    """Keep in the scene what the user put into the bake's collections."""
    for collection in collections:
        for child in set(collection.children) - collections - set(_collections(scene)):
            home.children.link(child)
    housed = {obj for holder in _collections(scene) for obj in holder.objects}
    for guest in {obj for c in collections for obj in c.objects} - objects - housed:
        home.objects.link(guest)


def _unused(collections: set[Collection]) -> set[Collection]:
    unused = {collection for collection in collections if not collection.users}
    children = {child for collection in unused for child in collection.children}
    return unused | {child for child in children & collections if child.users == 1}


def _release(obj: Object, leaving: set[Object], successors: Mapping[str, Object]) -> None:
    parent = obj.parent
    if parent is not None and parent in leaving:
        if parent[TAG] in successors:
            reparent(obj, successors[parent[TAG]])
        else:
            matrix = obj.matrix_world.copy()
            obj.parent = None
            obj.matrix_world = matrix
    followed = [p for p in pointers_of(obj) if p.target in leaving and p.target[TAG] in successors]
    repoint(obj, [p._replace(target=successors[p.target[TAG]]) for p in followed])


def _disown(block: ID) -> None:
    if _is_own(block):
        for name in _MARKS:
            block.pop(name, None)
