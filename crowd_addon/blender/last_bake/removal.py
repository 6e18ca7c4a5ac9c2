"""Removes a scene's bake, or some of its objects, and nothing of the user's."""

from collections.abc import Container, Iterable, Sequence

import bpy
import numpy as np
from bpy.types import ID, Collection, Object, Scene

from ..access.settings import crowd_of
from ..access.tag import TAG
from .attachments import (
    Successors,
    pass_on_memberships,
    pass_on_references,
    referred_to,
    repoint_objects,
)
from .door_tracks import close_doors
from .inventory import (
    KINDS,
    Inventory,
    inventory_of,
    is_renamed,
    listed_objects,
    store_inventory,
    unlisted,
)
from .ownership import (
    AGENT_COUNT,
    AGENT_ID,
    HIDDEN_COLLECTION,
    INSTANCE_COUNT,
    MOUNTS,
    all_holders,
    baked_collections,
    baked_rigs,
    collections_in,
    disown,
    home_of_bake,
    is_under,
    objects_of_agents,
    own_objects,
    shown_objects,
    with_their_mounts,
)
from .roster import instanced_ids, retire
from .sharing import claim, copies_of, lender_of, linked_copies_of, original_among, share_inventory

_ABSENT = " (Absent)"  # ends the name of an object that is kept only for what refers to it
_KINDS = (*KINDS, "images", "particles", "textures")  # of what a user can put on an agent


def clear(scene: Scene) -> int:
    """Remove the scene's bake, and return how many agents it had."""
    collections = baked_collections(scene)
    shown = (each for other in bpy.data.scenes if other != scene for each in collections_in(other))
    # An instance, a light or another scene that has them goes on to get the next bake.
    is_needed = collections.intersection(shown) or _needed(scene, collections)
    return remove_bake(scene, {}, {each[TAG] for each in collections if is_needed})


def remove_bake(scene: Scene, successors: Successors, reused: Container[str]) -> int:
    """Remove the bake, and return how many agents it had.

    Collections with a `reused` key are only emptied, so they keep their view layer settings and
    whatever refers to them.
    """
    _leave_to_protectors(scene)
    _strike_taken_over(scene)
    home, collections, objects = home_of_bake(scene), baked_collections(scene), own_objects(scene)
    shown = objects & shown_objects(scene)
    counted = (obj for obj in shown if not obj.get(MOUNTS))
    agents = sum(obj.get(INSTANCE_COUNT, obj.get(AGENT_ID) is not None) for obj in counted)
    if lender := lender_of(scene):
        _leave_to(lender, scene, successors)
        claim(scene)
        return agents

    if original_among([scene, *copies_of(scene)]) != scene:
        # What has left the scene waits for the original's next bake, and not for this one.
        (listed, data), gone, objects = inventory_of(scene), objects - shown, shown
        store_inventory(
            scene, Inventory({obj: x for obj, x in listed.items() if obj not in gone}, data)
        )
    claim(scene)
    close_doors(scene)
    needed = _needed(scene, collections)
    kept = {c for c in collections if c[TAG] in reused or needed & {c, *c.children_recursive}}
    for holder in all_holders():
        for child in (collections - kept).intersection(holder.children):
            holder.children.unlink(child)
    _rehouse_guests(scene, home, collections - kept, objects)
    _disown_strangers(scene, kept)
    for collection in kept:
        if collection.get(AGENT_COUNT):
            collection[AGENT_COUNT] = 0
    _remove(scene, objects, successors, kept, collections - kept)
    return agents


def remove_objects(scene: Scene, objects: set[Object], successors: Successors) -> None:
    """Remove some objects of the bake, and keep its collections and its other objects."""
    objects = objects - _leave_to_protectors(scene)
    _strike_taken_over(scene)
    _remove(scene, objects, successors, baked_collections(scene), set())


def remove_unused(blocks: Iterable[ID]) -> set[ID]:
    """Remove those of some data-blocks that nothing uses, and return the rest."""
    rest = set(blocks)
    while unused := {block for block in rest if not block.users}:  # each round frees more
        rest -= unused
        bpy.data.batch_remove(unused)
    return rest


def _remove(
    scene: Scene,
    objects: set[Object],
    successors: Successors,
    kept: set[Collection],
    doomed: set[Collection],
) -> None:
    """Remove `objects` and the `doomed` collections, and the data that only they used."""
    listed, data = inventory_of(scene)
    made = {*listed, *data, *doomed}
    in_file = (block for kind in _KINDS for block in getattr(bpy.data, kind))
    users_own = [x for x in in_file if x.users and x.is_editable and x not in made]
    with unlisted(made):
        holders = [x for x in all_holders() if x.is_editable and x not in kept and x not in doomed]
        pass_on_memberships(scene, holders, objects, successors)
        for collection in kept:
            for obj in objects.intersection(collection.objects):
                collection.objects.unlink(obj)
        bpy.data.batch_remove(doomed)
        absent = pass_on_references(objects, successors)
        bpy.data.batch_remove(objects - absent)
        for obj in absent:
            _set_aside(obj)
        remove_unused(data)
    _keep_in_file(block for block in users_own if not block.users)


