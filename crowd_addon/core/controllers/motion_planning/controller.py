"""Drives motion planners along their plans, and plans again when something interrupts one."""

from collections.abc import Callable

import numpy as np

from ...build import Built
from ...recording.acts import Act
from ...recording.excerpts import extended
from ...recording.recording import Recording
from ...recording.report import Event
from ...reporting import notices_of
from ...runtime.controller import Controller
from ...runtime.mind_state import CARRY_ON, PLAN
from ...runtime.model import SHIFTS, Model
from ...runtime.state import State
from ...runtime.ticks import TICK_RATE
from ..replay import Paths
from ..roots import Owner, Roots
from .prioritized import Trip, replanned, trips_of
from .report import diagnostics_of, doings_of, plans_of, time_of, unheeded
from .roads import Roads
from .vehicles import foresee_vehicles, meets_vehicle

RETRY = TICK_RATE // 2  # ticks from one of an agent's plans to its next, at the least
MOST_TRIES = 20  # after which a plan that misses a goal is taken as it is
RUN_UP = 0.5  # s before a maneuver from which nothing interrupts it
SPEED_MARGIN = 1.3  # times an agent's top speed, which a later plan may reach


class MotionPlanning(Controller):
    """Owns a planner's root until its mind orders something else, and again when that is done.

    With `trees`, the first plans are listed, and so many of each population keep their trees.
    `first_car` is the first of the moving obstacles that is a car or a vehicle.
    """

    def __init__(
        self,
        built: Built,
        frozen: Paths | None,
        trees: int | None,
        first_car: int,
        progress: Callable[[float], None],
    ) -> None:
        self._built, self._roots = built, Roots(built, Owner.PLAN)
        self._first_car = first_car
        self._roads = Roads(built) if built.scenario.lanes or built.scenario.crossings else None
        plans = np.array([each.planning is not None for each in built.scenario.populations])
        rows = np.flatnonzero(
            plans[built.roster.population] & (built.state.owner == Owner.STEERING)
        )
        self._trips = trips_of(built, rows, trees or 0, progress, frozen) if len(rows) else []
        self.plans = [] if trees is None else plans_of(built, self._trips)
        poses = np.empty((built.model.ticks + 2, len(rows), 4), np.float32)
        self._paths = Paths(rows, poses, np.empty((len(rows), 2), int))
        self._doings: list[list[Act | Event]] = [[] for _ in rows]
        self._is_following = np.ones(len(rows), bool)
        self._speed = np.full(len(rows), -1.0)  # that a rule has set
        self._next_try, self._tries = np.zeros((2, len(rows)), int)
        self._arrivals: dict[int, list[tuple[int, Trip]]] = {}  # by tick
        for at, trip in enumerate(self._trips):
            self._follow(at, trip, 0)
        self._paths.announce(built)
        built.model.agents.max_speed[rows[built.model.agents.mindful[rows]]] *= SPEED_MARGIN
        self._roots.take(rows)
        self._paths.replay(self._roots, 0)

    def move(self, model: Model, state: State) -> None:
        self._paths.replay(self._roots, state.tick)

    def decide(self, model: Model, state: State) -> None:
        if (pool := self._built.pool) is None:
            return
        rows, orders, tick = self._paths.rows, pool.orders, state.tick
        for at in np.flatnonzero(self._is_following & ~self._roots.owns(rows)).tolist():
            self._cut_short(at)  # it has fallen
        for at, trip in self._arrivals.pop(tick, ()):
            if trip is self._trips[at] and self._is_following[at] and rows[at] in pool.avatars:
                goal = trip.reached_by(tick)[-1].goal
                area = goal.area.triangles if goal.area else None
                pool.rules.on_arrival(pool.avatars[rows[at]], goal.name, area)
        may_change = model.agents.mindful[rows] & state.intention.present[rows]
        has_other_order = ~np.isin(orders.kind[rows], (PLAN, CARRY_ON))
        for at in np.flatnonzero(may_change & self._is_following & has_other_order).tolist():
            if not self._is_in_maneuver(at):
                self._let_go(at)
        may_change &= (orders.kind[rows] == PLAN) & (self._next_try <= tick)
        if tick % SHIFTS == 0 and may_change.any():
            if self._roads:
                for at in np.flatnonzero(may_change & self._is_following).tolist():
                    if not self._is_in_maneuver(at):
                        self._roads.walk_over(self._trips[at], pool.avatars[rows[at]])
            is_stale = meets_vehicle(self._built, self._paths, self._first_car)
            is_stale |= orders.speed[rows] != self._speed
            is_due = may_change & np.where(self._is_following, is_stale, self._roots.are_free(rows))
            for at in np.flatnonzero(is_due).tolist():
                if not self._is_in_maneuver(at):
                    self._plan_again(at, float(orders.speed[rows[at]]))

    def recorded(self, recording: Recording) -> Recording:
        doings = [each for own in self._doings for each in own]
        trips = [trip for at, trip in enumerate(self._trips) if self._is_following[at]]
        return extended(
            recording,
            [each for each in doings if isinstance(each, Act)],
            [each for each in doings if isinstance(each, Event)],
            [*notices_of(diagnostics_of(self._built, trips)), *unheeded(self._built)],
        )

    def _follow(self, at: int, trip: Trip, tick: int) -> None:
        """Make a trip the agent's path from this tick on."""
        ticks, journey = np.arange(tick, len(self._paths.poses)), trip.journey
        self._paths.poses[tick:, at] = trip.poses[
            np.clip(ticks - trip.first, 0, len(trip.poses) - 1)
        ]
        end = trip.first + len(trip.poses) if journey and journey.leaves else len(self._paths.poses)
        self._paths.span[at] = trip.first, end
        self._trips[at], self._is_following[at] = trip, True
        doings = doings_of(self._built, trip)
        self._doings[at] += [x for x in doings if not (tick and _is_ride(x, trip))]
        for arrival in journey.arrivals if journey else ():
            self._arrivals.setdefault(arrival, []).append((at, trip))

    def _is_in_maneuver(self, at: int) -> bool:
        now, trip = self._built.state.time, self._trips[at]
        acts = [x for x in self._doings[at] if isinstance(x, Act) and not _is_ride(x, trip)]
        return any(act.start - RUN_UP < now < act.end for act in acts)

    def _let_go(self, at: int) -> None:
        """Hand an agent back to steering, and drop the rest of its plan."""
        if self._roots.release(self._paths.rows[[at]])[0]:
            self._cut_short(at)

    def _cut_short(self, at: int) -> None:
        """Drop what the agent's plan still holds. A rider keeps its board."""
        tick, trip = self._built.state.tick, self._trips[at]
        now, self._is_following[at] = time_of(self._built, tick), False
        doings = self._doings[at]
        doings[:] = [x for x in doings if (x.start if isinstance(x, Act) else x.time) <= now]
        for act in (x for x in doings if isinstance(x, Act) and x.end > now):
            act.end = np.inf if _is_ride(act, trip) else min(act.end, now + RUN_UP)
        self._trips[at] = trip.left_at(tick)

    def _plan_again(self, at: int, speed: float) -> None:
        """Plan the goals that are left. While no plan is safe, the agent stands and gives way."""
        built, old, tick = self._built, self._trips[at], self._built.state.tick
        foresee_vehicles(built, old.course.search.traffic, self._first_car)
        remaining = old.left_at(tick) if self._is_following[at] else old
        trip = replanned(built, at, remaining, speed)
        self._next_try[at], self._tries[at] = tick + RETRY, self._tries[at] + 1
        known = old.journey.missed if old.journey else set()
        has_failed = trip.is_cornered or (trip.journey and trip.journey.missed - known)
        if has_failed and self._tries[at] < MOST_TRIES:
            if self._is_following[at]:
                self._let_go(at)
            return
        if self._is_following[at]:
            self._cut_short(at)
        self._tries[at], self._speed[at] = 0, speed
        self._roots.take(self._paths.rows[[at]])
        self._follow(at, trip, tick)


def _is_ride(doing: Act | Event, trip: Trip) -> bool:
    return isinstance(doing, Act) and doing.clip == trip.course.search.machine.ride
