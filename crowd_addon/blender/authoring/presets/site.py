"""Finds or makes the stretch of ground that a preset lays its crowd out on.

All lengths are in meters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Vector

from ....core.errors import CrowdError
from ...access.tag import is_baked
from ...access.units import keyed_range, meters_per_unit
from ...characters.rig.carriers import rig_of
from ...extract.geometry import bounds_of
from ...extract.inputs import inputs_of
from ...extract.upright_boxes import axes_along
from ...properties.settings import add_population, settings_of
from ..markers import add_box, add_empty, add_marker, new_collection
from ..model.places import open_rectangle
from ..model.setting_up import Layout, set_up_model

Pair = Sequence[float]

_SMALLEST_GROUND = 4.0  # across
_USED = 0.9  # of the user's ground, so that nobody starts at its edge


@dataclass(frozen=True)
class Site:
    """Adds a preset's objects and populations to a rectangle of ground.

    Places are along its longer side, across it, and up, from its middle.
    """

    scene: Any
    center: np.ndarray
    axes: np.ndarray  # (3, 3) its own, as rows
    length: float
    width: float
    is_new: bool  # the ground was made for this preset, which may then add walls and props

    def world(self, place: Pair) -> np.ndarray:
        """Convert a place on the site to world coordinates in meters."""
        return self.center + np.array(place) @ self.axes[: len(place)]

    def area(self, name: str, place: Pair, size: Pair) -> Any:
        """Add a wire rectangle or, with three sides, a wire box."""
        marker = add_marker(self.scene, name, self.world(place), self._sides(size))
        marker.rotation_euler.z = self._turn
        return marker

    def point(self, name: str, place: Pair) -> Any:
        """Add an empty at a place on the site."""
        return add_empty(self.scene, name, self.world(place))

    def obstacle(self, name: str, place: Pair, size: Pair) -> Any:
        """Add a box that stands on the ground."""
        middle, obstacles = self.world([*place, size[2] / 2]), settings_of(self.scene).obstacles
        return add_box(self.scene, obstacles, name, middle, self._sides(size))

    def population(self, name: str, count: float, start: Object | None = None) -> Any:
        """Add a population.

        It is valid until the next is added: Blender moves the rows of a list as it grows.
        """
        people = add_population(settings_of(self.scene), name)
        people.count, people.spawn_area = max(1, round(count)), start
        return people

    def frame(self, part: float) -> int:
        """Return the frame that is this far through the shot."""
        first, last = keyed_range(self.scene)
        return round(first * (1 - part) + last * part)

    def marker(self, name: str, part: float) -> str:
        """Add a marker this far through the shot, unless it exists, and return its name."""
        markers: Any = self.scene.timeline_markers
        return (markers.get(name) or markers.new(name, frame=self.frame(part))).name

    def film(self, place: Pair, aim: Pair, lens: float = 32.0) -> None:
        """Add a camera and a sun, unless the scene has its own."""
        scene, unit = self.scene, meters_per_unit(self.scene)
        if scene.camera is None:
            scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
            scene.camera.data.lens, scene.camera.data.clip_end = lens, 1000 / unit
            scene.camera.location = (self.world(place) / unit).tolist()
            way = Vector((self.world(aim) - self.world(place)).tolist())
            scene.camera.rotation_euler = way.to_track_quat("-Z", "Y").to_euler()
            scene.collection.objects.link(scene.camera)
        if not any(member.type == "LIGHT" for member in scene.objects):
            sun: Any = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
            sun.data.energy, sun.rotation_euler = 4.0, (0.8, 0.0, -0.6)
            sun.location = (self.world((0, 0, 12)) / unit).tolist()
            scene.collection.objects.link(sun)

    @property
    def _turn(self) -> float:
        """Return the angle to the site's axes from the nearest of the world's."""
        heading = np.arctan2(self.axes[0, 1], self.axes[0, 0])
        return float(heading - np.pi / 2 * np.round(heading / (np.pi / 2)))

    def _sides(self, size: Pair) -> np.ndarray:
        """Convert a size along the site's axes to one along those of a marker on it."""
        axes = self.axes @ axes_along(self._turn).T
        return np.abs(np.array(size) @ axes[: len(size), : len(size)])


def layout_of(scene: Scene) -> Layout | None:
    """Set the scene's model up, and return where people go in it. A plain floor gives None."""
    crowd, named = settings_of(scene), _collections(scene)
    is_sorted = "ground" in named and named["ground"].all_objects and "obstacles" in named
    if crowd.ground is None and is_sorted:
        _choose_set(scene, ())
    return set_up_model(scene, set(_props(scene)))


