"""The `crowd` command where there is no Blender."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from crowd_addon.cli import main

ROOT = Path(__file__).parents[1]
SCENARIO = """
duration = 2.0
[[ground]]
polygon = [[0, 0], [20, 0], [20, 10], [0, 10]]
[[populations]]
count = 5
area = [[1, 1], [5, 1], [5, 9], [1, 9]]
[[populations.goals]]
position = [18, 5]
"""


@pytest.fixture(autouse=True)
def scenario_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.toml").write_text(SCENARIO)


def test_simulate_writes_a_recording_and_a_report_and_never_loads_bpy():
    program = (
        "import sys; sys.path.insert(0, sys.argv.pop(1)); from crowd_addon.cli import main; "
        "sys.exit(main() or 'bpy' in sys.modules)"
    )
    arguments = ["simulate", "in.toml", "-o", "out.npz", "--report", "report.json"]
    subprocess.run([sys.executable, "-c", program, ROOT, *arguments], check=True, timeout=300)
    assert np.load("out.npz")["position"].shape == (49, 5, 3)
    assert json.loads(Path("report.json").read_text())["agents"] == 5


def test_the_seed_option_replaces_the_seed_of_the_file():
    Path("seeded.toml").write_text(f"seed = 4\n{SCENARIO}")
    for name, source in (("a", "in.toml"), ("b", "in.toml --seed 4"), ("c", "seeded.toml")):
        assert main(["simulate", *source.split(), "-o", f"{name}.npz"]) == 0
    plain, given, stored = (np.load(f"{name}.npz")["position"] for name in "abc")
    assert np.array_equal(given, stored) and not np.array_equal(given, plain)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "required"),
        ("simulate in.toml", "-o"),
        ("simulate missing.toml -o out.npz", "missing.toml"),
        ("simulate in.toml -o in.toml", "named twice"),
        ("simulate in.toml -o out.npz --threads 0", "1 or more"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(capsys, arguments, message):
    assert main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in Path().iterdir()] == ["in.toml"]


def test_a_shot_compiles_and_loads_only_what_it_uses(tmp_path):
    """A kernel has a signature once it was compiled, or was read from the cache."""
    root = Path(__file__).parents[1]
    program = """
import os, sys
from crowd_addon.cli import main
assert main(sys.argv[1:]) == 0
modules = [module for name, module in list(sys.modules.items()) if name.startswith("crowd_addon")]
values = [each for m in modules for each in vars(m).values() if not isinstance(each, type)]
found = [getattr(each, "__closure__", None) or [each] for each in values]
loops = [getattr(cell, "cell_contents", cell) for cells in found for cell in cells]
used = {each.py_func.__module__ for each in loops if hasattr(each, "py_func") and each.signatures}
print(*used, *{"mujoco", "distributed", "matplotlib"} & set(sys.modules), flush=True)
os._exit(0)
"""
    street = ["bake", "sample_blends/street.blend", "-o", str(tmp_path / "out.blend")]
    command = [
        sys.executable,
        "-c",
        program,
        *street,
        "--frames=1:3",
        "--set=populations.*.count=5",
        "--set=populations.*.companions=0",
    ]
    used = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout
    assert "core.motion.body.avoidance" in used
    unused = ("motion_planning", "flocks", "mind", "watching", "segment_cost", "ragdolls", "mujoco")
    assert [word for word in (*unused, "distributed", "matplotlib") if word in used] == []
