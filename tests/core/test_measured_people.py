import numpy as np
import pytest

from scripts.benchmarks import experiments


def test_speed_falls_with_density_as_peoples_does():
    speeds = [experiments.corridor_speed(density, seed=11) for density in experiments.DENSITIES]
    assert np.abs(np.subtract(speeds, experiments.PEOPLES_SPEEDS)).mean() <= 0.10


@pytest.mark.parametrize("seed", [11, 12, 13])
def test_a_narrow_gap_passes_as_many_agents_as_people(seed):
    times = experiments.passing_times(seed)
    assert len(times) == experiments.GAP_CROWD
    assert experiments.steady_flow(times) == pytest.approx(experiments.PEOPLES_FLOW, rel=0.2)
