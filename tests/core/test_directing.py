"""Curves, pins, copies, thinning and neighbors who react, as edits of a recording."""

import re
from dataclasses import replace

import numpy as np
import pytest
from core.shots import (
    block,
    closest_to_outline,
    corners,
    floor,
    people,
    rectangle,
    rows,
    speeds,
    stairs,
    walker,
)

from crowd_addon import api
from crowd_addon.core.editing.applying import revised
from crowd_addon.core.editing.edits import Duplicate, Follow, Move, Pin, Play, Reroute, Thin

EAST = api.Goal(area=floor(38, 0, 39, 20))
WALL = (8, 7, 14, 7.3)
SCENARIO = api.Scenario(
    ground=[floor(0, 0, 40, 20), *stairs(6, 0, 2, 6)],
    obstacles=[block(*WALL)],
    populations=[
        walker((1, 5), EAST),
        people([(20, 12)]),
        api.Population(
            count=2, area=floor(1, 15, 3, 17), goals=[EAST], companions=1, couples=1, families=0
        ),
    ],
    duration=16,
)
STANDER, COUPLE = 1_000_000, [2_000_000, 2_000_001]


@pytest.fixture(scope="module")
def take():
    return api.simulate(SCENARIO)


def edited(take, *edits, scenario=SCENARIO):
    revision = revised(take, scenario, edits, api.simulate)
    return revision.applied_to(take), [each.message for each in revision.notices]


def pin(place, time, heading=0.0, agents=(0,), **settings):
    place = (*place, 0)[:3]
    return Pin(name="Pin", agents=agents, place=place, time=time, heading=heading, **settings)


def follow(points, agents=(0,), **settings):
    return Follow(name="Path", agents=agents, path=corners(points), **settings)


def assert_natural(result, column, fastest=1.75):
    """No jump in place, speed or heading, and steps that cover the ground."""
    speed = speeds(result)[:, column]
    assert speed.max() < fastest and np.abs(np.diff(speed[24:])).max() * 24 < 4.5
    assert np.abs(np.diff(result.heading[24:, column])).max() * 24 < 5
    cycles = np.diff(result.gait_phase[:, column]) * 24
    assert cycles.min() >= 0
    assert np.allclose(speed[speed > 1] / cycles[speed > 1], 1.45, atol=0.25)


def assert_at(result, column, place, time, heading):
    frame = round(time * 24)
    assert result.position[frame, column, :2] == pytest.approx(place[:2], abs=0.03)
    assert abs(np.angle(np.exp(1j * (result.heading[frame, column] - heading)))) < 0.12


@pytest.mark.parametrize(
    ("place", "time", "heading"),
    [((11, 3), 8, 0.0), ((11, 8.2), 10, 0.3), ((6, 5), 12, 0.0), ((12, 5), 10, 3.0)],
    ids=["aside", "behind a wall", "late", "facing back"],
)
def test_a_pin_is_met_and_the_agent_goes_on(take, place, time, heading):
    result, notices = edited(take, pin(place, time, heading))
    assert not notices
    assert_at(result, 0, place, time, heading)
    assert_natural(result, 0)
    assert closest_to_outline(api.excerpt(result, [0]), rectangle(*WALL)) > 0.12
    assert speeds(result)[-1, 0] > 1.1 and result.position[-1, 0, 0] > place[0] + 2
    np.testing.assert_array_equal(result.position[:, 1:], take.position[:, 1:])


def test_a_pinned_agent_keeps_its_path_for_as_long_as_is_natural(take):
    result, _ = edited(take, pin(take.position[288, 0, :2] + (-0.5, -1), 12))
    np.testing.assert_array_equal(result.position[:168], take.position[:168])


def test_an_agent_who_is_pinned_facing_a_wall_stops_to_turn(take):
    result, notices = edited(take, pin((11, 6.75), 9, 1.2))
    assert not notices
    assert_at(result, 0, (11, 6.75), 9, 1.2)
    assert np.linalg.norm(np.diff(result.position[24:, 0], 2, axis=0), axis=1).max() * 24**2 < 6


