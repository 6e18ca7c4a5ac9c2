"""Turns the populations that swim or fly into flocks."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.recording.report import Notice
from ...core.scenario.facts import facts_in
from ...core.scenario.flocks import Flock, Food
from ...core.scenario.geometry import Mesh, Volume
from ...core.scenario.kinds import Feature, Kind
from ...core.scenario.minds import Mind
from ...core.scenario.population import Character, Population
from ...core.scenario.scenario import Scenario
from ..access.animation import may_change
from ..access.arrays import transformed
from ..access.scratch_scene import in_scratch_scene
from ..access.units import meters_per_unit
from ..characters.performer import Performer
from ..properties.declaration import values_for
from ..properties.flock import CrowdFlock
from ..properties.kinds import kind_of, populations_of_kind, supports
from ..properties.population import CrowdPopulation
from ..properties.settings import settings_of
from .clock import clock_of
from .digest import Digests
from .geometry import ObjectShape
from .keys import keyed_paths

_CUBE = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def with_flocks(
    scene: Scene,
    scenario: Scenario,
    casts: Sequence[Sequence[Performer]] | None,
    shapes: dict[Object, ObjectShape],
    warnings: list[Notice],
) -> Scenario:
    """Return the scenario with the bounds, bodies and habits of its flocks. Adds to `warnings`."""
    populations, keyed = list(scenario.populations), keyed_paths(scene)
    for index, people in enumerate(settings_of(scene).populations):
        if kind_of(people) is not Kind.FLOCK:
            continue
        walkers, area = populations[index], people.spawn_area
        flock = _flock(scene, people)
        cast = casts[index] if casts else ()
        lengths = [member.length for member in cast if member.motion.share]
        populations[index] = replace(
            walkers,
            area=area and Mesh(name=area.name, triangles=shapes[area].triangles),
            radius=max(lengths, default=0.0) / 2 or Population.radius,
            characters=[_motion(member, walkers.speed) for member in cast],
            flock=flock,
        )
        warnings += [Notice("flock", text) for text in _diagnostics(people, keyed[index])]
    return replace(scenario, populations=populations)


def flock_boxes(scene: Scene) -> list[np.ndarray]:
    """Give (2, 3) the low and the high corner of a box round the bounds of each flock."""
    boxes = []
    for people in populations_of_kind(settings_of(scene), Kind.FLOCK):
        bounds = _flock(scene, people).bounds
        cos, sin = np.abs([np.cos(bounds.heading), np.sin(bounds.heading)])
        half = np.array([[cos, sin, 0], [sin, cos, 0], [0, 0, 1]]) @ bounds.size / 2
        boxes.append(np.array([bounds.center - half, bounds.center + half]))
    return boxes


def flock_facts(
    people: CrowdPopulation, digests: Digests, present: Container[Object]
) -> Iterator[Any]:
    """Yield a flock's settings and bounds, for hashing."""
    if kind_of(people) is Kind.FLOCK:
        for setting in people.flock.bl_rna.properties:
            if setting.identifier != "rna_type":
                value = getattr(people.flock, setting.identifier)
                yield digests.of(value) if setting.type == "POINTER" else value
        bounds = people.flock.bounds
        yield bounds in present
        if bounds and bounds.type == "EMPTY":
            yield bounds.empty_display_size


