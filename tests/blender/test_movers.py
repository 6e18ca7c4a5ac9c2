"""Whatever moves in Obstacles is found, and becomes boxes that fit it."""

from math import pi

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import (
    add,
    box,
    boxes,
    census,
    curve,
    key,
    read,
    simulate,
    skinned,
    square,
    warnings,
)

from crowd_addon.blender.access.scratch_scene import ScratchScene
from crowd_addon.blender.extract.fingerprint import scene_fingerprint

DRIVE = {1: (0, 0, 0), 49: (0, 6, 0)}
HERO = {
    "Root": ((0.4, 0.25, 0.7), (0, 0, 0.8)),
    "Head": ((0.2, 0.2, 0.3), (0, 0, 1.5)),
    "Arms": ((1.8, 0.1, 0.1), (0, 0, 1.37)),
    "Left": ((0.15, 0.15, 0.8), (0.1, 0, 0)),
    "Right": ((0.15, 0.15, 0.8), (-0.1, 0, 0)),
}


@pytest.fixture(autouse=True)
def people(scene):
    return square(frames=49)


@pytest.fixture
def car(scene):
    return box("Car", (4, 2, 1.5), into=scene.crowd.obstacles)


def footprint(mover, sample=0):
    return sorted(mover.sizes[sample, :2])


def by_keys(car):
    key(car, "location", DRIVE)


def by_a_hidden_parent(car):
    car.parent = add("Holder", None)
    key(car.parent, "location", DRIVE)
    car.parent.hide_viewport = car.hide_viewport = True


def by_a_constraint(car):
    lead = car.constraints.new("COPY_LOCATION").target = add("Lead", None)
    key(lead, "location", DRIVE)


def by_a_driver(car):
    car.driver_add("location", 1).driver.expression = "(frame - 1) / 8"


def by_a_path(car):
    road = car.constraints.new("FOLLOW_PATH").target = curve("Road", [(0, 0), (0, 6)])
    road.data.use_path, road.data.path_duration = True, 48
    key(road.data, "eval_time", {1: 0, 49: 48})


def by_a_strip(car):
    by_keys(car)
    animation = car.animation_data
    animation.nla_tracks.new().strips.new("Drive", 1, animation.action)
    animation.action = None


def by_a_shape_key(car):
    car.shape_key_add()
    away = car.shape_key_add()
    for point in away.data:
        point.co.y += 6
    key(away, "value", {1: 0, 49: 1})


def inside_an_instance(car):
    by_keys(car)
    (obstacles,), kit = car.users_collection, bpy.data.collections.new("Kit")
    obstacles.objects.unlink(car)
    kit.objects.link(car)
    holder = add("Traffic", None, into=obstacles)
    holder.instance_type, holder.instance_collection = "COLLECTION", kit


def by_nodes(car):
    tree = bpy.data.node_groups.new("Drive", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Lead", socket_type="NodeSocketObject")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeTransform", "NodeGroupOutput")
    source, info, move, result = map(tree.nodes.new, kinds)
    tree.links.new(source.outputs[0], move.inputs[0])
    tree.links.new(source.outputs[1], info.inputs[0])
    tree.links.new(info.outputs["Location"], move.inputs["Translation"])
    tree.links.new(move.outputs[0], result.inputs[0])
    modifier, lead = car.modifiers.new("Drive", "NODES"), add("Lead", None)
    modifier.node_group, name = tree, tree.interface.items_tree["Lead"].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, name).value = lead
    else:
        modifier[name] = lead
    key(lead, "location", DRIVE)


@pytest.mark.parametrize(
    "animate",
    [
        by_keys,
        by_a_hidden_parent,
        by_a_constraint,
        by_a_driver,
        by_a_path,
        by_a_strip,
        by_a_shape_key,
        inside_an_instance,
        by_nodes,
    ],
)
def test_motion_is_found_and_nothing_is_touched(scene, car, animate):
    animate(car)
    scene.frame_set(20)
    before = census(), scene_fingerprint(scene), car.matrix_world.copy(), car.location[:]
    scenario = read()
    (mover,) = scenario.movers
    assert not scenario.obstacles
    expected = np.c_[0 * mover.times, 3 * mover.times, 0 * mover.times + 0.75]
    np.testing.assert_allclose(mover.centers, expected, atol=1e-3)
    assert footprint(mover, -1) == pytest.approx([2, 4], abs=1e-3)
    assert (census(), scene_fingerprint(scene), car.matrix_world, car.location[:]) == before
    assert scene.frame_current == 20


