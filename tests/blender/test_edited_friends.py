"""Edits of one of two who shake hands."""

import bpy
from blender.crowd_scenes import add_people, square
from blender.edited_scenes import add_edit


def test_a_partner_who_is_moved_away_gives_one_warning(scene):
    square(1, frames=72).spawn_area.location.x = -2
    add_people(1, (2, 0, 0), (-8, 0, 0))
    for people in scene.crowd.populations:
        people.mind.friends, people.spawn_area.scale = 1, (0.1, 0.1, 1)
    add_edit("MOVE", 0, offset=(0, 5, 0))
    bpy.ops.crowd.bake()
    (warning,) = scene.crowd.last_bake.warnings
    assert "still shakes hands" in warning.message
