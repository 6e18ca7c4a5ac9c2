"""Finds and checks what rules and goals refer to. Fields that the panel hides do not count."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.scenario.behaviors import AIMLESS, NEEDS_TARGET
from ...core.scenario.kinds import Feature, Kind
from ..access.animation import animated_paths
from ..access.tag import is_baked
from ..properties.goal import CrowdGoal
from ..properties.kinds import kind_of, supports
from ..properties.population import CrowdPopulation
from ..properties.rule import CrowdRule
from ..properties.settings import CrowdSettings, settings_of
from ..properties.state import CrowdState
from ..properties.subject import CrowdSubject


def rules_of(people: CrowdPopulation) -> Iterator[tuple[str, CrowdRule]]:
    """Yield a population's enabled rules, each with its name or else its number in the list."""
    for number, rule in enumerate(people.rules if supports(people, Feature.RULES) else (), 1):
        if rule.enabled:
            yield rule.name or str(number), rule


def shown_goals(people: CrowdPopulation) -> list[CrowdGoal]:
    """Return a population's goals, or none if its kind has no use for them."""
    return list(people.goals) if supports(people, Feature.GOALS) else []


def shown_states(people: CrowdPopulation) -> list[CrowdState]:
    """Return a population's states, or none if its kind has no use for them."""
    has_states = supports(people, Feature.RULES) and kind_of(people) is not Kind.FLOCK
    return list(people.states) if has_states else []


def all_goals(crowd: CrowdSettings) -> list[CrowdGoal]:
    """Return the goals of all populations and of their rules."""
    goals = [goal for people in crowd.populations for goal in shown_goals(people)]
    return goals + [rule.goal for rule in _all_rules(crowd) if rule.then == "GOAL"]


def _all_rules(crowd: CrowdSettings) -> list[CrowdRule]:
    return [rule for people in crowd.populations for _, rule in rules_of(people)]


def takes_target(rule: CrowdRule) -> bool:
    return rule.then == "BEHAVIOR" and rule.behavior.lower() not in AIMLESS


def subjects_of(rule: CrowdRule) -> list[CrowdSubject]:
    """Return what a rule looks for, and what its behavior aims at."""
    sought = {"SEE": [rule.seen], "NEAR": [rule.near]}.get(rule.when, [])
    return sought + [rule.target] * takes_target(rule)


def subject_name(subject: CrowdSubject) -> str:
    if subject.kind == "POPULATION":
        return subject.population
    return subject.object.name_full if subject.object else subject.object_name


def named_objects(crowd: CrowdSettings) -> set[Object]:
    """Return the objects that rules look for or aim at, smart objects or not."""
    subjects = [subject for rule in _all_rules(crowd) for subject in subjects_of(rule)]
    return {each.object for each in subjects if each.kind == "OBJECT" and each.object}


def entered_areas(crowd: CrowdSettings) -> set[Object]:
    """Return the areas that trigger a rule when an agent enters them."""
    return {rule.area for rule in _all_rules(crowd) if rule.when == "ENTER" and rule.area}


def check_references(scene: Scene, present: set[Object]) -> None:
    """Refuse a smart object or a rule that refers to something missing."""
    crowd = settings_of(scene)
    listed = set()
    for number, row in enumerate(crowd.objects, 1):
        _check_object(row.target, row.target_name, f"Smart object {number}", "object", present)
        if row.target in listed:
            raise CrowdError(f"'{row.target.name}' is twice in Smart Objects. Remove one of them")
        listed.add(row.target)
        if row.kind == "DOOR":
            _check_door(row)
    for number, lane in enumerate(crowd.lanes, 1):
        _check_object(lane.target, lane.target_name, f"Lane {number}", "curve", present)
        if sum(other.target == lane.target for other in crowd.lanes) > 1:
            raise CrowdError(f"'{lane.target.name}' is twice in Traffic. Remove one of them")
    for people in crowd.populations:
        for name, rule in rules_of(people):
            _check_rule(scene, rule, f"Rule '{name}' of population '{people.name}'", present)


def _check_door(row: Any) -> None:
    """Refuse a door that the bake cannot move."""
    door, owner = row.target, f"Door '{row.target.name}'"
    if not door.is_editable:
        raise CrowdError(f"{owner} is linked, so the bake cannot open it. Make it local")
    if any(path.startswith("delta_") for path in animated_paths(door)):
        raise CrowdError(
            f"{owner} has keys on its Delta Transform, which the bake opens it by. Clear them"
        )
    if door.rotation_mode == "AXIS_ANGLE" and row.opening == "SWING":
        raise CrowdError(
            f"{owner} rotates by Axis Angle, which cannot swing. Pick another rotation mode"
        )


def _check_rule(scene: Scene, rule: CrowdRule, owner: str, present: set[Object]) -> None:
    if rule.when == "MARKER" and rule.marker not in scene.timeline_markers:
        raise CrowdError(
            f"{owner} waits for marker '{rule.marker}', which is not on the timeline. Pick another"
            if rule.marker
            else f"{owner} has no marker. Pick one"
        )
    if rule.when == "ENTER":
        _check_object(rule.area, rule.area_name, owner, "area", present)
    if rule.when == "ARRIVE" and (rule.reached or rule.reached_name):
        _check_object(rule.reached, rule.reached_name, owner, "goal", present)
    if rule.when == "SEE":
        _check_subject(scene, rule.seen, owner, "thing to see", present)
    if rule.when == "NEAR" and rule.near.population:
        _check_subject(scene, rule.near, owner, "population", present)
    if rule.then == "GOAL":
        _check_object(rule.goal.target, rule.goal.target_name, owner, "target", present)
    if rule.then == "BEHAVIOR" and rule.behavior == "CUSTOM" and not rule.custom_behavior:
        raise CrowdError(f"{owner} names no custom behavior. Type the name that your script gave")
    is_needed = rule.behavior.lower() in NEEDS_TARGET and rule.when not in {"SEE", "NEAR", "HIT"}
    if takes_target(rule) and (is_needed or subject_name(rule.target)):
        _check_subject(scene, rule.target, owner, "target", present)


def _check_subject(
    scene: Scene, subject: CrowdSubject, owner: str, role: str, present: set[Object]
) -> None:
    if subject.kind == "OBJECT":
        _check_object(subject.object, subject.object_name, owner, role, present)
    elif not subject.population:
        raise CrowdError(f"{owner} has no {role}. Pick a population")
    elif subject.population not in settings_of(scene).populations:
        raise CrowdError(
            f"{owner} names the population '{subject.population}', which is gone. Pick another"
        )


def _check_object(
    member: Object | None, last_name: str, owner: str, role: str, present: set[Object]
) -> None:
    """Refuse a reference to an object that is unset, deleted or part of the bake."""
    name = member.name if member else last_name
    if not name:
        raise CrowdError(f"{owner} has no {role}. Pick one, or remove it from the list")
    if member not in present:
        raise CrowdError(
            f"{owner} names '{name}', which was deleted or is not in this scene. "
            f"Pick another {role}, or remove it from the list"
        )
    if is_baked(member):
        raise CrowdError(
            f"{owner} names '{name}', a part of the bake, which a new bake replaces. "
            f"Pick another {role}"
        )
