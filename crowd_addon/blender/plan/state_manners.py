"""Finds when agents are in states that have libraries of their own, and deals manners for those."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...core.library.clips import Manner
from ...core.recording.acts import STATE, Act
from ...core.recording.recording import Recording
from ..characters.clips.skills import is_humanoid
from ..characters.library.choice import manners_for
from .character_groups import CharacterGroup
from .shot import Shot


class Stint(NamedTuple):
    """Says when an agent moves in the manner of a state."""

    start: float
    end: float
    manner: Manner


def state_manners(
    shot: Shot,
    recording: Recording,
    groups: list[CharacterGroup],
    written: np.ndarray,
    draws: np.ndarray,
) -> dict[int, list[Stint]]:
    """Return the stints of the written agents who have any, by column. `draws` pick the manners."""
    acts: dict[int, list[Act]] = defaultdict(list)
    for act in (each for each in recording.acts if each.kind == STATE):
        acts[act.agent].append(act)
    stints: dict[int, list[Stint]] = {}
    for group in (x for x in groups if acts and is_humanoid(x.performer)):
        for name, choice in shot.libraries[group.population].by_state:
            manners = manners_for(group.performer, choice)
            limits = np.cumsum([manner.weight for manner in manners])
            for agent in group.agents[written[group.agents]].tolist():
                own = acts[int(recording.agent_id[agent])]
                manner = manners[np.searchsorted(limits, draws[agent] * limits[-1], side="right")]
                # An agent is in its first state as it enters, and stays in its last.
                times = [-np.inf, *(act.start for act in own[1:]), np.inf]
                for at in (at for at, act in enumerate(own) if act.subject == name):
                    stints.setdefault(agent, []).append(Stint(times[at], times[at + 1], manner))
    return {agent: sorted(own, key=lambda each: each.start) for agent, own in stints.items()}
