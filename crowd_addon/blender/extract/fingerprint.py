"""A hash of all that a bake reads, to tell when the bake is out of date."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Scene

from ..characters.cast import fingerprint_of
from ..properties.settings import population_keys, settings_of
from .digest import Digests, hash_of
from .geometry import meters_per_unit
from .inputs import inputs_of, present_objects


def scene_fingerprint(scene: Scene) -> str:
    return hash_of(_facts(scene))


def _facts(scene: Scene) -> Iterator[Any]:
    crowd = settings_of(scene)
    inputs = inputs_of(scene)
    present = present_objects(scene, inputs)
    digests = Digests()
    yield crowd.seed, crowd.bake_mode, scene.frame_start, scene.frame_end
    yield scene.render.fps, scene.render.fps_base, meters_per_unit(scene)
    yield sorted(map(digests.of, inputs.ground))
    yield sorted(map(digests.of, inputs.obstacles))
    for people, key in zip(crowd.populations, population_keys(crowd), strict=True):
        yield key, people.name, people.count, people.speed, people.speed_spread, people.radius
        yield digests.of(people.spawn_area), people.spawn_area in present
        for goal in people.goals:
            yield digests.of(goal.target), goal.target in present, goal.radius, goal.wait, goal.then
        yield [fingerprint_of(character) for character in people.characters]
