"""Draws the Set panel, with its costs, force fields and camera keep-out."""

from typing import Any

from bpy.types import Context, Panel

from ..properties.kinds import needs_ground
from ..properties.settings import settings_of
from .layout import CrowdTab, draw_form
from .status import draw_overlay_state


class CROWD_PT_set(CrowdTab, Panel):
    bl_label = "Set"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        """Draw the ground's name in the header, which shows while the panel is folded."""
        crowd = settings_of(context.scene)
        self.layout.alert = bool(crowd.populations) and not crowd.ground and needs_ground(crowd)
        self.layout.label(
            text=f"{crowd.ground.name if crowd.ground else 'No ground'}  ", translate=False
        )

    def draw(self, context: Context) -> None:
        layout = self.layout
        crowd = settings_of(context.scene)
        draw_form(layout, crowd, "ground", "obstacles")
        draw_overlay_state(layout, context)


class _SetPart(CrowdTab):
    bl_parent_id = "CROWD_PT_set"
    bl_options: Any = {"DEFAULT_CLOSED"}


class CROWD_PT_surfaces(_SetPart, Panel):
    bl_label = "Keep Off and Ignore"

    def draw(self, context: Context) -> None:
        layout = self.layout
        for index, surface in enumerate(settings_of(context.scene).surfaces):
            column = layout.column(align=True)
            row = column.row(align=True)
            row.prop(surface, "target", text="")
            if surface.use != "IGNORE":
                row.prop(surface, "material", text="")
            row = column.row(align=True)
            row.prop(surface, "use", expand=True)
            row.operator("crowd.remove_surface", text="", icon="REMOVE").index = index
        layout.operator_menu_enum("crowd.add_surface", "use", icon="ADD")


class CROWD_PT_surface(_SetPart, Panel):
    bl_label = "Cost and Detail"

    def draw(self, context: Context) -> None:
        layout = self.layout
        crowd = settings_of(context.scene)
        column = layout.column(align=True)
        for index, price in enumerate(crowd.material_costs):
            row = column.row(align=True)
            fields = row.split(factor=0.7, align=True)
            fields.prop(price, "material", text="")
            fields.prop(price, "cost", text="")
            row.operator("crowd.remove_material_cost", text="", icon="REMOVE").index = index
        layout.operator("crowd.add_material_cost", icon="MATERIAL")
        if context.mode == "PAINT_WEIGHT":
            layout.operator("object.mode_set", text="Stop Painting", depress=True).mode = "OBJECT"
        else:
            layout.operator("crowd.paint_cost", icon="BRUSH_DATA")
        draw_form(layout, crowd, "painted_cost", "cell_size")


class CROWD_PT_forces(_SetPart, Panel):
    bl_label = "Force Fields"

    def draw(self, context: Context) -> None:
        layout = self.layout
        draw_form(layout, settings_of(context.scene), "forces")
        layout.operator_menu_enum("crowd.add_force", "kind", icon="FORCE_WIND")


class CROWD_PT_keep_out(_SetPart, Panel):
    bl_label = "Camera Keep-Out"

    def draw_header(self, context: Context) -> None:
        layout = self.layout
        layout.prop(settings_of(context.scene).keep_out, "enabled", text="")

    def draw(self, context: Context) -> None:
        zone = settings_of(context.scene).keep_out
        names = ("radius", "subject", *["distance"] * (zone.subject is None), "width")
        draw_form(self.layout, zone, *names).active = zone.enabled


CLASSES = (CROWD_PT_set, CROWD_PT_surfaces, CROWD_PT_surface, CROWD_PT_forces, CROWD_PT_keep_out)
