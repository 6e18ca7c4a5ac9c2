"""Finds the chairs that stand too near their tables to sit down on, and pulls them out."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.io.polygons import extrude
from ...core.scenario.geometry import Mesh
from ...core.scenario.numbering import is_over, places_at
from ...core.scenario.scenario import Scenario
from ...core.scenario.scenery import SmartObject
from .geometry import ObjectShape
from .inputs import parts_of

TIGHT, PULLED = 0.25, 0.3  # m from a chair to its table: too little to stand in, and enough
_STEP = 0.01  # m


def with_chairs_pulled_out(
    scenario: Scenario, shapes: dict[Object, ObjectShape]
) -> tuple[Scenario, dict[str, np.ndarray]]:
    """Return a scenario with each such chair where it is sat on, and by name its way there.

    Others keep off that place, as they do where a door stands open.
    """
    tables = [each for each in scenario.objects if each.kind == "table"]
    members = {member.name_full: member for member in shapes} if tables else {}
    objects, obstacles, pulls = list(scenario.objects), list(scenario.obstacles), {}
    for index, seat in enumerate(objects):
        is_chair = seat.kind == "seat" and places_at(seat) == 1 and seat.name in members
        if not (is_chair and _can_move(members[seat.name], shapes)):
            continue
        ahead = np.array([np.cos(seat.heading), np.sin(seat.heading), 0])
        if (gap := _gap_to_table(seat, ahead, tables)) < TIGHT:
            pulls[seat.name] = ahead * (gap - PULLED)
            objects[index] = replace(seat, position=seat.position + pulls[seat.name])
            obstacles.append(_box_of(objects[index], ahead))
    return replace(scenario, objects=objects, obstacles=obstacles) if pulls else scenario, pulls


def _can_move(member: Object, shapes: dict[Object, ObjectShape]) -> bool:
    """Tell whether keys on an object move a chair. An empty may only mark one in a larger mesh."""
    parts = (shapes[part] for part in parts_of(member) if part in shapes)
    return member.is_editable and any(len(each.triangles) for each in parts)


def _gap_to_table(seat: SmartObject, ahead: np.ndarray, tables: list[SmartObject]) -> float:
    """Return the meters from a chair's front edge to a table: negative if it is under that."""
    gaps = np.arange(-seat.size[1], TIGHT + _STEP, _STEP)
    points, found = seat.position + np.outer(seat.size[1] / 2 + gaps, ahead), [np.inf]
    for table in tables:
        hits = is_over(table, points) & (abs((points[0] - table.position)[2]) < 0.5)
        if hits.any() and not hits[0]:  # or the table's box holds the whole chair
            found.append(float(gaps[hits.argmax()]))
    return min(found)


def _box_of(seat: SmartObject, ahead: np.ndarray) -> Mesh:
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (seat.size[1], seat.size[0]) / 2
    outline = seat.position + corners @ np.array([ahead, (-ahead[1], ahead[0], 0)])
    return Mesh(name=seat.name, triangles=extrude(outline, seat.size[2]))
