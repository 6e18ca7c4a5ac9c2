"""What it costs to walk on each triangle of the ground: its material's price times its paint's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Material, Object

from ...core.data.errors import CrowdError
from .arrays import column, corners_of

PAINT = "crowd_cost"  # the name of the vertex group or attribute
_FINEST = 0.5  # meters; paint is not followed into smaller triangles
_EVEN = 0.1  # of weight, across a triangle that can take one cost
_MOST_TRIANGLES = 300_000
_SCALARS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


@dataclass(frozen=True)
class Prices:
    ground: set[Object]
    materials: dict[Material, float]
    painted: float


def prices_of(crowd: Any, ground: set[Object]) -> Prices:
    materials = {row.material: row.cost for row in crowd.material_costs if row.material}
    return Prices(ground, materials, crowd.painted_cost)


def priced(triangles: np.ndarray, member: Any, prices: Prices) -> tuple[np.ndarray, np.ndarray]:
    """The triangles of an evaluated mesh object, split where its paint varies, and their costs."""
    cost = np.ones(len(triangles))
    if prices.materials and member.material_slots:
        slots = column(member.data.loop_triangles, "material_index", np.int32)
        cost = np.take(_slot_costs(member, prices), slots, mode="clip")
    weights = _paint(member)
    if weights is not None:
        triangles, weight, parents = _refined(triangles, np.nan_to_num(weights).clip(0, 1))
        cost = cost[parents] * (1 + weight * (prices.painted - 1))
    return triangles, cost.clip(0.01, 100)


def cost_facts(member: Any, prices: Prices) -> Iterator[Any]:
    """All that `priced` depends on, from the stored data of a ground object."""
    if member.type == "MESH":
        if any(cost != 1 for cost in _slot_costs(member, prices)):
            yield _slot_costs(member, prices)
            yield column(member.data.polygons, "material_index", np.int32)
        values = None if member.data.is_editmode else _painted_values(member)
        if values is not None:
            yield from (prices.painted, *values)
    else:
        yield [cost for cost in _slot_costs(member, prices) if cost != 1]
    for child in member.instance_collection.all_objects if member.instance_collection else ():
        yield from cost_facts(child, prices)


def _slot_costs(member: Any, prices: Prices) -> list[float]:
    materials = [slot.material and slot.material.original for slot in member.material_slots]
    return [prices.materials.get(material, 1.0) for material in materials]


def _painted_values(member: Any) -> tuple[str, np.ndarray] | None:
    """The domain and its values. The domain is empty for an attribute that cannot be paint."""
    mesh, group = member.data, member.vertex_groups.get(PAINT)
    attribute = mesh.attributes.get(PAINT)
    if attribute is not None:
        if attribute.data_type in {"FLOAT_COLOR", "BYTE_COLOR"}:
            colors = column(attribute.data, "color", np.float32, 4)
            return attribute.domain, colors[:, :3].max(axis=1, initial=0)
        if attribute.data_type in _SCALARS:
            return attribute.domain, column(attribute.data, "value", _SCALARS[attribute.data_type])
        return "", np.empty(0)
    if group is None:
        return None
    weights, index = np.zeros(len(mesh.vertices)), group.index
    for number, vertex in enumerate(mesh.vertices):
        for entry in vertex.groups:
            if entry.group == index:
                weights[number] = entry.weight
    return "POINT", weights


def _paint(member: Any) -> np.ndarray | None:
    """(triangles, 3) the weight at each corner."""
    painted = _painted_values(member)
    if painted is None:
        return None
    domain, values, triangles = painted[0], painted[1].astype(float), member.data.loop_triangles
    if domain == "POINT":
        return values[corners_of(member.data)]
    if domain == "CORNER":
        return values[column(triangles, "loops", np.int32, 3)]
    if domain == "FACE":
        return values[column(triangles, "polygon_index", np.int32)][:, None].repeat(3, axis=1)
    raise CrowdError(
        f"Attribute '{PAINT}' of '{member.name}' cannot be read as paint. "
        "Make it a number or a color, on vertices, faces or face corners"
    )


def _refined(triangles: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Halve triangles across which the paint fades, as each can have only one cost.

    Gives the triangles, the weight of each, and the index of the one that it was part of.
    """
    corners, parents = np.dstack([triangles, weights]), np.arange(len(triangles))
    done: list[tuple[np.ndarray, np.ndarray]] = []
    room = _MOST_TRIANGLES
    while True:
        sides = np.linalg.norm((np.roll(corners, -1, axis=1) - corners)[..., :3], axis=2)
        coarse = (np.ptp(corners[..., 3], axis=1) > _EVEN) & (sides.max(axis=1) > _FINEST)
        room -= int(coarse.sum())
        if room < 0 or not coarse.any():
            break
        done.append((corners[~coarse], parents[~coarse]))
        order = (sides[coarse].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[coarse], order[..., None], axis=1).swapaxes(0, 1)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
        parents = np.tile(parents[coarse], 2)
    corners, parents = map(np.concatenate, zip(*done, (corners, parents), strict=True))
    return corners[..., :3], corners[..., 3].mean(axis=1), parents
