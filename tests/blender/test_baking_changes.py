"""A bake writes only what has changed, and its outcome equals that of a bake from nothing."""

import random

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, add_people, census, poses, rigs, square
from blender.made_characters import add_prop, full_person
from blender.made_recordings import add_character

from crowd_addon.blender.access.animation import curves_in
from crowd_addon.blender.access.arrays import column
from crowd_addon.blender.characters import cast
from crowd_addon.blender.compat import node_tree_of
from crowd_addon.blender.session.store import store

FRAMES = 30


def town():
    """Built-in people, and far from them a population of the user's own character."""
    people = square(count=3, frames=FRAMES)
    people.built_in.wardrobe = "CASUAL"
    add_people(2, (-7, 8, 0), (8, 8, 0))
    rig, body = full_person()
    bpy.context.scene.crowd.populations[1].characters.add().rig = rig
    return rig, body


def keys_of(action):
    return [
        (x.data_path, x.array_index, x.mute, len(x.modifiers), points(x)) for x in curves_in(action)
    ]


def points(curve):
    keys = curve.keyframe_points
    return column(keys, "co", "f", 2).tolist(), column(keys, "interpolation", "i").tolist()


def color_of(material):
    return node_tree_of(material).nodes["Principled BSDF"].inputs["Base Color"].default_value


def described(obj):
    animation = obj.animation_data
    strips = (
        [(x, track.mute) for track in animation.nla_tracks for x in track.strips]
        if animation
        else []
    )
    return {
        "visibility": (obj.hide_render, obj.hide_get(), obj.pass_index),
        "properties": sorted(obj.keys()),
        "modifiers": [each.type for each in obj.modifiers],
        "mesh": obj.type == "MESH" and column(obj.data.vertices, "co", "f", 3).tolist(),
        "colors": [x.material and color_of(x.material)[:] for x in obj.material_slots],
        "path": animation and animation.action and keys_of(animation.action),
        "strips": [
            (
                x.action.name,
                is_mute,
                x.mute,
                x.frame_end,
                [*map(points, x.fcurves)],
                keys_of(x.action),
            )
            for x, is_mute in strips
        ],
    }


def outcome():
    evaluated = [{agent: x.tolist() for agent, x in poses(f).items()} for f in (1, 17, FRAMES)]
    objects = [obj for rig in rigs().values() for obj in (rig, *rig.children_recursive)]
    warnings = [each.message for each in bpy.context.scene.crowd.last_bake.warnings]
    return evaluated, {obj.name: described(obj) for obj in objects}, census(), warnings


def assert_as_from_nothing():
    found = outcome()
    store.clear()
    bpy.ops.crowd.bake()
    assert found == outcome()


def crowd():
    return bpy.context.scene.crowd


def agent(number=0):
    return list(rigs().values())[number]


def pose_curve():
    return curves_in(agent().animation_data.nla_tracks["Pose"].strips[0].action)[0]


def first_strip():
    return agent().animation_data.nla_tracks[0].strips[0]


def source_mesh():
    return bpy.data.objects["Hero"].children[0]


def shift(owner, name, by):
    setattr(owner, name, getattr(owner, name) + by)


def move_key(curve):
    curve.keyframe_points[0].co.y += 0.05


SETTINGS = {
    "nothing": lambda: None,
    "a goal": lambda: shift(crowd().populations[0].goals[0].target.location, "y", 1),
    "a count": lambda: shift(crowd().populations[1], "count", 1),
    "a name": lambda: shift(crowd().populations[0], "name", "s"),
    "the heights": lambda: shift(crowd().populations[1].variety, "height_spread", 0.02),
    "the last frame": lambda: shift(bpy.context.scene, "frame_end", 1),
    "the floor": lambda: shift(bpy.data.objects["Floor"].location, "z", 0.05),
    "the pose pass": lambda: setattr(
        crowd(), "pose_pass", "OFF" if crowd().pose_pass == "ALL" else "ALL"
    ),
}
SOURCES = {
    "its mesh": lambda: shift(source_mesh().data.vertices[0].co, "x", 0.01),
    "its modifiers": lambda: source_mesh().modifiers.new("Smooth", "SMOOTH"),
    "its walk": lambda: move_key(curves_in(bpy.data.actions["Walk"])[14]),
    "its parts": lambda: add_prop("Hat", bpy.data.objects["Hero"], "head"),
}
BAKE = {
    "a key of a path": lambda: move_key(curves_in(agent().animation_data.action)[0]),
    "a key of a pose": lambda: move_key(pose_curve()),
    "a key of a clip": lambda: move_key(curves_in(first_strip().action)[0]),
    "a key of a strip": lambda: move_key(first_strip().fcurves[0]),
    "an interpolation": lambda: setattr(
        pose_curve().keyframe_points[0], "interpolation", "CONSTANT"
    ),
    "a curve's modifier": lambda: pose_curve().modifiers.new("NOISE"),
    "a muted track": lambda: setattr(agent().animation_data.nla_tracks[0], "mute", True),
    "a bone": lambda: setattr(agent(-1).pose.bones["head"], "scale", (2, 2, 2)),
    "a bone's constraint": lambda: (
        agent(-1)
        .pose.bones["head"]
        .constraints.new("LIMIT_ROTATION")
        .__setattr__("use_limit_x", True)
    ),
    "a tilt": lambda: shift(agent().rotation_euler, "x", 0.3),
    "a vertex": lambda: shift(agent().children[0].data.vertices[0].co, "x", 0.1),
    "a color": lambda: color_of(agent().children[0].material_slots[0].material).__setitem__(0, 0.9),
    "a modifier": lambda: agent().children[0].modifiers.new("Smooth", "SMOOTH"),
    "an index": lambda: shift(agent().children[0], "pass_index", 1),
    "a property": lambda: agent().__setitem__("note", 1),
    "a render switch": lambda: setattr(agent(), "hide_render", True),
    "an eye": lambda: agent().hide_set(True),
    "a deleted agent": lambda: bpy.data.batch_remove([agent(), *agent().children]),
}
# What can follow a change before Blender has evaluated it, and so hide it.
DISTRACTIONS = {
    "nothing": lambda: None,
    "a frame": lambda: bpy.context.scene.frame_set(9),
    "a new object": lambda: add("Lamp", None),
}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_a_bake_equals_one_from_nothing(seed):
    draw, _ = random.Random(seed), town()
    bpy.ops.crowd.bake()
    for _ in range(3):
        for name in draw.sample(sorted(SETTINGS | SOURCES), draw.randint(1, 2)):
            (SETTINGS | SOURCES)[name]()
        bpy.ops.crowd.bake()
        assert_as_from_nothing()


