"""Turns the stretches that matching chose into layers, contacts and a body's lead on its root."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..animation.actor import Actor
from ..animation.agent_path import Root, Trail
from ..animation.layers import Layer
from ..animation.matched import Matched
from ..maths.deferred import doubles, kernel
from ..maths.signals import (
    ease,
    envelop_into,
    interpolated,
    slope,
    slope_at,
    smooth_into,
    smoothed,
    value_at,
)
from ..maths.vectors import ZERO, Vec, Z, put, vec
from .clips import RATE, LibraryClip
from .features import STEPPING

LOOPS_FADE, FADE, STANDING_FADE = 0.32, 0.5, 0.9  # s; into the loops, and between two clips
TEMPO_WIDTH = 0.2  # s over which a change of tempo is spread
CATCHING_UP = 0.4  # s in which a body returns to its root
MOST_OFFSET, MOST_TURN = 0.08, np.radians(22)  # m for a person
_AROUND = np.linspace(-0.5, 0.5, 9)
TRACK = "Library"
ROLE, LOOP_ROLE = "library ", "loop "  # which start the keys among a character's clips


class Segment(NamedTuple):
    """Says when an agent plays a clip, and how fast. Each end is in the middle of a fade."""

    clip: LibraryClip
    start: float  # s
    end: float
    times: np.ndarray  # s
    samples: np.ndarray  # of the clip at those times; in a loop they go on rising

    def samples_at(self, seconds: np.ndarray) -> np.ndarray:
        """Return the clip's samples at any times. Beyond its own, it keeps its tempo."""
        times, samples = self.times, self.samples
        tempos = (
            (samples[1:] - samples[:-1]) / (times[1:] - times[:-1]) if len(times) > 1 else [RATE]
        )
        before, after = (
            np.minimum(seconds - self.times[0], 0),
            np.maximum(seconds - self.times[-1], 0),
        )
        return (
            np.interp(seconds, self.times, self.samples) + before * tempos[0] + after * tempos[-1]
        )


def role_of(clip: LibraryClip) -> str:
    """Return the key of a library clip among a character's clips."""
    return ROLE + clip.name


def title_of(role: str) -> str:
    """Return the name under which the user sees one of a character's clips."""
    return role.partition(" ")[2] if role.startswith((ROLE, LOOP_ROLE)) else role.title()


def matched_of(segments: Sequence[Segment], actor: Actor, trail: Trail) -> Matched | None:
    """Return what the pose pass needs of an agent's segments, or None if there are none."""
    if not segments:
        return None
    frames, fps = len(trail.heading), trail.fps
    size = actor.limbs[0].length / segments[0].clip.body.leg_length
    (contact, pivot), (motion, offset) = np.zeros((2, 2, frames)), np.zeros((2, frames, 3))
    mix, played = _Mix(contact, pivot, motion, offset, np.zeros(frames)), []
    for segment, weight in zip(segments, _weights(segments, trail.seconds), strict=True):
        clip, at = segment.clip, weight.nonzero()[0]
        if not len(at):
            continue
        near, last = np.arange(max(at[0] - 1, 0), min(at[-1] + 2, frames)), len(clip.poses) - 1
        samples = smoothed(segment.samples_at(trail.seconds[near]), TEMPO_WIDTH * fps)
        samples = samples if clip.is_loop else samples.clip(0.01, last - 0.01)
        _mix_in(_table_of(clip), samples, weight, int(near[0]), fps / RATE, size, mix)
        played.append((clip, weight, near, np.interp(np.arange(frames), near, samples / last)))
    turn, stepping = np.empty(frames), np.empty(frames)
    _follow(trail.root, MOST_OFFSET * size, mix, turn, stepping)
    layers = _layers(played, 1 - mix.share)
    return Matched(layers, mix.share, mix.contact, mix.pivot, mix.offset, turn, stepping > 0)


class _Mix(NamedTuple):
    """Holds the weighted sums of what an agent's clips say on each frame."""

    contact: np.ndarray  # (2, frames)
    pivot: np.ndarray  # (2, frames) radians a second, until they are added up
    motion: np.ndarray  # (frames, 3) m/s ahead and to the left, and radians a second
    offset: np.ndarray  # (frames, 3)
    share: np.ndarray


@lru_cache(maxsize=1024)
def _table_of(clip: LibraryClip) -> np.ndarray:
    """Return (7, samples) a clip's contacts, pivots, velocity and turning."""
    motion = clip.velocity.real, clip.velocity.imag, slope(clip.heading) * RATE
    return doubles([*clip.contact.T, *clip.pivot.T, *motion])


