"""Repainting the Crowd tab when something changes that Blender does not know of."""

from typing import Any

import bpy


def redraw_sidebars() -> None:
    manager: Any = bpy.context.window_manager
    for window in manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()
