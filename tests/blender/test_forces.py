"""Force fields steer agents, but only those in the Forces collection."""

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import key, read, simulate, square, warnings


@pytest.fixture(autouse=True)
def people(scene):
    people = square(count=1, frames=97)
    people.goals.clear()
    people.spawn_area.location, people.spawn_area.scale = (3, 0, 0), (0.1, 0.1, 1)
    return people


def field(kind):
    bpy.ops.crowd.add_force(kind=kind)
    return bpy.context.object


def velocity():
    position = simulate().position[:, 0, :2]
    return position[48] - position[24]


@pytest.mark.parametrize(
    ("kind", "expected"), [("WIND", (0.5, 0)), ("FORCE", (0.5, 0)), ("VORTEX", (-0.1, 0.5))]
)
def test_strength_is_meters_a_second(people, kind, expected):
    field(kind)
    assert velocity() == pytest.approx(expected, abs=0.1)
    people.force_response = 0
    assert velocity() == pytest.approx((0, 0), abs=1e-3)


def test_a_wind_for_cloth_is_left_alone(scene):
    field("FORCE")
    bpy.ops.object.effector_add(type="WIND", rotation=(1, 0, 0))
    assert [force.kind for force in read().forces] == ["radial"]


def test_distances_follow_the_unit_scale(scene):
    settings = field("FORCE").field
    settings.use_min_distance, settings.distance_min, settings.falloff_power = True, 4, 2
    scene.unit_settings.scale_length = 0.5
    (force,) = read().forces
    assert (force.falloff, force.min_distance, force.max_distance) == (2, 2, 3)


def test_animated_strength_direction_and_visibility():
    wind = field("WIND")
    key(wind.field, "strength", {1: 0, 97: 4})
    key(wind, "rotation_euler", {1: (0, np.pi / 2, 0), 97: (0, np.pi / 2, np.pi / 2)})
    key(wind, "hide_render", {1: False, 73: True})
    (force,) = read().forces
    np.testing.assert_allclose(force.strengths, force.times * (force.times < 3), atol=1e-5)
    np.testing.assert_allclose(force.directions[[0, -1]], np.eye(3)[:2], atol=1e-5)


def test_a_growing_reach_arrives_on_time():
    key(field("FORCE").field, "distance_max", {1: 0, 97: 6})
    x = simulate().position[:, 0, 0]
    assert np.ptp(x[:40]) < 1e-3 and x[-1] - x[0] > 0.3


def test_fields_that_do_nothing_are_named():
    field("WIND").rotation_euler = (0, 0, 0)
    field("FORCE").field.type = "TURBULENCE"
    ignored, upright = warnings()
    assert "'Force' is ignored" in ignored and "'Wind' blows straight up" in upright
