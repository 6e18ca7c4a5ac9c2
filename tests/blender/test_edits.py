"""Edits change their own agents, nobody else, and last."""

import bpy
import numpy as np
import pytest
from blender.acted_scenes import handshake_gaps, stage
from blender.crowd_scenes import add, box, census, collection, key, plane, reload, rigs, square
from blender.edited_scenes import (
    FRAMES,
    WEST,
    add_edit,
    bake,
    only,
    roots,
    shown,
    two_ways,
    update,
    warnings,
    without,
)
from blender.instanced_scenes import drawn
from blender.made_characters import add_prop, full_person, person
from blender.made_recordings import add_character, footing, skins
from blender.seated_scenes import audience, stand
from mathutils import Matrix, Vector

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.background import live_preview
from crowd_addon.blender.last_bake import selection
from crowd_addon.blender.last_bake.ownership import baked_agent_count
from crowd_addon.blender.operators.selection import agents_in_box
from crowd_addon.blender.plan import rig_choice
from crowd_addon.blender.session import staleness

MODES = pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
equal = np.testing.assert_equal


def every_edit():
    """Each on an agent of its own. Those of the last id in each population have none."""
    bird = add("Bird", None)
    key(bird, "location", {1: (0, 6, 1.6), 48: (2, 6, 1.6)})
    add_edit("HIDE", 0)
    add_edit("MOVE", 1, offset=(1, 4, 0))
    add_edit("TURN", 2, angle=np.pi / 2, frame=14)
    add_edit("RETIME", 3, delay=6, speed=2)
    add_edit("LOOK", WEST, variant=3, height=1.2).colors.add().color = (0, 1, 0)
    add_edit("CLIP", WEST + 1, clip="cheer", start_frame=15, end_frame=46)
    add_edit("LOOK_AT", WEST + 2, target=bird)
    add_edit("GOALS", WEST + 3).goals.add().target = add("Kiosk", None, (3, -9, 0))
    return [0, 1, 2, 3, WEST, WEST + 1, WEST + 2, WEST + 3]


def height(agent, frame=0):
    return agent["points"][frame][:, 2].max()


@MODES
@pytest.mark.usefixtures("unplanted")
def test_each_edit_shows_changes_nobody_else_and_lasts(mode, tmp_path, monkeypatch):
    scene = two_ways(mode, count=6)
    scene.crowd.instances.pose_memory = 8  # so that the library is thinned
    before = bake()
    edited = every_edit()
    assert staleness.is_stale(scene)
    after = update()
    assert not staleness.is_stale(scene)
    assert not scene.crowd.last_bake.warnings
    equal(without(after, edited), without(before, edited))

    assert 0 not in after
    assert baked_agent_count(scene) == 11
    np.testing.assert_allclose(roots(after[1]), np.add(roots(before[1]), (1, 4, 0)), atol=1e-3)
    x, y, _ = roots(before[2])[3] - roots(before[2])[1]
    np.testing.assert_allclose(roots(after[2])[3] - roots(before[2])[1], (-y, x, 0), atol=1e-3)
    np.testing.assert_allclose(roots(after[3])[2], roots(before[3])[3], atol=1e-3)
    equal(roots(after[WEST]), roots(before[WEST]))
    assert height(after[WEST]) == pytest.approx(1.2, abs=0.06)
    assert [0, 1, 0, 1] in [list(color) for color in after[WEST]["colors"]]
    assert (
        sum(a != b for a, b in zip(*(x[WEST]["colors"] for x in (before, after)), strict=True)) > 2
    )
    assert height(after[WEST + 1], 2) > height(before[WEST + 1], 2) + 0.1
    equal(roots(after[WEST + 1]), roots(before[WEST + 1]))
    scene.frame_set(30)
    rig = rigs()[WEST + 2]
    turn = rig.pose.bones["head"].matrix @ rig.data.bones["head"].matrix_local.inverted()
    assert turn.to_euler().z < -0.6  # to its right, as it walks west
    assert roots(after[WEST + 3])[3, 1] < roots(before[WEST + 3])[3, 1] - 1

    scene = reload(tmp_path / "edited.blend")
    equal(shown(), after)
    assert not staleness.is_stale(scene)
    bpy.ops.crowd.clear()
    equal(bake(), after)

    scene = reload(tmp_path / "again.blend")
    monkeypatch.setattr(api, "simulate", None)  # the take is in the file
    for edit in scene.crowd.edits:
        edit.enabled = False
    equal(update(), before)
    assert baked_agent_count(scene) == 12


