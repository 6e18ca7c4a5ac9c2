"""Drives all cars on the lanes at once, by the intelligent driver model (Treiber et al., 2000).

Cars keep to their lanes, so they need no physics.
"""

from dataclasses import replace

import numpy as np

from ...build import Built
from ...recording.recording import Recording
from ...runtime.controller import Controller
from ...runtime.model import Boxes, Model
from ...runtime.state import State
from ...runtime.ticks import TICK
from ...scenario.streets import BODIES, cars_of
from ..people import people_in
from .crossings import STOP_LINE, Crossings
from .network import SIGHT, SPACING, WAITING_ROOM, Network
from .rides import rides_of

ACCELERATION, COMFORT, HARDEST = 1.8, 2.2, 8.0  # m/s²
HEADWAY, STANDING_GAP = 1.2, 1.8  # s, and m between two bumpers
GAP_WANTED = 2.0  # s before the next car on the lane that goes first
BEFORE_JUNCTION = 1.5  # m
PATIENCE = 10.0  # s of waiting there, after which someone lets a car in
LONGEST_FILLING = 120.0  # s of traffic before the shot, so that it opens on full streets
FILLING_TICK = 0.125  # s
_CORNERS = np.array([(0, 0), (1, 0.8), (1, -0.8), (-1, 0.8), (-1, -0.8)])


