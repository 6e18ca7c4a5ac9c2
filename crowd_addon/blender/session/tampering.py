"""Notices when the last bake's keys, meshes or materials change, as reading them back is slow."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Armature, Collection, Object, Scene

from ..access.tag import is_baked
from .store import store


def watch(scene: Scene) -> None:
    """Let Blender take in the bake that has just ended, and watch it from then on."""
    written, store.written = store.written, None
    if written and written.scene == scene.session_uid:
        store.untouched = None
        for layer in (each for each in scene.view_layers if each.depsgraph):
            layer.update()
        store.untouched = written


@persistent
def _after_update(_scene: Any, depsgraph: Any) -> None:
    """Note a change of the bake.

    Any new object or relation in the file updates the scene and all its objects. That tells nothing
    of the bake's objects, so those are read back.
    """
    if store.untouched:
        blocks = [each.id.original for each in depsgraph.updates]
        if any(isinstance(block, Scene) for block in blocks):
            blocks = [block for block in blocks if not isinstance(block, Object | Collection)]
        # A change of pose updates the armature, which may be the user's.
        if any(is_baked(block) or isinstance(block, Armature) for block in blocks):
            store.untouched = None


@persistent
def _before_frame(scene: Any, *_arguments: Any) -> None:
    """Look at the changes that are still waiting, which a change of frame would take in unseen."""
    for layer in scene.view_layers if store.untouched else ():
        if layer.depsgraph:
            _after_update(scene, layer.depsgraph)


@persistent
def _after_undo(*_arguments: Any) -> None:
    store.untouched = None


def _hooks() -> list[tuple[list[Any], Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.frame_change_pre, _before_frame),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
    ]


def register() -> None:
    for handlers, hook in _hooks():
        handlers.append(hook)


def unregister() -> None:
    store.untouched = None
    for handlers, hook in _hooks():
        handlers.remove(hook)
