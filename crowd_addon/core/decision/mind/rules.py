"""Fires rules, which change an agent's goal, behavior, state or speed when something happens."""

from bisect import bisect
from collections import Counter
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from ...maths.kernel import kernel
from ...maths.streams import Purpose, draw_one
from ...runtime.model import Goals
from ...runtime.state import OWN_SPEED, State
from ...scenario.behaviors import NEEDS_TARGET, OTHER, Task, behavior_named, is_built_in
from ...scenario.facts import Facts, condition_of, facts_in
from ...scenario.minds import DRIVES, Rule
from ...scenario.numbering import is_in_doubt, rule_places, seen_once
from ...scenario.population import Population
from ...world.goal_shapes import is_in_goal
from ..motivation.drives import PANIC
from .avatar import Avatar
from .behaviors.company import accompany
from .behaviors.goals import Itinerary, goals_intent
from .steps import CASUAL, FIRM, Intent

if TYPE_CHECKING:
    from .pool import MindPool

MOST_IN_A_TICK = 8  # times that one rule may fire for one agent
SETTLED = 0.1  # by which a drive must fall below a rule's level before it can rise to it again
OPEN_ENDED = ("wander", "wait", "follow", "look_at", "chat", "resume")
SELF_TIMED = ("play", "sit", "gather")  # their duration leaves out the time to get there
LED = ("go_to", "wander", "follow", "pursue")  # in a band, the others go with the leader
_SHARED = ("goal", "behavior", "speed")  # what one of a band is told, all are
_PERSONAL = ("every", "near", "hit", "state")  # triggers on which each of a band acts alone
CATCHING_BREATH = 1.0  # s after a catch, before one who is still near is pursued again
_DELAY, _CLIP, _OFFSET = range(3)  # the draws of a rule besides its probability


class _RuleState:
    """Holds a rule of one population, and how often it has fired."""

    def __init__(self, rule: Rule, number: int, rows: np.ndarray) -> None:
        self.rule, self.number, self.rows = rule, number, rows
        self.places: dict[str, int] = {}  # its "goal" and its "area", among the model's goals
        self.chances: Counter[int] = Counter()  # by agent
        self.held = np.zeros(len(rows) if rule.when in ("enter", "drive") else 0, bool)
        self.whom = np.full(len(rows) if rule.when == "near" else 0, -1)  # the row of who is near
        self.is_spent = np.zeros(len(self.whom), bool)  # it has had its only chance
        self.is_personal = rule.when in _PERSONAL or bool(rule.in_state)
        # The state that its effect is for, if any.
        self.state = rule.subject if rule.when == "state" else rule.in_state

    def draw(self, avatar: Avatar, what: int, chance: int = 0) -> float:
        """Return one of the rule's random numbers for an agent, at one of its chances."""
        return draw_one(avatar.stream, Purpose.RULE_DETAIL, (self.number << 24) + 3 * chance + what)

    def clip_for(self, avatar: Avatar, chance: int) -> str:
        """Return the rule's clip, or one that is picked from its clips by weight."""
        clips = self.rule.clips
        if not clips:
            return self.rule.clip
        limits = list(accumulate(each.weight for each in clips))
        return clips[bisect(limits, limits[-1] * self.draw(avatar, _CLIP, chance))].clip


