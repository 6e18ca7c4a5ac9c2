"""Edit Path, pins, copies and thinning as an artist uses them, and what they do to partners."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, add_people, places, plane, reload, rigs, save, square
from blender.edited_scenes import (
    WEST,
    add_edit,
    bake,
    roots,
    shown,
    two_ways,
    update,
    warnings,
    without,
)

from crowd_addon.blender import workflow
from crowd_addon.blender.last_bake.selection import select_agents, selected_ids
from crowd_addon.blender.session.staleness import forget

COPY = 900_000


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_a_curve_and_a_pin_change_one_agent_and_last(scene, mode, tmp_path):
    two_ways(mode, 2).frame_end = 160
    frames = (1, 40, 80, 120, 150)
    bake()
    before = shown(frames)
    select_agents(bpy.context, [0])
    bpy.ops.crowd.add_edit(kind="PATH")
    curve = bpy.context.view_layer.objects.active
    points = curve.data.splines[0].bezier_points
    assert curve == scene.crowd.edits[0].target and len(points) < 8
    update()
    assert roots(shown(frames)[0]) == pytest.approx(roots(before[0]), abs=1e-4)
    for name in ("co", "handle_left", "handle_right"):
        getattr(points[2], name).y += 1.2
    scene.frame_set(120)
    bpy.ops.crowd.add_edit(kind="PIN", agent_id=WEST)
    edit = scene.crowd.edits[1]
    assert edit.target.location[:] == pytest.approx(roots(before[WEST])[3], abs=0.01)
    edit.target.location.x += 1
    edit.target.location.y += 1
    edit.stop, edit.clip = 30, "wave"
    update()
    after = shown(frames)
    assert not scene.crowd.last_bake.warnings
    assert roots(after[WEST])[3:, :2] == pytest.approx(
        np.tile(edit.target.location.xy, (2, 1)), abs=0.02
    )
    path = np.array([roots(shown([frame])[0])[0] for frame in range(60, 160, 4)])
    assert np.linalg.norm(path - curve.matrix_world @ points[2].co, axis=1).min() < 0.25
    np.testing.assert_equal(without(after, [0, WEST]), without(before, [0, WEST]))
    bpy.ops.crowd.freeze_agents(agent_id=WEST)
    save(tmp_path / "shot.blend")
    reload(tmp_path / "shot.blend")
    bake()
    for agent in (0, WEST):
        assert roots(shown(frames)[agent]) == pytest.approx(roots(after[agent]), abs=1e-3)


def test_bad_targets_are_named_and_stop_no_bake(scene):
    two_ways(count=1).crowd.pose_pass = "OFF"
    mark = add("Mark", None, (9, 9, 0))
    add_edit("PATH", 0, target=mark)
    add_edit("PIN", 0, target=mark, frame=500)
    add_edit("THIN", 0, target=mark)
    add_edit("DUPLICATE", 0)
    add_edit("PIN", WEST, target=mark, frame=20)
    bake()
    texts = ("is no curve", "outside the shot", "is no mesh", "click Assign", "frames) late")
    for text, row in zip(texts, warnings("edit"), strict=True):
        assert text in row.message


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_a_copy_looks_the_same_takes_edits_and_goes_with_its_edit(scene, mode):
    two_ways(mode, 2)
    before = bake()
    bpy.ops.crowd.add_edit(kind="DUPLICATE", agent_id=1)
    assert selected_ids(bpy.context) == [COPY]
    select_agents(bpy.context, [])
    scene.crowd.edits[0].offset = 0, 3, 0
    add_edit("MOVE", COPY, offset=(0, 1, 0))
    after = update()
    assert roots(after[COPY]) == pytest.approx(np.add(roots(before[1]), (0, 4, 0)), abs=0.02)
    assert after[COPY]["colors"] == before[1]["colors"] and not scene.crowd.last_bake.warnings
    np.testing.assert_equal(without(after, [COPY]), before)
    np.testing.assert_equal(bake(), after)
    bpy.ops.crowd.add_edit(kind="DUPLICATE", agent_id=COPY)
    bpy.ops.crowd.hide_agent(agent_id=COPY)
    select_agents(bpy.context, [])
    assert shown().keys() - before.keys() == {COPY + 1}
    scene.crowd.edits.clear()
    np.testing.assert_equal(update(), before)


def test_a_copy_of_either_of_a_couple_starts_clear_of_both(scene):
    people = square(2, frames=48)
    people.companions, people.couples, people.families = 1, 1, 0
    scene.crowd.pose_pass = "OFF"
    bake()
    for agent in (0, 1):
        bpy.ops.crowd.add_edit(kind="DUPLICATE", agent_id=agent)
    everyone = places(40)
    gaps = np.linalg.norm(everyone[:, None] - everyone, axis=2)
    assert len(gaps) == 4 and (gaps + np.eye(4)).min() > 0.5


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_an_area_is_thinned_and_filled_again(scene, mode):
    two_ways(mode, 4).crowd.pose_pass = "OFF"
    before = bake()
    plane("Area", (5, 10), (3, 0, 0)).select_set(True)
    scene.frame_set(1)
    bpy.ops.crowd.add_edit(kind="THIN")
    scene.crowd.edits[0].share = 0.5
    forget()
    gone = before.keys() - (after := update()).keys()
    assert len(gone) == 2 and min(gone) >= WEST
    np.testing.assert_equal(after, without(before, gone))
    bpy.ops.crowd.remove_edit()
    np.testing.assert_equal(shown(), before)


def test_a_neighbor_reacts_only_while_the_edit_asks_for_it(scene):
    square(1, frames=120)
    add_people(1, (-3, 5, 0), (-3, 5, 0)).goals.clear()
    scene.crowd.pose_pass = "OFF"
    bake()
    before = shown([70])
    edit = add_edit("MOVE", 0, offset=(places(70)[1] - places(70)[0]).tolist(), react=True)
    update()
    assert np.linalg.norm(places(70)[1] - places(70)[0]) > 0.3
    edit.react = False
    update()
    np.testing.assert_equal(shown([70])[WEST], before[WEST])


def hands(agent, frame):
    bpy.context.scene.frame_set(frame)
    rig = rigs()[agent]
    bones = [x for x in rig.pose.bones if "hand" in x.name.lower()]
    return np.array([rig.matrix_world @ x.center for x in bones])


def hand_gap(frame):
    return np.linalg.norm(hands(0, frame)[:, None] - hands(1, frame), axis=2).min()


def test_a_couple_holds_hands_on_a_curve_and_lets_go_when_parted(scene):
    people = square(2, frames=120)
    people.companions, people.couples, people.families = 1, 1, 0
    bake()
    before, held = shown([110]), np.stack([hands(1, x) for x in (100, 110)])
    assert hand_gap(110) < 0.1
    bpy.ops.crowd.add_edit(kind="PATH", agent_id=1)
    assert scene.crowd.edits[0].agents == "0 1"
    scene.crowd.edits[0].target.location.y += 1.5
    update()
    assert places(110)[0][1] > roots(before[0])[0, 1] + 1.2 and hand_gap(110) < 0.1
    bpy.ops.crowd.remove_edit()
    bpy.ops.crowd.hide_agent(agent_id=0)
    alone = shown([110])
    assert np.abs(np.stack([hands(1, x) for x in (100, 110)]) - held).max() > 0.05
    np.testing.assert_equal(roots(alone[1]), roots(before[1]))
    bake()
    np.testing.assert_equal(shown([110]), alone)
    bpy.ops.crowd.remove_edit()
    np.testing.assert_equal(shown([110]), before)


def test_fighters_are_frozen_and_hidden_with_regard_to_their_partners(scene):
    red = square(2, frames=300)
    bows, swords = (add_people(n, (x, 0, 0), (x, 0, 0)) for n, x in ((3, 8), (1, -4)))
    for people, team in ((red, "Red"), (bows, "Blue"), (swords, "Blue")):
        people.combat.enabled, people.combat.team = True, team
    bows.combat.weapon, scene.crowd.pose_pass = "BOW", "OFF"
    acts = workflow.bake(scene).acts
    arrow = next(x for x in acts if x.kind == "arrow" and x.other >= 0)
    blow = next(x for x in acts if x.kind == "blow")
    bpy.ops.crowd.hide_agent(agent_id=blow.other)
    updated = shown([frame := round(blow.start * 24) + 10])
    assert not any(x.other == blow.other for x in workflow.bake(scene).acts if x.kind != "look")
    np.testing.assert_equal(shown([frame]), updated)
    assert not scene.crowd.last_bake.warnings
    bpy.ops.crowd.freeze_agents(agent_id=arrow.other)
    assert str(arrow.agent) in scene.crowd.frozen[0].agents.split()
