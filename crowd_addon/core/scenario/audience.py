"""Defines the cues that make an audience clap, cheer or do a wave."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .setting import LONGEST, setting

LEFT_SEAT = "leave_seat"  # a kind of event

ARMS_UP = "arms up"  # the clip in which one who stands joins a wave
POSTURES = ("sit", "sit forward", "sit back")  # clips between which those who watch shift


# fmt: off
@dataclass(frozen=True, kw_only=True, eq=False)
class AudienceCue:
    """Tells an audience to clap, cheer, do a wave or play a clip at a time."""
    kind: Literal["clap", "cheer", "stand_and_clap", "stand_and_cheer", "wave", "clip"] = setting(
        "clap", label="Do", help="What they do",
        choices={
            "clap": "Applaud, without getting up",
            "cheer": "Shake both fists overhead, without getting up",
            "stand_and_clap": ("Stand and Clap", "A standing ovation"),
            "stand_and_cheer": ("Stand and Cheer", "Leap up, cheer, and sit down again"),
            "wave": "A wave travels through them: up, arms up, and down again",
            "clip": ("Play Clip", "One of your actions. The seated play it with the upper body"),
        },
    )
    time: float = setting(0.0, limits=(-LONGEST, LONGEST))
    duration: float = setting(
        4.0, label="Duration", unit="s", limits=(0.5, LONGEST), slider=(0.5, 20),
        help="For which most keep it up",
    )
    section: str = setting(
        "", label="Section", help="Only those in this section. With none, everybody",
    )
    share: float = setting(0.9, label="Share", limits=(0, 1), help="The share who join in")
    reaction: float = setting(
        0.4, label="Reaction", unit="s", limits=(0, 60), slider=(0, 3),
        help="The usual delay. Some take half, and some twice",
    )
    clip: str = setting("", label="Clip", help="A built-in clip, or the name of an action")
    # Of a wave:
    speed: float = setting(
        12.0, label="Speed", unit="m/s", limits=(0.1, 1000), slider=(0.1, 40),
        help="Of the wave. Real ones go at about 12",
    )
    width: float = setting(
        12.0, label="Width", unit="m", limits=(0.1, 1000), slider=(0.1, 40),
        help="Of the stretch that is on its feet",
    )
    direction: Literal["left", "right"] = setting(
        "left", label="Direction", help="In which the wave travels, as the crowd sees it",
        choices={
            "left": ("To Their Left", "Clockwise round a stadium, seen from above"),
            "right": ("To Their Right", "Counterclockwise round a stadium, seen from above"),
        },
    )
    laps: float = setting(
        1.0, label="Laps", limits=(0.01, 100), slider=(0.01, 5),
        help="How often it goes round, or along the stand",
    )
    course: Literal["auto", "round", "straight"] = setting(
        "auto", label="Course", help="The way that the wave takes",
        choices={
            "auto": ("Automatic", "Straight if most face one way, and otherwise round"),
            "round": "Round the middle of all the seats",
            "straight": "From one end to the other",
        },
    )
    origin: np.ndarray | None = None  # (3,) near which it starts
# fmt: on


def look_subject(population: str) -> str:
    """Return the name that acts use for the point that a population looks at."""
    return f"look_at of {population}"