def _flock(scene: Scene, people: CrowdPopulation) -> Flock:
    """Read a population's flock settings, bounds, food and prey as the core's `Flock`."""
    settings = people.flock
    if settings.bounds is None:
        raise CrowdError(
            f"Population '{people.name}' has no bounds to {people.locomotion.lower()} in. "
            "Add a cube round the space, and pick it as Bounds under Flock"
        )
    if settings.bounds not in set(scene.objects):
        raise CrowdError(
            f"Bounds '{settings.bounds.name}' of population '{people.name}' were deleted or are "
            "not in this scene. Pick other bounds"
        )
    meals, unit = _food_objects(settings), meters_per_unit(scene)
    with in_scratch_scene(scene, {settings.bounds, *meals}) as stage:
        depsgraph = stage.at(clock_of(scene).first)
        seen = {obj: stand_in.evaluated_get(depsgraph) for obj, stand_in in stage.stand_ins.items()}
        bounds = _volume(seen[settings.bounds], unit)
        places = [np.array(seen[meal].matrix_world.translation) * unit for meal in meals]
    names = {each.name for each in settings_of(scene).populations}
    prey = [settings.prey] if settings.prey in names else settings.prey.split(",")
    return Flock(
        bounds=bounds,
        locomotion=people.locomotion.lower(),
        food=[
            Food(name=meal.name, position=place, **values_for(Food, settings))
            for meal, place in zip(meals, places, strict=True)
        ],
        prey=[name if name in names else name.strip() for name in prey if name.strip()],
        catches=settings.catches and bool(settings.prey),
        **values_for(Flock, settings, but=["prey", "catches"]),
    )


def _motion(member: Performer, speed: float) -> Character:
    """Return a performer's motion data, scaled to the population's speed.

    So a user's clip plays as it was made when its agent goes at that speed.
    """
    if member.creature:
        return member.motion
    names = ("walk_speed", "walk_stride", "run_speed", "run_stride")
    scaled = {name: getattr(member.motion, name) * max(speed, 0.1) for name in names}
    return replace(member.motion, **scaled)


def _food_objects(settings: CrowdFlock) -> list[Object]:
    return sorted(settings.food.all_objects if settings.food else (), key=lambda obj: obj.name_full)


def _volume(obj: Object, unit: float) -> Volume:
    """Return the upright box round an object, in meters."""
    local = _CUBE * obj.empty_display_size if obj.type == "EMPTY" else np.array(obj.bound_box)
    matrix = np.array(obj.matrix_world)
    heading = float(np.arctan2(matrix[1, 0], matrix[0, 0]))
    cos, sin = np.cos(heading), np.sin(heading)
    axes = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    corners = transformed(local, matrix) @ axes.T * unit
    low, high = corners.min(axis=0), corners.max(axis=0)
    return Volume(center=(low + high) / 2 @ axes, size=high - low, heading=heading)


def _diagnostics(people: CrowdPopulation, keyed: Iterable[str]) -> Iterator[str]:
    """Yield warnings about a flock's settings and objects that will be ignored."""
    mind: Any = people.mind  # the stubs give a property no default
    changed = [
        setting.name
        for setting in mind.bl_rna.properties
        if hasattr(Mind, setting.identifier)
        and getattr(mind, setting.identifier) != setting.default
    ]
    hidden = {
        (Feature.RULES, "rules"): any(rule.enabled for rule in people.rules),
        (Feature.COMPANIONS, "companions"): people.companions,
        (Feature.FORMATION, "formation"): people.formation.enabled,
        (Feature.MIND, f"Mind settings ({', '.join(changed)})"): changed,
        (Feature.MIND_KEYS, "Mind keys"): any(hasattr(Mind, setting) for setting in keyed),
        (Feature.GOAL_NEEDS, "goals' needs"): any(facts_in(goal.needs) for goal in people.goals),
    }
    unused = [name for (x, name), is_set in hidden.items() if is_set and not supports(people, x)]
    if unused:
        yield (
            f"'{people.name}' does not walk, so these are left out: its {', '.join(unused)}. "
            "Use the settings under Flock, and set it to Walk to reset the others"
        )
    for obj in filter(may_change, (people.flock.bounds, *_food_objects(people.flock))):
        yield (
            f"'{obj.name}' is animated, but '{people.name}' takes it as it is at the first frame. "
            "To lead a flock, make an animated empty its goal"
        )
    if people.flock.food and not _food_objects(people.flock):
        yield f"Food '{people.flock.food.name}' of '{people.name}' is empty. Put an object in it"
