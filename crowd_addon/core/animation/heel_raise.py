"""Raises the heel of a trailing foot, as people do to make a step longer."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel, routine
from ..maths.signals import smooth_into
from ..maths.vectors import ZERO, Vec, clamped, mat, put, smoothstep, vec, vec_of
from .actor import Limb
from .agent_path import Root, Trail
from .foot_locking import PLANTED, FootTargets
from .forward_kinematics import (
    Binding,
    Bones,
    Figure,
    axes_at,
    head_at,
    refresh,
    refresh_skin,
    skin_at,
)
from .stances import TOUCH, lowest_along

MOST_TIPTOE = math.radians(24)  # by which a heel is raised beyond the clip's
# The knee opens first: by this share of its bend, and by this share of the leg's length at most.
STRAIGHTENING, MOST_STRAIGHTENING = 0.7, 0.03
SINKING = 0.15  # s of the swing in which the foot returns to the clip's tilt


class _Foot(NamedTuple):
    """Holds what the kernels need of one foot."""

    bone: int
    binding: Binding
    side: np.ndarray  # as in a Limb
    animated: np.ndarray  # (frames, 3, 3) its axes in the clips
    ankle: np.ndarray  # (frames, 3) and the turn, as in FootTargets
    turn: np.ndarray
    sole: np.ndarray  # (points, 3) room for one frame's


def with_heel_raised(
    limb: Limb, figure: Figure, trail: Trail, foot: FootTargets, animated: np.ndarray
) -> FootTargets:
    """Raise the heel of a foot that trails out of reach, so that the hips need not drop for it.

    `animated` has the foot's axes in the clips.
    """
    thigh, bone = figure.index(limb.leg.joints[0]), figure.index(limb.leg.joints[-1])
    ankle, turn = np.empty((2, len(figure.poses), 3))
    sole, angles = np.empty((limb.sole.points, 3)), np.zeros((2, len(ankle)))
    own = _Foot(bone, limb.sole, limb.side, doubles(animated), ankle, turn, sole)
    given = FootTargets(
        figure.per_frame(foot.ankle), figure.per_frame(foot.turn), doubles(foot.support)
    )
    _tiptoe_where_needed(
        figure.bones, thigh, own, given, trail.root, limb.length, limb.reach, angles
    )
    return FootTargets(ankle, turn, foot.support)


@kernel
def _tiptoe_where_needed(
    bones: Bones,
    thigh: int,
    foot: _Foot,
    given: FootTargets,
    root: Root,
    length: float,
    reach: float,
    angles: np.ndarray,
) -> None:
    angle, lifted = angles[0], 0
    for frame in range(len(angle)):
        put(foot.ankle, frame, vec(given.ankle, frame))
        put(foot.turn, frame, vec(given.turn, frame))
    _find_angles(bones, foot, thigh, root.ahead, given.support, length, reach, angle)
    for frame in range(len(angle)):
        lifted = frame if given.support[frame] > PLANTED else lifted
        angle[frame] = angle[lifted] * (1 - smoothstep((frame - lifted) / (SINKING * root.fps)))
    smooth_into(angle, 0.03 * root.fps, angles[1])
    _raise_heel(bones, foot, angles[1])


@routine
def _find_angles(
    bones: Bones,
    foot: _Foot,
    thigh: int,
    ahead: np.ndarray,
    support: np.ndarray,
    length: float,
    reach: float,
    angle: np.ndarray,
) -> None:
    """Fill in how far a planted heel must rise for the leg to reach it."""
    refresh(bones, foot.bone)
    refresh_skin(bones, foot.binding)
    for frame in range(len(angle)):
        to_hip = head_at(bones, thigh, frame) - vec(foot.ankle, frame)
        span = (head_at(bones, thigh, frame) - head_at(bones, foot.bone, frame)).norm()
        span += clamped(STRAIGHTENING * (reach - span), 0.0, MOST_STRAIGHTENING * length)
        behind = smoothstep(to_hip.dot(vec(ahead, frame)) / (0.12 * length) - 0.5)
        short = (to_hip.norm() - span) * behind
        if support[frame] > PLANTED and short > 0:
            _, side, tip = _tiptoe(bones, foot, frame)
            gain = max(tip.cross(side).dot(to_hip.unit()), 0.1 * length)  # m a radian
            angle[frame] = min(short / gain, MOST_TIPTOE)


@routine
def _raise_heel(bones: Bones, foot: _Foot, angle: np.ndarray) -> None:
    """Turn the foot's targets about the tip of its sole, which stays on the ground."""
    for frame in range(len(angle)):
        if angle[frame] != 0:
            normal, side, tip = _tiptoe(bones, foot, frame)
            extra = (side * angle[frame]).quaternion()
            move, tilted = tip - extra.matrix().apply(tip), extra.conjugate().matrix().apply(normal)
            rise = lowest_along(foot.sole, normal) - lowest_along(foot.sole, tilted)
            move = move + normal * (rise - move.dot(normal))
            put(foot.ankle, frame, vec(foot.ankle, frame) + move)
            put(foot.turn, frame, (extra * vec(foot.turn, frame).quaternion()).turn())


@routine
def _tiptoe(bones: Bones, foot: _Foot, frame: int) -> tuple[Vec, Vec, Vec]:
    """Return the ground's normal, the axis that a heel rises about, and the point that stays.

    It fills in the sole as it lies on its targets, from the ankle.
    """
    turned, sole = vec(foot.turn, frame).quaternion().matrix(), foot.sole
    normal, wanted = turned.z, turned * mat(foot.animated[frame])
    laid = wanted * axes_at(bones, foot.bone, frame).inverse()
    skin_at(bones, foot.binding, frame, head_at(bones, foot.bone, frame), sole)
    for point in range(len(sole)):
        put(sole, point, laid.apply(vec(sole, point)))
    side = wanted.apply(vec_of(foot.side))
    side = (side - normal * side.dot(normal)).unit()
    halfway = (side * (-MOST_TIPTOE / 2)).quaternion().matrix().apply(normal)
    lowest, total, tip = lowest_along(sole, halfway), 0.0, ZERO
    for point in range(len(sole)):
        weight = math.exp((lowest - vec(sole, point).dot(halfway)) / TOUCH)
        total, tip = total + weight, tip + vec(sole, point) * weight
    return normal, side, tip * (1 / total)
