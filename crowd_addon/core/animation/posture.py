"""Leans the trunk into turns and slopes, and holds it at a height where the feet can reach."""

import math
from collections.abc import Sequence

import numpy as np

from ..maths.deferred import doubles, inlined, kernel
from ..maths.rotations import dot
from ..maths.signals import envelop_into, smooth_into
from ..maths.vectors import Vec, Z, clamped, put, slope_of, vec
from .actor import Actor
from .agent_path import Root, Trail
from .foot_locking import FootTargets
from .forward_kinematics import (
    Bones,
    Figure,
    head_at,
    refresh,
    shift_body,
    turn_bone,
)

GRAVITY = 9.81
LEAN, MOST_LEAN = 0.55, np.radians(12)  # of the angle that would balance the acceleration
UPHILL_LEAN = 0.2  # radians for each unit of grade, on two legs
DOWNHILL = 0.35  # of a leg's length for each unit of grade, by which the hips move that way
CLIMBING = 0.08  # likewise, by which they rise, as the lower leg pushes off straight
GRADES = -0.15, 0.3  # past which they move no farther, or the body would tip over
DEEPEST, FOLDED = 0.35, 0.35  # of a leg's length: the drop, and the least from hip to ankle
SWAY_GAIN, TREMOR_GAIN = 0.3, 0.2  # by which the two bands of the arms' motion vary among agents


def vary_arm_swing(actor: Actor, poses: np.ndarray, trail: Trail) -> None:
    """Vary an agent's arm swing by a gain on two frequency bands (Yu et al., 2017)."""
    gains = SWAY_GAIN * trail.trait(3), TREMOR_GAIN * trail.trait(4)
    for upper_arm, *_ in actor.anatomy.arms:
        _vary_swing(poses, int(upper_arm), trail.root, *gains, np.empty((3, len(poses), 4)))


@kernel
def _vary_swing(
    poses: np.ndarray, bone: int, root: Root, sway: float, tremor: float, room: np.ndarray
) -> None:
    turns, steady, slow = room[0], room[1], room[2]
    for frame in range(len(poses)):
        for part in range(4):
            turns[frame, part] = poses[frame, bone, 3 + part]
    smooth_into(turns, 0.45 * root.fps, steady)
    smooth_into(turns, 0.07 * root.fps, slow)
    for frame in range(len(poses)):
        for part in range(4):
            change = sway * (slow[frame, part] - steady[frame, part])
            change += tremor * (turns[frame, part] - slow[frame, part])
            poses[frame, bone, 3 + part] += change * root.move[frame]


def lean(actor: Actor, figure: Figure, trail: Trail) -> None:
    """Lean the body into its acceleration, and up slopes."""
    if (hips := actor.anatomy.hips) is not None:
        room = np.empty((2, len(figure.poses), 3))
        _lean(figure.bones, figure.index(hips), trail.root, len(actor.limbs) == 2, room)


@kernel
def _lean(bones: Bones, hips: int, root: Root, is_upright: bool, room: np.ndarray) -> None:
    turns, pushes = room[0], room[1]
    for frame in range(len(turns)):
        put(turns, frame, slope_of(root.velocity, frame).level() * root.fps)
    smooth_into(turns, 0.15 * root.fps, pushes)
    for frame in range(len(turns)):
        push, left, grade = vec(pushes, frame), vec(root.left, frame), root.grade[frame]
        if not is_upright:  # a long body does not tip forward to speed up
            push = left * push.dot(left)
        turn = (Z.cross(push) * (LEAN / GRAVITY)).at_most(MOST_LEAN) * (1 - root.matched[frame])
        pitch = UPHILL_LEAN * max(grade, 0.0) if is_upright else -math.atan(grade)
        put(turns, frame, turn + left * pitch)
    turn_bone(bones, hips, turns)


def glide(actor: Actor, figure: Figure, trail: Trail) -> None:
    """Carry the body evenly over stairs, and on two legs keep it over the lower foot."""
    leg = actor.limbs[0].length if len(actor.limbs) == 2 else 0.0
    root, carriage = trail.root, trail.carriage
    root = root._replace(position=root.position - carriage.offsets) if carriage else root
    _glide(figure.bones, root, leg, np.empty((len(figure.poses), 3)))


@kernel
def _glide(bones: Bones, root: Root, leg: float, shifts: np.ndarray) -> None:
    smooth_into(root.position, 0.2 * root.fps, shifts)
    for frame in range(len(shifts)):
        grade, even = root.grade[frame], shifts[frame, 2] - root.position[frame, 2]
        # Or the body would crouch to reach the lower foot.
        back = vec(root.ahead, frame) * (DOWNHILL * leg * clamped(grade, GRADES[0], GRADES[1]))
        put(shifts, frame, Z * (even + CLIMBING * leg * clamped(grade, 0.0, 0.6)) - back)
    shift_body(bones, shifts)


def fit_pelvis(actor: Actor, figure: Figure, trail: Trail, feet: Sequence[FootTargets]) -> None:
    """Raise or lower the body so that the legs reach the feet."""
    thighs, frames = figure.indices(limb.leg.joints[0] for limb in actor.limbs), len(figure.poses)
    sizes = np.array([(limb.length, limb.reach) for limb in actor.limbs])
    ankles, supports = doubles([x.ankle for x in feet]), doubles([x.support for x in feet])
    room = np.zeros((4, frames)), np.empty((frames, 3))
    _fit_pelvis(figure.bones, trail.root, thighs, sizes, ankles, supports, *room)


@kernel
def _fit_pelvis(
    bones: Bones,
    root: Root,
    thighs: np.ndarray,
    sizes: np.ndarray,
    ankles: np.ndarray,
    supports: np.ndarray,
    room: np.ndarray,
    shifts: np.ndarray,
) -> None:
    lift, drop, quick = room[0], room[1], room[2]
    for leg in range(len(thighs)):  # a short leg cannot fold enough for a high step
        refresh(bones, thighs[leg])
        for frame in range(len(lift)):
            down = head_at(bones, thighs[leg], frame) - vec(ankles[leg], frame)
            lift[frame] = max(lift[frame], _slack(FOLDED * sizes[leg, 0], down))
    envelop_into(lift, 0.2 * root.fps, room[3], lift)
    for leg in range(len(thighs)):
        for frame in range(len(lift)):
            down = head_at(bones, thighs[leg], frame) - vec(ankles[leg], frame)
            needed, most = lift[frame] - _slack(sizes[leg, 1], down), DEEPEST * sizes[leg, 0]
            needed = clamped(needed, 0.0, most + lift[frame])
            drop[frame] = max(drop[frame], needed * supports[leg, frame])
    # On stairs the need comes and goes with every tread, and the body stays down between them.
    envelop_into(drop, 0.12 * root.fps, room[3], quick)
    envelop_into(drop, 0.3 * root.fps, room[3], drop)
    for frame in range(len(lift)):
        steep = min(abs(root.grade[frame]) / 0.4, 1.0)
        put(shifts, frame, Z * (lift[frame] - quick[frame] - (drop[frame] - quick[frame]) * steep))
    shift_body(bones, shifts)


@inlined
def _slack(span: float, down: Vec) -> float:
    """Return how far a hip must rise from `down` over its ankle, to have `span` between them."""
    return math.sqrt(max(span**2 - down.x**2 - down.y**2, 0.0)) - down.z


def hanging(span: float | np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return how far a hip is above its ankle with `span` between them.

    `down` says how far aside.
    """
    return np.sqrt(np.maximum(span**2 - dot(down[:, :2], down[:, :2]), 0))
