"""Applies edits to a simulated recording, and gives the motion of the edited agents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..actions.audience_cues import ON_FEET
from ..actions.kinds import ACTIONS, action_of
from ..animation.traits import RandomTraits
from ..recording.acts import Act
from ..recording.excerpts import columns_of, excerpt, spliced
from ..recording.recording import Recording
from ..recording.report import Notice
from ..scenario.geometry import Track
from ..scenario.scenario import Scenario
from .carrying import carried
from .edits import Edit, Hide, LookAt, Move, Play, Recast, Reroute, Retime, Turn
from .placing import Placer
from .rerouting import are_seated, rerouted
from .timing import paused, resampled
from .walls import through_walls

# Whatever the order of the list, so that a goal is reached and a clip plays on its own frames.
ORDER = (Recast, Retime, Turn, Move, Reroute, Play, LookAt)
STAND_IN = 4_000_000_000  # added to the id of an agent as it was simulated; above every real id
WALKING = 0.2  # of the move weight, from which one has to stop for a clip
SHORTEST = 1.0  # s; less than this is not left over of an act that an edit cuts into
SAME = 1e-3  # m or radians


@dataclass(frozen=True, eq=False)
class Revision:
    """Holds what edits make of a simulated recording."""

    agents: Recording  # only those who are edited, and not hidden
    hidden: list[int]
    subjects: dict[str, Track]  # that acts look at, by name
    travels: dict[int, tuple[int, ...]]  # by id: the edits that changed its path, if any did
    notices: list[Notice]

    def applied_to(self, simulated: Recording) -> Recording:
        """Return the whole shot with its edits. Hidden agents are not in it."""
        return spliced(simulated, self.agents, self.hidden)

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
        others = excerpt(simulated, {act.other - STAND_IN for act in acts})
        others = replace(others, agent_id=others.agent_id.astype(np.int64) + STAND_IN, falls=[])
        seats = [x for x in others.acts if x.other < 0 and not action_of(x).can_break_off]
        others = replace(others, acts=[replace(x, agent=x.agent + STAND_IN) for x in seats])
        return spliced(replace(self.agents, acts=acts), others)

    def _go_together(self, act: Act) -> bool:
        """Tell whether both agents of an act were moved by the same edits."""
        return act.agent in self.travels and self.travels[act.agent] == self.travels.get(act.other)


def revised(
    simulated: Recording,
    scenario: Scenario,
    edits: Sequence[Edit],
    simulate: Callable[[Scenario], Recording],
) -> Revision:
    """Apply edits to a recording.

    Ids that the simulation lacks are passed over. `simulate` is called only for own goals.
    """
    known = set(simulated.agent_id.tolist())
    hidden = {agent for edit in edits if isinstance(edit, Hide) for agent in edit.agents} & known
    # The hidden take part in their other edits, or hiding one would change those sent with it.
    agents = excerpt(
        simulated, {x for edit in edits if not isinstance(edit, Hide) for x in edit.agents}
    )
    editor = _Editor(simulated, scenario, simulate)
    for kind in ORDER:
        for number, edit in enumerate(edits):
            if isinstance(edit, kind) and len((own := excerpt(agents, edit.agents)).agent_id):
                agents = spliced(agents, editor.apply(own, edit, number))
    agents, travels = excerpt(agents, known - hidden), editor.travels
    turns = {number for number, edit in enumerate(edits) if isinstance(edit, Turn)}
    paired = [act for act in simulated.acts if action_of(act).pairing and act.agent not in hidden]
    apart = [
        act
        for act in paired
        if travels.get(act.agent) != travels.get(act.other)
        or turns.intersection(travels.get(act.agent, ()))  # each about its own place
    ]
    upset = _upset(apart, simulated, agents)
    parted = [x for x in paired if x.other in hidden or (x.agent, x.other) in upset]
    pairs = {(act.agent, act.other) for act in parted if act.agent in travels}
    acts = [x for x in agents.acts if not (action_of(x).pairing and (x.agent, x.other) in pairs)]
    notices = [each for each in editor.notices if not hidden.issuperset(each.agents)]
    notices += _left_alone([act for act in parted if act.agent not in travels])
    return Revision(replace(agents, acts=acts), sorted(hidden), editor.subjects, travels, notices)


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


def _left_alone(acts: list[Act]) -> list[Notice]:
    """Return a warning if these paired acts, whose partners an edit took away, are any."""
    if not (acts and (pairing := action_of(acts[0]).pairing)):
        return []
    message = (
        f"Agent {acts[0].agent} still {pairing.doing} agent {acts[0].other}, who is hidden or "
        "elsewhere now. Put both into the same edits"
    )
    return [Notice("edit", message, sorted({act.agent for act in acts}), max(acts[0].start, 0.0))]


class _Editor:
    """Applies one edit at a time, and collects the warnings."""

    def __init__(
        self, simulated: Recording, scenario: Scenario, simulate: Callable[[Scenario], Recording]
    ) -> None:
        self._simulated, self._scenario, self._simulate = simulated, scenario, simulate
        self._placer: Placer | None = None
        self.subjects: dict[str, Track] = {}
        self.travels: dict[int, tuple[int, ...]] = {}
        self.notices: list[Notice] = []

    def apply(self, own: Recording, edit: Edit, number: int) -> Recording:
        """Return the recording of an edit's agents after that edit."""
        if isinstance(edit, Recast):
            return self._recast(own, edit)
        if isinstance(edit, LookAt):
            return self._looking(own, edit, f"\0edit {number}")  # no smart object is called so
        if isinstance(edit, Play):
            if edit.whole_body:
                own = self._carried(self._halted(own, edit, number), edit, number)
            return _playing(own, edit)
        if isinstance(edit, Reroute):
            return self._rerouted(own, edit, number)
        self._note_travel(own, number)
        if isinstance(edit, Retime):
            seconds = np.arange(len(own.active)) / own.fps
            return resampled(own, (seconds - edit.delay) * edit.speed, own.fps)
        return self._placed(own, edit)

    def _looking(self, own: Recording, edit: LookAt, subject: str) -> Recording:
        """Return the recording with its agents looking at an edit's target."""
        self._warn(edit, own, own.in_flock, "swims or flies, and turns no head. Use Turn")
        if edit.track:
            self.subjects[subject] = edit.track
        elif edit.other not in self._simulated.agent_id:
            text = f"is to look at agent {edit.other}, who is gone. Pick another target"
            self._warn(edit, own, ~own.in_flock, text)
        act = Act("look", 0, edit.start, edit.end, other=edit.other, subject=subject)
        acts = [each for each in _for_each(own, act, edit.stagger) if each.agent != edit.other]
        return _with_acts(own, acts, ("look",))

    def _warn(
        self, edit: Edit, own: Recording, flags: np.ndarray, text: str, time: float = 0.0
    ) -> None:
        """Add a warning about an edit that names the flagged agents, if there are any."""
        if ids := own.agent_id[flags].tolist():
            more = f" (like {len(ids) - 1:,} more)" * (len(ids) > 1)
            message = f"In edit '{edit.name}', agent {ids[0]}{more} {text}"
            self.notices.append(Notice("edit", message, ids, time))

    def _rerouted(self, own: Recording, edit: Reroute, number: int) -> Recording:
        """Return the recording of the agents who could be sent to an edit's own goals."""
        places = self._simulated.position[0, columns_of(self._simulated.agent_id, own.agent_id)]
        is_moved = (places != own.position[0]).any(axis=1)
        sits = are_seated(own, self._scenario, edit.start) & (
            is_moved | (not self._scenario.ground)
        )
        text = "stays on its seat. To leave, it needs ground, and no earlier edit that moves it"
        self._warn(edit, own, sits, text)
        if sits.all():
            return own
        free = excerpt(own, own.agent_id[~sits])
        sent = rerouted(free, edit, self._simulated, self._scenario, self._simulate)
        self._note_travel(sent, number)
        text = "is frozen and beyond its population's count, so it keeps its path. Raise the count"
        self._warn(edit, free, ~np.isin(free.agent_id, sent.agent_id), text)
        return sent

    def _note_travel(self, own: Recording, number: int) -> None:
        """Record that the edit of this number has changed these agents' paths."""
        for agent in own.agent_id.tolist():
            self.travels[agent] = (*self.travels.get(agent, ()), number)

    def _halted(self, own: Recording, edit: Play, number: int) -> Recording:
        """Return the recording with its walkers paused while an edit plays a clip."""
        seconds = np.arange(len(own.active)) / own.fps
        during = (edit.start <= seconds) & (seconds <= edit.end)
        walks = ((own.move_weight > WALKING) & own.active)[during].any(axis=0) & ~own.in_flock
        walkers = excerpt(own, own.agent_id[walks])
        self._note_travel(walkers, number)
        source = paused(len(seconds), own.fps, edit.start, edit.end)
        return spliced(own, resampled(walkers, source, own.fps)) if walks.any() else own

    def _carried(self, own: Recording, edit: Play, number: int) -> Recording:
        """Return the recording with those who stand moved by the clip's root motion."""
        parts, acts = [], _for_each(own, Act("clip", 0, edit.start, edit.end), edit.stagger)
        sits = (x for x in own.acts if action_of(x).is_seated)
        seated = {x.agent for x in sits if x.start < edit.end and edit.start < x.end}
        afoot = {x.agent for x in own.throws if x.stands <= edit.start}
        for column, act in enumerate(acts if edit.root_motions else ()):
            cast = self._scenario.populations[own.population[column]].characters
            if cast and cast[own.character[column]].mount and act.agent not in afoot:
                continue
            motion = edit.root_motions[own.population[column]][own.character[column]]
            if motion and motion.path.any() and not (act.agent in seated or own.in_flock[column]):
                placer = self._placer = self._placer or Placer(self._scenario.ground)
                alone = excerpt(own, [act.agent])
                parts.append(carried(alone, act, motion, placer, self._scenario.obstacles))
                self._note_travel(alone, number)
        return reduce(spliced, parts, own)

    def _placed(self, own: Recording, edit: Edit) -> Recording:
        """Return the recording moved or turned, and warn of paths off the ground or in walls."""
        placer = self._placer = self._placer or Placer(self._scenario.ground)
        if isinstance(edit, Turn):
            frame = min(max(round(edit.time * own.fps), 0), len(own.active) - 1)
            new = placer.moved(own, np.zeros(3), edit.angle, frame)
        else:
            assert isinstance(edit, Move)
            new = placer.moved(own, np.array(edit.offset, float))
        astray = placer.astray(new) & ~placer.astray(own)
        before, after = (through_walls(each, self._scenario.obstacles) for each in (own, new))
        blocked = after & ~before.any(axis=0)  # one who jumps or crawls did so before
        for flags, text in (
            (astray, "goes off the ground. Make the edit smaller, or the ground larger"),
            (blocked, "walks through an obstacle. Change the edit, or give it Own Goals"),
        ):
            time = float(flags.any(axis=1).argmax() / own.fps)
            self._warn(edit, own, flags.any(axis=0), text, time)
        return new

    def _recast(self, own: Recording, edit: Recast) -> Recording:
        """Return the recording with agents given other characters, and their gait rescaled."""
        character, phase = own.character.copy(), own.gait_phase.copy()
        # A fall is recorded for one body's parts, and a jump for its clips.
        bound = {x.agent for x in own.falls}
        bound |= {x.agent for x in own.throws}
        bound |= {x.agent for x in own.acts if action_of(x).is_planned}
        is_bound = np.isin(own.agent_id, list(bound))
        lacks = ~np.isin(own.population, list(edit.characters)) & bool(edit.characters)
        self._warn(edit, own, lacks, "is of a population without that character. Add it there")
        for population, new in edit.characters.items():
            cast = self._scenario.populations[population].characters
            members = (own.population == population) & (character != new)
            text = "falls or does a planned move, so it keeps its character. Change its colors"
            self._warn(edit, own, members & is_bound, text)
            members &= ~is_bound
            strides = np.array([(each.mount or each).walk_stride for each in cast])
            phase[:, members] *= strides[character[members]] / strides[new]
            character[members] = new
        return replace(own, character=character, gait_phase=phase)


