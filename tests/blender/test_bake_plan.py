"""A plan says what becomes of each agent, and writing it decides and simulates nothing."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, census, rigs
from blender.edited_scenes import WEST, add_edit, bake, roots, shown, two_ways, without
from blender.instanced_scenes import drawn
from blender.made_libraries import bent_walk, folder_of, import_library

import crowd_addon
from crowd_addon import api
from crowd_addon.blender import workflow
from crowd_addon.blender.access.slices import finish
from crowd_addon.blender.authoring import freezing
from crowd_addon.blender.plan.bake_plan import plan_bake
from crowd_addon.blender.plan.rig_choice import Form
from crowd_addon.blender.session import staleness
from crowd_addon.blender.session.store import store

KEPT = Path(__file__).parents[1] / "kept/1/shot.blend"


def plan_of(shot):
    return finish(plan_bake(shot, api.simulate(shot.scenario)))


def send_to_kiosk(agent):
    add_edit("GOALS", agent).goals.add().target = add("Kiosk", None, (3, -9, 0))


def test_the_rows_say_what_is_written_and_planning_changes_nothing(scene):
    two_ways("INSTANCES")
    bake()
    workflow.bake(scene, promoted=[0, 1])
    freezing.protect(scene, [1])
    add_edit("HIDE", 2)
    add_edit("MOVE", WEST, offset=(0, 2, 0))
    add_edit("LOOK_AT", WEST + 1, target=add("Bird", None, (0, 5, 2)))
    blocks, plan = census(), plan_of(workflow.prepare(scene))
    assert census() == blocks
    ids, form, _, is_edited, is_posed, is_written, _ = plan.rows
    assert dict(zip(ids.tolist(), form, strict=True)) == {
        **{0: Form.RIG, 1: Form.PROTECTED, 2: Form.LEFT_OUT},
        **{WEST: Form.INSTANCE, WEST + 1: Form.RIG, WEST + 2: Form.INSTANCE},
    }
    assert ids[is_edited].tolist() == [WEST, WEST + 1] and is_written.all()
    assert ids[is_posed].tolist() == [0, WEST + 1]
    finish(workflow.write(scene, plan))
    assert sorted(rigs()) == [0, 1, WEST + 1] and sorted(drawn(1)) == [WEST, WEST + 2]


def test_an_amendment_plans_to_write_only_the_agents_who_change(scene):
    two_ways("INSTANCES")
    bake()
    rows = plan_of(workflow.prepare(scene, promoted=[2])).rows
    assert (
        rows.agent_id[rows.is_written].tolist()
        == rows.agent_id[rows.form == Form.RIG].tolist()
        == [2]
    )


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
@pytest.mark.usefixtures("unplanted")
def test_nothing_simulates_inside_a_write(scene, monkeypatch, mode):
    two_ways(mode)
    send_to_kiosk(0)
    monkeypatch.setattr(workflow, "MOST_STORED", 0)
    plan = plan_of(workflow.prepare(scene))
    store.clear()
    monkeypatch.setattr(api, "simulate", None)
    result = finish(workflow.write(scene, plan))
    end = roots(shown([47])[0])[0]
    np.testing.assert_allclose(end[:2], result.position[46, 0, :2], atol=0.02)
    assert np.linalg.norm(end - plan.parts[0].recording.position[46, 0]) > 0.5


@pytest.mark.parametrize("event", ["load", "unregister"])
def test_the_store_is_emptied(scene, event, tmp_path):
    two_ways("INSTANCES")
    import_library(folder_of(tmp_path, {"a": bent_walk()}))
    scene.crowd.instances.promoted.add().agent_id = 1
    send_to_kiosk(0)
    bake()
    staleness.is_stale(scene)
    # This shot has no preview and no user's rig, and a bake is in only one of the last two.
    assert {name for name, x in vars(store).items() if not x} <= {
        "spans",
        "latest",
        "performers",
        "written",
        "untouched",
    }
    if event == "load":
        bpy.ops.wm.read_homefile(use_empty=True)
    else:
        crowd_addon.unregister()
        crowd_addon.register()
    assert not any(vars(store).values())


def test_a_bake_of_format_1_can_be_edited_and_frozen(monkeypatch):
    bpy.ops.wm.open_mainfile(filepath=str(KEPT))
    scene, frames = bpy.context.scene, (1, 12, 24)
    before = shown(frames)
    monkeypatch.setattr(api, "simulate", None)
    add_edit("MOVE", 1, offset=(0, 0.5, 0))
    assert bpy.ops.crowd.update_edits() == {"FINISHED"}
    after = shown(frames)
    np.testing.assert_equal(without(after, [1]), without(before, [1]))
    np.testing.assert_allclose(roots(after[1]) - roots(before[1]), [(0, 0.5, 0)] * 3, atol=0.01)
    assert freezing.freeze(scene, [2]) == [2]
    monkeypatch.undo()
    scene.crowd.seed += 1
    assert bpy.ops.crowd.bake() == {"FINISHED"}
    after = shown(frames)
    np.testing.assert_allclose(roots(after[2]), roots(before[2]), atol=0.01)
    assert after[2]["colors"] == before[2]["colors"]
    assert np.abs(roots(after[1]) - roots(before[1]) - (0, 0.5, 0)).max() > 0.1


def test_a_bake_of_format_1_is_cleared_whole():
    bpy.ops.wm.open_mainfile(filepath=str(KEPT))
    assert workflow.clear(bpy.context.scene) == 3
    kinds = (bpy.data.objects, bpy.data.collections, bpy.data.actions, bpy.data.materials)
    assert not [x.name for kind in kinds for x in kind if "crowd_baked" in x]
