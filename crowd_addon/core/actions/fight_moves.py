"""Holds a character's clips for fighting, and finds the moment of contact in them."""

from typing import NamedTuple

import numpy as np

from ..animation.forward_kinematics import Figure
from ..animation.skeleton import Anatomy, Clip, Skeleton
from ..maths.rotations import norm
from ..rigging.skin import Skin, share_of
from ..rigging.tree import BoneTree
from ..scenario.combat import FightClip

# In heights of the body: how far a blow comes ahead, how fast each second, and how high it lands.
LEAST_TRAVEL, LEAST_SPEED, LOWEST, HIGHEST = 0.09, 0.9, 0.2, 1.05
SWING = 0.3  # s before the contact in which that is measured
BITE = 0.035  # of the body's height, by which a blow goes into what it meets
ANSWERED = 0.85  # of its farthest move, at which a block or a dodge is in place


class Strike(NamedTuple):
    """Says with what an attack lands, and when."""

    sample: int
    point: Skin  # just one
    limb: int  # the first bone of the arm, leg or neck that carries it


class FightMove(NamedTuple):
    """Holds one clip of a fight, in place, with what is needed to fit it."""

    timing: FightClip
    clip: Clip
    gear: Skin  # what the hands hold
    strike: Strike | None = None  # of an attack


def joined(*skins: Skin) -> Skin:
    return Skin(*map(np.concatenate, zip(*skins, strict=True)))


def part_of(skin: Skin, points: np.ndarray | list[int]) -> Skin:
    return Skin(*(values[points] for values in skin))


def find_strike(
    skeleton: Skeleton, anatomy: Anatomy, skin: Skin, clip: Clip, ahead: np.ndarray, height: float
) -> Strike | None:
    """Return where a hand, weapon, foot or beast's head is farthest ahead after the best swing.

    `skin` includes the gear, and `ahead` is the travel that was taken out of the clip's samples.
    """
    tree, points = BoneTree(skeleton.parents), Figure(skeleton, clip.poses).skin(*skin)
    points[..., 0] += ahead[:, None]
    rate = (len(points) - 1) / max(clip.seconds, 1e-3)
    limbs = [*(arm[0] for arm in anatomy.arms), *(leg.joints[0] for leg in anatomy.legs)]
    limbs += () if anatomy.arms else anatomy.neck[:1] or [0]
    found: list[tuple[float, Strike]] = []
    for limb in limbs:
        own = np.flatnonzero(share_of(skin, tree.branch(limb)) > 0.5)
        heights = points[:, own, 2] / height
        reach = np.where((heights > LOWEST) & (heights < HIGHEST), points[:, own, 0], -np.inf)
        if not (len(own) and np.isfinite(reach.max())):
            continue
        # The first of the samples that are as good as farthest, since a thrust may be held there.
        farthest = reach.max(axis=1)
        sample = int((farthest >= farthest.max() - 0.01 * height).argmax())
        point = int(own[reach[sample].argmax()])
        swing = points[max(sample - round(SWING * rate), 0) : sample + 1, point]
        speed = norm(np.diff(swing, axis=0)).max(initial=0) * rate
        travel = swing[-1, 0] - swing[:, 0].min()
        if travel > LEAST_TRAVEL * height and speed > LEAST_SPEED * height:
            found.append((travel * speed, Strike(sample, part_of(skin, [point]), limb)))
    return max(found, key=lambda each: each[0])[1] if found else None


def answer_time(skeleton: Skeleton, skin: Skin, clip: Clip) -> float:
    """Return the seconds into a block or a dodge at which it is ready for the blow."""
    points = Figure(skeleton, clip.poses).skin(*skin)
    moved = norm(points - points[0]).mean(axis=1)
    return float((moved >= ANSWERED * moved.max()).argmax() / (len(moved) - 1) * clip.seconds)


def release_time(skeleton: Skeleton, anatomy: Anatomy, clip: Clip) -> float:
    """Return the seconds into a shot at which the arrow leaves: as the bow was last fully drawn."""
    figure = Figure(skeleton, clip.poses)
    apart = norm(np.subtract(*(figure.head(arm[-1]) for arm in anatomy.arms)))
    if np.ptp(apart) < 0.1 * apart.max():  # as with a crossbow
        return clip.seconds / 2
    return float(apart.argmax() / (len(apart) - 1) * clip.seconds)
