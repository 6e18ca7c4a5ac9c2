"""Gives each agent a manner from its library, and matches the paths of posed rigs to its clips."""

from collections.abc import Callable, Container, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ...core.actions.fall_poses import without_falls
from ...core.animation.actor import Actor
from ...core.animation.agent_path import trail_of
from ...core.animation.carriage import carried_on, moving_ground
from ...core.animation.footprints import Ground
from ...core.animation.gait_changes import FADE, GaitChange
from ...core.animation.pose_pass import Timed, timed_loops, with_carried_frames
from ...core.animation.script import Script
from ...core.animation.skeleton import Clip
from ...core.animation.style import JOG, WAITING
from ...core.animation.traits import RandomTraits
from ...core.library.clips import Cut, Manner
from ...core.library.segments import LOOP_ROLE, Segment, role_of
from ...core.maths.jobs import run_as_they_come
from ...core.recording.excerpts import BY_FRAME
from ...core.recording.recording import Recording
from ...core.scenario.population import Character
from ...core.scenario.scenario import Scenario
from ..characters.clips.clip import ROLES
from ..characters.clips.fades import Lifts, fade_lifts
from ..characters.clips.skills import is_humanoid
from ..characters.library.choice import NO_MANNER, all_manners, manners_for
from ..characters.library.fitting import fitted, size_of, sole_heights
from ..characters.mannequin.manners import WALKERS
from ..characters.people.casting import walks_at
from ..characters.performer import Performer
from ..looks.look import Look, Looks, manner_key
from ..session.signatures import Signer
from ..session.store import store
from .character_groups import CharacterGroup
from .shot import Shot
from .state_manners import Stint, state_manners

if TYPE_CHECKING:
    from ...core.library.matching import Matcher

Value = TypeVar("Value")
_VARIANTS = {"idle": WAITING, "run": JOG}  # which a library's loop replaces too
_NO_SCRIPT = Script()
FEWEST_MANNERS = 3  # of one character in a large cast
MOST_MATCHERS = 64  # that the store keeps
MOST_FITTED = 2**28  # bytes of clips that it keeps
LOT = 12  # agents for each thread who are matched in one slice

Fit = Callable[[np.ndarray, float, bool], Clip]  # of poses, seconds and whether they loop


@dataclass(frozen=True, eq=False)
class Gaits:
    """Says which of a character's clips serve as an agent's idle, walk and run."""

    motion: Character  # with their speeds and strides
    lifts: Lifts
    roles: dict[str, str] = field(default_factory=dict)  # for those that are not its own

    def replacing(self, by_role: Mapping[Any, Value]) -> dict[Any, Value]:
        """Return clips or actions, with these gaits' in the places of the character's own."""
        return {role: by_role[self.roles.get(role, role)] for role in by_role}

    def actor(self, performer: Performer, is_matched: bool) -> Actor:
        """Return a character with these gaits. Matched idles need a plain one to give way to."""
        clips = self.replacing(performer.clips)
        if is_matched:
            clips.pop(WAITING, None)
        return Actor(performer.skeleton, performer.anatomy, clips, self.motion)

    def tempos(self, performer: Performer, tiredness: float) -> tuple[float, float]:
        """Return the cycles of this walk and this run, for each of those that were simulated."""
        simulated, own = performer.motion, self.motion
        walk = simulated.walk_stride / own.walk_stride
        run = simulated.run_stride / own.run_stride if "run" in self.roles else 1.0
        return walk + (1 - walk) * tiredness, run


class ChosenMotion(NamedTuple):
    """Holds the gaits of a recording's agents, and the library clips that they play over those."""

    gaits: list[Gaits]
    numbers: np.ndarray  # (agents,) into `gaits`
    segments: dict[int, list[Segment]]  # by column
    timed: dict[int, Timed]  # likewise, of those who were matched just now
    signatures: dict[int, bytes]  # of all that a rig's motion follows from, but for its neighbors

    def gaits_of(self, agent: int) -> Gaits:
        return self.gaits[self.numbers[agent]]


