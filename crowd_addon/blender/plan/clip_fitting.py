"""Fits clips to the acts in a recording, and warns of acts that a character cannot play."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from ... import api
from ...core.actions.ground_contact import outermost
from ...core.actions.kinds import ACTIONS, action_of, write_act
from ...core.actions.riding import add_riding
from ...core.actions.scripts import Role, ScriptWriter
from ...core.actions.seated_gestures import add_seated_gestures
from ...core.actions.throws import add_throw
from ...core.animation.script import Script, Tumble
from ...core.animation.style import Style
from ...core.recording.acts import LOOKED_AT, Act
from ...core.scenario.audience import look_subject
from ..characters.clips.actions import NOT_NUMBERS, action_clip_of
from ..characters.clips.skills import (
    actions_named,
    is_humanoid,
    playable_names,
    rig_of,
    skills_of,
    source_of,
)
from ..characters.performer import Performer
from .shot import Shot

LISTED = 12  # clips that a warning names
SLICE = 1000  # seated agents whose gestures are added at a time


class Acting(NamedTuple):
    """Holds the agents' scripts, and the clips that those call for."""

    parts: dict[Performer, dict[str, Role]]  # by role
    scripts: dict[int, Script]  # by id


def fit_clips(
    shot: Shot,
    recording: api.Recording,
    sizes: np.ndarray,
    subjects: Mapping[str, api.Track] | None = None,
) -> Generator[None, None, Acting]:
    """Fit a clip to each act, and return the agents' scripts. Yields between steps.

    `subjects` are what edits make agents look at.
    """
    is_ridden = any(performer.mounting for cast in shot.casts for performer in cast)
    if not (recording.acts or recording.falls or is_ridden):
        return Acting({}, {})
    scenario, casts = shot.scenario, shot.casts
    performers, acts = _performers(recording, casts), _acts_of(recording, casts)
    skills = {}
    for performer in dict.fromkeys(performers):
        names = dict.fromkeys(x.clip for x in acts[performer] if action_of(x).plays_named_clip)
        kinds = {act.kind for act in acts[performer]}
        skills[performer] = skills_of(performer, names, kinds, recording.fps)
        yield
    for cast, variety in zip(casts, shot.varieties, strict=True):
        for performer, repertoire in zip(cast, variety.repertoires, strict=True):
            if performer in skills:
                skills[performer].fight_moves.update(repertoire.fight_moves)
    writer = ScriptWriter(
        recording,
        [skills[performer] for performer in performers],
        sizes.tolist(),
        dict(subjects or {})
        | {each.name: _looked_at(each) for each in scenario.objects}
        | {look_subject(each.name): each.look_at for each in scenario.populations if each.look_at},
    )
    throws = {throw.agent: throw for throw in recording.throws}
    riders = [agent for agent, performer in enumerate(performers) if performer.mounting]
    for count, agent in enumerate(riders):
        add_riding(writer, agent, throws.get(int(recording.agent_id[agent])))
        if count % SLICE == 0:
            yield
    for act in sorted(recording.acts, key=lambda act: action_of(act).layer):
        write_act(writer, act)
        if action_of(act).clips:  # it may have had clips fitted
            yield
    yield from _gesture_on_seats(writer, shot)
    for agent in riders:
        if throw := throws.get(int(recording.agent_id[agent])):
            add_throw(writer, agent, throw)
    by_id = dict(zip(recording.agent_id.tolist(), performers, strict=True))
    skins = {x: outermost(skills[x].skin) for x in {by_id[fall.agent] for fall in recording.falls}}
    for fall in recording.falls:
        performer = by_id[fall.agent]
        rise = performer.rises[fall.rises_from] if performer.rises else None
        writer.scripts[fall.agent].tumbles.append(Tumble(fall, rise, skins[performer]))
    parts = {performer: writer.roles[own] for performer, own in skills.items()}
    return Acting(parts, dict(writer.scripts))


def _gesture_on_seats(writer: ScriptWriter, shot: Shot) -> Iterator[None]:
    """Add each population's gestures to the scripts of its seated agents. Yields between steps."""
    recording = writer.recording
    sits = np.isin(recording.agent_id, [x for x, own in writer.scripts.items() if own.seats])
    for population, variety in enumerate(shot.varieties):
        for character, (clips, gestures, *_) in enumerate(variety.repertoires):
            own = sits & (recording.population == population) & (recording.character == character)
            agents = np.flatnonzero(own & bool(gestures and variety.gesture_rate))
            style = Style(0.0, gestures, variety.gesture_rate)
            played = [clips[gesture.role] for gesture in gestures]
            for first in range(0, len(agents), SLICE):
                add_seated_gestures(writer, agents[first : first + SLICE], style, played)
                yield


