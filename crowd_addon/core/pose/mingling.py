"""Hands out a trait so that agents who spend time near each other differ in it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..data.recording import Recording

GLIMPSES = 24  # frames that are looked at
NEAR = 4.0  # m
KEPT = 8  # companions of each agent
ROUNDS, QUICK_ROUNDS = 120, 40  # of trading, among few and among many
BATCH = 256
FEW = 2000  # agents, among whom every pair is found
SIGHTINGS = 100_000  # agents times glimpses, past which a crowd gets fewer of those
LANE = 1.5  # m


class Company(NamedTuple):
    others: np.ndarray  # (agents, KEPT)
    closeness: np.ndarray  # (agents, KEPT) 0 where there is no one


def company_of(recording: Recording) -> Company:
    count, frames = len(recording.agent_id), len(recording.position)
    glimpses = min(max(SIGHTINGS // max(count, 1), 2), GLIMPSES)
    found = [(np.zeros(0, int), np.zeros(0))]
    for frame in np.unique(np.linspace(0, frames - 1, glimpses).astype(int)):
        present = np.flatnonzero(recording.active[frame])
        if len(present) < 2:
            continue
        places = recording.position[frame, present].astype(float)
        for one, other in _all_pairs(places) if len(present) <= FEW else _likely_pairs(places):
            gaps = np.minimum(np.linalg.norm(places[one] - places[other], axis=1), NEAR)
            keys = present[one] * count + present[other]
            found.append((keys, (1 - gaps / NEAR) ** 4 * (one != other)))
    pairs, at = np.unique(np.concatenate([pair for pair, _ in found]), return_inverse=True)
    closeness = np.bincount(at, np.concatenate([near for _, near in found]))
    order = np.lexsort((-closeness, pairs // max(count, 1)))
    one, other = np.divmod(pairs[order], max(count, 1))
    rank = np.arange(len(one)) - np.searchsorted(one, one)
    kept = rank < KEPT
    company = Company(np.zeros((count, KEPT), int), np.zeros((count, KEPT)))
    company.others[one[kept], rank[kept]] = other[kept]
    company.closeness[one[kept], rank[kept]] = closeness[order][kept]
    return company


def _all_pairs(places: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    axis = np.ptp(places, axis=0).argmax()
    order = places[:, axis].argsort(kind="stable")
    places = places[order]
    for first in range(0, len(places), BATCH):
        own = places[first : first + BATCH]
        low, high = np.searchsorted(places[:, axis], own[[0, -1], axis] + [-NEAR, NEAR])
        squares = sum((own[:, None, k] - places[low:high, k]) ** 2 for k in range(3))
        rows, columns = np.nonzero(np.less(squares, NEAR**2))
        yield order[first + rows], order[low + columns]


def _likely_pairs(places: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Those who follow each other in narrow lanes, along X and along Y. Its time is linear."""
    for along, across in ((0, 1), (1, 0)):
        order = np.lexsort((places[:, along], places[:, across] // LANE))
        for apart in (1, 2, 3):
            yield order[:-apart], order[apart:]
            yield order[apart:], order[:-apart]


def dealt(
    company: Company,
    members: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
    alike: np.ndarray | None = None,
) -> np.ndarray:
    """An option for each agent, and -1 for those who are not among `members`.

    Agents only trade what they were dealt, so the options keep their weights. `alike` is
    (options, options) from 0 to 1; without it an option resembles only itself.
    """
    count, options = len(members), len(weights)
    likeness = np.zeros((options, options + 1))  # the last column is what -1 reads
    likeness[:, :-1] = np.eye(options) if alike is None else alike
    deck = (np.arange(count) + rng.random(count)) / max(count, 1)
    choice = np.full(len(company.others), -1)
    limits = np.cumsum(weights)
    choice[members] = rng.permutation(np.searchsorted(limits / limits[-1], deck, side="right"))

    changes = (likeness[:, None] - likeness).ravel()  # by old option, new option and companion's

    def relief(agents: np.ndarray, new: np.ndarray) -> np.ndarray:
        around = choice.take(company.others.take(agents, axis=0)) % (options + 1)
        around += ((choice[agents] * options + new) * (options + 1))[:, None]
        return np.einsum("ij,ij->i", changes.take(around), company.closeness.take(agents, axis=0))

    # Few at a time, or two companions would both trade for the same thing.
    for _ in range((ROUNDS if count <= FEW else QUICK_ROUNDS) if count > 1 else 0):
        a, b = rng.choice(members, (2, max(count // 8, 1)), replace=False)
        gain = relief(a, choice[b]) + relief(b, choice[a])
        a, b = a[gain > 0], b[gain > 0]
        choice[a], choice[b] = choice[b], choice[a]
    return choice


def color_likeness(colors: np.ndarray) -> np.ndarray:
    """Of (colors, 3) in linear RGB."""
    seen = np.maximum(colors, 0) ** (1 / 2.2)
    return np.exp(-((seen[:, None] - seen) ** 2).sum(axis=2) / 0.2**2)
