"""How a humanoid's bones must turn to move as another does, whatever their names and axes.

Limbs go by the places of their joints, and the rest by how it turns about its own mean. So the
source's rest pose, which in a clip's file is often just its first frame, hardly matters.
"""

import numpy as np

from ..maths.rotations import cross, dot, matrix_of, norm, quaternion_of, rotated, unit
from ..maths.signals import slope, smoothed
from .anatomy import UP, Layout
from .motion import UPRIGHTINGS, Body, Motion
from .poses import moved, nearest_rotation, yaw
from .tree import Tree

AHEAD, LEFT = np.array([1.0, 0, 0]), np.array([0.0, 1, 0])
BENT = 0.2  # the sine of the least angle at an elbow that shows which way it folds
# These are shares of the leg's length.
BALL = np.array([0.16, 0, -0.1])  # from the ankle, for a skeleton with no toes
WOBBLE = 0.005  # a planted foot rises this much in captured motion

Turns = dict[int, np.ndarray]  # (samples, 3, 3) by bone: from the standing pose, in world space


class Mimic:
    """`turns` are for the bones that have a counterpart, and `pelvis` for the body as a whole.

    `middle` is (samples, 3): where the point between the hips goes. `clearances` are (samples,)
    for each leg: how far the foot is off the ground.
    """

    def __init__(self, motion: Motion, layout: Layout, body: Body, standing: np.ndarray) -> None:
        """`standing` is (bones, 3): the body's heads in its standing pose."""
        self._motion, self._from, self._to, self._standing = motion, layout, body.layout, standing
        self._heads, self._axes = motion.heads, nearest_rotation(motion.matrices[..., :3, :3])
        self._trees = Tree(motion.parents), Tree(body.skeleton.parents)
        across = self._heads[:, layout.legs[0][0]] - self._heads[:, layout.legs[1][0]]
        angles = np.unwrap(np.arctan2(-across[:, 0], across[:, 1]))
        if np.ptp(angles) < 1:  # hips swing with each step, which is no turn
            angles = np.full(len(angles), angles.mean())
        self._heading = yaw(smoothed(angles, 0.3 / motion.step))[:, :3, :3]
        self.turns: Turns = {}
        self.pelvis = self._trunk()
        for theirs, ours in zip(layout.arms, body.layout.arms, strict=True):
            self._arm(theirs, ours)
        legs = list(zip(layout.legs, body.layout.legs, strict=True))
        self._size = np.mean([_length(standing, b) / _length(self._heads, a) for a, b in legs])
        self.clearances: list[np.ndarray] = []
        floor = np.mean([self._foot(theirs, ours) for theirs, ours in legs])
        self.middle = self._size * _between(self._heads, layout.legs) + floor * UP
        for side in range(2):
            self.bend_leg(side, np.zeros(len(self.middle)))

    def _swing(self, bone: int, frames: np.ndarray, when: np.ndarray | None = None) -> np.ndarray:
        """The frames as the bone carries them, if on average it holds them where they are."""
        held = (frames.swapaxes(1, 2) @ self._axes[:, bone])[slice(None) if when is None else when]
        return self._axes[:, bone] @ nearest_rotation(held.sum(axis=0)).T

    def _trunk(self) -> np.ndarray:
        source, target = self._from, self._to
        upward = _between(self._heads, source.arms) - _between(self._heads, source.legs)
        pitch = np.arctan2(dot(upward, self._heading[:, :, 0]), upward[:, 2]).mean()
        lean = pitch - self._upright_pitch()

        def leaning(turns: np.ndarray, share: float) -> np.ndarray:
            return turns @ matrix_of(quaternion_of(LEFT * lean * share))

        hips = self._trees[0].fork(leg[0] for leg in source.legs)
        pelvis = leaning(self._swing(max(hips, 0), self._heading), 1)
        # Each bone of the back turns as the other's back does at the same share of its height.
        theirs = [*source.spine] or [max(hips, 0)]
        swings = [leaning(self._swing(bone, self._heading), 1) for bone in theirs]
        for place, bone in enumerate(target.spine, 1):
            at = place / len(target.spine) * len(theirs)
            below, above = [pelvis, *swings][int(at - 1e-9) :][:2]
            self.turns[bone] = nearest_rotation(below + (at - int(at - 1e-9)) * (above - below))
        head = self._swing(source.neck[-1] if source.neck else theirs[-1], self._heading)
        for place, bone in enumerate(target.neck, 1):
            share = place / len(target.neck)
            self.turns[bone] = nearest_rotation(swings[-1] + share * (head - swings[-1]))
        for arms in zip(source.arms, target.arms, strict=True):
            collars = [
                tree.path(arm[0], tree.fork(each[0] for each in layout.arms))[:-1]
                for tree, arm, layout in zip(self._trees, arms, (source, target), strict=True)
            ]
            if all(collars):
                self.turns[collars[1][0]] = leaning(self._swing(collars[0][0], self._heading), 1)
        return pelvis

    def _upright_pitch(self) -> float:
        """How far the shoulders are ahead of the hips with no lean. Skeletons differ in that."""
        source = self._from
        rest = self._motion.rest[:, :3, 3]
        legs = _between(rest, source.legs) - _between(rest, source.legs, -1)
        rest = moved(max(UPRIGHTINGS, key=lambda turn: float(turn[2, :3] @ legs)), rest)
        ahead = unit(cross(rest[source.legs[0][0]] - rest[source.legs[1][0]], UP))
        strides = [(rest[joint] - rest[leg[0]]) @ ahead for leg in source.legs for joint in leg]
        if np.abs(strides).max() > 0.1 * _length(rest, source.legs[0]):  # it does not stand
            rest, source, ahead = self._standing, self._to, AHEAD
        upward = _between(rest, source.arms) - _between(rest, source.legs)
        return float(np.arctan2(upward @ ahead, upward[2]))

    def _hinges(self, limb: tuple[int, ...], usual: np.ndarray) -> list[np.ndarray]:
        """(samples, 3) the axis of the middle joint, as the upper and the lower bone carry it."""
        upper, lower = _segments(self._heads, limb)
        folds = cross(unit(upper), unit(lower)) + 0.02 * usual  # which decides if it is straight
        axes = [self._axes[:, bone] for bone in limb[:2]]
        return [each @ unit(rotated(each.swapaxes(1, 2), folds).sum(axis=0)) for each in axes]

    def _arm(self, theirs: tuple[int, ...], ours: tuple[int, ...]) -> None:
        segments, resting = _segments(self._heads, theirs), _segments(self._standing, ours)
        hinges = self._hinges(theirs, cross(unit(segments[0]), self._heading[:, :, 0]))
        fold, usual = cross(*map(unit, resting)), unit(cross(resting[0], AHEAD))
        hinge = fold if norm(fold) > BENT and fold @ usual > 0 else usual
        for bone, now, axis, rest in zip(ours, segments, hinges, resting, strict=False):
            self.turns[bone] = _frame(now, axis) @ _frame(rest, hinge).T
        self.turns[ours[-1]] = self._swing(theirs[-1], self.turns[ours[1]])

    def bend_leg(self, side: int, lift: np.ndarray) -> None:
        """`lift` is (samples,): how far above its own path the ankle is held."""
        theirs, ours = self._from.legs[side], self._to.legs[side]
        resting = _segments(self._standing, ours)
        thigh, shin = map(norm, resting)
        reach = self._size * sum(_segments(self._heads, theirs)) + lift[:, None] * UP
        hinge = self._hinges(theirs, self._heading[:, :, 1])[0]
        # The ankle follows the scaled path, so that a planted foot stays put on any proportions.
        span = np.clip(norm(reach), abs(thigh - shin) + 1e-9, thigh + shin)
        along = (span**2 + thigh**2 - shin**2) / (2 * span)
        out = np.sqrt(np.maximum(thigh**2 - along**2, 0))
        knee = unit(reach) * along[:, None] + unit(cross(reach, hinge)) * out[:, None]
        segments = (knee, unit(reach) * span[:, None] - knee)
        for bone, now, rest in zip(ours, segments, resting, strict=False):
            self.turns[bone] = _frame(now, hinge) @ _frame(rest, LEFT).T

    def _foot(self, theirs: tuple[int, ...], ours: tuple[int, ...]) -> float:
        """Returns the height of the source's ground, once it is scaled, in the body's space."""
        length = _length(self._heads, theirs)
        # A foot is flat while its ankle is low and it turns least.
        height = self._heads[:, theirs[-1], 2]
        spin = np.linalg.norm(slope(self._axes[:, theirs[-1]]), axis=(1, 2))
        low = height <= np.percentile(height, 35)
        flat = low & (spin <= np.percentile(spin[low], 40))
        self.turns[ours[-1]] = self._swing(theirs[-1], self._heading, flat)
        toes = self._trees[0].children[theirs[-1]]
        ball = height + (self.turns[ours[-1]] @ BALL)[:, 2] * length
        if toes:
            toe = min(toes, key=lambda bone: self._heads[flat, bone, 2].mean())
            ball = self._heads[:, toe, 2]
            forefoot = self._standing[ours[-1], 0] + 0.02 * length * self._size
            for bone in self._trees[1].children[ours[-1]]:
                if self._standing[bone, 0] > forefoot:
                    self.turns[bone] = self._swing(toe, self._heading, flat)
        off = np.minimum(height - height[flat].mean(), ball - ball[flat].mean())
        self.clearances.append(self._size * np.maximum(off - WOBBLE * length, 0))
        return float(self._standing[ours[-1], 2] - self._size * height[flat].mean())


def _segments(heads: np.ndarray, limb: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    top, middle, end = (heads[..., bone, :] for bone in (limb[0], limb[1], limb[-1]))
    return middle - top, end - middle


def _length(heads: np.ndarray, limb: tuple[int, ...]) -> float:
    return float(np.mean(sum(map(norm, _segments(heads, limb)))))


def _between(heads: np.ndarray, limbs: tuple[tuple[int, ...], ...], joint: int = 0) -> np.ndarray:
    return heads[..., [limb[joint] for limb in limbs], :].mean(axis=-2)


def _frame(along: np.ndarray, hinge: np.ndarray) -> np.ndarray:
    along = unit(along)
    third = unit(cross(along, hinge))
    return np.stack([along, cross(third, along), third], axis=-1)
