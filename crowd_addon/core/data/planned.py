"""What behavior planning hands to the run."""

from dataclasses import dataclass

import numpy as np

from .acts import Act
from .planning import Plan
from .report import Event, Notice


@dataclass(frozen=True, kw_only=True, eq=False)
class Planned:
    rows: np.ndarray  # (planned,) of the agents in the model
    poses: np.ndarray  # (ticks, planned, 4) x, y and z from the model's origin, and the heading
    span: np.ndarray  # (planned, 2) the first tick in which each is there, and the end
    acts: list[Act]
    events: list[Event]
    troubles: dict[tuple[str, str, str], dict[int, float]]  # kind, population, text: ids and times
    notices: list[Notice]  # that concern no agent in particular
    plans: list[Plan]
