"""Moves the mounts that have lost their riders: they bolt, keep clear of all, and come to rest."""

from collections.abc import Iterator

import numpy as np

from ...build import Built
from ...maths.rotations import norm, unit, wrapped
from ...maths.streams import Purpose, draws
from ...runtime.model import SHIFTS
from ...runtime.state import State
from ...runtime.ticks import TICK
from ...world.movers import from_footprint
from ...world.scatter import place_points
from .turning import most_turn_rate

BOLT = 3.0, 7.0  # s for which a mount runs, at the least and at the most
SPEEDING_UP, SLOWING_DOWN, BRAKING = 3.5, 1.5, 6.0  # m/s²
WAYS = np.radians([0, 12, -12, 28, -28, 50, -50, 85, -85, 130, -130])
PROBES = np.arange(1, 8) / 7  # shares of the way ahead that is looked at
LOOK_AHEAD = 1.3  # s
WALL, CROWD, TURN = 4.0, 1.5, 0.6  # costs of a way that is shut, that is full, and of a radian
FORECAST = 0.5  # s by which those who move are taken to be further on
EDGE = 0.3  # m within which a step that leaves the navmesh slides along it
SHYING = 2.0  # m/s at which a mount gives way to a body that touches it, at the most
CELL = 1.6  # m, of the grid in which bodies are counted
_AROUND = CELL * np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])


