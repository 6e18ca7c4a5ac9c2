"""Dresses copies of the body differently, though they share one mesh.

Each color is a plain material in a slot of the object, so that Solid view and exporters show the
same outfit as a render does.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Object

from ...compat import node_tree_of
from .mesh_builder import BodyPart

# Colors are sRGB. Streets are mostly muted, with a few accents. No top is near a skin tone,
# or it would look bare from afar.
# fmt: off
TOPS = (
    0xD9694A, 0xE9E5DC, 0x2F4468, 0x5F8FB4, 0x8E2F36, 0xD8A840, 0x4D7258, 0x2B2D31, 0xB9CBDD,
    0x8C9096, 0x2F7F82, 0xB5708F, 0xA9B8A0, 0x6A5382, 0x7F8A4E, 0xC03F36, 0xF1F0EC, 0x3A62A8,
)
TROUSERS = (
    0x2C3A55, 0x202226, 0x4A6485, 0xA8977A, 0x43464C, 0x1F2940, 0x50553F, 0x7A8FA8, 0x54423A,
)
SKIN_AND_HAIR = (
    (0xDDA783, 0x452E20), (0xE9BC9F, 0xB8935A), (0xE9BC9F, 0x8A4526), (0xDDA783, 0xA5A29D),
    (0xDDA783, 0x1A1615), (0xCE9870, 0x1A1615), (0xCE9870, 0x452E20), (0xA5704B, 0x1A1615),
    (0x7A4E33, 0x1A1615), (0x7A4E33, 0x6F6D6B), (0x5E3C2D, 0x1A1615),
)
SHOES_AND_SOLES = (
    (0x2B2D33, 0xE0DED8), (0x1C1C1E, 0x161616), (0xDDDAD3, 0xE0DED8), (0x553723, 0x161616),
    (0x8A6240, 0xE0DED8),
)
ACCESSORIES = (0x24262A, 0x7D2F33, 0x2F4468, 0x8A6240, 0x6F737B, 0xC4B8A0, 0x3F5747, 0xB98C35)
# fmt: on
EYES = 0x2A1C18
LONG_SLEEVES = (False, True)
STEEL, WOOD = len(BodyPart), len(BodyPart) + 1  # the slots of a weapon, after the outfit's


class Palette(NamedTuple):
    """Holds the colors that one body may wear, as packed sRGB."""

    tops: Sequence[int] = TOPS
    trousers: Sequence[int] = TROUSERS  # with none, they match the top
    shoes_and_soles: Sequence[tuple[int, int]] = SHOES_AND_SOLES
    skin_and_hair: Sequence[tuple[int, int]] = SKIN_AND_HAIR
    shirts: Sequence[int] = (0xE9E5DC,)
    accessories: Sequence[int] = ACCESSORIES


MANNEQUIN_PALETTE = Palette()
_FINISHES = (("Crowd Steel", 0xA9ADB3, 0.3), ("Crowd Wood", 0x6B4A2E, 0.7))
Paints = dict[BodyPart, np.ndarray]  # (agents, 3) linear RGB in place of what they drew, or NaN


class Wardrobe:
    """Picks outfits for mannequins, and makes each of their materials once."""

    def __init__(self, adopt: Callable[[Material, str], Any] = lambda material, name: None) -> None:
        """Take `adopt`, which is called with each new material and the name it should have."""
        self._adopt = adopt
        self._materials: dict[tuple[BodyPart, int], Material] = {}
        self._finishes: list[Material] = []

    def outfit(
        self,
        draws: Sequence[float] | np.ndarray,
        paints: Paints | None = None,
        palette: Palette = MANNEQUIN_PALETTE,
    ) -> list[Material]:
        """Return a material for each `BodyPart`, from three numbers in [0, 1)."""
        if paints:
            outfit = _srgb_outfits(np.array([draws], float), paints, palette)[0].tolist()
        else:
            outfit = _drawn_outfit(tuple(draws), palette)
        colors = dict(zip(BodyPart, outfit, strict=True))
        sleeves = (
            BodyPart.TOP if colors[BodyPart.FOREARMS] == colors[BodyPart.TOP] else BodyPart.SKIN
        )
        return [
            self._material(sleeves if p == BodyPart.FOREARMS else p, colors[p]) for p in BodyPart
        ]

    def dress(
        self, body: Object, draws: Sequence[float] | np.ndarray, paints: Paints, palette: Palette
    ) -> None:
        """Put an outfit's materials into the slots of a built-in body or prop."""
        outfit = self.outfit(draws, paints, palette)
        body.color = outfit[BodyPart.TOP].diffuse_color
        for slot, material in zip(body.material_slots, outfit, strict=False):
            slot.link = "OBJECT"
            slot.material = material

    def finishes(self) -> list[Material]:
        """Return the steel and the wood of weapons, which are the same for all agents."""
        for name, color, roughness in _FINISHES[len(self._finishes) :]:
            self._finishes.append(material := bpy.data.materials.new(name))
            self._adopt(material, name)
            paint(material, _linear(color), roughness)
        return self._finishes

    def _material(self, part: BodyPart, color: int) -> Material:
        if (part, color) not in self._materials:
            name = f"Mannequin {part.name.title()} {color:06X}"
            material = self._materials[part, color] = bpy.data.materials.new(name)
            self._adopt(material, name)
            paint(material, _linear(color), 0.6 if part in (BodyPart.SKIN, BodyPart.SHOES) else 0.8)
        return self._materials[part, color]


