"""A plaza between a road and shops, with a café, doors, an escalator and a signaled crossing."""

import itertools
from math import cos, pi, sin
from random import Random
from typing import Any

import bpy

from crowd_addon.blender import workflow
from crowd_addon.blender.authoring.lanes import draw_lanes
from crowd_addon.blender.properties.rows import add_row

from . import town
from .directing import population, smart, townspeople, zone
from .modeling import Model, new_collection, paint, paving, place, rectangle
from .shooting import add_camera_and_light

# Meters. The road runs along X, south of y = 0, and the fronts stand at y = _FRONT.
_HALF, _FRONT, _ROAD, _CURB = 22.0, 11.0, 7.0, 0.12
_DECK, _DECK_Y = 3.4, 5.5  # the height of the terrace, and its front
_LAMPS = {"red": (1.0, 0.03, 0.02), "amber": (1.0, 0.45, 0.02), "green": (0.05, 1.0, 0.25)}


def build(scene: Any) -> None:
    crowd = scene.crowd
    scene.frame_start, scene.frame_end = 1, 480
    crowd.seed, crowd.pre_roll = 2, 40
    crowd.ground = new_collection(scene, "Ground")
    crowd.obstacles = new_collection(scene, "Obstacles")
    _street(scene)
    _shops(scene)
    _cafe(scene)
    _terrace(scene)
    _people(scene)
    _signals(scene)
    add_camera_and_light(scene, (-15.0, -17.0, 8.0), aim=(73, -35), lens=30, sun=(50, -30))


def _block(name: str, material: Any, xs: Any, ys: Any, zs: Any) -> Any:
    model, spans = Model(), (xs, ys, zs)
    model.box(material, [sum(each) / 2 for each in spans], [b - a for a, b in spans])
    return model.finish(name)


def _street(scene: Any) -> None:
    ground, obstacles = scene.crowd.ground, scene.crowd.obstacles
    slabs, xs = paving("Slabs", (0.52, 0.47, 0.40), (0.9, 0.6)), (-_HALF, _HALF + 8)
    place(ground, _block("Plaza", slabs, xs, (0, _FRONT + 8), (-0.3, 0)))
    place(ground, _block("Sidewalk", slabs, xs, (-_ROAD - 4, -_ROAD), (-0.3, 0)))
    asphalt = paint("Asphalt", (0.06, 0.06, 0.065))
    road = place(ground, _block("Road", asphalt, (-60, 70), (-_ROAD, 0), (-0.3, -_CURB)))
    lawn = rectangle("Lawn", paint("Grass", (0.13, 0.2, 0.06)), 400, 400)
    place(new_collection(scene, "Surroundings"), lawn, (0, 0, -0.25))
    stripes, white = Model(), paint("Road Paint", (0.8, 0.8, 0.76))
    for number in range(7):
        stripes.box(white, (0, number - 3, 0), (4, 0.6, 0.004))
    crossing = place(ground, stripes.finish("Crossing"), (-2, -_ROAD / 2, -_CURB))
    smart(scene, crossing, "CROSSING", drive_time=12, offset=-10)
    for lane in draw_lanes(scene, road, is_crossing=False):
        add_row(scene.crowd.lanes, target=lane, rate=11)
    shelter = Model()
    shelter.box(paint("Sign", (0.05, 0.16, 0.3)), (0, 0, 1.3), (3, 0.06, 1.9))
    for x in (-1.5, 1.5):
        shelter.box(_steel(), (x, 0, 1.15), (0.07, 0.07, 2.3))
    smart(scene, place(obstacles, shelter.finish("Bus Stop"), (10, 1.9, 0)), "STOP")
    tree = town.tree(Random(3))
    for x in (-19, 18, 26):
        place(obstacles, tree, (x, 1.2, 0), x)


def _steel() -> Any:
    return paint("Steel", (0.3, 0.31, 0.33), roughness=0.35)


def _glass() -> Any:
    material = paint("Clear Glass", (0.55, 0.7, 0.75), roughness=0.05)
    material.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.18
    material.diffuse_color[3] = 0.25
    return material


