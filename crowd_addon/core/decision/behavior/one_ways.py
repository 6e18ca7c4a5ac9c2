"""Opens each escalator and moving walkway to the routes of those who go its way.

On the navmesh a conveyor is dear, so that nobody takes one by a straight walk.
"""

import numpy as np

from ...runtime.model import Cohort, Model
from ...runtime.state import TRAVEL, State
from ...scenario.conveyors import Belt

ON_FOOT = 1.7  # what all other ground costs, against being carried


class OneWays:
    """Holds the conveyors, and the nodes of each on every cohort's navmesh."""

    def __init__(self, belts: list[Belt], model: Model) -> None:
        self._belts = belts
        self._nodes = {
            cohort.first_node: [
                np.flatnonzero(x.locate(cohort.navmesh.graph.center)[2]) for x in belts
            ]
            for cohort in model.cohorts
        }

    def suit(self, agents: np.ndarray, model: Model, state: State) -> np.ndarray:
        """Flag (agents, conveyors) those that lead each agent toward where it is going."""
        intention, ends = state.intention, state.intention.target[agents].astype(float)
        travels = intention.mode[agents] == TRAVEL
        ends[travels] = model.goals.center[intention.choices[agents[travels], 0]]
        ways = ends - state.movement.position[agents]
        flags = [
            ways[:, 2] * np.sign(belt.rise) > 0.5 if belt.has_steps else ways @ belt.ahead > 0
            for belt in self._belts
        ]
        return np.column_stack(flags)

    def opened(
        self, cost: np.ndarray, cohort: Cohort, suits: np.ndarray, prefers: bool
    ) -> np.ndarray:
        """Return a cost field in which the flagged conveyors cost as ground does, or else less."""
        if not suits.any():
            return cost
        own = cost * np.float32(ON_FOOT if prefers else 1)
        for nodes, is_open in zip(self._nodes[cohort.first_node], suits, strict=True):
            if is_open:  # a queue on it still counts
                own[nodes] = cost[nodes] - cohort.navmesh.graph.cost[nodes] + 1
        return own
