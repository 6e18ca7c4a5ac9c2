import numpy as np
import pytest
from core.shots import block, exit_at, floor, people, sheet, walker

from crowd_addon import api

RAMP = sheet([(8, 0, 3), (18, 0, 0), (18, 3, 0), (8, 3, 3)])


def survey(ground, populations, obstacles=()):
    return api.survey(api.Scenario(ground=ground, obstacles=obstacles, populations=populations))


def area_of(patches):
    return np.prod(patches[:, 2, :2] - patches[:, 0, :2], axis=1).sum()


def test_patches_cover_the_ground_less_each_bodys_clearance():
    crowds = [walker((1, 1)), walker((1, 3), radius=0.6)]
    slim, wide = survey([floor(0, 0, 20, 10), floor(30, 0, 35, 5)], crowds, [block(8, 3, 12, 7)])
    assert area_of(slim.patches[slim.reached]) == pytest.approx(19.7 * 9.7 - 4.3**2, rel=0.02)
    assert area_of(wide.patches[wide.reached]) == pytest.approx(18.95 * 8.95 - 5**2, rel=0.03)
    assert not slim.reached[slim.patches[:, 0, 0] > 25].any()
    walls = np.linalg.norm(np.diff(slim.outline, axis=1), axis=2).sum()
    assert walls == pytest.approx(60 + 20 + 2 * 16, rel=0.01)


def test_a_route_goes_through_every_goal_and_lies_on_the_floors():
    ground = [floor(-2, -2, 22, 10), floor(0, 0, 8, 8, 3), RAMP]
    (found,) = survey(ground, [walker((4, 5), api.Goal(position=(20, 9)), exit_at(4, 5, 3))])
    (route,) = found.routes
    assert route[[0, -1]] == pytest.approx(np.array([[4, 5, 0], [4, 5, 3]]), abs=0.01)
    assert np.linalg.norm(route - [20, 9, 0], axis=1).min() < 0.01
    assert np.linalg.norm(np.diff(route, axis=0), axis=1).max() < 0.45
    assert not len(found.stranded)


def test_those_who_cannot_reach_a_goal_are_shown():
    crowd = people([(1, 1), (31, 1)], exit_at(9, 9))
    (found,) = survey([floor(0, 0, 10, 10), floor(30, 0, 35, 5)], [crowd])
    assert len(found.routes) == 1
    assert found.stranded == pytest.approx(np.array([[31, 1, 0]]), abs=1e-4)