def _shops(scene: Any) -> None:
    """Add a front with four windows and a pair of sliding doors, and the hall behind it."""
    obstacles, wall, random = scene.crowd.obstacles, paint("Stone", (0.68, 0.6, 0.48)), Random(5)
    xs, back = (-_HALF, _HALF + 8), _FRONT + 8
    place(obstacles, _block("Upper Floors", wall, (xs[0], 8), (_FRONT, back), (3.2, 9)))
    place(obstacles, _block("Wing", wall, (8, xs[1]), (_FRONT, back), (0, 9)))
    place(obstacles, _block("Back Wall", wall, (xs[0], 8), (back - 0.3, back), (0, 3.2)))
    panes = Model()
    x: float
    for x in range(-20, 29, 3):
        panes.box(paint("Glass", (0.03, 0.055, 0.08), 0.08), (x, _FRONT, 7.2), (1.8, 0.1, 1.8))
    place(obstacles, panes.finish("Upper Windows"))
    for left, right in ((-22, -20), (-15, -14), (-9, -8), (-3, -1), (1, 2), (7, 8)):
        place(obstacles, _block("Pier", wall, (left, right), (_FRONT, _FRONT + 2), (0, 3.2)))
    for x in (-17.5, -11.5, -5.5, 4.5):
        pane = _block("Shop Window", _glass(), (-2.5, 2.5), (0, 0.03), (0.4, 3.2))
        smart(scene, place(obstacles, pane, (x, _FRONT, 0)), "WINDOW")
        display = Model()
        display.box(wall, (0, 1, 0.2), (5, 2, 0.4))
        display.box(paint("Display", (0.85, 0.82, 0.76)), (0, 1.9, 1.8), (5, 0.2, 2.8))
        for at in (-1.7, -0.6, 0.6, 1.7):
            color, high = paint(*random.choice(list(town.SHOP_COLORS.items()))), random.random()
            display.cone(_steel(), (at, 0.8, 0.4), 0.3 + 0.5 * high, (0.2, 0.2))
            display.ball(color, (at, 0.8, 0.98 + 0.5 * high), (0.45, 0.45, 0.6), 2)
        place(obstacles, display.finish("Display"), (x, _FRONT, 0))
    place(obstacles, _block("Lintel", wall, (-1, 1), (_FRONT, _FRONT + 0.2), (2.3, 3.2)))
    light: Any = bpy.data.lights.new("Hall Light", "POINT")
    light.energy, light.shadow_soft_size = 500, 0.5
    place(new_collection(scene, "Hall Light"), light, (0, _FRONT + 4, 2.6))
    leaf = Model()
    leaf.box(_glass(), (0, 0, 1.15), (0.96, 0.02, 2.26))
    for x, z, wide, high in ((-0.48, 1.15, 0.04, 2.3), (0.48, 1.15, 0.04, 2.3), (0, 0.08, 1, 0.16)):
        leaf.box(_steel(), (x, 0, z), (wide, 0.04, high))
    mesh = leaf.finish("Door")
    for x in (-0.5, 0.5):
        smart(scene, place(obstacles, mesh, (x, _FRONT + 0.1, 0)), "DOOR")


def _cafe(scene: Any) -> None:
    wood, table, chair = paint("Wood", (0.36, 0.17, 0.06), roughness=0.55), Model(), Model()
    table.cone(_steel(), (0, 0, 0), 0.03, (0.22, 0.2), 16)
    table.cone(_steel(), (0, 0, 0), 0.71, (0.03, 0.03))
    table.cone(wood, (0, 0, 0.71), 0.03, (0.42, 0.42), 24)
    chair.box(wood, (0, 0, 0.435), (0.44, 0.42, 0.03))
    chair.box(wood, (0, 0.22, 0.74), (0.44, 0.025, 0.2))
    for x, y in ((x, y) for x in (-0.2, 0.2) for y in (-0.19, 0.21)):
        chair.cone(_steel(), (x, y, 0), 0.82 if y > 0 else 0.42, (0.012, 0.012), 6)
    top, seat = table.finish("Table"), chair.finish("Chair")
    for number, (x, y) in enumerate((x, y) for x in (-16, -12.5, -9) for y in (3.2, 6.2)):
        smart(scene, place(scene.crowd.obstacles, top, (x, y, 0)), "TABLE", appeal=0.6)
        count = 3 if number % 3 == 1 else 2
        for turn in (2 * pi * each / count + number for each in range(count)):
            at = x + 0.82 * cos(turn), y + 0.82 * sin(turn), 0
            smart(scene, place(scene.crowd.obstacles, seat, at, turn - pi / 2), "SEAT")


