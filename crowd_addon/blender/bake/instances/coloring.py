"""Makes materials that read each agent's colors from its instance, so agents can share meshes."""

from typing import Any

import numpy as np
from bpy.types import Material

from ...characters.mannequin.mesh_builder import BodyPart
from ...characters.mannequin.wardrobe import Paints, Palette, outfit_colors
from ...compat import node_tree_of
from ...looks.look import Dealt
from ...looks.tints import add_tint_node, color_inputs, tinted
from ...looks.variety import Reference, Tint
from ..draft import Draft
from ..dressing import material_of, own_copy
from .coordinates import pin_textures, would_swim

Columns = dict[str, np.ndarray]  # (agents, 4), by the attribute's name


class Colorist:
    """Makes and caches the materials that instances use."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._clothes: dict[BodyPart, Material] = {}
        self._groups: dict[int, Any] = {}
        self._undyed: dict[Reference, Material] = {}
        self._dyed: dict[tuple[Reference, bool], tuple[Material, list[tuple[str, Any]]]] = {}

    def dressed(
        self, own: tuple[Any, ...], draws: np.ndarray, paints: Paints, palette: Palette
    ) -> tuple[list[Material], Columns]:
        """Return materials and color columns that replace a built-in part's `own` materials."""
        names = {part: f"crowd_color_{part.name.lower()}" for part in list(BodyPart)[: len(own)]}
        for part in names:
            if part not in self._clothes:
                copy = own_copy(self._draft, own[part], f"Mannequin {part.name.title()}")
                _read_into(copy, color_inputs(copy)[0], names[part], True)
                self._clothes[part] = copy
        colors = outfit_colors(draws, paints, palette)
        materials = [*(self._clothes[x] for x in names), *own[len(names) :]]
        return materials, {names[x]: colors[:, x] for x in names}

    def undyed(self, reference: Reference) -> Material:
        """Return the user's material, or a copy if it would not work on instances."""
        if reference not in self._undyed:
            material = material_of(reference)
            if would_swim(material):
                material = own_copy(self._draft, material, f"Crowd {reference[0][:40]} Instances")
                pin_textures(material, self._draft, self._groups)
            self._undyed[reference] = material
        return self._undyed[reference]

    def solid(self, dye: Dealt, agents: np.ndarray) -> np.ndarray:
        """Return (agents, 3) the colors that rigs with a dye have in Solid view."""
        own = material_of(dye.material).diffuse_color[:]
        return np.array([tinted(own, tint) for tint in dye.options])[dye.choice[agents]]

    def dyed(self, dye: Dealt, agents: np.ndarray) -> tuple[Material, Columns]:
        """Return a material that reads its tint from the instance, and the agents' tint values."""
        is_color = any(tint.color is not None for tint in dye.options)
        if (dye.material, is_color) not in self._dyed:
            number = len(self._dyed) + 1
            name = f"Crowd {dye.material[0][:40]} Instances {number}"
            copy: Any = own_copy(self._draft, material_of(dye.material), name)
            if copy.node_tree is None:
                node_tree_of(copy)
                color_inputs(copy)[0].default_value = copy.diffuse_color
            pin_textures(copy, self._draft, self._groups)
            plain = []  # each input's own color, or None for a texture
            for index, socket in enumerate(color_inputs(copy)):
                attribute = f"crowd_color_{number}_{index + 1}"
                plain.append((attribute, None if socket.is_linked else socket.default_value[:]))
                _read_into(copy, socket, attribute, is_color)
            self._dyed[dye.material, is_color] = copy, plain
        material, inputs = self._dyed[dye.material, is_color]
        return material, {
            name: np.array([(*_value(tint, color, is_color), 1.0) for tint in dye.options])[
                dye.choice[agents]
            ]
            for name, color in inputs
        }


def _value(tint: Tint, color: tuple[float, ...] | None, is_color: bool) -> tuple[float, ...]:
    """Return what an instance stores for a tint: a final color, or a change to a texture."""
    if color is not None:
        return tinted(color, tint)
    return tint.color or ((tint.value,) * 3 if is_color else (0.5 + tint.hue, tint.value, 0.0))


def _read_into(material: Any, socket: Any, name: str, is_color: bool) -> None:
    """Add nodes that feed a material's color input from an attribute of the instance."""
    tree = material.node_tree
    reader = tree.nodes.new("ShaderNodeAttribute")
    reader.attribute_type, reader.attribute_name = "INSTANCER", name
    reader.location = socket.node.location.x - 540, socket.node.location.y + 200
    inputs = add_tint_node(tree, socket, is_color) if socket.is_linked else [socket]
    outputs = [reader.outputs["Color"]]
    if len(inputs) > 1:
        split = tree.nodes.new("ShaderNodeSeparateXYZ")
        split.location = reader.location.x + 180, reader.location.y
        tree.links.new(reader.outputs["Vector"], split.inputs[0])
        outputs = split.outputs
    for output, target in zip(outputs, inputs, strict=False):
        tree.links.new(output, target)
