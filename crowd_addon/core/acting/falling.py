"""Puts an agent's falls on its bones, over whatever the pose pass has made."""

from collections.abc import Sequence

import numpy as np

from ..data.model import TICK, TICK_RATE
from ..data.ragdolls import RISE_SECONDS, Fall, Physique
from ..data.skeleton import LOCATION, ROTATION, Skeleton
from ..maths.rotations import (
    conjugate,
    dot,
    matrix_of,
    multiply,
    quaternion_of,
    rotated,
    turn_between,
    turn_of,
    unit,
)
from ..maths.signals import ease, upper_envelope
from ..pose.actor import Actor
from ..pose.figure import Figure
from ..pose.footprints import Ground
from ..pose.layers import blended
from ..pose.performance import Performance, differences
from ..pose.script import Tumble
from ..pose.trail import Trail
from ..rigging.poses import continuous, quaternions_of, yaw
from ..rigging.skin import Skin
from ..rigging.tree import Tree
from .physiques import axes_of

TAKING_OVER = 0.3  # s in which what physics did not know of the pose fades
JOINING, LEAVING = 0.45, 0.35  # s of the fades into the clip that gets up, and out of it
SINKING, MOST_LIFT = 0.015, 0.08  # m that skin may be in the ground, and that a fall is raised by
_AROUND = 0.03 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_THROWN = ("belly", "chest", "head", "arm")  # an elbow on top of another pose might bend backward


def moved_bones(skeleton: Skeleton, physique: Physique) -> tuple[list[int], list[int]]:
    """All that a fall turns, and all that it shifts. Fingers and the like go on as they were."""
    tree, parts = Tree(skeleton.parents), zip(physique.roles, physique.bones, strict=True)
    turned = {above for bone in physique.bones for above in tree.path(bone)}
    turned |= {x for role, bone in parts if role in ("foot", "head") for x in tree.branch(bone)}
    return sorted(turned), sorted({*tree.path(physique.bones[0]), *tree.children[-1]})


def with_falls(
    performance: Performance, actor: Actor, trail: Trail, ground: Ground, tumbles: Sequence[Tumble]
) -> Performance:
    animated = blended(actor.clips, performance.layers)
    poses = animated.copy()
    for bone, turn in performance.turns.items():
        poses[:, bone, ROTATION] = multiply(poses[:, bone, ROTATION], turn)
    for bone, shift in performance.shifts.items():
        poses[:, bone, LOCATION] += shift
    stage = _Stage(actor, trail, ground, poses)
    for tumble in tumbles:
        if tumble.fall.kind == "stagger":
            stage.stagger(tumble.fall)
        else:
            stage.fall(tumble)
    turns, shifts = differences(animated, poses)
    for turn in turns.values():  # after a somersault, the same rotation has the other sign
        turn[1:] *= np.cumprod(np.where(dot(turn[1:], turn[:-1]) < 0, -1, 1))[:, None]
    return Performance(performance.layers, turns, shifts)


