"""Applies edits one after another to the agents whom they name or reach."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from ..actions.audience_cues import ON_FEET
from ..actions.kinds import ACTIONS, action_of
from ..animation.traits import RandomTraits
from ..errors import CrowdError, counted
from ..recording.acts import Act
from ..recording.excerpts import columns_of, excerpt, spliced
from ..recording.recording import Recording
from ..recording.report import Notice
from ..scenario.geometry import Track
from ..scenario.scenario import Scenario
from .carrying import carried
from .copies import copied
from .detours import Party, parties_in
from .edits import (
    Duplicate,
    Edit,
    Follow,
    LookAt,
    Move,
    Pin,
    Play,
    Recast,
    Reroute,
    Retime,
    Turn,
)
from .fights import (
    arrow_from_afar,
    clusters_of,
    deaths_in,
    is_fight,
    is_hit_by_arrow,
    key_of,
    missed,
    other_halves,
    still_dead,
)
from .following import followed
from .lines import evenly, flat, raised, ways_of
from .pinning import pinned
from .placing import Placer
from .reacting import reactions
from .rerouting import are_seated, copies_rerouted, rerouted
from .riders import on_time, riders_in
from .routing import Router
from .timing import paused, resampled, retimed
from .walls import through_walls

# Whatever the order of the list, so that a goal is reached and a clip plays on its own frames.
ORDER = (Recast, Retime, Turn, Move, Reroute, Follow, Pin, Play, LookAt)
WALKING = 0.2  # of the move weight, from which one has to stop for a clip
SHORTEST = 1.0  # s; less than this is not left over of an act that an edit cuts into
OFF_A_PIN = 0.15  # m, from which a warning is given
ELBOW_ROOM, WIDEST = 0.7, 3.0  # m for each of several who share a pin or a curve, and for all

REACTION = -1  # in place of the number of the edit that changed a path


class Editor:
    """Applies one edit at a time, and collects the warnings."""

    def __init__(
        self, simulated: Recording, scenario: Scenario, simulate: Callable[[Scenario], Recording]
    ) -> None:
        self._simulated, self._scenario, self._simulate = simulated, scenario, simulate
        self._routers: dict[int, Router] = {}
        self._pinned_until: dict[int, float] = {}
        self.copies = excerpt(simulated, ())  # before any edit of their own
        self.unedited = simulated  # with the copies
        self.subjects: dict[str, Track] = {}
        self.travels: dict[int, tuple[int, ...]] = {}
        self.notices: list[Notice] = []

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self._scenario.ground)

    def add_copies(self, edits: Sequence[Edit]) -> None:
        """Make the copies that the Duplicate edits ask for."""
        for number, edit in enumerate(edits):
            if not isinstance(edit, Duplicate):
                continue
            ids = dict(zip(edit.agents, edit.copies, strict=True))
            ids = {x: copy for x, copy in ids.items() if copy not in self._simulated.agent_id}
            earlier = Editor(self._simulated, self._scenario, self._simulate)
            earlier.copies, earlier._routers = self.copies, self._routers
            own = [replace(x, agents=[]) if ids.keys().isdisjoint(x.agents) else x for x in edits]
            own_now = excerpt(earlier.apply_all(own[:number], earlier._originals(ids)), ids)
            self.subjects |= earlier.subjects
            if len(own_now.agent_id):
                new, who = copied(own_now, ids), {"name": edit.name, "agents": edit.copies}
                if edit.delay:
                    new = self._retimed(new, Retime(delay=edit.delay, **who))  # type: ignore[arg-type]
                if any(edit.offset):
                    new = self._placed(new, Move(offset=edit.offset, **who))  # type: ignore[arg-type]
                self._note_travel(new, number)
                self.copies = spliced(self.copies, new)
        if len(self.copies.agent_id):
            self.unedited = spliced(self._simulated, self.copies)

    def _originals(self, ids: Iterable[int]) -> Recording:
        """Return these agents as they are before their edits."""
        ids = list(ids)
        own, copies = excerpt(self._simulated, ids), excerpt(self.copies, ids)
        return spliced(own, copies) if len(copies.agent_id) else own

    def including(self, agents: Recording, ids: Iterable[int]) -> Recording:
        """Return the edited agents, and these as well."""
        more = self._originals(set(ids) - set(agents.agent_id.tolist()))
        return spliced(agents, more) if len(more.agent_id) else agents

    def apply_all(self, edits: Sequence[Edit], agents: Recording) -> Recording:
        """Return `agents` and all whom the edits name or reach, after those edits."""
        ordered = _in_order(edits)
        agents = self.including(agents, {x for _, edit in ordered for x in edit.agents})
        for number, edit in ordered:
            if not len((own := excerpt(agents, edit.agents)).agent_id):
                continue
            new = self._apply(own, edit, number)
            if isinstance(edit, Reroute | Follow | Pin | Play | LookAt):
                new = still_dead(own, new, self._placer) if deaths_in(own) else new
            agents = spliced(agents, new)
            if isinstance(edit, Reroute | Follow | Pin | Play):
                busy = [x for x in new.acts if x.kind == "clip" and x not in own.acts]
                agents = self._without_blows(agents, missed(own, new, busy), own, new)
        return agents

    def _without_blows(
        self, agents: Recording, lost: list[Act], before: Recording, after: Recording
    ) -> Recording:
        """Return the edited agents without these acts, and their opponents without the answers."""
        if not lost:
            return agents
        agents = self.including(agents, {act.other for act in lost if is_fight(act)})
        gone = {*map(key_of, lost), *map(key_of, other_halves(lost, agents.acts))}
        # A detour has put off what came after it, when the opponent is no longer there.
        old, kinds = set(map(key_of, before.acts)), {act.kind for act in lost}
        gone |= {key_of(x) for x in after.acts if x.kind in kinds} - old
        return replace(agents, acts=[x for x in agents.acts if key_of(x) not in gone])

    def without_victims(self, agents: Recording, hidden: set[int]) -> Recording:
        """Return the edited agents, and those who must no longer strike or shoot the hidden."""
        acts = self.unedited.acts
        agents = self.including(
            agents,
            {x.agent for x in acts if x.other in hidden and (is_fight(x) or is_hit_by_arrow(x))},
        )
        lost = [x for x in acts + agents.acts if x.agent in hidden and is_fight(x)]
        gone = set(map(key_of, other_halves(lost, agents.acts)))
        kept = []
        for act in agents.acts:
            if act.other in hidden and is_hit_by_arrow(act):  # it flies on into the ground
                floor = self.unedited.position[-1, self.unedited.agent_id == act.other][0, 2]
                kept.append(replace(act, other=-1, point=(*act.point[:2], float(floor))))
            elif key_of(act) not in gone and not (act.other in hidden and is_fight(act)):
                kept.append(act)
        return replace(agents, acts=kept)

    def with_fatal_arrows(self, agents: Recording, hidden: set[int]) -> Recording:
        """Return the edited agents, and an arrow for each victim whose archer no longer shoots."""
        changed = hidden.union(agents.agent_id.tolist())
        struck = {x.other for x in agents.acts if is_hit_by_arrow(x) and x.agent not in hidden}
        arrows = [x for x in self.unedited.acts if is_hit_by_arrow(x) and x.agent in changed]
        if not (lost := [x for x in arrows if x.other not in struck and x.other not in hidden]):
            return agents
        agents = self.including(agents, {act.other for act in lost})
        added = [arrow_from_afar(act, self.unedited, agents) for act in lost]
        return replace(agents, acts=[*agents.acts, *added])

    def with_reactions(
        self, agents: Recording, edits: Sequence[Edit], hidden: set[int]
    ) -> Recording:
        """Return the edited agents, and the neighbors who make way for those of some edits."""
        numbers = {number for number, edit in enumerate(edits) if edit.react}
        causes = {x for x, own in self.travels.items() if numbers.intersection(own)} - hidden
        if not (causes and self._scenario.ground):
            return agents
        frozen = self._scenario.frozen
        spared = [*self.travels, *(frozen.motion.agent_id.tolist() if frozen else ())]
        shot = spliced(self._simulated, agents, hidden)
        new = reactions(shot, self._simulated, causes, spared, self._scenario, self._simulate)
        self._note_travel(new, REACTION)
        return spliced(agents, new) if len(new.agent_id) else agents

    def _apply(self, own: Recording, edit: Edit, number: int) -> Recording:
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
        if isinstance(edit, Follow | Pin):
            return self._directed(own, edit, number)
        self._note_travel(own, number)
        return self._retimed(own, edit) if isinstance(edit, Retime) else self._placed(own, edit)

    def _retimed(self, own: Recording, edit: Retime) -> Recording:
        source = retimed(len(own.active), own.fps, edit.delay, edit.speed, edit.spans)
        return self._resampled(own, source, edit)

    def _resampled(self, own: Recording, source: np.ndarray, edit: Edit) -> Recording:
        """Return a recording at other times, in which riders still meet their steps and cabins."""
        new, rides = resampled(own, source, own.fps), riders_in(own, self._scenario)
        for party in parties_in(excerpt(own, own.agent_id[rides])):
            try:
                timed = resampled(party, on_time(source, party, self._scenario), own.fps)
            except CrowdError as error:
                self._warn(edit, party, np.ones(len(party.agent_id), bool), str(error))
                timed = party
            new = spliced(new, timed)
        return new

    def _directed(self, own: Recording, edit: Follow | Pin, number: int) -> Recording:
        """Return the recording of agents who are led along a curve, or to a pin."""
        cannot = own.in_flock | (not self._scenario.ground)
        self._warn(edit, own, cannot, "does not walk on any ground. Use Move or Own Goals")
        parties = list(parties_in(excerpt(own, own.agent_id[~cannot])))
        for motion, aside in zip(parties, _abreast(parties, edit), strict=True):
            if (population := int(motion.population[0])) not in self._routers:
                people = self._scenario.populations[population]
                self._routers[population] = Router(self._scenario, people)
            party = Party(motion, self._scenario, self._routers[population])
            try:
                if isinstance(edit, Pin):
                    new = self._pinned(party, edit, aside, number)
                else:
                    new = followed(party, edit.path, edit.start, aside)
            except CrowdError as error:
                self._warn(edit, motion, np.ones(len(motion.agent_id), bool), str(error))
                continue
            if new is not motion:
                self._note_travel(new, number)
                own = spliced(own, new)
        return own

    def _pinned(self, party: Party, edit: Pin, aside: float, number: int) -> Recording:
        """Return the motion of a party with a pin, and warn if it is not there in time."""
        ids, fps = party.own.agent_id.tolist(), party.fps
        if min(deaths_in(party.own).values(), default=np.inf) <= edit.time:
            raise CrowdError("is dead by then. Give the pin an earlier frame")
        since = max(self._pinned_until.get(agent, 0.0) for agent in ids)
        place = edit.place + raised(1j * aside * np.exp(1j * edit.heading))
        new, arrives, short, off = pinned(party, edit, place, since)
        self._pinned_until |= dict.fromkeys(ids, arrives + edit.stop)
        everyone, late = np.ones(len(ids), bool), round((arrives - edit.time) * fps)
        if late > 0:
            frame = self._scenario.first_frame + round(arrives * fps)
            text = (
                f"is {late / fps:.1f} s ({counted(late, 'frame')}) late, with {short:.1f} m to go "
                f"at the pin's frame. Set that to {frame}"
                " or later, or move the target nearer"
            )
            self._warn(edit, new, everyone, text, edit.time)
        if off > OFF_A_PIN:
            text = f"stands {off:.1f} m from the target, where there is room. Move the target"
            self._warn(edit, new, everyone, text, edit.time)
        if play := edit.play:
            play = replace(play, start=arrives, end=arrives + play.end - play.start)
            new = _playing(self._carried(new, play, number) if play.whole_body else new, play)
        return new

    def _looking(self, own: Recording, edit: LookAt, subject: str) -> Recording:
        """Return the recording with its agents looking at an edit's target."""
        self._warn(edit, own, own.in_flock, "swims or flies, and turns no head. Use Turn")
        if edit.track:
            self.subjects[subject] = edit.track
        elif edit.other not in self.unedited.agent_id:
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
        if (is_copy := np.isin(own.agent_id, self.copies.agent_id)).any():
            copies, rest = (excerpt(own, own.agent_id[each]) for each in (is_copy, ~is_copy))
            text = "is a copy that cannot walk off. Duplicate it after its original has Own Goals"
            stays = copies.in_flock | are_seated(copies, self._scenario, np.inf)
            self._warn(edit, copies, stays, text)
            if len((copies := excerpt(copies, copies.agent_id[~stays])).agent_id):
                world = self._simulated, self._scenario, self._simulate
                own = spliced(own, copies_rerouted(copies, edit, *world))
                self._note_travel(copies, number)
            return own if is_copy.all() else spliced(own, self._rerouted(rest, edit, number))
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
        self._pinned_until |= dict.fromkeys(own.agent_id.tolist(), edit.end)
        return spliced(own, self._resampled(walkers, source, edit)) if walks.any() else own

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
                alone = excerpt(own, [act.agent])
                parts.append(carried(alone, act, motion, self._placer, self._scenario.obstacles))
                self._note_travel(alone, number)
        return reduce(spliced, parts, own)

    def _placed(self, own: Recording, edit: Edit) -> Recording:
        """Return the recording moved or turned, and warn of paths off the ground or in walls."""
        rides = riders_in(own, self._scenario)
        text = (
            "rides an escalator or a lift, so it stays on its path. Use Edit Path, a pin or Retime"
        )
        if rides.any():
            self._warn(edit, own, rides, text)
            rest = excerpt(own, own.agent_id[~rides])
            return own if rides.all() else spliced(own, self._placed(rest, edit))
        placer = self._placer
        if isinstance(edit, Turn):
            frame = min(max(round(edit.time * own.fps), 0), len(own.active) - 1)
            pivots = own.position[frame].astype(float)
            clusters = clusters_of((x.agent, x.other) for x in own.acts if is_fight(x))
            for cluster in {id(each): each for each in clusters.values()}.values():
                members = np.isin(own.agent_id, cluster)
                pivots[members] = pivots[members].mean(axis=0)
            new = placer.moved(own, np.zeros(3), edit.angle, frame, pivots)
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


