"""How fast people walk among others: slower in a crowd, and a time gap behind whoever is ahead."""

import math

import numpy as np

from ...data.model import Agents
from ...data.state import Movement, Percepts
from ...maths.kernel import inlined
from ...maths.plane import clamp

CROWD_REACH = 7.5  # radii within which those ahead count as a crowd
FREE = 1.45  # the weighted count of them at which slowing starts
JAMMED = 4.7  # and at which it would be complete
ONCOMING = 0.42
SHUFFLE = 0.22  # of the free speed, however dense the crowd
TIME_GAP = 0.35  # s
FOLLOWING = 0.75  # of the speed of the one ahead, which is kept however close behind
BRUSHING = 0.6  # m/s at which one slips past someone whose shoulder is just in the way
CREEP = 0.35  # m/s that one with the right of way keeps, so that no knot is for good


@inlined
def speed_in_crowd(
    agent: int, agents: Agents, percepts: Percepts, movement: Movement, dx: float, dy: float
) -> float:
    """As a part of the free speed. Those who come the other way count less: they will be gone."""
    position, velocity, crowd = movement.position, movement.velocity, 0.0
    per_radius = 1 / agents.radius[agent]
    for index in range(percepts.agent_count[agent]):
        other = np.uint32(percepts.agents[agent, index])
        px = (position[other, 0] - position[agent, 0]) * per_radius
        py = (position[other, 1] - position[agent, 1]) * per_radius
        nearness = max(1 - (px * px + py * py) * (1 / CROWD_REACH**2), 0.0)
        oncoming = velocity[other, 0] * dx + velocity[other, 1] * dy < -0.2
        crowd += nearness * clamp(px * dx + py * dy, 0.0, 1.0) * (ONCOMING if oncoming else 1.0)
    return clamp((JAMMED - crowd) / (JAMMED - FREE), SHUFFLE, 1.0)


@inlined
def speed_behind_others(
    agent: int,
    agents: Agents,
    percepts: Percepts,
    movement: Movement,
    remaining: np.ndarray,
    dx: float,
    dy: float,
    speed: float,
) -> float:
    position = movement.position
    for index in range(percepts.agent_count[agent]):
        other = np.uint32(percepts.agents[agent, index])
        px, py = position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
        ahead, aside = px * dx + py * dy, px * dy - py * dx
        touch = (agents.radius[agent] + agents.radius[other]) * 0.95
        if (ahead > 0) & (abs(aside) < touch) & (ahead < touch + speed * TIME_GAP):
            allowed = (ahead - math.sqrt(touch * touch - aside * aside)) / TIME_GAP
            theirs = movement.velocity[other, 0] * dx + movement.velocity[other, 1] * dy
            creep = CREEP if remaining[agent] < remaining[other] else 0.0
            past = BRUSHING * (aside / touch) ** 2
            speed = min(speed, max(max(allowed, creep) + past, FOLLOWING * theirs))
    return speed
