"""Decides what each fighter does next: close in, wait behind the front, strike or flee.

Fighters walk by steering, to targets that are set here in place of their goals.
"""

import math

import numpy as np

from ...decision.motivation.ranks import switch_mode
from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import clamp, length, shortest_turn
from ...runtime.model import THINK, Cohort, Model
from ...runtime.state import ESCORT, OWN_SPEED, REST, State
from ...world.locate import walk_straight
from .blows import attack_for, is_exposed, start_blow, striking_distance
from .charges import try_charge, wants_to_charge
from .fighters import (
    ACTING,
    AT_EASE,
    ATTACK,
    CHEER,
    CHEER_ACT,
    DEAD,
    DOWN,
    ENGAGED,
    FLEE_EVENT,
    FLEEING,
    NO_CLIP,
    NOBODY,
    Fighters,
    chance,
    lower_guard,
    note,
    note_event,
    pick_clip,
)
from .opponents import (
    bearing,
    choose_opponent,
    gap_between,
    is_anyone_between,
    is_assailant,
    nearest_enemy,
)

# Distances are for a person, and grow with stature.
GUARD_DISTANCE = 7.0  # m from an opponent at which the guard goes up
MOST_ASSAILANTS, WAITING_DISTANCE = 2, 2.6
RANK_DEPTH, FILE_WIDTH = 1.3, 0.6  # m ahead and aside within which a friend is in the way
ABREAST = 1.3  # radians from ahead at which a rider wants its opponent
BRAKING = 2.2  # m/s²
STANDING, STRIKABLE = 0.3, 1.0  # m/s up to which one may strike, and be struck
SETTLING = 0.15  # s from a halt to a blow
CRAMPED = 2.5  # s for which one who is too near tries to step back, at the most
WIDENING = 0.25 * THINK  # m by which the room that a fighter takes changes in a turn
HELD_UP, STEPPED_OVER = 0.35, 0.02  # the delay from which the dead are stepped over; their radius
BREAKING = 0.4  # the chance in each turn that one whose morale is spent runs
SAFE_DISTANCE, FLIGHT_SIGHT = 50.0, 12.0  # m
_FLIGHT_TURNS = (0.0, 0.4, -0.4, 0.9, -0.9, 1.4, -1.4)


@kernel
def choose_tactics(
    turn: np.ndarray, cohort: Cohort, fighters: Fighters, model: Model, state: State
) -> None:
    """Set the intention of each fighter of a turn, or start its blow or its charge."""
    for agent in turn:
        is_free = state.intention.present[agent] and state.owner[agent] == 0
        if fighters.team[agent] >= 0 and fighters.phase[agent] < ACTING and is_free:
            _choose(agent, cohort, fighters, model, state)


@routine
def _choose(agent: int, cohort: Cohort, fighters: Fighters, model: Model, state: State) -> None:
    other = fighters.opponent[agent]
    if fighters.is_ordered[agent] and (other < 0 or fighters.phase[other] >= DOWN):
        fighters.is_ordered[agent] = False
    if not fighters.is_ordered[agent]:
        is_seeking = fighters.phase[agent] != FLEEING and not fighters.is_occupied[agent]
        other = choose_opponent(agent, cohort, fighters, state) if is_seeking else NOBODY
    target = _target_in_range(agent, fighters, state) if other < 0 else NOBODY
    fighters.is_aiming[agent] = target >= 0
    losses = fighters.teams.losses[fighters.team[agent]]
    breaks = losses >= fighters.morale[agent] and (losses > 0 or other >= 0)
    if fighters.phase[agent] != FLEEING and breaks and chance(agent, fighters, model) < BREAKING:
        _leave_goals(agent, FLEEING, fighters, state)
        lower_guard(agent, state.time + 0.5, fighters)
        note_event(fighters, FLEE_EVENT, agent, NOBODY, state.time)
        other, fighters.is_ordered[agent] = NOBODY, False
    fighters.opponent[agent] = other
    is_near = (
        other >= 0 and gap_between(agent, other, state) < GUARD_DISTANCE * fighters.stature[agent]
    )
    if fighters.phase[agent] != AT_EASE or fighters.ready[agent] > -np.inf:
        room = fighters.radius[agent, int(is_near)] - model.agents.radius[agent]
        model.agents.radius[agent] += clamp(room, -WIDENING, WIDENING)
        _step_over_the_dead(agent, fighters, model, state)
    if fighters.phase[agent] == FLEEING:
        _flee(agent, cohort, fighters, state)
    elif other >= 0:
        _leave_goals(agent, ENGAGED, fighters, state)
        if is_near:
            fighters.guard_since[agent] = min(fighters.guard_since[agent], state.time)
        _fight(agent, other, fighters, model, state)
    elif target >= 0:
        _leave_goals(agent, ENGAGED, fighters, state)
        fighters.guard_since[agent] = min(fighters.guard_since[agent], state.time)
        _face(agent, target, 0.0, fighters, state)
    else:
        _stand_down(agent, fighters, model, state)


