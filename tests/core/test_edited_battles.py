"""Edits of fighters, and of those who ride moving ground."""

from dataclasses import replace

import numpy as np
import pytest
from core.shots import corners, floor, people, rows, walker

from crowd_addon import api
from crowd_addon.core.editing.applying import revised
from crowd_addon.core.editing.edits import (
    Duplicate,
    Follow,
    Hide,
    LookAt,
    Move,
    Pin,
    Play,
    Reroute,
    Retime,
    Thin,
    Turn,
)
from crowd_addon.core.scenario.conveyors import TREAD, Belt, cabin_rise

BATTLE = api.Scenario(
    ground=[floor(-20, -20, 20, 20)],
    populations=[
        people(rows(-3, -4, 1, 3, 4), api.Goal(position=(9, 0, 0)), combat=api.Combat(team="Red")),
        people(rows(3, -4, 1, 3, 4), combat=api.Combat(team="Blue")),
        people(rows(15, -2, 1, 2, 4), face=(0, 0, 0), combat=api.Combat(team="Blue", weapon="bow")),
    ],
    duration=20,
)
HALVES = ("blow", "defense")


@pytest.fixture(scope="module")
def take():
    return api.simulate(BATTLE)


def blows(take):
    """Each with how far off its victim is, and at which angle."""
    found, ids = [], take.agent_id.tolist()
    for act in (x for x in take.acts if x.kind in HALVES and x.start < 19):
        frame, own = round(act.start * 24), ids.index(act.agent)
        way = (take.position[frame, ids.index(act.other)] - take.position[frame, own]) @ (1, 1j, 0)
        found.append((act, way * np.exp(-1j * take.heading[frame, own])))
    return found


def victim_of(take):
    """One who fights for a while, and dies."""
    dead = [x for x in take.acts if x.kind == "death"]
    return max(dead, key=lambda x: sum(x.agent == act.agent for act, _ in blows(take)))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(Move, {"offset": (2, 5, 0)}), (Turn, {"angle": 1.0, "time": 5}), (Retime, {"delay": -1.0})],
)
def test_opponents_go_along(take, kind, settings):
    edit = kind(name="Note", agents=[victim_of(take).agent], **settings)
    revision = revised(take, BATTLE, [edit], api.simulate)
    assert len(revision.travels) > 1 and not revision.notices
    old = {(x.agent, x.kind, round(x.start, 2)): way for x, way in blows(take)}
    new = blows(revision.applied_to(take))
    assert len(new) >= len(old) > 8
    for act, way in new:
        start = act.start - settings.get("delay", 0) * (act.agent in revision.travels)
        assert way == pytest.approx(old.get((act.agent, act.kind, round(start, 2)), way), abs=0.01)


TAKING_AWAY = [
    (Hide, {}),
    (Thin, {"share": 1.0}),
    (Reroute, {"goals": [api.Goal(position=(0, 18, 0))], "start": 1}),
    (Follow, {"path": corners([(0, 8), (0, 18)]), "start": 1}),
    (Pin, {"place": (0, 7, 0), "heading": 0, "time": 3, "stop": 30}),
    (Play, {"clip": "wave", "start": 1, "end": 19, "whole_body": True}),
]


@pytest.mark.parametrize(("kind", "settings"), TAKING_AWAY)
def test_nobody_strikes_at_empty_air_and_the_dead_stay_dead(take, kind, settings):
    death = victim_of(take)
    revision = revised(
        take, BATTLE, [kind(name="N", agents=[death.agent], **settings)], api.simulate
    )
    result = revision.applied_to(take)
    assert len(revision.notices) <= (kind is Pin)
    assert len(blows(result)) < len(blows(take))
    old = {(x.agent, x.kind, x.start): way for x, way in blows(take)}
    for act, way in blows(result):
        assert way == pytest.approx(old[act.agent, act.kind, act.start], abs=0.01)
    assert_same_deaths(take, result)
    assert all(x.other < 0 or x.other in result.agent_id for x in result.acts if x.kind == "arrow")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (Reroute, {"goals": [api.Goal(position=(0, 18, 0))], "start": 19}),
        (Play, {"clip": "wave", "start": 19, "end": 20, "whole_body": True}),
        (LookAt, {"other": 2_000_000, "start": 0, "end": 20}),
        (Pin, {"place": (0, 7, 0), "heading": 0, "time": 19.5}),
    ],
)
def test_the_dead_do_nothing(take, kind, settings):
    agent = min((x for x in take.acts if x.kind == "death"), key=lambda x: x.start).agent
    result = revised(take, BATTLE, [kind(name="N", agents=[agent], **settings)], api.simulate)
    assert_same_deaths(take, result.applied_to(take))


