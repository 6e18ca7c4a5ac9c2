"""Decides how a fighter who has an opponent moves: it charges, duels, or backs up the front."""

import math

import numpy as np

from ...maths.kernel import inlined, routine
from ...maths.plane import clamp, length, shortest_turn
from ...runtime.model import Model
from ...runtime.state import ESCORT, REST, State
from .blows import attack_for, is_exposed, start_blow, striking_distance
from .charges import try_charge, wants_to_charge
from .fighters import ACTING, AT_EASE, ATTACK, ENGAGED, FLEEING, NO_CLIP, Fighters, chance
from .footwork import close_in, face, leave_goals, send
from .opponents import MELEE, bearing, gap_between, is_anyone_between, is_assailant

MOST_ASSAILANTS = 2
FRONT_DEPTH = 1.0  # m beyond striking distance, for a person, in which a fighter is in front
# In the room that a fighter takes: ahead and aside within which another is in its way, and ahead
# within which it makes room for that one.
RANK_DEPTH, FILE_WIDTH, PRESSING = 3.8, 1.7, 2.5
STRIKABLE = 1.0  # m/s up to which one may be struck
SETTLING = 0.15  # s from a halt to a blow
CRAMPED = 2.0  # s for which one who is too near tries to step back, at the most
NARROWEST = 0.16  # of a mount's length, the least room that it takes beside an opponent
LEANING = 0.24  # m beyond its usual distance that a rider reaches from a halt
ELBOWS = 0.12  # m that steering leaves between the rooms of two who fight


@routine
def fight(agent: int, other: int, fighters: Fighters, model: Model, state: State) -> None:
    """Set the next move of an agent against its opponent."""
    gap, course = gap_between(agent, other, state), bearing(agent, other, state)
    is_blocked = _gap_ahead(agent, other, course, fighters, state) < np.inf
    if wants_to_charge(agent, other, fighters, state) and not is_blocked:
        if not try_charge(agent, other, fighters, state):
            send(agent, ESCORT, course, min(gap, 8.0), fighters.run_speed[agent], state)
        return
    wanted = _usual_distance(agent, other, fighters)
    rivals = fighters.assailants[other] - is_assailant(agent, other, fighters, state)
    is_wanted = fighters.opponent[other] == agent or fighters.is_ordered[agent]
    has_a_turn = is_wanted or rivals < MOST_ASSAILANTS or gap < wanted + 0.2
    front = wanted + FRONT_DEPTH * fighters.stature[agent]
    if fighters.is_mounted[agent] and fighters.is_mounted[other]:
        # One to one, and the rest keep off, as a third mount would stand across the two.
        rival = fighters.opponent[other]
        is_taken = rival >= 0 and fighters.is_mounted[rival]
        if is_wanted or not (is_taken and is_assailant(rival, other, fighters, state)):
            _duel_on_horseback(agent, other, fighters, model, state)
        else:
            _back_up(agent, other, gap - MELEE * fighters.stature[agent], fighters, state)
    elif has_a_turn and gap < front and not is_anyone_between(agent, other, fighters, state):
        _duel(agent, other, wanted, fighters, model, state)
    else:
        _back_up(agent, other, gap - (wanted if has_a_turn else front), fighters, state)


@routine
def fighting_room(agent: int, other: int, fighters: Fighters, state: State) -> float:
    """Return the radius that an agent takes near its opponent.

    A mount takes less where that would keep either of the two from reaching the other.
    """
    room = float(fighters.radius[agent, 1])
    if not fighters.is_mounted[agent]:
        return room
    if gap_between(agent, other, state) > fighters.mount_length[agent]:
        return float(fighters.radius[agent, 0]) if fighters.is_mounted[other] else room
    free = _shared_distance(agent, other, fighters) - ELBOWS
    free = (free - ELBOWS) / 2 if fighters.is_mounted[other] else free - fighters.radius[other, 1]
    return clamp(free, NARROWEST * fighters.mount_length[agent], room)


@routine
def _duel_on_horseback(
    agent: int, other: int, fighters: Fighters, model: Model, state: State
) -> None:
    """Bring a rider alongside another, as a mount cannot step sideways, and strike from there."""
    gap, course = gap_between(agent, other, state), bearing(agent, other, state)
    wanted = _shared_distance(agent, other, fighters)
    is_halted, stride = state.intention.mode[agent] == REST, fighters.stride[agent]
    is_in_reach = gap < wanted + (LEANING if is_halted else 0.1) * stride
    is_open = is_exposed(other, agent, fighters, state)
    if is_in_reach and (is_open or fighters.opponent[other] == agent):
        face(agent, other, 0.0, fighters, state)
        if is_open and is_exposed(agent, other, fighters, state):
            attack = attack_for(agent, other, True, fighters, model, state)
            _strike_if_ready(agent, other, attack, fighters, model, state)
        return
    abreast = min(max(wanted - ELBOWS, 2 * NARROWEST * fighters.mount_length[agent]), gap)
    side = math.copysign(1.0, shortest_turn(state.movement.heading[agent] - course))
    course += side * math.asin(abreast / (gap + 1e-6))
    close_in(agent, other, course, max(math.sqrt(gap**2 - abreast**2), 0.8), fighters, state)


