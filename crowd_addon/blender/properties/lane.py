"""Declares the settings of a lane of traffic."""

from bpy.props import BoolProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ...core.scenario.streets import TrafficLane
from .declaration import property_group
from .options import HIDDEN, SETTING, own_of_type, picker, remember_target


@property_group(TrafficLane)
class CrowdLane(PropertyGroup):
    target: picker(
        Object,
        "Curve",
        "The middle of the lane, drawn the way that cars go. A cyclic curve is a circuit",
        poll=own_of_type("CURVE"),
        update=remember_target,
    )
    target_name: StringProperty(**HIDDEN)
    rate: float
    speed: float
    reverse: BoolProperty(
        name="Reverse", description="Cars go from its end to its start", **SETTING
    )


CLASSES = (CrowdLane,)
