"""Declares the mix of a population's built-in people, and the props that its agents carry."""

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ..characters.props.kinds import OWN_PROP, PROP_KINDS
from .declaration import number
from .options import FACTOR, SETTING, own_of_type, picker

PLAIN_MANNEQUIN = "MANNEQUIN"
_SHARE = FACTOR | SETTING


class CrowdBuiltInPeople(PropertyGroup):
    wardrobe: EnumProperty(
        name="Wardrobe",
        description="What the built-in people wear",
        items=[
            ("CASUAL", "Casual", "Jackets, jeans, hoodies and dresses", 0),
            ("OFFICE", "Office", "Suits, shirts, skirts and coats", 1),
            ("SUMMER", "Summer", "Shorts, dresses, bare arms and sun hats", 2),
            ("WINTER", "Winter", "Coats, hoods, scarves and woolen hats", 3),
            ("SOLDIERS", "Soldiers", "Tunics and helmets", 5),
            (PLAIN_MANNEQUIN, "Mannequin", "One plain man in many colors: the quickest to bake", 4),
        ],
        **SETTING,
    )
    women: FloatProperty(
        name="Women", description="The share of women and girls", default=0.5, **_SHARE
    )
    older: FloatProperty(
        name="Older",
        description="The share of older adults, who are slower",
        default=0.15,
        **_SHARE,
    )
    heavy: FloatProperty(
        name="Heavy", description="The share of adults of a heavy build", default=0.25, **_SHARE
    )
    count: number(
        32, label="Different", limits=(1, 256), slider=(12, 128),
        help="About how many different bodies with clothes there are. As instances, each takes a "
        "share of the memory for poses",
    )  # fmt: skip
    share: number(
        0.0, label="Built-in Share", limits=(0, 1_000_000), slider=(0, 10),
        help="How often built-in people appear among your characters, relative to their shares",
    )  # fmt: skip


class CrowdProp(PropertyGroup):
    kind: EnumProperty(
        name="Prop",
        description="What is carried",
        items=[
            (OWN_PROP, "Object", "An object of yours, with a clip of your choice", 0),
            *(
                (key, x.title, x.description, at)
                for at, (key, x) in enumerate(PROP_KINDS.items(), 1)
            ),
        ],
        default="SHOULDER_BAG",
        **SETTING,
    )
    share: FloatProperty(
        name="Share", description="The share of agents who have it", default=0.1, **_SHARE
    )
    object: picker(
        Object,
        "Object",
        "A part of a character stays where it is. Any other mesh goes into the left hand",
        poll=own_of_type("MESH"),
    )
    clip: StringProperty(
        name="Clip",
        description="An action, a take or a built-in hold for the upper body to play throughout",
        default="hold cup",
        search=lambda _row, _context, _text: [x.hold for x in PROP_KINDS.values() if x.hold],
        **SETTING,
    )


CLASSES = (CrowdBuiltInPeople, CrowdProp)
