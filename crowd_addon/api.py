"""The public Python interface. It needs no Blender, and loads numba only when it simulates."""

from collections.abc import Callable

from .core.data.errors import CrowdError
from .core.data.recording import Recording
from .core.data.report import Event, Notice, Report
from .core.data.scenario import (
    Character,
    Emitter,
    Force,
    Goal,
    Mesh,
    Mover,
    Population,
    Scenario,
    Track,
)
from .core.data.scenario_file import read_scenario
from .core.data.survey import Survey

__all__ = [
    "Character",
    "CrowdError",
    "Emitter",
    "Event",
    "Force",
    "Goal",
    "Mesh",
    "Mover",
    "Notice",
    "Population",
    "Recording",
    "Report",
    "Scenario",
    "Survey",
    "Track",
    "read_scenario",
    "simulate",
    "survey",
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
    from .core.survey import survey_of

    return survey_of(scenario, threads, progress or (lambda stage, fraction: None))
