"""Numbers a scenario's goals and topics, and tells what each population needs simulated."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import hypot, inf, pi

import numpy as np

from ..recording.excerpts import columns_of
from ..recording.recording import IDS_PER_POPULATION, Recording
from .audience import LEFT_SEAT
from .behaviors import BUILT_IN
from .goals import Goal
from .kinds import Kind, kind_of
from .minds import Rule
from .population import Population
from .scenario import Scenario
from .scenery import SmartObject
from .vehicle_kinds import is_parked

FLEETING = ("sight", "threat")
STANDING = ("window", "rail", "stop")  # at which passers-by stand for a while
USABLE = ("use", "gate", "seat", "lift", *STANDING)
_WIDTH_OF_ONE = {"gate": 0.9, "seat": 0.55, "lift": 0.5}  # m, and 0.8 for the other kinds
_RUNNING = ("flee", "pursue")
_CLEAR = 0.05  # m round an object, so that its own faces do not hide it

Topic = tuple[str, str | int]  # "object" or "population" and a name, or "goal" and its number


def frame_count(scenario: Scenario) -> int:
    return round(scenario.duration * scenario.fps) + 1


def walks(population: Population) -> bool:
    """Return whether a population is on the navmesh from the start, unlike flocks and audiences."""
    return kind_of(population) not in (Kind.FLOCK, Kind.AUDIENCE)


def has_rows(population: Population, scenario: Scenario) -> bool:
    """Return whether a population's agents have rows in the `Model`.

    Flocks have arrays of their own. An audience that nothing disturbs or looks for costs no tick.
    """
    if kind_of(population) is not Kind.AUDIENCE or not scenario.ground:
        return walks(population)
    is_watched = any(population.name in named_by(x) for x in scenario.populations if not x.flock)
    return is_watched or is_mindful(population, scenario) or _left_frozen(population, scenario)


def _left_frozen(audience: Population, scenario: Scenario) -> bool:
    """Return whether a frozen member of an audience leaves its seat."""
    events = scenario.frozen.motion.report.events if scenario.frozen else []
    left = (each.agents[0] for each in events if each.kind == LEFT_SEAT)
    return any(agent // IDS_PER_POPULATION == audience.key for agent in left)


def with_only(scenario: Scenario, is_kept: Callable[[Population], bool]) -> Scenario:
    """Return the scenario with only some of its populations."""
    return replace(scenario, populations=list(filter(is_kept, scenario.populations)))


def numbered(recording: Recording, scenario: Scenario) -> Recording:
    """Return a recording of some populations, numbered as they are in the whole scenario."""
    keys = np.array([each.key for each in scenario.populations], int)
    population = columns_of(keys, recording.agent_id // IDS_PER_POPULATION).astype(np.int32)
    names = np.array([each.name for each in scenario.populations], str)
    return replace(recording, population=population, population_name=names)


def rule_places(population: Population) -> Iterator[tuple[int, str, Goal]]:
    """Yield the goals and areas of a population's rules: rule index, "goal" or "area", and goal.

    They are numbered after the population's own goals.
    """
    for index, rule in enumerate(population.rules):
        if rule.then == "goal" and rule.goal:
            yield index, "goal", rule.goal
        if rule.when == "enter":
            area = Goal(name=f"area of rule {rule.name}", area=rule.area, then="leave")
            yield index, "area", area


def places_of(population: Population) -> list[Goal]:
    """Return a population's goals, followed by the goals and areas of its rules."""
    return [*population.goals, *(goal for _, _, goal in rule_places(population))]


def feels(population: Population, drive: str) -> bool:
    """Tell whether a population's setting for a drive is ever above 0."""
    keyed = [keys.values.max() for keys in population.keys if keys.setting == drive]
    return max(keyed, default=getattr(population.mind, drive)) > 0


def may_alarm(scenario: Scenario) -> bool:
    """Tell whether a threat or a rule may frighten any agent in the scenario."""
    rules = [rule for each in scenario.populations if not each.flock for rule in each.rules]
    return any(each.kind == "threat" for each in scenario.objects) or any(map(_frightens, rules))


def _frightens(rule: Rule) -> bool:
    """Tell whether a rule may make agents afraid or flee."""
    if rule.then == "behavior":
        return rule.behavior == "flee" or rule.behavior not in BUILT_IN
    return rule.then == "drive" and rule.drive == "fear"


