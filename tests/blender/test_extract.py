"""The scenario holds what Blender evaluates, and reading it changes nothing."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, box, census, collection, plane, read, square


@pytest.fixture(autouse=True)
def people(scene):
    return square()


def bounds(mesh):
    points = mesh.triangles.reshape(-1, 3)
    return pytest.approx([*points.min(axis=0), *points.max(axis=0)], abs=1e-4)


def names(meshes):
    return sorted(mesh.name for mesh in meshes)


def test_modifiers_parents_and_negative_scale(scene):
    wall = box("Wall", (1, 1, 2), into=scene.crowd.obstacles)
    wall.modifiers.new("Row", "ARRAY").count = 3
    wall.scale = (-2, 1, 1)
    wall.parent = add("Holder", None, (0, 5, 0))
    (obstacle,) = read().obstacles
    assert len(obstacle.triangles) == 36
    assert bounds(obstacle) == [-5, 4.5, 0, 1, 5.5, 2]


def test_collection_instances(scene):
    kit = bpy.data.collections.new("Kit")
    box("Post", (1, 1, 1), (1, 0, 0), into=kit)
    holder = add("Posts", None, (0, 3, 0), into=scene.crowd.obstacles)
    holder.instance_type, holder.instance_collection = "COLLECTION", kit
    assert bounds(*read().obstacles) == [0.5, 2.5, 0, 1.5, 3.5, 1]


def test_vertex_instances(scene):
    corners = plane("Corners", (4, 4), into=scene.crowd.obstacles)
    corners.instance_type, corners.show_instancer_for_viewport = "VERTS", False
    box("Post", (1, 1, 1)).parent = corners
    (obstacle,) = read().obstacles
    assert len(obstacle.triangles) == 48
    assert bounds(obstacle) == [-2.5, -2.5, 0, 2.5, 2.5, 1]


def test_geometry_nodes_instances(scene):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints")
    source, cube, scatter, result = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], result.inputs[0])
    plane("Rocks", (4, 2), into=scene.crowd.obstacles).modifiers.new("S", "NODES").node_group = tree
    assert bounds(*read().obstacles) == [-2.5, -1.5, -0.5, 2.5, 1.5, 0.5]


def test_text_has_its_faces_once(scene):
    letters = bpy.data.curves.new("Sign", "FONT")
    letters.body, letters.extrude = "L", 0.5
    sign = add("Sign", letters, into=scene.crowd.obstacles)
    mesh = sign.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    expected = len(mesh.loop_triangles)
    assert len(read().obstacles[0].triangles) == expected > 0


@pytest.mark.parametrize("how", ["eye", "object", "collection", "excluded"])
def test_hidden_objects_count(scene, how):
    wall = box("Wall", (1, 1, 1), (2, 0, 0), into=scene.crowd.obstacles)
    wall.modifiers.new("Row", "ARRAY")
    wall.hide_set(how == "eye")
    wall.hide_viewport = how == "object"
    scene.crowd.obstacles.hide_viewport = how == "collection"
    bpy.context.view_layer.layer_collection.children["Obstacles"].exclude = how == "excluded"
    before = census()
    assert bounds(*read().obstacles) == [1.5, -0.5, 0, 3.5, 0.5, 1]
    assert census() == before
    assert wall.hide_viewport == (how == "object")


def test_the_first_frame_is_read_and_the_current_one_stays(scene, people):
    target = people.goals[0].target
    for frame, y in ((10, 2), (30, 6)):
        target.location.y = y
        target.keyframe_insert("location", frame=frame)
    scene.frame_start = 10
    scene.frame_set(30)
    target.select_set(True)
    assert list(read().populations[0].goals[0].track.positions[0]) == [8, 2, 0]
    assert scene.frame_current == 30
    assert target.location.y == target.matrix_world.translation.y == 6
    assert bpy.context.selected_objects == [target]


@pytest.mark.parametrize(("system", "half"), [("METRIC", 0.1), ("NONE", 10)])
def test_lengths_are_in_meters(scene, system, half):
    scene.unit_settings.system, scene.unit_settings.scale_length = system, 0.01
    assert bounds(*read().ground) == [-half, -half, 0, half, half, 0]


def test_names_and_order_do_not_matter(scene):
    walls = [box(f"Wall {y}", (1, 1, 1), (0, y, 0), into=scene.crowd.obstacles) for y in range(6)]
    before = [mesh.triangles for mesh in read().obstacles]
    for number, wall in enumerate(reversed(walls)):
        wall.name = f"Block {number}"
        scene.crowd.obstacles.objects.unlink(wall)
        scene.crowd.obstacles.objects.link(wall)
    np.testing.assert_equal([mesh.triangles for mesh in read().obstacles], before)


def test_markers_in_the_set_are_not_part_of_it(scene, people):
    people.spawn_area.location.z = 1
    people.goals[0].target = plane("Zone", (2, 2), (8, 0, 0.5))
    for holder in (scene.crowd.obstacles, scene.crowd.ground):
        holder.objects.link(people.spawn_area)
        holder.objects.link(people.goals[0].target)
        scenario = read()
        assert (names(scenario.ground), names(scenario.obstacles)) == (["Floor"], [])


def test_real_scenery_may_serve_as_a_marker(scene, people):
    people.spawn_area = plane("Sidewalk", (3, 3), (-7, 0, 0.15), into=scene.crowd.ground)
    people.goals[0].target = box("Fountain", (2, 2, 1), into=scene.crowd.obstacles)
    people.goals.add().target = plane("Yard", (4, 4), (12, 0, 0), into=scene.crowd.ground)
    scenario = read()
    assert names(scenario.ground) == ["Floor", "Sidewalk", "Yard"]
    assert names(scenario.obstacles) == ["Fountain"]
    assert names(goal.area for goal in scenario.populations[0].goals) == ["Fountain", "Yard"]


def test_obstacles_inside_the_ground_collection(scene):
    scene.crowd.obstacles = collection("Props", scene.crowd.ground)
    box("Wall", (1, 1, 1), into=scene.crowd.obstacles)
    scenario = read()
    assert (names(scenario.ground), names(scenario.obstacles)) == (["Floor"], ["Wall"])


def test_keys_survive_changes_to_the_list(scene):
    bpy.ops.crowd.add_population()
    bpy.ops.crowd.add_population()
    for index in (2, 0):
        scene.crowd.active_population = index
        bpy.ops.crowd.remove_population()
    scene.crowd.populations.add()
    scene.crowd.populations.add().key = 1
    assert [people.key for people in read().populations] == [1, 3, 4]


def test_goals_are_added_moved_and_removed(people):
    bpy.ops.crowd.add_goal()
    goal = people.goals[people.active_goal]
    goal.target, goal.wait, goal.then = add("Kiosk", None), 2, "LEAVE"
    bpy.ops.crowd.move_goal(direction="UP")
    assert bpy.ops.crowd.move_goal(direction="UP") == {"CANCELLED"}
    goals = [(goal.name, goal.wait, goal.then) for goal in read().populations[0].goals]
    assert goals == [("Kiosk", 2, "leave"), ("Exit", 0, "stay")]
    bpy.ops.crowd.remove_goal()
    assert names(read().populations[0].goals) == ["Exit"]
