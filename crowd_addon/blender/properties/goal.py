"""One place that a population visits."""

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
from .suggestions import FACTS


def _can_be_target(goal: PropertyGroup, candidate: Object) -> bool:
    """Edits come after the simulation, so only theirs may be a part of the bake."""
    return is_own(goal, candidate) or goal.path_from_id().startswith("crowd.edits")


class CrowdGoal(PropertyGroup):
    target: PointerProperty(
        name="Target",
        description=(
            "Where to go: to use a smart object, along a curve, after an object that moves, "
            "anywhere on a mesh, or to the origin of any other object"
        ),
        type=Object,
        poll=_can_be_target,
        update=remember_target,
        **POINTER,
    )
    target_name: StringProperty(**HIDDEN)
    radius: FloatProperty(
        name="Radius (m)",
        description="How near a point or a moving target counts as being there, in meters",
        default=0.5,
        min=0.05,
        soft_max=10.0,
        max=1e5,
        **SETTING,
    )
    width: FloatProperty(
        name="Width (m)",
        description="Of the band along the curve that agents spread over, in meters",
        default=2.0,
        min=0.0,
        soft_max=20.0,
        max=1000.0,
        **SETTING,
    )
    reverse: BoolProperty(
        name="Reverse", description="Follow the curve from its last point to its first", **SETTING
    )
    weight: FloatProperty(
        name="Weight",
        description="How often this goal is picked, relative to the others",
        default=1.0,
        min=0.0,
        soft_max=10.0,
        max=1e6,
        **SETTING,
    )
    start_frame: IntProperty(
        name="Start Frame",
        description="Nobody sets out for this goal before this frame. 0 is at once",
        min=0,
        max=LAST_FRAME,
        **SETTING,
    )
    end_frame: IntProperty(
        name="End Frame",
        description="It closes at this frame, and agents give it up once they see that. 0 is never",
        min=0,
        max=LAST_FRAME,
        **SETTING,
    )
    needs: StringProperty(
        name="Needs",
        description="Facts to get on the way, with commas between: ticket, coffee",
        **FACTS,
    )
    wait: FloatProperty(
        name="Wait (s)",
        description="Seconds spent here before going on or leaving",
        min=0.0,
        soft_max=60.0,
        max=1e6,
        **SETTING,
    )
    then: EnumProperty(
        name="Then",
        description="What agents do when they have arrived and waited",
        items=[
            ("STAY", "Stay", "Go on to the next goal, or stay here if this is the last", 0),
            ("LEAVE", "Leave", "Disappear from the shot, as through a door", 1),
        ],
        **SETTING,
    )


CLASSES = (CrowdGoal,)
