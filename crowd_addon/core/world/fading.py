"""How a force field weakens with distance: the same for walkers, ragdolls and flocks."""

import numpy as np


def faded(
    strength: float, distance: np.ndarray, falloff: float, nearest: float, farthest: float
) -> np.ndarray:
    # Fading over the last metre keeps agents at the rim from twitching in and out.
    left = np.clip(farthest - distance, 0, 1) * strength
    left /= (1 + np.maximum(distance - nearest, 0)) ** falloff
    return left
