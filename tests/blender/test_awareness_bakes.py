"""Baked rigs make room for each other and blink, and edits leave all that as it is."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, box, census, reload, rigs, square
from blender.edited_scenes import add_edit, bake, update, without
from blender.made_characters import TRUTH, bulge, full_person
from blender.made_recordings import add_character, writing
from blender.test_pose_layer import GROUND
from core.test_awareness import recording_of, walk
from numpy.testing import assert_equal

from crowd_addon.blender.characters.rig.eyelids import blink_keys
from crowd_addon.blender.looks.appearance import Appearance
from crowd_addon.blender.plan import blink_choice
from crowd_addon.blender.session.store import store
from crowd_addon.core.animation.awareness import COLUMNS, GAZE
from crowd_addon.core.animation.company import Company
from crowd_addon.core.recording.recording import COUPLE


def door(scene):
    people = square(count=12)
    people.spawn_area.location.x, scene.crowd.pre_roll = -2, 2
    for y in (-5.45, 5.45):
        box("Wall", (0.2, 10, 2), (0, y, 0), scene.crowd.obstacles)


def close_pairs(scene):
    """How often a wrist or an elbow is within 8 cm of another agent's, or 17 cm of its trunk."""
    count = 0
    for frame in range(1, 48, 3):
        scene.frame_set(frame)
        bones = ("hand.L", "hand.R", "forearm.L", "forearm.R", "hips", "spine")
        points = np.array(
            [[x.matrix_world @ x.pose.bones[b].head for b in bones] for x in rigs().values()]
        )
        gaps = np.linalg.norm(points[:, None, :4, None] - points[None, :, None], axis=-1)
        count += (gaps < [0.08] * 4 + [0.17] * 2)[~np.eye(len(points), dtype=bool)].sum()
    return count


def test_arms_stay_out_of_others_at_a_door(scene, monkeypatch):
    door(scene)
    bpy.ops.crowd.bake()
    aware = close_pairs(scene)
    monkeypatch.setattr(Company, "limits", lambda *_: np.empty((0, COLUMNS)))
    store.clear()  # or the bake would see no change
    bpy.ops.crowd.bake()
    assert 5 * (aware + 1) <= close_pairs(scene)


def test_an_edit_in_a_crush_changes_nobody_else_and_can_be_undone(scene):
    door(scene)
    before = bake()
    add_edit("MOVE", 3, offset=(-0.3, 0, 0))
    add_edit("LOOK", 5, height=1.3)
    edited = update()
    assert_equal(without(edited, [3, 5]), without(before, [3, 5]))
    assert_equal(bake(), edited)
    scene.crowd.edits.clear()
    assert_equal(update(), before)


def test_a_baked_couple_holds_hands(scene):
    couple = recording_of(walk(0, 0.3), walk(0.65, 0.3), kind=COUPLE)
    list(writing(scene, couple, [[TRUTH]], ["People"], ground=GROUND))
    for frame in range(1, 200, 7):
        scene.frame_set(frame)
        hands = zip(rigs().values(), ("hand.L", "hand.R"), strict=True)
        one, other = (rig.matrix_world @ rig.pose.bones[name].center for rig, name in hands)
        assert (one - other).length < 0.08  # between the bones; hanging, they are 0.26 apart


def test_the_gazes_that_earlier_releases_stored_are_read():
    arrays = Appearance(np.array([7]), {}, {7: np.ones((3, COLUMNS))}).to_arrays()
    (rows,) = Appearance.from_arrays(arrays | {"gazes": np.ones((3, 5))}).awareness.values()
    assert rows.tolist() == [[1, 1, 1, 1, 1, GAZE]] * 3


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["eyeBlinkLeft", "eyeBlinkRight", "eyesClosed", "jawOpen"], 2),
        (["h_expressions.LeyeClose_h", "h_expressions.ReyeClose_h"], 2),
        (["Eye_Blink_L", "Eye_Blink_R", "Eye_Blink"], 2),
        (["Fcl_EYE_Close", "mouthClose"], 1),
        (["Blink", "Wink.L"], 1),
        (["Blink.L", "EyeWide.R"], 0),
    ],
)
def test_blink_keys_are_found_by_name_and_close_each_eye_once(names, found):
    part = box("Head", (1, 1, 1))
    for name in names:
        bulge(part, name)
    assert blink_keys(part) == names[:found]


def blinkers(scene, count, frames):
    square(count, frames)
    rig, body = full_person()
    bulge(body, "Blink")
    add_character(scene, rig)
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (-9, 0, 1.6))
    return body


def own_meshes(body):
    meshes = {agent: rig.children[0].data for agent, rig in rigs().items()}
    return {agent: mesh for agent, mesh in meshes.items() if mesh != body.data}


def test_rigs_blink_at_a_human_rate_each_in_its_own_time(scene, tmp_path):
    blinkers(scene, 3, 720)
    scene.frame_start = 101
    bpy.ops.crowd.bake()
    scene, closed = reload(tmp_path / "shot.blend"), []
    for frame in range(101, 721):
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        keys = (rig.children[0].data.shape_keys.evaluated_get(graph) for rig in rigs().values())
        closed.append([each.key_blocks["Blink"].value for each in keys])
    closed = np.array(closed)
    assert all(8 < rate < 30 for rate in (closed > 0.99).sum(axis=0) / len(closed) * 24 * 60)
    assert (closed == 0).mean() > 0.85 and (closed > 0.99).sum(axis=1).max() < 3
    assert not bpy.data.objects["Hero"].children[0].data.shape_keys.animation_data


def test_only_the_nearest_get_a_mesh_of_their_own_and_clearing_removes_it(scene, monkeypatch):
    body = blinkers(scene, 5, 6)
    monkeypatch.setattr(blink_choice, "MOST", 2)
    before = census()
    bpy.ops.crowd.bake()
    scene.frame_set(1)
    gaps = {x: (rig.location - scene.camera.location).length for x, rig in rigs().items()}
    nearest, other, *_ = order = sorted(gaps, key=gaps.get)
    assert own_meshes(body).keys() == set(order[:2])
    bpy.ops.crowd.hide_agent(agent_id=nearest)
    bpy.ops.crowd.bake()
    assert list(own_meshes(body)) == [other]
    scene.crowd.edits.clear()
    scene.camera.location.y = 30
    bpy.ops.crowd.bake()
    assert not own_meshes(body)
    bpy.ops.crowd.clear()
    assert census() == before