def riders_of(recording: api.Recording, casts: list[list[Performer]]) -> np.ndarray:
    """Flag the agents who stand on a board."""
    if not any(performer.maneuver_clips for cast in casts for performer in cast):
        return np.zeros(len(recording.agent_id), bool)
    ids = [
        act.agent
        for performer, acts in _acts_of(recording, casts).items()
        for act in acts
        if action_of(act).is_planned
        and act.clip in performer.maneuver_clips
        and performer.maneuver_clips[act.clip].rest
    ]
    return np.isin(recording.agent_id, ids)


def unplayable(recording: api.Recording, casts: list[list[Performer]]) -> list[api.Notice]:
    """Return warnings for the acts that the characters cannot play."""
    if not recording.acts:
        return []
    notices = []
    for performer, acts in _acts_of(recording, casts).items():
        asked: dict[tuple[str, str], list[Act]] = defaultdict(list)
        for act in acts:
            asked[("clip", act.clip) if action_of(act).plays_named_clip else (act.kind, "")].append(
                act
            )
        for (kind, name), own in asked.items():
            if message := _why_not(performer, kind, name):
                agents, time = sorted({act.agent for act in own}), max(own[0].start, 0.0)
                notices.append(api.Notice("clip" if name else "character", message, agents, time))
    return notices + _out_of_reach(recording, casts)


def _out_of_reach(recording: api.Recording, casts: list[list[Performer]]) -> list[api.Notice]:
    """Return a warning if some partners of a paired action stand too far apart to touch."""
    performers, ids = _performers(recording, casts), recording.agent_id.tolist()
    indices, missed = {each: index for index, each in enumerate(ids)}, []
    paired = [(act, pairing) for act in recording.acts if (pairing := action_of(act).pairing)]
    pairs = {(act.agent, act.other) for act, _ in paired}
    for act, pairing in paired:
        if pairing.can_reach and (act.other, act.agent) in pairs:  # an edit may have hidden one
            pair = [indices[act.agent], indices[act.other]]
            one, other = (performers[index] for index in pair)
            frame = np.clip(round(act.end * recording.fps) - 2, 0, len(recording.active) - 1)
            apart = float(np.linalg.norm(np.subtract(*recording.position[frame, pair])))
            bodies = [(x.skeleton, x.anatomy, x.clips["idle"]) for x in (one, other)]
            if is_humanoid(one) and is_humanoid(other) and not pairing.can_reach(bodies, apart):
                missed.append(act)
    if not missed:
        return []
    message = (
        "Some friends stand too far apart for their hands to meet. "
        "Set Headroom to 0, and give very small characters a population of their own"
    )
    agents = sorted({act.agent for act in missed})
    return [api.Notice("character", message, agents, max(missed[0].start, 0.0))]


def _why_not(performer: Performer, kind: str, name: str) -> str:
    """Say why a performer cannot play an act or clip, or return an empty text if it can."""
    who = performer.motion.name
    if ACTIONS[kind].clips and not is_humanoid(performer):
        return (
            f"'{who}' cannot {ACTIONS[kind].verb} without two arms, two legs and a spine, so its "
            "agents only stand there. If it has them, pick their bones under Characters"
        )
    if ACTIONS[kind].plays_named_clip and source_of(performer, name) is None:
        names = playable_names(performer)
        names = list(dict.fromkeys([*get_close_matches(name, names), *names]))
        listed = ", ".join(f"'{each}'" for each in names[:LISTED]) or "none"
        listed += f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
        cure = "import the clip for its rig" if performer.source else "add a character that has it"
        if performer.source and (misfits := actions_named(name)):
            is_own = (rig := rig_of(performer)) and action_clip_of(misfits[0], rig)
            cure += f": '{misfits[0].name}' {NOT_NUMBERS if is_own else 'is for other bones'}"
        return (
            f"'{who}' has no clip '{name}', so its agents go on without it. It has {listed}. "
            f"Correct the name, or {cure}"
        )
    return ""


def _performers(recording: api.Recording, casts: list[list[Performer]]) -> list[Performer]:
    """Return the performer of each agent in a recording."""
    roles = zip(recording.population.tolist(), recording.character.tolist(), strict=True)
    return [casts[population][character] for population, character in roles]


def _acts_of(recording: api.Recording, casts: list[list[Performer]]) -> dict[Performer, list[Act]]:
    """Return a recording's acts, grouped by the performer that plays them."""
    by_id = dict(zip(recording.agent_id.tolist(), _performers(recording, casts), strict=True))
    acts = defaultdict(list)
    for act in recording.acts:
        acts[by_id[act.agent]].append(act)
    return acts


def _looked_at(thing: api.SmartObject) -> api.Track:
    """Return the track of the point on a smart object that agents look at."""
    track = thing.track or api.Track(times=np.zeros(1), positions=np.array([thing.position]))
    top = np.array([0, 0, LOOKED_AT * thing.size[2]])
    return api.Track(times=track.times, positions=track.positions + top)
