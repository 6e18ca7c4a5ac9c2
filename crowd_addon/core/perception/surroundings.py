"""Finds the few agents, walls and moving obstacles that each walker must steer clear of."""

import math
from typing import Any

import numpy as np

from ..maths.kernel import finite, inlined, stack_floats, stack_ints
from ..maths.parallel import parallel_kernel
from ..maths.plane import along_segment, length
from ..runtime.model import THINK, Agents, Boxes, Cohort, Model
from ..runtime.navmesh import Walls
from ..runtime.state import (
    ABSENT,
    ASLEEP,
    CROWD_REACH,
    SEEN_AGENTS,
    SEEN_MOVERS,
    SEEN_WALLS,
    Movement,
    NeighborTable,
    Percepts,
    State,
)
from ..scenario.routing import WALL_SIGHT
from ..world.movers import MOVER_HORIZON, from_box, shares_level

CANDIDATES = 64  # kept while looking; when they overflow, the farther half is forgotten
RANKS = 32
HEADWAY = 0.35  # s, no less than the time gap that a walker keeps
BEHIND = 2.5  # those behind count as this much farther off
PARTED = 1.0  # s for which a wall must stay between two, or they may be about to meet at its end
LEVEL = 1.0  # m of height within which two pieces of wall are on one floor


@parallel_kernel
def feel_around(turn: np.ndarray, cohort: Cohort, model: Model, state: State) -> None:
    """List the nearest agents, walls and moving obstacles for each agent of a turn."""
    agents, table, present = model.agents, state.table, state.intention.present
    walls = cohort.navmesh.walls
    for agent in turn:
        if present[agent] and state.movement.calm[agent] >= ASLEEP:  # nobody near it has moved
            _see_movers(agent, agents, state.movers, state.movement.position, state.percepts)
        elif present[agent] or (state.intention.mode[agent] == ABSENT and table.count[agent]):
            _see_walls(agent, agents, walls, state.movement.position, state.percepts)
            _see_agents(agent, agents, walls, table, present, state.movement, state.percepts)
            _see_movers(agent, agents, state.movers, state.movement.position, state.percepts)


@finite
def _see_agents(
    agent: int,
    agents: Agents,
    walls: Walls,
    table: NeighborTable,
    present: np.ndarray,
    movement: Movement,
    percepts: Percepts,
) -> None:
    """List an agent's nearest neighbors on its side of any wall. Those behind count as farther."""
    position = movement.position
    x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
    vx, vy, sight = movement.velocity[agent, 0], movement.velocity[agent, 1], agents.sight[agent]
    rise = agents.headroom[agent] * np.float32(0.8)
    found, keys = stack_ints(CANDIDATES), stack_floats(CANDIDATES)
    count, limit = 0, sight * sight
    moving = vx * vx + vy * vy > np.float32(0.1)
    behind, zero = np.float32(BEHIND * BEHIND - 1 if moving else 0.0), np.float32(0)
    near = np.float32(2 * (agents.radius[agent] + agents.max_speed[agent] * THINK)) ** 2
    slot = np.uint64(table.start[agent])
    end = slot + np.uint64(table.count[agent])
    while slot < end:
        other, slot = np.uint32(table.listed[slot]), slot + np.uint64(1)
        dx, dy = position[other, 0] - x, position[other, 1] - y
        squared = dx * dx + dy * dy
        # With no branch, which would be mispredicted half of the time.
        is_behind = min(max((dx * vx + dy * vy) * np.float32(-1e12), zero), behind)
        key = squared + max(squared - near, zero) * is_behind
        found[count], keys[count] = other, key
        level = abs(position[other, 2] - z) < rise
        count += (key < limit) & level & present[other] & (other != agent)
        if count == CANDIDATES:
            count, limit = _forget_the_far(found, keys, limit)
    # A counting sort, which keeps the table's order among equals.
    rank, start = stack_ints(CANDIDATES), stack_ints(CANDIDATES)
    for level in range(RANKS + 1):
        start[level] = 0
    scale = np.float32(RANKS - 1) / math.sqrt(limit + np.float32(1e-9))
    for index in range(count):
        rank[index] = min(int(math.sqrt(keys[index]) * scale), RANKS - 1)
        start[rank[index] + 1] += 1
    for level in range(RANKS):
        start[level + 1] += start[level]
    ranked = stack_ints(CANDIDATES)
    for index in range(count):
        ranked[start[rank[index]]] = found[index]
        start[rank[index]] += 1
    if percepts.wall_count[agent] > 1:
        count = _without_the_parted(agent, ranked, count, walls, movement, percepts)
    seen, touching, slowing = min(count, SEEN_AGENTS), 0, 0
    crowded = np.float32(CROWD_REACH) * agents.radius[agent]
    headway = np.float32(HEADWAY) * agents.max_speed[agent]
    for index in range(seen):
        other = np.uint32(ranked[index])
        dx, dy = position[other, 0] - x, position[other, 1] - y
        closing = (agents.max_speed[agent] + agents.max_speed[other]) * np.float32(THINK * 0.7)
        touch = agents.radius[agent] + agents.radius[other] + closing
        touching = index + 1 if dx * dx + dy * dy < touch * touch else touching
        far = max(
            crowded, np.float32(1.6) * (agents.radius[agent] + agents.radius[other]) + headway
        )
        slowing = index + 1 if dx * dx + dy * dy < far * far else slowing
        percepts.agents[agent, index] = other
    percepts.near_count[agent] = slowing
    percepts.agent_count[agent], percepts.touch_count[agent] = seen, touching


