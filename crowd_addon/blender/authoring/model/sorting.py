"""Sorts a model into ground and obstacles, and lists the ground that people keep off."""

from collections import defaultdict

import numpy as np
from bpy.types import Material, Object, Scene

from ....core.world.floor_plan import normals_of
from ...properties.rows import add_row
from ...properties.settings import settings_of
from ..markers import new_collection
from .names import AVOIDED
from .outlines import add_sheet
from .paving import Floors

_FLOOR = 4.0  # m² from which a floor that nobody reaches now is still ground
_THIN = 0.03  # of height, under which a mesh would block the way as a painted zone does
_STRAY = 0.02  # of a part's spots, which may differ from the rest
_OVER = 0.002  # from the ground up to a marker that covers it


def sort_set(scene: Scene, floors: Floors, members: set[Object], used: np.ndarray) -> None:
    """Link each object into a new Ground or Obstacles too. `used` are the spots that get people."""
    crowd, model, rooms = settings_of(scene), floors.model, floors.rooms
    is_floor = (rooms.area[rooms.of] > _FLOOR) & ~floors.is_roof & ~floors.is_inside
    is_floor = (is_floor | (rooms.count(used) > 0)[rooms.of]) & floors.is_free
    ground = {model.parts[part][0] for part in np.unique(floors.part[is_floor])}
    for member in set(model.rows) - ground:
        points = model.triangles[model.rows[member]].reshape(-1, 3)
        low, high = points.min(axis=0), points.max(axis=0)
        # Too small to have a spot, it may still be a tile, a sill or a marking.
        spot = floors.plan.spots_at(np.r_[(low + high)[:2] / 2, high[2]][None], 0.05)[0]
        if high[2] - low[2] < _THIN or (spot >= 0 and is_floor[spot]):
            ground.add(member)
    if crowd.obstacles is None:
        crowd.obstacles = new_collection(scene, "Obstacles")
        for member in sorted(members - ground, key=lambda each: each.name):
            crowd.obstacles.objects.link(member)
    else:  # which stays as it is, and a wall blocks the way in Ground too
        ground = members - set(crowd.obstacles.all_objects)
    crowd.ground = new_collection(scene, "Ground")
    for member in sorted(ground, key=lambda each: each.name):
        crowd.ground.objects.link(member)


def add_keep_off(scene: Scene, floors: Floors, is_off: np.ndarray, hints: np.ndarray) -> None:
    """Add the fewest rows that keep people off some spots. `hints` has one for each part."""
    crowd, model = settings_of(scene), floors.model
    ground = set(crowd.ground.all_objects)
    counted = floors.is_free & ~floors.is_roof & ~floors.is_inside
    total, off = (np.bincount(floors.part, x, len(hints)) for x in (counted, counted & is_off))
    is_whole = np.where(total > 0, off >= (1 - _STRAY) * total, (hints == AVOIDED) & is_off.any())
    by_material: dict[Material | None, list[int]] = defaultdict(list)
    by_object: dict[Object, list[int]] = defaultdict(list)
    for index, (member, material) in enumerate(model.parts):
        if member in ground:
            by_material[material].append(index)
            by_object[member].append(index)
    listed = {x for x, own in by_material.items() if x and is_whole[own].all()}
    for material in sorted(listed, key=lambda each: each.name):
        add_row(crowd.surfaces, material=material)
    mixed = []
    for member, own in sorted(by_object.items(), key=lambda pair: pair[0].name):
        left = [x for x in own if off[x] + is_whole[x] and model.parts[x][1] not in listed]
        if left and is_whole[own].all():
            add_row(crowd.surfaces, target=member)
            continue
        for index in left:
            if is_whole[index] and model.parts[index][1]:
                add_row(crowd.surfaces, target=member, material=model.parts[index][1])
            else:
                mixed.append(index)
    if len(faces := _faces_off(floors, is_off, mixed)) and crowd.ground.is_editable:
        marker = add_sheet(scene, model, "Keep Off", faces + np.array([0, 0, _OVER]))
        crowd.ground.objects.link(marker)
        add_row(crowd.surfaces, target=marker)


def _faces_off(floors: Floors, is_off: np.ndarray, parts: list[int]) -> np.ndarray:
    """Return those level triangles of some parts that people keep off for the most part."""
    model, count = floors.model, len(floors.model.triangles)
    votes = np.bincount(floors.triangle, np.where(is_off, 1, -1) * floors.is_free, count)
    rows = np.flatnonzero(np.isin(model.part, parts))
    rows = rows[np.abs(normals_of(model.triangles[rows])[:, 2]) > 0.7]
    spots = floors.plan.spots_at(model.triangles[rows].mean(axis=1), 0.03)
    is_chosen = np.where(votes[rows] == 0, (spots >= 0) & is_off[spots], votes[rows] > 0)
    return np.asarray(model.triangles[rows[is_chosen]])
