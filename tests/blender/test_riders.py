"""Riders stay on their mounts as rigs and as instances, through throws, edits and exports."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, add_people, collection, plane, rigs
from blender.edited_scenes import add_edit
from blender.exported_scenes import bodies_at, export, open_anew
from blender.instanced_scenes import drawn
from blender.made_characters import full_person
from blender.made_recordings import skin_of

from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.authoring import freezing
from crowd_addon.blender.bake.curves import new_clip_action
from crowd_addon.blender.characters.clips.clip import moving
from crowd_addon.blender.characters.creatures import create_creature
from crowd_addon.blender.characters.mounts import built_in_horses
from crowd_addon.blender.characters.rig.armatures import edit_mode

HOOVES = "hind_hoof.L", "front_hoof.L", "hind_hoof.R", "front_hoof.R"


def cavalry(count=1, frames=96, speed=6, mode="RIGS", falls=0):
    scene = bpy.context.scene
    scene.frame_end, scene.crowd.bake_mode, scene.crowd.ground = frames, mode, collection("Ground")
    scene.crowd.instances.viewport.level = "FULL"
    plane("Floor", (100, 40), into=scene.crowd.ground)
    people = add_people(count, (-40, 0, 0), (45, 0, 0))
    people.spawn_area.scale.y = 3 * count
    people.on_horseback, people.speed, people.speed_spread = True, speed, 0
    if falls:
        rule = people.rules.add()
        rule.when, rule.frame, rule.then, rule.behavior = "FRAME", falls, "BEHAVIOR", "FALL"
        rule.duration = 0.5
    return people


def bake():
    return workflow.bake(bpy.context.scene)


def mounts():
    return {x["crowd_mount_of"]: x for x in bpy.context.scene.objects if "crowd_mount_of" in x}


def matrix(rig, bone):
    return np.array(rig.matrix_world @ rig.pose.bones[bone].matrix)


def in_saddle_space(frames, *bones, agent=0):
    """(frames, bones, 3) from the horse's trunk: to the right, ahead and up."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        to_horse = np.linalg.inv(matrix(mounts()[agent], "body"))
        found.append([(to_horse @ matrix(rigs()[agent], bone))[:3, 3] for bone in bones])
    return np.array(found)


def bodies(frame):
    """By id: the skins of a rider and its mount, in whichever form they are."""
    found = {
        agent: [x.points for x in sorted(own, key=lambda x: np.ptp(x.points, axis=0)[:2].max())]
        for agent, own in drawn(frame).items()
    }
    assert not found.keys() & (rigs() | mounts()).keys() and rigs().keys() == mounts().keys()
    return found | {x: [skin_of(each[x].children) for each in (rigs(), mounts())] for x in rigs()}


def own_horse():
    rig, body = create_creature("Bay Horse", lambda data, name: data)
    horse = built_in_horses().animals[0]
    for obj in (rig, body):
        bpy.context.scene.collection.objects.link(obj)
    for role, clip in horse.clips.items():
        new_clip_action(f"Horse {role}", clip, horse.bones, moving(list(horse.clips.values())), 24)
    return rig


@pytest.mark.parametrize("pose_pass", ["ALL", "OFF"])
def test_a_rider_sits_astride_and_leans_into_a_canter_uphill(scene, pose_pass):
    cavalry(frames=120)
    scene.crowd.pose_pass, scene.objects["Floor"].rotation_euler.y = pose_pass, -0.15
    scene.objects["Start"].location.z, scene.objects["Exit"].location.z = -6, 6.8
    bake()
    assert "crowd_agent_id" not in mounts()[0]
    found = in_saddle_space(range(1, 121, 2), "thigh.L", "foot.L", "foot.R", "head", "hand.L")
    hip, left, right, head, hand = found.swapaxes(0, 1)
    assert np.ptp(hip, axis=0).max() < 0.02 and 0.3 < hip[0, 2] < 0.42
    assert left[:, 0].max() < -0.28 and right[:, 0].min() > 0.28 and left[:, 2].max() < -0.1
    assert head[-8:, 1].mean() > head[0, 1] + 0.12
    assert (hand[:, 1] > hip[:, 1] + 0.2).all()


@pytest.mark.parametrize(("speed", "order"), [(1.5, [0, 1, 2, 3]), (6, [0, 2, 1, 3])])
def test_hooves_are_planted_in_order(scene, speed, order):
    cavalry(frames=380, speed=speed)
    scene.render.fps = 60
    bake()
    toes = []
    for frame in range(240, 381):
        scene.frame_set(frame)
        rig = mounts()[0]
        toes.append([rig.matrix_world @ rig.pose.bones[name].tail for name in HOOVES])
    toes = np.array(toes)
    is_down = np.linalg.norm(np.diff(toes, axis=0), axis=2) * 60 < 0.1 * speed
    assert np.abs(toes[1:][is_down][:, 2]).max() < 0.03
    assert is_down.mean(axis=0).min() > (0.5 if speed < 2 else 0.2)
    is_low = toes[..., 2] < 0.04
    strikes = np.nonzero(is_low[1:] & ~is_low[:-1])[1].tolist()
    assert strikes[strikes.index(0) :][:4] == order


def test_instances_ride_fall_and_rise_as_rigs_do(scene):
    cavalry(frames=220, falls=80)
    scene.crowd.pose_pass, frames = "OFF", (1, 20, 50, 75, 90, 115, 160, 215)
    bake()
    rigged = [bodies(frame)[0] for frame in frames]
    scene.crowd.bake_mode = "INSTANCES"
    bake()
    for frame, own in zip(frames, rigged, strict=True):
        instanced = sorted(bodies(frame)[0], key=len)
        for one, other in zip(sorted(own, key=len), instanced, strict=True):
            assert np.abs(one.mean(axis=0) - other.mean(axis=0)).max() < 0.08, frame
    assert workflow.clear(scene) == 1


