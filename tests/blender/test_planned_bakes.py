"""Plans made from scenes, with what their bodies pass measured on the baked skin."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.acted_scenes import frames_of
from blender.crowd_scenes import box, collection, key, rigs
from blender.made_recordings import go_to, skin_of
from blender.planned_scenes import planners

from crowd_addon import api
from crowd_addon.blender import workflow

ROOT = Path(__file__).resolve().parents[2]
HORSE = ROOT.parent / "shared" / "data" / "characters" / "m2m_horse.glb"


def least_gaps(recording, obstacles):
    """For each unturned box, the nearest that any skin comes to it. Inside it, that is 0."""
    meshes = [part for rig in rigs().values() for part in rig.children if part.type == "MESH"]
    gaps = np.full(len(obstacles), np.inf)
    for frame in frames_of(recording, 0, 1e3):
        go_to(frame)
        skin = skin_of(meshes).T.copy()
        for index, each in enumerate(obstacles):
            low, high = (np.array(each.bound_box)[[0, 6]] + each.matrix_world.translation)[
                ..., None
            ]
            outside = np.maximum(np.maximum(low - skin, skin - high), 0)
            gaps[index] = min(gaps[index], np.sqrt((outside**2).sum(axis=0).min()))
    return gaps


def kinds_of(recording):
    return Counter(event.kind for event in recording.report.events)


def test_bodies_clear_what_they_jump_and_duck_and_crawl_under(scene):
    people = planners(seconds=19)
    people.count, people.speed = 2, 3.2
    people.spawn_area.location.x, people.goals[0].target.location.x = -13, 12
    into = scene.crowd.obstacles = collection("Obstacles")
    obstacles = [
        box("Log", (0.4, 40, 0.5), (-5, 0, 0), into),
        box("Beam", (0.3, 40, 1), (1, 0, 1.4), into),
        box("Arch", (1, 40, 2), (7, 0, 0.88), into),
    ]
    recording = workflow.bake(scene)
    assert kinds_of(recording) >= Counter(jump=2, duck=2, crawl=2, arrive=2)
    assert not recording.report.warnings
    gaps = least_gaps(recording, obstacles)
    assert gaps.min() > 0.01 and gaps.max() < 0.45


@pytest.mark.skipif(not HORSE.is_file(), reason=f"{HORSE} is absent")
def test_the_horse_crosses_fast_traffic_untouched(scene):
    people = planners(seconds=12)
    bpy.ops.import_scene.gltf(filepath=str(HORSE))
    horse = people.characters.add()
    horse.rig, horse.height = next(obj for obj in scene.objects if obj.type == "ARMATURE"), 2.0
    people.speed, people.radius = 4.0, 0.35
    people.spawn_area.location.x, people.goals[0].target.location.x = -11, 11
    into, cars = collection("Traffic"), []
    scene.crowd.obstacles = into
    for x, speed in ((-4, 12), (0, -14), (4, 11)):
        for second in np.arange(1 + x / 8, 10, 2.4):  # at which it crosses the horse's way
            cars.append(box("Car", (1.8, 4.2, 1.5), into=into))
            key(cars[-1], "location", {f: (x, speed * (f / 24 - second), 0) for f in (0, 300)})
    recording = workflow.bake(scene)
    assert kinds_of(recording)["arrive"] == 1 and not recording.report.warnings
    assert 0.01 < least_gaps(recording, cars).min() < 1


def test_everyone_on_the_obstacle_course_jumps_waits_crawls_and_arrives():
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample_blends" / "obstacle_course.blend"))
    assert bpy.context.scene.crowd.ground.name == "Ground"
    scenario = workflow.prepare(bpy.context.scene).scenario
    recording = api.simulate(replace(scenario, seed=scenario.seed + 1))
    assert kinds_of(recording) >= Counter(jump=12, wait=1, crawl=6, arrive=7)
    assert not recording.report.warnings
