"""The sample files are ready to bake, and a bake to plot."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.acted_scenes import handshake_gaps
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
    assert workflow.result_of(shot, recording).report.warnings == []
    assert (recording.move_weight[0, recording.active[0]] > 0.9).sum() > 70
    assert np.ptp(recording.position[..., 2]) == pytest.approx(rise, abs=0.01)
    assert np.ptp(recording.position[..., 2], axis=0).max() >= 0.9 * rise


def test_a_bake_can_be_plotted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square()
    save(tmp_path / "in.blend")
    assert main(["bake", "in.blend", "-o", "out.blend", "--recording", "out.npz"]) == 0
    assert main(["plot", "out.npz", "-o", "out.svg"]) == 0
    assert "Paths of 4 agents" in Path("out.svg").read_text()


def shot_of(name):
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLES / f"{name}.blend"))
    return workflow.prepare(bpy.context.scene).scenario


def events(recording, kind):
    return [event for event in recording.report.events if event.kind == kind]


def test_the_station_has_queues_for_tickets():
    recording = api.simulate(shot_of("station"))
    assert sum("Machine" in event.subject for event in events(recording, "queue")) >= 5
    assert len(events(recording, "use")) >= 4 and len(events(recording, "pass")) >= 15


def test_the_battle_has_a_volley_a_charge_a_melee_and_a_rout():
    recording = api.simulate(shot_of("battle"))
    kinds = ("arrow", "charge", "blow")
    volley, charge, melee = ([x.start for x in recording.acts if x.kind == y] for y in kinds)
    rout = [event.time for event in recording.report.events if event.kind == "flee"]
    assert min(map(len, (volley, charge, melee, rout))) > 30
    assert volley[0] < np.median(charge) < np.median(melee) < rout[0] < 26


def test_the_plaza_is_lived_in():
    recording = api.simulate(shot_of("plaza"))
    assert not recording.report.warnings
    acts = {(act.kind, act.clip) for act in recording.acts}
    assert {("sit", ""), ("lean", ""), ("gesture", "eat"), ("gesture", "talk")} <= acts
    assert sum("Window" in event.subject for event in events(recording, "use")) >= 4
    _, y, z = np.moveaxis(recording.position, -1, 0)
    for is_there in (np.abs(z - 1.7) < 0.5, np.abs(y + 3.5) < 1, np.abs(y - 11.1) < 0.2):
        assert (is_there & recording.active).any(axis=0).sum() >= 3  # escalator, crossing, doors


def test_friends_meet_on_the_sidewalk_on_any_seed():
    scenario = shot_of("sidewalk")
    for seed in range(8):
        recording = api.simulate(replace(scenario, seed=seed))
        assert len(events(recording, "handshake")) >= 3 and not recording.report.warnings


def test_the_hands_of_the_sidewalk_touch():
    shot_of("sidewalk")
    gaps = handshake_gaps(workflow.bake(bpy.context.scene), step=6)
    assert len(gaps) >= 3 and max(gaps) < 0.03


def test_the_panic_starts_with_the_fire_and_spreads_outward():
    scenario = shot_of("panic")
    recording = api.simulate(scenario)
    (fire,) = [each for each in scenario.objects if each.kind == "threat"]
    fled = {event.agents[0]: event.time for event in reversed(events(recording, "flee"))}
    places = recording.position[round(fire.start * recording.fps), list(fled)]
    distances = np.linalg.norm(places - fire.position, axis=1)
    assert len(fled) > 240 and min(fled.values()) > fire.start and not recording.report.warnings
    assert np.corrcoef(distances, list(fled.values()))[0, 1] > 0.4


def test_a_block_of_the_army_marches_in_ranks_and_charges_at_the_marker():
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLES / "army.blend"))
    scene = bpy.context.scene
    assert sum(people.count for people in scene.crowd.populations) == 20_000
    while len(scene.crowd.populations) > 1:
        scene.crowd.populations.remove(1)
    recording = api.simulate(workflow.prepare(scene).scenario)
    marker = scene.timeline_markers["Charge"].frame - scene.frame_start
    speeds = np.linalg.norm(np.diff(recording.position, axis=0), axis=2) * recording.fps
    assert not recording.report.warnings and not recording.run_weight[:marker].any()
    assert speeds[marker - 1].std() < 0.05 and speeds[-1].mean() > 2 * speeds[marker - 1].mean() > 2


def test_hikers_fan_out_through_the_forest_and_keep_out_of_the_bog():
    scenario = shot_of("forest")
    assert scenario.populations[0].routing == api.Routing(
        spread=8, lanes=9, clearance=pytest.approx(0.7)
    )
    recording = api.simulate(scenario)
    x, y = recording.position[recording.active][:, :2].T
    assert not recording.report.warnings
    assert np.ptp(y[abs(x + 10) < 1]) > 9 and np.hypot(x - 6, y - 1.5).min() > 3.5


def test_the_crowd_makes_way_for_the_hero_and_looks_at_him():
    scenario = shot_of("hero")
    recording, (hero,) = api.simulate(scenario), scenario.movers
    seconds = np.arange(len(recording.position)) / recording.fps
    path = np.transpose([np.interp(seconds, hero.times, each) for each in hero.centers.T[:2]])
    gaps = np.linalg.norm(recording.position[..., :2] - path[:, None], axis=2)
    in_his_way = np.linalg.norm(recording.position[0, :, :2] - path[:, None], axis=2).min(axis=0)
    assert len(recording.agent_id) == 150 and (in_his_way < 0.35).sum() > 5 and gaps.min() > 0.35
    assert len({act.agent for act in recording.acts if act.kind == "look"}) > 60
