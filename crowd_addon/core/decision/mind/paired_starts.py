"""Starts the paired actions that behaviors ask for, through a controller or with a meeting."""

import math
from typing import Protocol

import numpy as np

from ...actions.kinds import ACTIONS
from ...scenario.behaviors import Steps
from .avatar import Avatar
from .behaviors.pairing import meet_now

REFUSED = 0.25  # s that a failed start takes, so that a behavior may simply try again


class PairedStarter(Protocol):
    """Lists what a controller offers that carries out a kind of paired action, by model rows."""

    def start(self, first_rows: np.ndarray, second_rows: np.ndarray) -> np.ndarray:
        """Start the action for these pairs, and flag those for whom it has begun."""

    def is_busy(self, rows: np.ndarray) -> np.ndarray:
        """Flag the agents who are in the action."""


class PairedStarts:
    """Holds the controllers that start paired actions, and the agents who wait for their ends."""

    def __init__(self) -> None:
        self.starters: dict[str, PairedStarter] = {}  # by kind
        self._waiting: dict[str, dict[int, Avatar]] = {}  # by kind and row

    def steps(self, agent: Avatar, kind: str, other: int) -> Steps:
        """Do a paired action with the agent of an id, and return whether it took place."""
        pool, row = agent.pool, agent.pool.row_of(other)
        paired = (name for name, x in ACTIONS.items() if x.pairing and not x.pairing.is_fight)
        kinds = [*paired, *self.starters]
        if kind not in kinds:
            raise ValueError(
                f"there is no paired action '{kind}', only {', '.join(sorted({*kinds}))}"
            )
        if row < 0 or row == agent.index:
            raise ValueError(f"{other} is not the id of another agent who walks")
        if not pool.state.intention.present[row]:
            is_done = False
        elif kind in self.starters:
            is_done = yield from self._through_controller(agent, kind, row)
        else:
            is_done = row in pool.avatars and (yield from meet_now(kind, agent, pool.avatars[row]))
        if not is_done:
            yield agent.wait(REFUSED)
        return is_done

    def end_waits(self) -> None:
        """End the step of each agent whose controller has finished its action."""
        for kind, waiting in self._waiting.items():
            if waiting:
                rows = np.fromiter(waiting, np.int64)
                for row in rows[~self.starters[kind].is_busy(rows)].tolist():
                    waiting.pop(row).agenda.end_step(True)

    def _through_controller(self, agent: Avatar, kind: str, row: int) -> Steps:
        """Have a controller start an action, wait for its end, and return whether it began."""
        if not self.starters[kind].start(np.array([agent.index]), np.array([row]))[0]:
            return False
        waiting = self._waiting.setdefault(kind, {})
        waiting[agent.index] = agent
        try:
            yield agent.wait(math.inf)._replace(name=kind)
        finally:
            waiting.pop(agent.index, None)
        return True
