"""Instances keep their feet planted, their bodies steady, and near their recorded paths."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from blender.acted_scenes import bake_sitter, stage
from blender.crowd_scenes import reload, rigs, square
from blender.instanced_scenes import bake_as, drawn, instanced_skins, roots, write
from blender.made_characters import TRUTH
from blender.made_recordings import footing, go_to, walking

from crowd_addon.blender import workflow
from crowd_addon.blender.bake.instances import frame_tables, instancing
from crowd_addon.core.animation.flipbook.catalog import Catalog
from crowd_addon.core.runtime.gait_rule import move_weight, stride_of

MOTION = TRUTH.motion
FARTHEST = 0.07 * TRUTH.height  # from the path, as the manual says


def on_an_arc(fps=24, speed=MOTION.walk_speed, turning=0.0, running=0.0, motion=MOTION):
    """One agent for a second and a half, with the gait that a simulation would give it."""
    seconds = np.arange(round(1.5 * fps))[:, None] / fps
    heading, ones = 0.5 + turning * seconds, np.ones_like(seconds)
    between = heading - turning / fps / 2  # this frame and the last
    steps = np.stack([np.cos(between), np.sin(between), 0 * ones], axis=2) * speed / fps
    move = move_weight(speed, motion.walk_speed)
    stride = stride_of(motion.walk_stride, motion.run_stride, move, running)
    return replace(
        walking(motion, 1, len(seconds), fps),
        position=steps.cumsum(axis=0),
        heading=heading,
        gait_phase=seconds * speed / stride,
        move_weight=move * ones,
        run_weight=running * ones,
    )


def skin_through(recording, performer=TRUTH):
    write(performer, recording)
    return instanced_skins(range(1, len(recording.position) + 1))[:, 0]


@pytest.mark.parametrize(
    "shot",
    [{}, {"fps": 30}, {"fps": 60}, {"speed": 1.8}, {"turning": 0.3}, {"speed": 3.5, "running": 1}],
    ids=str,
)
def test_feet_stay_planted_near_the_path(shot):
    recording = on_an_arc(**shot)
    assert footing(skin_through(recording), recording.fps).skate < 0.05
    found = np.array([roots(frame)[0] for frame in range(1, len(recording.position) + 1, 4)])
    assert np.linalg.norm(found - recording.position[::4, 0], axis=1).max() < FARTHEST


def test_in_a_long_sharp_turn_the_feet_slide_much_less(monkeypatch):
    planted = footing(skin_through(on_an_arc(turning=1.2)))
    monkeypatch.setattr(Catalog, "footing", lambda *_: None)
    plain = footing(skin_through(on_an_arc(turning=1.2)))
    assert planted.skate < plain.skate / 2


def test_with_few_poses_the_feet_stay_planted_and_the_head_does_not_jitter(monkeypatch):
    def jitter(skin):
        head = skin[:, skin[0, :, 2] > 1.5, :2].mean(axis=1)
        return np.sqrt(np.mean(np.diff(head, 2, axis=0) ** 2))

    monkeypatch.setattr(instancing, "_room", lambda *_: 24)
    planted = skin_through(on_an_arc(60))
    monkeypatch.setattr(Catalog, "footing", lambda *_: None)
    plain = skin_through(on_an_arc(60))
    assert footing(plain, 60).skate > 0.5 and footing(planted, 60).skate < 0.05
    assert jitter(planted) < jitter(plain) + 0.003 and planted[..., 2].min() > -0.015


@pytest.mark.parametrize("error", [0.8, 1.2])
def test_steps_are_timed_by_the_ground_that_the_feet_cover(error):
    motion = replace(MOTION, walk_stride=error * MOTION.walk_stride)
    skin = skin_through(on_an_arc(motion=motion), replace(TRUTH, motion=motion))
    assert footing(skin).skate < 0.05


def test_planting_goes_on_across_blocks_and_tables(monkeypatch):
    expected = skin_through(on_an_arc(turning=1))
    monkeypatch.setattr(frame_tables, "FRAME_TABLE_POINTS", 8)
    monkeypatch.setattr(frame_tables, "BLOCK_POINTS", 1)
    np.testing.assert_allclose(skin_through(on_an_arc(turning=1)), expected, atol=1e-3)


def test_agents_of_any_size_plant_their_feet_in_a_simulated_shot(scene):
    square(count=4, frames=64).variety.height_spread = 0.2
    scene.crowd.instances.viewport.level = "FULL"
    bake_as("INSTANCES")
    skins = instanced_skins(range(36, 65)).swapaxes(0, 1)
    assert np.ptp(skins[:, 0, :, 2].max(axis=1)) > 0.1
    assert np.mean([footing(skin).skate for skin in skins]) < 0.05


def test_one_who_sits_down_is_just_where_the_seat_expects_it(scene):
    stage(seconds=9)
    scene.crowd.bake_mode = "INSTANCES"
    recording = bake_sitter()
    (sit,) = [act for act in recording.acts if act.kind == "sit"]
    for frame in (round(24 * sit.start) + 24, round(24 * sit.end) - 24):
        (seated,) = drawn(frame + 1)[sit.agent]
        np.testing.assert_allclose(seated.matrix[:3, 3], recording.position[frame, 0], atol=1e-3)
        np.testing.assert_allclose(seated.matrix[:2, 2], 0, atol=1e-3)


def test_an_instance_in_mid_stride_is_moved_and_promoted_along_its_path(scene, tmp_path):
    square(count=3, frames=30)
    scene.crowd.bake_mode, scene.crowd.pose_pass = "INSTANCES", "OFF"
    ends = workflow.bake(scene).position[-1].copy()
    before = roots(30)
    assert np.linalg.norm(before - ends, axis=1).max() > 0.01
    scene = reload(tmp_path / "planted.blend")
    for agent in (0, 1):
        bpy.ops.crowd.promote_agent(agent_id=agent)
        go_to(30)
        np.testing.assert_allclose(rigs()[agent].location, ends[agent], atol=1e-3)
    bpy.ops.crowd.add_edit(kind="MOVE", agent_id=2)
    scene.crowd.edits[-1].offset = (0, 3, 0)
    bpy.ops.crowd.update_edits()
    np.testing.assert_allclose(roots(30)[0], before[2] + (0, 3, 0), atol=0.02)


@pytest.mark.usefixtures("unplanted")
def test_an_instance_of_an_earlier_release_can_be_promoted(scene):
    square(frames=12)
    scene.crowd.handles = 0
    bake_as("INSTANCES")
    (table,) = (obj for obj in bpy.data.objects if frame_tables.PATH_ENDS in obj)
    del table[frame_tables.PATH_ENDS]
    assert bpy.ops.crowd.promote_agent(agent_id=1) == {"FINISHED"} and list(rigs()) == [1]
