"""Chooses each agent's size, parts, materials and style. It reads paths, and never changes them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...core.animation.traits import RandomTraits
from ...core.recording.recording import IDS_PER_POPULATION, Recording
from ..characters.mannequin.mesh_builder import BodyPart
from ..characters.mannequin.wardrobe import CHOICES
from ..looks.look import Dealt, Looks
from ..looks.variety import Color, Dye, Outfit, Reference, Team, Tint, Variety
from .character_groups import CharacterGroup
from .people_choice import likeness_of, prop_weights, props_of_people

SHADES = 0.62, 1.0, 1.25  # no two shirts of a club are equally new

SHADES = (0.7, 1.0, 1.3)  # of a uniform, which no two dye lots match in


def choose_looks(
    recording: Recording,
    character_groups: Sequence[CharacterGroup],
    varieties: Sequence[Variety],
    sizes: np.ndarray,
) -> Generator[None, None, Looks]:
    """Choose each agent's clothes, parts, materials and tiredness. Yields between steps.

    `varieties` is by population.
    """
    count, traits = len(recording.agent_id), RandomTraits(recording.agent_id, recording.variation)
    manner, person, prop = np.zeros((3, count), np.int64)
    looks = Looks(sizes, np.zeros(count), np.zeros((count, 3)), manner, person, prop)
    dealer = _Dealer(recording)
    character_groups = [_with_the_unseen(each, recording) for each in character_groups]
    dressed = _union(
        group.agents for group in character_groups if group.is_mannequin or group.holds
    )
    for trait, colors in enumerate(CHOICES):
        yield
        alike = color_similarity(np.array(colors))
        option = dealer.deal(f"Wardrobe {trait}", dressed, [1] * len(colors), alike)
        looks.draws[:, trait] = (option + recording.variation[:, 1 + trait]) / len(colors)

    for population, variety in enumerate(varieties):
        own = [group for group in character_groups if group.population == population]
        if variety.tiredness:
            members = recording.population == population
            spread = variety.tiredness_spread * traits.normal("Tiredness")[members]
            looks.tiredness[members] = np.clip(variety.tiredness + spread, 0, 1)
        for group in own:
            _choose_people_and_props(looks, dealer, group)
            for outfit in variety.outfits:
                yield from _leave_off(looks, dealer, group, outfit)
        yield from _vary_materials(looks, dealer, own, variety)
        if variety.uniform:
            members = recording.population == population
            shades = np.array(SHADES)[(recording.variation[members, 1] * len(SHADES)).astype(int)]
            looks.paint(BodyPart.TOP)[members] = np.outer(shades, variety.uniform).clip(0, 1)
        if variety.team:
            _wear_colors(
                looks, variety.team.material, *team_colors(recording, population, variety.team)
            )
    return looks


def _choose_people_and_props(looks: Looks, dealer: "_Dealer", group: CharacterGroup) -> None:
    agents, people = group.agents, group.people
    if people:
        option = dealer.deal(
            f"Person {group.character}", agents, [1] * len(people), likeness_of(people)
        )[agents]
        looks.person[agents] = np.array([each.number for each in people])[option]
        looks.prop[agents] = props_of_people(group)[option]
    elif group.holds:
        numbers, weights = prop_weights(group)
        option = dealer.deal(f"Prop {group.character}", agents, weights)[agents]
        looks.prop[agents] = np.array(numbers)[option]


def _wear_colors(
    looks: Looks, material: Reference | None, colors: list[Color], choice: np.ndarray
) -> None:
    """Give team colors to their wearers, as more options of the material's dye."""
    looks.paint(BodyPart.TOP)[choice >= 0] = np.array(colors)[choice[choice >= 0]]
    for index, dye in enumerate(looks.dyes):
        if dye.material == material and (wears := (dye.choice >= 0) & (choice >= 0)).any():
            options = (*dye.options, *map(Tint, colors))
            looks.dyes[index] = Dealt(
                material, options, np.where(wears, len(dye.options) + choice, dye.choice)
            )


def sizes_of(recording: Recording, varieties: Sequence[Variety]) -> np.ndarray:
    """Return each agent's size, as a factor on its character's."""
    spread, usual = np.zeros(len(recording.agent_id)), np.ones(len(recording.agent_id))
    for population, variety in enumerate(varieties):
        members = recording.population == population
        spread[members] = variety.height_spread
        for character, people in enumerate(variety.people):
            usual[members & (recording.character == character)] = (
                next(iter(people)).who.size if people else 1
            )
    return usual * RandomTraits(recording.agent_id, recording.variation).sizes(spread)


