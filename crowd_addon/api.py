"""Provides the public Python interface. It needs no Blender, and loads numba only when it
simulates.
"""

from collections.abc import Callable, Sequence
from typing import Any

from .core.errors import CrowdError
from .core.optimize import Minimum
from .core.optimize.minimize import minimize
from .core.recording.acts import Act
from .core.recording.excerpts import excerpt
from .core.recording.falls import Fall
from .core.recording.plans import Plan
from .core.recording.recording import Recording
from .core.recording.report import Event, Notice, Report
from .core.recording.rides import Ride
from .core.recording.survey import Survey
from .core.recording.throws import Throw
from .core.recording.trace import Moment, Trace
from .core.scenario.audience import AudienceCue
from .core.scenario.behaviors import Agent, Percept, Task, register_behavior
from .core.scenario.combat import Combat, FightClip, FightStyle
from .core.scenario.conveyors import Conveyor
from .core.scenario.doors import Door
from .core.scenario.flocks import Flock, Food
from .core.scenario.frozen import Frozen
from .core.scenario.geometry import Mesh, Track, Volume
from .core.scenario.goals import Goal
from .core.scenario.maneuvers import Maneuver, human_maneuvers
from .core.scenario.minds import AgentState, ClipChoice, Mind, Rule
from .core.scenario.motion_planning import Move, Planning, default_moves
from .core.scenario.mounts import Mount
from .core.scenario.physics import Chassis, Controls, Physics, Vehicle, Wheel
from .core.scenario.placement import Clumps, Emitter, Formation, Lineup, Seats, Section
from .core.scenario.population import Character, Keys, Population
from .core.scenario.ragdolls import Physique, Ragdoll
from .core.scenario.root_motion import RootMotion
from .core.scenario.routing import Routing
from .core.scenario.scenario import Scenario
from .core.scenario.scenery import Force, Mover, SmartObject
from .core.scenario.streets import Crossing, TrafficLane
from .core.scenario.trajectories import Trajectories
from .core.scenario_files.exact_form import write_scenario
from .core.scenario_files.reader import read_scenario
from .core.scenario_files.trajectory_file import read_trajectories
from .export.recordings import export_recording

__all__ = [
    "Act",
    "Agent",
    "AgentState",
    "AudienceCue",
    "Character",
    "Chassis",
    "ClipChoice",
    "Clumps",
    "Combat",
    "Controls",
    "Conveyor",
    "Crossing",
    "CrowdError",
    "Door",
    "Emitter",
    "Event",
    "Fall",
    "FightClip",
    "FightStyle",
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
    "Mount",
    "Move",
    "Mover",
    "Notice",
    "Percept",
    "Physics",
    "Physique",
    "Plan",
    "Planning",
    "Population",
    "Ragdoll",
    "Recording",
    "Report",
    "Ride",
    "RootMotion",
    "Routing",
    "Rule",
    "Scenario",
    "Seats",
    "Section",
    "SmartObject",
    "Survey",
    "Task",
    "Throw",
    "Trace",
    "Track",
    "TrafficLane",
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
    return _run("simulate", scenario, threads, progress)


def survey(
    scenario: Scenario,
    *,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> list[Survey]:
    """Return where each population can walk and its likely routes, without simulating."""
    return _run("survey", scenario, threads, progress)


def plan(
    scenario: Scenario,
    *,
    trees: int = 3,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> list[Plan]:
    """Return the motion plans that `simulate` would play.

    The first `trees` of each population keep their search trees.
    """
    return _run("plan", scenario, threads, progress, trees)


def inspect(
    scenario: Scenario,
    agent_ids: Sequence[int],
    *,
    threads: int | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> list[Trace]:
    """Run a scenario as `simulate` does, and tell what these agents saw, wanted and planned."""
    return _run("inspect", scenario, threads, progress, agent_ids)


def _run(
    kind: str,
    scenario: Scenario,
    threads: int | None,
    progress: Callable[[str, float], None] | None,
    detail: Any = None,
) -> Any:
    """Do one kind of run, here or in the worker, and return its result."""
    from .worker.blocking import Run, run_and_wait

    return run_and_wait(Run(kind, scenario, threads, detail), progress or (lambda *told: None))
