"""Adds wind, vortex and radial fields to where walkers want to go."""

import numpy as np

from ...runtime.model import WIND, Model
from ...runtime.state import CHASE, ESCORT, FOLLOW, PINNED, REST, State
from ...world.forces import flow_at

BALANCED = 0.15  # m/s; where a force all but cancels an agent's own wish, it stands
BRACING = 2.0  # s of a wind's drift before a goal, in which an agent braces more and more
BRACED = 1.0  # m from a goal, within which no wind moves it
LEANING = 0.8  # of an agent's speed


def add_forces(turn: np.ndarray, model: Model, state: State) -> None:
    """Add the force fields' drift to the wanted velocities of these agents."""
    turn = turn[state.intention.present[turn] & (state.traits.force_response[turn] != 0)]
    turn = turn[state.intention.mode[turn] < PINNED]
    places, response = state.movement.position[turn], state.traits.force_response[turn, None]
    drift = flow_at(model.forces, state.tick, places, level=True)[:, :2] * response
    if (model.forces.kind == WIND).any():
        wind = flow_at(model.forces, state.tick, places, only=WIND)[:, :2] * response
        drift += _resisted(wind, turn, model, state) - wind
    wanted = state.command.wanted[turn] + drift
    speed = np.linalg.norm(wanted, axis=1, keepdims=True) + 1e-9
    wanted[(speed[:, 0] < BALANCED) & drift.any(axis=1)] = 0
    state.command.wanted[turn] = wanted * np.minimum(1, model.agents.max_speed[turn, None] / speed)
    state.command.swept[turn] = np.linalg.norm(drift, axis=1) > 0.05


def _resisted(wind: np.ndarray, turn: np.ndarray, model: Model, state: State) -> np.ndarray:
    """Return the drift that is left of a wind, once agents do what they can to keep to a goal."""
    intention, own = state.intention, state.command.wanted[turn]
    leaders = np.where(intention.mode[turn] == ESCORT, model.agents.group[turn], turn)
    mode, strength = intention.mode[leaders], np.linalg.norm(wind, axis=1)
    share = ((state.command.remaining[leaders] - BRACED) / (BRACING * strength + 1e-6)).clip(0, 1)
    share = np.where(mode == REST, intention.visits[leaders] == 0, share)
    share[np.isin(mode, (FOLLOW, CHASE))] = 1  # their routes end at a point that moves on
    wind, speed = wind * share[:, None], np.linalg.norm(own, axis=1)
    way = own / (speed[:, None] + 1e-9)
    along = (wind * way).sum(axis=1)
    spare = speed**2 - ((wind**2).sum(axis=1) - along**2)
    headway = along + np.sqrt(spare.clip(0))
    # Heading for the goal would miss it in a wind this strong, so they lean into that.
    leans = (mode != REST) & (strength * share > LEANING * speed) & (spare > 0) & (headway > 0)
    return np.where(leans[:, None], way * headway[:, None] - own, wind)
