"""Decides what each fighter does next: fight, shoot, flee, or go back to its goals."""

import math

import numpy as np

from ...maths.kernel import inlined, kernel, routine
from ...maths.plane import clamp, length
from ...runtime.model import THINK, Cohort, Model
from ...runtime.state import ESCORT, State
from ...world.locate import walk_straight
from .fighters import (
    ACTING,
    AT_EASE,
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
from .footwork import BRAKING, face, halt, leave_goals, resume_goals, send
from .melee import fight, fighting_room
from .opponents import bearing, choose_opponent, gap_between, nearest_enemy

GUARD_DISTANCE = 7.0  # m from an opponent at which a person's guard goes up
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
        leave_goals(agent, FLEEING, fighters, state)
        lower_guard(agent, state.time + 0.5, fighters)
        note_event(fighters, FLEE_EVENT, agent, NOBODY, state.time)
        other, fighters.is_ordered[agent] = NOBODY, False
    fighters.opponent[agent] = other
    is_near = (
        other >= 0 and gap_between(agent, other, state) < GUARD_DISTANCE * fighters.stature[agent]
    )
    if fighters.phase[agent] != AT_EASE or fighters.ready[agent] > -np.inf:
        room = fighters.radius[agent, 0]
        if is_near:
            room = fighting_room(agent, other, fighters, state)
        model.agents.radius[agent] += clamp(room - model.agents.radius[agent], -WIDENING, WIDENING)
        _step_over_the_dead(agent, fighters, model, state)
    if fighters.phase[agent] == FLEEING:
        _flee(agent, cohort, fighters, state)
    elif other >= 0:
        leave_goals(agent, ENGAGED, fighters, state)
        if is_near:
            fighters.guard_since[agent] = min(fighters.guard_since[agent], state.time)
        fight(agent, other, fighters, model, state)
    elif target >= 0:
        leave_goals(agent, ENGAGED, fighters, state)
        fighters.guard_since[agent] = min(fighters.guard_since[agent], state.time)
        face(agent, target, 0.0, fighters, state)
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


@routine
def _stand_down(agent: int, fighters: Fighters, model: Model, state: State) -> None:
    """Send an agent who has no opponent back to its goals. It cheers if its team has won."""
    time = state.time
    if fighters.phase[agent] == ENGAGED:
        resume_goals(agent, fighters, state)
    lower_guard(agent, time + 0.6 + chance(agent, fighters, model), fighters)
    has_fought = fighters.ready[agent] > -np.inf and not fighters.has_cheered[agent]
    if has_fought and fighters.teams.has_won[fighters.team[agent]]:
        fighters.has_cheered[agent] = True
        clip, start = pick_clip(agent, CHEER, fighters, model), time + 1.5
        start += 3 * chance(agent, fighters, model)
        if clip >= 0 and chance(agent, fighters, model) < 0.7:
            note(fighters, CHEER_ACT, agent, NOBODY, clip, NO_CLIP, start, start + 3)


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
        halt(agent, state.movement.heading[agent], 0.0, state)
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
        halt(agent, toward, 0.0, state)
    else:
        speed = min(1.1 * fighters.run_speed[agent], math.sqrt(2 * BRAKING * room))
        send(agent, ESCORT, course, 0.9 * room, speed, state)
