"""Writes the actions of roots and clips, with no more keys than they need."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np
from bpy.types import Action, FCurve
from mathutils import Euler

from ...core.maths.thinning import thinned
from ..access.keying import LINEAR, channelbag_of, new_action, new_curve, write_points
from ..characters.clips.clip import TRANSFORMS, Clip, bone_path, split_path

ROOT_CHANNELS = [("location", 0), ("location", 1), ("location", 2), ("rotation_euler", 2)]
ROOT_TOLERANCE = 1e-4  # meters and radians
LIFT_TOLERANCE = 5e-4  # meters, so that two bakes of one path agree within a millimeter
POSE_TOLERANCE = 1e-6


def assign(user: Any, action: Action) -> None:
    """Assign an action and its slot.

    `user` is animation data or an NLA strip. Without the slot, nothing would move.
    """
    user.action = action
    user.action_slot = action.slots[0]


def new_root_action(name: str) -> Action:
    """Return an action with empty curves for `write_root`. Copies of it are faster to make."""
    action = new_action(name)
    bag = channelbag_of(action)
    group = bag.groups.new("Object Transforms")
    for path, index in ROOT_CHANNELS:
        new_curve(bag, path, index, group)
    return action


def write_root(
    action: Action, frames: np.ndarray, position: np.ndarray, turn: np.ndarray, unit: float = 1.0
) -> None:
    """Key a root's location and turn.

    `position` is (frames, 3) in meters, of which a Blender unit is `unit`.
    """
    rows = np.vstack([position.T / unit, turn])
    tolerances = ROOT_TOLERANCE / np.array([unit, unit, unit, 1])
    write_curves(channelbag_of(action).fcurves, frames, rows, tolerances)


def write_lift(action: Action, frames: np.ndarray, lift: np.ndarray, unit: float) -> None:
    """Key a root's height apart from its location, unless that height is constant."""
    if np.ptp(lift) > LIFT_TOLERANCE:
        bag = channelbag_of(action)
        curve = new_curve(bag, "delta_location", 2, bag.groups[0])
        write_linear(curve, frames, lift / unit, LIFT_TOLERANCE / unit)


def new_clip_action(
    name: str, clip: Clip, bones: tuple[str, ...], keyed: np.ndarray, fps: float
) -> Action:
    """Write a clip as an action from frame 0, which cyclic strip time needs.

    `keyed` is a (bones, 10) mask.
    """
    action = new_action(name)
    bag = channelbag_of(action)
    frames = np.linspace(0, clip_frames(clip, fps), len(clip.poses))
    curves, rows = [], []
    for bone in np.flatnonzero(keyed.any(axis=1)):
        group = bag.groups.new(bones[bone])
        for transform, columns in TRANSFORMS.items():
            if keyed[bone, columns].any():
                path = bone_path(bones[bone], transform)
                for index, values in enumerate(clip.poses[:, bone, columns].T):
                    curves.append(new_curve(bag, path, index, group))
                    rows.append(values)
    if curves:
        write_curves(curves, frames, np.array(rows), np.full(len(rows), POSE_TOLERANCE))
    for (path, index), values in clip.extras.items():
        write_linear(new_curve(bag, path, index), frames, values, POSE_TOLERANCE)
    action.use_frame_range = action.use_cyclic = True
    action.frame_start, action.frame_end = 0, frames[-1]
    return action


def keep_bones(action: Action, bones: Container[str]) -> None:
    """Remove the curves of all other bones, so that the layers below move those."""
    bag = channelbag_of(action)
    for curve in list(bag.fcurves):
        if (split_path(curve.data_path)[0] or "") not in bones:
            bag.fcurves.remove(curve)


def clip_frames(clip: Clip, fps: float) -> float:
    """Return a clip's length in frames, which is at least 1."""
    return max(1.0, clip.seconds * fps)


def write_linear(curve: FCurve, frames: np.ndarray, values: np.ndarray, tolerance: float) -> None:
    """Key samples on one F-curve, leaving out those that linear interpolation reproduces."""
    write_curves([curve], frames, values[None], np.array([tolerance]))


def write_curves(
    curves: Iterable[FCurve], frames: np.ndarray, rows: np.ndarray, tolerances: np.ndarray
) -> None:
    """Key a row of evenly spaced samples on each F-curve, with linear interpolation.

    Samples that their neighbors reproduce are left out.
    """
    for curve, points in zip(curves, thinned(frames, rows, tolerances), strict=True):
        write_points(curve, points, LINEAR)


def eulers_of(
    heading: np.ndarray, pitch: np.ndarray, bank: np.ndarray, standing: Sequence[float]
) -> np.ndarray:
    """Convert heading, pitch and bank to (frames, 3) XYZ Euler angles without jumps.

    `standing` turns the rig to face +X, level.
    """
    angles = np.c_[-bank, -pitch, heading].astype(float)
    if not any(standing):
        return angles
    level = Euler(standing).to_matrix()
    last = Euler((standing[0], standing[1], standing[2] + angles[0, 2]))
    for row in angles:
        last = (Euler(row).to_matrix() @ level).to_euler("XYZ", last)
        row[:] = last
    return angles


def write_tilt(action: Action, frames: np.ndarray, angles: np.ndarray) -> None:
    """Key pitch and bank, which a walker's root has no keys for."""
    bag = channelbag_of(action)
    for axis in (0, 1):
        curve = new_curve(bag, "rotation_euler", axis, bag.groups[0])
        write_linear(curve, frames, angles[:, axis], ROOT_TOLERANCE)
