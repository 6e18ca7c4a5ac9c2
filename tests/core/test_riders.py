"""Riders move as their mounts do, and are thrown."""

from dataclasses import replace

import numpy as np
import pytest
from core.shots import block, closest_pair, floor, people, rows, run, speeds, trail, walker

from crowd_addon import api
from crowd_addon.core import simulation
from crowd_addon.core.controllers.riders.controller import Riders

RIDER = [api.Character(mount=api.Mount())]
FIELD = [floor(-60, -40, 60, 40)]


def to(x, y):
    return api.Goal(position=(x, y, 0))


def fall_at(time, **settings):
    return api.Rule(when="time", time=time, then="behavior", behavior="fall", **settings)


def thrown(duration=16, obstacles=(), **settings):
    rider = walker((-50, 0), to(50, 0), speed=6, characters=RIDER, rules=[fall_at(5)])
    return run(FIELD, [replace(rider, **settings)], duration, obstacles)


def test_a_mount_keeps_its_own_stride():
    recording = run(FIELD, [walker((-50, 0), to(50, 0), speed=6, characters=RIDER)], 10)
    way, cycles = (x[-1] - x[-48] for x in (trail(recording)[:, 0], recording.gait_phase[:, 0]))
    assert way / cycles == pytest.approx(api.Mount().run_stride, rel=0.02)


def test_a_mount_walks_round_a_turn_and_never_sideways():
    rider = walker((0, 0), to(12, 0), to(-12, 1), speed=2, characters=RIDER)
    recording = run(FIELD, [rider], 32)
    steps, heading = np.diff(trail(recording)[:, :2], axis=0) * 24, recording.heading[1:, 0]
    assert np.abs(steps[:, 1] * np.cos(heading) - steps[:, 0] * np.sin(heading)).max() < 0.2
    turning = np.abs(np.diff(recording.heading[:, 0])) * 24
    assert turning[speeds(recording)[:, 0] < 0.3].max() < 0.8
    assert np.ptp(heading) > 2.8 and np.linalg.norm(trail(recording)[-1, :2] - (-12, 1)) < 2


def test_two_troops_pass_without_overlap():
    troops = [
        people(rows(x, -6, 4, 4, 3), to(-1.5 * x, 0), speed=5, characters=RIDER) for x in (-30, 25)
    ]
    recording = run(FIELD, troops, 24)
    assert closest_pair(recording) > 1.9
    assert (recording.position[-1, :16, 0] > 25).all()


def test_a_dense_troop_charges_at_its_speed():
    troop = people(rows(-55, -10, 4, 8, 2.8), to(58, 0), speed=8, speed_spread=0, characters=RIDER)
    recording = run(FIELD, [troop], 6)
    assert speeds(recording)[-1].mean() > 7 and closest_pair(recording) > 2


def test_a_formation_opens_up_for_mounts():
    troop = api.Population(
        count=9, area=floor(-30, -9, -10, 9), goals=[to(40, 0)], formation=api.Formation()
    )
    assert closest_pair(run(FIELD, [replace(troop, characters=RIDER)], 4), after=0) > 2.1


def test_a_thrown_rider_flies_on_lies_and_goes_on_foot():
    recording = thrown()
    (throw,) = recording.throws
    pace, at = speeds(recording)[:, 0], round(throw.start * 24)
    assert pace[at - 2] > 5.5 and pace[at + 6] > 4
    assert not pace[at + 32 : int(throw.stands * 24)].any()
    assert 2.5 < pace[-1] < 3.3
    assert throw.path[-1, 0] > trail(recording)[at + 32, 0] + 15
    assert [x.kind for x in recording.report.events] == ["thrown", "get_up"]


