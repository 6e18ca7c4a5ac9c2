"""Edits of one of two who shake hands, or who go round each other."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, add_people, square
from blender.edited_scenes import WEST, add_edit, shown

from crowd_addon.blender import workflow


def two(scene, friends):
    square(1, frames=108).spawn_area.location.x = -2
    add_people(1, (2, 0, 0), (-8, 0, 0))
    for people in scene.crowd.populations:
        people.mind.friends, people.spawn_area.scale = friends, (0.1, 0.1, 1)


def reach(frames):
    """How far ahead of its root the second friend gets with any part."""
    points = np.array(shown(frames)[WEST]["points"])
    return (points[:, :1, 0] - points[..., 0]).max()


@pytest.mark.parametrize("mode", ["RIGS", "INSTANCES"])
@pytest.mark.parametrize("kind", ["MOVE", "HIDE"])
def test_nobody_shakes_hands_with_one_who_is_gone(scene, kind, mode):
    two(scene, friends=1)
    scene.frame_end, scene.crowd.bake_mode = 150, mode
    act = next(each for each in workflow.bake(scene).acts if each.kind == "handshake")
    frames = [round((act.start + each) * 24) for each in (1.0, 1.5)]
    shaking = reach(frames)
    if kind == "HIDE":
        bpy.ops.crowd.add_edit(kind="HIDE", agent_id=0)
    else:
        add_edit("MOVE", 0, offset=(0, 5, 0))
        bpy.ops.crowd.update_edits()
    assert reach(frames) < shaking - 0.15
    assert not scene.crowd.last_bake.warnings
    scene.crowd.edits.clear()
    bpy.ops.crowd.update_edits()
    assert reach(frames) == pytest.approx(shaking)


@pytest.mark.parametrize("kind", ["GOALS", "MOVE"])
def test_an_update_shows_what_the_next_bake_does(scene, kind):
    two(scene, friends=int(kind == "MOVE"))
    add_edit(kind, 0, WEST).goals.add().target = add("Spot", None)
    bpy.ops.crowd.bake()
    add_edit("MOVE", 0, offset=(3.7, 0, 0))
    bpy.ops.crowd.update_edits()
    updated = shown([106])
    bpy.ops.crowd.bake()
    np.testing.assert_equal(updated, shown([106]))
