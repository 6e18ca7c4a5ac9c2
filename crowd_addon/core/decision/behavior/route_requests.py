"""Serves requests for routes. Agents who want and know the same share one search."""

import numpy as np

from ...maths.jobs import run_jobs
from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import length
from ...runtime.model import AREA, Agents, Cohort, Goals, Model
from ...runtime.navmesh import NavGraph
from ...runtime.state import TRAVEL, WAYPOINTS, Routes, State
from ...runtime.ticks import TICK_RATE
from ...world.goal_shapes import is_on_goal_level, nearest_in_goal
from ...world.locate import ALL_REGIONS, nearest_place, walk_straight
from ...world.pathfinding.search import Search, clear, new_search, offer, settle
from ...world.pathfinding.string_pulling import swing_wide, tighten, trace_back
from .cost_field import costs_known_to
from .waypoints import CONTENT, DOUBTFUL, LOST, cost_ahead, is_another_way

WORTH_A_CHANGE = 0.85  # of the old route's cost, less a few meters
SHUT = 100.0  # a route that costs this much more, jams aside, has been closed
TARGET_REACH = 3.0  # m from a target, such as one inside an obstacle, at which a route may end
NODES_FOR_THREADS = 20_000  # on a smaller navmesh a search is quicker than starting a thread


def serve_requests(turn: np.ndarray, cohort: Cohort, model: Model, state: State) -> np.ndarray:
    """Find routes for agents who have none, and return those agents.

    Once a second, it also looks for better routes for those who doubt theirs.
    """
    routes, intention = state.routes, state.intention
    members, nodes = cohort.members, len(cohort.navmesh.node_area)
    asking = lost = turn[routes.request[turn] == LOST]
    if state.tick % TICK_RATE == 0:
        doubtful = members[(routes.request[members] == DOUBTFUL) & intention.present[members]]
        current = routes.serial[doubtful] == intention.serial[doubtful]
        asking = np.concatenate([lost, doubtful[current]])
    if not len(asking):
        return lost
    unseen = state.movers.resting & ~state.percepts.seen_at_rest[asking]
    one_ways = state.one_ways
    suits = one_ways.suit(asking, model, state) if one_ways else unseen[:, :0]
    wishes = np.c_[
        np.where(intention.mode[asking] == TRAVEL, intention.choices[asking, 0], -1 - asking),
        intention.choices[asking, 1],
        intention.shunned[asking],
        routes.request[asking],
        np.packbits(np.c_[unseen, suits], axis=1),
    ]
    order = np.lexsort(wishes.T)
    changes = np.diff(wishes[order], axis=0).any(axis=1)
    groups = np.split(asking[order], np.flatnonzero(changes) + 1)

    def work(thread: int, group: np.ndarray) -> None:
        calm, with_jams = costs_known_to(group[0], cohort, model, state)
        node_cost = with_jams if routes.request[group[0]] == DOUBTFUL else calm
        if one_ways:
            own = one_ways.suit(group[:1], model, state)[0]
            calm = one_ways.opened(calm, cohort, own, prefers=False)
            node_cost = one_ways.opened(node_cost, cohort, own, prefers=True)
        _plan(group, cohort, model, state, search_of(cohort, thread, state), node_cost, calm)

    run_jobs(work, groups, state.threads if nodes > NODES_FOR_THREADS else 1)
    return lost


def search_of(cohort: Cohort, thread: int, state: State) -> Search:
    """Return a thread's working memory for searches on a cohort's navmesh."""
    key = cohort.first_node, thread
    if key not in state.searches:
        state.searches[key] = new_search(len(cohort.navmesh.node_area))
    return state.searches[key]


@kernel
def _plan(
    group: np.ndarray,
    cohort: Cohort,
    model: Model,
    state: State,
    search: Search,
    node_cost: np.ndarray,
    calm: np.ndarray,
) -> None:
    """Run one search from a group's goal, and give each of its agents a route."""
    agents, goals, graph, time = model.agents, model.goals, cohort.navmesh.graph, state.time
    intention, routes = state.intention, state.routes
    leader, box = group[0], search.box
    box[0], box[1], box[2], box[3] = np.inf, np.inf, -np.inf, -np.inf
    for agent in group:
        for axis in range(2):
            value = routes.place[agent, axis]
            box[axis], box[axis + 2] = min(box[axis], value), max(box[axis + 2], value)
    clear(search)
    first = intention.choices[leader, 0] if intention.mode[leader] == TRAVEL else -1
    if first >= 0:
        for goal in range(first, intention.choices[leader, 1]):
            # A mind has waited for the start itself, which in float32 may be a hair later.
            is_early = goals.start[goal] > time and not agents.mindful[leader]
            if is_early or intention.shunned[leader] >> min(goal - first, 63) & 1:
                continue
            for anchor in range(goals.anchors[goal, 0], goals.anchors[goal, 1]):
                point = goals.anchor_point[anchor]
                offer(search, goals.anchor_node[anchor], point[0], point[1], 0.0, -1 - anchor)
    else:
        x = intention.target[leader, 0]
        y = intention.target[leader, 1]
        z = intention.target[leader, 2]
        node, x, y = nearest_place(graph, x, y, z - 0.4, TARGET_REACH, 2.2, ALL_REGIONS)
        if node >= 0 and graph.region[node] == routes.region[leader]:
            offer(search, node, x, y, 0.0, -1)
    for agent in group:
        if settle(graph, node_cost, search, routes.node[agent]):
            _adopt(agent, first, agents, goals, graph, node_cost, calm, routes, search)
        elif routes.request[agent] == LOST:
            routes.count[agent] = 0
        routes.request[agent] = CONTENT


