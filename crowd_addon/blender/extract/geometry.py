"""World-space triangles of objects, as Blender evaluates them at one frame."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...core.data.errors import CrowdError


@dataclass(frozen=True, eq=False)
class Shape:
    origin: np.ndarray  # (3,) meters
    triangles: np.ndarray  # (triangles, 3, 3) meters; none for an empty, a light and the like


def meters_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def shapes_of(scene: Scene, objects: Iterable[Object], frame: int) -> dict[Object, Shape]:
    """Each object with its modifiers and instances, hidden or not."""
    scale = meters_per_unit(scene)
    shapes = {}
    with _staged(scene, set(objects), frame) as (depsgraph, stand_ins):
        parts = _parts_by_owner(depsgraph, set(stand_ins.values()))
        for source, stand_in in stand_ins.items():
            origin = np.array(stand_in.evaluated_get(depsgraph).matrix_world.translation, float)
            # Instances come in an order that can depend on names.
            ordered = sorted(parts[stand_in], key=np.ndarray.tobytes)
            triangles = np.concatenate([np.empty((0, 3, 3)), *ordered])
            if not (np.isfinite(triangles).all() and np.isfinite(origin).all()):
                raise CrowdError(
                    f"'{source.name}' has coordinates that are not numbers. "
                    "Check its transform, vertices and modifiers"
                )
            shapes[source] = Shape(origin * scale, triangles * scale)
    return shapes


@contextmanager
def _staged(
    scene: Scene, objects: set[Object], frame: int
) -> Iterator[tuple[Depsgraph, dict[Object, Object]]]:
    """Evaluate in a scene of their own: the user's frame stays, and no baked rig is posed."""
    stage = bpy.data.scenes.new("Crowd Stage")
    copies = []
    try:
        for setting in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
            setattr(stage.render, setting, getattr(scene.render, setting))
        stand_ins = {}
        for source in objects:
            stand_ins[source] = source
            if source.hide_viewport:  # Blender evaluates no object that is disabled in viewports
                copies.append(source.copy())
                copies[-1].hide_viewport = False
                stand_ins[source] = copies[-1]
        instanced = {
            child
            for source in objects
            if source.instance_type in {"VERTS", "FACES"}
            for child in source.children
        }
        for member in {*stand_ins.values(), *instanced}:
            stage.collection.objects.link(member)
        # Unlike `view_layer.update`, this does not write animated values back to the objects.
        stage.frame_set(frame)
        depsgraph = stage.view_layers[0].depsgraph
        assert depsgraph is not None
        yield depsgraph, stand_ins
    finally:
        bpy.data.batch_remove([stage, *copies])


def _parts_by_owner(depsgraph: Any, owners: set[Object]) -> dict[Object, list[np.ndarray]]:
    parts: dict[Object, list[np.ndarray]] = {owner: [] for owner in owners}
    local: dict[int, np.ndarray] = {}  # a mesh that is instanced many times is read once
    for instance in depsgraph.object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        # The faces of a curve or a text come as a mesh instance of it.
        if owner not in parts or instance.object.type != "MESH":
            continue
        mesh = instance.object.data
        address = mesh.as_pointer()
        if address not in local:
            local[address] = _triangles(mesh)
        matrix = np.array(instance.matrix_world, float)
        parts[owner].append(local[address] @ matrix[:3, :3].T + matrix[:3, 3])
    return parts


def _triangles(mesh: Any) -> np.ndarray:
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", points)
    corners = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    return points.reshape(-1, 3).astype(float)[corners.reshape(-1, 3)]
