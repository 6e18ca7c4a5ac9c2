"""A small shot that uses every kernel, so that all compiling is over after the first run."""

import numpy as np

from .data.polygons import extrude, triangulate
from .data.scenario import Goal, Mesh, Mover, Population, Scenario
from .maths.parallel import SMALLEST_SHARE


def rehearsal() -> Scenario:
    square = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    parked = Mover(
        times=np.zeros(1),
        centers=np.array([[9, 9, 1]]),
        sizes=np.ones((1, 3)),
        headings=np.zeros(1),
    )
    return Scenario(
        duration=0.1,
        ground=[Mesh(triangles=triangulate(square * 20))],
        obstacles=[Mesh(triangles=extrude(square, 2))],
        movers=[parked],
        populations=[Population(count=2 * SMALLEST_SHARE, goals=[Goal(position=(5, 0, 0))])],
    )
