"""Fits footprints to the ground: tilted on a slope, and moved onto one tread of a stair."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel, routine
from ..maths.vectors import put, vec

Ground = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""For points (..., 3) and a rise (...): the highest floor within that of each z, else that z."""

ALONG, ACROSS = 9, 3  # points under a foot
SHIFTS = 7, 2  # places to try each way, as far apart as the points
MARGIN = 0.06  # of the sole's length, all round, so that it does not touch a riser
UNEVEN = 0.05  # of its length off a plane, past which there is an edge under the foot
FAR = 0.45  # of the leg's length: moving a foot that much is as bad as having no support


class Footprints(NamedTuple):
    """Holds the places and tilts of footprints."""

    center: np.ndarray  # (prints, 3)
    tilt: np.ndarray  # (prints, 3) turns


class Outline(NamedTuple):
    """Holds the size of a footprint, in meters."""

    extent: np.ndarray  # (2,) along and across: all that a sole covers as it rolls
    sole: float  # of that length, from the back, what it covers when it is flat


class _Fits(NamedTuple):
    """Holds how well footprints fit at some places. Each array is (prints, places)."""

    height: np.ndarray
    grade: np.ndarray  # and 2, ahead and to the left
    unsupported: np.ndarray  # the share of the footprint, and more if that is all of the sole


def fit_footprints(
    ground: Ground, center: np.ndarray, axes: np.ndarray, outline: Outline, leg: float, step: float
) -> Footprints:
    """Return footprints that lie on the ground, each on one tread.

    `center` is at the height of the body's own floor, which a tread is within `step` of.

    `axes` is (prints, 2, 3), ahead and to the left.
    """
    fits = _fits(ground, center, axes, outline, (0, 0), step)
    fitted, grade = np.hstack([center[:, :2], fits.height]), fits.grade[:, 0]
    astride = np.flatnonzero(fits.unsupported)
    if len(astride):
        fits = _fits(ground, center[astride], axes[astride], outline, SHIFTS, step)
        places = np.indices([2 * count + 1 for count in SHIFTS]).reshape(2, -1).T
        shifts = (places - SHIFTS) * _spacing(outline)
        moves = np.hypot(np.hypot(*shifts.T), (fits.height - center[astride, 2:]) / 2)
        costs = fits.unsupported + (moves / (FAR * leg)) ** 2
        best = np.arange(len(astride)), costs.argmin(axis=1)
        fitted[astride] += (shifts[best[1], None] @ axes[astride])[:, 0]
        fitted[astride, 2], grade[astride] = fits.height[best], fits.grade[best]
    pitch, bank = np.arctan(grade).T[..., None]
    return Footprints(fitted, axes[:, 0] * bank - axes[:, 1] * pitch)


def _fits(
    ground: Ground,
    center: np.ndarray,
    axes: np.ndarray,
    outline: Outline,
    shifts: tuple[int, int],
    step: float,
) -> _Fits:
    """Rate the ground under each footprint, and at as many places each way as `shifts` says."""
    grid, spacing = (len(center), ALONG + 2 * shifts[0], ACROSS + 2 * shifts[1]), _spacing(outline)
    points, rise = np.empty((*grid, 3)), np.empty(grid)
    _lay_grids(doubles(center), doubles(axes), spacing, float(step), points, rise)
    places = len(center), (2 * shifts[0] + 1) * (2 * shifts[1] + 1)
    fits = _Fits(np.empty(places), np.empty((*places, 2)), np.empty(places))
    heel = -float(outline.extent[0]) / 2
    _rate(doubles(ground(points, rise)), spacing, heel, float(outline.sole), fits)
    return fits


def _spacing(outline: Outline) -> np.ndarray:
    """Return the meters between the points under a foot: along it, and across."""
    return (outline.extent + 2 * MARGIN * outline.sole) / (ALONG - 1, ACROSS - 1)


@kernel
def _lay_grids(
    center: np.ndarray,
    axes: np.ndarray,
    spacing: np.ndarray,
    step: float,
    points: np.ndarray,
    rise: np.ndarray,
) -> None:
    """Fill in a grid round each footprint, and how far from each point its floor may be."""
    prints, rows, columns = rise.shape
    for own in range(prints):
        for row in range(rows):
            ahead = vec(axes[own], 0) * ((row - (rows - 1) / 2) * spacing[0])
            for column in range(columns):
                way = ahead + vec(axes[own], 1) * ((column - (columns - 1) / 2) * spacing[1])
                put(points[own, row], column, vec(center, own) + way)
                rise[own, row, column] = step + way.norm()


@kernel
def _rate(floors: np.ndarray, spacing: np.ndarray, heel: float, sole: float, fits: _Fits) -> None:
    """Fill in the fits. A sole lies in the plane under it, or else level on the highest thing."""
    across = floors.shape[2] - ACROSS + 1
    for own in range(len(floors)):
        for place in range(fits.height.shape[1]):
            under = floors[own, place // across :, place % across :]
            ahead, left, low, high, top = _plane_through(under, spacing)
            is_even = high - low < UNEVEN * sole
            fits.height[own, place] = high if is_even else top
            fits.grade[own, place, 0], fits.grade[own, place, 1] = ahead * is_even, left * is_even
            hanging, floats = 0, True
            for row in range(0 if is_even else ALONG):
                for column in range(ACROSS):
                    hanging += under[row, column] < top - UNEVEN * sole
                # What only the margin or the rolling toe is over bears no weight.
                if 0 < (row - ALONG // 2) * spacing[0] - heel < sole:
                    floats &= under[row, ACROSS // 2] < top - UNEVEN * sole
            fits.unsupported[own, place] = 0 if is_even else hanging / (ALONG * ACROSS) + 2 * floats


@routine
def _plane_through(under: np.ndarray, spacing: np.ndarray) -> tuple[float, ...]:
    """Return the two grades of the plane under a foot, the range over it, and the top floor."""
    ahead = left = lengths = widths = 0.0
    for row in range(ALONG):
        for column in range(ACROSS):
            x, y = (row - ALONG // 2) * spacing[0], (column - ACROSS // 2) * spacing[1]
            ahead, left = ahead + under[row, column] * x, left + under[row, column] * y
            lengths, widths = lengths + x * x, widths + y * y
    ahead, left, low, high, top = ahead / lengths, left / widths, math.inf, -math.inf, -math.inf
    for row in range(ALONG):
        for column in range(ACROSS):
            x, y = (row - ALONG // 2) * spacing[0], (column - ACROSS // 2) * spacing[1]
            height = under[row, column] - ahead * x - left * y
            low, high, top = min(low, height), max(high, height), max(top, under[row, column])
    return ahead, left, low, high, top
