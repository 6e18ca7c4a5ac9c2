"""Declares the settings for how a population fights."""

from typing import Any

from bpy.props import BoolProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.scenario.combat import Combat, FightRole
from .declaration import property_group
from .options import ANY_FRAME, SETTING

# The property that names the user's clips of each role.
CLIP_LISTS: dict[FightRole, str] = {
    "attack": "attacks",
    "block": "blocks",
    "dodge": "dodges",
    "hit": "hits",
    "shoot": "shots",
    "death": "deaths",
    "guard": "guards",
}


def _clips(name: str, what: str) -> Any:
    description = f"Actions or takes {what}, with commas between. With none, they are found by name"
    return StringProperty(name=name, description=description, **SETTING)


@property_group(Combat)
class CrowdCombat(PropertyGroup):
    enabled: BoolProperty(name="Combat", description="They fight every other team", **SETTING)
    team: str
    weapon: str
    reach: float
    skill: float
    health: float
    morale: float
    engage_distance: float
    death: str
    bow_range: float
    volley_interval: float
    has_color: BoolProperty(
        name="Own Color", description="Pick their color, in place of their team's", **SETTING
    )
    color: FloatVectorProperty(
        name="Color",
        description="Of the built-in people's tops, and of the built-in shields",
        subtype="COLOR",
        default=(0.3, 0.02, 0.02),
        min=0,
        max=1,
        **SETTING,
    )
    wins: BoolProperty(
        name="Wins", description="Their team wins, whatever the numbers and skills", **SETTING
    )
    wins_by_frame: IntProperty(
        name="By Frame",
        description="The other teams wear down until this frame, and have fled by then",
        default=500,
        **ANY_FRAME,
        **SETTING,
    )
    attacks: _clips("Attacks", "that strike a blow")
    blocks: _clips("Blocks", "that stop a blow")
    dodges: _clips("Dodges", "that evade a blow")
    hits: _clips("Hits", "of being hit")
    shots: _clips("Shots", "that loose an arrow")
    deaths: _clips("Deaths", "that end on the ground")
    guards: _clips("Guards", "of standing ready")


CLASSES = (CrowdCombat,)
