"""Baking again, canceling and clearing remove the bake's data, and only that."""

import signal
from dataclasses import replace
from itertools import islice

import bpy
import numpy as np
import pytest
from blender.made_characters import TRUTH, add_object, add_prop, full_person
from blender.made_recordings import (
    add_character,
    agents_of,
    bake,
    data_names,
    first_performer,
    go_to,
    skins,
    walking,
    writing,
)

from crowd_addon.blender.access.tag import is_baked
from crowd_addon.blender.bake.draft import Draft
from crowd_addon.blender.bake.rigs import rigger
from crowd_addon.blender.last_bake.ownership import baked_agent_count
from crowd_addon.blender.last_bake.removal import clear
from crowd_addon.core.errors import CrowdError


@pytest.fixture(params=["mannequin", "own"])
def performer(request, scene):
    if request.param == "mannequin":
        return TRUTH
    rig, _ = full_person()
    add_prop("Hat", rig, "head")
    add_character(scene, rig)
    return first_performer(scene)


def leaving():
    return walking(TRUTH.motion, active=np.arange(48)[:, None] < (20, 99))


def test_baking_twice_gives_the_same_names_and_clearing_leaves_nothing(scene, performer):
    before = data_names()
    bake(scene, performer, leaving())
    once = data_names()
    bake(scene, performer, leaving())
    assert data_names() == once
    assert not [name for names in once.values() for name in names if ".0" in name]
    assert clear(scene) == 2
    assert data_names() == before
    assert (clear(scene), baked_agent_count(scene)) == (0, 0)


def test_canceling_at_any_point_keeps_the_last_bake(scene, performer):
    steps = len(list(writing(scene, leaving(), [[performer]], ["People"])))
    names, agents = data_names(), agents_of(scene)
    for count in range(1, steps + 1):
        slices = writing(scene, leaving(), [[performer]], ["People"])
        list(islice(slices, count))
        assert agents_of(scene) == agents
        slices.close()
        assert data_names() == names


def test_a_failure_keeps_the_last_bake(scene):
    bake(scene, TRUTH)
    names = data_names()
    recording = walking(TRUTH.motion, character=np.array([0, 1]))
    with pytest.raises(CrowdError, match="'Gone' was changed or removed"):
        list(writing(scene, recording, [[TRUTH, replace(TRUTH, source=("Gone", None))]], ["A"]))
    assert data_names() == names


def test_canceling_after_another_file_was_loaded_harms_nothing(scene):
    slices = writing(scene, leaving(), [[TRUTH]], ["People"])
    list(islice(slices, 8))
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    names = data_names()
    slices.close()
    assert data_names() == names


def test_what_the_user_attached_follows_the_new_agent_and_outlives_the_bake(scene):
    rig = bake(scene, TRUTH)[1]
    hat, camera = add_prop("Hat", rig, "head"), add_object("Camera")
    camera.constraints.new("TRACK_TO").target = rig
    rig.users_collection[0].objects.link(hat)
    scene.collection.objects.unlink(hat)
    extras = bpy.data.collections.new("Extras")
    bpy.data.collections["Crowd"].children.link(extras)

    rig = bake(scene, TRUTH)[1]
    assert (hat.parent, hat.parent_bone, camera.constraints[0].target) == (rig, "head", rig)
    go_to(30)
    place = hat.matrix_world.translation.copy()
    clear(scene)
    go_to(30)
    assert set(scene.objects) == {hat, camera}
    assert list(scene.collection.children) == [extras]
    assert (hat.matrix_world.translation - place).length < 1e-5


def test_a_duplicated_agent_is_the_users_and_a_renamed_one_is_not(scene):
    first, second = bake(scene, TRUTH)
    second.name = "Mayor"
    for obj in (first, *first.children):
        obj.select_set(True)
    bpy.ops.object.duplicate()
    twin = next(obj for obj in bpy.context.selected_objects if obj.type == "ARMATURE")
    twin.name = "Extra"
    skin = skins(twin, [20])
    assert clear(scene) == 2
    assert set(scene.objects) == {twin, *twin.children}
    assert not is_baked(twin) and "crowd_agent_id" not in twin
    assert np.array_equal(skins(twin, [20]), skin)


def test_an_agent_that_was_renamed_and_moved_out_is_the_users(scene):
    rig = bake(scene, TRUTH)[0]
    for obj in (rig, *rig.children):
        obj.name = "Mayor"
        obj.users_collection[0].objects.unlink(obj)
        scene.collection.objects.link(obj)
    assert len(bake(scene, TRUTH)) == 2
    clear(scene)
    assert set(scene.objects) == {rig, *rig.children}


def test_the_bake_stays_where_the_user_filed_it(scene):
    rig = bake(scene, TRUTH)[0]
    shot, crowd = bpy.data.collections.new("Shot"), bpy.data.collections["Crowd"]
    scene.collection.children.link(shot)
    shot.children.link(crowd)
    scene.collection.children.unlink(crowd)
    shot.objects.link(rig)
    assert len(bake(scene, TRUTH)) == 2
    assert shot.children.keys() == ["Crowd"]