@inlined
def _target_in_range(agent: int, fighters: Fighters, state: State) -> int:
    """Return the enemy whom an archer should face, or NOBODY."""
    if fighters.bow_range[agent] == 0 or fighters.is_occupied[agent]:
        return NOBODY
    other = nearest_enemy(agent, 0.0, fighters, state)
    reach = fighters.bow_range[agent] * (1.15 if fighters.is_aiming[agent] else 1.0)
    return other if other >= 0 and gap_between(agent, other, state) < reach else NOBODY


@inlined
def _face(agent: int, other: int, back: float, fighters: Fighters, state: State) -> None:
    """Have an agent stand and face another, and note whether it has yet to settle."""
    facing = bearing(agent, other, state)
    if fighters.is_mounted[agent] and not fighters.is_aiming[agent]:  # its nearer flank
        is_on_the_left = shortest_turn(facing - state.movement.heading[agent]) > 0.3
        facing, back = facing + (-ABREAST if is_on_the_left else ABREAST), 0.0
    _halt(agent, facing, back, state)
    speed = length(state.movement.velocity[agent, 0], state.movement.velocity[agent, 1])
    if speed > STANDING or abs(shortest_turn(facing - state.movement.heading[agent])) > 0.4:
        fighters.unsettled[agent] = state.time


@inlined
def _leave_goals(agent: int, phase: int, fighters: Fighters, state: State) -> None:
    """Put an agent into a phase, and remember what it was doing if it was at ease."""
    if fighters.phase[agent] == AT_EASE:
        fighters.paused_mode[agent] = state.intention.mode[agent]
        fighters.paused_rest[agent] = state.intention.until[agent]
        state.intention.until[agent] = np.inf  # or a halt would end with the next goal
        fighters.ready[agent] = max(fighters.ready[agent], state.time)
        for axis in range(3):
            fighters.paused_target[agent, axis] = state.intention.target[agent, axis]
    fighters.phase[agent] = phase


@routine
def _stand_down(agent: int, fighters: Fighters, model: Model, state: State) -> None:
    """Send an agent who has no opponent back to its goals. It cheers if its team has won."""
    intention, time = state.intention, state.time
    if fighters.phase[agent] == ENGAGED:
        fighters.phase[agent], fighters.is_dismissed[agent] = AT_EASE, True
        intention.mode[agent], intention.speed[agent] = fighters.paused_mode[agent], OWN_SPEED
        intention.paced[agent], intention.checkpoint[agent, 2] = False, time
        intention.halting[agent] = stays = fighters.paused_mode[agent] == REST
        intention.until[agent] = fighters.paused_rest[agent]
        intention.serial[agent] += 1
        for axis in range(3):
            here = state.movement.position[agent, axis]
            intention.target[agent, axis] = here if stays else fighters.paused_target[agent, axis]
    lower_guard(agent, time + 0.6 + chance(agent, fighters, model), fighters)
    has_fought = fighters.ready[agent] > -np.inf and not fighters.has_cheered[agent]
    if has_fought and fighters.teams.has_won[fighters.team[agent]]:
        fighters.has_cheered[agent] = True
        clip, start = pick_clip(agent, CHEER, fighters, model), time + 1.5
        start += 3 * chance(agent, fighters, model)
        if clip >= 0 and chance(agent, fighters, model) < 0.7:
            note(fighters, CHEER_ACT, agent, NOBODY, clip, NO_CLIP, start, start + 3)


