"""A tricycle is put through its paces by keyframes, while cars give way to people behind it."""

from itertools import cycle
from math import pi
from random import Random
from typing import Any

import bpy

from . import town
from .directing import population, zone
from .modeling import Model, Triple, new_collection, paint, paving, place, rectangle
from .shooting import add_camera_and_light

_LANE, _ROAD, _CROSSING = -2.0, 7.0, 1.0  # meters: two Ys and an X
_RED, _WHITE = (0.6, 0.05, 0.03), (0.8, 0.8, 0.76)
# It speeds up, takes the ramp, hits the barrier, backs away, and turns too fast.
_THROTTLE = {1: 0, 8: 0, 20: 0.55, 134: 0.55, 138: 0, 144: 0, 150: -0.3, 212: -0.3, 222: 1}
_THROTTLE |= {304: 1, 312: 0}
_STEERING = {150: 0, 160: -0.85, 212: -0.85, 226: 0.6, 246: 0.6, 254: 0, 282: 0, 288: -1}


def build(scene: Any) -> None:
    crowd = scene.crowd
    scene.frame_start, scene.frame_end = 1, 360
    crowd.seed, crowd.pre_roll = 1, 4
    crowd.ground = new_collection(scene, "Ground")
    crowd.obstacles = new_collection(scene, "Obstacles")
    markers = new_collection(scene, "Crowd Markers")
    _yard(crowd.ground, crowd.obstacles)
    _street(new_collection(scene, "Road Markings"), crowd.obstacles)
    trike = _vehicle(scene, markers, "Tricycle", "TRICYCLE", (-10, _LANE, 0), pi / 2)
    trike.speed = 7
    for setting, keys in (("throttle", _THROTTLE), ("steering", _STEERING)):
        for frame, value in keys.items():
            setattr(trike, setting, value)
            trike.keyframe_insert(setting, frame=frame)
    trike.throttle = trike.steering = 0
    _traffic(scene, markers)
    start = zone(markers, "Doorstep", (_CROSSING, _ROAD + 4.3, 0), 5, 1.6)
    goal = zone(markers, "Grandstand", (_CROSSING + 1, _ROAD - 4.6, 0), 5, 1.0)
    people = population(scene, "Onlookers", 12, start, goal)
    people.emission, people.rate = "RATE", 2.5
    crowd.active_vehicle = 0
    add_camera_and_light(scene, (-1.8, -16.5, 6.5), aim=(70, 0), lens=25, sun=(48, -50))


def _yard(ground: Any, obstacles: Any) -> None:
    place(ground, rectangle("Yard", paving("Slabs", (0.42, 0.39, 0.34), (1.5, 1.5)), 110, 60))
    model, wood = Model(), paint("Wood", (0.42, 0.22, 0.08))
    outline = [(-5.5, 0), (-2, 0.55), (-0.5, 0.55), (1.5, 0)]
    near, far = ([(x, y, z) for x, z in outline] for y in (-1.2, 1.2))
    for index in range(3):
        model.sheet(wood, [near[index], near[index + 1], far[index + 1], far[index]])
    for side in (near[::-1], far):
        model.sheet(paint("Dark Wood", (0.2, 0.1, 0.04)), side)
    place(ground, model.finish("Ramp"), (0, _LANE, 0))
    model = Model()
    for number in range(6):
        stripe = paint("White", _WHITE) if number % 2 else paint("Red", _RED)
        model.box(stripe, (0, 0.6 * number - 1.5, 0.4), (0.5, 0.6, 0.8))
    place(obstacles, model.finish("Barrier"), (8, _LANE, 0))


def _street(markings: Any, obstacles: Any) -> None:
    random, plasters, model = Random(5), cycle(town.PLASTERS), Model()
    model.box(paint("Asphalt", (0.06, 0.06, 0.065)), (0, 0, 0), (110, 6.4, 0.004))
    for x in range(-53, 54, 4):
        if abs(x - _CROSSING) > 4:
            model.box(paint("White", _WHITE), (x, 0, 0), (1.8, 0.12, 0.008))
    for stripe in range(6):
        model.box(paint("White", _WHITE), (_CROSSING, stripe - 2.5, 0), (4, 0.5, 0.008))
    place(markings, model.finish("Road"), (0, _ROAD, 0))
    for slot in range(-4, 5):
        house = town.house(next(plasters), 3, random.choice((1, 2, 2)), random)
        place(obstacles, house, (slot * 3 * town.BAY, _ROAD + 6, 0))
    tree = town.tree(random)
    for x in (-15, -8, 10, 17):
        place(obstacles, tree, (x, _ROAD + 4.2, 0), x)


def _traffic(scene: Any, markers: Any) -> None:
    cars = {1: [(-28, (0.03, 0.16, 0.45)), (-40, (0.8, 0.55, 0.05))], -1: [(36, (0.05, 0.3, 0.14))]}
    for way, name in ((1, "Eastbound"), (-1, "Westbound")):
        curve: Any = bpy.data.curves.new(name, "CURVE")
        curve.dimensions, points = "3D", curve.splines.new("POLY").points
        points.add(1)
        points.foreach_set("co", [-50 * way, 0, 0, 1, 50 * way, 0, 0, 1])
        lane = place(markers, curve, (0, _ROAD - 1.6 * way, 0))
        for number, (x, color) in enumerate(cars[way], 1):
            start = (x, lane.location.y, 0)
            car = _vehicle(scene, markers, f"{name} Car {number}", "CAR", start, way * pi / 2)
            car.drive, car.path, car.color, car.speed = "PATH", lane, color, 7


def _vehicle(scene: Any, markers: Any, name: str, model: str, at: Triple, turn: float) -> Any:
    bpy.ops.crowd.add_vehicle(model=model)  # type: ignore[attr-defined]
    vehicle = scene.crowd.vehicles[-1]
    start = vehicle.target
    vehicle.name, start.name = name, f"{name} Start"
    start.location, start.rotation_euler.z = at, turn
    scene.collection.objects.unlink(start)
    markers.objects.link(start)
    return vehicle
