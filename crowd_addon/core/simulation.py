"""Runs a shot: one loop, in which controllers move bodies and agents perceive and decide.

Start reading here.
"""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from numbers import Integral
from typing import NamedTuple

from . import perception
from .build import Built, build, check
from .build.memory_budget import check_room
from .controllers.audiences.controller import Seats
from .controllers.audiences.cues import with_cues
from .controllers.audiences.seated import seat_everyone
from .controllers.clips import Clips
from .controllers.combat.controller import Battle
from .controllers.conveyors import Conveyors, Lifts
from .controllers.escapes import Escapes
from .controllers.flocks.controller import Flocks
from .controllers.frozen.controller import FrozenReplay
from .controllers.frozen.measured import with_measured
from .controllers.frozen.stand_ins import with_frozen, with_stand_ins
from .controllers.motion_planning.controller import MotionPlanning
from .controllers.ragdolls.controller import Ragdolls
from .controllers.ragdolls.inattention import Inattention
from .controllers.riders.controller import Riders
from .controllers.steering import Steering
from .controllers.streets.crossings import Crossings
from .controllers.streets.traffic import Traffic
from .controllers.vehicles.controller import Vehicles
from .decision import mind, motivation
from .errors import CrowdError
from .maths.parallel import thread_count, thread_limit
from .motion import animation
from .recorder import Recorder
from .recording.excerpts import spliced
from .recording.recording import Recording
from .runtime.controller import Controller
from .runtime.model import Model
from .runtime.state import State, advance_clock
from .scenario.kinds import Kind, kind_of
from .scenario.numbering import has_rows, numbered, with_only
from .scenario.population import Population
from .scenario.scenario import Scenario
from .system.garbage_collector import collector_paused
from .warm_up import Progress, compile_once

COLLECT_EVERY = 1000  # ticks
PREPARING = 0.15  # the part of the progress bar that the set takes
PLANNING = 0.6  # and that motion planning takes


class Simulation(NamedTuple):
    """Holds a shot that is ready for its first tick."""

    built: Built
    controllers: list[Controller]  # in the order in which they move
    progress: Progress  # for the work that is left


def step(model: Model, state: State, controllers: Sequence[Controller] = (Steering(),)) -> None:
    """Advance by one tick. It ends with the decisions, so a recorded agent faces its way."""
    advance_clock(model, state)
    for controller in controllers:
        controller.move(model, state)
    animation.advance(model, state)
    decide(model, state, controllers)


def decide(model: Model, state: State, controllers: Sequence[Controller] = (Steering(),)) -> None:
    """Let agents perceive, pick their intentions, and choose how to move."""
    perception.sense(model, state)
    for controller in controllers:
        controller.filter_percepts(model, state)
    motivation.choose(model, state)
    mind.think(model, state)
    for controller in controllers:
        controller.decide(model, state)


def run(scenario: Scenario, threads: int | None, progress: Progress) -> Recording:
    """Simulate a whole shot, and return its recording."""
    check_threads(threads)
    scenario = check(scenario)
    check_room(scenario)
    scenario = with_measured(scenario)
    whole = with_stand_ins(scenario)

    def is_still(each: Population) -> bool:
        return kind_of(each) is Kind.AUDIENCE and not has_rows(each, whole)

    parts = []
    if whole.vehicles or whole.lanes or not all(map(is_still, whole.populations)):
        parts.append(_record(_prepare(whole, threads, progress), whole))
    if any(map(is_still, whole.populations)):
        parts.append(numbered(seat_everyone(with_only(whole, is_still)), whole))
    recording = with_frozen(with_cues(reduce(spliced, parts), whole), scenario)
    return replace(recording, first_frame=scenario.first_frame)


def prepare(
    scenario: Scenario, threads: int | None, progress: Progress, trees: int | None = None
) -> Simulation:
    """Check, compile and build a shot, for a caller who watches its ticks.

    With `trees`, so many motion planners of each population keep their search trees.
    """
    check_threads(threads)
    scenario = with_stand_ins(with_measured(check(scenario)))
    if not any(has_rows(each, scenario) for each in scenario.populations):
        raise CrowdError("Only walkers can be inspected, and this shot has none. Add some")
    return _prepare(scenario, threads, progress, trees)


