"""Defines a population: agents that start together and share their settings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import radians
from typing import Literal

import numpy as np

from ..recording.recording import IDS_PER_POPULATION
from .audience import AudienceCue
from .combat import Combat, FightStyle
from .flocks import Flock
from .geometry import Mesh, Point, Track
from .goals import Goal
from .maneuvers import Maneuver
from .minds import AgentState, Mind, Rule
from .motion_planning import Planning
from .mounts import Mount
from .placement import Clumps, Emitter, Formation, Lineup, Seats
from .ragdolls import Physique, Ragdoll
from .root_motion import RootMotion
from .routing import Routing
from .setting import ANGLE, MOST_AGENTS, SPEEDS, setting, settings_by_name
from .trajectories import Trajectories


@dataclass(frozen=True, kw_only=True, eq=False)
class Keys:
    """Holds the keyframes of one setting of a population or of its mind.

    Linear between the times.
    """

    setting: str  # one of KEYED
    times: np.ndarray  # (samples,) rising
    values: np.ndarray  # (samples,)


@dataclass(frozen=True, kw_only=True, eq=False)
class Character:
    """Holds what the simulation needs to know of a body and its clips, at their baked size."""

    name: str = ""
    # Of its population, relative to the other characters.
    share: float = setting(1.0, limits=(0, 10**9))
    walk_speed: float = setting(1.35, limits=(0.001, 1000))  # of the clip played as it is
    # Covered by one cycle: a left and a right step.
    walk_stride: float = setting(1.45, limits=(0.001, 1000))
    run_speed: float = setting(3.2, limits=(0, 1000))  # 0 without a run clip
    run_stride: float = setting(2.3, limits=(0, 1000))
    maneuvers: Sequence[Maneuver] = ()  # for a population that plans
    # Of a long body that plans: how far its skin reaches ahead, behind and to either side.
    reach: Sequence[float] = (0.0, 0.0, 0.0)
    physique: Physique | None = None  # for a population that falls; None: a person's
    fight_style: FightStyle | None = None  # for a population that fights; None: a person's
    root_motions: Sequence[RootMotion] = ()  # of the clips that it may be asked to play
    # With the height, it sets the pace. A child walks only in a family, if the cast has adults.
    age: Literal["adult", "child", "older"] = "adult"
    height: float = setting(0.0, unit="m", limits=(0, 1000))  # 0 if unknown
    # Of its agents, against the body that the clips, the maneuvers and the physique are for.
    size: float = setting(1.0, limits=(0.1, 10))
    mount: Mount | None = None  # None: it goes on foot

    @property
    def seat_height(self) -> float:
        """Return the meters from the ground to its seat on its mount, or 0 if it has none."""
        return self.mount.seat_height if self.mount else 0.0


# fmt: off
@dataclass(frozen=True, kw_only=True, eq=False)
class Population:
    """Describes agents that share their settings and goals.

    Agents start at `positions`, or `count` of them in `area`, or else anywhere on the ground.
    """

    name: str = ""
    # Keeps ids and random draws when the list changes; None: its index.
    key: int | None = setting(None, limits=(0, 2**31 // IDS_PER_POPULATION - 1))
    count: int = setting(
        0, label="Count", limits=(0, MOST_AGENTS), slider=(0, 1000), help="The number of agents",
    )
    area: Mesh | None = None
    positions: np.ndarray | None = None  # (agents, 3)
    density: np.ndarray | None = None  # (triangles of the area,) relative
    lineup: Lineup | None = None  # in place of the area
    clumps: Clumps | None = None
    seats: Seats | None = None  # they stay there, and their occupancy sets the count
    face: Point | None = None  # toward which they start
    look_at: Track | None = None  # that their heads follow
    cues: Sequence[AudienceCue] = ()
    emitter: Emitter | None = None
    speed: float = setting(
        1.34, label="Speed", unit="m/s", limits=SPEEDS, slider=(0.3, 6), keyable=True,
        help="Average speed in meters a second: 1.34 is a walk, 3 a jog",
    )
    speed_spread: float = setting(
        0.2, label="Speed Spread", unit="m/s", limits=SPEEDS, slider=(0, 1),
        help="How much speed differs between agents, as a standard deviation",
    )
    radius: float = setting(
        0.2, label="Radius", unit="m", limits=(0.005, 10), slider=(0.1, 1),
        help="Half the width that an agent needs, in meters",
    )
    headroom: float = setting(
        1.8, label="Headroom", unit="m", limits=(0.01, 100), slider=(0, 5),
        help="The lowest ceiling that they pass under",
    )
    max_slope: float = setting(
        radians(45), label="Slope", unit=ANGLE, limits=(0, radians(80)),
        help="The steepest ground that they walk on",
    )
    max_step: float = setting(
        0.3, label="Step", unit="m", limits=(0, 10), slider=(0, 1),
        help="The highest step that they take. A scene counts it up to half of their headroom",
    )
    force_response: float = setting(
        1.0, label="Force Response", limits=(-100, 100), slider=(0, 2), keyable=True,
        help="How strongly force fields steer them. 0 ignores the fields",
    )
    goals: Sequence[Goal] = ()
    goal_order: Literal["in_order", "loop", "nearest", "weighted"] = setting(
        "in_order", label="Order", help="Which goals each agent visits",
        choices={
            "in_order": "All of them, from the top down",
            "loop": "All of them, over and over",
            "nearest": "The one that is quickest to reach, queues included",
            "weighted": "One, picked at random by its weight",
        },
    )
    characters: Sequence[Character] = ()  # with none, one default Character
    mind: Mind = field(default_factory=Mind)
    rules: Sequence[Rule] = ()
    keys: Sequence[Keys] = ()
    companions: float = setting(
        0.0, label="Companions", limits=(0, 1),
        help="The share of agents who go about as couples, families or friends",
    )
    formation: Formation | None = None
    flock: Flock | None = None  # None: they walk
    planning: Planning | None = None  # None: they steer
    routing: Routing | None = None  # None: the shortest routes
    ragdoll: Ragdoll | None = None  # None: nothing knocks them down
    combat: Combat | None = None  # None: they fight nobody
    trajectories: Trajectories | None = None  # that they repeat, and that set their count
    couples: float = setting(
        0.35, label="Couples", limits=(0, 1),
        help="The share of the groups of companions that are couples",
    )
    families: float = setting(
        0.25, label="Families", limits=(0, 1),
        help="The share that are families, if the cast has children. The rest are friends",
    )
    natural_paths: float = setting(
        1.0, label="Natural Paths", limits=(0, 3), slider=(0, 2),
        help="How much their pace drifts, their lines curve, they pause and they keep away from "
        "strangers. 1 is like filmed people, and 0 is off",
    )
    states: Sequence[AgentState] = ()  # agents start in the first
# fmt: on


# The settings of a population or of its mind that take keys.
KEYED = {
    name: each
    for owner in (Population, Mind)
    for name, each in settings_by_name(owner).items()
    if each.keyable
}
