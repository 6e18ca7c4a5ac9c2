"""Gives each rider's mount its motion, its coat and its size."""

import numpy as np

from ...core.actions.riding import fitted_size
from ...core.animation.mount_paths import mounts_in
from ...core.animation.style import PLAIN
from ...core.animation.traits import RandomTraits
from ...core.recording.recording import Recording
from ..characters.people.person import MANNEQUIN
from ..looks.look import NO_PROP, Looks
from .character_groups import CharacterGroup


def choose_mounts(
    recording: Recording, groups: list[CharacterGroup], sizes: np.ndarray
) -> tuple[np.ndarray, Recording, list[CharacterGroup], Looks] | None:
    """Return the columns of some groups' riders, and their mounts' recording, groups and looks."""
    mountings = {
        x: own
        for group in groups
        if (own := group.performer.mounting)
        for x in group.agents.tolist()
    }
    if not mountings:
        return None
    riders = np.array(sorted(mountings))
    is_mounted = np.isin(np.arange(len(sizes)), riders)
    mounts = mounts_in(recording, is_mounted, [mountings[x].mount for x in riders.tolist()])
    draws = RandomTraits(mounts.agent_id, mounts.variation).uniform("Coat")
    herds: list[CharacterGroup] = []
    for population, mounting in dict.fromkeys((x.population, x.performer.mounting) for x in groups):
        if mounting is None:
            continue
        is_own = np.array([mountings[x] is mounting for x in riders.tolist()])
        is_own &= mounts.population == population
        limits = np.cumsum(mounting.shares)
        coats = np.searchsorted(limits / limits[-1], draws, "right")
        for coat, animal in enumerate(mounting.animals):
            if len(agents := np.flatnonzero(is_own & (coats == coat))):
                herds.append(
                    CharacterGroup(
                        population, len(herds), PLAIN, agents, animal, {}, {}, {}, "adult", {}
                    )
                )
    count = len(riders)
    looks = Looks(
        size=sizes[riders] / fitted_size(sizes[riders]),
        tiredness=np.zeros(count),
        draws=np.zeros((count, 3)),
        manner=np.zeros(count, np.int64),
        person=np.full(count, MANNEQUIN),
        prop=np.full(count, NO_PROP),
    )
    return riders, mounts, herds, looks
