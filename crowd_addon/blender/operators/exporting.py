"""Defines the operator that exports the bake."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ...api import CrowdError
from ...export.formats import FORMATS, SUFFIXES, format_of
from ...export.plain_text import as_file_name
from ..exporting import ExportResult, export
from ..exporting.second_blender import ExportJob
from ..last_bake.ownership import VEHICLE
from ..last_bake.selection import selected_ids
from ..properties.export import FORMAT_ITEMS, SELECTED_ONLY
from .background import InBackground
from .base import Status, enter_object_mode, is_idle, refuses_errors


class CROWD_OT_export(InBackground, Operator):
    """Write the crowd as it is baked, with its vehicles and without the set"""

    bl_idname = "crowd.export"
    bl_label = "Export Crowd"
    bl_options: Any = set()

    filepath: StringProperty(
        name="File",
        description="To write",
        subtype="FILE_PATH",
        options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    filter_glob: StringProperty(default=";".join(f"*{s}" for s in SUFFIXES), options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="Of the file",
        items=[("AUTO", "By Suffix", "As the end of the file's name says", 0), *FORMAT_ITEMS],
        options={"SKIP_SAVE"},
    )
    selected_only: BoolProperty(**SELECTED_ONLY, options={"SKIP_SAVE"})
    agent_id: IntProperty(
        name="Agent",
        description="Only the agent with this id. With -1, all or the selection",
        default=-1,
        min=-1,
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_idle(cls)

    def invoke(self, context: Any, event: Event) -> Status:
        if self.filepath:
            return self.execute(context)
        self.filepath = as_file_name(f"{Path(bpy.data.filepath).stem} crowd").replace(" ", "_")
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """Keep the file name's suffix in step with the format, and tell if it changed."""
        path, own = Path(self.filepath), FORMATS.get(self.format.lower())
        suffix = path.suffix.lower()
        if own is None or suffix in own.suffixes or self.filepath[-1:] in "/\\":
            return False
        self.filepath = self.filepath.removesuffix(path.suffix * (suffix in SUFFIXES))
        self.filepath += own.suffixes[0]
        return True

    @refuses_errors
    def execute(self, context: Any) -> Status:
        enter_object_mode(context)
        if not self.filepath:
            raise CrowdError("No file was named. Give the export a path")
        path = Path(bpy.path.abspath(self.filepath))
        name = format_of(path, None if self.format == "AUTO" else self.format.lower())
        arguments = context.scene, path, name, *self._chosen(context)
        # The file browser calls this too. A scenario takes no longer than reading the scene.
        if self.options.is_invoke and not bpy.app.background and name != "scenario":
            return self.run(context, ExportJob(*arguments))
        return self.conclude(context, export(*arguments))

    def conclude(self, context: Context, result: ExportResult) -> Status:
        for warning in result.warnings:
            self.report({"WARNING"}, warning)
        self.report({"INFO"}, f"{result.summary}: {Path(bpy.path.abspath(self.filepath)).name}")
        return {"FINISHED"}

    def _chosen(self, context: Any) -> tuple[list[int] | None, list[str]]:
        """Return the ids of the agents to export, or None for all, and the vehicles' names."""
        if self.agent_id >= 0:
            return [self.agent_id], []
        if not self.selected_only or self.format == "SCENARIO":
            return None, []
        ids = selected_ids(context)
        vehicles = list(filter(None, map(_vehicle_above, context.view_layer.objects.selected)))
        if not (ids or vehicles):
            raise CrowdError("No agent is selected. Select some, or untick Selected Only")
        return ids, vehicles


def _vehicle_above(obj: Object | None) -> str:
    """Return the name of the baked vehicle that an object is part of, or an empty text."""
    return obj.get(VEHICLE) or _vehicle_above(obj.parent) if obj else ""


CLASSES = (CROWD_OT_export,)
