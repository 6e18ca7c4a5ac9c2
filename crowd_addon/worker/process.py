"""Starts and polls the worker from the parent, through files, which never block a window."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.errors import CrowdError
from ..core.recording.recording import Recording
from ..core.recording.survey import Survey
from ..core.recording.trace import Trace
from ..core.scenario.behaviors import BUILT_IN
from ..core.scenario.scenario import Scenario
from ..core.system.dependencies import RUNTIME_CURE
from . import transfer
from .task import LOADING


def runs_elsewhere(scenario: Scenario) -> bool:
    """Tell whether a scenario can run in the background: it has no custom behavior.

    That is a function which only the process that registered it has.
    """
    rules = [rule for population in scenario.populations for rule in population.rules]
    return all(rule.then != "behavior" or rule.behavior in BUILT_IN for rule in rules)


class Process:
    """Runs one task in a worker process.

    Call `poll` until it gives the result, and always `close`.
    """

    _task: str
    _output: int | None = None  # where its standard output goes, if not to the log
    _module = "worker.task"  # whose `run` does the task
    _work = "simulation"  # for messages

    def __init__(
        self, scenario: Scenario | None, python_options: Sequence[str] = (), detail: Any = None
    ) -> None:
        self.stage, self.fraction = "Starting", 0.0
        self._read = self._request = 0
        try:
            self._folder = Path(tempfile.mkdtemp(prefix="crowd-"))
        except OSError as error:
            raise self._no_start(error) from error
        try:
            transfer.save(scenario, self._folder / "scenario-0")
            transfer.save(detail, self._folder / "detail")
            self._process = self._start(python_options)
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise self._no_start(error) from error

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def _no_start(self, error: OSError) -> CrowdError:
        """Return the error for a worker that could not be started."""
        return CrowdError(
            f"Could not start the {self._work}: {error}. Check that the temporary folder has room"
        )

    def _has_finished(self) -> bool:
        """Read the worker's progress, and tell whether it has ended. Raise if it failed."""
        code = self._process.poll()  # first, so that no last message is missed
        self._read_messages()
        if code is None:
            return False
        if code != 0:
            raise self._failure(code)
        return True

    def _failure(self, code: int) -> CrowdError:
        """Return the error for a worker that crashed, with a cure picked from its log."""
        log = (self._folder / "log.txt").read_text(errors="replace").strip()
        print(log, file=sys.stderr)
        reason = log.splitlines()[-1] if log else f"exit code {code}"
        if "MemoryError" in reason or code == -getattr(signal, "SIGKILL", 0):
            cure = "If memory ran out, use fewer agents or frames"
        elif self.stage == LOADING:
            reinstall = "Remove any other extension that brings MuJoCo, and install this one again"
            cure = RUNTIME_CURE if sys.platform == "win32" else reinstall
            return CrowdError(f"MuJoCo crashed as it loaded ({reason}). {cure}")
        else:
            cure = "Try again, and report it if it happens twice: the system console has details"
        return CrowdError(f"The {self._work} stopped unexpectedly ({reason}). {cure}")

    def close(self) -> None:
        """End the worker, and delete its temporary folder."""
        self._process.kill()
        self._process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self, python_options: Sequence[str]) -> subprocess.Popen[bytes]:
        """Write the job's description, and launch the worker process."""
        # The same package name as here, because the cache of compiled code is keyed by it.
        package = __name__.removesuffix(".worker.process")
        path = [str(entry) for entry in sys.path]
        job = {"package": package, "module": self._module, "task": self._task, "path": path}
        (self._folder / "job.json").write_text(json.dumps(job))
        (self._folder / "messages.jsonl").touch()
        with (self._folder / "log.txt").open("wb") as log:
            return subprocess.Popen(
                [
                    *self._command(Path(__file__).with_name("launch.py"), python_options),
                    self._folder,
                ],
                env=os.environ | self._environment(),
                stdin=subprocess.PIPE,  # it closes when this process ends
                stdout=self._output or log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def _command(self, launcher: Path, python_options: Sequence[str]) -> list[str | Path]:
        """Return the command that runs the launcher, to which the folder is added."""
        return [sys.executable, *python_options, "-P", launcher]

    def _environment(self) -> dict[str, str]:
        """Return the environment variables in which the worker differs from this process."""
        return {}

    def _read_messages(self) -> None:
        """Update the stage and the fraction from the worker's new messages, or raise its error."""
        with (self._folder / "messages.jsonl").open("rb") as file:
            file.seek(self._read)
            *whole_lines, _unfinished = file.read().split(b"\n")
        for line in whole_lines:
            self._read += len(line) + 1
            message = json.loads(line)
            if message["request"] != self._request:
                continue
            if "error" in message:
                raise CrowdError(message["error"])
            self.stage, self.fraction = message["stage"], message["fraction"]


class Compiler(Process):
    """Compiles kernels into the cache, for `ALL_WARM_UPS` or for `BAKE_WARM_UPS`.

    Given a list of names, it only helps the process that compiles for those warm-ups.
    """

    _task = "compile"

    def __init__(self, warm_ups: str | list[str]) -> None:
        # Blender's Python ignores the environment, and so must the workers that it starts.
        super().__init__(None, ["-I"] if sys.flags.isolated else [], warm_ups)

    def poll(self) -> bool:
        """Tell whether it has finished."""
        return self._has_finished()


class Understudy(Process):
    """Keeps a worker running for further scenarios, each of which replaces the one before.

    It may start without one. It leaves a core to the viewport, unless `detail` is `ALL_CORES`.
    """

    _task = "stand by"

    def submit(self, scenario: Scenario) -> None:
        """Give the worker a new scenario in place of its current one."""
        try:
            transfer.save(scenario, self._folder / f"scenario-{self._request + 1}")
            (self._folder / f"ready-{self._request + 1}").touch()
        except OSError as error:
            raise self._no_start(error) from error
        self._request, self.stage, self.fraction = self._request + 1, "Starting", 0.0

    def poll(self) -> Recording | None:
        """Return the recording of the latest scenario, or None until it is ready."""
        self._has_finished()
        path = self._folder / f"recording-{self._request}.npz"
        return Recording.load(path) if path.exists() else None


class Surveyor(Process):
    """Surveys a scenario's walkable area and routes in a worker process."""

    _task = "survey"

    def poll(self) -> list[Survey] | None:
        """Return the surveys, or None while the worker still runs."""
        return transfer.load(self._folder / "result") if self._has_finished() else None


class Tracer(Process):
    """Traces some agents' minds in a worker process."""

    _task = "inspect"

    def poll(self) -> list[Trace] | None:
        """Return the traces, or None while the worker still runs."""
        return transfer.load(self._folder / "result") if self._has_finished() else None
