"""Reads smart objects as the upright boxes that their meshes fill."""

from dataclasses import replace
from math import atan2, cos, inf, pi, sin

import numpy as np
from bpy.types import Object, Scene

from ...core.recording.report import Notice
from ...core.scenario.geometry import Mesh
from ...core.scenario.numbering import STANDING, USABLE
from ...core.scenario.scenery import SmartObject
from ...core.world.floors import Floor
from ..access.animation import may_change
from ..properties.declaration import values_for
from ..properties.settings import settings_of
from ..properties.smart_object import FIELDS, WAYS, CrowdObject
from .clock import Clock
from .geometry import shapes_of
from .goals import Place
from .inputs import parts_of
from .references import named_objects
from .transforms import RATE, placements_of
from .upright_boxes import box_of

_AXES = {"NEG_Y": (1, -1), "POS_Y": (1, 1), "NEG_X": (0, -1), "POS_X": (0, 1)}
_SEAT_SIZE = (0.55, 0.5, 0.45)  # of a seat with no mesh
_SOON = 1e-3  # seconds; a start of 0 would mean the beginning of the pre-roll
_NEVER = 1e9
_BEFORE = 0.5  # m from an object at which the floor in front of it is found
_HIGHEST_SILL = 1.3  # m


def smart_objects_of(
    scene: Scene, ground: list[Mesh], places: dict[Object, Place], clock: Clock
) -> tuple[list[SmartObject], list[Notice]]:
    """Return the scene's smart objects, and a landmark for each other object that a rule names."""
    crowd = settings_of(scene)
    rows = {row.target: row for row in crowd.objects if row.kind not in WAYS}
    members = [*rows, *sorted(named_objects(crowd) - set(rows), key=lambda each: each.name_full)]
    if not members:
        return [], []
    floor = Floor(ground)
    boxes, warnings = {}, []
    spans = _spans(scene, members, clock)
    for frame in {frame for frame, _, _ in spans.values()}:
        read = [member for member in members if spans[member][0] == frame]
        shapes = shapes_of(scene, {part for member in read for part in parts_of(member)}, frame)
        for member, placement in placements_of(scene, read, np.array([frame])).items():
            triangles = np.concatenate([shapes[part].triangles for part in parts_of(member)])
            box = _described(member, rows.get(member), *spans[member][1:], clock)
            front = rows[member].front if member in rows else "NEG_Y"
            boxes[member] = _measured(box, placement.matrices[0], front, triangles, floor)
    for member in members:
        track = places[member].where.get("track")
        if track and boxes[member].kind not in (*USABLE, "table"):
            boxes[member] = replace(boxes[member], position=None, track=track)
        elif track:
            message = (
                f"Smart object '{member.name}' moves, but agents use it where it is at frame "
                f"{spans[member][0]}. Only sights, threats and landmarks are followed"
            )
            warnings.append(Notice("animation", message))
    return [boxes[member] for member in members], warnings


def heading_of(matrix: np.ndarray, front: str) -> float:
    """Return the direction of an object's front axis, in radians from +X.

    An import that stands on its Y axis faces along its Z.
    """
    axis, sign = _AXES[front]
    x, y, z = sign * matrix[:3, axis]
    if abs(z) > 2 * np.hypot(x, y):
        x, y, z = -sign * matrix[:3, 2]
    return atan2(y, x)


def _spans(
    scene: Scene, members: list[Object], clock: Clock
) -> dict[Object, tuple[int, float, float]]:
    """Return for each object a frame that shows it at full size, and when it comes and goes."""
    spans = dict.fromkeys(members, (clock.first, 0.0, inf))
    frames = clock.frames(RATE)
    for member, placement in placements_of(scene, filter(may_change, members), frames).items():
        volume = np.abs(np.linalg.det(placement.matrices)) * placement.shown
        shown, times = volume > 1e-9 * volume.max(), clock.seconds(frames)
        if not shown.any():
            spans[member] = (clock.first, 0.0 if placement.shown.any() else _NEVER, inf)
            continue
        first = int(shown.argmax())
        hidden = np.flatnonzero(~shown[first:]) + first
        full = frames[volume > 0.99 * volume.max()]
        spans[member] = (
            int(full[np.abs(full - clock.first).argmin()]),
            float(times[first]) or _SOON if first else 0.0,
            float(times[hidden[0]]) if len(hidden) else inf,
        )
    return spans


