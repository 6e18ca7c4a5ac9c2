"""Lists the gestures and acts of a whole crowd of instances in one table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...io.frame_arrays import release
from ...maths.signals import ease
from ..gestures import END, FADE, timetable
from ..script import Cue, Script
from ..sitting import depth_in_seat
from ..style import Gesture, Style
from ..traits import RandomTraits
from .catalog import Catalog, GaitBlend, Overlay

_EVER = 1e6  # s, longer than any shot
_KNOTS = 4  # the most times that a row has
_ASTRAY = 0.005  # of a clip, by which its time may differ from the cue's
_GIVING_WAY = 0.3  # s beyond the kept frames, in which their acts give way
_GAITS = "idle", "walk", "run"
_ROW = np.dtype(
    [
        *(("agent", int), ("role", int), ("start", float), ("end", float), ("fades", float, 2)),
        *(("times", float, _KNOTS), ("loops", float, _KNOTS)),
        ("span", float, 2),  # in which it counts: a cue with many times takes several rows
        ("seat", float, 2),  # the start and end of a sit that it meets
        ("yields_to_steps", bool),
        ("yields_to_runs", bool),
        ("tops_up", bool),  # the same clip plays on the whole body below
        ("strides", float),  # in which a walker plays it once; 0 if it keeps its own time
        ("gait", int),  # the index in _GAITS of the mount's gait that it plays in time with, or 0
    ]
)


def scripted(scripts: Mapping[int, Script], roles: Mapping[str, int]) -> np.ndarray:
    """Return the table's rows for the cues of acts. `scripts` is by column of the gait."""
    rows = []
    for agent, script in scripts.items():
        whole = {(cue.start, cue.end) for cue in script.cues if cue.yields_to_steps}
        for cue in script.cues:
            seats = [s[:2] for s in script.seats if s.start < cue.end and cue.start < s.end]
            seat = seats[0] if seats else (1e9, 1e9)
            tops_up = cue.bones is not None and (cue.start, cue.end) in whole
            role = roles[cue.role]
            for piece in _pieces(cue):
                timing = cue.start, cue.end, cue.fades, *piece, seat
                rows.append((agent, role, *timing, cue.yields_to_steps, False, tops_up, 0, 0))
    return np.array(rows, _ROW)


def around_kept(rows: np.ndarray, kept: np.ndarray, start: float, end: float) -> np.ndarray:
    """Return the rows of `kept` from `start` to `end`, over which `rows` fade in beyond those."""
    before, after = rows[rows["start"] < start], rows[rows["end"] > end]
    for own, is_cut, name, side, time in (
        (before, before["end"] > start, "end", 1, start),
        (after, after["start"] < end, "start", 0, end),
    ):
        own[name][is_cut], own["fades"][is_cut, side] = time, _GIVING_WAY
        own["span"][is_cut, side] = np.clip(time, *own["span"][is_cut].T)
    kept["span"] = kept["span"].clip(start - _GIVING_WAY, end + _GIVING_WAY)
    return np.concatenate([kept, before, after])


def ridden(scripts: Mapping[int, Script], catalog: Catalog, idle_phase: np.ndarray) -> np.ndarray:
    """Return the table's rows for riding. `scripts` and `idle_phase` are by column of the gait."""
    rows, times = [], (0, _EVER, _EVER, _EVER)
    for agent, riding in ((x, own.riding) for x, own in scripts.items() if own.riding):
        span = -1, min(riding.ends, _EVER)
        for gait, role in ((x, riding.roles[y]) for x, y in enumerate(_GAITS) if y in riding.roles):
            clip = catalog.clips[role]
            loops = float(idle_phase[agent]) + np.divide(times, max(clip.seconds, 1e-3))
            timing = *span, (0, 0), times, [clip.strike] * _KNOTS if gait else loops, span
            strides = clip.cycles / riding.size * bool(gait)
            flags = False, False, False
            rows.append((agent, catalog.roles[role], *timing, (1e9, 1e9), *flags, strides, gait))
    return np.array(rows, _ROW)


def _pieces(cue: Cue) -> Iterator[tuple[Any, Any, tuple[float, float]]]:
    """Yield the times, loops and span of each of a cue's rows."""
    if (spare := _KNOTS - len(cue.times)) >= 0:  # most are, and an audience has very many
        padded = [(*each, *each[-1:] * spare) for each in (cue.times, cue.loops)]
        yield padded[0], padded[1], (cue.start, cue.end)
        return
    times, loops, kept = np.array(cue.times), np.array(cue.loops), np.array([0, len(cue.times) - 1])
    while True:
        astray = np.abs(np.interp(times, times[kept], loops[kept]) - loops)
        if astray.max() <= _ASTRAY:
            break
        kept = np.union1d(kept, astray.argmax())
    for first in range(0, len(kept) - 1, _KNOTS - 1):
        own = kept.take(first + np.arange(_KNOTS), mode="clip")
        since = max(times[own[0]], cue.start) if first else cue.start
        until = min(times[own[-1]], cue.end) if own[-1] < kept[-1] else cue.end
        yield times[own], loops[own], (since, until)


