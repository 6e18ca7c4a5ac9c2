"""Work that pauses now and then, so that a window stays in use."""

from collections.abc import Generator
from typing import Any, TypeVar

Result = TypeVar("Result")


def at(progress: float, slices: Generator[Any, None, Result]) -> Generator[float, None, Result]:
    """Yields the same progress at each pause, and gives the result."""
    while True:
        try:
            next(slices)
        except StopIteration as end:
            return end.value
        yield progress
