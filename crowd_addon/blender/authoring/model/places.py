"""Chooses the connected places of a model that get people, and the ways in and out of each."""

from dataclasses import dataclass

import numpy as np

from ....core.world.floor_plan import CELL
from .paving import SPOT, Floors
from .view import View

_SMALLEST = 12.0  # m²
_MOST_PLACES, _MOST_ENDS = 6, 5
_LESSER = 0.08  # of the best place's worth, from which another gets people too
_FILLED = 0.93
_RAYS = 4000
_OFF_SCREEN = 10.0  # walked beyond the picture
_FAR = 45.0  # from the camera, where someone who appears is hardly noticed
_RARER = 0.4  # the weight of an end that is indoors, or where people stay
_END = 4.0  # from an end's farthest point to its inner edge


@dataclass(frozen=True, eq=False)
class End:
    """Describes a part of a place that people go to."""

    spots: np.ndarray
    is_exit: bool  # they can vanish here, and nobody wonders
    is_entrance: bool
    weight: float  # how much it is used


@dataclass(frozen=True, eq=False)
class Place:
    """Describes floor on which a walk leads from any spot to any other."""

    spots: np.ndarray
    ends: list[End]
    length: float  # of the longest walk


def places_of(
    floors: Floors, is_walked: np.ndarray, view: View | None, rides: list[tuple[int, int]]
) -> list[Place]:
    """Return the places that get people, the best first. A ride leads from one spot to another."""
    plan, pieces = floors.plan, floors.pieces(is_walked)
    is_roomy = is_walked & (pieces.area[pieces.of] > _SMALLEST)
    is_seen, is_near = _shown(floors, is_roomy, view)
    worth = np.where(is_seen, 1.0, 0.05) * is_near * is_roomy
    worth *= np.where(floors.is_roof | floors.is_inside, 0.002, 1.0)
    if view and (under := plan.spots_at(view.eye[None] - (0, 0, 1.6), 1.0)[0]) >= 0:
        own = (pieces.of == pieces.of[under]) & is_roomy  # such as a roof terrace
        worth[own] = np.where(is_seen, 1.0, 0.05)[own] * is_near[own]
    worths = pieces.total(worth)
    best = np.argsort(-worths, kind="stable")[:_MOST_PLACES]
    places: list[Place] = []
    is_taken = np.zeros_like(is_walked)
    for piece in best[worths[best] > _LESSER * worths.max()]:
        whole = pieces.of == piece
        if any(whole[end] and not whole[start] and is_taken[start] for start, end in rides):
            continue  # its people come by that ride
        is_taken |= whole
        tips, length = _tips(floors, whole, whole & is_near, 2 if places else _MOST_ENDS)
        ends = _ends(floors, whole, tips, is_seen, view)
        for start, end in rides:
            if whole[start] and not whole[end] and is_roomy[end]:
                other = pieces.of == pieces.of[end]
                far = _around(floors, _farthest(plan.distances(np.array([end]), other, 25)), other)
                ends.append(End(far, bool(is_seen[far].mean() < 0.5), False, _RARER))
        places.append(Place(np.flatnonzero(whole & is_near), ends, length))
    return places


