"""Audiences as Blender plays them."""

import bpy
import numpy as np
import pytest
from blender import edited_scenes
from blender.acted_scenes import add_animal, face_of, joints_of, worst_jerk
from blender.crowd_scenes import add, key, places, rigs, simulate, square
from blender.instanced_scenes import bake_as, drawn
from blender.made_characters import TRUTH, full_person
from blender.made_recordings import add_character, go_to, skins
from blender.seated_scenes import audience, cue, paint, stand

from crowd_addon.blender.overlays.proxies import proxies_of
from crowd_addon.core.maths.rotations import unit

FLOOR, SEAT = 2.0, 2.45


def skins_at(frame):
    if rigs():
        return [skins(rig, [frame])[0] for rig in rigs().values()]
    return [pieces[0].points for pieces in drawn(frame).values()]


def warnings(scene):
    return " ".join(notice.message for notice in scene.crowd.last_bake.warnings)


@pytest.mark.parametrize(("mode", "own"), [("RIGS", False), ("INSTANCES", False), ("RIGS", True)])
def test_they_rest_on_their_seats_and_a_wave_lifts_one_after_another(scene, mode, own):
    people = audience(stand(1, 3.5), frames=130)
    if own:
        add_character(scene, full_person()[0]).height = 1.6
    cue(people, "WAVE", frame=10, speed=1.2, width=1.2)
    bake_as(mode)
    assert not warnings(scene)
    for frame in (1, 130):
        for skin in skins_at(frame):
            assert skin[skin[:, 0] < -0.04, 2].min() == pytest.approx(SEAT - 0.01, abs=0.03)
            assert skin[:, 2].min() == pytest.approx(FLOOR, abs=0.025)
            assert skin[:, 2].max() < FLOOR + 1.5
    tops = np.array([[skin[:, 2].max() for skin in skins_at(f)] for f in range(10, 130, 4)])
    order = np.argsort([skin[:, 1].mean() for skin in skins_at(1)])
    assert tops.max(axis=0).min() > FLOOR + 1.75
    assert (np.diff(tops.argmax(axis=0)[order]) > 0).all()


def test_each_kind_of_cue_shows_and_none_jolts(scene):
    people = audience(stand(1, 0.95), frames=480)
    kinds = "CLAP", "CHEER", "STAND_AND_CLAP", "STAND_AND_CHEER"
    for number, kind in enumerate(kinds):
        cue(people, kind, frame=5 + 120 * number, duration=2.2)
    bake_as("RIGS")
    head, left, right = (TRUTH.bones.index(name) for name in ("head", "hand.L", "hand.R"))
    for number, kind in enumerate(kinds):
        joints = joints_of(0, 120 * number + np.arange(40, 52) - 20 * (number < 2))
        apart = np.linalg.norm(joints[:, left] - joints[:, right], axis=1)
        assert (joints[:, head, 2].min() > FLOOR + 1.5) == ("STAND" in kind)
        if "CLAP" in kind:
            assert apart.min() < 0.1 < 0.25 < apart.max()
        else:
            assert (joints[:, left, 2] > joints[:, head, 2] - 0.05).all()
    assert worst_jerk(0, [*range(120, 230)]) < 0.12 and worst_jerk(0, [*range(360, 480)]) < 0.12


