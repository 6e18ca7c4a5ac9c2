"""Picks the poses that a flipbook holds. The nearest of them stands in for each of the others."""

from collections.abc import Generator, Iterator

import numpy as np

from .catalog import Catalog
from .usage import Usage

CANDIDATES = 16_000  # poses among which the flipbook's are picked
LOT = 4000  # poses worked on in one slice


class Selection:
    """Holds the poses that a flipbook keeps, and which of them shows for each of the others.

    It grows span by span, so the frames that a shorter shot had keep their poses.
    """

    def __init__(self, catalog: Catalog, usage: Usage) -> None:
        self._catalog, self._usage = catalog, usage
        self.kept = np.empty(0, np.int64)  # numbers of the catalog
        self.first_kept = 0  # how many of those the first span with any has
        self.stand_ins = np.zeros(usage.counts.shape, np.int32)  # by span and number, into kept

    def wanted(self, span: int) -> int:
        """Return how many poses the flipbook would have with all those of a span."""
        return len(np.union1d(self.kept, np.flatnonzero(self._usage.counts[span])))

    def extend(self, span: int, room: int) -> Iterator[None]:
        """Add poses for a span until there are `room` in all, in short slices."""
        used, uses = self._usage.used_in(span), self._usage.counts[span]
        new, index = used[~np.isin(used, self.kept)], self.stand_ins[span]
        count = max(room - len(self.kept), 0)
        picks = new
        if len(new) > count:
            picks = yield from self._picked(_candidates(new, uses), uses, count)
        self.kept = np.concatenate([self.kept, _by_use(picks, uses)])
        self.first_kept = self.first_kept or len(self.kept)
        if len(new) > count:
            shapes = self._catalog.shapes(self.kept)
            middle = shapes.mean(axis=0)
            shapes -= middle
            for first in range(0, len(new), LOT):
                own = new[first : first + LOT]
                products = (self._catalog.shapes(own) - middle) @ shapes.T
                index[own] = ((shapes**2).sum(axis=1) / 2 - products).argmin(axis=1)
                yield
        index[self.kept] = np.arange(len(self.kept))

    def _picked(
        self, numbers: np.ndarray, uses: np.ndarray, count: int
    ) -> Generator[None, None, np.ndarray]:
        """Pick, time after time, the pose that is farthest from those kept and is often seen."""
        if not count:
            return numbers[:0]
        numbers, lots = np.concatenate([self.kept, numbers]), []
        for first in range(0, len(numbers), LOT):
            lots.append(self._catalog.shapes(numbers[first : first + LOT]))
            yield
        shapes = np.concatenate(lots)
        shapes -= shapes.mean(axis=0)
        squares, gaps = (shapes**2).sum(axis=1), np.full(len(numbers), 1e6, np.float32)
        weights, picks = np.sqrt(uses[numbers].clip(1)).astype(np.float32), list[int]()
        for done in range(min(len(self.kept) + count, len(numbers))):
            pick = done if done < len(self.kept) else int((gaps * weights).argmax())
            picks.append(pick)
            distances = np.abs(squares - 2 * (shapes @ shapes[pick]) + squares[pick])
            np.minimum(gaps, distances, out=gaps)
            gaps[pick] = -1
            if done % 256 == 255:
                yield
        return numbers[picks[len(self.kept) :]]


def _by_use(numbers: np.ndarray, uses: np.ndarray) -> np.ndarray:
    return numbers[np.argsort(-uses[numbers], kind="stable")]


def _candidates(used: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """Return the most used poses and an even sample of all, so that a rare act has its part."""
    if len(used) <= CANDIDATES:
        return used
    is_candidate = np.isin(used, _by_use(used, uses)[: CANDIDATES // 2])
    is_candidate[:: 2 * len(used) // CANDIDATES] = True
    return used[is_candidate]
