"""Tucks a humanoid's arm in where its swing would cross a limit."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel, routine
from ..maths.signals import envelop_into
from ..maths.vectors import Z, clamped, put, vec, vec_of
from .actor import Actor
from .agent_path import Root, Trail
from .arm_placing import LEAST_WEIGHT, Arm, arm_of, mixed, reach
from .awareness import Limits, stride_of
from .forward_kinematics import (
    Bones,
    Figure,
    axes_at,
    forget,
    head_at,
    refresh,
    rotation_at,
    set_rotation_at,
)
from .girth import Girth
from .limit_samples import EFFORT, Choice, choice_among, choose, spread

PLACES = np.radians(np.linspace(-40, 60, 11))  # of a hand on the hips, from the side to the front
_PLACE_EFFORTS = EFFORT * np.where(PLACES < 0, 2, 0.5) * PLACES**2
HAND = 0.6  # of the upper arm's radius: the room that a hand takes round its middle
HANGING, RAISED = 0.975, 0.86  # of an arm's length, with the hand at the side and in front


def tuck_arm(
    actor: Actor,
    figure: Figure,
    trail: Trail,
    girth: Girth,
    limits: Limits,
    side: int,
    free: np.ndarray,
) -> None:
    """Lay a hand against the hips, where there is most room, as far as its swing needs that."""
    frames, anatomy, thickness = len(figure.poses), actor.anatomy, HAND * float(girth.sleeve)
    left, right = (figure.index(leg.joints[0]) for leg in anatomy.legs[:2])
    body = _Body(
        figure.index(anatomy.arms[1 - side][0]),
        *((right, left) if side else (left, right)),
        1.0 - 2 * side,
        *map(float, (actor.size, girth.arm, girth.sleeve, girth.elbow - girth.shoulder[1])),
        *(girth.hips + thickness).tolist(),
    )
    arm, choice = (
        arm_of(actor, figure, side, girth.hands[side]),
        choice_among(trail, PLACES, _PLACE_EFFORTS),
    )
    rows = np.empty(len(limits.room)), np.empty((2, len(PLACES))), np.empty((2, frames))
    room = _Room(*rows, np.empty((7, frames, 3)), np.empty((frames, 3, 10)))
    _tuck(
        figure.bones,
        arm,
        body,
        trail.root,
        limits,
        stride_of(trail.fps),
        doubles(free),
        choice,
        room,
    )


class _Body(NamedTuple):
    """Holds what tucking one arm needs of the rest of the body. Lengths are meters."""

    other_arm: int
    thigh: int  # on the arm's side
    other_thigh: int
    sign: float  # 1 for the left arm, and -1 for the right
    size: float
    arm: float
    sleeve: float
    splay: float  # by which a pressed elbow is farther out than its shoulder
    front: float  # from between the hip joints to a hand that lies on the hips
    width: float
    back: float


class _Room(NamedTuple):
    """Holds the arrays that the kernel works in."""

    excess: np.ndarray  # (limits,) by which the arm's swing crosses each
    places: np.ndarray  # (2, PLACES) out and ahead
    numbers: np.ndarray  # (2, frames)
    vectors: np.ndarray  # (7, frames, 3)
    before: np.ndarray  # (frames, 3, 10) the poses of the arm's bones


@kernel
def _tuck(
    bones: Bones,
    arm: Arm,
    body: _Body,
    root: Root,
    limits: Limits,
    stride: int,
    free: np.ndarray,
    choice: Choice,
    room: _Room,
) -> None:
    middles, outward, goals, poles = (
        room.vectors[3],
        room.vectors[4],
        room.vectors[5],
        room.vectors[6],
    )
    for bone in (arm.end, body.other_arm, body.thigh, body.other_thigh):
        refresh(bones, bone)
    for frame in range(len(free)):
        hand = axes_at(bones, arm.end, frame).apply(vec_of(arm.hand))
        put(middles, frame, head_at(bones, arm.end, frame) + hand)
    if not _find_excess(bones, arm, body, root, limits, middles, room.excess):
        return
    for frame in range(len(free)):
        own, other = head_at(bones, body.thigh, frame), head_at(bones, body.other_thigh, frame)
        put(outward, frame, (own - other).level().unit())
        put(goals, frame, (own + other) * 0.5)
    _add_place_costs(body, root, limits, goals, outward, room.places, choice.costs)
    choose(choice)
    angles = weights = room.numbers[1]
    spread(choice.chosen, stride, 0.2 * root.fps, room.numbers[0], angles)
    _aim(bones, arm, body, angles, outward, goals, poles)

    need = choice.chosen
    _find_need(limits, room.excess, middles, goals, 0.03 * body.size, need)
    # Long enough to span a stride, so that the arm swings less and does not flap.
    envelop_into(need, 0.45 * root.fps / stride, room.numbers[0], need)
    spread(need, stride, 0.06 * root.fps, room.numbers[0], weights)
    for frame in range(len(free)):
        weights[frame] = clamped(weights[frame], 0.0, 1.0) * free[frame] * (1 - root.run[frame])
        goals[frame, 0] = goals[frame, 0] if weights[frame] > LEAST_WEIGHT else math.nan
    _reach_partly(bones, arm, goals, poles, weights, room)


@routine
def _find_excess(
    bones: Bones,
    arm: Arm,
    body: _Body,
    root: Root,
    limits: Limits,
    middles: np.ndarray,
    excess: np.ndarray,
) -> bool:
    """Fill in how far an arm reaches past each limit, and tell whether it ever does."""
    crosses = False
    for row in range(len(excess)):
        frame, way = limits.frame[row], vec(limits.way, row)
        wrist = head_at(bones, arm.end, frame).dot(way)
        hand = max(wrist, 2 * vec(middles, frame).dot(way) - wrist) + HAND * body.sleeve
        farthest = max(hand, head_at(bones, arm.lower, frame).dot(way) + body.sleeve)
        excess[row] = farthest - _edge(root, limits, row)
        crosses |= excess[row] > 0
    return crosses


@inlined
def _edge(root: Root, limits: Limits, row: int) -> float:
    """Return how far an arm may go along a limit's way, from the world's origin."""
    along = vec(root.position, limits.frame[row]).dot(vec(limits.way, row))
    return along + limits.room[row] - limits.margin[row] / 2


@inlined
def _on_hips(body: _Body, angle: float) -> tuple[float, float]:
    """Return how far out and ahead a hand lies. Hips are squarer than an ellipse."""
    cosine, sine = math.cos(angle), math.sin(angle)
    swell = 1 + 0.4 * (sine * cosine) ** 2
    depth = body.front + HAND * body.sleeve if angle > 0 else body.back
    return body.width * cosine * swell, depth * sine * swell


@routine
def _add_place_costs(
    body: _Body,
    root: Root,
    limits: Limits,
    pelvis: np.ndarray,
    outward: np.ndarray,
    places: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Add up what each of PLACES costs on each sample."""
    for place in range(len(PLACES)):
        places[0, place], places[1, place] = _on_hips(body, PLACES[place])
    for row in range(len(limits.room)):
        frame, way = limits.frame[row], vec(limits.way, row)
        room = _edge(root, limits, row) - HAND * body.sleeve - vec(pelvis, frame).dot(way)
        aside, ahead = (
            vec(outward, frame).dot(way),
            body.sign * vec(outward, frame).cross(Z).dot(way),
        )
        for place in range(len(PLACES)):
            overlap = max(aside * places[0, place] + ahead * places[1, place] - room, 0.0)
            costs[limits.sample[row], place] += (overlap / body.size) ** 2


