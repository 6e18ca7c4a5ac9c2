"""Provides what the operators that import a folder share: the browser, the progress and Esc."""

import time
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event

from ...core.errors import CrowdError
from ..access.redraw import redraw_sidebars
from ..access.slices import finish
from .base import Status, enter_object_mode, refuse, refuses_errors

_TICK, _LONGEST = 0.01, 1.0  # s between two turns of reading, and of one turn


def folder_property(contents: str) -> Any:
    """Declare the `directory` of a FolderImport."""
    return StringProperty(
        name="Folder",
        description=f"It and the folders in it hold the {contents}",
        subtype="DIR_PATH",
        options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"},
    )


class FolderImport:
    """Runs an operator's `read` in slices, and gives the result to its `conclude`.

    The operator declares `directory`, and says in `contents` what the folder should hold.
    """

    bl_options: Any = {"UNDO"}
    contents = ""

    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    # Without these, the browser shows a folder of takes as empty.
    filter_blender: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default="*.fbx;*.bvh;*.glb;*.gltf", options={"HIDDEN"})

    def read(self, context: Any, folder: Path) -> Generator[float, None, Any]:
        """Yield the progress from 0 to 1, and leave the file as it was if closed early."""
        raise NotImplementedError

    def conclude(self, context: Any, folder: Path, result: Any) -> tuple[str, Sequence[str]]:
        """Return a summary of what was imported, and why anything was skipped."""
        raise NotImplementedError

    def invoke(self: Any, context: Any, event: Event) -> Status:
        self._is_clicked = not bpy.app.background
        if self.directory:
            return set(self.execute(context))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @refuses_errors
    def execute(self: Any, context: Any) -> Status:
        if not self.directory:
            raise CrowdError(f"No folder was given. Pick the one that holds the {self.contents}")
        self._folder = Path(bpy.path.abspath(self.directory)).resolve()
        self._slices = self.read(context, self._folder)
        enter_object_mode(context)
        if not getattr(self, "_is_clicked", False):
            self._report(context, finish(self._slices))
            return {"FINISHED"}
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        self._paused = time.monotonic()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Any, event: Event) -> Status:
        if (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Import cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        try:
            done = self._take_turn()
        except StopIteration as end:
            self.cancel(context)
            self._report(context, end.value)
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            if isinstance(error, CrowdError):
                return refuse(self, error)
            raise
        context.workspace.status_text_set(
            f"Importing '{self._folder.name}': {done:.0%}  (Esc cancels)"
        )
        return {"RUNNING_MODAL"}

    def _take_turn(self: Any) -> float:
        """Read for as long as the window took to redraw, which is long in a heavy scene."""
        now = time.monotonic()
        end = now + min(now - self._paused, _LONGEST)
        done: float = next(self._slices)
        while time.monotonic() < end:
            done = next(self._slices)
        self._paused = time.monotonic()
        return done

    def cancel(self: Any, context: Any) -> None:
        """Stop reading. Blender calls this too, also when the file browser is closed."""
        if timer := getattr(self, "_timer", None):
            self._slices.close()
            context.window_manager.event_timer_remove(timer)
            context.workspace.status_text_set(None)

    def _report(self: Any, context: Context, result: Any) -> None:
        summary, skipped = self.conclude(context, self._folder, result)
        for reason in skipped:
            self.report({"WARNING"}, f"Skipped: {reason}")
        if skipped:
            self.report({"WARNING"}, f"{summary}, and skipped {len(skipped)}. See the Info editor")
        else:
            self.report({"INFO"}, summary)
        redraw_sidebars()
