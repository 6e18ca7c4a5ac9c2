"""Lets a troop keep its pace. Walkers slow down in any dense crowd, and a herd does not."""

import numpy as np

from ...maths.rotations import dot, norm
from ...runtime.model import Model
from ...runtime.state import State

HEADWAY = 0.9  # s in which a mount would close the gap to the one ahead
LANE = 1.1  # of two radii to either side, within which another is in the way
ALONG = 0.9  # the cosine from which a chosen way counts as the wanted one


def keep_up(rows: np.ndarray, model: Model, state: State) -> None:
    """Raise the speeds that steering has chosen, as far as those who are in the way allow."""
    movement, percepts, wanted = state.movement, state.percepts, state.command.wanted[rows]
    speed, wish = norm(movement.safe[rows]), norm(wanted)
    is_free = (dot(movement.safe[rows], wanted) > ALONG * speed * wish) & (speed < 0.98 * wish)
    is_free &= percepts.mover_count[rows] == 0
    rows, speed, wish = rows[is_free], speed[is_free], wish[is_free]
    others, way = percepts.agents[rows], (movement.safe[rows] / speed[:, None])[:, None]
    offsets = movement.position[others, :2] - movement.position[rows, None, :2]
    ahead, touch = dot(offsets, way), model.agents.radius[others] + model.agents.radius[rows, None]
    aside = np.abs(offsets[..., 0] * way[..., 1] - offsets[..., 1] * way[..., 0])
    is_seen = np.arange(others.shape[1]) < percepts.agent_count[rows, None]
    in_the_way = is_seen & (ahead > 0.5 * touch) & (aside < LANE * touch)
    allowed = dot(movement.velocity[others], way) + (ahead - LANE * touch) / HEADWAY
    most = np.where(in_the_way, allowed, np.inf).min(axis=1, initial=np.inf)
    movement.safe[rows] *= np.maximum(np.minimum(most, wish) / speed, 1)[:, None]
