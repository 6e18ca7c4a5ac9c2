"""Plans an agent's whole route to a goal, at once and without simulating."""

import numpy as np

from ..decision import behavior
from ..maths.kernel import kernel
from ..runtime.model import PATH, TRACK, Cohort
from ..runtime.navmesh import Navmesh
from ..runtime.state import SETTLE, TRAVEL, WAYPOINTS
from ..world.locate import floor_height
from . import Built

DRAPE = 0.25  # m between the points of a route, which follows the floor
MOST_WINDOWS = 200


def route_to_goal(
    built: Built, cohort: Cohort, agent: int, leg: tuple[int, int]
) -> list[np.ndarray]:
    """Return an agent's route to a goal as polylines on the floor, and put the agent at its end."""
    model, state, parts = built.model, built.state, []
    intention, routes, position = state.intention, state.routes, state.movement.position
    intention.present[agent], intention.mode[agent], intention.choices[agent] = True, TRAVEL, leg
    state.time = float("inf")  # every goal has started
    for _ in range(MOST_WINDOWS):
        intention.serial[agent] += 1
        routes.node[agent] = -1
        behavior.plan_now(np.array([agent], np.int32), cohort, model, state)
        count, goal = routes.count[agent], routes.goal[agent]
        if not count:
            break
        if model.goals.kind[goal] in (PATH, TRACK):
            parts.append(model.goals.points[slice(*model.goals.shape[goal]), :3].copy())
            position[agent] = model.goals.center[goal]
            break
        if _take_window(built, cohort, agent, parts):
            break
    return parts


def route_to_point(built: Built, cohort: Cohort, agent: int, point: np.ndarray) -> list[np.ndarray]:
    """Do what `route_to_goal` does for a point, which is measured from the model's origin."""
    state, parts = built.state, list[np.ndarray]()
    intention = state.intention
    intention.present[agent], intention.mode[agent], intention.target[agent] = True, SETTLE, point
    for _ in range(MOST_WINDOWS):
        intention.serial[agent] += 1
        state.routes.node[agent] = -1
        behavior.plan_now(np.array([agent], np.int32), cohort, built.model, state)
        if not state.routes.count[agent] or _take_window(built, cohort, agent, parts):
            break
    return parts


def _take_window(built: Built, cohort: Cohort, agent: int, parts: list[np.ndarray]) -> bool:
    """Add the planned part of a route, put the agent at its end, and tell if it is the last."""
    routes, position = built.state.routes, built.state.movement.position
    corners = routes.points[agent, : routes.count[agent]]
    marks = np.union1d(np.arange(corners[-1, 2], corners[0, 2], DRAPE), corners[:, 2])[::-1]
    x, y = (np.interp(-marks, -corners[:, 2], corners[:, axis]) for axis in (0, 1))
    line = np.c_[x, y, np.full(len(x), position[agent, 2])].copy(order="C")
    floors = cohort.navmesh.floors
    drape(cohort.navmesh, line, np.full(len(x), floors.step + floors.slope * DRAPE), True)
    parts.append(line)
    position[agent] = line[-1]
    return bool(len(corners) < WAYPOINTS or corners[-1, 2] == 0)


@kernel
def drape(navmesh: Navmesh, points: np.ndarray, rises: np.ndarray, chained: bool) -> None:
    """Set the height of each point to that of the floor near it, in place."""
    for index in range(len(points)):
        near = points[index - 1 if chained and index else index, 2]
        points[index, 2] = floor_height(
            navmesh.floors, points[index, 0], points[index, 1], near, rises[index]
        )
