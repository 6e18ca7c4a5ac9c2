"""Lets agents use smart objects: they choose one, queue, and take their turn."""

import math
from collections.abc import Sequence

from ....recording.acts import SIT_DOWN, STAND_UP
from ....runtime.mind_state import CARRY_ON
from ....scenario.behaviors import Place, Steps, Task
from ....scenario.minds import DRIVES
from ..avatar import Avatar
from ..fixtures import Fixture, Station
from ..navmesh_queries import bearing, gap, toward
from ..steps import FIRM, Step
from ..task_planner import Aim, Operator
from .lifts import ride
from .pastimes import lean, leave_table, look_in, pass_time_at_table, wait_at_stop
from .queuing import get_place, wake_first

FARTHEST = 60.0  # m that anyone goes for a drive
CHOICES = 24  # objects that it weighs for a drive
CONTENT = 90.0  # s before a drive that was satisfied counts again, so that goals get their turn
SHUFFLE, THROUGH_GATE = 0.6, 1.15  # m/s


def use(agent: Avatar, task: Task) -> Steps:
    """Use the task's target object, after getting whatever that needs."""
    fixture = agent.pool.fixtures[task.target]
    aim = agent.pool.means.aim_at_fixture(agent, fixture)
    if (yield from get_ready(agent, aim, f"'{fixture.name}'", fixture.base(0))):
        agent.plan = [f"use {fixture.name}"]
        yield from take_turn(agent, fixture.entrances, None)


def queue(agent: Avatar, task: Task) -> Steps:
    """Line up for the target, or for a quicker object like it."""
    fixture, means = agent.pool.fixtures[task.target], agent.pool.means
    aim = means.aim_at_fixture(agent, fixture)
    if (yield from get_ready(agent, aim, f"'{fixture.name}'", fixture.base(0))):
        agent.plan = [f"queue for {fixture.name}"]
        own = [each for each in fixture.entrances if each.region(agent.terrain) == agent.region]
        like = means.stations(agent, own[0].operator(agent.terrain))
        kept = [each for each in like if _is_like(each.fixture, fixture)]
        yield from take_turn(agent, kept, None)


def _is_like(one: Fixture, other: Fixture) -> bool:
    """Tell whether two objects are of one kind, satisfy one drive and play one clip."""
    a, b = one.spec, other.spec
    return (a.kind, a.satisfies, a.clip) == (b.kind, b.satisfies, b.clip)


def sit(agent: Avatar, task: Task) -> Steps:
    """Sit on the target or on the nearest free seat, for the task's duration or else the seat's."""
    fixture = agent.pool.fixtures.get(task.target)
    if fixture and fixture.kind == "seat":
        seats = fixture.entrances
    else:
        seats = [s for s in stations_for(agent, "tiredness") if s.fixture.kind == "seat"]
    # With none to be had, the nearest of all tells what is lacking.
    seats = seats or _nearest_seat(agent)
    if seats and (yield from _get_ready_for_any(agent, seats)):
        agent.plan = ["take a seat"]
        yield from take_turn(agent, seats, None, patient=False, seconds=task.duration or None)


def _nearest_seat(agent: Avatar) -> list[Station]:
    seats = [each for each in agent.pool.fixtures.values() if each.kind == "seat"]
    known = [each.stations[0] for each in seats if agent.knowledge.can_use(each)]
    return sorted(known, key=lambda seat: math.dist(seat.middle, agent.position))[:1]


def stations_for(agent: Avatar, drive: str) -> list[Station]:
    """Return the nearest stations that the agent knows to satisfy a drive, and can get to."""
    means = agent.pool.means
    return means.chooser.nearest(means.satisfying(agent, drive), agent.position, CHOICES, FARTHEST)


