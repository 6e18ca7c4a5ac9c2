"""Makes marker meshes in the shape of some part of a model."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ....core.world.floor_plan import CELL
from ...access.units import meters_per_unit
from ..markers import markers_of
from .parts import Model
from .paving import Floors

_TILE = 3  # cells along the side of the squares that an area is made of


def add_area(scene: Scene, floors: Floors, name: str, spots: np.ndarray) -> Any:
    """Add a marker that covers some spots. It leaves out their rim, so it crosses no wall."""
    plan = floors.plan
    # A cell at a ledge overhangs it, and a marker that does also means the floor below.
    is_inner = (plan.beside[spots] >= 0).all(axis=1)
    spots = spots[is_inner] if is_inner.any() else spots
    x, y = np.divmod(plan.cells[spots], plan.shape[1])
    for tile in (_TILE, 1):
        keys = np.c_[x // tile, y // tile, np.round(floors.heights[spots] / 0.4)].astype(int)
        tiles, owner, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        if (is_full := counts == tile**2).sum() >= 4:
            break
    heights = np.full(len(tiles), -np.inf)
    np.maximum.at(heights, owner.ravel(), floors.heights[spots])
    flat = (tiles[is_full, None, :2] + [(0, 0), (1, 0), (1, 1), (0, 1)]) * tile * CELL + plan.corner
    quads = np.dstack([flat, np.repeat(heights[is_full, None].round(2) + 0.02, 4, axis=1)])
    return add_sheet(scene, floors.model, name, _merged(quads))


def _merged(quads: np.ndarray) -> np.ndarray:
    """Join level rectangles that share a whole side, first along y and then along x."""
    low, high = quads[:, 0].round(4), quads[:, 2].round(4)
    for along, across in ((1, 0), (0, 1)):
        order = np.lexsort((low[:, along], high[:, across], low[:, across], low[:, 2]))
        low, high = low[order], high[order]
        goes_on = (low[1:, [across, 2]] == low[:-1, [across, 2]]).all(axis=1)
        goes_on &= (high[1:, across] == high[:-1, across]) & (low[1:, along] == high[:-1, along])
        low, high = low[np.r_[True, ~goes_on]], high[np.r_[~goes_on, True]]
    return np.where([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], high[:, None], low[:, None])


def add_sheet(scene: Scene, model: Model, name: str, faces: np.ndarray) -> Any:
    """Add a wire marker of (faces, corners, 3) in the model's space, which renders do not show."""
    unit, center = meters_per_unit(scene), faces.mean(axis=(0, 1))
    points, corners = np.unique((faces - center).reshape(-1, 3), axis=0, return_inverse=True)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((points / unit).tolist(), [], corners.reshape(faces.shape[:2]).tolist())
    marker = bpy.data.objects.new(name, mesh)
    marker.location = (model.to_world(center) / unit).tolist()
    marker.rotation_euler.z, marker.display_type = model.heading, "WIRE"
    marker.hide_render = marker.show_name = marker.show_in_front = True
    markers_of(scene).objects.link(marker)
    return marker
