"""Counts how often each pose of a catalog shows, apart for each span of a bake."""

import numpy as np

_NEVER = np.iinfo(np.int64).max


class Usage:
    """Holds the uses of a catalog's poses in each span.

    A frame counts for the first span that has it. The handles count as one more span.
    """

    def __init__(self, poses: int, spans: int) -> None:
        self.counts = np.zeros((spans, poses), np.int64)
        self._firsts = np.full((spans, poses), _NEVER)

    def add(self, span: int, numbers: np.ndarray, ranks: np.ndarray) -> None:
        """Count some uses. `ranks` orders them in a way that a longer shot does not change."""
        shows = numbers >= 0
        self.counts[span] += np.bincount(numbers[shows], minlength=self.counts.shape[1])
        np.minimum.at(self._firsts[span], numbers[shows], ranks[shows])

    def used_in(self, span: int) -> np.ndarray:
        """Return the poses of a span by their first use, as a longer shot renumbers them."""
        used = np.flatnonzero(self.counts[span])
        return used[self._firsts[span, used].argsort()]
