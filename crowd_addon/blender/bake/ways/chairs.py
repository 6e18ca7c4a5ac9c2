"""Times how a chair that is tucked under its table slides out for those who sit on it."""

import numpy as np

from .... import api
from ....core.maths.signals import ease
from ....core.scenario.numbering import is_over

STEPPING, SLIDING = 2.0, 0.8  # s in which an agent steps in or out, and in which the chair moves


def pulled_out(chair: api.SmartObject, recording: api.Recording) -> np.ndarray:
    """Return (frames,) how far out a chair is, from 0 to 1. `chair` is where it is sat on."""
    seconds, sits = np.arange(len(recording.active)) / recording.fps, []
    if acts := [act for act in recording.acts if act.kind == "sit"]:
        points = np.array([act.point for act in acts])
        is_level = np.abs((points - chair.position)[:, 2] - chair.seat_height) < 0.5
        sits = [acts[at] for at in np.flatnonzero(is_over(chair, points) & is_level)]
    away = [np.maximum(act.start - seconds, seconds - act.end) for act in sits]
    return ease(1 - (np.min([seconds + np.inf, *away], axis=0) - STEPPING) / SLIDING)
