"""Puts a humanoid's hand at a point by two-bone IK, and blends that over its clips."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel, routine
from ..maths.rotations import rotated
from ..maths.vectors import Quat, Vec, put, vec, vec_of
from .actor import Actor
from .forward_kinematics import (
    Bones,
    Figure,
    axes_at,
    forget,
    head_at,
    refresh,
    rotation_at,
    set_rotation_at,
    turn_at,
)
from .ik import bend
from .layers import Layer

SOFT, STRAIGHT = 0.96, 0.998  # of an arm's length: between these it slows, or the elbow would snap
LEAST_WEIGHT = 1e-4  # of a pose that is mixed in


def moved_by(layers: Sequence[Layer], arm: Sequence[int]) -> np.ndarray:
    """Return (frames,) how far layers that move only some bones have an arm, from 0 to 1."""
    free = np.ones(len(layers[0].loops))
    for layer in layers:
        if layer.bones is not None and not set(arm).isdisjoint(layer.bones):
            free *= 1 - layer.influence * layer.shows
    return 1 - free


def middle_of(figure: Figure, arm: Sequence[int], hand: np.ndarray) -> np.ndarray:
    """Return (frames, 3) the middle of a hand, which `hand` has in the bone's own axes."""
    return figure.head(arm[-1]) + rotated(figure.axes(arm[-1]), hand)


def blend_arm(
    figure: Figure,
    arm: Sequence[int],
    placement: np.ndarray,
    weight: np.ndarray,
    pose: Callable[[Figure, np.ndarray], None],
) -> None:
    """Let `pose` change an arm in the frames that have weight, and mix its joints in by that."""
    if len(at := np.flatnonzero(weight > LEAST_WEIGHT)):
        pose(part := Figure(figure.skeleton, figure.poses[at], placement[at]), at)
        for bone in arm:
            _mix_in(figure.bones, figure.index(bone), part.poses, at, doubles(weight))


@kernel
def _mix_in(bones: Bones, bone: int, poses: np.ndarray, at: np.ndarray, weight: np.ndarray) -> None:
    """Move a bone's rotation toward the one in `poses`, which has a row for each of `at`."""
    for row in range(len(at)):
        old, new = rotation_at(bones.poses, bone, at[row]), rotation_at(poses, bone, row)
        set_rotation_at(bones.poses, bone, at[row], mixed(old, new, weight[at[row]]))
    forget(bones, bone)


@inlined
def mixed(old: Quat, new: Quat, share: float) -> Quat:
    """Return a rotation that is a share of the way from one to another, the shorter way round."""
    old, new = old.unit(), new.unit()
    a, b = 1 - share, -share if old.dot(new) < 0 else share
    return Quat(
        a * old.w + b * new.w, a * old.x + b * new.x, a * old.y + b * new.y, a * old.z + b * new.z
    )


def place_hand(
    actor: Actor, figure: Figure, side: int, hand: np.ndarray, goal: np.ndarray, pole: np.ndarray
) -> None:
    """Put the middle of a hand on `goal` with a straight wrist, and the elbow toward `pole`."""
    goal, pole, room = figure.per_frame(goal), figure.per_frame(pole), np.empty((3, len(goal), 3))
    _place_hand(figure.bones, arm_of(actor, figure, side, hand), goal, pole, room)


class Arm(NamedTuple):
    """Describes an arm, for kernels."""

    upper: int
    lower: int
    end: int
    hand: np.ndarray  # (3,) its middle, in the last bone's own axes
    hinge: np.ndarray  # (3,) the elbow's axis, in the first bone's


def arm_of(actor: Actor, figure: Figure, side: int, hand: np.ndarray) -> Arm:
    upper, lower, end = (figure.index(actor.anatomy.arms[side][joint]) for joint in (0, 1, -1))
    return Arm(upper, lower, end, doubles(hand), doubles(actor.arm_axes(side)[0]))


@kernel
def _place_hand(
    bones: Bones, arm: Arm, goal: np.ndarray, pole: np.ndarray, room: np.ndarray
) -> None:
    reach(bones, arm, goal, pole, room)


@routine
def reach(bones: Bones, arm: Arm, goal: np.ndarray, pole: np.ndarray, room: np.ndarray) -> None:
    """Do what `place_hand` does, from a kernel. A frame whose goal is NaN stays as it is."""
    upper, lower, end, hand, hinge = arm
    wrists, pointing, hinges = room[0], room[1], room[2]
    refresh(bones, end)
    for frame in range(len(goal)):
        if math.isnan(goal[frame, 0]):
            wrists[frame, 0] = math.nan
            continue
        shoulder, elbow = head_at(bones, upper, frame), head_at(bones, lower, frame)
        top, forearm = (elbow - shoulder).norm(), (head_at(bones, end, frame) - elbow).norm()
        bottom, way = forearm + vec_of(hand).norm(), vec(goal, frame) - shoulder
        axis, span = way.unit(), _softened(way.norm() / (top + bottom)) * (top + bottom)
        along = (top**2 - bottom**2 + span**2) / (2 * span)
        aside = (vec(pole, frame) - axis * vec(pole, frame).dot(axis)).unit()
        elbow = axis * along + aside * math.sqrt(max(top**2 - along**2, 0.0))
        put(pointing, frame, (axis * span - elbow).unit())
        put(wrists, frame, shoulder + elbow + vec(pointing, frame) * forearm)
        put(hinges, frame, aside.cross(axis))
    bend(bones, upper, lower, end, vec_of(hinge), wrists)
    refresh(bones, upper)
    # The hinge, unlike the elbow's place, is well defined on an arm that is nearly straight.
    for frame in range(len(goal)):
        if math.isnan(goal[frame, 0]):
            continue
        axis = (vec(wrists, frame) - head_at(bones, upper, frame)).unit()
        own = axes_at(bones, upper, frame).apply(vec_of(hinge))
        turn_at(bones, upper, frame, axis * _angle_about(axis, own, vec(hinges, frame)))
    forget(bones, upper)
    refresh(bones, end)
    for frame in range(len(goal)):
        if math.isnan(goal[frame, 0]):
            continue
        own = axes_at(bones, end, frame).apply(vec_of(hand))
        turn_at(bones, end, frame, own.turn_to(vec(pointing, frame)))
    forget(bones, end)


@inlined
def _softened(span: float) -> float:
    """Return the share of its length that an arm reaches, when this share is asked of it."""
    if span > SOFT:
        return SOFT + (STRAIGHT - SOFT) * math.tanh((span - SOFT) / (STRAIGHT - SOFT))
    return max(span, 0.4)


def roll(
    figure: Figure, bones: Sequence[int], axis: np.ndarray, start: np.ndarray, end: np.ndarray
) -> None:
    """Turn bones about an axis, in equal shares, to bring one direction round to another."""
    turns = np.empty((len(figure.poses), 3))
    _turns_about(figure.per_frame(axis), figure.per_frame(start), figure.per_frame(end), turns)
    for bone in bones:
        figure.turn(bone, turns / len(bones))


@kernel
def _turns_about(axes: np.ndarray, start: np.ndarray, end: np.ndarray, turns: np.ndarray) -> None:
    for row in range(len(turns)):
        put(
            turns,
            row,
            vec(axes, row) * _angle_about(vec(axes, row), vec(start, row), vec(end, row)),
        )


@inlined
def _angle_about(axis: Vec, start: Vec, end: Vec) -> float:
    return math.atan2(start.cross(end).dot(axis), start.dot(end) - start.dot(axis) * end.dot(axis))
