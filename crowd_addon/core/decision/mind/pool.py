"""Runs all the minds of a shot, and turns each tick's percepts and outcomes into their events."""

from collections.abc import Callable, Sequence

import numpy as np

from ...recording.acts import Act
from ...recording.report import Event
from ...runtime.mind_state import DONE, VISIT, Minds, Senses
from ...runtime.model import Cohort, Model
from ...runtime.navmesh import Navmesh
from ...runtime.state import ARRIVE, STUCK, State, turns
from ...scenario.behaviors import Place, Task
from ...scenario.facts import condition_of
from ...scenario.numbering import Topic, footprint_of, places_of
from ...scenario.root_motion import RootMotion
from ...scenario.scenario import Scenario
from ...scenario.tables import covers_of
from ..motivation import drives
from ..motivation.orders import obey
from .attractions import Attractions
from .avatar import Avatar
from .behaviors.first_intents import first_intents
from .behaviors.goals import Itinerary
from .claims import Claims
from .diagnostics import Diagnostics
from .fixtures import Fixture
from .knowledge import Knowledge
from .navmesh_queries import NavmeshQueries
from .nearby import Nearby
from .object_plans import ObjectPlans
from .paired_starts import PairedStarts
from .rules import Rules
from .scheduler import Scheduler
from .states import States
from .urges import on_news, on_urge


