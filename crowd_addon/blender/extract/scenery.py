"""Separates real ground and obstacles from markers that merely sit in their collections."""

import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from ...core.scenario.geometry import Mesh
from ...core.scenario.population import Population
from ..access.arrays import tree_of
from .geometry import ObjectShape
from .inputs import Inputs, is_unseen

_FLAT = 0.01  # meters of height, below which a mesh is a sheet
_PROBES = 64


def real_ground(inputs: Inputs, shapes: dict[Object, ObjectShape]) -> set[Object]:
    """Return the ground objects without the spawn areas and goals that only mark a place.

    One may be real ground too, such as a sidewalk or an upper floor.
    """
    suspects = inputs.ground & (inputs.spawn_areas | inputs.targets)
    certain = [shapes[member].triangles for member in inputs.ground - suspects]
    markers = set()
    if suspects and sum(map(len, certain)):
        triangles = np.concatenate(certain)
        origin = triangles[0, 0]  # the tree is float32, which is coarse far from the world's origin
        floor = tree_of(triangles - origin)
        markers = {member for member in suspects if _hovers(member, shapes[member], floor, origin)}
    return inputs.ground - markers


def solid_obstacles(inputs: Inputs, shapes: dict[Object, ObjectShape]) -> set[Object]:
    """Return the obstacles without spawn areas, and without goals that are flat or hidden.

    A goal may be a real obstacle too, such as a fountain.
    """
    markers = {goal for goal in inputs.targets if is_unseen(goal) or _is_flat(shapes[goal])}
    return inputs.obstacles - inputs.spawn_areas - markers


def _hovers(member: Object, shape: ObjectShape, floor: BVHTree, origin: np.ndarray) -> bool:
    """Tell whether an object is hidden or a floating sheet, with ground closely under all of it."""
    if not (is_unseen(member) or _is_flat(shape)):
        return False
    least = -_FLAT if is_unseen(member) else Population.max_step
    centers = shape.triangles.mean(axis=1) - origin
    for x, y, z in centers[:: len(centers) // _PROBES + 1]:
        distance = floor.ray_cast((x, y, z + _FLAT), (0, 0, -1), Population.headroom)[3]
        if distance is None or distance - _FLAT < least:
            return False
    return True


def _is_flat(shape: ObjectShape) -> bool:
    return len(shape.triangles) == 0 or bool(np.ptp(shape.triangles[..., 2]) < _FLAT)


def meshes_of(members: set[Object], shapes: dict[Object, ObjectShape]) -> list[Mesh]:
    """Return the meshes of those objects that have faces.

    They are ordered by content, so that names and the order of linking change nothing.
    """
    meshes = [
        Mesh(name=member.name, triangles=shapes[member].triangles, cost=shapes[member].cost)
        for member in members
    ]
    solid = [mesh for mesh in meshes if len(mesh.triangles)]
    return sorted(solid, key=lambda mesh: mesh.triangles.tobytes())


def kept_off_of(members: set[Object], shapes: dict[Object, ObjectShape]) -> list[Mesh]:
    """Return the parts of these objects that people keep off, ordered by content."""
    meshes = [Mesh(name=member.name, triangles=shapes[member].kept_off) for member in members]
    return sorted((x for x in meshes if len(x.triangles)), key=lambda x: x.triangles.tobytes())
