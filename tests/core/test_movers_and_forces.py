import numpy as np
import pytest
from core.shots import (
    assert_sound,
    block,
    exit_at,
    exit_in,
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

FIELD = [floor(-30, -30, 30, 30)]


def mover(size, times, places, headings=None):
    return api.Mover(
        times=times,
        centers=[[*place, size[2] / 2][:3] for place in places],
        sizes=[size] * len(times),
        headings=headings or [0] * len(times),
    )


def gaps_to(shot, box):
    times = np.arange(len(shot.position)) / shot.fps
    center = np.stack(
        [np.interp(times, box.times, axis) for axis in np.array(box.centers).T[:2]], 1
    )
    outside = np.abs(shot.position[:, :, :2] - center[:, None]) - np.array(box.sizes[0][:2]) / 2
    return np.linalg.norm(np.maximum(outside, 0), axis=2)[shot.active]


def test_people_wait_for_a_fast_car_and_then_cross():
    car = mover([4.5, 1.8, 1.5], [0, 12], [(-60, 0), (60, 0)])
    shot = run(FIELD, [people(rows(-3, -10, 6, 5, 1.2), exit_in(-9, 9, 9, 10))], 32, movers=[car])
    assert gaps_to(shot, car).min() > 0.3
    assert not shot.active[-1].any()
    assert_sound(shot)


@pytest.mark.parametrize("speed", [1.2, 6.0])
def test_those_who_stand_clear_the_way_in_time_and_go_back(speed):
    box = mover(
        [0.6, 0.6, 1.8] if speed < 2 else [4, 1.8, 1.5], [0, 50 / speed], [(-25, 0.1), (25, 0.1)]
    )
    shot = run(FIELD, [people(rows(-3, -3, 6, 6, 1.2))], 50 / speed + 10, movers=[box])
    assert gaps_to(shot, box).min() > 0.18
    assert np.linalg.norm(shot.position[-1] - shot.position[0], axis=1).max() < 0.3


def test_what_passes_overhead_is_ignored():
    drone = mover([2, 2, 0.5], [0, 8], [(9, 0, 3), (-9, 0, 3)])
    shot = run(FIELD, [walker((-5, 0), exit_at(5, 0))], 9, movers=[drone])
    assert np.abs(trail(shot)[:, 1]).max() < 0.01


def test_a_parked_truck_is_routed_round():
    truck = mover([2.5, 14, 3], [0], [(0, 0)])
    shot = run(FIELD, [people(rows(-8, -2, 3, 5, 1), exit_in(9, -9, 10, 9))], 32, movers=[truck])
    assert not shot.active[-1].any()
    assert gaps_to(shot, truck).min() > 0.14


def doors(second):
    return [block(0, -30, 0.2, -1), block(0, 1, 0.2, 10), block(0, 12 if second else 10, 0.2, 30)]


def test_when_a_door_closes_people_take_the_other():
    door = mover([0.1, 2.2, 2], [2, 3], [(0.1, -2.2), (0.1, 0)])
    shot = run(
        FIELD, [people(rows(-12, -2, 3, 5, 1), exit_at(8, 0))], 50, doors(True), movers=[door]
    )
    assert not shot.active[-1].any()
    assert all(trail(shot, agent)[:, 1].max() > 10 for agent in range(15))


def test_people_wait_at_the_only_door_without_marching_and_go_when_it_opens():
    door = mover([0.1, 2.2, 2], [16, 17], [(0.1, 0), (0.1, -2.2)])
    shot = run(
        FIELD, [people(rows(-7, -2, 3, 5, 1), exit_at(8, 0))], 40, doors(False), movers=[door]
    )
    assert shot.position[: 16 * 24, :, 0].max() < 0
    assert shot.move_weight[13 * 24 : 15 * 24].mean() < 0.15
    assert not shot.active[-1].any()
    assert not shot.report.warnings


def test_those_shut_in_for_good_are_reported_as_stuck():
    door = mover([0.1, 2.2, 2], [0], [(0.1, 0)])
    shot = run(FIELD, [people([(-3, 0), (-4, 1)], exit_at(8, 0))], 40, doors(False), movers=[door])
    assert warned(shot, "stuck") == {0, 1}


def test_no_mover_pushes_anyone_through_a_wall():
    press = mover([2, 8, 2], [0, 6], [(-5, 0), (1, 0)])
    shot = run(FIELD, [people(rows(-2, -2, 2, 5, 1))], 8, [block(0, -30, 0.05, 30)], movers=[press])
    assert shot.position[:, :, 0].max() < -0.12


def force(kind, strength, direction=(0, 0, 1), **fade):
    return api.Force(
        kind=kind,
        times=[0],
        positions=[[0, 0, 0]],
        directions=[direction],
        strengths=[strength],
        **fade,
    )


def test_wind_bends_a_walk_by_the_populations_response():
    crowd = [walker((-12, y), exit_at(12, y), force_response=r) for y, r in ((-10, 0.0), (10, 1.0))]
    shot = run(FIELD, crowd, 30, forces=[force("wind", 0.5, (0, 1, 0))])
    assert np.ptp(trail(shot, 0)[:, 1]) < 0.01
    assert 12 < trail(shot, 1)[:, 1].max() < 16
    assert not shot.active[-1].any()


@pytest.mark.parametrize(("strength", "toward"), [(0.3, (1, 0, 0)), (2, (1, 0.5, 0))])
def test_wind_does_not_carry_agents_past_their_goals(strength, toward):
    crowd = [
        walker((-12, 0), api.Goal(position=(8, 0, 0))),
        walker((-12, 5), exit_at(8, 5)),
        walker((-12, -20)),
    ]
    shot = run(FIELD, crowd, 22, forces=[force("wind", strength, toward)])
    assert shot.position[:, :2, 0].max() < 8.3
    assert shot.position[-1, 0, :2] == pytest.approx((8, 0), abs=0.3) and not shot.active[-1, 1]
    assert shot.position[-1, 2, 0] > -7  # who has no goal


@pytest.mark.parametrize("thickness", [0.02, 0.1])
def test_nobody_gives_way_to_one_behind_a_wall(thickness):
    wall = [block(-20, -thickness / 2, 20, thickness / 2)]
    crowd = [walker((-6, 0.35), exit_at(6, 0.35)), walker((6, -0.25), exit_at(-6, -0.25))]
    together, alone = (run(FIELD, each, 10, wall) for each in (crowd, crowd[:1]))
    np.testing.assert_array_equal(together.position[:, 0], alone.position[:, 0])


def test_a_vortex_walks_those_without_goals_round_it():
    shot = run(FIELD, [walker((6, 0))], 30, forces=[force("vortex", 1.0)])
    x, y, _ = trail(shot).T
    assert np.unwrap(np.arctan2(y, x))[-1] > 3.5
    assert np.hypot(x, y).max() < 8.5
    assert speeds(shot)[-1, 0] == pytest.approx(1, abs=0.1)


def test_a_radial_force_clears_its_range_and_no_more():
    shot = run(
        FIELD,
        [people([(1, 0), (0, -2), (9, 0)])],
        20,
        forces=[force("radial", 1.0, max_distance=5)],
    )
    assert np.linalg.norm(shot.position[-1], axis=1) == pytest.approx([4.9, 4.9, 9], abs=0.3)
    assert not shot.move_weight[-24:].any()


def test_a_door_leaf_that_rests_beside_the_opening_is_brushed_past():
    wall = [block(0, -30, 0.2, -0.6), block(0, 0.6, 0.2, 30)]
    door = mover([0.1, 1.3, 2], [0, 24, 25], [(-0.1, 0), (-0.1, 0), (-0.1, 1.3)])
    shot = run(FIELD, [people(rows(-7, -3, 5, 8, 0.9), exit_at(8, 0))], 70, wall, movers=[door])
    assert not shot.active[-1].any()
    assert not shot.report.warnings


def test_nobody_starts_in_a_parked_car_or_tries_to_stand_in_one():
    cars = [mover([5, 2, 2], [0], [(x, 0)]) for x in (-10, 10)]
    crowd = api.Population(
        count=40, area=floor(-14, -4, -6, 4), goals=[api.Goal(area=floor(6, -4, 14, 4))]
    )
    shot = run(FIELD, [crowd], 50, movers=cars)
    assert min(gaps_to(shot, car).min() for car in cars) > 0.14
    assert len(shot.report.events) == 40
    assert not shot.report.warnings


def queue_at_a_door(duration, **settings):
    """More people than can pass in the time, and the walls of a door that takes one at a time."""
    crowd = api.Population(count=700, area=floor(-18, -12, -1, 12), goals=[exit_at(25, 0)])
    walls = [block(0, -30, 0.2, -0.45), block(0, 0.45, 0.2, 30)]
    return run(FIELD, [crowd], duration, walls, fps=2, **settings)


def test_a_long_queue_that_flows_is_not_stuck():
    shot = queue_at_a_door(110)
    waiting = (shot.position[:, :, 0] < 0).sum(axis=1)
    assert waiting[-1] > 400 and waiting[-41] - waiting[-1] > 10
    assert not warned(shot, "stuck")


def test_a_queue_whose_door_closes_is_stuck():
    door = mover([0.1, 2.2, 2], [20, 21], [(0.1, -2.2), (0.1, 0)])
    shot = queue_at_a_door(110, movers=[door])
    waiting = set(shot.agent_id[shot.position[-1, :, 0] < 0].tolist())
    assert warned(shot, "stuck") <= waiting
    assert len(warned(shot, "stuck")) > 0.9 * len(waiting)


@pytest.mark.parametrize(("emitter", "least"), [(None, 270), (api.Emitter(rate=4), 20)])
def test_a_jam_that_only_packs_tighter_is_stuck(emitter, least):
    area, door = floor(-28, -20, -1, 20), mover([0.1, 2.2, 2], [0], [(0.1, 0)])
    crowd = api.Population(count=300, area=area, emitter=emitter, goals=[exit_at(25, 0)])
    shot = run(FIELD, [crowd], 70, doors(False), movers=[door], fps=2)
    assert len(warned(shot, "stuck")) > least
