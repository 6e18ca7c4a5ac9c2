"""Lets those whom an edit disturbs step round its agents, and get back onto their paths."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import reduce

import numpy as np

from ..actions.kinds import action_of
from ..build.mounts import with_room_for_mounts
from ..maths.rotations import wrapped
from ..maths.signals import ease, runs, smoothed
from ..recording.excerpts import columns_of, excerpt, spliced
from ..recording.recording import Recording
from ..scenario.goals import Goal
from ..scenario.population import Population
from ..scenario.scenario import Scenario
from .gaits import with_new_steps
from .guests import simulated_as_guests
from .lines import evenly, flat, marks_of
from .riders import passages_of

ROOM = 0.1  # m between two bodies, with less of which one is disturbed
FORESIGHT, AFTER = 2.0, 1.0  # s before and after that, in which it is simulated
CATCHING_UP = 0.25  # m/s at which it gets back to where it would have been
AROUND = 6.0  # m within which others matter to it
MOST_ROUNDS = 3  # one who is disturbed again later is simulated again


def reactions(
    shot: Recording,
    simulated: Recording,
    causes: Collection[int],
    spared: Collection[int],
    scenario: Scenario,
    simulate: Callable[[Scenario], Recording],
) -> Recording:
    """Return the new motion of those in an edited shot whom the agents in `causes` disturb."""
    # They keep near paths that were clear of traffic, which costs more to simulate than they do.
    scenario = replace(with_room_for_mounts(scenario), pre_roll=0.0, lanes=())
    changed, since = set[int](), dict[int, int]()
    for _ in range(MOST_ROUNDS):
        spans = {}
        for agent, near in _encounters(shot, simulated, causes, spared, scenario).items():
            near[: since.get(agent, 0)] = False
            if span := _span_of(excerpt(shot, [agent]), near, scenario):
                spans[agent], since[agent] = span, span[1]
        if not spans:
            break
        own = excerpt(shot, spans)
        firsts, lasts, _ = np.array([spans[agent] for agent in own.agent_id.tolist()]).T
        guests = [_guest(own, *each, scenario) for each in enumerate(np.c_[firsts, lasts])]
        others = excerpt(shot, _around(shot, own, firsts, lasts))
        new = simulated_as_guests(own, guests, firsts / own.fps, others, scenario, simulate)
        parts = [_blended(excerpt(own, [x]), excerpt(new, [x]), *spans[x], scenario) for x in spans]
        shot, changed = spliced(shot, reduce(spliced, parts)), changed | spans.keys()
    return excerpt(shot, changed)


def _encounters(
    shot: Recording,
    simulated: Recording,
    causes: Collection[int],
    spared: Collection[int],
    scenario: Scenario,
) -> dict[int, np.ndarray]:
    """Return, by id, the frames in which an edited agent comes nearer than before, and too near."""
    radii = np.array([each.radius for each in scenario.populations])[shot.population]
    may_react = ~np.isin(shot.agent_id, [*causes, *spared]) & ~shot.in_flock
    found: dict[int, np.ndarray] = {}
    for cause in np.flatnonzero(np.isin(shot.agent_id, list(causes)) & ~shot.in_flock):
        near = np.zeros(shot.active.shape, bool)
        for frame in np.flatnonzero(shot.active[:, cause]):
            gaps = np.linalg.norm(shot.position[frame] - shot.position[frame, cause], axis=1)
            near[frame] = (gaps < radii + radii[cause] + ROOM) & shot.active[frame] & may_react
        for column in np.flatnonzero(near.any(axis=0)):
            flags, pair = near[:, column], [cause, column]
            if ((old := columns_of(simulated.agent_id, shot.agent_id[pair])) >= 0).all():
                was, now = (
                    np.linalg.norm(x[:, 0] - x[:, 1], axis=1)
                    for x in (simulated.position[:, old], shot.position[:, pair])
                )
                flags = flags & (now < was - 0.03)
            agent = int(shot.agent_id[column])
            found[agent] = found.get(agent, False) | flags
    return found


def _span_of(own: Recording, near: np.ndarray, scenario: Scenario) -> tuple[int, int, int] | None:
    """Return the frames from and to which an agent is simulated, and by which it must be back."""
    seconds, free = np.arange(len(near)) / own.fps, own.active[:, 0].copy()
    busy = [x for x in own.acts if action_of(x).limbs == "whole body" and x.kind != "guard"]
    spans = [(x.start, x.end) for x in busy] + [x[:2] for x in passages_of(own, scenario)]
    spans += [(x.start, np.inf) for x in own.falls] + [(x.start, np.inf) for x in own.throws]
    for start, end in spans:
        free &= (seconds < start) | (seconds > end)
    for start, end in runs(free).tolist():
        if len(frames := start + np.flatnonzero(near[start:end])):
            gaps = np.diff(frames, append=np.inf) > (FORESIGHT + 3 * AFTER) * own.fps
            last = min(frames[gaps.argmax()] + round(AFTER * own.fps), end - 1)
            limit = end - 1 if end < len(near) else 10 * end
            last = max(min(last, limit - round(own.fps)), frames[0])
            return max(frames[0] - round(FORESIGHT * own.fps), start), int(last), limit
    return None


def _guest(own: Recording, column: int, span: np.ndarray, scenario: Scenario) -> Population:
    """Return a population that keeps to one agent's path, at the pace that it had there."""
    first, last = span.tolist()
    path = own.position[first:, column].astype(float)
    pace = marks_of(path[: last - first + 1])[-1] * own.fps / max(last - first, 1)
    population = scenario.populations[own.population[column]]
    if pace < 0.2:
        return replace(population, goals=())
    path = evenly(path[: last - first + round(4 * own.fps)], 0.5)
    if own.move_weight[min(last + round(4 * own.fps), len(own.active) - 1), column] > 0.5:
        path = np.r_[path, path[-1:] + 6 * (path[-1] - path[-2])]  # or it would brake
    goals = [Goal(path=path, width=0.0)]
    return replace(population, goals=goals, speed=float(pace), natural_paths=0.0)