class Traffic(Controller):
    """Moves the cars, each of which fills in a row of the moving obstacles."""

    def __init__(self, built: Built, crossings: Crossings) -> None:
        scenario, self._built, self._crossings = built.scenario, built, crossings
        self._cars = cars = cars_of(
            scenario.lanes, scenario.seed, scenario.pre_roll + scenario.duration
        )
        self._net = net = Network(scenario.lanes, built.model.origin)
        self._rows = slice(len(scenario.movers) - len(cars), len(scenario.movers))
        self._lane, self._habit = (
            np.array([x.lane for x in cars]),
            np.array([x.habit for x in cars]),
        )
        self._half = np.array([BODIES[car.body].size for car in cars]) / 2
        self._wheelbase = np.array([BODIES[car.body].wheelbase for car in cars])
        self._mark, self._speed = net.start[self._lane], np.zeros(len(cars))  # of its middle
        self._is_on, self._left_at = np.zeros(len(cars), bool), np.full(len(cars), -np.inf)
        self._lines, self._crossed = crossings.stop_lines(net.points, net.marks)
        self._junctions, self._waited = net.junctions(), np.zeros(len(cars))
        # A car that would wait for a crossing on a junction waits before that junction.
        self._early, zones = self._lines[:, 0].copy(), self._junctions.reshape(-1, 2)
        for first, last in zones[zones[:, 0].argsort()[::-1]].tolist():
            is_tight = (first < self._early) & (self._early < last + WAITING_ROOM + STOP_LINE)
            self._early[is_tight] = first
        self._draws = [
            np.random.default_rng([scenario.seed % 2**64, n, 1]) for n in range(len(net.start))
        ]
        self._log: list[np.ndarray] = []
        built.model.movers.resting[:, self._rows] = False
        self._fill_the_streets(built.model.start_time)
        self._show(built.state.movers)

    def move(self, model: Model, state: State) -> None:
        people = people_in(self._built)
        before = model.movers.at(state.tick - 1)
        others = np.r_[: self._rows.start, self._rows.stop : len(before.center)]
        points, velocity = _corners_of(before, others[before.solid[others]])
        self._step(
            state.time, TICK, np.r_[points, people.position], np.r_[velocity, people.velocity]
        )
        self._show(state.movers)

    def recorded(self, recording: Recording) -> Recording:
        built = self._built
        own = rides_of(self._cars, self._net, np.array(self._log), built.model, built.scenario)
        return replace(recording, rides=own)

    def _fill_the_streets(self, start: float) -> None:
        """Put the cars on their circuits, and run all lanes until cars have filled them."""
        net, lanes = self._net, self._built.scenario.lanes
        seconds = min(max(net.length / [x.speed for x in lanes]) * 1.2 + 4, LONGEST_FILLING)
        self._due = np.array([start - seconds + self._interval(n) / 2 for n in range(len(lanes))])
        for number, lane in enumerate(lanes):
            own = np.flatnonzero(self._lane == number)
            if net.is_circuit[number]:
                marks, self._due[number] = (
                    np.linspace(0, net.length[number], len(own), endpoint=False),
                    np.inf,
                )
            else:  # those who would have entered even earlier
                apart = max(60 / lane.rate * lane.speed, 8 + HEADWAY * lane.speed)
                marks = np.arange(apart, net.length[number] - seconds * lane.speed, apart)[
                    : len(own) - 1
                ]
            self._mark[own[: len(marks)]] += marks
            self._is_on[own[: len(marks)]] = True
        for time in np.arange(start - seconds, start, FILLING_TICK).tolist():
            self._crossings.set_lights(time)
            self._step(time, FILLING_TICK, np.empty((0, 3)), np.empty((0, 2)))

    def _interval(self, lane: int) -> float:
        """Return the seconds from one car to the next, which are uneven but never very short."""
        mean = 60 / self._built.scenario.lanes[lane].rate
        return float(mean * self._draws[lane].gamma(3, 1 / 3))

    def _step(self, time: float, seconds: float, points: np.ndarray, velocity: np.ndarray) -> None:
        """Drive on for some seconds, among things that are at these points."""
        net, cars = self._net, np.flatnonzero(self._is_on)
        cars = cars[self._mark[cars].argsort()]
        marks, speeds = self._in_the_way(cars, points, velocity)
        self._let_in(time, marks)
        if not len(cars):
            return
        front, speed = self._mark[cars] + self._half[cars, 0], self._speed[cars]
        ahead = marks.searchsorted(self._mark[cars])
        gap, closing = marks[ahead] - front, speed - speeds[ahead]
        stop = np.minimum(
            self._room_to_crossings(cars, front, marks, speeds),
            self._room_to_junctions(cars, front, marks, speeds, seconds),
        )
        wanted = net.limit[(self._mark[cars] / SPACING).astype(int)] * self._habit[cars]
        # A line does not brake, so a car that is late for one brakes no harder than it must.
        enough = 1 + np.maximum(0.6 * speed**2 / np.maximum(stop, 0.1), COMFORT) / ACCELERATION
        for_line = np.minimum(
            _pressure(stop + STANDING_GAP, speed, speed), enough - (speed / wanted) ** 4
        )
        pressure = np.maximum(_pressure(gap, speed, closing), for_line)
        change = np.maximum(ACCELERATION * (1 - (speed / wanted) ** 4 - pressure), -HARDEST)
        # It does not creep up to where it stops, and it never runs into anything.
        speed = np.where((speed < 0.15) & (change < 0.25), 0, speed + change * seconds)
        self._speed[cars] = speed = speed.clip(
            0,
            np.maximum(np.minimum(gap - 0.3, stop + 0.5), 0) / seconds
            + np.maximum(speeds[ahead], 0) * (gap < stop),
        )
        self._mark[cars] += speed * seconds
        lanes = self._lane[cars]
        is_past = self._mark[cars] >= (net.start + net.length)[lanes]
        self._mark[cars] -= is_past * net.is_circuit[lanes] * net.length[lanes]
        gone = cars[is_past & ~net.is_circuit[lanes]]
        self._is_on[gone], self._left_at[gone] = False, time

    def _in_the_way(
        self, cars: np.ndarray, points: np.ndarray, velocity: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the rising marks of all that is on the lanes, and its speed along them."""
        net, rear = self._net, self._mark[cars] - self._half[cars, 0]
        owner = np.r_[np.tile(cars, 4), np.full(len(points), -1)]
        # Its rear corners, its middle and its nose: by front corners, two abreast would both stop.
        ends = np.r_[rear, rear, self._mark[cars], rear + 2 * self._half[cars, 0]]
        ways, bodies = net.ways[(ends / SPACING).astype(int)], net.at(ends)
        aside = np.outer((1, -1, 0, 0), self._half[cars, 1]).reshape(-1, 1)
        bodies[:, :2] += aside * ways[:, ::-1] * (-1, 1)
        own = ways * self._speed[owner[: len(ends)], None]
        which, samples = net.under(np.r_[bodies, points])
        # On its own lane a car counts by its rear, except where a circuit comes round again.
        is_other = (owner[which] < 0) | (np.abs(net.marks[samples] - self._mark[owner[which]]) > 5)
        which, samples = which[is_other], samples[is_other]
        along = (np.r_[own, velocity][which] * net.ways[samples]).sum(axis=1)
        marks, speeds = (
            np.r_[rear, net.marks[samples] - 0.3],
            np.r_[self._speed[cars], along.clip(0)],
        )
        order = marks.argsort()
        return np.r_[marks[order], np.inf], np.r_[speeds[order], 0]

    def _let_in(self, time: float, marks: np.ndarray) -> None:
        """Start a car on each lane where one is due and has room."""
        net = self._net
        for lane in np.flatnonzero(self._due <= time).tolist():
            free = np.flatnonzero((self._lane == lane) & ~self._is_on & (self._left_at < time - 1))
            room = marks[marks.searchsorted(net.start[lane] - 3)] - net.start[lane] - 3
            lines = self._lines[:, 0][self._lines[:, 0] > net.start[lane]]
            if len(free) and room > STANDING_GAP + 2:
                car = free[self._left_at[free].argmin()]
                room = min(room, lines.min(initial=np.inf) - net.start[lane] - 3)
                most = net.limit[int(net.start[lane] / SPACING)] * self._habit[car]
                self._mark[car], self._is_on[car] = net.start[lane], True
                self._speed[car] = min(most, np.sqrt(2 * COMFORT * max(room - STANDING_GAP - 2, 0)))
                self._due[lane] = max(self._due[lane], time - 2) + self._interval(lane)
                marks = np.sort(np.r_[marks, net.marks[net.under(net.at(net.start[[lane]]))[1]]])

    def _room_to_crossings(
        self, cars: np.ndarray, front: np.ndarray, marks: np.ndarray, speeds: np.ndarray
    ) -> np.ndarray:
        """Return the meters to the line at which each car stops for a crossing, or infinity."""
        room, early = self._lines[:, 0] - front[:, None], self._early - front[:, None]
        speed, must_stop = self._speed[cars, None], self._crossings.must_stop
        stops = must_stop(self._crossed, room, speed) & self._crossings.is_in_use[self._crossed]
        stops |= _would_block(self._lines, room, speed, marks, speeds)
        room = np.where(
            must_stop(self._crossed, early, speed), early, np.where(stops, room, np.inf)
        )
        room[room > SIGHT / 1.5] = np.inf
        return np.asarray(room.min(axis=1, initial=np.inf) - STOP_LINE)

    def _room_to_junctions(
        self,
        cars: np.ndarray,
        front: np.ndarray,
        marks: np.ndarray,
        speeds: np.ndarray,
        seconds: float,
    ) -> np.ndarray:
        """Return the meters to where each car waits at a junction, or infinity."""
        stop, zones = np.full(len(cars), np.inf), self._junctions
        if not len(zones):
            return stop
        speed, rear = self._speed[cars], front - 2 * self._half[cars, 0]
        # (junctions, 2): the first car on each lane that has not passed, and the next.
        first = np.maximum(rear.searchsorted(zones[..., 1] + 0.5) - 1, 0)
        has_car = (rear[first] < zones[..., 1] + 0.5) & (front[first] > zones[..., 0] - SIGHT / 1.5)
        room = zones[..., 0] - front[first]
        is_in = has_car & (room < speed[first] ** 2 / (4 * COMFORT) + 0.3)
        coming = np.maximum(front.searchsorted(zones[..., 0] - 0.3) - 1, 0)
        room = zones[..., 0] - front[coming]
        is_coming = (
            (room > speed[coming] ** 2 / (4 * COMFORT)) & (room > 0.3) & (room < SIGHT / 1.5)
        )
        # The lesser lane needs the time to get across, and the other only stops for who is on it.
        way = room[:, 1] + np.ptp(zones[:, 1], axis=1) + 5
        needed = (
            (np.sqrt(speed[coming[:, 1]] ** 2 + 2 * way * ACCELERATION / 1.5) - speed[coming[:, 1]])
            * 1.5
            / ACCELERATION
        )
        is_due = is_coming[:, 0] & (room[:, 0] < speed[coming[:, 0]] * (needed + GAP_WANTED))
        # One who has waited long is let in by those who can stop in comfort.
        is_let_in = is_coming[:, 1] & (self._waited[cars[coming[:, 1]]] > PATIENCE)
        lets_in = is_let_in & (room[:, 0] > speed[coming[:, 0]] ** 2 / (2.6 * COMFORT) + 0.5)
        waits = np.c_[is_in[:, 1] | lets_in, is_in[:, 0] | (is_due & ~lets_in)]
        is_first = is_coming[:, 1] & (room[:, 1] < 2 * BEFORE_JUNCTION)
        self._waited[cars[coming[is_first, 1]]] += seconds
        self._waited[cars[speed > 4]] = 0
        waits |= _would_block(zones, room, speed[coming], marks, speeds)
        waits &= is_coming
        np.minimum.at(stop, coming[waits], room[waits] - BEFORE_JUNCTION)
        return stop

    def _show(self, boxes: Boxes) -> None:
        """Write the cars' boxes into their rows of the moving obstacles, and log their marks."""
        rear, front = (self._net.at(self._mark + side * self._wheelbase / 2) for side in (-1, 1))
        way = (front - rear)[:, :2] / np.maximum(
            np.linalg.norm((front - rear)[:, :2], axis=1, keepdims=True), 1e-9
        )
        boxes.center[self._rows] = (rear + front) / 2 + self._half * (0, 0, 1)
        boxes.half_size[self._rows], boxes.axis[self._rows] = self._half * self._is_on[:, None], way
        boxes.velocity[self._rows] = way * (self._speed * self._is_on)[:, None]
        self._log.append(np.where(self._is_on, self._mark, np.nan))


def _pressure(gap: np.ndarray, speed: np.ndarray, closing: np.ndarray) -> np.ndarray:
    """Return how hard something ahead makes a driver brake: 1 cancels all acceleration."""
    wanted = speed * HEADWAY + speed * closing / (2 * np.sqrt(ACCELERATION * COMFORT))
    return np.asarray(
        ((STANDING_GAP + np.maximum(wanted, 0)) / np.maximum(gap, 0.1)) ** 2 * (gap < SIGHT)
    )


def _would_block(
    spans: np.ndarray, room: np.ndarray, speed: np.ndarray, marks: np.ndarray, speeds: np.ndarray
) -> np.ndarray:
    """Flag the cars that can stop before a span, and would have to stand on it behind a queue."""
    beyond = marks.searchsorted(spans[..., 1])
    is_full = (marks[beyond] < spans[..., 1] + WAITING_ROOM) & (speeds[beyond] < 1)
    return np.asarray(is_full & (room > speed**2 / (4 * COMFORT) + 0.3))


def _corners_of(boxes: Boxes, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the middles and corners of the present boxes' bases, with their velocities."""
    rows = rows[boxes.half_size[rows, 2] > 0]
    ahead, half = boxes.axis[rows, None], boxes.half_size[rows, None]
    own = _CORNERS * half[..., :2]
    points = np.repeat(boxes.center[rows, None] - half * (0, 0, 1), len(_CORNERS), axis=1)
    points[..., :2] += own[..., :1] * ahead + own[..., 1:] * ahead[..., ::-1] * (-1, 1)
    return points.reshape(-1, 3), boxes.velocity[rows].repeat(len(_CORNERS), axis=0)
