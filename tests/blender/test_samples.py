"""The sample files are ready to bake, and a bake to plot."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import rigs, save, square

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.cli import main

SAMPLES = Path(__file__).parents[2] / "sample_blends"


@pytest.mark.parametrize(("name", "rise"), [("street", 0), ("station", 3.4)])
def test_it_opens_in_mid_stride_and_has_no_warnings(name, rise):
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLES / f"{name}.blend"))
    scene = bpy.context.scene
    assert scene.crowd.ground.name == "Ground" and scene.camera and not rigs()
    shot = workflow.prepare(scene)
    recording = api.simulate(shot.scenario)
    assert workflow.report_of(shot, recording).warnings == []
    assert (recording.move_weight[0, recording.active[0]] > 0.9).sum() > 70
    assert np.ptp(recording.position[..., 2], axis=0).max() == pytest.approx(rise, abs=0.01)


def test_a_bake_can_be_plotted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square()
    save(tmp_path / "in.blend")
    assert main(["bake", "in.blend", "-o", "out.blend", "--recording", "out.npz"]) == 0
    assert main(["plot", "out.npz", "-o", "out.svg"]) == 0
    assert "Paths of 4 agents" in Path("out.svg").read_text()
