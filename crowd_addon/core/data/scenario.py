"""What a shot asks for, as plain data: metres, seconds and radians, Z up.

Time 0 is the first sample of the recording. Each `name` is used only in messages.
A point or an area means the floor that it stands on or hovers over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import radians
from typing import Literal

import numpy as np

Point = Sequence[float] | np.ndarray  # x, y, z


@dataclass(frozen=True, kw_only=True, eq=False)
class Mesh:
    name: str = ""
    triangles: np.ndarray  # (triangles, 3, 3) world space, wound either way
    cost: np.ndarray | float = 1.0  # ground only, per triangle: 3 is worth a threefold detour


@dataclass(frozen=True, kw_only=True, eq=False)
class Track:
    """A moving point, which rests before the first time and after the last."""

    times: np.ndarray  # (samples,) rising
    positions: np.ndarray  # (samples, 3)


@dataclass(frozen=True, kw_only=True, eq=False)
class Mover:
    """A moving obstacle: an upright box, which rests before the first time and after the last."""

    name: str = ""
    times: np.ndarray  # (samples,) rising
    centers: np.ndarray  # (samples, 3)
    sizes: np.ndarray  # (samples, 3) along its own axes; all zero while it is absent
    headings: np.ndarray  # (samples,) of its own X axis, from +X


@dataclass(frozen=True, kw_only=True, eq=False)
class Force:
    """Steering that is added to where agents want to go. Arrays have one row per time."""

    name: str = ""
    kind: Literal["wind", "vortex", "radial"]
    times: np.ndarray  # (samples,) rising
    positions: np.ndarray  # (samples, 3)
    directions: np.ndarray  # (samples, 3) where wind blows; the axis of a vortex
    strengths: np.ndarray  # (samples,) m/s; a positive radial force repels
    falloff: float = 0.0  # strength is divided by (1 + metres past min_distance) to this power
    min_distance: float = 0.0
    max_distance: float = float("inf")


@dataclass(frozen=True, kw_only=True, eq=False)
class Goal:
    """Set exactly one of position, area, path and track."""

    name: str = ""
    position: Point | None = None
    area: Mesh | None = None
    path: np.ndarray | None = None  # (points, 3), followed from the first to the last
    track: Track | None = None
    radius: float = 0.5  # how near a position or a track counts as there
    width: float = 2.0  # of a path
    start: float = 0.0  # nobody sets out for this goal earlier
    wait: float = 0.0  # spent here before the next goal, or before leaving
    then: Literal["stay", "leave"] = "stay"  # stay: go on to the next goal, if there is one
    weight: float = 1.0  # for the weighted goal order


@dataclass(frozen=True, kw_only=True, eq=False)
class Character:
    """What the simulation needs to know of a body's clips, at the size that it is baked."""

    name: str = ""
    share: float = 1.0  # of its population, relative to the other characters
    walk_speed: float = 1.35  # of the clip played as it is
    walk_stride: float = 1.45  # covered by one cycle: a left and a right step
    run_speed: float = 3.2  # 0 without a run clip
    run_stride: float = 2.3


@dataclass(frozen=True, kw_only=True, eq=False)
class Emitter:
    """Lets a population in over time, `burst` agents at once and `rate` a second on average."""

    rate: float = 1.0
    burst: int = 1
    start: float | None = None  # None: with the pre-roll


@dataclass(frozen=True, kw_only=True, eq=False)
class Population:
    """Agents start at `positions`, or `count` of them in `area`, or else anywhere on the ground."""

    name: str = ""
    key: int | None = None  # keeps ids and random draws when the list changes; None: its index
    count: int = 0
    area: Mesh | None = None
    positions: np.ndarray | None = None  # (agents, 3)
    emitter: Emitter | None = None
    speed: float = 1.34
    speed_spread: float = 0.2  # standard deviation
    radius: float = 0.2
    headroom: float = 1.8
    max_slope: float = radians(45)
    max_step: float = 0.3
    force_response: float = 1.0  # 0 ignores forces
    goals: Sequence[Goal] = ()
    goal_order: Literal["in_order", "loop", "nearest", "weighted"] = "in_order"
    characters: Sequence[Character] = ()  # with none, one default Character


@dataclass(frozen=True, kw_only=True, eq=False)
class Scenario:
    seed: int = 0
    duration: float = 10.0
    fps: float = 24.0  # samples a second in the recording; it does not change what happens
    pre_roll: float = 0.0  # simulated before time 0, and not recorded
    cell_size: float = 0.0  # of the walkable surface; 0 picks it from each population's radius
    ground: Sequence[Mesh] = ()
    obstacles: Sequence[Mesh] = ()
    movers: Sequence[Mover] = ()
    forces: Sequence[Force] = ()
    populations: Sequence[Population] = ()
