"""Applies a flock's rules to all its members at once, as a flock has no mind for each."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ...maths.streams import Purpose, draws
from ...runtime.ticks import TICK
from ...scenario.facts import facts_in, parse_fact
from ...scenario.minds import Rule
from ...scenario.numbering import rule_places
from .drives import HUNGRY, FlockAim
from .itinerary import ROAMING, roam, set_goal, turning_radius
from .neighbors import nearest_of
from .swarm import Swarm
from .vectors import lengths, units

FLIGHT = 4.0  # s that a flight with no duration lasts
NEVER, HOLDS, LOST = range(3)  # what has become of a fact
FLAT = 0.1  # m of height under which an area to enter counts at any height


class FlockRules:
    """Holds what the rules have done to each member. `places_of` locates a name just now."""

    def __init__(self, swarm: Swarm, places_of: Callable[[str], np.ndarray]) -> None:
        self._swarm, self._places_of, population = swarm, places_of, swarm.population
        self._rules, count = population.rules, len(swarm.ids)
        places = enumerate(rule_places(population), len(population.goals))
        self._goals = {number: index for index, (number, role, _) in places if role == "goal"}
        shape = len(self._rules), count
        self._held, self._chances = np.zeros(shape, bool), np.zeros(shape, int)
        self._due = np.full(shape, np.inf)  # s at which a rule that has fired takes effect
        self._facts: dict[str, np.ndarray] = defaultdict(lambda: np.full(count, NEVER))
        self._behavior, self._behavior_ends = np.full(count, -1), np.zeros(count)  # a rule's number
        self._told_at = np.zeros((count, 3))  # the middle of those who took up a behavior together
        self._speed, self._speed_ends = np.zeros(count), np.full(count, -np.inf)

    def apply(self, time: float) -> None:
        """Fire the rules whose triggers have just become true, and carry out those that are due."""
        swarm = self._swarm
        for number, rule in enumerate(self._rules):
            holds = self._holds(number, rule, time) & swarm.bodies.present
            chances = self._chances[number]
            repeats = rule.repeat or rule.when == "every"
            fired = np.flatnonzero(holds & ~self._held[number] & (repeats | (chances == 0)))
            self._held[number] = holds
            for chance in np.unique(chances[fired]).tolist():
                own = fired[chances[fired] == chance]
                luck = draws(swarm.stream[own], Purpose.RULE, (number << 20) + chance)
                own = own[luck < rule.probability]
                late = draws(swarm.stream[own], Purpose.RULE_DETAIL, (number << 20) + chance)
                self._due[number, own] = time + rule.delay + rule.delay_spread * late
            chances[fired] += 1
            due = np.flatnonzero(self._due[number] <= time)
            self._due[number, due] = np.inf
            if len(due):
                self._carry_out(number, rule, due, time)
        swarm.reached[:] = -1

    def speeds(self, time: float) -> np.ndarray:
        """Return each member's usual speed, which a rule may have set."""
        return np.where(time < self._speed_ends, self._speed, self._swarm.setting("speed", time))

    def aims(self, time: float) -> list[FlockAim]:
        """Return an aim for each behavior that some members follow."""
        if not self._rules:
            return []
        self._behavior[self._behavior_ends <= time] = -1
        return [self._aim(x, time) for x in np.unique(self._behavior).tolist() if x >= 0]

    def _holds(self, number: int, rule: Rule, time: float) -> np.ndarray:
        """Flag the members for whom a rule's trigger is true just now."""
        swarm, position = self._swarm, self._swarm.bodies.position
        if rule.when == "enter" and rule.area:
            low, high = rule.area.triangles.min(axis=(0, 1)), rule.area.triangles.max(axis=(0, 1))
            inside = (low <= position) & (position <= high)
            return inside[:, : 2 if high[2] - low[2] < FLAT else 3].all(axis=1)
        if rule.when == "every":
            offset = draws(swarm.stream, Purpose.RULE_DETAIL, (number + 1 << 20) - 1)
            return np.asarray((time + offset * rule.interval) % rule.interval < 1.5 * TICK)
        if rule.when == "arrive":
            goals = [at for at, goal in enumerate(swarm.goals) if rule.subject in ("", goal.name)]
            return np.isin(swarm.reached, goals)
        if rule.when == "see":
            return lengths(self._offsets_to(rule.subject, position)) < swarm.flock.view_distance
        if rule.when == "drive":
            return getattr(swarm, rule.subject) >= rule.level - 0.1 * self._held[number]
        if rule.when == "fact":
            facts = map(parse_fact, facts_in(rule.subject))
            return np.any(
                [self._facts[x] == (HOLDS if true else LOST) for x, true in facts], axis=0
            )
        is_over = rule.when == "time" and 0 < rule.duration < time - rule.time
        return np.full(len(position), rule.when == "start" or (time >= rule.time and not is_over))

    def _carry_out(self, number: int, rule: Rule, members: np.ndarray, time: float) -> None:
        """Apply a rule's effect to these members."""
        swarm, ends = self._swarm, time + (rule.duration or np.inf)
        if rule.then == "fact":
            for name, true in map(parse_fact, facts_in(rule.fact)):
                had = self._facts[name][members] != NEVER
                self._facts[name][members] = HOLDS if true else np.where(had, LOST, NEVER)
        elif rule.then == "drive":
            getattr(swarm, rule.drive)[members] = rule.amount
            swarm.hungry[members] |= swarm.hunger[members] > HUNGRY
        elif rule.then == "speed":
            self._speed[members], self._speed_ends[members] = rule.speed, ends
        elif rule.then == "goal":
            own = members[swarm.goal[members] < len(swarm.population.goals)]
            swarm.resumes[own], self._behavior[members] = swarm.goal[own], -1
            set_goal(swarm, members, self._goals[number])
        else:
            self._behavior[members] = -1 if rule.behavior == "resume" else number
            self._told_at[members] = swarm.bodies.position[members].mean(axis=0)
            is_brief = rule.behavior == "flee" and not rule.duration
            self._behavior_ends[members] = time + FLIGHT if is_brief else ends

    def _aim(self, number: int, time: float) -> FlockAim:
        """Return the direction and haste of the members who follow one rule's behavior."""
        swarm, rule, bodies = self._swarm, self._rules[number], self._swarm.bodies
        members = np.flatnonzero((self._behavior == number) & bodies.present)
        way, haste = np.zeros_like(bodies.position), np.ones(len(swarm.ids))
        target = rule.target or (rule.subject if rule.when == "see" else "")
        offset = self._offsets_to(target, bodies.position[members])
        gap, swarm.balked[members] = lengths(offset), 0
        is_known = np.isfinite(gap)
        offset[~is_known] = swarm.middle() - bodies.position[members[~is_known]]
        if rule.behavior == "flee":  # with no target, the flock bursts apart
            way[members], swarm.fear[members] = -units(offset), 1.0
        elif rule.behavior == "wait":  # it cannot stop, so it circles
            way[members] = units(self._told_at[members] - bodies.position[members])
        elif rule.behavior == "wander":
            way[members] = ROAMING * roam(swarm, time)
        else:
            way[members[is_known]] = units(offset[is_known])
            haste[members] = swarm.flock.sprint if rule.behavior == "pursue" else 1
            if rule.behavior != "follow":
                self._behavior[members[gap < turning_radius(swarm, time) + swarm.extent]] = -1
        return FlockAim(way, haste)

    def _offsets_to(self, name: str, points: np.ndarray) -> np.ndarray:
        """Return the way from each point to the nearest place of that name; infinite with none."""
        places = self._places_of(name)
        if not len(places):
            return np.full(points.shape, np.inf)
        return places[nearest_of(points, places)] - points
