"""Applies a shot's edits to its simulated recording."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ... import api
from ...core.editing.edits import Duplicate, Edit, Follow, LookAt, Reroute, Retime, Turn, origins_in
from ..extract.digest import hash_of
from ..extract.fingerprint import HIDDEN
from ..properties.edit import named
from ..session.store import digest_of, store
from .lengthening import recording_of
from .shot import Shot

if TYPE_CHECKING:
    from ...core.editing.applying import Revision


def revision_of(shot: Shot, recording: api.Recording) -> "Revision":
    """Return what a shot's edits change in a recording.

    Own Goals and neighbors who react are simulated, unless the store has their results.
    """
    from ...core.editing.applying import revised  # loads numba, which registering must not

    edits, same, kept = [_as_baked(x, shot) for x in shot.edits.motion], _unchanged(shot), None
    if shot.earlier and same:
        kept = revision_of(shot.earlier, recording_of(shot.earlier, api.simulate))
    digest = digest_of([edits, sorted(same)])
    if recording not in store.revisions or store.revisions[recording][0] != digest:
        earlier, store.reroutes = store.reroutes, {}

        def simulate(scenario: api.Scenario) -> api.Recording:
            key = digest_of(scenario)
            store.reroutes[key] = earlier.get(key) or _released(api.simulate(scenario), scenario)
            return store.reroutes[key]

        revision = revised(recording, shot.scenario, edits, simulate)
        if shot.earlier and kept:
            revision = _with_kept_frames(revision, kept, shot, recording)
        store.revisions[recording] = digest, revision
    return store.revisions[recording][1]


def _unchanged(shot: Shot) -> set[int]:
    """Return the ids of those who have the edits that the shorter shot was baked with."""
    return {x for x, own in shot.kept_edits.items() if shot.edits.signatures.get(x) == own}


def _as_baked(edit: Edit, shot: Shot) -> Edit:
    """Return an edit that is timed as in the shorter shots that were baked with it."""
    spans, longer = list[tuple[float, float]](), shot
    while longer.earlier and not _unchanged(longer).isdisjoint(edit.agents):
        longer = longer.earlier
        start = (longer.frame_start - shot.frame_start) / shot.scenario.fps
        spans.insert(0, (start, start + longer.scenario.duration))
    if spans and isinstance(edit, Retime):
        return replace(edit, spans=spans)
    if spans and isinstance(edit, Turn):
        return replace(edit, time=min(max(edit.time, spans[0][0]), spans[0][1]))
    if spans and isinstance(edit, Reroute | Follow):
        return replace(edit, start=max(edit.start, spans[0][0]))
    return edit


def _with_kept_frames(
    revision: "Revision", kept: "Revision", shot: Shot, recording: api.Recording
) -> "Revision":
    """Return a revision in which unchanged edits do to the shorter shot's frames what they did."""
    assert shot.earlier
    same, edits = _unchanged(shot), shot.edits.motion
    olds = {at for at, edit in enumerate(edits) if same.intersection(_named_by(edit))}
    changed = shot.edits.signatures.keys() - same
    ids = [
        agent
        for agent, own in revision.travels.items()
        # An agent whom an edit reaches only now keeps nothing.
        if olds.issuperset(own) and len(own) == len(kept.travels.get(agent, ()))
    ]
    if all(at in olds and changed.isdisjoint(x.agents) for at, x in enumerate(edits) if x.react):
        neighbors = revision.reacting | (kept.reacting - revision.travels.keys())
        revision, ids = revision.including(recording, neighbors), [*ids, *neighbors]
        kept = kept.including(recording_of(shot.earlier, api.simulate), neighbors)
    first = shot.earlier.frame_start - shot.frame_start
    return revision.keeping(kept, first, [agent for agent in ids if agent not in changed])


def _named_by(edit: Edit) -> Sequence[int]:
    """Return the ids of the agents whom an edit changes or adds."""
    return edit.copies if isinstance(edit, Duplicate) else edit.agents


def _released(recording: api.Recording, scenario: api.Scenario) -> api.Recording:
    """Return a recording without the agents who are frozen all through it."""
    assert scenario.frozen
    held = scenario.frozen.motion.agent_id[np.isinf(scenario.frozen.ends)]
    return api.excerpt(recording, np.setdiff1d(recording.agent_id, held))


def outcomes_of(revision: "Revision") -> dict[int, str]:
    """Return, by id, a hash of what edits make of each agent whom they name or reach."""
    own, acts = revision.agents, defaultdict(list)
    for act in own.acts:
        acts[act.agent].append(act)
    hashes = dict.fromkeys(revision.hidden, HIDDEN)
    for column, agent in enumerate(own.agent_id.tolist()):
        hashes[agent] = hash_of([own.position[:, column], own.heading[:, column], acts[agent]])[:12]
    groups = revision.companions.items()
    return hashes | {agent: hash_of(map(hashes.get, group))[:12] for agent, group in groups}


def original_ids(shot: Shot, ids: np.ndarray) -> np.ndarray:
    """Return ids in which each copy has that of the simulated agent from whom it comes."""
    origins = origins_in(shot.edits.motion)
    return np.array([origins.get(x, x) for x in ids.tolist()], ids.dtype) if origins else ids


def edited_recording(recording: api.Recording, revision: "Revision") -> api.Recording:
    """Return the recording as it is baked: with its edits, and without hidden agents."""
    if not (revision.hidden or len(revision.agents.agent_id)):
        return recording
    if revision not in store.edited:
        store.edited[revision] = revision.applied_to(recording)
    return store.edited[revision]


def lookers_in(shot: Shot) -> list[int]:
    """Return the ids of the agents who have a Look At edit."""
    return [x for edit in shot.edits.motion if isinstance(edit, LookAt) for x in edit.agents]


def problems_of(shot: Shot, recording: api.Recording) -> list[api.Notice | None]:
    """Return what is wrong with each edit in the list, or None."""
    known, notices = set(recording.agent_id.tolist()), list[api.Notice | None]()
    known |= {copy for copy, agent in origins_in(shot.edits.motion).items() if agent in known}
    for name, ids, problem in shot.edits.rows:
        if lost := [agent for agent in ids if agent not in known]:
            message = (
                f"Edit '{name}' is for {named(lost)}, whom the crowd no longer has. "
                "Raise the count again, assign the edit to others, or remove it"
            )
            notices.append(api.Notice("orphaned_edit", message, lost))
        else:
            notices.append(api.Notice("edit", problem) if problem else None)
    return notices
