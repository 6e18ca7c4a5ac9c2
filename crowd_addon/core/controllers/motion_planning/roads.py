"""Sends motion planners over roads as walkers, who use crossings and wait at the curb."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...build import Built
from ...decision.mind.avatar import Avatar
from ...decision.mind.steps import FIRM, Intent
from ...runtime.ticks import TICK_RATE
from ...scenario.behaviors import Steps, Task
from ...world.roads import roads_of
from .prioritized import Trip

NOTICE = 3 * TICK_RATE  # ticks before a road at which a planner starts to walk
BEYOND = TICK_RATE  # ticks for which its plan must be off the road where it plans again
WITHIN = 0.5  # m from that place


class Roads:
    """Finds where plans lead over a road, and has each such stretch walked."""

    def __init__(self, built: Built) -> None:
        self._built, self._roads = built, roads_of(replace(built.scenario, vehicles=()))
        self._has_failed: set[int] = set()  # rows of those who found no way on foot
        self._stretches: dict[int, tuple[Trip, list[tuple[int, int]]]] = {}  # by row

    def walk_over(self, trip: Trip, agent: Avatar) -> None:
        """Send an agent on foot to where its plan leaves the road, if that is about to meet one."""
        if self._stretches.get(trip.row, (None,))[0] is not trip:
            self._stretches[trip.row] = trip, self._stretches_of(trip)
        stretches, tick = self._stretches[trip.row][1], self._built.state.tick
        if not stretches or tick < stretches[0][0] - NOTICE or trip.row in self._has_failed:
            return
        end = stretches[0][1]
        if len(trip.reached_by(tick)) == len(trip.reached_by(end)):  # or it would skip a goal
            place = trip.poses[end - trip.first, :3] + self._built.model.origin
            walk = partial(self._walk, place=place.tolist())
            agent.agenda.push(Intent("cross", walk, commitment=FIRM, resumes=False))
            stretches.clear()
        elif tick >= end:
            del stretches[0]

    def _stretches_of(self, trip: Trip) -> list[tuple[int, int]]:
        """Return the ticks at which a plan meets each road, and at which it is well beyond."""
        on = np.flatnonzero(self._roads.cover(trip.poses[:, :3] + self._built.model.origin))
        runs = np.split(on, np.flatnonzero(np.diff(on) > BEYOND) + 1) if len(on) else []
        ends = ((int(run[0]), int(run[-1]) + BEYOND) for run in runs)
        return [(trip.first + a, trip.first + b) for a, b in ends if b < len(trip.poses)]

    def _walk(self, agent: Avatar, task: Task, place: list[float]) -> Steps:
        agent.plan = ["cross the road"]
        if not (yield agent.walk_to(place, within=WITHIN)):
            self._has_failed.add(agent.index)
