"""Minds, rules and smart objects as the panels set them up."""

from math import radians

import bpy
import numpy as np
import pytest
from blender.crowd_scenes import (
    add,
    add_people,
    box,
    census,
    key,
    plane,
    read,
    reload,
    simulate,
    square,
    warnings,
)

from crowd_addon import api
from crowd_addon.blender.extract.fingerprint import scene_fingerprint
from crowd_addon.blender.ui.rules import summary_of


def smart(member, kind, **settings):
    row = bpy.context.scene.crowd.objects.add()
    row.target, row.kind = member, kind
    for name, value in settings.items():
        setattr(row, name, value)
    return row


def rule(people, **settings):
    made = people.rules.add()
    for name, value in settings.items():
        setattr(made, name, value)
    return made


def select(*members):
    bpy.context.view_layer.update()
    for member in bpy.context.scene.objects:
        member.select_set(member in members)


def times(recording, kind):
    return {e.agents[0]: e.time for e in recording.report.events if e.kind == kind}


def test_a_gate_that_needs_a_ticket_sends_agents_to_the_machine_first(scene):
    square(count=3, frames=24 * 40).goals[0].then = "LEAVE"
    for y in (-5.5, 5.5):
        box("Fence", (0.2, 10, 1.2), (2, y, 0), scene.crowd.obstacles)
    smart(box("Gate", (0.2, 1, 1), (2, 0, 0)), "GATE", front="NEG_X", needs="Ticket")
    smart(box("Machine", (0.8, 0.5, 1.7), (-3, 6, 0)), "USE", gives="ticket, receipt", duration=2)
    recording = simulate()
    used, passed = times(recording, "use"), times(recording, "pass")
    assert recording.report.warnings == [] and not recording.active[-1].any()
    assert len(passed) == 3 and all(used[agent] < passed[agent] for agent in passed)
    assert {act.clip for act in recording.acts if act.kind == "clip"} == {"use"}
    assert "Machine" in {mesh.name for mesh in read().obstacles}


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("stands_on_y", [False, True])
def test_a_seat_is_measured_with_its_children(scene, unit, stands_on_y):
    square()
    bench = add("Bench", None, (3, 2, 0))
    box("Board", (2, 0.5, 0.05), (0, 0, 0.35)).parent = bench  # on a wall, with no legs
    box("Back", (2, 0.05, 0.5), (0, 0.225, 0.4)).parent = bench
    bench.rotation_euler.z = radians(30)
    if stands_on_y:
        bench.rotation_euler.x = radians(90)
        for child in bench.children:
            child.matrix_parent_inverse = bench.matrix_basis.Rotation(radians(-90), 4, "X")
    scene.unit_settings.scale_length = unit
    for member in scene.objects:
        if member.parent is None:
            member.location, member.scale = member.location / unit, member.scale / unit
    smart(bench, "SEAT")
    (seat,) = read().objects
    assert seat.position == pytest.approx([3, 2, 0], abs=1e-4)
    assert seat.size == pytest.approx([2, 0.5, 0.9], abs=1e-4)
    assert (seat.heading, seat.seat_height) == pytest.approx((radians(-60), 0.4), abs=1e-4)


def test_a_threat_comes_and_goes_with_its_visibility_and_follows_its_animation(scene):
    square(frames=97)
    fire = box("Fire", (1, 1, 2))
    key(fire, "hide_render", {1: True, 25: False, 73: True})
    key(fire, "location", {1: (0, 0, 0), 97: (8, 0, 0)})
    row = smart(fire, "THREAT")
    (threat,) = read().objects
    assert (threat.start, threat.end) == (1, 3)
    assert np.interp(2, threat.track.times, threat.track.positions[:, 0]) == pytest.approx(4)
    row.start_frame, row.kind = 49, "USE"
    assert read().objects[0].start == 2 and "'Fire' moves" in warnings()[0]


def test_a_goal_at_a_seat_is_sat_on(scene):
    people = square(count=1, frames=300)
    people.goals[0].target = smart(box("Stool", (0.5, 0.5, 0.5), (-3, 0, 0)), "SEAT").target
    (sitting,) = [act for act in simulate().acts if act.kind == "sit"]
    assert sitting.point[2] == pytest.approx(0.5)


def test_a_marker_sets_a_rule_off_and_moving_it_makes_the_bake_stale(scene):
    people = square(count=2, frames=200)
    marker = scene.timeline_markers.new("Freeze", frame=49)
    rule(people, when="MARKER", marker="Freeze", behavior="WAIT")
    speeds = np.linalg.norm(np.diff(simulate().position, axis=0), axis=2) * 24
    assert speeds[44].min() > 0.8 and speeds[110:].max() < 0.05
    before, marker.frame = scene_fingerprint(scene), 300
    assert scene_fingerprint(scene) != before and "waits for frame 300" in warnings()[0]


def test_any_object_can_be_seen_and_a_rule_can_lead_elsewhere(scene):
    people = square(count=2, frames=300)
    sign = rule(people, when="SEE", then="GOAL")
    sign.seen.object, sign.goal.target = box("Sign", (1, 0.1, 2), (0, 4, 0)), add("Side", None)
    sign.goal.target.location = (-4, -8, 0)
    assert summary_of(sign) == "Sees Sign: go to Side"
    assert np.linalg.norm(simulate().position[-1] - (-4, -8, 0), axis=1).max() < 1.5


