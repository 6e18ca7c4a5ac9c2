"""Draws the lanes of a straight road."""

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ..access.units import keyed_range, meters_per_unit
from ..extract.geometry import shapes_of
from ..extract.inputs import parts_of
from ..extract.upright_boxes import box_of

TWO_WAY = 5.0  # m of width from which a road has a lane each way
ROAD = 40.0  # m to either side of a crossing, whose road is not known


def draw_lanes(scene: Scene, model: Object, is_crossing: bool) -> list[Object]:
    """Add curves along a road, or over a crossing. Traffic keeps to the right."""
    shapes = shapes_of(scene, parts_of(model), keyed_range(scene)[0])
    triangles = np.concatenate([each.triangles for each in shapes.values()])
    if not len(triangles):
        raise CrowdError(f"'{model.name}' has no faces. Select a curve, a road or a crossing")
    heading, base, (length, width, height) = box_of(triangles)
    if is_crossing:
        heading, length, width = heading + np.pi / 2, 2 * ROAD, length
    ahead, curves = np.array([np.cos(heading), np.sin(heading), 0]), []
    for way in (1, -1) if width >= TWO_WAY else (1,):
        aside = np.cross(way * ahead, (0, 0, width / 4 * (width >= TWO_WAY)))
        middle = base + aside + np.array([0, 0, height])
        curve = bpy.data.curves.new("Lane", "CURVE")
        curve.dimensions, points = "3D", curve.splines.new("POLY").points
        points.add(1)
        for point, end in zip(points, (-way, way), strict=True):
            point.co = (*(end * ahead * length / 2 / meters_per_unit(scene)), 1)
        curves.append(lane := bpy.data.objects.new("Lane", curve))
        lane.location, lane.hide_render = middle / meters_per_unit(scene), True
        scene.collection.objects.link(lane)
    return curves
