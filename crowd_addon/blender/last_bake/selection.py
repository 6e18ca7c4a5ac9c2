"""Finds and selects agents in the viewport, whether they are rigs or instances."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..access.units import show_keyed_frame
from . import roster
from .ownership import AGENT_ID, MOUNT_OF, baked_rigs, protected_rigs, with_their_mounts


def agent_rigs(scene: Scene) -> set[Object]:
    """Return the rigs of the scene's own agents, without duplicates and appended crowds."""
    return {*baked_rigs(scene).values(), *protected_rigs(scene).values()}


def rig_above(member: Object | None, rigs: Container[Object]) -> Object | None:
    """Return the one of `rigs` that an object is, or is a part of."""
    while member is not None and member not in rigs:
        member = member.parent
    return member


def active_rig(context: Any) -> Object | None:
    """Return the agent's rig that the active object is or belongs to, or None."""
    return rig_above(context.view_layer.objects.active, agent_rigs(context.scene))


def selected_ids(context: Any) -> list[int]:
    """Return the selected agents' ids in rising order.

    A rig also counts if only one of its meshes, or its mount, is selected.
    """
    own = agent_rigs(context.scene)
    own = with_their_mounts(own, context.scene.objects)
    rigs = filter(None, (rig_above(each, own) for each in context.view_layer.objects.selected))
    instanced = roster.instanced_ids(context.scene, only_selected=True)
    return sorted(
        {*(int(rig.get(AGENT_ID, rig.get(MOUNT_OF))) for rig in rigs), *instanced.tolist()}
    )


def select_agents(context: Any, ids: Iterable[int]) -> None:
    """Select these agents and nothing else. The first that is a rig becomes the active object.

    A rig that does not show at the current frame cannot be selected.
    """
    ranks = {agent: rank for rank, agent in enumerate(dict.fromkeys(ids))}
    objects, own, rigs = context.view_layer.objects, agent_rigs(context.scene), set()
    for member in list(objects):
        rig = rig_above(member, own)
        # The meshes too, as the bones are mostly inside them.
        is_wanted = rig is not None and rig[AGENT_ID] in ranks and member.visible_get()
        if is_wanted != member.select_get():
            member.select_set(is_wanted)
        if is_wanted and member == rig:
            rigs.add(member)
    if rigs:
        objects.active = min(rigs, key=lambda rig: ranks[rig[AGENT_ID]])
    roster.select(context.scene, ranks)


def go_to(context: Any, ids: Sequence[int], frame: int) -> None:
    """Select agents at a frame. The 3D cursor goes to the first instance, as its mark is small."""
    scene = context.scene
    show_keyed_frame(scene, frame)
    select_agents(context, ids)
    if roster.selected_count(scene):
        shown, bodies = roster.shown_agents(scene, context.evaluated_depsgraph_get())
        for body in bodies[np.isin(shown, ids)][:1]:
            scene.cursor.location = body[0].tolist()


def shown_places(context: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids of all agents shown now, and (agents, 2, 3) their ends in Blender units."""
    ids, bodies = roster.shown_agents(context.scene, context.evaluated_depsgraph_get())
    own = agent_rigs(context.scene)
    rigs = [obj for obj in context.view_layer.objects if obj in own and obj.visible_get()]
    ends = np.reshape([[rig.matrix_world.translation[:]] * 2 for rig in rigs], (-1, 2, 3))
    for end, rig in zip(ends, rigs, strict=True):
        end[1, 2] = max((rig.matrix_world @ bone.head).z for bone in rig.pose.bones)
    return np.r_[ids, [rig[AGENT_ID] for rig in rigs]].astype(int), np.r_[bodies, ends]
