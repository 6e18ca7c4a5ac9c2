"""Two experiments with real people, run again with agents on default settings.

The measured figures are from Forschungszentrum Jülich and the University of Wuppertal, Pedestrian
Dynamics Data Archive: the `uo` corridor runs, and the bottleneck of doi 10.34735/ped.2018.1.
"""

import numpy as np

from crowd_addon import api

from .sets import rectangle, solid

CORRIDOR_WIDTH = 1.8  # m
DENSITIES = (0.5, 1.14, 1.68, 2.06, 3.06)  # people a square metre
PEOPLES_SPEEDS = (1.34, 1.2, 0.96, 0.66, 0.34)  # m/s
GAP_WIDTH, GAP_CROWD = 0.5, 75
PEOPLES_FLOW = 1.16  # a second


def corridor_speed(density: float, seed: int) -> float:
    """In the middle of a long corridor, after the start and before its ends are felt there."""
    length, lanes = 120.0, 4
    count = int(density * CORRIDOR_WIDTH * (length - 10))
    x = np.linspace(1, length - 9, count, endpoint=False)
    y = (np.arange(count) * 3 % lanes + 0.6) * CORRIDOR_WIDTH / (lanes + 0.2)
    end = api.Goal(area=rectangle(length - 1, 0, length, CORRIDOR_WIDTH), then="leave")
    scenario = api.Scenario(
        seed=seed,
        pre_roll=8.0,
        duration=12.0,
        ground=[rectangle(0, 0, length, CORRIDOR_WIDTH)],
        populations=[api.Population(positions=np.c_[x, y, 0 * x], goals=[end])],
    )
    along = api.simulate(scenario).position[:, :, 0]
    middle = (along[:-1] > 40) & (along[:-1] < 75)
    return float(np.diff(along, axis=0)[middle].mean() * scenario.fps)


def passing_times(seed: int) -> np.ndarray:
    """When each of a waiting crowd enters a gap one metre long, with beveled corners."""
    half = GAP_WIDTH / 2
    side = np.array(
        [[half, -1.1, 0], [3, -1.1, 0], [3, 0, 0], [half + 0.15, 0, 0], [half, -0.15, 0]]
    )
    crowd = api.Population(
        count=GAP_CROWD,
        area=rectangle(-2.8, 0.3, 2.8, 6),
        goals=[api.Goal(area=rectangle(-1, -2, 1, -1.5), then="leave")],
    )
    scenario = api.Scenario(
        seed=seed,
        duration=100.0,
        ground=[rectangle(-2.8, -2, 2.8, 7)],
        obstacles=[solid(side), solid(side * [-1, 1, 1])],
        populations=[crowd],
    )
    through = api.simulate(scenario).position[:, :, 1] < -0.2
    return np.sort(through.argmax(axis=0)[through.any(axis=0)]) / scenario.fps


def steady_flow(times: np.ndarray) -> float:
    """People a second, leaving out the first and the last fifth."""
    first, last = GAP_CROWD // 5, GAP_CROWD * 4 // 5
    return float((last - first) / (times[last] - times[first]))