def _playing(own: Recording, edit: Play) -> Recording:
    """Add a Play edit's acts.

    Spectators have ways of their own to clap and cheer, and stand up for the whole body.
    """
    act = Act("clip" if edit.whole_body else "gesture", 0, edit.start, edit.end, edit.clip)
    seated = {x.agent for x in own.acts if action_of(x).is_resting and edit.clip in ON_FEET}
    cue = "stand_and_" * edit.whole_body + edit.clip
    acts = [
        replace(each, kind="react", clip=cue) if each.agent in seated else each
        for each in _for_each(own, act, edit.stagger)
    ]
    named = [kind for kind, each in ACTIONS.items() if each.plays_named_clip]
    return _with_acts(own, acts, (*named, "react"))


def _for_each(own: Recording, act: Act, stagger: float) -> Iterator[Act]:
    """Yield a copy of an act for each agent, with its start and end staggered at random."""
    traits = RandomTraits(own.agent_id, own.variation)
    stagger = min(stagger, (act.end - act.start) / 3)
    late, early = (stagger * traits.uniform("Stagger", end) for end in range(2))
    for agent, *times in zip(own.agent_id.tolist(), late.tolist(), early.tolist(), strict=True):
        yield replace(act, agent=agent, start=act.start + times[0], end=act.end - times[1])


def _with_acts(own: Recording, added: list[Act], replaced: Sequence[str]) -> Recording:
    """Add acts, each in place of what its agent did of the `replaced` kinds meanwhile."""
    news, acts = {act.agent: act for act in added}, list(added)
    for act in own.acts:
        new = news.get(act.agent) if act.kind in replaced else None
        if new is None or act.end <= new.start or new.end <= act.start:
            acts.append(act)
            continue
        rests = replace(act, end=new.start), replace(act, start=new.end)
        acts += [rest for rest in rests if rest.end - rest.start >= SHORTEST]
    return replace(own, acts=sorted(acts, key=lambda act: act.start))
