"""Finds where each foot must be, and bends its leg to put it there.

What it takes to hold a planted foot, on top of the clip, is eased from one footprint to the next
during the swing.
"""

import math
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel, routine
from ..maths.inverses import inverted
from ..maths.rotations import matrix_of, norm, quaternion_of, turn_of_matrix
from ..maths.signals import ease
from ..maths.vectors import Z, mat, put, vec, vec_of
from .actor import Actor, Limb
from .agent_path import Trail
from .cadence import Cadence
from .footprints import Ground
from .forward_kinematics import (
    Binding,
    Bones,
    Figure,
    axes_at,
    forget,
    head_at,
    refresh,
    refresh_skin,
    skin_at,
    turn_at,
)
from .ik import bend, bend_chain
from .stances import held_foot
from .swings import HIGH_CLEARANCE, swung_foot

UP = np.array([0.0, 0, 1])
KNEE_FOLLOWS = 0.7  # of the foot's twist
PLANTED = 0.999  # the support past which a foot is down


class FootTargets(NamedTuple):
    """Holds where one foot must be in each frame, and how far it bears weight."""

    ankle: np.ndarray  # (frames, 3)
    turn: np.ndarray  # (frames, 3) from the foot's animated orientation
    support: np.ndarray  # (frames,) 1 while planted, fading to 0 early in the swing


def foot_targets_of(
    actor: Actor, index: int, figure: Figure, trail: Trail, cadence: Cadence, ground: Ground
) -> FootTargets:
    """Return where a leg's foot must be to stay on its footprints, and to clear the ground."""
    limb, planted = actor.limbs[index], cadence.contact[index] >= 0
    frames, foot, pivot = len(planted), limb.leg.joints[-1], doubles(cadence.pivot[index])
    if not planted.any():
        return FootTargets(figure.head(foot), np.zeros((frames, 3)), np.zeros(frames))
    ankle, sole, yaw = (
        np.empty((frames, 3)),
        np.empty((frames, limb.sole.points, 3)),
        np.empty(frames),
    )
    _read_foot(figure.bones, limb.sole, figure.index(foot), limb.side, ankle, sole, yaw)
    carried = trail.carriage.offsets if trail.carriage else 0.0
    (trail, ground), ankle = trail.on_foot(ground), ankle - carried
    change = held_foot(actor, limb, trail, ground, planted, (ankle, sole, yaw - pivot), pivot)
    ankle, turn, support = swung_foot(
        actor, trail, ground, planted, cadence.stepping, (ankle, sole), change
    )
    return FootTargets(ankle + carried, turn, support)


@kernel
def _read_foot(
    bones: Bones,
    binding: Binding,
    foot: int,
    side: np.ndarray,
    ankle: np.ndarray,
    sole: np.ndarray,
    yaw: np.ndarray,
) -> None:
    """Fill in the ankle, the sole as seen from there, and the foot's yaw without jumps."""
    refresh(bones, foot)
    refresh_skin(bones, binding)
    for frame in range(len(yaw)):
        skin_at(bones, binding, frame, head_at(bones, foot, frame), sole[frame])
        put(ankle, frame, head_at(bones, foot, frame))
        left = axes_at(bones, foot, frame).apply(vec_of(side))
        yaw[frame] = math.atan2(-left.x, left.y)
        if frame:
            yaw[frame] -= math.tau * math.floor((yaw[frame] - yaw[frame - 1]) / math.tau + 0.5)


def place_foot(figure: Figure, limb: Limb, foot: FootTargets, animated: np.ndarray) -> None:
    """Bend a leg to put its foot on its targets."""
    joints, turn = figure.indices(limb.leg.joints), figure.per_frame(foot.turn)
    ankle, shape = figure.per_frame(foot.ankle), (len(turn), 3, 3)
    animated = doubles(animated if animated.shape == shape else np.broadcast_to(animated, shape))
    targets = FootTargets(ankle, turn, np.empty(0))
    # A knee that locks and unlocks pops, so a swinging leg stops short of straight.
    reach, near = 1.001 * limb.reach, np.empty((len(turn), 3))
    _place_foot(figure.bones, joints, doubles(limb.hinge), reach, targets, animated, near)
    if len(joints) != 3:
        bend_chain(figure, limb.leg.joints, near)
        _level_foot(figure.bones, int(joints[-1]), turn, animated)


@kernel
def _place_foot(
    bones: Bones,
    joints: np.ndarray,
    hinge: np.ndarray,
    reach: float,
    foot: FootTargets,
    animated: np.ndarray,
    near: np.ndarray,
) -> None:
    """Aim the thigh, and fill in the ankle's targets within reach. Finish a leg of three joints."""
    refresh(bones, joints[0])
    for frame in range(len(near)):
        hip = head_at(bones, joints[0], frame)
        turn_at(bones, joints[0], frame, Z * (KNEE_FOLLOWS * foot.turn[frame, 2]))
        put(near, frame, hip + (vec(foot.ankle, frame) - hip).at_most(reach))
    forget(bones, joints[0])
    if len(joints) == 3:
        bend(bones, joints[0], joints[1], joints[2], vec_of(hinge), near)
        _turn_foot(bones, joints[2], foot.turn, animated)


@kernel
def _level_foot(bones: Bones, foot: int, turn: np.ndarray, animated: np.ndarray) -> None:
    _turn_foot(bones, foot, turn, animated)


@routine
def _turn_foot(bones: Bones, foot: int, turn: np.ndarray, animated: np.ndarray) -> None:
    refresh(bones, foot)
    for frame in range(len(turn)):
        wanted = vec(turn, frame).quaternion().matrix() * mat(animated[frame])
        turn_at(bones, foot, frame, (wanted * axes_at(bones, foot, frame).inverse()).turn())
    forget(bones, foot)


def loosened(
    foot: FootTargets, axes: np.ndarray, gait: Figure, acted: Figure, limb: Limb, share: np.ndarray
) -> tuple[FootTargets, np.ndarray]:
    """Blend a foot's targets and `axes`, by `share`, toward those of a clip that moves feet."""
    bone, part = limb.leg.joints[-1], share[:, None]
    way = acted.head(bone) - foot.ankle
    way[:, 2] = acted.head(bone)[:, 2] - gait.head(bone)[:, 2]  # over the same ground
    step = np.minimum(0.4 * norm(way[:, :2]), HIGH_CLEARANCE * limb.length) * np.sin(np.pi * share)
    ankle = foot.ankle + way * ease(1.5 * part - 0.25) + np.outer(step, UP)
    back = turn_of_matrix(axes @ inverted(acted.axes(bone))) * (1 - part)
    turned = matrix_of(quaternion_of(back)) @ acted.axes(bone)
    return FootTargets(ankle, foot.turn * (1 - part), foot.support * (1 - share)), turned