def test_a_thrown_rider_lies_and_then_walks_while_the_mount_runs_on(scene):
    cavalry(frames=220, falls=80)
    bake()
    riding, lying, walking = (bodies(frame)[0] for frame in (78, 118, 218))
    assert riding[0][:, 2].min() > 0.7
    assert lying[0][:, 2].min() > -0.05 and lying[0][:, 2].max() < 0.5
    assert lying[0][:, 0].mean() > riding[0][:, 0].mean() + 3
    assert abs(walking[0][:, 2].min()) < 0.15 and 1.5 < walking[0][:, 2].max() < 2
    assert walking[1][:, 0].mean() > walking[0][:, 0].mean() + 10


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_a_whole_body_clip_plays_on_the_upper_body(scene, mode):
    people = cavalry(frames=72, speed=1.5, mode=mode)
    rule = people.rules.add()
    rule.when, rule.frame, rule.then, rule.behavior = "FRAME", 12, "BEHAVIOR", "PLAY"
    rule.clip, rule.duration = "cheer", 3
    bake()
    before, during = (bodies(frame)[0][0][:, 2] for frame in (2, 60))
    assert during.max() > before.max() + 0.1 and abs(during.min() - before.min()) < 0.06


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_edits_and_freezing_keep_the_two_together(scene, mode):
    people = cavalry(count=4, frames=100, mode=mode, falls=60)
    bake()
    early, late = bodies(40), bodies(100)
    add_edit("MOVE", 0, offset=(0, 3, 0))
    add_edit("HIDE", 1)
    workflow.update(scene)
    freezing.freeze(scene, [2])
    for again in (False, True):
        if again:
            people.speed = 3
            bake()
        for frame, old in ((40, early), (100, late)):
            new = bodies(frame)
            assert list(new) == [0, 2, 3]
            for agent, offset in [(2, 0)] if again else [(0, 3), (2, 0)]:
                for one, other in zip(old[agent], new[agent], strict=True):
                    shift = other.mean(axis=0) - one.mean(axis=0)
                    np.testing.assert_allclose(shift, (0, offset, 0), atol=0.05)


def test_retimed_rerouted_and_promoted_riders_stay_on(scene):
    cavalry(count=3, frames=72, mode="INSTANCES")
    bake()
    workflow.bake(scene, promoted=[0])
    add_edit("RETIME", 1, speed=0.6)
    add_edit("GOALS", 2).goals.add().target = add("Aside", None, (-30, 18, 0))
    workflow.update(scene)
    assert list(mounts()) == [0]
    for rider, mount in bodies(70).values():
        assert np.linalg.norm((rider.mean(axis=0) - mount.mean(axis=0))[:2]) < 0.5
        assert rider[:, 2].min() > 0.7


def test_a_protected_rider_keeps_its_mount(scene):
    cavalry(count=2, frames=24)
    bake()
    kept = mounts()[0]
    freezing.protect(scene, [0])
    bake()
    assert mounts()[0] == kept and len(kept.children) == 1
    freezing.unprotect(scene, [0])
    bake()
    assert sum("crowd_mount_of" in obj for obj in bpy.data.objects) == 2


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_an_export_has_the_mounts(scene, tmp_path, mode):
    cavalry(count=2, frames=12, mode=mode)
    bake()
    open_anew(export(tmp_path / "shot.usdc"))
    bpy.context.scene.frame_set(6)
    graph = bpy.context.evaluated_depsgraph_get()
    sizes = [max(x.object.dimensions) for x in graph.object_instances if x.object.type == "MESH"]
    assert sum(size > 2.2 for size in sizes) >= 2 and bodies_at(6)


def test_a_mount_of_the_users_is_measured(scene):
    people = cavalry(frames=48)
    people.on_horseback, character = False, people.characters.add()
    character.rig, character.mount = full_person()[0], own_horse()
    mount = workflow.prepare(scene).scenario.populations[0].characters[0].mount
    assert mount.seat_height == pytest.approx(1.55, abs=0.1)
    assert mount.run_speed == pytest.approx(6, rel=0.15)
    bake()
    assert np.ptp(in_saddle_space(range(1, 48, 4), "thigh.L"), axis=0).max() < 0.04
    character.mount_height = 0.5
    with pytest.raises(api.CrowdError, match=r"'Bay Horse' has no place to sit.*Raise"):
        bake()


def test_a_mount_without_a_walk_is_named(scene):
    character = cavalry(frames=12).characters.add()
    character.rig, character.mount = full_person()[0], own_horse()
    for action in [each for each in bpy.data.actions if each.name.startswith("Horse")]:
        bpy.data.actions.remove(action)
    with pytest.raises(api.CrowdError, match=r"Mount 'Bay Horse' of 'Hero' has no walk\. Import"):
        bake()


def test_a_mount_without_a_back_needs_a_saddle_bone(scene):
    character = cavalry(frames=12).characters.add()
    character.rig, character.mount = full_person()[0], full_person()[0]
    with pytest.raises(api.CrowdError, match=r"'Hero.001'.*no place to sit.*bone named 'Saddle'"):
        bake()
    with edit_mode(character.mount):
        bones = character.mount.data.edit_bones
        saddle = bones.new("Saddle")
        saddle.head, saddle.tail, saddle.parent = (0, 0.1, 1.5), (0, 0.1, 1.6), bones["head"].parent
    bake()
    scene.frame_set(1)
    assert 1.45 < matrix(rigs()[0], "thigh.L")[2, 3] < 1.7
