"""The inner level: one segment's shape, optimized for length, clearance, smoothness and cost."""

from typing import NamedTuple

import numpy as np

from ...data.routing import Routing
from ...data.surface import Graph, Walls
from ...maths.kernel import kernel
from ...maths.plane import length
from ...optimize import search
from ..locate import from_nearest_wall, walk_straight
from .courses import Course, Terrain

LEG = 1.25  # m between the points that are optimized
MOST_POINTS = 12
MEMBERS = 20
CHARTED_EVERY = 0.2  # m across the way at which clearance is measured
LEEWAY = 0.2  # of a segment's length, that its middle may move to either side
BEND = 2.5  # m of walking that one radian of turning within a metre is worth
GRAZE = 3.0  # and a metre with no clearance at all
BLOCKED = 1e7  # more than any clear segment costs


class Segment(NamedTuple):
    shortest: Course  # between its two ends
    directions: np.ndarray  # (2, 2) in which it should start and end; zero for any


def solve(
    segment: Segment, terrain: Terrain, walls: Walls, radius: float, routing: Routing, seed: int
) -> tuple[Course, float]:
    """The best clear shape that the swarm finds, and its cost. If it finds none, the shortest."""
    shortest, marks = segment.shortest, segment.shortest.marks()
    count = min(round(marks[-1] / LEG) - 1, MOST_POINTS)
    if count < 2:
        return shortest, terrain.cost(shortest)
    even = np.linspace(0, marks[-1], count + 2)
    base = np.column_stack([np.interp(even, marks, axis) for axis in shortest.points.T])
    along = np.gradient(base, axis=0)
    across = along[:, ::-1] * (-1, 1) / (np.hypot(*along.T)[:, None] + 1e-9)
    leeway = min(LEEWAY * marks[-1], routing.spread) * np.sin(np.pi * even[1:-1] / marks[-1])
    reach = leeway.max() + 1e-3
    grazing = _grazing(shortest, base, across, reach, terrain, walls, radius, routing.clearance)
    points, nodes = base.copy(), np.empty(count + 2, np.int32)
    nodes[0], end = shortest.nodes[0], shortest.nodes[-1]
    shape = base, across, segment.directions
    fixed = *terrain, *shape, grazing, reach, routing.smoothness * BEND, end, points, nodes

    def cost(offsets: np.ndarray) -> np.ndarray:
        costs = np.empty(len(offsets))
        _price(offsets, costs, *fixed)
        return costs

    best = search(cost, -leeway, leeway, routing.method, MEMBERS, routing.iterations, seed)
    # The shortest route's own line is a fair candidate, which a swarm may miss in a narrow place.
    winner = best.x if best.cost <= cost(np.zeros((1, count)))[0] else np.zeros(count)
    least = float(cost(winner[None])[0])
    return (Course(points, nodes), least) if least < BLOCKED else (shortest, BLOCKED)


def _grazing(
    shortest: Course,
    base: np.ndarray,
    across: np.ndarray,
    reach: float,
    terrain: Terrain,
    walls: Walls,
    radius: float,
    clearance: float,
) -> np.ndarray:
    """What lack of clearance costs a metre, by half leg and by offset from `-reach` to `reach`.

    Asking the walls for each trial instead would take most of the time.
    """
    marks, steps = shortest.marks(), np.arange(len(base))
    middles = np.arange(0.25, len(base) - 1, 0.5)
    line = np.column_stack([np.interp(middles, steps, axis) for axis in (*base.T, *across.T)])
    offsets = np.linspace(-reach, reach, int(2 * reach / CHARTED_EVERY) + 2)
    places = (line[:, None, :2] + offsets[:, None] * line[:, None, 2:]).reshape(-1, 2)
    floors = terrain.graph.center[shortest.nodes, 2]
    heights = np.interp(middles / steps[-1] * marks[-1], marks, floors).repeat(len(offsets))
    gaps = np.empty(len(places))
    _measure_gaps(walls, places, heights, gaps)
    lack = np.clip((radius + clearance - gaps) / max(clearance, radius), 0, None)
    return (GRAZE * lack**2).reshape(len(middles), -1)


@kernel
def _measure_gaps(walls: Walls, places: np.ndarray, heights: np.ndarray, gaps: np.ndarray) -> None:
    width, depth = walls.columns * walls.size, (len(walls.start) - 1) // walls.columns * walls.size
    for at in range(len(places)):
        x, y, gaps[at] = places[at, 0], places[at, 1], 0.0
        if 0 <= x < width and 0 <= y < depth:
            dx, dy = from_nearest_wall(walls, x, y, heights[at], 0.0, 0.0)
            gaps[at] = length(dx, dy)


@kernel
def _price(
    offsets: np.ndarray,
    costs: np.ndarray,
    graph: Graph,
    toll: np.ndarray,
    base: np.ndarray,
    across: np.ndarray,
    directions: np.ndarray,
    grazing: np.ndarray,
    reach: float,
    bend: float,
    end: int,
    points: np.ndarray,
    nodes: np.ndarray,
) -> None:
    """Leaves the last member's shape in `points` and `nodes`."""
    last, columns = len(base) - 1, grazing.shape[1]
    for member in range(len(offsets)):
        total, before, ux, uy = 0.0, 0.0, directions[0, 0], directions[0, 1]
        for at in range(1, last + 1):
            offset = offsets[member, at - 1] if at < last else 0.0
            x, y = points[at - 1, 0], points[at - 1, 1]
            to_x, to_y = base[at, 0] + offset * across[at, 0], base[at, 1] + offset * across[at, 1]
            node, cost = walk_straight(graph, toll, nodes[at - 1], x, y, to_x, to_y)
            if node < 0 or (at == last and node != end):
                # The farther it gets the better, which leads the swarm out of the thicket.
                total = BLOCKED * (2 + last - at - (cost if node < 0 else 0.0))
                break
            points[at, 0], points[at, 1], nodes[at] = to_x, to_y, node
            leg = length(to_x - x, to_y - y) + 1e-9
            vx, vy = (to_x - x) / leg, (to_y - y) / leg
            if ux != 0 or uy != 0:
                total += bend * ((vx - ux) ** 2 + (vy - uy) ** 2) / leg
            if at == last and (directions[1, 0] != 0 or directions[1, 1] != 0):
                total += bend * ((vx - directions[1, 0]) ** 2 + (vy - directions[1, 1]) ** 2) / leg
            for half in range(2):
                aside = before + (offset - before) * (0.25 + half / 2)
                column, row = (aside + reach) / (2 * reach) * (columns - 1), 2 * at - 2 + half
                left, right = grazing[row, int(column)], grazing[row, int(column) + 1]
                total += (left + (right - left) * (column % 1)) * leg / 2
            total, before, ux, uy = total + cost, offset, vx, vy
        costs[member] = total