@routine
def _fight(agent: int, other: int, fighters: Fighters, model: Model, state: State) -> None:
    """Bring an agent to striking distance of its opponent, and strike when both are ready."""
    velocity, stature = state.movement.velocity, fighters.stature[agent]
    gap, course = gap_between(agent, other, state), bearing(agent, other, state)
    charges = wants_to_charge(agent, other, fighters, state)
    if charges and try_charge(agent, other, fighters, state):
        return
    rivals = fighters.assailants[other] - is_assailant(agent, other, fighters, state)
    is_wanted = fighters.opponent[other] == agent or fighters.is_ordered[agent]
    attack = attack_for(agent, other, fighters, model, state)
    wanted = _usual_distance(agent, other, fighters)
    is_in_play = is_exposed(agent, other, fighters, state) and is_exposed(
        other, agent, fighters, state
    )
    if not is_in_play:  # clear of a mount's head and tail, while it turns
        longest = max(fighters.mount_length[agent], fighters.mount_length[other])
        wanted, attack = max(wanted, longest / 2 + 0.45 * stature), NO_CLIP
    if rivals >= MOST_ASSAILANTS and not is_wanted and attack < 0:
        wanted = max(wanted, WAITING_DISTANCE * stature)
    # In a duel, the one who is to strike next sets the distance, and the other stands its ground.
    is_duel = fighters.opponent[other] == agent and gap < WAITING_DISTANCE * stature
    waits = is_duel and fighters.ready[other] < fighters.ready[agent]
    if is_duel and fighters.is_mounted[agent] != fighters.is_mounted[other]:
        waits = fighters.is_mounted[agent]
    is_halted = state.intention.mode[agent] == REST
    slack = 0.4 if fighters.is_mounted[agent] and is_halted else 0.1
    if gap > wanted + slack * stature and not (waits or (is_halted and attack >= 0)):
        if not is_wanted and (rivals or gap > wanted + RANK_DEPTH * stature):
            course = _way_past_friends(agent, course, fighters, state)
        if not math.isnan(course):
            _close_in(agent, other, course, gap - wanted, charges, fighters, state)
            return
    back = min(wanted - gap, 0.8 * stature) if gap < wanted - 0.1 * stature and not waits else 0.0
    # One who has no room to step back makes do with a shorter attack.
    is_cramped = state.time > fighters.ready[agent] + CRAMPED * (
        0.2 + chance(agent, fighters, model)
    )
    back *= (attack < 0 or not is_cramped) and not fighters.is_mounted[agent]
    _face(agent, other, back + 0.1 * (back > 0), fighters, state)
    is_open = fighters.phase[other] < ACTING and state.owner[other] == 0
    is_open &= length(velocity[other, 0], velocity[other, 1]) < STRIKABLE
    is_ready = state.time >= max(fighters.ready[agent], fighters.unsettled[agent] + SETTLING)
    is_due = attack >= 0 and back == 0 and is_open and is_ready
    if is_due and not is_anyone_between(agent, other, fighters, state):
        if fighters.phase[other] == AT_EASE:
            _leave_goals(other, ENGAGED, fighters, state)
        start_blow(agent, other, attack, fighters, model, state)


@inlined
def _usual_distance(agent: int, other: int, fighters: Fighters) -> float:
    """Return the distance that an agent likes to fight at: that of most of its longer attacks."""
    attacks = fighters.clips.of_role[fighters.style[agent], ATTACK]
    longest = 0.0
    for clip in range(attacks[0], attacks[1]):
        longest = max(longest, striking_distance(agent, other, clip, fighters))
    return float(longest - 0.1 * fighters.stature[agent] + fighters.lunge[agent])


@routine
def _way_past_friends(agent: int, course: float, fighters: Fighters, state: State) -> float:
    """Return a course near this one on which no friend stands, or NaN if there is no gap."""
    position, velocity, percepts = state.movement.position, state.movement.velocity, state.percepts
    side = 1.0 if agent % 2 else -1.0
    for turn in (0.0, 0.7 * side, -0.7 * side):
        dx, dy, is_free = math.cos(course + turn), math.sin(course + turn), True
        for index in range(percepts.agent_count[agent]):
            other = percepts.agents[agent, index]
            x, y = position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
            scale = fighters.stature[agent] + fighters.radius[agent, 0] - 0.2
            is_ahead = 0 < x * dx + y * dy < RANK_DEPTH * scale
            is_ahead &= abs(x * dy - y * dx) < FILE_WIDTH * scale
            is_slow = velocity[other, 0] * dx + velocity[other, 1] * dy < 0.5
            is_fighting = fighters.phase[other] == ENGAGED or fighters.phase[other] == ACTING
            is_free &= not (
                is_ahead and is_slow and is_fighting and fighters.guard_since[other] < np.inf
            )
        if is_free:
            return course + turn
    return np.nan


