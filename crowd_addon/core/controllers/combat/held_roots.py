"""Moves the roots that combat holds: along their clips, with their momentum, and short of walls."""

import math

import numpy as np

from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import clamp, length, shortest_turn
from ...runtime.model import Cohort, Model
from ...runtime.state import State
from ...runtime.ticks import TICK
from ...world.locate import ALL_REGIONS, floor_height, nearest_place, walk_straight
from .blows import land_blow
from .charges import charge_on
from .fighters import CHARGING, DEAD, DOWN, PATH_SAMPLES, Fighters

STOPPING, FLYING = 0.6, 0.96  # of its velocity that a root keeps each tick: on its feet, or thrown
FLIGHT = 0.55  # s
TURNING = 0.22  # of the turn that is left, in each tick
LYING_ROOM, BODY_LENGTH = 0.32, 0.7  # m round a person's hips that others keep off, and to the head
SPREADING = 1.0 * TICK  # m a tick


@kernel
def move_held(
    rows: np.ndarray, cohort: Cohort, fighters: Fighters, model: Model, state: State
) -> None:
    """Work out the next pose of each of these roots."""
    movement = state.movement
    for agent in rows:
        pose, drift = fighters.pose[agent], fighters.drift[agent]
        for axis in range(3):
            pose[axis] = movement.position[agent, axis] + movement.lift[agent] * (axis == 2)
        pose[3] = movement.heading[agent]
        if fighters.phase[agent] == CHARGING:
            charge_on(agent, fighters, model, state)
        dx, dy, margin = drift[0] * TICK, drift[1] * TICK, 0.0
        if fighters.phase[agent] != CHARGING:
            is_down = fighters.phase[agent] >= DOWN
            is_flying = is_down and state.time < fighters.clip_start[agent] + FLIGHT
            for axis in range(2):
                drift[axis] *= (FLYING if is_flying else STOPPING) * (abs(drift[axis]) > 0.01)
            pose[3] += TURNING * shortest_turn(fighters.facing[agent] - pose[3])
            ahead, left, turn = _along_clip(agent, fighters, state.time)
            dx += ahead * math.cos(pose[3]) - left * math.sin(pose[3])
            dy += ahead * math.sin(pose[3]) + left * math.cos(pose[3])
            pose[3] += turn
            fighters.facing[agent] += turn
            if is_down:
                margin = BODY_LENGTH * fighters.stature[agent]
                _spread(agent, LYING_ROOM * fighters.stature[agent], model, state)
        if (dx or dy) and not _step(pose, dx, dy, margin, cohort):
            drift[0] = drift[1] = 0.0


@kernel
def land_blows(rows: np.ndarray, fighters: Fighters, model: Model, state: State) -> None:
    """Apply the blows of these agents that arrive in this tick."""
    for agent in rows:
        if fighters.contact[agent] <= state.time + 1e-6 and fighters.phase[agent] < DEAD:
            land_blow(agent, fighters, model, state)


@inlined
def _along_clip(agent: int, fighters: Fighters, time: float) -> tuple[float, float, float]:
    """Return how far a clip takes its root ahead, to the left and round in this tick."""
    clip = fighters.clip[agent]
    if clip < 0 or fighters.is_mounted[agent]:
        return 0.0, 0.0, 0.0
    path, seconds = fighters.clips.path[clip], fighters.clips.seconds[clip]
    x, y, turn, turned = 0.0, 0.0, 0.0, 0.0
    for sign, at in ((-1.0, time - TICK), (1.0, time)):
        place = clamp((at - fighters.clip_start[agent]) / seconds, 0.0, 1.0) * (PATH_SAMPLES - 1)
        first = min(int(place), PATH_SAMPLES - 2)
        one, other, part = path[first], path[first + 1], place - first
        x += sign * (one[0] + part * (other[0] - one[0]))
        y += sign * (one[1] + part * (other[1] - one[1]))
        turned = one[2] + part * (other[2] - one[2])
        turn += sign * turned
    cos, sin = math.cos(turned) * fighters.size[agent], math.sin(turned) * fighters.size[agent]
    return x * cos + y * sin, y * cos - x * sin, turn


@routine
def _step(pose: np.ndarray, dx: float, dy: float, margin: float, cohort: Cohort) -> bool:
    """Move a pose over the floor, and tell whether the way was free for a margin beyond it."""
    graph, floors = cohort.navmesh.graph, cohort.navmesh.floors
    reach = cohort.radius + 2 * graph.cell
    node, x, y = nearest_place(graph, pose[0], pose[1], pose[2], reach, 0.7, ALL_REGIONS)
    far = 1 + margin / length(dx, dy)
    if node < 0 or walk_straight(graph, graph.cost, node, x, y, x + far * dx, y + far * dy)[0] < 0:
        return False
    pose[0], pose[1] = pose[0] + dx, pose[1] + dy
    rise = floors.step + length(dx, dy) * floors.slope
    pose[2] = floor_height(floors, pose[0], pose[1], pose[2], rise)
    return True


@inlined
def _spread(agent: int, room: float, model: Model, state: State) -> None:
    """Bring a body's radius toward the room that it takes, and wake those who see that."""
    model.agents.radius[agent] += clamp(room - model.agents.radius[agent], -SPREADING, SPREADING)
    for index in range(state.percepts.agent_count[agent]):
        state.movement.calm[state.percepts.agents[agent, index]] = 0
