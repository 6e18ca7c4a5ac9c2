from dataclasses import replace

import numpy as np
import pytest
from core.shots import block, exit_at, floor, people, run, sheet

from crowd_addon import api

CROWD = api.Population(name="fans", count=5)
GOOD = api.Scenario(ground=[floor(0, 0, 10, 10, name="yard")], populations=[CROWD], duration=1)
WALL = sheet([(0, 0, 0), (9, 0, 0), (9, 0, 3), (0, 0, 3)], name="poster")


def crowd(**settings):
    return {"populations": [replace(CROWD, **settings)]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ground": []}, "no ground.*Add"),
        ({"ground": [WALL]}, "No ground is walkable for 'fans'"),
        ({"ground": [floor(0, 0, 20_000, 9)]}, "20.0 km.*limit"),
        ({"ground": [floor(0, 0, 9000, 9000)]}, r"Raise Cell Size \(cell_size\) to 0.29"),
        ({"ground": [floor(0, 0, 9, 9, name="mud", cost=0)]}, "Ground 'mud'.*cost"),
        (
            {"obstacles": [api.Mesh(name="x", triangles=np.full((1, 3, 3), np.nan))]},
            "'x'.*not finite",
        ),
        (crowd(radius=9, goals=[api.Goal(position=(5, 5, 0))]), "wider than their radius"),
        (crowd(count=0, positions=np.ones((1001, 3))), "1,001 positions on one spot"),
        (
            {"populations": [replace(CROWD, count=1, headroom=1 + n / 100) for n in range(201)]},
            "201 different bodies",
        ),
        (crowd(goals=[api.Goal(path=np.array([(1, 1, 0), (2e5, 1, 0)]))]), "path of 200 km"),
        ({"populations": []}, "no population"),
        ({"populations": [replace(CROWD, key=1), CROWD]}, "both have the key 1"),
        ({"duration": -1.0}, "duration of -1"),
        ({"duration": float("nan")}, "duration of nan"),
        ({"fps": 0}, "fps of 0"),
        ({"seed": 1.5}, "whole number"),
        ({"duration": 30_000.0} | crowd(count=9000), "samples. Lower"),
        (crowd(count=-1), "'fans' has a count of -1"),
        (crowd(radius=0), "'fans' has a radius of 0"),
        (crowd(speed=-2.0), "'fans' has a speed of -2"),
        (crowd(count=2000), "room for only .* of the 2,000 agents of 'fans'"),
        (crowd(area=floor(1, 1, 1.3, 1.3, name="pen")), "'pen' has room for only 1 of the 5"),
        (crowd(area=floor(20, 0, 30, 9, name="pen")), "'pen' of 'fans' is off the walkable ground"),
        (crowd(area=WALL), "'poster' of 'fans' has no area"),
        (crowd(count=0, positions=[[1, 1], [40, 1]]), "Position 2 of 'fans' is off"),
        (crowd(positions=[[1, 1]]), "count of 5 and 1 positions"),
        (crowd(goals=[exit_at(40, 4, name="Exit")]), "Goal 'Exit' of 'fans' is off.*Move it"),
        (crowd(goals=[api.Goal(name="Exit")]), "'Exit'.*exactly one of"),
        (crowd(goals=[api.Goal(path=[[1, 1], [1, 1]])]), "path of no length"),
        (crowd(goals=[exit_at(4, 4, weight=0)], goal_order="weighted"), "weight of 0"),
        (crowd(goals=[exit_at(4, 4, weight=np.inf)]), "weight of inf"),
        (crowd(characters=[api.Character(share=np.inf)]), "share of inf"),
        (crowd(goal_order="random"), "goal_order of 'random'. Use one of"),
        (crowd(characters=[api.Character(name="Bob", walk_stride=0)]), "'Bob' has a walk_stride"),
        (crowd(emitter=api.Emitter(rate=0)), "emitter of 'fans' has a rate of 0"),
    ],
)
def test_bad_input_names_the_cause_and_the_cure(change, message):
    with pytest.raises(api.CrowdError, match=message):
        api.simulate(replace(GOOD, **change))


def test_no_agents_and_no_time_are_no_errors():
    assert api.simulate(replace(GOOD, **crowd(count=0))).position.shape == (25, 0, 3)
    assert api.simulate(replace(GOOD, duration=0)).position.shape == (1, 5, 3)


def test_a_position_inside_an_obstacle_is_moved_out_of_it():
    shot = run([floor(0, 0, 9, 9)], [people([(4.3, 5)])], 0, [block(4, 4, 6, 6)])
    assert shot.position[0, 0, 0] == pytest.approx(3.8, abs=0.08)


def test_progress_rises_to_one_and_may_cancel():
    told = []
    api.simulate(GOOD, progress=lambda stage, fraction: told.append(fraction))
    assert told == sorted(told)
    assert told[-1] == 1

    def cancel(stage, fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.simulate(GOOD, progress=cancel)
