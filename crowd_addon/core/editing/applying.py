"""Applies edits to a simulated recording, and gives the motion of the edited agents."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..actions.kinds import action_of
from ..recording.acts import Act
from ..recording.excerpts import columns_of, excerpt, spliced
from ..recording.recording import FRIENDS, Recording
from ..recording.report import Notice
from ..scenario.geometry import Track
from ..scenario.scenario import Scenario
from .copies import thinned
from .editor import REACTION, Editor
from .edits import (
    Edit,
    Follow,
    Hide,
    Move,
    Pin,
    Play,
    Retime,
    Thin,
    Turn,
)
from .fights import (
    clusters_of,
    is_fight,
    is_hit_by_arrow,
    lying_to_the_end,
)
from .lengthening import overlaid

STAND_IN = 4_000_000_000  # added to the id of an agent as it was simulated; above every real id
SAME = 1e-3  # m or radians


@dataclass(frozen=True, eq=False)
class Revision:
    """Holds what edits make of a simulated recording."""

    agents: Recording  # only those who are edited, and not hidden
    hidden: list[int]
    subjects: dict[str, Track]  # that acts look at, by name
    travels: dict[int, tuple[int, ...]]  # by id: the edits that changed its path, if any did
    notices: list[Notice]
    copies: Recording  # that Duplicate edits add, before any edit of their own
    # By id, an agent's whole group, if an edit changes what they do together.
    companions: dict[int, list[int]]

    def applied_to(self, simulated: Recording) -> Recording:
        """Return the whole shot with its edits. Hidden agents are not in it."""
        return spliced(simulated, self.agents, self.hidden)

    def including(self, simulated: Recording, ids: Iterable[int]) -> "Revision":
        """Return the revision with these agents among the edited, as simulated if they were not."""
        added = excerpt(simulated, set(ids) - self._ids - set(self.hidden))
        return replace(self, agents=spliced(self.agents, added)) if len(added.agent_id) else self

    @property
    def reacting(self) -> set[int]:
        """Return the ids of the neighbors who make way for edited agents."""
        return {agent for agent, own in self.travels.items() if own == (REACTION,)}

    def keeping(self, kept: "Revision", first: int, ids: Sequence[int]) -> "Revision":
        """Return the revision with the frames that a shorter one gave these agents.

        That starts at the sample `first`.
        """
        old = excerpt(kept.agents, self._ids.intersection(ids))
        own = slice(first, first + len(old.active)), columns_of(self.agents.agent_id, old.agent_id)
        gaps = np.abs(self.agents.position[own] - old.position).max(axis=2)
        for name in ("heading", "gait_phase", "move_weight"):
            gaps = np.maximum(gaps, np.abs(getattr(self.agents, name)[own] - getattr(old, name)))
        differs = (((gaps > SAME) & old.active) | (self.agents.active[own] != old.active)).any(0)
        if not differs.any():
            return self
        old = excerpt(old, old.agent_id[differs])
        return replace(self, agents=overlaid(self.agents, old, first))

    def with_partners(self, simulated: Recording) -> Recording:
        """Return the edited agents, and a stand-in for each agent whom they meet or look at.

        A stand-in moves as the simulation has it, so that an edit of one never shows in the other.
        """
        acts = [
            replace(act, other=act.other + STAND_IN)
            if act.other >= 0 and not self._go_together(act)
            else act
            for act in self.agents.acts
        ]
        met = {act.other - STAND_IN for act in acts}
        others = spliced(excerpt(simulated, met), excerpt(self.copies, met))
        others = replace(others, agent_id=others.agent_id.astype(np.int64) + STAND_IN, falls=[])
        seats = [x for x in others.acts if x.other < 0 and not action_of(x).can_break_off]
        others = replace(others, acts=[replace(x, agent=x.agent + STAND_IN) for x in seats])
        return spliced(replace(self.agents, acts=acts), others)

    @cached_property
    def _ids(self) -> set[int]:
        return set(self.agents.agent_id.tolist())

    def _go_together(self, act: Act) -> bool:
        """Tell whether both agents of an act were moved by the same edits, or still fight."""
        if is_fight(act) and act.other in self._ids:
            return True
        return act.agent in self.travels and self.travels[act.agent] == self.travels.get(act.other)


def revised(
    simulated: Recording,
    scenario: Scenario,
    edits: Sequence[Edit],
    simulate: Callable[[Scenario], Recording],
) -> Revision:
    """Apply edits to a recording.

    Ids that the simulation lacks are passed over. `simulate` is called only for own goals, and
    for neighbors who react.
    """
    edits = _with_opponents(simulated, edits)
    editor = Editor(simulated, scenario, simulate)
    editor.add_copies(edits)
    known = set(editor.unedited.agent_id.tolist())
    hidden = {agent for edit in edits if isinstance(edit, Hide) for agent in edit.agents} & known
    hidden.update(*(thinned(editor.unedited, x) for x in edits if isinstance(x, Thin)))
    # The hidden take part in their other edits, or hiding one would change those sent with it.
    agents = editor.apply_all(edits, editor.copies)
    agents = editor.with_fatal_arrows(editor.without_victims(agents, hidden), hidden)
    agents = editor.with_reactions(excerpt(agents, known - hidden), edits, hidden)
    travels = editor.travels
    # These treat each agent by itself.
    singly = {number for number, x in enumerate(edits) if isinstance(x, Turn | Pin | Follow)}
    paired = [x for x in editor.unedited.acts if _is_greeting(x) and x.agent not in hidden]
    apart = [
        act
        for act in paired
        if travels.get(act.agent) != travels.get(act.other)
        or singly.intersection(travels.get(act.agent, ()))
    ]
    upset = _upset(apart, editor.unedited, agents)
    parted = [x for x in paired if x.other in hidden or (x.agent, x.other) in upset]
    agents = _without_greetings(editor.including(agents, {act.agent for act in parted}), parted)
    notices = [each for each in editor.notices if not hidden.issuperset(each.agents)]
    agents = lying_to_the_end(agents)
    players = {x for edit in edits if isinstance(edit, Play) for x in edit.agents}
    groups = _groups_of(editor.unedited, {*travels, *hidden, *players})
    subjects, copies = editor.subjects, editor.copies
    return Revision(agents, sorted(hidden), subjects, travels, notices, copies, groups)


def _groups_of(unedited: Recording, changed: set[int]) -> dict[int, list[int]]:
    """Return, by id, the groups of these agents, and of those who may hold their hands."""
    leaders = unedited.group[np.isin(unedited.agent_id, list(changed))]
    columns = np.flatnonzero(np.isin(unedited.group, leaders[leaders >= 0]))
    rows = np.c_[unedited.agent_id, unedited.group, unedited.group_kind][columns].tolist()
    members = defaultdict(list)
    for agent, group, _ in rows:
        members[group].append(agent)
    return {x: members[group] for x, group, kind in rows if x in changed or kind != FRIENDS}


def _is_greeting(act: Act) -> bool:
    """Tell whether an act is done in a pair, and is no part of a fight."""
    pairing = action_of(act).pairing
    return bool(pairing and not pairing.is_fight)


def _with_opponents(simulated: Recording, edits: Sequence[Edit]) -> list[Edit]:
    """Return the edits, with all whom a moved, turned or retimed agent fights added to its edit."""
    blows = [(act.agent, act.other) for act in simulated.acts if is_fight(act)]
    arrows = [(act.agent, act.other) for act in simulated.acts if is_hit_by_arrow(act)]
    # An arrow finds a victim who is elsewhere, but not one who is late.
    in_place, in_time = clusters_of(blows), clusters_of(blows + arrows)
    found: list[Edit] = []
    for edit in edits:
        clusters = in_time if isinstance(edit, Retime) else in_place
        if isinstance(edit, Move | Turn | Retime) and clusters:
            linked = {id(each): each for each in (clusters.get(x, [x]) for x in edit.agents)}
            found.append(replace(edit, agents=sorted({*edit.agents}.union(*linked.values()))))
        else:
            found.append(edit)
    return found


def _upset(paired: list[Act], simulated: Recording, edited: Recording) -> set[tuple[int, int]]:
    """Return the pairs of whom one is elsewhere for its paired act, or does not do it then."""
    kept = {(x.agent, round(x.start, 3)) for x in edited.acts if action_of(x).pairing}
    ids, pairs = [act.agent for act in paired], set()
    columns = (columns_of(each.agent_id, ids) for each in (simulated, edited))
    for act, old, new in zip(paired, *columns, strict=True):
        if new < 0:
            continue
        during = slice(max(int(act.start * simulated.fps), 0), int(act.end * simulated.fps) + 1)
        shifts = np.c_[
            edited.position[during, new] - simulated.position[during, old],
            edited.heading[during, new] - simulated.heading[during, old],
        ]
        if (act.agent, round(act.start, 3)) not in kept or (np.abs(shifts) > SAME).any():
            pairs |= {(act.agent, act.other), (act.other, act.agent)}
    return pairs


def _without_greetings(agents: Recording, parted: list[Act]) -> Recording:
    """Return a recording without the greetings of these pairs, or the looks that go with them."""
    pairs = {(act.agent, act.other) for act in parted}
    lost = {(x.agent, x.other): x for x in agents.acts if _is_greeting(x)}

    def is_lost(act: Act) -> bool:
        if (pair := (act.agent, act.other)) not in pairs or pair not in lost:
            return False
        is_meanwhile = act.start < lost[pair].end and lost[pair].start < act.end
        return _is_greeting(act) or (act.kind == "look" and is_meanwhile and not act.subject)

    return replace(agents, acts=[act for act in agents.acts if not is_lost(act)])
