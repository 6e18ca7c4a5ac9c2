"""Tells baked data from the rest. Which bake it belongs to is in `last_bake/inventory.py`."""

from typing import Any

import numpy as np
from bpy.types import ID
from mathutils import Matrix

TAG = "crowd_baked"  # holds a key that is unique in one bake, and the same in the next
BAKE_ID = "crowd_bake_id"  # on a bake's collections, and the same in the scene's settings
GIVEN_NAME = "crowd_baked_name"  # on them too: the name that the bake gave
REST = "crowd_rest"  # on the action that opens a door: the values that the door has without it
PARENT_INVERSE = "matrix_parent_inverse"  # curves number its values column by column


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


def rest_value(door: Any, path: str) -> list[float]:
    """Return one property of a door without the bake's track, in the order of its curves."""
    return list(rest_of(door).get(path, np.array(getattr(door, path)).T.ravel().tolist()))


def put_at_rest(door: Any, track: Any) -> None:
    """Remove a bake's track from an object, and put back the values that it set."""
    rest = track.strips[0].action[REST]
    door.animation_data.nla_tracks.remove(track)
    for path, values in rest.items():
        setattr(door, path, matrix_by_columns(values) if path == PARENT_INVERSE else list(values))


def matrix_by_columns(values: Any) -> Matrix:
    """Return the matrix whose 16 values are in the order of its curves."""
    return Matrix(np.reshape(values, (4, 4)).T.tolist())