def gestured(
    style: Style,
    catalog: Catalog,
    traits: RandomTraits,
    agents: np.ndarray,
    move_weight: np.ndarray,
    fps: float,
    ends: Sequence[int] = (),
) -> np.ndarray:
    """Return the table's rows for gestures.

    `agents` are columns of the recording, whose `move_weight` this is. `ends` are the last samples
    of shorter shots, beyond which a gesture that started in them does not look.
    """
    rows = [np.empty(0, _ROW)]
    if not style.gestures or style.gesture_rate <= 0:
        return rows[0]
    clips = [catalog.clips[gesture.role] for gesture in style.gestures]
    walk, last = catalog.clips["walk"], len(move_weight) - 1
    for chosen, start, length, once, loops, entry in timetable(
        style, clips, traits, agents, last + 1, fps
    ):
        own = np.zeros(len(agents), _ROW)
        own["agent"], own["fades"], own["yields_to_runs"] = np.arange(len(agents)), FADE, True
        own["role"] = np.array([catalog.roles[each.role] for each in style.gestures])[chosen]
        own["start"], own["end"] = start, (end := start + length)
        own["span"] = np.c_[start, end]
        own["times"][:, 0] = start + FADE * ~loops
        own["times"][:, 1:] = (end - FADE * ~loops)[:, None]
        own["loops"][:, 0] = np.where(loops, entry, 1 - END)
        own["loops"][:, 1:] = np.where(loops, entry + length / once, END)[:, None]
        # In time with the steps, a loop needs a pose for each of them, and not for each pair.
        known = np.r_[ends, last][np.searchsorted(ends, start * fps)]
        frames = np.clip(np.rint(np.stack([start, end]) * fps), 0, known).astype(int)
        walks = (move_weight[frames, agents] > 0.5).all(axis=0)
        release(move_weight)
        own["strides"] = np.maximum(np.rint(once * walk.cycles / walk.seconds), 1) * (loops & walks)
        rows.append(own[(end > 0) & (start * fps < last)])
    return np.concatenate(rows)


def held(holds: Mapping[Gesture, list[int]], catalog: Catalog) -> np.ndarray:
    """Return the table's rows for holding props. `holds` has the columns of the gait for each."""
    rows = [np.empty(0, _ROW)]
    for hold, agents in holds.items():
        own, seconds = np.zeros(len(agents), _ROW), max(catalog.clips[hold.role].seconds, 1e-3)
        own["agent"], own["role"], own["span"] = agents, catalog.roles[hold.role], (-1, _EVER)
        own["start"], own["end"], own["times"][:, 1:] = -1, _EVER, _EVER
        own["loops"][:, 1:], own["strides"] = _EVER / seconds, max(round(seconds), 1)
        rows.append(own)
    return np.concatenate(rows)


def overlays_of(rows: np.ndarray, gait: GaitBlend) -> list[Overlay]:
    """Return the overlays that rows make in some frames, from the lowest up.

    An agent's later rows cover its earlier ones.
    """
    rows = rows[(rows["span"][:, 1] > gait.seconds[0]) & (rows["span"][:, 0] <= gait.seconds[-1])]
    rows = rows[rows["agent"].argsort(kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(rows["agent"], rows["agent"])
    return [_overlay(rows[rank == each], gait) for each in range(rank.max(initial=-1) + 1)]


def _overlay(rows: np.ndarray, gait: GaitBlend) -> Overlay:
    agents, seconds, fades = rows["agent"], gait.seconds, np.maximum(rows["fades"].T, 1e-6)
    share = ease(
        np.minimum((seconds - rows["start"]) / fades[0], (rows["end"] - seconds) / fades[1])
    )
    share *= (rows["span"][:, 0] <= seconds) & (seconds < rows["span"][:, 1])
    if (rows["yields_to_steps"] | rows["tops_up"]).any():
        seated = depth_in_seat(rows["seat"][:, 0], rows["seat"][:, 1], seconds)
        whole = share * (1 - gait.move[:, agents]) * (1 - seated)
        share = np.where(rows["tops_up"], (share - whole) / np.maximum(1 - whole, 1e-9), share)
        share = np.where(rows["yields_to_steps"], whole, share)
    share *= 1 - gait.run[:, agents] * rows["yields_to_runs"]
    times, loops = rows["times"].T, rows["loops"].T
    played = loops[0] + sum(
        np.clip((seconds - times[k]) / np.maximum(times[k + 1] - times[k], 1e-9), 0, 1)
        * (loops[k + 1] - loops[k])
        for k in range(_KNOTS - 1)
    )
    stepped = gait.phase[:, agents] / np.maximum(rows["strides"], 1)
    played = np.where(rows["strides"] > 0, stepped, played)
    if gait.simulated is not None and (own := rows["gait"] > 0).any():
        riders = agents[own]
        move = gait.move[:, riders]
        run = move * gait.run[:, riders]
        walk = (move - run) / np.maximum(1 - run, 1e-6)
        share[:, own] *= np.where(rows["gait"][own] == _GAITS.index("run"), run, walk)
        played[:, own] = gait.simulated[:, riders] / rows["strides"][own] + loops[0, own]
    return Overlay(agents, rows["role"], played, share)
