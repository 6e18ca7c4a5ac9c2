"""Shift Shot renumbers a shot, and changes nothing else about it."""

import re

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add_people, box, key, poses, square
from blender.instanced_scenes import instanced_skins

from crowd_addon.blender import workflow
from crowd_addon.blender.authoring.freezing import freeze
from crowd_addon.blender.authoring.shifting import is_frame
from crowd_addon.blender.session import staleness
from crowd_addon.blender.session.store import store

NO_FRAMES_OF_THE_TIMELINE = {
    "handles",
    "stagger",
    "stop",
    "delay",
    "offset",
    "pre_roll",
    "fps",
    "active_finding",
}


def joints(frames):
    return np.array([list(poses(frame).values()) for frame in frames])


def is_stale(scene):
    staleness.forget()
    return staleness.is_stale(scene)


def directed(scene):
    people = square(count=3, frames=72)
    people.goals[0].start_frame = 10
    key(people, "speed", {20: 1.0, 40: 1.8})
    cart = box("Cart", (1, 1, 1), into=scene.crowd.obstacles)
    key(cart, "location", {1: (-4, 4, 0), 72: (-4, -3, 0)})
    scene.timeline_markers.new("Cue", frame=50)
    rule = people.rules.add()
    rule.when, rule.marker, rule.then, rule.speed = "MARKER", "Cue", "SPEED", 0.5
    return cart


def test_every_setting_that_is_a_frame_has_the_word_in_its_name():
    """Shift Shot finds them by that. A number of frames is named otherwise, and listed here."""
    groups = [x for x in bpy.types.PropertyGroup.__subclasses__() if x.__name__.startswith("Crowd")]
    numbers = [x for own in groups for x in own.bl_rna.properties if x.type in ("INT", "FLOAT")]
    assert sum(map(is_frame, numbers)) > 15
    doubtful = {
        x.identifier
        for x in numbers
        if re.search("frame", f"{x.identifier} {x.name} {x.description}", re.I) and not is_frame(x)
    }
    assert doubtful == NO_FRAMES_OF_THE_TIMELINE


def test_the_bake_moves_and_a_new_one_is_the_same(scene):
    directed(scene)
    bpy.ops.crowd.bake()
    bpy.ops.crowd.add_edit(kind="MOVE", agent_id=0)
    freeze(scene, [1])
    scene.frame_end = 90
    bpy.ops.crowd.bake()
    frames = np.array([1, 15, 45, 72, 80, 93])
    before = joints(frames)
    assert bpy.ops.crowd.shift_shot(frames=1000) == {"FINISHED"}
    assert (scene.frame_start, scene.frame_end) == (1001, 1090)
    assert scene.crowd.populations[0].goals[0].end_frame == 0
    assert not is_stale(scene)
    assert np.abs(joints(frames + 1000) - before).max() < 1e-4
    store.clear()
    bpy.ops.crowd.bake()
    assert np.abs(joints(frames + 1000) - before).max() < 1e-3
    bpy.ops.crowd.shift_shot(frames=-1000)
    assert np.abs(joints(frames) - before).max() < 1e-3


def test_instances_and_arrows_move(scene):
    for team, people in enumerate([square(2, 120), add_people(2, (7, 0, 0), (-8, 0, 0))], 1):
        people.combat.enabled, people.combat.team = True, f"Team {team}"
        people.combat.weapon = "BOW"
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = "INSTANCES", "FULL"
    workflow.bake(scene)

    def arrows(frame):
        scene.frame_set(frame)
        drawn = bpy.context.evaluated_depsgraph_get().object_instances
        own = (x for x in drawn if x.is_instance and x.parent.name == "Crowd Arrows")
        return np.array([each.matrix_world.translation[:] for each in own])

    before, flying = instanced_skins([1, 60, 120]), arrows(110)
    bpy.ops.crowd.shift_shot(frames=1000)
    assert np.abs(instanced_skins([1001, 1060, 1120]) - before).max() < 1e-5
    assert len(flying)
    assert np.abs(arrows(1110) - flying).max() < 1e-2


def test_the_users_strips_stay_in_step(scene):
    cart = directed(scene)
    twin = box("Twin", (1, 1, 1))
    track, action = twin.animation_data_create().nla_tracks.new(), cart.animation_data.action
    for start in (1, 80):
        track.strips.new("Roll", start, action).action_slot = action.slots[0]

    def found(first):
        return [scene.frame_set(first + x) or (*cart.location, *twin.location) for x in (30, 100)]

    before = found(0)
    bpy.ops.crowd.shift_shot(frames=40)
    assert np.allclose(found(40), before, atol=1e-4)


def test_the_users_animation_stays_on_request(scene):
    cart = directed(scene)
    bpy.ops.crowd.bake()
    bpy.ops.crowd.shift_shot(frames=100, animation=False)
    assert tuple(cart.animation_data.action.frame_range) == (1, 72)
    assert scene.timeline_markers["Cue"].frame == 50
    assert tuple(scene.animation_data.action.frame_range) == (120, 140)
    assert is_stale(scene)


def test_a_stale_bake_stays_stale(scene):
    people = square(count=1, frames=12)
    bpy.ops.crowd.bake()
    people.speed = 2
    bpy.ops.crowd.shift_shot(frames=10)
    assert is_stale(scene)


def test_a_range_that_blender_cannot_render_is_refused(scene):
    square().goals[0].start_frame = 30
    with pytest.raises(RuntimeError, match="Shift it by less"):
        bpy.ops.crowd.shift_shot(frames=-5)
    assert scene.crowd.populations[0].goals[0].start_frame == 30


def test_the_preview_range_moves_both_ways(scene):
    scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end = True, 10, 20
    for frames, ends in ((1000, (1010, 1020)), (-900, (110, 120))):
        bpy.ops.crowd.shift_shot(frames=frames)
        assert (scene.frame_preview_start, scene.frame_preview_end) == ends
