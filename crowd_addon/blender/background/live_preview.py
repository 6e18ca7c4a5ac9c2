"""Keeps a simulation of the scene up to date while the preview is on. It changes no data."""

import time
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ... import api
from ...core.scenario.streets import BODIES, cars_of
from ...core.scenario.vehicle_kinds import bounds_of, chassis_of
from ...worker.process import Understudy, runs_elsewhere
from .. import workflow
from ..plan.apply_edits import edited_recording, revision_of
from ..plan.shot import Shot
from ..session import staleness
from ..session.store import digest_of, store
from .job import is_calm
from .simulating import NotSimulatedError, with_recordings
from .timer import BackgroundWork, Switch

_TICK = 0.05  # seconds
_QUICK = 1.5  # seconds; a scene that takes longer to read is read again only on request


@dataclass(frozen=True, eq=False)
class DrawInfo:
    """Holds what is needed, besides a recording, to draw the preview."""

    frame_start: int
    sizes: np.ndarray  # (populations, 2) radius and height
    warnings: list[api.Notice]  # about how the scene was read
    boxes: list[tuple[np.ndarray, np.ndarray]]  # the center and the half size of each vehicle
    shot: Shot  # for its edits


@dataclass
class Preview(BackgroundWork):
    """Holds the previewed simulation, and the worker that makes the next one.

    It holds no Blender data, so it outlives an undo.
    """

    scene_uid: int = 0
    shown: tuple[api.Recording, DrawInfo] | None = None  # until the next one is ready
    fingerprint: str = ""  # of the scene as it was last read
    problem: str = ""
    is_quick: bool = True
    is_requested: bool = True
    worker: Understudy | None = None
    _digest: str = ""  # of the scenario that is shown, or on its way
    _coming: DrawInfo | None = None
    _simulated: api.Recording | None = None  # what is shown, before the edits
    # While the worker simulates Own Goals: that scenario's digest, and the shot's recording.
    _rerouting: tuple[str, api.Recording] | None = None
    _reroutes: dict[str, api.Recording] = field(default_factory=dict)

    @property
    def is_running(self) -> bool:
        return self._coming is not None

    def is_stale(self, scene: Scene) -> bool:
        return self.fingerprint != staleness.settled_fingerprint(scene)

    def advance(self, scene: Any) -> None:
        """Start a new simulation if the scene has changed, or show one that has finished."""
        if scene.session_uid != self.scene_uid:
            self.scene_uid, self.shown, self.is_requested = scene.session_uid, None, True
            self._digest, self._coming = "", None
        try:
            if (self.is_requested or (self.is_quick and self.is_stale(scene))) and is_calm():
                self._start(scene)
            elif self.worker and self._coming and (recording := self.worker.poll()):
                if self._rerouting:
                    digest, whole = self._rerouting
                    self._reroutes[digest], recording = recording, whole
                self._show(recording, self._coming)
        except api.CrowdError as error:
            self.shown, self.problem, self._digest, self._coming = None, str(error), "", None

    def _show(self, recording: api.Recording, info: DrawInfo) -> None:
        """Apply the edits to a recording, and make it the one that is drawn.

        If an Own Goals edit has yet to be simulated, the worker gets that first.
        """
        try:
            revision = with_recordings(lambda: revision_of(info.shot, recording), self._reroutes)
        except NotSimulatedError as interruption:
            self._submit(interruption.scenario)
            self._coming, self._rerouting = info, (digest_of(interruption.scenario), recording)
            return
        edited, self._rerouting, self._reroutes = edited_recording(recording, revision), None, {}
        self.shown, self._simulated, self._coming = (edited, info), recording, None
        store.latest = {self._digest: recording}

    def _start(self, scene: Scene) -> None:
        """Read the scene, and start simulating it unless only looks or edits have changed."""
        started, is_first = time.monotonic(), not self.fingerprint
        staleness.forget()
        self.fingerprint = staleness.settled_fingerprint(scene)
        self.problem, self.is_requested = "", False
        try:
            shot = workflow.prepare_preview(scene)
        finally:  # the first reading also studies the characters
            self.is_quick = is_first or time.monotonic() - started < _QUICK
        scenario, is_plain = shot.scenario, runs_elsewhere(shot.scenario)
        sizes = np.array([(each.radius, each.headroom) for each in scenario.populations])
        boxes = [bounds_of(chassis_of(each)) for each in scenario.vehicles]
        cars = cars_of(scenario.lanes, scenario.seed, scenario.pre_roll + scenario.duration)
        halves = (np.array(BODIES[car.body].size) / 2 for car in cars)
        boxes += [(half * (0, 0, 1), half) for half in halves]
        info = DrawInfo(shot.frame_start, sizes, shot.warnings, boxes, shot)
        digest = digest_of(scenario)
        is_same, self._digest = is_plain and digest == self._digest, digest
        if is_same and self._coming and self._rerouting:
            self._show(self._rerouting[1], info)
        elif is_same and self.shown and self._simulated and not self._coming:
            # Only looks or edits differ.
            self._show(self._simulated, info)
        elif not is_plain:  # the window waits for this too
            started = time.monotonic()
            try:
                self._show(api.simulate(scenario), info)
            finally:
                self.is_quick &= time.monotonic() - started < _QUICK
        else:
            self._coming = info
            if not is_same or self.worker is None or self.worker.has_ended:
                self._submit(scenario)

    def _submit(self, scenario: api.Scenario) -> None:
        """Give the worker a scenario in place of its current one, or start one with it."""
        self._rerouting = None
        if self.worker is None or self.worker.has_ended:
            self.stop_worker()
            self.worker = Understudy(scenario, bpy.app.python_args)
        else:
            self.worker.submit(scenario)


def _displayed_state(current: Preview) -> tuple[Any, ...]:
    """Return the values whose change calls for a redraw."""
    worker = current.worker if current.is_running else None
    return id(current.shown), current.problem, worker and round(worker.fraction, 1)


switch = Switch(
    Preview, lambda current: current.advance(bpy.context.scene), _displayed_state, _TICK
)
