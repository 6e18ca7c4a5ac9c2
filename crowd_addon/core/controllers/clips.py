"""Holds the roots of agents who play a whole-body clip, and carries them along its root motion."""

import numpy as np

from ..actions.kinds import action_of
from ..animation.traits import RandomTraits
from ..build import Built
from ..decision.mind.avatar import Avatar
from ..recording.acts import Act
from ..runtime.controller import Controller
from ..runtime.model import Model
from ..runtime.state import PINNED, State
from ..runtime.ticks import TICK
from ..scenario.frozen import Frozen
from ..scenario.root_motion import RootMotion, motion_named, reach_at, root_at
from ..world.scatter import place_points
from .riders.controller import Riders
from .roots import Owner, Roots

SPREADING = 2.5 * TICK  # m a tick by which the room that a body takes may grow
CLIMBING = 0.6 * TICK  # m a tick by which a root rises or sinks with a step, beyond any slope
PROBES = np.linspace(0, 1, 4)  # shares of a body's reach ahead at which the way must be free


class Clips(Controller):
    """Owns a root from when its agent stands for a clip until its mind goes on to another step.

    The others see a body that never yields, and a wide disk while it is on the ground. Arrays are
    by row of the model.
    """

    def __init__(self, built: Built, frozen: Frozen | None, riders: Riders | None) -> None:
        self._built, self._roots, roster = built, Roots(built, Owner.CLIP), built.roster
        self._radius, count = built.model.agents.radius.copy(), len(roster.id)
        self._is_mounted = riders.is_mounted if riders else np.zeros(count, bool)
        if riders:
            riders.on_dismount.append(self._take_sizes)
        self._deviation = RandomTraits(roster.id, roster.variation).sizes(np.ones(count)) - 1
        self._due = np.full(count, np.inf)  # s from which a clip wants the root
        self._start, self._end = np.zeros((2, count))
        self._numbers: dict[RootMotion, int] = {}
        self._motion = np.full(count, -1)  # among those numbers
        self._rows = np.empty(0, int)  # of all who play a clip, or whose root is still held
        if built.pool:
            built.pool.root_motion_of = self._motion_of
        # Those who are frozen keep their paths, but still take room where they lie.
        rows = dict(zip(roster.id.tolist(), range(count), strict=True)) if frozen else {}
        self._replayed = [
            (act, rows[act.agent], motion)
            for act in reversed(frozen.motion.acts if frozen else [])
            if action_of(act).owns_root and act.agent in rows
            if (motion := self._motion_of(rows[act.agent], act.clip))
        ]

    def move(self, model: Model, state: State) -> None:
        if not len(rows := self._rows):
            return
        movement, is_held = state.movement, self._roots.owns(rows)
        poses = np.c_[movement.position[rows], movement.heading[rows]].astype(float)
        room, numbers = self._radius[rows].astype(float), self._motion[rows]
        # A spectator or a frozen agent lies where its own controller keeps it.
        plays = (state.time <= self._end[rows] + TICK) & (state.owner[rows] != Owner.RAGDOLL)
        for motion, number in self._numbers.items():
            if len(own := np.flatnonzero((numbers == number) & plays)):
                seconds, size = state.time - self._start[rows[own]], self._size(rows[own], motion)
                room[own] = np.maximum(room[own], reach_at(motion, seconds) * size)
                own = own[is_held[own]]
                poses[own] = self._carried(rows[own], poses[own], motion)
        velocity = (poses[:, :2] - movement.position[rows, :2]) / TICK
        self._roots.drive(rows[is_held], poses[is_held], velocity[is_held], 0 * velocity[is_held])
        is_up = state.owner[rows] != Owner.RAGDOLL
        self._spread(rows[is_up], room[is_up], state)

    def decide(self, model: Model, state: State) -> None:
        pool, changed = self._built.pool, list[int]()
        while pool and pool.changed_clips:
            changed.append(self._note_step(pool.changed_clips.pop()))
        while self._replayed and self._replayed[-1][0].start <= state.time:
            act, row, motion = self._replayed.pop()
            if state.owner[row] == Owner.REPLAY:
                self._note_clip(row, act, motion)
                changed.append(row)
        rows = np.union1d(self._rows, changed).astype(int) if changed else self._rows
        if not len(rows):
            return
        is_wanted = self._due[rows] <= state.time + 1e-6
        # One who is lined up at an object cannot be shoved, and may still be turning to face it.
        is_wanted &= (state.intention.mode[rows] != PINNED) | (self._motion[rows] >= 0)
        taken = rows[is_wanted & self._roots.are_free(rows) & state.intention.present[rows]]
        self._roots.take(taken)
        if len(done := rows[~is_wanted & self._roots.owns(rows)]):
            state.movement.velocity[done] = state.movement.safe[done] = 0
            self._roots.release(done)
        stays = (self._due[rows] < np.inf) | self._roots.owns(rows)
        stays |= (state.owner[rows] == Owner.REPLAY) & (state.time < self._end[rows])
        over = rows[~stays & (state.owner[rows] != Owner.RAGDOLL)]
        model.agents.radius[over], self._rows = self._radius[over], rows[stays]

    def is_on_the_ground(self, row: int) -> bool:
        """Return whether a clip has an agent on the ground or on its way there, past any fall."""
        if row not in self._rows or self._motion[row] < 0:
            return False
        is_low = self._built.model.agents.radius[row] > self._radius[row]
        return bool(is_low or list(self._numbers)[self._motion[row]].ends_lying)

    def _take_sizes(self, rows: np.ndarray) -> None:
        """Take these agents' present radii as their usual ones, and forget their clips."""
        self._radius[rows], self._due[rows] = self._built.model.agents.radius[rows], np.inf
        self._rows = np.setdiff1d(self._rows, rows)

    def _note_step(self, avatar: Avatar) -> int:
        """Record which clip an agent's new step plays, if any, and return the agent's row."""
        row, played = avatar.index, avatar.agenda.step.clip
        self._due[row], self._motion[row] = played.halted if played else np.inf, -1
        if played and played.motion:
            self._note_clip(row, played.act, played.motion)
        return row

    def _note_clip(self, row: int, act: Act, motion: RootMotion) -> None:
        """Record the root motion, start and end of the clip that an agent plays."""
        self._motion[row] = self._numbers.setdefault(motion, len(self._numbers))
        self._start[row], self._end[row] = act.start, act.end

    def _motion_of(self, row: int, name: str) -> RootMotion | None:
        if self._is_mounted[row]:  # only its upper body plays the clip
            return None
        roster = self._built.roster
        population = self._built.scenario.populations[roster.population[row]]
        return motion_named(population.characters[roster.character[row]].root_motions, name)

    def _size(self, rows: np.ndarray, motion: RootMotion) -> np.ndarray:
        """Return each agent's size relative to its character's, which scales its root motion."""
        return 1 + motion.size_spread * self._deviation[rows]

    def _carried(self, rows: np.ndarray, poses: np.ndarray, motion: RootMotion) -> np.ndarray:
        """Return (rows, 4) places and headings a tick later, on the floor and short of walls."""
        times = np.minimum(self._built.state.time - np.array([[TICK], [0]]), self._end[rows])
        places, turns = root_at(motion, times - self._start[rows])
        size = self._size(rows, motion)
        step = (places[1] - places[0]) * size * np.exp(1j * (poses[:, 3] - turns[0]))
        poses[:, 3] += turns[1] - turns[0]
        margin = np.maximum(motion.reach.max() * size - self._radius[rows], 0)
        populations = self._built.roster.population[rows]
        for population in np.unique(populations[step != 0]).tolist():
            own = np.flatnonzero((populations == population) & (step != 0))
            poses[own, :3] = self._stepped(population, poses[own, :3], step[own], margin[own])
        return poses

    def _stepped(
        self, population: int, places: np.ndarray, step: np.ndarray, margin: np.ndarray
    ) -> np.ndarray:
        """Return places after a step, or as they are where no floor lies within `margin` ahead."""
        navmesh = self._built.navmeshes[population]
        body, length = self._built.scenario.populations[population], np.abs(step)
        ahead = length + np.outer(PROBES, margin)
        ways = ahead * step / length
        points = places + np.dstack([ways.real, ways.imag, 0 * ahead])
        found, nodes = place_points(navmesh, points.reshape(-1, 3), body.radius / 4)
        rise = found[:, 2].reshape(ahead.shape) - places[:, 2]
        slope = np.tan(body.max_slope)
        is_level = np.abs(rise) <= 2 * body.max_step + slope * ahead
        is_free = ((nodes.reshape(ahead.shape) >= 0) & is_level).all(axis=0)
        most = CLIMBING + slope * length
        points[0, :, 2] += np.clip(rise[0], -most, most)
        return np.where(is_free[:, None], points[0], places)

    def _spread(self, rows: np.ndarray, room: np.ndarray, state: State) -> None:
        """Bring the bodies' radii toward the room that they take, and wake those who see that."""
        radii, percepts = self._built.model.agents.radius, state.percepts
        grown = rows[room > radii[rows] + 1e-4]
        radii[rows] = np.minimum(room, radii[rows] + SPREADING)
        is_seen = np.arange(percepts.agents.shape[1]) < percepts.agent_count[grown, None]
        state.movement.calm[np.r_[grown, percepts.agents[grown][is_seen]]] = 0
