from dataclasses import fields

import numpy as np
import pytest
from core.shots import block, exit_at, exit_in, floor, run, speeds, walker

from crowd_addon import api
from crowd_addon.core.build import check
from crowd_addon.core.maths.parallel import core_count
from crowd_addon.core.motion.body.avoidance import avoid

GROUND = [floor(0, 0, 120, 60)]
NEAR = {"area": floor(1, 1, 12, 20), "goals": [exit_at(25, 10)]}


def assert_same(first, second):
    for field in fields(first):
        if field.name == "population_name":
            continue
        np.testing.assert_equal(getattr(first, field.name), getattr(second, field.name))


@pytest.mark.skipif(core_count() < 2, reason="needs two cores")
def test_one_thread_and_two_give_the_same_bits():
    crowds = [
        api.Population(count=1500, goals=[exit_in(118, 0, 120, 60)]),
        api.Population(count=1500, goals=[api.Goal(position=(10, 30))]),
        api.Population(count=300),
    ]
    walls = [block(60, 0, 61, 28), block(60, 32, 61, 60)]
    assert_same(*(run(GROUND, crowds, 8, walls, threads=threads) for threads in (1, 2)))


def test_the_seed_decides_and_names_do_not():
    def shot(seed, name):
        return run(GROUND, [api.Population(name=name, count=30, **NEAR)], 3, seed=seed)

    assert_same(shot(1, "a"), shot(1, "b"))
    assert np.abs(shot(1, "a").position - shot(2, "a").position).mean() > 1


@pytest.mark.parametrize("place", [0, 1])
def test_a_crowd_far_away_changes_nothing(place):
    near = api.Population(key=4, count=40, **NEAR)
    far = api.Population(key=2, count=40, speed=4, radius=0.3, area=floor(100, 1, 119, 20))
    both = [near]
    both.insert(place, far)
    alone, together = run(GROUND, [near], 8), run(GROUND, both, 8)
    mine = np.isin(together.agent_id, alone.agent_id)
    np.testing.assert_array_equal(together.position[:, mine], alone.position)


def test_more_agents_leave_the_first_their_ids_places_and_looks():
    few, many = (run(GROUND, [api.Population(count=n, **NEAR)], 0) for n in (20, 90))
    np.testing.assert_array_equal(many.agent_id[:20], few.agent_id)
    np.testing.assert_array_equal(many.position[0, :20], few.position[0])
    np.testing.assert_array_equal(many.variation[:20], few.variation)


@pytest.mark.parametrize("fps", [12, 24, 30000 / 1001, 60])
def test_the_frame_rate_changes_only_the_sampling(fps):
    def shot(rate):
        return run(GROUND, [api.Population(count=30, **NEAR)], 5, fps=rate)

    reference, sampled = shot(24), shot(fps)
    assert len(sampled.position) == round(5 * fps) + 1
    times = np.arange(len(sampled.position) - 1) / fps
    expected = np.interp(times, np.arange(121) / 24, reference.position[:, 7, 0])
    assert sampled.position[:-1, 7, 0] == pytest.approx(expected, abs=1e-4)
    alone = run(GROUND, [walker((2, 2), exit_at(50, 2), speed=1.5)], 5, fps=fps)
    assert speeds(alone)[int(3 * fps) :] == pytest.approx(1.5, abs=0.002)


def test_a_set_far_from_the_origin_moves_as_smoothly():
    x = 300_000.0
    shot = run(
        [floor(x, -x, x + 30, 9 - x, z=900)],
        [walker((x + 1, 4 - x, 900), exit_at(x + 29, 4 - x, 900))],
        6,
    )
    assert speeds(shot)[72:] == pytest.approx(1.34, abs=0.002)
    assert shot.position[:, 0, 2] == pytest.approx(900, abs=1e-4)


@pytest.mark.parametrize("number", [int, np.int64, np.float32])
def test_a_number_of_another_type_gives_the_same_shot_without_compiling_again(number):
    def shot(number):
        giants = api.Population(count=3, radius=number(1), speed=number(2), **NEAR)
        return run([floor(0, 0, 30, 20)], [giants], number(2))

    plain = shot(float)
    (loop,) = [c.cell_contents for c in avoid.__closure__ if hasattr(c.cell_contents, "signatures")]
    compiled = list(loop.signatures)
    assert_same(plain, shot(number))
    assert loop.signatures == compiled


def test_whole_numbers_become_floats_at_any_depth_and_counts_stay_whole():
    people = api.Population(count=3, emitter=api.Emitter(rate=2, burst=2), **NEAR)
    (people,) = check(api.Scenario(ground=GROUND, populations=[people], duration=1)).populations
    values = people.emitter.rate, people.emitter.burst, people.count
    assert [type(value) for value in values] == [float, int, int]
