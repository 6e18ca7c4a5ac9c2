"""Tells the floors that people walk on from site planes, roads and beds, by how they lie."""

from functools import cached_property

import numpy as np

from ....core.world.floor_plan import CELL, FloorPlan, components, normals_of
from .names import AVOIDED, UNKNOWN, WALKED
from .parts import Model

SPOT = CELL**2  # m²
_FLUSH = 0.04  # of height between two floors that are one level
_CURB = 0.06  # of height, at least
_LARGE = 30.0  # m² from which a level is a place, and no step or bed
_SQUARE = 150.0  # m² from which a raised level is a square
_PATH_LIKE, _ROAD_LIKE = 45.0, 22.0  # the outline squared over the area; 16 for a square
_ROAD_WIDTHS = 4.0, 18.0


class Pieces:
    """Measures the connected pieces of some spots. Any other spot is a piece with no area."""

    def __init__(self, plan: FloorPlan, among: np.ndarray, links: np.ndarray) -> None:
        links = links[:, among[links].all(axis=0)]
        self.of = components(len(among), links)
        self.area = self.total(among) * SPOT
        sides = 4 * self.area / SPOT - 2 * self.count(links[0])
        self.outline = np.maximum(sides, 1) * CELL
        self.width = 2 * self.area / self.outline
        self.slenderness = self.outline**2 / np.maximum(self.area, SPOT)
        self.is_open = self.share(among & (plan.ceiling < 0)) > 0.5

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.of, values)

    def count(self, spots: np.ndarray) -> np.ndarray:
        """Return how many of these spots each piece has."""
        return np.bincount(self.of[spots], minlength=self.of.max() + 1)

    def share(self, values: np.ndarray) -> np.ndarray:
        """Return the mean of some values over each piece."""
        return np.asarray(self.total(values) / np.bincount(self.of))