def test_a_loose_mount_keeps_off_walls_and_people_and_stops():
    watchers = people(rows(-16, -2, 3, 3, 1.5))
    rider = walker(
        (-50, 0), to(-22, 0), speed=6, characters=RIDER, rules=[fall_at(3.5, duration=99)]
    )
    recording = run(FIELD, [rider, watchers], 24, [block(-5, -40, -4.8, 40)])
    (throw,) = recording.throws
    assert throw.path[:, 0].max() < -5.8 and np.abs(throw.path[:, 1]).max() < 40
    assert np.linalg.norm(throw.path[:, None, :3] - recording.position[-1, 1:], axis=2).min() > 0.8
    assert np.linalg.norm(np.diff(throw.path[:, :2], axis=0), axis=1).sum() > 25
    assert throw.start + len(throw.path) / 24 < 22


def test_loose_mounts_keep_out_of_a_troop():
    troop = people(rows(-55, -10, 6, 8, 2.8), to(58, 0), speed=6, characters=RIDER)
    recording = run(FIELD, [replace(troop, rules=[fall_at(4, probability=0.5)])], 14)
    places = recording.position[100:, :, :2].copy()
    for throw in recording.throws:
        ticks = np.arange(100, 100 + len(places)) - round(throw.start * 24)
        places[:, throw.agent] = throw.path[ticks.clip(0, len(throw.path) - 1), :2]
    gaps = np.linalg.norm(places[:, :, None] - places[:, None], axis=3) + 9 * np.eye(48)
    assert len(recording.throws) > 15 and (gaps.min(axis=2) < 1).mean() < 0.005


def test_a_blast_throws_a_rider_who_has_a_ragdoll():
    blast = api.Force(
        kind="wind",
        times=3 + np.array([-1, 0, 3, 4]) / 24,
        positions=np.zeros((4, 3)),
        directions=np.tile((0, 1, 0), (4, 1)),
        strengths=np.array([0, 20, 20, 0.0]),
    )
    rider = walker((-50, 0), to(50, 0), characters=RIDER, ragdoll=api.Ragdoll(gets_up=False))
    recording = run(FIELD, [rider], 6, forces=[blast])
    assert [x.rises for x in recording.throws] == [np.inf] and not recording.falls


def test_another_controller_throws_by_rows():
    troop = people(rows(-50, 0, 1, 4, 4), to(50, 0), speed=5, characters=RIDER)
    shot = simulation.prepare(
        api.Scenario(ground=FIELD, populations=[troop], duration=12), 1, lambda *_: None
    )
    (riders,) = (each for each in shot.controllers if isinstance(each, Riders))
    for tick, _ in enumerate(simulation.ticks_of(shot)):
        if tick == 48:
            riders.throw(np.array([0]), stays_down=True)
            riders.throw(np.array([1]), stays_down=False)
    assert riders.is_mounted.tolist() == [False, False, True, True]
    assert (np.hypot(*shot.built.state.movement.velocity.T) > 1).tolist() == [False, *[True] * 3]


def test_throws_are_saved_and_frozen(tmp_path):
    thrown().save(tmp_path / "shot.npz")
    motion = api.Recording.load(tmp_path / "shot.npz")
    rider = walker((-50, 0), to(0, 30), speed=3, characters=RIDER)
    again = run(FIELD, [rider], 16, frozen=api.Frozen(motion=motion))
    np.testing.assert_array_equal(again.throws[0].path, thrown().throws[0].path)


def test_a_scenario_file_mounts_a_population(tmp_path):
    (tmp_path / "shot.toml").write_text(
        "duration = 1\n[[ground]]\npolygon = [[0, 0], [30, 0], [30, 30], [0, 30]]\n"
        "[[populations]]\ncount = 2\nmount = {}\n"
        "[[populations]]\ncount = 2\ncharacters = [{}, { mount = { seat_height = 2.1 } }]\n"
    )
    found = api.read_scenario(tmp_path / "shot.toml").populations
    assert [[x.seat_height for x in each.characters] for each in found] == [[1.53], [0, 2.1]]


def test_bad_mounts_are_refused():
    with pytest.raises(api.CrowdError, match=r"Mount 'Horse'.*length of 0\. Make it"):
        thrown(characters=[api.Character(mount=api.Mount(length=0.0))])
    with pytest.raises(api.CrowdError, match="cannot be ridden by motion planners"):
        thrown(planning=api.Planning(), rules=())