@pytest.mark.parametrize("kind", ["EMPTY", "LINK_COPY", "FULL_COPY"])
def test_each_scene_has_its_own_bake(scene, kind):
    before = data_names()
    rig = bake(scene, TRUTH)[0]
    skin = skins(rig, [20])
    bpy.ops.scene.new(type=kind)
    other = next(each for each in bpy.data.scenes if each != scene)
    assert len(bake(other, TRUTH, walking(TRUTH.motion, 3))) == 3
    assert (baked_agent_count(scene), baked_agent_count(other)) == (2, 3)
    assert clear(other) == 3
    bpy.data.scenes.remove(other)
    assert np.array_equal(skins(rig, [20]), skin)
    assert clear(scene) == 2
    assert data_names() == before


def test_the_bakes_collections_keep_their_render_settings(scene):
    bake(scene, TRUTH)
    layer = scene.view_layers.new("Background")
    layer.layer_collection.children["Crowd"].exclude = True
    scene.view_layers[0].layer_collection.children["Crowd"].children["People"].holdout = True
    bpy.data.collections["People"].hide_render = True
    bake(scene, TRUTH, walking(TRUTH.motion, 3))
    assert baked_agent_count(scene) == 3
    assert not layer.objects
    assert scene.view_layers[0].layer_collection.children["Crowd"].children["People"].holdout
    assert bpy.data.collections["People"].hide_render


def test_a_population_does_not_take_over_the_collection_of_another(scene):
    bake(scene, TRUTH)
    bpy.data.collections["People"].hide_render = True
    list(writing(scene, walking(TRUTH.motion), [[TRUTH]], ["Guards"]))
    assert [(c.name, c.hide_render) for c in scene.collection.children_recursive] == [
        ("Crowd", False),
        ("Guards", False),
    ]


def test_an_instance_of_the_crowd_shows_the_latest_bake(scene):
    bake(scene, TRUTH)
    instance = add_object("Far Crowd")
    instance.instance_type = "COLLECTION"
    instance.instance_collection = bpy.data.collections["Crowd"]
    names = data_names()
    assert set(bake(scene, TRUTH)) < set(instance.instance_collection.all_objects)
    assert data_names() == names
    clear(scene)
    assert (list(bpy.data.objects), baked_agent_count(scene)) == ([instance], 0)
    assert set(bake(scene, TRUTH)) < set(instance.instance_collection.all_objects)
    assert data_names() == names


def test_focus_nodes_and_light_linking_go_on_to_the_new_agent(scene):
    rig = bake(scene, TRUTH)[1]
    lens = add_object("Camera", bpy.data.cameras.new("Camera")).data
    lens.dof.focus_object = rig
    node = bpy.data.node_groups.new("Dust", "GeometryNodeTree").nodes.new("GeometryNodeObjectInfo")
    node.inputs["Object"].default_value = rig
    lit = bpy.data.collections.new("Lit")
    add_object("Key", bpy.data.lights.new("Key", "SUN")).light_linking.receiver_collection = lit
    lit.objects.link(rig.children[0])
    lit.collection_objects[0].light_linking.link_state = "EXCLUDE"
    names = data_names()

    rig = bake(scene, TRUTH)[1]
    assert (lens.dof.focus_object, node.inputs["Object"].default_value) == (rig, rig)
    assert list(lit.objects) == list(rig.children)
    assert lit.collection_objects[0].light_linking.link_state == "EXCLUDE"
    assert data_names() == names


def test_a_large_bake_outlasts_one_that_fails_at_its_last_agent(scene, monkeypatch):
    recording = walking(TRUTH.motion, 501, frames=4)
    rigs, names, written = bake(scene, TRUTH, recording), data_names(), []

    def write_strips(*_):
        written.append(True)
        if len(written) == len(rigs):
            raise MemoryError

    monkeypatch.setattr(rigger, "write_strips", write_strips)
    with pytest.raises(MemoryError):
        bake(scene, TRUTH, recording)
    assert (agents_of(scene), data_names()) == (rigs, names)


def test_an_interrupt_waits_until_the_new_bake_has_replaced_the_last(scene, monkeypatch):
    bake(scene, TRUTH)
    publish = Draft.publish

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        publish(*arguments)

    monkeypatch.setattr(Draft, "publish", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        bake(scene, TRUTH, walking(TRUTH.motion, 3))
    assert signal.signal(signal.SIGINT, before or signal.SIG_DFL) is signal.default_int_handler
    assert len(agents_of(scene)) == baked_agent_count(scene) == 3


def test_a_users_bones_are_drawn_as_joints_that_the_body_covers(scene):
    source, _ = full_person()
    source.scale = (0.01, 0.01, 0.01)
    add_character(scene, source).height = 1.75
    rig = bake(scene, first_performer(scene))[0]
    assert rig.data == source.data
    for bone in rig.pose.bones:
        assert bone.custom_shape.type == "EMPTY" and not bone.use_custom_shape_bone_size
        assert bone.custom_shape_scale_xyz.x * rig.scale.x == pytest.approx(0.007)
    assert not any(bone.custom_shape for bone in source.pose.bones)
