"""Characters that other people made. They are not part of the repository."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from blender import acted_scenes
from blender.crowd_scenes import rigs, square
from blender.instanced_scenes import drawn, write
from blender.made_recordings import add_character, bake, first_performer, footing, skins, walking
from blender.made_rigs import figure_error, joint_names, seam

from crowd_addon.core.recording.acts import Act

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "characters"
QUATERNIUS = "quaternius/AnimationLibrary_Godot_Standard.gltf"
FEET = {
    QUATERNIUS: (2, "DEF-foot.L"),
    "kaykit_knight.glb": (2, "foot.l"),
    "cesium_man.gltf": (2, "Node_9"),
    "m2m_horse.glb": (4, "back_leg_foot_l"),
}

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason=f"{FOLDER} is absent")


def imported(scene, file):
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / file))
    return add_character(scene, next(obj for obj in scene.objects if obj.type == "ARMATURE"))


@pytest.mark.parametrize(
    ("file", "clips", "facing", "parts"),
    [
        (QUATERNIUS, ["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"], "-Y", 1),
        ("kaykit_knight.glb", ["Idle", "Walking_A", "Running_A"], "-Y", 15),
        ("cesium_man.gltf", [None, "Anim_0", None], "+X", 1),
        ("m2m_horse.glb", ["Idle", "Walk", "Run"], "-Y", 1),
    ],
)
def test_the_right_clips_are_found_and_agents_stand_on_the_ground(
    scene, file, clips, facing, parts
):
    character = imported(scene, file)
    actions = (character.idle_action, character.walk_action, character.run_action)
    assert [action and action.name for action in actions] == clips
    assert character.found_facing == facing
    assert not character.caution
    character.height = 1.8
    performer = first_performer(scene)
    legs = joint_names(performer, [leg.joints for leg in performer.anatomy.legs])
    assert (len(legs), legs[0][-1]) == FEET[file]
    assert all(24 <= len(leg.sole) <= 40 for leg in performer.anatomy.legs)
    assert figure_error(performer) < 1e-4
    rig = bake(scene, performer)[0]
    assert len(rig.children) == parts
    feet = footing(skins(rig, range(1, 49)))
    assert -0.04 < feet.lowest < 0.01
    assert feet.skate < 0.45


def test_the_quaternius_human_barely_skates_at_a_normal_pace(scene):
    assert imported(scene, QUATERNIUS).walk_speed == pytest.approx(1.1, abs=0.04)
    performer = first_performer(scene)
    rig = bake(scene, performer, walking(performer.motion, speed=1.34))[0]
    feet = footing(skins(rig, range(1, 49)))
    assert feet.skate < 0.08
    assert -0.03 < feet.lowest <= feet.highest < 0.02


@pytest.mark.parametrize("speed", [0.9, 1.3, 1.7])
def test_the_knights_short_legs_keep_his_long_feet_planted(scene, speed):
    people = square(count=1, frames=96)
    people.speed, people.speed_spread = speed, 0
    imported(scene, "kaykit_knight.glb")
    bpy.ops.crowd.bake()
    assert footing(skins(rigs()[0], range(1, 97))).skate < 0.04


def test_a_shark_has_no_feet_and_its_bite_is_no_walk(scene):
    character = imported(scene, "m2m_shark.glb")
    assert (character.walk_action, character.leg_count) == (None, 0)
    character.walk_action = bpy.data.actions["Swim Horizontal"]
    character.walk_speed_override = 1.5
    performer = first_performer(scene)
    assert not performer.anatomy.legs
    assert any("No feet were found" in warning.message for warning in performer.warnings)


@pytest.mark.parametrize(
    ("file", "part", "bone"),
    [("m2m_human_addon.glb", "head", "head"), ("valid/MENA_M_1_Busi.glb", "left_hand", "LeftHand")],
)
def test_a_bone_inside_the_skull_or_the_palm_is_no_head_or_hand(scene, file, part, bone):
    assert getattr(imported(scene, file), f"found_{part}") == bone


def test_a_crawl_is_not_taken_for_a_walk(scene):
    assert imported(scene, "m2m_human_addon.glb").borrowed == {"IDLE", "WALK", "RUN"}


def test_arnaud_takes_the_clips_of_his_own_files(scene):
    bpy.ops.import_scene.fbx(filepath=str(FOLDER / "arnaud" / "arnaud.fbx"))
    for name in ("walk", "jog"):
        bpy.ops.crowd.import_clips(filepath=str(FOLDER / "arnaud" / f"{name}.fbx"), rig="Hips")
    add_character(scene, scene.objects["Hips"])
    performer = first_performer(scene)
    speeds = performer.motion.walk_speed, performer.motion.run_speed
    assert speeds == pytest.approx((1.07, 3.13), abs=0.02)
    assert not performer.warnings and figure_error(performer) < 1e-4


def test_a_short_fast_take_is_cut_and_a_rearing_horse_is_no_humanoid(scene):
    character = imported(scene, "cesium_man.gltf")
    bpy.ops.crowd.import_clips(filepath=str(FOLDER.parent / "mocap" / "16_46_run.bvh"))
    assert character.run_action.frame_range[1] / 24 == pytest.approx(0.68, abs=0.04)
    with pytest.raises(RuntimeError, match="no two legs and two arms"):
        bpy.ops.crowd.import_clips(filepath=str(FOLDER / "m2m_horse.glb"))


def test_a_captured_walk_replaces_the_rigs_own(scene):
    character = imported(scene, QUATERNIUS)
    bpy.ops.crowd.import_clips(filepath=str(FOLDER.parent / "mocap" / "16_15_walk.bvh"), rig="Rig")
    assert (character.walk_action.name, character.idle_action.name) == ("16_15_walk", "Idle_Loop")
    performer = first_performer(scene)
    walk = performer.clips["walk"]
    assert walk.seconds / walk.cycles == pytest.approx(1.17, abs=0.06)
    assert seam(performer, "walk") < 1 and not performer.warnings
    assert np.isclose(performer.motion.walk_speed, 1.07, atol=0.1)


def test_clips_from_files_with_another_rest_pose_are_pointed_out(scene):
    for name in ("arnaud", "walk"):
        bpy.ops.import_scene.fbx(filepath=str(FOLDER / "arnaud" / f"{name}.fbx"))
    assert "rest pose differs" in add_character(scene, scene.objects["Hips"]).caution
    bpy.data.objects.remove(scene.objects["Hips.001"])
    assert "travels 1.07 m/s" in first_performer(scene).warnings[-1].message


def cast_in(people, file, height):
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / file))
    character = people.characters.add()
    character.rig = next(obj for obj in set(bpy.data.objects) - before if obj.type == "ARMATURE")
    character.height = height


@pytest.mark.parametrize("pose_pass", ["ALL", "OFF"])
@pytest.mark.parametrize(("file", "height"), [("kaykit_knight.glb", 1.6), ("cesium_man.gltf", 1.5)])
def test_different_rigs_shake_hands(scene, file, height, pose_pass):
    one, other = acted_scenes.stage(2, seconds=7)
    scene.crowd.pose_pass = pose_pass
    cast_in(one, QUATERNIUS, 1.83)
    cast_in(other, file, height)
    recording = acted_scenes.bake_friends()
    assert recording.report.warnings == []
    (gap,) = acted_scenes.handshake_gaps(recording)
    assert gap < (0.01 if pose_pass == "ALL" else 0.03)


def test_a_character_whose_idle_is_a_stride_puts_both_feet_before_the_seat():
    cast_in(acted_scenes.stage()[0], QUATERNIUS, 1.83)
    recording = acted_scenes.bake_sitter()
    (act,) = acted_scenes.acts_of(recording, "sit")
    frames = acted_scenes.frames_of(recording, act.start + 0.7, act.end - 2, 6)
    feet = acted_scenes.part_of(0, "left_foot", "right_foot").track(frames)
    assert feet[..., 1].max() < -0.25
    assert feet[..., 2].min() == pytest.approx(0, abs=0.01)
    assert np.ptp(feet[1:], axis=0).max() < 0.005  # once the last step has landed
    assert acted_scenes.seat_contact(0, 0.45) == pytest.approx(-0.008, abs=0.02)


def arnaud(scene, *clips):
    acted_scenes.stage()
    bpy.ops.import_scene.fbx(filepath=str(FOLDER / "arnaud" / "arnaud.fbx"))
    for name in clips:
        bpy.ops.crowd.import_clips(filepath=str(FOLDER / "arnaud" / f"{name}.fbx"), rig="Hips")
    return add_character(scene, scene.objects["Hips"])


def test_skin_on_a_bone_above_the_hips_sits_down_with_the_rest(scene):
    arnaud(scene)
    (act,) = acted_scenes.acts_of(acted_scenes.bake_sitter(), "sit")
    pelvis = acted_scenes.BodyPart(rigs()[0], "Pelvis", branch=False)
    assert pelvis.track([24 * (act.start + 2.5)])[..., 2].mean() < 0.7


def test_a_clip_that_crosses_the_arms_does_not_turn_the_body_round(scene):
    arnaud(scene, "crossarms")
    acts = [Act("clip", 0, 0.5, 9, "crossarms")]
    recording = acted_scenes.bake_with([acted_scenes.going((0, 0))], acts=acts)
    left, right = (
        acted_scenes.part_of(0, foot).track(range(24, 200, 24)).mean(axis=1)
        for foot in ("left_foot", "right_foot")
    )
    x, y, _ = (left - right).T
    assert np.cos(np.arctan2(-x, y) - recording.heading[0, 0]).min() > 0.8


@pytest.mark.usefixtures("unplanted")
@pytest.mark.parametrize("file", FEET)
def test_an_instance_has_the_shape_of_its_rig_at_every_level(scene, file):
    imported(scene, file)
    performer = first_performer(scene)
    recording = walking(performer.motion, 1, 8)
    (expected,) = skins(bake(scene, performer, recording)[0], [6])
    write(performer, recording)
    counts = []
    for level, tolerance in (("FULL", 0.02), ("REDUCED", 0.04), ("LOW", 0.1), ("PROXY", 0.2)):
        scene.crowd.instances.viewport.level = level
        (found,) = drawn(6)[0]
        counts.append(found.triangles)
        for end in (np.min, np.max):
            gaps = end(found.points, axis=0) - end(expected, axis=0)
            gaps = gaps[2] if level == "PROXY" else gaps  # which may lose a thin prop
            assert np.abs(gaps).max() < tolerance * np.ptp(expected, axis=0).max()
    assert counts[0] > counts[1] > counts[2] > counts[3] < 400