def test_a_pin_that_is_too_early_says_by_how_much(take):
    result, (notice,) = edited(take, pin((20, 4), 5))
    frames, meters = map(float, re.search(r"\((\d+) frames\) late, with (\S+) m", notice).groups())
    assert np.linalg.norm(result.position[120, 0] - (20, 4, 0)) == pytest.approx(meters, abs=0.3)
    assert_at(result, 0, (20, 4), 5 + frames / 24, 0)
    assert not edited(take, pin((20, 4), 5 + frames / 24))[1]


def test_pins_with_a_stop_and_a_clip_follow_each_other(take):
    wave = Play(name="Pin", agents=[0], clip="wave", start=5, end=7, whole_body=True)
    result, notices = edited(take, pin((13, 3), 14), pin((5, 4), 5, 1.5, stop=2, play=wave))
    assert not notices
    for time in (5, 6, 7):
        assert_at(result, 0, (5, 4), time, 1.5)
    assert_at(result, 0, (13, 3), 14, 0)
    assert_natural(result, 0)
    assert [(x.start, x.end) for x in result.acts if x.agent == 0] == [(5, 7)]


def test_a_standing_agent_sets_out_late_and_stays(take):
    result, notices = edited(take, pin((24, 10), 12, 2, [STANDER]))
    assert not notices and not speeds(result)[:120, 1].any()
    for time in (12, 16):
        assert_at(result, 1, (24, 10), time, 2)
    assert_natural(result, 1)


def test_a_pin_on_stairs_is_climbed(take):
    result, _ = edited(take, pin((7.2, 1, 0.85), 8, stop=1))
    assert result.position[200, 0] == pytest.approx((7.2, 1, 0.85), abs=0.1)
    assert result.position[-1, 0, 2] == pytest.approx(0, abs=0.01)
    assert np.abs(np.diff(result.position[:, 0, 2])).max() < 0.08


def test_a_pin_off_the_ground_changes_nothing(take):
    result, (notice,) = edited(take, pin((11, -9), 8))
    assert "cannot stand" in notice
    np.testing.assert_array_equal(result.position, take.position)


@pytest.mark.parametrize(
    "edit",
    [pin((10, 13), 10, agents=COUPLE), follow([(-5, 12), (6, 12), (12, 10), (15, 12)], COUPLE)],
    ids=["pin", "curve"],
)
def test_a_couple_stays_abreast(take, edit):
    result, notices = edited(take, edit)
    across = (result.position[72:, 3] - result.position[72:, 2])[:, :2] @ (1, 1j)
    across *= np.exp(-1j * result.heading[72:, 2])
    assert not notices and np.abs(across.real).max() < 0.35
    assert np.abs(across.imag).min() > 0.4 and np.abs(across.imag).max() < 0.9
    assert np.linalg.norm(result.position[:, 2:].mean(axis=1) - (10, 12, 0), axis=1).min() < 1.5
    for column in (2, 3):
        assert_natural(result, column)


LANE = [(8, 7, 14, 7.3), (8, 8.2, 14, 8.5)]  # 0.9 m wide


@pytest.fixture(scope="module")
def groups():
    """Return a shot with a narrow lane, and the ids of one of its groups of each size."""
    crowd = api.Population(
        count=12, area=floor(1, 3, 4, 17), goals=[EAST], companions=1, couples=0.3, families=0
    )
    walls = [block(*each) for each in LANE]
    scenario = replace(SCENARIO, obstacles=walls, populations=[crowd], duration=20)
    take = api.simulate(scenario)
    members = (take.agent_id[take.group == x].tolist() for x in np.unique(take.group))
    return scenario, take, {len(each): each for each in members}


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize(
    ("place", "heading"),
    [((11, 7.75), 0.0), ((11, 7.75), 1.57), ((11, 8.9), 3.0)],
    ids=["in the lane", "across the lane", "facing back at a wall"],
)
def test_companions_fall_into_file_where_there_is_no_room(groups, size, place, heading):
    scenario, take, ids = groups
    result, notices = edited(take, pin(place, 13, heading, ids[size], stop=1), scenario=scenario)
    own = api.excerpt(result, ids[size])
    assert not notices and own.position[13 * 24, :, :2].mean(axis=0) == pytest.approx(
        place, abs=0.1
    )
    assert min(closest_to_outline(own, rectangle(*each)) for each in LANE) > 0.1
    gaps = np.linalg.norm(own.position[24:, :, None] - own.position[24:, None], axis=3)
    assert (gaps + np.eye(size)).min() > 0.4
    speed = speeds(own)[24:]
    assert speed.max() < 1.9 and np.abs(np.diff(speed, axis=0)).max() * 24 < 4.5


