"""Finds the agents who are near others, and keeps track of those whom behaviors aim at."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ...maths.kernel import kernel
from ...runtime.mind_state import EYES
from ...scenario.behaviors import OTHER, Percept, Steps, Task
from ...scenario.minds import Rule
from .steps import Intent

if TYPE_CHECKING:
    from .avatar import Avatar
    from .pool import MindPool

TRIED = 4  # of the nearest, as walls may hide some
PARTED = 1.2  # of a rule's distance, beyond which one who was near no longer is
MUCH_NEARER = 0.5  # of the distance to its target, at which an agent turns to another


class Nearby:
    """Answers who is near whom, for rules and for behaviors."""

    def __init__(self, pool: "MindPool") -> None:
        self._pool, count = pool, len(pool.model.agents.id)
        self.counts = np.ones(count, bool)  # (rows,) others heed it; a controller may clear this
        self._topic = pool.topics.get(("population", OTHER), -1)
        self._target = np.full(count, -1, np.int32)  # (rows,) whom its behavior aims at
        self._sought = np.zeros(count, np.int32)  # (rows,) into `_kinds`, which that one must be of
        self._kinds: list[tuple[str, str, float]] = []  # population, state and distance
        self._intents: dict[int, Intent] = {}  # by row

    def newly_near(
        self, rule: Rule, rows: np.ndarray, is_ready: np.ndarray, whom: np.ndarray
    ) -> Iterator[tuple[int, int]]:
        """Yield the row of each ready agent to whom another has come near, and that one's row.

        `whom` has for each of `rows` the one who is near it, or -1, and is brought up to date.
        """
        position, sought = self._pool.state.movement.position, self._there(*_kind_of(rule)[:2])
        gaps = np.linalg.norm(position[whom] - position[rows], axis=1)
        whom[~(is_ready & sought[whom] & (gaps <= PARTED * rule.distance))] = -1
        reach = np.where(whom < 0, rule.distance, MUCH_NEARER * gaps * rule.aims_at_other)
        asking, others = np.flatnonzero(is_ready & (reach > 0)), np.flatnonzero(sought)
        if not (len(asking) and len(others)):
            return
        found = _nearest(position, rows[asking], reach[asking].astype(float), others)
        is_near = found >= 0
        for at in np.flatnonzero(is_near.any(axis=1)).tolist():
            row = int(rows[asking[at]])
            for other in found[at, is_near[at]].tolist():
                if self._is_open_between(row, other):
                    whom[asking[at]] = other
                    yield row, other
                    break

    def perceived_by(
        self, avatar: "Avatar", population: str, state: str, within: float, most: int
    ) -> list[Percept]:
        """Return the agents whom one sees, nearest first."""
        pool, row = self._pool, avatar.index
        pool.states.check_names(population, state)
        position, others = (
            pool.state.movement.position,
            np.flatnonzero(self._there(population, state)),
        )
        gaps = np.linalg.norm(position[others] - position[row], axis=1)
        near = np.flatnonzero(gaps <= min(within, pool.state.traits.view_distance[row]))
        near, percepts = near[gaps[near].argsort(kind="stable")], list[Percept]()
        for other, gap in zip(others[near].tolist(), gaps[near].tolist(), strict=True):
            if len(percepts) >= most:
                break
            if pool.sees_row(row, other):
                percept = Percept(
                    id=int(pool.model.agents.id[other]),
                    population=pool.states.population_of(other).name,
                    state=pool.states.name_of(other),
                    position=pool.to_world(position[other]),
                    distance=gap,
                )
                percepts.append(percept)
        return percepts

    def aim(self, intent: Intent, other: int, rule: Rule, on_end: Callable[[], None]) -> None:
        """Make an intention's behavior aim at one agent, whom it recalls as OTHER."""
        behavior: Callable[[Any, Task], Steps] = intent.behavior
        if (kind := _kind_of(rule)) not in self._kinds:
            self._kinds.append(kind)

        def aimed(avatar: "Avatar", task: Task) -> Steps:
            row = avatar.index
            self._target[row], self._sought[row] = other, self._kinds.index(kind)
            self._intents[row] = intent
            self._remember(np.array([row]))
            try:
                yield from behavior(avatar, task)
                on_end()
            finally:
                self._target[row] = -1

        intent.behavior = aimed

    def track(self) -> None:
        """Tell agents where their targets are, and end the behaviors whose targets are lost."""
        pool, position = self._pool, self._pool.state.movement.position
        for number, (population, state, distance) in enumerate(self._kinds):
            rows = np.flatnonzero((self._target >= 0) & (self._sought == number))
            others = self._target[rows]
            reach = np.maximum(pool.state.traits.view_distance[rows], PARTED * distance)
            is_kept = self._there(population, state)[others]
            is_kept &= np.linalg.norm(position[others] - position[rows], axis=1) <= reach
            self._remember(rows[is_kept])
            for row in rows[~is_kept].tolist():
                self._target[row] = -1
                if not pool.avatars[row].agenda.is_panicking:  # a flight lasts as the fear does
                    pool.avatars[row].agenda.drop(self._intents.pop(row))

    def _there(self, population: str, state: str) -> np.ndarray:
        """Flag the agents in the shot who are of a population and in a state."""
        present = self._pool.state.intention.present
        return np.asarray(self._pool.states.matching(population, state) & present & self.counts)

    def _remember(self, rows: np.ndarray) -> None:
        """Write where these agents' targets are into their memories."""
        memory, state, others = self._pool.senses.memory, self._pool.state, self._target[rows]
        memory.time[rows, self._topic], memory.who[rows, self._topic] = state.time, others
        memory.place[rows, self._topic] = state.movement.position[others]

    def _is_open_between(self, row: int, other: int) -> bool:
        """Tell whether no wall or floor is between two agents' heads."""
        pool, pair = self._pool, [row, other]
        heads = pool.state.movement.position[pair].astype(float)
        heads[:, 2] += EYES * pool.model.agents.headroom[pair]
        return pool.is_open(heads[0], heads[1])