@MODES
def test_hiding_is_immediate_and_can_be_switched_off(mode, monkeypatch):
    scene = two_ways(mode, count=2)
    before, data = bake(), census()
    selection.select_agents(bpy.context, [1, WEST])
    assert selection.selected_ids(bpy.context) == [1, WEST]
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "prepare", None)
        bpy.ops.crowd.hide_agent()
        bpy.ops.crowd.hide_agent(agent_id=0)
    equal(shown(), only(before, [WEST + 1]))
    assert not staleness.is_stale(scene)
    bpy.ops.crowd.toggle_edit(index=0)
    equal(shown(), without(before, [0]))
    bpy.ops.crowd.remove_edit()
    assert selection.selected_ids(bpy.context) == [1, WEST]  # those of the row that is left
    selection.select_agents(bpy.context, [])
    equal(shown(), before)
    equal(bake(), before)
    assert census() == data


def test_an_update_leaves_the_other_rigs_themselves_and_carries_what_follows_one(scene):
    two_ways(count=2)
    bake()
    untouched, hat = rigs()[1].session_uid, add("Hat", None)
    hat.parent = rigs()[0]
    scene.frame_set(20)
    start = rigs()[0].location.copy()
    selection.select_agents(bpy.context, [0])
    rigs()[0].location.y += 2  # as G does
    bpy.ops.crowd.add_edit(kind="MOVE")
    scene.frame_set(20)
    np.testing.assert_allclose(rigs()[0].location - start, (0, 2, 0), atol=1e-3)
    assert (rigs()[1].session_uid, hat.parent) == (untouched, rigs()[0])
    assert selection.selected_ids(bpy.context) == [0]
    scene.cursor.location = (4, -5, 0)
    bpy.ops.crowd.move_edit_to_cursor()
    scene.frame_set(20)
    np.testing.assert_allclose(rigs()[0].location, (4, -5, 0), atol=1e-3)


def test_a_walker_who_is_moved_onto_a_ramp_plants_its_feet_on_it(scene):
    square(count=1, frames=60)
    ramp = plane("Ramp", (24, 6), (0, 14, 3), scene.crowd.ground)
    ramp.rotation_euler.y = -0.2
    add_edit("MOVE", 0, offset=(0, 14, 0))
    bpy.ops.crowd.bake()
    skin = skins(rigs()[0], range(25, 61)) - ramp.location
    skin = skin @ np.array(ramp.rotation_euler.to_matrix())
    assert np.abs(skin[..., 2].min(axis=1)).max() < 0.015
    assert footing(skin).skate < 0.03


def test_character_parts_and_materials_of_ones_own_can_be_chosen(scene):
    (hero, body), (giant, _) = full_person(), person("Giant")
    people = square(count=6, frames=4)
    add_character(scene, hero)
    add_character(scene, giant)
    people.characters[1].height, people.characters[1].share = 2.4, 0
    hats = people.variety.outfits.add()
    hats.collection, hats.chance = collection("Hats"), 0.0
    hats.collection.objects.link(hat := add_prop("Hat", hero, "head"))
    shirt = people.variety.materials.add().material = body.material_slots[0].material
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = "INSTANCES", "PROXY"
    for agent in (3, 4, 5):
        scene.crowd.instances.promoted.add().agent_id = agent
    bpy.ops.crowd.bake()
    before, own_color = shown([1]), shirt.diffuse_color[:]
    add_edit("LOOK", 0, 3, character=giant)
    edit = add_edit("LOOK", 1, 4)
    edit.parts.add().object, color = hat, edit.colors.add()
    color.part, color.material, color.color = "MATERIAL", shirt, (0, 1, 0)
    bpy.ops.crowd.update_edits()
    after = shown([1])
    for tall, green, other in ((0, 1, 2), (3, 4, 5)):
        assert height(after[tall]) > 2.1 > height(before[tall])
        assert [0, 1, 0, 1] in [list(color) for color in after[green]["colors"]]
        equal(after[other], before[other])
    assert drawn(1)[1][0].triangles > drawn(1)[2][0].triangles
    assert [len(rigs()[agent].children) for agent in (4, 5)] == [2, 1]
    assert shirt.diffuse_color[:] == own_color


