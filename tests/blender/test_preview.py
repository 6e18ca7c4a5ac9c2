"""The preview follows edits without touching the file, and a bake takes over its recording."""

import shutil
import tempfile
import time
from dataclasses import replace
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import census, places, square
from core.shots import floor, run, walker

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.background import live_preview
from crowd_addon.blender.background.bake_job import BakeJob
from crowd_addon.blender.overlays import proxies
from crowd_addon.blender.session import staleness
from crowd_addon.blender.session.store import store
from crowd_addon.worker import task, transfer


@pytest.fixture
def preview():
    made = live_preview.Preview()
    yield made
    made.stop_worker()
    store.clear()


def edited(preview, scene):
    staleness.forget()  # as its timer does
    preview.advance(scene)


def settled(preview, scene):
    edited(preview, scene)
    deadline = time.monotonic() + 300
    while preview.is_running and time.monotonic() < deadline:
        time.sleep(0.02)
        preview.advance(scene)
    return preview.shown and preview.shown[0]


def test_it_follows_the_last_of_several_edits_in_one_process(preview, scene):
    goal = square(count=3, frames=300).goals[0].target
    blocks = census()
    assert settled(preview, scene).position[-1, :, 0].min() > 6
    worker = preview.worker
    for place in ((0, 8, 0), (5, 5, 0), (0, -8, 0)):
        goal.location = place
        edited(preview, scene)
    assert settled(preview, scene).position[-1, :, 1].max() < -6
    assert preview.worker is worker and census() == blocks


def test_a_refused_scene_is_told_of_and_the_preview_goes_on_once_it_is_mended(preview, scene):
    people = square(count=500)
    assert settled(preview, scene) is None and "room for only" in preview.problem
    people.count = 5
    assert len(settled(preview, scene).agent_id) == 5 and not preview.problem


def test_a_change_of_looks_is_not_simulated(preview, scene):
    people = square()
    first = settled(preview, scene)
    people.variety.height_spread = 0.01
    scene.crowd.pose_pass = "OFF"
    assert settled(preview, scene) is first


def test_a_slow_shot_that_blocks_the_window_waits_for_refresh(preview, scene, monkeypatch):
    people, simulate, clock = square(frames=4), api.simulate, [0.0]

    def slowly(scenario):
        clock[0] += 60
        return simulate(scenario)

    monkeypatch.setattr(live_preview, "runs_elsewhere", lambda scenario: False)
    monkeypatch.setattr(live_preview, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(api, "simulate", slowly)
    first = settled(preview, scene)
    people.count = 2
    assert settled(preview, scene) is first and preview.is_stale(scene)
    preview.is_requested = True
    assert len(settled(preview, scene).agent_id) == 2


def test_a_temporary_folder_that_is_gone_is_told_of(preview, scene, monkeypatch, tmp_path):
    square(frames=4)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert settled(preview, scene) is None and "temporary folder" in preview.problem


def test_the_worker_refuses_at_once_what_it_could_not_hand_over(scene, monkeypatch, tmp_path):
    square(count=10, frames=1000)
    transfer.save(workflow.prepare(scene).scenario, tmp_path / "scenario-0")
    usage = shutil.disk_usage(tmp_path)._replace(free=100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    transfer.save(None, tmp_path / "detail")
    task.run(tmp_path, "simulate", iter(()))
    (message,) = (tmp_path / "messages.jsonl").read_text().splitlines()
    assert "The recording needs about" in message and "TMPDIR" in message


def test_a_bake_reuses_a_current_preview_and_no_other(preview, scene):
    people = square()
    recording, stages = settled(preview, scene), set()
    workflow.bake(scene, progress=lambda stage, part: stages.add(stage))
    assert "Simulating" not in stages
    assert places(30) == pytest.approx(recording.position[29], abs=0.01)
    job = BakeJob(scene)
    job.advance()
    assert job.is_writing
    job.close()
    people.goals[0].target.location.y = 5
    workflow.bake(scene, progress=lambda stage, part: stages.add(stage))
    assert "Simulating" in stages


@pytest.mark.parametrize("most", [100, 2])
def test_proxies_stand_where_the_agents_are(scene, monkeypatch, most):
    monkeypatch.setattr(proxies, "MOST_FIGURES", most)
    square().goals[0].target.location = (-7, 9, 0)
    recording = api.simulate(workflow.prepare(bpy.context.scene).scenario)
    drawn = proxies.proxies_of(recording, np.array([[0.2, 1.8]]), 40)
    figures = drawn.points.reshape(4, -1, 3) + drawn.origin
    assert figures[:, 0] == pytest.approx(recording.position[40], abs=1e-5)
    assert figures[..., 2].max() == pytest.approx(1.76, abs=0.01)
    assert (drawn.triangles is None) == (most == 2)
    if drawn.triangles is not None:
        assert (figures[:, 1, 1] - figures[:, 0, 1]).min() > 0.1, "their chests point the way"


def test_the_fallen_are_drawn_lying_until_they_get_up():
    faint = api.Rule(when="time", time=0.5, behavior="fall")
    crowd = [walker((0, 0), rules=[faint], ragdoll=api.Ragdoll(down_time=0.5))]
    recording, sizes = run([floor(-5, -5, 5, 5)], crowd, 9), np.array([[0.2, 1.8]])
    (fall,) = recording.falls
    lying = round(fall.start * 24) + len(fall.places) - 30
    before, down, after = (proxies.proxies_of(recording, sizes, x).points for x in (0, lying, 216))
    assert down[:, 2].max() < 0.7 and np.linalg.norm(down[0, :2] - down[-1, :2]) > 1.6
    assert before[:, 2].max() == pytest.approx(after[:, 2].max()) == pytest.approx(1.76, abs=0.01)
    dead = replace(recording, falls=[], acts=[api.Act("death", 0, 1.0, 14.0)])
    assert proxies.proxies_of(dead, sizes, 216).points[:, 2].max() < 0.3
