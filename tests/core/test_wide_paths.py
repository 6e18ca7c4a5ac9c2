"""How people join a path that has a width."""

import numpy as np
from core.shots import corners, floor, people, rows, run

from crowd_addon import api

GROUND = [floor(-20, -15, 45, 15)]
WIDE = api.Goal(path=corners([(0, 0), (40, 0)]), width=8, then="leave")


def test_a_crowd_keeps_its_width_on_the_way_onto_a_path():
    take = run(GROUND, [people(rows(-14, -3.6, 5, 7, 1.2), WIDE)], 16)
    assert np.median(take.position[-1, :, 0]) > 5
    assert take.position[:, :, 1].std(axis=1).min() > 0.8 * take.position[0, :, 1].std()


def test_those_beside_a_path_merge_going_forward():
    take = run(GROUND, [people([(12, 9), (20, -10), (6, 7)], WIDE)], 10)
    x, y, _ = take.position.T
    assert (x.min(axis=1) > x[:, 0] - 0.1).all() and (x[:, -1] > x[:, 0] + 7).all()
    assert np.abs(y[:, -1]).max() < 4.2
