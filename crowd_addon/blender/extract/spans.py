"""Finds the frames that a bake covers: the scene's range, and all that earlier bakes covered.

The first span is the range of the first bake. Each later one is longer at one end, and keeps the
frames of the one before it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from bpy.types import Scene

from ..access.units import frames_per_second, keyed_range
from ..properties.settings import settings_of


class Span(NamedTuple):
    """Holds a first and a last frame."""

    first: int
    last: int


_reading = ContextVar[list[Span] | None]("spans", default=None)


def spans_of(scene: Scene) -> list[Span]:
    """Return the spans that the next bake has, in the order in which they were added."""
    if spans := _reading.get():
        return spans
    (first, last), spans = keyed_range(scene), kept_spans(scene)
    if not spans or last < spans[-1].first or first > spans[-1].last:
        return [Span(first, last)]
    if last > spans[-1].last:
        spans.append(Span(spans[-1].first, last))
    if first < spans[-1].first:
        spans.append(Span(first, spans[-1].last))
    return spans


def kept_spans(scene: Scene) -> list[Span]:
    """Return the spans of the last bake, or else those of the agents who were frozen last."""
    crowd, fps = settings_of(scene), frames_per_second(scene)
    for owner in (crowd.last_bake, *reversed(crowd.frozen)):
        if owner.spans and abs(owner.spans[0].fps - fps) < 1e-4:
            return [Span(row.first_frame, row.last_frame) for row in owner.spans]
    return []


@contextmanager
def reading(spans: list[Span]) -> Iterator[None]:
    """Let a scene be read as if it had these spans."""
    token = _reading.set(spans)
    try:
        yield
    finally:
        _reading.reset(token)
