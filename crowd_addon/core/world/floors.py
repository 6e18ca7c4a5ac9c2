"""Finds the height of a surface under a point."""

import numpy as np

from ..scenario.geometry import Mesh


class Floor:
    """Holds the triangles of a surface, for a few rays."""

    def __init__(self, meshes: list[Mesh]) -> None:
        self._triangles = np.concatenate([np.empty((0, 3, 3)), *(m.triangles for m in meshes)])
        self._low, self._high = self._triangles.min(axis=1), self._triangles.max(axis=1)

    def under(self, point: np.ndarray) -> float | None:
        """Return the height of the nearest surface under a point, or None."""
        heights = self.levels(point)
        below = heights[heights < point[2] + 0.01]
        return float(below.max()) if len(below) else None

    def levels(self, point: np.ndarray) -> np.ndarray:
        """Return the heights of all surfaces over and under a point."""
        near = ((self._low[:, :2] <= point[:2]) & (point[:2] <= self._high[:, :2])).all(axis=1)
        corners = self._triangles[near] - point
        b, c = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
        weights = b[..., 0] * c[..., 1] - b[..., 1] * c[..., 0]
        areas = weights.sum(axis=1)
        inside = (weights * areas[:, None] >= 0).all(axis=1) & (np.abs(areas) > 1e-12)
        heights = (weights * corners[..., 2]).sum(axis=1)[inside] / areas[inside]
        return np.asarray(heights + point[2])
