"""One place that a population visits."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup


def _remember_target(goal: Any, _context: Context) -> None:
    goal.target_name = goal.target.name if goal.target else ""


class CrowdGoal(PropertyGroup):
    target: PointerProperty(
        name="Target",
        description="Where to go: anywhere on a mesh, or to the origin of any other object",
        type=Object,
        update=_remember_target,
        override={"LIBRARY_OVERRIDABLE"},
    )
    # Blender empties the pointer to a deleted object; this lets the message still name it.
    target_name: StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})
    radius: FloatProperty(
        name="Radius (m)",
        description="How near the target's origin counts as being there, in meters",
        default=0.5,
        min=0.05,
        soft_max=10.0,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    wait: FloatProperty(
        name="Wait (s)",
        description="Seconds spent here before going on or leaving",
        min=0.0,
        soft_max=60.0,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )
    then: EnumProperty(
        name="Then",
        description="What agents do when they have arrived and waited",
        items=[
            ("STAY", "Stay", "Go on to the next goal, or stay here if this is the last", 0),
            ("LEAVE", "Leave", "Disappear from the shot, as through a door", 1),
        ],
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )


CLASSES = (CrowdGoal,)