def test_whatever_is_changed_in_the_bake_the_next_one_puts_it_right():
    town()
    bpy.ops.crowd.bake()
    expected, distractions = outcome(), list(DISTRACTIONS.values())
    for number, (name, change) in enumerate(BAKE.items()):
        assert store.untouched, name
        change()
        distractions[number % 3]()
        bpy.ops.crowd.bake()
        bpy.data.batch_remove([x for x in bpy.data.objects if x.name == "Lamp"])
        assert outcome() == expected, name


def test_a_bake_follows_each_change_of_a_character_that_is_out_of_sight():
    rig, _ = town()
    bpy.ops.crowd.bake()
    for change in SOURCES.values():
        rig.hide_viewport = True
        before = outcome()
        change()
        bpy.ops.crowd.bake()
        assert outcome() != before
        assert_as_from_nothing()


def uids(blocks):
    return {block.name: block.session_uid for block in blocks}


@pytest.mark.parametrize("muted", [False, True])
def test_a_bake_follows_a_part_that_has_keys_on_another_axis(muted):
    rig, _ = town()
    hat = add_prop("Hat", rig, "head")
    hat.keyframe_insert("location", index=-1 if muted else 2, frame=1)
    for curve in curves_in(hat.animation_data.action):
        curve.mute = muted
    bpy.ops.crowd.bake()
    before = rigs()[1_000_000].session_uid
    hat.location.x += 0.3
    bpy.ops.crowd.bake()
    assert rigs()[1_000_000].session_uid != before
    assert_as_from_nothing()


def test_instances_follow_a_painted_displacement(scene):
    _, body = town()
    image, texture = bpy.data.images.new("Bumps", 2, 2), bpy.data.textures.new("Bumps", "IMAGE")
    texture.image, body.modifiers.new("Bumps", "DISPLACE").texture = image, texture
    crowd().bake_mode = "INSTANCES"
    bpy.ops.crowd.bake()
    before = set(uids(bpy.data.meshes).values())
    image.pixels[:] = [1.0] * 16
    bpy.ops.crowd.bake()
    assert set(uids(bpy.data.meshes).values()) != before


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_with_nothing_changed_nothing_is_written(scene, mode):
    town()
    crowd().bake_mode = mode
    bpy.ops.crowd.bake()
    before = uids([*bpy.data.objects, *bpy.data.actions, *bpy.data.meshes])
    scene.frame_set(12)
    bpy.data.objects.remove(add("Lamp", None))
    for _ in range(2):
        assert bpy.ops.crowd.bake() == {"FINISHED"}
        assert uids([*bpy.data.objects, *bpy.data.actions, *bpy.data.meshes]) == before


def test_only_agents_whose_motion_has_changed_get_new_keys():
    town()
    bpy.ops.crowd.bake()
    before = uids(bpy.data.actions)
    crowd().populations[0].speed = 1.0
    bpy.ops.crowd.bake()
    kept = {name for name, uid in uids(bpy.data.actions).items() if before.get(name) == uid}
    assert {"Agent 1000001 Path", "Agent 1000001 Pose"} <= kept
    slowed = {f"Agent {agent} Path" for agent in range(3)}
    assert slowed <= set(before) and not slowed & kept


def test_a_change_of_looks_does_not_touch_motion(scene):
    _, body = town()
    bpy.ops.crowd.bake()
    actions, look = uids(bpy.data.actions), outcome()[1]
    row = crowd().populations[1].variety.materials.add()
    row.material = body.material_slots[0].material
    bpy.ops.crowd.bake()
    assert outcome()[1] != look
    assert uids(bpy.data.actions) == actions


def test_an_action_that_the_user_has_taken_is_not_the_next_bakes_too():
    town()
    bpy.ops.crowd.bake()
    taken = add("Camera Rig", None).animation_data_create().action = agent().animation_data.action
    bpy.ops.crowd.bake()
    assert agent().animation_data.action != taken


def test_a_character_is_measured_again_only_when_it_changes(scene, monkeypatch):
    rig, _ = full_person()
    square(count=1, frames=4)
    add_character(scene, rig)
    bpy.ops.crowd.bake()
    measured, measure = [], cast._performer
    monkeypatch.setattr(cast, "_performer", lambda *x: measured.append(1) or measure(*x))
    for step in range(2):
        crowd().seed += 1
        bpy.ops.crowd.bake()
        assert len(measured) == step
        rig.scale = np.multiply(rig.scale, 1.1)
