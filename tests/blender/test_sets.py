"""Baked agents walk on the set as it was modeled."""

from dataclasses import replace
from math import radians

import bmesh
import bpy
import numpy as np
import pytest
from blender.crowd_scenes import (
    add,
    add_people,
    box,
    collection,
    key,
    plane,
    read,
    rigs,
    simulate,
    square,
)

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.extract.scenario import read_scene

GRADE = 0.1


def locations(scene, frame):
    scene.frame_set(frame)
    return [rig.location[:] for rig in rigs().values()]


def hillside(scene, scale=1.0, offset=(0, 0, 0)):
    """A slope of arrayed, mirrored, inside-out tiles, with an instanced wall across the way."""
    scene.frame_end, scene.unit_settings.scale_length = 400, 1 / scale
    scene.crowd.ground, scene.crowd.obstacles = collection("Ground"), collection("Obstacles")
    tile = plane("Tile", (1, 1), (8, 0, 8 * GRADE), scene.crowd.ground)
    tile.modifiers.new("Row", "ARRAY").count = 5
    tile.scale, tile.rotation_euler.y = (-4, 12, 1), -np.arctan(GRADE)
    mesh = bmesh.new()
    mesh.from_mesh(tile.data)
    bmesh.ops.reverse_faces(mesh, faces=mesh.faces)
    mesh.to_mesh(tile.data)
    kit = bpy.data.collections.new("Kit")
    box("Block", (1, 1, 1), into=kit)
    wall = add("Wall", None, (0, 0, -1), scene.crowd.obstacles)
    wall.instance_type, wall.instance_collection, wall.scale = "COLLECTION", kit, (1, -5, 3)
    add_people(3, (-7, 0, 0), (6, 0, 1))
    world = add("World", None, offset)
    world.scale = (scale,) * 3
    for member in set(scene.objects) - {world}:
        member.parent = world


@pytest.mark.parametrize(
    ("scale", "offset"),
    [(1, (0, 0, 0)), (100, (0, 0, 0)), (1, (5000, -8000, 300))],
    ids=["plain", "centimeters", "far away"],
)
def test_feet_stay_on_the_ground_without_jitter(scene, scale, offset):
    hillside(scene, scale, offset)
    recording = workflow.bake(scene)
    assert not recording.report.warnings
    baked = np.array([locations(scene, frame) for frame in range(1, 401)], float)
    np.testing.assert_allclose(baked / scale, recording.position, atol=1e-3, rtol=0)
    x, y, z = ((baked - offset) / scale).T
    assert np.abs(z - GRADE * x).max() < 0.01
    assert np.abs(np.diff(z, 2)).max() < 0.003
    assert np.abs(y[np.abs(x) < 0.5]).min() > 2.6
    assert np.hypot(x[:, -1] - 6, y[:, -1]).max() < 1
    scene.frame_set(100)
    skin = (
        next(iter(rigs().values())).children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    )
    points = (np.array([skin.matrix_world @ v.co for v in skin.data.vertices]) - offset) / scale
    above = points[:, 2] - GRADE * points[:, 0]
    assert abs(above.min()) < 0.06 and 1.6 < above.max() < 1.85


def test_rounding_far_from_the_origin_is_not_motion(scene):
    hillside(scene, offset=(50_000, 0, 0))
    key(bpy.data.objects["Wall"], "rotation_euler", {1: (0, 0, 0), 400: (0, 0, 1e-3)})
    assert read().movers == []


def is_reachable(scenario):
    return not len(api.survey(scenario)[0].stranded)


def test_headroom_follows_the_tallest_character(scene):
    people = square()
    box("Beam", (1, 22, 1), (0, 0, 1.2), scene.crowd.obstacles)
    ((person,),) = workflow.prepare(scene).casts
    creature = replace(person, height=1.0)
    assert is_reachable(read_scene(scene, [[creature]]).scenario)
    assert not is_reachable(read_scene(scene, [[creature, person]]).scenario)
    assert is_reachable(read_scene(scene, [[replace(person, height=0.2)]]).scenario)
    people.headroom = 1.1
    assert is_reachable(read())


def test_step_and_slope(scene):
    people = square()
    dais = box("Dais", (8, 22, 0.45), (8, 0, 0), scene.crowd.ground)
    people.goals[0].target.location.z = 0.45
    assert not is_reachable(read())
    people.max_step = 0.5
    assert is_reachable(read())
    bpy.data.objects.remove(dais)
    bpy.data.objects["Floor"].rotation_euler.x = radians(20)
    assert simulate().report.agents == 4
    people.max_slope = radians(15)
    with pytest.raises(api.CrowdError, match="walkable"):
        simulate()


def test_a_set_too_large_for_its_cells_names_the_setting(scene):
    square()
    scene.crowd.cell_size = 0.002
    bpy.data.objects["Floor"].scale = (20, 20, 1)
    assert scene.crowd.bl_rna.properties["cell_size"].name.startswith("Cell Size")
    with pytest.raises(RuntimeError, match="Raise Cell Size"):
        bpy.ops.crowd.bake()