def _nearest(
    position: np.ndarray, rows: np.ndarray, reach: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Return (rows, TRIED) the nearest of the others within each one's reach, padded with -1."""
    x, y = position[:, :2].T.astype(float)
    depth, width = max(reach.max(), 0.5), np.ptp(x) + 2 * reach.max() + 1
    # Sorted by strip of the ground and then by x, those in reach are in three runs.
    keys = y[others] // depth * width + x[others]
    order = keys.argsort(kind="stable")
    strips = y[rows, None] // depth + (-1, 0, 1)
    middles, keys = strips * width + x[rows, None], keys[order]
    firsts = keys.searchsorted(middles - reach[:, None])
    ends = keys.searchsorted(middles + reach[:, None], "right")
    found, gaps = np.full((len(rows), TRIED), -1), np.repeat(reach[:, None] ** 2, TRIED, axis=1)
    _keep_nearest(position, rows, others[order], firsts, ends, found, gaps)
    return found


@kernel
def _keep_nearest(
    position: np.ndarray,
    rows: np.ndarray,
    others: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """List in `found` the nearest in each agent's runs of others. `gaps` are squared."""
    for at in range(len(rows)):
        for run in range(3):
            for slot in range(firsts[at, run], ends[at, run]):
                other, gap, rank = others[slot], 0.0, TRIED - 1
                for axis in range(3):
                    gap += (position[other, axis] - position[rows[at], axis]) ** 2
                if other == rows[at] or gap >= gaps[at, rank]:
                    continue
                while rank and gap < gaps[at, rank - 1]:
                    found[at, rank], gaps[at, rank] = found[at, rank - 1], gaps[at, rank - 1]
                    rank -= 1
                found[at, rank], gaps[at, rank] = other, gap


def _kind_of(rule: Rule) -> tuple[str, str, float]:
    """Return the population, state and distance of those who set a rule off."""
    return (rule.subject, rule.other_state, rule.distance) if rule.when == "near" else ("", "", 0.0)