def ticks_of(simulation: Simulation) -> Iterator[None]:
    """Run the loop, yielding at the start and after each tick."""
    built, controllers, progress = simulation
    model, state = built.model, built.state
    # The collector's own timing would walk through every mind, again and again, and find nothing.
    with thread_limit(state.threads), collector_paused():
        decide(model, state, controllers)
        yield
        while state.tick < model.ticks:
            step(model, state, controllers)
            yield
            if state.tick % COLLECT_EVERY == 0:
                gc.collect(0)
            progress("Simulating", 1 - (1 - PREPARING) * (1 - state.tick / model.ticks))


def _record(simulation: Simulation, scenario: Scenario) -> Recording:
    """Run a prepared simulation to its end, and return its recording."""
    recorder = Recorder(simulation.built)
    for _ in ticks_of(simulation):
        recorder.sample()
    recording = numbered(recorder.finish(), scenario)
    for controller in simulation.controllers:
        recording = controller.recorded(recording)
    return recording


def _prepare(
    scenario: Scenario, threads: int | None, progress: Progress, trees: int | None = None
) -> Simulation:
    """Compile the kernels that a checked scenario needs, then build its simulation."""

    def run_sample(sample: Scenario) -> None:
        _record(_assemble(sample, None, lambda stage, part: None, None), sample)

    return _assemble(scenario, threads, compile_once(scenario, run_sample, progress), trees)


def _assemble(
    scenario: Scenario, threads: int | None, progress: Progress, trees: int | None
) -> Simulation:
    """Build the model, and the controllers that the shot needs."""
    progress("Preparing the set", 0.0)
    built = build(
        scenario,
        thread_count(threads),
        lambda part: progress("Preparing the set", part * PREPARING),
    )
    populations = built.scenario.populations
    kinds, falls = set(map(kind_of, populations)), any(each.ragdoll for each in populations)
    is_ridden = any(each.mount for people in populations for each in people.characters)
    riders = Riders(built, scenario) if is_ridden else None  # it sets the sizes that others read
    # Each takes the roots that are still free, so the frozen come first.
    frozen = FrozenReplay(built, scenario.frozen) if scenario.frozen and populations else None
    seats = Seats(built) if Kind.AUDIENCE in kinds else None
    clips = Clips(built, scenario.frozen, riders) if built.pool or frozen else None
    planning, rest = None, 1.0
    if Kind.PLANNER in kinds:
        rest = 1 - PLANNING / (1 - PREPARING)
        planning = MotionPlanning(
            built,
            frozen.paths if frozen else None,
            trees,
            len(scenario.movers),
            lambda part: progress("Planning", PREPARING + part * PLANNING),
        )
    crossings = Crossings(built, len(scenario.movers))
    ragdolls = Ragdolls(built, seats, clips, riders) if falls else None
    controllers = [
        Traffic(built, crossings) if scenario.lanes else None,  # first, as all others avoid them
        Vehicles(built, crossings) if scenario.vehicles else None,
        Inattention(built) if falls else None,
        frozen,
        planning,
        seats,
        clips,
        Conveyors(built) if scenario.conveyors else None,
        Battle(built, ragdolls, riders) if any(each.combat for each in populations) else None,
        # It gives way to where those above have moved to.
        Steering(crossings if scenario.crossings else None),
        riders,  # it limits the turns that steering has made
        Lifts(built) if any(each.kind == "lift" for each in scenario.objects) else None,
        Escapes(built) if populations and (scenario.movers or scenario.vehicles) else None,
        ragdolls,  # they take over from any of those
        Flocks(built, scenario) if any(each.flock for each in scenario.populations) else None,
    ]
    return Simulation(
        built,
        [each for each in controllers if each],
        lambda stage, part: progress(stage, 1 - (1 - part) * rest),
    )


def check_threads(threads: int | None) -> None:
    """Refuse a number of threads that is neither None nor a positive integer."""
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise CrowdError(f"Cannot run on {threads} threads. Use 1 or more")
