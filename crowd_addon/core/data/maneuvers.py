"""Clips that travel, as the behavior planner and the pose pass both know them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class Maneuver:
    """A way to get past something, measured on the skin at the size that it is baked.

    Arrays are (samples,), evenly spread from the clip's start to its end. A jump plays once. The
    others are one cycle of a loop, which takes `entering` and `leaving` to get into and out of.
    """

    name: str  # of the clip, as acts call it
    kind: Literal["jump", "duck", "crawl", "ride"]
    seconds: float
    travel: np.ndarray  # m that the root has gone straight ahead; it starts at 0
    low: np.ndarray  # m from the root up to the lowest skin
    high: np.ndarray  # and to the highest
    ahead: np.ndarray  # m that the skin reaches in front of the root
    behind: np.ndarray
    half_width: float
    entering: float = 0.0  # s, in which the body may be as tall as it stands
    leaving: float = 0.0


def human_maneuvers() -> list[Maneuver]:
    """Those of a person 1.75 m tall, for scenario files."""
    along = np.linspace(0, 1, 25)
    rise = np.clip(1 - ((along - 0.5) / 0.32) ** 2, 0, None)
    jump = Maneuver(
        name="jump",
        kind="jump",
        seconds=1.0,
        travel=3.0 * along,
        low=0.75 * rise,
        high=1.75 + 0.35 * rise,
        ahead=np.full(25, 0.35),
        behind=np.full(25, 0.35),
        half_width=0.3,
    )

    def loop(
        kind: Literal["duck", "crawl", "ride"], speed: float, high: float, reach: float, ease: float
    ) -> Maneuver:
        return Maneuver(
            name="skateboard" if kind == "ride" else kind,
            kind=kind,
            seconds=1.0,
            travel=speed * along,
            low=np.zeros(25),
            high=np.full(25, high),
            ahead=np.full(25, reach),
            behind=np.full(25, reach),
            half_width=0.3,
            entering=ease,
            leaving=ease,
        )

    return [
        jump,
        loop("duck", 1.1, 1.3, 0.45, 0.4),
        loop("crawl", 0.6, 0.75, 0.7, 0.9),
        loop("ride", 3.0, 1.85, 0.45, 0.0),
    ]
