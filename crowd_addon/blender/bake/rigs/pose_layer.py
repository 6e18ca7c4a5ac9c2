"""Writes the pose pass's corrections as one NLA track that combines with the clips below it."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Action, AnimData

from ....core.actions.fall_poses import moved_bones
from ....core.animation.pose_pass import Performance, corrected_bones
from ....core.animation.skeleton import LOCATION, REST, ROTATION
from ...access.keying import LINEAR, channelbag_of, new_action, new_curve, write_keys
from ...characters.clips.clip import bone_path
from ...characters.performer import Performer
from ..curves import write_curves
from ..draft import Draft, Stock

TRACK = "Pose"
TOLERANCE = 1e-4  # in a quaternion: a fifth of a millimeter at the foot
SHIFT_TOLERANCE = 1e-4  # meters
LEAST_W = 0.5  # a turn of 120 degrees

Layout = tuple[tuple[str, str, range], ...]  # bone, transform and the indices of its curves


def held_channels(performer: Performer) -> list[tuple[str, np.ndarray]]:
    """Return the paths and values of what the pose pass may move, and the idle holds off its rest.

    Where only the layer moved such a bone, it would start from rest, and not from that pose.
    """
    held = performer.clips["idle"].poses[0]
    turned, shifted = corrected_bones(performer.skeleton, performer.anatomy)
    if physique := performer.motion.physique:
        falling = moved_bones(performer.skeleton, physique)
        turned, shifted = turned.union(falling[0]), shifted.union(falling[1])
    kinds = (turned, "rotation_quaternion", ROTATION), (shifted, "location", LOCATION)
    return [
        (bone_path(performer.bones[bone], name), held[bone, columns])
        for bones, name, columns in kinds
        for bone in sorted(bones)
        if np.abs(held[bone, columns] - REST[columns]).max() > 1e-6
    ]


def key_held_channels(action: Action, channels: Iterable[tuple[str, np.ndarray]]) -> None:
    """Key those of the held channels that a clip's action does not."""
    bag = channelbag_of(action)
    for path, values in channels:
        for index, value in enumerate(() if bag.fcurves.find(path) else values):
            write_keys(new_curve(bag, path, index), np.zeros(1), np.full(1, value), LINEAR)


class PoseLayers:
    """Writes each agent's pose corrections as an action.

    Each action is copied from a blank with the same curves, which is faster than adding them.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._stocks: dict[Layout, Stock] = {}

    def write(
        self, name: str, performer: Performer, performance: Performance, frames: np.ndarray
    ) -> Action | None:
        """Return a new action with a performance's corrections, or None if it has none."""
        scale = float(np.abs(performer.skeleton.stance[:3, :3]).sum(axis=1).max())
        channels = [
            (performer.bones[bone], "location", 0, values, SHIFT_TOLERANCE / scale)
            for bone, values in performance.shifts.items()
        ]
        for bone, turns in performance.turns.items():
            # Blender normalizes a quaternion that it combines, and takes a missing W as 1.
            first, values = (
                (1, turns[:, 1:] / turns[:, :1]) if turns[:, 0].min() > LEAST_W else (0, turns)
            )
            channels.append(
                (performer.bones[bone], "rotation_quaternion", first, values, TOLERANCE)
            )
        channels.sort(key=lambda channel: channel[0])  # Blender keeps a group's curves together
        if not channels:
            return None
        layout = tuple((x[0], x[1], range(x[2], x[2] + x[3].shape[1])) for x in channels)
        if layout not in self._stocks:
            self._stocks[layout] = Stock(self._draft, _blank(layout))
        action = self._stocks[layout].draw(f"{name} {TRACK}")
        rows = np.concatenate([values.T for *_, values, _ in channels])
        tolerances = np.array([x[4] for x in channels for _ in range(x[3].shape[1])])
        write_curves(channelbag_of(action).fcurves, frames, rows, tolerances)
        return action


def add_pose_track(animation: AnimData, action: Action, start: float) -> None:
    """Play an action of corrections on a new track, which combines with the clips below it."""
    track = animation.nla_tracks.new()
    track.name = TRACK
    strip = track.strips.new(TRACK, int(start), action)
    strip.name, strip.action_slot = TRACK, action.slots[0]
    strip.blend_type, strip.extrapolation = "COMBINE", "HOLD"


def _blank(layout: Layout) -> Action:
    """Return an action with an empty curve for each channel of a layout."""
    action = new_action("Crowd Draft")
    bag = channelbag_of(action)
    for bone, transform, indices in layout:
        group = bag.groups.get(bone) or bag.groups.new(bone)
        for index in indices:
            new_curve(bag, bone_path(bone, transform), index, group)
    return action