def may_run(population: Population, scenario: Scenario) -> bool:
    """Tell whether a population may flee or pursue at some time."""
    told = any(rule.then == "behavior" and rule.behavior in _RUNNING for rule in population.rules)
    scared = may_alarm(scenario) and feels(population, "fear")
    return told or scared or any(map(_frightens, population.rules))


def team_of(population: Population) -> str:
    """Return the name of the team that a population fights for at the start."""
    return (population.combat.team.strip() if population.combat else "") or population.name


def teams_in(populations: Iterable[Population]) -> list[str]:
    """Return the names of all teams, in the order of their numbers."""
    fighting = [each for each in populations if each.combat]
    names = (x.team.strip() for each in fighting for x in each.states)
    return list(dict.fromkeys([*map(team_of, fighting), *filter(None, names)]))


def may_be_disturbed(population: Population, scenario: Scenario) -> bool:
    """Return whether a rule, a fright or a fall may reach a population during the shot."""
    has_rules = any(x.when != "time" or x.time <= scenario.duration for x in population.rules)
    is_fearful = may_alarm(scenario) and feels(population, "fear")
    return has_rules or is_fearful or bool(population.states) or population.ragdoll is not None


def is_mindful(population: Population, scenario: Scenario) -> bool:
    """Return whether agents need minds, and not only their goals, their plans or their seats."""
    kind = kind_of(population)
    if kind is Kind.AUDIENCE:
        sets_out = any(0 < goal.start <= scenario.duration for goal in population.goals[:1])
        return bool(scenario.ground) and (sets_out or may_be_disturbed(population, scenario))
    if kind is Kind.PLANNER:
        has_cars = not all(map(is_parked, scenario.vehicles))
        has_roads = bool(scenario.lanes or scenario.crossings)
        return has_cars or has_roads or may_be_disturbed(population, scenario)
    return kind is not Kind.FLOCK and bool(
        population.rules
        or population.states
        or population.companions
        or population.formation
        or population.mind.friends
        or feels(population, "sociability")
        or any(goal.needs or goal.end < inf for goal in population.goals)
        or scenario.objects
        or may_run(population, scenario)
    )


def named_by(population: Population) -> set[str]:
    """Return the names of the objects and populations that a population's rules see or target."""
    seen = {rule.subject for rule in population.rules if rule.when in ("see", "near")}
    return seen | {rule.target for rule in population.rules if rule.then == "behavior"} - {""}


def places_at(each: SmartObject) -> int:
    """Return how many agents can use a smart object side by side."""
    return each.capacity or max(int(each.size[0] / _WIDTH_OF_ONE.get(each.kind, 0.8) + 0.2), 1)


def is_over(each: SmartObject, points: np.ndarray) -> np.ndarray:
    """Flag the (points, 3) that lie over or under a smart object that stands still."""
    x, y, _ = (points - each.position).T
    cos, sin = np.cos(each.heading), np.sin(each.heading)
    is_abreast = np.abs(y * cos - x * sin) <= each.size[0] / 2
    return np.asarray(is_abreast & (np.abs(x * cos + y * sin) <= each.size[1] / 2))


def reach_of(each: SmartObject) -> float:
    """Return the distance from a smart object's middle to just past its corners."""
    return hypot(each.size[0], each.size[1]) / 2 + _CLEAR


def footprint_of(each: SmartObject) -> tuple[float, float, float]:
    """Return the bearing of a smart object's long side, and half its length and width.

    One that moves may turn.
    """
    if each.track:
        return 0.0, reach_of(each), reach_of(each)
    across, deep = each.size[0] / 2 + _CLEAR, each.size[1] / 2 + _CLEAR
    return each.heading + pi / 2 * (across > deep), max(across, deep), min(across, deep)


def seen_once(population: Population) -> set[str]:
    """Return the names that a population's rules need to see only once."""
    lasting = {rule.target for rule in population.rules if rule.then == "behavior"}
    sights = [rule for rule in population.rules if rule.when != "near"]
    lasting |= {x.subject for x in sights if x.repeat or x.in_state or x.then == "behavior"}
    return named_by(population) - lasting


def is_in_doubt(each: SmartObject) -> bool:
    """Tell whether agents must perceive a smart object, as it is unknown, fleeting or closes."""
    return each.kind in FLEETING or not each.known or each.end < inf
