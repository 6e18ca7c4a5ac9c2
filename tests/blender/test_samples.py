"""The sample files are ready to bake."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import rigs

from crowd_addon import api
from crowd_addon.blender import workflow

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
