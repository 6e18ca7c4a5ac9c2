"""Holds the clips that a character has for its acts, and finds the bones of its upper body."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..animation.actor import Actor
from ..animation.skeleton import ROTATION, Anatomy, Clip, Skeleton
from ..rigging.skin import Skin
from ..rigging.tree import BoneTree
from ..scenario.root_motion import RootMotion
from .fight_moves import FightMove
from .maneuver_clips import ManeuverClips
from .saddles import Saddle

IDLE_ARM = np.radians(14)  # an arm that a gesture keeps this near to the idle is left to swing


class Playable(NamedTuple):
    """Holds a clip that an act can play, on the whole body or on the upper body."""

    clip: Clip
    bones: tuple[int, ...]  # of the upper body, which play it during a walk
    moves_feet: bool
    root_motion: RootMotion | None = None  # that was taken out of the clip


class Sitting(NamedTuple):
    """Holds three clips, in which the hips go from where they stand to the seat and back."""

    down: Clip
    sit: Clip
    up: Clip


@dataclass(frozen=True, kw_only=True, eq=False)
class Skills:
    """Holds what one character needs for its acts, without what it cannot or need not do."""

    actor: Actor
    skin: Skin
    height: float  # m
    playables: dict[str, Playable] = field(default_factory=dict)  # by the name that acts use
    # By kind of action and by name, before they are fitted.
    built_in: dict[str, dict[str, Playable]] = field(default_factory=dict)
    maneuver_clips: dict[str, ManeuverClips] = field(default_factory=dict)  # by name
    fight_moves: dict[str, FightMove] = field(default_factory=dict)  # likewise
    saddle: Saddle | None = None  # of its mount
    rise: Clip | None = None  # from lying face up, if it may be thrown


def hanging_arms(anatomy: Anatomy, clip: Clip, idle: Clip) -> list[bool]:
    """Return for each arm whether a clip leaves it about as the idle has it."""
    turns, resting = clip.poses[..., ROTATION], idle.poses[0, :, ROTATION]
    is_idle = np.abs((turns * resting).sum(axis=-1)).min(axis=0) > np.cos(IDLE_ARM / 2)
    return [bool(is_idle[list(arm)].all()) for arm in anatomy.arms]


def upper_body(skeleton: Skeleton, anatomy: Anatomy, hanging: list[bool]) -> tuple[int, ...]:
    """Return the bones above the spine's first, without legs and without an arm that only hangs."""
    tree = BoneTree(skeleton.parents)
    if not anatomy.spine:
        return ()
    bones = set(tree.branch(anatomy.spine[0])[1:])
    for leg in anatomy.legs:
        bones -= {*tree.path(leg.joints[0]), *tree.branch(leg.joints[0])}
    for arm, hangs in zip(anatomy.arms, hanging, strict=False):
        if hangs:
            bones -= set(tree.branch(arm[0]))
    return tuple(sorted(bones))