def test_a_curve_that_changes_nothing_says_so(take):
    result, (notice,) = edited(take, follow(take.position[::24, 0, :2] + (0, 0.1)))
    assert "within 20 cm" in notice
    np.testing.assert_array_equal(result.position, take.position)


@pytest.mark.parametrize("step", [1, -1], ids=["forward", "drawn backward"])
def test_a_curve_is_joined_going_forward_and_left_again(take, step):
    result, notices = edited(take, follow([(0, 3), (15, 3)][::step], start=2))
    x, y, _ = result.position[:, 0].T
    assert not notices and np.diff(x).min() >= 0
    np.testing.assert_array_equal(result.position[:48], take.position[:48])
    assert y[(x > 9) & (x < 14)] == pytest.approx(3, abs=0.1)
    assert y[-1] > 4.5
    assert_natural(result, 0)


def test_a_curve_through_a_wall_leads_round_it(take):
    result, _ = edited(take, follow([(1, 5), (9, 5), (10, 10), (16, 10)]))
    assert closest_to_outline(api.excerpt(result, [0]), rectangle(*WALL)) > 0.12
    assert result.position[:, 0, 1].max() > 9.8
    assert_natural(result, 0)


def test_a_copy_has_its_originals_edits_and_takes_its_own(take):
    move = Move(name="Move", agents=[0], offset=(0, -1, 0))
    copy = Duplicate(name="Copy", agents=[0], copies=[900_000], offset=(0, -1, 0), delay=1)
    result, _ = edited(take, move, copy)
    assert result.agent_id[1] == 900_000
    assert result.position[24:, 1] == pytest.approx(take.position[:-24, 0] - (0, 2, 0), abs=1e-3)
    sent = Reroute(name="Sent", agents=[900_000], goals=[api.Goal(position=(3, 10, 0))], start=4)
    result, notices = edited(take, move, copy, sent)
    assert not notices and np.linalg.norm(result.position[-1, 1] - (3, 10, 0)) < 1
    assert_at(edited(take, copy, pin((9, 3), 8, agents=[900_000]))[0], 1, (9, 3), 8, 0)


def test_thinning_takes_whole_groups_and_more_of_the_same():
    crowd = api.Population(count=80, area=floor(0, 0, 20, 20), companions=0.6)
    scenario = replace(SCENARIO, populations=[crowd], duration=0.1)
    take, area = api.simulate(scenario), floor(0, 0, 10, 20).triangles
    inside, gone = take.position[0, :, 0] < 10, []
    for share in (0.25, 0.6):
        thin = Thin(name="Thin", agents=[], share=share, area=area)
        gone.append(~np.isin(take.agent_id, edited(take, thin, scenario=scenario)[0].agent_id))
        assert gone[-1][inside].mean() == pytest.approx(share, abs=0.05)
        assert not set(take.group[gone[-1]]) & set(take.group[~gone[-1]]) - {-1}
        assert take.position[0, gone[-1], 0].max() < 12
    assert gone[1][gone[0]].all()


def test_only_those_who_are_disturbed_react_and_only_then():
    west = api.Goal(area=floor(0, 0, 1, 20))
    others = [
        walker((18, 11), west),
        people([(16, 11.1), (30, 3)]),
        people(rows(30, 15, 1, 3, 1), west),
    ]
    scenario = replace(SCENARIO, populations=[walker((1, 5), EAST), *others], duration=20)
    take, move = api.simulate(scenario), Move(name="Move", agents=[0], offset=(0, 6, 0))

    def nearest(result):
        return np.linalg.norm(result.position[:, 1:3] - result.position[:, :1], axis=2).min(axis=0)

    result, _ = edited(take, move, scenario=scenario)
    assert nearest(result).max() < 0.35
    result, _ = edited(take, replace(move, react=True), scenario=scenario)
    assert nearest(result).min() > 0.38
    np.testing.assert_array_equal(result.position[:, 3:], take.position[:, 3:])
    for frames in (slice(72), slice(-24, None)):
        np.testing.assert_array_equal(result.position[frames, 1:], take.position[frames, 1:])
    assert_natural(result, 1, 2.0)
