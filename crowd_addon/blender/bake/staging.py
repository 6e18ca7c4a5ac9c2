"""What rigs and instances are both made from, so that an agent is the same as either."""

from typing import NamedTuple

from bpy.types import Collection

from ...core.data.recording import Recording
from ...core.pose.script import Script
from .looks import Looks
from .troupes import Troupe


class Staging(NamedTuple):
    recording: Recording
    frame_start: int
    unit: float  # meters
    names: list[str]  # by population
    collections: list[Collection]  # by population
    troupes: list[Troupe]
    looks: Looks
    scripts: dict[int, Script]  # by id
    is_edited: bool = False  # of the edited agents, and not of the take
