"""Finds legs and arms among bones, by where they are and how they bend."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..maths.rotations import dot, norm, unit
from .tree import Tree

Limb = tuple[int, ...]  # the bones that bend, from the body outward

SHORTEST_LEG = 0.13  # of the body's height
# The foot is the first joint below this share of its leg. On four legs it is the fetlock.
ANKLE_HEIGHT, FETLOCK_HEIGHT = 0.34, 0.2
STRAIGHT = np.radians(3)  # a bone that never bends more than this only twists
MIRRORED = 0.85  # the least ratio between the lengths of a left and a right limb
SPLAYED = 0.7  # of its length: how far out to the side a fin or a wing ends
FOREARM = 0.92  # of the upper arm's length


class Shape(NamedTuple):
    """A body that stands or walks, with Z up and the floor at 0. It may turn and travel."""

    tree: Tree
    heads: np.ndarray  # (samples, bones, 3)
    centers: np.ndarray  # (samples, bones, 3) of each bone's own skin; with none, its head
    lows: np.ndarray  # (bones,) the lowest that its own skin gets
    height: float
    contact: float  # a bone that gets this low touches the ground

    def lengths(self, chain: Sequence[int]) -> np.ndarray:
        """From each head to the next."""
        return norm(np.diff(self.heads[:, list(chain)], axis=1)).mean(axis=0)

    def bends(self, chain: Sequence[int]) -> np.ndarray:
        """The largest angle at each bone. The ends count as bent."""
        along = unit(np.diff(self.heads[:, list(chain)], axis=1))
        angles = np.arccos(np.clip(dot(along[:, :-1], along[:, 1:]), -1, 1)).max(axis=0)
        return np.concatenate([[np.pi], angles, [np.pi]])


def find_legs(shape: Shape) -> list[tuple[Limb, Limb]]:
    """No pair, one or two. Which leg is the left is not known yet."""
    chains = _chains_to_ground(shape, -1)
    if len(chains) >= 4 and len(pairs := _best_pairs(shape, chains, FETLOCK_HEIGHT)) == 2:
        return pairs
    pairs = _best_pairs(shape, chains, ANKLE_HEIGHT)
    # Four legs may sprawl, as a lizard's do, but nothing stands on two that do.
    return [] if len(pairs) == 1 and _is_splayed(shape, *pairs[0]) else pairs


def _is_splayed(shape: Shape, one: Limb, other: Limb) -> bool:
    tops, ends = (shape.heads[:, one[end]] - shape.heads[:, other[end]] for end in (0, -1))
    outward = (norm(ends) - norm(tops)).min() / 2  # the least, as a stride parts the feet too
    return bool(outward > SPLAYED * shape.lengths(one).sum())


def _best_pairs(shape: Shape, chains: list[list[int]], ankle: float) -> list[tuple[Limb, Limb]]:
    pairs = [pair for two in combinations(chains, 2) if (pair := _pair_of(shape, *two, ankle))]

    def merit(pair: tuple[Limb, Limb]) -> float:
        """A skirt ends higher and bends less than a leg, and leftover controls start lower."""
        low = max(shape.lows[shape.tree.branch(leg[-1])].min() for leg in pair)
        top = min(shape.heads[:, leg[0], 2].mean() for leg in pair)
        bend = min(shape.bends(leg)[1:-1].max() for leg in pair)
        apart = norm(shape.heads[:, pair[0][0]] - shape.heads[:, pair[1][0]]).mean()
        # A tail may start nearer to a leg than the other leg does, but is no copy of it.
        unlike = np.ptp([shape.lengths(leg[:3]) for leg in pair], axis=0).sum()
        unlike += np.ptp([shape.heads[:, leg[0], 2].mean() for leg in pair])
        return (top - 3 * low - 2 * apart - 6 * unlike) / shape.height + 0.1 * bend

    def top(pair: tuple[Limb, Limb]) -> np.ndarray:
        return shape.heads[:, [leg[0] for leg in pair], :2].mean(axis=1)

    pairs.sort(key=merit, reverse=True)
    for pair in pairs[1:]:
        is_apart = norm(top(pair) - top(pairs[0])).mean() > 0.4 * shape.lengths(pair[0]).sum()
        if is_apart and not set(pair) & set(pairs[0]):
            return [pairs[0], pair]
    return pairs[:1]


def _pair_of(
    shape: Shape, one: list[int], other: list[int], ankle: float
) -> tuple[Limb, Limb] | None:
    first, second = (leg_of(shape, chain, ankle=ankle) for chain in (one, other))
    if first and one.index(first[-1]) < len(other):
        # Twin chains get the same joints, however near a threshold one of them is.
        count = one.index(first[-1]) + 1
        if np.allclose(shape.lengths(one[:count]), shape.lengths(other[:count]), rtol=0.1):
            second = tuple(other[one.index(bone)] for bone in first)
    return (first, second) if first and second and _are_mirrored(shape, first, second) else None


def _chains_to_ground(shape: Shape, bone: int) -> list[list[int]]:
    """Each from where it leaves the trunk."""
    tree = shape.tree
    below = [chain for child in tree.children[bone] for chain in _chains_to_ground(shape, child)]
    if len(below) > 1 or bone < 0:
        return below
    if below:
        return [[bone, *below[0]]]
    touching = [each for each in tree.branch(bone) if shape.lows[each] < shape.contact]
    chain = max((tree.path(each, tree.parents[bone]) for each in touching), key=len, default=[])
    is_tall = shape.heads[:, bone, 2].mean() > SHORTEST_LEG * shape.height
    return [chain] if len(chain) >= 3 and is_tall else []


def _are_mirrored(shape: Shape, one: Sequence[int], other: Sequence[int]) -> bool:
    shorter, longer = sorted(shape.lengths(limb).sum() for limb in (one, other))
    return shorter > MIRRORED * longer


def leg_of(
    shape: Shape,
    chain: list[int],
    top: int | None = None,
    foot: int | None = None,
    ankle: float = ANKLE_HEIGHT,
) -> Limb:
    """The joints in a chain of bones, between the ends if those are given. Empty if too few."""
    chain = _distinct(shape, chain if top is None else chain[chain.index(top) :], top, foot)
    while top is None and len(chain) > 3 and _is_pelvis(shape, chain):
        chain = chain[1:]
    if len(chain) < 3:
        return ()
    if foot is None:
        heights = shape.heads[:, chain, 2].min(axis=0)
        above = np.append(0, np.cumsum(shape.lengths(chain)))
        is_ankle = (heights < ankle * (heights + above)) & (shape.bends(chain) > STRAIGHT)
        is_ankle[:2], is_ankle[-1] = False, True
        chain = chain[: is_ankle.argmax() + 1]
    bends = shape.bends(chain)[1:-1]
    knees = np.flatnonzero(bends > max(STRAIGHT, 0.2 * bends.max()))
    if not len(knees):
        along = np.cumsum(shape.lengths(chain))
        knees = np.abs(along[:-1] - along[-1] / 2).argmin(keepdims=True)
    return (chain[0], *(chain[1 + knee] for knee in knees), chain[-1])


def _distinct(shape: Shape, chain: list[int], *kept: int | None) -> list[int]:
    """Of bones that start at one place, the last: it has the turns of all."""
    lengths = np.append(shape.lengths(chain), np.inf)
    return [b for b, n in zip(chain, lengths, strict=True) if n > 1e-3 * shape.height or b in kept]


def _is_pelvis(shape: Shape, chain: list[int]) -> bool:
    """Whether the first bone only leads out to the hip."""
    lengths = shape.lengths(chain)
    drop = (shape.heads[:, chain[0], 2] - shape.heads[:, chain[1], 2]).mean()
    is_short = lengths[0] < 0.4 * lengths[1]
    return is_short or (lengths[0] < 0.25 * lengths.sum() and drop < 0.75 * lengths[0])


def find_arms(shape: Shape, aside: np.ndarray, legs: Sequence[Limb]) -> tuple[Limb, ...]:
    """The longest two branches that mirror each other, left first. `aside` is for each bone."""
    tree = shape.tree
    reach: dict[int, list[int]] = {}  # the longest chain from each bone
    for bone in reversed(np.flatnonzero(tree.used).tolist()):
        chains = [[bone, *reach[child]] for child in tree.children[bone]]
        reach[bone] = max(chains, key=lambda chain: shape.lengths(chain).sum(), default=[bone])
    taken = {bone for leg in legs for bone in (*tree.path(leg[0]), *tree.branch(leg[0]))}
    hip_height = shape.heads[:, legs[0][0], 2].mean()
    best, longest = (), 0.0
    for children in tree.children.values():
        chains = [reach[child] for child in children if child not in taken]
        for pair in combinations([chain for chain in chains if len(chain) >= 3], 2):
            right, left = sorted(pair, key=lambda chain: aside[chain].mean())
            is_high = shape.heads[:, left[0], 2].mean() > hip_height + 0.08 * shape.height
            length = min(shape.lengths(chain).sum() for chain in pair)
            if is_high and length > longest and aside[left].mean() > 0 > aside[right].mean():
                arms = [arm_of(shape, chain, aside) for chain in (left, right)]
                if all(arms) and _are_mirrored(shape, *arms):
                    best, longest = tuple(arms), length  # type: ignore[assignment]
    return best


def arm_of(
    shape: Shape,
    chain: list[int],
    aside: np.ndarray,
    top: int | None = None,
    hand: int | None = None,
) -> Limb:
    """The three joints that are most like an arm's in their spacing. Empty if there are none."""
    along = np.append(0, np.cumsum(shape.lengths(chain)))
    if hand is None:  # where the fingers part
        forks = (
            bone
            for index, bone in enumerate(chain)
            if index > 1 and along[index] > 0.65 * along[-1] and len(shape.tree.children[bone]) > 1
        )
        hand = next(forks, None)
    bends = shape.bends(chain)
    merits = {}
    for i, j, k in combinations(range(len(chain)), 3):
        upper, lower = along[j] - along[i], along[k] - along[j]
        # A collarbone starts near the middle of the body.
        is_top = abs(aside[chain[i]]) > 0.15 * (upper + lower) if top is None else chain[i] == top
        if is_top and hand in (None, chain[k]) and min(upper, lower) > 0:
            spacing = upper + lower - 3 * abs(lower - FOREARM * upper)
            merits[chain[i], chain[j], chain[k]] = spacing + 0.1 * upper * (bends[j] > STRAIGHT)
    return max(merits, key=merits.__getitem__, default=())
