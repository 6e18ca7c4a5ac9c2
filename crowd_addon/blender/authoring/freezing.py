"""Keeps agents as they are, by freezing their motion or protecting their rigs."""

from collections.abc import Iterable

from bpy.types import Scene

from ... import api
from ...core.recording.recording import IDS_PER_POPULATION
from .. import workflow
from ..last_bake import stored_recordings
from ..last_bake.ownership import baked_rigs, protected_rigs, take_back
from ..properties.edit import copies_of, ids_of, named, text_of
from ..properties.settings import population_keys, settings_of, stamp


def frozen_ids(scene: Scene) -> set[int]:
    return {agent for row in settings_of(scene).frozen for agent in ids_of(row)}


def freeze(scene: Scene, ids: Iterable[int] = (), population: int | None = None) -> list[int]:
    """Freeze agents as the last bake has them, with all whom they meet, and return their ids."""
    crowd = settings_of(scene)
    if (appearance := stored_recordings.appearance_in(crowd.last_bake.take)) is None:
        raise api.CrowdError("There is no bake yet that can be frozen. Bake the crowd first")
    recording = workflow.last_recording(scene)
    stamp(crowd)
    wanted = set(ids)
    for edit in reversed(crowd.edits):  # a copy follows from its original
        originals = {copy: agent for agent, copy in copies_of(edit).items()}
        wanted = {originals.get(agent, agent) for agent in wanted}
    if population is not None:
        own = recording.agent_id // IDS_PER_POPULATION == population_keys(crowd)[population]
        wanted = set(recording.agent_id[own].tolist())
    if strays := sorted(wanted - set(recording.agent_id.tolist())):
        raise api.CrowdError(f"The last bake has no agent {strays[0]}. Check the id, or bake again")
    chosen = sorted(
        _with_partners(recording, wanted) - frozen_ids(scene) - protected_rigs(scene).keys()
    )
    if not chosen:
        raise api.CrowdError(
            "These agents are frozen or protected already. Select others"
            if wanted
            else "The last bake has none of these agents. Bake again, and then freeze"
        )
    data = stored_recordings.store(
        "Crowd Frozen", api.excerpt(recording, chosen), appearance.only(chosen)
    )
    earlier = [
        stored_recordings.store("Crowd Frozen", api.excerpt(motion, chosen), looks.only(chosen))
        if (motion := stored_recordings.motion_in(span.data))
        and (looks := stored_recordings.appearance_in(span.data))
        else None
        for span in crowd.last_bake.spans
    ]
    row = crowd.frozen.add()
    for span, kept in zip(crowd.last_bake.spans, earlier, strict=True):
        own = row.spans.add()
        own.first_frame, own.last_frame = span.first_frame, span.last_frame
        own.fps, own.data = span.fps, kept
    row.name = (
        named(chosen).capitalize() if population is None else crowd.populations[population].name
    )
    row.agents, row.data, row.frame_start = text_of(chosen), data, crowd.last_bake.frame_start
    return chosen


def unfreeze(scene: Scene, ids: Iterable[int]) -> list[int]:
    """Unfreeze agents, and return the ids of those who were frozen."""
    rows, thawed = settings_of(scene).frozen, frozen_ids(scene).intersection(ids)
    for index in reversed(range(len(rows))):
        rows[index].agents = text_of(set(ids_of(rows[index])) - thawed)
        if not rows[index].agents:
            rows.remove(index)
    return sorted(thawed)


def protect(scene: Scene, ids: Iterable[int]) -> list[int]:
    """Protect agents' rigs from later bakes, and return the ids that were not yet protected."""
    crowd, rigs, known = settings_of(scene), baked_rigs(scene), protected_rigs(scene)
    chosen = sorted(set(ids) - known.keys())
    if strays := [agent for agent in chosen if agent not in rigs]:
        raise api.CrowdError(
            f"Agent {strays[0]} has no rig to protect. If it is an instance, promote it first"
        )
    stamp(crowd)
    unprotect(scene, chosen)  # a row whose rig was deleted
    for agent in chosen:
        row = crowd.protected.add()
        row.agent_id, row.rig = agent, rigs[agent]
    return chosen


def unprotect(scene: Scene, ids: Iterable[int]) -> list[int]:
    """Let the next bake replace these rigs, and return the ids of those that were protected."""
    rows, wanted, freed = settings_of(scene).protected, set(ids), []
    for index in reversed(range(len(rows))):
        if rows[index].agent_id in wanted:
            freed.append(rows[index].agent_id)
            if rows[index].rig:
                take_back(scene, rows[index].rig)
            rows.remove(index)
    return sorted(freed)


def _with_partners(recording: api.Recording, ids: set[int]) -> set[int]:
    """Add the agents whom these meet, fight or are shot by, so that no partner is gone."""
    pairs = {(act.agent, act.other) for act in recording.acts if act.other >= 0}
    pairs |= {(x.other, x.agent) for x in recording.acts if x.other >= 0 and x.kind != "look"}
    while more := {other for agent, other in pairs if agent in ids} - ids:
        ids = ids | more
    return ids
