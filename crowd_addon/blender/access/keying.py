"""Fills F-curves from arrays, many times faster than inserting keys."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action, ActionChannelbag, FCurve

CONSTANT, LINEAR = 0, 1  # Keyframe.interpolation, as foreach_set takes it


def new_action(name: str, owner: Any = "OBJECT") -> Action:
    """Make an action with no curves, and one slot for a type of data-block."""
    action = bpy.data.actions.new(name)
    strip: Any = action.layers.new("Layer").strips.new(type="KEYFRAME")
    strip.channelbags.new(action.slots.new(owner, "Agent"))
    return action


def channelbag_of(action: Action) -> ActionChannelbag:
    strip: Any = action.layers[0].strips[0]
    return strip.channelbags[0]


def write_keys(curve: FCurve, frames: np.ndarray, values: np.ndarray, interpolation: int) -> None:
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0], points[:, 1] = frames, values
    write_points(curve, points.ravel(), interpolation)


def write_points(curve: FCurve, points: np.ndarray, interpolation: int) -> None:
    """Fill an empty F-curve with keys, from 32-bit frames and values that are interleaved."""
    keys: Any = curve.keyframe_points
    keys.add(count := len(points) // 2)
    keys.foreach_set("co", points)
    # As bytes, which Blender copies without a call for each key.
    keys.foreach_set("interpolation", bytearray((interpolation,)) * count)
    keys.handles_recalc()


def new_curve(bag: ActionChannelbag, path: str, index: int = 0, group: Any = None) -> FCurve:
    """Add an empty F-curve for linear keys, whose handles need no smoothing."""
    curve = bag.fcurves.new(path, index=index)
    curve.auto_smoothing = "NONE"
    if group is not None:
        curve.group = group
    return curve