class MindPool:
    """Holds all the minds of a shot, and what they share."""

    def __init__(
        self,
        scenario: Scenario,
        model: Model,
        state: State,
        rows: Sequence[slice],
        navmeshes: Sequence[Navmesh],
        topics: Sequence[Topic],
        visible: Callable[[int, int, Senses, Model, State], bool],
        exposed_to: Callable[[np.ndarray, np.ndarray, np.ndarray, Senses, np.ndarray], None],
    ) -> None:
        self.model, self.state = model, state
        self.minds: Minds = state.minds
        self.senses = self.minds.senses
        self.drives = self.minds.drives
        self.orders = self.minds.orders
        self.origin: list[float] = model.origin.tolist()
        self.topic_list, self.topics = topics, {topic: n for n, topic in enumerate(topics)}
        self.goals = [goal for each in scenario.populations for goal in places_of(each)]
        self.scheduler, self.rules, self.diagnostics = Scheduler(), Rules(self), Diagnostics()
        self.states, self.nearby = States(self, scenario.populations, rows), Nearby(self)
        self.paired = PairedStarts()
        # By kind, the controllers that carry out the paired actions which behaviors ask for.
        self.paired_starters = self.paired.starters
        self._by_id = model.agents.id.argsort()
        self.events: list[Event] = []
        self.acts: list[Act] = []
        self.collapses: list[tuple[int, Task]] = []  # agents told to fall, for physics to take
        self.changed_clips: list[Avatar] = []  # who have begun or left a clip, for its controller
        self.meetings = Claims()  # where people stand together, or are about to
        # By id, each area wandered in and its running sizes. Held, so that no other gets its id.
        self.areas: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.avatars: dict[int, Avatar] = {}
        # Whether a frozen agent will pass within a reach of a place, in so many seconds.
        self.is_crossed: Callable[[Place, float, float], bool] = lambda *_: False
        # The root motion of a clip, by the agent's index and the clip's name.
        self.root_motion_of: Callable[[int, str], RootMotion | None] = lambda *_: None
        # Handed in, since one stage does not import another.
        self._visible, self._exposed_to = visible, exposed_to
        terrains = {navmesh: NavmeshQueries(navmesh, model.origin) for navmesh in navmeshes}
        for population, own, navmesh in zip(scenario.populations, rows, navmeshes, strict=True):
            if population.count and model.agents.mindful[own.start]:
                facts = condition_of(population.mind.facts).needs
                for index in range(own.start, own.stop):
                    knowledge = Knowledge(self, index, facts)
                    self.avatars[index] = Avatar(
                        self, index, population, terrains[navmesh], knowledge
                    )
                first_place = int(model.agents.goals[own.start, 1])
                self.rules.add(population, np.arange(own.start, own.stop), first_place)
        usual = max(self.avatars.values(), key=lambda avatar: avatar.population.count)
        lines, self.covers = Claims(), covers_of(scenario.objects)
        at_tables = {seat for seat, _ in self.covers}
        self.fixtures = {
            spec.name: Fixture(spec, usual.terrain, usual.radius, lines, spec.name in at_tables)
            for spec in scenario.objects
        }
        self.means = ObjectPlans(self)
        self.at_table: dict[Avatar, str] = {}  # the name of the table at which each sits
        self._attractions = Attractions(self)
        self._hand_out_goals()
        self._begun = ~model.agents.mindful
        self._ended = np.empty(len(self._begun), np.int32)

    def _hand_out_goals(self) -> None:
        """Link agents into their groups, and give each its first intentions."""
        bands = self.minds.bands
        for index, avatar in self.avatars.items():
            if (band := bands.band[index]) >= 0 and (leader := bands.leader[band]) != index:
                avatar.band = self.avatars[leader].band
                avatar.band.append(avatar)
        for avatar in sorted(self.avatars.values(), key=lambda each: each.band[0] is not each):
            leaders = avatar.leader.agenda.intents[0].itinerary if avatar.leader else None
            goals = list(range(*self.model.agents.goals[avatar.index]))
            for intent in first_intents(
                avatar, Itinerary(goals, avatar.population.goal_order, leaders)
            ):
                avatar.agenda.push(intent)

    def set_absent(self, rows: np.ndarray, is_absent: bool) -> None:
        """Mark minds as absent or not. Absent ones do not begin, and nobody counts on them."""
        for index in rows[self.model.agents.mindful[rows]].tolist():
            self._begun[index] = self.avatars[index].agenda.has_left = is_absent

    def end_minds(self, rows: np.ndarray) -> None:
        """Stop the minds of agents who have died."""
        for index in rows[self.model.agents.mindful[rows]].tolist():
            self.avatars[index].agenda.suspend()
        self.set_absent(rows, True)
        self.nearby.counts[rows] = False

    def note_hits(self, victims: np.ndarray, attackers: np.ndarray | None = None) -> None:
        """Fire the rules of the agents in these rows who wait for a hit. -1 is no attacker."""
        self.rules.on_hits(victims, np.full(len(victims), -1) if attackers is None else attackers)

    def row_of(self, agent_id: int) -> int:
        """Return the row of the agent with an id, or -1."""
        ids = self.model.agents.id
        row = self._by_id[min(int(ids.searchsorted(agent_id, sorter=self._by_id)), len(ids) - 1)]
        return int(row) if ids[row] == agent_id else -1

    def to_world(self, local: np.ndarray) -> Place:
        """Convert a point from the model's origin to world space."""
        x, y, z = local.tolist()
        return x + self.origin[0], y + self.origin[1], z + self.origin[2]

    def sees(self, one: Avatar, other: Avatar) -> bool:
        """Return whether one agent can see another."""
        return self.sees_row(one.index, other.index)

    def sees_row(self, row: int, other: int) -> bool:
        """Return whether the agent in one row can see that in another, who may have no mind."""
        return self._visible(row, other, self.senses, self.model, self.state)

    def is_open(self, eye: np.ndarray, point: np.ndarray) -> bool:
        """Return whether the set lets one point be seen from another, both from the origin."""
        exposed, nothing = np.empty(1, bool), np.zeros(3, np.float32)
        self._exposed_to(eye[None], point.astype(np.float32), nothing, self.senses, exposed)
        return bool(exposed[0])

    def exposes(self, fixture: Fixture, eyes: np.ndarray) -> np.ndarray:
        """Flag the points from which the set lets an object be seen."""
        origin, exposed = self.model.origin, np.empty(len(eyes), bool)
        top = (fixture.top(self.state.time) - origin).astype(np.float32)
        footprint = np.array(footprint_of(fixture.spec), np.float32)
        self._exposed_to(eyes - origin, top, footprint, self.senses, exposed)
        return exposed

    def think(self) -> None:
        """Deliver this tick's events, and hand the resulting orders to the bodies."""
        state, scheduler = self.state, self.scheduler
        scheduler.tick = state.tick
        self.rules.new_tick()
        self.states.override_keys()
        self.paired.end_waits()
        thinking = turns(self.model, state)
        for turn, _ in thinking:
            self._let_in(turn)
        self._hear_of_arrivals()
        for turn, _ in thinking:
            self._hear_news(turn)
        if state.tick % drives.EVERY == 0:
            drives.feel(self.minds, state)
            self.nearby.track()
            self.rules.poll()
            for index, drive in np.column_stack(drives.urges(self.minds, state)).tolist():
                if index in self.avatars:
                    on_urge(self.avatars[index], drive)
            drives.focus(self.minds)
        self._attractions.draw_passers_by()
        scheduler.run()
        for turn, cohort in thinking:
            # Twice where an order ends, so that the next one follows without a turn's pause.
            if len(ended := self._obey(turn, cohort)):
                scheduler.run()
                self._obey(ended, cohort)

    def _let_in(self, turn: np.ndarray) -> None:
        """Start the minds of the agents who have just entered the shot."""
        entering = turn[self.state.intention.present[turn] & ~self._begun[turn]]
        self._begun[entering] = True
        avatars = [self.avatars[index] for index in entering.tolist()]
        for avatar in avatars:
            self.rules.on_entry(avatar)
            self.states.begin(avatar)
        if avatars:
            self.scheduler.run()  # the rules that hold from the start come before any plan
        for avatar in avatars:
            avatar.agenda.begin()

    def _hear_of_arrivals(self) -> None:
        """End the walking step of each agent who has reached its goal, or cannot."""
        orders = self.orders
        for tick, incidents in reversed(self.state.incidents):
            if tick < self.state.tick:
                return
            for kind, index, _ in incidents.tolist():
                current = orders.kind[index] == VISIT and not orders.fresh[index]
                if current and kind != STUCK and self.avatars[index].agenda.step.order == VISIT:
                    self.avatars[index].agenda.end_step(kind == ARRIVE)

    def _hear_news(self, turn: np.ndarray) -> None:
        """Let these agents react to what they have newly perceived."""
        memory = self.senses.memory
        for index in turn[memory.has_news[turn]].tolist():
            memory.has_news[index] = False
            for topic, is_news in enumerate(memory.news[index].tolist()):
                if is_news:
                    memory.news[index, topic] = False
                    on_news(self.avatars[index], topic)

    def _obey(self, turn: np.ndarray, cohort: Cohort) -> np.ndarray:
        """Apply these agents' orders to their bodies, and return whose orders have ended."""
        bands, orders, graph = self.minds.bands, self.orders, cohort.navmesh.graph
        count = obey(turn, graph, orders, bands, self.senses, self.model, self.state, self._ended)
        ended = self._ended[:count].copy()
        for index in ended.tolist():
            agenda = self.avatars[index].agenda
            if agenda.step.order == orders.kind[index]:
                agenda.end_step(bool(orders.status[index] == DONE))
        return ended
