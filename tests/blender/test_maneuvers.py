"""Jumps, ducks, crawls and rides from recordings made by hand, as Blender plays their bakes."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from blender.acted_scenes import add_animal, frames_of, worst_jerk
from blender.crowd_scenes import census, rigs
from blender.instanced_scenes import instanced_skins, instancers
from blender.made_characters import FPS, TRUTH, full_person
from blender.made_recordings import go_to, skin_of
from blender.planned_scenes import bake_course, contact_of, maneuvers, planners, skin_in

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.bake.curves import new_clip_action
from crowd_addon.blender.characters.cast import cast_of
from crowd_addon.blender.characters.mannequin import mannequin_clip
from crowd_addon.blender.extract.motion_planning import with_maneuvers

COURSE = [("run", 2), ("jump", 1.25), ("walk", 2), ("duck", 2), ("walk", 2), ("crawl", 4)]


def own_action(name, built_in, slowed=1.0):
    clip = mannequin_clip(built_in)
    clip = replace(clip, seconds=clip.seconds * slowed)
    return new_clip_action(name, clip, TRUTH.bones, np.ones((len(TRUTH.bones), 10), bool), FPS)


def test_scenario_files_get_the_measures_of_the_mannequin():
    planners(rides=True).variety.height_spread = 0
    measured = maneuvers()
    assert list(measured) == [each.name for each in api.human_maneuvers()]
    for usual in api.human_maneuvers():
        for name, value in vars(measured[usual.name]).items():
            if usual.kind != "jump" and name in ("low", "high", "ahead", "behind"):
                value = value.min() if name == "low" else value.max()
            assert getattr(usual, name) == pytest.approx(value, abs=0.01), (usual.name, name)


def test_the_measures_hold_for_the_tallest_and_the_shortest():
    people = planners()
    people.variety.height_spread = 0
    even = maneuvers()
    people.variety.height_spread = 0.04
    spread = maneuvers()
    assert spread["crawl"].high == pytest.approx(1.1 * even["crawl"].high)
    assert spread["jump"].low == pytest.approx(0.9 * even["jump"].low)


@pytest.mark.parametrize(("grade", "turn"), [(0, 0), (0.2, 0.02)])
def test_what_touches_the_ground_stays_there_and_nothing_pops(grade, turn):
    planners()
    recording = bake_course([*COURSE, ("walk", 1)], grade, turn)
    running = worst_jerk(0, frames_of(recording, 0.5, 1.8))
    for act in recording.acts:
        contact = contact_of(skin_in(recording, act.start - 0.2, act.end + 0.2), grade)
        assert contact.slide < 0.1 and contact.lowest.min() > -0.02, act.clip
        assert contact.lowest.max() > 0.8 if act.clip == "jump" else contact.lowest.max() < 0.015
        for join in (act.start, act.end):
            assert worst_jerk(0, frames_of(recording, join - 0.15, join + 0.15)) < 1.7 * running
    tracks = {track.name for track in rigs()[0].animation_data.nla_tracks}
    assert tracks >= {"Jump", "Duck", "Crawl Down", "Crawl", "Crawl Up", "Pose"}


@pytest.mark.usefixtures("unplanted")
def test_instances_play_the_same_clips_as_rigs(scene):
    planners()
    scene.crowd.pose_pass, scene.crowd.instances.viewport.level = "OFF", "FULL"
    recording = bake_course([("run", 0.5), ("jump", 1), ("duck", 2), ("crawl", 3.5)])
    frames = frames_of(recording, 0, 99, step=5)
    rigged = skin_in(recording)[::5]
    bpy.ops.crowd.clear()  # the course is shorter than the scene, whose bake would lengthen it
    scene.crowd.bake_mode = "INSTANCES"
    bake_course([("run", 0.5), ("jump", 1), ("duck", 2), ("crawl", 3.5)])
    assert not rigs() and np.ptp(rigged[..., 2].max(axis=1)) > 1.2
    gaps = instanced_skins(frames)[:, 0] - rigged
    lifts = gaps[..., 2].mean(axis=1)  # out of the ground, in a fade
    gaps[..., 2] -= lifts[:, None]
    assert np.linalg.norm(gaps, axis=2).mean(axis=1).max() < 0.03 and np.median(abs(lifts)) < 0.01


def test_a_rider_is_a_rig_on_a_board_who_puts_a_foot_down_to_wait(scene):
    planners(rides=True)
    scene.crowd.bake_mode, before = "INSTANCES", census()
    recording = bake_course([("skateboard", 2), ("wait", 2), ("skateboard", 1.5)], grade=0.1)
    body, board = sorted(rigs()[0].children, key=lambda part: part.name, reverse=True)
    assert not instancers() and board.name.endswith("Board")
    soles = []
    for frame in frames_of(recording, 0, 99, step=3):
        go_to(frame)
        wheels, skin = (skin_of([part]) @ (-0.1, 0, 1) for part in (board, body))
        assert wheels.min() == pytest.approx(0, abs=0.004)
        soles.append(skin.min())
    assert soles[8] == pytest.approx(0.09, abs=0.015)  # coasting
    assert soles[22:32] == pytest.approx([0] * 10, abs=0.005)
    workflow.clear(scene)
    assert census() == before


def test_a_characters_own_clips_are_found_by_name_and_measured():
    people = planners()
    people.variety.height_spread = 0
    people.characters.add().rig, _ = full_person()
    for name, built_in in (("Crawl_Loop", "crawl"), ("Big Leap", "jump"), ("Jumping", "cheer")):
        own_action(name, built_in, slowed=1.25)
    own_action("Crouch_Idle", "duck")
    found = maneuvers()
    sources = [people.planning.moves[name].found for name in ("Jump", "Duck", "Crawl")]
    assert [line.split(": ")[1].split(",")[0] for line in sources] == [
        *("Big Leap", "Built-in", "Crawl_Loop")
    ]
    assert found["crawl"].seconds == pytest.approx(1.125)
    assert found["crawl"].travel[-1] == pytest.approx(0.62, abs=0.04)
    assert found["jump"].low.max() == pytest.approx(1.01, abs=0.03)
    people.planning.moves["Jump"].enabled = people.planning.moves["Duck"].enabled = False
    recording = bake_course([("walk", 1), ("crawl", 4.5), ("walk", 0.5)])
    assert contact_of(skin_in(recording, 1, 5.5)).slide < 0.1

    people.planning.moves["Crawl"].clip = "Built-in"
    recording = bake_course([("walk", 1), ("crawl", 4.5), ("walk", 0.5)])
    assert contact_of(skin_in(recording, 1, 5.5)).slide < 0.1
    assert "Built-in" in people.planning.moves["Crawl"].found


def test_a_picked_clip_that_cannot_serve_is_refused_with_the_reason(scene):
    people = planners()
    people.characters.add().rig, _ = full_person()
    cast = cast_of(scene, people)
    for move, clip, reason in (
        ("Jump", "Run", "does not take off"),
        ("Duck", "Walk", "hardly lower"),
        ("Duck", "Idle", "covers no ground"),
        ("Duck", "Nonesuch", "has the clip 'Nonesuch'"),
    ):
        for row in people.planning.moves:
            row.enabled, row.clip = row.name == move, clip
        with pytest.raises(api.CrowdError, match=reason):
            with_maneuvers(scene, people, cast)


def test_an_animal_borrows_nothing_and_plans_with_its_length():
    add_animal(planners(rides=True))
    (performer,) = workflow.prepare(bpy.context.scene).casts[0]
    assert not performer.motion.maneuvers and min(performer.motion.reach[:2]) > 0.7
    assert any("no skating clip" in notice.message for notice in performer.warnings)


def test_a_crawl_may_start_from_a_stand():
    planners()
    recording = bake_course([("wait", 1), ("crawl", 4), ("walk", 0.5)])
    contact = contact_of(skin_in(recording, 0.8, 2.6))
    assert contact.slide < 0.1 and contact.lowest.min() > -0.03
