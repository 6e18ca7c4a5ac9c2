"""Chooses which built-in person each agent is, and the prop that it carries."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...core.animation.script import Script
from ...core.io.frame_arrays import blocks_of
from ...core.recording.recording import Recording
from ..characters.people.person import Person
from ..characters.props.kinds import WEAPONS
from ..looks.look import NO_PROP, Looks
from ..looks.variety import Prop
from .character_groups import CharacterGroup

# The roles of the built-in claps, of any size of body and any seat.
_CLAP = re.compile(r"clap (whole|upper) body|audience (sit )?clap( \d+)?")
STEEP = 0.12  # the grade from which a suitcase would have to be lifted
IN_A_SEAT = ("BACKPACK", "SHOULDER_BAG", "SHOPPING_BAG")
CHILDRENS_PROPS = ("BACKPACK", "UMBRELLA", "OBJECT")


def likeness_of(people: Iterable[Person]) -> np.ndarray:
    """Return how alike each two people look, from 0 to 1. Heads and tops are noticed first."""
    traits = np.array([(x.top, x.hair, x.hat, x.bottom, x.build) for x in people])
    return ((traits[:, None] == traits) @ (0.4, 0.3, 0.1, 0.1, 0.1)) ** 3


def prop_weights(group: CharacterGroup) -> tuple[list[int], list[float]]:
    """Return the props that a group's agents may carry, with none last, and their weights."""
    is_child = group.age == "child"
    props = [x for x in group.holds if not is_child or x.kind in (*CHILDRENS_PROPS, *WEAPONS)]
    shares = [prop.share for prop in props]
    return [*(prop.number for prop in props), NO_PROP], [*shares, max(1 - sum(shares), 0)]


def props_of_people(group: CharacterGroup) -> np.ndarray:
    """Return a prop for each of a group's built-in people.

    A prop goes with the person, so that instances need no more poses for it.
    """
    numbers, weights = prop_weights(group)
    limits = np.cumsum(weights) / sum(weights)
    return np.array(numbers)[np.searchsorted(limits, list(group.people.values()), "right")]


def leave_off_cumbersome_props(
    recording: Recording,
    groups: Sequence[CharacterGroup],
    looks: Looks,
    scripts: Mapping[int, Script],
) -> None:
    """Take a bag or a suitcase from those whom it would pass through a seat or a stair."""
    props: dict[str, Prop] = {prop.kind: prop for group in groups for prop in group.holds}
    sitting = np.isin(recording.agent_id, [x for x, own in scripts.items() if own.seats])
    bags = [props[kind].number for kind in IN_A_SEAT if kind in props]
    looks.prop[sitting & np.isin(looks.prop, bags)] = NO_PROP
    if "SUITCASE" in props:
        agents = np.flatnonzero(looks.prop == props["SUITCASE"].number)
        thrown = [x for x, own in scripts.items() if own.tumbles or own.maneuvers or own.riding]
        is_hindered = (sitting | np.isin(recording.agent_id, thrown))[agents]
        for block in blocks_of(recording.position):
            ways = np.diff(
                recording.position[block, agents][:: round(recording.fps / 2) or 1], axis=0
            )
            rise = np.abs(ways[..., 2]) - STEEP * np.hypot(ways[..., 0], ways[..., 1])
            is_hindered |= (rise > 0.02).any(axis=0)
        looks.prop[agents[is_hindered]] = NO_PROP


def leave_out_claps(
    recording: Recording,
    groups: Sequence[CharacterGroup],
    looks: Looks,
    scripts: Mapping[int, Script],
) -> None:
    """Take the claps out of the scripts of those who have a prop in one hand."""
    for group in groups:
        held = [x.number for x, hold in group.holds.items() if hold and not hold.yields_to_acts]
        agents = group.agents[np.isin(looks.prop[group.agents], held)]
        for script in filter(None, map(scripts.get, recording.agent_id[agents].tolist())):
            script.cues[:] = [cue for cue in script.cues if not _CLAP.fullmatch(cue.role)]
