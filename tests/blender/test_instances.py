"""What Blender evaluates of an instanced bake, against the recording and against rigs."""

import subprocess
import sys
from dataclasses import replace

import bpy
import numpy as np
import pytest
from blender.acted_scenes import bake_sitter, bake_with, going, stage
from blender.crowd_scenes import add_people, box, census, rigs, save, square
from blender.instanced_scenes import bake_as, drawn, instanced_skins, instancers, roots, write
from blender.made_characters import TRUTH, full_person
from blender.made_recordings import add_character, first_performer, skins, walking, writing

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.bake.instances import frame_tables
from crowd_addon.blender.extract.variety import variety_of
from crowd_addon.blender.last_bake.ownership import baked_agent_count
from crowd_addon.cli import main
from crowd_addon.core.errors import CrowdError
from crowd_addon.core.recording.acts import Act


def rigged_skins(frames):
    return np.array([skins(rig, frames) for rig in rigs().values()]).swapaxes(0, 1)


def gaps(one, other):
    """By frame, the farthest that any vertex is from its counterpart."""
    return np.linalg.norm(one - other, axis=-1).max(axis=(1, 2))


def setting_off(frames=72, agents=2):
    """They stand, walk and then run."""
    move = np.clip((np.arange(frames) - 8) / 8, 0, 1)[:, None] * np.ones(agents)
    run = np.clip((np.arange(frames) - 40) / 8, 0, 1)[:, None] * np.ones(agents)
    return walking(TRUTH.motion, agents, frames, move_weight=move, run_weight=run)


@pytest.mark.usefixtures("unplanted")
def test_instances_follow_the_recording_between_frames_and_across_reels(monkeypatch):
    monkeypatch.setattr(frame_tables, "FRAME_TABLE_POINTS", 18)
    turning = np.linspace(-1, 9, 22)[:, None] + np.arange(3)
    recording = write(TRUTH, replace(walking(TRUTH.motion, 3, 22), heading=turning), level="PROXY")
    assert sum("Reel" in obj.name for obj in bpy.data.objects) == 5
    for frame in (-3, *np.arange(1, 22.1, 0.75), 22, 30):
        matrices = np.array([own[0].matrix for own in drawn(frame).values()])
        before, part = divmod(np.clip(frame - 1, 0, 21 - 1e-9), 1)
        position, heading = (
            each[int(before)] * (1 - part) + each[int(before) + 1] * part
            for each in (recording.position, recording.heading)
        )
        np.testing.assert_allclose(matrices[:, :3, 3], position, atol=2e-4)
        ahead = np.c_[np.cos(heading), np.sin(heading)]
        np.testing.assert_allclose(matrices[:, :2, 0], ahead, atol=2e-4)


@pytest.mark.usefixtures("unplanted")
def test_skins_are_those_of_rigs_through_idle_walk_and_run():
    frames = range(1, 73)
    write(TRUTH, setting_off(), rigged=True)
    expected = rigged_skins(frames)
    write(TRUTH, setting_off())
    found = instanced_skins(frames)
    assert gaps(found, expected).max() < 0.06 and gaps(found, expected)[:8].max() < 0.005
    # No pop: nothing moves much faster than it does on the rig.
    assert (gaps(found[1:], found[:-1]) - gaps(expected[1:], expected[:-1])).max() < 0.05
    assert found[..., 2].min() > -0.01


@pytest.mark.parametrize(("shutter", "opens"), [("CENTER", -0.25), ("START", 0), ("END", -0.5)])
@pytest.mark.usefixtures("unplanted")
def test_the_pose_is_held_while_the_shutter_is_open(scene, shutter, opens):
    scene.render.motion_blur_position = shutter
    write(TRUTH, walking(TRUTH.motion, 1))
    first, last, later = (drawn(10 + opens + step)[0][0] for step in (0, 0.5, 1))
    moved = last.matrix[:3, 3] - first.matrix[:3, 3]
    assert np.linalg.norm(moved) == pytest.approx(TRUTH.motion.walk_speed / 48, rel=0.02)
    np.testing.assert_allclose(last.points, first.points + moved, atol=1e-5)
    assert np.abs(later.points - first.points - 2 * moved).max() > 0.01


