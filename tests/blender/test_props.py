"""Agents carry props in the poses that go with them, as Blender plays them."""

import bpy
import numpy as np
import pytest
from blender import acted_scenes, seated_scenes
from blender.crowd_scenes import box, plane, rigs, square
from blender.edited_scenes import shown
from blender.instanced_scenes import bake_as, drawn
from blender.made_characters import action_of, add_prop, full_person
from blender.made_recordings import add_character, go_to, skin_of
from mathutils.bvhtree import BVHTree

from crowd_addon.blender.characters.props.kinds import PROP_KINDS
from crowd_addon.core.animation.skeleton import ROTATION

HELD = [kind for kind, own in PROP_KINDS.items() if own.hold]


def carry(people, kind, share=1.0, **settings):
    row = people.props.add()
    row.kind, row.share = kind, share
    for name, value in settings.items():
        setattr(row, name, value)


def parts_of(rig):
    """Its body, and its prop or None."""
    props = [x for x in rig.children if "Body" not in x.name]
    return next(x for x in rig.children if "Body" in x.name), props[0] if props else None


def warnings():
    return " ".join(each.message for each in bpy.context.scene.crowd.last_bake.warnings)


def depth_inside(body, points):
    """How deep the deepest of some points is under the skin."""
    tree = BVHTree.FromPolygons(skin_of([body]).tolist(), [f.vertices for f in body.data.polygons])
    found = (tree.find_nearest(point) for point in points)
    return max(
        gap * (np.dot(point - place, normal) < -0.9 * gap)
        for point, (place, normal, _, gap) in zip(points, found, strict=True)
    )


@pytest.mark.parametrize("who", ["built-in", "user"])
@pytest.mark.parametrize("kind", PROP_KINDS)
def test_a_prop_stays_with_its_hand_or_body_and_out_of_the_body_and_the_ground(scene, kind, who):
    people = square(count=1, frames=40)
    people.built_in.wardrobe, people.built_in.heavy = "WINTER", 1
    if who == "user":
        rig, _ = full_person()
        rig.scale, rig.rotation_euler.z = (0.01, 0.01, 0.01), 1.0
        add_character(scene, rig).height = 1.6
    carry(people, kind)
    bpy.ops.crowd.bake()
    body, prop = parts_of(rig := rigs()[0])
    for frame in range(16, 41, 6):
        go_to(frame)
        points, hand = skin_of([prop]), rig.pose.bones["hand.L"]
        anchor = hand.center if kind in HELD else rig.pose.bones["chest"].center
        reach = 0.15 if kind in HELD else 0.2
        assert np.linalg.norm(points - rig.matrix_world @ anchor, axis=1).min() < reach
        assert depth_inside(body, points) < 0.035
        assert -0.01 < points[:, 2].min() < (0.01 if kind == "SUITCASE" else 1.6)


def test_the_shares_say_how_many_have_each_prop(scene):
    people, scene.crowd.pose_pass = square(count=40, frames=2), "OFF"
    people.spawn_area = plane("Wide", (8, 18), (-5, 0, 0))
    carry(people, "CUP", 0.5)
    carry(people, "BACKPACK", 0.25)
    bpy.ops.crowd.bake()
    names = [getattr(parts_of(rig)[1], "name", "") for rig in rigs().values()]
    assert sum("Cup" in name for name in names) == pytest.approx(20, abs=2)
    assert sum("Backpack" in name for name in names) == pytest.approx(10, abs=2)


@pytest.mark.parametrize("wardrobe", ["MANNEQUIN", "CASUAL"])
def test_instances_carry_the_same_props_in_the_same_poses(scene, wardrobe):
    people = square(count=6, frames=12)
    people.built_in.wardrobe, scene.crowd.pose_pass = wardrobe, "OFF"
    scene.crowd.instances.viewport.level = "FULL"
    carry(people, "UMBRELLA", 0.5)
    bake_as("RIGS")
    go_to(12)
    tops = [skin_of(list(rig.children))[:, 2].max() for rig in rigs().values()]
    assert 0 < sum(parts_of(rig)[1] is not None for rig in rigs().values()) < 6
    bake_as("INSTANCES")
    shown = [max(x.points[:, 2].max() for x in pieces) for pieces in drawn(12).values()]
    np.testing.assert_allclose(shown, tops, atol=0.02)


