"""Runs a job's simulations in a worker, which stays for a while, as it takes seconds to start."""

from collections.abc import Callable
from typing import TypeVar

import bpy

from ... import api
from ...worker.blocking import simulations_by
from ...worker.process import Understudy, runs_elsewhere
from ...worker.task import ALL_CORES
from ..session.store import digest_of, store
from ..workflow import MOST_STORED, SIMULATION_SHARE
from .job import Steps, Waiting, until_writable

Result = TypeVar("Result")

_IDLE_TIME = 600.0  # seconds after which an unused worker ends

_idle: list[Understudy] = []  # one at the most


class NotSimulatedError(Exception):
    """Interrupts a call that needs the recording of a scenario, so that a worker can make it."""

    def __init__(self, scenario: api.Scenario) -> None:
        self.scenario = scenario


def with_recordings(call: Callable[[], Result], recordings: dict[str, api.Recording]) -> Result:
    """Make a call whose simulations are answered from recordings, by their scenarios' digests.

    It raises NotSimulatedError for any other scenario that a worker could run.
    """

    def recorded(scenario: api.Scenario) -> api.Recording | None:
        if not runs_elsewhere(scenario):
            return None
        if (recording := recordings.get(digest_of(scenario))) is None:
            raise NotSimulatedError(scenario)
        return recording

    reroutes = store.reroutes
    try:
        with simulations_by(recorded):
            return call()
    except NotSimulatedError:
        store.reroutes = reroutes | store.reroutes  # with those that the call has not come to
        raise


def simulated_for(call: Callable[[], Result]) -> Steps[Result]:
    """Make a call that may simulate, and wait for the worker each time that it does.

    The call starts over after each simulation, so it must change nothing before its last.
    """
    recordings: dict[str, api.Recording] = {}
    while True:
        try:
            return with_recordings(call, recordings)
        except NotSimulatedError as interruption:
            scenario = interruption.scenario
        recordings[digest_of(scenario)] = yield from simulated(scenario)
        yield from until_writable()


def simulated(scenario: api.Scenario) -> Steps[api.Recording]:
    """Simulate a scenario in the worker, or here if it has a custom behavior."""
    if not runs_elsewhere(scenario):
        yield Waiting("Simulating custom behaviors, while the window waits", 0.0)
        return api.simulate(scenario)
    start_worker()
    worker = _idle.pop()
    try:
        worker.submit(scenario)
        yield Waiting(worker.stage, 0.0)
        while (recording := worker.poll()) is None:
            yield Waiting(worker.stage, worker.fraction * SIMULATION_SHARE)
    except BaseException:  # closing the generator is one too
        worker.close()
        raise
    if recording.active.size > MOST_STORED:
        worker.close()  # the bake needs its memory
    else:
        _keep(worker)
    return recording


def start_worker() -> None:
    """Have a worker load the simulator, unless one is waiting already."""
    if not _idle or _idle[0].has_ended:
        _keep(Understudy(None, bpy.app.python_args, ALL_CORES))


def stop_worker() -> None:
    """End the worker that waits for a scenario, if there is one."""
    if bpy.app.timers.is_registered(_end_idle):
        bpy.app.timers.unregister(_end_idle)
    _end_idle()


def _keep(worker: Understudy) -> None:
    stop_worker()
    _idle.append(worker)
    bpy.app.timers.register(_end_idle, first_interval=_IDLE_TIME, persistent=True)


def _end_idle() -> None:
    while _idle:
        _idle.pop().close()
