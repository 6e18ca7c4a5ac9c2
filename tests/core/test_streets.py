"""Lanes of cars, junctions, and crossings with and without lights."""

from itertools import combinations
from math import pi

import numpy as np
import pytest
from core.shots import arrivals, closest_pair, exit_at, floor, people, rows, run

from crowd_addon import api
from crowd_addon.core.scenario.maneuvers import human_maneuvers
from crowd_addon.core.scenario.streets import BODIES, cars_of, signals_of

TOWN = [floor(-60, -60, 60, 60)]
EAST = api.TrafficLane(name="East", path=np.array([(-55.0, -1.75, 0), (55, -1.75, 0)]), rate=14)
WEST = api.TrafficLane(name="West", path=np.array([(55.0, 1.75, 0), (-55, 1.75, 0)]), rate=14)
NORTH = api.TrafficLane(name="North", path=np.array([(20.0, -55, 0), (20, 55, 0)]), rate=8)


def crossing(**settings):
    return api.Crossing(name="Crossing", heading=pi / 2, length=7, width=4, **settings)


def cars(recording):
    """(frames, cars, 2), and NaN while a car is away."""
    rides = recording.rides
    return np.stack([np.where(x.shown[:, None], x.position[:, :2], np.nan) for x in rides], axis=1)


def car_speeds(recording):
    return np.linalg.norm(np.diff(cars(recording), axis=0), axis=2) * recording.fps


def passes(recording, axis, at):
    side = np.sign(cars(recording)[..., axis] - at)
    return int((side[1:] * side[:-1] < 0).sum())


def assert_no_collision(recording, lanes, seconds):
    """Each car is three disks along its length."""
    disks = []
    for car, ride in zip(cars_of(lanes, 0, seconds), recording.rides, strict=True):
        yaw = 2 * np.arctan2(ride.rotation[:, 3], ride.rotation[:, 0])
        reach = np.c_[np.cos(yaw), np.sin(yaw)] * (BODIES[car.body].size[0] / 2 - 0.9)
        own = ride.position[:, None, :2] + reach[:, None] * [[-1], [0], [1]]
        disks.append(np.where(ride.shown[:, None, None], own, np.nan)[::3])
    for one, other in combinations(disks, 2):
        assert not (np.linalg.norm(one[:, :, None] - other[:, None], axis=3) < 1.8).any()


