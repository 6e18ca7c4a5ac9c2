"""Samples a set on a coarse grid, and keeps which triangle each floor and each obstruction is.

The navmesh is finer, but forgets that. Nothing here is compiled, so a click can wait for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

CELL = 0.2  # m
_STEEPEST = 0.7  # the least upward part of a floor's normal
_PLUMB = 0.002  # the upward part of a wall's normal from which it leans
_CONTOURS, _MOST_CONTOURS = 1.0, 30  # m between the lines at which a leaning wall is sampled
_FLUSH = 0.001  # m within which two floors coincide
_BATCH = 2_000_000  # samples of edges at a time
_OFF_ROUND = 0.0137  # m, so that geometry at round numbers never lies on a cell's side
_STOREYS = 1e5  # m; added for each cell, it sorts heights by cell


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Holds the spots of a set. A spot is the top of a floor in one cell."""

    corner: np.ndarray  # (2,) of the grid
    shape: tuple[int, int]  # cells along x and y
    cells: np.ndarray  # (spots,) rising; in one cell, the spots are from the lowest up
    keys: np.ndarray  # (spots,) rising, from the cell and the height
    points: np.ndarray  # (spots, 3)
    floor: np.ndarray  # (spots,) its triangle
    blocker: np.ndarray  # (spots,) the first triangle that leaves no room to stand, or -1
    ceiling: np.ndarray  # (spots,) the next triangle overhead, or -1
    beside: np.ndarray  # (spots, 4) the spot within a step in each direction, or -1

    def spots_at(self, points: np.ndarray, reach: float) -> np.ndarray:
        """Return the spot in each point's cell that is nearest in height and in reach, or -1."""
        x, y = np.floor((points[:, :2] - self.corner) / CELL).astype(int).T
        is_inside = (x >= 0) & (x < self.shape[0]) & (y >= 0) & (y < self.shape[1])
        cells = np.where(is_inside, x * self.shape[1] + y, -1)
        return _nearest(self.keys, cells, points[:, 2], reach)

    def links(self, among: np.ndarray) -> np.ndarray:
        """Return (2, links) each pair of flagged spots that are a step apart."""
        first, way = np.nonzero((self.beside[:, :2] >= 0) & among[:, None])
        pairs = np.array([first, self.beside[first, way]])
        return pairs[:, among[pairs[1]]]

    def distances(self, starts: np.ndarray, among: np.ndarray, most: float = np.inf) -> np.ndarray:
        """Return about how far each spot is from the nearest start, walking over flagged spots."""
        found, front, steps = np.full(len(among), np.inf), starts, 0
        found[starts] = 0

        def reached(spots: np.ndarray) -> np.ndarray:
            near = np.unique(spots[spots >= 0])
            near = near[among[near] & np.isinf(found[near])]
            found[near] = steps * CELL
            return np.asarray(near)

        while len(front) and (steps := steps + 1) * CELL <= most:
            ahead = self.beside[front]
            front = reached(ahead)
            if steps % 2:  # a diagonal on every other step makes the front nearly round
                turned = self.beside[ahead, [1, 2, 3, 0]]
                front = np.r_[front, reached(turned[(ahead >= 0) & among[ahead]])]
        return found


def components(count: int, links: np.ndarray) -> np.ndarray:
    """Return a number from 0 up for each of some items, which is equal where links join them."""
    roots = np.arange(count)
    while (links := links[:, roots[links[0]] != roots[links[1]]]).size:
        ends = roots[links]
        roots[ends.max(axis=0)] = ends.min(axis=0)
        while ((above := roots[roots]) != roots).any():
            roots = above
    return np.asarray((np.cumsum(roots == np.arange(count)) - 1)[roots])


def normals_of(triangles: np.ndarray) -> np.ndarray:
    """Return the unit normal of each triangle, or zeros for one that has no area."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.asarray(normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12))


def floor_plan_of(
    triangles: np.ndarray,
    is_ground: np.ndarray,
    window: np.ndarray,
    step: float = 0.3,
    headroom: float = 1.8,
) -> FloorPlan:
    """Sample the triangles within a window, which is (2, 2) its low and its high corner.

    Where floors coincide, the later triangle counts. Those that are not ground only obstruct.
    """
    corner = window[0] - CELL - _OFF_ROUND
    nx, ny = ((window[1] - corner) / CELL + 2).astype(int).tolist()
    local = (triangles - [*corner, 0]) / [CELL, CELL, 1]
    is_near = ((local.max(axis=1)[:, :2] >= 0) & (local.min(axis=1)[:, :2] < (nx, ny))).all(axis=1)
    upward = np.abs(normals_of(triangles)[:, 2])
    is_level = upward > _STEEPEST
    cell, z, owner = _insides(local, np.flatnonzero(is_near & is_level), nx, ny)
    order = np.lexsort((owner, np.round(z / _FLUSH), cell))
    cell, z, owner = cell[order], z[order], owner[order]

    cells, heights, floor = (each[is_ground[owner]] for each in (cell, z, owner))
    is_top = np.r_[(np.diff(cells) > 0) | (np.diff(heights) > step + _FLUSH), True][: len(cells)]
    cells, heights, floor = cells[is_top], heights[is_top], floor[is_top]
    keys = cells * _STOREYS + heights

    blocker = np.full(len(cells), len(triangles))
    steep = np.flatnonzero(is_near & ~is_level)
    leaning = steep[upward[steep] > _PLUMB]
    contours, cut = _contours(local[leaning])
    walls = _outlines(np.r_[local[steep], contours], np.r_[steep, leaning[cut]], nx, ny)
    for where, low, high, index in ((cell, z, z, owner), *walls):
        clear = np.where(is_ground[index], step + _FLUSH, 0.02)
        first = np.searchsorted(keys, where * _STOREYS + low - headroom)
        counts = np.maximum(np.searchsorted(keys, where * _STOREYS + high - clear) - first, 0)
        rows, offsets = _expanded(counts)
        np.minimum.at(blocker, first[rows] + offsets, index[rows])
    blocker[blocker == len(triangles)] = -1

    over = np.searchsorted(cell * _STOREYS + z, keys + headroom).clip(max=len(cell) - 1)
    ceiling = np.where((cell[over] == cells) & (z[over] > heights + step), owner[over], -1)
    ways = [_nearest(keys, cells + x, heights, step + _FLUSH) for x in (ny, 1, -ny, -1)]
    points = np.c_[(np.c_[cells // ny, cells % ny] + 0.5) * CELL + corner, heights]
    return FloorPlan(
        corner, (nx, ny), cells, keys, points, floor, blocker, ceiling, np.array(ways).T
    )


def _nearest(keys: np.ndarray, wanted: np.ndarray, near: np.ndarray, reach: float) -> np.ndarray:
    """Return the spot in each wanted cell whose height is nearest and within reach, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    sought = wanted * _STOREYS + near
    above = np.searchsorted(keys, sought).clip(max=len(keys) - 1)
    below = (above - 1).clip(min=0)
    best = np.where(np.abs(keys[below] - sought) < np.abs(keys[above] - sought), below, above)
    return np.where(np.abs(keys[best] - sought) <= reach, best, -1)


