"""The Crowd tab, in working order: set, populations, characters, goals, bake."""

from typing import Any

from bpy.types import Panel, UIList

from ..job import BakeJob
from ..properties.settings import active_population, settings_of
from .characters import draw_characters
from .status import draw_bake_state, draw_paragraph, draw_progress


class _CrowdTab:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Crowd"


def _form(layout: Any) -> Any:
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    return column


class CROWD_UL_populations(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, active: Any, name: str
    ) -> None:
        row = layout.split(factor=0.75)
        row.prop(item, "name", text="", emboss=False, icon="COMMUNITY")
        row.label(text=str(item.count))


class CROWD_UL_goals(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, active: Any, name: str
    ) -> None:
        target = item.target
        if target and target.users_collection:
            layout.label(text=target.name, icon="MESH_PLANE" if _is_area(item) else "EMPTY_AXIS")
        else:
            name = target.name if target else item.target_name
            layout.label(text=f"{name} (deleted)" if name else "Pick a target", icon="ERROR")


def _is_area(goal: Any) -> bool:
    return goal.target is not None and goal.target.type == "MESH"


class CROWD_PT_set(_CrowdTab, Panel):
    bl_label = "Set"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        crowd = settings_of(context.scene)
        if not crowd.populations:
            row = layout.row()
            row.scale_y = 1.5
            row.operator("crowd.quick_start", icon="COMMUNITY")
        form = _form(layout)
        form.prop(crowd, "ground")
        form.prop(crowd, "obstacles")


class CROWD_PT_populations(_CrowdTab, Panel):
    bl_label = "Populations"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        crowd = settings_of(context.scene)
        row = layout.row()
        row.template_list(
            "CROWD_UL_populations", "", crowd, "populations", crowd, "active_population", rows=2
        )
        buttons = row.column(align=True)
        buttons.operator("crowd.add_population", text="", icon="ADD")
        buttons.operator("crowd.remove_population", text="", icon="REMOVE")
        people = active_population(context.scene)
        if people is not None:
            form = _form(layout)
            for name in ("count", "spawn_area", "speed", "speed_spread", "radius"):
                form.prop(people, name)


class _PopulationPart(_CrowdTab):
    bl_parent_id = "CROWD_PT_populations"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_population(context.scene) is not None


class CROWD_PT_characters(_PopulationPart, Panel):
    bl_label = "Characters"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        draw_characters(layout, active_population(context.scene))


class CROWD_PT_goals(_PopulationPart, Panel):
    bl_label = "Goals"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        people = active_population(context.scene)
        row = layout.row()
        row.template_list("CROWD_UL_goals", "", people, "goals", people, "active_goal", rows=2)
        buttons = row.column(align=True)
        buttons.operator("crowd.add_goal", text="", icon="ADD")
        buttons.operator("crowd.remove_goal", text="", icon="REMOVE")
        if len(people.goals) > 1:
            buttons.separator()
            buttons.operator("crowd.move_goal", text="", icon="TRIA_UP").direction = "UP"
            buttons.operator("crowd.move_goal", text="", icon="TRIA_DOWN").direction = "DOWN"
        if not people.goals:
            draw_paragraph(layout, context, "With no goal, agents stand still", "INFO")
        elif people.active_goal < len(people.goals):
            goal = people.goals[people.active_goal]
            form = _form(layout)
            form.prop(goal, "target")
            if not _is_area(goal):
                form.prop(goal, "radius")
            form.prop(goal, "wait")
            form.row().prop(goal, "then", expand=True)


class CROWD_PT_bake(_CrowdTab, Panel):
    bl_label = "Bake"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        _form(layout).prop(settings_of(context.scene), "seed")
        if BakeJob.running is not None:
            draw_progress(layout, context, BakeJob.running)
            return
        row = layout.split(factor=0.7, align=True)
        row.scale_y = 1.5
        row.operator("crowd.bake", icon="ARMATURE_DATA")
        row.operator("crowd.clear")
        draw_bake_state(layout, context)


CLASSES = (
    CROWD_UL_populations,
    CROWD_UL_goals,
    CROWD_PT_set,
    CROWD_PT_populations,
    CROWD_PT_characters,
    CROWD_PT_goals,
    CROWD_PT_bake,
)
