"""Schools and flocks, judged by what they do."""

from dataclasses import fields

import numpy as np
import pytest
from core.schools import (
    TANK,
    around,
    birds,
    block,
    distances,
    events,
    groups,
    polarization,
    run,
    school,
    shark,
)

from crowd_addon import api

FLOOR = api.Mesh(triangles=block((-20, -15, -1), (20, 15, 0)).triangles)


def spacing(recording):
    return np.median(distances(recording.position[-1]).min(axis=1))


def test_a_scattered_school_gathers_lines_up_and_keeps_its_distance():
    places = np.random.default_rng(1).uniform((-8, -8, 2), (8, 8, 8), (120, 3))
    shot = run(school(positions=places, count=0), duration=25)
    assert groups(shot.position[0])[0] < 10 and groups(shot.position[-1]) == [120]
    assert polarization(shot) > 0.9
    assert 0.25 < spacing(shot) < 0.5 and distances(shot.position[-1]).min() > 0.15
    assert shot.report.warnings == []


def test_each_of_the_three_rules_does_its_part():
    usual = run(school())
    assert spacing(run(school({"separation": 0}))) < 0.5 * spacing(usual)
    assert spacing(run(school({"spacing": 2.4}))) > 1.6 * spacing(usual)
    assert spacing(run(school({"cohesion": 0}))) > 1.2 * spacing(usual)

    def disorder(shot):
        return np.mean([1 - polarization(shot, frame) for frame in range(120, 360, 12)])

    assert disorder(run(school({"alignment": 0}))) > 1.5 * disorder(usual)


def test_birds_stay_in_turned_bounds_without_scraping_along_them():
    bounds = api.Volume(center=(5000, 0, 20), size=(90, 40, 16), heading=0.6)
    shot = run(birds({"bounds": bounds}), duration=40)
    x, y, z = (shot.position - bounds.center).T
    local = np.array([x * np.cos(0.6) + y * np.sin(0.6), y * np.cos(0.6) - x * np.sin(0.6), z]).T
    room = (np.divide(bounds.size, 2) - np.abs(local)).min(axis=2)
    assert room.min() > 0 and (room < 0.3).mean() < 0.005
    assert np.ptp(local[..., 0]) > 45


def test_a_school_parts_round_a_pillar_and_passes_over_a_wall():
    goal = api.Goal(position=(14, 0, 2), then="leave", radius=1.5)
    fish = school(area=around(-12, 0, 2), goals=[goal])
    shot = run(fish, obstacles=[block((-1, -1, 0), (1, 1, 10))], duration=45)
    beside = shot.position[np.abs(shot.position[..., 0]) < 1]
    assert np.abs(beside[:, 1]).min() > 1.05 and not shot.active[-1].any()
    shot = run(fish, obstacles=[block((0, -15, 0), (0.01, 15, 3))], duration=60)
    over = shot.position[np.abs(shot.position[..., 0]) < 0.05]
    assert over[:, 2].min() > 3 and not shot.active[-1].any()


def test_no_wall_is_too_thin_for_a_fast_bird():
    wall = block((0, -70, 0), (0.001, 70, 60))
    flock = birds(speed=30, area=around(-30, 0, 30, 4), goals=[api.Goal(position=(40, 0, 30))])
    shot = run(flock, obstacles=[wall], duration=20)
    assert -8 < shot.position[..., 0].max() < 0
    assert [warning.kind for warning in shot.report.warnings] == ["stuck"]


def test_nobody_starts_in_a_rock_or_under_the_ground():
    sheet = api.Mesh(triangles=np.array([[[-90, -90, 4], [90, -90, 4], [0, 90, 4]]], float))
    fish = school(area=around(0, 0, 5, 4))
    start = run(fish, ground=[sheet], obstacles=[around(0, 0, 5, 3)], duration=0).position[0]
    assert start[:, 2].min() > 4 and np.abs(start - (0, 0, 5)).max(axis=1).min() > 3


def test_a_moving_box_ploughs_through_and_holds_nobody():
    times, centers = np.array([0.0, 10]), np.array([[8.0, 0, 5], [-8, 0, 5]])
    boat = api.Mover(times=times, centers=centers, sizes=np.full((2, 3), 2), headings=np.zeros(2))
    fish = school(area=around(0, 0, 5), goals=[api.Goal(position=(0, 0, 5))])
    shot = run(fish, movers=[boat], duration=10)
    gap = np.abs(shot.position - np.linspace(*centers, 241)[:, None]).max(axis=2) - 1
    assert 0 < gap.min() < 0.6


