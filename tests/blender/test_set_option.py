"""`--set` on a .blend file."""

import bpy
import pytest
from blender.crowd_scenes import rigs, save, square

from crowd_addon.cli import main


def bake(tmp_path, *changes):
    square(frames=3)
    source = save(tmp_path / "in.blend")
    return main(["bake", str(source), "-o", str(source), *(f"--set={each}" for each in changes)])


def test_the_bake_and_its_settings_hold_the_values(tmp_path):
    changes = ("populations.People.count=2", "populations.*.goals.0.target=Start", "pose_pass=off")
    assert bake(tmp_path, *changes) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "in.blend"))
    crowd = bpy.context.scene.crowd
    assert len(rigs()) == 2 and crowd.pose_pass == "OFF"
    assert crowd.populations[0].goals[0].target.name == "Start"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("populations.0.cuont=2", "Did you mean 'count'"),
        ("populations.0.count=-2", "whole number from 0"),
        ("populations.0.count=2.5", "a whole number"),
        ("populations.0.speed=nan", "a number from"),
        ("populations=2", "is no row"),
        ("bake_mode=fast", "one of auto, rigs, instances"),
        ("ground=Nothing", "the file's collections"),
        ("physics=1", "goes on to one of its settings"),
        ("ground.name=x", "has no parts"),
    ],
)
def test_a_value_that_blender_would_clamp_or_drop_is_refused(tmp_path, capsys, change, words):
    assert bake(tmp_path, change) == 2
    assert words in capsys.readouterr().err
