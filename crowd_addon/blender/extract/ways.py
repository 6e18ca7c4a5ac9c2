"""Reads doors, escalators, walkways, crossings and lanes from the objects that model them."""

from dataclasses import replace
from math import pi
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.maths.polylines import points_along, running_length
from ...core.scenario.conveyors import LANDING, LEVEL, Conveyor
from ...core.scenario.doors import Door
from ...core.scenario.geometry import Mesh
from ...core.scenario.streets import Crossing, TrafficLane
from ...core.world.floors import Floor
from ..access.tag import baked_tracks
from ..properties.declaration import values_for
from ..properties.settings import settings_of
from ..properties.smart_object import WAYS, CrowdObject
from .clock import Clock
from .geometry import shapes_of
from .inputs import parts_of
from .paths import path_of
from .smart_objects import heading_of
from .transforms import placements_of
from .upright_boxes import axes_along, box_of

_PROBE = 0.02  # m between the rays that find the steps
_NARROWEST = 0.35  # m of a step
_DROP = 2.5, 0.5  # m that a lane may lie over its road, and under it
_WALKED_WIDTH = 0.12  # m of height by which a skirt or a rail stands out from the steps


def ways_of(scene: Scene, ground: list[Mesh], clock: Clock) -> dict[str, Any]:
    """Return a scenario's doors, conveyors, crossings and lanes."""
    crowd = settings_of(scene)
    rows = [row for row in crowd.objects if row.kind in WAYS]
    found: dict[str, list[Any]] = {"doors": [], "conveyors": [], "crossings": []}
    for frame in {closed_frame(row.target, clock.first) for row in rows}:
        own = [row for row in rows if closed_frame(row.target, clock.first) == frame]
        shapes = shapes_of(scene, {part for row in own for part in parts_of(row.target)}, frame)
        placements = placements_of(scene, [row.target for row in own], np.array([frame]))
        for row in own:
            triangles = np.concatenate([shapes[part].triangles for part in parts_of(row.target)])
            if not len(triangles):
                raise CrowdError(
                    f"{WAYS[row.kind]} '{row.target.name}' has no faces. "
                    "Pick a mesh, or the parent of some"
                )
            if row.kind == "DOOR":
                found["doors"].append(_door(row, triangles, placements[row.target].matrices[0]))
            elif row.kind == "CROSSING":
                found["crossings"].append(_crossing(row, triangles))
            else:
                found["conveyors"].append(
                    _conveyor(row, triangles, placements[row.target].matrices[0], ground)
                )
    order = {row.target.name_full: index for index, row in enumerate(rows)}
    ordered = {kind: sorted(own, key=lambda each: order[each.name]) for kind, own in found.items()}
    return ordered | {"lanes": [_lane(scene, row, ground, clock) for row in crowd.lanes]}


def closed_frame(member: Object, first: int) -> int:
    """Return a frame on which an object is as the user left it, though a bake may open it."""
    return min([first, *(int(x.strips[0].frame_start) for x in baked_tracks(member))])


def _nearer(heading: float, wanted: float) -> float:
    """Return a heading or its opposite, whichever is nearer to another."""
    return heading + pi * (np.cos(heading - wanted) < -1e-6)


def _door(row: CrowdObject, triangles: np.ndarray, matrix: np.ndarray) -> Door:
    along, base, size = box_of(triangles)
    heading = _nearer(along + pi / 2, heading_of(matrix, row.front) + 0.01)
    door = Door(
        name=row.target.name_full,
        position=base,
        heading=heading,
        size=size,
        **values_for(Door, row),
    )
    # A leaf that was modeled to swing has its origin on its hinge.
    hinge = float((matrix[:3, 3] - base) @ axes_along(heading)[1]) / size[0]
    if (door.opening, door.side) == ("swing", "auto") and 0.4 < abs(hinge) < 0.6:
        return replace(door, side="right" if hinge > 0 else "left")
    return door


def _crossing(row: CrowdObject, triangles: np.ndarray) -> Crossing:
    heading, base, size = box_of(triangles)
    if size[2] > 1 or size[1] < 0.5 or not 1 <= size[0] <= 100:
        raise CrowdError(
            f"Crossing '{row.target.name}' is no flat mesh from 1 to 100 m long. "
            "Pick a plane that reaches from curb to curb, or the parent of all its stripes"
        )
    position = base + np.array([0, 0, size[2]])
    return Crossing(
        name=row.target.name_full,
        position=position,
        heading=heading,
        length=float(size[0]),
        width=float(size[1]),
        **values_for(Crossing, row),
    )


