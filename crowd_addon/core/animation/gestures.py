"""Decides when agents gesture, and makes layers of that over the gait."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..maths.signals import ease
from .actor import Actor
from .agent_path import Trail
from .layers import Layer
from .skeleton import ROTATION, Clip
from .style import Gesture, Style
from .traits import RandomTraits
from .transitions import among_nearest

FADE = 0.55  # s
SHORTEST = 2.0  # s at full strength, for which a loop repeats
END = 1 - 1e-3  # of a clip that plays once: at 1 it would be back at its start
ONCE = 1 - END, END
SEAMLESS = 0.01  # between the quaternions of a loop's first and last pose
LEEWAY = 1.0  # s by which a gesture may wait, and a loop go on, for a like pose: about one stride
WAYS = 64  # that are tried
IN_FADE = FADE * np.array([0.25, 0.5, 0.75])


class _Ways(NamedTuple):
    """Holds the timings that are tried for one gesture."""

    delay: np.ndarray  # (WAYS,) s
    length: np.ndarray  # (WAYS,) s with both fades
    entry: np.ndarray  # (WAYS,) the share of a loop that is skipped
    once: float  # s
    is_loop: bool

    def played(self, since: np.ndarray, entry: np.ndarray) -> np.ndarray:
        if self.is_loop:
            return entry + since / self.once
        return np.clip((since - FADE) / self.once, 1 - END, END)


def gesture_layers(
    actor: Actor, trail: Trail, style: Style, gait: Sequence[Layer], busy: np.ndarray
) -> list[Layer]:
    """Return a layer for each gesture that an agent makes.

    They never overlap, and yield to runs and acts.
    """
    if not style.gestures or style.gesture_rate <= 0:
        return []
    rng, period = trail.stream(8), 60 / style.gesture_rate
    seconds = trail.seconds
    weights = np.array([gesture.weight for gesture in style.gestures])
    loops, influence = np.zeros((2, len(weights), len(seconds)))
    rest = 4 / trail.fps  # so that each has a strip of its own
    # Well before the shot, so that it opens on a crowd that is neither still nor in unison.
    start = -rng.uniform(1, 3) * max(period, 5.0)
    while start < seconds[-1]:
        chosen = rng.choice(len(weights), p=weights / weights.sum())
        gesture = style.gestures[chosen]
        clip = actor.clips[gesture.role]
        once = max(clip.seconds, 1 / trail.fps) / rng.uniform(0.9, 1.1)
        ways = _ways(clip, once, rng)
        best = _best(actor, trail, gait, gesture, ways, start)
        delay, length, entry = ways.delay[best], ways.length[best], ways.entry[best]
        since = seconds - start - delay
        later = since > -rest / 2
        if later.any():
            played = ways.played(np.minimum(since[later], length + rest), entry)
            loops[chosen, later] = np.ceil(loops[chosen, later.argmax()]) + 1 + played
        influence[chosen] += ease(np.minimum(since, length - since) / FADE)
        start += delay + length + rest + max(period - delay - length, 0) * rng.uniform(0.2, 1.8)
    influence *= (1 - trail.run_weight) * (1 - busy)
    return [
        Layer(gesture.role, time, share, share > 0, gesture.bones)
        for gesture, time, share in zip(style.gestures, loops, influence, strict=True)
        if share.any()
    ]


def with_hold(acts: list[Layer], actor: Actor, trail: Trail, style: Style) -> list[Layer]:
    """Return the layers of acts with the one in which an agent holds its prop, if it has one."""
    if style.hold is None:
        return acts
    role, always = style.hold.role, np.ones(len(trail.seconds))
    loops = trail.idle_phase + trail.seconds / max(actor.clips[role].seconds, 1 / trail.fps)
    hold = Layer(role, loops, always, always > 0, style.hold.bones)
    return [hold, *acts] if style.hold.yields_to_acts else [*acts, hold]


class Round(NamedTuple):
    """Holds one gesture for each of some agents. Each array is (agents,)."""

    chosen: np.ndarray  # among the style's gestures
    start: np.ndarray  # s
    length: np.ndarray  # s with both fades
    once: np.ndarray  # s of the clip
    is_loop: np.ndarray
    entry: np.ndarray  # the share of a loop that is skipped


def timetable(
    style: Style,
    clips: Sequence[Clip],
    traits: RandomTraits,
    agents: np.ndarray,
    frames: int,
    fps: float,
) -> Iterator[Round]:
    """Yield the gestures of many agents at once, which never overlap. `clips` are the style's."""
    seconds = np.array([max(clip.seconds, 1 / fps) for clip in clips])
    repeats = np.array([is_loop(clip) for clip in clips])
    lengths = np.where(repeats, np.maximum(seconds, SHORTEST), seconds) + 2 * FADE
    limits = np.cumsum([gesture.weight for gesture in style.gestures])
    # One gesture in each period, anywhere in it.
    period = max(60 / style.gesture_rate, lengths.max())
    offset = traits.uniform("Gesture Offset")[agents]
    for turn in range(int((frames - 1) / fps / period) + 2):
        kind, delay, entry = (
            traits.uniform(f"Gesture {name}", turn)[agents] for name in ("Kind", "Delay", "Entry")
        )
        chosen = np.searchsorted(limits / limits[-1], kind, side="right")
        start = (turn - offset) * period + delay * (period - lengths[chosen])
        yield Round(chosen, start, lengths[chosen], seconds[chosen], repeats[chosen], entry)


def _ways(clip: Clip, once: float, rng: np.random.Generator) -> _Ways:
    delay, extra, entry = rng.random((3, WAYS))
    if is_loop(clip):
        length = max(once, SHORTEST) + 2 * FADE + LEEWAY * extra
        return _Ways(LEEWAY * delay, length, entry, once, True)
    return _Ways(LEEWAY * delay, np.full(WAYS, once + 2 * FADE), 0 * entry, once, False)


def _best(
    actor: Actor, trail: Trail, gait: Sequence[Layer], gesture: Gesture, ways: _Ways, start: float
) -> int:
    """Return the timing whose poses are nearest the gait's while it fades in and out."""
    since = np.c_[np.tile(IN_FADE, (WAYS, 1)), ways.length[:, None] - IN_FADE]
    frames = np.rint((start + ways.delay[:, None] + since) * trail.fps).astype(int) - trail.first
    frames = np.clip(frames, 0, len(trail.heading) - 1)
    own = actor.shapes.at(gesture.role, ways.played(since, ways.entry[:, None]), gesture.bones)
    below = np.zeros_like(own)
    for layer in gait:
        shape = actor.shapes.at(layer.role, layer.loops[frames], gesture.bones)
        below += (shape - below) * (layer.influence * layer.shows)[frames, None]
    return among_nearest(own, below, np.ones(since.shape[1]), 0.0)


def is_loop(clip: Clip) -> bool:
    """Return whether a clip ends in the pose that it starts in."""
    first, last = clip.poses[[0, -1]][..., ROTATION]
    return bool(np.abs(first - last).max() < SEAMLESS)
