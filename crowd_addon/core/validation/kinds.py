"""Refuses the features that a population's kind does not support."""

from collections.abc import Iterator
from dataclasses import fields
from math import inf

import numpy as np

from ..errors import CrowdError
from ..scenario.behaviors import OF_FLOCKS
from ..scenario.flocks import Flock
from ..scenario.kinds import (
    FEATURE_FIELDS,
    KIND_FIELDS,
    NO,
    SUPPORT,
    YES,
    Feature,
    Kind,
    feature_of_keys,
    feature_of_mind,
    kind_of,
)
from ..scenario.minds import Mind
from ..scenario.population import Population
from ..scenario.scenario import Scenario

# What a population of each kind does, and how to make it a walker.
_WORDS = {
    Kind.PLANNER: ("plans its moves ahead", "turn planning off"),
    Kind.FLOCK: ("swims or flies", "let it walk"),
    Kind.AUDIENCE: ("is on seats", "place it in another way"),
    Kind.MEASURED: ("repeats trajectories", "place it in another way"),
}


def check_features(population: Population) -> None:
    """Refuse a population of two kinds, or with a feature that its kind does not support."""
    owner, kind = f"Population '{population.name}'", kind_of(population)
    given = [name for name in KIND_FIELDS.values() if is_set(population, name)]
    if len(given) > 1:
        raise CrowdError(f"{owner} has both {given[0]} and {given[1]}. Leave one of them out")
    for feature, what in _used_features(population):
        if SUPPORT[feature][kind] is NO:
            habit, change = _WORDS[kind]
            cure = f"Leave that out, or {change}"
            if kind is Kind.FLOCK and hasattr(Flock, what.removeprefix("a mind's ")):
                cure = "Set it on the flock"
            raise CrowdError(
                f"{owner} {habit}, and has {what}, which only {_supporters(feature)} use. {cure}"
            )


def check_flock_rules(population: Population) -> None:
    """Refuse a flock's rule that needs legs, or a drive that a flock lacks."""
    if population.states and kind_of(population) is Kind.FLOCK:
        raise CrowdError(
            f"The flock '{population.name}' has states, which it cannot use. Use facts"
        )
    for rule in population.rules if kind_of(population) is Kind.FLOCK else ():
        owner = f"Rule '{rule.name}' of the flock '{population.name}'"
        if rule.when in ("near", "hit"):
            raise CrowdError(f"{owner} waits for '{rule.when}', which a flock cannot tell. Use see")
        if rule.then == "behavior" and rule.behavior not in OF_FLOCKS:
            raise CrowdError(
                f"{owner} has the behavior '{rule.behavior}', which a flock cannot follow. "
                f"Use one of {', '.join(OF_FLOCKS)}"
            )
        drives = [rule.subject] * (rule.when == "drive") + [rule.drive] * (rule.then == "drive")
        if lacking := [drive for drive in drives if drive not in ("fear", "hunger")]:
            raise CrowdError(f"{owner} names {lacking[0]}, which a flock lacks. Use fear or hunger")
        if rule.then == "goal" and rule.goal and rule.goal.needs:
            raise CrowdError(f"{owner} has a goal with needs, which no flock can get. Remove them")


def check_ground_of_audiences(scenario: Scenario) -> None:
    """Refuse an audience that must leave its seats, or fall from them, in a shot with no ground."""
    for each in scenario.populations if not scenario.ground else ():
        has_rules = any(x.when != "time" or x.time <= scenario.duration for x in each.rules)
        if kind_of(each) is Kind.AUDIENCE and (has_rules or each.ragdoll):
            raise CrowdError(
                f"Population '{each.name}' has {'rules' if has_rules else 'a ragdoll'}, and the "
                "shot has no ground. Make the floors and the aisles ground"
            )


def is_set(item: Population | Mind, name: str) -> bool:
    """Return whether a field differs from its default. An empty list counts as none."""
    value = getattr(item, name)
    return isinstance(value, np.ndarray) or (value or 0) != (getattr(type(item), name) or 0)


def _used_features(population: Population) -> Iterator[tuple[Feature, str]]:
    """Yield each feature that a population uses, with what a message calls the setting."""
    for feature, names in FEATURE_FIELDS.items():
        yield from ((feature, name) for name in names if is_set(population, name))
    for keys in population.keys:
        yield feature_of_keys(keys.setting), f"keys for {keys.setting}"
    for each in fields(Mind):
        if is_set(population.mind, each.name):
            yield feature_of_mind(each.name), f"a mind's {each.name}"
    for goal in population.goals:
        for feature, what, is_used in (
            (Feature.GOAL_SHAPES, "an object", goal.object),
            (Feature.GOAL_SHAPES, "a path", goal.path is not None),
            (Feature.GOAL_SHAPES, "keyed positions", goal.track),
            (Feature.GOAL_NEEDS, "needs", goal.needs),
            (Feature.GOAL_ENDS, "an end", goal.end < inf),
        ):
            if is_used:
                yield feature, f"{what} at goal '{goal.name}'"


def _supporters(feature: Feature) -> str:
    """Return the kinds of population that support a feature, as words for a message."""
    *most, last = (kind.value for kind, support in SUPPORT[feature].items() if support is YES)
    return f"{', '.join(most)} and {last}" if most else last
