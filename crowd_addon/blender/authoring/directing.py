"""Adds the curves, empties and ids by which an artist directs agents."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ... import api
from ...core.editing.edits import LookAt, Pin, Play
from ...core.editing.lines import FIT, flat, handles_of, knots_of, marks_of, raised
from ...core.recording.recording import IDS_PER_POPULATION
from .. import workflow
from ..access.units import meters_per_unit
from ..extract.fingerprint import parts_in, scene_fingerprint
from ..plan.apply_edits import edited_recording, revision_of
from ..properties.edit import copies_of, readable_ids
from ..properties.settings import CrowdSettings, settings_of
from .markers import add_empty, markers_of

FIRST_COPY = 900_000  # of a population's ids
SHORTEST = 3.0  # m of the curve of one who only stands
BESIDE, TOO_NEAR = 0.8, 0.5  # m from an agent to its copy at first, and from that to anyone
GLIMPSES, MOST_WEIGHED = 40, 4  # frames and agents by which a copy's place is chosen


def shown_motion(scene: Scene, with_stops: bool = True) -> api.Recording | None:
    """Return the last bake's motion with the edits, or without those that a curve comes before."""
    crowd = settings_of(scene)
    if not crowd.last_bake.fingerprint:
        return None
    recording = workflow.last_recording(scene)
    baked, now = parts_in(crowd.last_bake.fingerprint), parts_in(scene_fingerprint(scene))
    if baked[0] != now[0] or not any(row.enabled for row in crowd.edits):
        return recording
    shot = workflow.prepare(scene)
    if not with_stops:
        later = Pin | Play | LookAt
        motion = [replace(x, react=False) for x in shot.edits.motion if not isinstance(x, later)]
        shot = replace(shot, edits=replace(shot.edits, motion=motion), kept_edits={})
    return edited_recording(recording, revision_of(shot, recording))


def pose_at(motion: api.Recording, frame: int) -> tuple[np.ndarray, float]:
    """Return the middle of some agents on a frame of their recording, and their heading."""
    frame = min(max(frame, 0), len(motion.active) - 1)
    heading = np.angle(np.exp(1j * motion.heading[frame].astype(float)).sum())
    return motion.position[frame].astype(float).mean(axis=0), float(heading)


def add_path(scene: Scene, name: str, party: api.Recording) -> Object:
    """Add a curve of few points along the path of agents who go together."""
    shown = party.active.all(axis=1)
    line = party.position[shown if shown.any() else slice(1)].astype(float).mean(axis=1)
    if marks_of(line)[-1] < 1:
        line = line[0] + raised(np.array([0, SHORTEST]) * np.exp(1j * pose_at(party, 0)[1]))
    knots = knots_of(line, FIT)
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions, spline, unit = "3D", data.splines.new("BEZIER"), meters_per_unit(scene)
    spline.bezier_points.add(len(knots) - 1)
    local = (knots - knots[0]) / unit
    for point, place, handles in zip(spline.bezier_points, local, handles_of(local), strict=True):
        point.co, (point.handle_left, point.handle_right) = place, handles
        point.handle_left_type = point.handle_right_type = "ALIGNED"
    curve = bpy.data.objects.new(name, data)
    curve.location = (knots[0] / unit).tolist()
    curve.hide_render = curve.show_in_front = True
    markers_of(scene).objects.link(curve)
    return curve


def add_pin(scene: Scene, name: str, place: np.ndarray, heading: float) -> Object:
    """Add an empty whose X axis shows which way its agents face."""
    empty = add_empty(scene, name, place)
    empty.empty_display_type, empty.rotation_euler.z = "ARROWS", heading
    empty.show_in_front = True  # a drag in perspective takes it under the ground
    empty.lock_rotation = True, True, False
    return empty


def room_beside(motion: api.Recording, ids: list[int], heading: float) -> np.ndarray:
    """Return a small offset at which copies of some agents run into the fewest others."""
    frames = np.linspace(0, len(motion.active) - 1, GLIMPSES).astype(int)
    places = np.where(motion.active[frames], flat(motion.position[frames]), np.nan)
    own = places[:, np.isin(motion.agent_id, ids)][:, :MOST_WEIGHED]
    ways = np.outer([1, 2, 3], [1j, -1j, -1, 1]).ravel() * np.exp(1j * heading)
    offsets = BESIDE * min(len(ids), 3) * ways
    overlaps = [
        sum((np.abs(places - (path + offset)[:, None]) < TOO_NEAR).sum() for path in own.T)
        for offset in offsets
    ]
    return raised(offsets[np.argmin(overlaps)])


def new_ids(crowd: CrowdSettings, ids: list[int]) -> list[int]:
    """Return an id for a copy of each agent, which no agent has and no edit names."""
    taken = {x for row in crowd.edits for x in (*readable_ids(row), *copies_of(row).values())}
    taken |= {row.agent_id for row in crowd.protected}
    first = max(FIRST_COPY, *(people.count for people in crowd.populations))
    found, number = [], first
    for agent in ids:
        base = agent - agent % IDS_PER_POPULATION
        while base + number in taken:
            number += 1
        if number >= IDS_PER_POPULATION:
            raise api.CrowdError("There are no ids left for copies. Duplicate fewer agents")
        found.append(base + number)
        number += 1
    return found
