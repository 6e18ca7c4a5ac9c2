"""Finds the height of the set's floors under points."""

from collections.abc import Sequence

import numpy as np

from ..maths.deferred import doubles
from ..maths.kernel import kernel
from ..runtime.navmesh import Floors
from ..scenario.geometry import Mesh
from ..world.locate import floor_height
from ..world.navmesh.floors import floors_of, is_level_enough

STEEPEST = np.radians(80)
MARGIN = 2.0  # m round the ground
BUCKET = 0.4, 1.6  # m, from and to
STEP = 0.5  # m up or down, within which a floor is the one that an agent is on
REACHES = (STEP, 1.0, 2.0, 4.0, 16.0, 256.0)  # m in which another is looked for, in turn
EASING = 0.08  # s over which the root rises with a step
_PROBE = 1.234e-4  # m; the ground gives a height back unchanged where it has no floor


class MeshGround:
    """Gives the height of the floor under points, from the ground's triangles."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        triangles = np.concatenate(
            [np.reshape(mesh.triangles, (-1, 3, 3)) for mesh in meshes]
        ).astype(float)
        self._origin = triangles.min(axis=(0, 1)) - MARGIN
        self.lowest = float(triangles[..., 2].min())
        triangles -= self._origin
        self._far = triangles.max(axis=(0, 1))[:2] + MARGIN
        self._floors = floors_of(
            triangles[is_level_enough(triangles, STEEPEST)], BUCKET, self._far, 0.0, 0.0
        )

    def __call__(self, points: np.ndarray, rise: np.ndarray) -> np.ndarray:
        heights = np.empty(points.shape[:-1])
        rise = rise if np.shape(rise) == heights.shape else np.broadcast_to(rise, heights.shape)
        points, rise = doubles(points).reshape(-1, 3), doubles(rise).ravel()
        _drop(self._floors, self._origin, self._far, points, rise, heights.ravel())
        return heights

    def near(self, points: np.ndarray, reaches: Sequence[float]) -> np.ndarray:
        """Return the height of a floor near each point, or NaN."""
        heights = np.full(points.shape[:-1], np.nan)
        for reach in reaches:
            if not (lost := np.isnan(heights)).any():
                break
            probes = points[lost] + (0, 0, _PROBE)
            found = self(probes, np.full(len(probes), reach))
            heights[lost] = np.where(np.abs(found - probes[:, 2]) < 1e-9, np.nan, found)
        return heights


@kernel
def _drop(
    floors: Floors,
    origin: np.ndarray,
    far: np.ndarray,
    points: np.ndarray,
    rise: np.ndarray,
    heights: np.ndarray,
) -> None:
    for index in range(len(points)):
        x = min(max(points[index, 0] - origin[0], 0.0), far[0])
        y = min(max(points[index, 1] - origin[1], 0.0), far[1])
        z = points[index, 2] - origin[2]
        heights[index] = floor_height(floors, x, y, z, rise[index]) + origin[2]
