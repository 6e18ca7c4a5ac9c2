"""Deals out the lanes of a wide path, so that those who join it need not cross each other."""

import numpy as np

from ..runtime.model import PATH, Agents, Goals

MOST_POINTS = 48  # of a path, by which an agent's side of it is told


def sort_lanes(agents: Agents, goals: Goals, position: np.ndarray, rows: slice) -> None:
    """Reorder a population's lanes from left to right, as its agents start beside their path."""
    own = range(*agents.goals[rows.start]) if rows.stop > rows.start else ()
    goal = next((each for each in own if goals.kind[each] == PATH), None)
    if goal is None:
        return
    points = goals.points[slice(*goals.shape[goal])]
    marks = np.linspace(0, points[-1, 3], MOST_POINTS)
    line = np.interp(marks, points[:, 3], points[:, 0] + 1j * points[:, 1])
    places = position[rows, 0] + 1j * position[rows, 1]
    nearest, right = np.full(len(places), np.inf), np.zeros(len(places))
    for point, way in zip(line, np.exp(1j * np.angle(np.gradient(line))), strict=True):
        offsets = (places - point) / way
        right = np.where(np.abs(offsets) < nearest, -offsets.imag, right)
        nearest = np.minimum(nearest, np.abs(offsets))
    lanes = agents.lane[rows]
    lanes[np.lexsort((agents.id[rows], right))] = np.sort(lanes)
