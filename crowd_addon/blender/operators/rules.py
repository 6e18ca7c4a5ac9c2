"""Defines the operators that add, copy, remove and order a population's rules and states."""

from typing import Any

from bpy.types import Context, Operator

from ..access.units import keyed_frame
from ..properties.rows import active_row, add_active, copy_settings, unused_name
from ..properties.settings import active_population, settings_of, stamp
from .base import PopulationEdit, Status, allows
from .rows import direction_property, move_active_row, remove_active_row


class _OnActiveRule(PopulationEdit):
    @classmethod
    def poll(cls, context: Context) -> bool:
        people = active_population(context.scene)
        return super().poll(context) and allows(
            cls, people.active_rule < len(people.rules), "There is no rule. Add one first"
        )


class CROWD_OT_add_rule(PopulationEdit, Operator):
    """Add a rule: when something befalls an agent, then it does something"""

    bl_idname = "crowd.add_rule"
    bl_label = "Add Rule"

    def execute(self, context: Any) -> Status:
        stamp(settings_of(context.scene))  # a rule holds a population by its key
        people = active_population(context.scene)
        add_active(people, "rule", when="FRAME", frame=keyed_frame(context.scene))
        return {"FINISHED"}


class CROWD_OT_duplicate_rule(_OnActiveRule, Operator):
    """Add a copy of the selected rule"""

    bl_idname = "crowd.duplicate_rule"
    bl_label = "Duplicate Rule"

    def execute(self, context: Context) -> Status:
        people = active_population(context.scene)
        people.rules.add()
        copy_settings(people.rules[people.active_rule], people.rules[-1])
        people.active_rule = len(people.rules) - 1
        return {"FINISHED"}


class CROWD_OT_remove_rule(_OnActiveRule, Operator):
    """Remove the selected rule"""

    bl_idname = "crowd.remove_rule"
    bl_label = "Remove Rule"

    def execute(self, context: Context) -> Status:
        return remove_active_row(active_population(context.scene), "rule")


class CROWD_OT_move_rule(_OnActiveRule, Operator):
    """Move the selected rule up or down the list"""

    bl_idname = "crowd.move_rule"
    bl_label = "Move Rule"

    direction: direction_property()

    def execute(self, context: Context) -> Status:
        return move_active_row(active_population(context.scene), "rule", self.direction)


class CROWD_OT_add_rule_clip(_OnActiveRule, Operator):
    """Add a clip to those that the rule picks from at random"""

    bl_idname = "crowd.add_rule_clip"
    bl_label = "Add Clip"

    def execute(self, context: Context) -> Status:
        rule = active_row(active_population(context.scene), "rule")
        if rule.clip and not rule.clips:
            add_active(rule, "clip", clip=rule.clip)
        add_active(rule, "clip")
        return {"FINISHED"}


class CROWD_OT_remove_rule_clip(_OnActiveRule, Operator):
    """Remove the selected clip from the rule"""

    bl_idname = "crowd.remove_rule_clip"
    bl_label = "Remove Clip"

    def execute(self, context: Context) -> Status:
        return remove_active_row(active_row(active_population(context.scene), "rule"), "clip")


class CROWD_OT_add_state(PopulationEdit, Operator):
    """Add a state that rules can put agents into, with its own speed and library"""

    bl_idname = "crowd.add_state"
    bl_label = "Add State"

    def execute(self, context: Context) -> Status:
        people = active_population(context.scene)
        add_active(people, "state", name=unused_name(people.states, "State"))
        return {"FINISHED"}


class CROWD_OT_remove_state(PopulationEdit, Operator):
    """Remove the selected state"""

    bl_idname = "crowd.remove_state"
    bl_label = "Remove State"

    def execute(self, context: Context) -> Status:
        return remove_active_row(active_population(context.scene), "state")


class CROWD_OT_move_state(PopulationEdit, Operator):
    """Move the selected state up or down the list. Agents start in the first"""

    bl_idname = "crowd.move_state"
    bl_label = "Move State"

    direction: direction_property()

    def execute(self, context: Context) -> Status:
        return move_active_row(active_population(context.scene), "state", self.direction)


CLASSES = (
    *(CROWD_OT_add_rule, CROWD_OT_duplicate_rule, CROWD_OT_remove_rule, CROWD_OT_move_rule),
    *(CROWD_OT_add_rule_clip, CROWD_OT_remove_rule_clip),
    *(CROWD_OT_add_state, CROWD_OT_remove_state, CROWD_OT_move_state),
)
