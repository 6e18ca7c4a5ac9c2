"""Does the worker's task: reads a scenario, runs it, and writes the result."""

import ctypes
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..core.errors import CrowdError
from ..core.scenario.behaviors import Agent, Steps, Task, register_behavior
from ..core.system.dependencies import import_mujoco, load_numba
from . import transfer
from .link import Link
from .runs import Progress, Run, has_physics, run_here

LOADING = "Loading the physics engine"
ALL_CORES = "all cores"
# Sets of warm-ups, by the names under which the cache notes that they have run.
ALL_WARM_UPS, BAKE_WARM_UPS = "everything", "bakes"
_BELOW_NORMAL = 0x4000  # a priority class of Windows
_LISTEN = 0.01  # seconds between two looks for a new request


class _SupersededError(Exception):
    """Stops a simulation because a newer scenario has been submitted."""

    pass


def run(folder: Path, task: str, lines: Iterator[bytes]) -> None:
    """Do the worker's task: one run, serving a waiting parent, standing by, or compiling.

    `lines` are what the parent writes.
    """
    if task == "serve":
        _serve(folder, lines)
        return
    with (folder / "messages.jsonl").open("a") as messages:
        if task == "stand by":
            _stand_by(folder, messages)
        elif task == "compile":
            _compile(Request(folder, 0, messages))
        else:
            _do(Request(folder, 0, messages), task)


class Request:
    """Reports one scenario's progress to the parent, and notices when a newer one is ready."""

    def __init__(self, folder: Path, number: int, messages: IO[str]) -> None:
        self.folder, self.number, self._messages = folder, number, messages

    def send(self, **message: str | float) -> None:
        print(json.dumps({"request": self.number, **message}), file=self._messages, flush=True)

    def progress(self, stage: str, fraction: float) -> None:
        # Compiling is never given up, or edits could keep it from ever ending.
        if stage == "Simulating" and self.is_superseded():
            raise _SupersededError
        self.send(stage=stage, fraction=float(fraction))

    def is_superseded(self) -> bool:
        return (self.folder / f"ready-{self.number + 1}").exists()


def _do(request: Request, kind: str, threads: int | None = None) -> None:
    """Run a request and save its result, or send its error to the parent."""
    try:
        _run_and_save(request.folder, request.number, kind, threads, request.progress)
    except CrowdError as error:
        request.send(error=str(error))


def _run_and_save(
    folder: Path, number: int, kind: str, threads: int | None, progress: Progress
) -> None:
    scenario = transfer.load(folder / f"scenario-{number}")
    run = Run(kind, scenario, threads, transfer.load(folder / "detail"))
    load_numba()
    if has_physics(scenario) and kind != "survey":
        progress(LOADING, 0.0)  # so that a crash here is put down to MuJoCo
        import_mujoco()
        progress("Starting", 0.0)
    if kind == "simulate":
        from ..core.build.memory_budget import check_room_to_save

        path = folder / f"recording-{number}.npz"
        check_room_to_save(scenario, path, "set TMPDIR to a larger disk")
        run_here(run, progress).save(path)
    else:
        transfer.save(run_here(run, progress), folder / "result")


def _compile(request: Request) -> None:
    """Compile for the warm-ups that a `Compiler` names."""
    warm_ups = transfer.load(request.folder / "detail")
    if warm_ups == ALL_WARM_UPS:
        _lower_priority()
    load_numba()
    from . import compiling

    if warm_ups == ALL_WARM_UPS:
        compiling.compile_everything(None, request.progress)
    elif warm_ups == BAKE_WARM_UPS:
        compiling.compile_for_bake(None, request.progress)
    else:
        compiling.help_compile(warm_ups)


def _lower_priority() -> None:
    """Let the user's own work go before this process, and before those that it starts."""
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL)
    else:
        os.nice(5)


def _serve(folder: Path, lines: Iterator[bytes]) -> None:
    """Do one run for a parent that waits, and that runs the custom behaviors."""
    link = Link(lines, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # whatever is printed goes to the log
    kind, threads, behaviors = link.receive()
    for name, behavior in behaviors.items():
        register_behavior(name, _as_generator_function(behavior))
    message: dict[str, Any] = {"done": True}

    def progress(stage: str, fraction: float) -> None:
        link.send({"stage": stage, "fraction": fraction})

    try:
        _run_and_save(folder, 0, kind, threads, progress)
    except CrowdError as error:
        message = {"error": str(error)}
    gc.collect()  # closes the behaviors that still run, while their agents can answer
    link.send(message)


def _as_generator_function(remote: Callable[..., Steps]) -> Callable[..., Steps]:
    def behavior(agent: Agent, task: Task) -> Steps:
        return (yield from remote(agent, task))

    return behavior


def _load_simulator(request: Request) -> None:
    """Load the kernels of walking from the disk, until a scenario comes."""
    with suppress(CrowdError):  # the scenario's run reports it
        load_numba()
        from .compiling import loading_kernels

        for _ in loading_kernels():
            if request.is_superseded():
                return


def _stand_by(folder: Path, messages: IO[str]) -> None:
    """Simulate the newest scenario, over and over: starting up takes longer than a small shot."""
    request = Request(folder, 0, messages)
    is_preview = transfer.load(folder / "detail") != ALL_CORES
    threads = max((os.cpu_count() or 1) - 1, 1) if is_preview else None  # the viewport is playing
    if not is_preview:  # it starts before there is a scenario
        _load_simulator(request)
    while True:
        with suppress(_SupersededError):
            if not request.is_superseded() and (is_preview or request.number):
                _do(request, "simulate", threads)
        while not request.is_superseded():
            time.sleep(_LISTEN)
        for stale in folder.glob(f"*-{request.number}.*"):
            with suppress(OSError):
                stale.unlink()
        request.number += 1
