"""Limits how a mount turns: along its body, and the less sharply the faster it goes."""

import numpy as np

from ...maths.rotations import wrapped
from ...runtime.state import Movement
from ...runtime.ticks import TICK

PIVOT = 0.55  # rad/s at a stand, where it steps round its hind legs
TIGHTEST = 1.4  # m, the radius of a circle at a walk
GRIP = 6.0  # m/s² sideways
CREEP, CREEP_GAIN = 0.9, 1.5  # m/s at which it walks round a sharp turn, and m/s² up to that
SHARP = 0.8  # radians


def most_turn_rate(speed: np.ndarray) -> np.ndarray:
    """Return the radians a second that a mount can turn at each speed."""
    return np.minimum(PIVOT + speed / TIGHTEST, GRIP / np.maximum(speed, 1e-3))


def keep_in_line(rows: np.ndarray, before: np.ndarray, movement: Movement) -> None:
    """Limit the turns that steering has just made, and point the velocities along the bodies.

    `before` has the headings of a tick ago.
    """
    velocity, acceleration = movement.velocity[rows], movement.acceleration[rows]
    rate = most_turn_rate(np.hypot(*velocity.T))
    heading = before + np.clip(movement.heading[rows] - before, -rate * TICK, rate * TICK)
    ahead = np.c_[np.cos(heading), np.sin(heading)]
    speed = np.maximum((velocity * ahead).sum(axis=1), 0)
    # A walker would stop and spin here.
    is_sharp = np.abs(wrapped(movement.aim[rows] - heading)) > SHARP
    creep = np.minimum(np.hypot(*movement.safe[rows].T), CREEP) * is_sharp
    creeps = speed < creep
    speed = np.where(creeps, np.minimum(speed + CREEP_GAIN * TICK, creep), speed)
    gain = (acceleration * ahead).sum(axis=1) * ((speed > 0) & ~creeps)
    movement.heading[rows] = heading
    movement.turn_rate[rows] = np.clip(movement.turn_rate[rows], -rate, rate)
    movement.velocity[rows] = ahead * speed[:, None]
    movement.acceleration[rows] = ahead * gain[:, None]
