"""Fits the clips of sitting to one body and one seat."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.acts import SEAT_BEHIND, SEAT_DEPTH
from ..maths.rotations import cross, norm, rotated, unit
from ..maths.signals import ease
from ..pose.actor import Actor
from ..pose.figure import Figure
from ..pose.footwork import UP, Footwork, place_foot
from ..pose.ik import bend_limb
from ..rigging.skin import Skin
from .skills import Sitting

GIVE = 0.008  # m by which a person's flesh yields to the seat
PERCH = 0.04  # m from the edge to a person's hips, at the least
KNEE = 0.1  # m from the edge to a person's knee, which leaves room for the calf
SLOPES = 0.15, 0.55  # sines of the thigh's slope, between which the hips move out to the edge
STEEPEST = 0.93  # past it the feet leave the floor


class Fit(NamedTuple):
    clips: Sitting
    dangles: bool  # the feet cannot reach the floor
    move: np.ndarray  # (3,) of the hips, from standing to seated


def fitted_sitting(actor: Actor, skin: Skin, clips: Sitting, height: float) -> Fit:
    poses, at = np.concatenate([clip.poses for clip in clips]), len(clips.down.poses)
    path, standing = _hips(actor, Figure(actor.skeleton, poses)), _hips(actor, actor.standing)[0]
    back, down = (
        np.clip((path[:, axis] - path[0, axis]) / (path[at, axis] - path[0, axis]), 0, 1)
        for axis in (0, 2)
    )
    seated = poses[at : at + 1]
    lift = _flesh(actor, skin, Figure(actor.skeleton, seated))
    hips, dangles = _place(actor, height + lift)
    for _ in range(2):  # the flesh that bears the weight changes with the slope of the thighs
        trial = _posed(actor, seated, hips[None], np.ones(1), dangles)
        hips[2] = height + _flesh(actor, skin, trial)
    if hips[2] > standing[2]:  # up first, to clear the edge
        back, down = back**2, ease(1.6 * back)
    wanted = standing + (hips - standing) * np.c_[back, down, down]
    parts = np.split(
        _posed(actor, poses, wanted, down, dangles).poses, [at, at + len(clips.sit.poses)]
    )
    fitted = (replace(clip, poses=part) for clip, part in zip(clips, parts, strict=True))
    return Fit(Sitting(*fitted), dangles, hips - standing)


def _hips(actor: Actor, figure: Figure) -> np.ndarray:
    return np.mean([figure.head(limb.leg.joints[0]) for limb in actor.limbs], axis=0)


def _flesh(actor: Actor, skin: Skin, seated: Figure) -> float:
    """From the hip joints down to the seat."""
    bones = [actor.anatomy.hips, *(limb.leg.joints[0] for limb in actor.limbs)]
    points = seated.skin(*skin)[0, np.isin(skin.bones[:, 0], bones)] - _hips(actor, seated)[0]
    under = points[points[:, 0] < PERCH * actor.size, 2]
    return max(-under.min(initial=0.0), 0.05 * actor.size) - GIVE * actor.size


def _place(actor: Actor, height: float) -> tuple[np.ndarray, bool]:
    """Short legs and high seats bring the hips toward the edge."""
    joints = actor.limbs[0].leg.joints
    hip, knee, ankle = (actor.standing.head(bone)[0] for bone in (*joints[:2], joints[-1]))
    thigh = float(norm(knee - hip))
    slope = (height - ankle[2] - (actor.limbs[0].length - thigh)) / thigh
    deepest = min(SEAT_DEPTH, max(thigh - KNEE * actor.size, PERCH * actor.size))
    perched = float(np.interp(slope, SLOPES, (deepest, min(PERCH * actor.size, deepest))))
    edge = SEAT_DEPTH - SEAT_BEHIND
    span = max(
        np.hypot(actor.standing.head(x.leg.joints[-1])[0, 0] - edge + perched, height - ankle[2])
        for x in actor.limbs
    )
    dangles = bool(slope > STEEPEST or span > 0.99 * actor.limbs[0].reach)
    return np.array([edge - (deepest if dangles else perched), 0, height]), dangles


def _posed(
    actor: Actor, poses: np.ndarray, hips: np.ndarray, down: np.ndarray, dangles: bool
) -> Figure:
    """With the feet where the idle has them, or hanging, and the hands still on the thighs."""
    figure, frames = Figure(actor.skeleton, poses), len(poses)
    figure.shift(hips - _hips(actor, figure))
    for limb, arm in zip(actor.limbs, actor.anatomy.arms, strict=True):
        knee, foot = limb.leg.joints[1], limb.leg.joints[-1]
        before, hanging = figure.head(knee), figure.head(foot)
        ankle = np.tile(actor.standing.head(foot), (frames, 1))
        if dangles:
            rise = np.maximum(hanging[:, 2] - ankle[:, 2], 0)
            way = (hanging - ankle) * (1, 1, 0) + np.outer(rise, UP)
            ankle += way * ease(rise / (0.1 * limb.length))[:, None] * ease(2 * down)[:, None]
        flat = np.tile(actor.standing.axes(foot), (frames, 1, 1))
        for _ in range(3):  # once is exact, unless the rig is scaled unevenly
            place_foot(figure, limb, Footwork(ankle, np.zeros((frames, 3)), down), flat)
        _move_hand(figure, arm, 0.6 * (figure.head(knee) - before) * down[:, None])
    return figure


def _move_hand(figure: Figure, arm: tuple[int, ...], offset: np.ndarray) -> None:
    joints = (arm[0], arm[1], arm[-1])
    shoulder, elbow, wrist = (figure.head(bone) for bone in joints)
    fold = rotated(figure.axes(arm[0]).swapaxes(1, 2), cross(elbow - shoulder, wrist - elbow))
    way, length = wrist + offset - shoulder, norm(elbow - shoulder) + norm(wrist - elbow)
    most = np.maximum(0.97 * length, norm(wrist - shoulder))
    goal = shoulder + unit(way) * np.minimum(norm(way), most)[:, None]
    bend_limb(figure, joints, unit(fold.sum(axis=0)), goal)
