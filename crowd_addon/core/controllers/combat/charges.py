"""Runs a charge into the enemy at speed, and throws down those whom it meets."""

import math

from ...maths.kernel import inlined, routine
from ...maths.plane import clamp, length, shortest_turn
from ...runtime.model import Model
from ...runtime.state import State
from ...runtime.ticks import TICK
from .blows import fell, hold, wound
from .fighters import BLOCK, CHARGE_ACT, CHARGING, DOWN, NO_CLIP, Fighters, chance, first_clip, note
from .opponents import askew, bearing, gap_between, is_enemy

CHARGE_SPEED = 2.6  # m/s, for a person
RUN_IN = 0.9  # s from an opponent, from which nothing turns a charge aside
SWERVING = 1.6  # rad/s
# On foot, and mounted:
KEPT = 0.3, 0.85  # of its speed, after each body
THROW = 0.45, 0.8  # of its speed, that a body is thrown at
DAMAGE = 1.0, 2.0
CHEST, FLANK = 0.36, 0.2  # of a mount's length, from its root
SPENT = 1.5  # m/s
BRACING, RECOVERY = 0.45, 0.4  # s of the charger's act before and after the impact


@inlined
def wants_to_charge(agent: int, other: int, fighters: Fighters, state: State) -> bool:
    """Tell whether an agent has the speed and the nerve to run its opponent down."""
    speed = length(state.movement.velocity[agent, 0], state.movement.velocity[agent, 1])
    is_bold = fighters.is_mounted[agent] or fighters.may_charge[agent]
    is_fast = speed > CHARGE_SPEED * math.sqrt(min(fighters.stature[agent], 1.0))
    return is_bold and is_fast and not fighters.is_mounted[other]


@inlined
def _front(agent: int, fighters: Fighters) -> float:
    """Return how far ahead of its root an agent's trunk ends, or its mount's chest."""
    return float(max(fighters.depth[agent], CHEST * fighters.mount_length[agent]))


@inlined
def _half_width(agent: int, fighters: Fighters) -> float:
    return float(max(fighters.depth[agent] + 0.03, FLANK * fighters.mount_length[agent]))


@routine
def try_charge(agent: int, other: int, fighters: Fighters, state: State) -> bool:
    """Take an agent's root for the last meters of a charge, and tell whether it was near enough."""
    velocity, course = state.movement.velocity, bearing(agent, other, state)
    closing = (velocity[agent, 0] - velocity[other, 0]) * math.cos(course)
    closing += (velocity[agent, 1] - velocity[other, 1]) * math.sin(course)
    gap = gap_between(agent, other, state) - _front(agent, fighters) - fighters.depth[other]
    if gap > RUN_IN * closing or askew(agent, other, state) > 0.6:
        return False
    hold(agent, CHARGING, NO_CLIP, state.time, fighters, state)
    fighters.until[agent], fighters.may_charge[agent] = state.time + 1.6 * RUN_IN, False
    return True


@routine
def charge_on(agent: int, fighters: Fighters, model: Model, state: State) -> None:
    """Set a charger's velocity and heading for this tick, and meet whoever is in its way."""
    drift, heading, other = fighters.drift[agent], fighters.pose[agent, 3], fighters.opponent[agent]
    speed = length(drift[0], drift[1])
    if other >= 0 and is_enemy(agent, other, fighters, state) and askew(agent, other, state) < 1:
        turn = shortest_turn(bearing(agent, other, state) - heading)
        heading += clamp(turn, -SWERVING * TICK, SWERVING * TICK)
    for index in range(state.percepts.agent_count[agent]):
        if fighters.phase[agent] == CHARGING:
            speed = _meet(agent, state.percepts.agents[agent, index], speed, fighters, model, state)
    if fighters.phase[agent] == CHARGING:
        drift[0], drift[1] = speed * math.cos(heading), speed * math.sin(heading)
        fighters.pose[agent, 3] = fighters.facing[agent] = heading
        if speed < SPENT:
            fighters.until[agent] = state.time


@routine
def _meet(
    agent: int, other: int, speed: float, fighters: Fighters, model: Model, state: State
) -> float:
    """Throw another agent down if the charger has reached it, and return the speed that is left."""
    gap, course = gap_between(agent, other, state), bearing(agent, other, state)
    off = shortest_turn(course - state.movement.heading[agent])
    ahead, aside = gap * math.cos(off), abs(gap * math.sin(off))
    touch = _front(agent, fighters) + _front(other, fighters)
    width = _half_width(agent, fighters) + _half_width(other, fighters)
    if fighters.phase[other] >= DOWN or ahead < 0 or aside > width:
        return speed
    if fighters.is_mounted[other] or not is_enemy(agent, other, fighters, state):
        velocity = state.movement.velocity[other]
        theirs = velocity[0] * math.cos(course) + velocity[1] * math.sin(course)
        if ahead < touch + 0.5 * (speed - theirs) + 0.2:  # steering will go round this one
            fighters.until[agent] = state.time
        return speed
    if ahead > touch + 2 * speed * TICK:
        return speed
    is_mounted = int(fighters.is_mounted[agent])
    if fighters.phase[other] == CHARGING and not is_mounted:
        odds = 0.5 + fighters.skill[agent] - fighters.skill[other]
        if chance(agent, fighters, model) > clamp(odds, 0.1, 0.9):
            return speed  # the other one has the better of it
    time, clip = state.time, first_clip(agent, BLOCK, fighters)
    note(fighters, CHARGE_ACT, agent, other, clip, NO_CLIP, time - BRACING, time + RECOVERY)
    wound(agent, other, DAMAGE[is_mounted], fighters, time)
    # A mount throws a body off to the side, and runs on.
    course += math.copysign(0.6, off) * is_mounted
    fell(other, course, THROW[is_mounted] * speed, fighters, model, state)
    fighters.until[agent] = time + RUN_IN
    return speed * KEPT[is_mounted]
