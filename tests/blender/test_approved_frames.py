"""Frames that were baked stay as they are when the range changes, and keys reach past it."""

import bpy
import numpy as np
import pytest
from blender import planned_scenes
from blender.crowd_scenes import add, add_people, box, key, places, poses, square
from blender.edited_scenes import add_edit, shown
from blender.instanced_scenes import instanced_skins, roots

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.session import staleness
from crowd_addon.blender.session.store import store

SAME = 1e-3  # m


def bake(first=None, last=None):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = first or scene.frame_start, last or scene.frame_end
    return workflow.bake(scene)


def joints(frames):
    """(frames, points, 3) of all rigs, mounts among them."""
    found, rigs = [], [x for x in bpy.context.scene.objects if x.type == "ARMATURE"]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        ordered = sorted(rigs, key=lambda rig: rig.name)
        found.append([x.matrix_world @ bone.tail for x in ordered for bone in x.pose.bones])
    return np.array(found)


def jerk(points):
    return np.linalg.norm(np.diff(points, 2, axis=0), axis=-1).max()


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    store.clear()


def walkers():
    square(count=3).companions = 0.7


def fighters():
    for team, people in enumerate([square(count=3), add_people(3, (-3, 0, 0), (-8, 0, 0))], 1):
        people.combat.enabled, people.combat.team = True, f"Team {team}"


def riders():
    people = square(count=1)
    people.on_horseback, people.speed = True, 2.5


def unposed():
    square(count=3)
    bpy.context.scene.crowd.pose_pass, bpy.context.scene.render.fps = "OFF", 30


@pytest.mark.parametrize(
    ("set_up", "pre_roll"), [(walkers, 1), (fighters, 0), (riders, 0), (unposed, 0.5)]
)
def test_baked_frames_stay_through_changes_at_both_ends(set_up, pre_roll, tmp_path):
    set_up()
    bpy.context.scene.crowd.pre_roll = pre_roll
    bake(31, 90)
    frames = [31, 32, 60, 85, 89, 90]
    approved = joints(frames)
    bake(last=120)
    assert np.abs(joints(frames) - approved).max() < SAME
    frames += [91, 94, 105, 120]
    approved = joints(frames)
    reopen(tmp_path)
    bake(11, 130)
    assert np.abs(joints(frames) - approved).max() < SAME
    assert jerk(joints(range(24, 35))) < 0.3
    assert jerk(joints(range(118, 130))) < 0.3


def test_trimming_changes_nothing_and_clearing_starts_afresh(scene, tmp_path):
    square(count=2)
    whole = bake(1, 80)
    approved = joints(range(25, 61, 5))
    scene.frame_start, scene.frame_end = 25, 60
    staleness.forget()
    assert not staleness.is_stale(scene)
    assert np.array_equal(bake().position, whole.position[24:60])
    assert (whole.first_frame, bake().first_frame) == (1, 25)
    assert np.abs(joints(range(25, 61, 5)) - approved).max() < 1e-6
    bpy.ops.crowd.export(filepath=str(tmp_path / "paths.csv"))
    exported = np.genfromtxt(tmp_path / "paths.csv", delimiter=",", names=True)["frame"]
    assert (exported.min(), exported.max()) == (25, 60)
    bpy.ops.crowd.clear()
    assert np.array_equal(bake().position, whole.position[:36])


def test_an_earlier_start_shows_the_pre_roll(scene):
    square(count=3)
    whole = bake(1, 80)
    bpy.ops.crowd.clear()
    scene.crowd.pre_roll = 1
    bake(25, 80)
    assert np.abs(bake(1, 80).position - whole.position).max() < SAME


