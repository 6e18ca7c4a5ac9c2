"""One click populates a model that is not sorted, and a blocked way names what blocks it."""

import bpy
import numpy as np
import pytest
from blender import architects_models as models
from blender.crowd_scenes import add, add_people, box, collection, places, plane, read, simulate

from crowd_addon.blender.authoring.model.names import means
from crowd_addon.blender.properties.rows import add_row
from crowd_addon.blender.session.staleness import is_stale

DISGUISES = {
    "as it is": lambda: None,
    "without names": models.without_names,
    "joined": lambda: (models.joined(), models.without_names()),
}


def walked(back=None):
    """Where anyone is on any frame of a shot without warnings."""
    recording = simulate()
    assert recording.report.warnings == []
    points = recording.position[recording.active].astype(float)
    assert recording.active[0].sum() > 10
    return points if back is None else points @ back[:3, :3].T + back[:3, 3]


def kinds(scene):
    return sorted(row.kind for row in scene.crowd.objects)


@pytest.mark.parametrize("disguise", DISGUISES)
def test_people_keep_to_the_sidewalks_and_cross_at_the_zebra(scene, disguise):
    models.high_street()
    DISGUISES[disguise]()
    bpy.ops.crowd.quick_start(bake=False)
    points = walked()
    assert models.on_the_sidewalks(points).all()
    assert (np.abs(points[:, 0]) < 2).any() and (points[:, 0] < -3).any()
    assert kinds(scene) == ["CROSSING", "SEAT"][: 1 if disguise == "joined" else 2]


@pytest.mark.parametrize("preset", ["STREET", "PLAZA", "EVACUATION"])
def test_a_preset_fits_a_model_that_is_turned_far_away_and_in_centimeters(scene, preset):
    models.high_street()
    back = models.moved(37, (5000, -3000, 80), 0.01)
    bpy.ops.crowd.add_preset(preset=preset, bake=False)
    assert models.on_the_sidewalks(walked(back)).all()


@pytest.mark.parametrize("disguise", DISGUISES)
def test_people_keep_to_the_paths_of_a_park(disguise):
    models.park()
    DISGUISES[disguise]()
    bpy.ops.crowd.quick_start(bake=False)
    points = walked()
    assert models.on_the_paths(points).all() and np.ptp(points[:, 0]) > 55


@pytest.mark.parametrize("disguise", ["as it is", "without names"])
def test_people_stay_under_the_roof_and_use_the_door(scene, disguise):
    models.office()
    DISGUISES[disguise]()
    bpy.ops.crowd.quick_start(bake=False)
    recording = simulate()
    assert np.abs(recording.position[recording.active][:, 2]).max() < 0.01
    assert recording.active.all()  # a closed room has no way out
    assert np.ptp((recording.position[..., 0] > 15).astype(int), axis=0).any()
    assert kinds(scene) == ["DOOR"] * 2 + ["SEAT"] * 3 * (disguise == "as it is")


def test_people_ride_an_escalator_to_a_way_out_on_the_upper_floor(scene):
    models.station()
    scene.frame_end = 720
    bpy.ops.crowd.quick_start(bake=False)
    points = walked()
    assert kinds(scene) == ["ESCALATOR"]
    assert (np.abs(points[points[:, 2] > 2.95, 0] - 10) > 4).any()


def test_vehicles_drive_on_a_road_that_people_keep_off(scene):
    models.high_street()
    bpy.ops.crowd.quick_start(bake=False)
    scene.cursor.location = 0, -28, -0.12
    bpy.ops.crowd.add_vehicle(model="CAR")
    car = scene.crowd.vehicles[0]
    car.target.rotation_euler, car.front = (0, 0, np.pi / 2), "POS_X"
    car.drive, car.goal = "GOAL", add("Garage", None, (0, -8, -0.12))
    assert models.on_the_sidewalks(walked()).all()


def test_a_seat_faces_away_from_its_backrest_even_with_its_rotation_applied():
    models.park()
    models.moved(30)
    members = [each for each in bpy.data.objects if each.name.startswith(("Bench", "Back"))]
    with bpy.context.temp_override(selected_editable_objects=members):
        bpy.ops.object.transform_apply()
    bpy.ops.crowd.quick_start(bake=False)
    seats = read().objects
    assert [np.degrees(each.heading) for each in seats] == pytest.approx([-60, -60], abs=1)
    assert [each.seat_height for each in seats] == pytest.approx([0.45, 0.45], abs=0.02)