@routine
def _aim(
    bones: Bones,
    arm: Arm,
    body: _Body,
    angles: np.ndarray,
    outward: np.ndarray,
    goals: np.ndarray,
    poles: np.ndarray,
) -> None:
    """Move `goals` from between the hips to the hand's place on them, and fill in the poles."""
    for frame in range(len(angles)):
        shoulder, (out, forward) = head_at(bones, arm.upper, frame), _on_hips(body, angles[frame])
        ahead = vec(outward, frame).cross(Z) * body.sign
        way = (vec(goals, frame) + vec(outward, frame) * out + ahead * forward - shoulder).level()
        # A hand in front is raised, out of the way of the thigh.
        length = body.arm * (
            HANGING + (RAISED - HANGING) * max(angles[frame] / PLACES[-1], 0.0) ** 2
        )
        drop = math.sqrt(max(length**2 - way.dot(way), 0.1 * length**2))
        put(goals, frame, shoulder + way - Z * drop)
        chest = (shoulder - head_at(bones, body.other_arm, frame)).level().unit()
        put(poles, frame, chest * body.splay - (ahead * 0.13 + Z * 0.45) * body.arm)


@routine
def _find_need(
    limits: Limits,
    excess: np.ndarray,
    middles: np.ndarray,
    goals: np.ndarray,
    least: float,
    need: np.ndarray,
) -> None:
    """Fill in, by sample, the share of the way from its swing to the hips that a hand must go."""
    for sample in range(len(need)):
        need[sample] = 0.0
    for row in range(len(excess)):
        frame, sample = limits.frame[row], limits.sample[row]
        gain = max((vec(middles, frame) - vec(goals, frame)).dot(vec(limits.way, row)), least)
        need[sample] = max(need[sample], clamped(excess[row] / gain, 0.0, 1.0))


@routine
def _reach_partly(
    bones: Bones, arm: Arm, goals: np.ndarray, poles: np.ndarray, weights: np.ndarray, room: _Room
) -> None:
    """Put the hand on its goals, and then mix the arm's joints back by what the weights lack."""
    joints = arm.upper, arm.lower, arm.end
    for frame in range(len(weights)):
        for joint in range(3):
            set_rotation_at(
                room.before, joint, frame, rotation_at(bones.poses, joints[joint], frame)
            )
    reach(bones, arm, goals, poles, room.vectors)
    for frame in range(len(weights)):
        for joint in range(3 if weights[frame] > LEAST_WEIGHT else 0):
            old, new = (
                rotation_at(room.before, joint, frame),
                rotation_at(bones.poses, joints[joint], frame),
            )
            set_rotation_at(bones.poses, joints[joint], frame, mixed(old, new, weights[frame]))
    forget(bones, arm.upper)
