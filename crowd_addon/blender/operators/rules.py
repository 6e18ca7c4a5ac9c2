"""Adding, copying, removing and ordering a population's rules."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Operator

from ..properties.rows import copy_settings
from ..properties.settings import active_population, settings_of, stamp
from .manners import PopulationEdit, allows


class _OnActiveRule(PopulationEdit):
    @classmethod
    def poll(cls, context: Any) -> bool:
        people = active_population(context.scene)
        return super().poll(context) and allows(
            cls, people.active_rule < len(people.rules), "There is no rule. Add one first"
        )


class CROWD_OT_add_rule(PopulationEdit, Operator):
    """Add a rule: when something befalls an agent, then it does something"""

    bl_idname = "crowd.add_rule"
    bl_label = "Add Rule"

    def execute(self, context: Any) -> set[Any]:
        stamp(settings_of(context.scene))  # a rule holds a population by its key
        people = active_population(context.scene)
        rule = people.rules.add()
        rule.when, rule.frame = "FRAME", context.scene.frame_current
        people.active_rule = len(people.rules) - 1
        return {"FINISHED"}


class CROWD_OT_duplicate_rule(_OnActiveRule, Operator):
    """Add a copy of the selected rule"""

    bl_idname = "crowd.duplicate_rule"
    bl_label = "Duplicate Rule"

    def execute(self, context: Any) -> set[Any]:
        people = active_population(context.scene)
        people.rules.add()
        copy_settings(people.rules[people.active_rule], people.rules[-1])
        people.active_rule = len(people.rules) - 1
        return {"FINISHED"}


class CROWD_OT_remove_rule(_OnActiveRule, Operator):
    """Remove the selected rule"""

    bl_idname = "crowd.remove_rule"
    bl_label = "Remove Rule"

    def execute(self, context: Any) -> set[Any]:
        people = active_population(context.scene)
        people.rules.remove(people.active_rule)
        people.active_rule = min(people.active_rule, len(people.rules) - 1)
        return {"FINISHED"}


class CROWD_OT_move_rule(_OnActiveRule, Operator):
    """Move the selected rule up or down the list"""

    bl_idname = "crowd.move_rule"
    bl_label = "Move Rule"

    direction: EnumProperty(
        name="Direction", description="In the list", items=[("UP", "Up", ""), ("DOWN", "Down", "")]
    )

    def execute(self, context: Any) -> set[Any]:
        people = active_population(context.scene)
        place = people.active_rule + (-1 if self.direction == "UP" else 1)
        if not 0 <= place < len(people.rules):
            return {"CANCELLED"}
        people.rules.move(people.active_rule, place)
        people.active_rule = place
        return {"FINISHED"}


CLASSES = (CROWD_OT_add_rule, CROWD_OT_duplicate_rule, CROWD_OT_remove_rule, CROWD_OT_move_rule)