def test_what_moves_only_outside_the_shot_is_still_unless_the_pre_roll_sees_it(scene, car):
    key(car, "location", {-23: (0, -5, 0), 1: (0, 0, 0), 49: (0, 0, 0), 90: (0, 5, 0)})
    assert (len(read().obstacles), read().movers) == (1, [])
    scene.crowd.pre_roll = 1
    (mover,) = read().movers
    assert (mover.times[0], mover.centers[0, 1]) == (-1, pytest.approx(-5))


def test_a_door_turns_on_its_hinge(scene):
    door = boxes("Door", [((1, 0.05, 2), (0.5, 0, 0))], scene.crowd.obstacles)
    key(door, "rotation_euler", {1: (0, 0, 0.3), 49: (0, 0, 0.3 + pi / 2)})
    (mover,) = read().movers
    angle = 0.3 + mover.times * pi / 4
    np.testing.assert_allclose(
        mover.centers[:, :2], np.c_[np.cos(angle), np.sin(angle)] / 2, atol=1e-3
    )
    np.testing.assert_allclose(np.sin(2 * (mover.headings - angle)), 0, atol=1e-3)
    np.testing.assert_allclose(np.sort(mover.sizes), [[0.05, 1, 2]] * len(angle), atol=1e-3)


def test_a_rolling_wheel_keeps_its_heading(scene):
    wheel = boxes("Wheel", [((1, 0.2, 1), (0, 0, -0.5))], scene.crowd.obstacles)
    key(wheel, "rotation_euler", {1: (0, 0, 0), 49: (0, 9, 0)})
    assert np.ptp(read().movers[0].headings) < 1e-3


def test_parts_are_split_only_where_one_box_would_be_wrong(scene):
    body, mirror = ((4, 2, 1.5), (0, 0, 0)), ((0.1, 0.2, 0.1), (1, 1.1, 1))
    by_keys(boxes("Convoy", [body, mirror, ((4, 2, 1.5), (6, 0, 0))], scene.crowd.obstacles))
    posts = [((0.2, 0.2, 3), (x, 0, 0)) for x in (-2, 2)]
    by_keys(boxes("Gantry", [*posts, ((4, 0.2, 0.2), (0, 0, 3))], scene.crowd.obstacles))
    assert sorted(mover.name for mover in read().movers) == ["Convoy"] * 2 + ["Gantry"] * 3


def walk(rig):
    key(rig.pose.bones["Root"], "location", DRIVE)
    for leg, side in (("Left", 1), ("Right", -1)):
        swing = {1 + 12 * step: (0, 0.3 * side * (-1) ** step, 0) for step in range(5)}
        key(rig.pose.bones[leg], "location", swing)


def test_a_hero_is_one_box_as_wide_as_the_trunk(scene):
    rig = skinned("Hero", HERO)
    scene.crowd.obstacles.objects.link(rig)
    hat = box("Hat", (0.3, 0.3, 0.1), (0, -1, 1.8))
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Head"
    walk(rig)
    (mover,) = read().movers
    assert mover.name == "Hero"
    assert 0.2 < mover.sizes[:, :2].min() <= mover.sizes[:, :2].max() < 0.7
    np.testing.assert_allclose(mover.sizes[:, 2], 1.9, atol=0.01)
    np.testing.assert_allclose(mover.centers[:, 1], 3 * mover.times, atol=0.15)


def test_a_hero_who_only_waves_is_part_of_the_set(scene):
    rig = skinned("Hero", HERO, scene.crowd.obstacles)
    key(rig.pose.bones["Arms"], "location", {1: (0, 0, 0), 49: (0.3, 0, 0)})
    assert ([mesh.name for mesh in read().obstacles], read().movers) == (["Hero Skin"], [])


