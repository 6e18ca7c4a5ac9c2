"""Motivation: which goal each agent pursues now, and when it has had enough of it."""

import numpy as np

from ...data.model import Model
from ...data.state import State, thinkers, time_of
from .intend import intend


def choose(model: Model, state: State) -> None:
    for cohort, turn in zip(model.cohorts, thinkers(model, state), strict=True):
        incidents = np.empty((len(turn), 3), np.int32)
        count = intend(
            turn,
            time_of(model, state),
            model.agents,
            model.goals,
            cohort.surface.graph,
            state.percepts,
            state.routes,
            state.command,
            state.movement,
            state.intention,
            incidents,
        )
        if count:
            state.incidents.append((state.tick, incidents[:count].copy()))
