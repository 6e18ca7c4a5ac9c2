"""Picks each agent's next goal, and sets its intention to go there or to rest."""

import numpy as np

from ...maths.kernel import inlined, routine
from ...maths.streams import Purpose, draw
from ...runtime.model import IN_ORDER, LOOP, NEAREST, PATH, TRACK, Agents, Goals
from ...runtime.state import CHASE, FOLLOW, REST, TRAVEL, Intention, State
from ...world.goal_shapes import nearest_on_path, point_along, reaches

_GOAL_DRAW = int(Purpose.GOAL)


@inlined
def rest(agent: int, until: float, position: np.ndarray, intention: Intention) -> None:
    """Make an agent rest where it comes to a stand, until a time."""
    if intention.mode[agent] != REST:
        intention.halting[agent] = True
        for axis in range(3):
            intention.target[agent, axis] = position[agent, axis]
    intention.mode[agent], intention.until[agent] = REST, until
    intention.serial[agent] += 1


@routine
def pursue(agent: int, goal: int, goals: Goals, position: np.ndarray, intention: Intention) -> None:
    """Set an agent's intention to travel to a goal, follow its path or chase it."""
    kind = goals.kind[goal]
    intention.mode[agent] = FOLLOW if kind == PATH else CHASE if kind == TRACK else TRAVEL
    intention.goal[agent], intention.focus[agent] = goal, -1
    intention.choices[agent, 0], intention.choices[agent, 1] = goal, goal + 1
    intention.serial[agent] += 1
    if kind == PATH:
        x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
        intention.progress[agent] = _joining_mark(goals, goal, x, y, z)


@inlined
def _joining_mark(goals: Goals, goal: int, x: float, y: float, z: float) -> float:
    """Return how far along a path an agent joins it.

    One who is on it or beside it merges going forward. One who has its start ahead, is on another
    floor or begins a new lap goes to the start.
    """
    at, off = nearest_on_path(goals, goal, x, y, z)
    half, total = goals.radius[goal], goals.points[goals.shape[goal, 1] - 1, 3]
    if at >= total - min(half, total / 4) - 2:
        return 0.0
    if off < half + 1:
        return at
    ax, ay, _ = point_along(goals, goal, 0.0)
    bx, by, _ = point_along(goals, goal, 1.0)
    is_before = (ax - x) * (bx - ax) + (ay - y) * (by - ay) > 0
    if is_before or abs(point_along(goals, goal, at)[2] - z) > 2:
        return 0.0
    return at + min(off - half, (total - at) / 4)


@inlined
def _pick_one(agent: int, region: int, agents: Agents, goals: Goals) -> int:
    """Return one reachable goal: drawn by weight or, for "nearest", the first to open."""
    chosen, total = -1, 0.0
    for goal in range(agents.goals[agent, 0], agents.goals[agent, 1]):
        if not reaches(goals, goal, region):
            continue
        if agents.goal_order[agent] == NEAREST:
            chosen = goal if chosen < 0 or goals.start[goal] < goals.start[chosen] else chosen
        else:
            total += goals.weight[goal]
            index = goal - agents.goals[agent, 0]
            if draw(agents.stream[agent], _GOAL_DRAW, index) * total < goals.weight[goal]:
                chosen = goal
    return chosen


@routine
def set_out(agent: int, agents: Agents, goals: Goals, state: State) -> int:
    """Send an agent to its next goal, or let it rest. Return a goal out of reach, or -1."""
    time, position, intention = state.time, state.movement.position, state.intention
    region = state.routes.region[agent]
    first, order = agents.goals[agent, 0], agents.goal_order[agent]
    count, visits = agents.goals[agent, 1] - first, intention.visits[agent]
    listed = order in (IN_ORDER, LOOP)
    intention.goal[agent] = -1
    if count == 0 or (order != LOOP and visits >= (count if listed else 1)):
        rest(agent, np.inf, position, intention)
        return -1
    goal = first + visits % count if listed else _pick_one(agent, region, agents, goals)
    if goal < 0 or not reaches(goals, goal, region):
        intention.visits[agent] += 1
        rest(agent, time, position, intention)
        return max(goal, first) if visits < count else -1
    if goals.start[goal] > time:
        rest(agent, goals.start[goal], position, intention)
        return -1
    pursue(agent, goal, goals, position, intention)
    if order == NEAREST:
        intention.mode[agent] = TRAVEL
        intention.choices[agent, 0], intention.choices[agent, 1] = first, first + count
    return -1
