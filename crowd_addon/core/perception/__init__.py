"""Perception: who and what is near each agent."""

from ..data.model import Model
from ..data.state import State, turns
from .neighbor_table import REFRESH_TICKS, refresh_table
from .sight import look


def sense(model: Model, state: State) -> None:
    if state.tick % REFRESH_TICKS == 0 and model.cohorts:
        refresh_table(model, state)
    for turn, cohort in turns(model, state):
        look(turn, cohort, model, state)
