"""Builds the simple figures that stand for agents in the preview, as arrays."""

import colorsys
from typing import NamedTuple

import numpy as np

from ...api import Recording
from ...core.maths.rotations import matrix_of
from ...core.recording.excerpts import columns_of
from .stances import fallen_at, stances_at

MOST_FIGURES = 20_000  # more are drawn as strokes, which take a sixth of the points

# Ahead, to the left, and up: radii for the first two, and heights for the last.
_PAWN = np.array(
    [
        *(
            (0, 0, 0),
            (0.9, 0, 0.66),
            (0, 1.1, 0.76),
            (-0.5, 0, 0.74),
            (0, -1.1, 0.76),
            (0, 0, 0.82),
        ),
        *((0, 0, 0.8), (0.9, 0, 0.89), (0, 0.5, 0.9), (-0.5, 0, 0.9), (0, -0.5, 0.9), (0, 0, 0.98)),
    ]
)
_PELVIS = 0.52  # of the height
# In radii throughout, of which a swimmer is two long. The second body is the tail.
_DART = 0.48 * np.array(
    [
        *((-1.5, 0, 0), (0.5, 0, -0.6), (0.5, 0.8, 0), (0.5, 0, 0.6), (0.5, -0.8, 0), (2, 0, 0)),
        *((-2, 0, 0), (-2.2, 0, -0.6), (-2, 0.1, 0), (-2.2, 0, 0.6), (-2, -0.1, 0), (-1.2, 0, 0)),
    ]
)
_SHADES = np.array([0.3, 1.0, 0.7, 0.45, 0.7, 0.9, 0.6, 1.3, 0.9, 0.6, 0.9, 1.2])
_BODY = np.array([(tip, 1 + side, 1 + (side + 1) % 4) for tip in (0, 5) for side in range(4)])
_TRIANGLES = np.r_[_BODY, _BODY + 6]
_STROKE = [0, 11]
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


class Proxies(NamedTuple):
    """Holds the points, colors and triangles of the preview's figures."""

    origin: np.ndarray  # (3,) the points are float32, which is coarse far from the world's origin
    points: np.ndarray  # (points, 3) meters from that
    colors: np.ndarray  # (points, 4)
    triangles: np.ndarray | None  # (triangles, 3); with none, each two points are a line


def color_of(population: int) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb((0.07 + 0.382 * population) % 1, 0.75, 0.85)


def proxies_of(recording: Recording, sizes: np.ndarray, frame: int) -> Proxies | None:
    """Return a simple figure for each agent that is present on a frame, or None.

    `sizes` has each population's radius and height. Outside the shot, its ends are held.
    """
    frame = min(max(frame, 0), len(recording.active) - 1)
    shown = np.flatnonzero(recording.active[frame])
    if not len(shown):
        return None
    corners = np.arange(len(_PAWN)) if len(shown) <= MOST_FIGURES else np.array(_STROKE)
    population, flies = recording.population[shown], recording.in_flock[shown].astype(int)
    shapes = np.stack([_PAWN * sizes[:, None, [0, 0, 1]], _DART * sizes[:, None, :1]], axis=1)
    ahead, left, up = shapes[:, :, corners].astype("f4")[population, flies].transpose(2, 0, 1)
    heights, busy = (each[shown, None].astype("f4") for each in stances_at(recording, frame))
    up = up * heights
    if flies.any():
        ahead, up = _turned(ahead, up, recording.pitch[frame, shown, None])
    x, y = _turned(ahead, left, recording.heading[frame, shown, None])
    places = recording.position[frame, shown]
    points = np.stack([x, y, up], axis=2) + (places - places[0]).astype("f4")[:, None]
    fallen = fallen_at(recording, frame)
    rows = columns_of(recording.agent_id[shown], list(fallen)).tolist()
    for row, (place, axes, share) in zip(rows, fallen.values(), strict=True):
        if row >= 0:
            own = (_PAWN[corners] - (0, 0, _PELVIS)) * sizes[population[row], [0, 0, 1]]
            points[row] += share * (own @ axes.T + place - places[0] - points[row])
    palette = np.ones((len(sizes), len(corners), 4), "f4")
    hues = np.array([color_of(number) for number in range(len(sizes))])
    palette[..., :3] = np.minimum(hues[:, None] * _SHADES[corners, None], 1)
    triangles = None
    if len(corners) == len(_PAWN):
        firsts = np.arange(len(shown))[:, None, None] * len(corners)
        triangles = (firsts + _TRIANGLES).reshape(-1, 3).astype(np.int32)
    colors = palette[population]
    if busy.any():  # paler, so that a cue shows from afar
        colors += (1 - colors) * 0.6 * busy[..., None]
    return Proxies(places[0], points.reshape(-1, 3), colors.reshape(-1, 4), triangles)


def with_vehicles(
    proxies: Proxies | None,
    recording: Recording,
    boxes: list[tuple[np.ndarray, np.ndarray]],
    frame: int,
) -> Proxies | None:
    """Return the figures with a box added for each vehicle, brighter in front and on top."""
    if not boxes:
        return proxies
    frame, rides = min(max(frame, 0), len(recording.active) - 1), recording.rides
    nobody = Proxies(rides[0].position[frame], np.empty((0, 3)), np.empty((0, 4)), np.empty((0, 3)))
    origin, points, colors, triangles = proxies or nobody
    # Among strokes, it is the edges of its sides.
    order = np.repeat(_SIDES, 2, axis=1)[:, np.r_[1:8, 0]] if triangles is None else np.arange(8)
    corners = _CORNERS[order.ravel()]
    shades = np.c_[np.outer(0.5 + corners @ [0.2, 0, 0.2], [0.8, 0.9, 1]), np.ones(len(corners))]
    for ride, (center, half) in (x for x in zip(rides, boxes, strict=True) if x[0].shown[frame]):
        if triangles is not None:
            halves = len(points) + np.r_[_SIDES[:, :3], _SIDES[:, [0, 2, 3]]]
            triangles = np.r_[triangles, halves].astype(np.int32)
        own = (center + corners * half) @ matrix_of(ride.rotation[frame]).T
        points, colors = np.r_[points, own + ride.position[frame] - origin], np.r_[colors, shades]
    return Proxies(origin, points.astype("f4"), colors.astype("f4"), triangles)


def _turned(x: np.ndarray, y: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rotate 2D coordinates by an angle."""
    cos, sin = np.cos(angle), np.sin(angle)
    return x * cos - y * sin, x * sin + y * cos