def test_people_are_where_the_camera_looks():
    models.park()
    models.camera((14, -6, 3), (30, 0, 0), lens=35)
    bpy.ops.crowd.add_preset(preset="STREET", bake=False)
    recording = simulate()
    assert recording.position[recording.active][:, 0].min() > 0


def test_the_model_is_left_as_it_was(scene):
    models.high_street()
    bpy.context.view_layer.update()
    before = {x: (x.matrix_world.copy(), x.data, x.parent) for x in scene.objects}
    bpy.ops.crowd.quick_start(bake=False)
    assert before == {x: (x.matrix_world, x.data, x.parent) for x in before}
    assert set(before) <= set(scene.collection.objects)


def test_a_correction_lasts_through_the_next_preset(scene):
    models.park()
    bpy.ops.crowd.quick_start(bake=False)
    rows = scene.crowd.surfaces
    assert [row.material.name for row in rows] == ["Lawn", "Water"]
    rows[0].use = "WALK"
    bpy.ops.crowd.add_preset(preset="PLAZA", bake=False)
    points = walked()
    assert len(rows) == 2 and not models.on_the_paths(points).all()
    assert (np.abs(points[:, :2]).max(axis=1) > 4.5).all()


@pytest.mark.parametrize("name", ["Plane", "Grass", "Road"])
def test_a_plane_with_cubes_still_gets_one_population(scene, name):
    plane(name, (30, 20))
    (
        box("Cube", (2, 2, 2)),
        box("Cube", (3, 3, 0.2), (5, 5, 0)),
        box("Cube", (2, 0.5, 0.45), (0, 6, 0)),
    )
    bpy.ops.crowd.quick_start(bake=False)
    crowd = scene.crowd
    assert [len(each) for each in (crowd.populations, crowd.surfaces, crowd.objects)] == [1, 0, 0]


@pytest.mark.parametrize(
    ("name", "meaning", "is_meant"),
    [
        ("GlassDoor_02", "door", True),
        ("Tür.001", "door", True),
        ("Outdoor Lamp", "door", False),
        ("Furniture", "door", False),
        ("Césped", "planted", True),
        ("Glass", "planted", False),
        ("Straße", "road", True),
        ("Broadway Sign", "road", False),
        ("人行道01", "paved", True),
    ],
)
def test_names_count_by_their_words(name, meaning, is_meant):
    assert means(name, meaning) == is_meant


def shut_office(scene):
    models.office()
    scene.crowd.ground, scene.frame_end, scene.crowd.pose_pass = collection("Model"), 120, "OFF"
    for member in scene.collection.objects:
        scene.crowd.ground.objects.link(member)
    add_people(2, (13, 6, 0), (19, 6, 0))


@pytest.mark.parametrize("cure", ["make_door", "ignore_object"])
def test_a_blocked_way_names_the_door_and_one_click_opens_it(scene, cure):
    shut_office(scene)
    bpy.ops.crowd.bake()
    (warning,) = scene.crowd.last_bake.warnings
    assert warning.blocker.startswith("Porte") and f"'{warning.blocker}'" in warning.message
    getattr(bpy.ops.crowd, cure)(name=warning.blocker)
    assert kinds(scene) == ["DOOR"] * 2 * (cure == "make_door")
    bpy.ops.crowd.bake()
    assert not scene.crowd.last_bake.warnings and (places(120)[:, 0] > 15.2).all()


def test_a_wall_is_refused_as_a_door(scene):
    shut_office(scene)
    with pytest.raises(RuntimeError, match="too large for a door"):
        bpy.ops.crowd.make_door(name="Wall")


def test_ground_that_is_kept_off_is_named_and_makes_a_bake_stale(scene):
    shut_office(scene)
    scene.frame_end = 12
    for door in ("Porte", "Porte.001"):
        add_row(scene.crowd.surfaces, target=bpy.data.objects[door], use="IGNORE")
    moat = plane("Moat", (1, 12), (17, 6, 0), scene.crowd.ground)
    bpy.ops.crowd.bake()
    add_row(scene.crowd.surfaces, target=moat)
    bpy.context.view_layer.update()
    assert is_stale(scene)
    (warning,) = simulate().report.warnings
    assert "keep off 'Moat'" in warning.message and not warning.blocker
