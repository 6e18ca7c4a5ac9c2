"""Makes a recording longer at either end, and keeps each frame that it has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..maths.rotations import unit
from ..maths.signals import ease, padded
from ..recording.acts import STATE, Act
from ..recording.excerpts import AFTERMATH, BY_AGENT, BY_FRAME, columns_of, excerpt, spliced
from ..recording.recording import IDS_PER_POPULATION, Recording
from ..recording.rides import CHANNELS, Ride
from ..recording.windows import records_from, trimmed
from ..runtime.ticks import TICK
from ..scenario.frozen import Frozen
from ..scenario.kinds import Kind, kind_of
from ..scenario.numbering import frame_count
from ..scenario.scenario import Scenario
from .rerouting import free_from
from .timing import resampled

Simulate = Callable[[Scenario], Recording]

NEAR = 0.1  # m within which a new path joins a kept one
NEAR_BEFORE = 0.5  # m, likewise before the start, where no simulation can be made to arrive
JOINING = 1.0  # s in which a gap closes, and as many more for each meter of it
_ENDLESS = ("watch", "death", STATE)
_POSTURES = ("sit", "lean", "guard", STATE)  # acts that last, with no timing of their own


def lengthened(kept: Recording, lead: int, scenario: Scenario, simulate: Simulate) -> Recording:
    """Return `kept` with the later frames of a scenario, which starts at its sample `lead`.

    Most agents take the same paths again. Those who do not, such as planners who now see farther
    ahead, are carried along the kept ones, and simulated from where those end.
    """
    own, frames = trimmed(kept, lead, len(kept.active) - lead), frame_count(scenario)
    new, carried = simulate(scenario), np.zeros(len(own.agent_id), bool)
    may_carry = np.isfinite(release_times(own, scenario)) | ~own.active[-1]
    may_carry &= own.active.any(axis=0) & ~own.in_flock
    for is_last_try in (False, True):
        strays = may_carry & ~carried & (_gaps(own, new, len(own.active) - 1, -1) > NEAR)
        if not strays.any():
            break
        carried = may_carry if is_last_try else strays  # the others had to go round them
        motion = excerpt(own, own.agent_id[carried])
        frozen = Frozen(motion=widened(motion, 0, frames), until=release_times(motion, scenario))
        new = simulate(replace(scenario, frozen=combined([scenario.frozen, frozen])))
    return overlaid(widened(new, lead, lead + frames), kept, 0, lead)


def led_in(kept: Recording, more: int, new: Recording | None, lead: int) -> Recording:
    """Return `kept` with so many frames before it. It starts at the sample `lead` of `new`.

    Agents whom `new` does not bring to where they start wait near there, and then set out.
    """
    frames = more + len(kept.active)
    whole = widened(kept, more, frames)
    if new is not None:
        arrive = kept.agent_id[_gaps(kept, new, lead, 0) < NEAR_BEFORE]
        new = widened(trimmed(new, 0, lead + 2), more - lead, frames)
        rides = {ride.name: ride for ride in new.rides}
        whole = spliced(whole, excerpt(new, arrive))
        whole = replace(whole, rides=[_leading(x, rides.get(x.name), more) for x in whole.rides])
    whole = overlaid(whole, kept, more)
    records = _postures_from_start(kept, more, frames)
    acts = [x for x in whole.acts if x.end <= more / kept.fps and x.kind != "watch"]
    acts += records.pop("acts")
    return replace(whole, acts=sorted(acts, key=lambda act: act.start), **records)


def release_times(motion: Recording, scenario: Scenario) -> np.ndarray:
    """Return (agents,) the seconds from which each can walk on by itself, or else infinity."""
    roaming = (x for x in scenario.populations if kind_of(x) not in (Kind.AUDIENCE, Kind.MEASURED))
    counts = {each.key: each.count for each in roaming}
    keys, numbers = np.divmod(motion.agent_id, IDS_PER_POPULATION)
    has_goals = numbers < [counts.get(key, 0) for key in keys.tolist()]
    times = free_from(motion, (len(motion.active) - 1) / motion.fps - TICK)
    has_goals &= ~np.isin(motion.agent_id, [x.agent for x in motion.acts if x.kind == "death"])
    return np.where(has_goals & motion.active[-1], times, np.inf)


def combined(parts: Sequence[Frozen | None]) -> Frozen | None:
    """Return the frozen agents of several parts. Of two with one id, the later one counts."""
    whole = None
    for part in filter(None, parts):
        motion = spliced(whole.motion, part.motion) if whole else part.motion
        until = np.full(len(motion.agent_id), np.inf)
        for each in filter(None, (whole, part)):
            until[columns_of(motion.agent_id, each.motion.agent_id)] = each.ends
        resumes = bool(np.isfinite(until).any())
        whole = Frozen(motion=motion, until=until if resumes else None, resumes=resumes)
    return whole


def widened(recording: Recording, before: int, frames: int) -> Recording:
    """Return a recording of so many frames, `before` of which come before its own."""
    after, fps = frames - before - len(recording.active), recording.fps
    if not (before or after):
        return recording
    rides = [widened_ride(ride, before, after) for ride in recording.rides]
    bare = replace(recording, acts=[], falls=[], throws=[])
    whole = resampled(bare, (np.arange(frames) - before) / fps, fps)
    records, end = _postures_from_start(recording, before, frames), (frames - after - 1) / fps
    records["acts"] = [
        replace(x, end=x.end + after / fps) if x.kind in _ENDLESS and x.end >= end else x
        for x in records["acts"]
    ]
    return replace(whole, rides=rides, **records)


def overlaid(whole: Recording, kept: Recording, first: int, origin: int = 0) -> Recording:
    """Return `whole` with the frames of `kept` from its sample `first`, and no jump at their ends.

    `whole` was simulated from its sample `origin`. Only the agents of `kept` change.
    """
    found, fps = columns_of(whole.agent_id, kept.agent_id), whole.fps
    own, columns, last = found >= 0, found[found >= 0], first + len(kept.active) - 1
    arrays: dict[str, Any] = {name: getattr(whole, name).copy() for name in BY_AGENT + BY_FRAME}
    for name in set(BY_AGENT) - {"population", "character"}:
        arrays[name][columns] = getattr(kept, name)[own]
    for name in BY_FRAME:
        arrays[name][first : last + 1, columns] = getattr(kept, name)[:, own]
    for edge, outside in (
        (first, np.arange(first)),
        (last, np.arange(last + 1, len(whole.active))),
    ):
        gaps = {
            name: arrays[name][edge, columns] - getattr(whole, name)[edge, columns]
            for name in BY_FRAME
            if name != "active"
        }
        shares = _shares(outside - edge, fps, np.linalg.norm(gaps["position"], axis=-1))
        for name, gap in gaps.items():
            # Whole turns, and the steps that were taken, stay.
            stays = {"gait_phase": gap, "heading": np.rint(gap / np.pi / 2) * np.pi * 2}.get(
                name, 0
            )
            fading = (gap - stays) * (shares[..., None] if name == "position" else shares)
            arrays[name][np.ix_(outside, columns)] += (stays + fading).astype(gap.dtype)
        has_left = kept.active.any(axis=0)[own] & ~arrays["active"][edge, columns]
        arrays["active"][np.ix_(outside, columns[has_left])] = False
    for name in ("move_weight", "run_weight"):
        arrays[name].clip(0, 1, out=arrays[name])
    known = {ride.name: ride for ride in kept.rides}
    rides = [_overlaid_ride(x, known.get(x.name), first, fps) for x in whole.rides]
    records = _joined_records(whole, kept, first, origin)
    return replace(whole, rides=rides, **arrays, **records)


def _gaps(kept: Recording, new: Recording, sample: int, own: int) -> np.ndarray:
    """Return the meters from each agent of `kept` at `own` to its place in `new` at `sample`."""
    columns = columns_of(new.agent_id, kept.agent_id)
    gaps = np.linalg.norm(new.position[sample, columns] - kept.position[own], axis=1)
    here, there = kept.active[own], new.active[sample, columns]
    return np.where((columns < 0) | (here != there), np.inf, gaps * here)


def _shares(frames: np.ndarray, fps: float, meters: np.ndarray) -> np.ndarray:
    """Return (frames, gaps) how much of each gap is left, so many frames from where it opened."""
    return ease(1 - np.abs(frames)[:, None] / (fps * JOINING * (1 + meters)))


def _postures_from_start(recording: Recording, before: int, frames: int) -> dict[str, Any]:
    """Return the records with frames before them, through which the first postures are held."""
    records, since = records_from(recording, -before, frames), before / recording.fps
    acts = []
    for act in records["acts"]:
        is_held, earlier = 0 < act.start <= since, min(act.start - since, -AFTERMATH)
        if is_held and act.kind == "watch":  # as a second act, so that its clip keeps its time
            acts += [replace(act, start=earlier, end=act.start), act]
        else:
            acts.append(replace(act, start=earlier) if is_held and act.kind in _POSTURES else act)
    return records | {"acts": sorted(acts, key=lambda act: act.start)}


def _joined_records(whole: Recording, kept: Recording, first: int, origin: int) -> dict[str, Any]:
    """Return the records of `kept`, and those of `whole` that start or go on outside it."""
    own, ids = records_from(kept, -first, len(whole.active)), set(kept.agent_id.tolist())
    start, end = first / whole.fps, (first + len(kept.active) - 1) / whole.fps

    def key(act: Act) -> tuple[object, ...]:
        return act.agent, act.kind, act.clip, round(max(act.start, origin / whole.fps), 3)

    def is_outside(agent: int, since: float, until: float) -> bool:
        return agent not in ids or until > end + 1e-6 or until < start or since > end

    olds = set(map(key, own["acts"]))
    news = {key(x): x for x in whole.acts if is_outside(x.agent, x.start, x.end)}
    acts = [
        replace(x, end=news[key(x)].end) if key(x) in news and x.end > end - TICK else x
        for x in own["acts"]
    ]
    acts += [x for x in whole.acts if key(x) in news and key(x) not in olds]
    records: dict[str, Any] = {"acts": sorted(acts, key=lambda act: act.start)}
    for name in ("falls", "throws"):  # one that was under way is whole only in the longer run
        both = {(x.agent, round(x.start, 3)): x for x in own[name]}
        for each in getattr(whole, name):
            known = each.agent, round(each.start, 3)
            if known in both or each.agent not in ids or each.start > end - TICK:
                both[known] = each
        records[name] = sorted(both.values(), key=lambda each: each.start)
    events = own["report"].events + [
        x
        for x in whole.report.events
        if not start <= x.time <= end + 1e-4 or (x.agents[0] not in ids if x.agents else False)
    ]
    events += [x for x in whole.report.events if not x.agents and x not in events]
    return records | {"report": replace(whole.report, events=sorted(events, key=lambda x: x.time))}


def widened_ride(ride: Ride, before: int, after: int) -> Ride:
    """Return a ride that goes straight on beyond its ends."""
    arrays: dict[str, Any] = {
        name: padded(getattr(ride, name), before, after, name in ("position", "spin"))
        for name in (*CHANNELS, "shown")
    }
    return replace(ride, **arrays)


def _leading(straight: Ride, simulated: Ride | None, sample: int) -> Ride:
    """Return the simulated ride if it is where the other one is at a sample, or else that one."""
    if simulated is None:
        return straight
    gap = np.linalg.norm(simulated.position[sample] - straight.position[sample])
    return simulated if gap < NEAR_BEFORE else straight


def _overlaid_ride(whole: Ride, kept: Ride | None, first: int, fps: float) -> Ride:
    if kept is None:
        return whole
    frames, last = np.arange(len(whole.shown)), first + len(kept.shown) - 1
    inside = frames.clip(first, last)
    meters = np.linalg.norm(kept.position - whole.position[first : last + 1], axis=1)[[0, -1]]
    shares = _shares(frames - inside, fps, meters)
    share = np.where(frames < first, shares[:, 0], shares[:, 1])[:, None]
    arrays: dict[str, Any] = {"shown": whole.shown.copy()}
    for name in CHANNELS:
        values, own = getattr(whole, name), getattr(kept, name)[inside - first]
        if name == "rotation":
            values = values * np.where((values[inside] * own).sum(axis=1) < 0, -1, 1)[:, None]
        arrays[name] = values + (own - values[inside]) * (1 if name == "spin" else share)
    arrays["rotation"] = unit(arrays["rotation"])
    for name, values in arrays.items():
        values[first : last + 1] = getattr(kept, name)
    return replace(whole, **arrays)
