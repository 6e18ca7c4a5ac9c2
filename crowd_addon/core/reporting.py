"""Turns the incidents of a run into its report of events and warnings."""

from collections.abc import Iterable

import numpy as np

from .build import Built
from .build.blockers import Blocker, blockers_between
from .decision.mind import MindPool
from .recording.report import Event, Notice, Report
from .runtime.state import ABSENT, ARRIVE, GONE, STUCK, UNREACHABLE
from .runtime.ticks import TICK
from .scenario.behaviors import BUILT_IN
from .scenario.facts import condition_of, facts_in, parse_fact
from .scenario.goals import Goal
from .scenario.numbering import places_of
from .scenario.population import Population
from .scenario.scenario import Scenario

NAMED = 6  # agents that a warning spells out
SEARCHES = 6  # warnings of a blocked way for which the obstacle is looked for
LATE = 5.0  # s that an agent may wait for room to enter before that is worth a warning


def report_of(built: Built, seen: np.ndarray) -> Report:
    """Return the events and warnings of a finished run.

    `seen` flags the agents who are active in some frame.
    """
    model, ids = built.model, built.roster.id.tolist()
    events: list[Event] = []
    diagnostics: dict[tuple[int, int], dict[int, float]] = {}
    for tick, incidents in built.state.incidents:
        time = round(model.start_time + tick * TICK, 4)
        for kind, agent, goal in incidents.tolist():
            if kind != ARRIVE:
                diagnostics.setdefault((kind, goal), {}).setdefault(ids[agent], max(time, 0.0))
                continue
            diagnostics.get((STUCK, goal), {}).pop(ids[agent], None)  # it was only a long wait
            if 0 <= time <= built.scenario.duration:
                events.append(Event("arrive", [ids[agent]], time))
    goals = [(goal, p) for p in built.scenario.populations for goal in places_of(p)]
    warnings, searches = [], 0
    for (kind, index), times in diagnostics.items():
        if not times:
            continue
        goal, population = goals[index]
        who, first = _named(times, population.name), min(times.values())
        blocker = ""
        if kind == UNREACHABLE:
            searches += 1
            found = _blockers(built, population, goal, min(times)) if searches <= SEARCHES else []
            blocker = next((each.name for each in found if not each.is_kept_off), "")
            message = f"{who} cannot reach goal '{goal.name}'{_cause_and_cure(found)}"
        else:
            message = (
                f"{who} got no nearer to goal '{goal.name}' for a long time, by {first:.0f} s. "
                "Widen or open the way, or send fewer"
            )
        name = "unreachable" if kind == UNREACHABLE else "stuck"
        warnings.append(Notice(name, message, sorted(times), first, blocker))
    if pool := built.pool:
        shown = [each for each in pool.events if 0 <= each.time <= built.scenario.duration]
        events = sorted(events + shown, key=lambda event: event.time)
        warnings += _mind_warnings(pool) + _idle_rules(built.scenario)
    warnings += [notice for splicer in built.state.splicers for notice in splicer.notices(model)]
    return Report(len(ids), warnings + _kept_out(built) + _unseen(built, seen), events)


def _blockers(built: Built, population: Population, goal: Goal, agent: int) -> list[Blocker]:
    """Return what stands between an agent, given by its id, and a goal."""
    start = built.state.movement.position[built.roster.id == agent][0] + built.model.origin
    return blockers_between(built.scenario, population, start, goal)


def _cause_and_cure(blockers: list[Blocker]) -> str:
    """Return the end of the warning about a goal that cannot be reached."""
    if not blockers:
        return ". Join the ground, widen the way, or raise their step or slope"
    first = next((each for each in blockers if not each.is_kept_off), None)
    if first is None:
        return f", as they keep off '{blockers[0].name}'. Add a crossing, or let them walk on it"
    others = ", ".join(f"'{each.name}'" for each in blockers[:NAMED] if each != first)
    also = f" The way also leads through {others}." * bool(others)
    return f", as '{first.name}' is in the way.{also} Make it a door, ignore it, or move it"


def notices_of(causes: dict[tuple[str, str, str], dict[int, float]]) -> list[Notice]:
    """Return a warning for each (kind, population, text), naming the agents it concerns."""
    return [
        Notice(kind, f"{_named(times, population)} {text}", sorted(times), min(times.values()))
        for (kind, population, text), times in causes.items()
        if times
    ]


def _mind_warnings(pool: MindPool) -> list[Notice]:
    """Return warnings of what minds could not do, and of gates that can be walked round."""
    notices = notices_of(pool.diagnostics.causes)
    for name in pool.means.open_gates():
        across, deep, _ = pool.fixtures[name].spec.size
        cure = "Close the gaps beside it with obstacles, or widen it"
        if deep > across:
            cure = f"If its front faces along the wall, change that. If not, {cure.lower()}"
        message = f"Gate '{name}' can be walked round, so no plan leads through it. {cure}"
        notices.append(Notice("gate", message))
    return notices


def _idle_rules(scenario: Scenario) -> list[Notice]:
    """Return warnings of rules that wait for a fact that nothing gives, likely misspelled."""
    notices = []
    for population in scenario.populations:
        rules = population.rules
        if any(rule.then == "behavior" and rule.behavior not in BUILT_IN for rule in rules):
            continue  # a plug-in may teach anything
        texts = [
            *population.mind.facts,
            *(fact for each in scenario.objects for fact in each.gives),
        ]
        texts += [fact for rule in rules if rule.then == "fact" for fact in facts_in(rule.fact)]
        given = condition_of(texts).needs
        for rule in (each for each in rules if each.when == "fact"):
            for fact in sorted({parse_fact(text)[0] for text in facts_in(rule.subject)} - given):
                message = (
                    f"Rule '{rule.name}' of '{population.name}' waits on the fact '{fact}', which "
                    "they never have. Correct it, or give it by an object, a rule or their Mind"
                )
                notices.append(Notice("rule", message))
    return notices


def _kept_out(built: Built) -> list[Notice]:
    """Return warnings of agents who found no room to enter."""
    entry, roster = built.model.agents.entry_time, built.roster
    late = (built.state.intention.mode == ABSENT) & (entry < built.scenario.duration - LATE)
    notices = []
    for index in np.unique(roster.population[late]):
        theirs = late & (roster.population == index)
        ids = roster.id[theirs].tolist()
        message = (
            f"{_named(ids, built.scenario.populations[index].name)} found no room to enter. "
            "Enlarge the spawn area, or lower the rate"
        )
        notices.append(Notice("blocked_entry", message, ids, max(float(entry[theirs].min()), 0.0)))
    return notices


def _unseen(built: Built, seen: np.ndarray) -> list[Notice]:
    """Return warnings of populations of which nobody is ever in the shot."""
    notices = []
    for population, rows in zip(built.scenario.populations, built.roster.rows, strict=True):
        if population.count and not seen[rows].any():
            gone = (built.state.intention.mode[rows] == GONE).any()
            cure = (
                "Shorten the pre-roll, or raise the count" if gone else "Start its emitter earlier"
            )
            notices.append(Notice("empty", f"Nobody of '{population.name}' is in the shot. {cure}"))
    return notices


def _named(agents: Iterable[int], population: str) -> str:
    """Return the words that name some agents of a population in a warning."""
    ids = sorted(agents)
    if len(ids) == 1:
        return f"Agent {ids[0]} of '{population}'"
    listed = ", ".join(map(str, ids[:NAMED])) + (" and more" if len(ids) > NAMED else "")
    return f"{len(ids):,} agents of '{population}' ({listed})"
