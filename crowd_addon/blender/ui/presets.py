"""The Presets menu."""

from typing import Any

from bpy.types import Menu

from ..presets import PRESETS, saved


class CROWD_MT_presets(Menu):
    bl_label = "Presets"
    bl_description = "Add a ready crowd, or save this one for other files"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for key, preset in PRESETS.items():
            layout.operator("crowd.add_preset", text=preset.label, icon=preset.icon).preset = key
        layout.separator()
        paths = saved.listed()
        for name, path in paths.items():
            layout.operator("crowd.load_preset", text=name, icon="PRESET").filepath = str(path)
        layout.operator("crowd.save_preset", text="Save as Preset...", icon="PRESET_NEW")
        if paths:
            layout.menu("CROWD_MT_remove_preset", icon="TRASH")


class CROWD_MT_remove_preset(Menu):
    bl_label = "Delete"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for name in saved.listed():
            layout.operator("crowd.remove_preset", text=name).name = name


CLASSES = (CROWD_MT_presets, CROWD_MT_remove_preset)