def test_heads_follow_what_they_look_at(scene):
    people = audience(stand(1, 0.95), frames=72, turn=np.pi / 2)
    ball = people.audience.look_at = add("Ball", None)
    key(ball, "location", {1: (6, -5, 3), 72: (6, 5, 3)})
    bake_as("RIGS")
    for frame in (8, 64):
        go_to(frame)
        eyes, way = face_of(0)
        assert way @ unit(np.array(ball.location) - eyes) > 0.97


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
@pytest.mark.parametrize("own", [False, True])
def test_the_paint_picks_the_color_of_the_tops(scene, mode, own):
    scene.crowd.pose_pass, steps = "OFF", stand(2, 2)
    people = audience(steps, frames=2)
    bpy.ops.crowd.add_section()
    section = people.placement.sections[0]
    section.color, section.share = (0, 0.8, 0), 1
    section.paint = paint(steps, "Front", lambda co: 0.0)
    steps.vertex_groups["Front"].add(range(8), 1, "REPLACE")
    if own:
        rig, body = full_person()
        add_character(scene, rig)
        bake_as(mode)
        assert "do not wear their sections' colors" in warnings(scene)
        people.placement.team_material = body.data.materials[0]
    bake_as(mode)
    if mode == "RIGS":
        tops = [x.children[0].material_slots[0].material.diffuse_color for x in rigs().values()]
    else:
        name = "crowd_color_1_1" if own else "crowd_color_top"
        tops = [pieces[0].attributes[name] for pieces in drawn(1).values()]
    assert [top[0] + top[2] < 0.01 and top[1] > 0.4 for top in tops] == [True] * 3 + [False] * 3


def test_walkers_pass_an_audience_and_a_standing_one_takes_cues(scene):
    square(count=2, frames=40)
    cue(audience(stand(1, 2), frames=40, posture="STAND"), "WAVE", speed=100, width=100)
    bake_as("RIGS")
    assert (np.linalg.norm(places(40) - places(1), axis=1) > 1).tolist() == [True] * 2 + [False] * 3
    for skin in skins_at(25)[2:]:
        assert skin[:, 2].min() == pytest.approx(SEAT, abs=0.01) and skin[:, 2].max() > SEAT + 1.9


def test_what_a_character_cannot_do_is_reported(scene):
    people = audience(stand(1, 1))
    cue(people, "CLIP", clip="Boo")
    add_animal(people)
    bake_as("RIGS")
    assert "cannot sit on a seat" in warnings(scene) and "has no clip 'Boo'" in warnings(scene)


def test_the_preview_shows_who_sits_and_who_is_up(scene):
    cue(audience(stand(1, 1), frames=72), "WAVE", frame=10)
    recording, sizes = simulate(), np.array([[0.2, 1.8]])
    sitting, up = (proxies_of(recording, sizes, frame) for frame in (0, 33))
    assert sitting.points[:, 2].max() < 1.4 < 2 < up.points[:, 2].max()
    assert up.colors.mean() > sitting.colors.mean()


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_edits_leave_spectators_seated_and_their_neighbors_alone(scene, mode):
    scene.crowd.bake_mode = mode
    cue(audience(stand(1, 3.5), frames=48), "CLAP", frame=20)
    before = edited_scenes.bake()
    edited_scenes.add_edit("HIDE", 0)
    edited_scenes.add_edit("MOVE", 1, offset=(2, 0, 0))
    edited_scenes.add_edit("RETIME", 2, delay=30)
    edited_scenes.add_edit("CLIP", 3, clip="cheer", start_frame=1, end_frame=60)
    edited_scenes.add_edit("GOALS", 4).goals.add().target = add("Kiosk", None, (3, 0, 0))
    after = edited_scenes.update()
    np.testing.assert_equal(after[5], before[5])
    tops = {agent: own["points"][2][:, 2].max() - FLOOR for agent, own in after.items()}
    assert list(tops) == [1, 2, 3, 4, 5] and max(tops[n] for n in (1, 2, 4)) < 1.45 < tops[3] < 1.8
    assert after[1]["points"][0] - before[1]["points"][0] == pytest.approx(
        np.broadcast_to([2, 0, 0], after[1]["points"][0].shape), abs=0.03
    )


def test_hiding_a_spectator_leaves_the_feet_of_a_walker_on_a_slope(scene):
    audience(stand(1, 0.95), frames=48)
    square(count=1)
    scene.objects["Floor"].rotation_euler.y = -0.2
    before, walker = edited_scenes.bake(), edited_scenes.WEST
    edited_scenes.add_edit("HIDE", 0)
    np.testing.assert_equal(edited_scenes.bake()[walker], before[walker])
