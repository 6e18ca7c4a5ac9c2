"""Finds the faults of a finished shot: stuck agents, overlaps and sliding feet."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..io.frame_arrays import release
from ..recording.recording import Recording
from ..scenario.audience import LEFT_SEAT
from ..scenario.scenario import Scenario

LOOKS = 8.0  # a second
MOST_LOOKS = 3_000_000  # agents times looks, so a huge crowd is looked at less often
MOST_OF_A_KIND = 100
OVERLAP = 0.75  # of two radii: shoulders may brush in a crush, but trunks must not meet
SKATE = 0.15  # m/s of a planted foot
DRIFT, DRIFT_TIME = 0.5, 0.5  # m/s to the side or the back, and s; a clip only walks forward


class Finding(NamedTuple):
    """Describes one fault of a shot: its kind, severity, agents and time."""

    kind: str  # "unreachable", "stuck", "pose", "overlap" or "skate"
    severity: float  # kinds rank in that order, but a bad skate comes before a slight overlap
    agents: tuple[int, ...]
    time: float
    detail: str


def review(
    scenario: Scenario,
    recording: Recording,
    slips: Mapping[int, tuple[float, float]],
    poses: Iterable[Finding] = (),
) -> list[Finding]:
    """Return a recording's faults, worst first.

    `slips` has, by id, the speed and time of the worst slip that the pose pass measured.
    """
    frames, agents = recording.active.shape
    stride = max(1, round(recording.fps / LOOKS), frames * agents // MOST_LOOKS)
    on_foot = np.array([not (each.flock or each.seats) for each in scenario.populations], bool)
    risen = [event.agents[0] for event in recording.report.events if event.kind == LEFT_SEAT]
    rows = np.flatnonzero(on_foot[recording.population] | np.isin(recording.agent_id, risen))
    fallen = np.isin(
        recording.agent_id[rows],
        [x.agent for x in recording.falls] + [x.agent for x in recording.throws],
    )
    unmeasured = rows[~fallen & ~np.isin(recording.agent_id[rows], list(slips))]
    measured = (
        _skate(agent, speed, time, f"foot slips {100 * speed:.0f} cm/s")
        for agent, (speed, time) in slips.items()
        if speed > SKATE
    )
    kinds = (
        _warned(recording),
        poses,
        _overlaps(scenario, recording, rows, stride),
        [*measured, *_drifts(recording, unmeasured, stride)],
    )
    worst = [sorted(kind, key=lambda each: -each.severity)[:MOST_OF_A_KIND] for kind in kinds]
    return sorted((each for kind in worst for each in kind), key=lambda each: -each.severity)


def _warned(recording: Recording) -> Iterator[Finding]:
    """Yield a finding for each warning of stuck agents or of an unreachable goal."""
    for notice in recording.report.warnings:
        if notice.kind in ("unreachable", "stuck") and notice.agents:
            severity = (5 if notice.kind == "unreachable" else 4) - 1 / (1 + len(notice.agents))
            yield Finding(notice.kind, severity, tuple(notice.agents), notice.time, notice.message)


def broken_pose(agents: Iterable[int], excess: float, time: float, detail: str) -> Finding:
    """Return a finding that ranks between the stuck and the overlaps. `excess` is over 1."""
    return Finding("pose", 3 - 0.5 / excess, tuple(agents), time, detail)


def _skate(agent: int, speed: float, time: float, detail: str) -> Finding:
    """Return a finding of sliding feet."""
    return Finding("skate", min(speed, 1.5), (agent,), time, detail)


def _overlaps(
    scenario: Scenario, recording: Recording, rows: np.ndarray, stride: int
) -> Iterator[Finding]:
    """Yield a finding for each pair of agents who overlap, at its deepest moment."""
    sizes = np.array([(each.radius, each.headroom) for each in scenario.populations]).reshape(-1, 2)
    radius, height = sizes[recording.population].T
    deepest: dict[tuple[int, int], tuple[float, float, int]] = {}
    for frame in range(0, len(recording.active) if len(rows) else 0, stride):
        present = rows[recording.active[frame, rows]]
        places = recording.position[frame].astype(float)
        pairs = present[near_pairs(places[present, :2], 2 * OVERLAP * radius[rows].max())]
        offsets = places[pairs[:, 0]] - places[pairs[:, 1]]
        gaps = np.hypot(offsets[:, 0], offsets[:, 1])
        parts = gaps / radius[pairs].sum(axis=1)
        hits = (parts < OVERLAP) & (np.abs(offsets[:, 2]) < height[pairs].min(axis=1) / 2)
        for hit in np.flatnonzero(hits)[parts[hits].argsort()[: 2 * MOST_OF_A_KIND]]:
            pair = tuple(sorted(recording.agent_id[pairs[hit]].tolist()))
            found = float(parts[hit]), float(gaps[hit]), frame
            deepest[pair] = min(deepest.get(pair, found), found)
        release(recording.position, recording.active)
    for pair, (part, gap, frame) in deepest.items():
        severity = 0.5 + 2 * (1 - part / OVERLAP)
        yield Finding("overlap", severity, pair, frame / recording.fps, f"{100 * gap:.0f} cm apart")


def near_pairs(points: np.ndarray, reach: float) -> np.ndarray:
    """Return (pairs, 2) indices of all points within reach of each other, and a few more.

    Some pairs come twice.
    """
    found = [np.empty((0, 2), int)]
    if len(points) < 2:
        return found[0]
    x, y = (points - points.min(axis=0)).T
    for shift in (0.0, 0.5):  # what one set of strips parts, the other holds together
        keys = np.floor(y / (2 * reach) + shift) * (x.max() + 2 * reach) + x
        order = keys.argsort()
        keys, firsts, skip = keys[order], np.arange(len(keys)), 0
        while len(firsts):
            skip += 1
            firsts = firsts[firsts + skip < len(keys)]
            firsts = firsts[keys[firsts + skip] - keys[firsts] < reach]
            found.append(np.c_[order[firsts], order[firsts + skip]])
    return np.concatenate(found)


def _drifts(recording: Recording, rows: np.ndarray, stride: int) -> Iterator[Finding]:
    """Yield a finding for each agent who moves sideways or backward too fast.

    With no pose pass to step sideways, a body that is pushed aside slides on its feet.
    """
    span = max(1, round(DRIFT_TIME * recording.fps))
    worst, when = np.zeros(len(rows)), np.zeros(len(rows), int)
    for first in range(0, len(recording.active) - span if len(rows) else 0, max(stride, span)):
        middle, last = first + span // 2, first + span
        way = (recording.position[last, rows] - recording.position[first, rows]).T
        cos, sin = (turn(recording.heading[middle, rows]) for turn in (np.cos, np.sin))
        drift = np.hypot(way[1] * cos - way[0] * sin, np.minimum(way[0] * cos + way[1] * sin, 0))
        drift *= recording.active[first, rows] * recording.active[last, rows] * recording.fps / span
        when[drift > worst] = middle
        np.maximum(worst, drift, out=worst)
        release(recording.position, recording.heading, recording.active)
    for row in np.argsort(-worst, kind="stable")[: min(MOST_OF_A_KIND, (worst > DRIFT).sum())]:
        agent, speed = int(recording.agent_id[rows[row]]), float(worst[row])
        yield _skate(agent, speed, when[row] / recording.fps, f"slides {100 * speed:.0f} cm/s")
