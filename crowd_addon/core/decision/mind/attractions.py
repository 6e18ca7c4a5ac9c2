"""Draws some of those who pass by to a table, a shop window, a rail or a stop."""

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...runtime.mind_state import VISIT
from ...runtime.ticks import TICK_RATE
from ...scenario.behaviors import Steps, Task
from ...scenario.numbering import STANDING
from .avatar import Avatar
from .behaviors.using import use_place
from .fixtures import Fixture, Station
from .navmesh_queries import gap
from .steps import FIRM, Intent

if TYPE_CHECKING:
    from .pool import MindPool

NOTICED = 5.0  # m from a free place
RESTED = 20.0  # s after one pastime before the next


class Attraction(NamedTuple):
    """Holds an object that draws people, and the places at it."""

    fixture: Fixture
    places: list[tuple[Station, int]]
    points: np.ndarray  # (places, 3) from the model's origin
    weighed: np.ndarray  # (agents,) each makes up its mind once


class Attractions:
    """Holds all that draws passers-by in a shot."""

    def __init__(self, pool: "MindPool") -> None:
        own, count = defaultdict(list), len(pool.model.agents.id)
        for fixture in (x for x in pool.fixtures.values() if x.kind in STANDING):
            own[fixture] = [(fixture.stations[0], n) for n in range(len(fixture.users))]
        for (seat, place), cover in pool.covers.items():
            own[pool.fixtures[cover.table.name]].append((pool.fixtures[seat].stations[0], place))
        self._pool, self._free_at, self._all = pool, np.full(count, -np.inf), []
        for fixture, places in own.items():
            points = np.array([station.places[n] for station, n in places]) - pool.origin
            self._all.append(Attraction(fixture, places, points, ~pool.model.agents.mindful))

    def draw_passers_by(self) -> None:
        """Let those who walk to a goal weigh what they pass. Each object has a turn a second."""
        pool, state = self._pool, self._pool.state
        for each in self._all[state.tick % TICK_RATE :: TICK_RATE]:
            spec, position = each.fixture.spec, state.movement.position
            if not (spec.appeal and each.fixture.start <= state.time < spec.end):
                continue
            reach = np.array([NOTICED, NOTICED, 1.0])
            low, high = each.points.min(axis=0) - reach, each.points.max(axis=0) + reach
            is_idle = (pool.orders.kind == VISIT) & (pool.drives.commitment <= 0)
            is_idle &= state.intention.present & ~each.weighed & (self._free_at < state.time)
            rows = np.flatnonzero(is_idle & ((low < position) & (position < high)).all(axis=1))
            for row in rows.tolist():
                if self._weigh(pool.avatars[row], each):
                    break  # its company has yet to take the places

    def _weigh(self, agent: Avatar, each: Attraction) -> bool:
        """Let an agent decide for its company, if there is room for all. Tell whether they stop."""
        company = [x for x in agent.band if x.present and not x.agenda.has_left]
        is_busy = any(x.is_driven or len(x.agenda.intents) > 1 for x in company)
        if agent.leader or is_busy or agent.population.formation:
            return False
        if not (places := _places_for(agent, len(company), each)):
            return False
        each.weighed[agent.index] = True
        if agent.random() >= each.fixture.spec.appeal:
            return False
        seconds = each.fixture.duration * agent.between(0.6, 1.4)
        self._free_at[agent.index] = agent.time + seconds + RESTED
        for station, place in places:
            member = min(company, key=lambda x: gap(x.position, station.places[place]))
            company.remove(member)
            behavior = partial(_stay, station=station, place=place, seconds=seconds)
            name = f"stop at {each.fixture.name}"
            member.agenda.push(Intent(name, behavior, commitment=FIRM, resumes=False))
        return True


def _places_for(agent: Avatar, count: int, each: Attraction) -> list[tuple[Station, int]]:
    """Return so many free places together, within a straight walk. Strangers share no table."""
    is_free = np.array([station.fixture.users[n] is None for station, n in each.places])
    if is_free.sum() < count or (each.fixture.kind == "table" and not is_free.all()):
        return []
    here = np.subtract(agent.position, agent.pool.origin)
    # A little ahead, so that nobody turns back.
    ahead = here + 2 * np.array([np.cos(agent.heading), np.sin(agent.heading), 0])
    first = np.where(is_free, np.linalg.norm(each.points - ahead, axis=1), np.inf).argmin()
    station, place = each.places[first]
    if (
        gap(agent.position, station.places[place]) > NOTICED
        or station.region(agent.terrain) != agent.region
    ):
        return []
    if each.fixture.kind != "table" and not agent.terrain.is_clear(
        agent.position, station.places[place]
    ):
        return []
    gaps = np.where(is_free, np.linalg.norm(each.points - each.points[first], axis=1), np.inf)
    return [each.places[n] for n in gaps.argsort(kind="stable")[:count]]


def _stay(agent: Avatar, task: Task, station: Station, place: int, seconds: float) -> Steps:
    if station.fixture.users[place] is None:
        station.fixture.users[place], agent.plan = agent, [f"stop at {station.fixture.name}"]
        agent.pool.means.chooser.recount(station)
        yield from use_place(agent, station, place, seconds)
