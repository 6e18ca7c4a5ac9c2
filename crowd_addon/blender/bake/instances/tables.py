"""Meshes of loose points, which hold arrays for Geometry Nodes to read."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..draft import Draft

# By the kind of an array's numbers and of its rows: the attribute's type, field and numbers.
_TYPES: dict[tuple[str, tuple[int, ...]], tuple[str, str, Any]] = {
    ("b", ()): ("BOOLEAN", "value", bool),
    ("i", ()): ("INT", "value", np.int32),
    ("f", ()): ("FLOAT", "value", np.float32),
    ("f", (3,)): ("FLOAT_VECTOR", "vector", np.float32),
    ("f", (4,)): ("FLOAT_COLOR", "color", np.float32),
}


def new_table(draft: Draft, name: str, columns: dict[str, np.ndarray]) -> Object:
    """An object in no scene. One of the columns is "position"."""
    mesh = draft.add(bpy.data.meshes.new("Crowd Draft"), name)
    mesh.vertices.add(len(columns["position"]))
    if selection := mesh.attributes.get(".select_vert"):
        mesh.attributes.remove(selection)
    for column, values in columns.items():
        write_column(mesh, column, values)
    return draft.add(bpy.data.objects.new("Crowd Draft", mesh), name)


def write_column(mesh: Mesh, name: str, values: np.ndarray, domain: Any = "POINT") -> None:
    kind: Any
    kind, field, numbers = _TYPES[values.dtype.kind, values.shape[1:]]
    attribute: Any = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    attribute.data.foreach_set(field, np.ascontiguousarray(values, numbers).ravel())


def read_column(holder: Any, name: str) -> np.ndarray:
    """Of a mesh or a point cloud."""
    attribute = holder.attributes[name]
    shape, field, numbers = next(
        (shape, field, numbers)
        for (_, shape), (kind, field, numbers) in _TYPES.items()
        if kind == attribute.data_type
    )
    values = np.empty((len(attribute.data), *shape), numbers)
    attribute.data.foreach_get(field, values.ravel())
    return values


def add_nodes(obj: Object, tree: Any) -> None:
    modifier: Any = obj.modifiers.new("Crowd", "NODES")
    modifier.node_group = tree
