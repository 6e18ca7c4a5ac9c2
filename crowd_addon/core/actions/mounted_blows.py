"""Fits a move of a fight to a rider, who turns in the saddle toward its opponent."""

from dataclasses import replace

import numpy as np

from ..animation.foot_locking import UP
from ..animation.forward_kinematics import Figure
from ..animation.riding import bend_trunk
from ..animation.skeleton import Clip
from ..maths.rotations import norm, turn_between
from ..maths.signals import ease
from ..rigging.tree import BoneTree
from .riding import riding_clips
from .scripts import Role
from .skills import Skills

PLACE_STEP = 0.07  # of the rider's height; targets within this share a fitted clip
TWIST = 0.75  # of the bearing, that the trunk turns by. The arm does the rest
TURNING = 0.3  # s
ROUNDS = 8
LEANING = 0.07  # radians in each round


def mounted_shot(skills: Skills, name: str, size: float) -> Clip:
    """Return a shot straight ahead, by a rider of a fitted size on a standing mount."""
    return in_the_saddle(skills, name, riding_clips(skills, size)["idle"], (1, 0, 0)).clip


def in_the_saddle(skills: Skills, name: str, seated: Clip, target: tuple[int, ...]) -> Role:
    """Return a move for the trunk and the arms, turned toward a target. An attack lands on that."""
    actor, (timing, clip, _, strike) = skills.actor.without_stretch(), skills.fight_moves[name]
    anatomy, goal = actor.anatomy, np.array(target) * PLACE_STEP * skills.height
    tree = BoneTree(actor.skeleton.parents)
    legs = {bone for leg in anatomy.legs for bone in tree.branch(leg.joints[0])}
    bones = sorted(set(tree.branch(anatomy.spine[0])) - legs)
    poses = np.repeat(seated.poses[:1], len(clip.poses), axis=0)
    poses[:, bones] = clip.poses[:, bones]
    figure, seconds = Figure(actor.skeleton, poses), np.linspace(0, clip.seconds, len(poses))
    turned = ease(
        np.minimum(
            seconds / min(TURNING, timing.contact + 0.05), (clip.seconds - seconds) / TURNING
        )
    )
    bend_trunk(actor, figure, np.outer(turned, UP) * TWIST * np.arctan2(goal[1], goal[0]))
    if timing.role in ("shoot", "lob") and len(anatomy.arms) == 2:
        # An archer stands side-on, and in the saddle the trunk must do what the hips did.
        at = round(timing.contact / clip.seconds * (len(poses) - 1))
        left, right = (Figure(actor.skeleton, clip.poses[[at]]).head(x[-1]) for x in anatomy.arms)
        hand = 1 if left[0, 0] >= right[0, 0] else -1  # that holds the bow
        for _ in range(2):
            x, y = np.subtract(*(figure.head(arm[-1])[at, :2] for arm in anatomy.arms)) * hand
            bend_trunk(actor, figure, np.outer(turned, UP) * -np.arctan2(y, x))
    if strike and strike.limb in bones:
        near = ease(1.3 - np.abs(seconds - timing.contact) / TURNING) * turned
        for _ in range(ROUNDS):
            tip = figure.skin(*strike.point)[[strike.sample], 0]
            shoulder = figure.head(strike.limb)[[strike.sample]]
            figure.turn(strike.limb, near[:, None] * turn_between(tip - shoulder, goal - shoulder))
            # It leans toward a target that is too far, and back from one that is too near.
            short = (norm(goal - shoulder) - norm(tip - shoulder)) / skills.height
            toward = turn_between(UP[None], (goal - shoulder) * (1, 1, 0)) / (np.pi / 2)
            bend_trunk(
                actor, figure, near[:, None] * toward * np.clip(2 * short, -LEANING / 2, LEANING)
            )
    return Role(replace(clip, poses=figure.poses), tuple(bones))
