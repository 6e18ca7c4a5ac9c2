"""Runs a scenario for a caller who waits: in this process, or with physics in the worker."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any

from ..core.errors import CrowdError
from ..core.recording.recording import Recording
from ..core.scenario.behaviors import BUILT_IN, behavior_named, behavior_names
from ..core.scenario.scenario import Scenario
from ..core.system.dependencies import load_numba
from . import transfer
from .link import ClosedError, Link
from .process import Process
from .runs import Progress, Run, has_physics, run_here

Source = Callable[[Scenario], Recording | None]

_source: ContextVar[Source] = ContextVar("source", default=lambda scenario: None)


@contextmanager
def simulations_by(source: Source) -> Iterator[None]:
    """Ask `source` for each recording in a block, and simulate only if it returns None.

    A window uses this to keep the simulations inside a call from blocking it.
    """
    token = _source.set(source)
    try:
        yield
    finally:
        _source.reset(token)


def run_and_wait(run: Run, progress: Progress) -> Any:
    """Do a run here, or in the worker if MuJoCo needs that, and return its result."""
    if run.kind == "simulate" and (recording := _source.get()(run.scenario)) is not None:
        return recording
    if may_load_mujoco() or not has_physics(run.scenario):
        return run_here(run, progress)
    load_numba()
    from ..core.build import check

    check(run.scenario)  # bad input may hold values that cannot be sent
    bpy: Any = sys.modules.get("bpy")
    with closing(_Server(run.scenario, bpy.app.python_args if bpy else (), run.detail)) as server:
        return server.result_of(run, progress)


def may_load_mujoco() -> bool:
    """Tell whether this process is safe from an old C++ runtime, and from others' MuJoCo."""
    return sys.platform != "win32" and "bpy" not in sys.modules


class _Server(Process):
    """Runs one scenario in the worker while this process waits and runs custom behaviors."""

    _task = "serve"
    _output = subprocess.PIPE

    def result_of(self, run: Run, progress: Progress) -> Any:
        """Serve the worker's calls and progress until its run ends, and return the result."""
        assert self._process.stdout is not None and self._process.stdin is not None
        link = Link(self._process.stdout, self._process.stdin)
        custom = {name: behavior_named(name) for name in behavior_names() if name not in BUILT_IN}
        try:
            link.send((run.kind, run.threads, custom))
            while "stage" in (message := link.receive()):
                self.stage = message["stage"]
                progress(self.stage, message["fraction"])
        except ClosedError:
            raise self._failure(self._process.wait()) from None
        finally:
            link.close()
        if "error" in message:
            raise CrowdError(message["error"])
        if run.kind == "simulate":
            return Recording.load(self._folder / "recording-0.npz")
        return transfer.load(self._folder / "result")
