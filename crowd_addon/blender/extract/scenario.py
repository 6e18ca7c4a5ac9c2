"""A scene's crowd settings, as a `Scenario`."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object, Scene

from ...core.data.errors import CrowdError
from ...core.data.scenario import Character, Goal, Mesh, Population, Scenario
from ..properties.settings import population_keys, settings_of
from .geometry import Shape, shapes_of
from .inputs import check_inputs, inputs_of
from .scenery import ground_of, obstacles_of


def scenario_of(scene: Scene, characters: Sequence[Sequence[Character]]) -> Scenario:
    """The scene as it is at its first frame. `characters` has an entry for each population."""
    crowd = settings_of(scene)
    inputs = inputs_of(scene)
    check_inputs(scene, inputs)
    if scene.frame_end <= scene.frame_start:
        raise CrowdError("The shot is one frame long. Set the scene's end frame after its start")
    shapes = shapes_of(scene, inputs.objects, scene.frame_start)
    ground = ground_of(inputs, shapes)
    if not ground:
        raise CrowdError(
            f"The ground collection '{crowd.ground.name}' has no faces to walk on. "
            "Put a mesh in it, or pick another collection"
        )
    fps = scene.render.fps / scene.render.fps_base
    rows = zip(crowd.populations, population_keys(crowd), characters, strict=True)
    return Scenario(
        seed=crowd.seed,
        duration=(scene.frame_end - scene.frame_start) / fps,
        fps=fps,
        ground=ground,
        obstacles=obstacles_of(inputs, shapes),
        populations=[_population(people, key, cast, shapes) for people, key, cast in rows],
    )


def _population(
    people: Any, key: int, characters: Sequence[Character], shapes: dict[Object, Shape]
) -> Population:
    area = None
    if people.spawn_area:
        area = Mesh(name=people.spawn_area.name, triangles=shapes[people.spawn_area].triangles)
        if not len(area.triangles):
            raise CrowdError(
                f"Spawn area '{area.name}' of population '{people.name}' has no faces. "
                "Pick a mesh, such as a plane"
            )
    return Population(
        name=people.name,
        key=key,
        count=people.count,
        area=area,
        speed=people.speed,
        speed_spread=people.speed_spread,
        radius=people.radius,
        goals=[_goal(goal, shapes[goal.target]) for goal in people.goals],
        characters=characters,
    )


def _goal(goal: Any, shape: Shape) -> Goal:
    name = goal.target.name
    is_area = goal.target.type == "MESH" and len(shape.triangles) > 0
    return Goal(
        name=name,
        area=Mesh(name=name, triangles=shape.triangles) if is_area else None,
        position=None if is_area else shape.origin,
        radius=goal.radius,
        wait=goal.wait,
        then=goal.then.lower(),
    )
