"""What an artist has made of a bake, or attached to it, outlives Hide, Clear and the next bake."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.artist_actions import (
    append,
    bake,
    delete,
    duplicate,
    follow,
    move,
    small_crowd,
    track,
)
from blender.crowd_scenes import add, box, census, collection, reload, rigs, save
from blender.instanced_scenes import drawn, instancers
from blender.made_characters import action_of, add_prop, full_person
from blender.made_recordings import add_character, skin_of, skins

import crowd_addon
from crowd_addon.blender.extract.fingerprint import parts_in, scene_fingerprint
from crowd_addon.blender.last_bake import selection
from crowd_addon.blender.last_bake.ownership import baked_agent_count, baked_rigs
from crowd_addon.blender.properties.settings import upgrade
from crowd_addon.blender.session import staleness

KEPT = Path(__file__).parents[1] / "kept/1/shot.blend"


def family(rig):
    return [rig, *rig.children]


def agents_in(scene):
    return {obj for obj in scene.objects if "crowd_agent_id" in obj}


def empty_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.mark.parametrize("end", ["hide", "delete", "remove"])
def test_a_duplicate_outlives_its_original_even_under_its_name(scene, end):
    small_crowd()
    rig = bake()[1]
    twin = next(obj for obj in duplicate(family(rig)) if obj.type == "ARMATURE")
    skin, name = skins(twin, [4]), rig.name
    if end == "hide":
        bpy.ops.crowd.hide_agent(agent_id=1)
    else:
        (delete if end == "delete" else bpy.data.batch_remove)(family(rig))
    twin.name = name
    assert len(bake()) == 2 + (end != "hide")
    bpy.ops.crowd.clear()
    assert {obj for obj in scene.objects if obj.type == "ARMATURE"} == {twin}
    assert np.array_equal(skins(twin, [4]), skin)


def test_a_duplicate_is_told_from_its_original_when_the_add_on_was_off(scene, tmp_path):
    small_crowd()
    name = bake()[1].name
    crowd_addon.unregister()
    try:
        scene = reload(tmp_path / "shot.blend")
        for obj in duplicate(family(scene.objects[name])):
            obj.name = f"Hero {obj.type}"
        delete(family(scene.objects[name]))
        save(tmp_path / "shot.blend")
    finally:
        crowd_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(bake()) == 3
    assert bpy.context.scene.objects["Hero MESH"].parent.name == "Hero ARMATURE"


def test_a_duplicate_is_no_agent_to_select_or_edit(scene):
    small_crowd()
    duplicate(family(bake()[1]))
    assert selection.selected_ids(bpy.context) == []
    selection.select_agents(bpy.context, [1])
    assert set(bpy.context.selected_objects) == set(family(baked_rigs(scene)[1]))


def test_a_rig_that_was_renamed_and_moved_out_takes_its_parts_along(scene):
    small_crowd()
    rig = bake()[0]
    rig.name = "Mayor"
    move(rig, scene.collection)
    skin = skins(rig, [4])
    assert len(bake()) == 3
    bpy.ops.crowd.clear()
    assert set(family(rig)) < set(scene.objects)
    assert np.array_equal(skins(rig, [4]), skin)


def test_a_duplicated_collection_stays_when_the_bakes_own_was_deleted(scene):
    small_crowd()
    bake()
    top = bpy.data.collections["Crowd"]
    spare, twins = top.copy(), duplicate(list(top.all_objects))
    spare.children.unlink(spare.children[0])
    scene.collection.children.link(spare)
    for obj in twins:
        move(obj, spare)
    bpy.data.batch_remove([*top.all_objects, *top.children, top])
    assert len(bake()) == 3
    bpy.ops.crowd.clear()
    assert set(spare.all_objects) == set(twins) < set(scene.objects)


@pytest.mark.parametrize("source", ["another shot", "an earlier save"])
@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_an_appended_crowd_stays_and_brings_nothing_loose(scene, tmp_path, mode, source):
    add_character(small_crowd(mode=mode).id_data, full_person()[0])
    bake()
    path = tmp_path / "background.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    if source == "another shot":
        scene = empty_file()
        small_crowd(2)
    loose = set(scene.collection.objects)
    appended = append(path)
    assert set(scene.collection.objects) == loose

    def shown():
        scene.frame_set(4)
        found = bpy.context.evaluated_depsgraph_get().object_instances
        return sorted(
            x.matrix_world.translation[:]
            for x in found
            if (x.parent or x.object).original in appended and x.object.type == "MESH"
        )

    before = shown()
    assert len(before) == 3 + (mode == "INSTANCES")  # the instancer counts too
    bake()
    bpy.ops.crowd.clear()
    assert appended < set(scene.objects) and shown() == before


def hide_and_show(scene):
    bpy.ops.crowd.hide_agent(agent_id=1)
    assert 1 not in rigs()
    bake()
    scene.crowd.edits[0].enabled = False


def fewer_and_more(scene):
    scene.crowd.populations[0].count = 1
    bake()
    scene.crowd.populations[0].count = 3


CHANGES = {
    "clear": lambda scene: bpy.ops.crowd.clear(),
    "hide": hide_and_show,
    "count": fewer_and_more,
    "delete": lambda scene: delete([rigs()[1], scene.objects["Follow"].data.dof.focus_object]),
    "rename": lambda scene: setattr(scene.crowd.populations[0], "name", "Guards"),
    "mode": lambda scene: setattr(scene.crowd, "bake_mode", "INSTANCES"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_all_that_refers_to_an_agent_finds_it_again(scene, tmp_path, change):
    small_crowd()
    rig = bake()[1]
    (skin,), camera = rig.children, follow(rig)
    camera.data.dof.focus_object = skin
    add("Spot", None).constraints.new("COPY_LOCATION").target = rig
    add_prop("Hat", rig, "head")
    collection("Heroes").objects.link(rig)
    lit = bpy.data.collections.new("Lit")
    add("Key", bpy.data.lights.new("Key", "SUN")).light_linking.receiver_collection = lit
    lit.objects.link(skin)
    lit.collection_objects[0].light_linking.link_state = "EXCLUDE"
    names = ("Follow", "Spot", "Hat")
    tracks = [track(scene.objects[name]) for name in names]

    CHANGES[change](scene)
    scene = reload(tmp_path / "shot.blend")
    np.testing.assert_allclose([track(scene.objects[name]) for name in names], tracks, atol=0.05)
    rig, lit = bake()[1], bpy.data.collections["Lit"]
    camera, spot, hat = (scene.objects[name] for name in names)
    assert camera.parent == hat.parent == spot.constraints[0].target == rig
    assert list(bpy.data.collections["Heroes"].objects) == [rig] * (change != "delete")
    assert list(lit.objects) == [camera.data.dof.focus_object] and lit.objects[0].parent == rig
    assert lit.collection_objects[0].light_linking.link_state == "EXCLUDE"
    np.testing.assert_allclose([track(scene.objects[name]) for name in names], tracks, atol=1e-5)
    assert not [obj.name for obj in bpy.data.objects if "Absent" in obj.name]
    assert baked_agent_count(scene) == 3
    if change == "mode":
        assert (list(rigs()), sorted(drawn(3))) == ([1], [0, 2])


def test_an_absent_agent_goes_with_the_last_thing_that_refers_to_it(scene):
    small_crowd()
    before = census()
    camera = follow(bake()[1])
    bpy.ops.crowd.clear()
    assert not rigs()
    bpy.data.batch_remove([camera.data, camera.animation_data.action, camera])
    bpy.ops.crowd.clear()
    assert census() == before


def test_what_hangs_from_a_part_follows_the_agent_in_another_character(scene):
    small_crowd()
    camera = follow(bake()[1].children[0])
    add_character(scene, full_person()[0])
    scene.crowd.seed += 1
    rig = bake()[1]
    assert camera in rig.children_recursive


def test_what_hangs_from_an_instancer_finds_it_after_rigs_and_a_rename(scene):
    people = small_crowd(mode="INSTANCES")
    bake()
    camera = follow(instancers()[0])
    scene.crowd.bake_mode, people.name = "RIGS", "Guards"
    bake()
    assert not bpy.data.node_groups
    scene.crowd.bake_mode = "INSTANCES"
    bake()
    assert [camera.parent] == instancers()


def test_a_rider_stays_on_a_vehicle_through_clear_a_rename_and_a_new_order(scene):
    small_crowd()
    for place in (3, -3):
        bpy.ops.crowd.add_vehicle(model="CAR")
        scene.crowd.vehicles[-1].target.location = (3, place, 0)
    bake()
    camera = follow(scene.objects[scene.crowd.vehicles[1].name + " Wheel 1"].parent)
    places = track(camera)
    bpy.ops.crowd.clear()
    scene.crowd.vehicles[0].name, scene.crowd.vehicles[1].name = scene.crowd.vehicles[1].name, "Cab"
    scene.crowd.vehicles.move(1, 0)
    bake()
    assert camera.parent["crowd_vehicle"] == "Cab" and camera.parent.name in scene.objects
    np.testing.assert_allclose(track(camera), places, atol=1e-3)


def test_a_renamed_population_keeps_its_collection(scene):
    people = small_crowd()
    bake()
    bpy.data.collections["People"].hide_render = True
    people.name = "Guards"
    bake()
    assert [(c.name, c.hide_render) for c in bpy.data.collections["Crowd"].children] == [
        ("Guards", True)
    ]


@pytest.mark.parametrize("end", ["bake", "clear", "hide"])
def test_the_artists_data_on_an_agent_stays_in_the_file(scene, tmp_path, end):
    small_crowd()
    rig = bake()[0]
    (skin,) = rig.children
    first, second = skin.material_slots[:2]
    copy = second.material.copy()  # has the bake's tag, and the name that Blender gave it
    first.link = second.link = "OBJECT"
    first.material, second.material = bpy.data.materials.new("Coat"), copy
    rig.animation_data.nla_tracks.new().strips.new("Wave", 1, bpy.data.actions.new("Wave"))
    rig.animation_data.action.name = "My Path"
    skin.modifiers.new("Fur", "NODES").node_group = bpy.data.node_groups.new(
        "Fur", "GeometryNodeTree"
    )
    name = copy.name
    bpy.ops.crowd.hide_agent(agent_id=0) if end == "hide" else getattr(bpy.ops.crowd, end)()
    reload(tmp_path / "shot.blend")
    kept = (*bpy.data.materials, *bpy.data.actions, *bpy.data.node_groups, *bpy.data.meshes)
    assert {x.name for x in kept if x.use_fake_user} == {"Coat", name, "Wave", "My Path", "Fur"}


@pytest.mark.parametrize("link", ["Crowd", "People", "linked copy"])
def test_another_scene_shows_each_new_bake(scene, tmp_path, link):
    small_crowd()
    bake()
    if link == "linked copy":
        lighting = scene.copy()
        lighting.use_fake_user = True
    else:
        lighting = bpy.data.scenes.new("Lighting")
        lighting.collection.children.link(bpy.data.collections[link])
    scene.name, lighting.name = "Motion", "Lighting"
    scene = reload(tmp_path / "shot.blend")
    lighting = bpy.data.scenes["Lighting"]
    scene.crowd.populations[0].count = 4
    assert set(bake().values()) == agents_in(lighting)
    once = census()
    bpy.ops.crowd.clear()
    assert not agents_in(lighting)
    assert set(bake().values()) == agents_in(lighting) and len(agents_in(lighting)) == 4
    assert census() == once


def test_a_scene_bakes_its_own_crowd_beside_the_one_that_it_links(scene):
    small_crowd()
    theirs = set(bake().values())
    other = bpy.context.window.scene = bpy.data.scenes.new("Pigeons")
    other.collection.children.link(bpy.data.collections["Crowd"])
    small_crowd(2)
    bake()
    own = set(bake().values())
    assert len(own) == 2 and agents_in(other) == own | theirs and agents_in(scene) == theirs
    bpy.ops.crowd.clear()
    assert agents_in(other) == theirs == set(baked_rigs(scene).values())


@pytest.mark.parametrize("kind", ["EMPTY", "LINK_COPY", "FULL_COPY"])
def test_a_copy_of_a_scene_takes_no_attachment_from_the_original(scene, kind):
    small_crowd()
    camera = follow(bake()[1])
    places = track(camera)
    bpy.ops.crowd.hide_agent(agent_id=1)
    scene.crowd.edits.clear()
    bpy.ops.scene.new(type=kind)
    other = bpy.context.scene
    if kind == "EMPTY":
        other.crowd.populations.clear()
        small_crowd().key = 0
    scene.name, other.name, other.crowd.seed = "Shot 2", "Shot 1", 5
    bake()
    assert len(bake()) == 3
    bpy.context.window.scene = scene
    assert track(camera) == places and list(rigs()) == [0, 2]
    assert bake()[1] == camera.parent
    assert len(agents_in(other)) == 3 and not agents_in(other) & agents_in(scene)


def test_picking_the_same_rig_keeps_the_clips_and_another_does_not(scene):
    rig, _ = full_person()
    character, stroll = add_character(scene, rig), action_of("Stroll", "walk")
    found = character.walk_action
    character.walk_action, character.run_action, character.head_bone = stroll, None, "neck"
    character.rig = rig
    assert (character.walk_action, character.run_action) == (stroll, None)
    assert character.head_bone == "neck"
    character.rig = None
    character.rig = rig
    assert (character.walk_action, character.head_bone) == (found, "")


def test_a_linked_character_and_its_clips_are_there_after_reopening(scene, tmp_path):
    rig, _ = full_person()
    add_prop("Hat", rig, "head")
    action_of("Wave", "idle")
    name, path = rig.name, str(tmp_path / "person.blend")
    bpy.data.libraries.write(path, {*bpy.data.objects, *bpy.data.actions})
    scene = empty_file()
    with bpy.data.libraries.load(path, link=True) as (held, wanted):
        wanted.objects, wanted.actions = held.objects, held.actions
    small_crowd()
    add_character(scene, bpy.data.objects[name])
    skin = skins(bake()[0], [4])
    scene = reload(tmp_path / "shot.blend")
    assert "Wave" in bpy.data.actions and not staleness.is_stale(scene)
    assert np.array_equal(skins(bake()[0], [4]), skin)


@pytest.mark.parametrize("is_add_on_late", [False, True])
def test_a_bake_of_format_1_is_known_as_the_scenes_own(is_add_on_late):
    if is_add_on_late:
        crowd_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(KEPT))
    if is_add_on_late:
        crowd_addon.register()
    scene, top = bpy.context.scene, bpy.data.collections["Crowd"]
    assert list(baked_rigs(scene)) == [0, 1, 2]
    upgrade(scene.crowd)  # as a timer does in the window
    assert parts_in(scene_fingerprint(scene))[0] == parts_in(scene.crowd.last_bake.fingerprint)[0]
    twins, camera = duplicate(family(rigs()[2])), follow(rigs()[1])
    bpy.ops.crowd.hide_agent(agent_id=2)
    assert list(baked_rigs(scene)) == [0, 1] and rigs()[2] in twins
    people = top.children[0]
    assert bake()[1] == camera.parent and list(top.children) == [people]
    bpy.data.batch_remove([camera, *twins, *(obj.data for obj in twins)])
    bpy.ops.crowd.clear()
    kinds = (bpy.data.objects, bpy.data.collections, bpy.data.actions, bpy.data.materials)
    assert not [x.name for kind in kinds for x in kind if "crowd_baked" in x and x.users]


def test_a_scenes_driver_a_hook_and_a_collider_go_on_to_the_new_agent(scene):
    small_crowd()
    rigs = bake()
    target = scene.render.driver_add("motion_blur_shutter").driver.variables.new().targets[0]
    target.id = rigs[0]
    leash = box("Leash", (1, 1, 1))
    hook = leash.modifiers.new("Hook", "HOOK")
    hook.object = rigs[1]
    hook.vertex_indices_set([0, 1])
    with bpy.context.temp_override(object=rigs[2].children[0], active_object=rigs[2].children[0]):
        bpy.ops.rigidbody.object_add(type="PASSIVE")
    rigs[2].children[0].rigid_body.kinematic = True
    scene.frame_set(5)
    points = skin_of([leash])
    for clears in (False, True):
        if clears:
            bpy.ops.crowd.clear()
        rigs = bake()
        scene.frame_set(5)
        body = rigs[2].children[0].rigid_body
        assert (target.id, body.type, body.kinematic) == (rigs[0], "PASSIVE", True)
        np.testing.assert_allclose(skin_of([leash]), points, atol=1e-5)


def test_a_linked_copy_changes_nothing_of_the_original_and_keeps_what_it_protects(scene):
    small_crowd()
    rig = bake()[1]
    bpy.ops.scene.new(type="LINK_COPY")
    other = bpy.context.scene
    scene.name, other.name = "Old", scene.name
    with pytest.raises(RuntimeError, match="shows the bake of 'Old'"):
        bpy.ops.crowd.hide_agent(agent_id=0)
    bpy.ops.crowd.protect_rig(agent_id=1)
    skin = skins(rig, [4])
    bpy.context.window.scene = scene
    scene.crowd.seed += 1
    assert set(bake().values()) == agents_in(scene) and rig not in agents_in(scene)
    bpy.context.window.scene = other
    assert list(bake()) == [0, 2] and other.crowd.protected[0].rig == rig
    assert len(agents_in(other)) == len(agents_in(scene)) == 3
    assert np.array_equal(skins(rig, [4]), skin)


def test_a_crowd_that_only_an_instance_shows_is_baked_in_place(scene):
    people = small_crowd()
    bake()
    top, instance = bpy.data.collections["Crowd"], add("Far Crowd", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", top
    scene.collection.children.unlink(top)
    people.count = 2
    assert set(bake().values()) == {obj for obj in top.all_objects if obj.type == "ARMATURE"}
    assert not agents_in(scene) and baked_agent_count(scene) == 2


def test_an_agent_that_hangs_from_a_protected_one_is_not_baked_twice(scene):
    small_crowd()
    rigs = bake()
    bpy.ops.crowd.protect_rig(agent_id=1)
    rigs[2].parent = rigs[1]
    bake()
    assert sorted(rig["crowd_agent_id"] for rig in agents_in(scene)) == [0, 1, 2]


def test_an_appended_scene_brings_nothing_into_this_one(scene, tmp_path):
    small_crowd(mode="INSTANCES")
    bake()
    scene.name = "Shot"
    path, scene = save(tmp_path / "shot.blend"), empty_file()
    assert not append(path, "Scene", "Shot") and not scene.collection.children
    bpy.context.window.scene = bpy.data.scenes["Shot"]
    assert sorted(drawn(3)) == [0, 1, 2]
    bake()
    assert len(instancers()) == 1


def test_what_was_taken_from_a_bake_of_format_1_stays(tmp_path):
    crowd_addon.unregister()  # as the first release left these to the next bake
    try:
        bpy.ops.wm.open_mainfile(filepath=str(KEPT))
        old = rigs()
        old[0].name, old[1].name = "Mayor", "Renamed"
        move(old[0], bpy.context.scene.collection)
        for obj in duplicate(family(old[2])):
            obj.name = f"Hero {obj.type}"
        delete(family(old[2]))
        save(tmp_path / "shot.blend")
    finally:
        crowd_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(bake()) == 3
    bpy.ops.crowd.clear()
    left = {o.name: len(o.children) for o in bpy.context.scene.objects if o.type == "ARMATURE"}
    assert left == {"Mayor": 1, "Hero ARMATURE": 1}
