"""Measures polylines of (points, 3) as seen from above."""

import numpy as np

SPACING = 0.1  # m between the points of a line that is walked
BENT = 2.0  # m of a line that are bent to start it in a direction
FIT = 0.12  # m from a path, within which the curve that shows it stays


def flat(points: np.ndarray) -> np.ndarray:
    """Return places as complex numbers."""
    return np.asarray(points[..., 0] + 1j * points[..., 1], complex)


def raised(places: np.ndarray | complex, heights: np.ndarray | float = 0.0) -> np.ndarray:
    """Return complex places as points."""
    return np.stack(np.broadcast_arrays(np.real(places), np.imag(places), heights), axis=-1)


def marks_of(line: np.ndarray) -> np.ndarray:
    """Return how far along a line each of its points is."""
    return np.r_[0, np.cumsum(np.abs(np.diff(flat(line))))]


def along(line: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Return the points at these distances along a line."""
    own = marks_of(line)
    return np.stack([np.interp(marks, own, axis) for axis in line.T], axis=-1)


def evenly(line: np.ndarray, spacing: float = SPACING) -> np.ndarray:
    """Return a line with its points at equal distances, which are at most `spacing`."""
    length = marks_of(line)[-1]
    return along(line, np.linspace(0, length, int(length / spacing) + 2))


def ways_of(line: np.ndarray) -> np.ndarray:
    """Return the direction at each point, as a complex number of length 1."""
    return np.exp(1j * np.angle(np.gradient(flat(line))))


def setting_out(line: np.ndarray, heading: float) -> np.ndarray:
    """Return a line whose first stretch is bent, so that it starts in a direction."""
    marks, first = marks_of(line), ways_of(line)[0]
    if abs(np.angle(np.exp(1j * heading) / first)) > 1 or marks[-1] < 0.5:
        return line
    left = np.maximum(1 - marks / min(BENT, marks[-1] / 2), 0)
    return line + raised((np.exp(1j * heading) - first) * marks * left**3)


def gaps_to(line: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Return each point's distance from a place. Another floor counts as far away."""
    rise = np.maximum(np.abs(line[:, 2] - point[2]) - 1, 0)
    return np.asarray(np.abs(flat(line) - flat(point)) + 5 * rise)


def first_nearest(line: np.ndarray, point: np.ndarray) -> int:
    """Return the index nearest to a place, on the first pass that comes about that near."""
    gaps = gaps_to(line, point)
    close = gaps <= gaps.min() + 0.3
    first = int(close.argmax())
    end = first + int(np.r_[close[first:], False].argmin())
    return first + int(gaps[first:end].argmin())


def least_around(values: np.ndarray, reach: int) -> np.ndarray:
    """Return the least of each value and its neighbors, so many to either side."""
    padded = np.pad(values, reach, mode="edge")
    return np.asarray(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1).min(axis=1))


def handles_of(knots: np.ndarray) -> np.ndarray:
    """Return (knots, 2, 3) the handles before and after each knot of a smooth Bézier curve."""
    chords = np.diff(knots, axis=0)
    lengths = np.maximum(np.linalg.norm(chords, axis=1, keepdims=True), 1e-9)
    ways, sides = np.r_[chords[:1], chords, chords[-1:]], np.r_[lengths[:1], lengths, lengths[-1:]]
    ways = ways[:-1] / sides[:-1] + ways[1:] / sides[1:]
    ways /= np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-9)
    return np.stack([knots - ways * sides[:-1] / 3, knots + ways * sides[1:] / 3], axis=1)


def knots_of(line: np.ndarray, tolerance: float) -> np.ndarray:
    """Return few points of a line, whose curve by `handles_of` stays this near to it."""
    line = evenly(line)
    chosen = np.unique(np.linspace(0, len(line) - 1, 4).astype(int)).tolist()
    while True:
        knots, worst = line[chosen], (tolerance, -1)
        handles = handles_of(knots)
        for at in range(len(knots) - 1):
            stretch = line[chosen[at] : chosen[at + 1]]
            t = np.linspace(0, 1, min(3 * len(stretch), 600) + 1)[:, None]
            curve = (1 - t) ** 3 * knots[at] + t**3 * knots[at + 1]
            curve += 3 * t * (1 - t) * ((1 - t) * handles[at, 1] + t * handles[at + 1, 0])
            gaps = np.abs(flat(stretch)[:, None] - flat(curve)).min(axis=1)
            worst = max(worst, (float(gaps.max()), chosen[at] + int(gaps.argmax())))
        if worst[1] < 0:
            return knots
        chosen = sorted([*chosen, worst[1]])
