"""Reads a model's triangles, with the object and the material of each."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Material, Object, Scene

from ...access.arrays import column, corners_of, points_of, transformed
from ...access.scratch_scene import in_scratch_scene
from ...access.units import keyed_range, meters_per_unit
from ...extract.geometry import check_finite
from ...extract.surfaces import materials_of
from ...extract.upright_boxes import axes_along

_DETAILED = 2000  # triangles that are read of a small thing, such as a tree or a car: the largest
_SMALL = 12.0  # across
_MOST_INSTANCED = 200_000  # triangles that are read of one object's instances

Part = tuple[Object, Material | None]


@dataclass(frozen=True, eq=False)
class Model:
    """Holds a model's triangles. A part is what one object has of one material."""

    triangles: np.ndarray  # (triangles, 3, 3) turned back by `heading`, and from `origin`
    part: np.ndarray  # (triangles,)
    parts: list[Part]
    origin: np.ndarray  # (3,)
    heading: float  # of most of its edges

    @cached_property
    def axes(self) -> np.ndarray:
        """Return (3, 3) the model's axes in the world, as rows."""
        return axes_along(self.heading)

    @cached_property
    def rows(self) -> dict[Object, np.ndarray]:
        """Return the indices of each object's triangles."""
        order = np.argsort(self.part, kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(self.part, minlength=len(self.parts))))
        found: dict[Object, list[np.ndarray]] = {}
        for (member, _), own in zip(self.parts, groups, strict=False):
            found.setdefault(member, []).append(own)
        return {member: np.concatenate(own) for member, own in found.items()}

    def rows_of(self, members: list[Object]) -> np.ndarray:
        own = [self.rows[member] for member in members if member in self.rows]
        return np.concatenate([np.empty(0, int), *own])

    def to_world(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(points @ self.axes + self.origin)

    def from_world(self, points: np.ndarray) -> np.ndarray:
        return np.asarray((points - self.origin) @ self.axes.T)


def areas_of(triangles: np.ndarray) -> np.ndarray:
    sides = triangles[:, 1:] - triangles[:, :1]
    return np.asarray(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2)


def read_model(scene: Scene, members: set[Object]) -> Model | None:
    """Read some objects as they are at the first frame. Return None if none has faces."""
    unit, counts = meters_per_unit(scene), Counter[Object]()
    meshes: dict[tuple[int, bool], tuple[np.ndarray, np.ndarray]] = {}
    found: dict[Part, list[np.ndarray]] = {}
    with in_scratch_scene(scene, members, checks_drivers=False) as stage:
        for source, instance in stage.meshes(stage.at(keyed_range(scene)[0])):
            mesh, matrix = instance.object.data, instance.matrix_world
            if not len(mesh.polygons) or counts[source] > _MOST_INSTANCED:
                continue
            box = transformed(np.array(instance.object.bound_box), matrix) * unit
            key = mesh.as_pointer(), bool(np.ptp(box[:, :2], axis=0).max() < _SMALL)
            if key not in meshes:
                meshes[key] = _triangles_of(mesh, key[1])
            local, slots = meshes[key]
            # A mirrored object's faces are wound the other way.
            triangles = transformed(local[:, :: -1 if matrix.is_negative else 1], matrix) * unit
            check_finite(source, triangles)
            counts[source] += len(triangles)
            materials = materials_of(instance.object)
            for slot in np.unique(slots).tolist():
                material = materials[min(slot, len(materials) - 1)]
                found.setdefault((source, material), []).append(triangles[slots == slot])
    if not found:
        return None
    joined = {part: np.concatenate(own) for part, own in found.items()}
    # Where floors coincide the smallest counts, as on the navmesh.
    parts = sorted(joined, key=lambda x: (-areas_of(joined[x]).sum(), joined[x].tobytes()))
    triangles = np.concatenate([joined[part] for part in parts])
    numbers = np.repeat(np.arange(len(parts)), [len(joined[part]) for part in parts])
    origin, heading = np.median(triangles[:, 0], axis=0), _heading_of(triangles)
    return Model((triangles - origin) @ axes_along(heading).T, numbers, parts, origin, heading)


def _triangles_of(mesh: Any, is_small: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return a mesh's triangles in its own space, and their material slots."""
    triangles = points_of(mesh)[corners_of(mesh)]
    slots = column(mesh.loop_triangles, "material_index", np.int32)
    kept = np.argsort(-areas_of(triangles), kind="stable")[:_DETAILED] if is_small else slice(None)
    return triangles[kept], slots[kept]


def _heading_of(triangles: np.ndarray) -> float:
    """Return the direction, within 45 degrees of X, along or across which most edges run."""
    sides = (triangles - np.roll(triangles, 1, axis=1))[..., :2].reshape(-1, 2)
    angles, lengths = 4 * np.arctan2(sides[:, 1], sides[:, 0]), np.linalg.norm(sides, axis=1)
    bins = np.round(np.degrees(angles) / 4).astype(int) % 90
    own = bins == np.bincount(bins, lengths).argmax()
    return float(np.angle((lengths[own] * np.exp(1j * angles[own])).sum()) / 4)
