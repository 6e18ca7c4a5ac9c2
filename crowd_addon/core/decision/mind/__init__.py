"""The mind, after FreeWill: knowledge, plans and a scheduler, in Python and only on events.

An intention (level 3) is planned into actions (2), which are behaviors that yield steps (1), which
the motion controller turns into each tick's target and speed (0).
"""

from ...data.model import Model
from ...data.state import State
from .society import Society

__all__ = ["Society", "think"]


def think(model: Model, state: State) -> None:
    if state.minds and state.minds.society:
        state.minds.society.think()