def stepped(built: Built, rows: np.ndarray, places: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Return (rows, 3) places after (rows, 2) steps that end at walls, on the floor."""
    found, is_free = _on_navmesh(built, rows, places + np.c_[steps, np.zeros(len(rows))], EDGE, 0.7)
    return np.where(is_free[:, None], found, places)


def _on_navmesh(
    built: Built, rows: np.ndarray, points: np.ndarray, reach: float, rise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the walkable place near each of (rows, ..., 3) points, and flag those with one."""
    places, is_free = points.copy(), np.zeros(points.shape[:-1], bool)
    populations = built.roster.population[rows]
    for population in np.unique(populations).tolist():
        navmesh, own = built.navmeshes[population], populations == population
        found, nodes = place_points(navmesh, points[own].reshape(-1, 3), reach, rise=rise)
        places[own] = found.reshape(-1, *points.shape[1:])
        is_free[own] = (nodes >= 0).reshape(-1, *points.shape[1:-1])
    return places, is_free


class Runaways:
    """Moves all loose mounts at once. Arrays are in the order in which they came loose."""

    def __init__(self, built: Built) -> None:
        self._built, self._rows = built, np.empty(0, int)  # of their riders
        self._poses, self._paces = np.empty((0, 4)), np.empty((0, 3))  # walk, bolt, and its end
        self._speed, self._aim, self._wanted, self._radius = np.empty((4, 0))
        self._push = np.empty((0, 2))  # m/s away from those who touch it
        # For each tick, the mounts that moved and their poses.
        self._log: list[tuple[int, np.ndarray, np.ndarray]] = []

    def add(self, rows: np.ndarray) -> None:
        """Set the mounts of these riders loose, while the model still has their sizes and gaits."""
        agents, state = self._built.model.agents, self._built.state
        poses = np.c_[state.movement.position[rows], state.movement.heading[rows]].astype(float)
        speed, (walk, _, run, _) = norm(state.movement.velocity[rows]), agents.gaits[rows].T
        lasts = np.interp(draws(agents.stream[rows], Purpose.THROW), (0, 1), BOLT)
        bolt = np.maximum(np.maximum(run, 1.4 * walk), speed)
        self._log.append((state.tick, len(self._rows) + np.arange(len(rows)), poses))
        self._rows, self._poses = np.r_[self._rows, rows], np.r_[self._poses, poses]
        self._paces = np.r_[self._paces, np.c_[walk, bolt, state.time + lasts]]
        self._speed, self._wanted = np.r_[self._speed, speed], np.r_[self._wanted, bolt]
        self._aim, self._push = np.r_[self._aim, poses[:, 3]], np.r_[self._push, 0 * poses[:, :2]]
        self._radius = np.r_[self._radius, agents.radius[rows]]

    def move(self, state: State, ignored: np.ndarray) -> None:
        """Move the mounts by one tick. They do not mind the agents in the rows `ignored`."""
        if len(self._rows) and state.tick % SHIFTS == 0:
            is_there = state.intention.present.copy()
            is_there[ignored] = False
            self._steer(state, is_there)
            self._shy(state, is_there)
        askew = wrapped(self._aim - self._poses[:, 3])
        stirs = self._speed + self._wanted + np.abs(askew) + norm(self._push) > 1e-3
        if not len(own := np.flatnonzero(stirs)):
            return
        poses, speed, wanted = self._poses[own], self._speed[own], self._wanted[own]
        speed += np.clip(wanted - speed, -BRAKING * TICK, SPEEDING_UP * TICK)
        rate = most_turn_rate(speed)
        poses[:, 3] += np.clip(4 * askew[own], -rate, rate) * TICK
        steps = np.c_[np.cos(poses[:, 3]), np.sin(poses[:, 3])] * speed[:, None] * TICK
        poses[:, :3] = stepped(
            self._built, self._rows[own], poses[:, :3], steps + self._push[own] * TICK
        )
        self._poses[own], self._speed[own] = poses, speed
        self._log.append((state.tick, own, poses))

    def paths(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each rider's row, and its mount's (ticks, 4) poses from the throw on."""
        if not self._log:
            return
        ticks = np.concatenate([np.full(len(own), tick) for tick, own, _ in self._log])
        mounts, poses = (np.concatenate([each[part] for each in self._log]) for part in (1, 2))
        order = mounts.argsort(kind="stable")
        lots = np.split(order, np.cumsum(np.bincount(mounts))[:-1])
        for row, own in zip(self._rows.tolist(), lots, strict=True):
            every = np.arange(ticks[own[0]], ticks[own[-1]] + 1)
            yield row, poses[own[np.searchsorted(ticks[own], every, "right") - 1]]

    def _shy(self, state: State, is_there: np.ndarray) -> None:
        """Push each mount away from the bodies that it is about to touch, as they do not see it."""
        movement, heading, soon = state.movement, self._poses[:, 3], SHIFTS * TICK
        velocity = self._speed[:, None] * np.c_[np.cos(heading), np.sin(heading)]
        own = self._poses[:, :2] + soon * velocity
        places = np.r_[own, movement.position[is_there, :2] + soon * movement.velocity[is_there]]
        radii = np.r_[self._radius, self._built.model.agents.radius[is_there]]
        cells = _cells(places)
        order = cells.argsort(kind="stable")
        # The first two bodies of each cell round it.
        around = _cells(own[:, None] + _AROUND)
        firsts, wanted = np.searchsorted(cells[order], around), np.tile(around, 2)
        others = order[np.c_[firsts, firsts + 1].clip(max=len(order) - 1)]
        away = own[:, None] - places[others]
        depth = 0.85 * (self._radius[:, None] + radii[others]) - norm(away)
        push = (unit(away) * (np.maximum(depth, 0) * (cells[others] == wanted))[..., None]).sum(
            axis=1
        )
        self._push = unit(push) * np.minimum(norm(push) / soon, SHYING)[:, None]

    def _steer(self, state: State, is_there: np.ndarray) -> None:
        """Choose each mount's way and speed. One that has calmed down still gives way to others."""
        movement, places, heading = state.movement, self._poses[:, :2], self._poses[:, 3]
        people = movement.position[is_there, :2] + FORECAST * movement.velocity[is_there]
        soon = places + FORECAST * self._speed[:, None] * np.c_[np.cos(heading), np.sin(heading)]
        bodies, homes = np.sort(_cells(np.r_[people, soon])), _cells(soon)

        def count(cells: np.ndarray) -> np.ndarray:
            return np.searchsorted(bodies, cells, "right") - np.searchsorted(bodies, cells)

        walk, bolt, calms = self._paces.T
        is_crowded = count(_cells(soon[:, None] + _AROUND)).sum(axis=1) > 1
        self._wanted = np.maximum(
            bolt - SLOWING_DOWN * np.maximum(state.time - calms, 0), walk * is_crowded
        )
        if not len(own := np.flatnonzero(self._wanted)):
            return
        angles = heading[own, None] + WAYS
        look = 3 * self._radius[own] + LOOK_AHEAD * self._speed[own]
        ways = np.dstack([np.cos(angles), np.sin(angles), 0 * angles]) * look[:, None, None]
        points = self._poses[own, None, None, :3] + ways[:, :, None] * PROBES[:, None]
        clear = np.cumprod(self._are_open(own, points, state), axis=2).mean(axis=2)
        cells = _cells(points[..., :2])
        is_full = count(cells) > (cells == homes[own, None, None])
        cost = WALL * (1 - clear) + CROWD * (is_full * (1.2 - PROBES)).mean(axis=2) * 3
        cost += TURN * np.abs(WAYS) + 0.2 * np.abs(wrapped(angles - self._aim[own, None]))
        best = np.arange(len(own)), cost.argmin(axis=1)
        self._aim[own] = angles[best]
        most = np.where(clear[:, 0] < 1, np.sqrt(BRAKING * clear[:, 0] * look), np.inf)
        most = np.where(is_full[best][:, :3].any(axis=1), np.minimum(most, walk[own]), most)
        self._wanted[own] = np.minimum(self._wanted[own], most)

    def _are_open(self, own: np.ndarray, points: np.ndarray, state: State) -> np.ndarray:
        """Flag the (mounts, ways, probes, 3) points that are walkable and in no moving obstacle."""
        is_open = _on_navmesh(self._built, self._rows[own], points, 0.0, 2.5)[1]
        movers, places = state.movers, self._poses[own, :3]
        reach = np.abs(points - places[:, None, None]).max() + self._radius.max()
        for mover in np.flatnonzero(movers.half_size.any(axis=1)).tolist():
            near = norm(places - movers.center[mover]) < 1.5 * reach + norm(movers.half_size[mover])
            gaps = norm(from_footprint(movers, mover, points[near].reshape(-1, 3)))
            is_open[near] &= (
                gaps.reshape(-1, *points.shape[1:3]) > self._radius[own][near, None, None]
            )
        return is_open


def _cells(places: np.ndarray) -> np.ndarray:
    """Return the number of the grid's cell that each of (..., 2) places is in."""
    return np.floor(places / CELL).astype(np.int64) @ np.array([2**24, 1])
