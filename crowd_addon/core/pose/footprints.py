"""Fitting footprints to the ground: tilted on a slope, and moved onto one tread of a stair."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Ground = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""For points (..., 3) and a rise (...): the highest floor within that of each z, else that z."""

POINTS = 9  # along a foot
SHIFTS = 7  # places to try, each an eighth of a foot farther, forward and back
MARGIN = 1.12  # of the sole's length, so that a toe does not touch the riser
UNEVEN = 0.015  # m off a plane past which there is an edge under the foot


class Footprints(NamedTuple):
    center: np.ndarray  # (prints, 3)
    tilt: np.ndarray  # (prints, 3) turns


def fit_footprints(
    ground: Ground, center: np.ndarray, ahead: np.ndarray, length: float, size: float
) -> Footprints:
    """`center` is at the height of the body's own floor, and `ahead` is level."""
    spacing = length * MARGIN / (POINTS - 1)
    along = (np.arange(POINTS + 2 * SHIFTS) - SHIFTS - POINTS // 2) * spacing
    rise = np.broadcast_to(0.35 * size + np.abs(along), (len(center), len(along)))
    heights = ground(center[:, None] + ahead[:, None] * along[:, None], rise)
    windows = np.lib.stride_tricks.sliding_window_view(heights, POINTS, axis=1)
    own = along[SHIFTS : SHIFTS + POINTS]
    grade = windows @ own / (own @ own)
    residual = windows - grade[..., None] * own
    even = np.ptp(residual, axis=2) < UNEVEN * size
    top = np.where(even, residual.max(axis=2), windows.max(axis=2))
    unsupported = np.where(even, 0, (windows < top[..., None] - UNEVEN * size).mean(axis=2))
    shifts = np.arange(-SHIFTS, SHIFTS + 1)
    best = (unsupported + 0.05 * np.abs(shifts)).argmin(axis=1)
    prints = np.arange(len(center))
    fitted = center + ahead * (shifts[best] * spacing)[:, None]
    fitted[:, 2] = top[prints, best]
    left = np.c_[-ahead[:, 1], ahead[:, 0], ahead[:, 2]]
    width = 0.2 * length
    sides = ground(
        fitted[:, None] + left[:, None] * [[width], [-width]],
        np.full((len(center), 2), 1.2 * width),
    )
    is_plane = np.abs(sides.mean(axis=1) - fitted[:, 2]) < UNEVEN * size
    bank = np.where(is_plane, (sides[:, 0] - sides[:, 1]) / (2 * width), 0)
    pitch = np.where(even, grade, 0)[prints, best]
    return Footprints(fitted, ahead * np.arctan(bank)[:, None] - left * np.arctan(pitch)[:, None])
