"""The life of an intention: enter, set out, arrive, wait, and go on or leave."""

import math

import numpy as np

from ...data.model import AREA, PATH, POINT, TRACK, Agents, Cohort, Goals, Model
from ...data.state import (
    ABSENT,
    ARRIVE,
    CHASE,
    FOLLOW,
    GONE,
    REST,
    SETTLE,
    STUCK,
    TRAVEL,
    UNREACHABLE,
    Intention,
    Movement,
    State,
)
from ...data.surface import Graph
from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import length
from ...world.goal_shapes import is_in_goal, point_along
from ...world.locate import ALL_REGIONS, nearest_place
from .itinerary import pursue, rest, set_out
from .spots import aim_at_spot, claim, crowd_depth, release

NOTHING = -1
APPROACH = 3.0  # m from a goal, or from the crowd round it, at which a spot is picked
PATH_LEAD = 0.9  # m ahead on a path that an agent walks toward
HEADWAY, PATIENCE = 0.5, 20.0  # stuck is less than this many metres in this many seconds
SETTLE_PATIENCE = 2.5  # s without headway after which any place near the goal will do


@kernel
def intend(
    turn: np.ndarray, cohort: Cohort, model: Model, state: State, incidents: np.ndarray
) -> int:
    """Write (kind, agent, goal) for whatever befalls an agent, and return how many."""
    agents, goals, graph, time = model.agents, model.goals, cohort.surface.graph, state.time
    routes, command = state.routes, state.command
    movement, intention = state.movement, state.intention
    count, position = 0, movement.position
    for agent in turn:
        if intention.mode[agent] == ABSENT and time >= agents.entry_time[agent]:
            _enter(agent, agents, state)
        mode, goal, incident = intention.mode[agent], intention.goal[agent] + 0, NOTHING
        if mode in (ABSENT, GONE):
            continue
        if mode == REST:
            _keep_place(agent, goals, state)
        idle_for = _time_without_headway(agent, time, mode, position, intention)
        has_route = routes.serial[agent] == intention.serial[agent]
        remaining = command.remaining[agent] if has_route else np.inf
        if mode == TRAVEL and has_route and routes.goal[agent] >= 0:
            goal = intention.goal[agent] = routes.goal[agent]
            if goals.kind[goal] in (PATH, TRACK):
                pursue(agent, goal, goals, position, intention)
            elif _travel(agent, goal, remaining, agents, goals, movement, intention):
                incident = ARRIVE
        elif mode == SETTLE:
            blocked = idle_for > SETTLE_PATIENCE and _is_hemmed_in(agent, idle_for, state)
            if idle_for > SETTLE_PATIENCE - 0.5 or (has_route and routes.count[agent] != 2):
                intention.skirting[agent] = False  # the way round is not free
            direct = intention.spot[agent] < 0 or aim_at_spot(
                agent, goal, goals, position, intention
            )
            incident = ARRIVE if (direct and remaining < 0.12) or blocked else NOTHING
        if incident == ARRIVE:
            _arrive(agent, goal, time, goals, movement, intention)
        if intention.mode[agent] == REST and time >= intention.until[agent]:
            missed = _go_on(agent, time, agents, goals, position, intention)
            if missed >= 0 and incident == NOTHING:
                incident, goal = UNREACHABLE, missed
            elif missed >= 0:
                intention.visits[agent] -= 1  # one incident a turn: it finds out on its next
        if incident == NOTHING and intention.mode[agent] in (FOLLOW, CHASE):
            goal = intention.goal[agent]
            if _keep_up(agent, goal, time, agents, goals, graph, movement, intention):
                incident = ARRIVE
        elif intention.mode[agent] in (FOLLOW, CHASE):
            _keep_up(agent, intention.goal[agent], time, agents, goals, graph, movement, intention)
        if incident == NOTHING and idle_for > PATIENCE and _is_stuck(agent, idle_for, state):
            lost = has_route and routes.count[agent] == 0 and remaining == np.inf
            incident, intention.checkpoint[agent, 2] = UNREACHABLE if lost else STUCK, time
        if incident != NOTHING:
            incidents[count, 0], incidents[count, 1], incidents[count, 2] = incident, agent, goal
            count += 1
    return count


