"""Rounds blends of clips to a limited set of poses, and gives each of those a number."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..forward_kinematics import Figure
from ..layers import sampled, waits
from ..skeleton import Anatomy, Clip, Skeleton
from ..style import TIRED_WALK, WAITING
from .planting import Footing

NOBODY = -1  # in place of a pose's number
# Shares of the body's size that a joint may move from one pose to the next.
FINE, COARSE = 0.002, 0.015
TICKS = 1024  # places in a clip
WEIGHTS = 24  # steps of a fade
TIRED_STEPS = 3
GAIT_ROLES = ("idle", WAITING, "walk", TIRED_WALK, "run")
MOST_JOINTS = 24
_SHAPE = (2**30, 2**16, TICKS, WEIGHTS + 1)  # of a key: the pose below, role, tick and weight


class GaitBlend(NamedTuple):
    """Holds the gait's phase and weights, for some agents over some frames."""

    seconds: np.ndarray  # (frames, 1)
    active: np.ndarray  # (frames, agents)
    phase: np.ndarray
    move: np.ndarray
    run: np.ndarray
    idle_phase: np.ndarray  # (agents,)
    tiredness: np.ndarray
    roles: Mapping[str, np.ndarray]  # (agents,) the catalog's clip that plays each of GAIT_ROLES
    # (frames, agents) the phase before its tempo was fitted, which a rider shares with its mount
    simulated: np.ndarray | None = None
    origin: float = 0.0  # s from which idles are timed


class Overlay(NamedTuple):
    """Holds clips that play over the gait of some agents."""

    agents: np.ndarray  # (some,) columns of the gait, each at most once
    role: np.ndarray  # (some,) index into the catalog's clips
    loops: np.ndarray  # (frames, some)
    influence: np.ndarray


