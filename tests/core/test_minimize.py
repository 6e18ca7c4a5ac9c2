import numpy as np
import pytest

from crowd_addon import api
from crowd_addon.core.optimize import METHODS
from crowd_addon.core.optimize.genetic import is_premature


def bowl(x):
    return ((x - [3, -7, 0.5]) ** 2).sum(axis=1)


@pytest.mark.parametrize("method", METHODS)
def test_it_finds_the_best_point_within_bounds_and_again_with_the_same_seed(method):
    tried = []

    def cost(x):
        tried.append(x.copy())
        costs, x[:] = bowl(x), 0  # what it does to its argument must not matter
        return costs

    found = api.minimize(cost, [-5, -5, -5], 5, method, 20, 300, seed=4)
    points = np.concatenate(tried)
    assert found.x == pytest.approx([3, -5, 0.5], abs=0.05) and np.abs(points).max() <= 5
    assert (found.cost, found.evaluations) == (bowl(points).min(), len(points))
    assert len(found.history) == 300 and (np.diff(found.history) <= 0).all()
    same, other = (api.minimize(bowl, [-5] * 3, 5, method, 20, 300, seed) for seed in (4, 5))
    assert same.history.tolist() == found.history.tolist() != other.history.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_forbidden_points_fixed_dimensions_and_a_single_one_are_no_trouble(method):
    holed = api.minimize(
        lambda x: np.where(x[:, 0] < 1, np.nan, x[:, 0]), [-9, 2], [3, 2], method, 9, 200
    )
    assert holed.x == pytest.approx([1, 2], abs=0.05)
    assert api.minimize(lambda x: np.abs(x[:, 0] - 1), 0, 4, method, 9, 200).cost < 0.02


def test_mpgso_leaves_the_pits_in_which_a_particle_swarm_stays():
    optimum = np.random.default_rng(1).uniform(-4, 4, 30)

    def rastrigin(x):
        return ((x - optimum) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - optimum))).sum(axis=1)

    ours, swarm = (api.minimize(rastrigin, [-5.12] * 30, 5.12, m).cost for m in ("mpgso", "pso"))
    assert ours < 1 and swarm > 10


def test_premature_convergence_is_told_by_the_better_half():
    assert is_premature(np.array([5.0, 5.001, 5.002, 90]))
    assert not is_premature(np.array([1.0, 5, 6, 90]))


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"method": "ants"}, "no method 'ants'. Use one of mpgso"),
        ({"population": 2}, "'population' is 2"),
        ({"iterations": 1.5}, "'iterations' is 1.5"),
        ({"lower": [0, 0]}, "do not match"),
        ({"upper": [1, np.inf, 1]}, "not finite"),
        ({"upper": [1, -1, 1]}, "In dimension 1"),
        ({"cost": np.sum}, "one number for each row"),
    ],
)
def test_a_problem_that_makes_no_sense_is_refused(changes, said):
    with pytest.raises(api.CrowdError, match=said):
        api.minimize(**{"cost": bowl, "lower": [0] * 3, "upper": [1] * 3} | changes)
