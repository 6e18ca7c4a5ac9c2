"""The simulation. Start reading here."""

import sys
from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from pathlib import Path

import numpy as np

from . import perception
from .build import build, check
from .data.errors import CrowdError
from .data.model import Model
from .data.recording import Recording
from .data.scenario import Scenario
from .data.state import State, advance_clock
from .decision import behavior, motivation
from .maths.kernel import on_compile
from .maths.kernel_cache import cache_folder
from .maths.parallel import thread_count, thread_limit
from .motion import animation, body
from .pose.ground import MeshGround
from .recorder import Recorder
from .rehearsal import rehearsal

Progress = Callable[[str, float], None]

PREPARING = 0.15  # the part of the progress bar that the set takes
COMPILING_SHARE = 0.85
COMPILING = "Compiling the simulator: once only, under a minute"


def decide(model: Model, state: State) -> None:
    perception.sense(model, state)
    motivation.choose(model, state)
    behavior.act(model, state)
    body.steer(model, state)


def step(model: Model, state: State) -> None:
    """One tick. It ends with the decisions, so that a recorded agent already faces its way."""
    advance_clock(model, state)
    body.move(model, state)
    animation.advance(model, state)
    decide(model, state)


def run(scenario: Scenario, threads: int | None, progress: Progress) -> Recording:
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise CrowdError(f"Cannot run on {threads} threads. Use 1 or more")
    check(scenario)
    return _run(scenario, thread_count(threads), compile_once(progress))


def compile_once(progress: Progress) -> Progress:
    """Compile whatever is not cached. Returns `progress` for the work that is left."""
    done = cache_folder(__name__, Path(__file__)) / f"compiled-{sys.implementation.cache_tag}"
    if done.exists():
        return progress
    with on_compile(lambda part: progress(COMPILING, part * COMPILING_SHARE)):
        _run(rehearsal(), thread_count(None), lambda stage, part: None)
        MeshGround(rehearsal().ground)(np.zeros((1, 3)), np.ones(1))
    with suppress(OSError):
        done.parent.mkdir(parents=True, exist_ok=True)
        done.touch()
    return lambda stage, part: progress(stage, 1 - (1 - part) * (1 - COMPILING_SHARE))


def _run(scenario: Scenario, threads: int, progress: Progress) -> Recording:
    progress("Preparing the set", 0.0)
    built = build(scenario, threads, lambda part: progress("Preparing the set", part * PREPARING))
    model, state, recorder = built.model, built.state, Recorder(built)
    with thread_limit(threads):
        decide(model, state)
        recorder.sample()
        while state.tick < model.ticks:
            step(model, state)
            recorder.sample()
            progress("Simulating", 1 - (1 - PREPARING) * (1 - state.tick / model.ticks))
    return recorder.finish()
