"""Levels and culling, the Auto mode, and promoting agents."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, census, collection, key, reload, rigs, square
from blender.instanced_scenes import bake_as, drawn, instancers, write
from blender.made_characters import TRUTH
from blender.made_recordings import go_to, skin_of, walking
from blender.test_job import run

from crowd_addon.api import CrowdError
from crowd_addon.blender import workflow
from crowd_addon.blender.background import bake_job
from crowd_addon.blender.bake.instances import frame_tables
from crowd_addon.blender.last_bake import roster
from crowd_addon.blender.last_bake.ownership import baked_agent_count
from crowd_addon.blender.operators.agents import agent_under
from crowd_addon.blender.plan import memory_budget, rig_choice
from crowd_addon.blender.session import staleness
from crowd_addon.blender.session.store import store
from crowd_addon.core.system import resources


def camera_at(scene, *place):
    """It looks along +Y."""
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), place)
    scene.camera.rotation_euler.x = np.pi / 2
    return scene.camera


def standing_at(*places):
    position = np.tile(np.c_[places, np.zeros(len(places))], (3, 1, 1))
    return write(TRUTH, walking(TRUTH.motion, len(places), 3, position=position), level="DISTANCE")


def triangles(frame=1):
    return [own[0].triangles for own in drawn(frame).values()]


def is_stale(scene):
    staleness.forget()
    return staleness.is_stale(scene)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_levels_follow_the_camera_and_their_settings(scene, unit):
    scene.unit_settings.scale_length = unit
    standing_at((0, 5), (0, 20), (0, 50), (0, 90))
    assert len(set(without_camera := triangles())) == 1
    camera, quality = camera_at(scene, 0, 0, 0), scene.crowd.instances.viewport
    full, reduced, low, proxy = triangles()
    assert full > 3 * reduced > 8 * low > 24 * proxy > 0 and reduced == without_camera[0]
    for own in drawn(1).values():
        assert np.ptp(own[0].points[:, 2]) * unit == pytest.approx(1.7, abs=0.12)
    key(camera, "location", {1: (0, 0, 0), 3: (0, 95 / unit, 0)})
    assert triangles(3) == [proxy, proxy, low, full]
    quality.reduced_distance = 21
    scene.crowd.instances.render.level = "PROXY"
    assert triangles() == [full, full, low, proxy]
    quality.level = "LOW"
    assert triangles() == [low] * 4


def test_a_render_has_its_own_level(scene):
    standing_at((0, 5))
    camera_at(scene, 0, 0, 0)
    scene.crowd.instances.render.level, faces = "PROXY", []

    class Counter(bpy.types.RenderEngine):
        bl_idname = bl_label = "COUNTER"

        def render(self, depsgraph):
            meshes = (each.object.data for each in depsgraph.object_instances if each.is_instance)
            faces.extend(len(mesh.polygons) for mesh in meshes)

    roster.select(scene, [0])  # a pin is not rendered
    bpy.utils.register_class(Counter)
    try:
        scene.render.engine, scene.render.resolution_percentage = "COUNTER", 1
        bpy.ops.render.render()
    finally:
        scene.render.engine = "CYCLES"
        bpy.utils.unregister_class(Counter)
    assert len(faces) == 1 and faces[0] <= 200 and max(p.triangles for p in drawn(1)[0]) > 5000


@pytest.mark.parametrize(("kind", "kept"), [("PERSP", [0, 1, 2]), ("ORTHO", [0])])
def test_culling_keeps_all_who_reach_into_the_view(scene, kind, kept):
    standing_at((0, 20), (7, 20), (-8, 20), (12, 20), (0, -4), (0, -30))  # its side is at 7.2
    camera_at(scene, 0, 0, 1).data.type = kind
    scene.camera.scale, quality = (3, 3, 3), scene.crowd.instances.viewport
    assert len(drawn(1)) == 6
    quality.use_culling, quality.cull_margin = True, 0
    assert list(drawn(1)) == kept
    quality.cull_margin = 8
    assert list(drawn(1)) == [0, 1, 2, 3, 4]


def test_quality_does_not_make_the_bake_stale(scene):
    square(frames=4)
    bake_as("INSTANCES")
    own = scene.crowd.instances
    own.viewport.level, own.render.use_culling, own.render.low_distance = "LOW", True, 3
    assert not is_stale(scene)
    own.pose_memory = 64
    assert is_stale(scene)


def test_auto_makes_rigs_of_a_small_crowd_and_of_the_nearest_in_a_large_one(scene, monkeypatch):
    square(count=12, frames=24)
    camera_at(scene, -7, -4, 1)
    workflow.bake(scene)
    assert len(rigs()) == 12 and not instancers()
    monkeypatch.setattr(rig_choice, "SMALL_CROWD", 11)
    scene.crowd.instances.rig_limit = 3
    recording = workflow.bake(scene)
    gaps = np.linalg.norm(recording.position - (-7, -4, 1), axis=2).min(axis=0)
    order = recording.agent_id[gaps.argsort()].tolist()
    assert list(rigs()) == sorted(order[:3]) and list(drawn(9)) == sorted(order[3:])
    assert baked_agent_count(scene) == 12
    scene.crowd.instances.rig_distance = np.sort(gaps)[:2].mean()
    workflow.bake(scene)
    assert list(rigs()) == order[:1]


def test_the_estimate_covers_what_a_bake_stores():
    write(TRUTH, walking(TRUTH.motion, 3000, 200), flipbook_bytes=8 * 2**20)
    stored = sum(len(mesh.vertices) for mesh in bpy.data.meshes if "Reel" in mesh.name) * 20
    more = memory_budget.instance_bytes(3000, 200, 0) - memory_budget.instance_bytes(3000, 0, 0)
    assert stored <= more < 2 * stored


def test_a_long_shot_is_not_refused_for_keys_that_it_will_not_have(scene, monkeypatch):
    people = square(count=500, frames=10_000)
    monkeypatch.setattr(resources, "free_memory", lambda: 8e9)
    with pytest.raises(CrowdError, match=r"about 30\.9 GB.*Set the mode to Instances"):
        workflow.prepare_bake(scene)
    scene.crowd.pose_pass = "OFF"
    workflow.prepare_bake(scene)
    scene.crowd.pose_pass, people.goals[0].then = "ALL", "LEAVE"
    workflow.prepare_bake(scene)


def test_rigs_that_come_and_go_are_judged_by_the_frames_they_show_in(scene, monkeypatch):
    people = square(count=5000, frames=48)
    people.emission, people.rate, scene.crowd.bake_mode = "RATE", 1, "RIGS"
    monkeypatch.setattr(resources, "free_memory", lambda: 1e9)
    recording, blocks = workflow.bake(scene), census()
    monkeypatch.setattr(memory_budget, "POSED_FRAME", 2e9 / recording.active.sum())
    with pytest.raises(CrowdError, match=r"needs about 2\.0 GB of memory"):
        workflow.bake(scene)
    assert census() == blocks


@pytest.mark.usefixtures("unplanted")
def test_a_promoted_rig_takes_its_instances_place_for_good(scene, tmp_path):
    square(count=5, frames=30).variety.height_spread = 0.1
    scene.crowd.pose_pass, scene.crowd.instances.viewport.level = "OFF", "FULL"
    empty = census()
    bake_as("INSTANCES")
    before = drawn(25)
    bpy.ops.crowd.promote_agent(agent_id=3)
    go_to(25)
    rig, (instance,) = rigs()[3], before[3]
    np.testing.assert_allclose(rig.location, instance.matrix[:3, 3], atol=3e-4)
    assert np.linalg.norm(skin_of(rig.children) - instance.points, axis=1).max() < 0.05
    top = rig.children[0].material_slots[0].material.diffuse_color
    np.testing.assert_allclose(top, instance.attributes["crowd_color_top"], atol=1e-6)
    np.testing.assert_array_equal(drawn(25)[4][0].points, before[4][0].points)

    rig["touched"] = True  # by hand; promoting another must not replace it
    scene.cursor.location = before[1][0].matrix[:3, 3] + (0, 0, 1)
    bpy.ops.crowd.promote_agent()
    assert list(rigs()) == [1, 3] and rigs()[3]["touched"] and list(drawn(25)) == [0, 2, 4]
    assert baked_agent_count(scene) == 5 and not is_stale(scene)
    scene = reload(tmp_path / "promoted.blend")
    bpy.ops.crowd.demote_agent(agent_id=1)
    bake_as("INSTANCES")
    assert list(rigs()) == [3] and list(drawn(25)) == [0, 1, 2, 4]
    assert workflow.clear(scene) == 5 and census() == empty


def test_promotion_follows_an_instancer_that_was_moved_and_spares_its_duplicates(scene):
    square(frames=4)
    scene.crowd.pose_pass, empty = "OFF", census()
    bake_as("INSTANCES")
    (instancer,), mine = instancers(), collection("Mine")
    instancer.location.y, instancer.rotation_euler.z = 5, 1
    place, twin = drawn(3)[1][0].matrix[:3, 3], instancer.copy()
    instancer.users_collection[0].objects.link(twin)
    instancer.users_collection[0].objects.unlink(instancer)
    mine.objects.link(instancer)
    bpy.ops.crowd.promote_agent(agent_id=1)
    assert [len(own) for own in drawn(3).values()] == [2, 1, 2, 2]
    np.testing.assert_allclose(rigs()[1].matrix_world.translation[:2], place[:2], atol=1e-3)
    assert roster.instanced_ids(scene).tolist() == [0, 2, 3]
    bpy.data.batch_remove([twin])
    assert workflow.clear(scene) == 4
    bpy.data.collections.remove(mine)
    assert census() == empty


def test_an_agent_whose_path_comes_out_otherwise_is_not_promoted(scene, monkeypatch):
    square(frames=6)
    monkeypatch.setattr(frame_tables, "FRAME_TABLE_POINTS", 12)
    bake_as("INSTANCES")
    recording, blocks = store.recording_of(workflow.prepare(scene).scenario), census()
    recording.position[-1, 2, 0] += 0.05
    with pytest.raises(CrowdError, match=r"Agent 2 now takes another path.*Bake again"):
        workflow.bake(scene, promoted=[2])
    assert census() == blocks
    workflow.bake(scene, promoted=[1])
    store.clear()


def test_promoting_from_a_click_can_be_cancelled(scene):
    square(frames=4)
    bake_as("INSTANCES")
    blocks, promotion = census(), bake_job.BakeJob(scene, [2])
    try:
        run(promotion, until=lambda: promotion.is_writing and promotion.fraction > 0.42)
    finally:
        promotion.close()
    assert census() == blocks and len(drawn(1)) == 4 and not scene.crowd.instances.promoted
    run(bake_job.BakeJob(scene, [2]))
    assert list(rigs()) == [2] and list(drawn(1)) == [0, 1, 3]


def test_promotion_says_why_it_cannot_be_done(scene):
    people = square(frames=4)
    assert not bpy.ops.crowd.promote_agent.poll()
    bake_as("INSTANCES")
    with pytest.raises(RuntimeError, match="Agent 9 is no instance"):
        bpy.ops.crowd.promote_agent(agent_id=9)
    people.speed = 2
    with pytest.raises(RuntimeError, match="Settings have changed.*Bake again"):  # noqa: RUF043
        bpy.ops.crowd.promote_agent(agent_id=1)
    assert not rigs() and not scene.crowd.instances.promoted


def test_a_warning_pins_its_instances_which_can_then_be_promoted(scene):
    square(frames=4)
    bake_as("INSTANCES")
    warning = scene.crowd.last_bake.warnings.add()
    warning.agents, warning.frame = "1 2", 3
    bpy.ops.crowd.show_warning(index=len(scene.crowd.last_bake.warnings) - 1)
    found = drawn(3)
    assert [len(own) for own in found.values()] == [1, 2, 2, 1]
    np.testing.assert_allclose(scene.cursor.location, found[1][0].matrix[:3, 3], atol=1e-5)
    bpy.ops.crowd.promote_agent()
    assert list(rigs()) == [1, 2] and not roster.selected_count(scene)


def test_a_click_finds_the_agent_in_front(scene):
    standing_at((0, 9), (0, 6), (2, 6))
    camera = camera_at(scene, 0, 0, 1)
    lens = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=400, y=400)
    view = np.array(lens @ camera.matrix_world.inverted())
    pixels = (200, 200), (385, 230), (60, 200)
    assert [agent_under(bpy.context, view, (400, 400), each) for each in pixels] == [1, 2, None]
