"""Sorts the agents by population and character, and gathers the clips of each character."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...core.animation.style import Gesture, Style
from ...core.recording.recording import Recording
from ..characters.clips.skills import checked_rig_of
from ..characters.people.person import MANNEQUIN, Person
from ..characters.performer import Performer
from ..characters.rig.family import family_of
from ..looks.look import Look, Looks
from ..looks.variety import Prop, Reference, reference_to
from .clip_fitting import Acting
from .shot import Shot


class CharacterGroup(NamedTuple):
    """Holds the agents of one population that play one character."""

    population: int
    character: int
    style: Style  # but for each agent's tiredness
    agents: np.ndarray  # indices into the recording
    performer: Performer  # with every clip that its agents play
    partial: dict[str, tuple[int, ...]]  # the bones of the clips that move only some, by role
    materials: dict[str, set[Reference]]  # of each part of a user's character, by its name
    people: Mapping[Person, float]  # as a `Variety` has them for the character
    age: str
    holds: Mapping[Prop, Gesture | None]  # of the props that it can carry

    def by_person(self, looks: Looks, agents: np.ndarray) -> dict[int, np.ndarray]:
        """Sort some of the group's agents by the numbers of the built-in people that they are."""
        people = looks.person[agents] if self.is_mannequin else np.full(len(agents), MANNEQUIN)
        return {person: agents[people == person] for person in np.unique(people).tolist()}

    def look_of(self, looks: Looks, agent: int) -> Look:
        """Return the look of one of the group's agents, with the hold of its prop."""
        hold = next((x for prop, x in self.holds.items() if prop.number == looks.prop[agent]), None)
        return looks.of(agent, self.style._replace(hold=hold))

    @property
    def is_mannequin(self) -> bool:
        return self.performer.source is None and not self.performer.creature


def group_by_character(
    shot: Shot, recording: Recording, chosen: np.ndarray, acting: Acting
) -> list[CharacterGroup]:
    """Sort the `chosen` agents into groups. Groups of one character share a performer."""
    known, groups = {}, []
    for population, (cast, variety) in enumerate(zip(shot.casts, shot.varieties, strict=True)):
        for character, performer in enumerate(cast):
            own = (recording.population == population) & (recording.character == character)
            if not len(agents := np.flatnonzero(own & chosen)):
                continue
            if performer not in known:
                known[performer] = *_with_all_clips(performer, shot, acting), _materials(performer)
            _, gestures, holds, _ = variety.repertoires[character]
            style = Style(0.0, gestures, variety.gesture_rate)
            people = variety.people[character] if variety.people else {}
            who = people, next(iter(people)).who.age if people else performer.motion.age, holds
            groups.append(
                CharacterGroup(population, character, style, agents, *known[performer], *who)
            )
    return groups


def _with_all_clips(
    performer: Performer, shot: Shot, acting: Acting
) -> tuple[Performer, dict[str, tuple[int, ...]]]:
    """Add the clips of styles and acts, and list the bones of those that move only some."""
    clips: dict[Any, Any] = dict(performer.clips)
    partial: dict[str, tuple[int, ...]] = {}
    for cast, variety in zip(shot.casts, shot.varieties, strict=True):  # they share performers
        for member, repertoire in zip(cast, variety.repertoires, strict=True):
            if member is performer:
                clips |= repertoire.clips
                layered = (*repertoire.gestures, *filter(None, repertoire.holds.values()))
                partial |= {gesture.role: gesture.bones for gesture in layered}
    parts = acting.parts.get(performer, {})
    clips |= {role: part.clip for role, part in parts.items()}
    partial |= {role: part.bones for role, part in parts.items() if part.bones is not None}
    return replace(performer, clips=clips), partial


def _materials(performer: Performer) -> dict[str, set[Reference]]:
    """Return the materials of each part of a performer's character, by the part's name."""
    parts = family_of(checked_rig_of(performer)).members[1:] if performer.source else []
    return {
        part.name: {reference_to(slot.material) for slot in part.material_slots if slot.material}
        for part in parts
    }
