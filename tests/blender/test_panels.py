"""Every panel draws, and names only settings, buttons, lists and icons that exist."""

from types import SimpleNamespace

import bpy
import pytest

from crowd_addon.blender import registration
from crowd_addon.blender.presets import PRESETS

CLASSES = {cls.__name__: cls for cls in registration._CLASSES}
ICONS = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items


class Layout:
    """Blender makes no layout without a window."""

    enabled = True

    def __init__(self, context, drawn):
        self._context, self._drawn = context, drawn

    def _part(self, *_arguments, **_options):
        return Layout(self._context, self._drawn)

    row = column = split = box = grid_flow = separator = menu = _part

    def panel(self, *_arguments, **_options):
        return self._part(), self._part()

    def label(self, text="", icon="NONE", **_options):
        assert icon in ICONS
        self._drawn.append(text)

    def prop(self, owner, name, *_arguments, icon="NONE", **_options):
        self.label(owner.bl_rna.properties[name].identifier, icon)

    prop_search = prop

    def operator(self, name, *_arguments, icon="NONE", **_options):
        self.label(name, icon)
        group, _, name = name.partition(".")
        arguments = getattr(getattr(bpy.ops, group), name).get_rna_type().properties.keys()
        return type("Arguments", (), {"__slots__": arguments})()

    operator_menu_enum = operator

    def enum_item_name(self, owner, name, item):
        return owner.bl_rna.properties[name].enum_items[item].name

    def template_list(self, kind, _id, owner, name, active_owner, active, **_options):
        self.prop(active_owner, active)
        draw = CLASSES[kind].draw_item
        for index, row in enumerate(getattr(owner, name)):
            given = (None, self._context, self._part(), owner, row, 0, active_owner, active, index)
            draw(*given[: draw.__code__.co_argcount])


def draw_all():
    drawn, shown = [], {None}
    context = SimpleNamespace(
        scene=bpy.context.scene,
        view_layer=bpy.context.view_layer,
        active_object=None,
        mode="OBJECT",
        space_data=None,
        region=SimpleNamespace(width=4000),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1)),
    )
    for name, cls in CLASSES.items():
        is_open = issubclass(cls, bpy.types.Panel) and getattr(cls, "bl_parent_id", None) in shown
        if is_open and (not hasattr(cls, "poll") or cls.poll(context)):
            shown.add(name)
            own = {key: getattr(cls, key, "") for key in ("bl_label", "group")}
            panel = SimpleNamespace(layout=Layout(context, drawn), **own)
            for part in ("draw_header", "draw_header_preset", "draw"):
                if hasattr(cls, part):
                    getattr(cls, part)(panel, context)
    return drawn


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
    people.planning.enabled = True
    draw_each_choice(people.placement, "mode")
    for name in ("emission", "locomotion"):
        draw_each_choice(people, name)


def test_a_lone_characters_share_shows_if_it_would_stop_the_bake(scene):
    bpy.ops.crowd.add_population()
    character = scene.crowd.populations[0].characters.add()
    character.rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    assert "share" not in draw_all()
    character.share = 0
    assert "share" in draw_all()
