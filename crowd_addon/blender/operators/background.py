"""Lets an operator run a job from a timer, with progress, until it ends or is cancelled."""

import math
import time
from typing import Any

from bpy.types import Context, Event

from ...api import CrowdError
from ..access.redraw import redraw_sidebars
from ..background.job import Job
from .base import Status, refuse

_TICK = 0.02  # seconds
_SHORTEST_TURN, _LONGEST_TURN = 0.2, 8.0  # seconds between two redraws
_WORK_PER_REDRAW = 6  # the job gets this many times as long as the window last took
_SLOW = 0.1  # seconds between two timer events, from which the window is busy drawing
_UNATTENDED = 1.0  # seconds without input


def turn_after(pause: float) -> float:
    """Return how long a job goes on before the next redraw, if the last took `pause` seconds.

    Blender redraws the viewports whenever data-blocks were added. With a heavy scene or software
    drawing, turns of a fixed length would leave most of the time to that.
    """
    return min(max(_WORK_PER_REDRAW * pause, _SHORTEST_TURN), _LONGEST_TURN)


class InBackground:
    """Runs an operator's job while the window stays in use. `conclude` gets the job's result."""

    def conclude(self, context: Context, result: Any) -> Status:
        return {"FINISHED"}

    def give_up(self: Any, job: Job[Any], error: CrowdError | None) -> Status:
        """Report that a job has failed, or with no error that it was cancelled."""
        if error is not None:
            return refuse(self, error)
        self.report({"INFO"}, f"{job.name} cancelled")
        return {"CANCELLED"}

    def invoke(self: Any, context: Context, event: Event) -> Status:
        """Run `execute`, which can tell from `options.is_invoke` that it was clicked."""
        return self.execute(context)

    def run(self: Any, context: Any, job: Job[Any]) -> Status:
        """Make the operator modal, to advance a job that has just been started."""
        self._job, self._paused_at, self._input_at = job, time.monotonic(), -math.inf
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        self._show(context)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Any, event: Event) -> Status:
        job: Job[Any] = self._job
        if job != Job.running or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            return self.give_up(job, None)
        if event.type != "TIMER":
            if not event.type.startswith(("TIMER", "NONE")):
                self._input_at = time.monotonic()
            return {"RUNNING_MODAL"} if job.is_writing else {"PASS_THROUGH"}
        pause = time.monotonic() - self._paused_at
        # A viewport smooths its edges over several redraws, which can take the worker's cores.
        is_used = time.monotonic() - self._input_at < _UNATTENDED
        may_wait = pause > _SLOW and not (is_used or context.screen.is_animation_playing)
        try:
            result = job.advance(turn_after(pause), may_wait)
        except Exception as error:
            self.cancel(context)
            if isinstance(error, CrowdError):
                return self.give_up(job, error)
            raise
        if result is not None:
            self.cancel(context)
            return self.conclude(context, result)
        self._paused_at = time.monotonic()
        is_due = self._paused_at - self._shown_at > _SHORTEST_TURN
        if is_due and self._shown != (job.status, round(job.fraction, 2)):
            self._show(context)
        return {"PASS_THROUGH"}

    def cancel(self: Any, context: Any) -> None:
        """Stop the job and its timer.

        Blender calls this too, when the window closes, another file is opened, or a file
        browser is left before there is a job.
        """
        if hasattr(self, "_job"):
            self._job.close()
            context.window_manager.event_timer_remove(self._timer)
            _redraw(context)

    def _show(self: Any, context: Context) -> None:
        self._shown = self._job.status, round(self._job.fraction, 2)
        self._shown_at = time.monotonic()
        _redraw(context)


def _redraw(context: Context) -> None:
    redraw_sidebars()
    if context.workspace is not None:
        context.workspace.status_text_set_internal(None)  # the only way to repaint the status bar