@MODES
def test_spectators_take_their_seats_along_and_birds_their_height(mode, scene):
    audience(stand(1, 2.4), frames=48)
    bpy.ops.crowd.add_population()
    birds = scene.crowd.populations[1]
    birds.locomotion, birds.count, birds.flock.bounds = "FLY", 2, box("Sky", (60, 60, 20))
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = mode, "PROXY"
    before = bake()
    add_edit("MOVE", 0, WEST, offset=(-0.9, 0, 0.45))
    add_edit("CLIP", 1, clip="cheer", body="WHOLE")
    add_edit("GOALS", 1).goals.add().target = add("Bar", None)
    after = update()
    equal(without(after, [0, 1, WEST]), without(before, [0, 1, WEST]))
    for agent in (0, WEST):
        moved = np.subtract(after[agent]["points"], before[agent]["points"])
        np.testing.assert_allclose(moved - (-0.9, 0, 0.45), 0, atol=0.01)
    assert height(after[1], 2) > height(before[1], 2) + 0.3
    assert "stays on its seat" in warnings("edit")[0].message


def test_friends_still_shake_hands_in_new_clothes_and_when_moved_together(scene):
    stage(2, seconds=8)
    for people, x in zip(scene.crowd.populations, (-3, 3), strict=True):
        people.spawn_area.location.x, people.goals[0].target.location.x = x, -2 * x
        people.mind.friends = 1
    add_edit("LOOK", 0, variant=1)
    assert handshake_gaps(workflow.bake(scene), step=4)[0] < 0.01
    add_edit("MOVE", 0, WEST, offset=(0, 5, 0))
    assert handshake_gaps(workflow.bake(scene), step=4)[0] < 0.01
    bpy.ops.crowd.freeze_agents(agent_id=0)
    assert scene.crowd.frozen[0].agents == f"0 {WEST}"


def test_hiding_a_rig_near_the_camera_makes_no_instance_a_rig(scene, monkeypatch):
    monkeypatch.setattr(rig_choice, "SMALL_CROWD", 1)
    two_ways("AUTO", count=2).crowd.instances.rig_limit = 2
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (-5, 0, 2))
    before = bake()
    assert list(rigs()) == [0, 1]
    bpy.ops.crowd.hide_agent(agent_id=0)
    equal(bake(), without(before, [0]))
    assert list(rigs()) == [1]


@pytest.mark.usefixtures("unplanted")
def test_an_edited_instance_can_be_promoted(scene):
    two_ways("INSTANCES", count=2)
    add_edit("MOVE", 0, 1, offset=(0, 3, 0))
    before = bake()
    bpy.ops.crowd.promote_agent(agent_id=1)
    after = shown()
    assert list(rigs()) == [1]
    np.testing.assert_allclose(roots(after[1]), roots(before[1]), atol=1e-3)
    equal(without(after, [1]), without(before, [1]))


