"""Agents stay clear of the camera and of its line of sight."""

from math import pi

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import add, key, read, simulate, square

from crowd_addon.api import CrowdError
from crowd_addon.blender.extract.fingerprint import scene_fingerprint


def camera(location, name="Camera"):
    """Level, and looking along +Y."""
    made = add(name, bpy.data.cameras.new(name), location)
    made.rotation_euler.x = pi / 2
    return made


@pytest.fixture
def people(scene):
    people = square(count=16, frames=380)
    scene.crowd.keep_out.enabled = True
    return people


def in_lane(recording, x, low, high, frames=slice(None)):
    places = recording.position[frames]
    return (
        (np.abs(places[..., 0] - x) < 0.7) & (low < places[..., 1]) & (places[..., 1] < high)
    ).sum()


def test_they_go_round_the_camera_and_its_view_and_still_arrive(scene, people):
    scene.camera = camera((0, -2, 1.6))
    recording = simulate()
    assert in_lane(recording, 0, -3.5, 2) == 0
    assert np.linalg.norm(recording.position[..., :2] - (0, -2), axis=2).min() > 1.5
    assert (recording.position[-1, :, 0] > 3).all()
    scene.crowd.keep_out.enabled = False
    assert in_lane(simulate(), 0, -3.5, 2) > 50


def test_they_pass_under_a_high_camera(scene, people):
    scene.camera = camera((0, -2, 5))
    assert in_lane(simulate(), 0, -3.5, 2) > 50


def test_the_lane_follows_a_subject_and_a_moving_camera(scene, people):
    scene.camera, subject = camera((0, -4, 1.6)), add("Star", None, (0, 4, 0))
    scene.crowd.keep_out.subject = subject
    for member in (scene.camera, subject):
        key(member, "location", {1: member.location[:], 380: (2, *member.location[1:])})
    recording = simulate()
    for frame in range(0, 380, 5):
        assert in_lane(recording, 2 * frame / 379, -4, 3.3, frame) == 0


def test_a_cut_finds_its_zone_clear_and_frees_the_last(scene, people):
    people.goals.clear()
    people.count, people.spawn_area = 300, None
    scene.frame_end = 200
    for frame, x in ((1, -5), (150, 5)):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera((x, 0, 1.6))
    recording = simulate()
    assert in_lane(recording, -5, -1.4, 4, slice(149)) == 0
    assert in_lane(recording, 5, -1.4, 4, 0) > 0 == in_lane(recording, 5, -1.4, 4, slice(149, None))


def test_the_zone_knocks_nobody_down(scene, people):
    people.ragdoll.enabled = True
    scene.camera, scene.frame_end = camera((5, 0, 1.2)), 40
    key(scene.camera, "location", {1: (5, 0, 1.2), 40: (-12, 0, 1.2)})
    assert simulate().falls == []


def test_moving_the_camera_makes_the_bake_stale_only_with_a_zone(scene, people):
    scene.camera, changed = camera((0, 0, 1.6)), []
    for enabled in (True, False):
        scene.crowd.keep_out.enabled = enabled
        before = scene_fingerprint(scene)
        scene.camera.location.x += 1
        changed.append(scene_fingerprint(scene) != before)
    assert changed == [True, False]


def test_no_camera_is_refused(people):
    with pytest.raises(RuntimeError, match="has no camera"):
        bpy.ops.crowd.bake()


def test_those_who_plan_may_not_duck_under_it(scene, people):
    scene.camera = camera((0, -2, 1.6))
    assert {mover.passage for mover in read().movers} == {"avoid"}


def test_a_deleted_subject_is_refused(scene, people):
    scene.camera, scene.crowd.keep_out.subject = camera((0, -2, 1.6)), add("Star", None)
    before = scene_fingerprint(scene)
    scene.collection.objects.unlink(scene.crowd.keep_out.subject)
    assert scene_fingerprint(scene) != before
    with pytest.raises(CrowdError, match=r"'Star' .* was deleted"):
        read()
