"""Defines the arrays of a battle, which its kernels share. Agents are rows of the model."""

import numpy as np

from ...maths.bundle import Bundle
from ...maths.kernel import inlined
from ...maths.streams import Purpose, draw
from ...runtime.model import Model
from ...scenario.combat import FIGHT_ROLES

# What a fighter is doing. From ACTING on, combat owns its root.
AT_EASE, ENGAGED, FLEEING, ACTING, CHARGING, DOWN, DEAD = range(7)
GUARD, ATTACK, BLOCK, DODGE, HIT, CHEER, SHOOT, LOB = range(FIGHT_ROLES.index("death"))
DEATH, THROWN, KNOCKDOWN = map(FIGHT_ROLES.index, ("death", "thrown", "knockdown"))
# Kinds of entry in the log: first those of acts, and then those of events.
BLOW_ACT, DEFENSE_ACT, CHARGE_ACT, SHOT_ACT = range(4)
GUARD_ACT, KNOCKDOWN_ACT, DEATH_ACT, CHEER_ACT = range(4, 8)
HIT_EVENT, DEATH_EVENT, FLEE_EVENT, FALL_EVENT, RISE_EVENT = range(8, 13)
LOG_COLUMNS = KIND, AGENT, OTHER, CLIP, OTHER_CLIP, START, END = range(7)
MOST_ENTRIES = 12  # that one fighter adds to the log in a tick
PATH_SAMPLES = 48
NOBODY = NO_CLIP = -1

_FIGHT = int(Purpose.FIGHT)


class FightClips(Bundle):
    """Holds the clips of all fight styles, one after another."""

    of_role: np.ndarray  # (styles, roles, 2) first and end
    seconds: np.ndarray  # (clips,)
    contact: np.ndarray  # (clips,) s
    reach: np.ndarray  # (clips,) m
    path: np.ndarray  # (clips, PATH_SAMPLES, 3)


class Teams(Bundle):
    """Holds how the battle stands for each team."""

    losses: np.ndarray  # (teams,) the share that has fallen or fled, if it is losing; else 0
    advantage: np.ndarray  # (teams,) added to its chance of a hit
    deaths_left: np.ndarray  # (teams,) that the directed outcome allows just now
    has_won: np.ndarray  # (teams,)
    middle: np.ndarray  # (teams, 2) of its enemies
    course: np.ndarray  # (teams, 2) from its own middle to that, of length 1 if they are apart
    nearest: np.ndarray  # (teams, rows, columns) its member who is nearest to each square
    square: float  # m


class Fighters(Bundle):
    """Holds each agent's part in the battle. All arrays are by agent."""

    clips: FightClips
    teams: Teams
    team: np.ndarray  # NOBODY for one who does not fight
    style: np.ndarray
    size: np.ndarray  # against its clips
    stature: np.ndarray  # against a person
    stride: np.ndarray  # likewise
    depth: np.ndarray  # m from its root to the front of its trunk
    lunge: np.ndarray  # m that its Reach setting adds to its attacks
    skill: np.ndarray
    morale: np.ndarray  # the losses at which it flees
    engage_distance: np.ndarray
    run_speed: np.ndarray
    radius: np.ndarray  # (agents, 2) m, at ease and in a fight
    is_mounted: np.ndarray
    seat: np.ndarray  # m by which its mount raises it
    mount_length: np.ndarray  # m; 0 on foot
    bow_range: np.ndarray  # 0 for one who has no bow
    is_aiming: np.ndarray  # it stands with an enemy in range
    looses: np.ndarray  # s at which its arrow leaves, or infinity
    is_occupied: np.ndarray  # with something that its mind wants, so it seeks no fight
    is_ordered: np.ndarray  # to strike its opponent once
    is_dismissed: np.ndarray  # it has just come back to its goals
    has_cheered: np.ndarray
    dies_by_clip: np.ndarray
    health: np.ndarray
    phase: np.ndarray
    resumed: np.ndarray  # the phase that it was in when its root was taken
    opponent: np.ndarray
    assailants: np.ndarray  # those near it whose opponent it is
    ready: np.ndarray  # s from which it may strike
    unsettled: np.ndarray  # s at which it last walked or turned
    may_charge: np.ndarray
    guard_since: np.ndarray  # s, or infinity
    paused_mode: np.ndarray  # that it takes up again when it is at ease
    paused_rest: np.ndarray  # s at which the rest that it was taking ends
    paused_target: np.ndarray  # (agents, 3)
    clip: np.ndarray  # that carries its root, or NO_CLIP
    clip_start: np.ndarray  # s
    until: np.ndarray  # s at which its root is released
    contact: np.ndarray  # s at which its blow arrives, or infinity
    outcome: np.ndarray  # of its blow: BLOCK, DODGE or HIT
    facing: np.ndarray  # radians that a held root turns to
    drift: np.ndarray  # (agents, 2) m/s that a held root has besides its clip's
    pose: np.ndarray  # (agents, 4) the place and heading of a held root in this tick
    draws: np.ndarray  # random numbers used so far
    log: np.ndarray  # (entries, LOG_COLUMNS) of this tick
    logged: np.ndarray  # (1,)


@inlined
def chance(agent: int, fighters: Fighters, model: Model) -> float:
    """Return an agent's next random number, from 0 to 1."""
    fighters.draws[agent] += 1
    return draw(model.agents.stream[agent], _FIGHT, fighters.draws[agent])


@inlined
def pick_clip(agent: int, role: int, fighters: Fighters, model: Model) -> int:
    """Return one of an agent's clips of a role at random, or NO_CLIP if it has none."""
    first = fighters.clips.of_role[fighters.style[agent], role, 0]
    end = fighters.clips.of_role[fighters.style[agent], role, 1]
    if end == first:
        return NO_CLIP
    return int(first) + int(chance(agent, fighters, model) * (end - first))


@inlined
def first_clip(agent: int, role: int, fighters: Fighters) -> int:
    """Return an agent's first clip of a role, or NO_CLIP if it has none."""
    numbers = fighters.clips.of_role[fighters.style[agent], role]
    return int(numbers[0]) if numbers[1] > numbers[0] else NO_CLIP


@inlined
def note(
    fighters: Fighters,
    kind: int,
    agent: int,
    other: int,
    clip: int,
    other_clip: int,
    start: float,
    end: float,
) -> None:
    """Append an act or an event to the log."""
    entry = fighters.log[fighters.logged[0]]
    entry[KIND], entry[AGENT], entry[OTHER] = kind, agent, other
    entry[CLIP], entry[OTHER_CLIP], entry[START], entry[END] = clip, other_clip, start, end
    fighters.logged[0] += 1


@inlined
def note_event(fighters: Fighters, kind: int, agent: int, other: int, time: float) -> None:
    note(fighters, kind, agent, other, NO_CLIP, NO_CLIP, time, time)


@inlined
def lower_guard(agent: int, time: float, fighters: Fighters) -> None:
    """End an agent's guard at a time, if it has one up."""
    if fighters.guard_since[agent] < np.inf:
        since = fighters.guard_since[agent]
        clip = first_clip(agent, GUARD, fighters)
        note(fighters, GUARD_ACT, agent, NOBODY, clip, NO_CLIP, since, time)
        fighters.guard_since[agent] = np.inf
