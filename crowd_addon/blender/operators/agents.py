"""Defines the operators that pick instanced agents, and turn them into rigs and back."""

from typing import Any

import numpy as np
from bpy.props import IntProperty
from bpy.types import Context, Event, Operator

from ...api import CrowdError
from ..access.redraw import redraw_viewports
from ..last_bake import roster
from ..properties.settings import settings_of
from .baking import Baking
from .base import Status, allows, can_edit

_PICK_RADIUS = 0.05  # of half the view's height


class _OnInstances:
    """Makes an operator undoable, and available only while the bake has instances."""

    bl_options: Any = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        otherwise = "The bake has no instances. Click a rig to select it"
        return can_edit(cls, context) and allows(
            cls, roster.instancers_of(context.scene), otherwise
        )


def _distances_to_segments(points: np.ndarray, target: Any) -> np.ndarray:
    """Return the distance from a point to each of (segments, 2, coordinates)."""
    start, way = points[:, 0], points[:, 1] - points[:, 0]
    offset = np.array(target) - start
    part = (offset * way).sum(axis=1) / np.maximum((way**2).sum(axis=1), 1e-12)
    return np.linalg.norm(offset - np.clip(part, 0, 1)[:, None] * way, axis=1)


def agent_under(context: Any, view: np.ndarray, size: tuple[int, int], pixel: Any) -> int | None:
    """Return the id of the instance that shows at a pixel, or None.

    `view` is the view's perspective matrix.
    """
    ids, bodies = roster.shown_agents(context.scene, context.evaluated_depsgraph_get())
    projected = bodies @ view[:, :3].T + view[:, 3]
    ahead = (projected[..., 3] > 0).all(axis=1)
    flat = projected[ahead, :, :3] / projected[ahead, :, 3:]
    pixels = (flat[..., :2] + 1) / 2 * size
    gaps, heights = (
        _distances_to_segments(pixels, pixel),
        np.linalg.norm(pixels[:, 1] - pixels[:, 0], axis=1),
    )
    if (hit := gaps < 0.13 * heights).any():  # of several, the one in front
        return int(ids[ahead][hit][flat[hit, 0, 2].argmin()])
    if gaps.min(initial=np.inf) > _PICK_RADIUS * size[1] / 2:
        return None
    return int(ids[ahead][gaps.argmin()])


class CROWD_OT_pick_agent(_OnInstances, Operator):
    """Click instanced agents to select or deselect them. Esc or a right click ends it"""

    bl_idname = "crowd.pick_agent"
    bl_label = "Pick"

    def invoke(self, context: Any, event: Event) -> Status:
        if context.area is None or context.area.type != "VIEW_3D":
            self.report({"ERROR"}, "Picking needs a 3D Viewport. Use the button in its Crowd tab")
            return {"CANCELLED"}
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click agents to select them. Esc or a right click stops")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event) -> Status:
        if context.area is None or (event.value == "PRESS" and event.type in {"ESC", "RIGHTMOUSE"}):
            self.cancel(context)
            return {"FINISHED"}
        if (event.type, event.value) != ("LEFTMOUSE", "PRESS"):
            return {"PASS_THROUGH"}
        under = [
            region
            for region in context.area.regions
            if 0 <= event.mouse_x - region.x < region.width
            and 0 <= event.mouse_y - region.y < region.height
        ]
        if [region.type for region in under] != ["WINDOW"]:  # on a button, which gets the click
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        region, scene = under[0], context.scene
        view, size = np.array(region.data.perspective_matrix), (region.width, region.height)
        agent = agent_under(
            context, view, size, (event.mouse_x - region.x, event.mouse_y - region.y)
        )
        if agent is not None:
            selected = set(roster.instanced_ids(scene, only_selected=True).tolist())
            roster.select(scene, selected ^ {agent})
            self.report({"INFO"}, f"Agent {agent}")
            redraw_viewports()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)


class CROWD_OT_unpin_agents(_OnInstances, Operator):
    """Deselect all instanced agents"""

    bl_idname = "crowd.unpin_agents"
    bl_label = "Deselect Instances"

    def execute(self, context: Any) -> Status:
        roster.select(context.scene, ())
        return {"FINISHED"}


class CROWD_OT_promote_agent(_OnInstances, Baking, Operator):
    """Make rigs of the selected instances, or the one nearest the 3D cursor, in later bakes too"""

    bl_idname = "crowd.promote_agent"
    bl_label = "Promote to Rig"

    agent_id: IntProperty(
        name="Agent",
        description="Its id. With -1, the selected agents, or else the one nearest the 3D cursor",
        default=-1,
        min=-1,
        options={"SKIP_SAVE"},
    )

    def promoted(self, context: Any) -> list[int]:
        """Return the ids to promote: the given one, the selected, or the nearest the 3D cursor."""
        if self.agent_id >= 0:
            return [self.agent_id]
        if selected := roster.instanced_ids(context.scene, only_selected=True).tolist():
            return selected
        ids, bodies = roster.shown_agents(context.scene, context.evaluated_depsgraph_get())
        if not len(ids):
            raise CrowdError(
                "No instance shows at this frame. Go to another, or give an agent's id"
            )
        return [int(ids[_distances_to_segments(bodies, context.scene.cursor.location).argmin()])]


class CROWD_OT_demote_agent(Operator):
    """Let the next bake make this agent an instance again"""

    bl_idname = "crowd.demote_agent"
    bl_label = "Demote Agent"
    bl_options = {"UNDO"}

    agent_id: IntProperty(name="Agent", description="Its id", min=0)

    def execute(self, context: Context) -> Status:
        marks = settings_of(context.scene).instances.promoted
        ids = [mark.agent_id for mark in marks]
        if self.agent_id not in ids:
            self.report({"ERROR"}, f"Agent {self.agent_id} was not promoted. Check its id")
            return {"CANCELLED"}
        marks.remove(ids.index(self.agent_id))
        self.report({"INFO"}, f"Agent {self.agent_id} stays a rig until the next bake")
        return {"FINISHED"}


CLASSES = (
    CROWD_OT_pick_agent,
    CROWD_OT_unpin_agents,
    CROWD_OT_promote_agent,
    CROWD_OT_demote_agent,
)