def _expanded(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row as often as its count says, and a number from 0 up within each row."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def _centers(low: np.ndarray, high: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a range's row and a cell, for each cell whose center is in one of some ranges.

    The outermost cells stay empty, so that no spot has a neighbor on the grid's other side.
    """
    first = np.ceil(low - 0.5).clip(1, count - 1).astype(int)
    end = np.ceil(high - 0.5).clip(1, count - 1).astype(int)
    rows, offsets = _expanded(np.maximum(end - first, 0))
    return rows, first[rows] + offsets


def _insides(local: np.ndarray, listed: np.ndarray, nx: int, ny: int) -> tuple[np.ndarray, ...]:
    """Return the cell, the height and the triangle, wherever one covers a cell's center."""
    rows, x = _centers(local[listed, :, 0].min(axis=1), local[listed, :, 0].max(axis=1), nx)
    start = local[listed[rows]]
    along = np.roll(start, 1, axis=1) - start
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (x[:, None] + 0.5 - start[..., 0]) / along[..., 0]
        ys = np.where((share >= 0) & (share <= 1), start[..., 1] + share * along[..., 1], np.nan)
    low, high = (np.nan_to_num(each.reduce(ys, axis=1)) for each in (np.fmin, np.fmax))
    spans, y = _centers(low, high, ny)
    normals, rows, x = normals_of(local[listed]), rows[spans], x[spans]
    slopes, origin = -normals[:, :2] / normals[:, 2:], local[listed, 0]
    base = origin[:, 2] + (slopes * (0.5 - origin[:, :2])).sum(axis=1)
    return x * ny + y, base[rows] + slopes[rows, 0] * x + slopes[rows, 1] * y, listed[rows]


def _contours(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return level lines across triangles, each as a triangle with no area, and whose each is."""
    order = triangles[..., 2].argsort(axis=1)
    low, middle, high = np.take_along_axis(triangles, order[..., None], axis=1).swapaxes(0, 1)
    rows, steps = _expanded(((high - low)[:, 2] / _CONTOURS).clip(max=_MOST_CONTOURS).astype(int))
    low, middle, high = low[rows], middle[rows], high[rows]
    z = low[:, 2:] + (steps[:, None] + 0.5) * _CONTOURS

    def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        share = (z - start[:, 2:]) / np.maximum(end[:, 2:] - start[:, 2:], 1e-9)
        return np.asarray(start + share * (end - start))

    other = np.where(z < middle[:, 2:], between(low, middle), between(middle, high))
    return np.stack([between(low, high), other, other], axis=1), rows


def _outlines(
    local: np.ndarray, owners: np.ndarray, nx: int, ny: int
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield batches of the cell, the lowest and highest point and the triangle, along edges."""
    sides = np.roll(local, 1, axis=1) - local
    counts = (2 * np.abs(sides[..., :2]).max(axis=2)).clip(max=8 * (nx + ny)).astype(int) + 2
    batch = np.cumsum(counts.sum(axis=1)) // _BATCH
    for own in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(batch)) + 1):
        edges, offsets = _expanded(counts[own].ravel())
        share = offsets / (counts[own].ravel()[edges] - 1)
        points = local[own].reshape(-1, 3)[edges]
        points += share[:, None] * sides[own].reshape(-1, 3)[edges]
        x, y = np.floor(points[:, :2]).astype(int).T
        is_inside = (x >= 0) & (x < nx) & (y >= 0) & (y < ny)
        keys = (owners[own][edges // 3] * (nx * ny) + x * ny + y)[is_inside]
        if len(keys):
            order = np.argsort(keys, kind="stable")
            keys, z = keys[order], points[is_inside, 2][order]
            starts = np.flatnonzero(np.diff(keys, prepend=-1))
            index, cell = np.divmod(keys[starts], nx * ny)
            yield cell, np.minimum.reduceat(z, starts), np.maximum.reduceat(z, starts), index
