"""Holds all that a bake has read from a scene."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ... import api
from ..characters.library.choice import LibraryChoice
from ..characters.performer import Performer
from ..extract.edits import Edits
from ..extract.frozen import Held
from ..looks.appearance import Appearance
from ..looks.variety import Variety, VehicleLook


@dataclass(frozen=True, kw_only=True)
class RigPolicy:
    """Holds the settings that choose between rigs and instances."""

    mode: str
    promoted: tuple[int, ...]  # ids of the agents who are rigs in any mode
    cameras: list[api.Track]
    distance: float
    limit: int
    flipbook_bytes: int


class Amendment(NamedTuple):
    """Describes a bake that stays in the scene while some of its agents are replaced."""

    promoted: tuple[int, ...]  # ids of the agents who are to get rigs now
    rostered: np.ndarray  # ids of the agents who are instances in it, unless they are edited
    signatures: dict[int, str]  # of the edits that it shows, by id
    appearance: Appearance | None
    outcomes: dict[int, str]  # of those edits, by id


@dataclass(frozen=True, eq=False, kw_only=True)
class Shot:
    """Holds all that a bake needs of a scene.

    It holds no Blender data, so it stays valid while the user edits the scene.
    """

    scenario: api.Scenario
    casts: list[list[Performer]]
    libraries: list[LibraryChoice]  # by population
    frame_start: int
    fingerprint: str
    warnings: list[api.Notice]  # about how the scene was read
    viewpoints: list[api.Track] | None  # near which agents get the pose pass; None: everywhere
    pose_distance: float
    blink_viewpoints: list[api.Track] = field(default_factory=list)  # near which rigs blink
    varieties: list[Variety]
    policy: RigPolicy
    vehicles: list[VehicleLook]
    edits: Edits
    held: Held
    population_keys: list[str]  # of their collections
    amendment: Amendment | None = None  # None: the whole bake is replaced
    pulls: dict[str, np.ndarray] = field(default_factory=dict)  # as a `Reading` has them
    handles: int = 0  # frames for which keys go on past each end
    earlier: "Shot | None" = None  # a shorter one, whose frames are kept
    source: "Shot | None" = None  # the one that is simulated for the other frames, if not this
    # By id, the signatures of the edits that the frames of `earlier` were baked with.
    kept_edits: dict[int, str] = field(default_factory=dict)

    @property
    def is_one_run(self) -> bool:
        """Tell whether its recording is just that of its scenario."""
        return self.earlier is None and not self.held.outlasted

    @property
    def chain(self) -> list["Shot"]:
        """Return the shots whose frames it keeps, from the first, and then itself."""
        return [*(self.earlier.chain if self.earlier else ()), self]

    @property
    def appearances(self) -> list[Appearance]:
        """Return the appearances that agents must keep: the last bake's, or those of the frozen."""
        if self.amendment is None:
            return self.held.appearances
        return list(filter(None, [self.amendment.appearance]))
