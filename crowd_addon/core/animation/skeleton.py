"""Defines a character as the pose pass knows it: bones, what they are for, and clips."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..maths.inverses import inverted_affine

# A pose is (bones, 10): each bone's own transform, as Blender's pose bones hold it.
LOCATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
REST = np.array([0, 0, 0, 1, 0, 0, 0, 1, 1, 1], dtype=float)


@dataclass(frozen=True, kw_only=True, eq=False)
class Skeleton:
    """Holds plain bones: no constraint or driver, full inheritance, locations along their axes.

    A bone that is connected to its parent must have a location of zero in every pose.
    """

    parents: np.ndarray  # (bones,) -1 for a root; a parent comes before its children
    rest: np.ndarray  # (bones, 4, 4) in armature space
    stance: np.ndarray  # (4, 4) from armature space to metres, standing on the origin, facing +X

    @cached_property
    def unrest(self) -> np.ndarray:
        """Return (bones, 4, 4) from armature space to each bone's own, at rest."""
        return inverted_affine(self.rest)

    @cached_property
    def relative(self) -> np.ndarray:
        """Return (bones, 4, 3) each bone's axes and origin at rest, in its parent's space."""
        is_child = (self.parents >= 0)[:, None, None]
        matrices = np.where(is_child, self.unrest[self.parents] @ self.rest, self.rest)
        return np.ascontiguousarray(matrices[:, :3].swapaxes(1, 2), float)

    @cached_property
    def handedness(self) -> float:
        """Return -1 if the stance mirrors the bones, or else 1."""
        return float(np.sign(np.linalg.det(self.stance)))

    @cached_property
    def is_even(self) -> bool:
        """Tell whether the stance scales the bones alike in all directions."""
        scales = np.linalg.svd(self.stance[:3, :3], compute_uv=False)
        return bool(scales[-1] > 0.999 * scales[0])

    def resized(self, factor: float) -> "Skeleton":
        """Return the skeleton larger or smaller, sharing what was derived from its bones."""
        other, stance = copy(self), self.stance.copy()
        stance[:3] *= factor
        shared = ("relative", "handedness", "is_even")
        vars(other).update({name: getattr(self, name) for name in shared}, stance=stance)
        return other


@dataclass(frozen=True, kw_only=True, eq=False)
class Leg:
    """Names a leg's bones, and holds the skin of its sole."""

    joints: tuple[int, ...]  # the bones that bend, from the hip's to the foot; no twist bones
    sole: np.ndarray  # (points, 3) skin that may touch the ground, at rest in armature space
    sole_bones: np.ndarray  # (points, 4) that move each point
    sole_weights: np.ndarray  # (points, 4) adding up to 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Anatomy:
    """Names the bones of a character's body parts. Whatever was not found is left empty."""

    hips: int | None = None
    spine: tuple[int, ...] = ()  # from above the hips to the chest
    neck: tuple[int, ...] = ()  # up to and with the head
    arms: tuple[tuple[int, ...], ...] = ()  # upper arm, forearm, hand; left, then right
    legs: tuple[Leg, ...] = ()  # left, then right; hind legs first


@dataclass(frozen=True, kw_only=True, eq=False)
class Clip:
    """Holds the poses of an in-place loop.

    Samples are evenly spaced, and the last one repeats the first.
    """

    seconds: float
    poses: np.ndarray  # (samples, bones, 10)
    # (samples,) by data path and array index: channels that are no bone's transform
    extras: dict[tuple[str, int], np.ndarray] = field(default_factory=dict)
    cycles: int = 1  # of a left and a right step
    strike: float = 0.0  # the share of the clip that has played at a left strike
