"""The agents that the user has singled out: selected rigs, and pinned instances."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object

from .bake import instances
from .bake.ownership import AGENT_ID, is_baked


def rig_above(member: Object | None) -> Object | None:
    """The agent's rig that an object is, or is a part of."""
    while member is not None and (member.get(AGENT_ID) is None or not is_baked(member)):
        member = member.parent
    return member


def selected_ids(context: Any) -> list[int]:
    """In rising order. A rig also counts if only one of its meshes is selected."""
    rigs = filter(None, map(rig_above, context.view_layer.objects.selected))
    pinned = instances.instanced_ids(context.scene, only_selected=True)
    return sorted({*(int(rig[AGENT_ID]) for rig in rigs), *pinned.tolist()})


def select_agents(context: Any, ids: Iterable[int]) -> None:
    """Select these agents and nothing else. The first that is a rig becomes the active object.

    A rig that does not show at the current frame cannot be selected.
    """
    ranks = {agent: rank for rank, agent in enumerate(dict.fromkeys(ids))}
    objects, rigs = context.view_layer.objects, set()
    for member in list(objects):
        rig = rig_above(member)
        # The meshes too, as the bones are mostly inside them.
        is_wanted = rig is not None and rig[AGENT_ID] in ranks and member.visible_get()
        if is_wanted != member.select_get():
            member.select_set(is_wanted)
        if is_wanted and member == rig:
            rigs.add(member)
    if rigs:
        objects.active = min(rigs, key=lambda rig: ranks[rig[AGENT_ID]])
    instances.select(context.scene, ranks)


def shown_bodies(context: Any) -> tuple[np.ndarray, np.ndarray]:
    """The ids of all who show now, and (agents, 3) a point low in each body, in Blender units."""
    ids, bodies = instances.shown_agents(context.scene, context.evaluated_depsgraph_get())
    rigs = [
        obj for obj in context.view_layer.objects if rig_above(obj) == obj and obj.visible_get()
    ]
    roots = np.reshape([rig.matrix_world.translation[:] for rig in rigs], (-1, 3))
    return np.r_[ids, [rig[AGENT_ID] for rig in rigs]].astype(int), np.r_[bodies[:, 0], roots]
