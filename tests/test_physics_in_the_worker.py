"""Inside Blender, physics runs in the worker, and a library that does not load is named."""

import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import bpy  # noqa: F401  # it is what sends physics to the worker
import numba
import numpy as np
import pytest
from core.shots import floor, people
from mathutils import Vector

from crowd_addon import api
from crowd_addon.worker import blocking

ROOT = Path(__file__).parents[1]
NO_RUNTIME = """
try:
    raise ImportError("DLL load failed while importing _typeconv")
except ImportError:
    raise ImportError("Numba could not be imported")
"""
FAINT = api.Rule(when="time", time=3, behavior="fall")


def shot(*rules):
    crowd = people([(0, 0), (0, 3)], ragdoll=api.Ragdoll(down_time=0.3), rules=[*rules, FAINT])
    return api.Scenario(duration=9, ground=[floor(-9, -9, 9, 9)], populations=[crowd])


def test_a_custom_behavior_steers_the_worker_as_it_does_this_process(monkeypatch):
    log, starts = [], {}

    def errand(agent, task):
        starts[agent] = starts.get(agent, 0) + 1
        try:
            log.append((yield agent.walk_to(Vector(agent.position) + Vector((1, 0, 0)))))
            try:
                agent.walk_to(np.array([np.nan, 0]))
            except ValueError as error:
                log.append(str(error))
            log.append((task.clip, starts[agent], agent.random(), agent.recall("nothing")))
            yield from agent.do("wander", api.Task(area=floor(2, 2, 5, 5).triangles))
        finally:
            if agent.time < 8:
                log.append((agent.id, agent.position))

    api.register_behavior("errand", errand)
    scenario = shot(api.Rule(behavior="errand", clip="wave"))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "mujoco", None)
        outside, outside_log = api.simulate(scenario), log.copy()
    log.clear()
    monkeypatch.setattr(blocking, "may_load_mujoco", lambda: True)
    inside = api.simulate(scenario)
    assert len(outside.falls) == 2 and len(log) >= 8
    assert outside_log == log
    np.testing.assert_equal(asdict(outside), asdict(inside))


def test_a_behavior_that_fails_is_named_with_its_line():
    def hatless(agent, task):
        yield agent.wait(1)
        raise KeyError("hat")

    api.register_behavior("hatless", hatless)
    line = hatless.__code__.co_firstlineno + 2
    with pytest.raises(api.CrowdError, match=f"line {line} of test_physics.*KeyError: 'hat'"):
        api.simulate(shot(api.Rule(behavior="hatless")))


@pytest.mark.filterwarnings("error")
def test_progress_can_cancel_and_behaviors_then_tidy_up():
    closed = []

    def idle(agent, task):
        try:
            yield from agent.do("wait", api.Task())
        finally:
            closed.append(True)

    def cancel(stage, fraction):
        if stage == "Simulating":
            raise InterruptedError

    api.register_behavior("idle", idle)
    with pytest.raises(InterruptedError):
        api.simulate(shot(api.Rule(behavior="idle")), progress=cancel)
    assert closed == [True, True]


def test_plans_surveys_and_traces_need_no_mujoco_here(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    planners = people([(5, 5)], api.Goal(position=(7, 5, 0)), planning=api.Planning())
    scenario = replace(shot(), duration=4, populations=[*shot().populations, planners])
    (plan,) = api.plan(scenario)
    assert plan.outcome == "found" and len(api.survey(scenario)) == 2
    assert api.inspect(scenario, range(1))[0].moments


def test_the_ragdoll_sample_bakes_without_mujoco_in_blenders_process(tmp_path):
    program = "import sys; sys.modules['mujoco'] = None; from crowd_addon import cli; cli.run()"
    options = ["sample_blends/ragdoll.blend", "-o", tmp_path / "out.blend", "--frames=1:5"]
    subprocess.run([sys.executable, "-c", program, "bake", *options], cwd=ROOT, check=True)
    assert (tmp_path / "out.blend").is_file()


@pytest.mark.parametrize(
    ("module", "source", "said"),
    [
        ("mujoco", "__version__ = '3.3.0'", "MuJoCo 4.2, and 3.3.0 .* another extension"),
        ("mujoco", "import os; os._exit(5)", "MuJoCo crashed as it loaded"),
        ("numba", NO_RUNTIME, r"numba cannot .* Visual C\+\+"),
    ],
)
def test_a_library_that_does_not_load_is_named(tmp_path, monkeypatch, module, source, said):
    (tmp_path / f"{module}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(api.CrowdError, match=said) as refusal:
        api.simulate(shot())
    assert "memory" not in str(refusal.value)


def test_another_numba_is_named(monkeypatch):
    monkeypatch.setattr(numba, "__version__", "0.70.0")
    with pytest.raises(api.CrowdError, match=r"numba 0\.68, and 0\.70\.0 .* another extension"):
        api.simulate(replace(shot(), populations=[people([(0, 0)])]))


def test_a_custom_behavior_perceives_and_meets_the_workers_agents():
    log = []

    def meet(agent, task):
        if agent.id == 0:
            yield agent.wait(2, facing=(0, 3))
            log.extend(agent.perceive())
            log.append((yield from agent.do_together("handshake", log[0])))

    api.register_behavior("meet", meet)
    crowd = people([(0, 0), (0, 3)], ragdoll=api.Ragdoll(), rules=[api.Rule(behavior="meet")])
    recording = api.simulate(replace(shot(), duration=12, populations=[crowd]))
    assert [type(log[0]), log[0].id, log[1]] == [api.Percept, 1, True]
    assert [x.agents for x in recording.report.events if x.kind == "handshake"] == [[0, 1]]
