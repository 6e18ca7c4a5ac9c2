"""Draws each agent's id, character, speed and other traits.

Every draw is keyed by id, so it outlives changes to counts and lists.
"""

from typing import NamedTuple

import numpy as np

from ..maths.streams import Purpose, draws, normal_draws, streams_of
from ..recording.excerpts import columns_of
from ..recording.recording import IDS_PER_POPULATION
from ..runtime.model import IN_ORDER, LOOP, NEAREST, WEIGHTED, Agents, Keyed
from ..runtime.state import Traits
from ..scenario.kinds import Feature, supports
from ..scenario.minds import DRIVES
from ..scenario.numbering import is_mindful, may_run
from ..scenario.population import KEYED, Population
from ..scenario.scenario import Scenario
from ..scenario.seating import taken_seats
from .casting import pace_scores, pick_by_share, usual_shares
from .groups import Grouping

SIGHT = 5.0  # m, for a body of 0.2 m radius
SWING = 4.0  # m; a crowd of over 64 needs more of the street
STROLLING = 0.92  # of the mean of their speeds, that companions go at the most
DODGE_SPEED = 2.2  # m/s that anyone can manage
_ORDERS = {"in_order": IN_ORDER, "loop": LOOP, "nearest": NEAREST, "weighted": WEIGHTED}


class Roster(NamedTuple):
    """Lists each agent's id, population, random stream and character."""

    rows: list[slice]  # of each population
    id: np.ndarray  # (agents,)
    population: np.ndarray  # (agents,)
    stream: np.ndarray  # (agents,)
    character: np.ndarray  # (agents,)
    variation: np.ndarray  # (agents, 4)


def roster_of(scenario: Scenario) -> Roster:
    """Return each agent's id, population, random stream and character.

    A spectator's number is that of its seat.
    """
    populations = scenario.populations
    counts = [population.count for population in populations]
    rows = [slice(end - n, end) for n, end in zip(counts, np.cumsum(counts).tolist(), strict=True)]
    numbers = [
        (p.key or 0) * IDS_PER_POPULATION
        + (taken_seats(scenario.seed, p) if p.seats else np.arange(p.count))
        for p in populations
    ]
    ids = np.concatenate([np.empty(0, int), *numbers])
    stream = streams_of(int(scenario.seed), ids)
    pick, character = draws(stream, Purpose.CHARACTER), np.empty(len(ids), np.int32)
    for population, members in zip(populations, rows, strict=True):
        character[members] = pick_by_share(usual_shares(population), pick[members])
    return Roster(
        rows=rows,
        id=ids.astype(np.int64),
        population=np.repeat(np.arange(len(counts), dtype=np.int32), np.array(counts, int)),
        stream=stream,
        character=character,
        variation=np.stack([draws(stream, Purpose.VARIATION, k) for k in range(4)], 1).astype("f4"),
    )


def recast_frozen(scenario: Scenario, roster: Roster) -> None:
    """Give frozen agents their recorded characters, which their groups may have decided."""
    if scenario.frozen is not None:
        motion = scenario.frozen.motion
        rows = columns_of(roster.id, motion.agent_id)
        known = (rows >= 0) & (motion.character >= 0)
        casts = np.array([len(each.characters) for each in scenario.populations], int)
        rows = rows[known]
        roster.character[rows] = motion.character[known] % casts[roster.population[rows]]


