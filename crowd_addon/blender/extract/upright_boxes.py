"""Fits upright boxes round meshes."""

from math import pi

import numpy as np
from mathutils.geometry import box_fit_2d


def box_of(triangles: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the tightest upright box: its longer side's heading, its base's middle, its size."""
    origin = triangles[0, 0]
    points = np.unique((triangles - origin).reshape(-1, 3).round(5), axis=0)
    fitted = -float(box_fit_2d(points[:, :2].tolist()))
    for heading in (fitted, fitted + pi / 2):
        axes = axes_along(heading)
        low, high = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
        if high[0] - low[0] >= high[1] - low[1]:
            break
    return heading, origin + np.r_[(low + high)[:2] / 2, low[2]] @ axes, high - low


def axes_along(heading: float) -> np.ndarray:
    """Return (3, 3) rows: along a heading, to its left, and up."""
    cos, sin = np.cos(heading), np.sin(heading)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
