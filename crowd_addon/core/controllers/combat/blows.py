"""Starts the paired action of a blow, and applies it when it arrives.

Acts are logged at the contact. So a blow that is broken off before then was never struck.
"""

import math

import numpy as np

from ...maths.kernel import inlined, routine
from ...maths.plane import clamp, shortest_turn
from ...recording.falls import RISE_SECONDS
from ...runtime.model import Model
from ...runtime.state import State
from ...runtime.ticks import TICK
from ...scenario.combat import LONGEST_LUNGE, SHORTEST_LUNGE
from .fighters import (
    ACTING,
    ATTACK,
    BLOCK,
    BLOW_ACT,
    DEAD,
    DEATH,
    DEATH_ACT,
    DEATH_EVENT,
    DEFENSE_ACT,
    DODGE,
    DOWN,
    FALL_EVENT,
    HIT,
    HIT_EVENT,
    KNOCKDOWN,
    KNOCKDOWN_ACT,
    NO_CLIP,
    NOBODY,
    RISE_EVENT,
    THROWN,
    Fighters,
    chance,
    first_clip,
    lower_guard,
    note,
    note_event,
    pick_clip,
)
from .opponents import askew, bearing, gap_between

EVEN_ODDS, SKILL_COUNTS = 0.45, 0.7  # of a hit, and what the whole range of skill adds to them
DODGING = 0.3  # of the blows that are not hits
WATCHFUL = 0.9  # radians to either side within which a blow is seen in time
SHORTEST_WIND_UP = 0.35  # s, in which both come to a stand
PAUSE, RIPOSTE = (0.25, 1.1), (0.0, 0.6)  # s until the attacker, and the defender, may strike
STEEP = 0.8  # of its reach, for a blow from or at a saddle
ABEAM = 0.75  # radians from straight to the side, within which a rider strikes and is struck
DECISIVE = 5.0  # hits that one hit counts as besides itself, for a whole point of advantage
SAGGING = 0.3  # of the killed, who fall ahead whatever the line of the blow
SLUMPING = 0.7  # radians by which a body may fall off the line of the blow


@inlined
def striking_distance(agent: int, other: int, clip: int, fighters: Fighters) -> float:
    """Return how far apart two roots are for an attack to land without any fitting."""
    reach = fighters.clips.reach[clip] * fighters.size[agent]
    if fighters.is_mounted[agent] or fighters.is_mounted[other]:
        reach *= STEEP
    return float(reach + fighters.depth[other])


@inlined
def is_exposed(agent: int, other: int, fighters: Fighters, state: State) -> bool:
    """Tell whether blows can pass between two agents. A rider fights only to its sides."""
    return not fighters.is_mounted[agent] or abs(askew(agent, other, state) - math.pi / 2) < ABEAM


@routine
def attack_for(
    agent: int, other: int, is_cramped: bool, fighters: Fighters, model: Model, state: State
) -> int:
    """Return at random one of the attacks that would reach an opponent now, or NO_CLIP.

    One who is cramped also takes an attack that is too long.
    """
    gap, attacks = gap_between(agent, other, state), fighters.clips.of_role[fighters.style[agent]]
    best, least = NO_CLIP, np.inf
    for clip in range(attacks[ATTACK, 0], attacks[ATTACK, 1]):
        lunge = (gap - striking_distance(agent, other, clip, fighters)) / fighters.stride[agent]
        score = chance(agent, fighters, model) + abs(lunge)
        if fighters.is_mounted[agent] and lunge > -SHORTEST_LUNGE:
            continue  # it can only lean
        score += 5 * max(SHORTEST_LUNGE - lunge, 0.0)
        if (is_cramped or lunge >= SHORTEST_LUNGE) and lunge <= LONGEST_LUNGE and score < least:
            best, least = clip, score
    return best


@routine
def start_blow(
    agent: int, other: int, attack: int, fighters: Fighters, model: Model, state: State
) -> None:
    """Hold two agents for an attack, and for the block, dodge or hit that answers it."""
    clips, teams, time = fighters.clips, fighters.teams, state.time
    odds = EVEN_ODDS + SKILL_COUNTS * (fighters.skill[agent] - fighters.skill[other])
    odds += teams.advantage[fighters.team[agent]] - teams.advantage[fighters.team[other]]
    is_seen = askew(other, agent, state) < WATCHFUL or fighters.is_mounted[other]
    outcome, answer = HIT + 0, pick_clip(other, HIT, fighters, model)
    is_spared = fighters.health[other] <= 1 and teams.deaths_left[fighters.team[other]] < 1
    if is_seen and (is_spared or chance(agent, fighters, model) > clamp(odds, 0.05, 0.95)):
        dodges = chance(other, fighters, model) < DODGING and not fighters.is_mounted[other]
        dodges = first_clip(other, BLOCK, fighters) < 0 or dodges
        role = DODGE if dodges and first_clip(other, DODGE, fighters) >= 0 else BLOCK
        if first_clip(other, role, fighters) >= 0:
            outcome, answer = role, pick_clip(other, role, fighters, model)
    lead = max(clips.contact[attack], clips.contact[answer] * (answer >= 0), SHORTEST_WIND_UP)
    contact = time + math.ceil(lead / TICK - 1e-6) * TICK  # on a tick
    _take_part(agent, attack, contact, PAUSE, fighters, model, state)
    _take_part(other, answer, contact, RIPOSTE, fighters, model, state)
    if not fighters.is_mounted[agent]:
        fighters.facing[agent] = bearing(agent, other, state)
    if is_seen and not fighters.is_mounted[other]:
        fighters.facing[other] = bearing(other, agent, state)
    fighters.contact[agent], fighters.outcome[agent] = contact, outcome
    fighters.opponent[agent], fighters.opponent[other] = other, agent


