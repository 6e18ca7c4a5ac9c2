"""Reads the motion that a bake must repeat: that of frozen agents, and of protected rigs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.editing.lengthening import combined, release_times, widened
from ...core.editing.timing import resampled
from ...core.maths.signals import slope, smoothed
from ...core.recording.excerpts import excerpt
from ...core.recording.recording import IDS_PER_POPULATION, Recording
from ...core.recording.report import Notice, Report
from ...core.recording.windows import trimmed
from ...core.scenario.frozen import Frozen
from ...core.scenario.kinds import Kind
from ...core.scenario.population import Character
from ...core.scenario.scenario import Scenario
from ..last_bake import stored_recordings
from ..last_bake.ownership import protected_rigs
from ..looks.appearance import Appearance
from ..properties.edit import ids_of, named
from ..properties.kinds import kind_of
from ..properties.settings import population_keys, settings_of
from .clock import Clock, clock_of
from .transforms import placements_of

STEADYING = 0.1  # s over which the sway of a rig's steps is evened out


class Held(NamedTuple):
    """Holds the motion, looks and ids of the frozen and protected agents."""

    frozen: Frozen | None
    appearances: list[Appearance]
    protected: frozenset[int]  # ids
    warnings: list[Notice]
    # Motions that are shorter than the shot, each with the sample at which it starts.
    outlasted: Sequence[tuple[int, Recording]] = ()


def held_in(scene: Scene, scenario: Scenario) -> Held:
    """Read the motion and looks of a scene's frozen and protected agents."""
    crowd, clock, rigs = settings_of(scene), clock_of(scene), protected_rigs(scene)
    keys, parts, appearances, warnings = population_keys(crowd), [], [], list[Notice]()
    outlasted: list[tuple[int, Recording]] = []
    span = clock.first, clock.last
    for row in crowd.frozen:
        own = (x for x in row.spans if x.data and (x.first_frame, x.last_frame) == span)
        data, start = next(((x.data, x.first_frame) for x in own), (row.data, row.frame_start))
        motion, appearance = (
            stored_recordings.motion_in(data),
            stored_recordings.appearance_in(data),
        )
        ids = [agent for agent in ids_of(row) if agent not in rigs]
        if motion is None or appearance is None:
            message = f"The motion of '{row.name}' was deleted from the file. Unfreeze them"
            warnings.append(Notice("frozen", message, ids))
            continue
        if lost := [agent for agent in ids if agent // IDS_PER_POPULATION not in keys]:
            message = (
                f"'{row.name}' holds {named(lost)} of a population that was removed, so they are "
                "not baked. Undo that, or unfreeze them"
            )
            warnings.append(Notice("frozen", message, lost))
        motion, appearance = excerpt(motion, set(ids) - set(lost)), appearance.only(ids)
        first, frames = start - clock.first, clock.last - clock.first + 1
        if (first, len(motion.active), motion.fps) == (0, frames, clock.fps):
            parts.append(Frozen(motion=motion))
        else:
            appearance = replace(appearance, awareness={})
            motion, first = _within(motion, first, frames, clock.fps)
            outlasted += [(first, motion)] * (len(motion.active) < frames)
            parts.append(_walking_on(motion, first, frames, scenario))
        appearances.append(appearance)
    for agent in (row.agent_id for row in crowd.protected):
        if agent not in rigs:
            message = (
                f"The protected rig of agent {agent} was deleted, so the agent is baked "
                "again. Unprotect it, and hide it if it is to stay away"
            )
            warnings.append(Notice("protected", message, [agent]))
    pairs = zip(keys, crowd.populations, strict=True)
    flocks = {key for key, people in pairs if kind_of(people) is Kind.FLOCK}
    parts += [Frozen(motion=motion) for motion in _keyed(scene, rigs, flocks, clock)]
    return Held(combined(parts), appearances, frozenset(rigs), warnings, outlasted)


def _within(motion: Recording, first: int, frames: int, fps: float) -> tuple[Recording, int]:
    """Return what a shot has of a motion that starts at its sample `first`, and where that starts.

    Of a motion that lies outside the shot, that is its nearer end.
    """
    last = first + int((len(motion.active) - 1) * fps / motion.fps + 1e-6)
    start = min(max(first, 0), frames - 2)
    count = max(min(last, frames - 1) - start + 1, 2)
    if motion.fps == fps and first <= start and start + count - 1 <= last:
        return trimmed(motion, start - first, count), start
    return resampled(motion, (start - first + np.arange(count)) / fps, fps), start


def _walking_on(motion: Recording, first: int, frames: int, scenario: Scenario) -> Frozen:
    """Return agents who are frozen until their motion ends, and then simulated like any other."""
    if first + len(motion.active) == frames:
        return Frozen(motion=widened(motion, first, frames))
    # Those who had yet to enter do so as they would have.
    motion = excerpt(motion, motion.agent_id[motion.active.any(axis=0)])
    until = release_times(motion, scenario) + first / motion.fps
    return Frozen(motion=widened(motion, first, frames), until=until)


def _keyed(
    scene: Scene, rigs: dict[int, Object], flocks: set[int], clock: Clock
) -> Iterator[Recording]:
    """Yield a recording of each protected rig's motion, as it is keyed in the scene.

    It follows the bones, since an animator may key those and leave the object behind.
    """
    frames, gait = np.arange(clock.first, clock.last + 1), Character()
    placements = placements_of(scene, rigs.values(), frames, _joints)
    for agent, rig in rigs.items():
        (matrices, shown, joints), in_flock = placements[rig], agent // IDS_PER_POPULATION in flocks
        points = np.array(joints) @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
        path = np.median(points, axis=1)
        if not in_flock:
            path[:, 2] = points[..., 2].min(axis=1)
        if shown.any():  # Blender does not move an object while it is hidden
            path = np.transpose([np.interp(frames, frames[shown], x[shown]) for x in path.T])
        path = smoothed(path, STEADYING * clock.fps)
        steps = slope(path)
        speed = np.linalg.norm(steps[:, :2], axis=1) * clock.fps
        moving = (speed > 0.2) | (speed == speed.max())
        bearings = np.unwrap(np.arctan2(steps[moving, 1], steps[moving, 0]))
        channels: dict[str, Any] = {
            "position": path,
            "heading": np.interp(frames, frames[moving], bearings),
            "gait_phase": np.cumsum(speed) / clock.fps / gait.walk_stride,
            "move_weight": np.clip(speed / gait.walk_speed, 0, 1),
            **dict.fromkeys(("run_weight", "pitch", "bank"), 0 * speed),
        }
        channels = {name: values[:, None].astype(np.float32) for name, values in channels.items()}
        yield Recording(
            fps=clock.fps,
            agent_id=np.array([agent], np.int64),
            population=np.zeros(1, np.int32),
            character=np.full(1, -1, np.int32),
            variation=np.zeros((1, 4), np.float32),
            in_flock=np.array([in_flock]),
            active=shown[:, None],
            report=Report(1),
            **channels,
        )


def _joints(evaluated: Any) -> list[Any]:
    """Return the positions of a rig's deforming joints, in its own space."""
    bones = evaluated.pose.bones
    own = [bone for bone in bones if bone.bone.use_deform and bone.parent] or bones
    return [bone.head[:] for bone in own] or [(0.0, 0.0, 0.0)]
