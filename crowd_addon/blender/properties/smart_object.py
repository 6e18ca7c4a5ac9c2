"""An object in the scene that means something to agents."""

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from .options import HIDDEN, LAST_FRAME, POINTER, SETTING, is_own, remember_target
from .suggestions import CLIPS, FACTS

KINDS = [
    ("USE", "Machine", "Is used from the front, such as a ticket machine", "TOOL_SETTINGS", 0),
    ("GATE", "Gate", "A wall that agents pass in turn, if they have what it needs", "LOCKED", 1),
    ("SEAT", "Seat", "A chair or a bench", "SNAP_FACE_CENTER", 2),
    ("SIGHT", "Sight", "The curious gather round it", "HIDE_OFF", 3),
    ("THREAT", "Threat", "Those who see or hear it flee", "GHOST_ENABLED", 4),
    ("LANDMARK", "Landmark", "Means only what rules make of it", "PINNED", 5),
]
_USED = ("needs", "gives", "takes", "capacity", "duration")
# Those that each kind reads, besides its frames.
FIELDS = {
    "USE": (*_USED, "clip", "satisfies", "known", "loudness"),
    "GATE": (*_USED, "clip", "one_way"),
    "SEAT": (*_USED, "seat_height", "satisfies", "known"),
    "SIGHT": ("capacity", "duration", "clip", "loudness"),
    "THREAT": ("loudness",),
    "LANDMARK": ("known", "loudness"),
}


class CrowdObject(PropertyGroup):
    target: PointerProperty(
        name="Object",
        description="With its children. Its size and place are read from the scene",
        type=Object,
        poll=is_own,
        update=remember_target,
        **POINTER,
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
    needs: StringProperty(
        name="Needs",
        description="Facts that its user must have, with commas between: ticket, not luggage",
        **FACTS,
    )
    gives: StringProperty(name="Gives", description="Facts that its user gets: ticket", **FACTS)
    takes: StringProperty(name="Takes", description="Facts that its user loses: coin", **FACTS)
    capacity: IntProperty(
        name="Capacity",
        description="Users at once, side by side; the rest queue. 0 is as many as fit",
        min=0,
        soft_max=20,
        max=10_000,
        **SETTING,
    )
    duration: FloatProperty(
        name="Duration (s)",
        description="Of one use, on average. 0 is what is usual for its kind",
        min=0.0,
        soft_max=60.0,
        max=1e6,
        **SETTING,
    )
    clip: StringProperty(
        name="Clip",
        description="That its user plays: a built-in clip or an action. A machine has its own",
        **CLIPS,
    )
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
    seat_height: FloatProperty(
        name="Height (m)",
        description="Of the seat above the floor. 0 measures it",
        min=0.0,
        soft_max=1.0,
        max=10.0,
        step=1,
        **SETTING,
    )
    one_way: BoolProperty(name="One Way", description="Entered only from its front", **SETTING)
    start_frame: IntProperty(
        name="Start Frame",
        description="When it opens or appears. 0 is at once, or when its keyed visibility shows it",
        min=0,
        max=LAST_FRAME,
        **SETTING,
    )
    end_frame: IntProperty(
        name="End Frame",
        description="When it closes or goes. 0 is never, or when its keyed visibility hides it",
        min=0,
        max=LAST_FRAME,
        **SETTING,
    )
    loudness: FloatProperty(
        name="Heard (m)",
        description="The distance within which it is heard, also through walls. 0 is silent",
        min=0.0,
        soft_max=200.0,
        max=100_000.0,
        step=100,
        precision=1,
        **SETTING,
    )
    known: BoolProperty(
        name="Known",
        description="Agents are told where it is. Otherwise they must see it first",
        default=True,
        **SETTING,
    )


CLASSES = (CrowdObject,)
