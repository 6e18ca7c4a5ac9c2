"""Lets motion planners see vehicles and traffic, each of which they expect to keep its velocity."""

import numpy as np

from ...build import Built
from ...maths.rotations import norm
from ...runtime.ticks import TICK, TICK_RATE
from ...world.movers import from_footprint
from ..replay import Paths
from .reservations import Traffic

WATCHED = np.arange(0, 3 * TICK_RATE, 2)  # ticks ahead in which a plan must be clear of them
FORESEEN = 6 * TICK_RATE  # ticks for which a new plan reckons with them
CLOSE, BERTH = 0.1, 0.35  # m beside a vehicle that spoil a plan, and that a new plan keeps


def meets_vehicle(built: Built, paths: Paths, first_car: int) -> np.ndarray:
    """Flag the paths that will soon run into a moving obstacle, from the row `first_car` on."""
    state, agents, rows = built.state, built.model.agents, paths.rows
    meets, movers = np.zeros(len(rows), bool), state.movers
    ticks = state.tick + WATCHED
    poses = paths.poses[np.minimum(ticks, len(paths.poses) - 1)]
    low, high = poses[..., :2].min(axis=(0, 1)), poses[..., :2].max(axis=(0, 1))
    centers, sizes = movers.center[first_car:, :2], movers.half_size[first_car:]
    reach = norm(sizes) + norm(movers.velocity[first_car:]) * WATCHED[-1] * TICK
    is_about = norm(centers - centers.clip(low, high)) < reach + agents.radius[rows].max() + CLOSE
    for box in (first_car + np.flatnonzero(is_about & sizes.any(axis=1))).tolist():
        travel = WATCHED[:, None, None] * TICK * movers.velocity[box]
        gaps = norm(from_footprint(movers, box, poses[..., :2] - travel))
        rise = movers.center[box, 2] - movers.half_size[box, 2] - poses[..., 2]
        is_level = (rise < agents.headroom[rows]) & (rise > -2 * movers.half_size[box, 2])
        is_near = (gaps < agents.radius[rows] + CLOSE) & is_level
        meets |= (is_near & (ticks[:, None] < paths.span[:, 1])).any(axis=0)
    return meets


def foresee_vehicles(built: Built, traffic: Traffic, first_car: int) -> None:
    """Write where each vehicle is expected, for the plans that are made now."""
    tick, movers = built.state.tick, built.state.movers
    end = min(tick + FORESEEN, len(traffic.boxes) - 1)
    for box in range(first_car, len(movers.center)):
        velocity, boxes = movers.velocity[box], traffic.boxes[tick:, box]
        if not movers.half_size[box].any():  # a car that is off its lane
            boxes[:, 3:6] = 0
            continue
        half = movers.half_size[box] + np.array([1, 1, 0]) * (BERTH + norm(velocity) * TICK / 2)
        boxes[:] = np.r_[movers.center[box], half, movers.axis[box]]
        boxes[:, :2] += np.minimum(np.arange(len(boxes)), FORESEEN)[:, None] * TICK * velocity
        if not built.model.movers.resting[-1, box]:
            boxes[end - tick :, 3:6] = 0
        traffic.box_reach[box] = norm(half[:2]), norm(velocity) * TICK
        traffic.settled = max(traffic.settled, end)
