"""Perception: who and what is near each agent."""

from ..data.model import Model
from ..data.state import State, thinkers
from .neighbor_table import REFRESH_TICKS, refreshed_table
from .sight import look


def sense(model: Model, state: State) -> None:
    if state.tick % REFRESH_TICKS == 0:
        state.table = refreshed_table(model, state)
    for cohort, turn in zip(model.cohorts, thinkers(model, state), strict=True):
        look(
            turn,
            model.agents,
            cohort.surface.walls,
            model.movers.at(state.tick),
            state.table,
            state.intention,
            state.movement,
            state.percepts,
        )
