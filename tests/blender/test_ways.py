"""Doors, escalators, lifts, lights and traffic, as Blender evaluates their bake."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import (
    add,
    add_people,
    box,
    boxes,
    census,
    collection,
    curve,
    plane,
    read,
    reload,
    rigs,
    simulate,
    square,
)
from mathutils import Matrix

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.extract.fingerprint import scene_fingerprint
from crowd_addon.core.scenario.tables import covers_of


def listed(target, kind, **settings):
    row = bpy.context.scene.crowd.objects.add()
    row.target, row.kind = target, kind
    for name, value in settings.items():
        setattr(row, name, value)
    return row


def corners(obj, frame):
    bpy.context.scene.frame_set(frame)
    matrix = np.array(obj.matrix_world)
    return np.array([x.co for x in obj.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]


def entrance(scene, opening, count=3):
    """A wall across the square, with two leaves under a turned and scaled parent."""
    square(count=count, frames=400)
    scene.crowd.pose_pass, scene.crowd.obstacles = "OFF", collection("Walls")
    for y in (-5.5, 5.5):
        box("Wall", (0.2, 9, 3), (0, y, 0), scene.crowd.obstacles)
    frame = add("Frame", None, (3, 2, 1))
    frame.rotation_euler.z, frame.scale = 0.7, (2, 2, 2)
    bpy.context.view_layer.update()
    leaves = [box("Leaf", (0.04, 1, 2.2), (0, y, 0), scene.crowd.obstacles) for y in (-0.5, 0.5)]
    for leaf in leaves:
        leaf.parent, leaf.matrix_parent_inverse = frame, frame.matrix_world.inverted()
        listed(leaf, "DOOR", opening=opening)
    return leaves


@pytest.mark.parametrize("opening", ["SLIDE", "SWING"])
def test_doors_open_for_those_who_come_and_close_again(scene, opening):
    leaves = entrance(scene, opening)
    shut = [corners(leaf, 1) for leaf in leaves]
    recording = workflow.bake(scene)
    assert (recording.position[-1, :, 0] > 5).all()
    for frame in np.flatnonzero((np.abs(recording.position[..., 0]) < 0.3).any(axis=1))[::4]:
        for leaf in leaves:
            assert np.abs(corners(leaf, int(frame) + 1)[:, 1]).min() > 0.9
    for frame in (1, 400):
        np.testing.assert_allclose([corners(leaf, frame) for leaf in leaves], shut, atol=1e-3)


def test_a_leaf_keeps_its_shape_under_a_parent_that_is_scaled_unevenly(scene):
    leaf, _ = entrance(scene, "SWING", count=1)
    leaf.parent.scale, leaf.parent.rotation_euler.z, leaf.parent.location = (3, 1, 2), 0, (0, 0, 0)
    for each in leaf.parent.children:
        each.matrix_parent_inverse = Matrix.Translation((0.01, 0, 0))
    scene.frame_end = 200
    shut, before = corners(leaf, 1), scene_fingerprint(scene)
    for _ in range(2):  # the second time, the door stands open
        scene.crowd.seed = 1 - scene.crowd.seed
        passing = int(np.abs(workflow.bake(scene).position[:, 0, 0]).argmin())
        np.testing.assert_allclose(corners(leaf, 1), shut, atol=1e-3)
        for frame in range(1, passing, 3):
            sizes = [np.linalg.norm(x[:, None] - x, axis=2) for x in (shut, corners(leaf, frame))]
            np.testing.assert_allclose(*sizes, atol=3e-3)
        assert np.abs(corners(leaf, passing) - shut).max() > 0.8
    assert scene_fingerprint(scene) == before
    bpy.ops.crowd.clear()
    np.testing.assert_array_equal(corners(leaf, passing), shut)


def test_clear_leaves_doors_exactly_as_they_were(scene, tmp_path):
    leaves = entrance(scene, "SWING")
    leaves[0].delta_location.z = 0.01
    leaves[1].keyframe_insert("color", frame=1)
    shut, before, blocks = corners(leaves[0], 1), scene_fingerprint(scene), census()
    passing = int(np.abs(workflow.bake(scene).position[:, 0, 0]).argmin())
    assert np.abs(corners(leaves[0], passing) - shut).max() > 0.5
    assert scene_fingerprint(scene) == before
    scene.crowd.seed += 1
    workflow.bake(scene)  # while the door stands open
    scene = reload(tmp_path / "doors.blend")
    first, second = scene.objects["Leaf"], scene.objects["Leaf.001"]
    assert len(first.animation_data.nla_tracks) == 1
    np.testing.assert_allclose(corners(first, 1), shut, atol=1e-3)
    scene.frame_set(passing)
    bpy.ops.crowd.clear()
    np.testing.assert_array_equal(corners(first, passing), shut)
    assert first.animation_data is None
    assert (len(second.animation_data.nla_tracks), bool(second.animation_data.action)) == (0, True)
    assert census()["actions"] == blocks["actions"]


def test_a_door_stays_shut_for_an_agent_who_is_hidden(scene):
    (leaf, _), frames = entrance(scene, "SLIDE", count=1), range(1, 400, 10)
    workflow.bake(scene)
    assert np.ptp([corners(leaf, frame) for frame in frames], axis=0).max() > 0.5
    bpy.ops.crowd.add_edit(kind="HIDE", agent_id=0)
    bpy.ops.crowd.update_edits()
    assert np.ptp([corners(leaf, frame) for frame in frames], axis=0).max() < 1e-6


def two_floors(scene, frames, start):
    scene.frame_end, scene.crowd.ground, scene.crowd.bake_mode = frames, collection("Set"), "RIGS"
    plane("Lower", (20, 10), (0, 0, 0), scene.crowd.ground)
    box("Upper", (8, 10, 0.2), (9, 0, 2.8), scene.crowd.ground)
    return add_people(1, start, (9, 0, 3))


def feet(frames):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rig = rigs()[0]
        found.append([rig.matrix_world @ rig.pose.bones[f"toe.{side}"].head for side in "LR"])
    return np.array(found)


@pytest.mark.parametrize("walking", [0, 1])
def test_feet_stay_planted_on_the_steps_of_an_escalator(scene, walking):
    two_floors(scene, 420, (-3, 0, 0)).spawn_area.scale = 0.2, 0.2, 0.2
    steps = [((5 - n / 3, 1, 0.2), (2.5 + n / 6, 0, 0.2 * n)) for n in range(15)]
    listed(boxes("Escalator", steps, scene.crowd.ground), "ESCALATOR", walking=walking)
    heights = workflow.bake(scene).position[:, 0, 2]
    assert heights[-1] == pytest.approx(3, abs=0.02)
    frames = (np.flatnonzero((heights > 0.7) & (heights < 2.3)) + 1).tolist()
    toes = feet(frames)
    carried = 0.5 * np.array([5, 0, 3]) / np.hypot(5, 3)
    slip = np.linalg.norm((np.diff(toes, axis=0) * 24 - carried)[..., :2], axis=2)
    assert np.median(slip.min(axis=1)) < 0.03
    assert (slip.max() > 0.5) == bool(walking)
    for frame, pair in list(zip(frames, toes, strict=True))[::8]:
        scene.frame_set(frame)
        treads = [x.location for x in scene.objects if " Step " in x.name and not x.hide_render]
        over = [toe[2] - min(treads, key=lambda x, toe=toe: abs(x.x - toe[0])).z for toe in pair]
        assert -0.01 < min(over) < 0.08  # the steps stand 4 mm proud


@pytest.mark.parametrize(("landing", "reverse"), [(0.7, False), (2.2, True)])
def test_an_escalators_own_landings_join_it_to_the_floors(scene, landing, reverse):
    people = two_floors(scene, 600, (-4, 3, 0))
    scene.objects["Upper"].location.x += landing
    people.goals[0].target.location.x += landing
    if reverse:
        people.spawn_area.location, people.goals[0].target.location = (11, 3, 3), (-4, 3, 0)
    steps = [((1 / 3, 1, 0.2), (n / 3 + 1 / 6, 0, 0.2 * n)) for n in range(15)]
    steps += [((landing, 1, 0.05), (-landing / 2, 0, -0.05))]
    steps += [((landing, 1, 0.2), (5 + landing / 2, 0, 2.8))]
    listed(boxes("Escalator", steps), "ESCALATOR", reverse=reverse)
    x, y, z = simulate().position[:, 0].T
    assert z[-1] == pytest.approx(0 if reverse else 3, abs=0.02)
    is_abreast = (x > 0.1 - landing) & (x < 4.9 + landing)
    assert not (is_abreast & (np.abs(np.abs(y) - 0.55) < 0.15)).any()  # where its rails are


def test_a_leaf_that_is_a_turned_copy_swings_the_same_way(scene):
    leaves = entrance(scene, "SWING")
    for leaf, row in zip(leaves, scene.crowd.objects, strict=True):
        row.front = "POS_X"
        leaf.rotation_euler.z = np.pi * (leaf is leaves[1])
    passing = int(np.abs(workflow.bake(scene).position[:, 0, 0]).argmin())
    assert [corners(x, passing)[:, 0].mean() for x in leaves] == pytest.approx([0.5] * 2, abs=0.05)


def test_a_retimed_rider_is_named(scene):
    two_floors(scene, 400, (7.5, 0, 0))
    scene.crowd.pose_pass = "OFF"
    listed(box("Lift", (1.6, 1.6, 0.02), (4.2, 0, -0.02)), "LIFT", front="POS_X")
    assert not workflow.bake(scene).report.warnings
    bpy.ops.crowd.add_edit(kind="MOVE", agent_id=0)
    scene.crowd.edits[0].offset = 0, 1, 0
    assert any("stays on its path" in x.message for x in workflow.bake(scene).report.warnings)


def test_a_lane_that_hovers_is_laid_on_the_road(scene):
    square()
    scene.crowd.lanes.add().target = lane = curve("Lane", [(-9, 8), (9, 8)])
    lane.location.z = 1.2
    assert read().lanes[0].path[:, 2] == pytest.approx(0, abs=1e-5)


def test_a_lift_carries_its_rider_in_a_copy_of_the_cabin(scene):
    two_floors(scene, 480, (7.5, 0, 0)).spawn_area.scale = 0.2, 0.2, 0.2
    listed(box("Lift", (1.6, 1.6, 0.02), (4.2, 0, -0.02)), "LIFT", front="POS_X")
    heights = workflow.bake(scene).position[:, 0, 2]
    assert heights[-1] == pytest.approx(3, abs=0.02)
    for frame in (np.flatnonzero((heights > 0.2) & (heights < 2.8))[::10] + 1).tolist():
        over = feet([frame])[0, :, 2] - corners(scene.objects["Lift Cabin 1"], frame)[:, 2].max()
        assert (over > 0).all() and (over < 0.07).all()


def street(scene):
    scene.frame_end, scene.crowd.ground = 600, collection("Set")
    plane("Town", (100, 30), into=scene.crowd.ground)
    listed(plane("Zebra", (4, 7), (0, 0, 0.002)), "CROSSING", drive_time=5)
    scene.objects["Zebra"].select_set(True)
    bpy.ops.crowd.add_lane()


def test_a_light_is_a_keyed_property_that_drives_a_lamp_through_later_bakes(scene):
    street(scene)
    workflow.bake(scene)
    lamp = add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    driver = lamp.data.driver_add("energy").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = scene.objects["Zebra Lights"], '["red"]'

    def lit(frame):
        scene.frame_set(frame)
        return lamp.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.energy

    assert (lit(24 * 7), lit(24 * 9)) == (0, 1)
    scene.crowd.objects[0].drive_time = 8
    workflow.bake(scene)
    assert (lit(24 * 9), lit(24 * 12)) == (0, 1)


def test_baked_cars_are_where_they_were_simulated_and_clear_removes_them(scene):
    street(scene)
    blocks, recording = census(), workflow.bake(scene)
    assert len(scene.crowd.lanes) == 2
    scene.frame_set(500)
    shown = {x.name: x for x in scene.objects if "crowd_vehicle" in x and not x.hide_render}
    rides = [ride for ride in recording.rides if ride.shown[499]]
    assert len(rides) >= 4 and shown.keys() == {ride.name for ride in rides}
    for ride in rides:
        assert shown[ride.name].matrix_world.translation[:] == pytest.approx(
            ride.position[499], abs=0.01
        )
    assert len({x.data for x in shown.values()}) >= 3
    bpy.ops.crowd.clear()
    assert census() == blocks


def test_a_lane_needs_a_curve(scene):
    square()
    scene.crowd.lanes.add().target = lane = curve("Lane", [(0, 0), (2, 0)])
    with pytest.raises(api.CrowdError, match="Lane 'Lane' is too short"):
        workflow.bake(scene)
    bpy.data.objects.remove(lane)
    with pytest.raises(api.CrowdError, match="Lane 1"):
        workflow.bake(scene)


@pytest.mark.parametrize("height", [0.9, 1.15])
def test_hands_rest_on_a_rail_of_any_height(scene, height):
    square(count=1, frames=240)
    rail = box("Rail", (6, 0.06, height), (-2, 2, 0))
    rail.rotation_euler.z = np.pi / 2  # its mesh is turned, so its own axes say little
    rail.data.transform(rail.matrix_basis.inverted().to_3x3().to_4x4())
    listed(rail, "RAIL", front="NEG_X", appeal=1)
    (act,) = [each for each in workflow.bake(scene).acts if each.kind == "lean"]
    scene.frame_set(round((act.start + 2) * 24))
    for side in "LR":
        _, y, z = rigs()[0].matrix_world @ rigs()[0].pose.bones[f"hand.{side}"].head
        assert (y, z) == pytest.approx((1.93, height + 0.035), abs=0.04)


def test_a_table_is_laid_and_one_who_eats_there_lifts_a_hand_from_it(scene):
    square(count=1, frames=400)
    listed(box("Table", (0.8, 0.8, 0.74), (0, 2, 0)), "TABLE", appeal=1, clip="eat")
    listed(box("Chair", (0.45, 0.45, 0.45), (0, 2.85, 0)), "SEAT")
    (act,) = [each for each in workflow.bake(scene).acts if each.clip == "eat"]
    assert scene.objects["Chair Cover 1"].location[:] == pytest.approx((0, 2.2, 0.74), abs=0.03)
    heights = []
    for frame in range(round(act.start * 24) + 24, 400, 6):
        scene.frame_set(frame)
        heights.append((rigs()[0].matrix_world @ rigs()[0].pose.bones["hand.R"].head).z)
    assert 0.74 < min(heights) < 0.88 and max(heights) > 0.95
    scene.crowd.objects[0].laid = False
    workflow.bake(scene)
    assert "Chair Cover 1" not in scene.objects


def test_a_chair_that_is_tucked_in_slides_out_for_one_who_sits_on_it(scene):
    square(count=1, frames=280)
    scene.crowd.pose_pass = "OFF"
    listed(box("Table", (0.8, 0.8, 0.74), (0, 2, 0)), "TABLE", appeal=1)
    listed(chair := add("Chair", None, (0, 2.4, 0)), "SEAT")
    (seat := box("Seat", (0.45, 0.45, 0.45))).parent = chair
    tucked = corners(seat, 1)
    recording = workflow.bake(scene)
    (act,) = [each for each in recording.acts if each.kind == "sit"]
    x, y, _ = recording.position[:, 0].T
    assert np.maximum(np.abs(x), np.abs(y - 2)).min() > 0.4 + 0.1
    out = corners(seat, round(act.start * 24))
    assert out[:, 1].min() == pytest.approx(2.7, abs=0.02) and out[:, 1].min() < act.point[1] < 3
    np.testing.assert_allclose(corners(seat, 1), tucked, atol=1e-3)
    scene.frame_start = scene.frame_current = 270  # on which it is out
    scene.frame_end = 290
    assert np.array_equal(workflow.bake(scene).position[:11], recording.position[269:])
    bpy.ops.crowd.clear()
    np.testing.assert_array_equal(corners(seat, 280), tucked)
    assert chair.animation_data is None


def test_the_panel_draws_a_crossing_on_a_road_and_adds_a_table_with_chairs(scene):
    square()
    scene.cursor.location = 2, 5, 0
    bpy.ops.object.select_all(action="DESELECT")
    bpy.ops.crowd.add_smart_object(kind="TABLE")
    plane("Road", (30, 6), (0, -4, 0.001), scene.crowd.ground).select_set(True)
    bpy.ops.crowd.add_smart_object(kind="CROSSING")
    scenario = read()
    (crossing,) = scenario.crossings
    assert (*crossing.position[:2], crossing.length) == pytest.approx((2, -4, 6), abs=0.01)
    assert len(covers_of(scenario.objects)) == 2
