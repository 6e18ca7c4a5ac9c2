"""Checks fittings against the floors round them, and lists them as smart objects."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ....core.scenario.geometry import Mesh
from ....core.world.floors import Floor
from ...access.units import keyed_range
from ...extract.smart_objects import heading_of
from ...extract.surfaces import materials_of
from ...extract.transforms import placements_of
from ...properties.rows import add_row
from ...properties.settings import settings_of
from ..markers import add_marker
from .fittings import Fitting, rows_of_leaves, seat_height
from .names import means
from .parts import Model
from .paving import Floors

_FRONTS = "NEG_Y", "POS_Y", "NEG_X", "POS_X"
_ALIGNED = np.cos(np.radians(8))
_SITTING = 40.0  # s


def spots_beside(floors: Floors, fitting: Fitting, gap: float = 0.45) -> np.ndarray:
    """Return the free spots, or -1, to a fitting's left and right, and at its two ends."""
    x, y, _ = fitting.size / 2 + gap
    spots = floors.plan.spots_at(fitting.at((0, y, 0), (0, -y, 0), (x, 0, 0), (-x, 0, 0)), 0.35)
    return np.where((spots >= 0) & floors.is_free[spots], spots, -1)


def landings_of(floors: Floors, escalator: Fitting) -> tuple[int, int] | None:
    """Return the spots at an escalator's foot and head, or None if it joins no two floors."""
    steps, (long, _, high) = Floor([Mesh(triangles=escalator.own(floors.model))]), escalator.size
    ends = []
    for side in (-1, 1):
        height = steps.under(np.array([side * (long / 2 - 0.1), 0.001, high]))
        if height is None:
            return None
        spot = floors.plan.spots_at(escalator.at((side * (long / 2 + 0.9), 0, height)), 0.35)[0]
        if spot < 0 or not floors.is_free[spot]:
            return None
        ends.append((height, int(spot)))
    (low, foot), (top, head) = sorted(ends)
    return (foot, head) if top - low > 1 else None


def is_usable(floors: Floors, is_walked: np.ndarray, fitting: Fitting) -> bool:
    """Tell whether people can get to a fitting, on each side that they need to."""
    if fitting.kind == "ESCALATOR":
        return landings_of(floors, fitting) is not None
    spots = spots_beside(floors, fitting)
    is_open = (spots >= 0) & is_walked[spots]
    if fitting.kind == "DOOR":
        middle = floors.plan.spots_at(fitting.base[None], 0.35)[0]
        is_passage = (spots[:2] >= 0).all() and middle >= 0 and floors.is_free[middle]
        is_entrance = is_open[:2].all() and (floors.plan.ceiling[spots[:2]] >= 0).any()
        return bool(is_passage and (fitting.is_named or is_entrance))
    if fitting.kind == "CROSSING":
        spots = spots_beside(floors, fitting, 1.0)[2:]
        return fitting.is_named or bool(((spots >= 0) & is_walked[spots]).all())
    return bool(is_open.any())


def free_standing(floors: Floors, fittings: list[Fitting]) -> set[Fitting]:
    """Return the unnamed leaves that no wall adjoins, such as signs and screens."""
    rows = rows_of_leaves([x for x in fittings if x.kind == "DOOR" and not x.is_named])
    gaps = [sum((spots_beside(floors, x, 0.3)[2:] < 0).sum() for x in row) for row in rows]
    return {leaf for row, walls in zip(rows, gaps, strict=True) if walls < 2 for leaf in row}


def add_rows(
    scene: Scene,
    floors: Floors,
    is_walked: np.ndarray,
    fittings: list[Fitting],
    downs: set[Fitting],
) -> None:
    """Add a smart object for each fitting. `downs` are the escalators that run down."""
    rows = settings_of(scene).objects
    targets = [each.target for each in fittings if each.target]
    placements = placements_of(scene, targets, np.array(keyed_range(scene)[:1]))
    for each in fittings:
        settings: dict[str, Any] = {"target": each.target}
        if each.kind == "CROSSING":
            # With no traffic yet, nobody should wait for a light.
            marker = each.target or _marker(scene, floors.model, each, each.heading, each.size[:2])
            settings = {"target": marker, "lights": False}
        elif each.kind == "ESCALATOR":
            settings["reverse"] = each in downs
        elif each.target and each.kind == "DOOR":
            settings["opening"] = "SLIDE" if _slides(each.target) or not each.is_named else "SWING"
        elif each.target:
            settings = _seat(scene, floors, is_walked, each, placements[each.target].matrices[0])
        if settings:
            add_row(rows, kind=each.kind, **settings)


def _slides(door: Object) -> bool:
    names = [door.name, *(x.name for x in (door.parent, *materials_of(door)) if x)]
    return any(means(name, "sliding") or means(name, "glass") for name in names)


def _seat(
    scene: Scene, floors: Floors, is_walked: np.ndarray, seat: Fitting, matrix: np.ndarray
) -> dict[str, Any]:
    """Return the settings of a seat, which faces from its backrest, or else to the open floor."""
    model, own, spots = floors.model, seat.own(floors.model), spots_beside(floors, seat)
    height = seat_height(model, seat) or 0.0
    ways = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])[: 2 if seat.size[0] > 1 else 4]
    back = own.reshape(-1, 3)[own.reshape(-1, 3)[:, 2] > max(height + 0.15, 0.85 * seat.size[2])]
    ahead = -(back.min(axis=0) + back.max(axis=0))[:2] / 2 if len(back) else np.zeros(2)
    if np.abs(ways @ ahead).max() > 0.05:
        side = int((ways @ ahead).argmax())
    else:
        rays = [
            seat.at(*((x * far, y * far, 0) for far in np.arange(0.7, 6, 0.4))) for x, y in ways
        ]
        found = [floors.plan.spots_at(ray, 0.35) for ray in rays]
        side = int(np.argmax([np.cumprod((x >= 0) & is_walked[x]).sum() for x in found]))
    if spots[side] < 0 or not is_walked[spots[side]]:
        return {}
    heading = seat.heading + np.arctan2(ways[side, 1], ways[side, 0])
    for front in _FRONTS:
        if np.cos(heading_of(matrix, front) - heading - model.heading) > _ALIGNED:
            return {"target": seat.target, "front": front, "duration": _SITTING}
    # Its rotation was applied, so no axis of its own points to its front.
    size = np.r_[seat.size[:2][:: 1 if side < 2 else -1], height]
    marker = _marker(scene, model, seat, heading + np.pi / 2, size)
    return {"target": marker, "duration": _SITTING}


def _marker(scene: Scene, model: Model, fitting: Fitting, heading: float, size: np.ndarray) -> Any:
    """Add a wire box that stands on a fitting's base, or a rectangle that lies on its top."""
    center = fitting.at((0, 0, size[2] / 2 if len(size) == 3 else fitting.size[2]))[0]
    marker = add_marker(scene, fitting.kind.title(), model.to_world(center), size)
    marker.rotation_euler.z = heading + model.heading
    return marker