def _described(
    member: Object, row: CrowdObject | None, start: float, end: float, clock: Clock
) -> SmartObject:
    """Return a smart object with its settings and times, before its box is measured."""
    if row is None:
        return SmartObject(name=member.name_full, kind="landmark", start=start, end=end)
    if row.kind == "GATE":  # a door that is hidden has opened rather than closed
        start, end = 0.0, inf
    if row.kind == "LIFT":
        return SmartObject(name=member.name_full, kind="lift", rise=row.rise, capacity=row.capacity)
    if row.start_frame:
        start = max(float(clock.seconds(row.start_frame)), -clock.pre_roll) or _SOON
    if row.end_frame:
        end = max(float(clock.seconds(row.end_frame)), -clock.pre_roll)
    read = values_for(SmartObject, row)
    read |= {
        "duration": row.duration or None,
        "clip": row.clip or ("use" if row.kind == "USE" else ""),
        "satisfies": "" if row.satisfies == "NOTHING" else row.satisfies.lower(),
    }
    values = {name: read[name] for name in FIELDS[row.kind]}
    return SmartObject(name=member.name_full, kind=row.kind.lower(), start=start, end=end, **values)


def _measured(
    box: SmartObject, matrix: np.ndarray, front: str, triangles: np.ndarray, floor: Floor
) -> SmartObject:
    """Return a smart object with the position, heading and size that its meshes give."""
    heading, origin = heading_of(matrix, front), matrix[:3, 3]
    is_seat = box.kind == "seat"
    if not len(triangles):
        size = _SEAT_SIZE if is_seat else SmartObject.size
        height = box.seat_height or SmartObject.seat_height
        return replace(box, position=origin, heading=heading, size=size, seat_height=height)
    if box.kind in ("window", "rail"):
        heading = _open_side(triangles, heading, floor)
    across, ahead = (-sin(heading), cos(heading), 0), (cos(heading), sin(heading), 0)
    axes = np.array([across, ahead, (0, 0, 1)])
    local = (triangles - origin) @ axes.T
    low, high = local.min(axis=(0, 1)), local.max(axis=(0, 1))
    position = origin + (low + high) / 2 @ axes
    before = np.multiply(ahead, (high - low)[1] / 2 + _BEFORE) * (box.kind in STANDING)
    stands = box.kind in (*USABLE, "table") and box.kind != "lift"
    level = floor.under(position + before) if stands else None
    position[2] = origin[2] + low[2] if level is None else level
    low[2] = position[2] - origin[2]
    height = box.seat_height
    if is_seat and not height:
        height = _seat_height(local, low, high)
    size = np.maximum(high - low, 0)
    if box.kind == "lift":
        box, position[2] = _with_floors(
            box, position + np.multiply(ahead, size[1] / 2 + 0.5), floor
        )
    return replace(box, position=position, heading=heading, size=size, seat_height=height)


def _open_side(triangles: np.ndarray, front: float, floor: Floor) -> float:
    """Return the heading of the long side that is nearer to a front, unless it has no floor."""
    along, base, size = box_of(triangles)
    sides = sorted((along + pi / 2, along - pi / 2), key=lambda side: -cos(side - front))
    for side in sides:
        level = floor.under(base + np.array([cos(side), sin(side), 1]) * (size[1] / 2 + _BEFORE))
        if level is not None and base[2] - level < _HIGHEST_SILL:
            return side
    return sides[0]


def _with_floors(lift: SmartObject, landing: np.ndarray, floor: Floor) -> tuple[SmartObject, float]:
    """Return a lift with its rise, and the height of the floor at which its cabin stands."""
    levels = np.sort(floor.levels(landing))
    levels = levels[np.diff(levels, append=inf) > 1] - landing[2]  # of a slab, only the top
    if not len(levels):
        return lift, float(landing[2])
    own = levels[np.abs(levels).argmin()]
    others = [*levels[levels > own], *levels[levels < own][::-1], own]
    return replace(lift, rise=lift.rise or float(others[0] - own)), float(landing[2] + own)


def _seat_height(local: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Measure the height of a seat on its front half, which has no backrest.

    Slats leave gaps, so there are many rays.
    """
    top = Floor([Mesh(triangles=local)])
    hits = [
        top.under(low + (high - low) * (across, ahead, 1))
        for across in np.linspace(0.23, 0.77, 4)
        for ahead in np.linspace(0.55, 0.9, 5)
    ]
    heights = [hit - low[2] for hit in hits if hit is not None]
    height = float(np.median(heights)) if heights else 0.0
    return min(height, 10.0) if height > 0.05 else SmartObject.seat_height
