"""The limbs of instances near the camera move while the shutter is open."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from blender.instanced_scenes import drawn, write
from blender.made_characters import TRUTH
from blender.made_recordings import walking
from blender.test_instances_looks import light_and_frame, rendered

from crowd_addon.blender.bake.instances import flipbook


def set_blur_share(use, share):
    (quality,) = (tree for tree in bpy.data.node_groups if tree.name == "Crowd Quality")
    quality.nodes[f"{use} Blur Share"].outputs[0].default_value = share


def pose_of(piece):
    return (piece.points - piece.matrix[:3, 3]) @ np.linalg.inv(piece.matrix[:3, :3]).T


@pytest.mark.parametrize("level", ["FULL", "LOW"])
def test_only_those_near_and_in_view_go_from_pose_to_pose(scene, monkeypatch, level):
    monkeypatch.setattr(flipbook, "PAGE", 8)
    light_and_frame(scene, 4)
    recording = walking(TRUTH.motion, 4, 12, heading=0.0)
    recording.position[..., 1] = 0, 30, -14, 1  # near, far, behind the camera, and near
    recording.active[:6, 3] = False
    write(TRUTH, recording, level=level)
    frames = (6, 6.25, 6.75, 7)
    held = [drawn(frame) for frame in frames]
    set_blur_share("Viewport", 1.5)
    mixed = [drawn(frame) for frame in frames]
    first, last = pose_of(held[0][0][0]), pose_of(held[-1][0][0])
    assert np.abs(last - first).max() > 0.03
    for frame, plain, found in zip(frames, held, mixed, strict=True):
        assert found.keys() == plain.keys()
        for agent, (piece,) in found.items():
            (own,) = plain[agent]
            expected = first + (frame - 6) * (last - first) if agent == 0 else pose_of(own)
            np.testing.assert_allclose(pose_of(piece), expected, atol=1e-4)
            np.testing.assert_equal(piece.attributes, own.attributes)
            np.testing.assert_array_equal(piece.matrix, own.matrix)
            assert piece.key == own.key


@pytest.mark.usefixtures("unplanted")
def test_cycles_blurs_the_limbs_of_an_instance_as_those_of_a_rig(scene, tmp_path):
    light_and_frame(scene, 5)
    scene.render.motion_blur_shutter = 1
    running = walking(TRUTH.motion, 2, 9, speed=2.5, heading=0.0)
    in_place = 0 * running.position + [(-0.9, 0, 0), (0.9, 0, 0)]
    recording, pictures = replace(running, position=in_place, run_weight=running.move_weight), []
    for rigged in (True, False):
        write(TRUTH, recording, rigged)
        scene.frame_set(5)
        pictures.append(rendered(scene, tmp_path, True)[..., 3])
    set_blur_share("Render", 0)
    (rig, own), held = pictures, rendered(scene, tmp_path, True)[..., 3]
    assert np.abs(own - rig).sum() < 0.5 * np.abs(held - rig).sum()
