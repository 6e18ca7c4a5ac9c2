"""The pose pass's corrections, as one NLA track that combines with the clips below it."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Action, AnimData

from ...core.data.skeleton import LOCATION, REST, ROTATION
from ...core.pose.performance import Performance, corrected_bones
from ..characters.clip import bone_path
from ..characters.performer import Performer
from .curves import LINEAR, channelbag_of, new_action, write_keys, write_linear
from .draft import Draft

TRACK = "Pose"
TOLERANCE = 1e-4  # of the largest value; in a quaternion, a fifth of a millimeter at the foot


def key_held_bones(actions: Iterable[Action], performer: Performer) -> None:
    """A bone that only the layer moves would start from rest, not from the pose that it holds."""
    held = performer.clips["idle"].poses[0]
    turned, shifted = corrected_bones(performer.skeleton, performer.anatomy)
    for action in actions:
        curves = channelbag_of(action).fcurves
        for bones, name, columns in (
            (turned, "rotation_quaternion", ROTATION),
            (shifted, "location", LOCATION),
        ):
            for bone in bones:
                path, values = bone_path(performer.bones[bone], name), held[bone, columns]
                if not curves.find(path) and np.abs(values - REST[columns]).max() > 1e-6:
                    for index, value in enumerate(values):
                        write_keys(
                            curves.new(path, index=index), np.zeros(1), np.full(1, value), LINEAR
                        )


class PoseLayers:
    """Copies each action from a blank with the same curves, which is faster than adding them."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._blanks: dict[tuple[tuple[str, str, int], ...], Action] = {}

    def write(
        self,
        animation: AnimData,
        name: str,
        bones: tuple[str, ...],
        performance: Performance,
        frames: np.ndarray,
    ) -> None:
        channels = [(bones[b], "location", values) for b, values in performance.shifts.items()]
        channels += [
            (bones[b], "rotation_quaternion", values) for b, values in performance.turns.items()
        ]
        channels.sort(key=lambda channel: channel[0])  # Blender keeps a group's curves together
        if not channels:
            return
        layout = tuple((bone, transform, values.shape[1]) for bone, transform, values in channels)
        action = self._draft.add(self._blank(layout).copy(), f"{name} {TRACK}")
        curves = iter(channelbag_of(action).fcurves)
        for _, _, values in channels:
            tolerance = TOLERANCE * np.abs(values).max()
            for column in values.T:
                write_linear(next(curves), frames, column, tolerance)
        track = animation.nla_tracks.new()
        track.name = TRACK
        strip = track.strips.new(TRACK, int(frames[0]), action)
        strip.name, strip.action_slot = TRACK, action.slots[0]
        strip.blend_type, strip.extrapolation = "COMBINE", "HOLD"

    def _blank(self, layout: tuple[tuple[str, str, int], ...]) -> Action:
        if layout not in self._blanks:
            action = self._blanks[layout] = self._draft.add_scaffolding(new_action("Crowd Draft"))
            bag = channelbag_of(action)
            for bone, transform, count in layout:
                group = bag.groups.get(bone) or bag.groups.new(bone)
                for index in range(count):
                    bag.fcurves.new(bone_path(bone, transform), index=index).group = group
        return self._blanks[layout]
