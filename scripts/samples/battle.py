"""A volley, a charge of cavalry, a melee and a rout."""

from random import Random
from typing import Any

import bpy

from .army import country, grass
from .directing import population, zone
from .modeling import new_collection, place, rectangle
from .shooting import add_camera_and_light

_FRONT = 44  # meters


def build(scene: Any) -> None:
    crowd = scene.crowd
    scene.frame_start, scene.frame_end = 1, 720
    crowd.seed, crowd.bake_mode, crowd.instances.rig_limit = 1, "INSTANCES", 40
    crowd.ground = new_collection(scene, "Ground")
    place(crowd.ground, rectangle("Field", grass(), 180, 200), (0, 0, 0))
    country(new_collection(scene, "Country"), Random(2))
    markers = new_collection(scene, "Crowd Markers")
    camp = zone(markers, "Blue Camp", (0, 70, 0), _FRONT, 4)

    def troop(name: str, weapon: str, count: int, y: float, depth: float, *goals: Any) -> Any:
        people = population(
            scene, name, count, zone(markers, name, (0, y, 0), _FRONT, depth), *goals
        )
        people.combat.enabled, people.combat.team = True, name.split()[0]
        people.combat.weapon, people.built_in.wardrobe = weapon, "SOLDIERS"
        people.built_in.count, people.built_in.older, people.built_in.women = 8, 0, 0.15
        facing = bpy.data.objects.new(f"{name} Facing", None)
        facing.location.y = -400 if y > 0 else 400
        markers.objects.link(facing)
        people.placement.face = facing
        return people

    riders = troop("Red Riders", "SWORD", 16, -36, 6, camp)
    riders.on_horseback, riders.speed, riders.speed_spread, riders.combat.health = True, 7.5, 0.3, 5
    swords = troop("Red Swords", "SWORD", 220, -44, 9, camp)
    swords.speed, swords.combat.wins, swords.combat.wins_by_frame = 3.8, True, 620
    troop("Blue Spears", "SPEAR", 200, 6, 8).combat.engage_distance = 6
    troop("Blue Archers", "BOW", 70, 22, 3).combat.bow_range = 70
    add_camera_and_light(scene, (27, -13, 5), aim=(80, 52), lens=30, sun=(58, 120))
    scene.camera.data.clip_end = 5000
    scene.render.engine, scene.render.use_motion_blur = "CYCLES", True
