"""Makes maneuvers of clips that were not made to measure: borrowed ones, and the user's own."""

from dataclasses import replace

import numpy as np

from ..animation.actor import Limb
from ..animation.foot_locking import UP, FootTargets, place_foot
from ..animation.forward_kinematics import Figure, binding_of
from ..animation.skeleton import Anatomy, Clip, Skeleton
from ..errors import CrowdError
from ..maths.rotations import cross, norm, rotated, unit
from ..maths.signals import ease, runs, smoothed
from ..rigging.poses import continuous
from ..rigging.skin import Skin, leg_with_sole
from ..rigging.tree import BoneTree

# Shares of the body's height.
TOUCHING, AIRBORNE, LOWEST_JUMP, SHORTEST_STRIDE = 0.005, 0.02, 0.08, 0.1
SHORTEST_FLIGHT, STANCE = 0.25, 0.25  # s in the air, and on the ground before and after
SETTLING, LONGEST_JOIN = 0.4, 0.5  # m/s at which a body moves between two clips, and s at most


def hands_of(skeleton: Skeleton, anatomy: Anatomy, skin: Skin, crawl: Clip) -> tuple[Limb, ...]:
    """Return the arms as limbs that bear weight, with the skin that they rest on in a crawl."""
    figure, hands = Figure(skeleton, crawl.poses[:: 1 + len(crawl.poses) // 20]), []
    posed = figure.skin(*skin)
    for arm in anatomy.arms:
        joints = arm[0], arm[1], arm[-1]
        upper, lower = np.diff([figure.head(bone) for bone in joints], axis=0)
        length = float(norm(upper[0]) + norm(lower[0]))
        hinge = rotated(figure.axes(arm[0]).swapaxes(1, 2), cross(upper, lower)).sum(axis=0)
        if leg := leg_with_sole(
            joints, BoneTree(skeleton.parents).branch(arm[-1]), skin, posed, length
        ):
            palm = binding_of(skeleton, leg.sole, leg.sole_bones, leg.sole_weights)
            hands.append(Limb(leg, palm, length, 0.995 * length, unit(hinge), np.zeros(3), {}))
    return tuple(hands)


def marks_of(figure: Figure, anatomy: Anatomy, skin: Skin) -> np.ndarray:
    """Return (5, frames): how far ahead and to the left the hips are, and the limbs' heights."""
    return np.r_[_hips(figure, anatomy).T[:2], _heights(figure, anatomy, skin)]


def _hips(figure: Figure, anatomy: Anatomy) -> np.ndarray:
    """Return the midpoint of the hip joints in each pose."""
    return np.mean([figure.head(leg.joints[0]) for leg in anatomy.legs], axis=0)


def _heights(figure: Figure, anatomy: Anatomy, skin: Skin) -> np.ndarray:
    """Return (3, frames): the lowest skin of the legs, of the left hand and of the right."""
    tree = BoneTree(figure.skeleton.parents)
    legs = [bone for leg in anatomy.legs for bone in tree.branch(leg.joints[0])]
    parts = [legs, *(tree.branch(arm[-1]) for arm in anatomy.arms)]
    own = ([values[np.isin(skin.bones[:, 0], bones)] for values in skin] for bones in parts)
    return np.array([figure.skin(*part)[..., 2].min(axis=1, initial=1e3) for part in own])


def grounded(
    clip: Clip,
    marks: np.ndarray,
    skeleton: Skeleton,
    anatomy: Anatomy,
    skin: Skin,
    hands: tuple[Limb, ...],
) -> Clip:
    """Return a clip with its hips, legs and `hands` on `marks`, which other proportions miss."""
    figure, heights = Figure(skeleton, clip.poses), marks[2:]
    figure.shift((marks[:3].T - _hips(figure, anatomy)) * (1, 1, 0))
    lift, *misses = heights - _heights(figure, anatomy, skin)
    figure.shift(np.outer(lift, UP))
    for hand, miss, height in zip(hands, misses - lift, heights[1:], strict=False):
        wrist = hand.leg.joints[-1]
        rise = np.maximum(miss * (1 - ease(height / hand.length)), miss - height)
        place = figure.head(wrist) + np.outer(rise, UP)
        place_foot(figure, hand, FootTargets(place, 0 * place, 0 * rise), figure.axes(wrist))
    return replace(clip, poses=continuous(figure.poses))


def lined_up(loop: Clip, way_in: Clip, skeleton: Skeleton, skin: Skin) -> tuple[Clip, float]:
    """Return a loop that starts nearest to where another clip ends, and the fade in seconds."""
    figure, before = Figure(skeleton, loop.poses[:-1]), Figure(skeleton, way_in.poses[-1:])
    gaps = before.skin(*skin) - figure.skin(*skin)
    shifts = gaps.mean(axis=1) * (1, 0, 0)
    distances = norm(gaps - shifts[:, None]).mean(axis=1)
    best = int(distances.argmin())
    figure.shift(np.tile(shifts[best], (len(shifts), 1)))
    poses = figure.poses.take(best + np.arange(len(loop.poses)), axis=0, mode="wrap")
    return replace(loop, poses=continuous(poses)), min(distances[best] / SETTLING, LONGEST_JOIN)


def cut_to_jump(clip: Clip, skeleton: Skeleton, skin: Skin, height: float) -> Clip:
    """Cut a clip to its longest flight, with take-off and landing.

    An error gives only the reason.
    """
    lowest = Figure(skeleton, clip.poses).skin(*skin)[..., 2].min(axis=1)
    floor, step = float(np.percentile(lowest, 10)), clip.seconds / (len(lowest) - 1)
    flights = runs(lowest > floor + AIRBORNE * height).tolist()
    whole = [run for run in flights if run[0] > 0 and run[1] < len(lowest)]
    first, end = max(whole, key=lambda run: run[1] - run[0], default=(0, 0))
    if (end - first) * step < SHORTEST_FLIGHT or np.ptp(lowest) < LOWEST_JUMP * height:
        raise CrowdError("it does not take off, fly and land")
    stance = round(STANCE / step)
    figure = Figure(skeleton, clip.poses[max(first - stance, 0) : end + stance])
    figure.shift(np.tile(-floor * UP, (len(figure.poses), 1)))
    return Clip(seconds=step * (len(figure.poses) - 1), poses=figure.poses)


def at_even_pace(clip: Clip, skeleton: Skeleton, skin: Skin, height: float) -> tuple[Clip, float]:
    """Return a loop and its stride in meters, at which the skin on the floor does not slide.

    Few clips pull the floor past evenly, so the body surges about the root to make up for that.
    """
    figure = Figure(skeleton, clip.poses)
    points = figure.skin(*skin)
    levels = np.maximum(points[1:, :, 2], points[:-1, :, 2])
    back = -np.diff(points[..., 0], axis=0)
    bearing = np.exp((levels.min(axis=1, keepdims=True) - levels) / (TOUCHING * height))
    net = (back * bearing).sum(axis=1) / bearing.sum(axis=1)
    bearing *= back > 0  # a limb that is dragged forward bears nothing
    steps = smoothed((back * bearing).sum(axis=1) / np.maximum(bearing.sum(axis=1), 1e-12), 1)
    if net.sum() < SHORTEST_STRIDE * height:
        raise CrowdError("it covers no ground ahead")
    surge = np.append(0, np.cumsum(steps - steps.mean()))
    figure.shift(np.outer(surge - surge.mean(), (1, 0, 0)))
    return replace(clip, poses=figure.poses), float(steps.sum())