class Earlier:
    """Hands on the fitted clips and segments of the last plan, and stores those of this one."""

    def __init__(self, keeps_all: bool) -> None:
        self._fitted, self._segments = store.fitted, store.segments
        if not keeps_all:
            store.fitted, store.segments = {}, {}
        self._bytes = sum(clip.poses.nbytes for clip in store.fitted.values())

    def fitted(self, sign: Signer, body: bytes, performer: Performer, *source: Any) -> Clip:
        """Return a library clip on a performer, whose signature is `body`."""
        signature = sign(body, *source)
        clip = self._fitted.get(signature) or fitted(performer, *source)
        self._bytes += clip.poses.nbytes
        if self._bytes <= MOST_FITTED:
            store.fitted[signature] = clip
        return clip

    def segments(self, signature: bytes) -> list[Segment] | None:
        return self._segments.get(signature)


NO_MOTION = ChosenMotion([], np.empty(0, int), {}, {}, {})


def choose_motion(
    shot: Shot,
    recording: Recording,
    groups: list[CharacterGroup],
    forms: tuple[np.ndarray, np.ndarray],
    looks: Looks,
    scripts: dict[int, Script],
    ground_under: Callable[[int], Ground | None],
    earlier: Earlier,
) -> Generator[None, None, tuple[list[CharacterGroup], ChosenMotion]]:
    """Choose the motion of the agents that `forms` flags as rigs and as instances, in slices.

    The groups come back with copies of their performers, to which the needed clips are added.
    The gaits of states are added to `scripts`.
    """
    draws = RandomTraits(recording.agent_id, recording.variation).uniform("Manner")
    chosen = ChosenMotion([], np.zeros(len(draws), int), {}, {}, {})
    performers = {x.performer: replace(x.performer, clips=dict(x.performer.clips)) for x in groups}
    groups = [group._replace(performer=performers[group.performer]) for group in groups]
    numbers: dict[tuple[Performer, int], int] = {}  # of the gaits, by the key of their manner
    actors, sign, (rigged, instanced) = cache(Gaits.actor), Signer(), forms
    written, ground = (
        rigged | instanced,
        sign(shot.scenario.ground, moving_ground(shot.scenario)) if rigged.any() else b"",
    )
    cued = {cue.role for script in scripts.values() for cue in script.cues}
    bodies = {x: _signature_of(sign, x, cued) for x in performers.values()}
    fits = {x: partial(earlier.fitted, sign, body, x) for x, body in bodies.items()}
    stints = state_manners(shot, recording, groups, written, draws)
    for group in groups:  # first, as an actor keeps the clips that it was made with
        yield from _add_changes(group, recording, stints, scripts, fits[group.performer])
    for group in groups:
        performer, agents = group.performer, group.agents[written[group.agents]]
        fit = fits[performer]
        manners = _deal_manners(shot, group, looks, draws)
        for key in np.unique(looks.manner[agents]).tolist():
            own, manner = agents[looks.manner[agents] == key], manners[key]
            if (performer, key) not in numbers:
                numbers[performer, key] = len(chosen.gaits)
                chosen.gaits.append(_add_loops(performer, manner, fit))
            chosen.numbers[own], gaits = (
                numbers[performer, key],
                chosen.gaits[numbers[performer, key]],
            )
            yield
            posed = {x: under for x in own.tolist() if (under := ground_under(x)) is not None}
            matcher = _matcher_of(cuts) if posed and (cuts := manner.list_cuts()) else None
            clips: Mapping[Any, Clip] = performer.clips
            played = [clips[role] for role in gaits.roles.values()]
            shared = sign(bodies[performer], gaits, played, matcher, ground, recording.fps)
            paths = []
            for agent in own[rigged[own]].tolist():
                look = group.look_of(looks, agent)
                script = scripts.get(int(recording.agent_id[agent])) or _NO_SCRIPT
                path = [getattr(recording, name)[:, agent] for name in BY_FRAME]
                roles = [cue.role for cue in script.cues]
                roles += [role for change in script.gaits for role in change.roles.values()]
                spans = _spans_by_matcher(matcher, stints.get(agent, ())) if agent in posed else {}
                acts = script, [clips.get(role) for role in roles], *list(spans) * (agent in stints)
                who = recording.variation[agent], recording.in_flock[agent], look.size, look.style
                chosen.signatures[agent] = sign(shared, *path, *who, *acts, agent in posed)
                never_walks = script.riding and script.riding.stands == np.inf
                if spans and not never_walks:
                    paths.append(_Path(agent, look, script, posed[agent], spans))
            if paths:
                actor = partial(actors, gaits, performer, True)
                yield from _match(actor, shot.scenario, recording, paths, chosen, earlier)
            for each in paths:
                yield from _add_clips(performer, chosen.segments[each.agent], fit)
    return groups, chosen


