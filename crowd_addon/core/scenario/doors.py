"""Defines doors, which open for whoever comes."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .geometry import Point
from .setting import ANGLE, HEADINGS, setting

# fmt: off

@dataclass(frozen=True, kw_only=True, eq=False)
class Door:
    """Describes one leaf of a door. It is no obstacle, except where a hinged one stands open."""

    name: str = ""
    position: Point = (0.0, 0.0, 0.0)  # the middle of its lower edge
    heading: float = setting(0.0, unit=ANGLE, limits=HEADINGS)  # that it swings to, or slides on
    size: Point = (0.9, 0.04, 2.1)  # wide, thick and high
    opening: Literal["slide", "swing"] = setting(
        "slide", label="Opens", help="How it opens",
        choices={
            "slide": ("Sliding", "It slides along its wall, with the leaves beside it"),
            "swing": ("Hinged", "It swings about one edge"),
        },
    )
    side: Literal["auto", "left", "right"] = setting(
        "auto", label="Side", help="That it slides to, or has its hinge on, seen from its front",
        choices={
            "auto": ("Automatic", "Away from the middle of the leaves that stand side by side"),
            "left": "The left of one who faces its front",
            "right": "The right of one who faces its front",
        },
    )
# fmt: on


def axes_of(door: Door) -> np.ndarray:
    """Return (3, 3) a door's axes as rows: to the right of one who faces it, its front, and up."""
    cos, sin = math.cos(door.heading), math.sin(door.heading)
    return np.array([[-sin, cos, 0], [cos, sin, 0], [0, 0, 1]])
