"""Stacks and blends clips as Blender's NLA does."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..maths.deferred import doubles, kernel
from ..maths.signals import interpolated, runs, slope
from .agent_path import Trail
from .gait_changes import GaitChange
from .skeleton import Clip
from .style import JOG, TIRED_WALK, WAITING
from .transitions import PoseShapes, among_nearest

WAITING_SHARE = 0.35  # of agents, who take the second idle
ENTRIES = np.arange(40) / 40  # places in a loop at which it may be entered
APART = 3  # hidden frames that give a clip a new strip, whose time is free to jump


class Layer(NamedTuple):
    """Holds the time and the weight of one clip in each frame, as an NLA track does."""

    role: str
    loops: np.ndarray  # (frames,) how often the clip has played; never falling
    influence: np.ndarray  # (frames,) the share of all below it that it replaces
    shows: np.ndarray  # (frames,) it has some influence, and no layer above hides it
    bones: tuple[int, ...] | None = None  # that it moves, if not all
    track: str = ""  # that it shares with other layers, if any


def waits(idle_phase: np.ndarray | float) -> np.ndarray:
    """Return whether an agent uses the second idle.

    The phase's last digits are as good as a new draw.
    """
    return np.asarray(idle_phase, float) * 4096 % 1 < WAITING_SHARE


def idle_of(clips: Mapping[Any, Clip], trail: Trail) -> tuple[str, np.ndarray]:
    """Return the agent's idle, and (frames,) how often it would have played without a pause."""
    role = WAITING if WAITING in clips and waits(trail.idle_phase) else "idle"
    # Blender cannot play a strip of less than a frame.
    return role, trail.idle_phase + trail.seconds / max(clips[role].seconds, 1 / trail.fps)


def gait_layers(
    clips: Mapping[Any, Clip],
    shapes: PoseShapes,
    trail: Trail,
    phase: np.ndarray,
    move: np.ndarray,
    tiredness: float = 0.0,
    jogging: np.ndarray | float = 0.0,
    changes: Sequence[GaitChange] = (),
) -> list[Layer]:
    """Return the layers of `lerp(idle, lerp(walk, run, run_weight), move)`, with steps in time.

    `tiredness` is the tired walk's share of the walk, and `jogging` the jog's of the run.
    """
    run = move * trail.run_weight if "run" in clips else np.zeros_like(move)
    tired = (move - run) * (tiredness if TIRED_WALK in clips else 0.0)
    jog = run * (jogging if JOG in clips else 0.0)
    idle, loops = idle_of(clips, trail)
    stepping = phase / clips["walk"].cycles + clips["walk"].strike
    loops = _entered(shapes, idle, loops, stepping, move, trail)
    shares = [change.share(trail.seconds) for change in changes]
    own = np.maximum(1 - sum(shares), 0.0)
    total, idles = (1 - move) * own, {change.roles["idle"] for change in changes}
    layers = [Layer(idle, loops, np.ones_like(move), total > 0)]
    weights = {"walk": move - run - tired, TIRED_WALK: tired, JOG: jog, "run": run - jog}
    weights = {role: weight * own for role, weight in weights.items()}
    for change, share in zip(changes, shares, strict=True):
        for gait, weight in (("idle", 1 - move), ("walk", move - run), ("run", run)):
            role = change.roles.get(gait, gait)
            weights[role] = weights.get(role, 0.0) + weight * share
    for role, weight in weights.items():
        if role in clips:
            # Each layer replaces its share of all below it.
            total = total + weight
            influence = np.divide(weight, total, out=np.ones_like(move), where=total > 0)
            loops = phase / clips[role].cycles + clips[role].strike
            if role in idles:
                loops = trail.idle_phase + trail.seconds / max(clips[role].seconds, 1 / trail.fps)
            layers.append(Layer(role, loops, influence, weight > 0))
    return [layer for layer in layers if layer.shows.any()]


def _entered(
    shapes: PoseShapes,
    idle: str,
    loops: np.ndarray,
    walk: np.ndarray,
    move: np.ndarray,
    trail: Trail,
) -> np.ndarray:
    """Return the idle's time, moved on at each stop to where it is most like the steps there."""
    loops, fading, shown = loops.copy(), np.abs(slope(move)), runs(move < 1)
    begins = shown[:, 0][shown[:, 0] - np.append(0, shown[:-1, 1]) >= APART].tolist()
    for first, end in zip(begins, [*begins[1:], len(move)], strict=False):
        at = first + np.flatnonzero(fading[first:end] * (move[first:end] < 1))
        poses = shapes.at(idle, loops[at] + ENTRIES[:, None])
        way = among_nearest(poses, shapes.at("walk", walk[at]), fading[at], trail.draw(9, first))
        loops[first - 1 :] += ENTRIES[way]
    return loops


def sampled(samples: np.ndarray, loops: np.ndarray) -> np.ndarray:
    """Interpolate a loop's samples linearly. Its last sample repeats its first."""
    return interpolated(samples, loops % 1 * (len(samples) - 1))


def blended(
    clips: Mapping[Any, Clip], layers: Sequence[Layer], below: np.ndarray | float = 0.0
) -> np.ndarray:
    """Return (frames, bones, 10) the poses that layers make.

    Like Blender, it mixes quaternions by component.
    """
    poses = np.full((len(layers[0].loops), *clips["idle"].poses.shape[1:]), below, float)
    rows = poses.reshape(len(poses), -1)
    for layer in layers:
        samples, shares = doubles(clips[layer.role].poses), np.ones(poses.shape[1:])
        if samples.shape[1:] != shares.shape:
            raise ValueError(f"Clip '{layer.role}' is for another skeleton")
        if layer.bones is not None:
            shares[:] = 0
            shares[list(layer.bones)] = 1
        at = layer.shows.nonzero()[0]
        places = doubles(layer.loops[at] % 1 * (len(samples) - 1))
        samples, influence = samples.reshape(len(samples), -1), doubles(layer.influence[at])
        _blend(samples, at, places, influence, shares.ravel(), rows)
    return poses


@kernel
def _blend(
    samples: np.ndarray,
    at: np.ndarray,
    places: np.ndarray,
    influence: np.ndarray,
    shares: np.ndarray,
    poses: np.ndarray,
) -> None:
    """Mix a clip into the frames `at`. `places` are its samples there, and `shares` by channel."""
    for row in range(len(at)):
        place, pose = places[row] if places[row] > 0 else 0.0, poses[at[row]]
        before, after = samples[int(place)], samples[min(int(place) + 1, len(samples) - 1)]
        part = place - int(place)
        for channel in range(len(pose)):
            own = before[channel] + part * (after[channel] - before[channel])
            share = influence[row] * shares[channel]
            pose[channel] = own if share == 1 else pose[channel] + share * (own - pose[channel])
