"""Counts how often each pose of a catalog shows, apart for each stretch of a shot's frames."""

import numpy as np

_NEVER = np.iinfo(np.int64).max


class Usage:
    """Holds the uses of a catalog's poses in each stretch.

    A stretch is the frames that one span of a bake added. The last one is the handles.
    """

    def __init__(self, poses: int, stretches: int) -> None:
        self.counts = np.zeros((stretches, poses), np.int64)
        self._firsts = np.full((stretches, poses), _NEVER)

    def add(self, stretch: int, numbers: np.ndarray, ranks: np.ndarray) -> None:
        """Count some uses. `ranks` orders them in a way that a longer shot does not change."""
        shows = numbers >= 0
        self.counts[stretch] += np.bincount(numbers[shows], minlength=self.counts.shape[1])
        np.minimum.at(self._firsts[stretch], numbers[shows], ranks[shows])

    def used_in(self, stretch: int) -> np.ndarray:
        """Return the poses of a stretch by their first use, as a longer shot renumbers them."""
        used = np.flatnonzero(self.counts[stretch])
        return used[self._firsts[stretch, used].argsort()]
