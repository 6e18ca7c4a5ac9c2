"""The fingerprint follows what a bake reads, and nothing else."""

import bpy
import pytest
from blender.crowd_scenes import add, box, reload, square

from crowd_addon.blender.extract.fingerprint import scene_fingerprint


@pytest.fixture(autouse=True)
def furnished(scene):
    square()
    wall = box("Wall", (1, 1, 2), into=scene.crowd.obstacles)
    wall.modifiers.new("Row", "ARRAY")
    wall.parent = add("Holder", None)
    tree = bpy.data.node_groups.new("Rock", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Size", socket_type="NodeSocketFloat")
    cube, result = tree.nodes.new("GeometryNodeMeshCube"), tree.nodes.new("NodeGroupOutput")
    tree.links.new(cube.outputs[0], result.inputs[0])
    box("Rock", (1, 1, 1), into=scene.crowd.obstacles).modifiers.new("N", "NODES").node_group = tree
    add("Sign", bpy.data.curves.new("Sign", "FONT"), into=scene.crowd.obstacles)


def set_size_input(value):
    modifier = bpy.data.objects["Rock"].modifiers[0]
    name = modifier.node_group.interface.items_tree["Size"].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, name).value = value
    else:
        modifier[name] = value


@pytest.mark.parametrize(
    ("kind", "name", "path", "value"),
    [
        ("scenes", "Scene", "crowd.seed", 5),
        ("scenes", "Scene", "frame_end", 99),
        ("scenes", "Scene", "render.fps", 30),
        ("scenes", "Scene", "crowd.populations[0].count", 9),
        ("scenes", "Scene", "crowd.populations[0].goals[0].wait", 3),
        ("objects", "Exit", "location.y", 1),
        ("objects", "Start", "scale.x", 2),
        ("objects", "Holder", "location.x", 1),
        ("objects", "Floor", "data.vertices[0].co.x", -11),
        ("objects", "Wall", "modifiers[0].count", 5),
        ("objects", "Sign", "data.body", "Closed"),
        ("node_groups", "Rock", 'nodes["Cube"].inputs[1].default_value', 4),
    ],
)
def test_an_edit_changes_it(scene, kind, name, path, value):
    before = scene_fingerprint(scene)
    owner, _, setting = path.rpartition(".")
    block = getattr(bpy.data, kind)[name]
    setattr(block.path_resolve(owner) if owner else block, setting, value)
    assert scene_fingerprint(scene) != before


def test_a_node_input_changes_it(scene):
    before = scene_fingerprint(scene)
    set_size_input(3.0)
    assert scene_fingerprint(scene) != before


def test_deleting_a_goal_changes_it(scene):
    before = scene_fingerprint(scene)
    scene.collection.objects.unlink(bpy.data.objects["Exit"])
    assert scene_fingerprint(scene) != before


def test_frame_names_selection_and_reloading_do_not(scene, tmp_path):
    holder, row = bpy.data.objects["Holder"], bpy.data.objects["Wall"].modifiers[0]
    for frame in (1, 20):
        holder.location.x = row.count = frame
        holder.keyframe_insert("location", frame=frame)
        row.keyframe_insert("count", frame=frame)
    before = scene_fingerprint(scene)
    scene.frame_set(7)
    bpy.data.objects["Wall"].name = "A Wall"
    bpy.data.objects["Floor"].select_set(True)
    row.show_expanded = False
    add("Bystander", None)
    assert scene_fingerprint(scene) == before
    assert scene_fingerprint(reload(tmp_path / "shot.blend")) == before
