"""Computes how tall the preview's figures are as they sit, get up and follow cues."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...api import Recording
from ...core.actions.kinds import SEATED, action_of
from ...core.maths.signals import ease
from ...core.recording.excerpts import columns_of

CHANGE = 0.8  # s that getting up takes


class _Table(NamedTuple):
    """Holds each agent's resting height, and the spans of time in which acts change it."""

    resting: np.ndarray  # (agents,) heights
    agents: np.ndarray  # (reactions,) columns
    spans: np.ndarray  # (3, reactions) the start, the end and the height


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


def _table_of(recording: Recording) -> _Table:
    ids = recording.agent_id
    seated = np.isin(ids, [act.agent for act in recording.acts if action_of(act).is_resting])
    heights = ((x, action_of(x).heights.get(x.clip, action_of(x).height)) for x in recording.acts)
    acts = [(act, height) for act, height in heights if height]
    spans = np.reshape([(x.start, x.end, height) for x, height in acts], (-1, 3)).T
    return _Table(np.where(seated, SEATED, 1.0), columns_of(ids, [x.agent for x, _ in acts]), spans)
