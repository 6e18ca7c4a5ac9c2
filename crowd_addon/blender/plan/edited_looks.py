"""Gives edited agents the looks that they had, but for what an edit changes.

Nothing is dealt anew, so no agent's look depends on who else is edited.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import chain
from typing import Any

import numpy as np

from ...core.animation.traits import RandomTraits
from ...core.recording.excerpts import columns_of
from ...core.recording.recording import Recording
from ..characters.people.person import MANNEQUIN
from ..looks.look import Dealt, Looks
from ..looks.variety import LookEdit, Reference, Tint, Variety
from .apply_edits import original_ids
from .character_groups import CharacterGroup
from .look_choice import sizes_of
from .people_choice import props_of_people
from .shot import Shot


def edited_sizes(shot: Shot, edited: Recording) -> np.ndarray:
    """Return each edited agent's size, as a factor on its character's."""
    sizes = sizes_of(replace(edited, agent_id=original_ids(shot, edited.agent_id)), shot.varieties)
    for look_edit in (each for each in shot.edits.look_edits if each.height):
        for agent in np.flatnonzero(np.isin(edited.agent_id, look_edit.agents)).tolist():
            performer = shot.casts[edited.population[agent]][edited.character[agent]]
            sizes[agent] = look_edit.height / (performer.length or performer.height)
    return sizes


def edited_looks(
    shot: Shot, looks: Looks, simulated: Recording, edited: Recording, groups: list[CharacterGroup]
) -> tuple[Looks, list[CharacterGroup]]:
    """Apply the look edits to the simulated agents' `looks`, and return those of the edited.

    The groups come back split, so that the agents of each have the same rows of dyes.
    """
    columns = columns_of(simulated.agent_id, original_ids(shot, edited.agent_id))
    look_edits = shot.edits.look_edits
    looks, traits = (
        _looks_at_columns(looks, columns),
        RandomTraits(edited.agent_id, edited.variation),
    )
    is_recast = simulated.character[columns] != edited.character
    members = [np.isin(edited.agent_id, each.agents) for each in look_edits]
    split = []
    for whole in groups:
        alike: dict[tuple[bool, ...], list[int]] = {}
        for agent in whole.agents.tolist():
            key = (is_recast[agent], *(own[agent] for own in members))
            alike.setdefault(key, []).append(agent)
        for (recast, *flags), agents in alike.items():
            group = whole._replace(agents=np.array(agents))
            variety = shot.varieties[whole.population]
            own = [each for each, flag in zip(look_edits, flags, strict=True) if flag]
            variant = next((each.variant for each in reversed(own) if each.variant), 0)
            if variant or recast:
                _draw_again(looks, group.agents, variety, traits, variant, list(group.materials))
                _draw_person_again(looks, group, traits.uniform("Variant Person", variant))
            for look_edit in own:
                _apply_look_edit(looks, group.agents, variety, look_edit)
            split.append(group)
    # Built-in people's colors are attributes of their instances, so these can share an object.
    mannequins = [group for group in groups if group.is_mannequin]
    return looks, mannequins + [group for group in split if not group.is_mannequin]


def _looks_at_columns(looks: Looks, columns: np.ndarray) -> Looks:
    """Return a copy of the looks that has only the agents at `columns`."""

    def part_of(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: each[columns] for name, each in value.items()}
        if isinstance(value, list):
            return [row._replace(choice=row.choice[columns]) for row in value]
        return value[columns]

    return replace(looks, **{x.name: part_of(getattr(looks, x.name)) for x in fields(looks)})


def _draw_again(
    looks: Looks,
    agents: np.ndarray,
    variety: Variety,
    traits: RandomTraits,
    variant: int,
    names: Sequence[str],
) -> None:
    """Redraw some agents' clothes, parts and materials at random, for a variant number."""

    def pick(trait: str, weights: Sequence[float]) -> np.ndarray:
        limits = np.cumsum(weights)
        draws = traits.uniform(f"Variant {trait}", variant)[agents]
        return np.searchsorted(limits / limits[-1], draws, side="right")

    for trait in range(looks.draws.shape[1] if variant else 0):
        looks.draws[agents, trait] = traits.uniform(f"Variant Wardrobe {trait}", variant)[agents]
    for outfit in variety.outfits:
        for group in outfit.groups(names):
            option = pick(group[0], outfit.weights(group))
            for index, part in enumerate(group):
                looks.without(part)[agents] = option != index
    for rows, kinds in ((looks.swaps, variety.swaps), (looks.dyes, variety.dyes)):
        for material, options, weights in kinds:
            _deal(looks, rows, agents, material, options, pick(material[0], weights))


def _draw_person_again(looks: Looks, group: CharacterGroup, draws: np.ndarray) -> None:
    """Make a group's agents other built-in people of their age and sex, with their props."""
    option = (draws[group.agents] * len(group.people)).astype(int)
    looks.person[group.agents] = (
        np.array([x.number for x in group.people])[option] if group.people else MANNEQUIN
    )
    if group.people:
        looks.prop[group.agents] = props_of_people(group)[option]


def _apply_look_edit(
    looks: Looks, agents: np.ndarray, variety: Variety, look_edit: LookEdit
) -> None:
    for part, is_worn in look_edit.parts.items():
        rivals = [each.parts for each in variety.outfits if each.one_only and part in each.parts]
        for other in chain(*rivals) if is_worn else ():
            looks.without(other)[agents] = True
        looks.without(part)[agents] = not is_worn
    for material, color in look_edit.colors.items():
        for row in (each for each in looks.swaps if each.material == material):
            row.choice[agents] = -1
        _deal(looks, looks.dyes, agents, material, (Tint(color),), 0)
    for body_part, color in look_edit.paints.items():
        looks.paint(body_part)[agents] = color


def _deal(
    looks: Looks,
    rows: list[Dealt],
    agents: np.ndarray,
    material: Reference,
    options: tuple[Any, ...],
    picks: np.ndarray | int,
) -> None:
    """Add a row of swaps or dyes, which covers the earlier rows of its material."""
    choice = np.full(len(looks.size), -1)
    choice[agents] = picks
    rows.append(Dealt(material, options, choice))
