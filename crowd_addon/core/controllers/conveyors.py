"""Carries people on escalators and moving walkways, and in lifts."""

import numpy as np

from ..build import Built
from ..decision.behavior.waypoints import LOST
from ..maths.streams import Purpose, draws
from ..recording.excerpts import extended
from ..recording.recording import Recording
from ..reporting import notices_of
from ..runtime.controller import Controller
from ..runtime.model import Model
from ..runtime.state import TRAVEL, State
from ..runtime.ticks import TICK
from ..scenario.conveyors import COMB, LANDING, TREAD, Belt, cabin_rise
from ..scenario.numbering import is_over
from .roots import Owner, Roots

CLIMBING, STEPPING_OFF = 0.55, 0.6  # level m/s on the steps
SPACING, NEAREST = 2 * TREAD, 0.45  # m behind the one in front, as a rule and at the least
SHOULDERS = 0.4  # m
ABREAST = 0.9  # m of width from which one who walks can pass one who stands
SETTLING = 0.35  # s
ACCELERATION = 2.5  # m/s²
SIDESTEP = 0.15, 0.45  # m/s at most, as it stands and as it walks


class Conveyors(Controller):
    """Owns a root from one end of a conveyor to the other. Arrays are by row of the model."""

    def __init__(self, built: Built) -> None:
        self._built, self._roots, count = built, Roots(built, Owner.CONVEYOR), len(built.roster.id)
        self._belts = [Belt(each, built.model.origin) for each in built.scenario.conveyors]
        self._belt = np.full(count, -1)  # that it is on
        self._own = np.zeros(count)  # level m/s of its own steps
        self._across = np.zeros(count)  # and to the left
        self._offered = np.full(count, -1)  # the serial of the route that was last searched
        self._step = np.full(count, np.nan)  # on which it will stand, as its mark at time 0
        # Companions stand or walk together.
        self._haste = draws(built.roster.stream, Purpose.CONVEYOR)[built.model.agents.group]
        self._against: dict[tuple[str, str, str], dict[int, float]] = {}

    def move(self, model: Model, state: State) -> None:
        self._belt[~self._roots.owns(np.arange(len(self._belt)))] = -1
        for number, belt in enumerate(self._belts):
            if len(rows := np.flatnonzero(self._belt == number)):
                self._carry(belt, rows, state)

    def decide(self, model: Model, state: State) -> None:
        movement = state.movement
        for number, belt in enumerate(self._belts):
            marks, _, is_on = belt.locate(movement.position)
            rows = np.flatnonzero(self._belt == number)
            if len(rows := rows[marks[rows] > belt.length]):
                self._let_off(rows, state)
            rows = np.flatnonzero(is_on & state.intention.present)
            rows = rows[self._roots.are_free(rows)]
            if len(rows := rows[marks[rows] < belt.length - COMB]):
                speed = movement.velocity[rows] @ belt.ahead[:2]
                self._note_against(belt, rows[speed < -0.2], state.time)
                self._roots.take(rows)
                self._belt[rows], self._step[rows] = number, np.nan
                self._own[rows] = np.maximum(speed - belt.pace_at(marks[rows]), 0)
                self._across[rows] = movement.velocity[rows] @ belt.left[:2]
        if not all(belt.has_steps for belt in self._belts):
            self._offer_walkways(state)

    def recorded(self, recording: Recording) -> Recording:
        return extended(recording, warnings=notices_of(self._against))

    def _let_off(self, rows: np.ndarray, state: State) -> None:
        """Give roots back to steering, with what their agents were doing when they stepped on."""
        intention, targets = state.intention, state.intention.target[rows]
        is_off = self._roots.release(rows)
        rows = rows[is_off]
        intention.mode[rows], intention.target[rows] = state.paused_mode[rows], targets[is_off]
        self._belt[rows] = -1

    def _offer_walkways(self, state: State) -> None:
        """Search a route for those who have just set out straight, as a walkway may be quicker."""
        routes = state.routes
        is_new = (routes.serial != self._offered) & (state.intention.mode == TRAVEL)
        routes.request[is_new & (routes.count == 2)] = LOST
        self._offered[is_new] = routes.serial[is_new]

    def _carry(self, belt: Belt, rows: np.ndarray, state: State) -> None:
        """Move those who are on a conveyor by one tick."""
        movement = state.movement
        marks, aside, _ = belt.locate(movement.position[rows])
        walks = (self._haste[rows] < belt.conveyor.walking) | state.intention.paced[rows]
        side = np.where(walks, 1, -1) * (belt.conveyor.width >= ABREAST)
        wanted = self._wanted(belt, rows, marks, _room(marks, aside, side), walks, state)
        own = self._own[rows] + np.clip(
            wanted - self._own[rows], -ACCELERATION * TICK, ACCELERATION * TICK
        )
        carried = belt.pace_at(marks)
        marks = marks + (own + carried) * TICK
        # Its speed over the floor does not jump as it steps on or off.
        self._own[rows] = np.maximum(own + carried - belt.pace_at(marks), 0)
        most = np.clip(0.9 * own, *SIDESTEP)
        across = np.clip((side * belt.conveyor.width * 0.23 - aside) / SETTLING, -most, most)
        toward = (aside - aside[:, None]) * np.sign(across)[:, None]
        is_beside = (np.abs(marks - marks[:, None]) < SHOULDERS) & (toward > 0) & (toward < NEAREST)
        across *= (marks > COMB / 2) & ~is_beside.any(axis=1)
        change = np.clip(across - self._across[rows], -ACCELERATION * TICK, ACCELERATION * TICK)
        across = self._across[rows] = self._across[rows] + change
        turn = (belt.heading - movement.heading[rows] + np.pi) % (2 * np.pi) - np.pi
        poses = np.c_[belt.at(marks, aside + across * TICK), movement.heading[rows] + 0.15 * turn]
        steps = np.outer(own, belt.ahead[:2]) + np.outer(across, belt.left[:2])
        self._roots.drive(rows, poses, steps + np.outer(carried, belt.ahead[:2]), steps * TICK)

    def _wanted(
        self,
        belt: Belt,
        rows: np.ndarray,
        marks: np.ndarray,
        room: np.ndarray,
        walks: np.ndarray,
        state: State,
    ) -> np.ndarray:
        """Return how fast each would walk: on, or to a step to stand on, and behind the next."""
        moved = belt.pace * (state.time - TICK)
        choosing = np.isnan(self._step[rows]) & (marks > COMB)
        stop = marks + np.clip(
            self._own[rows] * SETTLING + TREAD / 2, None, np.maximum(room, 0.4 * TREAD) + 0.1
        )
        self._step[rows[choosing]] = belt.step_under(stop, state.time - TICK)[choosing] - moved
        to_step = np.nan_to_num((self._step[rows] + moved - marks) / SETTLING, nan=STEPPING_OFF)
        brisk = CLIMBING if belt.has_steps else state.traits.speed[rows]
        wanted = np.where(
            walks, np.minimum(brisk, room / (2 * SETTLING)), np.where(to_step > 0.02, to_step, 0)
        )
        is_at_an_end = (marks < COMB / 2) | (marks > belt.length - LANDING)
        wanted = np.where(is_at_an_end, np.maximum(wanted, STEPPING_OFF), wanted)
        # At the start it hardly moves, so one who must wait there falls behind.
        least = np.where(marks < COMB, 0.15, SPACING - NEAREST)
        return np.asarray(np.minimum(wanted, (room + least) / SETTLING).clip(0))

    def _note_against(self, belt: Belt, rows: np.ndarray, time: float) -> None:
        """Note agents who have stepped onto a conveyor at its end, for want of another way."""
        built = self._built
        text = (
            f"can only go on against '{belt.conveyor.name}', which carries them back. "
            "Add stairs, or one that runs the other way"
        )
        for row in rows.tolist():
            cause = (
                "unreachable",
                built.scenario.populations[built.roster.population[row]].name,
                text,
            )
            self._against.setdefault(cause, {}).setdefault(
                int(built.roster.id[row]), max(time, 0.0)
            )


def _room(marks: np.ndarray, aside: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Return how far each could walk up to the next who is on its side, or is still in its way."""
    gaps, rank = marks - marks[:, None], marks.argsort(kind="stable").argsort()
    is_in_line = (side == side[:, None]) | (np.abs(aside - aside[:, None]) < SHOULDERS)
    return np.asarray(
        np.where(is_in_line & (rank > rank[:, None]), gaps, np.inf).min(axis=1) - SPACING
    )


class Lifts(Controller):
    """Keeps those who are in a lift's cabin on its floor. Their minds walk them in and out."""

    def __init__(self, built: Built) -> None:
        self._origin = built.model.origin
        self._lifts = [each for each in built.scenario.objects if each.kind == "lift"]

    def move(self, model: Model, state: State) -> None:
        movement = state.movement
        for lift in self._lifts:
            points = movement.position + self._origin
            inside, z = is_over(lift, points), (points - lift.position)[:, 2]
            rise = cabin_rise(lift, np.array(state.time))
            inside &= (np.abs(z - rise) < 0.5) & (state.owner == Owner.STEERING)
            movement.position[inside, 2] += (rise - z)[inside]
            movement.lift[inside] = 0