@pytest.mark.parametrize("seed", range(4))
def test_a_school_splits_round_a_predator_and_closes_up_again(seed):
    fish = school(count=250, area=around(0, 0, 5, 1.2))
    shot = run(fish, shark({"hunger": 0.1}), duration=22, seed=seed)
    prey, hunter = shot.position[:, :250], shot.position[:, 250:]
    parts = [groups(frame) for frame in prey[::12]]
    split = int(np.argmin([sizes[0] for sizes in parts]))
    assert parts[0] == [250] and parts[split][1] > 25
    assert [250] in parts[split : split + 20]  # a passing shark may scare them again later
    assert np.linalg.norm(hunter[:, 0] - prey.mean(axis=1), axis=1).min() < 2
    assert np.linalg.norm(prey - hunter, axis=2).min() > 0.35
    assert [event.subject for event in events(shot, "attack")] == ["fish"]
    assert len(events(shot, "flee")) > 125


def test_fright_quickens_the_body_and_the_tail():
    shot = run(school(area=around(0, 0, 5)), shark(), duration=10)
    speed = np.linalg.norm(np.diff(shot.position[:, :120], axis=0), axis=2).mean(axis=1) * 24
    beat = np.diff(shot.gait_phase[:, :120], axis=0).mean(axis=1)
    assert speed.max() > 1.4 * speed[20] and np.corrcoef(speed, beat)[0, 1] > 0.8
    assert abs(np.exp(2j * np.pi * shot.gait_phase[-1]).mean()) < 0.3


def test_the_fearless_are_caught_and_the_sated_do_not_hunt():
    fish = school({"fear": 0}, area=around(0, 0, 5))
    shot = run(fish, shark({"catches": True}))
    caught = [event.agents[1] for event in events(shot, "catch")]
    assert caught and sorted(caught) == shot.agent_id[~shot.active[-1]].tolist()
    assert not events(shot, "flee")
    assert not events(run(fish, shark({"catches": True, "hunger": 0})), "attack")


def test_a_threat_frightens_from_when_it_appears():
    threat = api.SmartObject(kind="threat", position=(0, 0, 4.5), start=4)
    fish = school(area=around(0, 0, 5), goals=[api.Goal(position=(0, 0, 5))])
    assert 4 <= events(run(fish, objects=[threat], duration=6), "flee")[0].time < 4.2


def test_the_hungry_leave_their_goal_to_feed_and_return():
    food = [api.Food(name="krill", position=(8, 0, 6))]
    home = {"area": around(0, 0, 5), "goals": [api.Goal(position=(0, 0, 5))]}
    shot = run(school({"food": food, "hunger": 0.3}, **home), duration=42)
    fed = {event.agents[0] for event in events(shot, "feed") if event.subject == "krill"}
    middle = shot.position.mean(axis=1)[:, 0]
    assert len(fed) > 60 and middle.max() > 6.5 and middle[middle.argmax() :].min() < 2
    for never in ({"hunger": 0}, {"view_distance": 1}):
        assert not events(run(school({"food": food} | never, **home), duration=25), "feed")


def test_goals_are_visited_in_order_with_their_waits():
    goals = [api.Goal(position=(0, 8, 8), wait=6), api.Goal(position=(8, 0, 2), then="leave")]
    shot = run(school(count=40, area=around(-6, 0, 5), goals=goals), duration=60)
    middle, first = shot.position.mean(axis=1), events(shot, "arrive")[0].time
    for seconds in (first + 1, first + 6):
        assert np.linalg.norm(middle[round(seconds * 24)] - (0, 8, 8)) < 2.5
    assert len(events(shot, "arrive")) == 80 and not shot.active[-1].any()


def test_a_stream_enters_over_time_and_follows_a_climbing_path():
    turn = np.linspace(0, 1.5 * np.pi, 40)
    path = np.c_[30 * np.cos(turn), 30 * np.sin(turn), 15 + 6 * turn]
    goal, emitter = api.Goal(path=path, width=4, then="leave"), api.Emitter(rate=10)
    shot = run(birds(area=around(30, 0, 15), goals=[goal], emitter=emitter), duration=36)
    assert shot.active[48].sum() == pytest.approx(20, abs=1) and not shot.active[-1].any()
    flown = shot.position[shot.active][::20]
    assert np.linalg.norm(flown[:, None] - path, axis=2).min(axis=1).max() < 5
    assert np.linalg.norm(shot.position[-1] - path[-1], axis=1).max() < 6


