"""Runs a bake, an update or an export a step at a time, while the window stays in use."""

import time
from collections.abc import Generator
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from ...core.errors import CrowdError
from ..workflow import WRITING

Result = TypeVar("Result")

_POLL = 0.01  # seconds between two looks at what a job waits for


class Waiting(NamedTuple):
    """Says what a job waits for. The user may go on working meanwhile."""

    status: str
    fraction: float


# Steps yield a bare fraction while they write into the scene, during which input is blocked.
Steps = Generator[Waiting | float, None, Result]


class Job(Generic[Result]):
    """Holds the steps of some work on a scene, and its progress. Only one runs at a time."""

    running: ClassVar["Job[Any] | None"] = None

    def __init__(self, name: str, scene: Scene, steps: Steps[Result]) -> None:
        """Do the first step, which may refuse, and must not be the last.

        The later steps may hold `scene`, as they do not run once it is deleted, nor after an undo.
        """
        self.name, self.status, self.fraction, self.is_writing = name, "", 0.0, False
        self.is_undone = False
        self._scene_uid: int | None = scene.session_uid
        self._steps = steps
        self._step()
        Job.running = self

    def advance(self, seconds: float = 0.0, may_wait: bool = False) -> Result | None:
        """Do steps for some seconds, at least one, and return the result once there is one.

        It returns early when it has to wait, unless it `may_wait`.
        """
        if self._scene_uid not in (None, *(scene.session_uid for scene in bpy.data.scenes)):
            raise CrowdError(
                f"The scene was deleted during the {self.name.lower()}. Undo to get it back"
            )
        deadline = time.monotonic() + seconds
        try:
            self._step()
            while (self.is_writing or may_wait) and time.monotonic() < deadline:
                time.sleep(0 if self.is_writing else _POLL)
                self._step()
        except StopIteration as end:
            return end.value
        return None

    def close(self) -> None:
        """End the job. Unless it had finished, it leaves the last bake and all files alone."""
        if Job.running is self:
            Job.running = None
            self._steps.close()

    def release_scene(self) -> None:
        """Note that the steps no longer hold the scene, so that the job outlives an undo."""
        self._scene_uid = None

    def abandon(self) -> None:
        """End the job if it holds a scene, which an undo is about to replace."""
        if self._scene_uid is not None:
            self.is_undone = True
            self.close()

    def _step(self) -> None:
        pause = next(self._steps)
        self.is_writing = not isinstance(pause, Waiting)
        self.status, fraction = pause if isinstance(pause, Waiting) else (WRITING, pause)
        self.fraction = max(self.fraction, fraction)


def is_calm() -> bool:
    """Tell whether the scene may be read now.

    Reading adds and removes a scene, which must not happen under a running tool or render.
    """
    context: Any = bpy.context
    return not (
        Job.running
        or context.mode.startswith("EDIT")
        or bpy.app.is_job_running("RENDER")  # type: ignore[func-returns-value]
        or _is_tool_running("TRANSFORM_OT", "PAINT_OT", "SCULPT_OT")
    )


def until_writable() -> Steps[None]:
    """Wait until objects can be added and removed."""
    context: Any = bpy.context
    while True:
        if context.mode != "OBJECT":
            yield Waiting("Return to Object Mode to finish", 0.0)
        elif bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
            yield Waiting("Waiting for the render to end", 0.0)
        elif _is_tool_running("TRANSFORM_OT"):
            yield Waiting("Waiting for the transform to end", 0.0)
        else:
            return


def _is_tool_running(*prefixes: str) -> bool:
    manager: Any = bpy.context.window_manager
    tools = (tool for window in manager.windows for tool in window.modal_operators)
    return any(tool.bl_idname.startswith(prefixes) for tool in tools)


@persistent
def cancel(*_arguments: object) -> None:
    if Job.running is not None:
        Job.running.close()


@persistent
def _before_undo(*_arguments: object) -> None:
    if Job.running is not None:
        Job.running.abandon()


def _hooks() -> list[tuple[list[Any], Any]]:
    """Return the handler lists of the events that replace a job's data, each with its function."""
    handlers = bpy.app.handlers
    return [
        (handlers.undo_pre, _before_undo),
        (handlers.redo_pre, _before_undo),
        (handlers.load_pre, cancel),
    ]


def register() -> None:
    for handlers, hook in _hooks():
        handlers.append(hook)


def unregister() -> None:
    cancel()
    for handlers, hook in _hooks():
        handlers.remove(hook)
