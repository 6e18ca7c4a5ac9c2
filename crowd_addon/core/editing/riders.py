"""Keeps the riders of escalators and lifts on their steps and in their cabins under edits."""

from typing import NamedTuple

import numpy as np

from ..errors import CrowdError
from ..maths.signals import ease, runs
from ..recording.recording import Recording
from ..scenario.conveyors import TREAD, Belt, lift_period
from ..scenario.numbering import is_over
from ..scenario.scenario import Scenario
from .timing import BRAKING, paused

LEAD = 3.0  # s before boarding, over which a rider gains or loses a little time
SHORT_OF_IT = 1.5  # s before boarding, at which one who must wait stops


class Passage(NamedTuple):
    """Holds one ride on moving ground."""

    start: float
    end: float
    period: float  # s after which a step or the cabin is at the same place again
    name: str


def _carriers(own: Recording, scenario: Scenario) -> list[tuple[np.ndarray, float, str]]:
    """Return for each conveyor and lift (frames, agents) who is on it, its period and its name."""
    points = own.position.reshape(-1, 3)
    belts, lifts = map(Belt, scenario.conveyors), (x for x in scenario.objects if x.kind == "lift")
    found = [(x.locate(points)[2], TREAD / x.pace, x.conveyor.name) for x in belts]
    found += [(is_over(x, points), lift_period(x), x.name) for x in lifts]
    return [(flags.reshape(own.active.shape) & own.active, *rest) for flags, *rest in found]  # type: ignore[misc]


def riders_in(own: Recording, scenario: Scenario) -> np.ndarray:
    """Flag the agents who ever ride moving ground, and their companions."""
    rides = np.zeros(len(own.agent_id), bool)
    for flags, _, _ in _carriers(own, scenario):
        rides |= flags.any(axis=0) & ~own.in_flock
    return rides | ((own.group >= 0) & np.isin(own.group, own.group[rides]))


def passages_of(own: Recording, scenario: Scenario) -> list[Passage]:
    """Return the rides of agents who go together, in order."""
    return sorted(
        Passage(first / own.fps, (end - 1) / own.fps, period, name)
        for flags, period, name in _carriers(own, scenario)
        for first, end in runs(flags.any(axis=1)).tolist()
    )


def on_time(
    source: np.ndarray, own: Recording, scenario: Scenario, since: float = 0.0
) -> np.ndarray:
    """Return a `source` for `resampled` with which every ride meets a step or the cabin.

    Nothing changes before `since`. Raise CrowdError if a ride would need motion that is not there.
    """
    shown, length = np.arange(len(source)) / own.fps, (len(own.active) - 1) / own.fps
    for start, end, period, name in passages_of(own, scenario):
        if end <= np.interp(since, shown, source) or start >= source[-1]:
            continue
        boards, leaves = np.interp([start, end], source, shown)
        shift = boards - max(start, source[0])
        lead, late = min(LEAD, boards - since), round(shift / period) * period - shift
        late += period * (late < -lead / 6 and boards > 0) * (abs(late) > 1e-6)
        if late > max(lead, BRAKING):
            stop = max(boards - SHORT_OF_IT, since + BRAKING)
            before = paused(len(shown), own.fps, stop, stop + late - BRAKING)
        else:
            before = shown - late * ease((shown - boards + lead) / max(lead + late, 1e-6))
        riding = shown - shift - late
        after = np.interp(riding - end + leaves, shown, source)
        after += np.maximum(riding - end + leaves - shown[-1], 0)
        source = np.select(
            [riding < start, riding <= end], [np.interp(before, shown, source), riding], after
        )
        if (start == 0 and source[0] < -1e-3) or (end >= length and source[-1] > length + 1e-3):
            edge = "starts" if start == 0 else "ends"
            raise CrowdError(
                f"is on '{name}' when the shot {edge}, so it keeps its timing. "
                "Change it the other way, or give it Own Goals"
            )
    return np.maximum.accumulate(source)
