"""Finds what each rig minds of those around it, and records that so a later bake can repeat it."""

from functools import cache, cached_property, lru_cache

import numpy as np

from ....core.animation.agent_path import Trail
from ....core.animation.awareness import Awareness
from ....core.animation.company import Company, Member
from ....core.animation.forward_kinematics import Figure
from ....core.animation.girth import girth_of
from ....core.animation.minding import table_of
from ....core.recording.excerpts import excerpt, narrowed, spliced
from ....core.recording.recording import COUPLE, FAMILY
from ...characters.clips.skills import is_humanoid, skin_of
from ...characters.people.person import MANNEQUIN
from ...characters.people.surface import skin_of_person
from ...characters.performer import Performer
from ...looks.look import Look
from ...plan.apply_edits import original_ids
from ...plan.bake_plan import BakePlan
from ...plan.rig_choice import Form
from ...session.signatures import Signer
from ...session.store import store


class Surroundings:
    """Gives each rig its awareness: the one that was kept, or a new one of its neighbors.

    The neighbors are the rigs as they were simulated, so an edit reaches only companions.
    """

    def __init__(self, plan: BakePlan) -> None:
        self._plan, self._sign, self._members = plan, Signer(), cache(self._measured)
        self._earlier, store.members = store.members, {}
        kept = (each.awareness.items() for each in plan.shot.appearances)
        self._kept = {agent: rows for each in kept for agent, rows in each}
        self.tables, self._with_edited = dict(self._kept), lru_cache(2)(self._company_with)

    def awareness_of(self, agent: int, performer: Performer, look: Look, trail: Trail) -> Awareness:
        """Return what the agent with this id minds, and record it for later bakes."""
        own = self._member(performer, look)
        revision = self._plan.revision
        if agent not in self.tables and agent not in revision.travels:
            self.tables[agent] = table_of(self._company, agent, own, trail, self._kept)
        if group := revision.companions.get(agent):
            company = self._with_edited(tuple(group))
            return Awareness(table_of(company, agent, own, trail, {}), own.girth)
        if agent in revision.travels:  # an edit has moved it off its path
            return Awareness(table_of(self._company, agent, own, trail, None), own.girth)
        return Awareness(self.tables[agent], own.girth)

    def _company_with(self, group: tuple[int, ...]) -> Company:
        """Return the company in which one group is as its edits have left it."""
        company, shot, revision = self._company, self._plan.shot, self._plan.revision
        members = dict(zip(company.recording.agent_id.tolist(), company.members, strict=True))
        ids = np.array(group)
        rigs = ids[np.isin(original_ids(shot, ids), company.recording.agent_id)]
        hidden = ids[np.isin(ids, revision.hidden)]
        recording = spliced(company.recording, excerpt(revision.agents, rigs), hidden)
        originals = original_ids(shot, recording.agent_id).tolist()
        return Company(recording, [members[agent] for agent in originals])

    def _member(self, performer: Performer, look: Look) -> Member:
        person = MANNEQUIN if performer.source else look.person
        return self._members(performer, person).resized(look.size)

    def _measured(self, performer: Performer, person: int) -> Member:
        clips = performer.clips["idle"], performer.clips["walk"]
        body = performer.skeleton, performer.anatomy, performer.body
        signature = self._sign(*body, *clips, person)
        store.members[signature] = self._earlier.get(signature) or _member_of(performer, person)
        return store.members[signature]

    @cached_property
    def _company(self) -> Company:
        part, members = self._plan.parts[0], {}
        rows = self._plan.rows.of_simulated(part.recording)
        is_rig = rows.unedited_form == Form.RIG
        may_hold = rows.is_posed | rows.is_edited | (rows.form != Form.RIG)
        may_hold &= np.isin(part.recording.group_kind, (COUPLE, FAMILY))
        for group in part.character_groups:
            for agent in group.agents[is_rig[group.agents]].tolist():
                look, holds = group.look_of(part.looks, agent), bool(may_hold[agent])
                members[agent] = self._member(group.performer, look)._replace(
                    is_child=group.age == "child",
                    free_hands=(holds and look.style.hold is None, holds),
                )
        return Company(narrowed(part.recording, is_rig), [members[x] for x in sorted(members)])


def _member_of(performer: Performer, person: int) -> Member:
    """Measure a character, or a built-in person in their clothes, at the character's size."""
    skeleton, anatomy, clips = performer.skeleton, performer.anatomy, performer.clips
    standing = Figure(skeleton, clips["idle"].poses[:1])
    eyes = float(standing.head(anatomy.neck[-1])[0, 2]) if anatomy.neck else 0.0
    if not is_humanoid(performer):
        return Member(eyes)
    skin = skin_of(performer) if person == MANNEQUIN else skin_of_person(person, "")
    return Member(eyes, girth_of(skeleton, anatomy, clips["walk"].poses, skin))
