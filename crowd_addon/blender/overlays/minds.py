"""Draws the inspected agent's cone, sight lines and route, and selected smart objects' fronts."""

from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Context, Object
from gpu_extras.batch import batch_for_shader

from ...core.scenario.numbering import USABLE
from ..access.arrays import transformed
from ..access.units import meters_per_unit
from ..background import inspector
from ..extract.inputs import WITH_FACES, parts_of
from ..extract.smart_objects import heading_of
from ..last_bake.selection import active_rig
from ..properties.settings import settings_of
from . import sketches

_MOST_LINES = 30  # to the nearest agents in view


def draw() -> None:
    context: Any = bpy.context
    if not context.space_data.overlay.show_overlays:
        return
    unit = meters_per_unit(context.scene)
    cone, strokes = _mind(context, unit)
    strokes += _fronts(context, unit)
    if not strokes:
        return
    state: Any = gpu.state
    pen: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    state.blend_set("ALPHA")
    try:
        if cone is not None:
            state.depth_test_set("LESS_EQUAL")
            fill: Any = gpu.shader.from_builtin("UNIFORM_COLOR")
            fill.bind()
            fill.uniform_float("color", sketches.CONE_FILL)
            _batch(fill, "TRIS", cone / unit).draw(fill)
            state.depth_test_set("NONE")
        pen.bind()
        pen.uniform_float("viewportSize", state.viewport_get()[2:])
        for ends, color, width in strokes:
            pen.uniform_float("color", color)
            pen.uniform_float("lineWidth", width * context.preferences.system.pixel_size)
            _batch(pen, "LINES", ends / unit).draw(pen)
    finally:
        state.depth_test_set("NONE")
        state.blend_set("NONE")


def _batch(shader: Any, kind: Any, points: np.ndarray) -> Any:
    """Return a GPU batch of points for a shader."""
    return batch_for_shader(shader, kind, {"pos": points.reshape(-1, 3).tolist()})


def _mind(context: Any, unit: float) -> tuple[np.ndarray | None, list[sketches.Stroke]]:
    """Return the view cone and the lines that show the inspected agent's mind."""
    probe = inspector.switch.work
    rig = active_rig(context) if probe else None
    moment = probe.moment(context.scene, rig) if probe and rig else None
    if not (probe and rig and moment):
        return None, []
    # Moments are sparser than frames, so the rigs tell where everyone is.
    here = np.array(rig.matrix_world.translation) * unit
    rise = np.array([0, 0, here[2] - moment.position[2]])  # a rig's origin may be at its hips
    names = [probe.names.get(agent, "") for agent in moment.seen_agents[:_MOST_LINES]]
    agents: list[Any] = list(filter(None, map(bpy.data.objects.get, names)))
    things: Any = filter(None, map(bpy.data.objects.get, moment.seen_objects))
    feet = [np.array(each.matrix_world.translation) * unit - rise for each in agents]
    middles = [_corners(each).mean(axis=0) * unit for each in things]
    strokes = sketches.mind_strokes(moment, here - rise, feet, middles)
    return sketches.cone_of(moment, here - rise), strokes


def _fronts(context: Context, unit: float) -> list[sketches.Stroke]:
    """Return an arrow for the front of each selected or active smart object."""
    crowd = settings_of(context.scene)
    return [
        sketches.front_arrow(
            _corners(row.target) * unit, heading_of(np.array(row.target.matrix_world), row.front)
        )
        for index, row in enumerate(crowd.objects)
        if row.target
        and row.kind.lower() in (*USABLE, "door", "walkway")
        and row.target.visible_get()
        if row.target.select_get() or (index == crowd.active_object and _shows_tab(context))
    ]


def _shows_tab(context: Any) -> bool:
    """Tell whether the viewport's sidebar is open on the Crowd tab."""
    tabs = [region.active_panel_category for region in context.area.regions if region.type == "UI"]
    return context.space_data.show_region_ui and "Crowd" in tabs


def _corners(member: Object) -> np.ndarray:
    """Return the corners of the boxes round all of an object's parts, or else its origin."""
    boxes = [box for part in parts_of(member) for box in _boxes(part)]
    return np.concatenate(boxes) if boxes else np.array([member.matrix_world.translation])


def _boxes(part: Any) -> list[np.ndarray]:
    """Return the world-space bounding boxes of an object, and of what it instances."""
    boxes = [np.array(part.bound_box)] if part.type in WITH_FACES else []
    if part.instance_type == "COLLECTION" and (source := part.instance_collection):
        boxes += [
            box - source.instance_offset for each in source.all_objects for box in _boxes(each)
        ]
    return [transformed(box, part.matrix_world) for box in boxes]
