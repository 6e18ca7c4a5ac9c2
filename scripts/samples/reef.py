"""A coral reef, where a shark charges through a school of fusiliers."""

from math import cos, pi, radians, sin
from random import Random
from typing import Any

import bpy
from mathutils import Vector, noise

from crowd_addon.blender.properties.settings import add_population

from .modeling import Model, Triple, new_collection, paint, place
from .shooting import add_camera_and_light

_WATER = (0.005, 0.1, 0.21)
_CLEAR_FOR = 42.0  # meters from the camera at which the water hides everything
# The middle and the width of each.
_OUTCROPS = (
    (-7, 3, 4.5),
    (6.5, 5, 5.5),
    (-1, 10, 4),
    (-13, 12, 7),
    (14, 14, 7),
    (4, -4, 2.2),
    (-4.5, -4, 2),
)
_CORALS = {
    "Pink Coral": (0.85, 0.2, 0.3),
    "Orange Coral": (0.9, 0.36, 0.06),
    "Violet Coral": (0.38, 0.16, 0.62),
    "Green Coral": (0.4, 0.55, 0.16),
}


def build(scene: Any) -> None:
    random = Random(3)
    scene.frame_start, scene.frame_end = 1, 360
    crowd = scene.crowd
    crowd.seed, crowd.pre_roll = 1, 2
    crowd.ground, crowd.obstacles = (
        new_collection(scene, "Ground"),
        new_collection(scene, "Obstacles"),
    )
    place(crowd.ground, _seabed())
    for x, y, width in _OUTCROPS:
        place(crowd.obstacles, _outcrop(width, random), (x, y, _depth(x, y)))
    _animals(scene)
    add_camera_and_light(scene, (0, -12.5, 4.6), aim=(84, 0), lens=32, sun=(18, -30))
    _flood(scene)


def _depth(x: float, y: float) -> float:
    return 0.5 * noise.noise((x / 6, y / 6, 0.3))


def _seabed() -> Any:
    side = range(-24, 25)
    points = [(2 * x, 2 * y, _depth(2 * x, 2 * y)) for y in side for x in side]
    row = len(side)
    corners = [y * row + x for y in range(row - 1) for x in range(row - 1)]
    mesh = bpy.data.meshes.new("Seabed")
    mesh.from_pydata(points, [], [(k, k + 1, k + row + 1, k + row) for k in corners])
    mesh.materials.append(paint("Sand", (0.34, 0.36, 0.27)))
    mesh.shade_smooth()
    return mesh


def _outcrop(width: float, random: Random) -> Any:
    model, stone = Model(), paint("Reef Rock", (0.2, 0.19, 0.17))
    for _ in range(5):
        turn, size = random.uniform(0, 2 * pi), width * random.uniform(0.35, 0.6)
        middle = Vector((cos(turn), sin(turn), 0)) * (width - size) / 2
        model.ball(stone, middle[:], (size, size, 1.2 * size), detail=2)
        for _ in range(4):
            way = Vector((random.uniform(-1, 1), random.uniform(-1, 0.6), 1)).normalized()
            foot = middle + Vector((way.x, way.y, 1.2 * way.z)) * size * 0.46
            color = paint(*random.choice(list(_CORALS.items())))
            if random.random() < 0.4:
                model.ball(color, foot[:], (0.6, 0.6, 0.45), detail=2)
            else:
                _branch(model, color, foot, Vector((0, 0, 0.32)), 3, random)
    return model.finish("Outcrop")


def _branch(
    model: Model, color: Any, foot: Vector, way: Vector, forks: int, random: Random
) -> None:
    model.beam(color, foot[:], (foot + way)[:], 0.03 * forks, 0.03 * forks)
    for _ in range(3 if forks > 1 else 0):
        aside = Vector((random.uniform(-1, 1), random.uniform(-1, 1), 0)) * 0.7 * way.length
        _branch(model, color, foot + way, 0.7 * (way + aside), forks - 1, random)


def _animals(scene: Any) -> None:
    markers = new_collection(scene, "Crowd Markers")

    def box(name: str, center: Triple, size: Triple) -> Any:
        model = Model()
        model.box(None, (0, 0, 0), size)
        marker = place(markers, model.finish(name), center)
        marker.display_type, marker.hide_render = "WIRE", True
        return marker

    def swimmers(name: str, count: int, start: Any) -> Any:
        people = add_population(scene.crowd)
        people.name, people.locomotion, people.count = name, "SWIM", count
        people.spawn_area, people.flock.bounds = start, water
        return people

    water = box("Water", (0, 3, 4), (36, 26, 8))
    school = swimmers("Fusiliers", 300, box("School Start", (-3, -1, 3.8), (5, 3, 2.2)))
    school.speed, school.flock.length, school.flock.flight_distance = 0.8, 0.34, 1.5
    for name, x in (("East", 3.5), ("West", -3.5)):
        goal = school.goals.add()
        goal.target = bpy.data.objects.new(name, None)
        goal.target.location = (x, 0, 3.8)
        markers.objects.link(goal.target)
    school.goal_order = "LOOP"
    shark = swimmers("Shark", 1, box("Shark Start", (8, 13, 6), (1, 1, 1)))
    shark.speed, shark.speed_spread, shark.flock.length = 1.3, 0, 2.8
    shark.flock.prey, shark.flock.turn_rate, shark.flock.max_pitch = (
        "Fusiliers",
        radians(55),
        radians(20),
    )
    scene.crowd.active_population = 0


def _flood(scene: Any) -> None:
    """The set fades into the color of the water with distance, which is quicker than a volume."""
    nodes, links = scene.world.node_tree.nodes, scene.world.node_tree.links
    scene.world.color = _WATER
    view, mix = nodes.new("ShaderNodeLightPath"), nodes.new("ShaderNodeMix")
    mix.data_type = "RGBA"
    lighting, seen, color = (s for s in (*mix.inputs, *mix.outputs) if s.type == "RGBA")
    lighting.default_value, seen.default_value = (0.1, 0.32, 0.5, 1), (*_WATER, 1)
    view.location, mix.location = (-500, 300), (-250, 300)
    links.new(view.outputs["Is Camera Ray"], mix.inputs[0])
    links.new(color, nodes["Background"].inputs["Color"])
    sun: Any = bpy.data.lights["Sun"]
    sun.color, sun.energy, sun.angle = (0.75, 0.95, 1.0), 3.5, radians(12)
    for material in bpy.data.materials:
        _fade(material)


def _fade(material: Any) -> None:
    nodes, links = material.node_tree.nodes, material.node_tree.links
    kinds = ("CameraData", "MapRange", "Emission", "MixShader")
    camera, ramp, water, mix = made = [nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for column, node in enumerate(made):
        node.location = 200 * column - 500, 600
    ramp.inputs["From Max"].default_value = _CLEAR_FOR
    ramp.interpolation_type = "SMOOTHSTEP"
    water.inputs["Color"].default_value = (*_WATER, 1)
    links.new(camera.outputs["View Distance"], ramp.inputs["Value"])
    links.new(ramp.outputs[0], mix.inputs[0])
    links.new(nodes["Principled BSDF"].outputs[0], mix.inputs[1])
    links.new(water.outputs[0], mix.inputs[2])
    links.new(mix.outputs[0], nodes["Material Output"].inputs["Surface"])
    material.cycles.emission_sampling = "NONE"
