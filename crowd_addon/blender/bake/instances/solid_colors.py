"""Picks the few outfits that stand in for the agents' own in Solid view.

Solid view shows one color for each material, whatever an instance's attributes say. So each of
these outfits has materials of its own, on meshes that share their vertices with the flipbook's.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Material, Mesh

from ...access.arrays import column
from ..draft import Draft
from ..dressing import own_copy
from .node_builder import NodeBuilder, Socket

MOST_OUTFITS = 8  # of one mesh
SAMPLE = 512  # wearers, among whom outfits are picked
CHOSEN = 8  # how many times as much a color counts if the user gave it
ALIKE = 0.03  # an outfit this near in color to one that was picked needs none of its own

Outfit = dict[Material, Material]  # with a copy in its color, for each material that varies


class SolidColors(NamedTuple):
    """Holds the colors that some agents would have in Solid view as rigs."""

    colors: dict[Material, np.ndarray]  # (agents, 3) linear RGB
    chosen: set[Material]  # whose colors the user gave, as for teams; the rest are random


class Outfits(NamedTuple):
    """Holds the outfits of one mesh, and which of them each agent shows."""

    materials: list[Outfit]
    choices: list[np.ndarray]  # by group: (agents,) into `materials`


class OutfitPicker:
    """Picks outfits for meshes, and makes each of their materials once."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._copies: dict[tuple[Material, bytes], Material] = {}

    def outfits(
        self, mesh: Mesh, groups: Sequence[tuple[SolidColors, np.ndarray]], most: int
    ) -> Outfits:
        """Pick at most `most` outfits. Each group comes with flags for those who wear the mesh."""
        shares = {
            material: share
            for material, share in _area_shares(mesh).items()
            if all(material in own.colors for own, _ in groups)
        }
        if not shares:
            return Outfits([{}], [np.zeros(len(wearers), int) for _, wearers in groups])
        colors = [np.stack([own.colors[each] for each in shares], axis=1) for own, _ in groups]
        worn = np.concatenate([own[x] for own, (_, x) in zip(colors, groups, strict=True)])
        # At random, as every so many seats may belong to one team.
        worn = worn[np.random.default_rng(0).permutation(len(worn))[:SAMPLE]]
        chosen = {material for own, _ in groups for material in own.chosen}
        weights = np.array([share * (CHOSEN if x in chosen else 1) for x, share in shares.items()])
        picks = worn[_typical(_looks(worn, weights), most)]
        looks = _looks(picks, weights)
        return Outfits(
            [
                {x: self._copy(x, own) for x, own in zip(shares, pick, strict=True)}
                for pick in picks
            ],
            [_gaps(_looks(own, weights), looks).argmin(axis=1) for own in colors],
        )

    def _copy(self, material: Material, color: np.ndarray) -> Material:
        """Return a material that renders as this one does, and has a color in Solid view."""
        key = material, color.tobytes()
        if key not in self._copies:
            name = f"{self._draft.name_of(material)[:48]} Solid {len(self._copies) + 1}"
            self._copies[key] = own_copy(self._draft, material, name)
            self._copies[key].diffuse_color[:3] = color.tolist()
        return self._copies[key]


def change_outfit(graph: NodeBuilder, geometry: Socket, usual: Outfit, outfit: Outfit) -> Socket:
    """Add nodes that replace the materials of one outfit with those of another."""
    for material, own in outfit.items():
        if own != usual[material]:
            geometry = graph.out("ReplaceMaterial", {0: geometry, 1: usual[material], 2: own})
    return geometry


def _area_shares(mesh: Mesh) -> Mapping[Material, float]:
    """Return the share of a mesh's surface that has each of its materials."""
    slots, areas = (
        column(mesh.polygons, *each)
        for each in (("material_index", np.int32), ("area", np.float32))
    )
    shares: dict[Material, float] = {}
    for material, area in zip(mesh.materials, np.bincount(slots, areas), strict=False):
        if material and area > 0:
            shares[material] = shares.get(material, 0) + area / areas.sum()
    return shares


def _looks(colors: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Turn (outfits, materials, 3) colors into points, which are near for outfits that look alike.

    Hue counts for more than brightness, which shading changes anyway.
    """
    seen = np.sqrt(colors.clip(0))
    seen -= 0.6 * seen.mean(axis=2, keepdims=True)
    return (seen * (shares / shares.max())[:, None]).reshape(len(colors), -1)


def _gaps(looks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return (looks, others) the squared distances between two sets of points."""
    return (looks**2).sum(axis=1)[:, None] - 2 * looks @ others.T + (others**2).sum(axis=1)


def _typical(looks: np.ndarray, most: int) -> list[int]:
    """Pick the points that leave all others the least far from a pick (k-medoids)."""
    gaps, picks = np.sqrt(_gaps(looks, looks).clip(0)), list[int]()

    def best_beside(others: list[int]) -> int:
        left = gaps[:, others].min(axis=1, keepdims=True, initial=np.inf)
        return int(np.minimum(gaps, left).sum(axis=0).argmin())

    while len(picks) < most and gaps[:, picks].min(axis=1, initial=np.inf).max() > ALIKE:
        picks.append(best_beside(picks))
    # An early pick may lie between two teams, where it suits neither.
    for index in range(len(picks)):
        picks[index] = best_beside(picks[:index] + picks[index + 1 :])
    return picks