def site_in_model(scene: Scene, layout: Layout, size: Pair = (np.inf, np.inf)) -> Site:
    """Return a site of at most this size, on the largest open rectangle of a model's best place."""
    model = layout.floors.model
    center, sides = open_rectangle(layout.floors, layout.places[0].spots)
    axes = axes_along(model.heading + np.pi / 2 * (sides[0] < sides[1]))
    length, width = np.minimum(np.sort(sides)[::-1], size)
    return Site(scene, model.to_world(center), axes, length, width, False)


def site_on_ground(scene: Scene, size: Pair, margin: float = 3.0, is_plain: bool = False) -> Site:
    """Return a site of at most this size. `is_plain` says that the scene is known to be no model.

    A scene with no ground gets one, with a margin all round.
    """
    if not is_plain and (layout := layout_of(scene)):
        return site_in_model(scene, layout, size)
    crowd = settings_of(scene)
    whole = [side + 2 * margin for side in size]
    if crowd.ground is None and _choose_set(scene, whole):
        return Site(scene, np.zeros(3), np.eye(3), size[0], size[1], True)
    bounds = bounds_of(scene, inputs_of(scene).ground, keyed_range(scene)[0])
    points = np.reshape(list(bounds.values()), (-1, 3))
    if not len(points):
        raise CrowdError(
            f"The ground collection '{crowd.ground.name}' has no faces to walk on. "
            "Put a mesh in it, or empty the Ground field to get a new ground"
        )
    low, high = points.min(axis=0), points.max(axis=0)
    is_turned = high[0] - low[0] < high[1] - low[1]
    axes = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]]) if is_turned else np.eye(3)
    length, width = np.minimum(np.abs(axes @ (high - low))[:2] * _USED, size)
    return Site(scene, np.array([*(low + high)[:2] / 2, high[2]]), axes, length, width, False)


def site_in_the_open(scene: Scene, size: Pair) -> Site:
    """Return a site at the 3D cursor, for agents who need no ground."""
    center = np.array(scene.cursor.location) * meters_per_unit(scene)
    return Site(scene, center, np.eye(3), size[0], size[1], False)


def _choose_set(scene: Scene, size: Pair) -> bool:
    """Choose a ground: a named collection, the widest low mesh, or a new one. Tell if it is new."""
    crowd, is_new = settings_of(scene), False
    props, named = _props(scene), _collections(scene)
    if "ground" in named and named["ground"].all_objects:
        crowd.ground = named["ground"]
    else:
        floor = _widest_floor(scene, props)
        crowd.ground = new_collection(scene, "Ground")
        if floor is None:
            add_box(scene, crowd.ground, "Ground", np.zeros(3), size)
            is_new = True
        else:
            crowd.ground.objects.link(floor)
    if crowd.obstacles is None and "obstacles" in named:
        crowd.obstacles = named["obstacles"]
    elif crowd.obstacles is None:
        crowd.obstacles = new_collection(scene, "Obstacles")
        for member in set(props) - set(crowd.ground.all_objects):
            crowd.obstacles.objects.link(member)
    return is_new


def _collections(scene: Scene) -> dict[str, Collection]:
    return {child.name.lower(): child for child in scene.collection.children_recursive}


def _props(scene: Scene) -> list[Object]:
    # Importers leave the shapes of bones in the scene, in a hidden collection.
    widgets = {bone.custom_shape for rig in scene.objects if rig.pose for bone in rig.pose.bones}
    return [member for member in scene.objects if _is_prop(member) and member not in widgets]


def _is_prop(member: Object) -> bool:
    """Tell whether an object is a rendered mesh or instance that is not baked or on a rig."""
    solid = member.type == "MESH" or member.instance_type == "COLLECTION"
    return solid and not (member.hide_render or is_baked(member) or rig_of(member))


def _widest_floor(scene: Scene, props: list[Object]) -> Object | None:
    """Return the object that covers the most ground among those flat enough to be a floor."""
    areas = {}
    for member, (low, high) in bounds_of(scene, props, keyed_range(scene)[0]).items():
        x, y, z = high - low
        if min(x, y) >= max(_SMALLEST_GROUND, 4 * z):
            areas[member] = x * y
    return max(areas, key=lambda member: (areas[member], member.name), default=None)
