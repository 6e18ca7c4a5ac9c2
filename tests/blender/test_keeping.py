"""Frozen agents and protected rigs stay as they are, whatever else changes."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import box, key, places, reload, rigs
from blender.edited_scenes import WEST, bake, roots, shown, two_ways, warnings

from crowd_addon.blender import workflow
from crowd_addon.blender.access.animation import curves_in
from crowd_addon.blender.background.bake_job import BakeJob
from crowd_addon.blender.last_bake import selection
from crowd_addon.blender.session import staleness

equal = np.testing.assert_equal


def move_the_kiosk(scene):
    box("Kiosk", (1, 1, 2), (0, 2.5, 0), scene.crowd.obstacles)
    scene.crowd.seed += 1


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
def test_agents_frozen_after_the_set_has_changed_stay_exactly_as_baked(mode, tmp_path):
    two_ways(mode, count=4)
    before = bake()
    scene = reload(tmp_path / "baked.blend")
    move_the_kiosk(scene)
    selection.select_agents(bpy.context, [1, 3])
    bpy.ops.crowd.freeze_agents()
    scene = reload(tmp_path / "frozen.blend")
    bpy.ops.crowd.clear()
    scene.crowd.populations[0].count, scene.crowd.populations[1].count = 2, 6
    after = bake()
    assert sorted(after) == [0, 1, 3, *range(WEST, WEST + 6)]
    for agent in (1, 3):
        equal(roots(after[agent]), roots(before[agent]))
        equal(after[agent]["colors"], before[agent]["colors"])
        rounding = 1e-5 * (mode == "INSTANCES")  # their poses are computed in another batch
        np.testing.assert_allclose(after[agent]["points"], before[agent]["points"], 0, rounding)
    assert np.abs(roots(after[0]) - roots(before[0])).max() > 0.1
    assert not staleness.is_stale(scene)
    bpy.ops.crowd.unfreeze_agents(agent_id=3)
    staleness.forget()
    assert staleness.is_stale(scene)
    assert sorted(workflow.bake(scene).agent_id)[:3] == [0, 1, WEST]


def test_a_frozen_population_follows_the_frame_range_and_rate_in_a_job(scene):
    two_ways(count=2).crowd.pose_pass = "OFF"
    before = bake()
    bpy.ops.crowd.freeze_population()
    move_the_kiosk(scene)
    scene.frame_start, scene.frame_end = 14, 60
    job = BakeJob(scene)
    try:
        while job.advance() is None:
            pass
    finally:
        job.close()
    np.testing.assert_allclose(roots(shown((14, 30, 47))[WEST]), roots(before[WEST])[1:], atol=1e-3)
    assert np.linalg.norm(places(60)[2] - places(52)[2]) > 0.3 and not warnings("frozen")
    scene.frame_start, scene.frame_end, scene.render.fps = 1, 90, 48
    bpy.ops.crowd.bake()
    np.testing.assert_allclose(places(59)[2], roots(before[WEST])[2], atol=1e-3)
    assert not warnings("frozen")
    bpy.ops.crowd.remove_population()
    bpy.ops.crowd.bake()
    assert list(rigs()) == [0, 1]
    assert "population that was removed" in warnings("frozen")[0].message


def test_a_take_too_large_for_the_file_is_simulated_again_or_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workflow, "MOST_STORED", 0)
    two_ways(count=1).frame_end = 5
    with pytest.raises(RuntimeError, match="no bake yet"):
        bpy.ops.crowd.freeze_agents(agent_id=0)
    bpy.ops.crowd.bake()
    scene = reload(tmp_path / "large.blend")
    scene.crowd.seed += 1
    with pytest.raises(RuntimeError, match="too large"):
        bpy.ops.crowd.freeze_agents(agent_id=0)
    scene.crowd.seed -= 1
    bpy.ops.crowd.freeze_agents(agent_id=0)
    assert scene.crowd.frozen[0].agents == "0"


def belongings(rig):
    animation, (body,) = rig.animation_data, rig.children
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    actions = [animation.action, *(strip.action for strip in strips)]
    curves = [curve for action in actions for curve in curves_in(action)]
    curves += [curve for strip in strips for curve in strip.fcurves]
    blocks = [rig, rig.data, body, body.data, *actions, *(x.material for x in body.material_slots)]
    return (
        [block.name for block in blocks],
        [(strip.name, strip.frame_start, strip.frame_end) for strip in strips],
        [[point.co[:] for point in curve.keyframe_points] for curve in curves],
    )


def test_a_protected_rig_is_never_touched_and_is_avoided_where_it_is_keyed(scene, tmp_path):
    two_ways(count=3).frame_end = 96
    scene.crowd.pose_pass = "OFF"
    bpy.ops.crowd.bake()
    rig, (x, y, _) = rigs()[0], places(70)[3]
    bpy.ops.crowd.protect_rig(agent_id=0)
    for curve in list(curves_in(rig.animation_data.action))[:2]:
        curve.keyframe_points.clear()
    rig.name, twin = "Hero", rig.copy()
    key(rig, "location", {1: (x, y - 3, 0), 30: (x, y, 0)})  # into another's way
    scene.collection.objects.link(twin)
    twin.name, own = "Twin", belongings(rig)

    bpy.ops.crowd.bake()
    assert "crowd_agent_id" not in bpy.data.objects["Twin"]
    assert [obj.name for obj in scene.objects if obj.get("crowd_agent_id") == 0] == ["Hero"]
    paths = np.array([places(frame) for frame in range(30, 97, 2)])
    assert np.linalg.norm(paths[:, 1:] - paths[:, :1], axis=2).min() > 0.33
    with pytest.raises(RuntimeError, match="is protected"):
        bpy.ops.crowd.hide_agent(agent_id=0)
    scene = reload(tmp_path / "protected.blend")
    assert not staleness.is_stale(scene)
    bpy.ops.crowd.clear()
    assert list(rigs()) == [0]
    scene.crowd.bake_mode, scene.crowd.instances.viewport.level = "INSTANCES", "PROXY"
    assert len(bake()) == 6
    assert belongings(bpy.data.objects["Hero"]) == own

    scene.crowd.bake_mode, scene.frame_end = "RIGS", 3
    bpy.ops.crowd.unprotect_rig(agent_id=0)
    bpy.ops.crowd.bake()
    assert "Hero" not in bpy.data.objects
    assert len(rigs()) == 6
