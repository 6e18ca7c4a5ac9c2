"""The Smart Objects panel."""

from typing import Any

from bpy.types import Panel, UIList

from ...core.data.listing import USABLE
from ..properties.settings import settings_of
from ..properties.smart_object import FIELDS, KINDS
from .layout import CrowdTab, draw_form, draw_paragraph

_ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}


class CROWD_UL_smart_objects(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, active: Any, name: str
    ) -> None:
        target = item.target
        if target and target.users_collection:
            layout.label(text=target.name, icon=_ICONS[item.kind])
        else:
            name = target.name if target else item.target_name
            layout.label(text=f"{name} (deleted)" if name else "Pick an object", icon="ERROR")


class CROWD_PT_smart_objects(CrowdTab, Panel):
    bl_label = "Smart Objects"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        crowd = settings_of(context.scene)
        row = layout.row()
        row.template_list(
            "CROWD_UL_smart_objects", "", crowd, "objects", crowd, "active_object", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("crowd.add_smart_object", "kind", text="", icon="ADD")
        buttons.operator("crowd.remove_smart_object", text="", icon="REMOVE")
        if not crowd.objects:
            hint = "Select machines, gates, seats, sights or threats, and add them"
            draw_paragraph(layout, context, hint, "INFO")
        elif crowd.active_object < len(crowd.objects):
            each = crowd.objects[crowd.active_object]
            form = draw_form(layout, each, "target", "kind")
            if each.kind.lower() in USABLE:
                form.row().prop(each, "front", expand=True)
            draw_form(layout, each, *FIELDS[each.kind], "start_frame", "end_frame")
            layout.operator("crowd.copy_smart_object", icon="DUPLICATE")


CLASSES = (CROWD_UL_smart_objects, CROWD_PT_smart_objects)
