"""Models a zebra crossing or a café table at the 3D cursor, for a set that has none."""

from math import pi

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..access.units import keyed_range, meters_per_unit
from ..bake.prop_meshes import Finish, PropMesh
from ..characters.mannequin.wardrobe import paint
from ..extract.geometry import shapes_of
from ..extract.upright_boxes import axes_along, box_of

SHORTEST_ROAD = 20.0  # m; a shorter mesh is taken for the crossing itself
ZEBRA, STRIPE = 4.0, 0.5  # m along the road, and of one stripe
ROAD_PAINT = Finish("Road Paint", (0.8, 0.8, 0.76), 0.7)
WOOD = Finish("Wood", (0.36, 0.17, 0.06), 0.55)
CHAIRS = 0.9  # m from the table's middle
UP = 0, 0, 1


def crossing_over(scene: Scene, road: Object) -> Object:
    """Add stripes across a straight road, abreast of the cursor. Return any other mesh as it is."""
    triangles = shapes_of(scene, [road], keyed_range(scene)[0])[road].triangles
    if not len(triangles):
        return road
    heading, base, (length, width, height) = box_of(triangles)
    if length < SHORTEST_ROAD:
        return road
    ahead, shape = axes_along(heading)[0], PropMesh()
    for y in np.linspace(STRIPE - width, width - STRIPE, max(round(width / STRIPE / 2), 2)) / 2:
        ring = [
            (y - STRIPE / 2, 0),
            (y + STRIPE / 2, 0),
            (y + STRIPE / 2, 0.004),
            (y - STRIPE / 2, 0.004),
        ]
        shape.loft(ROAD_PAINT, [[(x, *corner) for corner in ring] for x in (-ZEBRA / 2, ZEBRA / 2)])
    along = np.clip((_cursor(scene) - base) @ ahead, ZEBRA - length / 2, length / 2 - ZEBRA)
    return _add(scene, "Crossing", shape, base + along * ahead + np.multiply(UP, height), heading)


def table_with_chairs(scene: Scene) -> list[Object]:
    """Add a table at the cursor and two chairs that face it, and return them in that order."""
    table, chair = PropMesh(), PropMesh()
    profile = [(0, 0.22), (0.03, 0.2), (0.04, 0.03), (0.71, 0.03), (0.71, 0.42), (0.74, 0.42)]
    table.turned(WOOD, (0, 0, 0), UP, profile)
    chair.hull(WOOD, [(x, 0.21, 0.42, 0.45) for x in (-0.22, 0.22)])
    chair.hull(WOOD, [(x, 0.012, 0.64, 0.84) for x in (-0.22, 0.22)], y=0.22)
    for x, y in ((x, y) for x in (-0.2, 0.2) for y in (-0.19, 0.21)):
        chair.tube(WOOD, (x, y, 0), (x, y, 0.82 if y > 0 else 0.42), 0.016)
    at = _cursor(scene)
    chairs = [
        _add(scene, "Chair", chair, at + np.array([x * CHAIRS, 0, 0]), -x * pi / 2) for x in (1, -1)
    ]
    return [_add(scene, "Table", table, at, 0.0), *chairs]


def _cursor(scene: Scene) -> np.ndarray:
    return np.array(scene.cursor.location) * meters_per_unit(scene)


def _add(scene: Scene, name: str, shape: PropMesh, at: np.ndarray, heading: float) -> Object:
    """Add an object of the user's own, of a shape that has one finish."""
    mesh, unit, finish = bpy.data.meshes.new(name), meters_per_unit(scene), shape.finishes[0]
    mesh.from_pydata((np.array(shape.points) / unit).tolist(), [], shape.faces)
    mesh.materials.append(material := bpy.data.materials.new(finish.name))
    paint(material, (*finish.color, 1.0), finish.roughness)
    made = bpy.data.objects.new(name, mesh)
    made.location, made.rotation_euler.z = (at / unit).tolist(), heading
    scene.collection.objects.link(made)
    return made
