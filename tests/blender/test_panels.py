"""Every panel draws, and names only settings, buttons, lists and icons that exist."""

import re
from types import SimpleNamespace

import bpy
import pytest
from blender.crowd_scenes import add_people, rigs, square

from crowd_addon.blender import registration
from crowd_addon.blender.authoring.presets import PRESETS
from crowd_addon.blender.properties.panels import OPTIONAL_PANELS
from crowd_addon.blender.session import staleness

PANELS = [cls for cls in registration._CLASSES if issubclass(cls, bpy.types.Panel)]


class Unfolded:
    """Blender's own layout. A popover has no folding parts, so here they are always open."""

    def __init__(self, layout):
        vars(self)["layout"] = layout

    def panel(self, *_arguments, **_options):
        return self.row(), self.column()

    def __setattr__(self, name, value):
        setattr(self.layout, name, value)

    def __getattr__(self, name):
        def call(*arguments, **options):
            made = member(*arguments, **options)
            return Unfolded(made) if isinstance(made, bpy.types.UILayout) else made

        member = getattr(self.layout, name)
        return call if callable(member) else member


@pytest.fixture(autouse=True)
def no_complaints(capfd):
    """Blender only prints an unknown name, or a fault in drawing a list's row."""
    yield
    printed = "".join(capfd.readouterr()).splitlines()
    assert not [line for line in printed if re.search("not found|unknown|Traceback", line)]


def draw_all():
    """Without a window Blender draws no sidebar, but it lays out a popover."""
    context, shown = bpy.context, {None}
    area = next(area for area in context.window.screen.areas if area.type == "VIEW_3D")
    sidebar = next(region for region in area.regions if region.type == "UI")
    with context.temp_override(area=area, region=sidebar):
        layout = context.window_manager.popover_begin__internal().layout
        for cls in PANELS:
            is_open = getattr(cls, "bl_parent_id", None) in shown
            if is_open and (not hasattr(cls, "poll") or cls.poll(context)):
                shown.add(cls.__name__)
                own = {key: getattr(cls, key, "") for key in ("bl_label", "key")}
                panel = SimpleNamespace(layout=Unfolded(layout.column()), **own)
                for part in ("draw_header", "draw_header_preset", "draw"):
                    if hasattr(cls, part):
                        getattr(cls, part)(panel, context)
        return str(layout.introspect())


def draw_each_choice(owner, name):
    for item in owner.bl_rna.properties[name].enum_items:
        setattr(owner, name, item.identifier)
        draw_all()


@pytest.mark.parametrize("preset", PRESETS)
def test_with_each_preset(scene, preset):
    assert "crowd.quick_start" in draw_all()
    bpy.ops.crowd.add_preset(preset=preset, bake=False)
    for index in range(len(scene.crowd.populations)):
        scene.crowd.active_population = index
        draw_all()


def test_with_new_rows_of_every_kind(scene):
    crowd, buttons = scene.crowd, bpy.ops.crowd
    for row in ("population", "goal", "rule", "cue", "section", "character", "vehicle", "wheel"):
        getattr(buttons, f"add_{row}")()
    for row in ("smart_object", "passage", "material_cost"):
        getattr(buttons, f"add_{row}")()
    for kind in ("OUTFITS", "MATERIALS", "OPTIONS", "GESTURES"):
        buttons.add_variety(kind=kind)
    people, edit = crowd.populations[0], crowd.edits.add()
    people.characters[0].rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    for rows in (edit.colors, edit.parts, edit.goals):
        rows.add()
    for name in ("when", "behavior", "then"):
        draw_each_choice(people.rules[0], name)
    for owner in (edit, crowd.objects[0], people.audience.cues[0]):
        draw_each_choice(owner, "kind")
    for name in ("model", "drive"):
        draw_each_choice(crowd.vehicles[0], name)
    draw_each_choice(people.variety.materials[0], "mode")
    for panel in OPTIONAL_PANELS:
        buttons.add_panel(panel=panel)
    draw_each_choice(people.placement, "mode")
    for name in ("emission", "locomotion"):
        draw_each_choice(people, name)