@finite
def _without_the_parted(
    agent: int, ranked: Any, count: int, walls: Walls, movement: Movement, percepts: Percepts
) -> int:
    """Drop from a list those whom a wall keeps from an agent, and return its new length."""
    position, velocity, kept = movement.position, movement.velocity, 0
    x, y, soon = position[agent, 0], position[agent, 1], np.float32(PARTED)
    next_x, next_y = x + soon * velocity[agent, 0], y + soon * velocity[agent, 1]
    # An offset is beyond a wall's line if its product with the wall's vector is over 1.
    across_x, across_y, ends = stack_floats(SEEN_WALLS), stack_floats(SEEN_WALLS), walls.ends
    for index in range(SEEN_WALLS):
        across_x[index] = across_y[index] = 0
    for index in range(percepts.wall_count[agent]):
        wall = np.uint32(percepts.walls[agent, index])
        nx, ny = ends[wall, 4] - ends[wall, 1], ends[wall, 0] - ends[wall, 3]
        reach = nx * (ends[wall, 0] - x) + ny * (ends[wall, 1] - y)
        if abs(reach) > 1e-9:
            across_x[index], across_y[index] = nx / reach, ny / reach
    for index in range(count):
        other, lines = np.uint32(ranked[index]), np.int32(0)
        ox, oy = position[other, 0], position[other, 1]
        for at in range(SEEN_WALLS):
            lines += np.int32(across_x[at] * (ox - x) + across_y[at] * (oy - y) > np.float32(1))
        ax, ay = ox + soon * velocity[other, 0], oy + soon * velocity[other, 1]
        ranked[kept] = other
        kept += not (
            lines > 1
            and _is_through_wall(agent, x, y, ox, oy, walls, percepts)
            and _is_through_wall(agent, next_x, next_y, ax, ay, walls, percepts)
        )
        if kept == SEEN_AGENTS:
            break
    return kept


@inlined
def _is_through_wall(
    agent: int, x: float, y: float, to_x: float, to_y: float, walls: Walls, percepts: Percepts
) -> bool:
    """Tell whether a line cuts both faces of a wall near an agent.

    One face does not count, since those on a seat or in a gate are behind one.
    """
    dx, dy, faces, beyond, z = to_x - x, to_y - y, 0, np.float32(-1), np.float32(0)
    for index in range(percepts.wall_count[agent] - 1, -1, -1):
        wall = np.uint32(percepts.walls[agent, index])
        share, is_cut = _cut(walls.ends, wall, x, y, dx, dy)
        faces += is_cut
        if share >= 0 and not is_cut:
            beyond, z = share, walls.ends[wall, 2]
    if faces > 1 or beyond < 0:
        return faces > 1
    # A long wall is in pieces, of which the next may be out of the agent's sight.
    column, row = int((x + beyond * dx) / walls.size), int((y + beyond * dy) / walls.size)
    bucket, faces = min(max(row * walls.columns + column, 0), len(walls.start) - 2), 0
    for index in range(walls.start[bucket], walls.start[bucket + 1]):
        wall = np.uint32(walls.listed[index])
        faces += _cut(walls.ends, wall, x, y, dx, dy)[1] & (abs(walls.ends[wall, 2] - z) < LEVEL)
    return faces > 1


