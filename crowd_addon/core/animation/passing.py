"""Keeps a humanoid's trunk within its limits: it leans away, and turns its shoulders."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel, routine
from ..maths.vectors import Vec, Z, put, vec
from .actor import Actor
from .agent_path import Root, Trail
from .awareness import MARGIN, Limits, stride_of
from .forward_kinematics import (
    Bones,
    Figure,
    head_at,
    refresh,
    shift_body,
    yaw_bone,
)
from .girth import Girth
from .limit_samples import EFFORT, Choice, choice_among, choose, spread

YAWS = np.radians(np.linspace(-50, 50, 21))  # of the shoulders, that are tried
_COSINES, _SINES, _YAW_EFFORTS = np.cos(YAWS), np.sin(YAWS), EFFORT * YAWS**2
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
    frames, choice = len(figure.poses), choice_among(trail, YAWS, _YAW_EFFORTS)
    arms = figure.indices(bone for arm in actor.anatomy.arms for bone in arm[:2])
    joints, dodge = np.empty((5, frames, 3)), Dodge(np.zeros(frames), np.empty((frames, 3)))
    _read_joints(figure.bones, arms, trail.root, doubles(free_arms), float(girth.elbow), joints)
    sizes = PRESS - float(girth.sleeve), float(actor.size), stride_of(trail.fps), float(trail.fps)
    room = np.zeros((3, len(choice.chosen))), np.empty((2, frames))
    _dodge(limits, joints, doubles(free), *sizes, choice, *room, dodge)
    return dodge


@kernel
def _read_joints(
    bones: Bones, arms: np.ndarray, root: Root, free: np.ndarray, elbow: float, joints: np.ndarray
) -> None:
    """Fill in each shoulder and elbow from between the shoulders, and that place from the root."""
    for bone in arms:
        refresh(bones, bone)
    for frame in range(joints.shape[1]):
        middle = (head_at(bones, arms[0], frame) + head_at(bones, arms[2], frame)) * 0.5
        put(joints[4], frame, middle - vec(root.position, frame))
        for side in range(2):
            shoulder = head_at(bones, arms[2 * side], frame) - middle
            own = head_at(bones, arms[2 * side + 1], frame) - middle
            put(joints[2 * side], frame, shoulder)
            put(
                joints[2 * side + 1],
                frame,
                own + (shoulder.unit() * elbow - own) * free[side, frame],
            )


@kernel
def _dodge(
    limits: Limits,
    joints: np.ndarray,
    free: np.ndarray,
    slack: float,
    size: float,
    stride: int,
    fps: float,
    choice: Choice,
    pushes: np.ndarray,
    room: np.ndarray,
    dodge: Dodge,
) -> None:
    _add_pushes(limits, joints, slack, pushes)
    for axis in range(3):
        spread(pushes[axis], stride, 0.25 * fps, room[0], room[1])
        for frame in range(len(free)):
            dodge.shift[frame, axis] = room[1, frame]
    for frame in range(len(free)):
        push, most = vec(dodge.shift, frame), MOST_SHIFT * size
        put(dodge.shift, frame, push.unit() * (most * math.tanh(push.norm() / most) * free[frame]))
    if _add_yaw_costs(limits, joints, slack, dodge.shift, size, choice.costs):
        choose(choice)
        spread(choice.chosen, stride, 0.16 * fps, room[0], dodge.yaw)
        for frame in range(len(free)):
            dodge.yaw[frame] *= free[frame]


@routine
def _add_pushes(limits: Limits, joints: np.ndarray, slack: float, pushes: np.ndarray) -> None:
    """Add up, for each sample, the shifts that would bring the joints within each limit."""
    for row in range(len(limits.room)):
        frame, sample, way = limits.frame[row], limits.sample[row], vec(limits.way, row)
        room = limits.room[row] + slack - vec(joints[4], frame).dot(way)
        excess = max(_extent(joints, frame, way) - room, 0.0)
        pushes[0, sample] -= way.x * excess
        pushes[1, sample] -= way.y * excess


@routine
def _add_yaw_costs(
    limits: Limits,
    joints: np.ndarray,
    slack: float,
    shift: np.ndarray,
    size: float,
    costs: np.ndarray,
) -> bool:
    """Add up what each of YAWS costs on each sample. Tell whether a square trunk overlaps."""
    overlaps = False
    for row in range(len(limits.room)):
        frame, way, margin = limits.frame[row], vec(limits.way, row), limits.margin[row]
        room = limits.room[row] + slack - vec(joints[4], frame).dot(way)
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
    anatomy = actor.anatomy
    spine, neck = figure.indices(anatomy.spine), figure.indices(anatomy.neck[-2:])
    hips, chest = figure.index(anatomy.hips or 0), (1 - HIPS) * dodge.yaw + facing
    _give_way(figure.bones, hips, spine, neck, dodge, doubles(chest))


@kernel
def _give_way(
    bones: Bones, hips: int, spine: np.ndarray, neck: np.ndarray, dodge: Dodge, chest: np.ndarray
) -> None:
    shift_body(bones, dodge.shift)
    yaw_bone(bones, hips, dodge.yaw, HIPS)
    for bone in spine:
        yaw_bone(bones, bone, chest, 1 / len(spine))
    for bone in neck:
        yaw_bone(bones, bone, dodge.yaw, -HEAD / len(neck))
