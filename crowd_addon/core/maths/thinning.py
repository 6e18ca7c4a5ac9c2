"""Picks the samples of signals that linear interpolation needs, to reproduce the rest."""

import math
from itertools import pairwise

import numpy as np

from .deferred import doubles, kernel


def thinned(times: np.ndarray, rows: np.ndarray, tolerances: np.ndarray) -> list[np.ndarray]:
    """Return, for each row of evenly spaced samples, the times and values to keep, interleaved.

    A row keeps both its ends, and no line between two kept samples strays past its tolerance.
    """
    if rows.shape != (len(tolerances), len(times)):
        raise ValueError("Each row needs a tolerance, and a sample for each time")
    points, ends = np.empty(2 * rows.size, np.float32), np.zeros(len(rows) + 1, np.int64)
    _thin(doubles(times), doubles(rows), doubles(tolerances), points, ends)
    bounds = ends.tolist()
    return [points[first:end] for first, end in pairwise(bounds)]


@kernel
def _thin(
    times: np.ndarray,
    rows: np.ndarray,
    tolerances: np.ndarray,
    points: np.ndarray,
    ends: np.ndarray,
) -> None:
    count = 0
    for row in range(len(rows)):
        values, tolerance, kept = rows[row], tolerances[row], 0
        while kept < len(values):
            points[count], points[count + 1], count = times[kept], values[kept], count + 2
            # Each sample narrows the slopes that a line from the kept one may have.
            low, high, first, kept = -math.inf, math.inf, kept, kept + 1
            for sample in range(first + 1, len(values)):
                rise, run = values[sample] - values[first], 1 / (sample - first)
                kept = sample if low <= rise * run <= high else kept
                low, high = max(low, (rise - tolerance) * run), min(high, (rise + tolerance) * run)
                if not low <= high:
                    break
        ends[row + 1] = count
