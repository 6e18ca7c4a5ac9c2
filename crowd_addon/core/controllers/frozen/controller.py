"""Carries frozen agents along their recorded paths, while the rest are simulated."""

from collections.abc import Iterator

import numpy as np

from ...actions.kinds import action_of
from ...build import Built
from ...maths.signals import interpolated
from ...recording.excerpts import columns_of, excerpt, extended
from ...recording.recording import Recording
from ...recording.report import Notice
from ...runtime.controller import Controller
from ...runtime.model import Model
from ...runtime.state import State
from ...runtime.ticks import TICK, TICK_RATE
from ...scenario.frozen import Frozen
from ...scenario.numbering import USABLE, reach_of
from ...world.scatter import place_points
from ..replay import Paths
from ..roots import Owner, Roots
from .bookings import Bookings
from .stand_ins import BLOCKED, STAND_INS
from .visits import visits_of

EARLY = 1.0  # s before it enters
DEEP, GLIMPSE = 0.1, 4  # m within an obstacle that are worth one, and ticks between two looks
_RINGS = np.outer(np.arange(1, 13), np.exp(2j * np.pi * np.arange(12) / 12)).ravel()  # radii


class FrozenReplay(Controller):
    """Drives the frozen agents along their recorded paths, until those are let go."""

    def __init__(self, built: Built, frozen: Frozen) -> None:
        self._roots, self._pool = Roots(built, Owner.REPLAY), built.pool
        motion = excerpt(frozen.motion, built.roster.id)
        paths = _by_tick(motion, columns_of(built.roster.id, motion.agent_id), built.model)
        self._ends = frozen.ends[columns_of(frozen.motion.agent_id, motion.agent_id)]
        self.paths, staying, first = paths, np.isinf(self._ends), paths.span[:, 0]
        # One who enters cannot wait for room, so its body keeps the place free, unseen.
        early = staying & (first < len(paths.poses))
        first[early] = np.maximum(first[early] - round(EARLY * TICK_RATE), 0)
        paths.announce(built)
        self._roots.take(paths.rows)
        paths.replay(self._roots, 0)
        _make_room(built, paths.rows)
        _take_spots(built, paths.only(staying))
        is_as_recorded = frozen.until is None or frozen.resumes
        self._notices = (
            list(_in_the_way(built, paths, motion, self._ends)) if is_as_recorded else []
        )
        self._bookings = self._pool and Bookings(self._pool, paths.only(staying))
        if frozen.resumes:
            _skip_reached_goals(built, paths, self._ends)
        if self._pool:
            self._pool.set_absent(paths.rows, True)
            self._pool.states.replay(motion.acts)

    def move(self, model: Model, state: State) -> None:
        self.paths.replay(self._roots, state.tick)

    def filter_percepts(self, model: Model, state: State) -> None:
        """Release those whose time has come, and keep the others' seats free."""
        rows = self.paths.rows
        due = (self._ends <= state.time) & state.intention.present[rows] & self._roots.owns(rows)
        if due.any():
            released = rows[due][self._roots.release(rows[due])]
            if self._pool:
                self._pool.set_absent(released, False)
        if self._bookings:
            self._bookings.keep(state.tick)

    def recorded(self, recording: Recording) -> Recording:
        return extended(recording, warnings=self._notices)


def _by_tick(motion: Recording, rows: np.ndarray, model: Model) -> Paths:
    """Resample a recording into paths with a pose on every tick.

    In the pre-roll each stands where it will start, so that nobody else is there by then.
    """
    times, last = model.start_time + np.arange(model.ticks + 2) * TICK, len(motion.active) - 1
    at = np.round(times * motion.fps, 6).clip(0, last)
    before, after = np.floor(at).astype(int), np.ceil(at).astype(int)
    poses = np.dstack([motion.position - model.origin, motion.heading]).astype(np.float32)
    # The ground may have shrunk, and the simulation's grids end with it.
    poses[..., :2] = poses[..., :2].clip(0.01, model.extent - 0.01)
    there = motion.active[before] | motion.active[after]
    span = np.c_[there.argmax(axis=0), len(there) - there[::-1].argmax(axis=0)]
    span[~there.any(axis=0)] = len(there)
    return Paths(rows, interpolated(poses, at), span)


def _skip_reached_goals(built: Built, held: Paths, ends: np.ndarray) -> None:
    """Let those who will be let go take up their goals where their paths leave off."""
    model, pool = built.model, built.pool
    for at in np.flatnonzero(np.isfinite(ends)).tolist():
        row, last = held.rows[at], round((min(ends[at], 1e6) - model.start_time) * TICK_RATE)
        if len(path := held.poses[held.span[at, 0] : last + 1, at, :3]):
            built.state.intention.visits[row] = visits = visits_of(model, row, path)
            for intent in pool.avatars[row].agenda.intents if pool and row in pool.avatars else ():
                if intent.itinerary:
                    intent.itinerary.visits = visits


