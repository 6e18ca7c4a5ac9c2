"""Takes agents' roots from steering, drives them, and releases them.

A root has one owner. To the other agents, a driven one is a body that never yields. Its own senses
and its mind go on, and an order from that mind waits until the root is released.
"""

from enum import IntEnum

import numpy as np

from ..build import Built
from ..runtime.navmesh import Navmesh
from ..runtime.state import ABSENT, DRIVEN, GONE, REST
from ..world.locate import ALL_REGIONS
from ..world.scatter import place_points

REACH = 1.5  # m within which a root that is released must find the navmesh


class Owner(IntEnum):
    """Names the controllers that can own a root."""

    STEERING = 0
    REPLAY = 1
    PLAN = 2
    SEAT = 3
    RAGDOLL = 4
    CLIP = 5
    CONVEYOR = 6
    COMBAT = 8
    THROW = 10


class Roots:
    """Gives one controller access to roots. Agents are named by their rows in the model."""

    def __init__(self, built: Built, owner: Owner) -> None:
        self._built, self._state, self._owner = built, built.state, owner

    def owns(self, rows: np.ndarray) -> np.ndarray:
        """Flag the roots that are still this controller's, since another may take any."""
        return self._state.owner[rows] == self._owner

    def are_free(self, rows: np.ndarray) -> np.ndarray:
        """Flag the roots that steering owns."""
        return self._state.owner[rows] == Owner.STEERING

    def take(self, rows: np.ndarray) -> None:
        """Take these roots from whichever controller has them."""
        state, free = self._state, rows[self.are_free(rows)]
        mode = state.intention.mode
        state.paused_mode[free] = np.where(mode[free] == ABSENT, REST, mode[free])
        state.owner[rows], state.movement.jostled[rows] = self._owner, False
        mode[rows[state.intention.present[rows]]] = DRIVEN
        state.movement.started[rows], state.routes.count[rows] = True, 0
        state.command.remaining[rows] = -1
        state.command.swept[rows], state.movement.delay[rows] = False, 0

    def drive(
        self, rows: np.ndarray, poses: np.ndarray, velocity: np.ndarray, stride: np.ndarray
    ) -> None:
        """Put roots at (rows, 4) places and headings.

        Others expect them to go on at `velocity`. Their legs walk the (rows, 2) `stride`.
        """
        movement, command = self._state.movement, self._state.command
        moved = (poses[:, :3].astype("f4") != movement.position[rows]).any(axis=1)
        moved |= velocity.any(axis=1) | (self._state.gait.move_weight[rows] > 0)
        movement.calm[rows[moved]] = 0
        movement.position[rows], movement.lift[rows] = poses[:, :3], 0
        movement.trial[rows] = movement.corrected[rows] = poses[:, :2]
        movement.heading[rows] = movement.aim[rows] = poses[:, 3]
        movement.velocity[rows] = movement.safe[rows] = command.wanted[rows] = velocity
        movement.stride[rows], movement.turn_rate[rows] = stride, 0
        movement.acceleration[rows] = 0

    def show(self, rows: np.ndarray, has_entered: np.ndarray, has_left: np.ndarray) -> None:
        """Say which of these agents are in the shot."""
        intention, present = self._state.intention, has_entered & ~has_left
        intention.present[rows] = present
        intention.mode[rows] = np.where(present, DRIVEN, np.where(has_left, GONE, ABSENT))

    def release(self, rows: np.ndarray) -> np.ndarray:
        """Give roots back to steering, and flag them. Those far from the navmesh are kept.

        Call it once steering has moved in this tick, or they would move twice.
        """
        built, state = self._built, self._state
        routes, intention = state.routes, state.intention
        released, populations = np.zeros(len(rows), bool), built.roster.population[rows]
        for population in np.unique(populations).tolist():
            navmesh, own = built.navmeshes[population], populations == population
            places, nodes = _nearest(navmesh, state.movement.position[rows[own]])
            released[own] = found = nodes >= 0
            free, places, nodes = rows[own][found], places[found], nodes[found]
            routes.node[free], routes.region[free] = nodes, navmesh.graph.region[nodes]
            routes.place[free] = intention.checkpoint[free, :2] = places[:, :2]
            mode = np.where(built.model.agents.mindful[free], REST, state.paused_mode[free])
            stays = (mode == REST) & (built.model.agents.mindful[free] | (intention.goal[free] < 0))
            intention.mode[free], intention.target[free[stays]] = mode, places[stays]
            intention.facing[free[stays]] = state.movement.heading[free[stays]]
        free = rows[released]
        state.owner[free], state.movement.calm[free] = Owner.STEERING, 0
        intention.checkpoint[free, 2] = state.time
        intention.serial[free] += 1
        state.command.remaining[free] = np.inf
        return released


def _nearest(navmesh: Navmesh, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the walkable place and the node, or -1, under each point or else near it."""
    places, nodes = place_points(navmesh, points, 0.0)
    for allowed in (~navmesh.sealed, ALL_REGIONS):  # a sealed region may be the inside of a solid
        if (lost := nodes < 0).any():
            places[lost], nodes[lost] = place_points(navmesh, points[lost], REACH, allowed)
    return places, nodes
