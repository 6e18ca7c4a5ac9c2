"""Gives behaviors their view of one agent with a mind. It implements `api.Agent`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...maths.streams import Purpose, draw_one
from ...recording.acts import Act
from ...recording.recording import FAMILY
from ...recording.report import Event
from ...runtime.mind_state import GLIDE, GO, STAND
from ...runtime.state import OWN_SPEED
from ...runtime.ticks import TICK
from ...scenario.behaviors import Percept, Place, Steps, Task, behavior_named
from ...scenario.facts import parse_fact
from ...scenario.minds import DRIVES
from ...scenario.population import Population
from .agenda import Agenda
from .knowledge import Knowledge
from .navmesh_queries import NavmeshQueries, bearing
from .steps import PlayedClip, Step

if TYPE_CHECKING:
    from .behaviors.pairing import Meeting
    from .behaviors.talking import Circle
    from .pool import MindPool

STILL = 0.1  # m/s
HALTING = 0.4, 0.25  # s that stopping takes, and s more for each m/s
ABRUPT = 2.5  # m/s; an order at a running speed is urgent, so a clip need not wait for a calm stop
WITH_A_CHILD = 0.8  # of its running speed, at which a family runs
_WHIM = int(Purpose.WHIM)


class Avatar:
    """Lets a behavior ask about its agent, and make the steps that it yields."""

    def __init__(
        self,
        pool: "MindPool",
        index: int,
        population: Population,
        terrain: NavmeshQueries,
        knowledge: Knowledge,
    ) -> None:
        agents = pool.model.agents
        self.pool = pool
        self.index = index
        self.population = population
        self.terrain = terrain
        self.id, self.stream = int(agents.id[index]), int(agents.stream[index])
        self.radius = population.radius
        self.knowledge, self.agenda = knowledge, Agenda(self)
        self.band: list[Avatar] = [self]  # its leader first
        self.speed = OWN_SPEED  # unless a rule has set one
        self.plan: list[str] = []
        self.circle: Circle | None = None
        self.meeting: Meeting | None = None  # the last that it has agreed to
        # Of each sight seen; None once it has gone there.
        self.appeals: dict[str, float | None] = {}
        self.acts: list[Act] = []  # that may not be over
        self._draws = 0

    @property
    def time(self) -> float:
        return self.pool.state.time

    @property
    def position(self) -> Place:
        return self.pool.to_world(self.pool.state.movement.position[self.index])

    @property
    def heading(self) -> float:
        return float(self.pool.state.movement.heading[self.index])

    @property
    def region(self) -> int:
        """Return the navmesh region that the agent is in."""
        return int(self.pool.state.routes.region[self.index])

    @property
    def present(self) -> bool:
        return bool(self.pool.state.intention.present[self.index])

    @property
    def is_driven(self) -> bool:
        """Return whether a seat, a plan or another controller moves the agent, not steering."""
        return bool(self.pool.state.owner[self.index])

    @property
    def is_playing(self) -> bool:
        """Return whether the agent plays a whole-body clip, which only a rule or fear ends."""
        return self.agenda.step.clip is not None

    @property
    def leader(self) -> "Avatar | None":
        """Return the one whom the agent goes with, or None."""
        first = self.band[0]
        return None if first is self or first.agenda.has_left else first

    @property
    def is_child(self) -> bool:
        """Return whether the agent is a child of a family."""
        return bool(self.pool.minds.bands.is_child[self.index])

    @property
    def family(self) -> "list[Avatar]":
        """Return the members of the agent's family, itself included. Without one, return none."""
        bands = self.pool.minds.bands
        return (
            self.band if len(self.band) > 1 and bands.kind[bands.band[self.index]] == FAMILY else []
        )

    @property
    def run_speed(self) -> float:
        """Return the agent's own running speed, in m/s."""
        own = float(self.pool.model.agents.speed[self.index])
        spread = own / self.population.speed if self.population.speed else 1.0
        usual, state = self.population.mind.run_speed, self.pool.states.of(self.index)
        if state:
            usual = state.run_speed or max(usual, state.speed)
        return usual * math.sqrt(spread) * (WITH_A_CHILD if self.family else 1)

    @property
    def chase_speed(self) -> float:
        """Return the speed at which the agent pursues. A state that slows it lets it only walk."""
        state = self.pool.states.of(self.index)
        if state and not state.run_speed and 0 < state.speed < self.population.speed:
            return float(self.pool.state.traits.speed[self.index])
        return self.run_speed

    @property
    def state(self) -> str:
        """Return the name of the agent's state, which is empty if its population has none."""
        return self.pool.states.name_of(self.index)

    def change_state(self, name: str) -> None:
        """Change to another of the population's states."""
        self.pool.states.change(self, name)

    def perceive(
        self, *, population: str = "", state: str = "", within: float = math.inf, most: int = 8
    ) -> list[Percept]:
        """Return the other agents whom the agent sees just now, nearest first."""
        return self.pool.nearby.perceived_by(self, population, state, within, most)

    def do_together(self, kind: str, other: Percept | int) -> Steps:
        """Return the steps of a paired action with another agent, which tell if it took place."""
        return self.pool.paired.steps(self, kind, other.id if isinstance(other, Percept) else other)

    def random(self) -> float:
        """Return the agent's next repeatable random number, from 0 to 1."""
        self._draws += 1
        return draw_one(self.stream, _WHIM, self._draws)

    def between(self, low: float, high: float) -> float:
        """Return a random number between two limits."""
        return low + (high - low) * self.random()

    def reaction(self) -> float:
        """Return a random reaction time in seconds."""
        return self.population.mind.reaction * self.between(0.5, 1.5)

    def recall(self, name: str) -> Place | None:
        """Return where the agent believes an object or a population to be, or None."""
        return self.knowledge.recall(name)

    def holds(self, fact: str) -> bool:
        """Return whether the agent believes a fact, such as "ticket" or "not ticket"."""
        name, true = parse_fact(fact)
        return (name in self.knowledge.facts) == true

    def learn(self, fact: str) -> None:
        """Make a fact true; "not ticket" takes one away."""
        name, true = parse_fact(fact)
        facts = self.knowledge.facts
        self.believe(facts | {name} if true else facts - {name})

    def believe(self, facts: frozenset[str]) -> None:
        """Replace all the agent's facts, and fire the rules that wait for the change."""
        before, self.knowledge.facts = self.knowledge.facts, facts
        if facts != before:
            self.pool.rules.on_facts(self, facts - before, before - facts)
            # Not before its first plan, nor for a fact that no plan depends on.
            if self.agenda.running and (facts ^ before) & self.pool.means.conditions:
                self.agenda.wake()

    def level(self, drive: str) -> float:
        """Return the level of a drive, from 0 to 1."""
        return float(self.pool.drives.level[self.index, _drive_number(drive)])

    def set_level(self, drive: str, level: float) -> None:
        self.pool.drives.level[self.index, _drive_number(drive)] = min(max(level, 0.0), 1.0)

    def report(self, kind: str, *others: "Avatar", subject: str = "") -> None:
        """Add an event to the run's report."""
        ids = sorted(each.id for each in (self, *others))
        self.pool.events.append(Event(str(kind), ids, round(self.time, 4), subject))

    def act(self, kind: Any, seconds: float, **details: Any) -> Act:
        """Record an act that starts now, in place of the last of its kind."""
        now = self.time
        for earlier in self.acts:
            if earlier.kind == kind:
                earlier.end = min(earlier.end, now)
        act = Act(kind, self.id, now, now + seconds, **details)
        self.acts = [*(each for each in self.acts if each.end > now), act]
        self.pool.acts.append(act)
        return act

    def look_at(self, point: Sequence[float], seconds: float) -> None:
        """Turn the head toward a point, while the steps go on."""
        self.act("look", _checked_seconds(seconds), point=self._point(point))

    def walk_to(
        self,
        point: Sequence[float],
        *,
        within: float = 0.3,
        speed: float = OWN_SPEED,
        seconds: float = math.inf,
        wakes: bool = False,
    ) -> Step:
        """Return a step that walks to a point."""
        if not (math.isfinite(within) and math.isfinite(speed)):
            raise ValueError("`within` and `speed` must be finite")
        target = self._point(point)
        return Step("walk", GO, target, math.nan, max(within, 0.1), speed, seconds, wakes=wakes)

    def wait(
        self, seconds: float, *, facing: Sequence[float] | None = None, wakes: bool = False
    ) -> Step:
        """Return a step that stands where the agent is."""
        angle = math.nan if facing is None else bearing(self.position, self._point(facing))
        return Step("wait", STAND, facing=angle, seconds=_checked_seconds(seconds), wakes=wakes)

    def stand_at(self, place: Place, facing: float, seconds: float = math.inf) -> Step:
        """Return a step that stands at a place, gives way to passers-by, and comes back."""
        return Step("stand", STAND, place, facing, seconds=seconds, wakes=True)

    def glide_to(self, mark: Place, facing: float, speed: float, within: float = 0.0) -> Step:
        """Return a step that goes exactly onto a mark, through anything, and stays unmoved."""
        return Step("line up", GLIDE, mark, facing, within, speed)

    def play(self, clip: str, seconds: float) -> Step:
        """Return a step that plays a clip. One with root motion starts once the agent stands."""
        act = self.act("clip", _checked_seconds(seconds), clip=str(clip))
        movement = self.pool.state.movement
        speed = math.hypot(*movement.velocity[self.index])
        is_still = speed < STILL and abs(movement.turn_rate[self.index]) < 2 * STILL
        halting = 0.0 if is_still else TICK * round((HALTING[0] + HALTING[1] * speed) / TICK)
        motion = self.pool.root_motion_of(self.index, act.clip)
        delay = halting if motion else 0.0
        act.start, act.end = act.start + delay, act.end + delay
        played = PlayedClip(act, motion, self.time + halting)
        return Step(f"play {clip}", STAND, speed=ABRUPT, seconds=seconds + delay, clip=played)

    def do(self, behavior: str, task: Task) -> Steps:
        """Return the steps of another behavior."""
        return behavior_named(behavior)(self, task)

    @contextmanager
    def committed(self, commitment: float) -> Iterator[None]:
        """Raise the commitment for this block, so that only a stronger drive interrupts it."""
        levels, before = self.pool.drives.commitment, self.pool.drives.commitment[self.index]
        levels[self.index] = max(before, commitment)
        try:
            yield
        finally:
            levels[self.index] = before

    def _point(self, point: Sequence[float]) -> Place:
        """Return a point as finite x, y and z, at the agent's own height if it has no z."""
        x, y = float(point[0]), float(point[1])
        z = float(point[2]) if len(point) > 2 else self.position[2]
        if not abs(x) + abs(y) + abs(z) < 1e9:
            raise ValueError(f"the point {point} is not finite")
        return x, y, z


def _checked_seconds(seconds: float) -> float:
    if not seconds >= 0:
        raise ValueError(f"a step cannot last {seconds} seconds")
    return float(seconds)


def _drive_number(drive: str) -> int:
    if drive not in DRIVES:
        raise ValueError(f"there is no drive '{drive}', only {', '.join(DRIVES)}")
    return DRIVES.index(drive)