def test_instances_stay(scene):
    square(count=3)
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = "INSTANCES", "FULL"
    bake(31, 80)
    approved = instanced_skins([31, 32, 55, 79, 80])
    bake(11, 110)
    assert np.abs(instanced_skins([31, 32, 55, 79, 80]) - approved).max() < SAME
    assert np.linalg.norm(roots(114) - roots(110), axis=1).min() > 0.12
    workflow.bake(scene, promoted=[1])
    assert np.linalg.norm(places(80)[0, :2] - approved[-1, 1, :, :2].mean(axis=0)) < 0.3


def test_a_full_flipbook_keeps_its_poses_and_makes_room_for_a_new_act(scene):
    people = square(count=12)
    cue = people.audience.cues.add()
    cue.kind, cue.frame, cue.share, cue.reaction = "CHEER", 90, 1, 0
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = "INSTANCES", "FULL"
    scene.crowd.instances.pose_memory = 6
    bake(21, 80)
    approved = instanced_skins([21, 30, 55, 80])
    bake(11, 130)
    assert np.abs(instanced_skins([21, 30, 55, 80]) - approved).max() < SAME
    raised = instanced_skins([125])[0, ..., 2].max(axis=1) - approved[-1, ..., 2].max(axis=1)
    assert np.median(raised) > 0.1


def test_a_neighbor_who_reacts_only_in_new_frames_keeps_the_baked_ones(scene):
    square(count=1)
    add_people(1, (-3, 5, 0), (-3, 5, 0)).goals.clear()
    bake(1, 100)
    add_edit("MOVE", 0, offset=(places(80)[1] - places(80)[0]).tolist(), react=True)
    bpy.ops.crowd.clear()
    bake(1, 60)
    approved = joints([1, 30, 50, 60])
    bake(last=110)
    assert np.abs(joints([1, 30, 50, 60]) - approved).max() < SAME
    assert min(np.linalg.norm(np.subtract(*places(frame))) for frame in range(60, 110)) > 0.25


@pytest.mark.parametrize(("kind", "mode"), [("RETIME", "RIGS"), ("GOALS", "INSTANCES")])
def test_baked_frames_keep_their_edits(scene, kind, mode, tmp_path):
    square(count=1)
    scene.crowd.pre_roll, scene.crowd.bake_mode = 1, mode
    add_edit(kind, 0, speed=1.4).goals.add().target = add("Spot", None, (-4, 6, 0))
    bake(31, 70)
    frames = np.array([31, 50, 65, 70])
    approved = shown(frames.tolist())[0]["points"]
    bake(21, 100)
    assert np.abs(np.subtract(shown(frames.tolist())[0]["points"], approved)).max() < SAME
    bpy.ops.crowd.shift_shot(frames=100)
    reopen(tmp_path)
    path = bake().position[:, 0]
    assert np.abs(np.subtract(shown((frames + 100).tolist())[0]["points"], approved)).max() < SAME
    assert jerk(path) < 0.03


def test_planners_who_see_farther_keep_their_paths(scene):
    """With the longer shot they would plan round a wall that closes after its old end."""
    people = planned_scenes.planners(seconds=3)
    people.goals[0].target.location = 12, 0, 0
    scene.crowd.obstacles = bpy.data.collections.new("Obstacles")
    scene.collection.children.link(scene.crowd.obstacles)
    key(
        box("Wall", (1, 8, 2), into=scene.crowd.obstacles),
        "location",
        {74: (8, 20, 0), 110: (8, 0, 0)},
    )
    approved = bake().position
    longer = bake(last=400).position
    free = api.simulate(workflow.prepare(scene).scenario).position
    assert np.abs(free[:72] - approved).max() > 0.2
    assert np.array_equal(longer[:72], approved)
    assert jerk(longer[60:90]) < 0.02
    assert np.linalg.norm(longer[-1, 0, :2] - (12, 0)) < 1.5


