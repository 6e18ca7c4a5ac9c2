"""The bake behind a click: a second process, then slices of writing."""

import time

import bpy
import pytest
from blender.crowd_scenes import assert_same_poses, census, poses, rigs, square

from crowd_addon.api import CrowdError
from crowd_addon.blender.background import job
from crowd_addon.blender.background.bake_job import BakeJob
from crowd_addon.blender.operators.background import turn_after
from crowd_addon.blender.session import staleness


@pytest.fixture(autouse=True)
def people(scene):
    yield square()
    job.cancel()


def run(bake, until=lambda: False):
    deadline = time.monotonic() + 300
    while not until() and time.monotonic() < deadline:
        if recording := bake.advance():
            bake.close()
            return recording
        time.sleep(0.01)
    assert until()


def test_it_bakes_what_a_script_bakes_and_ignores_edits_made_meanwhile(scene, people):
    bpy.ops.crowd.bake()
    expected = poses(40)
    bpy.ops.crowd.clear()
    bake = BakeJob(scene)
    assert not bpy.ops.crowd.bake.poll()
    people.count = 9
    assert run(bake).report.agents == 4
    assert_same_poses(poses(40), expected)
    assert staleness.is_stale(scene)


def test_cancelling_while_it_writes_keeps_the_last_bake(scene, people):
    bpy.ops.crowd.bake()
    played, blocks = poses(40), census()
    people.count = 12
    bake = BakeJob(scene)
    run(bake, until=lambda: census() != blocks)
    bpy.ops.crowd.cancel_bake()
    assert census() == blocks
    assert_same_poses(poses(40), played)


def test_a_refusal_comes_back_from_the_other_process(scene, people):
    people.spawn_area.location.x = 100
    with pytest.raises(CrowdError, match="'Start'"):
        run(BakeJob(scene))


def test_it_waits_for_object_mode(scene, people):
    bake = BakeJob(scene)
    bpy.context.view_layer.objects.active = people.spawn_area
    bpy.ops.object.mode_set(mode="EDIT")
    run(bake, until=lambda: "Object Mode" in bake.status)
    assert not rigs()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert run(bake).report.agents == len(rigs()) == 4


def test_opening_a_file_cancels_it(scene):
    BakeJob(scene)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert BakeJob.running is None


def test_an_undo_cancels_it(scene):
    bake = BakeJob(scene)
    for handler in bpy.app.handlers.undo_pre:
        handler(scene)
    assert BakeJob.running is None and bake.is_undone


def test_a_slow_window_is_redrawn_less_often_but_never_stops():
    quick, slow, slowest = map(turn_after, (0.001, 0.3, 100))
    assert 0.1 < quick < 0.3 and slow >= 5 * 0.3 and slowest < 10
