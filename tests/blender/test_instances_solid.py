"""Solid view, which shows each material's own color, tells instances apart."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import census, square
from blender.instanced_scenes import bake_as, drawn
from blender.made_characters import full_person
from blender.made_recordings import add_character
from blender.seated_scenes import audience, stand
from blender.test_instances_looks import color_of

from crowd_addon.blender.bake.instances import instancing

TEAMS = np.eye(3) * 0.8


def three_teams():
    steps = stand(3, 5)
    people = audience(steps, frames=2)
    for row, color in enumerate(TEAMS):
        bpy.ops.crowd.add_section()
        section, group = people.placement.sections[row], steps.vertex_groups.new(name=f"Row {row}")
        section.color, section.share, section.paint = color, 1, group.name
        group.add(range(8 * row, 8 * row + 8), 1, "REPLACE")
    return people


def tops():
    """Each agent's top, as Solid view shows it and as a render does."""
    worn = [(own[0].materials[0], own[0].attributes) for own in drawn(1).values()]
    return np.array([(x.diffuse_color[:3], color_of(x, own)) for x, own in worn]).swapaxes(0, 1)


@pytest.mark.parametrize("own", [False, True])
def test_teams_show_their_colors_and_are_cleared(scene, own):
    people = three_teams()
    if own:
        rig, body = full_person()
        add_character(scene, rig)
        people.placement.team_material = body.data.materials[0]
    before = census()
    bake_as("INSTANCES")
    solid, rendered = tops()
    assert set(rendered.argmax(axis=1)) == {0, 1, 2}
    np.testing.assert_array_equal(solid.argmax(axis=1), rendered.argmax(axis=1))
    bpy.ops.crowd.clear()
    assert census() == before


def test_a_few_agents_each_show_their_own_clothes_in_the_same_poses(monkeypatch):
    square(count=5, frames=2)
    bake_as("INSTANCES")
    solid, rendered = tops()
    np.testing.assert_allclose(solid, rendered, atol=1e-4)
    expected = drawn(2)
    monkeypatch.setattr(instancing, "FOR_RANDOM_COLORS", 0)
    bpy.ops.crowd.clear()
    bake_as("INSTANCES")
    assert len(np.unique(tops()[0], axis=0)) == 1 < len(np.unique(solid, axis=0))
    np.testing.assert_array_equal(tops()[1], rendered)
    for agent, (piece,) in drawn(2).items():
        np.testing.assert_array_equal(piece.points, expected[agent][0].points)


@pytest.mark.parametrize(("engine", "varies"), [("CYCLES", False), ("BLENDER_WORKBENCH", True)])
def test_only_a_workbench_render_gets_the_outfits(scene, engine, varies):
    three_teams()
    scene.render.engine, colors = engine, set()
    bake_as("INSTANCES")

    class Reader(bpy.types.RenderEngine):
        bl_idname = bl_label = "READER"

        def render(self, depsgraph):
            meshes = (each.object.data for each in depsgraph.object_instances if each.is_instance)
            colors.update(mesh.materials[0].diffuse_color[:] for mesh in meshes)

    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    bpy.utils.register_class(Reader)
    try:
        scene.render.engine, scene.render.resolution_percentage = "READER", 1
        bpy.ops.render.render()
    finally:
        scene.render.engine = "CYCLES"
        bpy.utils.unregister_class(Reader)
    assert len(colors) >= 3 if varies else len(colors) == 1