def agents_of(
    scenario: Scenario, roster: Roster, grouping: Grouping, goals: np.ndarray, start_time: float
) -> Agents:
    """Return each agent's constant properties, such as its size, speed and time of entry.

    Companions go at the pace of the slowest, and a group enters with its leader.
    """
    populations, leaders = scenario.populations, grouping.leader

    def each(name: str) -> np.ndarray:
        return np.array([getattr(p, name) for p in populations], np.float32)[roster.population]

    mean, radius = each("speed"), each("radius")
    score = normal_draws(roster.stream, Purpose.SPEED)
    for population, rows in zip(populations, roster.rows, strict=True):
        score[rows] = pace_scores(population, roster.character[rows], score[rows])
    spread = each("speed_spread") * score.clip(-2.5, 2.5)
    speed = (mean + spread.clip(-0.6 * mean, 0.6 * mean)).astype(np.float32)
    sizes = np.bincount(leaders, minlength=len(leaders))[leaders]
    banded, slowest = sizes > 1, speed.copy()
    np.minimum.at(slowest, leaders, speed)
    strolling = STROLLING * np.bincount(leaders, speed, len(leaders))[leaders] / sizes
    speed = np.where(banded, np.minimum(slowest[leaders], strolling), speed)
    marching = np.array([p.formation is not None for p in populations])[roster.population]
    speed = np.where(marching, mean, speed).astype("f4")
    usual = np.divide(speed, mean, out=np.ones_like(speed), where=mean > 0)
    fastest = np.array([_fastest(p, scenario) for p in populations])[roster.population] * usual
    fastest = np.maximum(np.where(banded, 1.5, 1.3) * speed, np.where(banded, 1.4, 1.15) * fastest)
    max_speed = np.maximum(fastest, DODGE_SPEED * np.minimum(radius / 0.1, 1)).astype("f4")
    touch = radius + radius.max(initial=0) + (max_speed + max_speed.max(initial=0)) / 6
    gaits, entry = np.empty((len(speed), 4), np.float32), np.empty(len(speed), np.float32)
    for population, rows in zip(populations, roster.rows, strict=True):
        table = [
            [c.walk_speed, c.walk_stride, c.run_speed, c.run_stride] for c in population.characters
        ]
        gaits[rows] = np.array(table)[roster.character[rows]]
        entry[rows] = entry_times(population, roster.stream[rows], start_time)
    orders = [_ORDERS[p.goal_order] if len(p.goals) > 1 else IN_ORDER for p in populations]
    return Agents(
        id=roster.id,
        stream=roster.stream,
        radius=radius,
        headroom=each("headroom"),
        sight=np.maximum(SIGHT * np.sqrt(radius / 0.2), touch).astype(np.float32),
        speed=speed,
        max_speed=max_speed,
        lane=draws(roster.stream, Purpose.LANE).astype(np.float32),
        swing=np.maximum(SWING, 0.5 * np.sqrt(each("count"))),
        entry_time=entry[leaders],
        mindful=np.array([is_mindful(p, scenario) for p in populations])[roster.population],
        goals=goals[roster.population],
        goal_order=np.array(orders, np.int8)[roster.population],
        gaits=gaits,
        group=grouping.group.astype(np.int32),
        natural=np.array(list(map(_naturalness, populations)), np.float32)[roster.population],
    )


def _naturalness(population: Population) -> float:
    """Return the Natural Paths setting that has an effect on a population."""
    is_free = supports(population, Feature.NATURAL_PATHS) and population.formation is None
    return population.natural_paths * is_free


def _fastest(population: Population, scenario: Scenario) -> float:
    """Return the highest speed that a rule, a fright or a fight may ask of a population."""
    told = [rule.speed for rule in population.rules if rule.then == "speed"]
    told += [max(state.speed, state.run_speed) for state in population.states]
    runs = may_run(population, scenario) or population.combat is not None
    told += [x.mount.run_speed for x in population.characters if x.mount and population.combat]
    return max([*told, population.mind.run_speed * runs])


def traits_of(
    scenario: Scenario, roster: Roster, agents: Agents, times: np.ndarray
) -> tuple[Traits, tuple[Keyed, ...]]:
    """Return each agent's first values of the keyable settings, and the keyframed ones by tick."""
    traits, keyed = {name: np.empty(len(roster.id), np.float32) for name in KEYED}, []
    for population, rows in zip(scenario.populations, roster.rows, strict=True):
        keys = {each.setting: each for each in population.keys}
        for name, values in traits.items():
            factor = np.ones(population.count)
            if name in DRIVES:
                spread = normal_draws(roster.stream[rows], Purpose.DRIVE, DRIVES.index(name))
                factor = np.maximum(1 + population.mind.drive_spread * spread, 0.05)
            elif name == "speed" and population.speed:
                factor = agents.speed[rows] / population.speed
            values[rows] = factor * getattr(
                population if hasattr(population, name) else population.mind, name
            )
            if name in keys:
                by_tick = np.interp(times, keys[name].times, keys[name].values)
                keyed.append(Keyed(name, rows, factor, by_tick))
    traits["speed"][:] = agents.speed
    return Traits(**traits), tuple(keyed)


def entry_times(population: Population, streams: np.ndarray, start_time: float) -> np.ndarray:
    """Return when each agent enters the shot: minus infinity if there is no emitter."""
    emitter = population.emitter
    if emitter is None:
        return np.full(len(streams), -np.inf)
    slot = (np.arange(len(streams)) // emitter.burst).astype(float)
    if emitter.burst == 1:
        slot += draws(streams, Purpose.ENTRY)  # like passers-by, not like a metronome
    start = start_time if emitter.start is None else emitter.start
    return start + slot * emitter.burst / emitter.rate