@pytest.fixture(scope="module")
def volley():
    archers = people(rows(8, -2, 1, 3, 2), face=(0, 0, 0), combat=api.Combat(weapon="bow", skill=1))
    targets = people(
        rows(-8, -2, 1, 3, 2), name="B", combat=api.Combat(health=1, engage_distance=1)
    )
    scenario = replace(BATTLE, populations=[archers, targets])
    return scenario, api.simulate(scenario)


@pytest.mark.parametrize(("kind", "settings"), TAKING_AWAY)
def test_an_arrow_still_kills_when_its_archer_is_taken_away(volley, kind, settings):
    scenario, take = volley
    arrow = next(x for x in take.acts if x.kind == "arrow" and x.other >= 0)
    edits = [kind(name="N", agents=[arrow.agent], **settings)]
    result = revised(take, scenario, edits, api.simulate).applied_to(take)
    (own,) = (x for x in result.acts if x.kind == "arrow" and x.other == arrow.other)
    assert (own.agent, own.end) == (arrow.other, pytest.approx(arrow.end))
    assert 4 < own.point[0] - arrow.point[0] < 10 and own.point[2] > 1.3


def test_the_copy_of_a_fighter_takes_goals_of_its_own(take):
    edits = [
        Duplicate(name="Twin", agents=[0], copies=[900_000], offset=(0, -6, 0)),
        Reroute(name="Off", agents=[900_000], goals=[api.Goal(position=(-3, -18, 0))], start=0),
    ]
    twin = api.excerpt(revised(take, BATTLE, edits, api.simulate).agents, [900_000])
    assert twin.position[:, 0, 1].min() < -13


def assert_same_deaths(take, result):
    deaths = [x for x in take.acts if x.kind == "death" and x.agent in result.agent_id]
    assert {(x.agent, x.start) for x in result.acts if x.kind == "death"} == {
        (x.agent, x.start) for x in deaths
    }
    for death in deaths:
        own = api.excerpt(result, [death.agent])
        assert np.ptp(own.position[min(round(death.start * 24) + 36, 479) :], axis=0).max() < 0.05
        late = [x for x in own.acts if x.end > death.start + 1.5 and x.kind != "arrow"]
        assert [x.kind for x in late] == ["death"] and late[0].end > 20


ESCALATOR = api.Conveyor(name="Up", start=(8, 2, 0), end=(13, 2, 3), walking=0)
LIFT = api.SmartObject(
    name="Lift", kind="lift", position=(9.2, 2, 0), size=(1.8, 1.6, 2.2), rise=3, heading=0
)


def two_floors(gap, start=1, **ways):
    ground = [floor(0, 0, 20 if "objects" in ways else 8, 4), floor(gap, 0, 20, 4, 3)]
    rider = walker((start, 2), api.Goal(position=(19, 2, 3)))
    scenario = api.Scenario(ground=ground, populations=[rider], duration=50, **ways)
    return scenario, api.simulate(scenario)


DELAYS = [
    Retime(name="Note", agents=[0], delay=1.4),
    Retime(name="Note", agents=[0], delay=0.3, speed=1.3),
    Pin(name="Note", agents=[0], place=(3, 3, 0), heading=0, time=3, stop=1),
]


def test_a_delayed_rider_stays_on_its_step_and_a_moved_one_is_refused():
    scenario, take = two_floors(13, conveyors=[ESCALATOR])
    belt = Belt(ESCALATOR)

    def places_on_steps(take):
        marks, _, is_on = belt.locate(take.position[:, 0])
        frames = np.flatnonzero(is_on & (marks > 2) & (marks < 4))
        return np.exp(2j * np.pi * (marks[frames] - belt.pace * frames / 24) / TREAD)

    for edit in DELAYS:
        revision = revised(take, scenario, [edit], api.simulate)
        assert not revision.notices and (revision.agents.position != take.position).any()
        assert places_on_steps(revision.agents) == pytest.approx(places_on_steps(take)[0], abs=0.2)
    revision = revised(take, scenario, [Move(name="N", agents=[0], offset=(0, 1, 0))], api.simulate)
    assert "stays on its path" in revision.notices[0].message
    np.testing.assert_array_equal(revision.agents.position, take.position)


def test_a_delayed_rider_waits_for_the_cabin():
    scenario, take = two_floors(10, 15, objects=[LIFT])
    for edit in [*DELAYS[:2], replace(DELAYS[2], place=(13, 3, 0), heading=np.pi, stop=8)]:
        own = revised(take, scenario, [edit], api.simulate).agents
        heights = own.position[:, 0, 2]
        frames = np.flatnonzero((heights > 0.1) & (heights < 2.9))
        assert len(frames) > 24 and np.abs(np.diff(own.position, axis=0)).max() < 0.1
        assert heights[frames] == pytest.approx(cabin_rise(LIFT, frames / 24), abs=0.06)
