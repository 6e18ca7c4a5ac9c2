"""Lays tables: a plate and a cup before those who eat, and an open book before those who read."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from bpy.types import Mesh

from .... import api
from ....core.scenario.tables import covers_of
from ..prop_meshes import Finish, PropMesh, Workshop
from .parts import Parts

CHINA = Finish("China", (0.82, 0.81, 0.78), 0.2)
FOOD = Finish("Food", (0.5, 0.24, 0.06), 0.8)
PAPER = Finish("Paper", (0.78, 0.75, 0.66), 0.9)
BINDING = Finish("Binding", (0.12, 0.03, 0.03), 0.7)
UP = 0, 0, 1


def write_tableware(parts: Parts, objects: Sequence[api.SmartObject]) -> None:
    """Put what each cover calls for on its table. X points away from the seat."""
    workshop = Workshop(parts.draft, "Table")

    @cache
    def mesh_of(clip: str) -> Mesh:
        name = "Crowd Meal" if clip == "eat" else "Crowd Book"
        return workshop.mesh_of(_meal() if clip == "eat" else _book(), name, name)

    for (seat, place), cover in covers_of(objects).items():
        if cover.table.laid and cover.clip in ("eat", "read"):
            laid = parts.add(f"{seat[:45]} Cover {place + 1}", mesh_of(cover.clip))
            laid.location, laid.scale = cover.point / parts.unit, np.full(3, 1 / parts.unit)
            laid.rotation_euler.z = cover.heading


def _meal() -> PropMesh:
    shape = PropMesh()
    shape.turned(CHINA, (0, 0, 0), UP, [(0, 0.06), (0.016, 0.11), (0.018, 0.108), (0.008, 0.06)])
    shape.turned(FOOD, (0, 0, 0.008), UP, [(0, 0.055), (0.018, 0.048), (0.028, 0.02)])
    shape.turned(
        CHINA, (0.09, -0.15, 0), UP, [(0, 0.025), (0.07, 0.04), (0.07, 0.036), (0.05, 0.03)]
    )
    return shape


def _book() -> PropMesh:
    shape = PropMesh()
    shape.hull(BINDING, [(x, 0.155, 0, 0.004) for x in (-0.11, 0.11)])
    for side in (-1, 1):
        page = [(0.002, 0.004), (0.148, 0.004), (0.14, 0.014), (0.04, 0.022), (0.002, 0.01)]
        shape.loft(PAPER, [[(x, side * y, z) for y, z in page[::side]] for x in (-0.105, 0.105)])
    return shape
