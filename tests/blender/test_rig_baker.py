"""What Blender plays of a bake."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from blender.made_characters import TRUTH
from blender.made_recordings import agents_of, bake, go_to, skins, walking, writing

from crowd_addon.blender.access.keying import channelbag_of
from crowd_addon.blender.last_bake.ownership import baked_agent_count

FRAMES = 90


def ramp(*keys):
    return np.interp(np.arange(FRAMES), keys[::2], keys[1::2])[:, None]


def restless():
    """Stands, walks, runs, stops, and starts again straight into a run, turning all the while."""
    time = np.arange(FRAMES)[:, None] / 24
    return walking(
        TRUTH.motion,
        agents=1,
        frames=FRAMES,
        position=np.stack([np.sin(time), time**2, 0.1 * time], axis=2),
        move_weight=ramp(5, 0, 12, 1, 50, 1, 56, 0, 70, 0, 80, 1),
        run_weight=ramp(20, 0, 28, 1, 36, 1, 54, 0, 70, 0, 76, 1),
        gait_phase=3.7 + 0.5 * time + 0.2 * time**2,
    )


def idle_loops(recording, sample):
    return recording.variation[0, 0] + sample / 24 / TRUTH.clips["idle"].seconds


def expected_pose(recording, sample, entry=0.0):
    """`entry` is by how much the idle has skipped ahead at the stop."""

    def at(values):
        return np.interp(sample, np.arange(FRAMES), values[:, 0])

    def pose(role, loops):
        poses = TRUTH.clips[role].poses
        index, share = divmod(loops % 1 * (len(poses) - 1), 1)
        return poses[int(index)] * (1 - share) + poses[int(index) + 1] * share

    phase, move, run = map(at, (recording.gait_phase, recording.move_weight, recording.run_weight))
    idle = pose("idle", idle_loops(recording, sample) + entry * (sample > 30))
    return (1 - move) * idle + move * ((1 - run) * pose("walk", phase) + run * pose("run", phase))


def actual_pose(rig):
    bones = [rig.pose.bones[name] for name in TRUTH.bones]
    return np.array([b.location[:] + b.rotation_quaternion[:] + b.scale[:] for b in bones])


@pytest.mark.parametrize("frame_start", [1, -40, 1001])
def test_the_pose_is_the_recordings_blend_on_frames_and_between(scene, frame_start):
    recording = restless()
    (rig,) = bake(scene, TRUTH, recording, frame_start)
    strip = rig.animation_data.nla_tracks["Idle"].strips[1]
    played = strip.fcurves.find("strip_time").evaluate(frame_start + 60) / strip.action_frame_end
    entry = played - idle_loops(recording, 60)
    for sample in np.random.default_rng(0).permutation(2 * FRAMES - 1) / 2:
        go_to(frame_start + sample)
        error = np.abs(actual_pose(rig) - expected_pose(recording, sample, entry)).max()
        assert error < (0.01 if sample % 1 else 5e-4), sample


def test_each_stretch_is_a_strip_and_the_ends_hold(scene):
    recording = restless()
    (rig,) = bake(scene, TRUTH, recording)
    tracks = {track.name: len(track.strips) for track in rig.animation_data.nla_tracks}
    assert tracks == {"Idle": 2, "Walk": 3, "Run": 2}
    for frame, sample in ((-5, 0), (FRAMES + 5, FRAMES - 1)):
        go_to(40)
        go_to(frame)
        assert np.abs(actual_pose(rig) - expected_pose(recording, sample)).max() < 5e-4


@pytest.mark.parametrize(("system", "unit"), [("METRIC", 1), ("METRIC", 0.01), ("NONE", 1)])
def test_the_root_follows_the_recording_through_full_turns(scene, system, unit):
    scene.unit_settings.system = system
    scene.unit_settings.scale_length = 7 if system == "NONE" else unit
    recording = restless()
    recording.heading[:] = ramp(0, 0, FRAMES, 14)
    (rig,) = bake(scene, TRUTH, recording)
    for sample in range(FRAMES):
        go_to(1 + sample)
        matrix = np.array(rig.matrix_world) * unit
        heading = recording.heading[sample, 0]
        matrix[2, 3] -= rig.delta_location.z * unit  # the lift in a fade
        assert matrix[:3, 3] == pytest.approx(recording.position[sample, 0], abs=2e-4)
        assert -matrix[:2, 1] == pytest.approx([np.cos(heading), np.sin(heading)], abs=2e-4)


def test_only_keys_that_add_something_are_written(scene):
    recording = walking(TRUTH.motion, frames=500)
    recording.position[:, 1, 2] = 1e-5 * np.arange(500) ** 2  # too gentle to see key by key
    straight, bent = (rig.animation_data.action for rig in bake(scene, TRUTH, recording))
    assert [len(curve.keyframe_points) for curve in channelbag_of(straight).fcurves] == [2] * 4
    rise = channelbag_of(bent).fcurves[2]
    assert [rise.evaluate(f) for f in range(1, 501)] == pytest.approx(
        recording.position[:, 1, 2], abs=1.1e-4
    )


def test_agents_show_only_while_they_are_active(scene):
    active = np.ones((48, 2), bool)
    active[:10, 1] = active[30:, 1] = False
    staying, passing = bake(scene, TRUTH, walking(TRUTH.motion, active=active))
    assert staying.children[0].animation_data is None
    for frame in (1, 10, 11, 30, 31, 48, 20):
        go_to(frame)
        drawn = {i.object.original for i in bpy.context.evaluated_depsgraph_get().object_instances}
        for obj in (passing, *passing.children):
            assert (obj in drawn) == (not obj.hide_render) == active[frame - 1, 1]


def test_no_spare_action_is_left(scene):
    active = np.arange(6)[:, None] < np.tile((3, 6), 20)
    agents = bake(scene, TRUTH, walking(TRUTH.motion, 40, frames=6, active=active))
    assert len({rig.animation_data.action for rig in agents}) == 40
    assert all(action.users and "Draft" not in action.name for action in bpy.data.actions)


def test_populations_get_collections_and_agents_their_ids(scene):
    ids, populations = np.array([0, 1, 3_000_000]), np.array([0, 0, 2])
    recording = walking(TRUTH.motion, 3, agent_id=ids, population=populations)
    progress = list(writing(scene, recording, [[TRUTH]] * 3, ["A", "B", "C"]))
    assert progress == sorted(progress) and progress[0] >= 0 and progress[-1] <= 1
    assert [
        (rig["crowd_agent_id"], rig["crowd_population"], rig.users_collection[0].name)
        for rig in agents_of(scene)
    ] == [(0, "A", "A"), (1, "A", "A"), (3_000_000, "C", "C")]
    assert scene.collection.children["Crowd"].children.keys() == ["A", "B", "C"]
    assert baked_agent_count(scene) == 3


@pytest.mark.parametrize(("agents", "frames"), [(0, 5), (1, 1)])
def test_the_smallest_recordings_bake(scene, agents, frames):
    assert len(bake(scene, TRUTH, walking(TRUTH.motion, agents, frames))) == agents


PLAYER = """
import sys, bpy, numpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
bpy.context.scene.frame_set(25)
body = bpy.data.objects["Agent 0 Body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
numpy.save(sys.argv[2], [(body.matrix_world @ vertex.co)[:] for vertex in body.data.vertices])
"""


def test_a_saved_bake_plays_without_the_add_on(scene, tmp_path):
    (rig,) = bake(scene, TRUTH, restless())
    blend, played = tmp_path / "baked.blend", tmp_path / "skin.npy"
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True)
    subprocess.run([sys.executable, "-c", PLAYER, blend, played], check=True, cwd=tmp_path)
    assert np.abs(np.load(played) - skins(rig, [25])[0]).max() < 1e-5
