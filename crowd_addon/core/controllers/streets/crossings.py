"""Holds people at the curb until they may cross, and tells cars where they must stop."""

from dataclasses import replace

import numpy as np

from ...build import Built
from ...decision.behavior.waypoints import LOST
from ...maths.rotations import norm
from ...maths.signals import runs
from ...maths.streams import Purpose, draws
from ...runtime.model import Model
from ...runtime.state import State
from ...scenario.streets import Crossing, signals_of
from ...world.roads import LEVEL, axes_of, is_on
from ..roots import Owner

STOP_LINE = 2.0  # m from a crossing to the bumper of a car that waits
CAR_ROOM = 1.7  # m from a crossing within which a car is still on it
HARD_BRAKING = 4.0  # m/s²
APPROACH = 3.0  # m from the curb at which one who must wait picks a place for that
NEAREST, PITCH = 0.45, 0.65  # m from the curb to the first rank of those who wait, and between two
RANKS = 12
REACTION = 0.2, 1.0  # s
FLEEING = 2.3  # m/s from which nobody minds a light


class Crossings:
    """Decides on each tick who may use each crossing."""

    def __init__(self, built: Built, first_car: int) -> None:
        """Take `first_car`, the first of the moving obstacles that is a car or a vehicle."""
        origin, count = built.model.origin, len(built.roster.id)
        self.crossings = [
            replace(x, position=x.position - origin) for x in built.scenario.crossings
        ]
        self.is_shut = np.zeros(len(self.crossings), bool)  # to cars that can still stop
        self.is_in_use = np.zeros(len(self.crossings), bool)  # by someone on the road
        self._first_car, self._waits_at = first_car, np.full(count, -1)
        self._spot, self._goes_at = np.zeros((count, 3)), np.full(count, np.inf)
        self._reaction = REACTION[0] + np.ptp(REACTION) * draws(built.roster.stream, Purpose.CURB)

    def set_lights(self, time: float) -> None:
        """Shut the crossings whose lights tell cars to stop."""
        for number, crossing in enumerate(self.crossings):
            is_red = crossing.lights and not signals_of(crossing, np.array(time)).green
            self.is_shut[number] = is_red or self.is_in_use[number]

    def hold(self, model: Model, state: State) -> None:
        """Change the wanted velocity of those who must wait, and note who claims a crossing."""
        is_free = state.intention.present & (state.owner == Owner.STEERING)
        self._waits_at[~is_free] = -1
        for number, crossing in enumerate(self.crossings):
            places = (state.movement.position - crossing.position) @ axes_of(crossing).T
            to_curb = np.abs(places[:, 0]) - crossing.length / 2
            is_near = (np.abs(places[:, 1]) < crossing.width / 2 + 1) & (
                np.abs(places[:, 2]) < LEVEL
            )
            is_near &= state.intention.present & (to_curb < APPROACH)
            coming = np.flatnonzero(is_near & is_free & (to_curb > 0) & (self._waits_at < 0))
            coming = coming[self._will_cross(crossing, coming, places, state)]
            may_go = not self._has_car(crossing, state)
            may_go &= not crossing.lights or bool(signals_of(crossing, np.array(state.time)).walk)
            # One who is at the very edge could not stop.
            for row in () if may_go else coming[state.command.wanted[coming].any(axis=1)].tolist():
                self._pick_spot(number, row, places[row])
            waiting = self._let_go(number, may_go, state)
            self._keep_waiting(crossing, waiting, state)
            is_claimed = not crossing.lights and (len(waiting) or len(coming))
            self.is_in_use[number] = bool(
                is_claimed or (is_near & (to_curb < 0.1) & (self._waits_at < 0)).any()
            )
        self.set_lights(state.time)

    def face_the_road(self, state: State) -> None:
        """Turn those who have reached their places at a curb to face the other side."""
        rows = np.flatnonzero(self._waits_at >= 0)
        for row in rows[~state.command.wanted[rows].any(axis=1)].tolist():
            crossing = self.crossings[self._waits_at[row]]
            is_beyond = (self._spot[row] - crossing.position) @ axes_of(crossing)[0] > 0
            state.movement.aim[row] = crossing.heading + np.pi * is_beyond

    def _will_cross(
        self, crossing: Crossing, rows: np.ndarray, places: np.ndarray, state: State
    ) -> np.ndarray:
        """Flag those whose routes lead over the middle of the road, on this crossing."""
        routes, axes = state.routes, axes_of(crossing)[:2, :2]
        ahead = np.minimum(routes.next[rows, None] + np.arange(4), routes.count[rows, None] - 1)
        points = (routes.points[rows[:, None], ahead.clip(0), :2] - crossing.position[:2]) @ axes.T
        points = np.concatenate([places[rows, None, :2], points], axis=1)
        before, after = points[:, :-1], points[:, 1:]
        passes = before[..., 0] * after[..., 0] < 0
        part = before[..., 0] / np.where(passes, before[..., 0] - after[..., 0], 1)
        passes &= np.abs(before[..., 1] + part * (after - before)[..., 1]) < crossing.width / 2 + 1
        is_calm = norm(state.command.wanted[rows]) < FLEEING
        return np.asarray(passes.any(axis=1) & (routes.count[rows] > 0) & is_calm)

    def _has_car(self, crossing: Crossing, state: State) -> bool:
        """Tell whether a car is on a crossing, or is too near to stop before it."""
        movers, cars = state.movers, slice(self._first_car, None)
        half, velocity = movers.half_size[cars, 0], movers.velocity[cars]
        along = (movers.center[cars] - crossing.position) @ axes_of(crossing)[1]
        closing = np.maximum(-np.sign(along) * (velocity @ axes_of(crossing)[1, :2]), 0)
        margin = half + CAR_ROOM + closing**2 / (2 * HARD_BRAKING)
        is_in_line = is_on(
            crossing, movers.center[cars] - np.outer(movers.half_size[cars, 2], (0, 0, 1)), np.inf
        )
        # One that has stopped on it is walked round.
        is_going = norm(velocity) > 0.3
        return bool(
            (
                is_in_line & is_going & (half > 0) & (np.abs(along) < crossing.width / 2 + margin)
            ).any()
        )

    def _pick_spot(self, number: int, row: int, place: np.ndarray) -> None:
        """Give an agent the free place at its curb that is nearest to it and to the front."""
        crossing = self.crossings[number]
        files = max(int((crossing.width - 0.5) / PITCH), 1)
        rank, file = np.divmod(np.arange(RANKS * files), files)
        # Staggered, and a little uneven, as people stand.
        across = (file - (files - 1) / 2 + 0.3 * (rank % 2 - 0.5)) * PITCH
        back = NEAREST + rank * PITCH + 0.25 * (self._reaction[row] - REACTION[0])
        spots = np.c_[np.sign(place[0]) * (crossing.length / 2 + back), across, 0 * back + place[2]]
        costs = norm(spots - place) + 1.5 * back
        spots = crossing.position + spots @ axes_of(crossing)
        taken = self._spot[self._waits_at == number]
        costs += 100 * (norm(spots[:, None] - taken) < 0.7 * PITCH).sum(axis=1)
        self._waits_at[row], self._spot[row], self._goes_at[row] = (
            number,
            spots[costs.argmin()],
            np.inf,
        )

    def _let_go(self, number: int, may_go: bool, state: State) -> np.ndarray:
        """Send off those who have seen that they may cross, or who flee, and return the rest."""
        rows = np.flatnonzero(self._waits_at == number)
        due = np.minimum(self._goes_at[rows], state.time + self._reaction[rows])
        self._goes_at[rows] = due if may_go else np.inf
        goes = (self._goes_at[rows] <= state.time) | (state.intention.speed[rows] > FLEEING)
        self._waits_at[rows[goes]], state.movement.calm[rows[goes]] = -1, 0
        state.routes.request[rows[goes]] = LOST  # from where it stands now
        return rows[~goes]

    def _keep_waiting(self, crossing: Crossing, rows: np.ndarray, state: State) -> None:
        """Steer those who wait to their places. Waiting is not being stuck."""
        way = (self._spot[rows] - state.movement.position[rows])[:, :2]
        gap, is_moving = norm(way), norm(state.movement.velocity[rows]) > 0.05
        speed = np.minimum(state.traits.speed[rows], 0.9 * gap) * (
            gap > np.where(is_moving, 0.15, 0.4)
        )
        state.command.wanted[rows] = way * (speed / np.maximum(gap, 1e-6))[:, None]
        state.command.clear_ahead[rows] = gap
        state.intention.checkpoint[rows, 2] = state.intention.queue_moved[rows] = state.time
        state.movement.calm[rows] = 0

    def stop_lines(self, points: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return (lines, 2) the marks from and to of each crossing on a lane, and its number."""
        found = [
            (marks[first], marks[end - 1], number)
            for number, crossing in enumerate(self.crossings)
            for first, end in runs(is_on(crossing, points)).tolist()
        ]
        table = np.array(found).reshape(-1, 3)
        return table[:, :2], table[:, 2].astype(int)

    def must_stop(self, numbers: np.ndarray, room: np.ndarray, speed: np.ndarray) -> np.ndarray:
        """Flag the cars that stop for these crossings, with so much room to each."""
        needed = speed**2 / (2 * HARD_BRAKING)
        # For a light it stops at the line, or else goes through. For a person it stops anywhere.
        slack = np.where(self.is_in_use[numbers], 0.0, STOP_LINE - 1)
        return np.asarray(self.is_shut[numbers] & (room > needed + slack))
