"""World-space triangles of objects, as Blender evaluates them at one frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.data.errors import CrowdError
from ..access.arrays import corners_of, points_of, transformed
from ..access.stage import staged
from ..access.units import meters_per_unit
from .cost import Prices, priced


@dataclass(frozen=True, eq=False)
class Shape:
    origin: np.ndarray  # (3,) meters
    triangles: np.ndarray  # (triangles, 3, 3) meters; none for an empty, a light and the like
    cost: np.ndarray  # (triangles,)


def shapes_of(
    scene: Scene, objects: Iterable[Object], frame: int, prices: Prices | None = None
) -> dict[Object, Shape]:
    """Each object with its modifiers and instances, hidden or not."""
    scale = meters_per_unit(scene)
    with staged(scene, objects) as stage:
        depsgraph = stage.at(frame)
        parts: dict[Object, list[Any]] = {source: [] for source in stage.stand_ins}
        local: dict[int, np.ndarray] = {}  # a mesh that is instanced many times is read once
        for source, instance in stage.meshes(depsgraph):
            mesh = instance.object.data
            address = mesh.as_pointer()
            if address not in local:
                local[address] = points_of(mesh)[corners_of(mesh)]
            triangles = transformed(local[address], instance.matrix_world) * scale
            check_finite(source, triangles)
            if prices and source in prices.ground:
                parts[source].append(priced(triangles, instance.object, prices))
            else:
                parts[source].append((triangles, np.ones(len(triangles))))
        shapes = {}
        for source, stand_in in stage.stand_ins.items():
            origin = np.array(stand_in.evaluated_get(depsgraph).matrix_world.translation, float)
            check_finite(source, origin)
            # Instances come in an order that can depend on names.
            ordered = sorted(parts[source], key=lambda part: part[0].tobytes())
            shapes[source] = Shape(
                origin * scale,
                np.concatenate([np.empty((0, 3, 3)), *(part[0] for part in ordered)]),
                np.concatenate([np.empty(0), *(part[1] for part in ordered)]),
            )
    return shapes


def check_finite(source: Object, values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise CrowdError(
            f"'{source.name}' has coordinates that are not numbers. "
            "Check its transform, vertices and modifiers"
        )
