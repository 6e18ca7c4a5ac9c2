"""The built-in character: a rig, a dressed body and looping clips, all made by code."""

from typing import NamedTuple

import bpy

from .actions import create_action
from .body import create_body
from .gaits import RUN, WALK, gait_clip
from .idle import idle_clip
from .rig import create_rig

__all__ = ["Mannequin", "create_mannequin"]


class Mannequin(NamedTuple):
    rig: bpy.types.Object  # armature, identity transform
    body: bpy.types.Object  # skinned child of the rig; its Object.color picks the outfit
    actions: dict[str, bpy.types.Action]  # in-place loops by name, one slot each


def create_mannequin(fps: float) -> Mannequin:
    """Build a 1.75 m person who faces -Y, with clips that play in real time at `fps`.

    The objects are in no collection and have no animation data. The context is left as it was.
    """
    if not 0 < fps < float("inf"):
        raise ValueError(f"The frame rate must be a positive number, not {fps}")
    clips = {
        "idle": idle_clip(fps),
        "walk": gait_clip(WALK, fps),
        "run": gait_clip(RUN, fps),
    }
    rig = create_rig()
    actions = {name: create_action(f"Mannequin {name.title()}", clips[name]) for name in clips}
    return Mannequin(rig, create_body(rig), actions)
