"""How fast people walk among others: slower in a crowd, and a time gap behind whoever is ahead."""

import math

import numpy as np

from ...data.model import Agents
from ...data.state import Movement, Percepts
from ...maths.kernel import inlined

CROWD_REACH = 7.5  # radii within which those ahead count as a crowd
FREE, JAMMED = 0.75, 3.3  # weighted counts at which slowing starts, and at which it is complete
SHUFFLE = 0.22  # of the free speed, however dense the crowd
TIME_GAP = 0.35  # s
CREEP = 0.3  # m/s that one with the right of way keeps, so that no knot is for good


@inlined
def safe_speed(
    agent: int,
    agents: Agents,
    percepts: Percepts,
    movement: Movement,
    remaining: np.ndarray,
    dx: float,
    dy: float,
    speed: float,
) -> float:
    position, velocity = movement.position, movement.velocity
    reach = CROWD_REACH * agents.radius[agent]
    crowd, by_gap = 0.0, speed
    for index in range(percepts.agent_count[agent]):
        other = np.uint32(percepts.agents[agent, index])
        px, py = position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
        ahead, aside = px * dx + py * dy, px * dy - py * dx
        if ahead <= 0:
            continue
        theirs = velocity[other, 0] * dx + velocity[other, 1] * dy
        nearness = max(1 - (px * px + py * py) / (reach * reach), 0.0)
        crowd += nearness * min(ahead / agents.radius[agent], 1.0) * (0.5 if theirs < -0.2 else 1.0)
        touch = (agents.radius[agent] + agents.radius[other]) * 0.95
        if abs(aside) < touch:
            allowed = (ahead - math.sqrt(touch * touch - aside * aside)) / TIME_GAP
            leads = theirs < 0.05 and (
                remaining[agent] < remaining[other] or movement.delay[agent] > 0.9
            )
            by_gap = min(
                by_gap,
                max(allowed, CREEP if leads and remaining[agent] < remaining[other] else 0.0),
            )
    by_crowd = speed * min(max((JAMMED - crowd) / (JAMMED - FREE), SHUFFLE), 1.0)
    return min(by_gap, by_crowd)