def satisfy(agent: Avatar, task: Task, stations: list[Station]) -> Steps:
    """Use one of the stations that satisfy a drive."""
    if nearest := (yield from _get_ready_for_any(agent, stations)):
        seat = nearest.kind == "seat"
        agent.plan = ["take a seat" if seat else f"use {nearest.name}"]
        if not (yield from take_turn(agent, stations, None, patient=not seat)):
            drive = nearest.spec.satisfies or "tiredness"
            agent.pool.drives.retry[agent.index, DRIVES.index(drive)] = agent.time + CONTENT / 3


def _get_ready_for_any(agent: Avatar, stations: list[Station]) -> Steps:
    """Do what it takes to use one of these stations. Return its object, or None on failure."""
    means = agent.pool.means
    ready = means.chooser.nearest(
        means.open_to(agent, tuple(stations)), agent.position, 1, math.inf
    )
    nearest = (ready or stations)[0]
    aim = means.aim_at_fixture(agent, nearest.fixture)
    can = yield from get_ready(agent, aim, f"'{nearest.fixture.name}'", nearest.middle)
    return nearest.fixture if can else None


def describe(agent: Avatar, action: Operator) -> str:
    """Return a plan's action in words, for the inspector."""
    if action.leads_to == action.region and action.gives:
        return f"get {' and '.join(sorted(action.gives))}"
    name = agent.pool.means.stations(agent, action)[0].fixture.name
    is_gate = agent.pool.fixtures[name].kind == "gate" and action.leads_to != action.region
    return "pass a gate" if is_gate else f"use {name}"


def perform(agent: Avatar, action: Operator, onward: Place) -> Steps:
    """Carry out one action of a plan, at the quickest object that does it."""
    if not (yield from take_turn(agent, agent.pool.means.stations(agent, action), onward)):
        yield agent.wait(0.5)


def get_ready(agent: Avatar, aim: Aim, label: str, onward: Place) -> Steps:
    """Do what it takes for the aim to hold. Returns whether it does."""
    means = agent.pool.means
    while plan := means.plan(agent, aim):
        agent.plan = [*(describe(agent, action) for action in plan), f"go to {label}"]
        yield from perform(agent, plan[0], onward)
    if plan is None:
        text = f"cannot get to {label}: {means.why_not(agent, aim)}"
        agent.pool.diagnostics.add(agent, "unreachable", text)
    return plan is not None


def take_turn(
    agent: Avatar,
    stations: Sequence[Station],
    onward: Place | None,
    patient: bool = True,
    seconds: float | None = None,
) -> Steps:
    """Queue for the quickest station, and use it. Return its object, or None."""
    found = yield from get_place(agent, stations, onward, patient)
    if not found:
        return None
    station, place = found
    return (yield from use_place(agent, station, place, seconds))


def use_place(agent: Avatar, station: Station, place: int, seconds: float | None) -> Steps:
    """Walk to a place that the agent holds, and use it. Return its object, or None."""
    fixture = station.fixture
    try:
        with agent.committed(FIRM):
            there = yield agent.walk_to(station.places[place], within=0.3, seconds=30.0)
            near = there or gap(agent.position, station.places[place]) < 1.0
            if not (near and fixture.condition.holds(agent.knowledge.facts)):
                return None
            if seconds is None:
                seconds = fixture.duration * agent.between(0.75, 1.25)
            yield from _MANNERS[fixture.kind](agent, station, place, seconds)
    finally:
        _give_back(agent, station, place)
    return fixture


def _give_back(agent: Avatar, station: Station, place: int) -> None:
    """Free the agent's place at a station, and wake the heads of its queues."""
    if station.fixture.users[place] is agent:
        station.fixture.users[place] = None
        agent.pool.means.chooser.recount(station)
    for side in station.fixture.stations:
        wake_first(side)


