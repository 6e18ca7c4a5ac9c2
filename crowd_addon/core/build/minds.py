"""Builds the arrays that perception and minds work on: topics, memory, drives and orders."""

import math

import numpy as np

from ..maths.buckets import sort_into_squares
from ..maths.streams import Purpose, draws
from ..perception.neighbor_table import INTERVAL
from ..runtime.mind_state import (
    ALARM,
    CURIOSITY,
    FEAR,
    FRIEND,
    IN_SIGHT,
    NOWHERE,
    Bands,
    Drives,
    Memory,
    Minds,
    Occluders,
    Orders,
    Senses,
    Things,
    Timetable,
)
from ..runtime.model import Model
from ..runtime.state import OWN_SPEED, State, new_table
from ..scenario.behaviors import OTHER
from ..scenario.minds import DRIVES
from ..scenario.numbering import (
    FLEETING,
    Topic,
    feels,
    footprint_of,
    is_in_doubt,
    is_mindful,
    may_alarm,
    named_by,
    places_of,
    reach_of,
)
from ..scenario.scenario import Scenario
from ..scenario.scenery import SmartObject
from .agents import Roster
from .seats import solid_meshes

SQUARE, MOST_SQUARES = 2.0, 250_000
FLOCK_REACH = 1.0  # m round a flock's middle that are looked at
SIGN = 2.0  # m above a goal at which its closing is seen, over the heads of those before it
HEAD_START = 0.75  # of a drive's strength, the most that it has built up when the shot begins


def needs_senses(model: Model) -> bool:
    """Tell whether agents must look about: some have minds, or an obstacle comes to rest."""
    comes_to_rest = (model.movers.resting[1:] & ~model.movers.resting[:-1]).any()
    return bool(model.cohorts and (comes_to_rest or model.agents.mindful.any()))


def topics_of(scenario: Scenario) -> list[Topic]:
    """List what agents may look out for: smart objects, closing goals and populations."""
    named = set().union(*map(named_by, scenario.populations))
    known = {each.name for each in scenario.objects} | {each.name for each in scenario.populations}
    goals = [goal for population in scenario.populations for goal in places_of(population)]
    rules = [rule for population in scenario.populations for rule in population.rules]
    return [
        *(("object", o.name) for o in scenario.objects if is_in_doubt(o) or o.name in named),
        *(("goal", number) for number, goal in enumerate(goals) if goal.end < math.inf),
        *(("population", name) for name in sorted(named - known)),  # flocks, each seen as one thing
        *dict.fromkeys(("population", p.name) for p in scenario.populations if p.name in named),
        *[("population", OTHER)] * any(x.aims_at_other for x in rules),  # only minds write this one
    ]


def minds_of(
    scenario: Scenario, roster: Roster, bands: Bands, times: np.ndarray, model: Model, state: State
) -> Minds:
    """Build the senses, memory, drives and orders of all agents, as they are at the start."""
    count, topics, populations = len(roster.id), topics_of(scenario), scenario.populations
    objects = {each.name: each for each in scenario.objects}
    things, timetable = _things(scenario, topics, times, model)
    friends = _friends(scenario, roster)
    concerns = _concerns(scenario, topics, objects)[roster.population]
    concerns[:, FRIEND] = (friends >= 0).any(axis=1)
    shape = concerns.shape

    def each(name: str) -> np.ndarray:
        return np.array([getattr(p.mind, name) for p in populations], "f4")[roster.population]

    watched = [("population", p.name) for p in populations]
    own_topic = np.array([topics.index(t) if t in topics else -1 for t in watched], np.int32)
    senses = Senses(
        occluders=_occluders(scenario, model),
        things=things,
        memory=Memory(
            time=np.full(shape, -np.inf, np.float32),
            place=np.zeros((*shape, 3), np.float32),
            who=np.full(shape, -1, np.int32),
            open=np.ones(shape, bool),
            news=np.zeros(shape, bool),
            has_news=np.zeros(count, bool),
        ),
        table=new_table(count),
        topics_in=np.empty(0, np.uint16),
        drift=float(model.agents.radius.max() + model.agents.max_speed.max() * INTERVAL),
        hearing=each("hearing"),
        span=each("memory").clip(max=1e9),  # finite, since what was never seen is infinitely old
        topic=own_topic[roster.population],
        alarmed=np.zeros(count, bool),
        friends=friends,
        interest=concerns.copy(),
    )
    threats = [
        n
        for n, (k, name) in enumerate(topics)
        if k == "object" and objects[str(name)].kind == "threat"
    ]
    members = np.flatnonzero(model.agents.mindful)
    return Minds(
        members,
        senses,
        timetable,
        concerns,
        _initial_drives(roster, state, threats),
        _empty_orders(count),
        bands,
    )


def _concerns(
    scenario: Scenario, topics: list[Topic], objects: dict[str, SmartObject]
) -> np.ndarray:
    """Return (populations, topics) flags for what each population might ever look out for."""
    concerns, first = np.zeros((len(scenario.populations), len(topics) + 2), bool), 0
    for row, population in zip(concerns, scenario.populations, strict=True):
        end, named = first + len(places_of(population)), named_by(population)
        ignored = {
            "threat": not feels(population, "fear"),
            "sight": not feels(population, "curiosity"),
        }
        for number, (kind, name) in enumerate(topics if is_mindful(population, scenario) else ()):
            if isinstance(name, int):
                row[number] = first <= name < end
            else:
                doubt = kind == "object" and is_in_doubt(objects[name])
                row[number] = name in named or (doubt and not ignored.get(objects[name].kind))
        fears = feels(population, "fear") and is_mindful(population, scenario)
        row[ALARM], first = may_alarm(scenario) and fears, end
    return concerns


