"""Our whole step against RVO2's avoidance alone, on the same crowd at the same tick."""

import time
from collections.abc import Callable

import numpy as np
import pyrvo

from crowd_addon import api
from crowd_addon.core import simulation
from crowd_addon.core.build import Built, build, check
from crowd_addon.core.data.model import TICK
from crowd_addon.core.maths.parallel import thread_limit

from .sets import rectangle

DENSITY = 0.5  # people a square metre
WARM_UP, TICKS, ROUNDS = 48, 24, 5  # whole seconds, so that every staggered job is counted
RVO_NEIGHBORS, RVO_HORIZON = 10, 3.0  # the count is that of RVO2's own examples


def counterflow(agents: int, duration: float = 20.0) -> api.Scenario:
    """Two populations, mixed over one square, who cross it in opposite directions."""
    side, margin = float(np.sqrt(agents / DENSITY)), 40.0
    return api.Scenario(
        duration=duration,
        ground=[rectangle(-margin, 0, side + margin, side)],
        populations=[
            api.Population(
                count=agents // 2,
                area=rectangle(0, 0, side, side),
                goals=[api.Goal(area=rectangle(x, 0, x + 1, side), then="leave")],
            )
            for x in (side + margin - 1, -margin)
        ],
    )


def _ours(built: Built) -> Callable[[], None]:
    simulation.decide(built.model, built.state)
    return lambda: simulation.step(built.model, built.state)


def _rvo(built: Built) -> Callable[[], None]:
    agents, state = built.model.agents, built.state
    sight, radius = float(agents.sight.max()), float(agents.radius.max())
    simulator = pyrvo.RVOSimulator(
        TICK, sight, RVO_NEIGHBORS, RVO_HORIZON, RVO_HORIZON, radius, 2.2
    )
    for place, wanted in zip(
        state.movement.position.tolist(), state.command.wanted.tolist(), strict=True
    ):
        simulator.set_agent_pref_velocity(simulator.add_agent(place[:2]), wanted)
    return simulator.do_step


def _seconds_per_tick(step: Callable[[], None], ticks: int) -> float:
    start = time.perf_counter()
    for _ in range(ticks):
        step()
    return (time.perf_counter() - start) / ticks


def measure(agents: int) -> dict[str, float]:
    """Median seconds a tick. They take turns, so that a busy machine slows them alike."""
    one, two = (build(check(counterflow(agents)), threads, lambda part: None) for threads in (1, 2))
    with thread_limit(2):
        steps = {"one thread": _ours(one), "rvo2": _rvo(one), "two threads": _ours(two)}
        for step in steps.values():
            _seconds_per_tick(step, WARM_UP)
        rounds = [
            [_seconds_per_tick(step, TICKS) for step in steps.values()] for _ in range(ROUNDS)
        ]
    return dict(zip(steps, np.median(rounds, axis=0).tolist(), strict=True))
