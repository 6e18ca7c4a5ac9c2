"""Which agents are ever in the shot. The others are not baked."""

from dataclasses import replace

import numpy as np

from ...core.data.recording import Recording

_BY_AGENT = ("agent_id", "population", "character", "variation", "in_flock")
_BY_FRAME = (
    *("position", "heading", "pitch", "bank", "active"),
    *("gait_phase", "move_weight", "run_weight"),
)


def in_shot(recording: Recording) -> np.ndarray:
    """(agents,) False for those who leave in the pre-roll, or have not entered by the end."""
    return np.asarray(recording.active.any(axis=0))


def narrowed(recording: Recording, kept: np.ndarray) -> Recording:
    """Of only some agents, who keep their ids."""
    if kept.all():
        return recording
    arrays = {name: getattr(recording, name)[kept] for name in _BY_AGENT}
    arrays |= {name: getattr(recording, name)[:, kept] for name in _BY_FRAME}
    return replace(recording, **arrays)