class _Path(NamedTuple):
    """Holds what is needed to match one agent."""

    agent: int
    look: Look
    script: Script
    ground: Ground
    spans: dict["Matcher", list[tuple[float, float]]]  # s in which each one's clips may play


def _spans_by_matcher(
    own: "Matcher | None", stints: Sequence[Stint]
) -> dict["Matcher", list[tuple[float, float]]]:
    """Return when an agent plays the clips of each matcher: its own, or else those of a state."""
    spans: dict[Matcher, list[tuple[float, float]]] = {}
    since = -np.inf
    for start, end, manner in (*stints, Stint(np.inf, np.inf, NO_MANNER)):
        if own and since < start:
            spans.setdefault(own, []).append((since + FADE, start))
        if cuts := manner.list_cuts():
            spans.setdefault(_matcher_of(cuts), []).append((start + FADE, end))
        since = end
    return spans


def _match(
    actor_of: Callable[[], Actor],
    scenario: Scenario,
    recording: Recording,
    paths: list[_Path],
    chosen: ChosenMotion,
    earlier: Earlier,
) -> Generator[None, None, None]:
    """Fill in the segments of some agents, and search for those that the last plan did not have."""
    from ...core.maths.parallel import core_count  # loads numba, which registering must not

    def search_for(path: _Path) -> Callable[[], list[Segment]]:
        agent, look, script, ground, spans = path
        trail = without_falls(trail_of(recording, agent, look.size), script.tumbles)
        trail = carried_on(trail, ground, *moving_ground(scenario))
        trail, actor = with_carried_frames(trail, script), actor_of().resized(look.size)
        timed = chosen.timed[agent] = timed_loops(actor, trail, ground, look.style, script)
        given = actor, trail, ground, look.style, script, timed
        jobs = [matcher.search_for(*given, own) for matcher, own in spans.items()]
        return lambda: sorted((x for job in jobs for x in job()), key=lambda each: each.start)

    for path in paths:
        if (known := earlier.segments(chosen.signatures[path.agent])) is not None:
            chosen.segments[path.agent] = known
    new, threads = [x for x in paths if x.agent not in chosen.segments], core_count()
    for first in range(0, len(new), LOT * threads):
        lot = new[first : first + LOT * threads]
        found = run_as_they_come(map(search_for, lot), min(threads, len(lot)))
        chosen.segments.update(zip((path.agent for path in lot), found, strict=True))
        yield
    store.segments |= {chosen.signatures[x.agent]: chosen.segments[x.agent] for x in paths}


def _signature_of(sign: Signer, performer: Performer, cued: Container[str]) -> bytes:
    """Hash a performer without the clips of acts, each of which only some of its agents play."""
    clips = {
        role: clip for role, clip in performer.clips.items() if role not in cued or role in ROLES
    }
    return sign(replace(performer, clips=clips, library_clips={}, warnings=[]))


def _deal_manners(
    shot: Shot, group: CharacterGroup, looks: Looks, draws: np.ndarray
) -> dict[int, Manner]:
    """Give a manner to each of a group's agents who keeps none, and return all theirs by key."""
    performer, choice, agents = group.performer, shot.libraries[group.population], group.agents
    swims_or_flies, manners = performer.length > 0, [NO_MANNER]
    if uses_library := is_humanoid(performer) and not swims_or_flies:
        manners, characters = manners_for(performer, choice), len(shot.casts[group.population])
        if performer.source:
            suited = [x for x in manners if x.walker in walks_at(group.age)]
            manners = suited or _share_of(manners, group.character, characters)
    keys, by_key = np.array(list(map(manner_key, manners))), {manner_key(x): x for x in manners}
    if uses_library and not np.isin(looks.manner[agents], [0, *keys]).all():
        by_key |= {manner_key(x): x for x in all_manners(performer, choice.available)}
    agents = agents[~np.isin(looks.manner[agents], list(by_key))]
    limits = np.cumsum([manner.weight for manner in manners])
    looks.manner[agents] = keys[np.searchsorted(limits / limits[-1], draws[agents], side="right")]
    walks = {manner.walker: manner_key(manner) for manner in manners}
    for person in (each for each in group.people if WALKERS[each.walker].name in walks):
        own = agents[looks.person[agents] == person.number]
        looks.manner[own] = walks[WALKERS[person.walker].name]
    return by_key


