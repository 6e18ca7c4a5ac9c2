"""Draws the panels of behavior planning: a population's moves, and obstacles' overrides."""

from bpy.types import Context, Panel, UILayout

from ...core.scenario.kinds import Kind
from ..properties.kinds import populations_of_kind
from ..properties.motion_planning import MANEUVERS, STATES, CrowdMove, follower_of, state_of
from ..properties.rows import active_row
from ..properties.settings import active_population, settings_of
from .layout import CrowdTab, OptionalPart, RowList, draw_form, draw_paragraph


class CROWD_UL_moves(RowList):
    def draw_row(self, layout: UILayout, item: CrowdMove) -> None:
        row = layout.row(align=True)
        row.prop(item, "enabled", text="")
        fields = row.split(factor=0.62)
        fields.active = item.enabled
        fields.label(text=item.name)
        fields.prop(item, "weight", text="")


class CROWD_PT_planning(OptionalPart, Panel):
    key = "PLANNING"
    kinds = (Kind.WALKER, Kind.PLANNER)

    def draw(self, context: Context) -> None:
        layout = self.layout
        planning = active_population(context.scene).planning
        if not planning.enabled:
            text = "Turn it on for agents who jump, duck, crawl and wait their way to a goal"
            draw_paragraph(layout, context, text, "INFO")
            return
        heads = layout.split(factor=0.66)
        heads.label(text="Move")
        heads.label(text="Weight")
        layout.template_list(
            "CROWD_UL_moves", "", planning, "moves", planning, "active_move", rows=6
        )
        if move := active_row(planning, "move"):
            _draw_move(layout, context, move)
        buttons = layout.row(align=True)
        buttons.operator("crowd.measure_moves", icon="VIEWZOOM")
        buttons.operator("crowd.reset_moves", icon="LOOP_BACK")
        row = draw_form(layout, planning).row(align=True, heading="Arrive On")
        row.prop(planning, "use_arrival", text="")
        frame = row.row()
        frame.active = planning.use_arrival
        frame.prop(planning, "arrival_frame", text="")
        header, body = layout.panel("crowd_planning_search", default_closed=True)
        header.label(text="Search")
        if body is not None:
            draw_form(body, planning, "budget", "warp")


def _draw_move(layout: UILayout, context: Context, move: CrowdMove) -> None:
    state, form = state_of(move.state), draw_form(layout, move)
    form.active = move.enabled
    if state in MANEUVERS:
        form.prop(move, "clip", placeholder="Found by name")
        for line in move.found.splitlines() if move.enabled else ():
            draw_paragraph(layout, context, line, "ARMATURE_DATA")
    elif state.endswith(("left", "right")):
        form.prop(move, "turn")
    header, body = layout.panel("crowd_planning_next", default_closed=True)
    header.label(text=f"After {move.name}")
    if body is not None:
        body.active = move.enabled
        grid = body.grid_flow(columns=2, even_columns=True, align=True)
        for other in STATES:
            grid.prop(move, follower_of(other), toggle=True)


class CROWD_PT_passages(CrowdTab, Panel):
    bl_label = "Planned Obstacles"
    bl_parent_id = "CROWD_PT_set"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(populations_of_kind(settings_of(context.scene), Kind.PLANNER))

    def draw(self, context: Context) -> None:
        layout = self.layout
        passages, column = settings_of(context.scene).passages, layout.column(align=True)
        if not passages:
            text = "An obstacle's shape decides whether it is jumped, or passed under"
            draw_paragraph(layout, context, text, "INFO")
        for index, passage in enumerate(passages):
            row = column.row(align=True)
            fields = row.split(factor=0.58, align=True)
            fields.prop(passage, "target", text="")
            fields.prop(passage, "kind", text="")
            row.operator("crowd.remove_passage", text="", icon="REMOVE").index = index
        layout.operator("crowd.add_passage", icon="ADD")


CLASSES = (CROWD_UL_moves, CROWD_PT_planning, CROWD_PT_passages)
