"""Rasterizes triangles into cells, and finds and links the floors in those cells.

A triangle counts in every cell that it touches, so thin walls are never missed and hairline
cracks between floors close.
"""

import math
from typing import Any

import numpy as np

from ...maths.kernel import inlined, kernel, routine, stack_doubles
from .tile import FLOOR, OBSTACLE, STEP_X, STEP_Y, Limits, Soup, Tile

POLYGON = 36  # doubles that hold a clipped triangle
FLUSH = 0.02  # an obstacle that ends this near a floor's height only holds it up
COINCIDENT = 0.001


@routine
def _cut(source: Any, count: int, target: Any, axis: int, at: float, side: float) -> int:
    """Keep the part of a polygon where `side * (coordinate - at)` is not negative."""
    kept, before = 0, count - 1
    for corner in range(count):
        was = side * (source[3 * before + axis] - at)
        now = side * (source[3 * corner + axis] - at)
        if (was < 0) != (now < 0):
            for k in range(3):
                start = source[3 * before + k]
                target[3 * kept + k] = start + (source[3 * corner + k] - start) * was / (was - now)
            kept += 1
        if now >= 0:
            for k in range(3):
                target[3 * kept + k] = source[3 * corner + k]
            kept += 1
        before = corner
    return kept


@routine
def clip_to_column(strip: Any, count: int, column: int, target: Any) -> int:
    """Clip a polygon to a column of cells, and return its new count of corners."""
    half = stack_doubles(POLYGON)
    return _cut(
        half, _cut(strip, count, half, 0, float(column), 1.0), target, 0, column + 1.0, -1.0
    )


@routine
def clip_to_row(triangles: np.ndarray, index: int, row: int, target: Any) -> int:
    """Clip a triangle to a row of cells, and return the count of corners."""
    half = stack_doubles(POLYGON)
    for corner in range(3):
        for k in range(3):
            target[3 * corner + k] = triangles[index, corner, k]
    return _cut(half, _cut(target, 3, half, 1, float(row), 1.0), target, 1, row + 1.0, -1.0)


@inlined
def _range(polygon: Any, count: int, axis: int) -> tuple[float, float]:
    """Return a polygon's least and greatest coordinate along an axis."""
    low, high = np.inf, -np.inf
    for corner in range(count):
        low, high = min(low, polygon[3 * corner + axis]), max(high, polygon[3 * corner + axis])
    return low, high


@inlined
def _inner_range(strip: Any, count: int, row: int) -> tuple[float, float]:
    """Return the range of x over which a convex strip fills its row from bottom to top."""
    bottom_from, bottom_to, top_from, top_to = np.inf, -np.inf, np.inf, -np.inf
    for corner in range(count):
        x, y = strip[3 * corner], strip[3 * corner + 1]
        if y < row + 1e-6:
            bottom_from, bottom_to = min(bottom_from, x), max(bottom_to, x)
        if y > row + 1 - 1e-6:
            top_from, top_to = min(top_from, x), max(top_to, x)
    return max(bottom_from, top_from), min(bottom_to, top_to)


