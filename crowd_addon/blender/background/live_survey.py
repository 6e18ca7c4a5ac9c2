"""Keeps the survey of the walkable area up to date for the overlay, in a second process."""

import time
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Scene

from ... import api
from ...worker.process import Surveyor
from .. import workflow
from ..properties.settings import population_keys, settings_of
from ..session import staleness
from .job import is_calm
from .timer import BackgroundWork, Switch

_TICK = 0.2  # seconds
_QUICK = 0.5  # seconds; a scene that takes longer to read is read again only on request


@dataclass
class LiveSurvey(BackgroundWork):
    """Holds each population's survey, and the worker that makes the next ones.

    It holds no Blender data, so it outlives an undo.
    """

    scene_uid: int = 0
    surveys: dict[int, api.Survey] = field(default_factory=dict)  # by population key
    fingerprint: str = ""  # of the scene as it was last read
    problem: str = ""
    is_quick: bool = True
    is_requested: bool = True
    worker: Surveyor | None = None
    keys: list[int] = field(default_factory=list)  # of the populations that the worker has

    def is_stale(self, scene: Scene) -> bool:
        return self.fingerprint != staleness.settled_fingerprint(scene)

    def active_survey(self, scene: Scene) -> api.Survey | None:
        """Return where the active population can walk, or None if that is not known yet."""
        crowd = settings_of(scene)
        if scene.session_uid != self.scene_uid or crowd.active_population >= len(crowd.populations):
            return None
        return self.surveys.get(population_keys(crowd)[crowd.active_population])

    def advance(self, scene: Any) -> None:
        """Collect the worker's surveys, or start new ones if the scene has changed."""
        if scene.session_uid != self.scene_uid:
            self.stop_worker()
            self.scene_uid, self.surveys, self.is_requested = scene.session_uid, {}, True
        try:
            # A running worker is never restarted: edits would keep it from ever compiling.
            if self.worker is not None:
                surveys = self.worker.poll()
                if surveys is not None:
                    self.surveys = dict(zip(self.keys, surveys, strict=True))
                    self.stop_worker()
            elif (self.is_requested or (self.is_quick and self.is_stale(scene))) and is_calm():
                self._start(scene)
        except api.CrowdError as error:
            self.stop_worker()
            self.surveys, self.problem = {}, str(error)

    def _start(self, scene: Scene) -> None:
        """Read the scene, and start a worker that surveys it."""
        started = time.monotonic()
        staleness.forget()
        self.fingerprint = staleness.settled_fingerprint(scene)
        self.problem, self.is_requested = "", False
        try:
            scenario = workflow.prepare_survey(scene)
        finally:  # a slow scene that is refused must not be read again at each edit either
            self.is_quick = time.monotonic() - started < _QUICK
        self.keys = population_keys(settings_of(scene))
        self.worker = Surveyor(scenario, bpy.app.python_args)


def _displayed_state(current: LiveSurvey) -> tuple[Any, ...]:
    """Return the values whose change calls for a redraw."""
    return id(current.surveys), current.problem, current.worker and current.worker.stage


switch = Switch(
    LiveSurvey, lambda current: current.advance(bpy.context.scene), _displayed_state, _TICK
)
