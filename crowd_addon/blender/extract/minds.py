"""Reads a population's mind, formation and rules."""

from math import tau
from typing import Any

from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.scenario.geometry import Mesh
from ...core.scenario.kinds import feature_of_mind
from ...core.scenario.minds import AgentState, ClipChoice, Mind, Rule
from ...core.scenario.placement import Formation
from ..properties.declaration import values_for
from ..properties.kinds import supports
from ..properties.population import CrowdPopulation
from ..properties.rule import CrowdRule
from .clock import Clock
from .goals import Place, goal_of
from .references import rules_of, shown_states, subject_name, takes_target

# The settings of a rule that count only with some triggers or outcomes.
_CONDITIONAL = (
    "repeat",
    "level",
    "clip",
    "duration",
    "fact",
    "speed",
    "amount",
    "interval",
    "distance",
    "other_state",
    "state",
)


def mind_of(people: CrowdPopulation, firsts: dict[str, float]) -> Mind:
    """Return a population's mind, with defaults for what its kind does not support.

    `firsts` has the first value of each keyed setting, as the current frame must not count.
    """
    values = values_for(Mind, people.mind)
    values |= {name: value for name, value in firsts.items() if name in values}
    values["view_angle"] = min(values["view_angle"], tau)  # a float32 full turn is a little more
    return Mind(**{x: values[x] for x in values if supports(people, feature_of_mind(x))})


def formation_of(people: CrowdPopulation) -> Formation | None:
    ranks = people.formation
    # Rounded, so that a spacing of just two radii is not refused for float32's sake.
    rounded: dict[str, Any] = {
        "spacing": round(ranks.spacing, 5),
        "rank_spacing": round(ranks.rank_spacing, 5),
    }
    return Formation(**values_for(Formation, ranks) | rounded) if ranks.enabled else None


def states_in(people: CrowdPopulation) -> list[AgentState]:
    return [AgentState(name=x.name, **values_for(AgentState, x)) for x in shown_states(people)]


def rules_in(
    scene: Scene,
    people: CrowdPopulation,
    areas: dict[Object, Mesh],
    places: dict[Object, Place],
    clock: Clock,
) -> list[Rule]:
    """Return a population's enabled rules, as the core takes them."""
    return [
        Rule(
            name=name,
            repeat=rule.repeat and can_repeat(rule),
            **values_for(Rule, rule, but=_CONDITIONAL),
            **_trigger(scene, rule, areas, clock),
            **_outcome(rule, places, clock),
        )
        for name, rule in rules_of(people)
    ]


def can_repeat(rule: CrowdRule) -> bool:
    return rule.when not in {"START", "FRAME", "MARKER", "EVERY"}


def frame_of(scene: Scene, rule: CrowdRule) -> int | None:
    """Return the frame that triggers a rule, or None if something else triggers it."""
    if rule.when == "MARKER" and rule.marker in scene.timeline_markers:
        return scene.timeline_markers[rule.marker].frame
    return rule.frame if rule.when == "FRAME" else None


def _trigger(
    scene: Scene, rule: CrowdRule, areas: dict[Object, Mesh], clock: Clock
) -> dict[str, Any]:
    """Return the fields of a `Rule` that say when it applies."""
    if (frame := frame_of(scene, rule)) is not None:
        return {"when": "time", "time": max(float(clock.seconds(frame)), -clock.pre_roll)}
    if rule.when == "ENTER":
        if rule.area not in areas or not len(areas[rule.area].triangles):
            raise CrowdError(
                f"The area '{rule.area.name}' of a rule has no faces. Pick a mesh, such as a plane"
            )
        return {"when": "enter", "area": areas[rule.area]}
    if rule.when == "EVERY":
        return {"when": "every", "interval": rule.interval}
    if rule.when == "NEAR":
        other = {"subject": rule.near.population, "other_state": rule.other_state}
        return {"when": "near", "distance": rule.distance, **other}
    subjects = {
        "ARRIVE": rule.reached.name if rule.reached else "",
        "SEE": subject_name(rule.seen),
        "DRIVE": rule.when_drive.lower(),
        "FACT": rule.when_fact,
        "STATE": rule.when_state,
    }
    return {"when": rule.when.lower(), "subject": subjects.get(rule.when, ""), "level": rule.level}


def _outcome(rule: CrowdRule, places: dict[Object, Place], clock: Clock) -> dict[str, Any]:
    """Return the fields of a `Rule` that say what it does."""
    match rule.then:
        case "GOAL":
            return {"goal": goal_of(rule.goal, places[rule.goal.target], clock)}
        case "FACT":
            return {"fact": rule.fact}
        case "SPEED":
            return {"speed": rule.speed, "duration": rule.duration}
        case "DRIVE":
            return {"drive": rule.drive.lower(), "amount": rule.amount}
        case "STATE":
            return {"state": rule.state}
    clips = [ClipChoice(**values_for(ClipChoice, x)) for x in rule.clips if takes_clip(rule)]
    return {
        "behavior": rule.custom_behavior if rule.behavior == "CUSTOM" else rule.behavior.lower(),
        "target": subject_name(rule.target) if takes_target(rule) else "",
        "clip": rule.clip if takes_clip(rule) and not clips else "",
        "clips": clips,
        "duration": rule.duration,
    }


def takes_clip(rule: CrowdRule) -> bool:
    return rule.behavior in {"PLAY", "CUSTOM"}
