"""Declares the settings for how the agents of a population differ."""

from math import pi, radians

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Action, Collection, Material, PropertyGroup

from ...core.scenario.setting import ANGLE
from .declaration import number, property_group
from .options import FACTOR, SETTING, color_property, picker
from .rows import Rows

_SHARE = FACTOR | SETTING


class CrowdOutfit(PropertyGroup):
    collection: picker(
        Collection,
        "Parts",
        "A collection of objects that are parented or skinned to a character's rig",
    )
    mode: EnumProperty(
        name="Wear",
        description="How many of the parts an agent wears",
        items=[
            ("ONE", "One", "One of the parts, as with hairstyles", 0),
            ("EACH", "Each by Chance", "Any number of them, as with bags and glasses", 1),
        ],
        **SETTING,
    )
    chance: FloatProperty(
        name="Chance",
        description="The share of agents who wear one of the parts, or who wear each",
        default=1.0,
        **_SHARE,
    )


class CrowdMaterialOption(PropertyGroup):
    material: picker(Material, "Material", "The replacement. With none, the original stays")
    color: color_property("Replaces a plain color, and multiplies a texture", (0.5, 0.5, 0.5))
    weight: number(
        1.0, label="Weight", limits=(0, 1_000_000), slider=(0, 10),
        help="How often it appears, relative to the others",
    )  # fmt: skip


@property_group()
class CrowdMaterialVariety(PropertyGroup):
    material: picker(Material, "Material", "A material of the characters. It is never edited")
    mode: EnumProperty(
        name="Vary",
        description="How it differs between agents",
        items=[
            ("SPREAD", "Spread", "Shift its hue and value", 0),
            ("PALETTE", "Palette", "Give it one of a list of colors", 1),
            ("SWAP", "Swap", "Replace it with one of a list of materials", 2),
        ],
        **SETTING,
    )
    hue_spread: number(
        radians(30), label="Hue", unit=ANGLE, limits=(0, pi),
        help="The most that the hue turns, either way",
    )  # fmt: skip
    value_spread: FloatProperty(
        name="Value",
        description="The most that it gets darker or lighter, as a share",
        default=0.4,
        **_SHARE,
    )
    options: Rows[CrowdMaterialOption]


class CrowdGesture(PropertyGroup):
    kind: EnumProperty(
        name="Gesture",
        description="What the upper body does",
        items=[
            ("WAVE", "Wave", "Built in, for any humanoid", 0),
            ("TALK", "Talk", "Built in, for any humanoid", 1),
            ("CHEER", "Cheer", "Built in, for any humanoid", 2),
            ("ACTION", "Play Clip", "An action of a character's rig", 3),
        ],
        **SETTING,
    )
    action: picker(Action, "Clip", "Characters whose bones it animates play it, from the spine up")
    weight: number(
        1.0, label="Weight", limits=(0, 1_000_000), slider=(0, 10),
        help="How often it is made, relative to the others",
    )  # fmt: skip


@property_group()
class CrowdVariety(PropertyGroup):
    height_spread: number(
        0.04, label="Height Spread", limits=(0, 0.2), slider=(0, 0.1),
        help="How much height differs, as a standard deviation: 0.04 is 7 cm in 1.75 m",
    )  # fmt: skip
    tiredness: FloatProperty(
        name="Tired Walk",
        description="Blends a humanoid's walk from fresh to tired. It does not change speed",
        **_SHARE,
    )
    tiredness_spread: FloatProperty(
        name="Tired Walk Spread",
        description="How much the tired walk differs between agents, as a standard deviation",
        default=0.2,
        **_SHARE,
    )
    gesture_rate: number(
        4.0, label="Rate", unit="1/min", limits=(0, 60), slider=(0, 20),
        help="Gestures that each agent makes in a minute, on average",
    )  # fmt: skip
    gestures: Rows[CrowdGesture]
    outfits: Rows[CrowdOutfit]
    materials: Rows[CrowdMaterialVariety]


CLASSES = (CrowdOutfit, CrowdMaterialOption, CrowdMaterialVariety, CrowdGesture, CrowdVariety)
