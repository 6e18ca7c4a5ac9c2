"""A bake in the making: in no scene until it is whole, and removable without a trace."""

import bpy
from bpy.types import ID, Collection, Object, Scene

from .ownership import GIVEN_NAME, TAG, Block, home_of_bake, remove_bake

KINDS = ("objects", "collections", "actions", "armatures", "meshes", "materials")
MAX_NAME_BYTES = 63  # in Blender 4.5


class Draft:
    def __init__(self) -> None:
        # By session_uid, which is safe to hold even if an undo or a load frees the data.
        self._names: dict[int, str] = {}
        self._scaffolding: set[int] = set()

    def add(self, block: Block, name: str, key: str | None = None) -> Block:
        """The last bake may still hold the name, so it is given in `publish`."""
        block[TAG] = key or name
        self._names[block.session_uid] = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        return block

    def add_scaffolding(self, block: Block) -> Block:
        """Something that is needed only while building."""
        self._scaffolding.add(block.session_uid)
        return block

    def publish(self, scene: Scene, top: Collection) -> None:
        """Take the place of the scene's last bake."""
        bpy.data.batch_remove(_find(self._scaffolding))
        home = home_of_bake(scene)
        made = _find(set(self._names))
        objects = {block[TAG]: block for block in made if isinstance(block, Object)}
        remove_bake(scene, objects)
        for block in _find(set(self._names)):  # clips that no agent plays are gone by now
            block.name = self._names[block.session_uid]
            block[GIVEN_NAME] = block.name
        home.children.link(top)
        for view_layer in scene.view_layers:
            for obj in objects.values():  # copies of a selected source start out selected
                obj.select_set(False, view_layer=view_layer)

    def discard(self) -> None:
        bpy.data.batch_remove(_find(self._scaffolding | set(self._names)))


def _find(uids: set[int]) -> list[ID]:
    return [
        block for kind in KINDS for block in getattr(bpy.data, kind) if block.session_uid in uids
    ]
