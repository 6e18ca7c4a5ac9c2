"""From the wanted velocity to a safe one, and to the way that the body should face."""

import math

import numpy as np

from ...data.model import THINK, TICK, Agents, Boxes
from ...data.state import REST, Command, Intention, Movement, Percepts
from ...data.surface import WALL_SIGHT, Walls
from ...maths.kernel import in_parallel, inlined, kernel, parallel_kernel, stack_floats
from ...maths.plane import clamp, length
from .headings import FAN, HORIZON, score_people, score_walls, spread_fan
from .pace import safe_speed
from .yielding import give_way_to_movers, score_movers, step_aside

STANDING = 0.05  # m/s
DELAY_MEMORY = 1.5  # s
_WALL_SCRATCH = 2 * FAN


def avoid(
    turn: np.ndarray,
    agents: Agents,
    walls: Walls,
    movers: Boxes,
    percepts: Percepts,
    intention: Intention,
    command: Command,
    movement: Movement,
) -> None:
    # Agents read each other's choices, so the new ones are put in place only once all are made.
    chosen = np.empty((len(turn), 3), np.float32)
    _choose_all(turn, agents, walls, movers, percepts, intention, command, movement, chosen)
    _commit(turn, intention.present, chosen, movement)


@parallel_kernel
def _choose_all(
    turn: np.ndarray,
    agents: Agents,
    walls: Walls,
    movers: Boxes,
    percepts: Percepts,
    intention: Intention,
    command: Command,
    movement: Movement,
    chosen: np.ndarray,
) -> None:
    for index in in_parallel(len(turn)):
        _choose(
            turn[index],
            agents,
            walls,
            movers,
            percepts,
            intention,
            command,
            movement,
            chosen[index],
        )


@kernel
def _commit(turn: np.ndarray, present: np.ndarray, chosen: np.ndarray, movement: Movement) -> None:
    for index, agent in enumerate(turn):
        if present[agent]:
            movement.safe[agent, 0], movement.safe[agent, 1] = chosen[index, 0], chosen[index, 1]
            movement.delay[agent] = chosen[index, 2]


@inlined
def _choose(
    agent: int,
    agents: Agents,
    walls: Walls,
    movers: Boxes,
    percepts: Percepts,
    intention: Intention,
    command: Command,
    movement: Movement,
    chosen: np.ndarray,
) -> None:
    if not intention.present[agent]:
        return
    wx, wy = command.wanted[agent, 0], command.wanted[agent, 1]
    speed, resting = length(wx, wy), intention.mode[agent] == REST
    vx, vy, held_up = 0.0, 0.0, 0.0
    if resting or speed < STANDING:
        vx, vy = step_aside(agent, agents, percepts, movement, command.wanted, command.remaining)
    if speed >= STANDING and vx == 0 and vy == 0:
        dx, dy = _best_heading(agent, agents, walls, movers, percepts, command, movement, speed)
        pace = safe_speed(agent, agents, percepts, movement, command.remaining, dx, dy, speed)
        if resting and pace < 0.5 * speed:
            pace = 0.0  # it goes back to its place only when the way is clear
        vx, vy = dx * pace, dy * pace
        made = (movement.stride[agent, 0] * wx + movement.stride[agent, 1] * wy) / (
            TICK * speed * speed
        )
        held_up = 0.0 if resting or not movement.started[agent] else clamp(1 - made, 0.0, 1.0)
    if percepts.mover_count[agent]:
        vx, vy = give_way_to_movers(agent, agents, movers, percepts, movement.position, vx, vy)
    delay = movement.delay[agent] + (held_up - movement.delay[agent]) * THINK / DELAY_MEMORY
    chosen[0], chosen[1], chosen[2] = vx, vy, delay if delay > 1e-3 else 0.0
    # In a jam the free heading flickers, so one who barely moves faces where they want to go.
    lean = 0.0 if resting else 0.3 * max(1 - length(vx, vy) / 0.6, 0.0) / (speed + 1e-6)
    ax, ay = vx + wx * lean, vy + wy * lean
    if ax * ax + ay * ay > 0.15**2:
        movement.aim[agent] = math.atan2(ay, ax)
    elif resting and speed < STANDING:
        movement.aim[agent] = intention.facing[agent]


@inlined
def _best_heading(
    agent: int,
    agents: Agents,
    walls: Walls,
    movers: Boxes,
    percepts: Percepts,
    command: Command,
    movement: Movement,
    speed: float,
) -> tuple[float, float]:
    fan_x, fan_y, cost = stack_floats(FAN), stack_floats(FAN), stack_floats(FAN)
    ex, ey = command.wanted[agent, 0] / speed, command.wanted[agent, 1] / speed
    spread_fan(agent, movement, ex, ey, fan_x, fan_y, cost)
    look = max(command.clear_ahead[agent], 0.1)
    horizon = min(HORIZON, max(command.remaining[agent], look) / speed)
    score_people(agent, agents, percepts, movement, speed, horizon, fan_x, fan_y, cost)
    position = movement.position
    if percepts.wall_count[agent]:
        hit, near = stack_floats(_WALL_SCRATCH), min(look, WALL_SIGHT)
        score_walls(agent, agents, walls, percepts, position, near, fan_x, fan_y, hit, cost)
    if percepts.mover_count[agent]:
        score_movers(agent, agents, movers, percepts, position, speed, look, fan_x, fan_y, cost)
    best = 0
    for way in range(1, FAN):
        best = way if cost[way] < cost[best] else best
    return float(fan_x[best]), float(fan_y[best])
