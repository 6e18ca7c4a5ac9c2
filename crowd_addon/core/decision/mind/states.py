"""Keeps the state that each agent is in, sets its pace by that, and records the changes."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...recording.acts import STATE, Act
from ...runtime.state import OWN_SPEED
from ...scenario.minds import AgentState
from ...scenario.population import Population
from ..motivation.drives import PANIC
from .steps import Intent

if TYPE_CHECKING:
    from .avatar import Avatar
    from .pool import MindPool


class States:
    """Holds every agent's state. An agent starts in its population's first."""

    def __init__(
        self, pool: "MindPool", populations: Sequence[Population], rows: Sequence[slice]
    ) -> None:
        self._pool, self._populations, self._rows = pool, populations, rows
        count = len(pool.model.agents.id)
        # (rows,) indices into the populations, and into each one's states; -1 if it has none.
        self.population, self.number = np.zeros(count, np.int16), np.full(count, -1, np.int16)
        for index, (population, own) in enumerate(zip(populations, rows, strict=True)):
            self.population[own], self.number[own] = index, 0 if population.states else -1
        rules = [rule for each in populations for rule in each.rules if rule.when == "near"]
        # Those who are fled from must not take fright at the flight that they cause.
        self._feared = {
            x.other_state for x in rules if (x.then, x.behavior) == ("behavior", "flee")
        }
        # By trait, (rows,) what a state has set it to, or NaN; and what it is without a state.
        self._set = {name: np.full(count, np.nan, np.float32) for name in ("speed", "fear")}
        self._usual = {name: getattr(pool.state.traits, name).copy() for name in self._set}
        keyed = [each for each in pool.model.keyed if each.trait in self._set]
        self._keyed = [each for each in keyed if (self.number[each.rows] >= 0).any()]
        self._acts: dict[int, Act] = {}  # by row, of the state that it is in
        self._bound: dict[int, list[Intent]] = {}  # by row, the intentions that end with it
        self._replayed: set[int] = set()

    def of(self, row: int) -> AgentState | None:
        """Return an agent's state, or None if its population has none."""
        number = self.number[row]
        return self.population_of(row).states[number] if number >= 0 else None

    def name_of(self, row: int) -> str:
        """Return the name of an agent's state, or an empty text."""
        return state.name if (state := self.of(row)) else ""

    def population_of(self, row: int) -> Population:
        return self._populations[int(self.population[row])]

    def is_feared(self, row: int) -> bool:
        """Tell whether a rule makes others flee from an agent's state."""
        return self.number[row] >= 0 and self.name_of(row) in self._feared

    def matching(self, population: str, state: str) -> np.ndarray:
        """Flag the rows of a population that are in a state. An empty name stands for any."""
        flags = np.zeros(len(self.number), bool)
        for each, rows in zip(self._populations, self._rows, strict=True):
            names = [x.name for x in each.states]
            if population in ("", each.name) and (not state or state in names):
                flags[rows] = self.number[rows] == names.index(state) if state else True
        return flags

    def check_names(self, population: str, state: str) -> None:
        """Raise ValueError for a population or a state that no agent can have."""
        states = [x.name for each in self._populations for x in each.states]
        _check_name("population", population, [each.name for each in self._populations])
        _check_name("state", state, states)

    def begin(self, avatar: "Avatar") -> None:
        """Put an agent who enters the shot into its first state."""
        if avatar.population.states and avatar.index not in self._replayed:
            self._enter(avatar, int(self.number[avatar.index]))

    def change(self, avatar: "Avatar", name: str) -> None:
        """Put an agent into the state of this name, unless it is in it."""
        names = [each.name for each in avatar.population.states]
        _check_name("state", name or "?", names)
        if names.index(name) != self.number[avatar.index]:
            avatar.report(STATE, subject=name)
            self._enter(avatar, names.index(name))

    def bind(self, avatar: "Avatar", intent: Intent) -> None:
        """Make an intention end when the agent leaves its state."""
        kept = [x for x in self._bound.get(avatar.index, ()) if x in avatar.agenda.intents]
        self._bound[avatar.index] = [*kept, intent]

    def replay(self, acts: Iterable[Act]) -> None:
        """Let frozen agents pass through their recorded states, which the others heed."""
        pool = self._pool
        for act in (each for each in acts if each.kind == STATE):
            avatar = pool.avatars.get(pool.row_of(act.agent))
            names = [each.name for each in avatar.population.states] if avatar else []
            if avatar and act.subject in names:
                self._replayed.add(avatar.index)
                delay = act.start - pool.state.time
                pool.scheduler.after(delay, self._take_on, avatar, names.index(act.subject))

    def override_keys(self) -> None:
        """Put what states have set back in place of this tick's keyframed values."""
        state = self._pool.state
        for trait, rows, factor, values in self._keyed:
            usual = self._usual[trait][rows] = factor * values[state.tick]
            own = self._set[trait][rows]
            getattr(state.traits, trait)[rows] = np.where(np.isnan(own), usual, own)

    def _enter(self, avatar: "Avatar", number: int) -> None:
        """End what belonged to an agent's last state, record the next, and fire its rules."""
        pool, row, name = self._pool, avatar.index, avatar.population.states[number].name
        if row in self._acts:
            self._acts[row].end = avatar.time
        self._acts[row] = Act("state", avatar.id, avatar.time, math.inf, subject=name)
        pool.acts.append(self._acts[row])
        self._take_on(avatar, number)
        ended = self._bound.pop(row, [])
        if self.is_feared(row):
            avatar.set_level("fear", 0.0)
            ended += [each for each in avatar.agenda.intents if each.commitment >= PANIC]
        for intent in ended:
            avatar.agenda.drop(intent)
        pool.rules.on_state(avatar, name)

    def _take_on(self, avatar: "Avatar", number: int) -> None:
        """Give an agent a state's number, speed and fear."""
        row, population = avatar.index, avatar.population
        self.number[row], speed = number, population.states[number].speed
        own = self._pool.model.agents.speed[row] / population.speed if population.speed else 1.0
        self._set["speed"][row] = speed * own if speed else np.nan
        self._set["fear"][row] = 0.0 if self.is_feared(row) else np.nan
        for trait, values in self._set.items():
            value = self._usual[trait][row] if np.isnan(values[row]) else values[row]
            getattr(self._pool.state.traits, trait)[row] = value
        if speed:  # it also replaces what a rule has set
            avatar.speed = OWN_SPEED
            avatar.agenda.refresh_speed()


def _check_name(what: str, name: str, names: Sequence[str]) -> None:
    if name and name not in names:
        known = f", only {', '.join(dict.fromkeys(names))}" if names else ""
        raise ValueError(f"there is no {what} '{name}'{known}")