class Floors:
    """Holds the spots of a model on which there is room to stand, and how they join."""

    def __init__(self, model: Model, plan: FloorPlan, rows: np.ndarray) -> None:
        """`rows` has the model's index of each triangle that the plan was made of."""
        self.model, self.plan, self.triangle = model, plan, rows[plan.floor]
        self.part, self.heights = model.part[self.triangle], plan.points[:, 2]
        upward = normals_of(model.triangles)[rows, 2]
        self._slope = np.tan(np.arccos(np.abs(upward[plan.floor]).clip(max=1)))
        has_room = plan.blocker < 0
        rooms = Pieces(plan, has_room, plan.links(has_room))
        # From inside a solid, one sees the back of its top. Faces may be wound wrongly, though.
        is_solid = rooms.share((plan.ceiling >= 0) & (upward[plan.ceiling] > 0)) > 0.8
        self.is_inside = is_solid[rooms.of]
        is_upper = np.diff(plan.cells, prepend=-1) == 0
        is_upper &= np.diff(self.heights, prepend=0) > 1.8
        self.is_roof = (rooms.share(is_upper & (plan.ceiling < 0)) > 0.6)[rooms.of]
        self.is_free, self.rooms, self.links = has_room, rooms, plan.links(has_room)

    def pieces(self, among: np.ndarray, links: np.ndarray | None = None) -> Pieces:
        return Pieces(self.plan, among, self.links if links is None else links)

    @cached_property
    def level_links(self) -> np.ndarray:
        """Return the links that are no step up or down."""
        rise = np.abs(np.diff(self.heights[self.links], axis=0)[0])
        return self.links[:, rise < _FLUSH + CELL * self._slope[self.links].max(axis=0)]

    def borders(self, pieces: Pieces) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a spot, one beside it in another piece and the rise to that, both ways round."""
        links = self.links[:, pieces.of[self.links[0]] != pieces.of[self.links[1]]]
        here, there = np.c_[links, links[::-1]]
        return here, there, self.heights[there] - self.heights[here]


def guess_avoided(floors: Floors, hints: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """Flag the spots that people keep off. Each has a hint, and `seats` are spots beside seats."""
    materials: dict[object, int] = {}
    kinds = [materials.setdefault(x or member, len(materials)) for member, x in floors.model.parts]
    kind, links = np.array(kinds)[floors.part], floors.level_links
    is_alike = (kind[links[0]] == kind[links[1]]) & (hints[links[0]] == hints[links[1]])
    patches = floors.pieces(floors.is_free, links[:, is_alike])
    is_off, is_unknown = hints == AVOIDED, hints == UNKNOWN
    site = _site(floors, patches, kind)
    if site.any() and not is_off[site].all():
        is_off |= _site_or_islands(floors, site, hints, seats) & is_unknown
    # Markings count as part of a road, which they would otherwise cut into narrow pieces.
    is_marking = _is_small(patches)[patches.of[links]].any(axis=0)
    strips = floors.pieces(floors.is_free & ~site, links[:, is_alike | is_marking])
    is_off |= _roads(floors, strips, site, is_off, seats) & is_unknown
    is_off |= _markings(floors, patches, is_off) & is_unknown
    is_off |= _beds(floors, is_off) & is_unknown
    if not (floors.is_free & ~is_off & ~floors.is_roof & ~floors.is_inside).sum() * SPOT > _LARGE:
        return np.zeros_like(is_off)  # a meadow or a road is all that there is to walk on
    return np.asarray(is_off)


def _site(floors: Floors, patches: Pieces, kind: np.ndarray) -> np.ndarray:
    """Flag the spots of the one surface that surrounds the model, if it has one."""
    cells, (nx, ny) = floors.plan.cells, floors.plan.shape
    is_filled = np.bincount(cells, minlength=nx * ny) > 0
    is_rim = ~np.all([is_filled[cells + way] for way in (1, -1, ny, -ny)], axis=0)
    is_rim &= floors.is_free & ~floors.is_roof & (np.diff(cells, prepend=-1) > 0)
    if not is_rim.any():
        return is_rim
    own = kind == np.bincount(kind[is_rim]).argmax()
    shares = patches.total(is_rim & own) / is_rim.sum()
    heights = patches.share(floors.heights)
    # Roads and paths cut it into pieces.
    is_site = (shares > 0.15) | (np.abs(heights - heights[shares.argmax()]) < 0.004)
    return np.asarray(is_site[patches.of] & own & floors.is_free & (shares[is_site].sum() > 0.6))


def _site_or_islands(
    floors: Floors, site: np.ndarray, hints: np.ndarray, seats: np.ndarray
) -> np.ndarray:
    """Flag the site if paths or a square lie on it. Otherwise, flag the islands that do."""
    others = floors.is_free & ~site & (hints != AVOIDED) & ~floors.is_roof & ~floors.is_inside
    laid = floors.pieces(others)
    here, there, rise = floors.borders(laid)
    is_edge = site[there] & others[here]
    edges = laid.count(here[is_edge])
    is_raised = laid.count(here[is_edge & (rise < -_CURB)]) > edges / 2
    outdoors = laid.total(others & (floors.plan.ceiling < 0)) * SPOT
    is_place = (outdoors > _LARGE) & (laid.width > 1)
    is_named = laid.total(others & (hints == WALKED) & (floors.plan.ceiling < 0)) * SPOT > _LARGE
    is_path = (laid.slenderness > _PATH_LIKE) & (outdoors > 2 * _LARGE)
    is_largest = (outdoors > _SQUARE) & (outdoors > 0.6 * outdoors[is_place].sum())
    is_square = is_largest & (is_raised | (edges == 0))
    is_furnished = site[seats].sum() > others[seats].sum()
    if (is_place & (is_named | is_path | (is_square & ~is_furnished))).any():
        # What lies by itself in a lawn, with no path to it, is a pond or a bed.
        is_apart = laid.is_open & ~is_named & ~is_path & ~is_square & (laid.count(seats) == 0)
        is_apart &= edges > 0.9 * laid.count(here)
        return np.asarray(site | (is_apart & ~(is_raised & (outdoors > _SQUARE)))[laid.of])
    is_island = is_place & is_raised & laid.is_open & (laid.count(seats) == 0)
    return np.asarray((is_island & (is_island.sum() > 1))[laid.of])


def _roads(
    floors: Floors, patches: Pieces, site: np.ndarray, is_off: np.ndarray, seats: np.ndarray
) -> np.ndarray:
    """Flag the wide strips that lie a curb below a sidewalk, and are no sidewalk themselves."""
    levels = floors.pieces(floors.is_free & ~is_off, floors.level_links)
    is_walked = ((levels.area > _LARGE) & (levels.width > 1) & levels.is_open)[levels.of]
    here, there, rise = floors.borders(patches)
    # A curb may stand higher than its sidewalk, which is then a cell or two further on.
    ahead = floors.plan.points[there] + 2 * (floors.plan.points[there] - floors.plan.points[here])
    ahead[:, 2] = floors.heights[there]
    behind = floors.plan.spots_at(ahead, 0.1)
    is_behind = (behind >= 0) & is_walked[behind] & (levels.of[behind] != levels.of[here])
    is_curb = (rise > _CURB) & (is_walked[there] | is_behind)
    is_drop = (rise < -_CURB) & ~site[there] & (patches.area[patches.of[there]] > _LARGE)
    curbs, drops = (patches.count(here[x]) * CELL / patches.outline for x in (is_curb, is_drop))
    is_strip = (patches.width > _ROAD_WIDTHS[0]) & (patches.width < _ROAD_WIDTHS[1])
    is_strip &= (patches.slenderness > _ROAD_LIKE) & patches.is_open
    is_road = is_strip & (curbs > 0.15) & (drops < 0.1) & (patches.count(seats) == 0)
    return np.asarray(is_road[patches.of])


def _is_small(patches: Pieces) -> np.ndarray:
    return np.asarray((patches.width < 0.7) | (patches.area < 3))


def _markings(floors: Floors, patches: Pieces, is_off: np.ndarray) -> np.ndarray:
    """Flag the lines and covers that lie flush in what people keep off."""
    here, there, rise = floors.borders(patches)
    is_flush = np.abs(rise) < _FLUSH
    off, on = (patches.count(here[is_flush & x]) for x in (is_off[there], ~is_off[there]))
    is_curb = patches.count(here[rise < -_CURB]) > off / 2
    return np.asarray((_is_small(patches) & (off > 3 * on) & ~is_curb)[patches.of])


def stripes_of(floors: Floors, is_off: np.ndarray) -> np.ndarray:
    """Return the triangles that lie in a road as the stripes of a crossing do."""
    links = floors.level_links
    marks = floors.pieces(floors.is_free & is_off, links[:, np.equal(*floors.part[links])])
    is_stripe = (marks.area > 0.7) & (marks.area < 4.5) & (marks.width > 0.3) & (marks.width < 0.8)
    here, _, rise = floors.borders(marks)
    is_stripe &= marks.count(here[np.abs(rise) < _FLUSH]) * CELL > marks.outline / 2
    return np.unique(floors.triangle[is_stripe[marks.of]])


def _beds(floors: Floors, is_off: np.ndarray) -> np.ndarray:
    """Flag the small raised levels that lead nowhere, such as planters and plinths."""
    levels = floors.pieces(floors.is_free & ~is_off, floors.level_links)
    here, there, rise = floors.borders(levels)
    is_large = (levels.area > _LARGE)[levels.of]
    is_raised = levels.count(here[(rise < -_CURB) & is_large[there]]) > 0
    leads_up = levels.count(here[(rise > 0) & ~is_off[there]]) > 0
    # People must be able to step over a curb at a crossing.
    is_curb = (levels.width < 0.45) & (levels.count(here[is_off[there] & (rise < -_CURB)]) > 0)
    is_bed = is_raised & ~leads_up & ~is_curb & (levels.area <= _LARGE)
    return np.asarray(is_bed[levels.of])
