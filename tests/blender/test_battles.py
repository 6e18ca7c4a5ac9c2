"""Blows land on what Blender evaluates, the dead lie still, and arrows stay."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, add_people, collection, plane, rigs
from blender.exported_scenes import assert_same_bodies, export, open_anew
from blender.instanced_scenes import bake_as, drawn
from blender.made_characters import FPS, TRUTH, full_person
from blender.made_recordings import go_to, skin_of
from blender.test_export_usd import Usd, instances_in, placed
from mathutils.kdtree import KDTree

from crowd_addon.blender import workflow
from crowd_addon.blender.bake.curves import new_clip_action
from crowd_addon.blender.characters.mannequin import mannequin_clip
from crowd_addon.blender.extract.combat import TEAM_COLORS, uniform_of


def duel(weapons=("SWORD", "SWORD"), frames=240, apart=3, count=1, **combat):
    scene = bpy.context.scene
    scene.frame_end, scene.crowd.ground = frames, collection("Ground")
    plane("Floor", (90, 30), into=scene.crowd.ground)
    for team, side, weapon in zip(("Red", "Blue"), (-1, 1), weapons, strict=True):
        people = add_people(count, (apart * side, 0, 0), (-9 * side, 0, 0))
        people.name, people.combat.enabled, people.combat.weapon = team, True, weapon
        for name, value in combat.items():
            setattr(people.combat, name, value)
    return scene.crowd.populations


def recording():
    return workflow.last_recording(bpy.context.scene)


def frame_of(seconds):
    return 1 + round(24 * seconds)


def skins(mode, frame):
    if mode == "INSTANCES":
        return {x: np.concatenate([y.points for y in own]) for x, own in drawn(frame).items()}
    go_to(frame)
    meshes = {x: [y for y in rig.children if y.type == "MESH"] for x, rig in rigs().items()}
    return {agent: skin_of(own) for agent, own in meshes.items()}


def gap(one, other):
    tree = KDTree(len(other))
    for index, point in enumerate(other.tolist()):
        tree.insert(point, index)
    tree.balance()
    return min(tree.find(point)[2] for point in one.tolist())


def gaps_of_hits(mode):
    hits = [x for x in recording().report.events if x.kind == "hit"]
    assert len(hits) >= 2
    return [gap(*map(skins(mode, frame_of(x.time)).get, x.agents)) for x in hits]


def own_action(name, clip):
    clip = replace(mannequin_clip(clip), extras={})
    action = new_clip_action(name, clip, TRUTH.bones, np.ones((len(TRUTH.bones), 10), bool), FPS)
    action.use_frame_range, action.use_fake_user = False, True


@pytest.mark.parametrize(
    ("mode", "weapons"),
    [("RIGS", ("SWORD", "SPEAR")), ("RIGS", ("FISTS", "FISTS")), ("INSTANCES", ("SWORD", "SPEAR"))],
)
def test_hits_touch_and_the_dead_lie_still(mode, weapons):
    duel(weapons, 400, health=3)
    bpy.context.scene.crowd.instances.viewport.level = "FULL"
    bpy.context.scene.crowd.instances.rig_limit = 0
    bake_as(mode)
    assert max(gaps_of_hits(mode)) < 0.1
    (death,) = (x for x in recording().report.events if x.kind == "death")
    lying, last = (skins(mode, x)[death.agents[0]] for x in (frame_of(death.time + 2.2), 400))
    assert -0.08 < last[:, 2].min() < 0.03
    assert last[:, 2].max() < 0.6
    assert np.abs(last - lying).max() < 0.01


def test_a_blow_keeps_a_foot_planted():
    duel(health=50)
    bake_as("RIGS")
    blows = [x for x in recording().acts if x.kind == "blow" and x.end < 9.9][1:]
    assert len(blows) >= 3
    for blow in blows:
        rig, toes = rigs()[blow.agent], []
        for frame in range(frame_of(blow.start + 0.2), frame_of(blow.end - 0.1)):
            go_to(frame)
            toes.append([rig.matrix_world @ rig.pose.bones[f"toe.{x}"].head for x in "LR"])
        assert np.ptp(toes, axis=0).max(axis=1).min() < 0.03


def test_a_small_fighter_and_a_tall_one_reach_each_other():
    rig, _ = full_person()
    for people, height in zip(duel(frames=300, health=50, skill=1), (1.2, 2.2), strict=True):
        character = people.characters.add()
        character.rig, character.height = rig, height
    bake_as("RIGS")
    assert max(gaps_of_hits("RIGS")) < 0.1


def test_a_rider_and_a_footman_reach_each_other():
    red, _ = duel(frames=400, apart=2, health=50)
    red.on_horseback, red.combat.engage_distance = True, 4
    bake_as("RIGS")
    hits = [x for x in recording().report.events if x.kind == "hit"]
    assert {x.agent for x in recording().acts if x.kind == "blow"} == {0, 1_000_000}
    assert np.median(gaps_of_hits("RIGS")) < 0.1, hits


def test_the_contact_is_found_in_the_users_own_attack():
    rig, _ = full_person()
    own_action("Big Punch", "fists cross")
    for people in duel(("FISTS", "FISTS"), health=50):
        people.characters.add().rig = rig
    bake_as("RIGS")
    blows = [x for x in recording().acts if x.kind == "blow"]
    assert {x.clip for x in blows} == {"Big Punch"}
    hit = next(x for x in recording().report.events if x.kind == "hit")
    assert min(abs(hit.time - x.start - 0.43) for x in blows) < 0.06
    assert max(gaps_of_hits("RIGS")) < 0.1


@pytest.mark.parametrize(
    ("setting", "name", "words"),
    [
        ("attacks", "Idle", "'Idle' of 'Hero' has no blow in it"),
        ("deaths", "Idle", "does not end on the ground"),
        ("blocks", "Parry", "has the clip 'Parry'"),
    ],
)
def test_a_clip_that_does_not_fit_is_named(setting, name, words):
    rig, _ = full_person()
    red, _ = duel()
    red.characters.add().rig = rig
    setattr(red.combat, setting, name)
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.crowd.bake()


def test_a_victory_after_the_last_frame_is_named(scene):
    red, _ = duel(frames=24)
    for frame, count in ((25, 1), (24, 0)):
        red.combat.wins, red.combat.wins_by_frame = True, frame
        bpy.ops.crowd.bake()
        assert sum("lower By Frame" in x.message for x in scene.crowd.last_bake.warnings) == count


def arrow_tips(frame):
    go_to(frame)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    own = (x for x in instances if x.is_instance and x.parent.name == "Crowd Arrows")
    return np.reshape([x.matrix_world.translation[:] for x in own], (-1, 3))


def arrow_shapes(frame):
    go_to(frame)
    return [
        placed([each.co for each in x.object.data.vertices], x.matrix_world.transposed())
        for x in bpy.context.evaluated_depsgraph_get().object_instances
        if x.is_instance and x.parent.name == "Crowd Arrows"
    ]


def archery(frames, apart, count):
    red, blue = duel(("BOW", "SWORD"), frames, apart=apart, count=count, health=1, morale=1)
    blue.goals.clear()
    blue.combat.engage_distance, red.combat.volley_interval, red.combat.skill = 1, 60, 1
    red.placement.face = add("Enemy", None, (30, 0, 0))
    return red, blue


def test_arrows_fly_and_stay_in_the_ground_and_in_the_dead():
    archery(200, 16, 8)
    bake_as("RIGS")
    arrows = [x for x in recording().acts if x.kind == "arrow"]
    assert len(arrows) == 8
    assert not len(arrow_tips(1))
    assert arrow_tips(frame_of((arrows[0].start + arrows[0].end) / 2))[:, 2].max() > 4
    last, victims = arrow_tips(200), [x.other for x in arrows if x.other >= 0]
    assert (last[:, 2] < 0).sum() == 8 - len(victims) < 8
    bodies = skins("RIGS", 200)
    assert all(gap(last, bodies[victim]) < 0.15 for victim in victims)
    for is_fatal in (False, True):  # only an arrow that kills outlasts its archer
        archer = next(x.agent for x in arrows if (x.other >= 0) == is_fatal)
        bpy.ops.crowd.hide_agent(agent_id=archer)
        assert len(arrow_tips(200)) == 7
    assert all(gap(arrow_tips(200), bodies[victim]) < 0.15 for victim in victims)
    bpy.ops.crowd.clear()
    assert not [x for x in bpy.data.objects if "Arrow" in x.name]


def test_a_rider_shoots_from_its_bow_and_the_arrow_falls_with_the_rider_whom_it_kills():
    for people in archery(150, 5, 1):
        people.on_horseback = True
    bake_as("RIGS")
    (arrow,) = (x for x in recording().acts if x.kind == "arrow")
    assert arrow.other == 1_000_000
    (tip,), rig = arrow_tips(frame_of(arrow.start) - 1), rigs()[0]
    bow, nock = (np.array(rig.matrix_world @ rig.pose.bones[f"hand.{x}"].head) for x in "LR")
    assert np.linalg.norm(tip - bow) < 0.35
    assert abs((bow - nock)[1] / (bow - nock)[0]) < 0.25
    for frame in (frame_of(arrow.end + 0.4), 150):
        assert gap(arrow_tips(frame), skins("RIGS", frame)[arrow.other]) < 0.2


def test_arrows_drop_from_a_moving_obstacle():
    archery(120, 8, 2)
    bpy.context.scene.crowd.obstacles = collection("Obstacles")
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 2))
    screen = bpy.context.object
    screen.scale = 0.1, 6, 2
    bpy.context.scene.crowd.obstacles.objects.link(screen)
    for frame in (1, 120):
        screen.location.y = frame / 60
        screen.keyframe_insert("location", frame=frame)
    bake_as("RIGS")
    assert arrow_tips(120)[:, [0, 2]] == pytest.approx(np.tile((2.4, 0.02), (2, 1)), abs=0.1)


def test_exports_hold_the_arrows(tmp_path):
    archery(100, 6, 2)
    bake_as("RIGS")
    arrow = next(x for x in recording().acts if x.kind == "arrow")
    bpy.context.scene.frame_start = first = frame_of(arrow.start - 1.4)
    frames = first, frame_of(arrow.start) - 3, frame_of(arrow.start) + 3, 100
    tips, blocks = {x: arrow_tips(x) for x in frames}, len(bpy.data.objects) + len(bpy.data.meshes)
    assert (len(tips[first]), len(tips[100])) == (0, 2)
    stage = Usd.Stage.Open(str(export(tmp_path / "shot.usdc")))
    for frame in frames[1:]:
        assert_same_bodies(
            [x[0][0] for x in instances_in(stage, frame).values()], arrow_shapes(frame)
        )
    assert not instances_in(stage, first)
    paths = [export(tmp_path / f"shot.{suffix}") for suffix in ("glb", "fbx", "abc")]
    assert len(bpy.data.objects) + len(bpy.data.meshes) == blocks
    for path in paths:
        scene = open_anew(path)
        for frame, expected in tips.items():
            scene.frame_set(frame)
            own = [x.matrix_world for x in scene.objects if x.name.startswith("Arrow")]
            found = np.reshape([x.translation[:] for x in own if x.median_scale > 1e-3], (-1, 3))
            assert np.sort(found, 0) == pytest.approx(np.sort(expected, 0), abs=0.01), path


@pytest.mark.parametrize("weapon", ["SWORD", "FISTS"])
def test_each_team_wears_its_color(weapon):
    red, blue = duel((weapon, weapon), frames=3)
    red.built_in.wardrobe = "SOLDIERS"
    blue.combat.has_color, blue.combat.color = True, (0, 0.5, 0)
    bake_as("RIGS")
    colors = [np.argmax(next(x for x in rig.children).color[:3]) for rig in rigs().values()]
    assert colors == [0, 1]
    assert uniform_of(red) == TEAM_COLORS["red"]