@routine
def _close_in(
    agent: int,
    other: int,
    course: float,
    left: float,
    charges: bool,
    fighters: Fighters,
    state: State,
) -> None:
    """Send an agent `left` meters along a course, slowing in time unless it charges."""
    velocity, dx, dy = state.movement.velocity, math.cos(course), math.sin(course)
    own = max(velocity[agent, 0] * dx + velocity[agent, 1] * dy, 0.0)
    theirs = -velocity[other, 0] * dx - velocity[other, 1] * dy
    share = (own + 0.3) / (own + 0.3 + max(theirs, 0.0))  # of the gap that is this one's to close
    room = max(left * share - 0.35 * own, 0.0)
    speed = fighters.run_speed[agent]
    if not charges:
        speed = min(speed, 0.45 + math.sqrt(BRAKING * room) * min(room, 1.0) + max(-theirs, 0.0))
    _send(agent, ESCORT, course, min(left, 8.0) + 0.1, speed, state)
    fighters.unsettled[agent] = state.time
    if left > 1:  # its wait for room starts when it gets there
        fighters.ready[agent] = max(fighters.ready[agent], state.time + 0.01 * (agent % 7))


@inlined
def _send(
    agent: int, mode: int, course: float, distance: float, speed: float, state: State
) -> None:
    """Give an agent a mode, and a target that lies along a course."""
    intention, position = state.intention, state.movement.position[agent]
    switch_mode(agent, mode, state)
    intention.speed[agent], intention.paced[agent] = speed, True
    intention.target[agent, 0] = position[0] + math.cos(course) * distance
    intention.target[agent, 1] = position[1] + math.sin(course) * distance
    intention.target[agent, 2], intention.checkpoint[agent, 2] = position[2], state.time
    intention.halting[agent], state.movement.calm[agent] = False, 0


@inlined
def _halt(agent: int, facing: float, back: float, state: State) -> None:
    """Have an agent stand and face a way, some meters back from where it is."""
    _send(agent, REST, facing, -back, 1.0, state)
    state.intention.facing[agent], state.intention.focus[agent] = facing, -1


@inlined
def _step_over_the_dead(agent: int, fighters: Fighters, model: Model, state: State) -> None:
    """Let an agent who is held up pass over the bodies that it touches, all but their hips."""
    if state.movement.delay[agent] > HELD_UP:
        for index in range(state.percepts.touch_count[agent]):
            other = state.percepts.agents[agent, index]
            if fighters.phase[other] == DEAD and state.time > fighters.until[other]:
                model.agents.radius[other] = STEPPED_OVER


@routine
def _flee(agent: int, cohort: Cohort, fighters: Fighters, state: State) -> None:
    """Send an agent the clearest way from its enemies, until it is safe or cornered."""
    graph, routes, position = cohort.navmesh.graph, state.routes, state.movement.position[agent]
    other, middle = (
        nearest_enemy(agent, 0.0, fighters, state),
        fighters.teams.middle[fighters.team[agent]],
    )
    if other < 0 or routes.node[agent] < 0 or gap_between(agent, other, state) > SAFE_DISTANCE:
        _halt(agent, state.movement.heading[agent], 0.0, state)
        return
    toward = bearing(agent, other, state)
    x, y = position[0] - middle[0], position[1] - middle[1]
    x, y = (
        x / (length(x, y) + 1) - 0.7 * math.cos(toward),
        y / (length(x, y) + 1) - 0.7 * math.sin(toward),
    )
    away, best, course, room = math.atan2(y, x), 0.0, 0.0, 0.0
    x, y = routes.place[agent, 0], routes.place[agent, 1]
    for turn in _FLIGHT_TURNS:
        dx, dy = FLIGHT_SIGHT * math.cos(away + turn), FLIGHT_SIGHT * math.sin(away + turn)
        node, clear = walk_straight(graph, graph.cost, routes.node[agent], x, y, x + dx, y + dy)
        clear = 1.0 if node >= 0 else clear
        if clear * math.cos(turn) > best:
            best, course, room = clear * math.cos(turn), away + turn, clear * FLIGHT_SIGHT
        if node >= 0:
            break
    if best * FLIGHT_SIGHT < 1:
        _halt(agent, toward, 0.0, state)
    else:
        speed = min(1.1 * fighters.run_speed[agent], math.sqrt(2 * BRAKING * room))
        _send(agent, ESCORT, course, 0.9 * room, speed, state)
