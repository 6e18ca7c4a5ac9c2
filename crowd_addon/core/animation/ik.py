"""Solves inverse kinematics. A target out of reach is pointed at, and results are always finite."""

import math
from collections.abc import Sequence

import numpy as np

from ..maths.deferred import doubles, kernel, routine
from ..maths.inverses import inverted
from ..maths.rotations import cross, norm, rotated, unit
from ..maths.vectors import Vec, clamped, vec, vec_of
from .forward_kinematics import Bones, Figure, axes_at, forget, head_at, refresh, turn_at

DAMPING = 0.03  # of the chain's length: keeps steps small where the chain is straight
LONGEST_STEP = 0.2  # of the chain's length
RELAXING = 0.3  # the part of the way back to the animated pose that the null space takes each round


def bend_limb(figure: Figure, joints: Sequence[int], hinge: np.ndarray, target: np.ndarray) -> None:
    """Put the head of the third joint on `target`, by two-bone IK.

    `hinge` is in the upper bone's own axes, and turning about it folds the limb. With that
    known, a straight limb still bends the right way.
    """
    upper, lower, end = map(figure.index, joints)
    _bend_limb(figure.bones, upper, lower, end, doubles(hinge), figure.per_frame(target))


@kernel
def _bend_limb(
    bones: Bones, upper: int, lower: int, end: int, hinge: np.ndarray, target: np.ndarray
) -> None:
    bend(bones, upper, lower, end, vec_of(hinge), target)


@routine
def bend(bones: Bones, upper: int, lower: int, end: int, hinge: Vec, target: np.ndarray) -> None:
    """Do what `bend_limb` does, from a kernel. A frame whose target is NaN stays as it is."""
    refresh(bones, end)
    for frame in range(len(target)):
        if math.isnan(target[frame, 0]):
            continue
        top, middle = head_at(bones, upper, frame), head_at(bones, lower, frame)
        axis = axes_at(bones, upper, frame).apply(hinge).unit()
        u, v, reach = middle - top, head_at(bones, end, frame) - middle, vec(target, frame) - top
        # After a turn by t about the axis, u . v is fixed + radius * cos(fold + t).
        fixed = u.dot(axis) * v.dot(axis)
        cosine, sine = u.dot(v) - fixed, u.cross(v).dot(axis)
        radius = math.sqrt(cosine**2 + sine**2)
        if radius > 1e-10:
            needed = (reach.dot(reach) - u.dot(u) - v.dot(v)) / 2 - fixed
            wanted = math.acos(clamped(needed / radius, -0.97, 1.0))
            turn_at(bones, lower, frame, axis * (wanted - math.atan2(sine, cosine)))
    forget(bones, lower)
    refresh(bones, end)
    for frame in range(len(target)):
        if math.isnan(target[frame, 0]):
            continue
        top = head_at(bones, upper, frame)
        turn = (head_at(bones, end, frame) - top).turn_to(vec(target, frame) - top)
        turn_at(bones, upper, frame, turn)
    forget(bones, upper)


def bend_chain(
    figure: Figure,
    joints: Sequence[int],
    target: np.ndarray,
    stiffness: Sequence[float] | None = None,
    rounds: int = 8,
) -> None:
    """Put the head of the last joint on `target`, by Jacobian IK (Yu et al., 2017).

    Each round turns the joints by J⁺ΔX + a(I - J⁺J)Δz. The second term cannot move the tip, and
    leads back toward the animated pose, so the chain bends no more than it must.
    """
    *movable, tip = joints
    frames, count = len(target), len(movable)
    give = np.repeat(1 / np.asarray(stiffness if stiffness is not None else [1.0] * count), 3)
    heads = np.stack([figure.head(bone) for bone in joints], axis=1)
    length = norm(np.diff(heads, axis=1)).sum(axis=1) + 1e-9
    outward = target - heads[:, 0]
    target = heads[:, 0] + unit(outward) * np.minimum(norm(outward), length)[:, None]
    if count > 1:
        # No small turn shortens a straight chain, so it first gets a slight kink.
        span = norm(heads[:, -1] - heads[:, 0])
        kink = np.clip(span / length * 500 - 499, 0, 1) * np.clip(
            1 - norm(outward) / length, 0, 0.1
        )
        figure.turn(movable[count // 2], figure.axes(movable[count // 2])[:, :, 0] * kink[:, None])
    turned = np.zeros((frames, 3 * count))
    for done in range(rounds):
        arms = np.stack([figure.head(tip) - figure.head(bone) for bone in movable], axis=1)
        jacobian = cross(np.eye(3), arms[:, :, None]).reshape(frames, 3 * count, 3).swapaxes(1, 2)
        error = target - figure.head(tip)
        gap = norm(error)
        error = unit(error) * np.minimum(gap, LONGEST_STEP * length)[:, None]
        damping = ((DAMPING * length) ** 2 + 0.5 * np.minimum(gap, LONGEST_STEP * length) * gap)[
            :, None, None
        ] * np.eye(3)
        weighted = (jacobian * give).swapaxes(1, 2)
        inverse = weighted @ inverted(jacobian @ weighted + damping)
        # Damping lets some of this through to the tip, so it waits until that is near, and the
        # last rounds only close the gap.
        back = -RELAXING * turned * np.exp(-gap / (0.02 * length))[:, None] * (done < rounds / 2)
        step = rotated(inverse, error - rotated(jacobian, back)) + back
        turned += step
        for index in reversed(range(count)):
            figure.turn(movable[index], step[:, 3 * index : 3 * index + 3])