def test_two_doors_on_one_rig_are_two_boxes(scene):
    leaves = {name: ((1, 0.1, 2), (x, 0, 0)) for name, x in (("West", -0.51), ("East", 0.51))}
    rig = skinned("Doors", leaves, scene.crowd.obstacles)
    for name, x in (("West", -1), ("East", 1)):
        key(rig.pose.bones[name], "location", {1: (0, 0, 0), 49: (x, 0, 0)})
    assert sorted(m.centers[-1, 0] for m in read().movers) == pytest.approx([-1.51, 1.51], abs=1e-3)


def test_a_rig_stands_for_skin_that_is_no_child_of_it(scene, people):
    rig = skinned("Hero", HERO)
    (skin,) = rig.children
    skin.parent = None
    key(rig.pose.bones["Root"], "location", DRIVE)
    scene.crowd.obstacles.objects.link(rig)
    people.goals[0].target = rig
    scenario = read()
    assert len(scenario.movers) == 1 and scenario.populations[0].goals[0].track is not None
    people.goals.clear()
    people.characters.add().rig = rig
    scene.crowd.obstacles.objects.link(skin)
    assert not read().movers


@pytest.mark.parametrize("deforms", [False, True])
@pytest.mark.parametrize("switch", ["hide_viewport", "hide_render"])
def test_it_is_absent_while_it_is_hidden(scene, car, switch, deforms):
    if deforms:
        by_a_shape_key(car)
    key(car, switch, {1: True, 12: False, 30: True})
    for current in (1, 20):
        scene.frame_set(current)
        (mover,) = read().movers
        frames = np.rint(1 + 24 * mover.times[mover.sizes.any(axis=1)])
        assert (frames[0], frames[-1]) == (12, 29)
        assert mover.sizes.prod(axis=1).max() == pytest.approx(12, abs=0.01)


def test_one_that_is_never_shown_or_pops_up(scene, car):
    key(car, "hide_render", {1: True, 100: False})
    key(
        box("Crate", (1, 1, 1), into=scene.crowd.obstacles), "scale", {24: (0, 0, 0), 25: (1, 1, 1)}
    )
    scenario = read()
    (mover,) = scenario.movers
    assert not scenario.obstacles
    np.testing.assert_allclose(mover.sizes[23:25], [[0, 0, 0], [1, 1, 1]], atol=1e-3)


def test_agents_wait_for_a_gate(scene):
    scene.frame_end = 480
    key(
        box("Gate", (0.3, 22, 2), into=scene.crowd.obstacles),
        "location",
        {240: (0, 0, 0), 260: (0, 0, 3)},
    )
    x = simulate().position[..., 0]
    assert x[:240].max() < 0 < x[-1].min()


def test_a_long_shot_poses_a_hero_on_a_third_of_its_frames_and_a_still_set_on_none(
    scene, car, monkeypatch
):
    scene.frame_end, frames, at = 3000, [], ScratchScene.at
    monkeypatch.setattr(
        ScratchScene, "at", lambda stage, frame: frames.append(frame) or at(stage, frame)
    )
    read()
    assert frames == []
    walk(skinned("Hero", HERO, scene.crowd.obstacles))
    assert len(read().movers) == 1 and len(frames) < 1010


def test_motion_that_agents_do_not_see_is_warned_of(scene, car):
    floor = bpy.data.objects["Floor"]
    key(floor, "location", {1: (0, 0, 0), 49: (0, 0, 0)})
    assert warnings() == []
    key(floor, "location", {49: (0, 0, 1)})
    with bpy.context.temp_override(object=car):
        bpy.ops.rigidbody.object_add()
    physics, ground = warnings()
    assert "'Car'" in physics and "Bake to Keyframes" in physics
    assert "'Floor'" in ground and "at frame 1" in ground


def test_a_driver_on_the_frame_of_the_scene_is_warned_of(scene, car):
    driver = car.driver_add("location", 1).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, "frame_current"
    assert read().movers == []
    (message,) = warnings()
    assert "'Car'" in message and "Write `frame`" in message