class _Stage:
    """Changes `poses` in place. A later fall takes over from whatever an earlier one left."""

    def __init__(self, actor: Actor, trail: Trail, ground: Ground, poses: np.ndarray) -> None:
        assert actor.motion.physique is not None
        self._actor, self._trail, self._ground, self._poses = actor, trail, ground, poses
        self._physique = actor.motion.physique
        self._turned, self._shifted = moved_bones(actor.skeleton, self._physique)

    def stagger(self, fall: Fall) -> None:
        at = self._frames(fall.start, fall.start + (len(fall.turns) - 1) * TICK)
        figure, turns = self._figure(self._poses[at], at), self._sampled(fall, at)[1]
        for part, bone in enumerate(self._physique.bones):
            if self._physique.roles[part] in _THROWN:
                own = multiply(turns[:, part], conjugate(turns[:, self._physique.parents[part]]))
                figure.turn(bone, rotated(self._trail.placement[at, :3, :3], turn_of(own)))
        self._poses[at] = figure.poses

    def fall(self, tumble: Tumble) -> None:
        fall, seconds = tumble.fall, self._trail.seconds
        rises = fall.start + (len(fall.turns) - 1) * TICK
        end = rises + RISE_SECONDS if fall.rises_from >= 0 else np.inf
        # From the last frame that is still the clips' own.
        at = self._frames(fall.start - 0.999 / self._trail.fps, end)
        if not len(at):
            return
        times, before, poses = seconds[at], self._poses[at], self._simulated(fall, at)
        if times[0] <= fall.start + 1e-6:
            _ease_in(poses, before[0], 1 - ease((times - times[0]) / TAKING_OVER))
        skin = Skin(*tumble.skin)
        sunk = np.clip(self._depths(poses, at, skin) - SINKING, 0, MOST_LIFT)
        sunk = upper_envelope(sunk, 0.04 * self._trail.fps) * ease((times - times[0]) / (2 * TICK))
        poses = self._lifted(poses, at, sunk)
        if (late := times > rises).any() and fall.rises_from >= 0:
            poses[late] = self._risen(tumble, poses[late], at[late], times[late] - rises)
            poses = _mixed(poses, before, ease(1 - (end - times) / LEAVING))
        self._poses[at[:, None], self._turned, ROTATION] = poses[:, self._turned, ROTATION]
        self._poses[at[:, None], self._shifted, LOCATION] = poses[:, self._shifted, LOCATION]

    def _simulated(self, fall: Fall, at: np.ndarray) -> np.ndarray:
        physique, (places, turns) = self._physique, self._sampled(fall, at)
        figure = self._figure(np.repeat(self._actor.standing.poses, len(at), axis=0), at)
        wanted = matrix_of(turns) @ physique.bindings
        for part, bone in enumerate(physique.bones):
            change = wanted[:, part] @ axes_of(figure, [bone])[:, 0].swapaxes(1, 2)
            figure.turn(bone, turn_of(quaternions_of(change)))
        figure.shift(places - figure.head(physique.bones[0]))
        return continuous(figure.poses)

    def _risen(
        self, tumble: Tumble, lying: np.ndarray, at: np.ndarray, times: np.ndarray
    ) -> np.ndarray:
        """The clip where the agent will stand, tilted to the ground for as long as it lies."""
        actor, fall, share = self._actor, tumble.fall, times / RISE_SECONDS
        clip = tumble.rise.poses if tumble.rise else np.repeat(actor.standing.poses, 2, axis=0)
        placement = yaw(np.full(len(at), fall.stand[3]))
        placement[:, :3, 3] = fall.stand[:3]
        tilt = np.outer(1 - ease((share - 0.45) / 0.4), self._slope(fall.places[-1], placement[0]))
        placement[:, :3, :3] = matrix_of(quaternion_of(tilt)) @ placement[:, :3, :3]
        played = Figure(actor.skeleton, _between(clip, share * (len(clip) - 1)), placement)
        figure, hips = self._figure(played.poses, at), self._physique.bones[0]
        change = axes_of(played, [hips])[:, 0] @ axes_of(figure, [hips])[:, 0].swapaxes(1, 2)
        figure.turn(hips, turn_of(quaternions_of(change)))
        figure.shift(played.head(hips) - figure.head(hips))
        joined = ease(times / (JOINING if tumble.rise else 0.7 * RISE_SECONDS))
        # As rotations, because the hips may have a long way to turn.
        poses = figure.poses
        _ease_in(poses, lying, 1 - joined)
        depths = self._depths(poses, at, Skin(*tumble.skin)) - SINKING
        lift = upper_envelope(depths, 0.15 * self._trail.fps)
        return self._lifted(poses, at, np.maximum(lift * joined, np.maximum(depths, 0)))

    def _slope(self, pelvis: np.ndarray, placement: np.ndarray) -> np.ndarray:
        """The turn from level to the plane that fits the ground under a lying body."""
        size = self._actor.size
        grid = np.mgrid[-0.8:0.81:0.1, -0.2:0.21:0.2].reshape(2, -1).T * size
        offsets = grid @ placement[:3, :2].T
        heights = self._ground(pelvis + offsets, np.full(len(grid), 0.9 * size))
        known = heights != (pelvis + offsets)[:, 2]
        plane = np.c_[offsets[known, :2], np.ones(known.sum())]
        x, y, _ = np.linalg.lstsq(plane, heights[known], rcond=None)[0]
        return turn_between(np.array([0.0, 0, 1]), np.array([-x, -y, 1]))

    def _depths(self, poses: np.ndarray, at: np.ndarray, skin: Skin) -> np.ndarray:
        """(frames,) of the deepest skin. What only grazes a riser is not under its tread."""
        points = self._figure(poses, at).skin(*skin)
        rise = self._actor.step
        heights = self._ground(points, np.full(points.shape[:-1], rise))
        depths = np.where(heights == points[..., 2], -rise, heights - points[..., 2])
        deep = depths > SINKING
        around = points[deep][:, None] + _AROUND
        beside = self._ground(around, np.full(around.shape[:-1], rise)).min(axis=1, initial=np.inf)
        is_grazing = beside < heights[deep] - 0.06
        depths[deep] = np.where(
            is_grazing, np.maximum(beside - points[deep][:, 2], 0), depths[deep]
        )
        return depths.max(axis=1)

    def _lifted(self, poses: np.ndarray, at: np.ndarray, lift: np.ndarray) -> np.ndarray:
        figure = self._figure(poses, at)
        figure.shift(np.outer(lift, (0, 0, 1)))
        return figure.poses

    def _frames(self, start: float, end: float) -> np.ndarray:
        seconds = self._trail.seconds
        return np.flatnonzero((seconds >= start - 1e-6) & (seconds <= end + 1e-6))

    def _figure(self, poses: np.ndarray, at: np.ndarray) -> Figure:
        return Figure(self._actor.skeleton, poses, self._trail.placement[at])

    def _sampled(self, fall: Fall, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ticks = (self._trail.seconds[at] - fall.start) * TICK_RATE
        return _between(fall.places, ticks), unit(_between(fall.turns.astype(float), ticks))


def _between(samples: np.ndarray, at: np.ndarray) -> np.ndarray:
    at = np.clip(at, 0, len(samples) - 1)
    before, after = np.floor(at).astype(int), np.ceil(at).astype(int)
    share = (at - before).reshape(-1, *[1] * (samples.ndim - 1))
    return samples[before] + share * (samples[after] - samples[before])


def _ease_in(poses: np.ndarray, other: np.ndarray, share: np.ndarray) -> None:
    """Adds a share of the way to `other`: a series, or one pose that the first frame must have."""
    own = poses if other.ndim == 3 else poses[0]
    way = turn_of(unit(multiply(conjugate(own[..., ROTATION]), other[..., ROTATION])))
    shift, share = other[..., LOCATION] - own[..., LOCATION], share[:, None, None]
    poses[..., ROTATION] = multiply(poses[..., ROTATION], quaternion_of(share * way))
    poses[..., LOCATION] += share * shift


def _mixed(poses: np.ndarray, other: np.ndarray, share: np.ndarray) -> np.ndarray:
    mixed = poses.copy()
    _ease_in(mixed, other, share)
    return mixed