@routine
def _duel(
    agent: int, other: int, wanted: float, fighters: Fighters, model: Model, state: State
) -> None:
    """Bring an agent to striking distance, and strike when both are ready."""
    gap, stride = gap_between(agent, other, state), fighters.stride[agent]
    patience = CRAMPED * (0.3 + chance(agent, fighters, model))
    # A rider cannot step back, so it takes any attack.
    is_cramped = fighters.is_mounted[agent] or state.time > fighters.ready[agent] + patience
    # Nor can it step in, so an opponent with a longer weapon does, and fights from there.
    if fighters.is_mounted[other] and fighters.opponent[other] == agent:
        theirs = _usual_distance(other, agent, fighters)
        if theirs < wanted - LEANING * stride:
            wanted, is_cramped = theirs, gap < theirs + LEANING * stride
    attack = attack_for(agent, other, is_cramped, fighters, model, state)
    if not (
        is_exposed(agent, other, fighters, state) and is_exposed(other, agent, fighters, state)
    ):
        longest = max(fighters.mount_length[agent], fighters.mount_length[other])
        # Clear of a mount's head and tail, while it turns.
        wanted, attack = max(wanted, longest / 2 + 0.45 * fighters.stature[agent]), NO_CLIP
    # The one who is to strike next sets the distance, and the other stands its ground.
    waits = fighters.ready[other] < fighters.ready[agent]
    if fighters.is_mounted[agent] != fighters.is_mounted[other]:
        waits = fighters.is_mounted[agent]
    waits &= fighters.opponent[other] == agent
    is_halted = state.intention.mode[agent] == REST
    slack = LEANING if fighters.is_mounted[agent] and is_halted else 0.1
    is_near_enough = is_halted and attack >= 0 and not fighters.is_mounted[other]
    if gap > wanted + slack * stride and not (waits or is_near_enough):
        close_in(agent, other, bearing(agent, other, state), gap - wanted, fighters, state)
        return
    stays = waits or fighters.is_mounted[agent] or (is_cramped and attack >= 0)
    steps_back = gap < wanted - 0.15 * stride and not stays
    face(agent, other, min(wanted - gap + 0.1, 0.9) * steps_back, fighters, state)
    if not steps_back:
        _strike_if_ready(agent, other, attack, fighters, model, state)


@routine
def _strike_if_ready(
    agent: int, other: int, attack: int, fighters: Fighters, model: Model, state: State
) -> None:
    """Start an attack, if there is one, once the agent has settled and its opponent is free."""
    velocity = state.movement.velocity[other]
    is_open = fighters.phase[other] < ACTING and state.owner[other] == 0
    is_open &= length(velocity[0], velocity[1]) < STRIKABLE
    # One who is struck by two in turn would never have a moment in which to run.
    losses = fighters.teams.losses[fighters.team[other]]
    is_open &= fighters.phase[other] == FLEEING or losses <= fighters.morale[other]
    is_ready = state.time >= max(fighters.ready[agent], fighters.unsettled[agent] + SETTLING)
    if attack >= 0 and is_open and is_ready:
        if fighters.phase[other] == AT_EASE:
            leave_goals(other, ENGAGED, fighters, state)
        start_blow(agent, other, attack, fighters, model, state)


@routine
def _back_up(agent: int, other: int, left: float, fighters: Fighters, state: State) -> None:
    """Move an agent up through any gap ahead, or have it wait and leave the front its room."""
    course, side = bearing(agent, other, state), 1.0 if agent % 2 else -1.0
    ahead, room = _gap_ahead(agent, other, course, fighters, state), fighters.radius[agent, 1]
    for turn in (0.0, 0.7 * side, -0.7 * side):
        if left > 0.1 and _gap_ahead(agent, other, course + turn, fighters, state) == np.inf:
            close_in(agent, other, course + turn, min(left, 1.5) if turn else left, fighters, state)
            return
    face(agent, other, room * (ahead < PRESSING * room), fighters, state)


@routine
def _gap_ahead(agent: int, opponent: int, course: float, fighters: Fighters, state: State) -> float:
    """Return how far along a course the next fighter stands in an agent's way, or infinity."""
    position, velocity, room = (
        state.movement.position,
        state.movement.velocity,
        fighters.radius[agent, 1],
    )
    dx, dy, least = math.cos(course), math.sin(course), np.inf
    depth = RANK_DEPTH * room + 0.4 * max(velocity[agent, 0] * dx + velocity[agent, 1] * dy, 0.0)
    for index in range(state.percepts.agent_count[agent]):
        other = state.percepts.agents[agent, index]
        x, y = position[other, 0] - position[agent, 0], position[other, 1] - position[agent, 1]
        ahead = x * dx + y * dy
        if 0.3 * room < ahead < min(depth, least) and abs(x * dy - y * dx) < FILE_WIDTH * room:
            is_slow = velocity[other, 0] * dx + velocity[other, 1] * dy < 0.5
            is_fighting = fighters.phase[other] == ENGAGED or fighters.phase[other] == ACTING
            is_friend = fighters.team[other] == fighters.team[agent] and other != opponent
            least = ahead if is_slow and is_fighting and is_friend else least
    return least


@inlined
def _shared_distance(agent: int, other: int, fighters: Fighters) -> float:
    """Return the distance at which each of two agents can reach the other."""
    return min(_usual_distance(agent, other, fighters), _usual_distance(other, agent, fighters))


@routine
def _usual_distance(agent: int, other: int, fighters: Fighters) -> float:
    """Return the distance that an agent likes to fight at: about that of its longest attack."""
    attacks = fighters.clips.of_role[fighters.style[agent], ATTACK]
    longest = 0.0
    for clip in range(attacks[0], attacks[1]):
        longest = max(longest, striking_distance(agent, other, clip, fighters))
    return float(longest - 0.05 * fighters.stride[agent] + fighters.lunge[agent])
