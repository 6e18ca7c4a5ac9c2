"""Finds the part of a model that the scene's camera looks at."""

from typing import Any

import numpy as np
from bpy.types import Scene

from ...access.arrays import tree_of
from ...access.units import keyed_range, meters_per_unit
from ...extract.transforms import placements_of
from .names import means
from .parts import Model, areas_of

_WINDOW = 150.0  # across, of the part of a large model that is populated
_OCCLUDERS = 50_000  # the largest triangles, which may hide people
_CHEST = 1.2


class View:
    """Holds the scene's camera at the first frame, in the model's space."""

    def __init__(self, scene: Scene, model: Model) -> None:
        camera: Any = scene.camera
        frames = np.array(keyed_range(scene)[:1])
        matrix = placements_of(scene, [camera], frames)[camera].matrices[0]
        self._model, self.eye = model, model.from_world(matrix[:3, 3])
        self._axes = (matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)).T @ model.axes.T
        self._kind = camera.data.type
        corners = np.array(camera.data.view_frame(scene=scene))
        scale = meters_per_unit(scene) if self._kind == "ORTHO" else -1 / corners[:, 2:]
        self._frame = corners[:, :2] * scale

    def focus(self) -> np.ndarray:
        """Return the middle of the ground that it shows, of which the nearer part counts."""
        ahead = -self._axes[2]
        distance = max(self.eye[2], 0) / max(-ahead[2], 1e-3)
        return np.asarray(self.eye + ahead * min(distance, max(_WINDOW / 3, 3 * self.eye[2])))

    def sees(self, points: np.ndarray) -> np.ndarray:
        """Flag the points on the floor where someone would be in the picture."""
        chests = points + np.array([0, 0, _CHEST])
        own = (chests - self.eye) @ self._axes.T
        depth = np.maximum(-own[:, 2:], 1e-6)
        flat = own[:, :2] / (1 if self._kind == "ORTHO" else depth)
        is_seen = ((flat > self._frame.min(axis=0)) & (flat < self._frame.max(axis=0))).all(axis=1)
        is_seen = is_seen & (own[:, 2] < 0) | (self._kind == "PANO")
        model = self._model
        is_clear = [means((x or member).name, "glass") for member, x in model.parts]
        solid = model.triangles[~np.array(is_clear)[model.part]]
        tree = tree_of(solid[np.argsort(-areas_of(solid), kind="stable")[:_OCCLUDERS]])
        backs = depth * self._axes[2] if self._kind == "ORTHO" else self.eye - chests
        for index in np.flatnonzero(is_seen):
            length = np.linalg.norm(backs[index])
            is_seen[index] = tree.ray_cast(chests[index], backs[index], length)[0] is None
        return np.asarray(is_seen)


def window_of(model: Model, view: View | None) -> np.ndarray:
    """Return (2, 2) the corners of the part of a model that is looked into."""
    low, high = model.triangles.min(axis=(0, 1))[:2], model.triangles.max(axis=(0, 1))[:2]
    focus = view.focus()[:2] if view else np.zeros(2)
    # The model's origin is amid its detail. A camera far from that was never aimed at it.
    detail = np.percentile(model.triangles[:, 0, :2], (5, 95), axis=0)
    if (focus < detail[0] - _WINDOW / 2).any() or (focus > detail[1] + _WINDOW / 2).any():
        focus = np.zeros(2)
    start = np.maximum(np.minimum(focus - _WINDOW / 2, high - _WINDOW), low)
    return np.array([start, np.minimum(start + _WINDOW, high)])
