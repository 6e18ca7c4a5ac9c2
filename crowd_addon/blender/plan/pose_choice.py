"""Finds the agents who come near the camera, and decides which get the pose pass."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Scene

from ... import api
from ...core.actions.kinds import action_of
from ...core.recording.recording import COUPLE, FAMILY
from ..access.scratch_scene import in_scratch_scene
from ..access.units import meters_per_unit
from ..extract.cameras import cameras_of
from ..extract.clock import clock_of
from ..properties.settings import settings_of
from .presence import release_frames
from .shot import Shot

LOOKS = 4.0  # a second, at where the cameras are


def viewpoints_of(scene: Scene) -> list[api.Track] | None:
    """Return the paths near which agents get the pose pass. None means everywhere."""
    mode, cameras = settings_of(scene).pose_pass, cameras_of(scene)
    if mode != "NEAR_CAMERA":
        return None if mode == "ALL" else []
    if not cameras:
        raise api.CrowdError(
            "The pose pass is limited to near the camera, and the scene has none. "
            "Add a camera, or set Pose Pass to All"
        )
    return camera_tracks(scene)


def camera_tracks(scene: Scene) -> list[api.Track]:
    """Return the path of each camera, in meters."""
    clock, cameras = clock_of(scene), cameras_of(scene)
    if not cameras:
        return []
    frames = clock.frames(LOOKS)
    frames = frames[frames >= clock.first]
    with in_scratch_scene(scene, cameras) as scratch:
        places = [
            [
                each.evaluated_get(depsgraph).matrix_world.translation[:]
                for each in scratch.stand_ins.values()
            ]
            for depsgraph in map(scratch.at, frames.tolist())
        ]
    paths = np.array(places).swapaxes(0, 1) * meters_per_unit(scene)
    return [api.Track(times=clock.seconds(frames), positions=path) for path in paths]


def nearest_approach(recording: api.Recording, tracks: list[api.Track]) -> np.ndarray:
    """Return each agent's least distance in meters from the tracks; infinite if it never shows."""
    gaps = np.full(len(recording.agent_id), np.inf)
    for track in tracks:
        for time, place in zip(track.times, track.positions, strict=True):
            frame = round(time * recording.fps)
            now = np.linalg.norm(recording.position[frame] - place, axis=1)
            np.minimum(gaps, now, out=gaps, where=recording.active[frame])
            release_frames(recording)
    return gaps


def in_physics(recording: api.Recording) -> np.ndarray:
    """Flag the agents who fall or stagger."""
    return np.isin(recording.agent_id, [fall.agent for fall in recording.falls])


def posed_agents(
    shot: Shot, recording: api.Recording, rigged: np.ndarray, always: Sequence[int] = ()
) -> np.ndarray:
    """Flag the `rigged` agents who get the pose pass. The ids in `always` get it anywhere."""
    if not rigged.any():
        return rigged
    chosen = nearest_approach(recording, shot.viewpoints or []) < shot.pose_distance
    chosen |= shot.viewpoints is None
    for act in recording.acts:  # partners touch only if both are corrected
        if action_of(act).correction and shot.viewpoints:
            pair = np.isin(recording.agent_id, (act.agent, act.other))
            chosen[pair] = chosen[pair].any()
    chosen |= in_physics(recording)
    may_hold_hands = np.isin(recording.group_kind, (COUPLE, FAMILY))
    chosen |= may_hold_hands & np.isin(recording.group, recording.group[chosen])
    chosen |= np.isin(recording.agent_id, always)
    return chosen & rigged & ~recording.in_flock