def test_a_rule_keeps_its_population_through_renaming_removing_and_saving(scene, tmp_path):
    square()
    add_people(1, (0, 5, 0), (0, -5, 0))
    add_people(1, (3, 5, 0), (3, -5, 0))
    bpy.ops.crowd.add_rule()
    chase = scene.crowd.populations[2].rules[0]
    chase.behavior, chase.target.population = "PURSUE", "People 2"
    bpy.ops.crowd.duplicate_rule()
    scene.crowd.populations[1].name, scene.crowd.active_population = "Thieves", 0
    bpy.ops.crowd.remove_population()
    reload(tmp_path / "shot.blend")
    assert [(r.behavior, r.target) for r in read().populations[1].rules] == [
        ("pursue", "Thieves")
    ] * 2
    bpy.ops.crowd.remove_population()
    with pytest.raises(api.CrowdError, match=r"Rule '1' .* population '.*', which is gone"):
        read()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"when": "MARKER", "marker": "Cut"}, "marker 'Cut', which is not on the timeline"),
        ({"when": "ENTER"}, "has no area"),
        ({"when": "SEE"}, "has no thing to see"),
        ({"when": "FACT"}, "names no fact"),
        ({"then": "GOAL"}, "has no target"),
        ({"behavior": "FOLLOW"}, "has no target"),
        ({"behavior": "PLAY"}, "no clip to play"),
        ({"behavior": "SIT"}, "nothing to sit on"),
        ({"behavior": "CUSTOM"}, "names no custom behavior"),
        ({"behavior": "CUSTOM", "custom_behavior": "juggle"}, "juggle"),
    ],
)
def test_an_unfinished_rule_is_named_unless_it_is_off(scene, settings, said):
    unfinished = rule(square(), name="Mine", **settings)
    with pytest.raises(api.CrowdError, match=f"Rule 'Mine' of .*'People'.*{said}"):
        simulate()
    unfinished.enabled = False
    assert read().populations[0].rules == []


def test_deleted_objects_are_named(scene):
    zone = rule(square(), when="ENTER", area=plane("Zone", (2, 2)))
    bpy.data.objects.remove(zone.area)
    with pytest.raises(api.CrowdError, match="'Zone', which was deleted"):
        read()
    zone.enabled = False
    scene.collection.objects.unlink(smart(box("Kiosk", (1, 1, 2)), "USE").target)
    with pytest.raises(api.CrowdError, match="Smart object 1 names 'Kiosk', which was deleted"):
        read()


def test_keyed_speed_is_walked_whatever_the_current_frame(scene):
    people = square(count=1, frames=145)
    people.speed_spread = 0
    key(people, "speed", {48: 0.6, 72: 1.8})
    key(people.mind, "view_angle", {1: 1.0, 145: radians(360)})
    scene.frame_set(60)
    fingerprint, blocks, first = scene_fingerprint(scene), census(), simulate()
    assert (scene.frame_current, census()) == (60, blocks)
    assert people.speed == pytest.approx(1.2)
    speeds = np.linalg.norm(np.diff(first.position[:, 0], axis=0), axis=1) * 24
    assert speeds[[40, 130]] == pytest.approx([0.6, 1.8], abs=0.06)
    scene.frame_set(140)
    assert scene_fingerprint(scene) == fingerprint
    np.testing.assert_array_equal(simulate().position, first.position)
    key(people, "speed", {100: 1.0})
    assert scene_fingerprint(scene) != fingerprint


def test_keys_and_drivers_stay_with_their_population_when_another_is_removed(scene):
    key(square(), "speed", {1: 0.5, 20: 0.7})
    add_people(1, (0, 5, 0), (0, -5, 0)).mind.driver_add("hunger").driver.expression = "frame / 96"
    scene.crowd.active_population = 0
    bpy.ops.crowd.remove_population()
    (keys,) = read().populations[0].keys
    assert (keys.setting, keys.values[-1]) == ("hunger", pytest.approx(0.5))


def test_selected_objects_are_added_and_take_a_rows_settings(scene):
    square()
    first, second, third = (box(name, (1, 1, 1)) for name in "ABC")
    screen = box("Screen", (1, 1, 1))
    screen.parent = first
    select(first, second, screen)
    bpy.ops.crowd.add_smart_object(kind="GATE")
    scene.crowd.objects[1].needs = "ticket"
    select(first, third)
    bpy.ops.crowd.copy_smart_object()
    assert [(each.name, each.kind, each.needs) for each in read().objects] == [
        (name, "gate", ["ticket"]) for name in "ABC"
    ]


def test_every_new_setting_makes_the_bake_stale(scene):
    people = square()
    seeing = rule(people, when="SEE")
    seeing.seen.object = box("Sign", (1, 1, 1))
    kiosk = smart(box("Kiosk", (1, 1, 2)), "USE")
    edits = [
        (people.mind, "friends", 2),
        (people.formation, "enabled", True),
        (seeing, "delay", 1),
        (seeing.seen.object, "location", (1, 0, 0)),
        (kiosk, "gives", "paper"),
        (kiosk.target, "rotation_euler", (0, 0, 1)),
        (box("Awning", (2, 2, 0.1)), "parent", kiosk.target),
    ]
    for owner, name, value in edits:
        before = scene_fingerprint(scene)
        setattr(owner, name, value)
        assert scene_fingerprint(scene) != before, name
