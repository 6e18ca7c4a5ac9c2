"""`crowd plot`."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from crowd_addon.api import Notice, Recording, Report
from crowd_addon.cli import main
from crowd_addon.export.plot import EVERYTHING, density_of, figure_of, selection_of

ROOT = Path(__file__).parents[1]


def two_floors(agents=20, frames=41):
    """For 10 s, the first population walks east at a height of -4, the second north at 0."""
    upper = np.arange(agents) >= agents // 2
    start = np.random.default_rng(1).uniform(0, 10, (agents, 3)) * [1, 1, 0] - ~upper[:, None] * [
        0,
        0,
        4,
    ]
    position = start + np.linspace(0, 10, frames)[:, None, None] * np.eye(3)[upper.astype(int)]
    zeros = np.zeros((frames, agents))
    return Recording(
        fps=(frames - 1) / 10,
        agent_id=np.arange(agents),
        population=upper.astype(int),
        character=np.zeros(agents, int),
        variation=np.zeros((agents, 4)),
        position=position,
        active=zeros == 0,
        report=Report(agents),
        outline=np.array([[[0, 0, z], [20, 0, z]] for z in (-4.0, 0.0)]),
        **dict.fromkeys(("heading", "gait_phase", "move_weight", "run_weight"), zeros),
    )


@pytest.fixture(autouse=True)
def recorded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    two_floors().save("in.npz")


@pytest.mark.parametrize(
    ("options", "has_orange"), [("", True), ("--height -5:-3 --time 2:", False)]
)
def test_populations_have_their_colors(options, has_orange):
    assert main(["plot", "in.npz", "-o", "out.png", *options.split()]) == 0
    pixels = imread("out.png")[..., :3]
    blue, orange = (
        np.abs(pixels - c).max(axis=2).min() for c in ([0.2, 0.52, 0.73], [1, 0.55, 0.15])
    )
    assert blue < 0.04 and (orange < 0.04) == has_orange


def test_time_height_and_absence_select():
    recording = two_floors()
    recording.active[:, 0] = False
    seconds, points = selection_of(recording, (2, 4), (-5, -3))
    assert (seconds[0], seconds[-1]) == (2, 4)
    assert np.flatnonzero(np.isfinite(points).all(axis=(0, 2))).tolist() == list(range(1, 10))
    assert (
        figure_of(recording, height=(-1, np.inf)).axes[1].get_title("left").endswith("above -1 m")
    )
    walls = figure_of(recording, height=(-5, -3)).axes[1].collections[-1]
    assert len(walls.get_segments()) == 1


def test_density_is_agents_a_square_meter():
    x, y = np.meshgrid(*[np.arange(0.25, 10, 0.5)] * 2)
    points = np.c_[x.ravel(), y.ravel()][None].repeat(3, axis=0)
    values = density_of(points, np.array([-2.0, -2]), np.array([12.0, 12])).values
    np.testing.assert_allclose(values[25:45, 25:45], 4, rtol=0.08)


def legend_of(figure):
    figure.savefig("out.png", dpi=30)
    return [text.get_text().strip() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["Commuters", "2"], ["Commuters", "Population 2"]),
        ([], ["Population 1", "Population 2"]),
        (["_extras", "$5^$ seats"], ["_extras", r"\$5^\$ seats"]),
    ],
)
def test_the_legend_names_the_populations(names, labels):
    recording = replace(two_floors(), population_name=np.array(names, str))
    assert legend_of(figure_of(recording)) == [f"{label} (10)" for label in labels]


def test_those_in_trouble_are_marked_once_it_has_happened():
    recording = replace(two_floors(), report=Report(20, [Notice("stuck", "", [3, 15], 5.0)]))
    figure = figure_of(recording)
    assert legend_of(figure)[-1].endswith("stuck or unreachable (2)")
    marks = figure.axes[0].collections[2].get_offsets()
    np.testing.assert_allclose(marks, recording.position[-1, [3, 15], :2])
    assert len(legend_of(figure_of(recording, time=(0, 4)))) == 2


def test_the_paths_of_a_long_shot_do_not_cut_corners():
    recording = replace(two_floors(frames=14_401), fps=24.0)
    assert np.diff(selection_of(recording, EVERYTHING, EVERYTHING)[0]).max() < 0.3


def test_a_large_crowd_is_thinned_but_counted_whole():
    recording = two_floors(agents=10_000)
    paths = figure_of(recording, EVERYTHING).axes[0]
    assert len(paths.collections[0].get_segments()) == 1500
    assert "1,500 of 10,000" in paths.get_title("left")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.npz -o out.png", "missing.npz"),
        ("in.npz -o out.txt", "must end in .png"),
        ("in.npz -o out.png --time 5:2", "no rising range"),
        ("in.npz -o out.png --time 50:60", "from 0 to 10 s"),
        ("in.npz -o out.png --height 7:9", "from -4.00 to 0.00 m"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(capsys, arguments, message):
    assert main(["plot", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in Path().iterdir()] == ["in.npz"]


def test_without_matplotlib_it_names_the_extra():
    program = (
        "import sys; sys.path.insert(0, sys.argv.pop(1)); sys.modules['matplotlib'] = None; "
        "from crowd_addon.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", program, ROOT, "plot", "in.npz", "-o", "out.png"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "pip install '.[plot]'" in done.stderr
