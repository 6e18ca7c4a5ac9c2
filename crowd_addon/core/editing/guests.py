"""Simulates some agents again in populations of their own, among others' recorded paths."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..recording.excerpts import BY_AGENT, columns_of, excerpt, spliced
from ..recording.recording import IDS_PER_POPULATION, Recording
from ..scenario.frozen import Frozen
from ..scenario.placement import Emitter
from ..scenario.population import Population
from ..scenario.scenario import Scenario
from .copies import renamed


def simulated_as_guests(
    own: Recording,
    populations: Sequence[Population],
    until: np.ndarray,
    others: Recording,
    scenario: Scenario,
    simulate: Callable[[Scenario], Recording],
) -> Recording:
    """Return each agent of `own` as its population moves it, from its time in `until` on."""
    taken = set((np.r_[own.agent_id, others.agent_id] // IDS_PER_POPULATION).tolist())
    keys = sorted(set(range(len(taken) + len(populations))) - taken)[: len(populations)]
    guests = []
    for each, key, character in zip(populations, keys, own.character.tolist(), strict=True):
        cast = [replace(x, share=1.0, age="adult") for x in each.characters[character:][:1]]
        body = {x: getattr(each, x) for x in ("radius", "headroom", "max_slope", "max_step")}
        guests.append(
            Population(
                name=f"{each.name} {key}",
                key=key,
                count=1,
                emitter=Emitter(),
                characters=cast,
                speed=each.speed,
                speed_spread=0.0,
                goals=each.goals,
                natural_paths=each.natural_paths,
                **body,
            )
        )
    ids = [key * IDS_PER_POPULATION for key in keys]
    names = dict(zip(own.agent_id.tolist(), ids, strict=True))
    everyone = spliced(others, renamed(own, names))
    everyone = replace(everyone, acts=[], falls=[], throws=[], rides=[])
    ends = np.full(len(everyone.agent_id), np.inf)
    ends[columns_of(everyone.agent_id, ids)] = until
    new = simulate(
        replace(scenario, populations=guests, frozen=Frozen(motion=everyone, until=ends))
    )
    new = renamed(excerpt(new, ids), {alias: agent for agent, alias in names.items()})
    return replace(new, **{name: getattr(own, name) for name in BY_AGENT})
