import numpy as np
import pytest
from core.courses import planners
from core.schools import TANK
from core.shots import (
    arrivals,
    assert_sound,
    block,
    closest_pair,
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

FIELD = [floor(-20, -20, 20, 20)]
ISLAND = [*FIELD, floor(30, 0, 35, 5)]


def at(x, y, **settings):
    return api.Goal(position=(x, y), **settings)


def places_of_arrival(shot):
    return np.array([shot.position[round(t * 24), agent, :2] for agent, t in arrivals(shot)])


def test_goals_are_visited_in_order_and_the_last_is_stayed_at():
    shot = run(FIELD, [walker((0, 0), at(5, 0), at(5, 5), at(-3, 5))], 25)
    assert places_of_arrival(shot) == pytest.approx(np.array([[5, 0], [5, 5], [-3, 5]]), abs=0.55)
    assert shot.position[-1, 0, :2] == pytest.approx([-3, 5], abs=0.15)
    assert shot.active.all()
    assert not speeds(shot)[-48:].any()


def test_a_loop_goes_on():
    shot = run(FIELD, [walker((0, 0), at(4, 0), at(-4, 0), goal_order="loop")], 40)
    assert np.sign(places_of_arrival(shot)[:5, 0]).tolist() == [1, -1, 1, -1, 1]


def test_nearest_means_by_walking():
    goals = exit_at(4, 0), exit_at(-8, 0)
    for obstacles, side in (([], 1), ([block(2, -9, 2.2, 9)], -1)):
        shot = run(FIELD, [walker((0, 0), *goals, goal_order="nearest")], 9, obstacles)
        assert np.sign(places_of_arrival(shot)[:, 0]).tolist() == [side]


def test_weights_share_a_crowd_out():
    goals = [
        exit_in(19, -20, 20, 20, weight=3),
        exit_in(-20, -20, -19, 20),
        exit_at(0, 19, weight=0),
    ]
    crowd = api.Population(
        count=400, area=floor(-9, -19, 9, 19), goals=goals, goal_order="weighted"
    )
    x = places_of_arrival(run(FIELD, [crowd], 55))[:, 0]
    assert len(x) == 400
    assert np.abs(x).min() > 18
    assert (x > 0).mean() == pytest.approx(0.75, abs=0.06)


def test_start_and_wait_hold_an_agent_for_that_long():
    shot = run(FIELD, [walker((0, 0), at(4, 0, start=2, wait=3), exit_at(4, 6, wait=2))], 22)
    (_, first), (_, second) = arrivals(shot)
    moving = np.flatnonzero(speeds(shot)[:, 0] > 0.02) / 24
    assert moving[0] == pytest.approx(2.1, abs=0.2)
    assert moving[moving > first + 1][0] == pytest.approx(first + 3.2, abs=0.4)
    assert shot.active[:, 0].sum() / 24 == pytest.approx(second + 2, abs=0.25)


def test_a_crowd_settles_round_one_goal_and_stands_still_facing_it():
    halves = [
        api.Population(count=75, area=floor(-19, y, -10, y + 12), goals=[at(5, 0)])
        for y in (-12, 0)
    ]
    shot = run(FIELD, halves, 70)
    offset = shot.position[-1, :, :2] - [5, 0]
    distance = np.linalg.norm(offset, axis=1)
    assert_sound(shot)
    assert len(arrivals(shot)) == 150
    assert speeds(shot)[-72:].max() == 0
    assert distance.max() < 7.5
    assert np.linalg.norm(offset.mean(axis=0)) < 2
    assert closest_pair(shot, after=68) > 0.37
    facing = -(np.cos(shot.heading[-1]) * offset[:, 0] + np.sin(shot.heading[-1]) * offset[:, 1])
    assert (facing / distance)[distance > 1].min() > 0.8


def test_a_crowd_spreads_over_an_area():
    crowd = api.Population(
        count=40, area=floor(-19, -4, -12, 4), goals=[api.Goal(area=floor(0, -5, 10, 5))]
    )
    x, y, _ = run(FIELD, [crowd], 45).position[-1].T
    assert (np.maximum(abs(x - 5), abs(y)) < 5.2).all()
    assert min(x.std(), y.std()) > 2.2


def test_a_goal_inside_a_solid_is_gathered_round():
    shot = run(FIELD, [people(rows(-10, -2, 2, 5, 1), at(0, 0))], 25, [block(-1, -1, 1, 1, 4)])
    assert not shot.report.warnings
    assert np.linalg.norm(shot.position[-1], axis=1).max() < 3.5


def test_a_path_is_followed_across_its_width_and_round_what_stands_on_it():
    angles = np.linspace(0, 1.5 * np.pi, 40)
    path = api.Goal(path=np.c_[np.cos(angles), np.sin(angles)] * 12, width=4, then="leave")
    shot = run(
        FIELD, [people(rows(10.5, -7, 5, 6, 0.8), path)], 90, [block(-12.5, -0.5, -11.5, 0.5)]
    )
    points = shot.position[shot.active]
    radius = np.linalg.norm(points[points[:, 0] < -1], axis=1)
    assert_sound(shot)
    assert not shot.active[-1].any()
    assert np.abs(radius - 12).max() < 2.6
    assert radius.std() > 0.7
    assert np.abs(places_of_arrival(shot) - [0, -12]).max() < 3


def test_a_moving_goal_is_kept_up_with_round_a_wall():
    track = api.Track(times=[0, 15, 30], positions=[[0, 0], [12, 0], [12, 12]])
    shot = run(
        FIELD, [walker((-8, 0), api.Goal(track=track, radius=1))], 36, [block(-4, -3, -3, 3)]
    )
    gap = np.linalg.norm(shot.position[[28 * 24, -1], 0, :2] - [[12, 10.4], [12, 12]], axis=1)
    assert gap.max() < 1.6
    assert len(arrivals(shot)) == 1
    assert not shot.report.warnings
    assert (
        speeds(shot)[20 * 24 : 29 * 24].min() > 0.4
    )  # it walks along, without stopping and starting


def test_a_moving_goal_can_be_caught_and_left_by():
    track = api.Track(times=[0, 30], positions=[[0, -15], [0, 15]])
    shot = run(FIELD, [walker((-10, 0), api.Goal(track=track, then="leave"))], 20)
    ((_, time),) = arrivals(shot)
    assert trail(shot)[-1, :2] == pytest.approx([0, time - 15], abs=0.8)
    assert not shot.active[-1, 0]


def test_a_goal_out_of_reach_is_reported_and_skipped():
    shot = run(
        ISLAND, [people([(0, 0), (0, 2)], at(32, 2, name="Far"), exit_at(5, 0), name="fans")], 9
    )
    (warning,) = shot.report.warnings
    assert str(warning).startswith("unreachable: 2 agents of 'fans' (0, 1) cannot reach goal 'Far'")
    assert not shot.active[-1].any()


@pytest.mark.parametrize("order", ["in_order", "loop", "nearest", "weighted"])
def test_with_no_goal_in_reach_an_agent_stays_and_is_reported(order):
    shot = run(ISLAND, [walker((0, 0), at(32, 2), at(33, 3), goal_order=order)], 3)
    assert warned(shot, "unreachable") == {0}
    assert not speeds(shot).any()


@pytest.mark.parametrize("burst", [1, 10])
def test_an_emitter_lets_people_in_at_its_rate_already_walking(burst):
    emitter = api.Emitter(rate=2, burst=burst, start=3)
    crowd = api.Population(
        count=40, area=floor(-19, -4, -16, 4), emitter=emitter, goals=[exit_in(19, -9, 20, 9)]
    )
    shot = run(FIELD, [crowd], 26)
    entry = shot.active.argmax(axis=0)
    assert_sound(shot)
    assert entry / 24 == pytest.approx(3.5 + np.arange(40) // burst * burst / 2, abs=1.3)
    assert np.median(speeds(shot)[entry, np.arange(40)]) > 1
    assert np.median(shot.move_weight[entry, np.arange(40)]) == 1


def test_an_emitter_that_is_blocked_says_so():
    crowd = api.Population(count=30, area=floor(0, 0, 1, 1), emitter=api.Emitter(rate=10))
    shot = run(FIELD, [crowd], 12)
    assert warned(shot, "blocked_entry") == set(np.flatnonzero(~shot.active[-1]))
    assert 0 < shot.active[-1].sum() < 10


def test_pre_roll_is_the_same_run_begun_earlier():
    crowd = [api.Population(count=30, area=floor(-19, -4, -12, 4), goals=[exit_at(19, 0)])]
    whole, rolled = run(FIELD, crowd, 8), run(FIELD, crowd, 3, pre_roll=5)
    np.testing.assert_array_equal(rolled.position, whole.position[120:])
    assert rolled.move_weight[0].min() > 0.8


def test_those_who_queue_for_a_room_do_not_settle_outside_its_door():
    wall = [block(0, -21, 0.2, -0.5), block(0, 0.5, 0.2, 21)]
    crowd = api.Population(count=50, area=floor(-10, -4, -2, 4), goals=[at(6, 0)])
    assert run(FIELD, [crowd], 70, wall).position[-1, :, 0].min() > 0.2


def test_a_goal_in_a_pocket_is_reported_and_does_not_draw_the_spawn_into_it():
    pocket = [floor(30, 0, 31, 1)]
    shot = run(FIELD + pocket, [api.Population(count=20, goals=[at(30.5, 0.5)])], 1)
    assert len(warned(shot, "unreachable")) == 20


def test_nobody_spins_while_a_large_crowd_settles():
    crowd = api.Population(count=200, area=floor(-18, -10, -5, 10), goals=[at(5, 0)])
    turned = np.degrees(np.abs(np.diff(run(FIELD, [crowd], 50).heading, axis=0)).sum(axis=0))
    assert np.median(turned) < 270
    assert turned.max() < 900


@pytest.mark.parametrize("side", [3, 8])
def test_a_small_ring_is_walked_round_and_not_cut_across(side):
    ring = api.Goal(path=[[0, 0], [side, 0], [side, side], [0, side], [0, 0]], width=1)
    shot = run(FIELD, [people(rows(-3, 0, 2, 2, 1), ring, ring, goal_order="loop")], 60)
    off_center = np.abs(shot.position[240:, :, :2] - side / 2).max(axis=2)
    assert off_center.min() > side / 2 - 0.9
    assert len(arrivals(shot)) == pytest.approx(4 * 60 * 1.34 / (4 * side), rel=0.4)


@pytest.mark.parametrize("length", [9.1, 9.2, 9.3, 9.4])
def test_a_path_ends_however_its_length_is_rounded(length):
    shot = run(FIELD, [walker((0, 0), api.Goal(path=[[0, 0], [length, 0]], then="leave"))], 9)
    assert not shot.active[-1, 0]


@pytest.mark.parametrize(("end", "is_cut"), [(33, True), (26, False)])
def test_a_path_may_run_off_the_ground_but_not_over_a_chasm(end, is_cut):
    shot = run(ISLAND, [walker((12, 2), api.Goal(path=[[12, 2], [end, 2]], then="leave"))], 10)
    assert trail(shot)[-1, 0] > 19
    assert shot.active[-1, 0] == is_cut == bool(warned(shot, "unreachable"))


def test_a_moving_goal_that_leaves_the_ground_is_followed_to_the_edge():
    track = api.Track(times=[0, 5], positions=[[10, 0], [60, 0]])
    shot = run(FIELD, [walker((5, 0), api.Goal(track=track, then="leave"))], 14)
    assert trail(shot)[-1, 0] > 19
    assert not shot.active[-1, 0]


def test_a_crowd_that_is_gone_before_the_first_frame_is_pointed_out():
    (warning,) = run(
        FIELD, [walker((0, 0), exit_at(3, 0), name="fans")], 2, pre_roll=9
    ).report.warnings
    assert str(warning).startswith("empty: Nobody of 'fans' is in the shot. Shorten the pre-roll")


def test_runners_who_came_round_one_corner_do_not_jam_at_a_wide_exit():
    runners = api.Population(
        count=60, area=floor(-14, -6, -5, -1), speed=3.5, goals=[exit_in(-3, 11, 3, 12)]
    )
    recording = run([floor(-15, -7, 3, 13)], [runners], 20, [block(-15, 0, -3, 13)])
    near = recording.active[1:] & recording.active[:-1] & (recording.position[1:, :, 1] > 9)
    assert not recording.active[-1].any() and np.percentile(speeds(recording)[near], 5) > 2


@pytest.mark.parametrize("kind", ["walker", "mind", "planner", "fish"])
def test_a_negative_start_is_a_time_in_the_pre_roll(kind):
    def head_start(start):
        walks = kind != "fish"
        goal = api.Goal(position=(9, 0, 0 if walks else 2), start=start)
        one = {
            "walker": walker((0, 0), goal),
            "mind": walker((0, 0), goal, rules=[api.Rule(then="fact", fact="ready")]),
            "planner": planners([(0, 0)], goal, speed=1.4),
            "fish": walker((0, 0, 2), goal, flock=api.Flock(bounds=TANK)),
        }[kind]
        return run([floor(-2, -2, 11, 2)] * walks, [one], 8, pre_roll=4).position[0, 0, 0]

    assert head_start(0) == head_start(-4) == head_start(-9) > head_start(-1) + 1
