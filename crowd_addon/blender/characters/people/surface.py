"""Assembles a built-in person's surface: the figure, its clothes, face, hair, fingers and shoes."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ....core.rigging.skin import Skin
from ..mannequin.anatomy import skin_of_surface
from ..mannequin.figure import cross_axes, model_figure
from ..mannequin.head import add_face
from ..mannequin.mesh_builder import BodyPart, MeshBuilder
from ..mannequin.shoes import add_shoe
from ..mannequin.skeleton import BONES, SIDES
from .garments import add_garments
from .hair import add_hair
from .person import person_of
from .sections import arm_of, leg_of, trunk_of

# From the first finger to the last: m ahead of the hand's middle, m of length, degrees of curl.
FINGERS = ((0.028, 0.08, 20), (0.0095, 0.088, 25), (-0.009, 0.082, 30), (-0.026, 0.066, 34))
GRIP = 52  # degrees at each joint of a hand that holds something
KNUCKLES = 0.5  # of the hand's length
CHILDS_HEAD, HEAD_MIDDLE = 1.27, np.array([0.0, 0.0, 1.6])


@lru_cache(maxsize=256)
def surface_of(number: int, fists: str, /) -> MeshBuilder:
    """Model the person with a number. `fists` has the sides, L and R, whose hands are closed."""
    person = person_of(number)
    surface = model_figure(trunk_of(person), leg_of(person), arm_of(person))
    body: Any = BVHTree.FromPolygons(surface.positions.tolist(), surface.faces)
    add_garments(surface, person, body)
    add_hair(surface, person, body)
    add_face(surface, body)
    for side in SIDES:
        _add_fingers(surface, side, side in fists)
        add_shoe(surface, side)
    if person.who.age == "child":
        rows, head = np.array(surface.vertices), surface.weights[:, [list(BONES).index("head")]]
        rows[:, :3] += (rows[:, :3] - HEAD_MIDDLE) * (CHILDS_HEAD - 1) * head
        surface.vertices = list(rows)
    return surface


@lru_cache(maxsize=256)
def skin_of_person(number: int, fists: str, /) -> Skin:
    """Return the skin of the surface that `surface_of` models."""
    return skin_of_surface(surface_of(number, fists))


def _add_fingers(surface: MeshBuilder, side: str, grips: bool) -> None:
    hand = BONES[f"hand.{side}"]
    along, turn = hand.axes[:, 1], np.arange(6)[:, None] * np.pi / 3
    outward, forward = cross_axes(along, side)
    for ahead, length, curl in FINGERS:
        middle = hand.head + KNUCKLES * hand.length * along + ahead * forward + 0.003 * outward
        bend, loops = np.radians(GRIP if grips else curl), []
        for joint, (share, radius) in enumerate(
            ((0.5, 0.0105), (0.3, 0.0098), (0.24, 0.0088), (0, 0.0068))
        ):
            facing = min(joint, 2.5) * bend
            over = np.cos(facing) * outward + np.sin(facing) * along
            points = middle + radius * (np.cos(turn) * forward + np.sin(turn) * over)
            loops.append(surface.add_points(points, {f"hand.{side}": 1}))
            way = np.cos((joint + 0.5) * bend) * along - np.sin((joint + 0.5) * bend) * outward
            middle = middle + share * length * (way + 1.2 * ahead * forward)
        for one, other in pairwise(loops):
            surface.bridge(one, other, BodyPart.SKIN)
        surface.cap(loops[-1], BodyPart.SKIN)