class Rules:
    """Watches for the triggers of all populations' rules, and applies their effects."""

    def __init__(self, pool: "MindPool") -> None:
        self._pool = pool
        self._by_trigger: dict[tuple[Population, str], list[_RuleState]] = {}
        self._seen_once: dict[Population, set[str]] = {}
        self._polled: list[_RuleState] = []
        self._fired: Counter[tuple[_RuleState, int]] = Counter()  # in this tick
        self._speeds: dict[Avatar, object] = {}
        self._heeds_hits = np.zeros(len(pool.model.agents.id), bool)  # by row

    def add(self, population: Population, rows: np.ndarray, first_place: int) -> None:
        """Register the rules of a population, whose agents have these rows."""
        lives = [_RuleState(rule, number, rows) for number, rule in enumerate(population.rules)]
        self._seen_once[population] = seen_once(population)
        for place, (number, role, _) in enumerate(rule_places(population), first_place):
            lives[number].places[role] = place
        for live in lives:
            self._by_trigger.setdefault((population, live.rule.when), []).append(live)
            if len(live.held) or len(live.whom):
                self._polled.append(live)
            if live.rule.when == "hit":
                self._heeds_hits[rows] = True
            if live.rule.when == "time":
                delay = live.rule.time - self._pool.state.time
                self._pool.scheduler.after(delay, self._on_time, live)

    def new_tick(self) -> None:
        """Reset the count that stops rules which trigger each other."""
        self._fired.clear()

    def on_entry(self, avatar: Avatar) -> None:
        """Fire the rules that apply as an agent enters, including timed ones that it has missed."""
        for live in self._by_trigger.get((avatar.population, "start"), ()):
            self._fire(live, avatar)
        for live in self._by_trigger.get((avatar.population, "time"), ()):
            rule, late = live.rule, avatar.time - live.rule.time
            if late > 0 and not live.chances[avatar.index] and not 0 < rule.duration < late:
                self._fire(live, avatar)
        for live in self._by_trigger.get((avatar.population, "every"), ()):
            first = live.rule.interval * live.draw(avatar, _OFFSET)
            self._pool.scheduler.after(first, self._on_interval, live, avatar)
        self.on_facts(avatar, avatar.knowledge.facts, frozenset())

    def on_state(self, avatar: Avatar, name: str) -> None:
        """Fire the rules that wait for an agent to enter a state, or to see something in it."""
        for live in self._by_trigger.get((avatar.population, "state"), ()):
            if live.rule.subject == name:
                self._fire(live, avatar)
        for live in self._by_trigger.get((avatar.population, "see"), ()):
            if live.rule.in_state == name and avatar.knowledge.sees(live.rule.subject):
                self._fire(live, avatar, avatar.reaction())

    def on_hits(self, victims: np.ndarray, attackers: np.ndarray) -> None:
        """Fire the rules that wait for the agents in these rows to be hit."""
        heeds = self._heeds_hits[victims]
        for row, other in zip(victims[heeds].tolist(), attackers[heeds].tolist(), strict=True):
            avatar = self._pool.avatars[row]
            for live in self._by_trigger[avatar.population, "hit"]:
                rule = live.rule
                if other >= 0 or not (rule.aims_at_other and rule.behavior in NEEDS_TARGET):
                    self._fire(live, avatar, other=other)

    def on_arrival(self, avatar: Avatar, name: str, area: np.ndarray | None) -> None:
        """Fire the rules that wait for an agent to reach this goal."""
        for live in self._by_trigger.get((avatar.population, "arrive"), ()):
            if live.rule.subject in ("", name):
                self._fire(live, avatar, area=area)

    def on_sight(self, avatar: Avatar, name: str) -> None:
        """Fire the rules that wait for an agent to see this object or population."""
        for live in self._by_trigger.get((avatar.population, "see"), ()):
            if live.rule.subject == name:
                self._fire(live, avatar, avatar.reaction())
        pool, fixture = self._pool, self._pool.fixtures.get(name)
        if name in self._seen_once[avatar.population] and not (
            fixture and is_in_doubt(fixture.spec)
        ):
            topic = pool.topics[avatar.knowledge.topic_named(name)]
            pool.senses.interest[avatar.index, topic] = False  # the focuser lets it go

    def on_facts(self, avatar: Avatar, gained: Facts, lost: Facts) -> None:
        """Fire the rules that wait for an agent to gain or lose these facts."""
        for live in self._by_trigger.get((avatar.population, "fact"), ()):
            awaited = condition_of(facts_in(live.rule.subject))
            if awaited.needs & gained or awaited.forbids & lost:
                self._fire(live, avatar)

    def poll(self) -> None:
        """Fire the rules that wait for agents to enter an area, for a drive, or for another."""
        pool, state = self._pool, self._pool.state
        for live in self._polled:
            rule, held = live.rule, np.empty_like(live.held)
            is_ready = state.intention.present[live.rows]
            if rule.in_state:
                is_ready &= pool.states.matching("", rule.in_state)[live.rows]
            if rule.when == "near":
                self._poll_near(live, is_ready)
                continue
            if rule.when == "enter":
                _are_inside(live.rows, live.places["area"], pool.model.goals, state, held)
            else:
                level = pool.drives.level[live.rows, DRIVES.index(rule.subject)]
                held = level >= rule.level - SETTLED * live.held - 1e-6
            held &= is_ready
            area = rule.area.triangles if rule.area and rule.when == "enter" else None
            for index in live.rows[held & ~live.held].tolist():
                self._fire(live, pool.avatars[index], area=area)
            live.held = held

    def _poll_near(self, live: _RuleState, is_ready: np.ndarray) -> None:
        """Fire a rule for those of its agents to whom another has come near."""
        pool, rule, is_ready = self._pool, live.rule, is_ready & ~live.is_spent
        if rule.then == "state":
            is_ready &= ~pool.states.matching("", rule.state)[live.rows]
        for row, other in pool.nearby.newly_near(rule, live.rows, is_ready, live.whom):
            live.is_spent[row - live.rows[0]] = not rule.repeat
            self._fire(live, pool.avatars[row], other=other)

    def _on_interval(self, live: _RuleState, avatar: Avatar) -> None:
        """Fire a rule that comes every so often, for as long as the agent is in the shot."""
        if avatar.present:
            self._fire(live, avatar)
            self._pool.scheduler.after(live.rule.interval, self._on_interval, live, avatar)

    def _on_time(self, live: _RuleState) -> None:
        """Fire a timed rule for all its agents who are in the shot."""
        for index in live.rows[self._pool.state.intention.present[live.rows]].tolist():
            if not live.chances[index]:
                self._fire(live, self._pool.avatars[index])

    def _fire(
        self,
        live: _RuleState,
        avatar: Avatar,
        reaction: float = 0.0,
        area: np.ndarray | None = None,
        other: int = -1,
    ) -> None:
        """Schedule a triggered rule's effect on an agent or its group, by the rule's
        probability.
        """
        rule, pool = live.rule, self._pool
        if rule.in_state and avatar.state != rule.in_state:
            return
        is_alone = live.is_personal or (rule.then == "behavior" and rule.behavior == "fall")
        band = avatar.band if rule.then in _SHARED and not is_alone else [avatar]
        chance = live.chances[avatar.index]
        repeats = rule.when == "every" or (rule.repeat and rule.when not in ("start", "time"))
        if chance and not repeats:
            return
        self._fired[live, avatar.index] += 1
        if self._fired[live, avatar.index] > MOST_IN_A_TICK:
            self._report_circle(avatar)
            return
        live.chances.update(each.index for each in band)
        luck = draw_one(band[0].stream, Purpose.RULE, (live.number << 20) + chance)
        if luck < rule.probability:
            late = rule.delay_spread and rule.delay_spread * live.draw(band[0], _DELAY, chance)
            delay = rule.delay + late + reaction
            pool.scheduler.after(delay, self._apply, live, band, area, other, chance)

    def _report_circle(self, avatar: Avatar) -> None:
        """Warn that an agent's rules trigger each other without end."""
        names = sorted(
            f"'{live.rule.name}'"
            for (live, index), times in self._fired.items()
            if index == avatar.index and times >= MOST_IN_A_TICK - 1
        )
        self._pool.diagnostics.add(
            avatar,
            "rule_circle",
            f"had the rules {' and '.join(names)} trigger each other in a circle, which was "
            "stopped. Give one a delay, or turn off Repeat",
        )

    def _apply(
        self, live: _RuleState, band: list[Avatar], area: np.ndarray | None, other: int, chance: int
    ) -> None:
        """Carry out a rule's effect on each agent of a group."""
        rule, leaders = live.rule, None
        for avatar in (each for each in band if not each.agenda.has_left):
            if live.state and avatar.state != live.state:
                continue  # it has left the state during the delay
            if rule.then == "state":
                avatar.change_state(rule.state)
            elif rule.then == "fact":
                for fact in facts_in(rule.fact):
                    avatar.learn(fact)
            elif rule.then == "drive":
                avatar.set_level(rule.drive, rule.amount)
            elif rule.then == "speed":
                self._set_speed(avatar, rule)
            elif rule.then == "goal":
                assert rule.goal is not None
                returns = rule.goal.wait > 0 and rule.goal.then == "stay"
                firmness = FIRM if rule.when == "time" else CASUAL  # a cue must not be dawdled over
                itinerary = Itinerary([live.places["goal"]], "in_order", leaders, returns, firmness)
                leaders = leaders or itinerary
                avatar.agenda.push(goals_intent(itinerary), None if returns else lambda _: True)
            else:
                self._start_behavior(avatar, live, area, other, live.clip_for(avatar, chance))

    def _start_behavior(
        self, avatar: Avatar, live: _RuleState, area: np.ndarray | None, other: int, clip: str
    ) -> None:
        rule, pool = live.rule, self._pool
        target = rule.target or (rule.subject if rule.when == "see" else "")
        if is_aimed := other >= 0 and rule.aims_at_other:
            target = OTHER
        other_id = int(pool.model.agents.id[other]) if other >= 0 else -1
        task = Task(target=target, clip=clip, duration=rule.duration, area=area, other=other_id)
        if rule.behavior == "fall":  # at once, even in flight
            self._pool.collapses.append((avatar.index, task))
            return
        behavior, name = behavior_named(rule.behavior), f"{rule.behavior} {target}".strip()
        standing = rule.behavior in OPEN_ENDED and not rule.duration
        commitment = PANIC if rule.behavior == "flee" else CASUAL if standing else FIRM
        intent = Intent(name.replace("_", " "), behavior, task, commitment)
        if rule.duration and rule.behavior not in SELF_TIMED:
            intent.lasts = rule.duration
        if not is_built_in(behavior):
            intent.registered, intent.commitment = rule.behavior, FIRM if rule.duration else CASUAL
        if rule.behavior == "flee":
            avatar.set_level("fear", 1.0)
        elif rule.behavior in LED and avatar.leader and not live.is_personal:
            intent.behavior = partial(accompany, alone=behavior, name=intent.name)
        if live.state:  # so that it does not replace the like of it that holds in any state
            intent.name += f" while {live.state}"
            pool.states.bind(avatar, intent)
        if is_aimed:
            pool.nearby.aim(intent, other, rule, partial(self._on_done, live, avatar))
        is_for_good = standing and not (is_aimed or live.state)

        def replaces(earlier: Intent) -> bool:
            return not earlier.itinerary and (is_for_good or earlier.name == intent.name)

        avatar.agenda.push(intent, replaces)

    def _on_done(self, live: _RuleState, avatar: Avatar) -> None:
        """Let a pursuer who has caught its quarry go after whoever is near then."""
        if live.rule.when == "near" and live.rule.behavior == "pursue":
            at = avatar.index - live.rows[0]
            self._pool.scheduler.after(CATCHING_BREATH, live.whom.__setitem__, at, -1)

    def _set_speed(self, avatar: Avatar, rule: Rule) -> None:
        usual = avatar.population.speed
        own = float(self._pool.model.agents.speed[avatar.index])
        token = self._speeds[avatar] = object()
        self._change_speed(avatar, rule.speed * (own / usual if usual else 1.0), token)
        if rule.duration:
            self._pool.scheduler.after(rule.duration, self._change_speed, avatar, OWN_SPEED, token)

    def _change_speed(self, avatar: Avatar, speed: float, token: object) -> None:
        """Set an agent's speed, unless a later rule has set another."""
        if self._speeds[avatar] is token:
            avatar.speed = speed
            avatar.agenda.refresh_speed()


@kernel
def _are_inside(
    rows: np.ndarray, area: int, goals: Goals, state: State, inside: np.ndarray
) -> None:
    """Flag in `inside` which of these agents are in an area."""
    position = state.movement.position
    for index in range(len(rows)):
        x, y, z = position[rows[index], 0], position[rows[index], 1], position[rows[index], 2]
        inside[index] = is_in_goal(goals, area, x, y, z, 0.0)
