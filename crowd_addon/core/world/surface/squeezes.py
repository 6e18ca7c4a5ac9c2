"""People pass a gap of their own width if they must, but do not choose it as a shortcut."""

from ...data.surface import Graph, Walls
from ...maths.kernel import inlined, kernel
from ...maths.plane import clamp, from_segment, length

TIGHT, EASY = 1.1, 1.35  # gaps, in body widths
SQUEEZE_COST = 12.0


@inlined
def _from_nearest_wall(
    graph: Graph, walls: Walls, node: int, away_x: float, away_y: float
) -> tuple[float, float]:
    """Of the walls that push against the given vector; of all walls if that is zero."""
    x, y, z, ends = graph.center[node, 0], graph.center[node, 1], graph.center[node, 2], walls.ends
    bucket = int(y / walls.size) * walls.columns + int(x / walls.size)
    best_x, best_y = 1e3, 0.0
    for index in range(walls.start[bucket], walls.start[bucket + 1]):
        wall = walls.listed[index]
        dx, dy = from_segment(x, y, ends[wall, 0], ends[wall, 1], ends[wall, 3], ends[wall, 4])
        level = (
            min(ends[wall, 2], ends[wall, 5]) - 0.5 < z < max(ends[wall, 2], ends[wall, 5]) + 0.5
        )
        opposed = dx * away_x + dy * away_y <= -0.7 * length(dx, dy) * length(away_x, away_y)
        if level and opposed and dx * dx + dy * dy < best_x * best_x + best_y * best_y:
            best_x, best_y = dx, dy
    return best_x, best_y


@kernel
def raise_cost_of_squeezes(graph: Graph, walls: Walls, radius: float) -> None:
    for node in range(len(graph.cost)):
        if graph.mask[node] != -1:
            dx, dy = _from_nearest_wall(graph, walls, node, 0.0, 0.0)
            ex, ey = _from_nearest_wall(graph, walls, node, dx, dy)
            gap = (length(dx, dy) + length(ex, ey)) / (2 * radius)
            graph.cost[node] *= (
                1 + SQUEEZE_COST * clamp((EASY - gap) / (EASY - TIGHT), 0.0, 1.0) ** 2
            )
