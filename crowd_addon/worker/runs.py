"""Simulates, surveys, plans or inspects a scenario, in whichever process calls it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.scenario.scenario import Scenario
from ..core.system.dependencies import load_numba

Progress = Callable[[str, float], None]


class Run(NamedTuple):
    """Describes one run: its kind, its scenario and its options."""

    kind: str  # "simulate", "survey", "plan" or "inspect"
    scenario: Scenario
    threads: int | None = None
    detail: Any = None  # the number of trees to plan with, or the ids to inspect


def run_here(run: Run, progress: Progress) -> Any:
    """Do a run in this process, and return its recording, surveys, plans or traces."""
    load_numba()
    from ..core import simulation
    from ..core.analysis import inspection, survey
    from .compiling import compile_for

    kind, scenario, threads, detail = run
    simulation.check_threads(threads)
    if kind in ("simulate", "inspect"):  # the others use few of the kernels
        progress = compile_for(scenario, threads, progress)
    if kind == "simulate":
        return simulation.run(scenario, threads, progress)
    if kind == "inspect":
        return inspection.traces_of(scenario, detail, threads, progress)
    if kind == "plan":
        return inspection.plans_of(scenario, detail, threads, progress)
    plans = inspection.plans_of(scenario, survey.TREES, threads, progress)
    return survey.survey_of(scenario, plans, threads, progress)


def has_physics(scenario: Scenario) -> bool:
    return bool(scenario.vehicles) or any(each.ragdoll for each in scenario.populations)
