"""Update and Own Goals behind a click: simulated in the worker, written in slices."""

import time

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, census
from blender.edited_scenes import WEST, add_edit, bake, shown, two_ways, update
from blender.test_job import run

from crowd_addon.api import CrowdError
from crowd_addon.blender import workflow
from crowd_addon.blender.background import job, live_preview, simulating
from crowd_addon.blender.background.bake_job import BakeJob, updating
from crowd_addon.blender.background.job import Job
from crowd_addon.blender.last_bake.selection import select_agents, selected_ids
from crowd_addon.blender.session import staleness
from crowd_addon.blender.session.store import store
from crowd_addon.core import simulation


@pytest.fixture(autouse=True)
def before(scene):
    two_ways(count=2).crowd.pose_pass = "OFF"
    yield bake()
    job.cancel()


def send(agent, place):
    add_edit("GOALS", agent).goals.add().target = add("Kiosk", None, place)


def forbid_simulating_here(monkeypatch):
    store.clear()
    monkeypatch.setattr(simulation, "run", lambda *_: pytest.fail("The window would wait"))


@pytest.mark.parametrize("kind", ["update", "bake"])
def test_own_goals_run_in_the_worker_and_give_what_a_script_gets(scene, monkeypatch, kind):
    send(0, (3, -9, 0))
    send(WEST, (3, 9, 0))
    expected = update()
    for edit in scene.crowd.edits:
        edit.enabled = False
    update()
    for edit in scene.crowd.edits:
        edit.enabled = True
    select_agents(bpy.context, [0])
    forbid_simulating_here(monkeypatch)
    run(Job("Update", scene, updating(scene)) if kind == "update" else BakeJob(scene))
    assert kind == "bake" or selected_ids(bpy.context) == [0]
    np.testing.assert_equal(shown(), expected)
    assert not staleness.is_stale(scene)


def test_neighbors_react_in_the_worker(scene, monkeypatch, before):
    way = before[WEST]["points"][-1][0] - before[0]["points"][-1][0]
    add_edit("MOVE", 0, offset=way.tolist(), react=True)
    forbid_simulating_here(monkeypatch)
    run(Job("Update", scene, updating(scene)))
    assert np.linalg.norm(shown()[WEST]["points"][-1][0] - before[WEST]["points"][-1][0]) > 0.2


def test_a_bake_too_large_to_store_is_simulated_again_in_the_worker(scene, monkeypatch, before):
    monkeypatch.setattr(workflow, "MOST_STORED", 0)
    bake()
    add_edit("MOVE", 0, offset=(0, 2, 0))
    forbid_simulating_here(monkeypatch)
    run(Job("Update", scene, updating(scene)))
    assert shown()[0]["points"][0][0] == pytest.approx(
        before[0]["points"][0][0] + (0, 2, 0), abs=1e-3
    )


@pytest.mark.parametrize("moment", ["simulating", "writing"])
def test_a_cancelled_update_leaves_the_last_bake(scene, before, moment):
    send(0, (3, -9, 0))
    blocks, update_job = census(), Job("Update", scene, updating(scene))
    if moment == "writing":
        run(update_job, until=lambda: census() != blocks)
    else:
        update_job.advance()
        assert not update_job.is_writing
    bpy.ops.crowd.cancel_bake()
    assert census() == blocks and staleness.needs_only_update(scene)
    np.testing.assert_equal(shown(), before)


def test_it_refuses_at_once_if_settings_have_changed(scene):
    scene.crowd.seed += 1
    with pytest.raises(CrowdError, match="Settings have changed"):
        Job("Update", scene, updating(scene))
    assert Job.running is None


def test_it_stops_if_its_scene_is_deleted(scene):
    update_job = Job("Update", scene, updating(scene))
    bpy.data.scenes.new("Other")
    bpy.data.scenes.remove(scene)
    with pytest.raises(CrowdError, match="deleted during the update"):
        update_job.advance()


def test_one_worker_serves_bake_after_bake_and_is_replaced_if_it_has_ended(scene):
    workers = []
    for seed in range(3):
        scene.crowd.seed = seed
        if seed == 2:
            workers[0].close()
        run(BakeJob(scene))
        workers += simulating._idle
    assert workers[0] is workers[1] is not workers[2]
    simulating.stop_worker()
    assert workers[2].has_ended


def test_the_preview_simulates_own_goals_in_its_worker(scene, monkeypatch):
    send(0, (3, -9, 0))
    expected = workflow.bake(scene).position
    forbid_simulating_here(monkeypatch)
    preview, deadline = live_preview.Preview(), time.monotonic() + 300
    try:
        while not (preview.shown or preview.problem) and time.monotonic() < deadline:
            preview.advance(scene)
            time.sleep(0.01)
    finally:
        preview.stop_worker()
    np.testing.assert_array_equal(preview.shown[0].position, expected)
