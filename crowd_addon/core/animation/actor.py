"""Measures a character's legs on its clips, for the pose pass."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..maths.rotations import cross, norm, rotated, unit
from ..maths.signals import runs
from ..scenario.population import Character
from .forward_kinematics import Binding, Figure, binding_of
from .layers import sampled
from .skeleton import Anatomy, Clip, Leg, Skeleton
from .stretch import evened
from .transitions import PoseShapes

SAMPLES = 96  # of a gait cycle
# Shares of a leg's length, and of the clip's speed.
NEAR_GROUND, ON_GROUND = 0.06, 0.012
LEAVING, STILL, DRAGGED = 0.05, 0.45, 0.75
FOOT, RISER = 0.28, 0.3  # m: a person's shoe, and more than any stair


class Limb(NamedTuple):
    """Describes a leg: its lengths, its knee's axis, and when in a gait cycle it is planted."""

    leg: Leg
    sole: Binding
    length: float  # m from the hip to the ankle, with the leg straight
    reach: float  # m that it may be stretched to
    hinge: np.ndarray  # (3,) the knee's axis, in the thigh's own axes
    side: np.ndarray  # (3,) the body's left in mid-stance, in the foot's own axes
    # By role, (SAMPLES + 1,) over one cycle: cycles to the nearest strike or lift-off, positive
    # while planted. Unlike flags these can be blended, which moves those moments smoothly.
    planted: dict[str, np.ndarray]

    def resized(self, factor: float) -> "Limb":
        return self._replace(length=self.length * factor, reach=self.reach * factor)