def test_a_door_does_not_open_for_one_who_comes_after_the_old_end(scene):
    square(count=1)
    leaf, row = box("Leaf", (0.04, 2, 2.2), into=scene.crowd.obstacles), scene.crowd.objects.add()
    row.target, row.kind, row.opening = leaf, "DOOR", "SLIDE"
    for y in (-5.5, 5.5):
        box("Wall", (0.2, 9, 3), (0, y, 0), scene.crowd.obstacles)

    def slid(frame):
        scene.frame_set(frame)
        return abs(leaf.matrix_world.translation.y)

    bake(1, 200)
    opening = next(frame for frame in range(1, 200) if slid(frame) > 0.2)
    bpy.ops.crowd.clear()
    bake(last=opening)
    assert slid(opening) == 0
    bake(last=200)
    assert slid(opening) == 0
    assert slid(opening + 14) > 0.8
    bpy.ops.crowd.shift_shot(frames=500)
    assert slid(opening + 500) == 0
    assert slid(opening + 514) > 0.8


def test_an_edit_after_a_longer_bake_can_be_taken_back(scene, tmp_path):
    square(count=2)
    bake(1, 50)
    bake(last=80)
    approved = joints([40, 50, 60])
    reopen(tmp_path)
    bpy.ops.crowd.add_edit(kind="MOVE", agent_id=0)
    bpy.context.scene.crowd.edits[0].offset = 0, 1, 0
    bpy.ops.crowd.update_edits()
    assert np.abs(joints([40, 50, 60]) - approved).max() > 0.9
    bpy.context.scene.crowd.edits.clear()
    bpy.ops.crowd.update_edits()
    assert np.abs(joints([40, 50, 60]) - approved).max() < SAME


def test_a_bake_of_an_earlier_release_keeps_its_frames(scene):
    square(count=2)
    bake(1, 60)
    approved = joints([30, 60])
    scene.crowd.last_bake.spans.clear()
    bake(20, 90)
    assert np.abs(joints([30, 60]) - approved).max() < SAME


@pytest.mark.parametrize("has_mind", [False, True])
def test_frozen_agents_walk_on_to_the_goal_that_they_were_going_to(scene, has_mind):
    people = square(count=3)
    people.mind.friends, people.goals[0].target.location = has_mind, (-4, 0, 0)
    people.goals.add().target = add("Second", None, (9, 0, 0))
    bake(1, 100)
    bake(last=140)
    approved = joints([1, 100, 104, 140])
    bpy.ops.crowd.freeze_population()
    scene.crowd.seed += 1
    recording = bake(last=200)
    assert np.abs(joints([1, 100, 104, 140]) - approved).max() < SAME
    assert (recording.position[-1, :, 0] - recording.position[139, :, 0]).min() > 2
    assert jerk(recording.position[130:155]) < 0.01
    assert recording.report.warnings == []


def test_keys_reach_past_both_ends(scene):
    square(count=2)
    scene.crowd.pre_roll, scene.crowd.handles = 2, 6
    bake(21, 60)
    for edge, way in ((21, -1), (60, 1)):
        steps = np.diff([places(edge + way * each) for each in range(-1, 8)], axis=0)
        speeds = np.linalg.norm(steps, axis=2)
        assert np.allclose(speeds[:-1], speeds[0], rtol=0.02)
        assert speeds[0].min() > 0.03
        assert speeds[-1].max() == 0
        here, there = (poses(frame)[0] for frame in (edge, edge + 5 * way))
        assert np.abs((there - there[0]) - (here - here[0])).max() > 0.1


def test_vehicles_have_handles(scene):
    square(count=1, frames=60)
    bpy.ops.crowd.add_vehicle(model="CAR")
    scene.crowd.vehicles[0].goal = add("Stop", None, (0, 9, 0))
    bake()
    car, found = bpy.data.objects["Car"], []
    for frame in (59, 60, 64):
        scene.frame_set(frame)
        found.append(np.array(car.matrix_world.translation))
    assert np.linalg.norm(found[1] - found[0]) > 0.03
    assert np.allclose(found[2] - found[1], 4 * (found[1] - found[0]), atol=2e-3)
