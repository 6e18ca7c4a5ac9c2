"""Decides, in one row for each agent, what a bake makes of it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ... import api
from ...core.actions.kinds import action_of
from ...core.editing.edits import Duplicate
from ...core.recording.excerpts import columns_of
from .apply_edits import lookers_in, original_ids, outcomes_of
from .pose_choice import posed_agents
from .rig_choice import Form, edited_forms, needs_rig, unedited_forms
from .shot import Shot

if TYPE_CHECKING:
    from ...core.editing.applying import Revision


class Rows(NamedTuple):
    """Holds what a bake makes of each agent, in the simulated recording's order, then of copies."""

    agent_id: np.ndarray
    form: np.ndarray  # the `Form` that it has after the bake
    unedited_form: np.ndarray  # the one that it would have if nobody were edited or protected
    is_edited: np.ndarray
    is_posed: np.ndarray  # whether it gets the pose pass
    is_written: np.ndarray  # if not, it is kept as the last bake has it
    removed: tuple[int, ...] = ()  # ids of the copies that the last bake has, and this one lacks

    def of_simulated(self, recording: api.Recording) -> "Rows":
        """Return the rows without those of copies."""
        return Rows(*(each[: len(recording.agent_id)] for each in self[:-1]))  # type: ignore[arg-type]

    def written_as(self, form: Form) -> np.ndarray:
        """Flag the agents that this bake writes in a given form."""
        return self.is_written & (self.form == form)

    @property
    def is_edited_instance(self) -> np.ndarray:
        return self.is_edited & (self.form == Form.INSTANCE)


def choose_rows(
    shot: Shot,
    recording: api.Recording,
    revision: "Revision",
    edited: api.Recording,
    kept: Rows | None = None,
) -> Rows:
    """Decide each agent's form, and whether it is posed and written.

    `edited` has the edited agents, and their partners. `kept` has the rows of a shorter shot.
    """
    ids, unedited = recording.agent_id, unedited_forms(shot, recording)
    if kept:  # one who comes near the camera only now must not change in the earlier frames
        was_rig = np.isin(ids, kept.agent_id[kept.unedited_form == Form.RIG])
        was_instance = np.isin(ids, kept.agent_id[kept.unedited_form == Form.INSTANCE])
        unedited[was_instance & ~needs_rig(shot, recording)] = Form.INSTANCE
        unedited[was_rig] = Form.RIG
    ids = np.r_[ids, revision.copies.agent_id]
    is_rig, copies = unedited == Form.RIG, (0, len(revision.copies.agent_id))
    is_posed = np.pad(posed_agents(shot, recording, is_rig), copies)
    unedited = np.pad(unedited, copies, constant_values=Form.LEFT_OUT)
    form, is_edited = unedited.copy(), np.isin(ids, revision.agents.agent_id)
    rigs = ids[np.isin(original_ids(shot, ids), recording.agent_id[is_rig])]
    forms = edited_forms(shot, edited, rigs)
    columns = columns_of(edited.agent_id, ids[is_edited])
    is_rig = (forms == Form.RIG) & np.isin(edited.agent_id, ids)
    form[is_edited] = forms[columns]
    is_posed[is_edited] = posed_agents(shot, edited, is_rig, lookers_in(shot))[columns]
    form[np.isin(ids, revision.hidden)] = Form.LEFT_OUT
    form[np.isin(ids, list(shot.held.protected))] = Form.PROTECTED
    is_written = _changed(shot, ids, recording, revision)
    rows = Rows(ids, form, unedited, is_edited, is_posed & (form == Form.RIG), is_written)
    if shot.amendment:
        earlier = np.array(sorted(shot.amendment.outcomes.keys() - shot.held.protected), int)
        rows = rows._replace(removed=tuple(earlier[~np.isin(earlier, ids)].tolist()))
    if rows.removed or is_written[rows.is_edited_instance].any():  # they share their objects
        is_written |= rows.is_edited_instance
    return rows


def _changed(
    shot: Shot, everyone: np.ndarray, recording: api.Recording, revision: "Revision"
) -> np.ndarray:
    """Flag the agents whom the last bake may not show as they are to be."""
    if shot.amendment is None:
        return np.ones(len(everyone), bool)
    ids = set[int]()
    for old, new in (
        (shot.amendment.signatures, shot.edits.signatures),
        (shot.amendment.outcomes, outcomes_of(revision)),
    ):
        ids |= {agent for agent in old.keys() | new.keys() if old.get(agent) != new.get(agent)}
    for edit in shot.edits.motion:  # a copy has its original's looks
        if isinstance(edit, Duplicate):
            ids |= {x for x, agent in zip(edit.copies, edit.agents, strict=True) if agent in ids}
    partners = {x.agent for x in recording.acts if action_of(x).pairing and x.other in ids}
    ids.update(partners & revision.travels.keys(), shot.amendment.promoted)
    return np.isin(everyone, list(ids - shot.held.protected))
