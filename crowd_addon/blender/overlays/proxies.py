"""The figures that stand for agents in the preview, as arrays."""

import colorsys
from typing import NamedTuple

import numpy as np

from ...api import Recording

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


class Proxies(NamedTuple):
    origin: np.ndarray  # (3,) the points are float32, which is coarse far from the world's origin
    points: np.ndarray  # (points, 3) meters from that
    colors: np.ndarray  # (points, 4)
    triangles: np.ndarray | None  # (triangles, 3); with none, each two points are a line


def color_of(population: int) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb((0.07 + 0.382 * population) % 1, 0.75, 0.85)


def proxies_of(recording: Recording, sizes: np.ndarray, frame: int) -> Proxies | None:
    """`sizes` has each population's radius and height. Outside the shot, its ends are held."""
    frame = min(max(frame, 0), len(recording.active) - 1)
    shown = np.flatnonzero(recording.active[frame])
    if not len(shown):
        return None
    corners = np.arange(len(_PAWN)) if len(shown) <= MOST_FIGURES else np.array(_STROKE)
    population, flies = recording.population[shown], recording.in_flock[shown].astype(int)
    shapes = np.stack([_PAWN * sizes[:, None, [0, 0, 1]], _DART * sizes[:, None, :1]], axis=1)
    ahead, left, up = shapes[:, :, corners].astype("f4")[population, flies].transpose(2, 0, 1)
    if flies.any():
        ahead, up = _turned(ahead, up, recording.pitch[frame, shown, None])
    x, y = _turned(ahead, left, recording.heading[frame, shown, None])
    places = recording.position[frame, shown]
    points = np.stack([x, y, up], axis=2) + (places - places[0]).astype("f4")[:, None]
    palette = np.ones((len(sizes), len(corners), 4), "f4")
    hues = np.array([color_of(number) for number in range(len(sizes))])
    palette[..., :3] = np.minimum(hues[:, None] * _SHADES[corners, None], 1)
    triangles = None
    if len(corners) == len(_PAWN):
        firsts = np.arange(len(shown))[:, None, None] * len(corners)
        triangles = (firsts + _TRIANGLES).reshape(-1, 3).astype(np.int32)
    return Proxies(places[0], points.reshape(-1, 3), palette[population].reshape(-1, 4), triangles)


def _turned(x: np.ndarray, y: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.cos(angle), np.sin(angle)
    return x * cos - y * sin, x * sin + y * cos