class _Dealer:
    """Shares out the options of a trait among agents, so that neighbors differ.

    It goes by seniority and reads no path, so that a higher count changes nobody's look.
    """

    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    def deal(
        self,
        trait: str,
        members: np.ndarray,
        weights: Sequence[float],
        alike: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return an option for each agent, and -1 for all but `members`."""
        from ...core.animation.spread_traits import dealt  # loads numba, which registering must not

        recording = self._recording
        choice = np.full(len(recording.agent_id), -1)
        for population in np.unique(recording.population[members]):
            own = members[recording.population[members] == population]
            own = own[recording.seniority[own].argsort(kind="stable")]
            # Each trait has a stream of its own, so that changing one leaves the others alone.
            draw = round(float(recording.variation[own[0], 1]) * 2**24)
            number = int(recording.agent_id[own[0]]) % IDS_PER_POPULATION
            rng = np.random.default_rng([draw, number, crc32(trait.encode())])
            choice[own] = dealt(recording.start_place[own], np.array(weights, float), rng, alike)
        return choice


def _with_the_unseen(group: CharacterGroup, recording: Recording) -> CharacterGroup:
    """Return a group with all its character's agents, even those never in the shot.

    Which agents are seen depends on the others, and must not change anyone's look.
    """
    own = (recording.population == group.population) & (recording.character == group.character)
    return group._replace(agents=np.flatnonzero(own))


def _union(groups: Iterable[np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate([np.zeros(0, int), *groups]))


def _leave_off(
    looks: Looks, dealer: _Dealer, group: CharacterGroup, outfit: Outfit
) -> Iterator[None]:
    """Choose which parts of an outfit each agent of a group does not wear."""
    for parts in outfit.groups(list(group.materials)):
        trait = f"Outfit {outfit.name if outfit.one_only else parts[0]}"
        option = dealer.deal(trait, group.agents, outfit.weights(parts))
        for index, part in enumerate(parts):
            looks.without(part)[(option >= 0) & (option != index)] = True
        yield


def _vary_materials(
    looks: Looks, dealer: _Dealer, character_groups: list[CharacterGroup], variety: Variety
) -> Iterator[None]:
    """Choose a swap and a dye for each wearer of each varied material.

    Only wearers take part, so a mixed cast skews no weights.
    """

    def wearers(material: Reference) -> np.ndarray:
        return _union(
            group.agents[~looks.left_off[part][group.agents]]
            if part in looks.left_off
            else group.agents
            for group in character_groups
            for part, materials in group.materials.items()
            if material in materials
        )

    swaps = []
    for material, others, weights in variety.swaps:
        choice = dealer.deal(f"Swap {material[0]}", wearers(material), weights)
        swaps.append(Dealt(material, others, choice))
        yield
    looks.swaps += swaps
    dyes, club = list(variety.dyes), variety.team and variety.team.material
    if club and all(dye.material != club for dye in dyes):
        dyes.append(Dye(club, (Tint(),), (1.0,)))  # as it is, for those who wear no club's color
    for material, tints, weights in dyes:
        groups = [] if any(swap.material == material for swap in swaps) else [wearers(material)]
        for _, others, choice in swaps:
            groups += [np.flatnonzero(choice == i) for i, m in enumerate(others) if m == material]
        choice = dealer.deal(f"Dye {material[0]}", _union(groups), weights, _tint_similarity(tints))
        looks.dyes.append(Dealt(material, tints, choice))
        yield


def _tint_similarity(tints: Sequence[Tint]) -> np.ndarray:
    if tints[0].color is not None:
        return color_similarity(np.array([tint.color for tint in tints]))
    changes = np.array([(6 * tint.hue, np.log2(tint.value)) for tint in tints])
    squares = ((changes[:, None] - changes) ** 2).sum(axis=2)
    return np.exp(-8 * squares / max(squares.max(), 1e-9))


def color_similarity(colors: np.ndarray) -> np.ndarray:
    """Return how alike each pair of (colors, 3) linear RGB colors is, from 0 to 1."""
    seen = np.maximum(colors, 0) ** (1 / 2.2)
    return np.exp(-((seen[:, None] - seen) ** 2).sum(axis=2) / 0.2**2)


class Colors(NamedTuple):
    """Holds the shades of a team's colors, and which one each agent wears."""

    options: list[Color]
    choice: np.ndarray  # (agents,) -1 for those who wear their own


def team_colors(recording: Recording, population: int, team: Team) -> Colors:
    """Return the shades of a population's team colors, and which one each agent wears."""
    members, choice = recording.population == population, np.full(len(recording.agent_id), -1)
    # A frozen agent may sit on a seat that is gone, and keeps its own colors.
    section = team.worn.take(recording.agent_id[members] % IDS_PER_POPULATION, mode="clip")
    shade = (recording.variation[members, 2] * len(SHADES)).astype(int) % len(SHADES)
    choice[members] = np.where(section < 0, -1, section * len(SHADES) + shade)
    options = [
        tuple(min(part * each, 1.0) for part in color) for color in team.colors for each in SHADES
    ]
    return Colors(options, choice)
