"""A hash of all that a bake reads, to tell when the bake is out of date."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Scene

from ..characters.cast import fingerprint_of
from ..properties.settings import population_keys, settings_of
from .cameras import cameras_of
from .cost import cost_facts, prices_of
from .digest import Digests, hash_of
from .flocks import flock_facts
from .geometry import meters_per_unit
from .inputs import inputs_of, present_objects
from .variety import variety_facts

_BOOKKEEPING = {"key", "next_key", "version", "target_name", "spawn_area_name"}


def scene_fingerprint(scene: Scene) -> str:
    return hash_of(_facts(scene))


def _facts(scene: Scene) -> Iterator[Any]:
    crowd = settings_of(scene)
    inputs = inputs_of(scene)
    present = present_objects(scene, inputs)
    digests, prices = Digests(), prices_of(crowd, inputs.ground)
    yield _values(crowd), scene.frame_start, scene.frame_end
    yield scene.render.fps, scene.render.fps_base, meters_per_unit(scene)
    yield sorted((digests.of(part), hash_of(cost_facts(part, prices))) for part in inputs.ground)
    yield sorted(cost for cost in prices.materials.values() if cost != 1)  # nodes may assign them
    yield sorted(map(digests.of, inputs.obstacles))
    yield sorted(map(digests.of, inputs.forces))
    if crowd.pose_pass == "NEAR_CAMERA":
        yield sorted(map(digests.of, cameras_of(scene)))
    for people, key in zip(crowd.populations, population_keys(crowd), strict=True):
        yield key, _values(people), digests.of(people.spawn_area), people.spawn_area in present
        yield from flock_facts(people, digests, present)
        for goal in people.goals:
            yield _values(goal), digests.of(goal.target), goal.target in present
        yield [fingerprint_of(character) for character in people.characters]
        yield list(variety_facts(people.variety))


def _values(settings: Any) -> list[Any]:
    """Every plain setting, so that a new one cannot be forgotten."""
    return [
        getattr(settings, setting.identifier)
        for setting in settings.bl_rna.properties
        if setting.type not in {"POINTER", "COLLECTION"}
        and setting.identifier not in _BOOKKEEPING
        and not setting.identifier.startswith("active_")
    ]
