"""Lists the presets, which give a shot in one click.

They leave only ordinary settings and objects.
"""

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Scene

from . import animals, audiences, battles, walkers


class Preset(NamedTuple):
    """Holds a built-in preset's menu entry, and the function that sets it up."""

    label: str
    description: str
    icon: str
    number: int  # of its enum item, for ever
    build: Callable[[Scene], None]


PRESETS = {
    "STREET": Preset(
        "Street", "People walk both ways, alone and in company", "TRACKING", 0, walkers.street
    ),
    "PLAZA": Preset(
        "Plaza", "People stroll, chat, sit and cross a square", "COMMUNITY", 1, walkers.plaza
    ),
    "AUDIENCE": Preset(
        "Audience", "Rows of people watch a stage, and applaud", "PLAY", 2, audiences.audience
    ),
    "STADIUM": Preset(
        "Stadium",
        "Two clubs fill a bowl, make a wave, cheer a goal, and leave at a marker",
        "MESH_TORUS",
        3,
        audiences.stadium,
    ),
    "MARCH": Preset(
        "March and Charge",
        "Ranks march, and break into a charge at a marker",
        "LIGHTPROBE_VOLUME",
        4,
        walkers.march,
    ),
    "BATTLE": Preset(
        "Battle",
        "Two armies fight, with archers and a charge of cavalry, until one flees",
        "SHADERFX",
        8,
        battles.battle,
    ),
    "EVACUATION": Preset(
        "Evacuation",
        "People mill about, and hurry to the exits at a marker",
        "ERROR",
        5,
        walkers.evacuation,
    ),
    "SCHOOL": Preset("School", "Fish, and a hunter", "MOD_OCEAN", 6, animals.school),
    "FLOCK": Preset("Flock", "Birds wheel through the sky", "FORCE_BOID", 7, animals.flock),
}
