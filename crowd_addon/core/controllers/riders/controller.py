"""Keeps riders moving as mounts do, and throws them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...build import Built
from ...build.agents import DODGE_SPEED
from ...maths.signals import ease
from ...maths.streams import Purpose, draws
from ...recording.excerpts import columns_of, extended
from ...recording.falls import RISE_SECONDS
from ...recording.recording import Recording
from ...recording.report import Event
from ...recording.throws import FLIGHT, SLIDE, Throw
from ...runtime.controller import Controller
from ...runtime.model import Model
from ...runtime.state import State, turns
from ...runtime.ticks import TICK
from ...scenario.scenario import Scenario
from ..ragdolls.interrupted_acts import break_off_acts
from ..roots import Owner, Roots
from .keeping_up import keep_up
from .runaways import Runaways, stepped
from .turning import keep_in_line

MOMENTUM = 0.8  # of the mount's velocity, which its rider keeps in the air
CLEARANCE = 0.9  # of the mount's radius, by which the rider comes down to one side
DOWN_TIME = 1.5, 4.0  # s that a rider lies, at the least and at the most, unless it is told
LYING = 2.2  # of its own radius, the room that a rider takes on the ground


class Riders(Controller):
    """Moves each rider and its mount as one agent, which has the mount's size and gaits.

    It owns the root of a thrown rider until that stands again. Arrays are by row of the model.
    """

    def __init__(self, built: Built, scenario: Scenario) -> None:
        """`scenario` is the one that was built from, which has the radii of riders on foot."""
        self._built, self._roots = built, Roots(built, Owner.THROW)
        roster, agents, count = built.roster, built.model.agents, len(built.roster.id)
        self.is_mounted = np.zeros(count, bool)
        self.seat_height = np.zeros(count)  # m; 0 on foot
        # Called with the rows of those who have left their mounts, once they have their own size.
        self.on_dismount: list[Callable[[np.ndarray], None]] = []
        self._radius, self._gaits = agents.radius.copy(), agents.gaits.copy()  # on foot
        radii = {each.key: each.radius for each in scenario.populations}
        for population, span in zip(built.scenario.populations, roster.rows, strict=True):
            rows = np.r_[span]
            self._radius[rows] = agents.radius[rows] = radii[population.key]
            for number, mount in enumerate(each.mount for each in population.characters):
                if mount:
                    own = rows[roster.character[rows] == number]
                    self.is_mounted[own], self.seat_height[own] = True, mount.seat_height
                    agents.gaits[own] = mount.gaits
                    agents.radius[own] = max(mount.radius, radii[population.key])
        self._runaways, self._down = Runaways(built), np.empty(0, int)
        self._thrown, self._rises, self._side = np.zeros((3, count))
        self._momentum, self._sideways = np.zeros((2, count, 2))  # m/s and m
        self._steered, self._headings = np.empty(0, int), np.empty(0)
        frozen = scenario.frozen.motion.throws if scenario.frozen else []
        rows = columns_of(roster.id, [each.agent for each in frozen])
        self._replayed = np.full(count, np.inf)  # s at which a frozen rider was thrown
        self._replayed[rows[rows >= 0]] = np.array([each.start for each in frozen])[rows >= 0]

    def throw(self, rows: np.ndarray, stays_down: bool, down_time: float = 0.0) -> None:
        """Throw those of these agents who are mounted and not frozen, and let their mounts run on.

        With `stays_down` they never get up, and nor do those of them who are lying already.
        Otherwise they lie for `down_time`, or for a few seconds if that is 0.
        """
        built, state, rows = self._built, self._built.state, np.unique(rows).astype(int)
        if stays_down:
            self._rises[rows[self._roots.owns(rows) & (state.time < self._rises[rows])]] = np.inf
        can_fall = self.is_mounted[rows] & state.intention.present[rows]
        if not len(rows := rows[can_fall & (state.owner[rows] != Owner.REPLAY)]):
            return
        streams, heading = built.roster.stream[rows], state.movement.heading[rows]
        self._side[rows] = np.where(draws(streams, Purpose.THROW, 1) < 0.5, 1, -1)
        away = self._side[rows] * CLEARANCE * built.model.agents.radius[rows]
        self._sideways[rows] = np.c_[-np.sin(heading), np.cos(heading)] * away[:, None]
        self._momentum[rows] = MOMENTUM * state.movement.velocity[rows]
        lies = down_time or np.interp(draws(streams, Purpose.THROW, 2), (0, 1), DOWN_TIME)
        self._thrown[rows] = state.time
        self._rises[rows] = np.inf if stays_down else state.time + FLIGHT + SLIDE + lies
        self._runaways.add(rows)
        self._dismount(rows)
        built.model.agents.radius[rows] *= LYING
        for row in rows[built.model.agents.mindful[rows]].tolist() if built.pool else ():
            break_off_acts(row, built.model, state)
            state.minds.pool.avatars[row].agenda.suspend()
        self._roots.take(rows)
        self._down = np.r_[self._down, rows]

    def move(self, model: Model, state: State) -> None:
        is_free = self._roots.are_free(self._steered)
        keep_in_line(self._steered[is_free], self._headings[is_free], state.movement)
        self._runaways.move(state, self._down[state.time < self._thrown[self._down] + 2 * FLIGHT])
        if len(self._down):
            self._carry_the_thrown(state)
            self._release_the_risen(model, state)
        is_due = self.is_mounted & (self._replayed <= state.time)
        if len(due := np.flatnonzero(is_due & (state.owner == Owner.REPLAY))):
            self._dismount(due)
        self._follow_orders_to_fall()

    def decide(self, model: Model, state: State) -> None:
        self._steered = np.flatnonzero(self.is_mounted & state.movement.started)
        self._headings = state.movement.heading[self._steered]
        for turn, _ in turns(model, state):
            if len(rows := turn[self.is_mounted[turn] & self._roots.are_free(turn)]):
                keep_up(rows, model, state)

    def recorded(self, recording: Recording) -> Recording:
        ids, origin = self._built.roster.id, np.append(self._built.model.origin, 0)
        throws = [
            Throw(
                agent=int(ids[row]),
                start=float(self._thrown[row]),
                side=int(self._side[row]),
                rises=float(self._rises[row]),
                path=path + origin,
            )
            for row, path in self._runaways.paths()
        ]
        events = [Event("thrown", [each.agent], round(each.start, 4)) for each in throws]
        events += [Event("get_up", [each.agent], round(each.rises, 4)) for each in throws]
        return replace(extended(recording, events=events), throws=throws)

    def _dismount(self, rows: np.ndarray) -> None:
        """Give riders their own size and gaits, and no more speed than they can run at."""
        agents, traits = self._built.model.agents, self._built.state.traits
        self.is_mounted[rows], self.seat_height[rows] = False, 0
        agents.radius[rows], agents.gaits[rows] = self._radius[rows], self._gaits[rows]
        fastest = np.maximum(self._gaits[rows, 2], 1.3 * self._gaits[rows, 0])
        for speeds in (agents.speed, traits.speed):
            speeds[rows] = np.minimum(speeds[rows], fastest)
        most = np.maximum(1.4 * fastest, DODGE_SPEED)
        agents.max_speed[rows] = np.minimum(agents.max_speed[rows], most)
        for listener in self.on_dismount:
            listener(rows)

    def _carry_the_thrown(self, state: State) -> None:
        """Move the roots of those who fly or slide, and hold those who have just come to rest."""
        rows = self._down[self._roots.owns(self._down)]
        rows = rows[state.time - self._thrown[rows] < FLIGHT + SLIDE + 3 * TICK]
        if not len(rows):
            return
        since, places = state.time - self._thrown[rows], state.movement.position[rows].astype(float)
        steps = self._momentum[rows] * np.clip(1 - (since - FLIGHT) / SLIDE, 0, 1)[:, None] * TICK
        steps += (
            self._sideways[rows] * (ease(since / FLIGHT) - ease((since - TICK) / FLIGHT))[:, None]
        )
        ends = stepped(self._built, rows, places, steps)
        ends = np.where(steps.any(axis=1, keepdims=True), ends, places)
        velocity = (ends - places)[:, :2] / TICK
        self._roots.drive(rows, np.c_[ends, state.movement.heading[rows]], velocity, 0 * velocity)

    def _release_the_risen(self, model: Model, state: State) -> None:
        """Give back the roots of those who stand again, and let their minds go on."""
        rows = self._down = self._down[self._roots.owns(self._down)]
        if len(risen := rows[self._rises[rows] + RISE_SECONDS <= state.time]):
            model.agents.radius[risen] = self._radius[risen]
            risen = risen[self._roots.release(risen)]
            for row in risen[model.agents.mindful[risen]].tolist():
                state.minds.pool.avatars[row].agenda.begin()

    def _follow_orders_to_fall(self) -> None:
        """Throw the riders who are told to fall. One on foot is left to its ragdoll, if any."""
        pool, populations = self._built.pool, self._built.scenario.populations
        if not (pool and pool.collapses):
            return
        lots, left = dict[tuple[bool, float], list[int]](), []
        for row, task in pool.collapses:
            ragdoll = populations[self._built.roster.population[row]].ragdoll
            if self.is_mounted[row]:
                stays_down = bool(ragdoll and not ragdoll.gets_up and not task.duration)
                lots.setdefault((stays_down, task.duration), []).append(row)
            elif ragdoll:
                left.append((row, task))
        pool.collapses[:] = left
        for (stays_down, down_time), rows in lots.items():
            self.throw(np.array(rows), stays_down, down_time)