def test_agents_enter_and_leave_and_keep_their_identity(scene):
    active = np.ones((48, 4), bool)
    active[:10, 0] = active[20:, 1] = active[:, 2] = False
    write(TRUTH, walking(TRUTH.motion, 4, active=active), level="PROXY")
    shown = {frame: drawn(frame) for frame in (10, 11, 20, 21)}
    assert [list(each) for each in shown.values()] == [[1, 3], [0, 1, 3], [0, 1, 3], [0, 3]]
    assert len({each[3][0].key for each in shown.values()}) == 1
    assert baked_agent_count(scene) == 3


def test_far_from_the_origin_in_centimeters(scene):
    scene.unit_settings.scale_length = 0.01
    near = walking(TRUTH.motion, 2)
    write(TRUTH, near)
    expected = instanced_skins([20])
    assert np.ptp(expected[0, 0, :, 2]) == pytest.approx(173, abs=5)
    unit = scene.unit_settings.scale_length
    offset = np.array([4e6, -7e6, 3e4]) * unit
    write(TRUTH, replace(near, position=near.position + offset))
    # Only the object is far away, so the crowd can be brought back without loss.
    instancers()[0].location = np.array(instancers()[0].location) - offset / unit
    np.testing.assert_allclose(instanced_skins([20]), expected, atol=0.05)


@pytest.mark.usefixtures("unplanted")
def test_sitting_and_a_cheer_are_those_of_the_rig(scene):
    stage(seconds=9)[0].variety.height_spread = 0
    scene.crowd.pose_pass, scene.crowd.instances.viewport.level = "OFF", "FULL"
    acts = bake_sitter().acts
    (sit,) = [act for act in acts if act.kind == "sit"]
    acts.append(Act("clip", sit.agent, sit.start + 2, sit.end - 1.5, "cheer"))
    frames, found = range(1, min(round(24 * sit.end) + 6, scene.frame_end), 2), []
    for mode, read in (("RIGS", rigged_skins), ("INSTANCES", instanced_skins)):
        scene.crowd.bake_mode = mode
        bake_sitter(acts=acts)
        found.append(read(frames))
    assert found[1][..., 2].max(axis=(1, 2)).min() < 1.45
    assert gaps(*found).max() < 0.1 and np.median(gaps(*found)) < 0.02


def test_a_clip_takes_the_whole_body_of_one_who_stands(scene):
    stage(seconds=4)
    scene.crowd.pose_pass, scene.crowd.instances.viewport.level = "OFF", "FULL"
    found = []
    for mode, read in (("RIGS", rigged_skins), ("INSTANCES", instanced_skins)):
        scene.crowd.bake_mode = mode
        bake_with([going((0, 0))], acts=[Act("clip", 0, 0.5, 3.5, "cheer")])
        found.append(read(range(1, 96, 2)))
    assert found[1][..., 2].max() > found[1][0, ..., 2].max() + 0.15
    assert gaps(*found).max() < 0.1


def test_gestures_come_at_their_rate_and_without_pops(scene):
    people = square()
    people.variety.gesture_rate, people.variety.height_spread = 6, 0
    people.variety.gestures.add().kind = "CHEER"
    variety, _ = variety_of(scene, people, [TRUTH])
    write(TRUTH, walking(TRUTH.motion, 8, 481), level="PROXY", varieties=[variety])
    found = instanced_skins(range(1, 482))
    cheers = found[..., 2].max(axis=2) > 1.85
    assert cheers.any(axis=0).all()
    assert 0.1 < cheers.mean() < 0.35 and not cheers.all(axis=1).any()
    assert gaps(found[1:], found[:-1]).max() < 0.4


@pytest.mark.parametrize("locomotion", ["SWIM", "FLY"])
def test_swimmers_and_flyers_pitch_and_bank_as_rigs_do(scene, locomotion):
    scene.frame_end, scene.crowd.instances.viewport.level = 72, "FULL"
    bpy.ops.crowd.add_population()
    people = scene.crowd.populations[0]
    people.locomotion, people.count, people.flock.bounds = locomotion, 4, box("Space", (25, 25, 15))
    recording, frames = workflow.bake(scene), range(1, 73, 7)
    assert np.abs(recording.pitch).max() > 0.05 and np.abs(recording.bank).max() > 0.02
    expected = rigged_skins(frames)
    bake_as("INSTANCES")
    size = np.ptp(expected[0, 0], axis=0).max()
    assert gaps(instanced_skins(frames), expected).max() < 0.08 * size
    ahead = np.array([own[0].matrix[:3, :2] for own in drawn(40).values()])
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    pitch, bank = recording.pitch[39], recording.bank[39]
    np.testing.assert_allclose(ahead[:, 2, 0], np.sin(pitch), atol=1e-3)
    np.testing.assert_allclose(ahead[:, 2, 1], -np.sin(bank) * np.cos(pitch), atol=1e-3)


