"""The scenes of Lau and Kuffner's paper, for those who plan."""

from dataclasses import replace

import numpy as np
from core.shots import block, corners, floor

from crowd_addon import api
from scripts.benchmarks.planning import PERSON


def moves(**changes):
    """The default machine, with a weight or an on/off for the moves named."""
    return [
        replace(move, **{"enabled" if isinstance(value, bool) else "weight": value})
        if (value := changes.get(move.name)) is not None
        else move
        for move in api.default_moves(PERSON.maneuvers)
    ]


def planners(positions, *goals, planning=None, **settings):
    goals = [goal if isinstance(goal, api.Goal) else api.Goal(position=goal) for goal in goals]
    return api.Population(
        positions=None if positions is None else corners(positions),
        goals=goals,
        planning=planning or api.Planning(),
        **{"speed": 3.0, "speed_spread": 0.0, "characters": [PERSON]} | settings,
    )


def shot(ground, *populations, duration=14.0, **settings):
    return api.Scenario(ground=ground, populations=populations, duration=duration, **settings)


def mover(size, times, bases, **settings):
    return api.Mover(
        times=np.array(times, float),
        centers=corners(bases) + np.array([0, 0, size[2] / 2]),
        sizes=np.tile(np.array(size, float), (len(times), 1)),
        headings=np.zeros(len(times)),
        **settings,
    )


def tunnel(clearance=0.95, passage="auto", width=14, **settings):
    """A wall with a low opening in the direct way, and on wide ground a way round."""
    lintel = replace(block(9, 2, 10, 4, 1.2, z=clearance), passage=passage)
    walls = [block(9, 0, 10, 2, 2.5), block(9, 4, 10, 11, 2.5), lintel]
    walker = planners([(2, 3)], (17, 3), speed=1.4, **settings)
    return shot([floor(0, 0, 20, width)], walker, obstacles=walls, duration=24.0)


def level_crossing(**settings):
    train = mover((2.5, 30, 3), [0, 12], [(14, -15), (14, 45)])
    rider = planners([(2, 2)], (24, 2), planning=api.Planning(moves=moves(skateboard=True)))
    return shot([floor(0, 0, 26, 4)], replace(rider, **settings), movers=[train], duration=16.0)


def highway():
    cars = [
        mover((1.9, 4.5, 1.5), [0, 30], [(x, y), (x, y + way * 30 * speed)])
        for x, way, speed, first in (
            (14, 1, 20, 5),
            (18, -1, 24, 12),
            (22, 1, 16, 0),
            (26, -1, 22, 30),
        )
        for y in 6 - way * (first + 41 * np.arange(8))
    ]
    horse = planners([(2, 6)], (38, 6), speed=6.0, radius=0.9, headroom=2.4, characters=())
    return shot([floor(0, 0, 42, 12)], horse, movers=cars, duration=20.0)


def gap_to_movers(scenario, recording):
    """The least distance from a center to an unturned box, seen from above."""
    times, least = np.arange(len(recording.position)) / recording.fps, np.inf
    for each in scenario.movers:
        centers = np.stack([np.interp(times, each.times, axis) for axis in each.centers.T[:2]], 1)
        outside = np.abs(recording.position[:, :, :2] - centers[:, None]) - each.sizes[0, :2] / 2
        least = min(least, np.linalg.norm(np.maximum(outside, 0), axis=2).min())
    return least
