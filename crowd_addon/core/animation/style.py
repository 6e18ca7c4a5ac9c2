"""Defines an agent's own way of standing, walking and gesturing."""

from typing import NamedTuple

# Clips that a character may have. A style of a gait has that gait's timing of steps.
WAITING, TIRED_WALK, JOG = "waiting", "tired walk", "jog"


class Gesture(NamedTuple):
    """Names a gesture's clip and bones, and says how likely it is."""

    role: str  # of its clip
    weight: float
    bones: tuple[int, ...]  # that it moves
    yields_to_acts: bool = False  # of a hold: acts play over it, as they do with a weapon


class Style(NamedTuple):
    """Holds an agent's tiredness and gestures, and how it holds a prop."""

    tiredness: float = 0.0  # 0 to 1
    gestures: tuple[Gesture, ...] = ()
    gesture_rate: float = 0.0  # a minute
    hold: Gesture | None = None  # that keeps a prop in place throughout


PLAIN = Style()