def _take_effect(agent: Avatar, fixture: Fixture, kind: str) -> None:
    """Report the use of an object, and apply its effect on the agent's drive and facts."""
    agent.report(kind, subject=fixture.name)
    if drive := fixture.spec.satisfies or ("tiredness" if fixture.kind == "seat" else ""):
        agent.set_level(drive, 0.0)
        agent.pool.drives.retry[agent.index, DRIVES.index(drive)] = agent.time + CONTENT
    agent.believe(agent.knowledge.facts - fixture.takes | fixture.gives)


def _operate(agent: Avatar, station: Station, place: int, seconds: float) -> Steps:
    """Line up at a machine, use it for some seconds, and take its effect."""
    fixture, facing = station.fixture, station.outward + math.pi
    yield agent.glide_to(station.places[place], facing, SHUFFLE, within=0.1)._replace(seconds=2.0)
    x, y, _ = toward(station.places[place], facing, 0.5)
    agent.look_at((x, y, min(fixture.top(0)[2], station.middle[2] + 1.35)), seconds)
    step = agent.play(clip, seconds) if (clip := fixture.spec.clip) else agent.wait(seconds)
    yield step._replace(name=f"use {fixture.name}", order=CARRY_ON)
    _take_effect(agent, fixture, "use")


def _pass(agent: Avatar, station: Station, place: int, seconds: float) -> Steps:
    """Pass through a gate, which is a wall to every other behavior."""
    fixture, far = station.fixture, station.opposite
    start, end = station.places[place], far.places[place]
    facing = bearing(start, end)
    with agent.agenda.unbroken():
        if seconds:
            if fixture.spec.clip:
                agent.act("gesture", seconds + 0.5, clip=fixture.spec.clip)
            yield agent.glide_to(start, facing, SHUFFLE)._replace(seconds=seconds)
        else:
            yield agent.glide_to(toward(start, facing, 0.6), facing, THROUGH_GATE, within=0.5)
        _take_effect(agent, fixture, "pass")
        fixture.crossing.append(station)
        try:
            # It aims beyond the far side, so that it does not slow down in the gate.
            beyond = toward(end, facing, 0.6)
            halfway = agent.glide_to(beyond, facing, THROUGH_GATE, within=0.6 + gap(start, end) / 2)
            yield halfway
            _give_back(agent, station, place)
            yield halfway._replace(within=0.65)
        finally:
            fixture.crossing.remove(station)
        agent.pool.state.routes.region[agent.index] = far.region(agent.terrain)


def _ride(agent: Avatar, station: Station, place: int, _seconds: float) -> Steps:
    yield from ride(agent, station, place, lambda: _give_back(agent, station, place))


def _sit(agent: Avatar, station: Station, place: int, seconds: float) -> Steps:
    """Sit down on a seat, stay for some seconds, and stand up."""
    fixture, (x, y, _) = station.fixture, station.seats[place]
    agenda, floor = agent.agenda, station.places[place][2]
    with agenda.unbroken():
        yield agent.glide_to(station.seat_marks[place], station.outward, SHUFFLE)._replace(
            seconds=4.0
        )
        if not agenda.is_called_away:
            act = agent.act("sit", math.inf, point=(x, y, floor + fixture.spec.seat_height))
            yield Step("sit down", CARRY_ON, seconds=SIT_DOWN)
            _take_effect(agent, fixture, "sit")
            until = agent.time + seconds
            while agent.time < until and not agenda.is_called_away:
                left = until - agent.time
                if cover := agent.pool.covers.get((fixture.name, place)):
                    left = pass_time_at_table(agent, cover, left)
                yield Step("sit", CARRY_ON, seconds=left, wakes=True)
            leave_table(agent)
            act.end = agent.time + STAND_UP
            yield Step("stand up", CARRY_ON, seconds=STAND_UP)
        clear = toward(station.places[place], station.outward, 0.3)
        yield agent.glide_to(clear, station.outward, SHUFFLE, within=0.33)


_MANNERS = {"use": _operate, "gate": _pass, "seat": _sit, "lift": _ride}
_MANNERS |= {"window": look_in, "rail": lean, "stop": wait_at_stop}
