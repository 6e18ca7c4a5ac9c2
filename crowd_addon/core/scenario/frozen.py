"""Defines frozen agents, whose recorded motion a simulation repeats."""

from dataclasses import dataclass

import numpy as np

from ..recording.recording import Recording


@dataclass(frozen=True, kw_only=True, eq=False)
class Frozen:
    """Holds agents who move as they are recorded. To the others they are bodies that never yield.

    The motion has the scenario's rate and length. Its agents are matched by id, and stay in the
    result even if their population's count no longer reaches them. One whose `character` is -1
    has only its motion frozen, and is otherwise who the scenario makes it.
    """

    motion: Recording
    # (agents,) s from which each is simulated like any other; None or infinite: never.
    until: np.ndarray | None = None
    resumes: bool = False  # those who are let go skip the goals that their motion has reached

    @property
    def ends(self) -> np.ndarray:
        """Return the time at which each agent stops being frozen, which is infinite for never."""
        return np.full(len(self.motion.agent_id), np.inf) if self.until is None else self.until
