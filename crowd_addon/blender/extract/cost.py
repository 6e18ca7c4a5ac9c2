"""Reads the cost of walking on each ground triangle, from its material and its paint."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ..access.arrays import column
from ..properties.settings import CrowdSettings
from .paint import paint_of, painted_values, refined
from .surfaces import Uses, uses_of

PAINT = "crowd_cost"  # the name of the vertex group or attribute


@dataclass(frozen=True)
class Prices:
    """Holds the ground objects, and the walking costs of materials and paint."""

    ground: set[Object]
    materials: dict[Material, float]
    painted: float
    uses: Uses


def prices_of(crowd: CrowdSettings, ground: set[Object]) -> Prices:
    materials = {row.material: row.cost for row in crowd.material_costs if row.material}
    return Prices(ground, materials, crowd.painted_cost, uses_of(crowd))


def priced(triangles: np.ndarray, member: Any, prices: Prices) -> tuple[np.ndarray, np.ndarray]:
    """Return an evaluated mesh's triangles, split where its paint varies, and their costs."""
    cost = np.ones(len(triangles))
    if prices.materials and member.material_slots:
        slots = column(member.data.loop_triangles, "material_index", np.int32)
        cost = np.take(_slot_costs(member, prices), slots, mode="clip")
    weights = paint_of(member, PAINT)
    if weights is not None:
        triangles, weight, parents = refined(triangles, np.nan_to_num(weights).clip(0, 1))
        cost = cost[parents] * (1 + weight * (prices.painted - 1))
    return triangles, cost.clip(0.01, 100)


def cost_facts(member: Any, prices: Prices) -> Iterator[Any]:
    """Yield the stored data that a ground object's walking costs depend on, for hashing."""
    if member.type == "MESH":
        if any(cost != 1 for cost in _slot_costs(member, prices)):
            yield _slot_costs(member, prices)
            yield column(member.data.polygons, "material_index", np.int32)
        values = None if member.data.is_editmode else painted_values(member, PAINT)
        if values is not None:
            yield from (prices.painted, *values)
    else:
        yield [cost for cost in _slot_costs(member, prices) if cost != 1]
    for child in member.instance_collection.all_objects if member.instance_collection else ():
        yield from cost_facts(child, prices)


def _slot_costs(member: Object, prices: Prices) -> list[float]:
    materials = [slot.material and slot.material.original for slot in member.material_slots]
    return [prices.materials.get(each, 1.0) if each else 1.0 for each in materials]
