"""Measured trajectories, from a file to a bake."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import places, reload, rigs
from blender.exported_scenes import bake, export, skins
from blender.made_characters import action_of, person

from crowd_addon import cli
from crowd_addon.blender.extract.fingerprint import scene_fingerprint


@pytest.fixture
def corridor(tmp_path):
    """Two who cross in 4 s, tracked by their heads in cm. The second is lost for a while."""
    lines = ["# framerate: 16 fps", "# id frame x/cm y/cm z/cm"]
    for frame in range(65):
        sway = 4 * np.sin(frame / 16 * 2 * np.pi * 0.9)
        lines.append(f"7 {frame} {7.5 * frame} {sway:.1f} 176")
        lines += [f"9 {frame} {500 - 6 * frame} {100 + sway:.1f} 168"] * (not 12 < frame < 48)
    (path := tmp_path / "Gang ü.txt").write_text("\n".join(lines))
    return path


def test_they_walk_with_planted_feet_and_need_the_file_no_more(scene, corridor, tmp_path):
    bpy.ops.crowd.import_trajectories(filepath=str(corridor))
    corridor.unlink()
    scene = reload(tmp_path / "moved.blend")
    assert (scene.frame_end, scene.crowd.populations[0].name) == (97, "Gang ü")
    bpy.ops.crowd.bake()
    np.testing.assert_allclose(places(13), [[0.6, 0, 0], [4.52, 1, 0]], atol=0.02)
    assert [len(skins(frame)) for frame in (13, 49, 85)] == [2, 1, 2]
    soles = np.array([skins(frame)[0] for frame in range(24, 60)])
    is_down = (soles[1:, :, 2] < 0.004) & (soles[:-1, :, 2] < 0.004)
    slips = np.linalg.norm(np.diff(soles[..., :2], axis=0), axis=2)[is_down] * 24
    assert is_down.any(axis=1).mean() > 0.8
    assert np.median(slips) < 0.05

    settings, baked = scene.crowd.populations[0].trajectories, scene_fingerprint(scene)
    settings.paths.rotation_euler.z, settings.start_frame = np.pi / 2, -11
    assert scene_fingerprint(scene) != baked
    bpy.ops.crowd.bake()
    np.testing.assert_allclose(places(1)[0], [0, 0.6, 0], atol=0.02)
    assert [row.kind for row in scene.crowd.last_bake.warnings] == ["off_ground"]


def test_edits_and_freezing_work_on_them(scene, corridor):
    bpy.ops.crowd.import_trajectories(filepath=str(corridor))
    bpy.ops.crowd.bake()
    before = places(13)
    bpy.ops.crowd.freeze_agents(agent_id=0)
    scene.crowd.populations[0].trajectories.paths.location.y = 0.5
    bpy.ops.crowd.add_edit(kind="GOALS", agent_id=1)
    edit = scene.crowd.edits[-1]
    edit.start_frame = 14
    (edit.goals[0] if edit.goals else edit.goals.add()).target = bpy.data.objects.new("Exit", None)
    scene.collection.objects.link(edit.goals[0].target)
    edit.goals[0].target.location = (6, 2, 0)
    bpy.ops.crowd.bake()
    np.testing.assert_allclose(places(13) - before, [[0, 0, 0], [0, 0.5, 0]], atol=1e-3)
    assert np.linalg.norm(places(97)[1] - (6, 2, 0)) < 0.7


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
def test_our_own_exports_come_back_by_the_command(scene, tmp_path, suffix):
    bake()
    expected, turns = places(20), [rig.rotation_euler.z for rig in rigs().values()]
    paths, result = str(export(tmp_path / f"paths{suffix}")), str(tmp_path / "again.blend")
    assert cli.main(["import", paths, "-o", result, "--smoothing", "0"]) == 0
    bpy.ops.wm.open_mainfile(filepath=result)
    assert (bpy.context.scene.frame_end, len(skins(1))) == (20, 2)
    np.testing.assert_allclose(places(20), expected, atol=1e-3)
    found = [rig.rotation_euler.z for rig in rigs().values()]
    np.testing.assert_allclose(found, turns, atol=1e-3 if suffix == ".csv" else 0.3)


def test_a_refused_file_adds_nothing_and_deleted_paths_are_named(scene, corridor, tmp_path):
    (bad := tmp_path / "bad.csv").write_text("id,frame,x,y\n1,0,0,0\n1,1,0,0\n")
    with pytest.raises(RuntimeError, match="Give the frame rate"):
        bpy.ops.crowd.import_trajectories(filepath=str(bad))
    assert not (scene.objects or scene.crowd.populations)
    bpy.ops.crowd.import_trajectories(filepath=str(corridor))
    bpy.ops.crowd.import_trajectories(filepath=str(bad), fps=2, replace=True)
    (people,) = scene.crowd.populations
    assert people.count == 1
    bpy.data.objects.remove(people.trajectories.paths)
    with pytest.raises(RuntimeError, match="has no paths, or they were deleted"):
        bpy.ops.crowd.bake()


def test_other_paths_leave_the_clips_that_were_picked(scene, corridor):
    bpy.ops.crowd.import_trajectories(filepath=str(corridor))
    character = scene.crowd.populations[0].characters.add()
    character.rig = person(idle="Idle", walk="Walk")[0]
    character.walk_action = picked = action_of("Limp", "walk")
    bpy.ops.crowd.import_trajectories(filepath=str(corridor), replace=True)
    assert character.walk_action == picked
