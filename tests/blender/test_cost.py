"""Cost by material and by paint."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, plane, read, simulate, square

from crowd_addon.api import CrowdError
from crowd_addon.blender.extract.fingerprint import scene_fingerprint


@pytest.fixture(autouse=True)
def floor(scene):
    square(frames=400)
    return bpy.data.objects["Floor"]


def areas(mesh):
    a, b, c = mesh.triangles.swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def crosses_the_middle():
    return (np.abs(simulate().position[..., :2]).max(axis=2) < 1.5).any()


@pytest.mark.parametrize("instanced", [False, True])
def test_agents_keep_off_a_dear_material(scene, instanced):
    kit = bpy.data.collections.new("Kit") if instanced else scene.crowd.ground
    lawn, grass = plane("Lawn", (5, 5), into=kit), bpy.data.materials.new("Grass")
    lawn.data.materials.append(grass)
    if instanced:
        holder = add("Lawns", None, into=scene.crowd.ground)
        holder.instance_type, holder.instance_collection = "COLLECTION", kit
    assert crosses_the_middle()
    bpy.ops.crowd.add_material_cost()
    if instanced:
        scene.crowd.material_costs[0].material = grass
    assert not crosses_the_middle()
    before = scene_fingerprint(scene)
    lawn.data.materials[0] = None
    assert scene_fingerprint(scene) != before
    bpy.ops.crowd.remove_material_cost(index=0)
    assert not scene.crowd.material_costs


def test_one_click_makes_a_plane_paintable_and_agents_avoid_the_paint(scene, floor):
    floor.scale.x = -2
    bpy.context.view_layer.update()
    bpy.ops.crowd.paint_cost()
    assert (bpy.context.mode, bpy.context.object) == ("PAINT_WEIGHT", floor)
    assert len(floor.data.vertices) == 81 * 41
    assert areas(*read().ground).sum() == pytest.approx(800)
    before = scene_fingerprint(scene)
    middle = [v.index for v in floor.data.vertices if max(abs(2 * v.co.x), abs(v.co.y)) < 2.6]
    floor.vertex_groups.active.add(middle, 1, "REPLACE")
    assert scene_fingerprint(scene) != before
    assert not crosses_the_middle()


@pytest.mark.parametrize("kind", ["group", "subdivided group", "FLOAT", "BYTE_COLOR"])
def test_paint_fades_across_a_coarse_face(floor, kind):
    if "group" in kind:
        floor.vertex_groups.new(name="Other").add([0], 1, "REPLACE")
        floor.vertex_groups.new(name="crowd_cost").add([1, 2], 1, "REPLACE")
        if kind != "group":
            floor.modifiers.new("Fine", "SUBSURF").subdivision_type = "SIMPLE"
    elif kind == "FLOAT":
        floor.data.attributes.new("crowd_cost", kind, "POINT").data.foreach_set(
            "value", [0, 1, 1, 0]
        )
    else:
        colors = np.repeat([0.0, 1, 1, 0], 4)
        floor.data.attributes.new("crowd_cost", kind, "CORNER").data.foreach_set("color", colors)
    (ground,) = read().ground
    assert areas(ground).sum() == pytest.approx(400)
    for corner in range(3):
        np.testing.assert_allclose(ground.cost, 3 + ground.triangles[:, corner, 0] / 5, atol=0.4)


def test_paint_on_edges_is_refused(floor):
    floor.data.attributes.new("crowd_cost", "FLOAT", "EDGE")
    with pytest.raises(CrowdError, match=r"'crowd_cost' of 'Floor'.*Make it"):
        read()


def test_painting_needs_ground_in_view(floor):
    floor.hide_set(True)
    with pytest.raises(RuntimeError, match="No ground mesh is in view"):
        bpy.ops.crowd.paint_cost()
