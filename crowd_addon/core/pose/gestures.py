"""When an agent gestures, as layers over its gait."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..data.skeleton import ROTATION, Clip
from ..maths.signals import ease
from .layers import Layer
from .style import Style
from .trail import Trail

FADE = 0.55  # s
SHORTEST = 2.0  # s at full strength, for which a loop repeats
END = 1 - 1e-3  # of a clip that plays once: at 1 it would be back at its start
SEAMLESS = 0.01  # between the quaternions of a loop's first and last pose


def gesture_layers(clips: Mapping[Any, Clip], trail: Trail, style: Style) -> list[Layer]:
    """One for each gesture that the agent makes. They never overlap, and runners make none."""
    if not style.gestures or style.gesture_rate <= 0:
        return []
    rng, period = trail.stream(8), 60 / style.gesture_rate
    seconds = (trail.first + np.arange(len(trail.heading))) / trail.fps
    weights = np.array([gesture.weight for gesture in style.gestures])
    loops, influence = np.zeros((2, len(weights), len(seconds)))
    rest = 4 / trail.fps  # so that each has a strip of its own
    # Well before the shot, so that it opens on a crowd that is neither still nor in unison.
    start = -rng.uniform(1, 3) * max(period, 5.0)
    while start < seconds[-1]:
        chosen = rng.choice(len(weights), p=weights / weights.sum())
        clip = clips[style.gestures[chosen].role]
        tempo = rng.uniform(0.9, 1.1)
        once, since = max(clip.seconds, 1 / trail.fps) / tempo, seconds - start
        if _is_loop(clip):
            length, played = max(once, SHORTEST) + 2 * FADE, since / once
        else:
            length, played = once + 2 * FADE, np.clip((since - FADE) / once, 1 - END, END)
        later = since > -rest / 2
        if later.any():
            ahead = np.ceil(loops[chosen, later.argmax()]) + 1
            loops[chosen, later] = ahead + np.minimum(played, (length + rest) / once)[later]
        influence[chosen] += ease(np.minimum(since, length - since) / FADE)
        start += length + rest + max(period - length, 0) * rng.uniform(0.2, 1.8)
    influence *= 1 - trail.run_weight
    return [
        Layer(gesture.role, time, share, share > 0, gesture.bones)
        for gesture, time, share in zip(style.gestures, loops, influence, strict=True)
        if share.any()
    ]


def _is_loop(clip: Clip) -> bool:
    first, last = clip.poses[[0, -1]][..., ROTATION]
    return bool(np.abs(first - last).max() < SEAMLESS)
