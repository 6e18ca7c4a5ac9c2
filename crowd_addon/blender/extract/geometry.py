"""Reads the world-space triangles of objects, as Blender evaluates them at one frame."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import CrowdError
from ..access.arrays import points_of, transformed
from ..access.scratch_scene import ScratchScene, as_evaluated, in_scratch_scene
from ..access.units import meters_per_unit
from .cost import Prices, priced
from .instanced import prototypes_of
from .reach import Reach
from .surfaces import kept_off


@dataclass(frozen=True, eq=False)
class ObjectShape:
    """Holds an object's origin and triangles in meters, with their walking costs."""

    origin: np.ndarray  # (3,) meters
    triangles: np.ndarray  # (triangles, 3, 3) meters; none for an empty, a light and the like
    cost: np.ndarray  # (triangles,)
    is_partial: bool = False  # what is out of reach was left out
    kept_off: np.ndarray = field(default_factory=lambda: np.empty((0, 3, 3)))  # of its triangles


class Trimming(NamedTuple):
    """Names the objects whose instances, if very many, are read only within agents' reach."""

    objects: set[Object]
    reach: Callable[[dict[Object, ObjectShape]], Reach]  # from the shapes of all the others


def shapes_of(
    scene: Scene,
    objects: Iterable[Object],
    frame: int,
    prices: Prices | None = None,
    trimming: Trimming | None = None,
) -> dict[Object, ObjectShape]:
    """Read each object with its modifiers and instances, hidden or not."""
    scale, trimmed = meters_per_unit(scene), trimming.objects if trimming else set()
    with as_evaluated(scene, objects) as stage:
        depsgraph = stage.at(frame)
        whole = [source for source in stage.stand_ins if source not in trimmed]
        shapes = _read(stage, depsgraph, whole, scale, prices, None)
        if trimming:
            reach = partial(trimming.reach, shapes)
            shapes |= _read(stage, depsgraph, trimmed, scale, None, reach)
    return shapes


def _read(
    stage: ScratchScene,
    depsgraph: Depsgraph,
    sources: Iterable[Object],
    scale: float,
    prices: Prices | None,
    reach: Callable[[], Reach] | None,
) -> dict[Object, ObjectShape]:
    """Read the shapes of some objects of an evaluated scratch scene."""
    parts: dict[Object, list[Any]] = {source: [] for source in sources}
    barred: dict[Object, list[np.ndarray]] = defaultdict(list)

    def instances() -> Iterator[tuple[Object, Any]]:
        return (pair for pair in stage.meshes(depsgraph) if pair[0] in parts)

    prototypes = prototypes_of(instances(), scale, reach)
    selections = {address: each.selections() for address, each in prototypes.items()}
    cut = {x for each in prototypes.values() if each.pieces is not None for x in each.sources}
    for source, instance in instances():
        local = next(selections[instance.object.data.as_pointer()])
        triangles = transformed(local, instance.matrix_world) * scale
        check_finite(source, triangles)
        if prices and source in prices.ground:
            parts[source].append(priced(triangles, instance.object, prices))
            if prices.uses:
                barred[source].append(triangles[kept_off(prices.uses, source, instance.object)])
        else:
            parts[source].append((triangles, np.ones(len(triangles))))
    shapes = {}
    for source, own in parts.items():
        matrix = stage.stand_ins[source].evaluated_get(depsgraph).matrix_world
        origin = np.array(matrix.translation, float)
        check_finite(source, origin)
        own.sort(key=lambda part: part[0].tobytes())  # the order of instances can depend on names
        shapes[source] = ObjectShape(
            origin * scale,
            np.concatenate([np.empty((0, 3, 3)), *(part[0] for part in own)]),
            np.concatenate([np.empty(0), *(part[1] for part in own)]),
            source in cut,
            np.concatenate([np.empty((0, 3, 3)), *sorted(barred[source], key=np.ndarray.tobytes)]),
        )
    return shapes


def bounds_of(scene: Scene, objects: Iterable[Object], frame: int) -> dict[Object, np.ndarray]:
    """Give (2, 3) the low and the high corner of each object that has faces, in meters.

    This is for laying things out, so an instance counts as its box, and drivers are not checked.
    """
    ends: dict[Object, list[np.ndarray]] = defaultdict(list)
    with in_scratch_scene(scene, objects, checks_drivers=False) as stage:
        for source, instance in stage.meshes(stage.at(frame)):
            if len((mesh := instance.object.data).polygons):
                is_plain = not instance.is_instance
                local = points_of(mesh) if is_plain else np.array(instance.object.bound_box)
                points = transformed(local, instance.matrix_world) * meters_per_unit(scene)
                check_finite(source, points)
                ends[source] += [points.min(axis=0), points.max(axis=0)]
    return {source: np.array([np.min(x, axis=0), np.max(x, axis=0)]) for source, x in ends.items()}


def check_finite(source: Object, values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise CrowdError(
            f"'{source.name}' has coordinates that are not numbers. "
            "Check its transform, vertices and modifiers"
        )
