"""Tells steering where a fighter is to go or stand, in place of its goals."""

import math

import numpy as np

from ...decision.motivation.ranks import switch_mode
from ...maths.kernel import inlined, routine
from ...maths.plane import length, shortest_turn
from ...runtime.state import ESCORT, OWN_SPEED, REST, State
from .fighters import AT_EASE, Fighters
from .opponents import bearing

BRAKING = 2.2  # m/s²
STANDING = 0.3  # m/s up to which one may strike
ABREAST = 1.3  # radians from ahead at which a rider wants an opponent on foot


@inlined
def leave_goals(agent: int, phase: int, fighters: Fighters, state: State) -> None:
    """Put an agent into a phase, and remember what it was doing if it was at ease."""
    intention = state.intention
    if fighters.phase[agent] == AT_EASE:
        fighters.paused_mode[agent] = intention.mode[agent]
        fighters.paused_rest[agent] = intention.until[agent]
        intention.until[agent] = np.inf  # or a halt would end with the next goal
        fighters.ready[agent] = max(fighters.ready[agent], state.time)
        for axis in range(3):
            fighters.paused_target[agent, axis] = intention.target[agent, axis]
    fighters.phase[agent] = phase


@routine
def resume_goals(agent: int, fighters: Fighters, state: State) -> None:
    """Put an agent at ease, with what it was doing before. One who stood stays where it is."""
    intention, stays = state.intention, fighters.paused_mode[agent] == REST
    fighters.phase[agent], fighters.is_dismissed[agent] = AT_EASE, True
    intention.mode[agent], intention.speed[agent] = fighters.paused_mode[agent], OWN_SPEED
    intention.paced[agent], intention.checkpoint[agent, 2] = False, state.time
    intention.halting[agent], intention.until[agent] = stays, fighters.paused_rest[agent]
    intention.serial[agent] += 1
    for axis in range(3):
        here = state.movement.position[agent, axis]
        intention.target[agent, axis] = here if stays else fighters.paused_target[agent, axis]


@inlined
def send(agent: int, mode: int, course: float, distance: float, speed: float, state: State) -> None:
    """Give an agent a mode, and a target that lies along a course."""
    intention, position = state.intention, state.movement.position[agent]
    switch_mode(agent, mode, state)
    intention.speed[agent], intention.paced[agent] = speed, True
    intention.target[agent, 0] = position[0] + math.cos(course) * distance
    intention.target[agent, 1] = position[1] + math.sin(course) * distance
    intention.target[agent, 2], intention.checkpoint[agent, 2] = position[2], state.time
    intention.halting[agent], state.movement.calm[agent] = False, 0


@inlined
def halt(agent: int, facing: float, back: float, state: State) -> None:
    """Have an agent stand and face a way, some meters back from where it is."""
    send(agent, REST, facing, -back, 1.0, state)
    state.intention.facing[agent], state.intention.focus[agent] = facing, -1


@routine
def face(agent: int, other: int, back: float, fighters: Fighters, state: State) -> None:
    """Have an agent stand and face another, and note whether it has yet to settle."""
    facing, heading = bearing(agent, other, state), state.movement.heading[agent]
    if fighters.is_mounted[agent] and not fighters.is_aiming[agent]:  # with its nearer flank
        abreast = math.pi / 2 if fighters.is_mounted[other] else ABREAST  # or two heads would meet
        facing += -abreast if shortest_turn(facing - heading) > 0.3 else abreast
    halt(agent, facing, back * (not fighters.is_mounted[agent]), state)
    speed = length(state.movement.velocity[agent, 0], state.movement.velocity[agent, 1])
    squarely = 0.8 if fighters.is_mounted[agent] else 0.4
    if speed > STANDING or abs(shortest_turn(facing - heading)) > squarely:
        fighters.unsettled[agent] = state.time


@routine
def close_in(
    agent: int, other: int, course: float, left: float, fighters: Fighters, state: State
) -> None:
    """Send an agent along a course, and slow it in time to stop after `left` meters."""
    velocity, dx, dy = state.movement.velocity, math.cos(course), math.sin(course)
    own = max(velocity[agent, 0] * dx + velocity[agent, 1] * dy, 0.0)
    theirs = -velocity[other, 0] * dx - velocity[other, 1] * dy
    share = (own + 0.3) / (own + 0.3 + max(theirs, 0.0))  # of the gap that is this one's to close
    room = max(left * share - 0.35 * own, 0.0)
    speed = 0.45 + math.sqrt(BRAKING * room) * min(room, 1.0) + max(-theirs, 0.0)
    send(agent, ESCORT, course, min(left, 8.0) + 0.1, min(speed, fighters.run_speed[agent]), state)
    fighters.unsettled[agent] = state.time
    if left > 1:  # its wait for room starts when it gets there
        fighters.ready[agent] = max(fighters.ready[agent], state.time + 0.01 * (agent % 7))
