"""Applies a shot's edits to its simulated recording."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from ... import api
from ...core.editing.edits import LookAt, origins_in
from ..extract.digest import hash_of
from ..extract.fingerprint import HIDDEN
from ..properties.edit import named
from ..session.store import digest_of, store
from .shot import Shot

if TYPE_CHECKING:
    from ...core.editing.applying import Revision


def revision_of(shot: Shot, recording: api.Recording) -> "Revision":
    """Return what a shot's edits change in a recording.

    Own Goals and neighbors who react are simulated, unless the store has their results.
    """
    from ...core.editing.applying import revised  # loads numba, which registering must not

    edits, digest = shot.edits.motion, digest_of(shot.edits.motion)
    if recording not in store.revisions or store.revisions[recording][0] != digest:
        earlier, store.reroutes = store.reroutes, {}

        def simulate(scenario: api.Scenario) -> api.Recording:
            key = digest_of(scenario)
            store.reroutes[key] = earlier.get(key) or _released(api.simulate(scenario), scenario)
            return store.reroutes[key]

        store.revisions[recording] = digest, revised(recording, shot.scenario, edits, simulate)
    return store.revisions[recording][1]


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