def test_an_object_of_the_users_is_held_upright_at_its_size(scene):
    people, sign = square(count=1, frames=2), box("Sign", (0.04, 0.04, 1.0), (0, 30, 0))
    sign.scale.z, sign.hide_viewport = 0.8, True
    carry(people, "OBJECT", object=sign, clip="hold umbrella")
    bpy.ops.crowd.bake()
    go_to(1)
    points, rig = skin_of([parts_of(rigs()[0])[1]]), rigs()[0]
    assert np.ptp(points[:, 2]) == pytest.approx(0.8, abs=0.06)
    hand = rig.matrix_world @ rig.pose.bones["hand.L"].center
    assert np.linalg.norm(points[::2].mean(axis=0) - hand) < 0.06
    assert sign.data.users == 1


def test_a_part_of_a_character_comes_with_the_users_clip(scene):
    def raised(poses):
        poses[:, acted_scenes.TRUTH.bones.index("upper_arm.R"), ROTATION] = (0.5, 0.866, 0, 0)
        return poses

    people, (rig, _) = square(count=6, frames=12), full_person()
    torch = add_prop("Torch", rig, "hand.R")
    action_of("Light the Way", "idle", raised)
    add_character(scene, rig)
    carry(people, "OBJECT", 0.5, object=torch, clip="Light the Way")
    bpy.ops.crowd.bake()
    go_to(12)
    has_torch = [parts_of(each)[1] is not None for each in rigs().values()]
    assert sum(has_torch) == 3
    assert [each.pose.bones["hand.R"].head.z > 1.3 for each in rigs().values()] == has_torch


def test_one_who_sits_has_no_suitcase_in_the_bench():
    carry(acted_scenes.stage()[0], "SUITCASE")
    acted_scenes.bake_sitter()
    assert parts_of(rigs()[0])[1] is None


def test_a_suitcase_is_pulled_up_a_gentle_slope(scene):
    people = square(count=1, frames=200)
    scene.objects["Floor"].rotation_euler.y = -0.05
    for place in (people.spawn_area.location, people.goals[0].target.location):
        place.z = 0.05 * place.x
    carry(people, "SUITCASE")
    bpy.ops.crowd.bake()
    assert parts_of(rigs()[0])[1]


def test_a_prop_that_cannot_be_carried_is_named_with_the_cure():
    people = square(count=1, frames=2)
    carry(people, "OBJECT")
    with pytest.raises(RuntimeError, match="has no object"):
        bpy.ops.crowd.bake()
    people.props[0].object, people.props[0].clip = box("Sign", (1, 1, 1), (0, 30, 0)), "juggle"
    bpy.ops.crowd.bake()
    assert "can carry 'Sign'. None has the clip 'juggle'" in warnings()
    people.props[0].kind = "CUP"
    acted_scenes.add_animal(people)
    bpy.ops.crowd.bake()
    assert "Only humanoids hold props" in warnings()


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
@pytest.mark.parametrize("posture", ["SIT", "STAND"])
def test_one_with_a_prop_in_a_hand_does_not_clap(scene, mode, posture):
    people = seated_scenes.audience(seated_scenes.stand(1, 1), frames=40, posture=posture)
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = mode, "PROXY"

    def moved_by_cue():
        people.audience.cues.clear()
        bpy.ops.crowd.bake()
        calm = shown([36])[0]["points"]
        seated_scenes.cue(people, "CLAP", frame=2)
        bpy.ops.crowd.bake()
        return np.abs(np.subtract(shown([36])[0]["points"], calm)).max()

    assert moved_by_cue() > 0.15
    carry(people, "CUP")
    assert moved_by_cue() < 0.03
