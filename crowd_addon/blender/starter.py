"""One-click set-up: a first crowd made from whatever the scene has, an exit, a force field."""

from math import pi
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ..core.data.errors import CrowdError
from .bake import is_baked
from .extract.geometry import meters_per_unit, shapes_of
from .extract.inputs import inputs_of
from .properties.settings import add_population, settings_of

_NEW_GROUND = np.array([26.0, 16.0])  # meters
_LARGEST_WALK = np.array([20.0, 10.0])  # meters along and across: about a default shot's worth
_SMALLEST_GROUND = 4.0  # meters across
_DENSITY = 0.8  # people a square meter in the spawn area, which leaves room for obstacles in it
_MARKERS = "Crowd Markers"
_EXIT = np.array([2.0, 2.0])  # meters
_FORCE_STRENGTH, _FORCE_REACH = 0.5, 6.0  # m/s and meters: felt by walkers, who still get through


def set_up(scene: Scene) -> None:
    """Add a population with a spawn area and a goal, and a ground if there is none."""
    crowd = settings_of(scene)
    if crowd.ground is None:
        _choose_set(scene)
    shapes = shapes_of(scene, inputs_of(scene).ground, scene.frame_start).values()
    points = np.concatenate([np.empty((0, 3)), *(s.triangles.reshape(-1, 3) for s in shapes)])
    if not len(points):
        raise CrowdError(
            f"The ground collection '{crowd.ground.name}' has no faces to walk on. "
            "Put a mesh in it, or empty the Ground field to get a new ground"
        )
    low, high = points.min(axis=0), points.max(axis=0)
    axes = [0, 1] if high[0] - low[0] >= high[1] - low[1] else [1, 0]
    length, width = np.minimum((high - low)[axes] * 0.8, _LARGEST_WALK)
    size = np.array([length / 4, width])[axes]
    center = np.array([*(low + high)[:2] / 2, high[2]])
    offset = np.eye(3)[axes[0]] * length * 3 / 8

    markers = _markers(scene)
    people = add_population(crowd)
    people.count = max(1, round(size.prod() * _DENSITY))
    people.spawn_area = _marker(_plane(scene, markers, "Spawn Area", center - offset, size))
    people.goals.add().target = _marker(_plane(scene, markers, "Goal", center + offset, size))


def add_exits(context: Any, people: Any) -> None:
    """The selected objects become exits. With none that could be one, a new marker does."""
    scene, inputs = context.scene, inputs_of(context.scene)
    taken = inputs.ground | inputs.spawn_areas | inputs.forces | {g.target for g in people.goals}
    exits = [
        member
        for member in context.selected_objects
        if member.type in {"MESH", "EMPTY", "CURVE"}
        and member not in taken
        and not is_baked(member)
    ]
    if not exits:
        center = np.array(scene.cursor.location) * meters_per_unit(scene)
        exits = [_marker(_plane(scene, _markers(scene), "Exit", center, _EXIT))]
        context.view_layer.update()
        for member in context.selected_objects:
            member.select_set(False)
        if exits[0].visible_get():
            exits[0].select_set(True)
            context.view_layer.objects.active = exits[0]
    for member in exits:
        goal = people.goals.add()
        goal.target, goal.then = member, "LEAVE"
    people.active_goal = len(people.goals) - 1
    # In order, nobody would get past the first of them.
    only_exits = len(people.goals) > 1 and all(goal.then == "LEAVE" for goal in people.goals)
    if only_exits and people.goal_order != "WEIGHTED":
        people.goal_order = "NEAREST"


def add_force(context: Any, kind: Any) -> None:
    scene, crowd = context.scene, settings_of(context.scene)
    if crowd.forces is None:
        crowd.forces = _new_collection(scene, "Crowd Forces")
    if not crowd.forces.is_editable or crowd.forces.override_library:
        raise CrowdError(
            f"Collection '{crowd.forces.name}' is linked from another file. "
            "Add the field there, or pick another collection as Forces"
        )
    unit, tilt = meters_per_unit(scene), pi / 2 if kind == "WIND" else 0.0
    bpy.ops.object.effector_add(
        type=kind, radius=1 / unit, location=scene.cursor.location, rotation=(0, tilt, 0)
    )
    member = context.view_layer.objects.active
    member.field.strength = _FORCE_STRENGTH
    member.field.use_max_distance, member.field.distance_max = kind != "WIND", _FORCE_REACH / unit
    homes = set(member.users_collection)
    if crowd.forces not in homes:
        crowd.forces.objects.link(member)
    for home in homes - {crowd.forces}:
        home.objects.unlink(member)


def rig_of(member: Object | None) -> Object | None:
    """The armature that the object is, is skinned to, or hangs from."""
    if member is None or member.type == "ARMATURE":
        return member
    return member.find_armature() or rig_of(member.parent)


def _markers(scene: Scene) -> Collection:
    for collection in scene.collection.children_recursive:
        if collection.name.startswith(_MARKERS) and not (
            collection.library or collection.override_library
        ):
            return collection
    return _new_collection(scene, _MARKERS)


def _choose_set(scene: Scene) -> None:
    """The ground is a collection of that name, or the widest low mesh, or else a new plane."""
    crowd = settings_of(scene)
    # Importers leave the shapes of bones in the scene, in a hidden collection.
    widgets = {bone.custom_shape for rig in scene.objects if rig.pose for bone in rig.pose.bones}
    props = [member for member in scene.objects if _is_prop(member) and member not in widgets]
    named = {child.name.lower(): child for child in scene.collection.children_recursive}
    if "ground" in named and named["ground"].all_objects:
        crowd.ground = named["ground"]
    else:
        floor = _widest_floor(scene, props)
        crowd.ground = _new_collection(scene, "Ground")
        if floor is None:
            _plane(scene, crowd.ground, "Ground", np.zeros(3), _NEW_GROUND)
        else:
            crowd.ground.objects.link(floor)
    if crowd.obstacles is None and "obstacles" in named:
        crowd.obstacles = named["obstacles"]
    elif crowd.obstacles is None:
        crowd.obstacles = _new_collection(scene, "Obstacles")
        for member in set(props) - set(crowd.ground.all_objects):
            crowd.obstacles.objects.link(member)


def _is_prop(member: Any) -> bool:
    solid = member.type == "MESH" or member.instance_type == "COLLECTION"
    return solid and not (member.hide_render or is_baked(member) or rig_of(member))


def _widest_floor(scene: Scene, props: list[Object]) -> Object | None:
    areas = {}
    for member, shape in shapes_of(scene, props, scene.frame_start).items():
        if len(shape.triangles):
            x, y, z = np.ptp(shape.triangles.reshape(-1, 3), axis=0)
            if min(x, y) >= max(_SMALLEST_GROUND, 4 * z):
                areas[member] = x * y
    return max(areas, key=lambda member: (areas[member], member.name), default=None)


def _new_collection(scene: Scene, name: str) -> Collection:
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    return collection


def _plane(
    scene: Scene, collection: Collection, name: str, center: np.ndarray, size: np.ndarray
) -> Object:
    x, y = size / 2 / meters_per_unit(scene)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [], [(0, 1, 2, 3)])
    plane = bpy.data.objects.new(name, mesh)
    plane.location = (center / meters_per_unit(scene)).tolist()
    collection.objects.link(plane)
    return plane


def _marker(plane: Object) -> Object:
    plane.display_type = "WIRE"
    plane.hide_render = plane.show_name = plane.show_in_front = True
    return plane
