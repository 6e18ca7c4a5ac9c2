"""Reads and changes an instancer's roster: its own mesh, with a point for each agent."""

from collections.abc import Callable, Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..access.attributes import read_column, write_column
from .inventory import Inventory, extend
from .ownership import AGENT_ID, EDITED, INSTANCE_COUNT, MOUNTS, baked_objects, shown_objects

SIZE, HIDDEN, SELECTED = "crowd_size", "crowd_hidden", "crowd_selected"
SELECTED_COUNT = "crowd_selected_count"  # on the object, as panels cannot read a whole roster
HEIGHT = "crowd_height"  # on the object: from a root to the top of the character, in Blender units


def instancers_of(scene: Scene) -> list[Object]:
    """Return the objects that show the bake's agents as instances, sorted by name."""
    found = [obj for obj in shown_objects(scene) if obj.get(INSTANCE_COUNT) is not None]
    return sorted(baked_objects(scene, found) if found else (), key=lambda obj: obj.name)


def agent_instancers(scene: Scene) -> list[Object]:
    """Return the instancers without those of mounts, whose rosters repeat their riders' ids."""
    return [obj for obj in instancers_of(scene) if not obj.get(MOUNTS)]


def instanced_ids(scene: Scene, only_selected: bool = False) -> np.ndarray:
    """Return the ids of the agents that show as instances, or only of the selected ones."""
    found = [np.zeros(0, int)]
    for obj in agent_instancers(scene):
        kept = ~read_column(obj.data, HIDDEN)
        kept &= read_column(obj.data, SELECTED) if only_selected else True
        found.append(read_column(obj.data, AGENT_ID)[kept])
    return np.concatenate(found)


def rostered_ids(scene: Scene) -> np.ndarray:
    """Return the ids of the agents whom the mode made instances, shown or not."""
    own = (obj for obj in agent_instancers(scene) if not obj.get(EDITED))
    return np.concatenate([np.zeros(0, int), *(read_column(obj.data, AGENT_ID) for obj in own)])


def select(scene: Scene, ids: Collection[int]) -> list[Object]:
    """Select these instances and no others, and return the instancers that have any of them."""
    for obj in instancers_of(scene):
        flags = np.isin(read_column(obj.data, AGENT_ID), list(ids)) & ~read_column(obj.data, HIDDEN)
        _set_flags(scene, obj, SELECTED, flags)
        obj[SELECTED_COUNT] = int(flags.sum())
    return [obj for obj in instancers_of(scene) if obj[SELECTED_COUNT]]


def selected_count(scene: Scene) -> int:
    return sum(obj.get(SELECTED_COUNT, 0) for obj in agent_instancers(scene))


def retire(scene: Scene, ids: np.ndarray) -> None:
    """Hide the instances of these agents."""
    _hide(scene, lambda obj, own: read_column(obj.data, HIDDEN) | np.isin(own, ids))


def show_only(scene: Scene, among: np.ndarray, plain: np.ndarray, edited: np.ndarray) -> None:
    """Of the ids `among`, show the `plain` as simulated and the `edited` as edited; hide others."""

    def hidden(obj: Object, own: np.ndarray) -> np.ndarray:
        shows = np.isin(own, edited if obj.get(EDITED) else plain)
        return np.where(np.isin(own, among), ~shows, read_column(obj.data, HIDDEN))

    _hide(scene, hidden)


def _hide(scene: Scene, flags_of: Callable[[Any, np.ndarray], np.ndarray]) -> None:
    """Hide the instances that `flags_of` flags, show the rest, and deselect the hidden."""
    for obj in instancers_of(scene):
        hidden = flags_of(obj, read_column(obj.data, AGENT_ID))
        _set_flags(scene, obj, HIDDEN, hidden)
        obj[INSTANCE_COUNT] = int((~hidden).sum())
    select(scene, instanced_ids(scene, only_selected=True).tolist())


def shown_agents(scene: Scene, depsgraph: Depsgraph) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids of the instances drawn now, and (agents, 2, 3) the ends of each body."""
    ids, bodies = [np.zeros(0, int)], [np.zeros((0, 2, 3))]
    for obj in agent_instancers(scene):
        evaluated: Any = obj.evaluated_get(depsgraph)
        if not (evaluated.is_evaluated and obj.visible_get()):
            continue
        geometry = evaluated.evaluated_geometry()
        points = geometry.instances_pointcloud()
        if points is None or AGENT_ID not in points.attributes:
            continue
        own, first = np.unique(read_column(points, AGENT_ID), return_index=True)
        columns = np.empty((len(points.points), 4, 4), np.float32)
        points.attributes["instance_transform"].data.foreach_get("value", columns.ravel())
        ends = np.array([[0, 0, 0, 1], [0, 0, obj[HEIGHT], 1]]) @ columns[first]
        ids.append(own)
        bodies.append((ends @ np.array(evaluated.matrix_world).T)[..., :3])
    return np.concatenate(ids), np.concatenate(bodies)


def _set_flags(scene: Scene, obj: Any, name: str, flags: np.ndarray) -> None:
    """Write a flag attribute of an instancer's roster, copying the mesh first if it is shared."""
    if (flags != read_column(obj.data, name)).any():
        if any(other.data == obj.data and other != obj for other in bpy.data.objects):
            obj.data = obj.data.copy()  # the user's linked duplicate keeps its agents
            extend(scene, Inventory({}, {obj.data: obj.data.name}))
        write_column(obj.data, name, flags)
        obj.data.update_tag()
