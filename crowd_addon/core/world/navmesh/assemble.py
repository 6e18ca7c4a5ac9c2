"""Builds a whole navmesh: tiles in parallel, then the graph, the walls and the floors."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...maths.buckets import sort_into_squares
from ...runtime.navmesh import BLOCK, BodySize, NavGraph, Navmesh, Walls
from ...scenario.routing import WALL_SIGHT
from .edges import join_nodes
from .floors import floors_of, is_level_enough
from .narrow_gaps import raise_cost_of_squeezes
from .tile import FLOOR, OBSTACLE, STEEP, TILE, Limits, Soup
from .tiling import work_tiles


class Geometry(NamedTuple):
    """Holds the triangles of the set, in meters from the model's origin."""

    ground: np.ndarray  # (triangles, 3, 3)
    cost: np.ndarray  # (triangles,) 1 or more; infinite where people keep off
    obstacles: np.ndarray  # (triangles, 3, 3)
    detail: np.ndarray  # (boxes, 4) x and y from and to, where moving obstacles come to rest


def assemble(
    geometry: Geometry, body: BodySize, threads: int, progress: Callable[[float], None]
) -> Navmesh:
    """Build the navmesh on which bodies of one size can walk."""
    ground = geometry.ground
    walkable = is_level_enough(ground, body.max_slope)
    soup = Soup(
        triangles=np.concatenate([ground, geometry.obstacles]) / [body.cell, body.cell, 1],
        kind=np.r_[np.where(walkable, FLOOR, STEEP), [OBSTACLE] * len(geometry.obstacles)].astype(
            np.int8
        ),
        cost=np.r_[geometry.cost, np.ones(len(geometry.obstacles))].astype(np.float32),
        detail=geometry.detail / body.cell,
    )
    limits = Limits(
        cell=body.cell,
        halo=math.ceil(body.clearance / body.cell) + 4,
        headroom=body.headroom,
        step=max(body.max_step, math.tan(body.max_slope) * body.cell) + 1e-3,
        clearance=body.clearance / body.cell,
    )
    columns, rows = (int(far / body.cell + 2) // TILE + 1 for far in ground.max(axis=(0, 1))[:2])
    walls, squares, values = work_tiles(soup, limits, columns, rows, threads, progress)
    columns, rows = columns * (TILE // BLOCK), rows * (TILE // BLOCK)
    block = squares[:, 1] // BLOCK * columns + squares[:, 0] // BLOCK
    order = np.argsort(block, kind="stable")
    squares, values = squares[order], values[order]
    graph = _graph(limits, columns, rows, block, squares, values)
    size = BLOCK * body.cell
    sight = body.radius + WALL_SIGHT
    buckets = sort_into_squares(walls.reshape(-1, 2, 3), size, columns, rows, sight)
    outline = Walls(size, columns, body.clearance, *buckets, walls)
    raise_cost_of_squeezes(graph, outline, body.radius)
    extent, slope = np.array([columns, rows]) * size, math.tan(body.max_slope)
    return Navmesh(
        graph=graph,
        walls=outline,
        floors=floors_of(ground[walkable], (size / 8, size / 2), extent, limits.step, slope),
        node_area=(squares[:, 4] * body.cell**2).astype(np.float32),
        sealed=np.bincount(graph.region, weights=1 - squares[:, 5]) == 0,
    )


def _graph(
    limits: Limits,
    columns: int,
    rows: int,
    block: np.ndarray,
    squares: np.ndarray,
    values: np.ndarray,
) -> NavGraph:
    """Return the graph that joins the nodes of all tiles."""
    per_block = np.bincount(block, minlength=columns * rows)
    return join_nodes(
        NavGraph(
            cell=limits.cell,
            step=limits.step,
            columns=columns,
            rows=rows,
            block_start=np.r_[0, np.cumsum(per_block)].astype(np.int32),
            square=np.ascontiguousarray(squares[:, :3], np.int32),
            mask=squares[:, 3].copy(),
            center=values[:, :3].copy(),
            heights=values[:, 3:5].copy(),
            cost=values[:, 5].copy(),
            region=np.full(len(squares), -1, np.int32),
            edge_start=np.zeros(len(squares) + 1, np.int32),
            edge_node=np.empty(0, np.int32),
            edge_portal=np.empty((0, 2), np.float32),
        )
    )
