"""Carries a performance on beyond its ends, and fades one that is kept into a longer one."""

from collections.abc import Mapping

import numpy as np

from ..maths.signals import ease, padded
from .layers import Layer
from .pose_pass import Performance

FADE = 0.4  # s beyond the kept frames, in which their performance gives way
_NO_TURN, _NO_SHIFT = np.array([1.0, 0, 0, 0]), np.zeros(3)


def carried_beyond(performance: Performance, before: int, after: int) -> Performance:
    """Return a performance with more frames, in which its clips play on and all else stays."""
    if not (before or after):
        return performance
    turns, shifts = (
        {bone: padded(values, before, after, False) for bone, values in each.items()}
        for each in (performance.turns, performance.shifts)
    )
    layers = [_played_on(layer, before, after) for layer in performance.layers]
    return performance._replace(layers=layers, turns=turns, shifts=shifts)


def _kept_share(frames: int, first: int, count: int, fps: float) -> np.ndarray:
    """Return (frames,) the weight of so many kept frames from `first`, which fades beyond them."""
    at = np.arange(frames)
    return ease(1 - np.abs(at - at.clip(first, first + count - 1)) / max(FADE * fps, 1))


def with_kept(values: np.ndarray, kept: np.ndarray, first: int, fps: float) -> np.ndarray:
    """Return (frames,) values with `kept` in their place from the sample `first`."""
    held = padded(kept, first, len(values) - first - len(kept), False)
    return np.asarray(values + (held - values) * _kept_share(len(values), first, len(kept), fps))


def faded_into(
    kept: Performance, first: int, whole: Performance, fps: float, roles: Mapping[str, str]
) -> Performance:
    """Return `whole` with `kept` in its place from the sample `first`.

    `roles` has the names of those clips of `kept` that have others now.
    """
    frames, count = len(whole.layers[0].loops), len(kept.layers[0].loops)
    if count == frames:
        layers = [x._replace(role=roles.get(x.role, x.role)) for x in kept.layers]
        return kept._replace(layers=layers)
    share = _kept_share(frames, first, count, fps)
    kept = carried_beyond(kept, first, frames - first - count)
    over, through = [], np.ones(frames)  # what the layers above let through
    for layer in reversed(kept.layers):
        influence = layer.influence * share
        if layer.bones is None:  # so that together they take just the share
            own = layer.influence * layer.shows
            fading = share * own * through / np.maximum(1 - share * (1 - through), 1e-9)
            influence, through = np.where(share < 1, fading, influence), through * (1 - own)
        role, shows = roles.get(layer.role, layer.role), layer.shows & (share > 0)
        track = layer.track and f"Kept {layer.track}"
        over.append(layer._replace(role=role, influence=influence, shows=shows, track=track))
    under = [layer._replace(shows=layer.shows & (share < 1)) for layer in whole.layers]
    turns = _mixed(whole.turns, kept.turns, share, _NO_TURN)
    return whole._replace(
        layers=[layer for layer in under + over[::-1] if layer.shows.any()],
        turns={x: own / np.linalg.norm(own, axis=1)[:, None] for x, own in turns.items()},
        shifts=_mixed(whole.shifts, kept.shifts, share, _NO_SHIFT),
    )


def _played_on(layer: Layer, before: int, after: int) -> Layer:
    """Return a layer with more frames. A clip that plays only once stops at its ends."""
    loops = padded(layer.loops, before, after)
    if 0 <= layer.loops[0] <= layer.loops[-1] < 1 and not layer.shows.all():
        loops = loops.clip(0, max(layer.loops[-1], 0.999))
    influence, shows = (padded(x, before, after, False) for x in (layer.influence, layer.shows))
    return layer._replace(loops=loops, influence=influence, shows=shows)


def _mixed(
    under: dict[int, np.ndarray], over: dict[int, np.ndarray], share: np.ndarray, rest: np.ndarray
) -> dict[int, np.ndarray]:
    """Mix the corrections of each bone, which are `rest` where it has none."""
    mixed = {}
    for bone in sorted(under.keys() | over.keys()):
        low, high = (np.atleast_2d(each.get(bone, rest)) for each in (under, over))
        if rest is _NO_TURN:  # the short way round
            low = low * np.where((low * high).sum(axis=1) < 0, -1, 1)[:, None]
        mixed[bone] = low + (high - low) * share[:, None]
    return mixed
