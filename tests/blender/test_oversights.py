"""Ordinary modeling habits are understood or warned of, never silently misread."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import (
    add,
    box,
    boxes,
    census,
    collection,
    curve,
    key,
    plane,
    read,
    simulate,
    square,
    warnings,
)

from crowd_addon.blender.access.animation import may_change
from crowd_addon.blender.extract.fingerprint import scene_fingerprint


@pytest.fixture(autouse=True)
def people(scene):
    return square(count=10)


def assert_warned(text):
    (message,) = warnings()
    assert text in message


@pytest.mark.parametrize(("base", "level"), [(0, 0), (-1.5, 0), (0.1, 0), (1.3, 2.8), (2.8, 2.8)])
@pytest.mark.parametrize("flip", [1, -1])
def test_a_box_means_the_floor_under_its_middle(scene, people, base, level, flip):
    scene.frame_end = 480
    plane("Upstairs", (20, 20), (0, 0, 2.8), scene.crowd.ground)
    people.spawn_area = box("From", (4, 4, 3), (-7, 0, base))
    people.goals[0].target = box("To", (4, 4, 3), (7, 0, base))
    people.spawn_area.scale.x = flip
    recording = simulate()
    np.testing.assert_allclose(recording.position[..., 2], level, atol=1e-3)
    assert len(recording.report.events) == 10


def test_each_box_of_one_mesh_means_its_own_floor(people):
    people.spawn_area = boxes("From", [((3, 3, 2), (0, 0, z)) for z in (0, 3)])
    assert np.unique(read().populations[0].area.triangles[..., 2]) == pytest.approx([1, 4])


def test_a_thick_bridge_means_its_deck(scene, people):
    people.spawn_area = box("Bridge", (6, 6, 1.5), (0, 0, 2.5), scene.crowd.ground)
    people.goals.clear()
    np.testing.assert_allclose(simulate().position[..., 2], 4, atol=1e-3)


@pytest.mark.parametrize("look", ["wire", "unrendered", "in a collection", "solid"])
def test_a_cutter_leaves_its_doorway_open(scene, look):
    wall = box("Wall", (0.3, 20, 3), into=scene.crowd.obstacles)
    cutters = collection("Cutters", scene.crowd.obstacles)
    cutter = box("Cutter", (1, 2, 2.4), (0, 0, -0.1), cutters)
    cutter.hide_render = look in ("unrendered", "in a collection")
    cutter.display_type = "WIRE" if look == "wire" else "TEXTURED"
    modifier = wall.modifiers.new("Door", "BOOLEAN")
    modifier.object = cutter
    if look == "in a collection":
        modifier.operand_type, modifier.collection = "COLLECTION", cutters
    assert bool(simulate().report.warnings) == (look == "solid")


def test_scattered_hair_stands_still_unless_what_it_scatters_moves(scene):
    patch = plane("Wood", (5, 5), into=scene.crowd.obstacles)
    settings = patch.modifiers.new("Trees", "PARTICLE_SYSTEM").particle_system.settings
    assert may_change(patch)
    settings.type, settings.count, settings.render_type = "HAIR", 20, "OBJECT"
    tree = settings.instance_object = box("Tree", (1, 1, 1))
    assert not may_change(patch)
    assert len(read().obstacles[0].triangles) == 2 + 20 * 12
    before = scene_fingerprint(scene)
    settings.count = 30
    assert scene_fingerprint(scene) != before
    key(tree, "scale", {1: (1, 1, 1), 40: (3, 3, 3)})
    assert may_change(patch)


def test_a_modifier_for_renders_only(scene):
    post = box("Post", (1, 1, 2), into=scene.crowd.obstacles)
    post.modifiers.new("Smooth", "SUBSURF").show_viewport = False
    assert not warnings()
    post.modifiers.new("Fence", "ARRAY").show_viewport = False
    assert_warned("'Fence' of 'Post' is on in renders only")


def test_an_instance_of_what_viewports_skip(scene):
    holder = add("House", None, into=scene.crowd.obstacles)
    holder.instance_type, holder.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
    wall = box("Wall", (1, 1, 2), into=holder.instance_collection)
    assert not warnings()
    wall.hide_viewport = True
    assert_warned("'Wall' is disabled in viewports")


def test_an_obstacle_without_faces_unless_it_guides_one(scene):
    line = curve("Line", [(0, -8), (0, 8)])
    scene.crowd.obstacles.objects.link(line)
    assert_warned("'Line' has no faces")
    box("Car", (1, 1, 1), into=scene.crowd.obstacles).constraints.new("FOLLOW_PATH").target = line
    assert not warnings()


def test_a_path_that_moves(people):
    way = people.goals[0].target = curve("Way", [(-5, 0), (5, 0)])
    key(way.data, "eval_time", {1: 0, 40: 100})
    assert not warnings()
    key(way, "location", {1: (0, 0, 0), 40: (0, 3, 0)})
    before = census()
    assert_warned("Path 'Way' is animated")
    assert census() == before


def test_hair_curves_as_a_goal(people):
    people.goals[0].target = add("Strand", bpy.data.hair_curves.new("Strand"))
    assert_warned("go to its origin")


def test_goals_after_an_exit(people):
    people.goals[0].then = "LEAVE"
    people.goals.add().target = add("Shop", None)
    assert_warned("leave at 'Exit'")
    people.goal_order = "NEAREST"
    assert not warnings()


def test_starts_after_the_shot(people):
    people.goals[0].start_frame = people.start_frame = 900
    assert_warned("Goal 'Exit' of population 'People' starts at frame 900")
    people.goals[0].start_frame, people.emission = 48, "RATE"
    assert_warned("The emitter of population 'People' starts at frame 900")
