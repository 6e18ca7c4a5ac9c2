"""Lets work that must not be left half done finish before an interrupt takes effect."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Hold back Ctrl+C until the block ends, if Python is what handles it."""
    handler, caught = signal.getsignal(signal.SIGINT), list[int]()
    if not (callable(handler) and threading.current_thread() is threading.main_thread()):
        yield
        return
    signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if caught:
        handler(signal.SIGINT, None)
