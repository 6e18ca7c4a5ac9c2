"""A town square, where a cart catches fire. Those who see it run, and the rest run with them."""

from itertools import cycle
from math import cos, pi, sin
from random import Random
from typing import Any

from . import railway, town
from .directing import population, rule, smart, zone
from .modeling import Model, new_collection, paint, paving, place, rectangle
from .shooting import add_camera_and_light

_HOUSE = 3 * town.BAY
_HALF, _LANE = 2.5 * _HOUSE, 12.0  # meters: half of the square, and the length of its lanes
_CART, _FIRE_FRAME = (5.0, 6.0, 0.0), 72


def build(scene: Any) -> None:
    random, crowd = Random(3), scene.crowd
    scene.frame_start, scene.frame_end = 1, 360
    crowd.seed, crowd.pre_roll = 1, 15
    crowd.ground = new_collection(scene, "Ground")
    crowd.obstacles = new_collection(scene, "Obstacles")
    side = 2 * (_HALF + _LANE)
    place(
        crowd.ground, rectangle("Square", paving("Setts", (0.4, 0.35, 0.3), (0.5, 0.3)), side, side)
    )
    markers = new_collection(scene, "Crowd Markers")
    exits = _houses(crowd.obstacles, markers, random)
    _furniture(scene, random)
    _fire(scene)
    square = zone(markers, "Market", (0, 0, 0), 2 * _HALF - 3, 2 * _HALF - 3)
    people = population(scene, "Townspeople", 260, square, *exits, then="LEAVE")
    people.goal_order, people.speed, people.companions = "NEAREST", 0.95, 0.3
    people.mind.view_distance, people.mind.reaction = 12, 0.7
    people.mind.sociability, people.mind.tiredness = 0.35, 0.3
    rule(people, name="Stroll until something happens", when="START", behavior="WANDER")
    add_camera_and_light(scene, (-13, -14.5, 9), aim=(69, -38), lens=26, sun=(48, -60))


def _houses(obstacles: Any, markers: Any, random: Random) -> list[Any]:
    """Four sides, each with a lane in its middle. Returns the ends of the lanes."""
    plasters, exits = cycle(town.PLASTERS), []
    for quarter, name in enumerate(("North", "West", "South", "East")):
        turn = quarter * pi / 2

        def turned(x: float, y: float, turn: float = turn) -> tuple[float, float, float]:
            return x * cos(turn) - y * sin(turn), x * sin(turn) + y * cos(turn), 0

        for slot in (-2, -1, 1, 2):
            mesh = town.house(next(plasters), 3, random.choice((1, 2, 2)), random)
            place(obstacles, mesh, turned(slot * _HOUSE, _HALF), turn)
        exits.append(zone(markers, f"{name} Lane", turned(0, _HALF + _LANE - 1), _HOUSE - 1, 1.5))
        exits[-1].rotation_euler.z = turn
    return exits


def _furniture(scene: Any, random: Random) -> None:
    obstacles, tree, bench = scene.crowd.obstacles, town.tree(random), town.bench()
    smart(scene, place(obstacles, town.fountain(), (-3, 1, 0)), "LANDMARK")
    for x, y in ((-12, 12), (12, 13), (13, -10), (-12, -6), (-7, 12)):
        place(obstacles, tree, (x, y, 0), x)
        smart(scene, place(obstacles, bench, (x, y - 1.4, 0)), "SEAT")
    model, wood = Model(), paint("Wood", (0.36, 0.17, 0.06))
    model.box(wood, (0, 0, 0.75), (2.4, 1.3, 0.5))
    model.box(paint("Straw", (0.72, 0.55, 0.16)), (0, 0, 1.2), (2.1, 1.1, 0.45))
    for axle in (-0.75, 0.75):
        for side in (-0.68, 0.68):
            model.ball(railway.navy(), (axle, side, 0.38), (0.76, 0.12, 0.76), detail=2)
    place(obstacles, model.finish("Cart"), _CART)


def _fire(scene: Any) -> None:
    """It is there once its scale is keyed up from nothing, so moving those keys moves the panic."""
    random, model = Random(1), Model()
    flames = [railway.glow("Flame", (1, 0.16, 0.01), 3), railway.glow("Blaze", (1, 0.5, 0.03), 4)]
    for number in range(16):
        x, y = random.uniform(-0.9, 0.9), random.uniform(-0.4, 0.4)
        height = random.uniform(1.0, 2.6) * (1.1 - abs(x) / 2)
        model.cone(flames[number % 2], (x, y, 0), height, (random.uniform(0.2, 0.4), 0), sides=5)
    fire = place(new_collection(scene, "Fire"), model.finish("Fire"), (*_CART[:2], 1.3))
    sizes = {_FIRE_FRAME: (0.0, 0.0)} | {
        frame: (random.uniform(0.95, 1.05), random.uniform(0.8, 1.25))
        for frame in range(_FIRE_FRAME + 6, scene.frame_end + 4, 4)
    }
    for frame, (width, height) in sizes.items():
        fire.scale = (width, width, height)
        fire.keyframe_insert("scale", frame=frame)
    smart(scene, fire, "THREAT", loudness=5)
