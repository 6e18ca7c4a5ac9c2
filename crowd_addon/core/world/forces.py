"""Evaluates the force fields, for walkers, ragdolls and flocks alike."""

import numpy as np

from ..maths.rotations import cross, norm
from ..runtime.model import VORTEX, WIND, Forces

CALM_EYE = 1.0  # m round a center within which a force fades, so that nobody spins there


def flow_at(
    forces: Forces, tick: int, points: np.ndarray, level: bool = False, only: int | None = None
) -> np.ndarray:
    """Return the (points, 3) velocity of all fields together, or `only` of a kind, in m/s.

    With `level`, a vortex or a radial field acts along the ground with its whole strength.
    """
    flow = np.zeros(points.shape)
    for index in np.flatnonzero(forces.samples[tick, :, 6]).tolist():
        sample, kind = forces.samples[tick, index], forces.kind[index]
        if only not in (None, kind):
            continue
        offset, way = points - sample[:3], sample[3:6]
        if kind != WIND:
            way = (cross(way, offset) if kind == VORTEX else offset) * (1, 1, not level)
            way = way / np.maximum(norm(way), CALM_EYE)[:, None]
        distance, (falloff, nearest, farthest) = norm(offset), forces.fade[index]
        # Fading over the last meter keeps agents at the rim from twitching in and out.
        strength = sample[6] * np.clip(farthest - distance, 0, 1)
        flow += way * (strength / (1 + np.maximum(distance - nearest, 0)) ** falloff)[:, None]
    return flow
