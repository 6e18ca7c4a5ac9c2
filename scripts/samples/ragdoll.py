"""A blast throws those near it down. The rest flee, and the fallen get up and follow."""

from itertools import cycle
from random import Random
from typing import Any

import bpy

from . import railway, town
from .directing import population, rule, smart, zone
from .modeling import Model, new_collection, paint, paving, place, rectangle
from .shooting import add_camera_and_light

_BLAST_FRAME, _BLAST = 48, (0.0, 1.0, 0.0)
_STEPS, _RISE, _GOING, _EDGE = 5, 0.16, 0.36, 4.0  # the stairs start this far up +Y
_TERRACE = _STEPS * _RISE


def build(scene: Any) -> None:
    random, crowd = Random(5), scene.crowd
    scene.frame_start, scene.frame_end = 1, 320
    crowd.seed, crowd.pre_roll = 1, 3
    crowd.ground = new_collection(scene, "Ground")
    crowd.obstacles = new_collection(scene, "Obstacles")
    crowd.forces = new_collection(scene, "Forces")
    place(crowd.ground, rectangle("Square", paving("Setts", (0.4, 0.35, 0.3), (0.5, 0.3)), 70, 50))
    _terrace(crowd.ground)
    plasters, tree = cycle(town.PLASTERS), town.tree(random)
    for slot in range(-3, 4):
        house = town.house(next(plasters), 3, random.choice((1, 2, 2)), random)
        place(crowd.obstacles, house, (slot * 3 * town.BAY, 12, _TERRACE))
    for x in (-9, 9):
        place(crowd.obstacles, tree, (x, 8, _TERRACE), x)
        place(crowd.obstacles, town.bench(), (x * 0.6, 2.8, 0))
    _blast(scene)
    markers = new_collection(scene, "Crowd Markers")
    exits = [zone(markers, name, (x, -2, 0), 2, 10) for name, x in (("West", -32), ("East", 32))]
    square = zone(markers, "Market", (0, 1.5, _TERRACE), 20, 13)
    people = population(scene, "Townspeople", 50, square, *exits, then="LEAVE")
    people.goal_order, people.speed, people.ragdoll.enabled = "NEAREST", 1.0, True
    rule(people, name="Stroll until something happens", when="START", behavior="WANDER")
    add_camera_and_light(scene, (-4, -13, 5.2), aim=(70, -19), lens=32, sun=(48, -60))


def _terrace(ground: Any) -> None:
    model, stone = Model(), paint("Steps", (0.5, 0.47, 0.42))
    for step in range(_STEPS):
        front = _EDGE + step * _GOING
        model.box(stone, (0, (front + 24) / 2, (step + 0.5) * _RISE), (56, 24 - front, _RISE))
    place(ground, model.finish("Terrace"))


def _blast(scene: Any) -> None:
    """A force field, keyed on for three frames, throws them from below. A fire frightens them."""
    bpy.ops.object.effector_add(type="FORCE", location=(*_BLAST[:2], -1.2))
    blast: Any = bpy.context.object
    blast.name = "Blast"
    blast.users_collection[0].objects.unlink(blast)
    scene.crowd.forces.objects.link(blast)
    field = blast.field
    field.falloff_power, field.use_min_distance, field.distance_min = 1.6, True, 3.5
    field.use_max_distance, field.distance_max = True, 9
    for frame, strength in ((-1, 0), (0, 12), (2, 12), (3, 0)):
        field.strength = strength
        field.keyframe_insert("strength", frame=_BLAST_FRAME + frame)
    random, model = Random(1), Model()
    flames = [railway.glow("Flame", (1, 0.16, 0.01), 3), railway.glow("Blaze", (1, 0.5, 0.03), 4)]
    for number in range(12):
        x, y = random.uniform(-0.25, 0.25), random.uniform(-0.25, 0.25)
        model.cone(flames[number % 2], (x, y, 0), random.uniform(0.5, 1.1), (0.16, 0), sides=5)
    fire = place(new_collection(scene, "Fire"), model.finish("Fire"), (*_BLAST[:2], 0.5))
    sizes = {_BLAST_FRAME - 1: (0.0, 0.0), _BLAST_FRAME + 2: (3.5, 3.0)} | {
        frame: (random.uniform(0.95, 1.05), random.uniform(0.8, 1.25))
        for frame in range(_BLAST_FRAME + 10, scene.frame_end + 4, 4)
    }
    for frame, (width, height) in sizes.items():
        fire.scale = (width, width, height)
        fire.keyframe_insert("scale", frame=frame)
    smart(scene, fire, "THREAT", loudness=25)
    barrel = Model()
    barrel.cone(paint("Barrel", (0.25, 0.05, 0.03)), (0, 0, 0), 0.6, (0.35, 0.35), sides=14)
    place(scene.crowd.obstacles, barrel.finish("Barrel"), _BLAST)
