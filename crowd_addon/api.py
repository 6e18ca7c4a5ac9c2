"""The public Python interface. It needs no Blender, and loads numba only when it simulates."""

from collections.abc import Callable, Sequence

from .core.data.acts import Act
from .core.data.audience import AudienceCue
from .core.data.behaviors import Agent, Task, register_behavior
from .core.data.errors import CrowdError
from .core.data.exact_scenario import write_scenario
from .core.data.excerpts import excerpt
from .core.data.frozen import Frozen
from .core.data.maneuvers import Maneuver, human_maneuvers
from .core.data.physics import Chassis, Controls, Physics, Ride, Vehicle, Wheel
from .core.data.placement import Clumps, Lineup, Seats, Section
from .core.data.planning import Move, Plan, Planning, default_moves
from .core.data.ragdolls import Fall, Physique, Ragdoll
from .core.data.recording import Recording
from .core.data.report import Event, Notice, Report
from .core.data.routing import Routing
from .core.data.scenario import (
    Character,
    Emitter,
    Flock,
    Food,
    Force,
    Formation,
    Goal,
    Keys,
    Mesh,
    Mind,
    Mover,
    Population,
    Rule,
    Scenario,
    SmartObject,
    Track,
    Volume,
)
from .core.data.scenario_file import read_scenario
from .core.data.survey import Survey
from .core.data.trace import Moment, Trace
from .core.data.trajectories import Trajectories
from .core.data.trajectory_file import read_trajectories
from .core.minimizing import minimize
from .core.optimize import Minimum
from .export.recordings import export_recording

__all__ = [
    "Act",
    "Agent",
    "AudienceCue",
    "Character",
    "Chassis",
    "Clumps",
    "Controls",
    "CrowdError",
    "Emitter",
    "Event",
    "Fall",
    "Flock",
    "Food",
    "Force",
    "Formation",
    "Frozen",
    "Goal",
    "Keys",
    "Lineup",
    "Maneuver",
    "Mesh",
    "Mind",
    "Minimum",
    "Moment",
    "Move",
    "Mover",
    "Notice",
    "Physics",
    "Physique",
    "Plan",
    "Planning",
    "Population",
    "Ragdoll",
    "Recording",
    "Report",
    "Ride",
    "Routing",
    "Rule",
    "Scenario",
    "Seats",
    "Section",
    "SmartObject",
    "Survey",
    "Task",
    "Trace",
    "Track",
    "Trajectories",
    "Vehicle",
    "Volume",
    "Wheel",
    "default_moves",
    "excerpt",
    "export_recording",
    "human_maneuvers",
    "inspect",
    "minimize",
    "plan",
    "read_scenario",
    "read_trajectories",
    "register_behavior",
    "simulate",
    "survey",
    "write_scenario",
]


def simulate(
    scenario: Scenario,
    *,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> Recording:
    """Run a scenario, on all cores unless `threads` says otherwise.

    `progress` is told what is being done and how far the whole run has come, from 0 to 1. It is
    called from the caller's thread, and may raise to cancel. Bad input raises `CrowdError`.
    """
    from .core.simulation import run

    return run(scenario, threads, progress or (lambda stage, fraction: None))


def survey(
    scenario: Scenario,
    *,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> list[Survey]:
    """Where each population can walk and which routes it would take, without simulating."""
    from .core.survey import TREES, survey_of

    plans = plan(scenario, trees=TREES, threads=threads, progress=progress)
    return survey_of(scenario, plans, threads, progress or (lambda stage, fraction: None))


def plan(
    scenario: Scenario,
    *,
    trees: int = 3,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> list[Plan]:
    """The plans that `simulate` would play. The first `trees` of each population keep theirs."""
    from .core.inspection import plans_of

    return plans_of(scenario, trees, threads, progress or (lambda stage, fraction: None))


def inspect(
    scenario: Scenario,
    agent_ids: Sequence[int],
    *,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> list[Trace]:
    """Run a scenario as `simulate` does, and tell what these agents saw, wanted and planned."""
    from .core.inspection import traces_of

    return traces_of(scenario, agent_ids, threads, progress or (lambda stage, fraction: None))