@inlined
def _cut(ends: np.ndarray, wall: Any, x: float, y: float, dx: float, dy: float) -> tuple[Any, bool]:
    """Return the share of a way at which it meets a wall's line, or -1, and if that is the wall."""
    ax, ay, bx, by = ends[wall, 0] - x, ends[wall, 1] - y, ends[wall, 3] - x, ends[wall, 4] - y
    one, other, side = ax * dy - ay * dx, bx * dy - by * dx, ax * by - ay * bx
    if (side > 0) == (side + other - one > 0):
        return np.float32(-1), False
    return np.float32(side / (one - other)), (one > 0) != (other > 0)


@inlined
def _forget_the_far(found: Any, keys: Any, limit: float) -> tuple[int, np.float32]:
    """Shrink the limit until there is room again. Of agents on one point, the first are kept."""
    count = CANDIDATES
    while count > CANDIDATES * 3 // 4 and limit > 1e-6:
        limit, kept = limit * 0.7, 0
        for index in range(count):
            found[kept], keys[kept] = found[index], keys[index]
            kept += keys[index] < limit
        count = kept
    return min(count, CANDIDATES * 3 // 4), np.float32(limit)


@inlined
def _insert(
    listed: np.ndarray, agent: int, gaps: Any, count: int, most: int, item: int, gap: float
) -> int:
    """Keep a short list sorted by gap, and return its new length."""
    slot = count
    while slot > 0 and gaps[slot - 1] > gap:
        if slot < most:
            listed[agent, slot], gaps[slot] = listed[agent, slot - 1], gaps[slot - 1]
        slot -= 1
    if slot < most:
        listed[agent, slot], gaps[slot] = item, gap
    return min(count + 1, most)


@inlined
def _see_walls(
    agent: int, agents: Agents, walls: Walls, position: np.ndarray, percepts: Percepts
) -> None:
    """List the walls nearest to an agent."""
    x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
    # A seat may lie beyond the ground.
    bucket = min(int(y / walls.size) * walls.columns + int(x / walls.size), len(walls.start) - 2)
    gaps, count, ends = stack_floats(SEEN_WALLS), 0, walls.ends
    for index in range(walls.start[bucket], walls.start[bucket + 1]):
        wall = walls.listed[index]
        along = along_segment(x, y, ends[wall, 0], ends[wall, 1], ends[wall, 3], ends[wall, 4])
        dx = ends[wall, 0] + along * (ends[wall, 3] - ends[wall, 0]) - x
        dy = ends[wall, 1] + along * (ends[wall, 4] - ends[wall, 1]) - y
        dz = ends[wall, 2] + along * (ends[wall, 5] - ends[wall, 2]) - z
        gap = length(dx, dy)
        level = abs(dz) < agents.headroom[agent] * 0.45 + min(gap, 0.5)
        if level and gap < agents.radius[agent] + WALL_SIGHT:
            count = _insert(percepts.walls, agent, gaps, count, SEEN_WALLS, wall, gap)
    close = 0
    while close < count and gaps[close] < walls.clearance + agents.max_speed[agent] * THINK:
        close += 1
    percepts.wall_count[agent], percepts.close_wall_count[agent] = count, close


@inlined
def _see_movers(
    agent: int, agents: Agents, movers: Boxes, position: np.ndarray, percepts: Percepts
) -> None:
    """List the moving obstacles that could reach an agent soonest."""
    x, y, z = position[agent, 0], position[agent, 1], position[agent, 2]
    times, count = stack_floats(SEEN_MOVERS), 0
    for mover in range(len(movers.center)):
        if shares_level(movers, mover, z, agents.headroom[agent]):
            gap, nx, ny = from_box(movers, mover, x, y)
            toward = movers.velocity[mover, 0] * nx + movers.velocity[mover, 1] * ny
            soonest = (gap - agents.radius[agent]) / (max(toward, 0.0) + agents.max_speed[agent])
            if soonest < MOVER_HORIZON:
                count = _insert(percepts.movers, agent, times, count, SEEN_MOVERS, mover, soonest)
    percepts.mover_count[agent] = count
