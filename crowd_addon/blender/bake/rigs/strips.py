"""Writes one agent's clips as NLA tracks: a strip for each stretch in which a clip shows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Action, AnimData, NlaStrip, NlaTrack

from ....core.animation.layers import Layer
from ....core.animation.skeleton import Clip
from ....core.library.segments import title_of
from ....core.maths.signals import runs
from ..curves import clip_frames, write_linear

TIME_TOLERANCE = 1e-3  # frames
INFLUENCE_TOLERANCE = 1e-4


def write_strips(
    animation: AnimData,
    layers: Sequence[Layer],
    frames: np.ndarray,
    fps: float,
    clips: Mapping[Any, Clip],
    actions: Mapping[Any, Action],
    has_handle: bool = False,
) -> None:
    """Write an NLA track for each layer, with a strip for each stretch in which it shows.

    With `has_handle`, the first frames lie before the shot, so no strip has to hold for them.
    """
    for index, (role, loops, influence, shows, _, shared) in enumerate(layers):
        length = clip_frames(clips[role], fps)
        if not (index and shared and shared == layers[index - 1].track):
            track = animation.nla_tracks.new()
            track.name = shared or role.title()
        for span in _stretches(shows):
            # Never wrapped, or it would play backward between two frames.
            time = (loops[span] - np.floor(loops[span.start])) * length
            strip = _add_strip(track, actions[role], frames[span], time, influence[span])
            strip.name = title_of(role) if shared else track.name
            # Motion blur looks just beyond the first and last frames.
            # A strip that holds backward holds forward too, where it may cover other layers.
            if span.start == 0 and (span.stop == len(frames) or not has_handle):
                strip.extrapolation = "HOLD"
            else:
                strip.extrapolation = "HOLD_FORWARD" if span.stop == len(frames) else "NOTHING"


def _stretches(shows: np.ndarray) -> list[slice]:
    """Return the runs of samples, each with one more at either end to fade over."""
    widened = shows.copy()
    widened[1:] |= shows[:-1]
    widened[:-1] |= shows[1:]
    return [slice(start, stop) for start, stop in runs(widened).tolist()]


def _add_strip(
    track: NlaTrack, action: Action, frames: np.ndarray, time: np.ndarray, influence: np.ndarray
) -> NlaStrip:
    strip = track.strips.new(track.name, int(frames[0]), action)
    strip.action_slot = action.slots[0]
    strip.use_sync_length = False
    strip.use_animated_time = strip.use_animated_time_cyclic = True
    keyed = [("strip_time", time, TIME_TOLERANCE)]
    if influence.min() < 1:
        strip.use_animated_influence = True
        keyed.append(("influence", influence, INFLUENCE_TOLERANCE))
    for path, values, tolerance in keyed:
        curve = strip.fcurves.find(path)
        curve.keyframe_points.clear()  # switching it on inserted a key
        write_linear(curve, frames, values, tolerance)
    strip.frame_end = max(frames[-1], frames[0] + 1)
    return strip
