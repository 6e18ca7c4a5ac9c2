"""Adds edits to a scene, with settings that show something at once."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.recording.excerpts import excerpt
from ...core.recording.recording import IDS_PER_POPULATION
from ..access.animation import curves_of
from ..access.tag import is_baked
from ..access.units import keyed_frame, meters_per_unit
from ..bake.curves import ROOT_CHANNELS
from ..extract.clock import clock_of
from ..last_bake.ownership import baked_rigs, protected_rigs
from ..last_bake.roster import instanced_ids
from ..last_bake.selection import active_rig, agent_rigs, rig_above, shown_places
from ..last_bake.sharing import check_not_lent
from ..properties.edit import KINDS, CrowdEdit, copies_of, ids_of, shown_ids, text_of
from ..properties.settings import population_keys, settings_of, stamp
from ..session.staleness import applied_signatures
from ..workflow import MOST_PROMOTED
from .directing import BESIDE, add_path, add_pin, new_ids, pose_at, room_beside, shown_motion

CLIP_SECONDS, STAGGER = 3.0, 0.5
MOST_PATHS = 20
_GRABBED = 1e-3  # meters or radians by which a rig must be off its keys


def add_edit(context: Any, kind: str, ids: list[int]) -> Any:
    """Add an edit of a kind for some agents, with first settings taken from the scene."""
    scene, crowd = context.scene, settings_of(context.scene)
    ids = editable(scene, kind, ids)
    shift, turn = _grab(context)
    shift *= meters_per_unit(scene)
    others = _selected_others(context)  # choosing the new row selects its agents, and nothing else
    everyone = shown_motion(scene) if kind in ("PIN", "DUPLICATE") else None
    motion = everyone and excerpt(everyone, ids)
    frame = keyed_frame(scene) - crowd.last_bake.frame_start
    pose = pose_at(motion, frame) if motion and len(motion.agent_id) else None
    stamp(crowd)
    edit = crowd.edits.add()
    edit.kind, edit.agents = kind, text_of(ids)
    label = next(label for name, label, *_ in KINDS if name == kind)
    edit.name = f"{label} {ids[0]}" if len(ids) == 1 else f"{label} ({len(ids):,} agents)"
    edit.name = edit.name if ids else label
    edit.stagger = round(STAGGER * clock_of(scene).fps) * (len(ids) > 1)
    if kind == "MOVE":
        edit.offset = shift.tolist()
    elif kind == "TURN":
        edit.frame, edit.angle = keyed_frame(scene), turn
    elif kind == "LOOK":
        edit.variant = 1 + max(each.variant for each in crowd.edits)
    elif kind == "CLIP":
        edit.start_frame = max(keyed_frame(scene), 0)
        edit.end_frame = edit.start_frame + round(CLIP_SECONDS * clock_of(scene).fps)
    elif kind == "LOOK_AT":
        edit.target = others[0] if others else scene.camera
    elif kind == "GOALS":
        targets: list[Any] = others or [None]
        for target in targets:
            edit.goals.add().target = target
    elif kind == "PATH":
        edit.target = _unused(context, "CURVE")
    elif kind == "PIN":
        edit.frame, edit.clip, edit.target = keyed_frame(scene), "", _unused(context, "EMPTY")
        if pose and not edit.target:
            edit.target = add_pin(scene, edit.name, pose[0] + shift, pose[1] + turn)
    elif kind == "DUPLICATE":
        edit.copies = " ".join(map(str, new_ids(crowd, sorted(ids))))
        if not shift.any():
            shift = (
                room_beside(everyone, ids, pose[1])
                if everyone and pose
                else np.array([0, BESIDE, 0])
            )
        edit.offset = shift.tolist()
    elif kind == "THIN":
        edit.frame = keyed_frame(scene)
        edit.target = next((x for x in others if x.type == "MESH" and not ids), None)
    crowd.active_edit = len(crowd.edits) - 1
    return edit


def add_paths(context: Any, ids: list[int]) -> list[Any]:
    """Add edits that lead agents and their companions along the selected curve, or their own."""
    from ...core.editing.detours import parties_in  # loads numba, which registering must not

    scene, ids = context.scene, editable(context.scene, "PATH", ids)
    if (motion := shown_motion(scene, with_stops=False)) is None:
        return [add_edit(context, "PATH", ids)]
    is_chosen = np.isin(motion.agent_id, ids)
    is_chosen |= (motion.group >= 0) & np.isin(motion.group, motion.group[is_chosen])
    parties = parties_in(excerpt(motion, motion.agent_id[is_chosen]))
    chosen = [each for each in parties if np.isin(each.agent_id, ids).any()]
    if not chosen or _unused(context, "CURVE"):
        return [
            add_edit(context, "PATH", [*ids, *(x for y in chosen for x in y.agent_id.tolist())])
        ]
    if len(chosen) > MOST_PATHS:
        raise CrowdError(
            f"These agents go {len(chosen):,} ways, which is too many curves. Select at most "
            f"{MOST_PATHS} agents or groups, or also a curve that they all follow"
        )
    for party in chosen:
        edit = add_edit(context, "PATH", party.agent_id.tolist())
        edit.target = add_path(scene, edit.name.removeprefix("Edit "), party)
    return list(settings_of(scene).edits)[-len(chosen) :]


def assign(scene: Scene, edit: CrowdEdit, chosen: list[int]) -> None:
    """Give an edit to other agents. A copy that stays keeps its id."""
    ids, copies = sorted(editable(scene, edit.kind, chosen)), copies_of(edit)
    if edit.kind == "DUPLICATE":
        if set(ids) & set(copies.values()):
            raise CrowdError("These are this edit's own copies. Select the agents to duplicate")
        copies = dict(zip(ids, new_ids(settings_of(scene), ids), strict=True)) | copies
        edit.copies = " ".join(str(copies[agent]) for agent in ids)
    elif edit.kind == "THIN":
        edit.target = None
    edit.agents, edit.problem = text_of(ids), ""


def _unused(context: Any, kind: str) -> Object | None:
    """Return a selected object of a type, unless it is still selected from an earlier edit."""
    used = {each.target for each in settings_of(context.scene).edits}
    return next((x for x in _selected_others(context) if x.type == kind and x not in used), None)


def _selected_others(context: Any) -> list[Object]:
    """Return the selected objects that are no part of the bake."""
    rigs, selected = agent_rigs(context.scene), context.view_layer.objects.selected
    return [obj for obj in selected if not (rig_above(obj, rigs) or is_baked(obj))]


def editable(scene: Any, kind: str, chosen: list[int]) -> list[int]:
    """Return the chosen agents who are not protected, and refuse an edit that cannot be made."""
    check_not_lent(scene)
    crowd, protected = settings_of(scene), protected_rigs(scene)
    ids = [agent for agent in dict.fromkeys(chosen) if agent not in protected]
    if chosen and not ids:
        raise CrowdError(
            f"The rig of agent {chosen[0]} is protected. Change it by hand, or unprotect it first"
        )
    counts = dict(zip(population_keys(crowd), (x.count for x in crowd.populations), strict=True))
    rigs = baked_rigs(scene)
    baked = {*rigs, *instanced_ids(scene).tolist(), *applied_signatures(crowd.last_bake)}
    baked.update(*(copies_of(row).values() for row in crowd.edits))
    for agent in (each for each in ids if each not in baked):
        if agent % IDS_PER_POPULATION >= counts.get(agent // IDS_PER_POPULATION, 0):
            raise CrowdError(f"There is no agent {agent}. Check the id, or select the agent")
    if kind == "LOOK_AT" and len(set(ids) - rigs.keys()) > MOST_PROMOTED:
        raise CrowdError(
            f"Only rigs can turn their heads, and {len(ids):,} more of those are too many. "
            f"Select at most {MOST_PROMOTED:,}, or use Turn"
        )
    return ids


def add_row(scene: Scene, edit: CrowdEdit, rows: str) -> None:
    """Add a color or a part to a Look edit.

    The mannequin has parts to color, and the user's own characters have materials.
    """
    row, crowd = getattr(edit, rows).add(), settings_of(scene)
    keys = {agent // IDS_PER_POPULATION for agent in ids_of(edit)}
    own = zip(population_keys(crowd), crowd.populations, strict=True)
    if rows == "colors" and any(people.characters for key, people in own if key in keys):
        row.part = "MATERIAL"


def move_to_cursor(context: Any, edit: Any) -> None:
    """Set an edit's offset so that its agents' middle is at the 3D cursor on this frame."""
    ids, places = shown_places(context)
    if not (own := np.isin(ids, shown_ids(edit))).any():
        raise CrowdError("None of this edit's agents shows at this frame. Go to one where they do")
    way = np.array(context.scene.cursor.location) - places[own, 0].mean(axis=0)
    edit.offset = np.add(edit.offset, way * meters_per_unit(context.scene)).tolist()


def _grab(context: Any) -> tuple[np.ndarray, float]:
    """Return how far the user has moved and turned the active rig, or its mesh, off its keys."""
    rig: Object | None = active_rig(context)
    offsets = np.zeros(4)
    if rig is not None and rig.select_get():
        frame = context.scene.frame_current_final
        for curve in curves_of(rig):
            if (channel := (curve.data_path, curve.array_index)) in ROOT_CHANNELS:
                now = getattr(rig, curve.data_path)[curve.array_index]
                offsets[ROOT_CHANNELS.index(channel)] = now - curve.evaluate(frame)
    elif rig is not None:
        offsets[:3] = _shift_of_part(context.view_layer.objects.active)
    offsets[np.abs(offsets) < _GRABBED] = 0
    return offsets[:3], float((offsets[3] + np.pi) % (2 * np.pi) - np.pi) if offsets[3] else 0.0


def _shift_of_part(part: Any) -> np.ndarray:
    """Return how far the user has moved a rig's mesh.

    A click selects the mesh and not its rig. Other agents' copies show where that belongs.
    """
    twins = [
        each.location[:]
        for each in part.users_collection[0].objects
        if each.data == part.data and each != part
    ]
    if not (twins and part.select_get() and part.parent_type == "OBJECT"):
        return np.zeros(3)
    to_world = np.array(part.parent.matrix_world @ part.matrix_parent_inverse)[:3, :3]
    return to_world @ (part.location[:] - np.median(twins, axis=0))
