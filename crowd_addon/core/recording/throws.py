"""Defines the record of a rider who is thrown, and stores throws as arrays."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .falls import RISE_SECONDS

FLIGHT, SLIDE = 0.65, 0.55  # s from the saddle to the ground, and from there to rest


@dataclass(frozen=True, kw_only=True, eq=False)
class Throw:
    """Records when a rider left its mount, and where the mount went from there.

    Until then the two share the rider's root. The mount stays at the last sample of its path.
    """

    agent: int  # id
    start: float  # s from the first frame; it may lie in the pre-roll
    side: int  # on which the rider comes down: 1 is the left, and -1 the right
    rises: float  # s at which it starts to get up; infinite if it stays down
    path: np.ndarray  # (ticks, 4) the mount's x, y, z and heading, in world space

    @property
    def stands(self) -> float:
        """Return the time from which the rider is on its feet."""
        return self.rises + RISE_SECONDS


def throws_to_arrays(throws: Sequence[Throw]) -> dict[str, np.ndarray]:
    if not throws:
        return {}
    rows = [vars(throw) | {"path": len(throw.path)} for throw in throws]
    return {
        "throws": np.frombuffer(json.dumps(rows).encode(), np.uint8),
        "throw_paths": np.concatenate([throw.path for throw in throws]),
    }


def throws_from_arrays(stored: Mapping[str, np.ndarray]) -> list[Throw]:
    """Read the throws from a recording file's arrays.

    Raises KeyError, TypeError or ValueError if they are damaged.
    """
    if "throws" not in stored:
        return []
    rows = json.loads(stored["throws"].tobytes().decode())
    paths = np.split(stored["throw_paths"], np.cumsum([row["path"] for row in rows]))
    return [
        Throw(**row | {"path": path.reshape(row["path"], 4)})
        for row, path in zip(rows, paths, strict=False)
    ]
