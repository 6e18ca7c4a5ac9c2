"""Defines the operators that add an optional panel to a population, and take it away."""

from bpy.props import EnumProperty
from bpy.types import Context, Operator, OperatorProperties

from ..properties.panels import OPTIONAL_PANELS, PANEL_ITEMS
from ..properties.settings import active_population
from .base import PopulationEdit, Status


class CROWD_OT_add_panel(PopulationEdit, Operator):
    """Show more settings for this population"""

    bl_idname = "crowd.add_panel"
    bl_label = "Add Panel"

    panel: EnumProperty(name="Panel", description="The one to show", items=PANEL_ITEMS)

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return OPTIONAL_PANELS[properties.panel or next(iter(OPTIONAL_PANELS))].description

    def execute(self, context: Context) -> Status:
        people = active_population(context.scene)
        people.added_panels |= {self.panel}
        if switch := OPTIONAL_PANELS[self.panel].switch:
            getattr(people, switch).enabled = True
        return {"FINISHED"}


class CROWD_OT_remove_panel(PopulationEdit, Operator):
    """Hide this panel, whose settings are unchanged"""

    bl_idname = "crowd.remove_panel"
    bl_label = "Remove Panel"

    panel: EnumProperty(name="Panel", description="The one to hide", items=PANEL_ITEMS)

    def execute(self, context: Context) -> Status:
        active_population(context.scene).added_panels -= {self.panel}
        return {"FINISHED"}


CLASSES = (CROWD_OT_add_panel, CROWD_OT_remove_panel)