def _around(shot: Recording, own: Recording, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Return the ids of the others who come near any of these agents while it is simulated."""
    near = np.zeros(len(shot.agent_id), bool)
    for column, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
        for frame in range(first, last + 1, max(round(own.fps / 2), 1)):
            near |= np.abs(flat(shot.position[frame] - own.position[frame, column])) < AROUND
    return np.setdiff1d(shot.agent_id[near & ~shot.in_flock], own.agent_id)


def _blended(
    old: Recording, new: Recording, first: int, last: int, limit: int, scenario: Scenario
) -> Recording:
    """Return one agent's motion as simulated again between two frames, and soon after as it was."""
    frames, fps = np.arange(len(old.active)), old.fps
    shift = (new.position - old.position)[:, 0].astype(float)
    drift = (shift[last] - shift[max(last - 1, 0)]) * 0.3 * fps
    coasting = 1 - np.exp(-np.arange(len(frames) - last) / (0.3 * fps))
    shift[last:] = shift[last] + coasting[:, None] * drift
    end = min(last + round(fps * max(1.5, float(abs(flat(shift[-1]))) / CATCHING_UP)), limit)
    leaving = 1 - ease((frames - last) / max(end - last, 1))
    share = ease((frames - first) / (0.3 * fps)) * leaving
    position = old.position + (shift * share[:, None])[:, None].astype(old.position.dtype)
    # It faces the way that it goes, as it did before.
    before, after = (np.gradient(flat(x[:, 0])) * fps for x in (old.position, position))
    ahead = 0.4 * np.exp(1j * old.heading[:, 0])
    turn = smoothed(wrapped(np.angle((after + ahead) / (before + ahead))), 0.15 * fps)
    turn *= ease(np.minimum(frames - first, end - frames) / (0.3 * fps))
    heading = old.heading + turn[:, None].astype(old.heading.dtype)
    return with_new_steps(replace(old, position=position, heading=heading), first, end, scenario)
