"""The process that simulates for Blender's window."""

import os
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from crowd_addon.api import Emitter, Goal, Mesh, Population, Scenario, Track
from crowd_addon.worker import transfer

ROOT = Path(__file__).parents[1]

PARENT = """
import os, numpy
from crowd_addon.api import Mesh, Population, Scenario
from crowd_addon.worker.process import Understudy
ground = Mesh(triangles=numpy.array([[[0.0, 0, 0], [9, 0, 0], [0, 9, 0]]]))
worker = Understudy(Scenario(ground=[ground], populations=[Population(count=1)]))
assert os.listdir(os.environ["TMPDIR"])
os._exit(0)
"""


def test_a_scenario_crosses_unchanged(tmp_path):
    mesh = Mesh(name="Straße", triangles=np.arange(9.0).reshape(1, 3, 3), cost=np.float32(2))
    track = Track(times=np.array([0.0]), positions=np.ones((1, 3)))
    goals = [Goal(area=mesh, then="leave"), Goal(track=track, wait=float("inf"))]
    people = Population(key=3, emitter=Emitter(rate=0.1), goals=goals)
    scenario = Scenario(fps=30 / 1.001, ground=[mesh], populations=[people])
    transfer.save(scenario, tmp_path / "scenario")
    loaded = transfer.load(tmp_path / "scenario")
    assert isinstance(loaded.populations[0].goals[1].track, Track)
    np.testing.assert_equal(asdict(loaded), asdict(scenario))


def test_it_ends_and_tidies_up_when_its_parent_dies(tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", PARENT], cwd=ROOT, env=environment, check=True)
    deadline = time.monotonic() + 20
    while any(tmp_path.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(tmp_path.iterdir())
