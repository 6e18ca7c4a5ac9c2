"""The simulation. Start reading here."""

from collections.abc import Callable
from numbers import Integral

from . import perception
from .build import build
from .data.errors import CrowdError
from .data.model import Model
from .data.recording import Recording
from .data.scenario import Scenario
from .data.state import State, advance_clock
from .decision import behavior, motivation
from .maths.kernel import on_compile
from .maths.parallel import thread_count, thread_limit
from .motion import animation, body
from .recorder import Recorder

PREPARING = 0.15  # the part of the progress bar that the set takes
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


def run(
    scenario: Scenario, threads: int | None, progress: Callable[[str, float], None]
) -> Recording:
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise CrowdError(f"Cannot run on {threads} threads. Use 1 or more")
    threads = thread_count(threads)
    done = 0.0

    def tell(stage: str, fraction: float) -> None:
        nonlocal done
        done = fraction
        progress(stage, fraction)

    tell("Preparing the set", 0.0)
    with on_compile(lambda: progress(COMPILING, done)):
        built = build(scenario, threads, lambda part: tell("Preparing the set", part * PREPARING))
        model, state, recorder = built.model, built.state, Recorder(built)
        with thread_limit(threads):
            decide(model, state)
            recorder.sample()
            while state.tick < model.ticks:
                step(model, state)
                recorder.sample()
                tell("Simulating", PREPARING + (1 - PREPARING) * state.tick / model.ticks)
    return recorder.finish()
