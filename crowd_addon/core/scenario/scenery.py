"""Defines what is in the set besides meshes: moving obstacles, forces and smart objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, radians
from typing import Literal

import numpy as np

from .geometry import Point, Track
from .motion_planning import Passage
from .setting import ANGLE, HEADINGS, LONGEST, NEVER, setting


@dataclass(frozen=True, kw_only=True, eq=False)
class Mover:
    """Describes a moving obstacle: an upright box, which rests before the first time and after the
    last.
    """

    name: str = ""
    times: np.ndarray  # (samples,) rising
    centers: np.ndarray  # (samples, 3)
    sizes: np.ndarray  # (samples, 3) along its own axes; all zero while it is absent
    headings: np.ndarray  # (samples,) of its own X axis, from +X
    passage: Passage = "auto"  # as a mesh's
    solid: bool = True  # False: a zone that is kept out of, but hides nothing and hits nothing


@dataclass(frozen=True, kw_only=True, eq=False)
class Force:
    """Describes a force field, which is added to where agents want to go.

    Arrays have one row per time.
    """

    name: str = ""
    kind: Literal["wind", "vortex", "radial"]
    times: np.ndarray  # (samples,) rising
    positions: np.ndarray  # (samples, 3)
    directions: np.ndarray  # (samples, 3) where wind blows; the axis of a vortex
    strengths: np.ndarray  # (samples,) m/s; a positive radial force repels
    # Strength is divided by (1 + metres past min_distance) to this power.
    falloff: float = setting(0.0, limits=(0, 10))
    min_distance: float = setting(0.0, limits=(0, inf))
    max_distance: float = setting(inf, limits=(0, inf))


# fmt: off
@dataclass(frozen=True, kw_only=True, eq=False)
class SmartObject:
    """Describes an upright box that means something to agents. Set one of position and track.

    Of the kinds, "use" is used from the front, "seat" is sat on, and "gate" is a wall that its
    users pass. A "sight" draws the curious, a "threat" frightens, and a "landmark" is only there.
    A "lift" is a cabin that goes to and from another floor, and is entered from the front at both.
    Passers-by stop to look into a "window", to lean on a "rail", to wait with their backs to a
    "stop", and to take the seats that face a "table".
    """

    name: str = ""
    kind: Literal[
        "use", "gate", "seat", "sight", "threat", "landmark", "lift",
        "table", "window", "rail", "stop",
    ] = "use"
    position: Point | None = None  # the middle of its base
    track: Track | None = None  # the same, for a sight, a threat or a landmark that moves
    # The way that its front faces.
    heading: float = setting(radians(-90), unit=ANGLE, limits=HEADINGS)
    size: Point = (0.6, 0.6, 1.2)  # across its front, from front to back, and up
    needs: Sequence[str] = setting(
        (), label="Needs",
        help="Facts that its user must have, with commas between: ticket, not luggage",
    )
    gives: Sequence[str] = setting((), label="Gives", help="Facts that its user gets: ticket")
    takes: Sequence[str] = setting((), label="Takes", help="Facts that its user loses: coin")
    capacity: int = setting(
        0, label="Capacity", limits=(0, 10_000), slider=(0, 20),
        help="Users at once, side by side; the rest queue. 0 is as many as fit",
    )
    # None: what is usual for its kind.
    duration: float | None = setting(
        None, label="Duration", unit="s", limits=(0, NEVER), slider=(0, 60),
        help="Of one use, on average",
    )
    clip: str = setting(
        "", label="Clip",
        help="That its user plays: a built-in clip or an action. A machine has its own",
    )
    satisfies: str = ""  # "hunger" or "tiredness" sends agents here; a seat always rests them
    seat_height: float = setting(
        0.45, label="Height", unit="m", limits=(0, 10), slider=(0, 1),
        help="Of the seat above the floor",
    )
    one_way: bool = setting(False, label="One Way", help="Entered only from its front")
    # It opens or appears; 0: from the beginning of the pre-roll.
    start: float = setting(0.0, limits=(-LONGEST, NEVER))
    end: float = setting(inf, limits=(-LONGEST, inf))  # it closes or disappears
    loudness: float = setting(
        0.0, label="Heard", unit="m", limits=(0, 100_000), slider=(0, 200),
        help="The distance within which it is heard, also through walls. 0 is silent",
    )
    known: bool = setting(
        True, label="Known", help="Agents are told where it is. Otherwise they must see it first",
    )
    appeal: float = setting(
        0.35, label="Appeal", limits=(0, 1),
        help="The share of those who pass nearby that stop, if there is room for their company",
    )
    laid: bool = setting(
        True, label="Lay It", help="The bake puts a plate and a cup, or a book, before each seat",
    )
    rise: float = setting(
        0.0, label="Rise", unit="m", limits=(-1000, 1000), slider=(-20, 20),
        help="From the floor where the cabin stands to its other one",
    )
