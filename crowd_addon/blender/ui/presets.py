"""Draws the Start panel and the Presets menu."""

from typing import Any

from bpy.types import Context, Menu, Panel

from ..authoring.presets import PRESETS, saved
from ..properties.settings import settings_of
from .layout import CrowdTab


class CROWD_MT_presets(Menu):
    bl_label = "Presets"
    bl_description = "Add a ready crowd, or save this one for other files"

    def draw(self, context: Context) -> None:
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

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for name in saved.listed():
            layout.operator("crowd.remove_preset", text=name).name = name


class CROWD_PT_start(CrowdTab, Panel):
    bl_label = "Start"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not settings_of(context.scene).populations

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.scale_y = 1.5
        column.operator("crowd.quick_start", icon="COMMUNITY")
        column.menu("CROWD_MT_presets", icon="PRESET")


CLASSES = (CROWD_MT_presets, CROWD_MT_remove_preset, CROWD_PT_start)
