"""Materials that dress each copy of the body differently, from its `Object.color` alone."""

from typing import Any, NamedTuple

import bpy

from .surface import Part

Color = tuple[float, float, float, float]


def _linear(srgb: int) -> Color:
    encoded = [channel / 255 for channel in srgb.to_bytes(3, "big")]
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in encoded)
    return r, g, b, 1.0


DEFAULT_COLOR = _linear(0xD9694A)
LONG_SLEEVE_SHARE = 0.55


class Palette(NamedTuple):
    colors: tuple[int, ...]  # sRGB, equally likely
    solid_view: int  # for Solid view, which cannot run the nodes
    seed: float  # palettes that share a seed are drawn together
    blend: bool = False


SKIN = Palette((0xF0C8AE, 0xE2B08E, 0xCE9870, 0xA5704B, 0x7A4E33, 0x54352A), 0xD6A17E, 1, True)
# Drawn with the skin, so that fair hair goes with fair skin; each run of four is one skin tone.
HAIR = Palette(
    (
        *(0xB8935A, 0x5C3D26, 0x8A4526, 0x33241B),
        *(0x7D5C3A, 0x1C1715, 0xA5A29D, 0x452E20),
        *(0x1A1615, 0x38261C, 0x151313, 0x2A1E18),
        *(0x131112, 0x6F6D6B, 0x1C1614, 0x111011),
    ),
    0x452E20,
    SKIN.seed,
)
TROUSERS = Palette(
    (0x2C3A55, 0x202226, 0x4A6485, 0xA8977A, 0x43464C, 0x1F2940, 0x50553F, 0x7A8FA8, 0x54423A),
    0x36466A,
    2,
)
SHOES = Palette((0x1C1C1E, 0xDDDAD3, 0x553723, 0x2B2D33, 0x8A6240, 0x6C7078), 0x3A3B40, 3)
SOLES = Palette((0x161616, 0xE8E6E0, 0x2A1F18, 0xE0DED8, 0xC9B89A, 0xE0DED8), 0xE0DED8, SHOES.seed)
EYES = Palette((0x2A1C18,), 0x2A1C18, 0)
SLEEVE_SEED = 4


def create_materials() -> list[bpy.types.Material]:
    """One material for each `Part`, in slot order."""
    return [_create_material(part) for part in Part]


def _create_material(part: Part) -> bpy.types.Material:
    material = bpy.data.materials.new(f"Mannequin {part.name.title()}")
    if material.node_tree is None:  # before Blender 5
        material.use_nodes = True
    shader = _Shader(material.node_tree)
    if part == Part.TOP:
        color, solid_view = shader.object_color, DEFAULT_COLOR
    elif part == Part.FOREARMS:
        color, solid_view = shader.sleeve_or_skin(), _linear(SKIN.solid_view)
    else:
        palette = _PALETTES[part]
        color, solid_view = shader.draw_from(palette), _linear(palette.solid_view)
    material.diffuse_color = solid_view
    material.roughness = 0.6 if part in (Part.SKIN, Part.FOREARMS, Part.SHOES) else 0.8
    shader.finish(color, material.roughness)
    return material


_PALETTES = {
    Part.TROUSERS: TROUSERS,
    Part.SKIN: SKIN,
    Part.HAIR: HAIR,
    Part.EYES: EYES,
    Part.SHOES: SHOES,
    Part.SOLES: SOLES,
}


class _Shader:
    """Builds a node tree from left to right. Nodes are `Any`: their type depends on a string."""

    def __init__(self, tree: Any) -> None:
        self._tree = tree
        tree.nodes.clear()
        self.object_color = self._add("ShaderNodeObjectInfo").outputs["Color"]

    def draw_from(self, palette: Palette) -> Any:
        draw = self._hash(palette.seed)
        node = self._add("ShaderNodeValToRGB", draw)
        ramp = node.color_ramp
        ramp.interpolation = "LINEAR" if palette.blend else "CONSTANT"
        ramp.elements.remove(ramp.elements[1])
        spans = len(palette.colors) - palette.blend
        for index, color in enumerate(palette.colors):
            stop = ramp.elements.new(index / spans) if index else ramp.elements[0]
            stop.color = _linear(color)
        return node.outputs["Color"]

    def sleeve_or_skin(self) -> Any:
        skin = self.draw_from(SKIN)
        is_long = self._add("ShaderNodeMath", self._hash(SLEEVE_SEED))
        is_long.operation = "LESS_THAN"
        is_long.inputs[1].default_value = LONG_SLEEVE_SHARE
        mix = self._add("ShaderNodeMixRGB", is_long.outputs[0], skin, self.object_color)
        return mix.outputs[0]

    def finish(self, color: Any, roughness: float) -> None:
        surface = self._add("ShaderNodeBsdfPrincipled", color)
        surface.inputs["Roughness"].default_value = roughness
        surface.inputs["Specular IOR Level"].default_value = 0.25
        self._add("ShaderNodeOutputMaterial", surface.outputs[0])

    def _hash(self, seed: float) -> Any:
        """A number from 0 to 1 that depends only on the object's color and `seed`."""
        noise = self._add("ShaderNodeTexWhiteNoise", self.object_color)
        noise.noise_dimensions = "4D"
        noise.inputs["W"].default_value = seed
        return noise.outputs["Value"]

    def _add(self, kind: str, *sources: Any) -> Any:
        node = self._tree.nodes.new(kind)
        node.location = (280 * len(self._tree.nodes), 0)
        for source, socket in zip(sources, node.inputs, strict=False):
            self._tree.links.new(source, socket)
        return node
