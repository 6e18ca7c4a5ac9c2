"""Notes in the cache which warm-ups have run. Reading that needs no numba."""

import sys
from contextlib import suppress
from pathlib import Path

from .kernel_cache import cache_folder


def warm_up_folder() -> Path:
    """Return the folder for notes on the compiling of this version of the add-on's kernels."""
    # The loop imports every warm-up, and so every kernel: the folder changes when one of them does.
    folder = cache_folder(__name__, Path(__file__).parents[1] / "simulation.py")
    return folder / sys.implementation.cache_tag


def can_keep_kernels() -> bool:
    """Tell whether the cache can be written, without which no other process can help to compile."""
    with suppress(OSError):
        warm_up_folder().mkdir(parents=True, exist_ok=True)
        (warm_up_folder() / "writable").touch()  # on Windows, only trying tells
        return True
    return False


def is_warmed_up(name: str) -> bool:
    """Tell whether the warm-up of this name has left its kernels in the cache."""
    with suppress(OSError):
        return (warm_up_folder() / name).exists()
    return False


def note_warmed_up(name: str) -> None:
    """Record that the warm-up of this name has run, if the cache can be written."""
    with suppress(OSError):
        warm_up_folder().mkdir(parents=True, exist_ok=True)
        (warm_up_folder() / name).touch()
