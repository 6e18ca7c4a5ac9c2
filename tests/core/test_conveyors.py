"""Escalators, moving walkways and lifts."""

import numpy as np
import pytest
from core.shots import (
    arrivals,
    closest_pair,
    exit_at,
    floor,
    people,
    rows,
    run,
    speeds,
    trail,
    walker,
    warned,
)

from crowd_addon import api

FLOORS = [floor(-12, -6, 12, 6), floor(7, -6, 20, 6, 4)]
UP = api.Conveyor(name="Up", start=(0, 0, 0), end=(7, 0, 4))
DOWN = api.Conveyor(name="Down", start=(7, 2, 4), end=(0, 2, 0))


def on_the_slope(recording):
    return recording.active & (np.abs(recording.position[..., 2] - 2) < 1.2)


def test_most_stand_on_an_escalator_and_some_walk_past_them():
    crowd = people(rows(-9, -2, 4, 6, 0.9), exit_at(18, 0, 4))
    recording = run(FLOORS, [crowd], 80, conveyors=[UP])
    assert len(arrivals(recording)) == 24
    assert not recording.report.warnings
    on = on_the_slope(recording)
    stands = np.array([recording.move_weight[on[:, n], n].mean() < 0.05 for n in range(24)])
    assert 13 <= stands.sum() <= 22
    sides = np.array([recording.position[on[:, n], n, 1].mean() for n in range(24)])
    assert (sides[stands] < -0.1).mean() > 0.7  # two who step on abreast stay so
    along = np.linalg.norm(np.diff(recording.position, axis=0), axis=2) * recording.fps
    assert np.percentile(along[(on & stands)[:-1]], (2, 95)) == pytest.approx(UP.speed, abs=0.02)
    assert closest_pair(recording) > 0.33


def test_nobody_jolts_in_stepping_on_or_off():
    recording = run(FLOORS, [walker((-5, 1), exit_at(14, 0, 4))], 30, conveyors=[UP])
    path = trail(recording)
    assert path[-1, 2] == pytest.approx(4, abs=0.01)
    assert np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max() * recording.fps**2 < 6


def test_each_takes_the_escalator_that_goes_its_way():
    up, down = walker((-3, 2.2), exit_at(14, 2, 4)), walker((10, -0.2, 4), exit_at(-8, 0, 0))
    recording = run(FLOORS, [up, down], 40, conveyors=[UP, DOWN])
    assert len(arrivals(recording)) == 2
    on = on_the_slope(recording)
    assert recording.position[on[:, 0], 0, 1] == pytest.approx(0, abs=0.5)
    assert recording.position[on[:, 1], 1, 1] == pytest.approx(2, abs=0.5)


def test_companions_ride_up_together_and_walk_on():
    crowd = api.Population(
        count=12, area=floor(-11, -4, -5, 4), goals=[exit_at(18, 0, 4)], companions=1
    )
    recording = run(FLOORS, [crowd], 70, conveyors=[UP])
    assert not recording.active[-1].any()
    assert not recording.report.warnings
    boards = on_the_slope(recording).argmax(axis=0) / recording.fps
    assert max(np.ptp(boards[recording.group == each]) for each in set(recording.group)) < 12


def test_an_escalator_that_runs_the_wrong_way_is_named():
    recording = run(FLOORS, [walker((10, 0, 4), exit_at(-8, 0, 0))], 15, conveyors=[UP])
    assert warned(recording, "unreachable") == {0}
    assert "'Up'" in recording.report.warnings[0].message
    assert trail(recording)[:, 2].min() > 3.8


def test_a_walkway_adds_its_speed_for_those_who_go_its_way():
    belt = api.Conveyor(start=(0, 0, 0), end=(20, 0, 0), speed=0.7, walking=1)
    along, back = walker((-4, 1), exit_at(26, 1, 0)), walker((24, 0), exit_at(-5, 0, 0))
    recording = run([floor(-6, -4, 28, 4)], [along, back], 30, conveyors=[belt])
    middle = (np.abs(recording.position[:-1, :, 0] - 10) < 4) & recording.active[:-1]
    pace = speeds(recording)
    assert pace[middle[:, 0], 0].mean() - pace[middle[:, 1], 1].mean() == pytest.approx(0.7, 0.1)
    assert np.abs(recording.position[:-1][middle[:, 1], 1, 1]).min() > 0.7


def lift(**settings):
    settings = {"name": "Lift", "position": (6.2, 0, 0), "rise": 4} | settings
    return api.SmartObject(kind="lift", heading=0, size=(1.8, 1.6, 2.2), **settings)


def test_a_lift_takes_people_to_the_other_floor_in_turns():
    crowd = people(rows(9, -2, 2, 3, 0.9), exit_at(18, 0, 4))
    recording = run(FLOORS, [crowd], 120, objects=[lift(capacity=3)])
    assert len([x for x in recording.report.events if x.kind == "arrive"]) == 6
    riding = on_the_slope(recording)
    assert riding.sum(axis=1).max() == 3
    assert (np.abs(recording.position[riding][:, :2] - (6.2, 0)) < 0.7).all()
    assert np.abs(np.diff(recording.position[..., 2], axis=0))[recording.active[1:]].max() < 0.08
    assert closest_pair(recording) > 0.33


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ({"conveyors": [api.Conveyor(name="E", start=(0, 0, 0), end=(7, 0, 6))]}, "'E' joins no"),
        ({"conveyors": [api.Conveyor(start=(0, 0, 0), end=(1, 0, 4))]}, "steeper"),
        ({"objects": [lift(rise=0)]}, "'Lift' joins nothing"),
        ({"doors": [api.Door(name="D", position=(12, 0, 0))]}, "'D' joins nothing.*in front"),
        ({"crossings": [api.Crossing(name="C", position=(-10, 0, 0))]}, "'C' joins nothing"),
    ],
)
def test_a_way_that_joins_nothing_is_named(parts, said):
    with pytest.raises(api.CrowdError, match=said):
        run(FLOORS, [walker((0, 3))], 1, **parts)
