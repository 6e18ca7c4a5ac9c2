"""A discrete-event scheduler. Events of one tick run in the order in which they were made."""

import heapq
import math
from collections.abc import Callable
from itertools import count
from typing import Any

from ...data.model import TICK_RATE


class Scheduler:
    def __init__(self) -> None:
        self.tick = 0
        self._events: list[tuple[int, int, Callable[..., None], tuple[Any, ...]]] = []
        self._order = count()

    def after(self, seconds: float, event: Callable[..., None], *arguments: Any) -> None:
        if seconds < math.inf:
            tick = self.tick + max(math.ceil(seconds * TICK_RATE - 1e-6), 0)
            heapq.heappush(self._events, (tick, next(self._order), event, arguments))

    def run(self) -> None:
        """All that is due, and all that this makes due."""
        events = self._events
        while events and events[0][0] <= self.tick:
            _, _, event, arguments = heapq.heappop(events)
            event(*arguments)