def _in_the_way(built: Built, held: Paths, motion: Recording, ends: np.ndarray) -> Iterator[Notice]:
    """Yield warnings of frozen agents whose paths now lead through the set, or off it.

    A protected rig may go anywhere.
    """
    model, scenario = built.model, built.scenario
    ticks = np.arange(round(-model.start_time * TICK_RATE), model.ticks, GLIMPSE)
    looked = (held.span[:, 0] <= ticks[:, None]) & (ticks[:, None] < held.span[:, 1])
    looked &= model.start_time + ticks[:, None] * TICK <= ends
    # These leave the walkable ground by right.
    exempt = [x.agent for x in motion.falls]
    exempt += [x.agent for x in motion.acts if action_of(x).is_planned]
    looked &= (motion.character >= 0) & ~np.isin(motion.agent_id, exempt)
    places = held.poses[ticks, :, :3]
    for each in (x for x in scenario.objects if x.kind in USABLE and x.position is not None):
        gaps = np.linalg.norm((places + model.origin - each.position)[..., :2], axis=2)
        looked &= gaps > reach_of(each) + DEEP
    for index, (population, navmesh) in enumerate(
        zip(scenario.populations, built.navmeshes, strict=True)
    ):
        lost = (
            looked & (built.roster.population[held.rows] == index) & (population.name != STAND_INS)
        )
        lost &= population.seats is None
        allowed = ~navmesh.sealed  # the floor inside a hollow obstacle is no way out
        allowed[built.state.routes.region[built.roster.rows[index]]] = True
        lost[lost] = place_points(navmesh, places[lost], DEEP + population.radius, allowed)[1] < 0
        if ids := motion.agent_id[lost.any(axis=0)].tolist():
            more = f" (like {len(ids) - 1:,} more)" * (len(ids) > 1)
            message = (
                f"Frozen agent {ids[0]}{more} walks through an obstacle, or off the ground. "
                "Unfreeze it, or move what is in its way"
            )
            time = model.start_time + ticks[lost.any(axis=1).argmax()] * TICK
            yield Notice(BLOCKED, message, ids, round(float(time), 4))


def _make_room(built: Built, rows: np.ndarray) -> None:
    """Move agents who were placed where a frozen one starts to the nearest free place."""
    state, agents = built.state, built.model.agents
    position, present = state.movement.position, state.intention.present

    def is_clear(places: np.ndarray, row: int, others: np.ndarray) -> np.ndarray:
        offsets = position[others] - places[:, None]
        near = (
            np.hypot(offsets[..., 0], offsets[..., 1]) < agents.radius[others] + agents.radius[row]
        )
        return ~(near & (np.abs(offsets[..., 2]) < agents.headroom[row])).any(axis=1)

    everyone, frozen = np.flatnonzero(present), rows[present[rows]]
    frozen = frozen[position[frozen, 0].argsort()]
    xs, reach = position[frozen, 0], 2 * agents.radius.max()
    seated = np.array([bool(each.seats) for each in built.scenario.populations])
    movable = everyone[~seated[built.roster.population[everyone]]]
    for row in np.setdiff1d(movable, rows).tolist():
        low, high = np.searchsorted(xs, position[row, 0] + np.array([-reach, reach]))
        if low == high or is_clear(position[row, None], row, frozen[low:high])[0]:
            continue
        navmesh, ring = built.navmeshes[built.roster.population[row]], _RINGS * agents.radius[row]
        tries = position[row] + np.c_[ring.real, ring.imag, 0 * ring.real]
        places, nodes = place_points(navmesh, tries, 0.0)
        around = np.abs(position[everyone, :2] - position[row, :2]).max(axis=1) < 8 * reach
        is_free = is_clear(places, row, everyone[around & (everyone != row)]) & (nodes >= 0)
        is_free &= navmesh.graph.region[nodes] == state.routes.region[row]
        for place in places[is_free][:1]:
            position[row] = state.intention.target[row] = place
            state.movement.trial[row] = state.movement.corrected[row] = place[:2]


def _take_spots(built: Built, held: Paths) -> None:
    """Mark as taken the goal spots where frozen agents end up standing."""
    spots, radius = built.model.goals.spot_point, built.model.agents.radius
    stays = (held.span[:, 0] < len(held.poses)) & (held.span[:, 1] == len(held.poses))
    stays &= np.abs(held.poses[-1] - held.poses[-min(4, len(held.poses))]).max(axis=1) < 0.02
    order = spots[:, 0].argsort()
    xs = spots[order, 0]
    for row, pose in zip(held.rows[stays], held.poses[-1, stays], strict=True):
        near = order[slice(*np.searchsorted(xs, pose[0] + radius[row] * np.array([-2, 2])))]
        gaps = np.linalg.norm(spots[near, :3] - pose[:3], axis=1)
        built.state.intention.spot_taken[near[gaps < 2 * radius[row]]] = True
