"""Keys an agent's blinks, on its own copies of the meshes that have eyelids."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...access.keying import LINEAR, channelbag_of, new_action, write_keys
from ...access.tag import TAG
from ...characters.rig.eyelids import blink_keys
from ..draft import Draft

TRACK = "Blinks"


def write_blinks(draft: Draft, members: Sequence[Object], blinks: Callable[[], np.ndarray]) -> None:
    """Make an agent's objects blink. `blinks` returns three frames each: open, shut, open."""
    parts: Sequence[Any] = members
    for part in (each for each in parts if not each.hide_render and blink_keys(each)):
        name, frames = draft.name_of(part), blinks().ravel()
        closed = np.arange(len(frames)) % 3 == 1
        if part.data.users > 1:  # a shape key's value belongs to the mesh, not to the object
            mesh = part.data.copy()
            if mesh.override_library:
                mesh.make_local()
            mesh.use_fake_user = False
            part.data = draft.add(mesh, name, f"{part[TAG]} Data")
        keys, action = part.data.shape_keys, new_action("Crowd Draft", "KEY")
        draft.add(action, f"{name[:50]} {TRACK}", f"{part[TAG]} {TRACK}")
        for block in (keys.key_blocks[each] for each in blink_keys(part)):
            curve = channelbag_of(action).fcurves.new(block.path_from_id("value"))
            write_keys(curve, frames, np.where(closed, 1, block.value), LINEAR)
        # A track, since the character's own action may move its other shape keys.
        track = keys.animation_data_create().nla_tracks.new()
        strip = track.strips.new(TRACK, 0, action)
        track.name, strip.action_slot = TRACK, action.slots[0]
        strip.frame_start_ui = strip.action_frame_start
