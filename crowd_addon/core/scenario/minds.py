"""Defines what a population perceives and wants, and the rules that it follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, radians, tau
from typing import Literal

from .behaviors import AIMLESS
from .geometry import Mesh
from .goals import Goal
from .setting import ANGLE, LONGEST, NEVER, SPEEDS, setting

DRIVES = ("fear", "tiredness", "sociability", "curiosity", "hunger")


# fmt: off
@dataclass(frozen=True, kw_only=True, eq=False)
class Mind:
    """Holds what a population perceives and wants. Drives run from 0, never felt, to 1."""

    view_distance: float = setting(
        25.0, label="Sight", unit="m", limits=(0, 1000), slider=(0, 100), keyable=True,
        help="How far they see. Walls and other agents block the view",
    )
    view_angle: float = setting(
        radians(170), label="Field of View", unit=ANGLE, limits=(0, tau), keyable=True,
        help="The width of the cone in which they see",
    )
    hearing: float = setting(
        1.0, label="Hearing", limits=(0, 100), slider=(0, 2),
        help="Multiplies how far loud objects are heard. 0 is deaf",
    )
    memory: float = setting(
        60.0, label="Memory", unit="s", limits=(0.5, inf), slider=(0.5, 300),
        help="Seconds after which they forget what they saw",
    )
    reaction: float = setting(
        0.4, label="Reaction", unit="s", limits=(0, 60), slider=(0, 3),
        help="The usual delay from perceiving something to acting on it",
    )
    fear: float = setting(
        0.8, label="Fear", limits=(0, 1), keyable=True,
        help="How readily they flee from a threat, or with others who flee",
    )
    tiredness: float = setting(
        0.0, label="Tiredness", limits=(0, 1), keyable=True, help="How soon they look for a seat",
    )
    sociability: float = setting(
        0.0, label="Sociability", limits=(0, 1), keyable=True, help="How readily they stop to chat",
    )
    curiosity: float = setting(
        0.6, label="Curiosity", limits=(0, 1), keyable=True,
        help="How readily they gather round a sight",
    )
    hunger: float = setting(
        0.0, label="Hunger", limits=(0, 1), keyable=True,
        help="How soon they go to an object that satisfies hunger",
    )
    drive_spread: float = setting(
        0.2, label="Drive Spread", limits=(0, 1),
        help="How much the drives differ between agents, as a part of each",
    )
    resolve: float = setting(
        0.5, label="Resolve", limits=(0, 1), keyable=True,
        help="The level that a drive must reach to come before their goals",
    )
    run_speed: float = setting(
        3.5, label="Run", unit="m/s", limits=SPEEDS, slider=(0, 8),
        help="Their speed when they flee or pursue",
    )
    friends: float = setting(
        0.0, label="Friends", limits=(0, 20),
        help="How many each has, on average, among all populations that have friends. Friends who "
        "see each other stop and shake hands",
    )
    facts: Sequence[str] = setting(
        (), label="Starts With",
        help="Facts that are true of them at the start, with commas between: ticket, coin",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class AgentState:
    """Describes a state that a population's agents can be in, such as calm or fleeing."""

    name: str = ""
    speed: float = setting(
        0.0, label="Speed", unit="m/s", limits=SPEEDS, slider=(0, 6),
        help="Their average speed in this state. 0 is the population's",
    )
    run_speed: float = setting(
        0.0, label="Run", unit="m/s", limits=SPEEDS, slider=(0, 8),
        help="Their speed when they flee or pursue in this state. 0 is the population's, but in "
        "a state that slows them they pursue at a walk",
    )
    team: str = setting(
        "", label="Team", help="The team that they fight for in this state. Empty keeps their own",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class ClipChoice:
    """Holds one of the clips that a rule picks from."""

    clip: str = setting("", label="Clip", help="A built-in clip, or the name of an action")
    weight: float = setting(
        1.0, label="Weight", limits=(0, 1e6), slider=(0, 10),
        help="How often it is picked, against the other clips",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Rule:
    """Says what agents do when something happens.

    `when` and `then` each pick which of the fields below them count.
    """

    name: str = ""
    when: Literal[
        "start", "time", "enter", "arrive", "see", "drive", "fact", "every", "near", "hit", "state"
    ] = "start"
    time: float = setting(0.0, limits=(-LONGEST, NEVER))
    area: Mesh | None = None  # to enter
    # The goal arrived at, the object or population seen or near, the drive, the fact or the state.
    subject: str = ""
    level: float = setting(0.5, label="Level", limits=(0, 1), help="That it rises to")
    then: Literal["behavior", "goal", "fact", "speed", "drive", "state"] = setting(
        "behavior", label="Then", help="What changes",
        choices={
            "behavior": "Do something, and then return to the goals",
            "goal": "Go somewhere else: for good, or with a wait as a detour",
            "fact": "Get or lose a fact",
            "speed": "Walk faster or slower",
            "drive": "Set the level of a drive",
            "state": "Change to another of the population's states",
        },
    )
    behavior: str = "wander"
    target: str = ""  # of the behavior: an object or a population; by default what set it off
    clip: str = setting("", label="Clip", help="A built-in clip, or the name of an action")
    duration: float = setting(
        0.0, label="Duration", unit="s", limits=(0, NEVER), slider=(0, 60),
        help="0 is until it ends by itself, or something else comes up",
    )
    goal: Goal | None = None
    fact: str = setting("", label="Fact", help='"ticket" gives one, and "not ticket" takes it away')
    speed: float = setting(
        1.34, label="Speed", unit="m/s", limits=SPEEDS, slider=(0, 6),
        help="The new average. Agents keep their differences",
    )
    drive: str = "fear"
    amount: float = setting(1.0, label="Level", limits=(0, 1), help="That it is set to")
    probability: float = setting(
        1.0, label="Probability", limits=(0, 1), help="The share of agents who follow the rule",
    )
    delay: float = setting(
        0.0, label="Delay", unit="s", limits=(0, NEVER), slider=(0, 30),
        help="Seconds until it takes effect",
    )
    repeat: bool = setting(
        False, label="Repeat", help="Each time that it happens, and not just the first",
    )
    delay_spread: float = setting(
        0.0, label="Delay Spread", unit="s", limits=(0, NEVER), slider=(0, 30),
        help="Each agent waits up to this much longer, at random",
    )
    interval: float = setting(
        10.0, label="Interval", unit="s", limits=(0.1, NEVER), slider=(0.1, 60),
        help="Seconds from one time to the next. Each agent starts at a moment of its own",
    )
    distance: float = setting(
        2.0, label="Distance", unit="m", limits=(0.01, 1000), slider=(0.3, 30),
        help="Between the middles of the two agents",
    )
    other_state: str = setting(
        "", label="Their State", help="The state that the other agent must be in. Empty is any",
    )
    in_state: str = setting(
        "", label="Only In State",
        help="The rule holds only in this state, and its behavior ends with it. Empty is any",
    )
    state: str = setting("", label="State", help="The state that they change to")
    clips: Sequence[ClipChoice] = ()  # in place of `clip`: one is picked each time

    @property
    def aims_at_other(self) -> bool:
        """Tell whether the behavior's target is the agent who is near, or who has struck."""
        is_aimed = self.then == "behavior" and self.behavior not in AIMLESS
        return is_aimed and self.when in ("near", "hit") and not self.target