def _abreast(parties: Sequence[Recording], edit: Follow | Pin) -> list[float]:
    """Return how far to the left of an edit's curve or pin each party goes, to leave room."""
    if len(parties) < 2:
        return [0.0] * len(parties)
    if isinstance(edit, Pin):
        time, point, way = edit.time, np.array(edit.place), np.exp(1j * edit.heading)
    else:
        time, point, way = edit.start, edit.path[0], ways_of(evenly(edit.path))[0]
    frame = int(np.clip(time * parties[0].fps, 0, len(parties[0].active) - 1))
    lefts = [(flat(x.position[frame].mean(axis=0) - point) / way).imag for x in parties]
    order, asides = np.argsort(lefts), np.empty(len(parties))
    widths = ELBOW_ROOM * np.array([len(each.agent_id) for each in parties])[order]
    asides[order] = np.cumsum(widths) - widths / 2 - widths.sum() / 2
    # Many on one curve are mostly behind each other.
    squeeze = min(WIDEST / widths.sum(), 1) if isinstance(edit, Follow) else 1
    return list(asides * squeeze)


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


def _in_order(edits: Sequence[Edit]) -> list[tuple[int, Edit]]:
    """Return the edits with their numbers, in the order in which they apply.

    Pins go by their times, and so do the stops of pinned agents, as each delays what follows.
    """
    pinned_ids = {agent for edit in edits if isinstance(edit, Pin) for agent in edit.agents}

    def rank(edit: Edit) -> tuple[float, float]:
        if isinstance(edit, Pin):
            return ORDER.index(Pin), edit.time
        if isinstance(edit, Play) and edit.whole_body and pinned_ids.intersection(edit.agents):
            return ORDER.index(Pin), edit.start
        return ORDER.index(type(edit)), 0.0

    chosen = [each for each in enumerate(edits) if isinstance(each[1], ORDER)]
    return sorted(chosen, key=lambda each: rank(each[1]))
