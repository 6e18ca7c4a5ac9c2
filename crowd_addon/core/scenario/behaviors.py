"""Registers the behaviors that rules may name, and defines what they may ask of an agent."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from inspect import isgeneratorfunction
from math import inf
from typing import Any, Protocol, TypeVar

import numpy as np

from ..errors import CrowdError

Place = tuple[float, float, float]
Steps = Generator[Any, bool | None, Any]
Behavior = TypeVar("Behavior", bound=Callable[..., Steps])

# Named here so that panels and checks need not load the simulator.
BUILT_IN = (
    *("go_to", "wander", "wait", "follow", "pursue", "flee", "look_at", "gather", "chat"),
    *("queue", "sit", "use", "play", "disband", "fall", "resume"),
)
OF_FLOCKS = ("go_to", "wander", "wait", "follow", "pursue", "flee", "resume")
NEEDS_TARGET = ("go_to", "follow", "pursue", "look_at", "gather", "queue", "use")
AIMLESS = ("chat", "disband", "fall", "resume")
OTHER = "the other agent"  # a task's target, where that is the one who is near or who has struck
_OWN = __name__.removesuffix("scenario.behaviors")

_registered: dict[str, Callable[..., Steps]] = {}


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    """Holds the target, clip and duration that a rule gives to a behavior."""

    target: str = ""  # the name of a smart object or of a population
    clip: str = ""
    duration: float = 0.0  # s after which the behavior is ended; 0: never
    area: np.ndarray | None = None  # (triangles, 3, 3) that was entered or arrived at
    other: int = -1  # the id of the agent who is near, or who has struck


@dataclass(frozen=True, kw_only=True)
class Percept:
    """Describes another agent, as it was when it was seen."""

    id: int
    population: str
    state: str  # empty if its population has none
    position: Place
    distance: float  # m


class Agent(Protocol):
    """Lists what a behavior may ask of its agent.

    A behavior yields the steps that these methods make, and is told whether each succeeded.
    """

    id: int

    @property
    def time(self) -> float: ...

    @property
    def position(self) -> Place: ...

    @property
    def heading(self) -> float: ...

    @property
    def state(self) -> str: ...

    def change_state(self, name: str) -> None:
        """Change to another of the population's states."""

    def perceive(
        self, *, population: str = "", state: str = "", within: float = inf, most: int = 8
    ) -> list[Percept]:
        """Return the other agents whom the agent sees just now, nearest first."""

    def do_together(self, kind: str, other: Percept | int) -> Steps:
        """Return the steps of a paired action, for `yield from`, which tells if it took place."""

    def random(self) -> float:
        """Return a random number from 0 to 1, which is the same in every run."""

    def recall(self, name: str) -> Place | None:
        """Return where the agent believes the task's target, or a known smart object, to be."""

    def holds(self, fact: str) -> bool: ...

    def learn(self, fact: str) -> None:
        """Make a fact true of the agent; "not ticket" takes it away."""

    def level(self, drive: str) -> float: ...

    def set_level(self, drive: str, level: float) -> None: ...

    def report(self, kind: str) -> None:
        """Add an event to the run's report."""

    def look_at(self, point: Sequence[float], seconds: float) -> None:
        """Turn the head toward a point, while the steps go on."""

    def walk_to(self, point: Sequence[float], *, within: float = 0.3, speed: float = -1) -> Any:
        """Return a step that walks to a point. A negative speed is the agent's own."""

    def wait(self, seconds: float, *, facing: Sequence[float] | None = None) -> Any:
        """Return a step that stands still for some seconds."""

    def play(self, clip: str, seconds: float) -> Any:
        """Return a step that plays a clip for some seconds."""

    def do(self, behavior: str, task: Task) -> Steps:
        """Return the steps of another behavior, for `yield from`."""


def register_behavior(name: str, behavior: Behavior) -> Behavior:
    """Let rules name a generator function of (agent, task). It replaces an earlier one.

    Whenever something more pressing comes up the generator is closed, so `finally` tidies up.
    It is then started afresh.
    """
    if not (isinstance(name, str) and name.strip()):
        raise CrowdError(f"A behavior cannot be named {name!r}. Name it with some text")
    if not isgeneratorfunction(behavior):
        raise CrowdError(
            f"Behavior '{name}' is no generator function. Write it as "
            "`def behavior(agent, task):` and yield steps, such as `agent.wait(1)`"
        )
    if name in BUILT_IN and not is_built_in(behavior):
        raise CrowdError(f"'{name}' is a built-in behavior. Register yours under another name")
    _registered[name] = behavior
    return behavior


def is_built_in(behavior: Callable[..., Steps]) -> bool:
    return (behavior.__module__ or "").startswith(_OWN)


def behavior_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_registered]))


def behavior_named(name: str) -> Callable[..., Steps]:
    """Return the registered behavior of this name, or raise CrowdError."""
    if name not in _registered:
        raise CrowdError(f"There is no behavior '{name}'. Use one of {', '.join(behavior_names())}")
    return _registered[name]