def test_bodies_point_where_they_go_and_bank_smoothly_into_turns():
    shot = run(birds(), duration=30)
    velocity, turning = np.diff(shot.position, axis=0), np.diff(shot.heading, axis=0) * 24
    climb = np.arctan2(velocity[..., 2], np.linalg.norm(velocity[..., :2], axis=2))
    course = np.exp(1j * shot.heading[1:]).conj() * (velocity[..., 0] + 1j * velocity[..., 1])
    assert np.percentile(np.abs(climb - shot.pitch[1:]), 99) < 0.02 < shot.pitch.std()
    assert np.percentile(np.abs(np.angle(course)), 99) < 0.02
    assert np.corrcoef(turning.ravel(), shot.bank[1:].ravel())[0, 1] > 0.85
    assert 0.4 < np.abs(shot.bank).max() < 1.3 and np.abs(np.diff(shot.bank, 2, axis=0)).max() < 0.1
    assert (
        shot.move_weight[shot.pitch < -0.1].mean() < 0.6 < shot.move_weight[shot.pitch > 0.1].mean()
    )
    level = run(birds({"banking": 0, "max_pitch": 0}), duration=5)
    assert not level.bank.any() and not level.pitch.any()


def test_a_current_carries_them_and_keys_change_their_speed():
    one = np.ones(1)
    up = api.Force(
        kind="wind", times=one, positions=[[0, 0, 0]], directions=[[0, 0, 1]], strengths=one
    )
    fish = school(area=around(0, 0, 3))
    lifted = run(fish, forces=[up], duration=3).position[-1] - run(fish, duration=3).position[-1]
    assert 2 < lifted[:, 2].mean() < 3.2
    keys = api.Keys(setting="speed", times=np.array([4.0, 5]), values=np.array([0.5, 2]))
    speed = np.linalg.norm(np.diff(run(school(keys=[keys]), duration=8).position, axis=0), axis=2)
    assert speed[[72, -1]].mean(axis=1) * 24 == pytest.approx([0.5, 2], rel=0.15)


def test_only_the_seed_changes_what_happens():
    cast, rock = (school(count=900), shark()), [around(3, 0, 5)]
    first = run(*cast, obstacles=rock, duration=4)
    again = run(*cast, obstacles=rock, duration=4, threads=2, fps=48)
    for name in ("position", "heading", "pitch", "bank", "gait_phase"):
        assert (getattr(first, name) == getattr(again, name)[::2]).all()
    assert first.report == again.report
    assert (run(*cast, obstacles=rock, duration=4, seed=1).position != first.position).any()


def test_flocks_and_walkers_share_a_shot_and_a_file(tmp_path):
    people = api.Population(name="people", key=7, count=5, goals=[api.Goal(position=(9, 0, 0))])
    cast = school(count=4), people, shark(), school(name="none", count=0)
    shot = run(*cast, ground=[FLOOR], duration=3)
    assert shot.population.tolist() == [0] * 4 + [1] * 5 + [2] and shot.report.agents == 10
    assert (shot.in_flock == (shot.population != 1)).all() and not shot.bank[:, 4:9].any()
    assert (shot.position[:, 4:9] == run(people, ground=[FLOOR], duration=3).position).all()
    shot.save(tmp_path / "shot.npz")
    loaded = api.Recording.load(tmp_path / "shot.npz")
    for field in fields(shot):
        assert np.array_equal(getattr(loaded, field.name), getattr(shot, field.name))
    surveys = api.survey(api.Scenario(ground=[FLOOR], populations=cast))
    assert [bool(len(each.patches)) for each in surveys] == [False, True, False, False]


def test_an_empty_flock_and_a_still_one_run():
    assert run(school(count=0), duration=1).position.shape == (25, 0, 3)
    same_place = school(count=0, speed=0, positions=[TANK.center] * 3)
    assert distances(run(same_place, duration=2).position[-1]).min() > 0.1


@pytest.mark.parametrize("loudness", [0, 100])
def test_a_bang_startles_a_flock_that_hears_it(loudness):
    bang = api.SmartObject(
        name="Shot", kind="threat", position=(0, 0, -15), start=2, end=2.5, loudness=loudness
    )
    flock = api.Flock(bounds=api.Volume(center=(0, 0, 10), size=(40, 40, 20)), locomotion="fly")
    birds = api.Population(count=20, speed=4, flock=flock)
    recording = api.simulate(api.Scenario(duration=4, populations=[birds], objects=[bang]))
    fled = [event for event in recording.report.events if event.kind == "flee"]
    assert sum(len(event.agents) for event in fled) == (20 if loudness else 0)
    assert all(event.time == pytest.approx(2, abs=0.1) for event in fled)
    pace = np.linalg.norm(np.diff(recording.position, axis=0), axis=2).mean(axis=1)
    assert (pace[64] > 1.3 * pace[45]) == bool(loudness)
