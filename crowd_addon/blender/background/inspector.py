"""Finds out what the selected agent has in mind. A second process runs the shot again."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object, Scene

from ... import api
from ...worker.process import Tracer, runs_elsewhere
from .. import workflow
from ..access.redraw import redraw_viewports
from ..access.units import keyed_frame
from ..extract.clock import clock_of
from ..last_bake.ownership import AGENT_ID
from ..last_bake.selection import active_rig, agent_rigs
from ..properties.settings import settings_of
from ..session import staleness
from .job import is_calm
from .timer import BackgroundWork, Switch

_TICK = 0.2  # seconds
_AGENT_SECONDS = 1500  # traced in one run; the neighbors are the likeliest to be picked next
_HELD = 0.25  # seconds after its last moment at which an agent has left


def agent_id(rig: Object) -> int:
    return int(rig[AGENT_ID])


@dataclass
class Inspection(BackgroundWork):
    """Holds the traces of inspected agents, and the worker that makes more.

    It holds no Blender data, so it outlives an undo.
    """

    bake: tuple[int, str] = (0, "")  # the scene and the fingerprint that all else is about
    traces: dict[int, api.Trace] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)  # of the rigs, by agent
    problem: str = ""
    worker: Tracer | None = None
    _scenario: api.Scenario | None = None

    def trace(self, scene: Scene, rig: Object) -> api.Trace | None:
        """Return the trace of a rig's agent, or None if there is none for this bake yet."""
        return self.traces.get(agent_id(rig)) if self.bake == _bake_of(scene) else None

    def moment(self, scene: Scene, rig: Object) -> api.Moment | None:
        """Return what an agent has in mind at the scene's current frame."""
        trace, time = self.trace(scene, rig), float(clock_of(scene).seconds(keyed_frame(scene)))
        moments = trace.moments if trace else []
        passed = bisect_right(moments, time, key=lambda each: each.time)
        moment = moments[max(passed - 1, 0)] if moments else None
        return moment if moment and abs(time - moment.time) < _HELD else None

    def advance(self, scene: Any, rig: Object | None) -> None:
        """Collect the worker's traces, or start tracing the rig's agent if it has none."""
        if self.bake != _bake_of(scene):
            self.stop_worker()
            self.bake, self.traces, self.problem, self._scenario = _bake_of(scene), {}, "", None
        try:
            if self.worker is not None:
                if (traces := self.worker.poll()) is not None:
                    self.traces |= {trace.agent_id: trace for trace in traces}
                    self.stop_worker()
            elif rig and agent_id(rig) not in self.traces and self._may_start(scene):
                self._start(scene, rig)
        except api.CrowdError as error:
            self.stop_worker()
            self.problem = str(error)

    def needs_bake(self, scene: Scene) -> bool:
        """Tell whether the settings describe another crowd than the one that is seen."""
        is_unknown = not settings_of(scene).last_bake.fingerprint or staleness.is_stale(scene)
        return self._scenario is None and is_unknown

    def _may_start(self, scene: Scene) -> bool:
        return not (self.problem or self.needs_bake(scene)) and is_calm()

    def _start(self, scene: Scene, rig: Object) -> None:
        """Start tracing a rig's agent and its nearest neighbors."""
        if self._scenario is None:
            shot = workflow.prepare(scene)
            if shot.fingerprint != self.bake[1]:  # edited a moment ago
                return
            self._scenario = shot.scenario
        rigs = sorted(agent_rigs(scene), key=agent_id)
        self.names = {agent_id(member): member.name for member in rigs}
        here = rig.matrix_world.translation
        rigs.sort(
            key=lambda member: (member != rig, (member.matrix_world.translation - here).length)
        )
        wanted = [agent for agent in dict.fromkeys(map(agent_id, rigs)) if agent not in self.traces]
        wanted = wanted[: max(1, int(_AGENT_SECONDS / max(self._scenario.duration, 1)))]
        if runs_elsewhere(self._scenario):
            self.worker = Tracer(self._scenario, bpy.app.python_args, wanted)
        else:
            self.traces |= {trace.agent_id: trace for trace in api.inspect(self._scenario, wanted)}


def _bake_of(scene: Scene) -> tuple[int, str]:
    """Return what identifies a scene's last bake: the scene's uid and the fingerprint."""
    return scene.session_uid, settings_of(scene).last_bake.fingerprint


def _displayed_state(current: Inspection) -> tuple[Any, ...]:
    """Return the values whose change calls for a redraw."""
    fraction = current.worker and round(current.worker.fraction, 2)
    return len(current.traces), current.problem, fraction


switch = Switch(
    Inspection,
    lambda current: current.advance(bpy.context.scene, active_rig(bpy.context)),
    _displayed_state,
    _TICK,
)


@persistent
def _after_frame(*_arguments: object) -> None:
    """Redraw the sidebar, which playback does not."""
    if switch.work and not bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
        redraw_viewports()


def register() -> None:
    switch.register()
    bpy.app.handlers.frame_change_post.append(_after_frame)


def unregister() -> None:
    bpy.app.handlers.frame_change_post.remove(_after_frame)
    switch.unregister()
