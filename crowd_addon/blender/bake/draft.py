"""Holds a bake in the making: in no scene until it is whole, and removable without a trace."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import bpy
from bpy.types import ID, Action, Collection, Object, Scene

from ..access.settings import last_bake_of
from ..access.tag import BAKE_ID, GIVEN_NAME, TAG
from ..last_bake.attachments import restore_memberships
from ..last_bake.inventory import KINDS, Inventory, extend, is_renamed
from ..last_bake.ownership import baked_collections, home_of_bake
from ..last_bake.removal import remove_bake, remove_objects, remove_unused
from ..last_bake.sharing import share_inventory

Block = TypeVar("Block", bound=ID)

MAX_NAME_BYTES = 63  # in Blender 4.5
LARGEST_LOT = 16  # no more, since each spare is slow to remove


class Draft:
    """Tracks the data-blocks of an unfinished bake, to publish or discard them together."""

    def __init__(self) -> None:
        # By session_uid, which is safe to hold even if an undo or a load frees the data.
        self._names: dict[int, str] = {}
        self._scaffolding: set[int] = set()
        self._kept: set[int] = set()
        self._holder = ""  # the name of the scaffolding that refers to those

    def add(self, block: Block, name: str, key: str | None = None) -> Block:
        """Add a data-block to the draft.

        It gets its name in `publish`, as the last bake may hold it.
        """
        block[TAG] = key or name
        self._scaffolding.discard(block.session_uid)
        self._names[block.session_uid] = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        return block

    def name_of(self, block: ID) -> str:
        """Return the name that a data-block will get when the draft is published."""
        return self._names[block.session_uid]

    def objects(self) -> list[Object]:
        return [obj for obj in bpy.data.objects if obj.session_uid in self._names]

    def add_scaffolding(self, block: Block) -> Block:
        """Add a data-block that is needed only while building."""
        self._scaffolding.add(block.session_uid)
        return block

    def keep(self, block: Block) -> Block:
        """Keep a data-block of the last bake in the file, for the draft to use."""
        holder = bpy.data.actions.get((self._holder, None)) if self._holder else None
        if holder is None:
            holder = self.add_scaffolding(bpy.data.actions.new("Crowd Draft Holder"))
            self._holder = holder.name
        holder[str(block.session_uid)] = block
        self._kept.add(block.session_uid)
        return block

    def displace(self, scene: Scene) -> Collection:
        """Remove the scene's last bake, and return the collection that held it."""
        home = home_of_bake(scene)
        reused = {each[TAG] for each in bpy.data.collections if each.session_uid in self._names}
        remove_bake(scene, {obj[TAG]: obj for obj in self.objects()}, reused)
        return home

    def displace_some(self, scene: Scene, objects: set[Object]) -> Collection:
        """Remove some objects of the last bake, and return the collection that holds that bake."""
        remove_objects(scene, objects, {obj[TAG]: obj for obj in self.objects()})
        return home_of_bake(scene)

    def publish(self, scene: Scene, home: Collection, top: Collection) -> None:
        """Put the finished draft into the scene, name its data-blocks and record them as baked.

        It takes the place that `displace` has freed, or else joins the last bake.
        """
        emptied = {collection[TAG]: collection for collection in baked_collections(scene)}
        objects = list(top.all_objects)
        placed = dict(self._move_in(top, home, emptied))
        bpy.data.batch_remove(_blocks_with_uids(self._scaffolding))
        # The inventory counts as one user.
        bpy.data.batch_remove([x for x in _blocks_with_uids(self._kept) if x.users == 1])
        made = remove_unused(
            _blocks_with_uids(set(self._names))
        )  # such as clips that no agent plays
        # In order, so that each is sorted in near the end of Blender's list, and so that
        # namesakes get the same numbers in every bake.
        for block in sorted(made, key=lambda each: (self.name_of(each), each.session_uid)):
            block.name = self.name_of(block)
        for collection, name in placed.items():
            if not is_renamed(collection, collection.get(GIVEN_NAME, collection.name)):
                if is_renamed(collection, name):  # its population has a new name
                    collection.name = name
                collection[GIVEN_NAME] = collection.name
            collection[BAKE_ID] = last_bake_of(scene).bake_id
        data = made.difference(objects, placed)
        extend(scene, Inventory({x: x.name for x in objects}, {x: x.name for x in data}))
        share_inventory(scene)
        restore_memberships(scene, objects)
        for view_layer in scene.view_layers:
            for obj in objects:  # copies of a selected source start out selected
                obj.select_set(False, view_layer=view_layer)

    def _move_in(
        self, made: Collection, home: Collection, emptied: dict[str, Collection]
    ) -> Iterator[tuple[Collection, str]]:
        """Link a collection, or hand its contents to the last bake's that has the same key.

        Yields each collection that is in place, with the name that it is to have.
        """
        place = emptied.get(made[TAG], made)
        if place == made:
            home.children.link(made)
        else:
            self.add_scaffolding(made)
            for obj in made.objects:
                place.objects.link(obj)
        yield place, self.name_of(made)
        for child in list(made.children):
            made.children.unlink(child)
            yield from self._move_in(child, place, emptied)

    def discard(self) -> None:
        """Remove every data-block of the draft from the file."""
        bpy.data.batch_remove(_blocks_with_uids(self._scaffolding | set(self._names)))


def new_hidden_collection(draft: Draft, name: str, objects: Iterable[Object]) -> Collection:
    """Return a hidden collection, in no scene, for objects that the bake only refers to.

    Appending a crowd would show each of them that is in no collection.
    """
    hidden = draft.add(bpy.data.collections.new("Crowd Draft"), name)
    hidden.hide_viewport = hidden.hide_render = True
    for obj in objects:
        hidden.objects.link(obj)
    return hidden


class Stock:
    """Hands out copies of a blank action, which it makes in batches.

    To sort in a new action, Blender walks the list of all. That is ten times as slow when other
    work has pushed the list out of the processor's cache.
    """

    def __init__(self, draft: Draft, blank: Action) -> None:
        self._draft, self._blank = draft, draft.add_scaffolding(blank)
        self._spares: list[Action] = []
        self._drawn = 0

    def draw(self, name: str) -> Action:
        """Return a new blank action that is part of the draft."""
        if not self._spares:
            lot = min(1 + self._drawn // 2, LARGEST_LOT)
            self._spares = [self._draft.add_scaffolding(self._blank.copy()) for _ in range(lot)]
        self._drawn += 1
        return self._draft.add(self._spares.pop(0), name)


def _blocks_with_uids(uids: set[int]) -> list[ID]:
    return [
        block for kind in KINDS for block in getattr(bpy.data, kind) if block.session_uid in uids
    ]