class Catalog:
    """Numbers one character's poses. Each is a clip's, blended over another pose or over none."""

    def __init__(
        self,
        skeleton: Skeleton,
        anatomy: Anatomy,
        clips: Mapping[str, Clip],
        partial: Mapping[str, tuple[int, ...]],
        size: float,
        fps: float,
    ) -> None:
        """`partial` has the bones of those clips that move only some. `size` is in meters."""
        self.clips, self.roles = clips, {role: index for index, role in enumerate(clips)}
        self._skeleton, self._anatomy, self._size, self.fps = skeleton, anatomy, size, fps
        self._extras = list(dict.fromkeys(key for clip in clips.values() for key in clip.extras))
        self._rows = [self._as_rows(clip) for clip in clips.values()]
        self._moved = np.array([self._columns_of(role, partial.get(role)) for role in clips])
        self._is_whole = np.array([role not in partial for role in clips])
        self._is_gait = np.zeros(len(clips), bool)  # it has played as someone's gait
        ways = (np.diff(self._joints(clip.poses), axis=0) for clip in clips.values())
        self._travel = np.array([np.linalg.norm(way, axis=2).sum(axis=0).max() for way in ways])
        self._most_steps = np.array([min(2 * c.seconds * fps, TICKS / 2) for c in clips.values()])
        self._keys = np.empty(0, np.int64)  # by number
        self._order = np.empty(0, np.int64)  # that sorts them

    def __len__(self) -> int:
        return len(self._keys)

    def number(self, gait: GaitBlend, overlays: Sequence[Overlay]) -> np.ndarray:
        """Return (frames, agents) the number of each agent's pose, and NOBODY for the absent."""
        clear, alone = gait.active.astype(np.float32), gait.active.copy()
        move, above = _rounded(gait.move), []
        for agents, role, loops, influence in reversed(overlays):
            weight = _rounded(influence)
            shown, is_whole = weight * clear[:, agents], self._is_whole[role]
            is_pure = alone[:, agents] & (weight == 1) & (is_whole | (move[:, agents] == 0))
            above.append((agents, role, loops, weight, shown, is_pure))
            clear[:, agents] *= 1 - weight * is_whole
            alone[:, agents] &= weight == 0
        numbers = self._gait_numbers(gait, move, clear, alone)
        for agents, *layer in reversed(above):
            numbers[:, agents] = self._cover(numbers[:, agents], *layer)
        return numbers

    def note_gaits(self, roles: Sequence[int]) -> None:
        """Count clips as gaits, though they play as overlays."""
        self._is_gait[list(roles)] = True

    def poses(self, numbers: np.ndarray) -> Clip:
        """Return a clip with one sample for each of these numbered poses."""
        rows, bones = self._blended(numbers), len(self._skeleton.parents)
        poses = rows[:, : bones * 10].reshape(-1, bones, 10)
        # Half way between a stand and a stride, legs are too long for the hips' height.
        lifts = np.zeros((len(poses), 3))
        lifts[:, 2] = np.maximum(self._depth(poses) - rows[:, -1], 0) * ~self.is_plain(numbers)
        figure = Figure(self._skeleton, poses)
        figure.shift(lifts)
        extras = dict(zip(self._extras, rows[:, bones * 10 : -1].T, strict=True))
        return Clip(seconds=0.0, poses=figure.poses, extras=extras)

    def shapes(self, numbers: np.ndarray) -> np.ndarray:
        """Return (numbers, coordinates), which are near each other for poses that look alike."""
        bones = len(self._skeleton.parents)
        poses = self._blended(numbers)[:, : bones * 10].reshape(-1, bones, 10)
        return self._joints(poses).reshape(len(numbers), -1).astype(np.float32)

    def footing(self, poses: np.ndarray, measured: int | None = None) -> Footing | None:
        """Measure the soles in a flipbook's poses, unless the character has none."""
        figure, legs = Figure(self._skeleton, poses), self._anatomy.legs
        soles = [figure.skin(x.sole, x.sole_bones, x.sole_weights) for x in legs if len(x.sole)]
        return Footing(soles, self._size, measured) if soles and len(poses) else None

    def gait_shares(self) -> np.ndarray:
        """Return by number the share of each pose's legs that no act has taken from the gait."""
        under, role, _, weight = np.unravel_index(self._keys, _SHAPE)
        left = 1 - weight / WEIGHTS * (self._is_whole & ~self._is_gait)[role]
        shares, below = left.copy(), under - 1
        while (at := below >= 0).any():
            shares[at] *= left[below[at]]
            below[at] = under[below[at]] - 1
        return shares

    def is_plain(self, numbers: np.ndarray) -> np.ndarray:
        """Flag the numbered poses that are of one clip alone."""
        return np.unravel_index(self._keys[numbers], _SHAPE)[0] == 0

    def _gait_numbers(
        self, gait: GaitBlend, move: np.ndarray, clear: np.ndarray, alone: np.ndarray
    ) -> np.ndarray:
        """Number the blends of idle, walk and run that `layers.gait_layers` would make."""
        roles, numbers = gait.roles, np.full(move.shape, NOBODY, np.int32)
        for played in roles.values():
            self._is_gait[played] = True
        idle = np.where(waits(gait.idle_phase), roles.get(WAITING, roles["idle"]), roles["idle"])
        timing = [(max(x.seconds, 1e-3), x.cycles, x.strike) for x in self.clips.values()]
        seconds, cycles, strike = np.transpose(timing)
        loops, total = gait.idle_phase + (gait.seconds - gait.origin) / seconds[idle], 1 - move
        numbers = self._cover(numbers, idle, loops, 1.0, total * clear, alone & (move == 0))
        run = move * _rounded(gait.run) * ("run" in roles)
        tired = (move - run) * _rounded(gait.tiredness, TIRED_STEPS) * (TIRED_WALK in roles)
        for role, weight in (("walk", move - run - tired), (TIRED_WALK, tired), ("run", run)):
            if weight.any():
                total = total + weight
                loops = gait.phase / cycles[roles[role]] + strike[roles[role]]
                share = _rounded(weight / np.maximum(total, 1e-6))
                shown, is_pure = move * clear * (share > 0), alone & (move == 1)
                numbers = self._cover(numbers, roles[role], loops, share, shown, is_pure)
        return numbers

    def _cover(
        self,
        below: np.ndarray,
        role: np.ndarray | int,
        loops: np.ndarray,
        weight: np.ndarray | float,
        shown: np.ndarray,
        is_pure: np.ndarray,
    ) -> np.ndarray:
        """Number the blends of a clip over other poses.

        The less of a clip is `shown`, the fewer of its poses are told apart.
        """
        at = shown > 0
        own, share = (np.broadcast_to(each, at.shape)[at] for each in (role, weight))
        tolerance = self._size * np.where(is_pure[at], FINE, COARSE)
        wanted = np.minimum(shown[at] * self._travel[own] / tolerance, self._most_steps[own])
        steps = np.exp2(np.ceil(np.log2(np.maximum(wanted, 1))))
        # The middle of a step, so that the end of a clip never rounds to its start.
        tick = (np.floor(loops[at] * steps) % steps + 0.5) * (TICKS / steps)
        under = np.where((share == 1) & self._is_whole[own], NOBODY, below[at])
        fields = under + 1, own, tick.astype(int), np.rint(share * WEIGHTS).astype(int)
        below[at] = self._numbers_of(np.ravel_multi_index(fields, _SHAPE))
        return below

    def _numbers_of(self, keys: np.ndarray) -> np.ndarray:
        distinct, at = np.unique(keys, return_inverse=True)
        new = np.setdiff1d(distinct, self._keys, assume_unique=True)
        if len(new):
            self._keys = np.concatenate([self._keys, new])
            self._order = self._keys.argsort(kind="stable")
        return self._order[np.searchsorted(self._keys, distinct, sorter=self._order)][at]

    def _blended(self, numbers: np.ndarray) -> np.ndarray:
        under, role, tick, weight = np.unravel_index(self._keys[numbers], _SHAPE)
        rows = np.empty((len(numbers), self._moved.shape[1]))
        for each in np.unique(role):
            rows[role == each] = sampled(self._rows[each], tick[role == each] / TICKS)
        if (at := under > 0).any():
            distinct, index = np.unique(under[at] - 1, return_inverse=True)
            below = self._blended(distinct)[index]
            share = weight[at, None] / WEIGHTS * self._moved[role[at]]
            rows[at] = below + share * (rows[at] - below)
        return rows

    def _as_rows(self, clip: Clip) -> np.ndarray:
        """Return all of a clip that blends: bones, other channels, and the depth of the soles."""
        samples = len(clip.poses)
        resting = self.clips["idle"].extras
        extras = [
            clip.extras.get(key, np.full(samples, resting.get(key, [0.0])[0]))
            for key in self._extras
        ]
        return np.column_stack([clip.poses.reshape(samples, -1), *extras, self._depth(clip.poses)])

    def _columns_of(self, role: str, bones: tuple[int, ...] | None) -> np.ndarray:
        is_whole, every = bones is None, np.arange(len(self._skeleton.parents))
        extras = [is_whole and key in self.clips[role].extras for key in self._extras]
        return np.r_[
            np.repeat(np.isin(every, every if bones is None else bones), 10), extras, is_whole
        ]

    def _depth(self, poses: np.ndarray) -> np.ndarray:
        figure, depth = Figure(self._skeleton, poses), np.zeros(len(poses))
        for leg in self._anatomy.legs:
            sole = figure.skin(leg.sole, leg.sole_bones, leg.sole_weights)
            depth = np.maximum(depth, -sole[..., 2].min(axis=1))
        return depth

    def _joints(self, poses: np.ndarray) -> np.ndarray:
        """Return (poses, joints, 3) points a little along bones, so that a tip's turn counts."""
        anatomy, figure = self._anatomy, Figure(self._skeleton, poses)
        chains = (anatomy.neck, *anatomy.arms, *(leg.joints for leg in anatomy.legs))
        bones = [bone for chain in chains for bone in chain] or [*range(len(poses[0]))]
        bones = bones[:: -(1 + len(bones) // MOST_JOINTS)]
        tips = [figure.head(bone) + 0.08 * self._size * figure.axes(bone)[..., 1] for bone in bones]
        return np.stack(tips, axis=1)


def _rounded(weight: np.ndarray, steps: int = WEIGHTS) -> np.ndarray:
    return np.rint(weight * steps) / steps