def _terrace(scene: Any) -> None:
    """Add a deck with a rail, and an escalator up to it."""
    ground, obstacles, stone = scene.crowd.ground, scene.crowd.obstacles, paint("Stone", ())
    place(ground, _block("Terrace", stone, (13, 30), (_DECK_Y, _FRONT), (_DECK - 0.3, _DECK)))
    for x in (13.3, 21, 29):
        ys = _DECK_Y + 0.1, _DECK_Y + 0.4
        place(obstacles, _block("Column", stone, (x, x + 0.3), ys, (0, _DECK - 0.3)))
    rail = Model()
    rail.box(_glass(), (0, 0, 0.5), (17, 0.02, 1))
    rail.box(_steel(), (0, 0, 1.02), (17, 0.06, 0.04))
    at = 21.5, _DECK_Y + 0.05, _DECK
    smart(scene, place(obstacles, rail.finish("Rail"), at), "RAIL", front="POS_Y", appeal=1)
    for ys in ((_DECK_Y, 6.4), (7.6, _FRONT)):
        place(obstacles, _block("End Rail", _glass(), (13, 13.03), ys, (_DECK, _DECK + 1)))
    steps, count, run = Model(), 17, 6.0
    for number in range(count):
        top = (number + 1) * _DECK / count
        steps.box(_steel(), ((number + 0.5) * run / count, 0, top - 0.25), (run / count, 1, 0.5))
    for y in (-0.58, 0.58):
        steps.beam(_steel(), (-0.3, y, -0.1), (run, y, _DECK + 0.1), 0.14, 0.75)
        path = (
            (-0.8, y, 0.95),
            (-0.35, y, 0.95),
            (run - 0.2, y, _DECK + 1),
            (run + 0.6, y, _DECK + 1),
        )
        for start, end in itertools.pairwise(path):
            steps.beam(paint("Rubber", (0.015, 0.015, 0.015)), start, end, 0.08, 0.05)
        for x, z in ((-0.8, 0), (run + 0.6, _DECK + 0.05)):
            steps.box(_steel(), (x, y, z + 0.47), (0.05, 0.08, 0.95))
    smart(scene, place(ground, steps.finish("Escalator"), (13 - run, 7, 0)), "ESCALATOR")


def _people(scene: Any) -> None:
    markers = new_collection(scene, "Crowd Markers")
    west = zone(markers, "West", (-_HALF + 1, 6, 0), 1.5, 8)
    east = zone(markers, "East", (_HALF + 7, 4, 0), 1.5, 5)
    south = zone(markers, "South", (-_HALF + 1, -_ROAD - 2, 0), 1.5, 3)
    south_east = zone(markers, "South East", (_HALF + 7, -_ROAD - 2, 0), 1.5, 3)
    hall = zone(markers, "Hall", (-5, _FRONT + 5, 0), 2, 2)
    upstairs = zone(markers, "Upstairs", (_HALF + 7, 9, _DECK), 1.5, 3)
    for name, count, start, goals in (
        ("From the West", 30, west, (east, hall, upstairs)),
        ("From the East", 16, east, (west, south)),
        ("From the Hall", 8, hall, (west, south_east)),
        ("To the Terrace", 14, hall, (upstairs,)),
        ("Over the Road", 18, south, (hall, upstairs)),
    ):
        people = population(scene, name, count, start, *goals, then="LEAVE")
        people.goal_order, people.emission, people.rate = "WEIGHTED", "RATE", count / 58
        townspeople(people, "SUMMER", 0.55)
        people.built_in.count = 16


def _signals(scene: Any) -> None:
    """Add a traffic light at each curb. Its lamps shine once the crowd is baked."""
    housing, collection = Model(), new_collection(scene, "Traffic Lights")
    housing.cone(_steel(), (0, 0, 0), 2.4, (0.05, 0.05))
    housing.box(paint("Rubber", ()), (0, 0, 2.8), (0.22, 0.3, 0.85))
    for number, (name, color) in enumerate(_LAMPS.items()):
        lamp = paint(f"{name.title()} Lamp", [part / 20 for part in color], 0.2)
        lamp.node_tree.nodes["Principled BSDF"].inputs["Emission Color"].default_value = (*color, 1)
        housing.ball(lamp, (-0.1, 0, 3.06 - 0.26 * number), (0.12, 0.2, 0.2), 2)
    mesh = housing.finish("Traffic Light")
    for at, turn in (((-5, -_ROAD - 0.3, 0), 0), ((1, 0.3, 0), pi)):
        scene.crowd.obstacles.objects.link(place(collection, mesh, at, turn))
    # A driver needs the object that the bake makes. After Clear it waits for the next bake.
    workflow.bake(scene)
    for name in _LAMPS:
        shader = paint(f"{name.title()} Lamp", ()).node_tree.nodes["Principled BSDF"]
        driver = shader.inputs["Emission Strength"].driver_add("default_value").driver
        variable, driver.expression = driver.variables.new(), "8 * lit"
        variable.name, target = "lit", variable.targets[0]
        target.id, target.data_path = scene.objects["Crossing Lights"], f'["{name}"]'
    workflow.clear(scene)