def _share_of(manners: list[Manner], character: int, characters: int) -> list[Manner]:
    """Return a character's share of manners that weigh the same, so that it needs few clips."""
    count = max(-(-len(manners) // characters), FEWEST_MANNERS)
    if count >= len(manners) or len({manner.weight for manner in manners}) > 1:
        return manners
    return [manners[(character * count + each) % len(manners)] for each in range(count)]


def _matcher_of(cuts: tuple[Cut, ...]) -> "Matcher":
    from ...core.library.matching import Matcher  # loads numba, which registering must not

    if cuts not in store.matchers:
        if len(store.matchers) >= MOST_MATCHERS:
            store.matchers.clear()
        store.matchers[cuts] = Matcher(cuts)
    return store.matchers[cuts]


def _add_loops(performer: Performer, manner: Manner, fit: Fit) -> Gaits:
    """Add a manner's loops to a performer's clips, and return the gaits that they make."""
    clips: dict[Any, Clip] = performer.clips
    roles, motion = {}, performer.motion
    for role, loop in manner.loops.items():
        if role not in clips:  # the simulation has never let it run
            continue
        roles[role] = name = LOOP_ROLE + loop.name
        if name not in clips:
            clips[name] = fit(loop.poses, loop.seconds, True)
        if _VARIANTS.get(role) in clips:
            roles[_VARIANTS[role]] = name
        if stride := loop.stride * size_of(performer):
            figures: dict[str, Any] = {
                f"{role}_stride": stride,
                f"{role}_speed": stride / loop.seconds,
            }
            motion = replace(motion, **figures)
    if not roles:
        return Gaits(motion, performer.fade_lifts)
    own = {role: clips[roles.get(role, role)] for role in ROLES if role in clips}
    return Gaits(motion, fade_lifts(own, lambda poses: sole_heights(performer, poses)), roles)


def _add_changes(
    group: CharacterGroup,
    recording: Recording,
    stints: Mapping[int, Sequence[Stint]],
    scripts: dict[int, Script],
    fit: Fit,
) -> Generator[None, None, None]:
    """Add the loops of states to a group's performer, and their times to its agents' scripts."""
    clips: dict[Any, Clip] = group.performer.clips
    known: dict[int, GaitChange] = {}  # by the key of the manner
    for agent in (each for each in group.agents.tolist() if each in stints):
        script = scripts.setdefault(int(recording.agent_id[agent]), Script())
        for start, end, manner in stints[agent]:
            if (key := manner_key(manner)) not in known:
                gaits = _add_loops(group.performer, manner, fit)
                # Its own loops get second names, as the agent's manner may take their places.
                own: dict[str, str] = {
                    x: f"{LOOP_ROLE}Own {x.title()}" for x in ROLES if x in clips
                }
                clips |= {name: clips[x] for x, name in own.items() if x not in gaits.roles}
                roles = {role: gaits.roles.get(role, name) for role, name in own.items()}
                known[key] = GaitChange(start, end, roles, gaits.motion)
                yield
            script.gaits.append(known[key]._replace(start=start, end=end))


def _add_clips(
    performer: Performer, segments: list[Segment], fit: Fit
) -> Generator[None, None, None]:
    """Add the clips of segments to a performer's, and yield after each."""
    clips: dict[Any, Clip] = performer.clips
    for clip in (segment.clip for segment in segments):
        if role_of(clip) not in clips:
            clips[role_of(clip)] = fit(clip.poses, clip.seconds, clip.is_loop)
            yield
