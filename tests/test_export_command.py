"""`crowd export` of a recording, which needs no Blender."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crowd_addon import api, cli

WITHOUT_BLENDER = "import sys; sys.modules['bpy'] = None; from crowd_addon.cli import run; run()"


@pytest.fixture
def recording(tmp_path):
    frames, zeros = np.arange(5.0)[:, None], np.zeros((5, 2), np.float32)
    made = api.Recording(
        fps=30000 / 1001,
        agent_id=np.array([0, 7]),
        population=np.zeros(2, np.int32),
        character=np.zeros(2, np.int32),
        variation=np.zeros((2, 4), np.float32),
        position=np.dstack([zeros + frames / 20, zeros + np.array([0, -1]), zeros]),
        active=frames >= np.array([0, 2]),
        report=api.Report(2),
        population_name=np.array(["People"]),
        **dict.fromkeys(("heading", "gait_phase", "move_weight", "run_weight"), zeros),
    )
    made.save(tmp_path / "run.npz")
    return tmp_path / "run.npz"


def test_without_blender(recording, tmp_path):
    options = ["-o", tmp_path / "run.dat", "--format", "pedpy", "--agent", "7"]
    command = [sys.executable, "-c", WITHOUT_BLENDER, "export", recording, *options]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[1])
    found = api.read_trajectories(tmp_path / "run.dat")
    np.testing.assert_allclose(found.positions, [(x, -1, 0) for x in (0.1, 0.15, 0.2)])
    np.testing.assert_allclose(found.times, np.arange(3) * 1.001 / 30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("out.fbx", "holds too little for FBX"),
        ("out.xyz", "tells no format"),
        ("out.csv --format usd", "no name for USD"),
        ("out.blend --format csv", "no name for CSV"),
        ("out.csv --agent 3", "no agent 3"),
        ("gone/out.csv", "does not exist"),
    ],
)
def test_bad_input_writes_nothing(recording, tmp_path, capsys, options, message):
    name, *rest = options.split()
    assert cli.main(["export", str(recording), "-o", str(tmp_path / name), *rest]) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [recording]


@pytest.mark.parametrize(("is_old", "first"), [(False, 1001), (True, 1)])
def test_frames_count_from_the_first_of_the_shot(recording, tmp_path, is_old, first):
    replace(api.Recording.load(recording), first_frame=1001).save(recording)
    if is_old:
        with np.load(recording) as stored:
            arrays = {name: stored[name] for name in stored if name != "first_frame"}
        np.savez(recording, **arrays)
    for name in ("run.csv", "run.ms"):
        assert cli.main(["export", str(recording), "-o", str(tmp_path / name)]) == 0
    assert np.genfromtxt(tmp_path / "run.csv", delimiter=",", names=True)["frame"].min() == first
    assert f"crowdFirstFrame = {first}\n" in (tmp_path / "run.ms").read_text()
