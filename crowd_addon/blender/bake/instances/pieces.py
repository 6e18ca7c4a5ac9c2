"""Cuts a character into what can be batched: one mesh with one set of materials."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material, Mesh

from ...characters.mannequin.mesh_builder import BodyPart
from ...characters.people.palettes import palette_of
from ...looks.look import Dealt, Looks
from ...looks.variety import Reference, reference_to
from ..template import Template
from .coloring import Colorist, Columns
from .puppet import PosedMesh
from .solid_colors import SolidColors


class Piece(NamedTuple):
    """Names some or all faces of one of a character's meshes, with their materials."""

    surface: int  # index into the puppet's
    slots: frozenset[int] | None  # whose faces it has, if not all
    materials: tuple[Material | None, ...]


Bundle = tuple[Piece, ...]  # that the same agents wear, and that become one mesh


class Attire(NamedTuple):
    """Holds the meshes and colors that some agents of one character group wear."""

    bundles: dict[Bundle, np.ndarray]  # with flags for those who wear it
    colors: Columns
    solid_colors: SolidColors


def attire_of(
    template: Template,
    agents: np.ndarray,
    surfaces: Sequence[PosedMesh],
    looks: Looks,
    colorist: Colorist,
) -> Attire:
    """Return the meshes and colors that some agents wear.

    Faces whose material is swapped are pieces of their own, so that options never multiply.
    """
    pieces: dict[Piece, np.ndarray] = {}
    colors: Columns = {}
    solid = SolidColors({}, set())
    swaps, dyes = _rows_in_use(looks.swaps, agents), _rows_in_use(looks.dyes, agents)

    def add(index: int, slots: dict[int, Reference | None], wearers: np.ndarray) -> None:
        if not wearers.any():
            return
        materials: list[Any] = [None] * len(surfaces[index].materials)
        for slot, reference in slots.items():
            if reference in dyes:
                materials[slot], columns = colorist.dyed(dyes[reference], agents)
                colors.update(columns)
                solid.colors[materials[slot]] = colorist.solid(dyes[reference], agents)
                if any(tint.color for tint in dyes[reference].options):
                    solid.chosen.add(materials[slot])
            elif reference:
                materials[slot] = colorist.undyed(reference)
        own = frozenset(slots) if len(slots) < len(materials) else None
        piece = Piece(index, own, tuple(materials))
        pieces[piece] = pieces.get(piece, False) | wearers

    for index, surface in enumerate(surfaces):
        wearers = np.ones(len(agents), bool)
        for part in looks.left_off.keys() & surface.parts:
            wearers &= ~looks.left_off[part][agents]
        for part in template.props.keys() & surface.parts:
            wearers &= np.isin(looks.prop[agents], list(template.props[part]))
        if surface.parts[0] in template.colored:
            paints = {part: own[agents] for part, own in looks.paints.items()}
            drawn = looks.draws[agents], paints, palette_of(template.person)
            clothes, columns = colorist.dressed(surface.materials, *drawn)
            colors |= columns
            for body_part, worn, own in zip(BodyPart, clothes, columns.values(), strict=False):
                solid.colors[worn] = own[:, :3]
                if body_part in paints and not np.isnan(paints[body_part]).all():
                    solid.chosen.add(worn)
            pieces |= {Piece(index, None, tuple(clothes)): wearers} if wearers.any() else {}
            continue
        slots = {i: reference_to(own) if own else None for i, own in enumerate(surface.materials)}
        plain = {slot: own for slot, own in slots.items() if own not in swaps}
        if plain or not slots:
            add(index, plain, wearers)
        for material, others, choice in swaps.values():
            changed = [slot for slot, own in slots.items() if own == material]
            for option, other in enumerate(others if changed else ()):
                add(index, dict.fromkeys(changed, other), wearers & (choice[agents] == option))
    return Attire(_bundled(pieces, surfaces), colors, solid)


def default_layers(mesh: Mesh) -> tuple[str, str]:
    """Return the UV map and the color attribute that a material gets if it names none."""
    uv_map = next((each.name for each in mesh.uv_layers if each.active_render), "")
    return uv_map, mesh.color_attributes.default_color_name


def _bundled(
    pieces: dict[Piece, np.ndarray], surfaces: Sequence[PosedMesh]
) -> dict[Bundle, np.ndarray]:
    """Bundle the pieces that the same agents wear.

    A mesh has only one default layer of each kind, so pieces must agree in those.
    """
    layers = [default_layers(surface.mesh) for surface in surfaces]
    usual = [next(filter(None, names), "") for names in zip(*layers, strict=True)]
    groups: dict[tuple[Any, ...], list[Piece]] = {}
    for piece, wearers in pieces.items():
        own = (name or other for name, other in zip(layers[piece.surface], usual, strict=True))
        groups.setdefault((wearers.tobytes(), *own), []).append(piece)
    return {tuple(group): pieces[group[0]] for group in groups.values()}


def _rows_in_use(rows: list[Dealt], agents: np.ndarray) -> dict[Any, Dealt]:
    """Return the swaps or dyes that any of these agents has, by material."""
    return {row.material: row for row in rows if (row.choice[agents] >= 0).any()}
