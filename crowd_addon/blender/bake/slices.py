"""Work that pauses now and then, so that a window stays in use."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

Result = TypeVar("Result")


def at(progress: float, slices: Generator[Any, None, Result]) -> Generator[float, None, Result]:
    """Yields the same progress at each pause, and gives the result."""
    return _told(slices, lambda _: progress)


def within(start: float, slices: Generator[float, None, Result]) -> Generator[float, None, Result]:
    """Yields their progress as the part of a whole from `start` to 1, and gives the result."""
    return _told(slices, lambda done: start + (1 - start) * done)


def _told(
    slices: Generator[Any, None, Result], progress: Callable[[Any], float]
) -> Generator[float, None, Result]:
    while True:
        try:
            done = next(slices)
        except StopIteration as end:
            return end.value
        yield progress(done)