@inlined
def _take_part(
    agent: int,
    clip: int,
    contact: float,
    pauses: tuple[float, float],
    fighters: Fighters,
    model: Model,
    state: State,
) -> None:
    """Time an agent's clip to the contact, and the pause until it may strike."""
    start = contact - (fighters.clips.contact[clip] if clip >= 0 else 0.0)
    hold(agent, ACTING, clip, start, fighters, state)
    pause = pauses[0] + (pauses[1] - pauses[0]) * chance(agent, fighters, model)
    fighters.ready[agent] = fighters.until[agent] + pause * (1.5 - fighters.skill[agent])
    fighters.guard_since[agent] = min(fighters.guard_since[agent], state.time)


@inlined
def hold(agent: int, phase: int, clip: int, start: float, fighters: Fighters, state: State) -> None:
    """Have an agent's root taken for a clip. It keeps its velocity, which dies away."""
    if fighters.phase[agent] < ACTING:
        fighters.resumed[agent] = fighters.phase[agent]
        for axis in range(2):
            fighters.drift[agent, axis] = state.movement.velocity[agent, axis]
    fighters.phase[agent], fighters.clip[agent], fighters.clip_start[agent] = phase, clip, start
    fighters.until[agent] = start + (fighters.clips.seconds[clip] if clip >= 0 else 0.3)
    fighters.facing[agent] = state.movement.heading[agent]
    fighters.contact[agent] = fighters.looses[agent] = np.inf


@routine
def land_blow(agent: int, fighters: Fighters, model: Model, state: State) -> None:
    """Log both halves of a blow that has arrived, and wound or kill the one whom it hits."""
    other, time = fighters.opponent[agent], state.time
    fighters.contact[agent], fighters.is_ordered[agent] = np.inf, False
    if fighters.phase[other] != ACTING:
        return
    attack, answer = fighters.clip[agent], fighters.clip[other]
    start, end = fighters.clip_start[agent], fighters.until[agent]
    note(fighters, BLOW_ACT, agent, other, attack, answer, start, end)
    start, end = fighters.clip_start[other], fighters.until[other]
    note(fighters, DEFENSE_ACT, other, agent, answer, attack, start, end)
    damage = 1 + DECISIVE * fighters.teams.advantage[fighters.team[agent]]
    if fighters.outcome[agent] == HIT and wound(agent, other, damage, fighters, time):
        fell(other, bearing(agent, other, state), 0.0, fighters, model, state)


@inlined
def wound(agent: int, other: int, damage: float, fighters: Fighters, time: float) -> bool:
    """Log a hit, and tell whether it kills. The directed outcome may spare its victim."""
    deaths_left, team = fighters.teams.deaths_left, fighters.team[other]
    note_event(fighters, HIT_EVENT, agent, other, time)
    if fighters.health[other] > damage or deaths_left[team] < 1:
        fighters.health[other] = max(fighters.health[other] - damage, 1.0)
        return False
    fighters.health[other] = 0.0
    deaths_left[team] -= 1
    return True


@routine
def fell(
    agent: int, course: float, speed: float, fighters: Fighters, model: Model, state: State
) -> None:
    """Make an agent fall along a course, thrown at a speed. With no health left it stays down."""
    time, is_dead = state.time, fighters.health[agent] <= 0
    heading = state.movement.heading[agent]
    is_ahead = abs(shortest_turn(course - heading)) < 1.3
    role = KNOCKDOWN if not is_dead else THROWN if speed > 0 else DEATH
    if is_dead and first_clip(agent, role, fighters) < 0:
        role = DEATH
    is_ahead &= first_clip(agent, role + 1, fighters) >= 0
    if role == DEATH and first_clip(agent, role + 1, fighters) >= 0:  # some sag onto their knees
        is_ahead |= chance(agent, fighters, model) < SAGGING
    clip = pick_clip(agent, role + is_ahead, fighters, model)
    if clip < 0 and not is_dead:
        return  # it has no way to get up, so it keeps its feet
    if fighters.is_mounted[agent] or (is_dead and not fighters.dies_by_clip[agent]):
        clip = NO_CLIP  # another controller plays the fall
    hold(agent, DEAD if is_dead else DOWN, clip, time, fighters, state)
    turn = shortest_turn(course + math.pi * (not is_ahead) - heading)
    if speed == 0:
        turn = SLUMPING * (2 * chance(agent, fighters, model) - 1)
    fighters.facing[agent], fighters.opponent[agent] = heading + turn, NOBODY
    fighters.drift[agent, 0] = speed * math.cos(course)
    fighters.drift[agent, 1] = speed * math.sin(course)
    lower_guard(agent, time + 0.5, fighters)
    end = np.inf if is_dead else fighters.until[agent]
    if clip >= 0:
        kind = DEATH_ACT if is_dead else KNOCKDOWN_ACT
        note(fighters, kind, agent, NOBODY, clip, NO_CLIP, time, end)
    note_event(fighters, DEATH_EVENT if is_dead else FALL_EVENT, agent, NOBODY, time)
    if not is_dead:
        note_event(fighters, RISE_EVENT, agent, NOBODY, max(end - RISE_SECONDS, time))
