"""Finds the tracks with which a bake opens the user's doors, and takes them off without a trace."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..access.tag import REST, baked_tracks, put_at_rest
from .inventory import inventory_of

HAD_ANIMATION = "crowd_had_animation"  # on such a track's action


def opened_doors(scene: Scene) -> Iterator[tuple[Object, Any]]:
    """Yield each object that the scene's bake opens, with the track that does it."""
    data = inventory_of(scene).data
    if any(block.get(REST) for block in data if isinstance(block, bpy.types.Action)):
        for obj in (each for each in bpy.data.objects if each.is_editable):
            yield from ((obj, x) for x in baked_tracks(obj) if x.strips[0].action in data)


def close_doors(scene: Scene) -> None:
    """Remove the bake's tracks from the user's objects, and put back the values that they set."""
    for obj, track in list(opened_doors(scene)):
        action, animation = track.strips[0].action, obj.animation_data
        assert animation is not None
        put_at_rest(obj, track)
        if not (
            action[HAD_ANIMATION] or animation.action or animation.nla_tracks or animation.drivers
        ):
            obj.animation_data_clear()
