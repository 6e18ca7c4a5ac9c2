"""Moves a recording's agents to where the scene shows them, after changes by hand."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Scene
from mathutils import Euler

from ...core.maths.signals import extrapolated
from ...core.recording.excerpts import columns_of
from ...core.recording.recording import Recording
from ..access.animation import curves_in, curves_of
from ..access.attributes import read_column
from ..access.units import meters_per_unit
from ..bake.instances.frame_tables import HANDLES
from ..bake.instances.player import frame_tables_of
from ..extract.transforms import Placement, placements_of
from ..last_bake.ownership import AGENT_ID, STANDING, listed_rigs, protected_rigs
from ..last_bake.roster import HIDDEN, agent_instancers
from .instances import matrices_of

_UNMOVED = 1e-3  # meters and radians; a bake's keys are ten times as close to its recording


class _Path(NamedTuple):
    """Holds one agent's position, orientation and presence on each frame."""

    column: int  # in the recording
    position: np.ndarray  # (frames, 3)
    axes: np.ndarray  # (frames, 3, 3) as columns: forward, left and up
    active: np.ndarray  # (frames,)


def as_placed(scene: Scene, recording: Recording, first: int, ids: Collection[int]) -> Recording:
    """Return a recording with some agents where the scene has their rigs and instancers.

    It begins on the frame `first`. Agents that nobody has moved keep their very numbers.

    It begins on the frame `first`. Those whom nobody has moved keep their very numbers.
    """
    frames, arrays = first + np.arange(len(recording.active)), dict[str, Any]()
    for column, position, axes, active in chain(
        _rig_paths(scene, recording, frames, ids), _instance_paths(scene, recording, frames, ids)
    ):
        own = {"position": position, "active": active}
        for name, angles in _angles_of(axes).items():
            recorded = getattr(recording, name)[:, column]
            own[name] = recorded + (angles - recorded + np.pi) % (2 * np.pi) - np.pi
        for name, values in own.items():
            recorded = getattr(recording, name)[:, column]
            gaps = np.abs(values - recorded.astype(float))
            if (gaps if name == "active" else gaps[active]).max(initial=0) > _UNMOVED:
                if name not in arrays:
                    arrays[name] = np.array(getattr(recording, name))
                arrays[name][:, column] = values
    return replace(recording, **arrays)


def _rig_paths(
    scene: Scene, recording: Recording, frames: np.ndarray, ids: Collection[int]
) -> Iterator[_Path]:
    """Yield the path of each rig as the scene plays it."""
    wanted = set(ids).difference(protected_rigs(scene))
    rigs = {agent: rig for agent, rig in listed_rigs(scene).items() if agent in wanted}
    placements, unit = _placements(scene, list(rigs.values()), frames), meters_per_unit(scene)
    columns = columns_of(recording.agent_id, list(rigs)).tolist()
    for column, rig, (matrices, shown, _) in zip(columns, rigs.values(), placements, strict=True):
        *angles, lift = rig.get(STANDING) or _standing_of(rig, recording, column, frames)
        for curve in curves_of(rig):
            if (curve.data_path, curve.array_index) == ("delta_location", 2):
                lift = np.array([curve.evaluate(frame) for frame in frames.tolist()])
        position = matrices[:, :3, 3].copy()
        position[:, 2] -= lift * unit
        axes = _normalized(matrices[:, :3, :3] * np.sign(rig.scale[:]))
        yield _Path(column, position, axes @ np.array(Euler(angles).to_matrix()).T, shown)


def _placements(scene: Scene, rigs: list[Any], frames: np.ndarray) -> list[Placement]:
    """Sample copies of the rigs without the tracks that only pose bones, which take most time."""

    @cache
    def only_poses(action: Action | None) -> bool:
        return bool(action) and all(x.data_path.startswith("pose.") for x in curves_in(action))

    copies = [rig.copy() for rig in rigs]
    try:
        for animation in filter(None, (copy.animation_data for copy in copies)):
            for track in list(animation.nla_tracks):
                if all(only_poses(strip.action) for strip in track.strips):
                    animation.nla_tracks.remove(track)
        return list(placements_of(scene, copies, frames).values())
    finally:
        bpy.data.batch_remove(copies)


def _standing_of(rig: Any, recording: Recording, column: int, frames: np.ndarray) -> list[float]:
    """Work out how a rig stands from its keys, for a bake that has not stored it."""
    angles = [0.0, 0.0, 0.0] if recording.in_flock[column] else list(rig.rotation_euler)
    for curve in curves_of(rig):
        if (curve.data_path, curve.array_index) == ("rotation_euler", 2):
            turns = [curve.evaluate(frame) for frame in frames.tolist()]
            angles[2] = float(np.median(turns - recording.heading[:, column]))
    return [*angles, rig.delta_location.z]


def _instance_paths(
    scene: Scene, recording: Recording, frames: np.ndarray, ids: Collection[int]
) -> Iterator[_Path]:
    """Give the paths of the agents whose instancer has left the place that the bake gave it."""
    unit = meters_per_unit(scene)
    for instancer in filter(frame_tables_of, agent_instancers(scene)):
        roster = read_column(instancer.data, AGENT_ID)
        rows = np.flatnonzero(np.isin(roster, list(ids)) & ~read_column(instancer.data, HIDDEN))
        if not len(rows):
            continue
        columns = columns_of(recording.agent_id, roster[rows])
        table = frame_tables_of(instancer)[0]
        start = read_column(table.data, "position")[rows[0]]
        first = extrapolated(recording.position[:2, columns[0]], -np.r_[table.get(HANDLES, 0)])
        origin = np.rint(first[0] / unit - start)
        matrices = matrices_of(scene, instancer, frames)
        turns, places = matrices[:, :3, :3], matrices[:, :3, 3]
        if (
            np.abs(turns - np.eye(3)).max() < 1e-7
            and np.abs(places - origin).max() * unit < _UNMOVED
        ):
            continue
        for column in columns.tolist():
            local = recording.position[:, column] - origin * unit
            position = (turns @ local[..., None])[..., 0] + places * unit
            axes = _normalized(turns @ _axes_of(recording, column))
            yield _Path(column, position, axes, recording.active[:, column])


def _axes_of(recording: Recording, column: int) -> np.ndarray:
    """Return an agent's forward, left and up axes on each frame of a recording."""
    angles = np.array([getattr(recording, x)[:, column] for x in ("heading", "pitch", "bank")])
    (ch, cp, cb), (sh, sp, sb) = np.cos(angles), np.sin(angles)
    forward, level_left = np.c_[ch * cp, sh * cp, sp], np.c_[-sh, ch, 0 * ch]
    left = level_left * cb[:, None] - np.cross(forward, level_left) * sb[:, None]
    return np.stack([forward, left, np.cross(forward, left)], axis=2)


def _angles_of(axes: np.ndarray) -> dict[str, np.ndarray]:
    """Return the heading, pitch and bank of (frames, 3, 3) axes."""
    return {
        "heading": np.arctan2(axes[:, 1, 0], axes[:, 0, 0]),
        "pitch": np.arcsin(axes[:, 2, 0].clip(-1, 1)),
        "bank": -np.arctan2(axes[:, 2, 1], axes[:, 2, 2]),
    }


def _normalized(axes: np.ndarray) -> np.ndarray:
    return axes / np.linalg.norm(axes, axis=1, keepdims=True).clip(min=1e-12)
