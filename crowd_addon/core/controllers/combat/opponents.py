"""Finds each fighter an opponent among the enemies whom it perceives."""

import math

import numpy as np

from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import clamp, length, shortest_turn
from ...runtime.model import Cohort
from ...runtime.state import State
from ...world.locate import height_gap, walk_straight
from .fighters import AT_EASE, DOWN, ENGAGED, FLEEING, NOBODY, Fighters

MELEE = 3.5  # m, for a person, within which an opponent counts as taken
BLOW_WIDTH = 0.38  # m to either side of its line
PURSUIT = 3.0  # m beyond which one who flees is let go
PERSISTENCE = 1.25  # of the engage distance, up to which one who is engaged stays so
# Meters that an enemy seems farther for each other assailant, and nearer as the present opponent
# or as one who is after this fighter.
TAKEN, FAMILIAR, THREATENING = 2.0, 0.8, 1.2
ACROSS = 3.0  # m into the enemy's line that a fighter looks


@inlined
def is_enemy(agent: int, other: int, fighters: Fighters, state: State) -> bool:
    """Tell whether another agent is of a hostile team, in the shot, and on its feet."""
    is_hostile = fighters.team[other] >= 0 and fighters.team[other] != fighters.team[agent]
    return is_hostile and _is_in_the_fight(other, fighters, state)


@inlined
def _is_in_the_fight(agent: int, fighters: Fighters, state: State) -> bool:
    is_reachable = state.owner[agent] == 0 or fighters.phase[agent] > FLEEING
    return state.intention.present[agent] and fighters.phase[agent] < DOWN and is_reachable


@inlined
def gap_between(agent: int, other: int, state: State) -> float:
    position = state.movement.position
    return length(position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1])


@inlined
def bearing(agent: int, other: int, state: State) -> float:
    """Return the heading from an agent to another."""
    position = state.movement.position
    return math.atan2(
        position[other, 1] - position[agent, 1], position[other, 0] - position[agent, 0]
    )


@inlined
def askew(agent: int, other: int, state: State) -> float:
    """Return how far an agent would have to turn to face another, from 0 to pi."""
    return abs(shortest_turn(bearing(agent, other, state) - state.movement.heading[agent]))


@kernel
def map_teams(fighters: Fighters, state: State) -> None:
    """Note each team's nearest member for every square of the set, in two sweeps of the grid."""
    nearest, square = fighters.teams.nearest, fighters.teams.square
    teams, rows, columns = nearest.shape
    position = state.movement.position
    nearest[:] = NOBODY
    for agent, team in enumerate(fighters.team):
        is_standing = _is_in_the_fight(agent, fighters, state) and fighters.phase[agent] != FLEEING
        if team >= 0 and is_standing:
            row = min(int(position[agent, 1] / square), rows - 1)
            column = min(int(position[agent, 0] / square), columns - 1)
            _offer(nearest[team], row, column, agent, square, position)
    for team in range(teams):
        for way in (1, -1):
            for index in range(rows * columns):
                row, column = divmod(index if way > 0 else rows * columns - 1 - index, columns)
                for up, over in ((0, 1), (1, -1), (1, 0), (1, 1)):
                    y, x = row - way * up, column - way * over
                    if 0 <= y < rows and 0 <= x < columns and nearest[team, y, x] >= 0:
                        _offer(nearest[team], row, column, nearest[team, y, x], square, position)


@inlined
def _offer(
    nearest: np.ndarray, row: int, column: int, agent: int, square: float, position: np.ndarray
) -> None:
    """Put an agent into a square, if it is nearer to its middle than the one who is there."""
    x, y, old = (column + 0.5) * square, (row + 0.5) * square, nearest[row, column]
    gap = (position[agent, 0] - x) ** 2 + (position[agent, 1] - y) ** 2
    if old < 0 or gap < (position[old, 0] - x) ** 2 + (position[old, 1] - y) ** 2:
        nearest[row, column] = agent


@kernel
def count_assailants(fighters: Fighters, state: State) -> None:
    fighters.assailants[:] = 0
    for agent, other in enumerate(fighters.opponent):
        if other >= 0 and is_assailant(agent, other, fighters, state):
            fighters.assailants[other] += 1


@inlined
def is_assailant(agent: int, other: int, fighters: Fighters, state: State) -> bool:
    """Tell whether an agent counts among those who fight another."""
    is_near = gap_between(agent, other, state) < MELEE * fighters.stature[agent]
    return fighters.opponent[agent] == other and is_near


