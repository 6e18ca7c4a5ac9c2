"""Derives the motion of mounts from the recording of their riders."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..maths.rotations import norm
from ..maths.signals import interpolated, smoothed
from ..recording.excerpts import BY_FRAME, columns_of, narrowed
from ..recording.recording import Recording
from ..recording.throws import Throw
from ..runtime.gait_rule import STILL, move_weight, run_threshold, stride_of
from ..runtime.ticks import TICK
from ..scenario.mounts import Mount

FADE = 0.1  # s over which a loose mount's gaits are smoothed
TAKING_OVER = 0.3  # s in which its own gait replaces the one that it had under its rider


def mounts_in(riders: Recording, is_mounted: np.ndarray, mounts: Sequence[Mount]) -> Recording:
    """Return a recording of the flagged riders' mounts, each under the id of its rider."""
    own = replace(narrowed(riders, is_mounted), acts=[], falls=[], rides=[], throws=[])
    columns = columns_of(own.agent_id, [throw.agent for throw in riders.throws])
    if (columns >= 0).any():
        names = [name for name in BY_FRAME if name not in ("pitch", "bank")]
        own = replace(own, **{name: np.array(getattr(own, name)) for name in names})  # type: ignore[arg-type]
    for column, throw in zip(columns.tolist(), riders.throws, strict=True):
        if column >= 0:
            _run_on(own, column, throw, mounts[column])
    return own


def _run_on(own: Recording, column: int, throw: Throw, mount: Mount) -> None:
    """Write a loose mount's path into its column, with the gaits that suit it."""
    seconds = np.arange(len(own.active)) / own.fps
    first = int(np.searchsorted(seconds, throw.start - 1e-6))
    if first == len(seconds):
        return
    since, last = seconds[first:] - throw.start, (max(first - 1, 0), column)
    path = interpolated(throw.path, since / TICK)
    before = own.position[last][None] if first else path[:1]
    travel = norm(np.diff(path[:, :2], axis=0, prepend=before[:, :2]))
    speed = np.append(travel[1:], travel[-1]) * own.fps
    runs = (speed > run_threshold(*mount.gaits[:3])) & (mount.run_speed > 0)
    share = np.minimum(since / TAKING_OVER, 1)
    for values, wanted in (
        (own.move_weight, move_weight(speed - STILL, mount.walk_speed)),
        (own.run_weight, runs.astype(float)),
    ):
        wanted = smoothed(wanted, FADE * own.fps).round(3).clip(0, 1)
        values[first:, column] = values[last] * (1 - share) + wanted * share
    weights = own.move_weight[first:, column], own.run_weight[first:, column]
    strides = stride_of(mount.walk_stride, mount.run_stride, *weights)
    own.gait_phase[first:, column] = own.gait_phase[last] + np.cumsum(travel / strides)
    own.position[first:, column], own.heading[first:, column] = path[:, :3], path[:, 3]
    own.active[first:, column] = True
