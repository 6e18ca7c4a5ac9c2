"""Checks minds, rules, keyframes and smart objects."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..errors import CrowdError
from ..scenario.behaviors import NEEDS_TARGET, OTHER, behavior_names
from ..scenario.minds import DRIVES, Rule
from ..scenario.numbering import USABLE, places_of
from ..scenario.population import KEYED, Keys, Population
from ..scenario.scenery import SmartObject
from ..scenario.setting import settings_by_name
from ..scenario.tables import covers_of
from .goals import checked_goal
from .ranges import (
    check_settings,
    check_value,
    checked_area,
    checked_array,
    checked_facts,
    checked_times,
    checked_track,
    choice,
    one_named,
    within,
)

MOST_OBJECTS, MOST_RULES = 10_000, 1000


def checked_objects(objects: Sequence[SmartObject]) -> dict[str, SmartObject]:
    """Return the smart objects checked, by their unique names."""
    if len(objects) > MOST_OBJECTS:
        raise CrowdError(f"{len(objects):,} objects are more than {MOST_OBJECTS:,}. Remove some")
    named: dict[str, SmartObject] = {}
    for number, each in enumerate(objects, 1):
        each = _checked_object(replace(each, name=each.name or f"object {number}"))
        if named.setdefault(each.name, each) is not each:
            raise CrowdError(f"Two objects are named '{each.name}'. Give each its own name")
    laid = {cover.table.name for cover in covers_of(list(named.values())).values()}
    for table in (x for x in named.values() if x.kind == "table" and x.name not in laid):
        raise CrowdError(
            f"No seat faces table '{table.name}'. Add its chairs as seats, with their fronts to it"
        )
    return named


def _checked_object(each: SmartObject) -> SmartObject:
    owner = f"Object '{each.name}'"
    check_settings(owner, each)
    if each.satisfies:
        choice(owner, "satisfies", each.satisfies, ("hunger", "tiredness"))
    if 0 < each.start >= each.end:
        raise CrowdError(f"{owner} ends before it starts. Make its end later than its start")
    if each.kind == "lift" and abs(each.rise) < 1:
        raise CrowdError(
            f"Lift '{each.name}' joins nothing: no other floor is in front of it. "
            "Set its rise, or turn its front"
        )
    if (each.position is None) == (each.track is None):
        raise CrowdError(f"{owner} needs exactly one of position and track")
    if each.track is not None and each.kind in (*USABLE, "table"):
        raise CrowdError(
            f"{owner} moves, and only a sight, a threat or a landmark can. Keep it still"
        )
    size = checked_array(owner, "size", each.size, 3)
    if size.min() < 0 or size.max() > 10_000:
        raise CrowdError(f"{owner} has a size out of range. Make it from 0 to 10,000 each way")
    return replace(
        each,
        position=None if each.track else checked_array(owner, "position", each.position, 3),
        track=each.track and checked_track(owner, each.track),
        size=size,
        needs=checked_facts(owner, "needs", each.needs, may_deny=True),
        gives=checked_facts(owner, "gives", each.gives),
        takes=checked_facts(owner, "takes", each.takes),
    )


def checked_mind(population: Population, objects: Mapping[str, SmartObject]) -> Population:
    """Return a population with its formation, facts, rules and keyframes checked."""
    name, mind = population.name, population.mind
    owner = f"Population '{name}'"
    if formation := population.formation:
        room = (round(2 * population.radius, 3), math.inf)
        within(f"The formation of '{name}'", formation, spacing=room, rank_spacing=room)
        if population.emitter:
            raise CrowdError(f"{owner} has a formation and an emitter. Let it start all at once")
    if len(population.rules) > MOST_RULES:
        raise CrowdError(f"{owner} has more than {MOST_RULES:,} rules. Remove some")
    _check_states(population)
    keys = [_checked_keys(each, name) for each in population.keys]
    if len({each.setting for each in keys}) < len(keys):
        raise CrowdError(f"{owner} has two sets of keys for one setting. Merge them")
    speeds = [float(each.values.max()) for each in keys if each.setting == "speed"]
    return replace(
        population,
        speed=max(speeds, default=population.speed),  # its spread is measured against this
        mind=replace(mind, facts=checked_facts(owner, "facts", mind.facts)),
        rules=[_checked_rule(rule, n, name, objects) for n, rule in enumerate(population.rules, 1)],
        keys=keys,
    )


def _check_states(population: Population) -> None:
    """Refuse states without names of their own, and rules that name a state which is missing."""
    owner, names = f"Population '{population.name}'", [each.name for each in population.states]
    for state in population.states:
        if not state.name.strip():
            raise CrowdError(f"{owner} has a state with no name. Name it, such as 'calm'")
        if names.count(state.name) > 1:
            raise CrowdError(f"{owner} has two states named '{state.name}'. Rename one")
        check_settings(f"State '{state.name}' of '{population.name}'", state)
    for number, rule in enumerate(population.rules, 1):
        named = [rule.subject] * (rule.when == "state") + [rule.state] * (rule.then == "state")
        for name in named + [rule.in_state] * bool(rule.in_state):
            one_named(f"Rule '{rule.name or number}' of '{population.name}'", "state", name, names)


def _checked_keys(keys: Keys, population: str) -> Keys:
    owner = f"A key of '{population}'"
    choice(owner, "setting", keys.setting, list(KEYED))
    times = checked_times(owner, keys.times)
    values = checked_array(owner, "values", keys.values, len(times))
    for value in (values.min(), values.max()):
        check_value(owner, KEYED[keys.setting], value)
    return replace(keys, times=times, values=values)


def _checked_rule(
    rule: Rule, number: int, population: str, objects: Mapping[str, SmartObject]
) -> Rule:
    rule = replace(rule, name=rule.name or str(number))
    owner = f"Rule '{rule.name}' of '{population}'"
    check_settings(owner, rule)
    if rule.when == "enter":
        if rule.area is None:
            raise CrowdError(f"{owner} has no area to enter. Give it one")
        rule = replace(rule, area=checked_area(rule.area, f"The area of rule '{rule.name}'"))
    if rule.when == "drive":
        one_named(owner, "drive", rule.subject, DRIVES)
    if rule.then == "drive":
        one_named(owner, "drive", rule.drive, DRIVES)
    if (rule.when == "fact" and not rule.subject.strip()) or (
        rule.then == "fact" and not rule.fact.strip()
    ):
        raise CrowdError(f"{owner} names no fact. Type one, such as 'ticket' or 'not ticket'")
    if rule.then == "goal":
        if rule.goal is None:
            raise CrowdError(f"{owner} has no goal. Give it one")
        rule = replace(
            rule, goal=checked_goal(rule.goal, f"of rule {rule.name}", population, objects)
        )
    if rule.then == "behavior":
        one_named(owner, "behavior", rule.behavior, behavior_names())
        for each in rule.clips:
            check_settings(f"Clip '{each.clip}' of rule '{rule.name}'", each)
            if not each.clip:
                raise CrowdError(f"{owner} has a clip with no name. Name it, or remove it")
        if rule.clips and not any(each.weight for each in rule.clips):
            raise CrowdError(f"{owner} has only clips with a weight of 0. Raise one")
        if rule.behavior == "play" and not (rule.clip or rule.clips):
            raise CrowdError(f"{owner} has no clip to play. Name one")
    return rule


def check_names(populations: Sequence[Population], objects: Mapping[str, SmartObject]) -> None:
    """Refuse rules that name an object, population or goal that is missing or unfit."""
    names = [*objects, *(population.name for population in populations)]
    if shared := [each.name for each in populations if each.name in objects]:
        raise CrowdError(f"An object and a population are both named '{shared[0]}'. Rename one")
    for population in populations:
        for rule in population.rules:
            owner = f"Rule '{rule.name}' of '{population.name}'"
            if rule.when == "see":
                one_named(owner, "object or population", rule.subject, names)
            if rule.when == "near":
                _check_near(owner, rule, populations)
            if rule.when == "arrive" and rule.subject:
                one_named(
                    owner, "goal", rule.subject, [goal.name for goal in places_of(population)]
                )
            if rule.then == "behavior":
                _check_target(owner, rule, names, objects)


def _check_near(owner: str, rule: Rule, populations: Sequence[Population]) -> None:
    """Refuse a rule that waits for a population or a state which cannot come near."""
    if rule.subject:
        one_named(owner, "population", rule.subject, [each.name for each in populations])
        populations = [each for each in populations if each.name == rule.subject]
        if populations[0].flock:
            raise CrowdError(f"{owner} waits for the flock '{rule.subject}' to be near. Use see")
    if rule.other_state:
        states = dict.fromkeys(state.name for each in populations for state in each.states)
        one_named(owner, "state", rule.other_state, states)


def _check_target(
    owner: str, rule: Rule, names: Sequence[str], objects: Mapping[str, SmartObject]
) -> None:
    """Refuse a rule whose target is missing, or of a kind that its behavior cannot use."""
    target = rule.target or (rule.subject if rule.when == "see" else "")
    if rule.aims_at_other:
        target = OTHER
    elif target or rule.behavior in NEEDS_TARGET:
        one_named(owner, "target", target, names)
    kind = objects[target].kind if target in objects else "population"
    any_object = settings_by_name(SmartObject)["kind"].options
    fitting = {"use": USABLE, "queue": USABLE, "gather": any_object}.get(rule.behavior)
    if fitting and kind not in fitting:
        raise CrowdError(
            f"{owner} cannot {rule.behavior} with '{target}', which is a {kind}. "
            f"Pick an object of one of the kinds {', '.join(fitting)}"
        )
    seats = [each for each in objects.values() if each.kind == "seat"]
    if rule.behavior == "sit" and not seats:
        raise CrowdError(f"{owner} has nothing to sit on. Add an object of the kind seat")