@kernel
def rasterize(triangles: np.ndarray, listed: np.ndarray, tile: Tile) -> bool:
    """Fill a tile with the fragments of triangles, and tell whether they all fit."""
    strip, piece = stack_doubles(POLYGON), stack_doubles(POLYGON)
    left, bottom, used = tile.corner[0], tile.corner[1], 0
    for cell in range(len(tile.first_fragment)):
        tile.first_fragment[cell] = -1
    for index in listed:
        x, y, z = triangles[index, 0, 0], triangles[index, 0, 1], triangles[index, 0, 2]
        ux, uy = triangles[index, 1, 0] - x, triangles[index, 1, 1] - y
        vx, vy = triangles[index, 2, 0] - x, triangles[index, 2, 1] - y
        uz, vz = triangles[index, 1, 2] - z, triangles[index, 2, 2] - z
        rise_x = (uz * vy - vz * uy) / (ux * vy - vx * uy)
        rise_y = (vz * ux - uz * vx) / (ux * vy - vx * uy)
        spread = (abs(rise_x) + abs(rise_y)) / 2
        first_row = max(math.floor(y + min(0.0, uy, vy)), bottom)
        for row in range(first_row, min(math.floor(y + max(0.0, uy, vy)) + 1, bottom + tile.side)):
            corners = clip_to_row(triangles, index, row, strip)
            if corners == 0:
                continue
            start, end = _range(strip, corners, 0)
            inner_start, inner_end = _inner_range(strip, corners, row)
            last = min(math.floor(end) + 1, left + tile.side)
            for column in range(max(math.floor(start), left), last):
                if inner_start <= column and column + 1 <= inner_end:
                    middle = z + rise_x * (column + 0.5 - x) + rise_y * (row + 0.5 - y)
                    low, high = middle - spread, middle + spread
                else:
                    low, high = _range(piece, clip_to_column(strip, corners, column, piece), 2)
                    if low > high:
                        continue
                if used == len(tile.fragment_span):
                    return False
                cell = (row - bottom) * tile.side + column - left
                tile.fragment_links[used, 0] = tile.first_fragment[cell]
                tile.fragment_links[used, 1] = index
                tile.fragment_span[used, 0], tile.fragment_span[used, 1] = low, high
                tile.first_fragment[cell] = used
                used += 1
    return True


@inlined
def is_in_the_way(kind: int, low: float, high: float, floor: float, limits: Limits) -> bool:
    """Tell whether a fragment between two heights blocks a body that stands on a floor."""
    tolerance = FLUSH if kind == OBSTACLE else limits.step
    return high > floor + tolerance and low < floor + limits.headroom


@inlined
def _next_floor(soup: Soup, tile: Tile, cell: int, below: float) -> int:
    """Return a cell's highest floor fragment under a height, or -1."""
    best, top = -1, -np.inf
    fragment = tile.first_fragment[cell]
    while fragment >= 0:
        high = tile.fragment_span[fragment, 1]
        if soup.kind[tile.fragment_links[fragment, 1]] == FLOOR and top + COINCIDENT < high < below:
            best, top = fragment, high
        fragment = tile.fragment_links[fragment, 0]
    return best


@kernel
def find_spots(soup: Soup, limits: Limits, tile: Tile) -> None:
    """Keep the floors with room overhead, and link those that are a step apart."""
    count = 0
    for row in range(tile.side):
        for column in range(tile.side):
            cell = row * tile.side + column
            tile.spot_start[cell] = count
            floor = _next_floor(soup, tile, cell, np.inf)
            while floor >= 0:
                height, covered = tile.fragment_span[floor, 1], False
                blocked = soup.cost[tile.fragment_links[floor, 1]] == np.inf
                other = tile.first_fragment[cell]
                while other >= 0 and not blocked:
                    low, high = tile.fragment_span[other, 0], tile.fragment_span[other, 1]
                    kind = soup.kind[tile.fragment_links[other, 1]]
                    blocked = is_in_the_way(kind, low, high, height, limits)
                    covered = covered or low >= height + limits.headroom
                    other = tile.fragment_links[other, 0]
                if not blocked:
                    tile.spot_cell[count, 0], tile.spot_cell[count, 1] = column, row
                    tile.spot_height[count], tile.spot_covered[count] = height, covered
                    tile.spot_cost[count] = soup.cost[tile.fragment_links[floor, 1]]
                    count += 1
                floor = _next_floor(soup, tile, cell, height - limits.headroom)
    tile.spot_start[tile.side * tile.side] = count
    for spot in range(count):
        for direction in range(4):
            column = tile.spot_cell[spot, 0] + STEP_X[direction]
            row = tile.spot_cell[spot, 1] + STEP_Y[direction]
            tile.link[spot, direction] = -1
            if 0 <= column < tile.side and 0 <= row < tile.side:
                cell = row * tile.side + column
                for other in range(tile.spot_start[cell], tile.spot_start[cell + 1]):
                    if abs(tile.spot_height[other] - tile.spot_height[spot]) <= limits.step:
                        tile.link[spot, direction] = other
