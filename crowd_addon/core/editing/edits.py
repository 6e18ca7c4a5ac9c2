"""Defines the edits that an artist may ask of a finished recording.

Times are those of the edited shot.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..scenario.geometry import Point, Track
from ..scenario.goals import Goal
from ..scenario.root_motion import RootMotion


@dataclass(frozen=True, kw_only=True, eq=False)
class Edit:
    """Names an edit, and the agents that it changes."""

    name: str
    agents: Sequence[int]  # ids
    react: bool = False  # those whom its agents now run into make way


@dataclass(frozen=True, kw_only=True, eq=False)
class Hide(Edit):
    """Leaves agents out of the shot."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Recast(Edit):
    """Gives agents another character."""

    characters: Mapping[int, int]  # by population; those of any other keep theirs


@dataclass(frozen=True, kw_only=True, eq=False)
class Retime(Edit):
    """Delays agents, or makes them faster or slower."""

    delay: float = 0.0  # s
    speed: float = 1.0  # a factor
    # The first and last second of each shorter shot that was baked with it, from the shortest.
    spans: Sequence[tuple[float, float]] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Turn(Edit):
    """Turns each agent's whole path about where the agent is at `time`.

    Those who fight each other are turned about their middle.
    """

    angle: float
    time: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Move(Edit):
    """Shifts each agent's whole path."""

    offset: Point  # for those who are on the ground, its height only picks the floor


@dataclass(frozen=True, kw_only=True, eq=False)
class Reroute(Edit):
    """Sends agents to goals of their own, from a time on."""

    goals: Sequence[Goal]
    start: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Play(Edit):
    """Makes agents play a clip."""

    clip: str
    start: float
    end: float
    whole_body: bool = False  # a walker stops for it, and goes on afterward
    stagger: float = 0.0  # s by which each may be late, so that a crowd is not in unison
    root_motions: Sequence[Sequence[RootMotion | None]] = ()  # by population and character


@dataclass(frozen=True, kw_only=True, eq=False)
class LookAt(Edit):
    """Makes agents look at a track, or at another agent."""

    start: float
    end: float
    track: Track | None = None
    other: int = -1  # the id of an agent, in place of the track
    stagger: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Follow(Edit):
    """Leads agents along a curve from a time on, and then on as they went before."""

    path: np.ndarray  # (points, 3)
    start: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Pin(Edit):
    """Has agents at a place at a time, facing one way."""

    place: Point
    heading: float
    time: float
    stop: float = 0.0  # s that they stand there
    play: Play | None = None  # that starts when they are there


@dataclass(frozen=True, kw_only=True, eq=False)
class Duplicate(Edit):
    """Adds copies of agents, as the edits before it in the list have left those."""

    copies: Sequence[int]  # the new id for each of the agents
    offset: Point = (0.0, 0.0, 0.0)
    delay: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Thin(Edit):
    """Leaves out a share of its agents, or else of those who are in an area at a time."""

    share: float
    area: np.ndarray | None = None  # (triangles, 3, 3)
    time: float = 0.0
    variant: int = 0  # each number is another choice


def origins_in(edits: Sequence[Edit]) -> dict[int, int]:
    """Return the id of the simulated agent from whom each copy comes."""
    origins: dict[int, int] = {}
    for edit in edits:
        if isinstance(edit, Duplicate):
            pairs = zip(edit.copies, edit.agents, strict=True)
            origins |= {copy: origins.get(agent, agent) for copy, agent in pairs}
    return origins
