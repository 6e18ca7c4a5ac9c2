"""Reads the line that a curve object draws, without its bevel or fill."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...core.errors import CrowdError
from ..access.arrays import points_of, transformed
from ..access.scratch_scene import in_scratch_scene
from ..access.units import meters_per_unit
from .geometry import check_finite

_BENDING = {"ARMATURE", "CAST", "CURVE", "HOOK", "LATTICE", "SHRINKWRAP", "SIMPLE_DEFORM", "WARP"}


def is_cyclic(curve: Any) -> bool:
    return any(spline.use_cyclic_u for spline in curve.data.splines)


def path_of(scene: Scene, curve: Any, frame: int) -> np.ndarray:
    """Return a curve's (points, 3) in meters. A cyclic curve ends where it starts."""
    line = curve.copy()
    data = line.data = curve.data.copy()
    shape_keys = data.shape_keys
    try:
        _strip(line)
        if len(data.splines) != 1:
            raise CrowdError(
                f"Curve '{curve.name}' has {len(data.splines)} splines, and a path needs one. "
                + (
                    "Join them, or separate them into curves of their own"
                    if data.splines
                    else "Draw one in it"
                )
            )
        with in_scratch_scene(scene, [line]) as stage:
            evaluated: Any = stage.stand_ins[line].evaluated_get(stage.at(frame))
            mesh = evaluated.to_mesh()
            points = transformed(points_of(mesh), evaluated.matrix_world) * meters_per_unit(scene)
            evaluated.to_mesh_clear()
        check_finite(curve, points)
        return np.r_[points, points[:1]] if is_cyclic(line) else points
    finally:
        bpy.data.batch_remove(list(filter(None, (line, data, shape_keys))))


def _strip(line: Any) -> None:
    """Reduce a copy of a curve to its bare line, keeping only the modifiers that bend it."""
    data = line.data
    data.animation_data_clear()  # an animated bevel would undo what follows
    data.dimensions, data.bevel_mode, data.taper_object = "3D", "ROUND", None
    data.bevel_depth = data.extrude = data.offset = 0
    for modifier in [m for m in line.modifiers if m.type not in _BENDING]:
        line.modifiers.remove(modifier)
    for spline in [s for s in data.splines if s.point_count_u < 2]:
        data.splines.remove(spline)
