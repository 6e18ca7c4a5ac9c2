"""Which agents are ever in the shot. The others are not baked."""

from dataclasses import replace

import numpy as np

from ...core.data.recording import Recording
from ...core.data.samples import blocks_of, release

_BY_AGENT = ("agent_id", "population", "character", "variation", "in_flock")
_BY_FRAME = (
    *("position", "heading", "pitch", "bank", "active"),
    *("gait_phase", "move_weight", "run_weight"),
)


def in_shot(recording: Recording) -> np.ndarray:
    """(agents,) False for those who leave in the pre-roll, or have not entered by the end."""
    seen = np.zeros(len(recording.agent_id), bool)
    for frames in blocks_of(recording.active):
        seen |= recording.active[frames].any(axis=0)
    return seen


def narrowed(recording: Recording, kept: np.ndarray) -> Recording:
    """Of only some agents, who keep their ids."""
    if kept.all():
        return recording
    arrays = {name: getattr(recording, name)[kept] for name in _BY_AGENT}
    arrays |= {name: _columns(getattr(recording, name), kept) for name in _BY_FRAME}
    return replace(recording, **arrays)


def release_frames(recording: Recording) -> None:
    """Give back the memory that reading a recording from its files has taken."""
    release(*(getattr(recording, name) for name in _BY_FRAME))


def _columns(array: np.ndarray, kept: np.ndarray) -> np.ndarray:
    agents = np.flatnonzero(kept)
    return np.concatenate([array[frames, agents] for frames in blocks_of(array)])