@routine
def nearest_enemy(agent: int, beyond: float, fighters: Fighters, state: State) -> int:
    """Return about the nearest enemy who has not fled, whether it is seen or not, or NOBODY.

    That is from a point which lies `beyond` the agent, on its team's course.
    """
    teams, position, own = fighters.teams, state.movement.position, fighters.team[agent]
    x = position[agent, 0] + beyond * teams.course[own, 0]
    y = position[agent, 1] + beyond * teams.course[own, 1]
    row = int(clamp(y / teams.square, 0.0, teams.nearest.shape[1] - 1.0))
    column = int(clamp(x / teams.square, 0.0, teams.nearest.shape[2] - 1.0))
    best, least = NOBODY, np.inf
    for team in range(len(teams.nearest)):
        other = teams.nearest[team, row, column]
        if other >= 0 and team != own and gap_between(agent, other, state) < least:
            best, least = other, gap_between(agent, other, state)
    return best


@routine
def choose_opponent(agent: int, cohort: Cohort, fighters: Fighters, state: State) -> int:
    """Return the best of the enemies round an agent and of the far ones in sight, or NOBODY."""
    percepts, present = state.percepts, fighters.opponent[agent]
    is_alert = fighters.phase[agent] != AT_EASE
    limit = fighters.engage_distance[agent] * (PERSISTENCE if is_alert else 1.0)
    best, least = NOBODY, np.inf
    for index in range(percepts.agent_count[agent] + 1):
        other = percepts.agents[agent, index - 1] if index else present
        if other < 0:
            continue
        is_alert |= fighters.phase[other] == ENGAGED  # it looks round when its neighbors do
        score = _score(agent, other, limit, fighters, state)
        if index == 0 and gap_between(agent, other, state) > MELEE * fighters.stature[agent]:
            continue  # a far one is looked for anew
        if score < least and _has_clear_way(agent, other, cohort, state):
            best, least = other, score
    nearest = nearest_enemy(agent, 0.0, fighters, state)
    if nearest < 0 or least < MELEE * fighters.stature[agent] / 2:
        return best
    # All would make for whoever sticks out of the enemy's line, so each also looks straight across.
    limit, gap = min(limit, state.traits.view_distance[agent]), gap_between(agent, nearest, state)
    across = nearest_enemy(agent, gap + ACROSS * fighters.stature[agent], fighters, state)
    for other, bonus in ((across, ACROSS * fighters.stature[agent]), (nearest, 0.0)):
        if other < 0 or gap > limit:
            continue
        score = _score(agent, other, 2 * limit, fighters, state) - bonus * (gap > MELEE)
        is_in_view = is_alert or 2 * askew(agent, other, state) <= state.traits.view_angle[agent]
        if score < least and is_in_view and _has_clear_way(agent, other, cohort, state):
            best, least = other, score
    return best


@inlined
def _score(agent: int, other: int, limit: float, fighters: Fighters, state: State) -> float:
    """Return how far off an agent seems as an opponent: infinitely, if it cannot be one."""
    if not is_enemy(agent, other, fighters, state):
        return np.inf
    gap = gap_between(agent, other, state)
    is_threat = fighters.opponent[other] == agent and gap < MELEE * fighters.stature[other]
    if gap > (min(limit, PURSUIT) if fighters.phase[other] == FLEEING else limit) and not is_threat:
        return np.inf
    rivals = fighters.assailants[other] - is_assailant(agent, other, fighters, state)
    if gap < MELEE * fighters.stature[agent] and is_anyone_between(agent, other, fighters, state):
        rivals += 1
    is_present = other == fighters.opponent[agent]
    return float(gap + TAKEN * rivals - FAMILIAR * is_present - THREATENING * is_threat)


@inlined
def _has_clear_way(agent: int, other: int, cohort: Cohort, state: State) -> bool:
    """Tell whether no wall, ledge or ceiling parts two agents."""
    graph, routes, to = cohort.navmesh.graph, state.routes, state.movement.position[other]
    if routes.node[agent] < 0:
        return False
    x, y = routes.place[agent, 0], routes.place[agent, 1]
    node, clear = walk_straight(graph, graph.cost, routes.node[agent], x, y, to[0], to[1])
    if node >= 0:
        return height_gap(graph, node, to[2]) < 1
    # It may stand nearer to a wall than this agent can.
    is_level = abs(to[2] - state.movement.position[agent, 2]) < 1
    return is_level and (1 - clear) * gap_between(agent, other, state) < cohort.radius


@routine
def is_anyone_between(agent: int, other: int, fighters: Fighters, state: State) -> bool:
    """Tell whether a third agent stands where a blow would pass."""
    position, gap = state.movement.position, gap_between(agent, other, state) + 1e-6
    dx = (position[other, 0] - position[agent, 0]) / gap
    dy = (position[other, 1] - position[agent, 1]) / gap
    for index in range(state.percepts.agent_count[agent]):
        third = state.percepts.agents[agent, index]
        x, y = position[third, 0] - position[agent, 0], position[third, 1] - position[agent, 1]
        is_on_line = (
            0 < x * dx + y * dy < gap
            and abs(x * dy - y * dx) < BLOW_WIDTH * fighters.stature[third]
        )
        if is_on_line and third != other and fighters.phase[third] < DOWN:
            return True
    return False
