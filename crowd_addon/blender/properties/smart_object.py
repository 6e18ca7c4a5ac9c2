"""Declares the settings of a smart object, such as a machine, a gate or a seat."""

from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ...core.scenario.conveyors import Conveyor
from ...core.scenario.doors import Door
from ...core.scenario.scenery import SmartObject
from ...core.scenario.streets import Crossing
from .declaration import From, property_group
from .options import (
    HIDDEN,
    SETTING,
    IconItem,
    frame_or_zero,
    picker,
    remember_target,
)
from .suggestions import CLIPS, FACTS

KINDS: list[IconItem] = [
    ("USE", "Machine", "Is used from the front, such as a ticket machine", "TOOL_SETTINGS", 0),
    ("GATE", "Gate", "A wall that agents pass in turn, if they have what it needs", "LOCKED", 1),
    ("SEAT", "Seat", "A chair or a bench", "SNAP_FACE_CENTER", 2),
    ("SIGHT", "Sight", "The curious gather round it", "HIDE_OFF", 3),
    ("THREAT", "Threat", "Those who see or hear it flee", "GHOST_ENABLED", 4),
    ("LANDMARK", "Landmark", "Means only what rules make of it", "PINNED", 5),
    ("DOOR", "Door", "One leaf, which opens for whoever comes", "MOD_MIRROR", 6),
    ("ESCALATOR", "Escalator", "Its modeled steps. It carries people up", "IPO_CONSTANT", 7),
    ("WALKWAY", "Moving Walkway", "A level belt, entered from its front", "FORWARD", 8),
    ("LIFT", "Lift", "Its cabin, which goes to one other floor", "EMPTY_SINGLE_ARROW", 9),
    ("CROSSING", "Crossing", "A flat mesh across a road. A road gets stripes", "ALIGN_JUSTIFY", 10),
    (
        "TABLE",
        "Table",
        "For the seats that face it. With none selected, adds one",
        "MESH_CYLINDER",
        11,
    ),
    ("WINDOW", "Shop Window", "Passers-by stop in front of it, and look in", "MESH_PLANE", 12),
    ("RAIL", "Rail", "Passers-by lean on it from its front", "MOD_ARRAY", 13),
    ("STOP", "Stop", "People wait in front of it, with their backs to it", "TIME", 14),
]
# The kinds that are part of the way, and that no mind needs to know of.
WAYS = {
    kind: label for kind, label, *_ in KINDS if kind in ("DOOR", "ESCALATOR", "WALKWAY", "CROSSING")
}
_USED = ("needs", "gives", "takes", "capacity", "duration")
# Those that each kind reads, besides its frames.
FIELDS = {
    "USE": (*_USED, "clip", "satisfies", "known", "loudness"),
    "GATE": (*_USED, "clip", "one_way"),
    "SEAT": (*_USED, "seat_height", "satisfies", "known"),
    "SIGHT": ("capacity", "duration", "clip", "loudness"),
    "THREAT": ("loudness",),
    "LANDMARK": ("known", "loudness"),
    "TABLE": ("appeal", "duration", "clip", "laid"),
    **dict.fromkeys(("WINDOW", "RAIL", "STOP"), ("appeal", "capacity", "duration")),
    "DOOR": ("opening", "side"),
    "ESCALATOR": ("reverse", "speed", "walking"),
    "WALKWAY": ("reverse", "speed", "walking"),
    "LIFT": ("rise", "capacity"),
    "CROSSING": ("lights", "drive_time", "walk_time", "offset"),
}


@property_group(SmartObject, Door, Conveyor, Crossing)
class CrowdObject(PropertyGroup):
    target: picker(
        Object,
        "Object",
        "With its children. Its size and place are read from the scene",
        update=remember_target,
    )
    target_name: StringProperty(**HIDDEN)
    kind: EnumProperty(name="Kind", description="What it is to agents", items=KINDS, **SETTING)
    front: EnumProperty(
        name="Front",
        description="Its own axis that points at its user. The arrow in the viewport shows it",
        items=[
            ("NEG_Y", "-Y", "", 0),
            ("POS_Y", "+Y", "", 1),
            ("NEG_X", "-X", "", 2),
            ("POS_X", "+X", "", 3),
        ],
        **SETTING,
    )
    needs: Annotated[str, From(**FACTS)]
    gives: Annotated[str, From(**FACTS)]
    takes: Annotated[str, From(**FACTS)]
    capacity: int
    duration: Annotated[float, From(automatic="0 is what is usual for its kind")]
    clip: Annotated[str, From(**CLIPS)]
    satisfies: EnumProperty(
        name="Satisfies",
        description="The drive that sends agents here by themselves",
        items=[
            ("NOTHING", "Nothing", "They come only for a goal, a rule or what it gives", 0),
            ("HUNGER", "Hunger", "", 1),
            ("TIREDNESS", "Tiredness", "", 2),
        ],
        **SETTING,
    )
    seat_height: Annotated[float, From(automatic="0 measures it")]
    one_way: bool
    start_frame: frame_or_zero(
        "Start Frame",
        "When it opens or appears. 0 is at once, or when its keyed visibility shows it",
    )
    end_frame: frame_or_zero(
        "End Frame", "When it closes or goes. 0 is never, or when its keyed visibility hides it"
    )
    loudness: float
    known: bool
    appeal: float
    laid: bool
    opening: str
    side: str
    reverse: BoolProperty(
        name="Reverse", description="It runs down, or toward its front", **SETTING
    )
    speed: float
    walking: float
    rise: Annotated[
        float, From(description="To its other floor. 0 finds the next one in front of it")
    ]
    lights: bool
    drive_time: float
    walk_time: float
    offset: float


CLASSES = (CrowdObject,)
