"""Keeps a humanoid's trunk within its limits: it leans away, and turns its shoulders."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel
from ..maths.rotations import norm, unit
from ..maths.vectors import Vec, Z, put, vec
from .actor import Actor
from .agent_path import Trail
from .awareness import MARGIN, Limits
from .foot_locking import UP
from .forward_kinematics import Figure
from .girth import Girth
from .limit_samples import EFFORT, by_frame, cheapest_angles, sample_count

YAWS = np.radians(np.linspace(-50, 50, 21))  # of the shoulders, that are tried
_COSINES, _SINES = np.cos(YAWS), np.sin(YAWS)
HIPS, HEAD = 0.35, 0.85  # of the shoulders' turn: what the hips join in, and the neck takes back
MOST_SHIFT = 0.035  # m, for a person
PRESS = 0.005  # m by which clothes give
TOWARD = 0.012  # the cost of turning away, by the overlap: people turn to those whom they pass


class Dodge(NamedTuple):
    """Holds how a trunk gives way."""

    yaw: np.ndarray  # (frames,) radians of the shoulders
    shift: np.ndarray  # (frames, 3)


def dodge_of(
    actor: Actor,
    figure: Figure,
    trail: Trail,
    girth: Girth,
    limits: Limits,
    free: np.ndarray,
    free_arms: Sequence[np.ndarray],
) -> Dodge:
    """Return the least shift and turn that keep the shoulders and elbows within their limits.

    `free` and each of `free_arms` are (frames,) from 0 to 1. A free arm counts as tucked in.
    """
    arms, samples = actor.anatomy.arms, sample_count(trail)
    joints = np.array([figure.head(bone) for arm in arms for bone in arm[:2]])
    middle = (joints[0] + joints[2]) / 2
    joints -= middle
    for side, share in enumerate(free_arms):
        shoulder, elbow = joints[2 * side : 2 * side + 2]
        elbow += (unit(shoulder) * girth.elbow - elbow) * share[:, None]
    middle, slack = doubles(middle - trail.position), PRESS - float(girth.sleeve)
    pushes, costs = np.zeros((samples, 3)), np.zeros((samples, len(YAWS)))
    _add_pushes(limits, joints, middle, slack, pushes)
    shift, most = by_frame(trail, pushes, 0.25), MOST_SHIFT * actor.size
    shift = unit(shift) * (most * np.tanh(norm(shift) / most) * free)[:, None]
    if not _add_yaw_costs(limits, joints, middle, slack, shift, actor.size, costs):
        return Dodge(np.zeros(len(free)), shift)
    yaw = cheapest_angles(trail, YAWS, costs, EFFORT * YAWS**2)
    return Dodge(by_frame(trail, yaw, 0.16) * free, shift)


@kernel
def _add_pushes(
    limits: Limits, joints: np.ndarray, middle: np.ndarray, slack: float, pushes: np.ndarray
) -> None:
    """Add up, for each sample, the shifts that would bring the joints within each limit."""
    for row in range(len(limits.room)):
        frame, sample, way = limits.frame[row], limits.sample[row], vec(limits.way, row)
        room, excess = limits.room[row] + slack - vec(middle, frame).dot(way), 0.0
        for joint in joints:
            excess = max(excess, vec(joint, frame).dot(way) - room)
        put(pushes, sample, vec(pushes, sample) - way * excess)


@kernel
def _add_yaw_costs(
    limits: Limits,
    joints: np.ndarray,
    middle: np.ndarray,
    slack: float,
    shift: np.ndarray,
    size: float,
    costs: np.ndarray,
) -> bool:
    """Add up what each of YAWS costs on each sample. Tell whether a square trunk overlaps."""
    overlaps = False
    for row in range(len(limits.room)):
        frame, way, margin = limits.frame[row], vec(limits.way, row), limits.margin[row]
        room = limits.room[row] + slack - vec(middle, frame).dot(way)
        # Those who pass at speed turn, and do not count on having leaned away.
        room -= vec(shift, frame).dot(way) * (1 - margin / MARGIN) + margin
        square = max(_extent(joints, frame, way) - room, 0.0) / size
        overlaps |= square > 0
        nearer = vec(joints[0], frame).dot(way)
        side = (nearer > 0) - 1.0 * (nearer < 0)
        for yaw in range(len(YAWS)):
            seen = way * _COSINES[yaw] - Z.cross(way) * _SINES[yaw]
            overlap = max(_extent(joints, frame, seen) - room, 0.0) / size
            away = max(-side * YAWS[yaw], 0.0) * square
            costs[limits.sample[row], yaw] += overlap**2 + TOWARD * away
    return overlaps


@inlined
def _extent(joints: np.ndarray, frame: int, way: Vec) -> float:
    """Return how far the shoulders and elbows reach along a level direction."""
    farthest = -math.inf
    for joint in range(4):
        reach = joints[joint, frame, 0] * way.x + joints[joint, frame, 1] * way.y
        farthest = reach if reach > farthest else farthest
    return farthest


def give_way(actor: Actor, dodge: Dodge, facing: np.ndarray, figure: Figure) -> None:
    """Shift and turn the trunk, and keep the head to the front. The feet are placed afterward.

    `facing` is a further turn of the chest, in which the head joins.
    """
    anatomy, neck = actor.anatomy, actor.anatomy.neck[-2:]
    if dodge.shift.any():
        figure.shift(dodge.shift)
    if dodge.yaw.any() or facing.any():
        figure.turn(anatomy.hips or 0, np.outer(HIPS * dodge.yaw, UP))
        for bones, yaw in (
            (anatomy.spine, (1 - HIPS) * dodge.yaw + facing),
            (neck, -HEAD * dodge.yaw),
        ):
            for bone in bones:
                figure.turn(bone, np.outer(yaw / len(bones), UP))
