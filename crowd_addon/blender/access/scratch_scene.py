"""Evaluates objects in a scratch scene: the user's frame stays, and no baked rig is posed."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene

from .animation import animated_paths
from .drivers import check_drivers, evaluated_blocks
from .tag import baked_tracks, put_at_rest


@dataclass(frozen=True)
class ScratchScene:
    """Holds a temporary scene, and the object that stands for each source in it."""

    scene: Any
    stand_ins: dict[Object, Object]  # by source, which most often stands in for itself

    def at(self, frame: int) -> Any:
        """Return the dependency graph at a frame.

        Unlike `view_layer.update`, this writes no animated value back.
        """
        self.scene.frame_set(frame)
        return self.scene.view_layers[0].depsgraph

    def meshes(self, depsgraph: Any) -> Iterator[tuple[Object, Any]]:
        """Yield each mesh instance with the source that it belongs to.

        It is valid until the next.
        """
        sources = {stand_in: source for source, stand_in in self.stand_ins.items()}
        for instance in depsgraph.object_instances:
            owner = (instance.parent if instance.is_instance else instance.object).original
            # The faces of a curve or a text come as a mesh instance of it.
            if owner in sources and instance.object.type == "MESH":
                yield sources[owner], instance


class _OwnScene(ScratchScene):
    """Stands for a scratch scene, with objects that the user's own has evaluated just the same."""

    def at(self, frame: int) -> Any:
        return self.scene.view_layers[0].depsgraph


def as_evaluated(scene: Scene, objects: Iterable[Object]) -> AbstractContextManager[ScratchScene]:
    """Provide what `in_scratch_scene` does, and make no scene for objects that are plain and shown.

    Making one has Blender evaluate every baked rig again.
    """
    objects, layer = list(objects), scene.view_layers[0]
    if scene == bpy.context.scene and layer.depsgraph and all(map(_is_plain, objects)):
        layer.update()
        if all(obj.visible_get(view_layer=layer) for obj in objects):
            return nullcontext(_OwnScene(scene, {obj: obj for obj in objects}))
    return in_scratch_scene(scene, objects)


def _is_plain(obj: Any) -> bool:
    """Tell whether an object is a mesh or an empty that nothing moves, shapes or repeats."""
    data = obj.data if obj.type == "MESH" else None
    if data and (data.shape_keys or data.animation_data or data.is_editmode):
        return False
    is_moved = obj.parent or obj.constraints or obj.animation_data or obj.rigid_body
    is_single = obj.instance_type == "NONE" and not obj.modifiers
    return obj.type in ("MESH", "EMPTY") and is_single and not is_moved


@contextmanager
def in_scratch_scene(
    scene: Scene, objects: Iterable[Object], checks_drivers: bool = True
) -> Iterator[ScratchScene]:
    """Yield a scratch scene with the objects, and then refuse any whose driver was blocked."""
    scratch = ScratchScene(
        bpy.data.scenes.new("Crowd Scratch"), {source: source for source in objects}
    )
    copies: dict[Object, Object] = {}
    try:
        for setting in ("fps", "fps_base"):  # and no Time Stretching: frames are those of keys
            setattr(scratch.scene.render, setting, getattr(scene.render, setting))
        for source in scratch.stand_ins:
            scratch.stand_ins[source] = _at_rest(source, copies)
            # Blender evaluates no object that is disabled in viewports for good.
            if source.hide_viewport and "hide_viewport" not in animated_paths(source):
                if source not in copies:
                    scratch.stand_ins[source] = copies[source] = source.copy()
                copies[source].hide_viewport = False
        instanced = {
            child
            for source in scratch.stand_ins
            if source.instance_type in {"VERTS", "FACES"}
            for child in source.children
        }
        for member in {*scratch.stand_ins.values(), *instanced}:
            scratch.scene.collection.objects.link(member)
        yield scratch
        if checks_drivers and (depsgraph := scratch.scene.view_layers[0].depsgraph):
            names = {own: source.name for source, own in scratch.stand_ins.items()}
            check_drivers(evaluated_blocks(depsgraph), names)
    finally:
        bpy.data.batch_remove([scratch.scene, *copies.values()])


def _at_rest(obj: Object, copies: dict[Object, Object]) -> Object:
    """Return an object, or if a bake's track moves it, a copy that is as the user left it."""
    parent = obj.parent and _at_rest(obj.parent, copies)
    if obj not in copies and (parent != obj.parent or baked_tracks(obj)):
        copy = copies[obj] = obj.copy()
        for track in baked_tracks(copy):
            put_at_rest(copy, track)
        inverse, kind = copy.matrix_parent_inverse.copy(), copy.parent_type
        copy.parent = parent  # which resets those
        copy.parent_type, copy.matrix_parent_inverse = kind, inverse
    return copies.get(obj, obj)
