"""Finds poses that no one who stands, walks or runs would take."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..maths.deferred import kernel, routine
from ..maths.rotations import norm
from ..maths.vectors import Vec, Z, clamped, put, vec
from .forward_kinematics import (
    Bones,
    Figure,
    head_at,
    refresh,
)
from .skeleton import Anatomy, Skeleton

# Degrees. A sprinter or a very old person leans ahead by less, and nobody leans back as far.
STOOP, TILT = 50.0, 28.0
BACKWARD_KNEE, BACKWARD_ELBOW = 20.0, 35.0
STRAY = 0.6  # of a leg's length, from the root to the hips over the ground


class Fault(NamedTuple):
    """Describes an implausible pose."""

    excess: float  # of its limit, so over 1
    sample: int
    detail: str


def worst_fault(skeleton: Skeleton, anatomy: Anatomy, poses: np.ndarray) -> Fault | None:
    """Return the worst in poses that stand on the origin. Only a body with legs is judged."""
    if not (anatomy.legs and len(poses)):
        return None
    faults = [
        Fault(worst / limit, int(values.argmax()), text.format(worst))
        for values, limit, text in _measures(Figure(skeleton, poses), anatomy)
        if (worst := float(values.max())) > limit
    ]
    return max(faults, default=None)


def _measures(figure: Figure, anatomy: Anatomy) -> Iterator[tuple[np.ndarray, float, str]]:
    """Yield each measure by sample, with its limit and the words for it."""
    legs = [leg.joints for leg in anatomy.legs]
    is_humanoid = len(legs) == len(anatomy.arms) == 2
    limbs = [*legs, *anatomy.arms] if is_humanoid else legs
    joints = figure.indices(
        limb[joint] for limb in limbs for joint in (0, min(1, len(limb) - 1), -1)
    )
    # The rest pose goes along as a last sample.
    places, chain = np.empty((len(figure.poses) + 1, len(limbs), 3, 3)), figure.indices(legs[0])
    places[-1].flat = (figure.skeleton.stance @ figure.skeleton.rest[joints])[:, :3, 3]
    length = _read_joints(figure.bones, joints, chain, places)
    hips = places[:-1, : len(legs), 0]
    reach = float(norm(hips[:, 0] - hips[:, -1]).mean()) / 2 if len(legs) > 2 else 0.0
    stray = norm(hips[..., :2].sum(axis=1)) / len(legs)
    yield stray, STRAY * length + reach, "hips are {:.2f} m from the root"
    if not is_humanoid:
        return
    _measure_angles(places, angles := np.empty((6, len(places))))
    (pitch, bank, *folds), resting = angles[:, :-1], angles[2:, -1]
    yield pitch, STOOP, "trunk leans {:.0f}° ahead"
    yield -pitch, TILT, "trunk leans {:.0f}° back"
    yield bank, TILT, "trunk leans {:.0f}° aside"
    for side, name in enumerate(("left", "right")):
        # The legs of a bird or a satyr are built the other way round.
        if len(legs[side]) == 3 and resting[side] > -BACKWARD_KNEE / 2:
            yield -folds[side], BACKWARD_KNEE, f"{name} knee bends {{:.0f}}° the wrong way"
        yield folds[2 + side], BACKWARD_ELBOW, f"{name} elbow bends {{:.0f}}° the wrong way"


@kernel
def _read_joints(bones: Bones, joints: np.ndarray, leg: np.ndarray, places: np.ndarray) -> float:
    """Fill in the places of three joints of each limb, and return a leg's mean length."""
    frames, length = len(bones.poses), 0.0
    for at in range(len(joints)):
        refresh(bones, joints[at])
        for frame in range(frames):
            put(places[frame, at // 3], at % 3, head_at(bones, joints[at], frame))
    for at in range(1, len(leg)):
        for frame in range(frames):
            length += (head_at(bones, leg[at], frame) - head_at(bones, leg[at - 1], frame)).norm()
    return length / frames


@kernel
def _measure_angles(places: np.ndarray, angles: np.ndarray) -> None:
    """Fill in the degrees of the trunk's pitch and bank, and of the fold of both legs and arms.

    `places` is (samples, limbs, joints, 3).
    """
    for sample in range(len(places)):
        limbs = places[sample]
        left = (vec(limbs[0], 0) - vec(limbs[1], 0)).level().unit()
        trunk = (vec(limbs[2], 0) + vec(limbs[3], 0) - vec(limbs[0], 0) - vec(limbs[1], 0)).unit()
        angles[0, sample] = math.degrees(math.atan2(trunk.dot(left.cross(Z)), trunk.z))
        angles[1, sample] = math.degrees(math.asin(min(abs(trunk.dot(left)), 1.0)))
        for limb in range(4):
            # A raised arm may be turned so that its elbow folds any way.
            counts = limb < 2 or (vec(limbs[limb], 0) - vec(limbs[limb], 1)).unit().z > 0.7
            angles[2 + limb, sample] = _fold(limbs[limb], left) * counts


@routine
def _fold(joints: np.ndarray, left: Vec) -> float:
    """Return the degrees by which a limb's lower half points farther back than its upper."""
    upper, lower = vec(joints, 1) - vec(joints, 0), vec(joints, 2) - vec(joints, 1)
    return math.degrees(math.asin(clamped(upper.unit().cross(lower.unit()).dot(left), -1.0, 1.0)))
