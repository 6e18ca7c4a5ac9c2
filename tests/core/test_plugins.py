"""Behaviors that users write, and the example in the manual."""

import re
from collections import deque
from pathlib import Path

import numpy as np
import pytest
from core.minds import acts, at, events
from core.shots import floor, people, run, walker

from crowd_addon import api
from crowd_addon.cli import main

GROUND = [floor(-15, -15, 15, 15)]
MANUAL = Path(__file__).parents[2] / "docs" / "behaviors.md"
SCENARIO = """
duration = 25
ground = [{ polygon = [[-15, -15], [15, -15], [15, 15], [-15, 15]] }]

[[populations]]
name = "Readers"
positions = [[5, 0, 0]]

[[populations]]
positions = [[0, 0, 0]]
mind = { view_angle = 360 }
rules = [{ behavior = "sell papers", target = "Readers" }]
"""


def with_behavior(behavior, duration=6, **settings):
    api.register_behavior("mine", behavior)
    return run(GROUND, [walker((0, 0), rules=[api.Rule(behavior="mine")])], duration, **settings)


def test_the_manuals_example_sells_three_papers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("papers.py").write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.S)[1])
    Path("shot.toml").write_text(SCENARIO)
    assert main(["simulate", "shot.toml", "-o", "shot.npz"]) == 2
    assert "sell papers" in capsys.readouterr().err
    assert main(["simulate", "shot.toml", "-o", "shot.npz", "--plugin", "papers.py"]) == 0
    recording = api.Recording.load("shot.npz")
    sales = events(recording, "sale")
    assert len(sales) == 3 and [act.clip for act in acts(recording, "clip")] == ["wave"] * 3
    assert np.linalg.norm(np.diff(at(recording, sales[0].time), axis=0)) < 1.6
    assert np.linalg.norm(at(recording, 25)[1] - at(recording, sales[-1].time)[1]) > 1


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (None, "no plug-in file 'bad.py'"),
        ("x = 1\n1 / 0", "'bad.py' failed in line 2 (ZeroDivisionError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("from crowd_addon import api\napi.register_behavior('a', print)", "no generator function"),
    ],
)
def test_a_plug_in_file_that_fails_is_named(tmp_path, monkeypatch, capsys, source, said):
    monkeypatch.chdir(tmp_path)
    if source:
        Path("bad.py").write_text(source)
    assert main(["simulate", "shot.toml", "-o", "shot.npz", "--plugin", "bad.py"]) == 2
    assert said in capsys.readouterr().err


def raises(agent, task):
    yield agent.wait(1)
    raise KeyError("hat")


def yields_nonsense(agent, task):
    yield 5


def walks_nowhere(agent, task):
    yield agent.walk_to((np.nan, 0))


def takes_no_task(agent):
    yield agent.wait(1)


@pytest.mark.parametrize(
    ("behavior", "said"),
    [
        (raises, r"at 1\.\d s, at line \d+ of test_plugins.py: KeyError: 'hat'"),
        (yields_nonsense, "yielded 5"),
        (walks_nowhere, "not finite"),
        (takes_no_task, "TypeError"),
    ],
)
def test_a_behavior_that_fails_is_named(behavior, said):
    with pytest.raises(api.CrowdError, match=f"Behavior 'mine' failed for agent 0.*{said}"):
        with_behavior(behavior)


def test_a_built_in_cannot_be_replaced():
    with pytest.raises(api.CrowdError, match="built-in"):
        api.register_behavior("flee", raises)


def test_a_step_tells_whether_it_succeeded():
    told = []

    def behavior(agent, task):
        told.append((yield agent.walk_to((2, 0))))
        told.append((yield agent.walk_to((40, 0))))

    api.register_behavior("mine", behavior)
    mine = people([(0, 0)], rules=[api.Rule(behavior="mine")])
    run([floor(-3, -3, 3, 3), floor(38, -3, 44, 3)], [mine], 15)
    assert told == [True, False]


def test_a_threat_closes_a_behavior_which_starts_afresh_later():
    log = []

    def behavior(agent, task):
        log.append("start")
        try:
            yield agent.wait(1000)
        finally:
            log.append(agent.time)

    bang = api.SmartObject(kind="threat", position=(2, 0, 0), start=2, end=3, loudness=20)
    with_behavior(behavior, 60, objects=[bang])
    assert log[0] == log[2] == "start" and 2 < log[1] < 3.5


def test_an_area_made_on_the_spot_is_not_taken_for_an_earlier_one():
    def trail_with(kept):
        def patrol(agent, task):
            for leg in range(8):
                sides = [floor(-14, -14, -13, -13).triangles] * (leg % 2 * 3)
                area = np.concatenate([*sides, floor(12, -14, 14, 14).triangles])
                kept.append(area)
                steps = agent.do("wander", api.Task(area=area))
                for _ in range(3):
                    yield next(steps)._replace(seconds=0.2)
                del steps, area

        return with_behavior(patrol).position

    assert (trail_with([]) == trail_with(deque(maxlen=0))).all()


def test_a_behavior_of_any_name_leaves_the_goals_to_return_to():
    def pause(agent, task):
        yield agent.wait(0.2)

    api.register_behavior("goals", pause)
    goal, rules = api.Goal(position=(2, 0, 0)), [api.Rule(behavior="goals")]
    assert events(run(GROUND, [walker((0, 0), goal, rules=rules)], 5), "arrive")
