"""Frozen members of a flock, whom the rest heed like any other."""

import numpy as np

from ..data.frozen import Frozen
from .swarm import Swarm
from .vectors import lengths


def hold(swarm: Swarm, frozen: Frozen, columns: np.ndarray, time: float) -> None:
    """`columns` has each member's place in the frozen motion, or -1."""
    rows = np.flatnonzero(columns >= 0)
    motion, bodies = frozen.motion, swarm.bodies
    at = min(max(time * motion.fps, 0), len(motion.active) - 1)
    frame = min(int(at), len(motion.active) - 2)
    rows = rows[time <= frozen.ends[columns[rows]]]
    own = columns[rows]
    before, after = motion.position[frame : frame + 2, own]
    bodies.position[rows] = before + (at - frame) * (after - before)
    bodies.present[rows] = motion.active[frame, own]
    bodies.speed[rows], swarm.balked[rows] = lengths(after - before) * motion.fps, 0
    heading, pitch = motion.heading[frame, own], motion.pitch[frame, own]
    swarm.heading[rows], swarm.pitch[rows], swarm.bank[rows] = (
        heading,
        pitch,
        motion.bank[frame, own],
    )
    level = np.cos(pitch)
    bodies.direction[rows] = np.c_[level * np.cos(heading), level * np.sin(heading), np.sin(pitch)]
