"""Tells what a bake has made from what is the user's."""

from bpy.types import ID

TAG = "crowd_baked"  # holds a key that is unique in one bake, and the same in the next


def is_baked(block: ID) -> bool:
    return block.get(TAG) is not None
