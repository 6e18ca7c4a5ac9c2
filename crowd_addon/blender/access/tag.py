"""Tells baked data from the rest. Which bake it belongs to is in `last_bake/inventory.py`."""

from typing import Any

from bpy.types import ID

TAG = "crowd_baked"  # holds a key that is unique in one bake, and the same in the next
BAKE_ID = "crowd_bake_id"  # on a bake's collections, and the same in the scene's settings
GIVEN_NAME = "crowd_baked_name"  # on them too: the name that the bake gave
REST = "crowd_rest"  # on the action that opens a door: the values that the door has without it


def is_baked(block: ID) -> bool:
    return block.get(TAG) is not None


def baked_tracks(block: Any) -> list[Any]:
    """Return the NLA tracks with which a bake opens a door of the user's."""
    animation = getattr(block, "animation_data", None)
    tracks = animation.nla_tracks if animation and not is_baked(block) else ()
    return [
        x for x in tracks if len(x.strips) and x.strips[0].action and REST in x.strips[0].action
    ]


def rest_of(block: Any) -> dict[str, Any]:
    """Return the values that a door has without the bake's track, by their paths."""
    return {
        path: x for track in baked_tracks(block) for path, x in track.strips[0].action[REST].items()
    }