def flipbook_bytes():
    """Of the vertices in the file, and of those that Blender has evaluated."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    count = sum(len(mesh.vertices) for mesh in bpy.data.meshes if "Poses" in mesh.name)
    for obj in bpy.data.objects:
        # An outfit's meshes share their vertices with those of the flipbook.
        if obj.modifiers and not obj.users_scene and "Outfit" not in obj.name:
            geometry = obj.evaluated_get(depsgraph).evaluated_geometry()
            count += sum(len(each.mesh.vertices) for each in geometry.instance_references() if each)
    return 12 * count


def test_the_library_keeps_to_its_budget_with_poses_that_are_near():
    frames, recording = range(1, 73, 3), setting_off(agents=6)
    write(TRUTH, recording)
    expected, free = instanced_skins(frames), flipbook_bytes()
    write(TRUTH, recording, flipbook_bytes=free // 2)
    assert free // 3 < flipbook_bytes() <= free // 2
    assert 0 < gaps(instanced_skins(frames), expected).max() < 0.15
    before = census()
    with pytest.raises(CrowdError, match=r"need at least \d+ MB.*Raise it"):
        write(TRUTH, recording, flipbook_bytes=2**20)
    assert census() == before


def test_populations_with_the_same_character_share_one_library(scene):
    rig, _ = full_person()
    square(count=2, frames=4)
    add_people(2, (0, 5, 0), (5, 5, 0))
    for people in scene.crowd.populations:
        people.characters.add().rig = rig
    bake_as("INSTANCES")
    assert len(instancers()) == 2 and len(drawn(2)) == 4
    assert sum("Poses" in mesh.name for mesh in bpy.data.meshes) == 1


def test_a_mesh_whose_vertices_change_with_its_pose_is_refused(scene):
    rig, body = full_person()
    body.modifiers.new("Merge", "WELD").merge_threshold = 0.02
    add_character(scene, rig)
    performer = first_performer(scene)
    before = census()
    with pytest.raises(CrowdError, match="'Mannequin Body' changes with its pose"):
        write(performer)
    assert census() == before


def test_a_cancelled_bake_leaves_the_last_and_clear_leaves_nothing(scene):
    empty, recording = census(), write(TRUTH, walking(TRUTH.motion, 3, 6), level="PROXY")
    blocks, places = census(), roots(4)
    moved = replace(recording, position=recording.position + 1)
    for stop in (0.0, 0.3, 0.6, 0.9):
        slices = writing(scene, moved, [[TRUTH]], ["People"], rigged=np.arange(3) == 0)
        next(done for done in slices if done >= stop)
        slices.close()
        assert census() == blocks
        np.testing.assert_array_equal(roots(4), places)
    write(TRUTH, moved, level="PROXY")
    assert census() == blocks
    np.testing.assert_allclose(roots(4), places + 1, atol=1e-3)
    assert workflow.clear(scene) == 3 and census() == empty


WITHOUT_ADD_ON = """
import sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert not hasattr(bpy.context.scene, "crowd")
bpy.context.scene.frame_set(30)
for each in bpy.context.evaluated_depsgraph_get().object_instances:
    if each.is_instance and each.object.data.polygons:
        print("at", *each.matrix_world.translation)
"""


@pytest.mark.usefixtures("unplanted")
def test_the_command_saves_a_file_that_plays_without_the_add_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square()
    save(tmp_path / "in.blend")
    assert main("bake in.blend -o out.blend --mode instances --recording out.npz".split()) == 0  # noqa: SIM905
    command = [sys.executable, "-c", WITHOUT_ADD_ON, tmp_path / "out.blend"]
    output = subprocess.check_output(command, text=True)
    found = np.array([line.split()[1:] for line in output.splitlines() if line[:3] == "at "], float)
    expected = api.Recording.load("out.npz").position[29]
    found, expected = (each[each[:, 0].argsort()] for each in (found, expected))
    np.testing.assert_allclose(found, expected, atol=2e-4)
