"""Chooses each agent's size, parts, materials and style. It reads paths, and never changes them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np

from ...core.data.recording import IDS_PER_POPULATION, Recording
from ...core.pose.mingling import color_likeness, company_of, dealt
from ...core.pose.style import PLAIN, Style
from ..characters.mannequin.wardrobe import CHOICES
from .template import Template
from .variety import Outfit, Reference, Tint, Variety

MOST_DEVIATIONS = 2.5


@dataclass
class Look:
    size: float = 1.0
    left_off: set[str] = field(default_factory=set)  # names of parts
    swaps: dict[Reference, Reference] = field(default_factory=dict)
    tints: dict[Reference, Tint] = field(default_factory=dict)
    draws: list[float] = field(default_factory=list)  # for the mannequin's wardrobe
    style: Style = PLAIN


def choose_looks(
    recording: Recording, templates: Sequence[Template], varieties: Mapping[int, Variety]
) -> list[Look]:
    """`templates` is by agent, and `varieties` by population."""
    dealer = _Dealer(recording)
    looks = [Look(size) for size in sizes_of(recording, varieties)]
    dressed = np.flatnonzero([template.wardrobe is not None for template in templates])
    for trait, colors in enumerate(CHOICES):
        alike = color_likeness(np.array(colors))
        for agent, option in dealer.deal(f"Wardrobe {trait}", dressed, [1] * len(colors), alike):
            rest = float(recording.variation[agent, 1 + trait])
            looks[agent].draws.append((option + rest) / len(colors))

    for population, variety in varieties.items():
        members = np.flatnonzero(recording.population == population)
        for agent in members.tolist():
            repertoire = variety.repertoires[recording.character[agent]]
            tiredness = _tiredness(variety, _seed(recording, agent, "Tiredness"))
            looks[agent].style = Style(tiredness, repertoire.gestures, variety.gesture_rate)
        for template in dict.fromkeys(templates[agent] for agent in members):
            cast = members[[templates[agent] is template for agent in members]]
            for outfit in variety.outfits if template.wardrobe is None else ():
                for agent, parts in _left_off(dealer, cast, outfit, template.names[1:]):
                    looks[agent].left_off |= parts
        # Among those who wear it, or a mixed cast would skew the weights and the neighbors.
        own = [_materials(templates[agent], looks[agent]) for agent in members]
        for material, others, weights in variety.swaps:
            wearers = members[[material in each for each in own]]
            for agent, option in dealer.deal(f"Swap {material[0]}", wearers, weights):
                looks[agent].swaps[material] = others[option]
        worn = [
            {looks[agent].swaps.get(material, material) for material in each}
            for agent, each in zip(members, own, strict=True)
        ]
        for material, tints, weights in variety.dyes:
            wearers, alike = members[[material in each for each in worn]], _tint_likeness(tints)
            for agent, option in dealer.deal(f"Dye {material[0]}", wearers, weights, alike):
                looks[agent].tints[material] = tints[option]
    return looks


def sizes_of(recording: Recording, varieties: Mapping[int, Variety]) -> list[float]:
    """By agent, against its character's own size."""
    sizes = [1.0] * len(recording.agent_id)
    for population, variety in varieties.items():
        for agent in np.flatnonzero(recording.population == population).tolist():
            deviation = np.random.default_rng(_seed(recording, agent, "Height")).normal()
            deviation = min(max(deviation, -MOST_DEVIATIONS), MOST_DEVIATIONS)
            sizes[agent] = 1 + variety.height_spread * deviation
    return sizes


def _seed(recording: Recording, agent: int, trait: str) -> list[int]:
    """Each trait has a stream of its own, so that changing one leaves the others as they were."""
    draw = round(float(recording.variation[agent, 1]) * 2**24)
    number = int(recording.agent_id[agent]) % IDS_PER_POPULATION
    return [draw, number, crc32(trait.encode())]


class _Dealer:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._company = recording, company_of(recording)

    def deal(
        self,
        trait: str,
        members: np.ndarray,
        weights: Sequence[float],
        alike: np.ndarray | None = None,
    ) -> Iterator[tuple[int, int]]:
        if len(members):
            rng = np.random.default_rng(_seed(self._recording, members[0], trait))
            options = dealt(self._company, members, np.array(weights, float), rng, alike)
            yield from zip(members.tolist(), options[members].tolist(), strict=True)


def _materials(template: Template, look: Look) -> set[Reference]:
    """Those of the parts that an agent wears, before any swap."""
    parts = template.materials.keys() - look.left_off
    return {material for part in parts for material in template.materials[part]}


def _tiredness(variety: Variety, seed: list[int]) -> float:
    if not variety.tiredness:
        return 0.0
    own = np.random.default_rng(seed).normal(variety.tiredness, variety.tiredness_spread)
    return min(max(own, 0.0), 1.0)


def _left_off(
    dealer: _Dealer, cast: np.ndarray, outfit: Outfit, own: Sequence[str]
) -> Iterator[tuple[int, set[str]]]:
    parts = [part for part in outfit.parts if part in own]
    groups = [parts] if outfit.one_only else [[part] for part in parts]
    for group in filter(None, groups):
        weights = [outfit.chance / len(group)] * len(group) + [1 - outfit.chance]
        trait = f"Outfit {outfit.name if outfit.one_only else group[0]}"
        for agent, option in dealer.deal(trait, cast, weights):
            yield agent, set(group) - set(group[option : option + 1])


def _tint_likeness(tints: Sequence[Tint]) -> np.ndarray:
    if tints[0].color is not None:
        return color_likeness(np.array([tint.color for tint in tints]))
    changes = np.array([(6 * tint.hue, np.log2(tint.value)) for tint in tints])
    squares = ((changes[:, None] - changes) ** 2).sum(axis=2)
    return np.exp(-8 * squares / max(squares.max(), 1e-9))