def _things(
    scenario: Scenario, topics: list[Topic], times: np.ndarray, model: Model
) -> tuple[Things, Timetable]:
    """Return the perceivable objects, goals and flocks, and when they open, close and move."""
    objects = {each.name: each for each in scenario.objects}
    goals = [goal for population in scenario.populations for goal in places_of(population)]
    rows, tracks = [], {}
    for kind, name in topics:
        if isinstance(name, int):
            center = model.goals.center[name] + [0, 0, SIGN]
            reach = min(np.ptp(model.goals.bounds[name, :, :2], axis=0).min() / 2, 2.0)
            rows.append([*center, reach, 0, False, -np.inf, goals[name].end, 0, reach, reach])
        elif kind == "object":
            each = objects[name]
            lift = np.array([0, 0, max(0.9 * each.size[2], 0.3)]) - model.origin
            if each.track:
                axes = [np.interp(times, each.track.times, axis) for axis in each.track.positions.T]
                tracks[len(rows)] = np.stack(axes, axis=1) + lift
            center = tracks[len(rows)][0] if each.track else each.position + lift
            start, fleeting = each.start or -np.inf, each.kind in FLEETING
            # A bang is not missed.
            end = max(each.end, start + IN_SIGHT) if fleeting and each.end > start else each.end
            reach, footprint = reach_of(each), footprint_of(each)
            rows.append([*center, reach, each.loudness, fleeting, start, end, *footprint])
        elif name not in (
            OTHER,
            *(x.name for x in scenario.populations),
        ):
            # A flock, which its controller moves.
            rows.append([*NOWHERE, FLOCK_REACH, 0, True, -np.inf, np.inf, 0, 0, 0])
    table = np.array(rows, float).reshape(-1, 11)
    things = Things(
        center=table[:, :3].astype(np.float32, order="C"),
        reach=table[:, 3].astype(np.float32),
        footprint=table[:, 8:].astype(np.float32, order="C"),
        loudness=table[:, 4].astype(np.float32),
        fleeting=table[:, 5].astype(bool),
        open=np.ones(len(table), bool),
    )
    return things, Timetable(table[:, 6], table[:, 7], tracks)


def _occluders(scenario: Scenario, model: Model) -> Occluders:
    """Return the set's solid triangles, sorted into a grid for tests of sight."""
    meshes = solid_meshes(scenario)
    triangles = np.concatenate([mesh.triangles for mesh in meshes]) - model.origin
    size = max(SQUARE, math.sqrt(model.extent.prod() / MOST_SQUARES))
    columns, rows = (int(side / size) + 1 for side in model.extent)
    start, listed = sort_into_squares(triangles, size, columns, rows, 1e-3)
    top, used = np.full(columns * rows, -np.inf, np.float32), np.flatnonzero(np.diff(start))
    top[used] = np.maximum.reduceat(triangles[:, :, 2].max(axis=1)[listed], start[used])
    edges = np.c_[
        triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    ]
    return Occluders(size, columns, rows, start, listed, top, edges.astype(np.float32, order="C"))


def _friends(scenario: Scenario, roster: Roster) -> np.ndarray:
    """Return (agents, most) each agent's friends, padded with -1.

    In each round, those who are to have one more are paired off at random.
    """
    wanted = np.array([p.mind.friends for p in scenario.populations])[roster.population]
    friends = np.full((len(wanted), math.ceil(wanted.max())), -1, np.int32)
    for turn in range(friends.shape[1]):
        takers = np.flatnonzero(draws(roster.stream, Purpose.FRIEND, 2 * turn) < wanted - turn)
        order = draws(roster.stream[takers], Purpose.FRIEND, 2 * turn + 1).argsort(kind="stable")
        one, other = takers[order][: len(takers) // 2 * 2].reshape(-1, 2).T
        friends[one, turn], friends[other, turn] = other, one
    return friends


def _initial_drives(roster: Roster, state: State, threats: list[int]) -> Drives:
    count = len(roster.id)
    level = np.empty((count, len(DRIVES)), np.float32)
    for number, name in enumerate(DRIVES):
        luck = draws(roster.stream, Purpose.LEVEL, number)
        level[:, number] = HEAD_START * np.minimum(getattr(state.traits, name), 1) * luck
    level[:, [FEAR, CURIOSITY]] = 0  # only percepts raise these
    return Drives(
        level=level,
        danger=np.full((count, 3), np.nan, np.float32),
        menace=np.full(count, -1, np.int32),
        commitment=np.zeros(count, np.float32),
        retry=np.full(level.shape, -np.inf, np.float32),
        threats=np.array(threats, int),
    )


def _empty_orders(count: int) -> Orders:
    return Orders(
        kind=np.zeros(count, np.int8),
        fresh=np.zeros(count, bool),
        status=np.zeros(count, np.int8),
        target=np.zeros((count, 3), np.float32),
        facing=np.zeros(count, np.float32),
        within=np.zeros(count, np.float32),
        speed=np.full(count, OWN_SPEED, np.float32),
        subject=np.zeros((count, 3), np.int64),
        spot_goal=np.zeros(count, np.int32),
    )