def crossers(count=12):
    return people(rows(-14, -9, count // 3, 3, 1.1), exit_at(-12, 9, 0))


def test_a_lane_is_full_from_the_first_frame_and_keeps_its_rate():
    recording = run(TOWN, [], 180, lanes=[EAST])
    assert np.isfinite(cars(recording)[0, :, 0]).sum() >= 1
    assert passes(recording, 0, 0) == pytest.approx(3 * EAST.rate, rel=0.25)
    assert np.nanmedian(car_speeds(recording)) == pytest.approx(EAST.speed, rel=0.15)
    assert_no_collision(recording, [EAST], 180)


def test_cars_queue_at_a_red_light_and_people_cross_on_theirs():
    lights = crossing()
    recording = run(TOWN, [crossers()], 70, lanes=[EAST, WEST], crossings=[lights])
    assert len(arrivals(recording)) == 12
    assert not recording.report.warnings
    x, y = np.moveaxis(recording.position[..., :2], -1, 0)
    on_road = (np.abs(y) < 3.3) & recording.active
    assert np.abs(x[on_road]).max() < 2.4
    signals = signals_of(lights, np.arange(len(x)) / recording.fps)
    assert signals.red[on_road.any(axis=1)].all()
    assert not (np.abs(cars(recording)[on_road.any(axis=1), :, 0]) < 4).any()
    waiting = car_speeds(recording) < 0.01
    assert waiting.sum(axis=1).max() >= 4
    assert 5.5 < np.abs(cars(recording)[1:][waiting][:, 0]).min() < 7.5
    assert np.nanmax(np.abs(np.diff(car_speeds(recording), axis=0))) * recording.fps < 5
    assert_no_collision(recording, [EAST, WEST], 70)
    assert closest_pair(recording) > 0.33


def test_cars_give_way_at_a_zebra_and_drive_on_afterward():
    recording = run(TOWN, [crossers(6)], 50, lanes=[EAST, WEST], crossings=[crossing(lights=False)])
    assert max(time for _, time in arrivals(recording)) < 38
    on_road = ((np.abs(recording.position[..., 1]) < 3.3) & recording.active).any(axis=1)
    assert not (np.abs(cars(recording)[on_road, :, 0]) < 4).any()
    assert np.nanmin(car_speeds(recording)[-1]) > 2


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_later_lane_gives_way_at_a_junction(seed):
    lanes = [EAST, WEST, NORTH]
    recording = run(TOWN, [], 150, lanes=lanes, seed=seed)
    assert_no_collision(recording, lanes, 150)
    is_minor = np.array([ride.name.startswith("North") for ride in recording.rides])
    pace = car_speeds(recording)
    assert np.nanmin(pace[:, is_minor]) < 0.1
    assert np.nanmedian(pace[:, ~is_minor]) > 2 * np.nanmedian(pace[:, is_minor])
    assert passes(recording, 1, 0.01) >= 6


def test_nobody_waits_on_a_junction_for_a_light_beyond_it():
    lanes = [EAST, WEST, NORTH]
    west = crossing(position=(12, 0, 0))
    north = api.Crossing(position=(20, 8, 0), heading=0, length=4, width=3, offset=17)
    recording = run(TOWN, [], 140, lanes=lanes, crossings=[west, north])
    is_on_it = (np.abs(cars(recording)[1:] - (20, 0)) < (3, 3.5)).all(axis=2)
    assert (is_on_it & (car_speeds(recording) < 0.05)).any(axis=1).mean() < 0.02
    assert passes(recording, 0, 30) >= 20 and passes(recording, 1, 0.01) >= 4
    assert_no_collision(recording, lanes, 140)


def test_lanes_that_part_slowly_keep_their_cars_apart():
    path = np.array([(-55.0, -1.75, 0), (-35, -3.4, 0), (-15, -3.3, 0), (0, -2, 0), (8, 40, 0)])
    lanes = [EAST, api.TrafficLane(name="Turn", path=path)]
    recording = run(TOWN, [], 120, lanes=lanes)
    assert_no_collision(recording, lanes, 120)
    assert passes(recording, 1, 20) >= 8 and passes(recording, 0, 30) >= 12


def test_a_lane_merges_into_another():
    side = api.TrafficLane(
        name="Side", path=np.array([(-30.0, -50, 0), (-6, -4, 0), (0, -1.75, 0), (55, -1.75, 0)])
    )
    recording = run(TOWN, [], 120, lanes=[EAST, side])
    assert_no_collision(recording, [EAST, side], 120)
    assert passes(recording, 0, 40) > 30


def test_cars_go_round_a_circuit_and_slow_for_its_bend():
    turn = np.linspace(0, 2 * pi, 90)
    ring = api.TrafficLane(path=np.c_[20 * np.cos(turn), 20 * np.sin(turn), 0 * turn], speed=14)
    recording = run(TOWN, [], 40, lanes=[ring])
    assert np.linalg.norm(cars(recording), axis=2) == pytest.approx(20, abs=0.2)
    assert 4 < car_speeds(recording).min() < car_speeds(recording).max() < 8


def test_cars_brake_for_someone_who_crosses_where_there_is_no_crossing():
    recording = run(TOWN, [crossers()], 40, lanes=[EAST, WEST])
    assert len(arrivals(recording)) == 12
    gaps = np.abs(cars(recording)[:, :, None] - recording.position[:, None, :, :2])
    assert not ((gaps < (2.1, 1.0)).all(axis=3) & recording.active[:, None]).any()
    assert np.nanmin(car_speeds(recording)) < 3


def test_vehicles_queue_at_a_long_red_light_and_are_not_taken_for_stuck():
    queue = [
        api.Vehicle(kind="car", position=(x, -1.75, 0), heading=0, path=EAST.path, speed=5)
        for x in (-20, -30)
    ]
    lights = crossing(drive_time=10, walk_time=25, offset=-13)
    recording = run(TOWN, [], 44, vehicles=queue, crossings=[lights])
    x = cars(recording)[..., 0]
    assert x[30 * 24].max() < -5 and x[-1].min() > 5
    assert not recording.report.warnings


def test_companions_cross_together():
    crowd = api.Population(
        count=18, area=floor(-20, -12, -8, -6), goals=[exit_at(-12, 9, 0)], companions=1
    )
    recording = run(TOWN, [crowd], 90, lanes=[EAST, WEST], crossings=[crossing()])
    assert not recording.active[-1].any()
    on_road = (np.abs(recording.position[..., 1]) < 3.3) & recording.active
    assert np.abs(recording.position[on_road][:, 0]).max() < 2.6
    assert not (np.abs(cars(recording)[on_road.any(axis=1), :, 0]) < 4).any()


def test_streets_come_from_a_scenario_file_and_go_into_a_recording(tmp_path):
    (path := tmp_path / "street.toml").write_text(
        """duration = 4
        [[ground]]
        polygon = [[-60, -9], [60, -9], [60, 9], [-60, 9]]
        [[keep_off]]
        polygon = [[-60, -3], [60, -3], [60, 3], [-60, 3]]
        [[lanes]]
        name = "East"
        path = [[-50, -2], [50, -2]]
        rate = 20
        [[crossings]]
        position = [0, 0]
        lights = false
        [[doors]]
        position = [0, 7]
        opening = "swing"
        [[conveyors]]
        start = [5, 7]
        end = [15, 7]
        """,
        "utf-8",
    )
    scenario = api.read_scenario(path)
    assert (scenario.doors[0].opening, scenario.crossings[0].lights) == ("swing", False)
    assert np.ptp(scenario.keep_off[0].triangles[..., 1]) == 6
    recording = api.simulate(scenario)
    recording.save(tmp_path / "street.npz")
    np.testing.assert_array_equal(
        cars(api.Recording.load(tmp_path / "street.npz")), cars(recording)
    )
    assert np.isnan(cars(recording)).any() and np.isfinite(cars(recording)).any()


@pytest.mark.parametrize("crossings", [[], [crossing()]], ids=["open road", "lights"])
def test_those_who_plan_keep_out_of_the_cars_and_use_a_crossing(crossings):
    person, lanes = api.Character(maneuvers=human_maneuvers()), [EAST, WEST]
    crowd = people(
        rows(-14, -12, 2, 2, 3.5), exit_at(-8, 8, 0), planning=api.Planning(), characters=[person]
    )
    recording = run([floor(-60, -18, 60, 10)], [crowd], 60, lanes=lanes, crossings=crossings)
    halves = np.array([BODIES[car.body].size[:2] for car in cars_of(lanes, 0, 60)]) / 2
    offsets = np.abs(recording.position[:, :, None, :2] - cars(recording)[:, None]) - halves
    assert np.nanmin(offsets.max(axis=3)[recording.active]) > 0.15
    assert not recording.active[-1].any()
    x, y = recording.position[recording.active][:, :2].T
    assert (np.abs(x[np.abs(y) < 3.3]).max() < 2.4) == bool(crossings)
