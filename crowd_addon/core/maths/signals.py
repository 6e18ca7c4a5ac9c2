"""Smooths and resamples evenly sampled signals, with time along the first axis."""

import math

import numpy as np

from .deferred import doubles, kernel


def smoothed(values: np.ndarray, width: float) -> np.ndarray:
    """Return a signal smoothed by a Gaussian of `width` samples.

    A steady slope stays as it is, at the ends too.
    """
    reach = min(int(3 * width), len(values) - 1)
    if reach < 1:
        return values.astype(float)
    if values.dtype.kind == "c":
        return smoothed(values.real, width) + 1j * smoothed(values.imag, width)
    result, columns = np.empty(values.shape), values.size // len(values)
    padded = np.empty(values.size + 2 * reach * columns)
    _smooth(doubles(values).ravel(), columns, reach, float(width), padded, result.ravel())
    return result


@kernel
def _smooth(
    values: np.ndarray, columns: int, reach: int, width: float, padded: np.ndarray, out: np.ndarray
) -> None:
    """Smooth rows of `columns` values, which are mirrored through the first and the last."""
    size, margin = len(values), reach * columns
    for at in range(size):
        padded[margin + at] = out[at] = values[at]
    total = 1.0
    for away in range(1, reach + 1):
        step = away * columns
        for first in range(columns):
            last = size - columns + first
            padded[margin + first - step] = 2 * values[first] - values[first + step]
            padded[margin + last + step] = 2 * values[last] - values[last - step]
        weight = math.exp(-0.5 * (away / width) ** 2)
        total += 2 * weight
        before, after = padded[margin - step :], padded[margin + step :]
        for at in range(size):
            out[at] += weight * (before[at] + after[at])
    for at in range(size):
        out[at] /= total


def upper_envelope(values: np.ndarray, width: float) -> np.ndarray:
    """Return a smooth curve that is nowhere below the values, and on them where they are level."""
    reach, result = max(round(width), 1), np.empty(len(values))
    _envelop(doubles(values), reach, np.empty(len(values) + 2 * reach), result)
    return result


@kernel
def _envelop(values: np.ndarray, reach: int, highest: np.ndarray, out: np.ndarray) -> None:
    """Take the highest value within `reach` of each, and smooth those by a Hann window."""
    size = len(values)
    for at in range(len(highest)):
        highest[at] = values[min(max(at - reach, 0), size - 1)]
    for at in range(size):
        out[at] = values[at]
    for shift in range(2 * reach + 1):
        others = highest[shift:]
        for at in range(size):
            out[at] = others[at] if others[at] > out[at] else out[at]
    for at in range(len(highest)):
        highest[at] = out[min(max(at - reach, 0), size - 1)]
    for shift in range(2 * reach + 1):
        weight = math.sin(math.pi * (shift + 1) / (2 * reach + 2)) ** 2 / (reach + 1)
        others, own = highest[shift:], highest[reach:]
        for at in range(size):  # by differences, so that a level stretch stays exact
            out[at] += weight * (others[at] - own[at])


def slope(values: np.ndarray) -> np.ndarray:
    """Return a signal's change per sample."""
    change = np.zeros(values.shape, np.result_type(values, 1.0))
    if len(values) > 1:
        change[1:-1] = (values[2:] - values[:-2]) / 2
        change[0], change[-1] = values[1] - values[0], values[-1] - values[-2]
    return change


def interpolated(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Interpolate a signal linearly at fractional samples, and hold it beyond its ends.

    It is exact at whole samples.
    """
    if values.dtype.kind == "c":
        return interpolated(values.real, at) + 1j * interpolated(values.imag, at)
    rows = np.ascontiguousarray(values) if values.dtype == np.float32 else doubles(values)
    result = np.empty((len(at), *values.shape[1:]), rows.dtype)
    if result.size:
        _interpolate(rows.reshape(len(rows), -1), doubles(at), result.reshape(len(at), -1))
    return result


@kernel
def _interpolate(rows: np.ndarray, at: np.ndarray, out: np.ndarray) -> None:
    for sample in range(len(at)):
        place = min(at[sample], len(rows) - 1.0) if at[sample] > 0 else 0.0
        before, after = rows[int(place)], rows[math.ceil(place)]
        share = place - int(place)
        for column in range(len(before)):
            out[sample, column] = before[column] + share * (after[column] - before[column])


def runs(flags: np.ndarray) -> np.ndarray:
    """Return (runs, 2) the first and the end index of each stretch that is true."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def ease(part: np.ndarray) -> np.ndarray:
    """Return the smoothstep of values, which are clipped to between 0 and 1."""
    part = np.minimum(np.maximum(part, 0), 1)
    return part * part * (3 - 2 * part)
