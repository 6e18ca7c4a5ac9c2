"""Declares the settings of a state that a population's agents can be in."""

from bpy.types import PropertyGroup

from ...core.scenario.minds import AgentState
from .declaration import property_group
from .library import state_library_property


@property_group(AgentState)
class CrowdState(PropertyGroup):
    speed: float
    run_speed: float
    library: state_library_property()
    team: str


CLASSES = (CrowdState,)
