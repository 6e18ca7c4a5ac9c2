"""Takes some agents out of a recording, and splices them into another."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..io.frame_arrays import Samples, blocks_of, release
from .acts import Act
from .recording import Recording, layout_of
from .report import Event, Notice, Report

AFTERMATH = 5.0  # s past the last frame at which an endless act is cut
BY_FRAME = tuple(layout_of(0, 0, 0, has_flocks=True))
BY_AGENT = tuple(
    each.name
    for each in fields(Recording)
    if each.type is np.ndarray and each.name not in (*BY_FRAME, "population_name", "outline")
)


def columns_of(ids: np.ndarray, wanted: Sequence[int] | np.ndarray) -> np.ndarray:
    """Return the index of each wanted id in `ids`, or -1."""
    if not len(ids):
        return np.full(len(wanted), -1)
    order = ids.argsort()
    found = order[np.searchsorted(ids, wanted, sorter=order).clip(max=len(ids) - 1)]
    return np.where(ids[found] == wanted, found, -1)


def narrowed(recording: Recording, kept: np.ndarray) -> Recording:
    """Return a recording with the arrays of only the flagged agents, who keep their ids."""
    if kept.all():
        return recording
    agents = np.flatnonzero(kept)
    arrays = {name: getattr(recording, name)[kept] for name in BY_AGENT}
    for name in BY_FRAME:
        array = getattr(recording, name)
        arrays[name] = np.concatenate([array[frames, agents] for frames in blocks_of(array)])
    return replace(recording, **arrays)


def excerpt(recording: Recording, ids: Iterable[int]) -> Recording:
    """Return a recording of only these agents, with their acts, falls, warnings and events."""
    kept = np.isin(recording.agent_id, list(ids))
    doings = _records_of_agents(
        recording, set(recording.agent_id[kept].tolist()), keeps_general=False
    )
    return replace(narrowed(recording, kept), rides=[], outline=np.empty((0, 2, 3)), **doings)


def spliced(base: Recording, part: Recording, dropped: Iterable[int] = ()) -> Recording:
    """Return `base` with the agents of `part` added, or in place of those with the same ids.

    Both recordings have the same length.
    """
    if not len(base.agent_id):  # spares a copy of what may be large
        alone = replace(
            part, rides=base.rides, outline=base.outline, population_name=base.population_name
        )
        return extended(alone, events=base.report.events, warnings=base.report.warnings)
    stays = ~np.isin(base.agent_id, np.r_[part.agent_id, list(dropped)])
    arrays: dict[str, Any] = {
        name: np.r_[getattr(base, name), getattr(part, name)] for name in BY_AGENT
    }
    order = np.lexsort((arrays["agent_id"], arrays["population"]))
    order = order[np.r_[stays, np.ones(len(part.agent_id), bool)][order]]
    arrays = {name: values[order] for name, values in arrays.items()}
    is_far = np.float64 in (base.position.dtype, part.position.dtype)
    layout = layout_of(len(base.active), len(order), np.inf if is_far else 0, has_flocks=True)
    if not arrays["in_flock"].any():
        layout = {name: row for name, row in layout.items() if name not in ("pitch", "bank")}
    samples = Samples(layout)
    for name in layout:
        ours, theirs = getattr(base, name), getattr(part, name)
        for frames in blocks_of(max(ours, theirs, key=np.size)):
            samples.add(name, np.concatenate([ours[frames], theirs[frames]], 1).take(order, 1))
            release(ours, theirs)
    arrays |= samples.finish()
    own = _records_of_agents(base, set(base.agent_id[stays].tolist()), keeps_general=True)
    warnings = {(x.kind, x.message): x for x in own["report"].warnings}
    for notice in part.report.warnings:  # one that was split between the two is whole again
        known = warnings.get((notice.kind, notice.message), notice)
        agents = sorted({*known.agents, *notice.agents})
        warnings[notice.kind, notice.message] = replace(known, agents=agents)
    events = sorted(own["report"].events + part.report.events, key=lambda event: event.time)
    return replace(
        base,
        acts=sorted(own["acts"] + part.acts, key=lambda act: act.start),
        falls=sorted(own["falls"] + part.falls, key=lambda fall: fall.start),
        throws=sorted(own["throws"] + part.throws, key=lambda throw: throw.start),
        report=Report(len(order), list(warnings.values()), events),
        **arrays,
    )


def extended(
    recording: Recording,
    acts: Iterable[Act] = (),
    events: Iterable[Event] = (),
    warnings: Iterable[Notice] = (),
) -> Recording:
    """Return the recording with those of these acts, events and warnings that fall in the shot."""
    end, report = (len(recording.active) - 1) / recording.fps, recording.report
    shown = [replace(x, end=min(x.end, end + AFTERMATH)) for x in acts if x.end > max(x.start, 0)]
    events = [*report.events, *(each for each in events if 0 <= each.time <= end + 1e-4)]
    report = Report(
        report.agents, [*report.warnings, *warnings], sorted(events, key=lambda each: each.time)
    )
    acts = sorted(recording.acts + shown, key=lambda act: act.start)
    return replace(recording, acts=acts, report=report)


def _records_of_agents(recording: Recording, ids: set[int], keeps_general: bool) -> dict[str, Any]:
    """Return the acts, falls, throws and report of only these agents.

    An event of several agents belongs to the first. A general one names no agent.
    """
    warnings, events = [], []
    for notice in recording.report.warnings:
        agents = [agent for agent in notice.agents if agent in ids]
        if agents or (keeps_general and not notice.agents):
            warnings.append(replace(notice, agents=agents))
    for event in recording.report.events:
        if event.agents[0] in ids if event.agents else keeps_general:
            events.append(event)
    return {
        "acts": [act for act in recording.acts if act.agent in ids],
        "falls": [fall for fall in recording.falls if fall.agent in ids],
        "throws": [throw for throw in recording.throws if throw.agent in ids],
        "report": Report(len(ids), warnings, events),
    }