def _leave_to_protectors(scene: Scene) -> set[Object]:
    """Move each rig that only a linked copy protects into that scene, and return what moved."""
    moved = set[Object]()
    for other in linked_copies_of(scene) if not lender_of(scene) else ():
        rigs = _protected(other) - _protected(scene)
        for obj in (obj for obj in own_objects(scene) if is_under(obj, rigs)) if rigs else ():
            moved.add(obj)
            if obj not in other.collection.objects[:]:
                other.collection.objects.link(obj)
    for holder in collections_in(scene) if moved else ():
        for obj in moved.intersection(holder.objects):
            holder.objects.unlink(obj)
    return moved


def _strike_taken_over(scene: Scene) -> None:
    """Strike from the inventory what the user has taken over. Renamed data is theirs too."""
    own, protected, (objects, data) = own_objects(scene), _protected(scene), inventory_of(scene)
    renamed = {block for block, name in data.items() if is_renamed(block, name)}
    rest = Inventory(
        {obj: name for obj, name in objects.items() if obj in own or is_under(obj, protected)},
        {block: name for block, name in data.items() if block not in renamed},
    )
    store_inventory(scene, rest)
    share_inventory(scene)
    _keep_in_file(block for block in renamed if not block.users)


def _keep_in_file(blocks: Iterable[ID]) -> None:
    """Give data-blocks a fake user and hand them to the user, so that saving keeps them."""
    for block in blocks:
        block.use_fake_user = True  # or Blender would drop it when the file is saved
        disown(block)


def _protected(scene: Scene) -> set[Object]:
    """Return the rigs that a scene lists as protected, present or not, with their mounts."""
    rigs = (row.rig for row in crowd_of(scene).protected if row.rig)
    return with_their_mounts(rigs, inventory_of(scene).objects)


def _set_aside(obj: Object) -> None:
    """Free the name of an object that waits for a successor, and the memory of an instancer."""
    if not obj.name.endswith(_ABSENT):
        obj.name = obj.name.encode()[:50].decode(errors="ignore") + _ABSENT
    if obj.get(INSTANCE_COUNT) is not None:
        obj.pop(HIDDEN_COLLECTION, None)
        obj.modifiers.clear()


def _disown_strangers(scene: Scene, kept: set[Collection]) -> None:
    """Disown duplicates and appended crowds. What another scene baked stays that scene's."""
    objects = {obj for each in bpy.data.scenes for obj in listed_objects(each)}
    others = (each for each in bpy.data.scenes if each != scene)
    collections, protected = kept.union(*map(baked_collections, others)), _protected(scene)
    for block in (*scene.objects, *collections_in(scene)):
        is_protected = isinstance(block, Object) and is_under(block, protected)
        if block not in objects and block not in collections and not is_protected:
            disown(block)


def _needed(scene: Scene, collections: set[Collection]) -> set[Collection]:
    """Return the collections that something refers to, or that one outside the scene holds."""
    outside = set(all_holders()).difference(collections_in(scene))
    held = {child for holder in outside for child in holder.children}
    return referred_to(collections) | (collections & held)


def _leave_to(lender: Scene, scene: Scene, successors: Successors) -> None:
    """Take the bake out of a linked copy, and change nothing that the original shows."""
    home, collections, objects = home_of_bake(scene), baked_collections(scene), own_objects(scene)
    for holder in set(collections_in(scene)).difference(collections_in(lender)):
        for child in collections.intersection(holder.children):
            holder.children.unlink(child)
        pass_on_memberships(scene, [holder], objects, successors)
    _rehouse_guests(scene, home, collections, objects)
    repoint_objects(set(scene.objects).difference(lender.objects), objects, successors)
    store_inventory(scene, Inventory({}, {}))


def _rehouse_guests(
    scene: Scene, home: Collection, collections: set[Collection], objects: set[Object]
) -> None:
    """Keep in the scene what the user put into the bake's collections."""
    for collection in collections:
        for child in set(collection.children) - collections - set(collections_in(scene)):
            home.children.link(child)
    housed = {obj for holder in collections_in(scene) for obj in holder.objects}
    for guest in {obj for c in collections for obj in c.objects} - objects - housed:
        home.objects.link(guest)


def hide_agents(scene: Scene, ids: Sequence[int]) -> None:
    """Hide these agents' instances and remove their rigs, so that no exporter finds them."""
    shown = {*baked_rigs(scene), *instanced_ids(scene).tolist()}.intersection(ids)
    remove_objects(scene, objects_of_agents(scene, ids), {})
    retire(scene, np.array(list(ids), int))
    for collection in baked_collections(scene):
        if collection.get(AGENT_COUNT):
            collection[AGENT_COUNT] = max(collection[AGENT_COUNT] - len(shown), 0)
