"""Smooths and resamples evenly sampled signals, with time along the first axis."""

import math

import numpy as np

from .deferred import doubles, inlined, kernel, routine


def smoothed(values: np.ndarray, width: float) -> np.ndarray:
    """Return a signal smoothed by a Gaussian of `width` samples.

    A steady slope stays as it is, at the ends too.
    """
    if values.dtype.kind == "c":
        return smoothed(values.real, width) + 1j * smoothed(values.imag, width)
    result = np.empty(values.shape)
    if result.size:
        rows = doubles(values).reshape(len(values), -1)
        _smooth(rows, float(width), result.reshape(rows.shape))
    return result


@kernel
def _smooth(rows: np.ndarray, width: float, out: np.ndarray) -> None:
    smooth_into(rows, width, out)


@inlined
def smooth_into(values: np.ndarray, width: float, out: np.ndarray) -> None:
    """Do what `smoothed` does, from a kernel."""
    reach = min(int(3 * width), len(values) - 1)
    _convolve(values.reshape(values.size), len(values), reach, width, 1.0, out.reshape(out.size))


@inlined
def smooth_level_into(values: np.ndarray, width: float, out: np.ndarray) -> None:
    """Smooth a signal that stays level beyond its ends, from a kernel."""
    flat = values.reshape(values.size)
    _convolve(flat, len(values), int(3 * width), width, 0.0, out.reshape(out.size))


@routine
def _convolve(
    values: np.ndarray, rows: int, reach: int, width: float, mirror: float, out: np.ndarray
) -> None:
    """Smooth rows of values. With a `mirror` of 1, they go on mirrored through their ends."""
    size, columns, total = len(values), len(values) // rows, 1.0
    for at in range(size):
        out[at] = values[at]
    for away in range(1, reach + 1):
        weight, step = math.exp(-0.5 * (away / width) ** 2), min(away * columns, size)
        total, later, later_out = total + 2 * weight, values[step:], out[step:]
        for at in range(len(later)):
            later_out[at] += weight * values[at]
        for at in range(len(later)):
            out[at] += weight * later[at]
        for row in range(min(away, rows)):
            near, far = row * columns, min(away - row, rows - 1) * columns
            for first in range(columns):
                last = size - columns + first
                out[first + near] += weight * (
                    values[first] + mirror * (values[first] - values[first + far])
                )
                out[last - near] += weight * (
                    values[last] + mirror * (values[last] - values[last - far])
                )
    for at in range(size):
        out[at] /= total


def upper_envelope(values: np.ndarray, width: float) -> np.ndarray:
    """Return a smooth curve that is nowhere below the values, and on them where they are level."""
    result = np.empty(len(values))
    _envelop(doubles(values), float(width), np.empty(len(values)), result)
    return result


@kernel
def _envelop(values: np.ndarray, width: float, highest: np.ndarray, out: np.ndarray) -> None:
    envelop_into(values, width, highest, out)


@routine
def envelop_into(values: np.ndarray, width: float, highest: np.ndarray, out: np.ndarray) -> None:
    """Do what `upper_envelope` does, from a kernel. `out` may be `values`; `highest` is room."""
    size, reach = len(values), max(round(width), 1)
    for at in range(size):
        top = values[at]
        for other in values[max(at - reach, 0) : at + reach + 1]:
            top = other if other > top else top
        highest[at] = top
    for at in range(size):
        out[at] = highest[at]
    for away in range(1, reach + 1):
        weight = math.cos(math.pi * away / (2 * reach + 2)) ** 2 / (reach + 1)  # a Hann window
        for at in range(size):  # by differences, so that a level stretch stays exact
            beside = highest[max(at - away, 0)] + highest[min(at + away, size - 1)]
            out[at] += weight * (beside - 2 * highest[at])


@inlined
def slope_at(values: np.ndarray, sample: int) -> float:
    """Return what `slope` does, at one sample of a row of numbers."""
    before, after = max(sample - 1, 0), min(sample + 1, len(values) - 1)
    return (values[after] - values[before]) / max(after - before, 1)


@inlined
def value_at(values: np.ndarray, at: float) -> float:
    """Return what `interpolated` does, at one place in a row of numbers."""
    place = min(at, len(values) - 1.0) if at > 0 else 0.0
    before = values[int(place)]
    return before + (place - int(place)) * (values[math.ceil(place)] - before)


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


def extrapolated(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return the samples with these whole numbers. Beyond the ends, the last step repeats."""
    inside = at.clip(0, len(values) - 1)
    found, beyond = np.array(values[inside]), np.flatnonzero(at != inside)
    if len(beyond) and len(values) > 1:
        edge = np.minimum(inside[beyond], len(values) - 2)
        steps = values[edge + 1] - values[edge]
        found[beyond] += (steps.T * (at - inside)[beyond]).T.astype(found.dtype)
    return found


def padded(values: np.ndarray, before: int, after: int, moves: bool = True) -> np.ndarray:
    """Return samples with more at their ends, which go on as they were if `moves`, or else stay."""
    at = np.arange(-before, len(values) + after)
    return extrapolated(values, at) if moves else values[at.clip(0, len(values) - 1)]
