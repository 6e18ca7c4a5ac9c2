"""Behavior: from an intention to a route, and from the route to a wanted velocity."""

import numpy as np

from ...data.model import TICK_RATE, Model
from ...data.state import State, thinkers, time_of
from .forces import add_forces
from .planning import serve_requests
from .tolls import update_tolls
from .wayfinding import find_way


def act(model: Model, state: State) -> None:
    for index, turn in enumerate(thinkers(model, state)):
        if state.tick % TICK_RATE == 0:
            update_tolls(model, state, index)
        _find_way(model, state, index, turn)
        served = serve_requests(model, state, index, turn)
        if len(served):
            _find_way(model, state, index, served)
        if len(model.forces.kind):
            add_forces(model, state, turn)


def _find_way(model: Model, state: State, cohort: int, turn: np.ndarray) -> None:
    find_way(
        turn,
        time_of(model, state),
        model.agents,
        model.goals,
        model.cohorts[cohort].surface.graph,
        state.tolls[cohort],
        state.intention,
        state.movement,
        state.routes,
        state.command,
    )
