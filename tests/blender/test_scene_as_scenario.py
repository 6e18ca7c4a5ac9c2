"""A scene, written as a scenario file, simulates to the very same result."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import square

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.cli import main

SAMPLES = sorted((Path(__file__).parents[2] / "sample_blends").glob("*.blend"))


def assert_same_from_a_file(scenario, folder):
    api.write_scenario(scenario, folder / "shot.toml")
    assert main(["simulate", str(folder / "shot.toml"), "-o", str(folder / "shot.npz")]) == 0
    expected, found = api.simulate(scenario), api.Recording.load(folder / "shot.npz")
    for name in (
        "agent_id",
        "character",
        "position",
        "heading",
        "active",
        "gait_phase",
        "acts",
        "report",
    ):
        np.testing.assert_equal(getattr(found, name), getattr(expected, name))
    np.testing.assert_equal(*([ride.position for ride in each.rides] for each in (found, expected)))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_each_sample(path, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    scene = bpy.context.scene
    scene.frame_end, scene.crowd.pre_roll = min(scene.frame_end, 60), 0
    while len(scene.crowd.populations) > 3:
        scene.crowd.populations.remove(3)
    assert_same_from_a_file(workflow.prepare(scene).scenario, tmp_path)


def test_with_frozen_agents_and_an_awkward_name(scene, tmp_path):
    square(frames=12).name = 'Zoë "\\ \x7f\n[x]'
    bpy.ops.crowd.bake()
    bpy.ops.crowd.freeze_population()
    scenario = workflow.prepare(scene).scenario
    assert scenario.frozen
    assert_same_from_a_file(replace(scenario, seed=5), tmp_path)
    read = api.read_scenario(tmp_path / "shot.toml", changes={"populations.0.count": 9})
    assert (read.populations[0].name, read.populations[0].count) == (
        scenario.populations[0].name,
        9,
    )