def open_rectangle(floors: Floors, spots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle and the sides of a large rectangle that some spots all but fill."""
    plan, heights = floors.plan, floors.heights[spots]
    spots = spots[np.abs(heights - np.sort(heights)[len(spots) // 2]) < 0.5]
    x, y = np.divmod(plan.cells[spots], plan.shape[1])
    low = np.array([x.min(), y.min()])
    filled = np.zeros((np.ptp(x) + 1, np.ptp(y) + 1), bool)
    filled[x - low[0], y - low[1]] = True
    while filled.mean() < _FILLED and min(filled.shape) > 5:  # cut off the emptiest side
        side = np.argmin(
            [each.mean() for each in (filled[0], filled[:, 0], filled[-1], filled[:, -1])]
        )
        filled = (filled[1:], filled[:, 1:], filled[:-1], filled[:, :-1])[side]
        low += (side == 0, side == 1)
    sides = np.array(filled.shape) * CELL
    return np.r_[plan.corner + low * CELL + sides / 2, np.median(floors.heights[spots])], sides


def _shown(floors: Floors, among: np.ndarray, view: View | None) -> tuple[np.ndarray, np.ndarray]:
    """Flag the spots that are in the picture, and those near it. With none in it, all are near."""
    if view:
        stride = int(np.sqrt(among.sum() / _RAYS)) + 1
        x, y = np.divmod(floors.plan.cells, floors.plan.shape[1])
        tried = np.flatnonzero(among & (x % stride == 0) & (y % stride == 0))
        seen = tried[view.sees(floors.plan.points[tried])]
        if (~floors.is_roof[seen]).sum() * stride**2 * SPOT > _SMALLEST:
            distances = floors.plan.distances(seen, among, _OFF_SCREEN)
            return distances <= stride * CELL, np.isfinite(distances)
    return np.zeros_like(among), among


def _farthest(distances: np.ndarray) -> int:
    return int(np.where(np.isfinite(distances), distances, -1).argmax())


def _around(floors: Floors, spot: int, among: np.ndarray, reach: float = _END) -> np.ndarray:
    return np.flatnonzero(np.isfinite(floors.plan.distances(np.array([spot]), among, reach)))


def _tips(
    floors: Floors, whole: np.ndarray, used: np.ndarray, most: int
) -> tuple[list[np.ndarray], float]:
    """Return the parts of a place that are farthest from each other, and its length."""
    plan = floors.plan
    is_edge = whole & ~(whole[plan.beside] & (plan.beside >= 0)).all(axis=1)
    is_wide = used & np.isinf(plan.distances(np.flatnonzero(is_edge), whole, 2 * CELL))
    is_wide = is_wide if is_wide.any() else used
    # A ledge or a gap that is too narrow leads nowhere.
    wide = floors.pieces(
        np.isfinite(plan.distances(np.flatnonzero(is_wide), whole, CELL)) | ~used & whole
    )
    is_wide &= wide.of == wide.total(is_wide).argmax()
    distances = plan.distances(np.flatnonzero(is_wide)[:1], whole)
    tips: list[int] = []
    length = 0.0
    while len(tips) < most:
        tip = _farthest(np.where(is_wide, distances, np.inf))
        length = float(distances[tip]) if len(tips) == 1 else length
        if len(tips) > 1 and distances[tip] < max(0.25 * length, 2 * _END):
            break
        own = plan.distances(np.array([tip]), whole)
        distances = np.minimum(distances, own) if tips else own
        tips.append(tip)
    return [_around(floors, tip, whole, min(_END, max(length / 4, 1))) for tip in tips], length


def _ends(
    floors: Floors,
    whole: np.ndarray,
    tips: list[np.ndarray],
    is_seen: np.ndarray,
    view: View | None,
) -> list[End]:
    """Decide at which tips people come and go. They do so out of sight, if that is possible."""
    is_hidden = [bool(is_seen.any() and is_seen[spots].mean() < 0.5) for spots in tips]
    is_open = np.array([_is_open_end(floors, spots) for spots in tips])
    is_last = is_open & [not _is_passed(floors, whole, spots) for spots in tips]
    is_open = is_last if is_last.sum() > 1 else is_open
    ends = []
    for spots, hidden, may_go_on in zip(tips, is_hidden, is_open, strict=True):
        is_far = view and np.linalg.norm(floors.plan.points[spots[0]] - view.eye) > _FAR
        is_way = hidden or bool(may_go_on and (is_far or not any(is_hidden)))
        is_indoors = (floors.plan.ceiling[spots] >= 0).mean() > 0.5
        weight = _RARER if is_indoors or not is_way else 1.0
        ends.append(End(spots[~is_seen[spots]] if hidden else spots, is_way, is_way, weight))
    return ends


def _is_open_end(floors: Floors, spots: np.ndarray) -> bool:
    """Tell whether the way may go on where the model ends, as it does not in a room's corner."""
    beside = floors.plan.beside[spots]
    is_outdoors = (floors.plan.ceiling[spots] < 0).mean() > 0.5
    walls = ((beside >= 0) & ~floors.is_free[beside]).sum()
    edges = (beside < 0).sum() + (~np.isin(beside, spots) & floors.is_free[beside]).sum() / 4
    return bool(is_outdoors and walls < 3 * edges)


def _is_passed(floors: Floors, whole: np.ndarray, spots: np.ndarray) -> bool:
    """Tell whether the way goes on to both sides of some spots, as it does on a ring."""
    distances = floors.plan.distances(spots, whole, 1.0)
    return bool((floors.pieces(np.isfinite(distances) & (distances > 0)).area > 1).sum() > 1)
