"""The cost of travel to the nearest source, by fast marching over the nodes.

One field serves everyone who asks for the same goal, and is thrown away afterward, so a thousand
goals need no more memory than one.
"""

import math

import numpy as np

from ...data.surface import Graph
from ...maths.bundle import Bundle
from ...maths.kernel import inlined, routine
from ...maths.plane import length

UNSEEN, SETTLED = -1, -2


class Search(Bundle):
    """Working memory for one thread."""

    cost: np.ndarray  # (nodes,) infinite where unseen
    parents: np.ndarray  # (nodes, 2) the way leads between these two; a source has -1, its index
    share: np.ndarray  # (nodes,) how far from the first parent to the second
    slot: np.ndarray  # (nodes,) in the heap, or UNSEEN or SETTLED
    heap: np.ndarray  # (nodes,)
    seen: np.ndarray  # (nodes,)
    counts: np.ndarray  # (2,) in the heap, and seen
    box: np.ndarray  # (4,) x and y from and to, round those who ask
    end: np.ndarray  # (1, 2) the source, where that is not a goal's anchor
    points: np.ndarray  # (2, 2 * nodes + 4, 3) two polylines: x, y, cost so far
    nodes: np.ndarray  # (2, 2 * nodes + 4)


def new_search(nodes: int) -> Search:
    return Search(
        cost=np.full(nodes, np.inf, np.float32),
        parents=np.empty((nodes, 2), np.int32),
        share=np.empty(nodes, np.float32),
        slot=np.full(nodes, UNSEEN, np.int32),
        heap=np.empty(nodes, np.int32),
        seen=np.empty(nodes, np.int32),
        counts=np.zeros(2, np.int64),
        box=np.empty(4),
        end=np.empty((1, 2), np.float32),
        points=np.empty((2, 2 * nodes + 4, 3), np.float64),
        nodes=np.empty((2, 2 * nodes + 4), np.int32),
    )


@inlined
def clear(search: Search) -> None:
    for index in range(search.counts[1]):
        search.cost[search.seen[index]], search.slot[search.seen[index]] = np.inf, UNSEEN
    search.counts[0] = search.counts[1] = 0


@inlined
def offer(search: Search, node: int, cost: float, first: int, second: int, share: float) -> None:
    if cost >= search.cost[node]:
        return
    search.cost[node], search.share[node] = cost, share
    search.parents[node, 0], search.parents[node, 1] = first, second
    slot = search.slot[node] + 0
    if slot == UNSEEN:
        slot, search.seen[search.counts[1]] = search.counts[0], node
        search.counts[0] += 1
        search.counts[1] += 1
    while slot > 0 and search.cost[search.heap[(slot - 1) >> 1]] > cost:
        search.heap[slot] = search.heap[(slot - 1) >> 1]
        search.slot[search.heap[slot]] = slot
        slot = (slot - 1) >> 1
    search.heap[slot], search.slot[node] = node, slot


@inlined
def _take_cheapest(search: Search) -> int:
    heap, cost = search.heap, search.cost
    search.counts[0] -= 1
    cheapest, count, slot = heap[0], search.counts[0], 0
    last = heap[count]
    while 2 * slot + 1 < count:
        child = 2 * slot + 1
        child += child + 1 < count and cost[heap[child + 1]] < cost[heap[child]]
        if cost[heap[child]] >= cost[last]:
            break
        heap[slot], search.slot[heap[child]] = heap[child], slot
        slot = child
    heap[slot], search.slot[last] = last, slot
    search.slot[cheapest] = SETTLED
    return cheapest


@inlined
def _between(
    graph: Graph, search: Search, node: int, first: int, second: int, toll: float
) -> tuple[float, float]:
    """The cost by way of the best point between two settled neighbors, and where that lies."""
    center = graph.center
    ax, ay = center[first, 0] - center[node, 0], center[first, 1] - center[node, 1]
    bx, by = center[second, 0] - center[node, 0], center[second, 1] - center[node, 1]
    ex, ey, cross = bx - ax, by - ay, abs(ax * by - ay * bx)
    span = ex * ex + ey * ey
    rise = (search.cost[second] - search.cost[first]) / toll
    if rise * rise >= span or ax * bx + ay * by < -0.6 * cross or cross == 0:
        return np.inf, 0.0
    share = (-(ax * ex + ay * ey) - rise * cross / math.sqrt(span - rise * rise)) / span
    if not 0 < share < 1:
        return np.inf, 0.0
    across = length(ax + share * ex, ay + share * ey)
    return search.cost[first] + (share * rise + across) * toll, share


@routine
def march_to(
    graph: Graph, toll: np.ndarray, search: Search, wanted: int, box: np.ndarray, bound: float
) -> bool:
    """Settle nodes until `wanted` is, skipping those from which `box` costs more than `bound`."""
    center = graph.center
    while search.slot[wanted] != SETTLED and search.counts[0]:
        done = _take_cheapest(search)
        x, y = center[done, 0], center[done, 1]
        off_x, off_y = max(box[0] - x, x - box[2], 0.0), max(box[1] - y, y - box[3], 0.0)
        if search.cost[done] + length(off_x, off_y) > bound:
            continue
        for edge in range(graph.edge_start[done], graph.edge_start[done + 1]):
            node = graph.edge_node[edge]
            if search.slot[node] == SETTLED:
                continue
            dx, dy, price = center[node, 0] - x, center[node, 1] - y, toll[node]
            mine = graph.square[node, 2] / (graph.square[node, 2] + graph.square[done, 2])
            best = search.cost[done] + length(dx, dy) * (price * mine + toll[done] * (1 - mine))
            partner, best_share = done, 0.0
            if toll[done] < 1.5 * price and price < 1.5 * toll[done]:
                for other_edge in range(graph.edge_start[node], graph.edge_start[node + 1]):
                    other = graph.edge_node[other_edge]
                    if search.slot[other] == SETTLED and other != done:
                        dearest = max(price, toll[done], toll[other])
                        cost, share = _between(graph, search, node, done, other, dearest)
                        if cost < best:
                            best, partner, best_share = cost, other, share
            offer(search, node, max(best, search.cost[done] + 1e-3), done, partner, best_share)
    return search.slot[wanted] == SETTLED
