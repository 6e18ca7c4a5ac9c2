"""Moves keys and NLA strips along the timeline."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

import numpy as np


def shift_curves(curves: Iterable[Any], frames: int) -> None:
    """Move the keys of F-curves, and the timing of their modifiers."""
    for curve in curves:
        for points, names in (
            (curve.keyframe_points, ("co", "handle_left", "handle_right")),
            (curve.sampled_points, ("co",)),
        ):
            values = np.empty((len(points), 2), np.float32)
            for name in names if len(values) else ():
                points.foreach_get(name, values.ravel())
                values[:, 0] += frames
                points.foreach_set(name, values.ravel())
        for modifier in curve.modifiers:
            if modifier.use_restricted_range:
                shift_range(modifier, frames)
            if modifier.type == "NOISE":
                modifier.offset += frames
            elif modifier.type == "STEPPED":
                modifier.frame_offset += frames


def shift_strips(strips: Sequence[Any], frames: int, moved: Container[Any]) -> None:
    """Move all strips of some tracks. Those whose actions are in `moved` follow their keys."""
    places = [(each.frame_start + frames, each.frame_end + frames) for each in strips]
    for strip in (each for each in strips if each.action in moved):  # this pushes its neighbors
        shift_range(strip, frames, "action_frame_start", "action_frame_end")
    for strip, (start, end) in zip(strips, places, strict=True):
        strip.frame_start_raw, strip.frame_end_raw = start, end
        shift_curves(strip.fcurves, frames)
        strip.id_data.update_tag()


def strips_in(holder: Any) -> Iterator[Any]:
    """Yield the strips of a track, and those within its meta strips."""
    for strip in holder.strips:
        yield strip
        yield from strips_in(strip)


def shift_range(
    owner: Any, frames: int, start: str = "frame_start", end: str = "frame_end"
) -> None:
    """Move both ends of a range, in the order in which neither passes the other."""
    moved = [(name, getattr(owner, name) + frames) for name in (start, end)]
    for name, value in moved[:: -1 if frames > 0 else 1]:
        setattr(owner, name, value)
