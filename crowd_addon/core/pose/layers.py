"""Clips stacked as Blender's NLA stacks them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.skeleton import Clip
from .trail import Trail


class Layer(NamedTuple):
    role: str
    loops: np.ndarray  # (frames,) how often the clip has played; never falling
    influence: np.ndarray  # (frames,) the share of all below it that it replaces
    shows: np.ndarray  # (frames,) it has some influence, and no layer above hides it


def gait_layers(
    clips: Mapping[Any, Clip], trail: Trail, phase: np.ndarray, move: np.ndarray
) -> list[Layer]:
    """Those that make `lerp(idle, lerp(walk, run, run_weight), move)`, with their steps in time."""
    run = move * trail.run_weight if "run" in clips else np.zeros_like(move)
    seconds = (trail.first + np.arange(len(move))) / trail.fps
    # Blender cannot play a strip of less than a frame.
    idle = trail.idle_phase + seconds / max(clips["idle"].seconds, 1 / trail.fps)
    # Each layer replaces its share of all below it, so the walk's is of what the run leaves.
    walk = np.divide(move - run, 1 - run, out=np.ones_like(move), where=run < 1)
    layers = [Layer("idle", idle, np.ones_like(move), move < 1)]
    for role, influence, shows in (("walk", walk, move > run), ("run", run, run > 0)):
        if role in clips:
            layers.append(
                Layer(role, phase / clips[role].cycles + clips[role].strike, influence, shows)
            )
    return [layer for layer in layers if layer.shows.any()]


def sampled(samples: np.ndarray, loops: np.ndarray) -> np.ndarray:
    """Linearly, from a loop whose last sample repeats its first."""
    position = loops % 1 * (len(samples) - 1)
    before = np.minimum(position.astype(int), len(samples) - 2)
    share = (position - before).reshape(-1, *[1] * (samples.ndim - 1))
    start = samples[before]
    return start + share * (samples[before + 1] - start)


def blended(clips: Mapping[Any, Clip], layers: Sequence[Layer]) -> np.ndarray:
    """(frames, bones, 10). Like Blender, it mixes quaternions by component."""
    poses = np.zeros((len(layers[0].loops), *clips["idle"].poses.shape[1:]))
    for layer in layers:
        at = np.flatnonzero(layer.shows)
        own, share = (
            sampled(clips[layer.role].poses, layer.loops[at]),
            layer.influence[at, None, None],
        )
        poses[at] = own if (share == 1).all() else poses[at] + share * (own - poses[at])
    return poses
