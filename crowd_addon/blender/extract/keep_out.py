"""The camera's keep-out zone, as moving boxes that are steered round but are not solid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.data.errors import CrowdError
from ...core.data.scenario import Mover
from ..properties.settings import settings_of
from .cameras import cameras_of
from .clock import Clock
from .geometry import meters_per_unit
from .placements import RATE
from .stage import staged

_CLEARING = 4.0  # s before a cut at which the next camera's zone starts to grow
_PIECES = 3  # of the line of sight, so that a tilted one stays over the heads that it clears
_ELBOW_ROOM = 0.6  # m before a subject at which the lane ends
_SEEN_AT = 1.0  # m above a subject's origin, at least: that is mostly between its feet


def keep_out_of(scene: Scene, clock: Clock) -> list[Mover]:
    zone, cameras = settings_of(scene).keep_out, sorted(cameras_of(scene), key=lambda c: c.name)
    if not zone.enabled:
        return []
    if not cameras:
        raise CrowdError(
            "Camera Keep-Out is on, and the scene has no camera. Add one, or switch it off"
        )
    frames, unit = clock.frames(RATE), meters_per_unit(scene)
    with staged(scene, {*cameras, zone.subject} - {None}) as stage:
        samples = [
            [np.array(each.evaluated_get(graph).matrix_world) for each in stage.stand_ins.values()]
            for graph in map(stage.at, frames.tolist())
        ]
        matrices = dict(zip(stage.stand_ins, np.array(samples).swapaxes(0, 1), strict=True))
    movers, times = [], clock.seconds(frames)
    for camera in cameras:
        eye, ahead = matrices[camera][:, :3, 3] * unit, -matrices[camera][:, :3, 2]
        length = np.full(len(eye), zone.distance)
        if zone.subject:
            ahead = matrices[zone.subject][:, :3, 3] * unit + [0, 0, _SEEN_AT] - eye
            length = np.maximum(np.linalg.norm(ahead, axis=1) - _ELBOW_ROOM, 0)
        ahead = ahead / np.maximum(np.linalg.norm(ahead, axis=1, keepdims=True), 1e-9)
        grown = _grown(times, _is_live(scene, camera, frames))[:, None]
        movers += [
            Mover(
                name=f"Keep-out of {camera.name}",
                times=times,
                centers=centers,
                sizes=sizes * np.c_[grown, grown, grown > 0],
                headings=headings,
                passage="avoid",
                solid=False,
            )
            for centers, sizes, headings in _boxes(zone, eye, ahead * length[:, None])
        ]
    return movers


def _boxes(zone: Any, eye: np.ndarray, sight: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    if zone.radius:
        yield eye, np.full(eye.shape, 2 * zone.radius), np.zeros(len(eye))
    if sight.any():
        piece, width = sight / _PIECES, np.full(len(eye), zone.width)
        sizes = np.c_[np.hypot(piece[:, 0], piece[:, 1]) + 0.05, width, np.abs(piece[:, 2]) + width]
        for index in range(_PIECES):
            yield eye + (index + 0.5) * piece, sizes, np.arctan2(sight[:, 1], sight[:, 0])


def _is_live(scene: Scene, camera: Object, frames: np.ndarray) -> np.ndarray:
    """As in Blender, the first marker's camera also has the frames before it."""
    cuts = sorted((each for each in scene.timeline_markers if each.camera), key=lambda m: m.frame)
    if not cuts:
        return np.ones(len(frames), bool)
    current = np.searchsorted([cut.frame for cut in cuts[1:]], frames, side="right")
    return np.array([cut.camera == camera for cut in cuts])[current]


def _grown(times: np.ndarray, is_live: np.ndarray) -> np.ndarray:
    """From 0 to 1. It is whole a second before the cut, by when the last have stepped out."""
    next_live = np.minimum.accumulate(np.where(is_live, times, np.inf)[::-1])[::-1]
    return np.clip((_CLEARING - (next_live - times)) / (_CLEARING - 1), 0, 1)
