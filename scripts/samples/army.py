"""Twenty thousand soldiers who march in blocks, and charge at the marker."""

from random import Random
from typing import Any

import bpy
from mathutils import Vector

from crowd_addon.blender.characters.mannequin import Wardrobe, create_mannequin
from crowd_addon.blender.characters.mannequin.mesh_builder import BodyPart

from . import town
from .directing import population, rule, zone
from .modeling import Model, new_collection, paint, place, rectangle
from .shooting import add_camera_and_light

_WINGS, _LINES, _COLUMNS, _RANKS = 5, 4, 40, 25
_PITCH = (54.0, 46.0)  # meters from one block to the next
_CHARGE = 96
_COLORS = ((0.45, 0.02, 0.015), (0.03, 0.07, 0.25), (0.7, 0.42, 0.04))  # from the middle out


def build(scene: Any) -> None:
    crowd = scene.crowd
    scene.frame_start, scene.frame_end = 1, 240
    scene.timeline_markers.new("Charge", frame=_CHARGE)
    crowd.seed, crowd.pre_roll, crowd.instances.rig_limit = 1, 3, 40
    crowd.ground = new_collection(scene, "Ground")
    place(crowd.ground, rectangle("Field", grass(), 320, 330), (0, 30, 0))
    country(new_collection(scene, "Country"), Random(2))
    markers = new_collection(scene, "Crowd Markers")
    rig, banners, tunic = _soldier(scene)
    for line in range(_LINES):
        for wing in range(_WINGS):
            name, x = f"Block {line + 1}{'ABCDE'[wing]}", (wing - _WINGS // 2) * _PITCH[0]
            start = zone(markers, name, (x, 20 + line * _PITCH[1], 0), 46, 36)
            enemy = zone(markers, f"{name} Goal", (x, -125, 0), 46, 12)
            block = population(scene, name, _COLUMNS * _RANKS, start, enemy)
            block.speed, block.formation.enabled, block.formation.columns = 1.3, True, _COLUMNS
            block.formation.spacing = 1.1
            block.characters.add().rig = rig
            _dress(block.variety, banners, tunic, _COLORS[abs(wing - _WINGS // 2)])
            order = {"when": "MARKER", "marker": "Charge", "delay": 0.5 * line}
            rule(block, name="Run", then="SPEED", speed=3.8, **order)
            rule(block, name="Break ranks", behavior="DISBAND", **order)
    add_camera_and_light(scene, (29, -19, 5.5), aim=(82, 22), lens=30, sun=(58, -48))
    scene.camera.data.clip_end = 5000
    scene.render.engine, scene.render.use_motion_blur = "CYCLES", True


def _dress(variety: Any, banners: Any, tunic: Any, color: tuple[float, ...]) -> None:
    row = variety.outfits.add()
    row.collection, row.chance = banners, 0.04
    row = variety.materials.add()
    row.material, row.mode = tunic, "PALETTE"
    for shade in (0.7, 1.0, 1.25):
        row.options.add().color = [shade * each for each in color]


def _soldier(scene: Any) -> tuple[Any, Any, Any]:
    """A rig with no clips, which borrows the built-in ones. Also the banners, and the tunic."""
    collection, banners = new_collection(scene, "Soldier"), bpy.data.collections.new("Banners")
    collection.children.link(banners)
    rig: Any
    body: Any
    rig, body = create_mannequin(Wardrobe())
    rig.name, body.name = "Soldier", "Soldier Body"
    tunic, steel = paint("Tunic", _COLORS[0]), paint("Steel", (0.5, 0.5, 0.52), 0.35)
    steel.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    leather = paint("Leather", (0.07, 0.04, 0.02))
    slots = body.data.materials
    slots[BodyPart.TOP], slots[BodyPart.FOREARMS] = tunic, slots[BodyPart.SKIN]
    slots[BodyPart.TROUSERS] = slots[BodyPart.SHOES] = slots[BodyPart.SOLES] = leather
    for member in (rig, body):
        collection.objects.link(member)

    def carry(model: Model, name: str, bone: str, into: Any = collection) -> None:
        member = place(into, model.finish(name))
        member.vertex_groups.new(name=bone).add(range(len(member.data.vertices)), 1, "REPLACE")
        member.parent = member.modifiers.new("Armature", "ARMATURE").object = rig

    helmet, sword, shield, banner = Model(), Model(), Model(), Model()
    helmet.cone(steel, (0, -0.005, 1.675), 0.06, (0.118, 0.095))
    helmet.cone(steel, (0, -0.005, 1.735), 0.07, (0.095, 0.01))
    carry(helmet, "Helmet", "head")
    grip, along = Vector((-0.475, -0.035, 0.86)), Vector((-0.12, -0.95, -0.28))
    hilt, guard, blade, tip = ((grip + reach * along)[:] for reach in (-0.07, 0.07, 0.09, 0.62))
    sword.beam(leather, hilt, guard, 0.03, 0.03)
    sword.beam(steel, guard, blade, 0.03, 0.14)
    sword.beam(steel, blade, tip, 0.012, 0.05)
    carry(sword, "Sword", "hand.R")
    shield.ball(tunic, (0, 0, 0), (0.06, 0.52, 0.52), detail=2)
    shield.ball(steel, (0.03, 0, 0), (0.08, 0.13, 0.13))
    carry(shield, "Shield", "forearm.L")
    held = bpy.data.objects["Shield"]
    held.location, held.rotation_euler.y = (0.45, 0, 1.06), -0.52
    banner.beam(leather, (0, 0.14, 1.1), (0, 0.2, 3.1), 0.03, 0.03)
    banner.box(tunic, (0.26, 0.19, 2.55), (0.5, 0.01, 1.05))
    carry(banner, "Banner", "chest", banners)
    scene.view_layers[0].layer_collection.children[collection.name].exclude = True
    return rig, banners, tunic


def grass() -> Any:
    material = paint("Grass", (0.16, 0.17, 0.05), 1.0)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    kinds = ("NewGeometry", "TexNoise", "ValToRGB")
    geometry, noise, ramp = made = [nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for index, node in enumerate(made):
        node.location = (-700 + 200 * index, 300)
    for name, value in {"Scale": 0.06, "Detail": 10, "Roughness": 0.8}.items():
        noise.inputs[name].default_value = value
    dry, lush = ramp.color_ramp.elements
    dry.position, dry.color = 0.4, (0.24, 0.18, 0.07, 1)
    lush.position, lush.color = 0.6, (0.07, 0.11, 0.025, 1)
    links.new(geometry.outputs["Position"], noise.inputs["Vector"])
    links.new(noise.outputs[0], ramp.inputs[0])
    links.new(ramp.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
    return material


def country(collection: Any, random: Random) -> None:
    """All that lies beyond the field."""
    grass, hills, tree = bpy.data.materials["Grass"], Model(), town.tree(random)
    place(collection, rectangle("Plain", grass, 4000, 4000), (0, 0, -0.02))
    for x in range(-1200, 900, 170):
        size = random.uniform(500, 700), 400, random.uniform(50, 150)
        hills.ball(grass, (x, random.uniform(600, 900), -10), size, detail=4)
    place(collection, hills.finish("Hills")).data.shade_smooth()
    for _ in range(160):
        scale = random.uniform(1.6, 3)
        at = random.uniform(-450, 300), random.uniform(215, 300), -scale  # with its planter buried
        place(collection, tree, at, random.uniform(0, 6)).scale = [scale] * 3