@kernel
def _mix_in(
    table: np.ndarray,
    samples: np.ndarray,
    weight: np.ndarray,
    first: int,
    frame_rate: float,
    size: float,
    mix: _Mix,
) -> None:
    """Add a clip that plays these samples from a frame on. `frame_rate` is against the clip's."""
    for at in range(len(samples)):
        frame, sample = first + at, samples[at] % (table.shape[1] - 1)
        tempo = slope_at(samples, at) * frame_rate * weight[frame]
        mix.share[frame] += weight[frame]
        for side in range(2):
            mix.contact[side, frame] += value_at(table[side], sample) * weight[frame]
            mix.pivot[side, frame] += value_at(table[2 + side], sample) * tempo
            mix.motion[frame, side] += value_at(table[4 + side], sample) * tempo * size
        mix.motion[frame, 2] += value_at(table[6], sample) * tempo


@kernel
def _follow(root: Root, most: float, mix: _Mix, turn: np.ndarray, stepping: np.ndarray) -> None:
    """Fill in how far the body leads its root to move as its clips do, and when it steps."""
    lead, leads, share, fps = ZERO, mix.motion, mix.share, root.fps
    for frame in range(len(share)):
        share[frame] = 1.0 if share[frame] > 1 - 1e-9 else share[frame]
        own = vec(mix.motion, frame)
        gain = vec(root.ahead, frame) * own.x + vec(root.left, frame) * own.y + Z * own.z
        path = vec(root.velocity, frame).level() + Z * (slope_at(root.heading, frame) * fps)
        lead = lead + (gain - path * share[frame]) * (1 / fps)
        put(leads, frame, lead)
        turn[frame] = 1 - share[frame]
        for side in range(2):
            before = mix.pivot[side, frame - 1] if frame else 0.0
            mix.pivot[side, frame] = before + mix.pivot[side, frame] / fps
    smooth_into(leads, CATCHING_UP * fps, mix.offset)
    envelop_into(turn, 0.2 * fps, stepping, turn)
    for frame in range(len(share)):
        lead, shown = vec(leads, frame) - vec(mix.offset, frame), 1 - turn[frame]
        offset = Vec(math.tanh(lead.x / most), math.tanh(lead.y / most), 0.0)
        put(mix.offset, frame, offset * (most * shown))
        turn[frame] = MOST_TURN * math.tanh(lead.z / MOST_TURN) * shown
        stepping[frame] = min(mix.contact[0, frame], mix.contact[1, frame]) < 0
    envelop_into(stepping, STEPPING * fps / 4, leads.reshape(leads.size), stepping)


def _weights(segments: Sequence[Segment], seconds: np.ndarray) -> list[np.ndarray]:
    """Return each segment's share of the pose. Where two meet, their shares add up to 1."""
    fades = {time: LOOPS_FADE for segment in segments for time in (segment.start, segment.end)}
    for one, other in pairwise(segments):
        if one.end == other.start:
            room = min(one.end - one.start, other.end - other.start, STANDING_FADE)
            # A body that stands has nothing to hide a quick change in.
            stands = _stands(one, one.end, room) and _stands(other, one.end, room)
            fades[one.end] = room if stands else min(room, FADE)

    def past(time: float) -> np.ndarray:
        return ease((seconds - time) / fades[time] + 0.5)

    return [np.maximum(past(segment.start) - past(segment.end), 0) for segment in segments]


def _stands(segment: Segment, time: float, seconds: float) -> bool:
    """Tell whether both feet are down for all of these seconds around a time."""
    samples = segment.samples_at(time + _AROUND * seconds)
    return bool((interpolated(segment.clip.contact, samples) > 0).all())


def _layers(
    played: Sequence[tuple[LibraryClip, np.ndarray, np.ndarray, np.ndarray]], below: np.ndarray
) -> list[Layer]:
    """Stack the played clips on as few tracks as they fit. `below` is the share of the loops."""
    tracks: list[list[int]] = []
    for number, (_, _, near, _) in enumerate(played):
        free = (track for track in tracks if played[track[-1]][2][-1] < near[0])
        if (track := next(free, None)) is None:
            tracks.append(track := [])
        track.append(number)
    layers = []
    for height, track in enumerate(tracks, 1):
        for clip, weight, _, loops in (played[number] for number in track):
            below = below + weight
            influence = np.divide(weight, below, out=np.zeros_like(weight), where=weight > 0)
            layers.append(
                Layer(role_of(clip), loops, influence, weight > 0, track=f"{TRACK} {height}")
            )
    return layers
