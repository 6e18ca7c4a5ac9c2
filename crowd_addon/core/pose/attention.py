"""Heads that look at things, and hands that reach for them."""

from typing import NamedTuple

import numpy as np

from ..data.recording import Recording
from ..maths.rotations import dot, norm
from ..maths.signals import ease, smoothed
from .actor import Actor
from .figure import Figure
from .footwork import UP
from .ik import bend_chain
from .trail import Trail

MOST_YAW, MOST_PITCH = np.radians(65), np.radians(30)
GIVES_UP = np.radians(115)  # a thing this far round is no longer looked at
LEAD = 0.35  # s by which the head turns before the body
GLANCE, GLANCE_EVERY = 1.5, 3.0  # s
GLANCE_RANGE = 1.2, 6.0  # m
SPINE_STIFFNESS = 25.0  # against an arm's joints, in a reach


class Target(NamedTuple):
    point: np.ndarray  # (frames, 3)
    weight: np.ndarray  # (frames,) 0 to 1


def glances(actor: Actor, trail: Trail, recording: Recording, agent: int) -> Target:
    """Now and then, at the face of the nearest one ahead who is not going the same way."""
    frames, neck = len(trail.position), actor.anatomy.neck
    point, weight = trail.position + trail.ahead, np.zeros(frames)
    length = max(round(GLANCE * trail.fps), 2)
    eyes = actor.standing.head(neck[-1])[0, 2] if neck else 0.0
    every = max(round(GLANCE_EVERY * (1.5 + 0.5 * trail.manner(5)) * trail.fps), length)
    for first in range(round((1 + trail.manner(6)) / 2 * every), frames - length, every):
        now = trail.first + first
        offsets = recording.position[now] - trail.position[first]
        gaps = norm(offsets)
        seen = (offsets @ trail.ahead[first] > 0.6 * gaps) & (np.abs(offsets[:, 2]) < eyes)
        seen &= np.cos(recording.heading[now] - trail.heading[first]) < 0.5
        seen &= recording.active[now] & recording.active[now + length]
        seen &= (GLANCE_RANGE[0] < gaps) & (gaps < GLANCE_RANGE[1])
        if seen.any():
            other = np.where(seen, gaps, np.inf).argmin()
            point[first : first + length] = (
                recording.position[now : now + length, other] + eyes * UP
            )
            weight[first : first + length] = ease(
                3.5 * (0.5 - np.abs(np.linspace(-0.5, 0.5, length)))
            )
    return Target(point, weight)


def look(actor: Actor, figure: Figure, trail: Trail, target: Target | None) -> None:
    """With nothing to look at, the head leads the body into turns."""
    neck, frames = actor.anatomy.neck[-2:], np.arange(len(trail.position))
    if not neck:
        return
    yaw = np.interp(frames + LEAD * trail.fps, frames, trail.heading) - trail.heading
    pitch = np.zeros_like(yaw)
    if target is not None:
        offset = target.point - figure.head(neck[-1])
        toward = np.arctan2(dot(offset, trail.left), dot(offset, trail.ahead))
        weight = target.weight * ease((GIVES_UP - np.abs(toward)) / (GIVES_UP - MOST_YAW))
        yaw += (toward - yaw) * weight
        pitch = np.arctan2(offset[:, 2], norm(offset[:, :2])) * weight
    yaw = smoothed(np.clip(yaw, -MOST_YAW, MOST_YAW), 0.1 * trail.fps)
    pitch = smoothed(np.clip(pitch, -MOST_PITCH, MOST_PITCH), 0.1 * trail.fps)
    figure.turn(neck[-1], -trail.left * pitch[:, None])
    for bone in neck:
        figure.turn(bone, np.outer(yaw / len(neck), UP))


def reach(actor: Actor, figure: Figure, arm: int, target: Target) -> None:
    """Bring a wrist to the target. The spine helps, but only with what the arm cannot do."""
    spine, limb = actor.anatomy.spine[-2:], actor.anatomy.arms[arm]
    wrist = figure.head(limb[-1])
    goal = wrist + (target.point - wrist) * target.weight[:, None]
    bend_chain(
        figure,
        (*spine, *limb),
        goal,
        [SPINE_STIFFNESS] * len(spine) + [1.0] * (len(limb) - 1),
        rounds=20,
    )
