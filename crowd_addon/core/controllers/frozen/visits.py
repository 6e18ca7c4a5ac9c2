"""Works out how far a recorded path has got with its agent's goals."""

import numpy as np

from ...runtime.model import IN_ORDER, LOOP, PATH, TRACK, Goals, Model

SLACK = 1.0  # m beside a goal, where companions and those who find it crowded turn away
RECENT = 12  # ticks over which its last direction is taken
AWAY, TOWARD = -0.2, 0.7  # cosines


def visits_of(model: Model, row: int, path: np.ndarray) -> int:
    """Return how many of its listed goals an agent is done with, after this (ticks, 3) path."""
    (first, end), order = model.agents.goals[row].tolist(), model.agents.goal_order[row]
    if order not in (IN_ORDER, LOOP) or (count := end - first) < 2:
        return 0
    visits, way = 0, (path[-1] - path[-min(RECENT, len(path))])[:2]
    most = len(path) if order == LOOP else count - 1
    while visits < most and (there := _is_at(model.goals, first + visits % count, path)).any():
        left = there.argmax() + np.argmin(there[there.argmax() :])
        if there[left]:  # it is still there, and done only if it is leaving
            return visits + int(_bearing(model.goals, first + (visits + 1) % count, path, way) > 0)
        visits, path = visits + 1, path[left:]
    # It may have passed some in the pre-roll, which is not recorded.
    bearings = [
        _bearing(model.goals, first + each % count, path, way)
        for each in range(visits, min(visits + count, most + 1))
    ]
    if visits == 0 and model.start_time < 0 and bearings[0] < AWAY and max(bearings) > TOWARD:
        return int(np.argmax(np.greater(bearings, TOWARD)))
    return visits


def _is_at(goals: Goals, goal: int, path: np.ndarray) -> np.ndarray:
    """Flag the points of a path that are at a goal, or at the end of one that is a curve."""
    if goals.kind[goal] == TRACK:
        return np.zeros(len(path), bool)
    if goals.kind[goal] == PATH:
        return np.asarray(
            np.linalg.norm(path - _end_of(goals, goal), axis=1) < goals.radius[goal] + SLACK
        )
    low, high = goals.bounds[goal]
    return np.asarray(((low - SLACK < path) & (path < high + SLACK)).all(axis=1))


def _bearing(goals: Goals, goal: int, path: np.ndarray, way: np.ndarray) -> float:
    """Return the cosine between a way and a goal's direction, or 0 for one who stands."""
    toward = (_end_of(goals, goal) - path[-1])[:2]
    lengths = np.linalg.norm(way) * np.linalg.norm(toward)
    return float(way @ toward / lengths) if np.linalg.norm(way) > 0.1 and lengths else 0.0


def _end_of(goals: Goals, goal: int) -> np.ndarray:
    is_path = goals.kind[goal] == PATH
    return np.asarray(goals.points[goals.shape[goal, 1] - 1, :3] if is_path else goals.center[goal])
