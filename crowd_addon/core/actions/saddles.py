"""Finds where a mount is sat on, and how that place moves in its gaits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..animation.forward_kinematics import Figure
from ..animation.skeleton import Anatomy, Clip, Skeleton
from ..rigging.poses import nearest_rotation
from ..rigging.skin import Skin
from ..rigging.tree import BoneTree

FORWARD = 0.56  # of the way from the hind legs to the front legs, where a rider sits
SLABS = 0.05, 0.08, 0.12, 0.2, 0.35  # of the seat's height: slices of the body, the thinnest first
FEWEST_POINTS = 14  # that tell the shape of a slice


@dataclass(frozen=True, kw_only=True, eq=False)
class Saddle:
    """Describes a mount's seat, in meters from its root while it stands and faces +X."""

    bone: int  # that carries it
    point: np.ndarray  # (3,) on top
    half_width: float  # of the barrel under it
    half_depth: float
    clips: Mapping[str, Clip]  # the mount's gaits
    moves: Mapping[str, np.ndarray]  # for each of those, (samples, 4, 4) from standing


def saddle_of(
    skeleton: Skeleton,
    anatomy: Anatomy,
    clips: Mapping[Any, Clip],
    skin: Skin,
    mark: tuple[int, np.ndarray] | None = None,
) -> Saddle | None:
    """Return a mount's seat, or None if it has no back between two pairs of legs.

    `mark` is a bone and a point of armature space, which say where the seat is.
    """
    standing, tree = Figure(skeleton, clips["idle"].poses[:1]), BoneTree(skeleton.parents)
    limbs = [bone for leg in anatomy.legs for bone in tree.branch(leg.joints[1])]
    is_trunk = ~np.isin(skin.bones[:, 0], limbs)
    points, bones = standing.skin(*skin)[0, is_trunk], skin.bones[is_trunk, 0]
    if mark:
        bone = mark[0]
        point = standing.skin(mark[1][None], np.array([[bone]]), np.ones((1, 1)))[0, 0]
    elif len(anatomy.legs) >= 4 and is_trunk.any():
        tops = np.array([standing.head(leg.joints[0])[0] for leg in anatomy.legs])
        point = tops.mean(axis=0)
        point[0] = tops[:, 0].min() + FORWARD * np.ptp(tops[:, 0])
        own = _slice(points, point)
        if not len(own):
            return None
        top = own[points[own, 2].argmax()]
        bone, point[2] = int(bones[top]), points[top, 2]
    else:
        return None
    barrel = points[_slice(points, point)] - point
    barrel = barrel[barrel[:, 2] < 0]
    least = 0.08 * point[2]
    home = np.linalg.inv(rigid(standing.matrix(bone)))
    return Saddle(
        bone=bone,
        point=point,
        half_width=float(np.abs(barrel[:, 1]).max(initial=least)),
        half_depth=float(-barrel[:, 2].min(initial=-2 * least) / 2),
        clips=dict(clips),
        moves={
            role: rigid(Figure(skeleton, clip.poses).matrix(bone)) @ home
            for role, clip in clips.items()
        },
    )


def rigid(matrices: np.ndarray) -> np.ndarray:
    """Return (frames, 4, 4) matrices without their scale."""
    matrices = matrices.copy()
    matrices[:, :3, :3] = nearest_rotation(matrices[:, :3, :3])
    return matrices


def _slice(points: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return the indices of the points in the thinnest slice across the body that has enough."""
    for share in SLABS:
        own = np.flatnonzero(np.abs(points[:, 0] - at[0]) < share * at[2])
        if len(own) >= FEWEST_POINTS:
            break
    return own