@routine
def _adopt(
    agent: int,
    goal: int,
    agents: Agents,
    goals: Goals,
    graph: NavGraph,
    node_cost: np.ndarray,
    calm: np.ndarray,
    routes: Routes,
    search: Search,
) -> None:
    """Give an agent its route from a finished search, unless its old one is about as good."""
    x, y = routes.place[agent, 0], routes.place[agent, 1]
    count, source = trace_back(graph, node_cost, search, routes.node[agent], x, y)
    count = tighten(graph, node_cost, search, count)
    points, nodes = search.points[0], search.nodes[0]
    routes.shut[agent] = _crosses_closed_ground(graph, calm, search, count)
    if routes.request[agent] == DOUBTFUL:
        old = cost_ahead(agent, graph, node_cost, routes, np.inf)
        if points[count - 1, 2] > WORTH_A_CHANGE * old - 2:
            return
        # Skirting a crowd only to push in at its head would set everyone milling round it.
        open_way = cost_ahead(agent, graph, calm, routes, np.inf) < points[count - 1, 2] + SHUT
        same_goal = (
            goal < 0
            or goals.anchors[routes.goal[agent], 0] <= source < goals.anchors[routes.goal[agent], 1]
        )
        if (
            open_way
            and same_goal
            and not is_another_way(agent, graph, routes, points[:count], nodes)
        ):
            return
    while goal >= 0 and source >= goals.anchors[goal, 1]:
        goal += 1
    swing_wide(graph, calm, search, count, agents.lane[agent], agents.swing[agent])
    if goal >= 0 and goals.kind[goal] == AREA:
        _end_at_nearest(goal, goals, graph, node_cost, search, count)
    to_go = 0.0
    for at in range(count - 1, -1, -1):
        if at < WAYPOINTS:
            routes.points[agent, at, 0], routes.points[agent, at, 1] = points[at, 0], points[at, 1]
            routes.points[agent, at, 2], routes.nodes[agent, at] = to_go, nodes[at]
        if at:
            to_go += length(points[at, 0] - points[at - 1, 0], points[at, 1] - points[at - 1, 1])
    routes.count[agent], routes.next[agent], routes.goal[agent] = min(count, WAYPOINTS), 1, goal


@inlined
def _crosses_closed_ground(graph: NavGraph, calm: np.ndarray, search: Search, count: int) -> bool:
    """Tell whether the route in `search` leads through an obstacle at rest."""
    points, nodes, excess = search.points[0], search.nodes[0], 0.0
    if calm[nodes[0]] > graph.cost[nodes[0]]:  # it only stands close beside an obstacle
        return False
    for at in range(count - 1):
        x, y, to_x, to_y = points[at, 0], points[at, 1], points[at + 1, 0], points[at + 1, 1]
        excess += walk_straight(graph, calm, nodes[at], x, y, to_x, to_y)[1]
        excess -= walk_straight(graph, graph.cost, nodes[at], x, y, to_x, to_y)[1]
    return excess > SHUT


@inlined
def _end_at_nearest(
    goal: int, goals: Goals, graph: NavGraph, node_cost: np.ndarray, search: Search, count: int
) -> None:
    """Move a route's end to the nearest point of its area goal, which keeps a crowd abreast."""
    before = search.points[0, count - 2]
    last = search.points[0, count - 1]
    start = search.nodes[0, count - 2]
    x, y = nearest_in_goal(goals, goal, before[0], before[1])
    inward = 0.2 / (length(x - before[0], y - before[1]) + 1e-6)
    x, y = x + (x - before[0]) * inward, y + (y - before[1]) * inward
    node, cost = walk_straight(graph, node_cost, start, before[0], before[1], x, y)
    cheap = cost <= last[2] - before[2] + 1
    if node >= 0 and cheap and is_on_goal_level(goals, goal, graph.center[node, 2]):
        last[0], last[1], search.nodes[0, count - 1] = x, y, node