class Actor:
    """Holds a character's skeleton, clips and measured legs."""

    def __init__(
        self, skeleton: Skeleton, anatomy: Anatomy, clips: Mapping[Any, Clip], motion: Character
    ) -> None:
        self.skeleton, self.anatomy, self.clips, self.motion = skeleton, anatomy, clips, motion
        self.shapes = PoseShapes(skeleton, anatomy, clips)
        self._arm_axes: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # resized actors share it
        self._planted: dict[str, list[np.ndarray]] = {}  # likewise
        self.scale = 1.0  # against `shapes`, which resized actors share
        cycle = np.arange(SAMPLES + 1) / SAMPLES
        self._gaits = {
            role: Figure(skeleton, sampled(clip.poses, cycle / clip.cycles + clip.strike))
            for role, clip in clips.items()
            if role in ("walk", "run")
        }
        # (3,) the way that the face points, in the head's own axes: on average ahead, in a walk.
        head = self._gaits["walk"].axes(anatomy.neck[-1] if anatomy.neck else 0)
        self.face = unit(head[:, 0].sum(axis=0))
        self.limbs = [self._limb(leg) for leg in anatomy.legs if len(leg.joints) >= 3]
        # The phases at which a foot lifts off in the walk, and at which one has just struck.
        edges = [np.diff(np.sign(limb.planted["walk"] + 1e-9)) for limb in self.limbs[:2]]
        self.lifts = np.array([x for edge in edges for x in np.flatnonzero(edge < 0)]) / SAMPLES
        struck = np.array([x for edge in edges for x in np.flatnonzero(edge > 0)])
        self.strikes = (struck + 2) / SAMPLES
        self.size = max((limb.length for limb in self.limbs), default=0.85) / 0.85  # 1 for a person
        # The same, unless short legs end in large feet, which need more room.
        soles = (self.standing.skin(x.sole, x.sole_bones, x.sole_weights) for x in anatomy.legs)
        self.bulk = max([self.size, *(float(np.ptp(sole[0, :, 0])) / FOOT for sole in soles)])

    @cached_property
    def standing(self) -> Figure:
        """Return the character in the first pose of its idle."""
        return Figure(self.skeleton, self.clips["idle"].poses[:1])

    @property
    def step(self) -> float:
        """Return how far a foot's floor may be from the body's own.

        Small people use the same stairs.
        """
        return max(0.35 * self.bulk, min(RISER, 0.8 * self.bulk))

    def resized(self, factor: float) -> "Actor":
        """Return the character larger or smaller, with its clips at the same tempo."""
        other, motion = copy(self), self.motion
        other.skeleton = self.skeleton.resized(factor)
        vars(other).pop("standing", None)
        other.motion = replace(
            motion,
            walk_speed=motion.walk_speed * factor,
            walk_stride=motion.walk_stride * factor,
            run_speed=motion.run_speed * factor,
            run_stride=motion.run_stride * factor,
        )
        other.limbs = [limb.resized(factor) for limb in self.limbs]
        other.scale = self.scale * factor
        other.size, other.bulk = self.size * factor, self.bulk * factor
        return other

    def without_stretch(self) -> "Actor":
        """Return the character scaled evenly, as inverse kinematics needs it."""
        other = copy(self)
        other.skeleton = evened(self.skeleton)
        vars(other).pop("standing", None)
        return other

    def arm_axes(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """Return an elbow's axis in the upper arm's own axes, and the palm's normal in the hand's.

        They are measured in the walk, in which an elbow folds ahead and a palm faces in.
        """
        if side not in self._arm_axes:
            self._arm_axes[side] = self._measure_arm(side)
        return self._arm_axes[side]

    def planted_in(self, role: str, stride: float, is_walk: bool) -> list[np.ndarray]:
        """Return for each leg what `Limb.planted` has, for another loop of this stride."""
        if role not in self._planted:
            clip, cycle = self.clips[role], np.arange(SAMPLES + 1) / SAMPLES
            figure = Figure(self.skeleton, sampled(clip.poses, cycle / clip.cycles + clip.strike))
            self._planted[role] = [
                _planted(figure, limb.leg, limb.length, stride, is_walk) for limb in self.limbs
            ]
        return self._planted[role]

    def _measure_arm(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        walk, arm = self._gaits["walk"], self.anatomy.arms[side]
        upper, lower = unit(np.diff([walk.head(arm[joint]) for joint in (0, 1, -1)], axis=0))
        folds = cross(upper, lower) - np.array([0, 0.02, 0])
        hinge = rotated(walk.axes(arm[0]).swapaxes(1, 2), folds).sum(axis=0)
        return unit(hinge), unit(walk.axes(arm[-1])[:, 1].sum(axis=0)) * (2 * side - 1)

    def _limb(self, leg: Leg) -> Limb:
        thigh, foot, even = leg.joints[0], leg.joints[-1], evened(self.skeleton)
        walk, standing = (Figure(even, f.poses) for f in (self._gaits["walk"], self.standing))
        segments = np.diff([walk.head(bone) for bone in leg.joints], axis=0)
        length = float(norm(segments[:, 0]).sum())
        own_axes = walk.axes(thigh).swapaxes(1, 2)
        # A leg that never bends in the walk is given a knee that points forward.
        folds = cross(segments[0], segments[1]) + np.array([0, 1e-4 * length**2, 0])
        straightest = max(norm(f.head(foot) - f.head(thigh)).max() for f in (walk, standing))
        strides = {"walk": self.motion.walk_stride, "run": self.motion.run_stride}
        planted = {
            role: _planted(figure, leg, length, strides[role], role == "walk")
            for role, figure in self._gaits.items()
        }
        return Limb(
            leg=leg,
            sole=binding_of(self.skeleton, leg.sole, leg.sole_bones, leg.sole_weights),
            length=length,
            reach=max(float(straightest), (0.985 if len(leg.joints) == 3 else 0.9) * length),
            hinge=unit(rotated(own_axes, folds).sum(axis=0)),
            side=walk.axes(foot)[planted["walk"].argmax(), 1].copy(),
            planted=planted,
        )


def _planted(figure: Figure, leg: Leg, length: float, stride: float, is_walk: bool) -> np.ndarray:
    sole = figure.skin(leg.sole, leg.sole_bones, leg.sole_weights)
    lowest = sole[:-1, :, 2].argmin(axis=1)
    moves = np.diff(sole, axis=0)[np.arange(SAMPLES), lowest]
    slip = 1 + moves[:, 0] * SAMPLES / stride  # 0 if planted, 1 if carried along with the body
    height = (sole[:-1, :, 2].min(axis=1) - sole[:, :, 2].min()) / length
    low = height - np.median(height[slip < STILL]) if (slip < STILL).any() else height
    down = ((slip < STILL) & (low < NEAR_GROUND)) | ((slip < DRAGGED) & (low < ON_GROUND))
    if down.all() or not down.any():
        down = height <= np.percentile(height, 40)
    # The longest stretch, once blips in it are filled. Three cycles let it wrap round.
    down = np.tile(down, 3)
    for first, end in runs(~down):
        down[first:end] = end - first < SAMPLES // 12
    first, end = max(runs(down).tolist(), key=lambda run: run[1] - run[0])
    # A toe that skims the ground as it leaves is no longer held there.
    while end - first > SAMPLES // 2 and slip[(end - 1) % SAMPLES] > LEAVING:
        end -= 1
    middle, half = (first + end) / 2, min(end - first, 0.8 * SAMPLES) / 2
    if is_walk and half > 0.17 * SAMPLES:  # however it was made, a walk keeps a foot down
        half = max(half, 0.265 * SAMPLES)
    away = np.abs((np.arange(SAMPLES + 1) - middle + SAMPLES / 2) % SAMPLES - SAMPLES / 2)
    return (half - away) / SAMPLES
