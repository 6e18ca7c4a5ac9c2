"""An agent looks the same as an instance and as a rig, also in a render."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, census, rigs, square
from blender.instanced_scenes import bake_as, drawn, write
from blender.made_characters import TRUTH, add_prop, full_person
from blender.made_recordings import add_character, first_performer, go_to, skin_of, walking
from blender.test_variety import base_color, heroes, outfit, vary
from mathutils.kdtree import KDTree

from crowd_addon.blender.compat import node_tree_of
from crowd_addon.core.animation import spread_traits


def color_of(material, attributes):
    """What reaches the base color; of a texture, what is done to it."""

    def value(socket):
        if not socket.is_linked:
            return np.ravel(socket.default_value)[:3].tolist()
        node, output = socket.links[0].from_node, socket.links[0].from_socket
        if node.type == "ATTRIBUTE":
            assert node.attribute_type == "INSTANCER"
            return attributes[node.attribute_name][:3].tolist()
        if node.type == "SEPXYZ":
            return [value(node.inputs[0])["XYZ".index(output.name)]]
        if node.type == "HUE_SAT":
            return [*value(node.inputs["Hue"]), *value(node.inputs["Value"]), -1]
        return [-1 - each for each in value(node.inputs[7])] if node.type == "MIX" else [-9] * 3

    return tuple(np.round(value(base_color(material)), 5))


def looks_of_rigs(frame):
    go_to(frame)
    looks = {}
    for agent, rig in rigs().items():
        parts = rig.children_recursive
        colors = {color_of(slot.material, {}) for part in parts for slot in part.material_slots}
        looks[agent] = skin_of(parts), colors, sum(len(p.data.loop_triangles) for p in parts)
    return looks


def assert_same_looks(scene):
    scene.crowd.pose_pass, scene.crowd.instances.viewport.level = "OFF", "FULL"
    bake_as("RIGS")
    expected = looks_of_rigs(1)
    bake_as("INSTANCES")
    found = drawn(1)
    assert list(found) == list(expected)
    for agent, (skin, colors, triangles) in expected.items():
        pieces = found[agent]
        worn = [(each, p.attributes) for p in pieces for each in p.materials.values() if each]
        assert {color_of(*each) for each in worn} == colors
        assert sum(piece.triangles for piece in pieces) == triangles
        nearest = KDTree(len(skin))
        for index, point in enumerate(skin):
            nearest.insert(point, index)
        nearest.balance()
        assert max(nearest.find(point)[2] for p in pieces for point in p.points[::9]) < 0.01
    assert len({frozenset(colors) for _, colors, _ in expected.values()}) > len(expected) / 2


def test_mannequins_have_the_clothes_and_sizes_of_their_rigs(scene):
    square(count=10, frames=4).variety.height_spread = 0.1
    assert_same_looks(scene)


def test_characters_have_the_parts_and_materials_of_their_rigs(scene):
    variety, rig, body = heroes(12)
    top, _, trousers, _, hair, *_ = body.data.materials
    denim = bpy.data.materials.new("Denim")
    for material in (denim, hair):
        tree = node_tree_of(material)
        tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[0], base_color(material))
    outfit(variety, rig, ["Cap", "Hat"], chance=0.7)
    bpy.data.objects["Cap"].location.x, bpy.data.objects["Hat"].scale = 0.3, (-2, 2, 2)
    feather = add_prop("Feather", rig, "head")
    feather.parent, feather.parent_type = bpy.data.objects["Hat"], "OBJECT"
    vary(variety, top, "SPREAD")
    vary(variety, hair, "SPREAD")
    vary(variety, denim, "PALETTE", [((1, 0, 0), 1), ((0, 0, 1), 1)])
    vary(variety, trousers, "SWAP", [(None, 1), (denim, 2)])
    rig.location, rig.rotation_euler.z, variety.height_spread = (3, 4, 0), 1, 0.1
    before = census()
    assert_same_looks(scene)
    bpy.ops.crowd.clear()
    assert census() == before and not base_color(top).is_linked


def rendered(scene, path, blur):
    scene.render.use_motion_blur, scene.render.filepath = blur, str(path / "frame.png")
    bpy.ops.render.render(write_still=True)
    return np.array(bpy.data.images.load(scene.render.filepath).pixels).reshape(48, 96, 4)


def light_and_frame(scene, distance):
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x, scene.render.resolution_y = 96, 48
    scene.cycles.samples, scene.cycles.use_denoising = 48, False
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0, -distance, 0.9))
    scene.camera.rotation_euler.x = np.pi / 2
    add("Sun", bpy.data.lights.new("Sun", "SUN")).rotation_euler.x = 1.2


@pytest.mark.usefixtures("unplanted")
def test_cycles_gives_instances_the_colors_and_the_motion_blur_of_rigs(scene, tmp_path):
    light_and_frame(scene, 9)
    still = walking(TRUTH.motion, 3, 5, speed=0.0, heading=0.0)
    position, active = np.zeros((5, 3, 3)), still.active.copy()
    position[..., 0] = (np.arange(5)[:, None] - 2) * 1.6 + [0, -1.5, 1.5]
    active[2:, 0] = False  # one who leaves must not blur the others into each other
    recording = replace(still, position=position, active=active)
    pictures = []
    for rigged in (True, False):
        write(TRUTH, recording, rigged, level="PROXY")
        scene.frame_set(3)
        pictures.append([rendered(scene, tmp_path, blur) for blur in (False, True)])
    (sharp, blurred), (own_sharp, own_blurred) = pictures
    solid = sharp[..., 3] > 0.99
    assert solid.sum() > 30 and np.abs(sharp - own_sharp)[solid].mean() < 0.015
    spread = np.abs(blurred - sharp)[..., 3].sum()
    assert np.abs(own_blurred - blurred)[..., 3].sum() < 0.25 * spread


def grouped(tree, depth, source):
    """Add a checker so many groups deep, and return its color."""
    if depth:
        inner = bpy.data.node_groups.new("Pattern", "ShaderNodeTree")
        inner.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
        color = grouped(inner, depth - 1, source)
        inner.links.new(color, inner.nodes.new("NodeGroupOutput").inputs[0])
        node = tree.nodes.new("ShaderNodeGroup")
        node.node_tree = inner
        return node.outputs[0]
    checker = tree.nodes.new("ShaderNodeTexChecker")
    if source:
        tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs[source], checker.inputs[0])
    return checker.outputs[0]


@pytest.mark.parametrize(("depth", "source"), [(0, ""), (1, ""), (2, "Generated")])
def test_a_procedural_texture_lies_on_an_instance_as_on_its_rig(scene, tmp_path, depth, source):
    rig, body = full_person()
    checks = bpy.data.materials.new("Checks")
    tree = node_tree_of(checks)
    tree.links.new(grouped(tree, depth, source), base_color(checks))
    for slot in body.material_slots:
        slot.material = checks
    add_character(scene, rig)
    performer, body.hide_render = first_performer(scene), True
    light_and_frame(scene, 2.5)
    scene.camera.location.z, pictures = 1.1, []
    for rigged in (True, False):
        write(performer, walking(performer.motion, 1, 3, speed=0.0, heading=-1.2), rigged)
        pictures.append(rendered(scene, tmp_path, False))
    solid = pictures[0][..., 3] > 0.99
    assert np.abs(np.subtract(*pictures))[solid, 0].mean() < pictures[0][solid, 0].std() / 4
    own = [tree, *(x for x in bpy.data.node_groups if x.name.startswith("Pattern"))]
    assert not any(node.type == "ATTRIBUTE" for each in own for node in each.nodes)
    bpy.ops.crowd.clear()
    assert len(bpy.data.node_groups) == depth


def test_neighbors_differ_in_a_large_crowd():
    rng = np.random.default_rng(0)
    places = rng.random((4000, 3)) * (80, 80, 0)
    choice = spread_traits.dealt(places, np.ones(6), rng)
    apart = np.linalg.norm(places[:400, None] - places, axis=2)
    nearest = apart.argsort(axis=1)[:, 1]
    assert (choice[:400] == choice[nearest]).mean() == pytest.approx(0, abs=0.05)  # by chance 0.17