@routine
def _enter(agent: int, agents: Agents, state: State) -> None:
    """Appear, unless someone is on the spot."""
    table, position, intention = state.table, state.movement.position, state.intention
    for slot in range(table.start[agent], table.start[agent] + table.count[agent]):
        other = table.listed[slot]
        gap = length(
            position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
        )
        level = abs(position[other, 2] - position[agent, 2]) < agents.headroom[agent]
        if (
            intention.present[other]
            and level
            and gap < (agents.radius[agent] + agents.radius[other]) * 1.5
        ):
            return
    if table.count[agent]:  # it is in the table, so others will see it
        intention.mode[agent], intention.present[agent] = REST, True


@inlined
def _keep_place(agent: int, goals: Goals, state: State) -> None:
    intention, position, focus = (
        state.intention,
        state.movement.position,
        state.intention.focus[agent],
    )
    if state.command.swept[agent]:  # its place goes with it
        for axis in range(3):
            intention.target[agent, axis] = position[agent, axis]
        intention.facing[agent] = state.movement.heading[agent]
    elif focus >= 0:
        dx, dy = (
            goals.center[focus, 0] - position[agent, 0],
            goals.center[focus, 1] - position[agent, 1],
        )
        if length(dx, dy) > 0.4:
            intention.facing[agent] = math.atan2(dy, dx)


@inlined
def _time_without_headway(
    agent: int, time: float, mode: int, position: np.ndarray, intention: Intention
) -> float:
    x, y, checkpoint = position[agent, 0], position[agent, 1], intention.checkpoint
    if mode == REST or length(x - checkpoint[agent, 0], y - checkpoint[agent, 1]) > HEADWAY:
        checkpoint[agent, 0], checkpoint[agent, 1], checkpoint[agent, 2] = x, y, time
    return time - checkpoint[agent, 2]


@inlined
def _is_hemmed_in(agent: int, idle_for: float, state: State) -> bool:
    """By people who have settled. One who only queues on the way must not stop there for good."""
    percepts, position, wanted = state.percepts, state.movement.position, state.command.wanted
    for index in range(percepts.touch_count[agent]):
        other = percepts.agents[agent, index]
        dx, dy = position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
        if (
            state.intention.mode[other] == REST
            and dx * wanted[agent, 0] + dy * wanted[agent, 1] > 0
        ):
            return state.routes.count[agent] == 2 or idle_for > 4 * SETTLE_PATIENCE
    return state.command.remaining[agent] < 1.0


@inlined
def _is_stuck(agent: int, idle_for: float, state: State) -> bool:
    """A place in a queue that moves is not stuck, unless its turn never comes."""
    intention, percepts = state.intention, state.percepts
    for index in range(percepts.agent_count[agent] if idle_for < 3 * PATIENCE else 0):
        other = percepts.agents[agent, index]
        moved = state.time - intention.checkpoint[other, 2] < PATIENCE / 2
        if moved and intention.mode[other] != REST:
            return False
    return intention.until[agent] != np.inf


@inlined
def _travel(
    agent: int,
    goal: int,
    remaining: float,
    agents: Agents,
    goals: Goals,
    movement: Movement,
    intention: Intention,
) -> bool:
    """Whether it is there. Near a goal to stand at, it makes for a spot of its own."""
    position = movement.position
    radius = 0.0 if goals.kind[goal] == AREA else goals.radius[goal]
    if goals.spots[goal, 1] > goals.spots[goal, 0]:
        if remaining < APPROACH + radius + crowd_depth(goals, goal, intention):
            spot = claim(agent, goal, agents.region[agent], goals, position, intention)
            for axis in range(3):
                place = goals.spot_point[spot, axis] if spot >= 0 else position[agent, axis]
                intention.target[agent, axis] = place
            intention.mode[agent], intention.skirting[agent] = SETTLE, True
            intention.serial[agent] += 1
        return False
    # A crowd cannot all pass over one point, so on the way to another goal near is enough.
    slack = 0.0 if goals.leaves[goal] else 3.0 * movement.delay[agent]
    if remaining < agents.radius[agent] * 1.5 + slack:
        return True
    x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
    by_route = goals.kind[goal] == AREA or remaining < radius + slack + 1
    return by_route and is_in_goal(goals, goal, x, y, z, slack)


@routine
def _arrive(
    agent: int, goal: int, time: float, goals: Goals, movement: Movement, intention: Intention
) -> None:
    position = movement.position
    intention.facing[agent] = movement.heading[agent]
    intention.focus[agent] = goal if goals.kind[goal] == POINT else -1
    intention.visits[agent] += 1
    rest(agent, time + goals.wait[goal], position, intention)


