"""Every setting and button explains itself."""

import re
from itertools import chain
from types import SimpleNamespace

import bpy
import pytest
from blender.crowd_scenes import add, curve, plane, square

from crowd_addon.blender import registration
from crowd_addon.blender.access.tag import TAG
from crowd_addon.blender.authoring.viewport import look_at
from crowd_addon.blender.background.job import Job
from crowd_addon.blender.properties.goal import CrowdGoal
from crowd_addon.blender.session import staleness

GROUPS = [cls for cls in registration._CLASSES if issubclass(cls, bpy.types.PropertyGroup)]
OPERATORS = [cls for cls in registration._CLASSES if issubclass(cls, bpy.types.Operator)]


def operator_of(cls):
    return getattr(bpy.ops.crowd, cls.bl_idname.removeprefix("crowd."))


def shown(types):
    return [
        (f"{rna.identifier}.{each.identifier}", each)
        for rna in types
        for each in rna.properties
        if each.is_runtime and not each.is_hidden and each.identifier != "name"
    ]


def settings():
    return shown(cls.bl_rna for cls in GROUPS)


def test_all_have_a_tooltip():
    arguments = shown(operator_of(cls).get_rna_type() for cls in OPERATORS)
    bare = [
        name
        for name, each in settings() + arguments
        if not (each.description or each.type == "COLLECTION")
        and not (each.type == "POINTER" and each.fixed_type.base.identifier == "PropertyGroup")
    ]
    assert len(settings()) > 200
    assert bare + [cls.bl_idname for cls in OPERATORS if not cls.__doc__] == []


@pytest.mark.parametrize("name", ["export", "import_clips", "import_trajectories", "load_preset"])
def test_a_path_may_be_relative_to_the_file(name):
    path = getattr(bpy.ops.crowd, name).get_rna_type().properties["filepath"]
    assert path.is_path_supports_blend_relative


def test_numbers_have_limits():
    numbers = [(name, each) for name, each in settings() if each.type in ("INT", "FLOAT")]
    names_of_things = ("active_", "seed", "agent_id")  # for which any number is as good
    open_ended = [
        name
        for name, each in numbers
        if max(-each.hard_min, each.hard_max) > 2e9
        and not each.identifier.startswith(names_of_things)
    ]
    assert open_ended == []


def test_a_length_a_time_or_a_speed_names_its_unit():
    measures = ("radius", "height", "width", "distance", "duration", "speed", "wait", "interval")
    ratios = ["CrowdEdit.speed"]
    bare = [
        name
        for name, each in settings()
        if each.type == "FLOAT" and each.identifier.endswith(measures) and each.subtype == "NONE"
        if not re.search(r"\(.+\)$|[Mm]eters", f"{each.description} {each.name}")
    ]
    assert bare == ratios


def test_no_picker_lists_what_a_bake_made(scene):
    made = {
        "Object": [plane("Body", (1, 1)), add("Car", None), curve("Path", [(0, 0), (1, 0)])],
        "Collection": [bpy.data.collections.new("Crowd")],
        "Material": [bpy.data.materials.new("Top")],
        "Action": [bpy.data.actions.new("Walk")],
    }
    for block in chain(*made.values()):
        block[TAG] = 1
    crowd, listing = scene.crowd, set()
    for cls in GROUPS:
        for name, each in shown([cls.bl_rna]):
            if each.type == "POINTER":
                poll = cls.__annotations__[each.identifier].keywords.get("poll", lambda *_: True)
                blocks = made.get(each.fixed_type.identifier, ())
                listing |= {name for block in blocks if poll(crowd, block)}
    assert listing == {"CrowdEdit.target", "CrowdProtected.rig"}  # which are agents' rigs
    poll = CrowdGoal.__annotations__["target"].keywords["poll"]
    assert poll(crowd.edits.add().goals.add(), made["Object"][1])


def linked_scene(folder):
    bpy.ops.crowd.add_population()
    bpy.data.libraries.write(str(folder / "shot.blend"), {bpy.context.scene})
    with bpy.data.libraries.load(str(folder / "shot.blend"), link=True) as (source, target):
        target.scenes = source.scenes
    return target.scenes[0]


@pytest.mark.parametrize("state", ["empty", "population", "character", "linked", "baking"])
def test_a_disabled_button_says_why(state, scene, tmp_path, monkeypatch):
    if state in ("population", "character"):
        bpy.ops.crowd.add_population()
    if state == "character":
        bpy.ops.crowd.add_character()
    if state == "linked":
        scene = linked_scene(tmp_path)
    if state == "baking":
        monkeypatch.setattr(Job, "running", object())
    reasons = {}
    with bpy.context.temp_override(scene=scene):
        for cls in OPERATORS:
            if not operator_of(cls).poll():
                with pytest.raises(RuntimeError, match="poll") as refusal:
                    operator_of(cls)()
                reasons[cls.bl_idname] = str(refusal.value)
    assert len(reasons) > 20
    assert [name for name, reason in reasons.items() if "context is incorrect" in reason] == []
    if state == "linked":
        assert "linked" in reasons["crowd.add_character"]


def test_bake_is_above_the_settings():
    panels = [cls for cls in registration._CLASSES if issubclass(cls, bpy.types.Panel)]
    labels = [cls.bl_label for cls in panels if not getattr(cls, "bl_parent_id", "")]
    assert labels.index("Bake") < min(labels.index("Set"), labels.index("Populations"))


def test_a_changed_edit_asks_for_an_update_and_a_changed_setting_for_a_bake(scene):
    people = square(count=2)
    bpy.ops.crowd.bake()
    bpy.ops.crowd.add_edit(kind="MOVE", agent_id=0)
    scene.crowd.edits[0].offset = (1, 0, 0)
    staleness.forget()
    assert staleness.needs_only_update(scene)
    people.count = 3
    staleness.forget()
    assert staleness.is_stale(scene) and not staleness.needs_only_update(scene)


def test_the_view_turns_to_a_set_unless_it_is_the_cameras(scene):
    view = next(a for a in bpy.context.screen.areas if a.type == "VIEW_3D").spaces[0]
    context = SimpleNamespace(space_data=view, view_layer=bpy.context.view_layer)
    bpy.ops.mesh.primitive_plane_add(size=100, location=(300, 0, 0))
    look_at(context, scene.objects)
    assert view.region_3d.view_location[:] == (300, 0, 0) and view.region_3d.view_distance > 100
    view.region_3d.view_perspective, bpy.context.object.location.x = "CAMERA", 0
    look_at(context, scene.objects)
    assert view.region_3d.view_location[:] == (300, 0, 0)
