"""Draws the Smart Objects panel."""

from bpy.types import Context, Panel, UILayout

from ...core.scenario.numbering import USABLE
from ..properties.rows import active_row
from ..properties.settings import settings_of
from ..properties.smart_object import FIELDS, KINDS, WAYS, CrowdObject
from .layout import CrowdTab, RowList, draw_form, draw_list, draw_lost_target, draw_paragraph

_ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}


class CROWD_UL_smart_objects(RowList):
    def draw_row(self, layout: UILayout, item: CrowdObject) -> None:
        if not draw_lost_target(layout, item, "Pick an object"):
            layout.label(text=item.target.name, icon=_ICONS[item.kind])


class CROWD_PT_smart_objects(CrowdTab, Panel):
    bl_label = "Smart Objects"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        crowd = settings_of(context.scene)
        buttons = draw_list(layout, crowd, "object", rows=3, look="smart_object")
        buttons.operator_menu_enum("crowd.add_smart_object", "kind", text="", icon="ADD")
        buttons.operator("crowd.remove_smart_object", text="", icon="REMOVE")
        if not crowd.objects:
            hint = "Select doors, escalators, crossings, seats, tables or windows, and add them"
            draw_paragraph(layout, context, hint, "INFO")
        elif each := active_row(crowd, "object"):
            form = draw_form(layout, each, "target", "kind")
            if each.kind.lower() in USABLE or each.kind in ("DOOR", "WALKWAY"):
                form.row().prop(each, "front", expand=True)
            fields = FIELDS[each.kind][: 1 if each.kind == "CROSSING" and not each.lights else None]
            frames = () if each.kind in (*WAYS, "LIFT") else ("start_frame", "end_frame")
            draw_form(layout, each, *fields, *frames)
            if each.kind == "LIFT":
                hint = "The bake moves a copy. Hide the original from renders"
                draw_paragraph(layout, context, hint, "INFO")
            layout.operator("crowd.copy_smart_object", icon="DUPLICATE")


CLASSES = (CROWD_UL_smart_objects, CROWD_PT_smart_objects)
