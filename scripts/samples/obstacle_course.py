"""Runners jump a log and a ditch, wait for a train, duck and crawl. A skateboarder waits too."""

from math import pi
from random import Random
from typing import Any

from . import town
from .directing import population, zone
from .modeling import Model, new_collection, paint, paving, place, rectangle
from .shooting import add_camera_and_light

# Meters. The lane runs along X, and the skateboarder's path lies behind it.
_HALF, _START, _FINISH, _END = 3.0, -21.0, 24.0, 30.0
_LOG, _DITCH, _RAILS, _BEAM, _NET = -13.5, (-6.2, -4.8), 4.0, 10.0, (16.0, 18.0)
_PATH = 8.0  # too far for the runners to jump to
_WAGONS, _WAGON, _LEAVES_AT = 8, 4.2, 275  # the frame on which the train has cleared the lane
_FRAMES = 840


def build(scene: Any) -> None:
    crowd = scene.crowd
    scene.frame_start, scene.frame_end = 1, _FRAMES
    crowd.seed, crowd.pre_roll = 1, 0
    crowd.ground = new_collection(scene, "Ground")
    crowd.obstacles = new_collection(scene, "Obstacles")
    _lane(crowd.ground)
    _hurdles(crowd.obstacles)
    _train(crowd.obstacles)
    _scenery(new_collection(scene, "Scenery"))
    markers = new_collection(scene, "Crowd Markers")
    start = zone(markers, "Start", (_START, 0, 0), 4, 2 * _HALF - 1.2)
    finish = zone(markers, "Finish", (_FINISH + 2.5, 0, 0), 4, 2 * _HALF - 1.2)
    runners = population(scene, "Runners", 6, start, finish)
    runners.speed, runners.planning.enabled = 3.2, True
    start = zone(markers, "Path Start", (_START, _PATH, 0), 2, 0.6)
    finish = zone(markers, "Path End", (_FINISH + 2.5, _PATH, 0), 2, 0.6)
    rider = population(scene, "Skateboarder", 1, start, finish)
    rider.speed, rider.planning.enabled = 3.8, True
    rider.planning.moves["Skateboard"].enabled = True
    add_camera_and_light(scene, (0, -9.5, 2.8), aim=(79, -16), lens=26, sun=(48, -40))
    for frame, x in ((1, -21), (190, -2), (270, -1), (420, 12), (660, 20)):
        scene.camera.location.x = x
        scene.camera.keyframe_insert("location", index=0, frame=frame)
    scene.frame_set(1)


def _wood() -> Any:
    return paint("Wood", (0.36, 0.17, 0.06))


def _lane(ground: Any) -> None:
    cinders = paint("Cinders", (0.42, 0.17, 0.09))
    for name, west, east in (("Run-Up", -_END + 4, _DITCH[0]), ("Lane", _DITCH[1], _END)):
        place(ground, rectangle(name, cinders, east - west, 2 * _HALF), ((west + east) / 2, 0, 0))
    slabs = paving("Slabs", (0.45, 0.44, 0.42), (1.2, 1.2))
    place(ground, rectangle("Path", slabs, 2 * _END - 4, 2.2), (2, _PATH, 0))


def _hurdles(obstacles: Any) -> None:
    model = Model()
    model.cone(
        paint("Bark", (0.13, 0.085, 0.05)), (0, 0, -_HALF - 0.3), 2 * _HALF + 0.6, (0.2, 0.2)
    )
    place(obstacles, model.finish("Log"), (_LOG, 0, 0.2)).rotation_euler.x = pi / 2
    for name, bars, height in (
        ("Beam", [_BEAM], 1.48),
        ("Net", [_NET[0] + 0.5 * n for n in range(5)], 0.95),
    ):
        model, color = (
            Model(),
            paint(f"{name} Paint", (0.8, 0.55, 0.05) if name == "Beam" else (0.05, 0.2, 0.5)),
        )
        for x in bars:
            model.box(color, (x, 0, height + 0.06), (0.12, 2 * _HALF + 0.5, 0.12))
        for y in (-_HALF - 0.2, _HALF + 0.2):
            model.box(
                color,
                ((bars[0] + bars[-1]) / 2, y, height + 0.06),
                (bars[-1] - bars[0] + 0.1, 0.1, 0.1),
            )
            for x in {bars[0], bars[-1]}:
                model.box(_wood(), (x, y, height / 2 + 0.1), (0.16, 0.16, height + 0.2))
        place(obstacles, model.finish(name))


def _train(obstacles: Any) -> None:
    """It crosses the lane and the path, away from the camera."""
    model, iron = Model(), paint("Iron", (0.03, 0.03, 0.035))
    for number in range(_WAGONS):
        y, shade = number * _WAGON, (0.05, 0.22, 0.14) if number % 2 else (0.4, 0.06, 0.04)
        model.box(paint(f"Wagon {number % 2}", shade), (0, y, 1.15), (1.5, _WAGON - 0.3, 1.5))
        model.box(iron, (0, y, 0.35), (1.0, _WAGON, 0.3))
        for side in (-0.6, 0.6):
            for axle in (-1.3, 1.3):
                model.ball(iron, (side, y + axle, 0.3), (0.14, 0.6, 0.6), detail=2)
    train = place(obstacles, model.finish("Train"), (_RAILS, 0, 0))
    speed = 0.17  # m a frame
    for frame in (1, _FRAMES):
        train.location.y = _HALF + _WAGON / 2 + (frame - _LEAVES_AT) * speed
        train.keyframe_insert("location", index=1, frame=frame)
    (bag,) = train.animation_data.action.layers[0].strips[0].channelbags
    for key in bag.fcurves[0].keyframe_points:
        key.interpolation = "LINEAR"


def _scenery(scenery: Any) -> None:
    model, random = Model(), Random(2)
    grass, earth = paint("Grass", (0.11, 0.24, 0.05)), paint("Earth", (0.12, 0.07, 0.04))
    (west, east), far = _DITCH, 150.0
    for low, high in ((-far, west), (east, far)):
        model.box(earth, ((low + high) / 2, 0, -0.52), (high - low, 2 * far, 1))
        model.box(grass, ((low + high) / 2, 0, -0.015), (high - low, 2 * far, 0.01))
    water = paint("Water", (0.08, 0.33, 0.42), roughness=0.1)
    model.box(water, ((west + east) / 2, 0, -0.5), (east - west, 2 * far, 0.02))
    for side in (-0.6, 0.6):
        model.box(
            paint("Steel", (0.3, 0.3, 0.32), 0.3), (_RAILS + side, 0, 0), (0.07, 2 * far, 0.01)
        )
    white = paint("Chalk", (0.85, 0.85, 0.8))
    for x in (_START + 2.4, _FINISH):
        model.box(white, (x, 0, 0), (0.15, 2 * _HALF, 0.004))
    place(scenery, model.finish("Park"))
    tree = town.tree(random)
    for x in (-30, -24, -17, -11, -1, 9, 14, 21, 27, 35, 42):
        place(scenery, tree, (x, random.uniform(12, 19), -0.4), x)
