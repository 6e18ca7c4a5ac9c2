"""Turns heads toward what agents look at."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import doubles, inlined, kernel
from ..maths.rotations import norm, unit
from ..maths.signals import ease, smooth_into, value_at
from ..maths.vectors import Vec, Z, clamped, put, smoothstep, vec, vec_of
from ..recording.recording import Recording
from .actor import Actor
from .agent_path import Root, Trail
from .foot_locking import UP
from .forward_kinematics import (
    Bones,
    Figure,
    axes_at,
    head_at,
    refresh,
    turn_bone,
    yaw_bone,
)
from .script import GazeCue

MOST_YAW, MOST_PITCH = np.radians(65), np.radians(30)
GIVES_UP = np.radians(115)  # a thing this far round is no longer looked at
LEAD = 0.35  # s by which the head turns before the body
GLANCE, GLANCE_EVERY = 1.5, 3.0  # s
GLANCE_RANGE = 1.2, 6.0  # m
TURNING = 0.4  # s that a head takes to turn to something; it turns back half as fast
NOD = 0.12  # s: the head's motion that is quicker than this goes on during a look


class Target(NamedTuple):
    """Holds the point that an agent looks at in each frame, and how firmly."""

    point: np.ndarray  # (frames, 3)
    weight: np.ndarray  # (frames,) 0 to 1


def glances(eyes: float, trail: Trail, recording: Recording, agent: int) -> Target:
    """Return glances, now and then, at the nearest one ahead who is not going the same way.

    `eyes` is the height of its head, and `agent` its own column of the recording, or -1.
    """
    frames = len(trail.position)
    point, weight = trail.position + trail.ahead, np.zeros(frames)
    length = max(round(GLANCE * trail.fps), 2)
    every = max(round(GLANCE_EVERY * (1.5 + 0.5 * trail.trait(5)) * trail.fps), length)
    for first in range(round((1 + trail.trait(6)) / 2 * every), frames - length, every):
        now = trail.first + first
        offsets = recording.position[now] - trail.position[first]
        gaps = norm(offsets)
        seen = (offsets @ trail.ahead[first] > 0.6 * gaps) & (np.abs(offsets[:, 2]) < eyes)
        seen &= np.cos(recording.heading[now] - trail.heading[first]) < 0.5
        seen &= recording.active[now] & recording.active[now + length]
        seen &= (GLANCE_RANGE[0] < gaps) & (gaps < GLANCE_RANGE[1])
        seen &= np.arange(len(seen)) != agent  # an edit may have moved it from there
        if seen.any():
            other = np.where(seen, gaps, np.inf).argmin()
            point[first : first + length] = (
                recording.position[now : now + length, other] + eyes * UP
            )
            weight[first : first + length] = ease(
                3.5 * (0.5 - np.abs(np.linspace(-0.5, 0.5, length)))
            )
    return Target(point, weight)


def with_looks(
    actor: Actor, figure: Figure, trail: Trail, gaze: Target | None, looks: Sequence[GazeCue]
) -> Target | None:
    """Return the gaze with a script's looks over it. Each look takes over from the last."""
    if not looks or not actor.anatomy.neck:
        return gaze
    head, seconds = figure.head(actor.anatomy.neck[-1]), trail.seconds
    way, weight = trail.ahead.copy(), np.zeros(len(head))
    if gaze is not None:
        way, weight = unit(gaze.point - head), gaze.weight.copy()
    for start, end, track in looks:
        at = slice(*np.searchsorted(seconds, (start, end + 2 * TURNING)))
        share = ease(np.minimum(seconds[at] - start, (end - seconds[at]) / 2 + TURNING) / TURNING)
        places = np.transpose([np.interp(seconds[at], track.times, x) for x in track.positions.T])
        weight[at] += share * (1 - weight[at])
        share /= np.maximum(weight[at], 1e-9)
        way[at] += (unit(places - head[at]) - way[at]) * share[:, None]
    return Target(head + way, weight)


def look(actor: Actor, figure: Figure, trail: Trail, target: Target | None) -> None:
    """Turn the neck and the head toward a target.

    With nothing to look at, the head leads the body into turns.
    """
    if neck := actor.anatomy.neck[-2:]:
        frames = len(figure.poses)
        point, weight = target or (trail.position, np.zeros(frames))
        gaze = Target(figure.per_frame(point), doubles(weight))
        room = np.empty((3, frames)), np.empty((3, frames, 3))
        _look(figure.bones, figure.indices(neck), doubles(actor.face), trail.root, gaze, *room)


@kernel
def _look(
    bones: Bones,
    neck: np.ndarray,
    face: np.ndarray,
    root: Root,
    target: Target,
    room: np.ndarray,
    vectors: np.ndarray,
) -> None:
    head, yaws, pitches, eased = neck[-1], room[0], room[1], room[2]
    turns, faces, aheads = vectors[0], vectors[1], vectors[2]
    refresh(bones, head)
    for frame in range(len(yaws)):
        put(turns, frame, axes_at(bones, head, frame).apply(vec_of(face)))
    # The clips' own glances are undone, and their nods are kept.
    smooth_into(turns, NOD * root.fps, faces)
    smooth_into(root.ahead, NOD * root.fps, aheads)
    for frame in range(len(yaws)):
        yaw = value_at(root.heading, frame + LEAD * root.fps) - root.heading[frame]
        yaw *= 1 - root.matched[frame]
        yaws[frame], pitches[frame] = clamped(yaw, -MOST_YAW, MOST_YAW), 0.0
        if target.weight[frame] != 0:
            way, own = vec(target.point, frame) - head_at(bones, head, frame), vec(faces, frame)
            toward = _yaw_from(vec(root.ahead, frame), way)
            weight = smoothstep((GIVES_UP - abs(toward)) / (GIVES_UP - MOST_YAW))
            weight *= target.weight[frame]
            yaw = clamped(yaw + (toward - yaw) * weight, -MOST_YAW, MOST_YAW)
            yaws[frame] = yaw - _yaw_from(vec(aheads, frame), own) * weight
            pitch = clamped(_pitch_of(way) * weight, -MOST_PITCH, MOST_PITCH)
            pitches[frame] = pitch - _pitch_of(own) * weight
    smooth_into(pitches, 0.1 * root.fps, eased)
    for frame in range(len(yaws)):
        put(turns, frame, Z.cross(vec(faces, frame)).unit() * -eased[frame])
    turn_bone(bones, head, turns)
    smooth_into(yaws, 0.1 * root.fps, eased)
    for bone in neck:
        yaw_bone(bones, bone, eased, 1 / len(neck))


@inlined
def _yaw_from(ahead: Vec, way: Vec) -> float:
    return math.atan2(ahead.cross(way).z, ahead.dot(way))


@inlined
def _pitch_of(way: Vec) -> float:
    return math.atan2(way.z, way.level().norm())