def test_an_edit_whose_agent_is_gone_is_kept_flagged_and_given_to_nobody(scene):
    two_ways(count=2).frame_end = 3
    bpy.ops.crowd.hide_agent(agent_id=1)
    bpy.ops.crowd.hide_agent(agent_id=WEST)
    scene.crowd.populations[0].count = 1
    bpy.ops.crowd.remove_population()
    scene.crowd.next_key = 2147  # all keys have been used, so the next is an old one
    bpy.ops.crowd.add_population()
    scene.crowd.populations[1].count = 1
    report = workflow.bake(scene).report
    assert [(x.kind, x.agents) for x in report.warnings] == [
        ("orphaned_edit", [1]),
        ("orphaned_edit", [WEST]),
    ]
    assert all("no longer has" in edit.problem for edit in scene.crowd.edits)
    assert list(rigs()) == [0, 2 * WEST]
    scene.crowd.populations[0].count = 3
    bpy.ops.crowd.bake()
    assert list(rigs()) == [0, 2, 2 * WEST]
    assert [bool(edit.problem) for edit in scene.crowd.edits] == [False, True]


def test_bad_input_is_named(scene):
    two_ways(count=1).frame_end = 3
    with pytest.raises(RuntimeError, match="There is no agent 7"):
        bpy.ops.crowd.hide_agent(agent_id=7)
    with pytest.raises(RuntimeError, match="No agent is selected"):
        bpy.ops.crowd.add_edit(kind="TURN")
    add_edit("LOOK_AT", 0, target=add("Kite", None))
    add_edit("CLIP", 0, start_frame=3, end_frame=2)
    add_edit("CLIP", WEST, clip="juggle")
    bpy.data.objects.remove(bpy.data.objects["Kite"])
    bpy.ops.crowd.bake()
    assert "Target 'Kite' of edit 'LOOK_AT 0' was deleted" in scene.crowd.edits[0].problem
    assert "ends before it starts" in warnings("edit")[1].message
    assert "no clip 'juggle'" in warnings("clip")[0].message
    scene.crowd.seed += 1
    with pytest.raises(RuntimeError, match="Settings have changed"):
        bpy.ops.crowd.update_edits()


def test_many_are_selected_by_a_box_or_an_object(scene):
    two_ways("INSTANCES", count=3).frame_end = 3
    scene.crowd.instances.promoted.add().agent_id = 1
    bpy.ops.crowd.bake()
    from_above = np.array(Matrix.Scale(0.1, 4))
    assert sorted(agents_in_box(bpy.context, from_above, (200, 200), [(0, 0), (99, 200)])) == [
        0,
        1,
        2,
    ]
    for zone, first in (
        (plane("Flat", (5, 5), (-3, 0, 4)), 0),
        (box("Box", (5, 5, 1), (3, 0, 1)), WEST),
    ):
        bpy.context.view_layer.objects.active = zone
        bpy.ops.crowd.select_agents_inside()
        assert selection.selected_ids(bpy.context) == [first, first + 1, first + 2]


def test_the_preview_shows_edits_without_simulating_again(scene):
    two_ways(count=2)
    preview, shot = live_preview.Preview(), workflow.prepare(scene)
    take = api.simulate(shot.scenario)
    preview.advance(scene)
    while preview.is_running:
        preview.advance(scene)
    preview.stop_worker()
    add_edit("HIDE", 0)
    add_edit("MOVE", 1, offset=(0, 2, 0))
    staleness.forget()
    preview.is_requested = True
    preview.advance(scene)
    assert preview.worker is None
    assert preview.shown[0].agent_id.tolist() == [1, WEST, WEST + 1]
    moved = preview.shown[0].position[FRAMES[-1], 0] - take.position[FRAMES[-1], 1]
    np.testing.assert_allclose(moved, (0, 2, 0), atol=1e-5)


def test_a_move_takes_the_grab_of_a_clicked_mesh():
    square(count=24, frames=3)
    bpy.ops.crowd.bake()
    body = rigs()[2].children[0]
    body.select_set(True)
    bpy.context.view_layer.objects.active = body
    before = rigs()[2].location.copy()
    body.matrix_world.translation += Vector((1, -2, 0))
    bpy.ops.crowd.add_edit(kind="MOVE")
    bpy.ops.crowd.update_edits()
    bpy.context.scene.frame_set(1)
    assert (rigs()[2].location - before)[:] == pytest.approx((1, -2, 0), abs=1e-3)