def test_a_lone_characters_share_shows_if_it_would_stop_the_bake(scene):
    bpy.ops.crowd.add_population()
    character = scene.crowd.populations[0].characters.add()
    character.rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    assert "Character.share[" not in draw_all()
    character.share = 0
    assert "Character.share[" in draw_all()


def test_a_list_draws_its_rows(scene):
    bpy.ops.crowd.add_population()
    rule = scene.crowd.populations[0].rules.add()
    rule.when, rule.frame = "FRAME", 77
    assert "Frame 77: wander" in draw_all()


def test_a_flocks_rule_says_which_behaviors_a_flock_takes(scene):
    bpy.ops.crowd.add_preset(preset="FLOCK", bake=False)
    rule = scene.crowd.populations[0].rules.add()
    rule.behavior = "FLEE"
    assert "A flock takes" not in draw_all()
    rule.behavior = "SIT"
    assert "A flock takes" in draw_all()


def test_states_and_a_rules_clips_are_drawn(scene):
    for row in ("population", "state", "state", "rule", "rule_clip"):
        getattr(bpy.ops.crowd, f"add_{row}")()
    rule = scene.crowd.populations[0].rules[0]
    rule.when, rule.behavior, rule.clips[0].clip = "HIT", "PLAY", "wave"
    drawn = draw_all()
    assert all(x in drawn for x in ("Is hit: play wave", "State.library[", "ClipChoice.weight["))


def optional_panels():
    return [cls.key for cls in PANELS if hasattr(cls, "key") and cls.poll(bpy.context)]


def test_a_population_shows_only_the_panels_that_it_uses_or_was_given(scene):
    bpy.ops.crowd.add_population()
    people = scene.crowd.populations[0]
    assert optional_panels() == []
    people.mind.fear, people.radius = 0.1, people.radius
    people.rules.add()
    bpy.ops.crowd.add_panel(panel="PROPS")
    assert optional_panels() == ["PROPS", "MIND", "RULES"]
    bpy.ops.crowd.remove_panel(panel="PROPS")
    bpy.ops.crowd.add_panel(panel="COMBAT")
    assert people.combat.enabled
    assert optional_panels() == ["COMBAT", "MIND", "RULES"]


def test_adding_a_panel_leaves_a_bake_up_to_date(scene):
    square(1, 3)
    bpy.ops.crowd.bake()
    bpy.ops.crowd.add_panel(panel="MIND")
    staleness.forget()
    assert not staleness.is_stale(scene)


@pytest.mark.parametrize(
    "button", ["add_population", "remove_population", "add_goal", "remove_goal", "remove_character"]
)
def test_a_lists_button_tells_the_handlers_that_watch_the_scene(scene, button):
    square(1, 3).characters.add()
    bpy.context.view_layer.update()
    staleness.settled_fingerprint(scene)
    if bpy.app.timers.is_registered(staleness._refresh):
        bpy.app.timers.unregister(staleness._refresh)
    getattr(bpy.ops.crowd, button)()
    bpy.context.view_layer.update()
    assert bpy.app.timers.is_registered(staleness._refresh)


def test_people_with_a_mind_are_not_said_to_stand_still(scene):
    people = square(1, 3)
    people.goals.clear()
    assert "Mind and" not in draw_all()
    people.mind.curiosity = 0.5
    assert "Mind and" in draw_all()


def test_warnings_take_a_line_for_each_kind_and_three_at_most(scene):
    square(1, 3)
    bpy.ops.crowd.bake()
    for kind in ("stuck", "clip", "stuck", "stuck", "gate", "rule", "rule_circle"):
        row = scene.crowd.last_bake.warnings.add()
        row.kind, row.message = kind, "A long story. " * 20
    drawn = draw_all()
    assert drawn.count("crowd.explain_warnings") == 3
    assert all(
        x in drawn for x in ("Agents are stuck (3)", "Check the clips", "Other warnings (3)")
    )
    assert "long story" not in drawn


def test_an_agent_has_the_same_name_in_the_viewport_as_in_the_panel(scene):
    square(1, 3)
    add_people(1, (7, 0, 0), (-8, 0, 0))
    bpy.ops.crowd.bake()
    assert [rig.name for rig in rigs().values()] == ["Agent 0", "Agent 1000000"]