def outfit_colors(draws: np.ndarray, paints: Paints, palette: Palette) -> np.ndarray:
    """Return (agents, parts, 4) linear RGBA, as `Wardrobe.outfit` picks for (agents, 3) draws."""
    outfits = _srgb_outfits(draws, paints, palette)
    colors, at = np.unique(outfits, return_inverse=True)
    table = np.array([_linear(color) for color in colors.tolist()], np.float32)
    return table[at.reshape(outfits.shape)]


@lru_cache(maxsize=2**12)
def _drawn_outfit(draws: tuple[float, ...], palette: Palette) -> list[int]:
    return list(_srgb_outfits(np.array([draws], float), {}, palette)[0].tolist())


def _srgb_outfits(draws: np.ndarray, paints: Paints, palette: Palette) -> np.ndarray:
    """Return the (agents, parts) colors that random draws pick, as packed sRGB integers."""
    top, rest = _pick(palette.tops, draws[:, 0])
    long_sleeves, rest = _pick(LONG_SLEEVES, rest)
    shirt, _ = _pick(palette.shirts, rest)
    trousers, rest = (
        _pick(palette.trousers, draws[:, 1]) if palette.trousers else (top.copy(), rest)
    )
    shoes, soles = _pick(palette.shoes_and_soles, rest)[0].T
    heads, rest = _pick(palette.skin_and_hair, draws[:, 2])
    (skin, hair), (accessory, _) = heads.T, _pick(palette.accessories, rest)
    colors = {
        BodyPart.TOP: top,
        BodyPart.TROUSERS: trousers,
        BodyPart.SKIN: skin,
        BodyPart.HAIR: hair,
        BodyPart.EYES: np.full_like(top, EYES),
        BodyPart.SHOES: shoes,
        BodyPart.SOLES: soles,
        BodyPart.SHIRT: shirt,
        BodyPart.ACCESSORY: accessory,
    }
    for part, own in paints.items():
        given = ~np.isnan(own[:, 0])
        colors[part][given] = _srgb(own[given])
    colors[BodyPart.FOREARMS] = np.where(long_sleeves, top, skin)
    return np.column_stack([colors[part] for part in BodyPart])


def _pick(options: Sequence[Any], draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an option for each draw, and the rest of the draw, which is as good as a new one."""
    index, rest = np.divmod(draws * len(options), 1)
    return np.array(options)[index.astype(int) % len(options)], rest


def paint(material: Material, color: tuple[float, ...], roughness: float) -> None:
    """Set a material's base color and roughness, for renders and the viewport."""
    material.diffuse_color, material.roughness = color, roughness
    surface = next(node for node in node_tree_of(material).nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Base Color"].default_value = color
    surface.inputs["Roughness"].default_value = roughness
    surface.inputs["Specular IOR Level"].default_value = 0.25


def _srgb(linear: np.ndarray) -> np.ndarray:
    """Convert linear RGB colors to packed sRGB integers."""
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.rint(255 * encoded).astype(int) @ (0x10000, 0x100, 1)


def _linear(srgb: int) -> tuple[float, ...]:
    """Convert a packed sRGB integer to linear RGBA."""
    encoded = [channel / 255 for channel in srgb.to_bytes(3, "big")]
    return (*(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in encoded), 1.0)


# What each of an outfit's three draws picks from, by the color that shows most.
CHOICES = [
    [_linear(color)[:3] for color in colors]
    for colors in (TOPS, TROUSERS, [skin for skin, _ in SKIN_AND_HAIR])
]