@routine
def _go_on(
    agent: int,
    time: float,
    agents: Agents,
    goals: Goals,
    position: np.ndarray,
    intention: Intention,
) -> int:
    goal = intention.goal[agent]
    if goal >= 0 and goals.leaves[goal]:
        release(agent, goal, goals, intention)
        intention.mode[agent], intention.present[agent] = GONE, False
        return -1
    missed = set_out(agent, time, agents, goals, position, intention)
    if goal >= 0 and intention.until[agent] != np.inf:
        release(agent, goal, goals, intention)
    return missed


@routine
def _keep_up(
    agent: int,
    goal: int,
    time: float,
    agents: Agents,
    goals: Goals,
    graph: Graph,
    movement: Movement,
    intention: Intention,
) -> bool:
    """Move the target along a path or with a moving goal. True on arrival."""
    position = movement.position
    x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
    if intention.mode[agent] == CHASE:
        tx, ty, tz = point_along(goals, goal, time)
        gap = length(tx - x, ty - y)
        near = max(goals.radius[goal], 3 * agents.radius[agent]) + 2.0 * movement.delay[agent]
        there = gap < near and -1.0 < tz - z < 2.5
        # Aim for where it will be, so as to cut it off rather than trail it.
        tx, ty, tz = point_along(goals, goal, time + min(gap / agents.max_speed[agent], 2.0))
        if goals.wait[goal] == np.inf and gap < near + 3:
            part = max(1 - 0.8 * near / (length(tx - x, ty - y) + 1e-6), 0.0)
            tx, ty = x + (tx - x) * part, y + (ty - y) * part
    else:
        tx, ty, tz, there = _lead_on_path(agent, goal, agents, goals, graph, movement, intention)
    intention.target[agent, 0], intention.target[agent, 1], intention.target[agent, 2] = tx, ty, tz
    if there and goals.wait[goal] == np.inf:
        # It stays with a moving last goal for good, and arrives only once.
        intention.checkpoint[agent, 2] = time
        there, intention.until[agent] = intention.until[agent] != np.inf, np.inf
    elif there and goals.spots[goal, 1] > goals.spots[goal, 0]:
        _travel(agent, goal, 0.0, agents, goals, movement, intention)
        return False
    elif there:
        _arrive(agent, goal, time, goals, movement, intention)
        if goals.wait[goal] == 0:
            intention.until[agent] = -np.inf
    return there


@inlined
def _lead_on_path(
    agent: int,
    goal: int,
    agents: Agents,
    goals: Goals,
    graph: Graph,
    movement: Movement,
    intention: Intention,
) -> tuple[float, float, float, bool]:
    x, y = movement.position[agent, 0], movement.position[agent, 1]
    total, half = goals.points[goals.shape[goal, 1] - 1, 3], goals.radius[goal]
    offset = (2 * agents.lane[agent] - 1) * max(half - agents.radius[agent], 0.0)
    lead = PATH_LEAD + 1.5 * movement.delay[agent] + 0.3 * agents.speed[agent] + 0.5 * half
    lead = min(lead, 0.3 + total / 16)  # or a small ring would be all within reach from its middle
    at = np.float64(intention.progress[agent])  # in float32 it might never reach the total
    while True:
        intention.progress[agent] = at
        tx, ty, tz = point_along(goals, goal, at)
        ax, ay, _ = point_along(goals, goal, at - half - 0.1)
        bx, by, _ = point_along(goals, goal, at + half + 0.1)
        across = offset / (length(bx - ax, by - ay) + 1e-6)
        tx, ty = tx + (by - ay) * across, ty - (bx - ax) * across
        node, px, py = nearest_place(graph, tx, ty, tz, abs(offset) + 0.5, 1.0, ALL_REGIONS)
        usable = node >= 0 and graph.region[node] == agents.region[agent]
        if at >= total:
            near = min(0.5 + 3.0 * movement.delay[agent], lead)
            if goals.spots[goal, 1] > goals.spots[goal, 0]:
                near = lead
            return px, py, tz, not usable or length(px - x, py - y) < near
        if usable and (length(px - x, py - y) > lead or abs(tz - movement.position[agent, 2]) > 2):
            return px, py, tz, False
        at = min(at + 0.25, total)
