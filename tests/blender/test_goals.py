"""A target's kind decides what a goal is."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import (
    add,
    box,
    census,
    curve,
    key,
    plane,
    read,
    simulate,
    skinned,
    square,
)

from crowd_addon.api import CrowdError
from crowd_addon.blender.ui.goals import fields_of

RING = [(-6, -4), (2, -4), (2, 4), (-6, 4)]


@pytest.fixture(autouse=True)
def people(scene):
    return square(frames=49)


def goal():
    return read().populations[0].goals[0]


@pytest.mark.parametrize("look", ["plain", "beveled", "filled", "hidden"])
def test_a_curve_is_its_line(people, look):
    way = people.goals[0].target = curve("Way", RING, cyclic=look == "filled")
    way.location.x, way.scale.y, way.hide_viewport = 1, -2, look == "hidden"
    if look == "beveled":
        way.data.bevel_depth = 0.5
        way.modifiers.new("Row", "ARRAY")
    if look == "filled":
        way.data.dimensions, way.data.fill_mode = "2D", "BOTH"
    expected = [(x + 1, -2 * y, 0) for x, y in RING + RING[: look == "filled"]]
    before = census()
    np.testing.assert_allclose(goal().path, expected, atol=1e-5)
    people.goals[0].reverse, people.goals[0].width = True, 3
    np.testing.assert_allclose(goal().path, expected[::-1], atol=1e-5)
    assert goal().width == 3 and census() == before


def test_a_bezier_circle_is_round(people):
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    people.goals[0].target = bpy.context.object
    assert len(goal().path) > 20
    np.testing.assert_allclose(np.linalg.norm(goal().path, axis=1), 3, atol=0.01)


def test_a_curve_in_pieces_is_refused(people):
    way = people.goals[0].target = curve("Way", RING)
    way.data.splines.new("POLY").points.add(1)
    before = census()
    with pytest.raises(CrowdError, match=r"'Way' has 2 splines.*Join"):
        read()
    assert census() == before


@pytest.mark.parametrize("after_another_goal", [False, True])
def test_agents_keep_going_round_a_closed_curve(scene, people, after_another_goal):
    scene.frame_end, people.goals[0].target.location.x = 24 * 100, -5
    ring = people.goals.add() if after_another_goal else people.goals[0]
    ring.target, ring.width = curve("Ring", RING, cyclic=True), 1
    x, y, _ = simulate().position[240:].T
    angle = np.unwrap(np.arctan2(y, x + 2))
    assert (angle[:, -1] - angle[:, 0]).min() > 2.2 * 2 * np.pi


def test_what_travels_is_a_moving_goal_and_what_spins_is_not(scene, people):
    key(people.goals[0].target, "location", {1: (8, 0, 0), 49: (8, 6, 0)})
    np.testing.assert_allclose(goal().track.positions[:, 1], 3 * goal().track.times, atol=1e-4)
    stand = people.goals[0].target = plane("Stand", (2, 2))
    key(stand, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2)})
    assert goal().area is not None


def test_a_rig_is_followed_where_its_bones_take_it_and_is_reached_at_its_edge(scene, people):
    bus = skinned("Bus", {"Root": ((6, 2, 2), (0, 0, 0))}, scene.crowd.obstacles)
    key(bus.pose.bones["Root"], "location", {1: (0, 0, 0), 49: (5, 0, 0)})
    people.goals[0].target = bus
    assert goal().track.positions[-1] == pytest.approx([5, 0, 0], abs=1e-3)
    assert goal().radius == pytest.approx(3.5, abs=1e-3)


def test_weights_and_start_frames(scene, people):
    scene.frame_start, scene.frame_end, people.goal_order = 101, 400, "WEIGHTED"
    people.goals[0].weight = 0
    other = people.goals.add()
    other.target, other.start_frame = add("Other", None, (-7, 7, 0)), 149
    position = simulate().position
    assert np.ptp(position[:48], axis=0).max() < 0.05 < np.ptp(position[:72, :, 1], axis=0).min()
    assert np.linalg.norm(position[-1] - (-7, 7, 0), axis=1).max() < 1.5


def test_an_exit_takes_one_click(scene, people):
    scene.frame_end = 200
    people.goals.clear()
    scene.cursor.location = (-2, 0, 0)
    bpy.data.objects["Floor"].select_set(True)
    bpy.ops.crowd.add_exit()
    assert not simulate().active[-1].any()
    box("Door", (1, 1, 2), (8, 8, 0)).select_set(True)
    bpy.ops.crowd.add_exit()
    assert [(each.target.name[:4], each.then) for each in people.goals] == [
        ("Exit", "LEAVE"),
        ("Door", "LEAVE"),
    ]
    assert read().populations[0].goal_order == "nearest"


def test_only_the_fields_that_apply_are_shown(people):
    always = {"target", "needs", "start_frame", "end_frame"}

    def fields():
        return set(fields_of(people, people.goals[0])) - always

    assert fields() == {"radius"}
    people.goals[0].target = plane("Zone", (1, 1))
    assert fields() == set()
    people.goals[0].target = curve("Way", RING)
    people.goals.add()
    assert fields() == {"width", "reverse", "wait"}
    people.goal_order = "WEIGHTED"
    assert fields() == {"width", "reverse", "weight"}


@pytest.mark.parametrize("is_goal", [False, True])
def test_a_smart_object_that_is_made_of_curves_is_no_path(scene, is_goal):
    people, statue = scene.crowd.populations[0], curve("Statue", [(0, 0), (1, 0)])
    statue.data.bevel_depth = 0.1
    statue.data.splines.new("POLY").points.add(1)
    key(statue, "location", {1: (0, 0, 0), 48: (4, 0, 0)})
    row = scene.crowd.objects.add()
    row.target, row.kind = statue, "SIGHT"
    if is_goal:
        people.goals[0].target = statue
    assert read().objects[0].track is not None
