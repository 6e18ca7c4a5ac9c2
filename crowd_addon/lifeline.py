"""For a subprocess that must not outlive whoever started it."""

import os
import threading
from collections.abc import Callable


def end_with_parent(clean_up: Callable[[], None] = lambda: None) -> None:
    """The parent holds a pipe to standard input, which closes however the parent ends."""
    # On Windows, a read that waits on standard input itself would stall the loading of libraries.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        clean_up()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
