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
