"""Places companions around their middle, and turns their rank into a file where it is narrow."""

import numpy as np

from ..maths.rotations import wrapped
from ..maths.signals import smoothed
from .lines import flat, least_around, raised
from .routing import Router

ANGLES = 36  # by which a rank may be turned
INTERVAL = 0.25  # s between two choices of an angle
CLOSEST = 0.46  # m between two companions
SPARE = 0.12  # m more than it must that the outermost keeps from walls
# The costs of one choice: for a file, a meter of closing up, and a meter in a wall.
IN_FILE, CLOSED_UP, BLOCKED = 4.0, 12.0, 200.0
WHEELING = 0.5  # m/s around the middle, which costs 1


def placed(
    router: Router, middle: np.ndarray, wanted: np.ndarray, freedom: np.ndarray, fps: float
) -> np.ndarray:
    """Return (frames, members, 3) places that are clear of obstacles and of each other.

    `wanted` holds each member's complex offset from the middle, and `freedom` (frames, 1) how far
    the members may depart from it, from 0 to 1.
    """
    frames = np.arange(len(middle))
    samples = np.linspace(0, frames[-1], int(frames[-1] / fps / INTERVAL) + 2).astype(int)
    tightest = np.minimum(CLOSEST / np.maximum(_gaps(wanted).min(axis=(1, 2)), 1e-3), 1)
    rejoins = bool(freedom[-1, 0] < 0.5)
    turns, scales = _choices(router, middle[samples], wanted[samples], tightest[samples], rejoins)
    turn = smoothed(np.interp(frames, samples, turns), 0.3 * fps)[:, None]
    turn -= (1 - freedom) * wrapped(turn)
    scale = np.maximum(np.interp(frames, samples, least_around(scales, 2)), tightest)
    scale = 1 - freedom * (1 - smoothed(scale, 0.4 * fps)[:, None])
    places = middle[:, None] + raised(wanted * scale * np.exp(1j * turn))
    for width in (0.4, 0.3, 0.3, 0.2, 0.2, 0.2):  # s; a straight file does not fit around a corner
        places += raised(smoothed(_pushes(router, places), width * fps) * freedom)
    return places


def _gaps(places: np.ndarray) -> np.ndarray:
    """Return (frames, members, members) distances, which are large from a member to itself."""
    return np.asarray(np.abs(places[:, :, None] - places[:, None]) + 1e3 * np.eye(places.shape[1]))


def _choices(
    router: Router,
    middle: np.ndarray,
    wanted: np.ndarray,
    tightest: np.ndarray,
    rejoins: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the angle by which to turn the rank at each sample, and the scale at which it fits."""
    step, radii = 2 * np.pi / ANGLES, np.maximum(np.abs(wanted), 1e-3)
    angles, reaches = step * np.arange(ANGLES), radii.max(axis=1)
    rays = zip(middle, (reaches[:, None] + SPARE) * np.exp(1j * angles), strict=True)
    around = np.array([[abs(x) * router.clear(at, x) for x in ways] for at, ways in rays])
    rows = np.arange(len(middle))
    bearings = np.round(np.angle(wanted) / step).astype(int)[:, None] + np.arange(ANGLES)[:, None]
    room = around[rows[:, None, None], bearings % ANGLES]  # (samples, angles, members)
    costs = IN_FILE * (1 - np.cos(angles)) + CLOSED_UP * (radii[:, None] - room).clip(0).max(axis=2)
    costs += BLOCKED * ((radii * tightest[:, None])[:, None] - room).clip(0).sum(axis=2)
    costs[0, 1:] = np.inf
    if rejoins:
        costs[-1, 1:] = np.inf
    wheels = np.angle((wanted[1:] * wanted[:-1].conj()).sum(axis=1))
    changes = wrapped(angles[:, None] - angles) + wheels[:, None, None]
    chosen = _cheapest(costs, (changes * reaches[1:, None, None] / INTERVAL / WHEELING) ** 2)
    return np.unwrap(angles[chosen]), (room[rows, chosen] / radii).min(axis=1).clip(0, 1)


def _cheapest(costs: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """Return the cheapest run of (samples, choices), where `changes[i, to, from]` costs more."""
    total, origins = costs[0], []
    for cost, change in zip(costs[1:], changes, strict=True):
        origins.append((total + change).argmin(axis=1))
        total = cost + (total + change).min(axis=1)
    chosen = [total.argmin()]
    for origin in reversed(origins):
        chosen.append(origin[chosen[-1]])
    return np.array(chosen[::-1])


def _pushes(router: Router, places: np.ndarray) -> np.ndarray:
    """Return the complex shifts that take members out of obstacles and out of each other."""
    near, regions = router.places(places.reshape(-1, 3), 1.0)
    own = flat(places)
    out = np.where(regions >= 0, flat(near) - own.ravel(), 0).reshape(own.shape)
    gaps = np.maximum(_gaps(own), 1e-3)
    apart = (own[:, :, None] - own[:, None]) / gaps * (CLOSEST - gaps).clip(0) / 2
    return np.asarray(1.5 * out + apart.sum(axis=2))
