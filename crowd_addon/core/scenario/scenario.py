"""Defines what a shot asks for, as plain data: meters, seconds and radians, Z up.

Time 0 is the first sample of the recording. Rules find things by `name`.
A point or an area means the floor that it stands on or hovers over.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .conveyors import Conveyor
from .doors import Door
from .frozen import Frozen
from .geometry import Mesh
from .physics import Physics, Vehicle
from .population import Population
from .scenery import Force, Mover, SmartObject
from .setting import LONGEST, setting
from .streets import Crossing, TrafficLane

FINEST_CELL = 0.001  # m


# fmt: off
@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    """Holds everything that a simulation reads: the set, the populations and the timing."""
    seed: int = setting(0, limits=(-(2**63), 2**64 - 1))
    duration: float = setting(10.0, limits=(0, LONGEST))
    # Samples a second in the recording; it does not change what happens.
    fps: float = setting(24.0, limits=(0.01, 1000))
    pre_roll: float = setting(
        0.0, label="Pre-roll", unit="s", limits=(0, LONGEST), slider=(0, 120),
        help="Seconds simulated before the first frame, so that the shot opens in motion",
    )
    cell_size: float = setting(
        0.0, label="Cell Size", unit="m", limits=(0, 10), slider=(0, 1),
        help="How finely the set is read, in meters. Raise it for a very large set. 0 picks it "
        "from each population's radius",
    )
    ground: Sequence[Mesh] = ()
    obstacles: Sequence[Mesh] = ()
    movers: Sequence[Mover] = ()
    forces: Sequence[Force] = ()
    objects: Sequence[SmartObject] = ()
    populations: Sequence[Population] = ()
    vehicles: Sequence[Vehicle] = ()
    physics: Physics = field(default_factory=Physics)
    frozen: Frozen | None = None
    first_frame: int = 1  # what messages call the frame at time 0
    doors: Sequence[Door] = ()
    conveyors: Sequence[Conveyor] = ()
    crossings: Sequence[Crossing] = ()
    lanes: Sequence[TrafficLane] = ()
    # Parts of the ground, such as lawns and roads, on which nobody walks but at a crossing.
    keep_off: Sequence[Mesh] = ()
