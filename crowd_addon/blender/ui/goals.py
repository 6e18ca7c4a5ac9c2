"""Draws the Goals panel, which shows only the fields that apply to the selected goal."""

from bpy.types import Context, Panel, UILayout

from ...core.scenario.kinds import Feature, Kind
from ..access.animation import may_change
from ..extract.goals import circles, used_objects
from ..properties.goal import CrowdGoal
from ..properties.kinds import kind_of, supports
from ..properties.options import Icon
from ..properties.panels import uses_panel
from ..properties.population import CrowdPopulation
from ..properties.rows import active_row, crowd_of
from ..properties.settings import active_population
from .layout import (
    PopulationPart,
    RowList,
    draw_add_and_remove,
    draw_arrows,
    draw_foldout,
    draw_form,
    draw_list,
    draw_lost_target,
    draw_paragraph,
)

_ICONS: dict[str, Icon] = {
    "path": "CURVE_PATH",
    "moving": "ANIM",
    "area": "MESH_PLANE",
    "point": "EMPTY_AXIS",
    "object": "TOOL_SETTINGS",
}


def shape_fields(goal: CrowdGoal) -> list[str]:
    """Return the names of the settings that apply to a goal's kind of target."""
    return {"path": ["width", "reverse"], "area": [], "object": []}.get(_kind(goal), ["radius"])


def _kind(goal: CrowdGoal) -> str:
    """Return whether a goal's target is an object to use, a path, moving, an area or a point."""
    target = goal.target
    if target in used_objects(crowd_of(goal)):
        return "object"
    if target.type == "CURVE":
        return "path"
    return "moving" if may_change(target) else "area" if target.type == "MESH" else "point"


def fields_of(people: CrowdPopulation, goal: CrowdGoal) -> list[str]:
    """Return the names of the settings to show for a goal."""
    if goal.target is None:
        return ["target"]
    has_others = len(people.goals) > 1
    weight = ["weight"] if has_others and people.goal_order == "WEIGHTED" else []
    goes_on = has_others and (
        people.goal_order == "LOOP"
        or (people.goal_order == "IN_ORDER" and goal != people.goals[-1])
    )
    waits = goes_on or goal.then == "LEAVE" or circles(people, goal)
    timing = [
        "start_frame",
        *["end_frame"] * supports(people, Feature.GOAL_ENDS),
        *["wait"] * waits,
    ]
    needs = ["needs"] * supports(people, Feature.GOAL_NEEDS)
    return ["target", *shape_fields(goal), *weight, *needs, *timing]


class CROWD_UL_goals(RowList):
    def draw_row(self, layout: UILayout, item: CrowdGoal) -> None:
        if not draw_lost_target(layout, item, "Pick a target"):
            layout.label(text=item.target.name, icon=_ICONS[_kind(item)])
            if item.then == "LEAVE":
                layout.label(text="", icon="EXPORT")


def _pastime(people: CrowdPopulation) -> str:
    """Say what agents do who have no goal."""
    if kind_of(people) is Kind.FLOCK:
        return "roam their bounds"
    if uses_panel(people, "MIND") or uses_panel(people, "RULES"):
        return "follow their Mind and Rules"
    return "stand still"


class CROWD_PT_goals(PopulationPart, Panel):
    bl_label = "Goals"
    features = (Feature.GOALS,)

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        buttons = draw_list(layout, people, "goal")
        draw_add_and_remove(buttons, "goal")
        if len(people.goals) > 1 and people.goal_order in {"IN_ORDER", "LOOP"}:
            draw_arrows(buttons, "goal")
        buttons.operator("crowd.add_exit", text="", icon="EXPORT")
        if len(people.goals) > 1:
            draw_form(layout, people, "goal_order")
        if not people.goals:
            draw_paragraph(layout, context, f"With no goal, agents {_pastime(people)}", "INFO")
        elif goal := active_row(people, "goal"):
            target, *details = fields_of(people, goal)
            draw_form(layout, goal, target).row().prop(goal, "then", expand=True)
            if details and (body := draw_foldout(layout, "crowd_goal", "Size and Timing")):
                draw_form(body, goal, *details)
            if circles(people, goal):
                draw_paragraph(layout, context, "Agents keep going round", "INFO")


CLASSES = (CROWD_UL_goals, CROWD_PT_goals)
