"""Computes how the preview's figures stand as they sit, get up, follow cues and fall."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...api import Recording
from ...core.actions.kinds import SEATED, action_of
from ...core.maths.rotations import matrix_of
from ...core.maths.signals import ease
from ...core.recording.excerpts import columns_of
from ...core.recording.falls import RISE_SECONDS
from ...core.runtime.ticks import TICK

CHANGE = 0.8  # s that getting up takes


class _Table(NamedTuple):
    """Holds each agent's resting height, and the spans of time in which acts change it."""

    resting: np.ndarray  # (agents,) heights
    agents: np.ndarray  # (reactions,) columns
    spans: np.ndarray  # (3, reactions) the start, the end and the height


class Fallen(NamedTuple):
    """Holds where one fallen agent's pelvis is on a frame."""

    place: np.ndarray  # (3,) in world space
    axes: np.ndarray  # (3, 3) its front, left and top, as columns
    share: float  # which falls from 1 to 0 as the agent gets up


_tables: WeakKeyDictionary[Recording, _Table] = WeakKeyDictionary()


def stances_at(recording: Recording, frame: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each agent's height as a share of standing, and how far it is into a cue."""
    if recording not in _tables:
        _tables[recording] = _table_of(recording)
    resting, agents, (start, end, height) = _tables[recording]
    heights, busy, now = resting.copy(), np.zeros(len(resting)), frame / recording.fps
    on = (start < now) & (now < end)
    share = busy[agents[on]] = ease(np.minimum(now - start[on], end[on] - now) / CHANGE)
    heights[agents[on]] += share * (height[on] - resting[agents[on]])
    return heights, busy


def fallen_at(recording: Recording, frame: int) -> dict[int, Fallen]:
    """Return, by id, the agents who are falling, lying or getting up as ragdolls."""
    fallen = {}
    for fall in recording.falls:
        tick, last = round((frame / recording.fps - fall.start) / TICK), len(fall.places) - 1
        risen = (tick - last) * TICK / RISE_SECONDS if fall.rises_from >= 0 else 0.0
        if fall.kind == "fall" and tick >= 0 and risen < 1:
            tick, share = min(tick, last), 1 - float(ease(np.array(risen)))
            fallen[fall.agent] = Fallen(fall.places[tick], matrix_of(fall.turns[tick, 0]), share)
    return fallen


def _table_of(recording: Recording) -> _Table:
    ids = recording.agent_id
    seated = np.isin(ids, [act.agent for act in recording.acts if action_of(act).is_resting])
    heights = ((x, action_of(x).heights.get(x.clip, action_of(x).height)) for x in recording.acts)
    acts = [(act, height) for act, height in heights if height]
    spans = np.reshape([(x.start, x.end, height) for x, height in acts], (-1, 3)).T
    return _Table(np.where(seated, SEATED, 1.0), columns_of(ids, [x.agent for x, _ in acts]), spans)