def _conveyor(
    row: CrowdObject, triangles: np.ndarray, matrix: np.ndarray, ground: list[Mesh]
) -> Conveyor:
    """Measure the steps along the middle of the model, where no rail is."""
    heading, base, size = box_of(triangles)
    heading = _nearer(heading, heading_of(matrix, row.front) + pi + 0.01)
    axes = axes_along(heading)
    top = Floor([Mesh(triangles=(triangles - base) @ axes.T)])

    def heights(xs: Any, ys: Any) -> np.ndarray:
        return np.array(
            [top.under(np.array([x, y, size[2]])) for x, y in np.broadcast(xs, ys)], float
        )

    along = np.linspace(-0.5, 0.5, min(int(size[0] / _PROBE), 1000) + 2) * (size[0] - 0.002)
    profile = heights(along, 0.001)
    along, profile = along[~np.isnan(profile)], profile[~np.isnan(profile)]
    if len(along) < 2:
        raise CrowdError(
            f"{WAYS[row.kind]} '{row.target.name}' has nothing along its middle. "
            "Pick the steps of one, with or without its rails"
        )
    middle = len(along) // 2
    across = np.arange(0, size[1] / 2, _PROBE)
    widths = [
        np.cumprod(
            np.abs(heights(along[middle], side * across + 0.001) - profile[middle]) < _WALKED_WIDTH
        ).sum()
        for side in (-1, 1)
    ]
    ends = np.array([(along[0], 0, profile[0]), (along[-1], 0, profile[-1])])
    if row.kind == "ESCALATOR":
        ends = _ends_of_flight(row, along, profile, Floor(ground), base, axes)
    if (width := 2 * min(widths) * _PROBE) < _NARROWEST:
        raise CrowdError(
            f"{WAYS[row.kind]} '{row.target.name}' has no steps along its middle. "
            "If it holds two, separate them and add each"
        )
    ends = ends[:: -1 if row.reverse else 1]
    beyond = size[0] / 2 + np.sign(ends[1, 0] - ends[0, 0]) * ends[:, 0] * (1, -1)
    lead_in, lead_out = np.maximum(beyond - LANDING, 0).tolist()
    start, end = base + ends @ axes
    return Conveyor(
        name=row.target.name_full,
        start=start,
        end=end,
        width=float(np.clip(width, 0.6, 10)),
        lead_in=lead_in,
        lead_out=lead_out,
        **values_for(Conveyor, row),
    )


def _ends_of_flight(
    row: CrowdObject,
    along: np.ndarray,
    profile: np.ndarray,
    floor: Floor,
    base: np.ndarray,
    axes: np.ndarray,
) -> np.ndarray:
    """Return where the line over the steps' edges meets the lower floor, and the upper."""
    low, high, way = profile.min(), profile.max(), np.sign(profile[-1] - profile[0])
    is_flight = (profile > low + 0.1 * (high - low)) & (profile < high - 0.1 * (high - low))
    if high - low <= LEVEL or is_flight.sum() < 4:
        raise CrowdError(
            f"Escalator '{row.target.name}' does not rise. "
            "Pick all of its steps, or make it a Moving Walkway"
        )
    slope = float(np.polyfit(along[is_flight], profile[is_flight], 1)[0])
    over = float((profile - slope * along)[is_flight].max())
    # The lowest step may stand on the floor, and not be level with it.
    foot = np.array([along[0 if way > 0 else -1] - 0.3 * way, 0, low + 0.05])
    under = floor.under(base + foot @ axes)
    if under is not None and under - base[2] > low - 0.35:
        low = under - base[2]
    return np.array([((z - over) / slope, 0, z) for z in (low, high)])


def _lane(scene: Scene, row: Any, ground: list[Mesh], clock: Clock) -> TrafficLane:
    path = path_of(scene, row.target, clock.first)[:: -1 if row.reverse else 1]
    return TrafficLane(
        name=row.target.name_full, path=_on_road(path, ground), **values_for(TrafficLane, row)
    )


def _on_road(path: np.ndarray, ground: list[Mesh]) -> np.ndarray:
    """Return a path laid on the ground, where there is any near it."""
    marks, low, high = running_length(path), path.min(axis=0) - 3, path.max(axis=0) + 3
    points = points_along(path, np.union1d(marks, np.arange(0, min(marks[-1], 20_000), 2.0)))
    near = [x[((x.max(1) > low) & (x.min(1) < high)).all(1)] for x in (m.triangles for m in ground)]
    floor = Floor([Mesh(triangles=each) for each in near])
    for point in points:
        levels = floor.levels(point) - point[2]
        point[2] += max(levels[(levels > -_DROP[0]) & (levels < _DROP[1])], default=0.0)
    return points
