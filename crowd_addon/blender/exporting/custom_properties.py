"""Chooses the custom properties that an export holds. All others are private to the .blend file."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from ..last_bake.ownership import AGENT_ID, MOUNT_OF, POPULATION, VEHICLE

PUBLIC = (AGENT_ID, MOUNT_OF, POPULATION, VEHICLE)  # of objects


def public_properties(objects: Iterable[Object]) -> dict[str, dict[str, int | str]]:
    """Give the public properties of each object that has any, by the object's name."""
    found = {
        obj.name: {name: obj[name] for name in PUBLIC if isinstance(obj.get(name), int | str)}
        for obj in objects
    }
    return {name: values for name, values in found.items() if values}


@contextmanager
def only_public_evaluated() -> Iterator[None]:
    """Take private properties off the evaluated copies of all data, after each evaluation.

    This is for an exporter that writes all properties or none. The user's own data is not touched.
    """
    taken: list[tuple[ID, dict[str, Any]]] = []

    def strip(scene: Scene, depsgraph: Depsgraph) -> None:
        taken.extend((block, _pop_private(block)) for block in depsgraph.ids if block.is_evaluated)
        for instance in depsgraph.object_instances:  # what modifiers made is made anew each time
            if (data := instance.object and instance.object.data) and data.is_runtime_data:
                _pop_private(data)

    def put_back(*_: Any) -> None:  # for the drivers that read them
        for block, values in taken:
            for name, value in values.items():
                block[name] = value
        taken.clear()

    handlers: Any = bpy.app.handlers
    with ExitStack() as undo:
        for event, handler in (
            (handlers.frame_change_pre, put_back),
            (handlers.frame_change_post, strip),
            (handlers.depsgraph_update_post, strip),
        ):
            event.append(handler)
            undo.callback(event.remove, handler)
        yield


def _pop_private(block: ID) -> dict[str, Any]:
    """Remove a data-block's private custom properties, and return them.

    Groups and pointers stay, as no exporter of that kind writes them.
    """
    names = [
        name
        for name, value in block.items()
        if not (isinstance(value, ID) or hasattr(value, "to_dict"))
        and not (name in PUBLIC and isinstance(block, Object))
    ]
    return {name: block.pop(name) for name in names}
