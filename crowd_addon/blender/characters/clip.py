"""A clip as plain arrays, and what makes clips loop and blend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import bpy
import numpy as np

Role = Literal["idle", "walk", "run"]
ROLES: tuple[Role, ...] = ("idle", "walk", "run")

Channel = tuple[str, int]  # a data path and an array index

# A pose is (bones, 10): each pose bone's own transform, in these columns.
LOCATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
TRANSFORMS = {"location": LOCATION, "rotation_quaternion": ROTATION, "scale": SCALE}
REST = np.array([0, 0, 0, 1, 0, 0, 0, 1, 1, 1], dtype=float)

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')


@dataclass(frozen=True, kw_only=True, eq=False)
class Clip:
    """An in-place loop. Samples are evenly spaced, and the last one repeats the first."""

    seconds: float
    poses: np.ndarray  # (samples, bones, 10)
    extras: dict[Channel, np.ndarray] = field(default_factory=dict)  # (samples,) such as IK/FK
    cycles: int = 1  # of a left and a right step
    strike: float = 0.0  # the share of the clip that has played at a left strike


def bone_path(bone: str, name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{name}'


def split_path(data_path: str) -> tuple[str | None, str]:
    """The bone that a data path leads to, if any, and the rest of the path."""
    match = _BONE_PATH.fullmatch(data_path)
    return (bpy.utils.unescape_identifier(match[1]), match[2]) if match else (None, data_path)


def closed(values: np.ndarray) -> np.ndarray:
    """Spread the gap between the last sample and the first over all of them.

    This also takes out travel, on whichever bones it sits.
    """
    share = np.linspace(0, 1, len(values)).reshape(-1, *[1] * (values.ndim - 1))
    result = values - share * (values[-1] - values[0])
    result[-1] = result[0]
    return result


def continuous(poses: np.ndarray) -> np.ndarray:
    """With unit quaternions that never change sign from one sample to the next."""
    result = poses.copy()
    turns = result[..., ROTATION]
    turns /= np.maximum(np.linalg.norm(turns, axis=-1, keepdims=True), 1e-12)
    flips = np.where((turns[1:] * turns[:-1]).sum(axis=-1) < 0, -1.0, 1.0)
    turns[1:] *= np.cumprod(flips, axis=0)[..., None]
    return result


def looped(poses: np.ndarray) -> np.ndarray:
    poses = continuous(poses)
    result = closed(poses)
    # A wheel that turns once ends on its first rotation with the other sign, which is no gap.
    spun = (poses[0, :, ROTATION] * poses[-1, :, ROTATION]).sum(axis=-1) < 0
    result[:, spun, ROTATION] = poses[:, spun, ROTATION]
    return continuous(result)


def aligned(clip: Clip, reference: Clip) -> Clip:
    """With quaternions on the reference's side, since Blender blends them whatever their sign."""
    poses = clip.poses.copy()
    own, other = (each.poses[..., ROTATION].mean(axis=0) for each in (clip, reference))
    poses[:, (own * other).sum(axis=-1) < 0, ROTATION] *= -1
    return replace(clip, poses=poses)


def moving(clips: Sequence[Clip]) -> np.ndarray:
    """(bones, 10) the columns that need keys, in all of the clips alike."""
    varies = np.ptp(np.concatenate([clip.poses for clip in clips]), axis=0) > 1e-5
    for columns in TRANSFORMS.values():
        varies[:, columns] = varies[:, columns].any(axis=1, keepdims=True)
    return varies
