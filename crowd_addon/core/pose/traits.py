"""Random traits of all agents at once. Each has its own draws, so one never changes another."""

from zlib import crc32

import numpy as np

from ..data.recording import IDS_PER_POPULATION, Recording


class Traits:
    def __init__(self, recording: Recording) -> None:
        from ..maths import streams  # loads numba, which registering must not

        own = np.rint(recording.variation[:, 1] * 2.0**24).astype(np.int64)
        keys = own * IDS_PER_POPULATION + recording.agent_id % IDS_PER_POPULATION
        self._module, self._streams = streams, streams.streams_of(0, keys)

    def uniform(self, trait: str, index: int = 0) -> np.ndarray:
        """(agents,) in [0, 1)."""
        return self._module.draws(self._streams, _purpose(trait), index)

    def normal(self, trait: str) -> np.ndarray:
        return self._module.normal_draws(self._streams, _purpose(trait))


def _purpose(trait: str) -> int:
    return crc32(trait.encode()) % 2**24
