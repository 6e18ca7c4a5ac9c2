"""The `crowd` command. Only `crowd bake` needs Blender, so only it imports bpy."""

import argparse
import os
import shutil
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from . import api
from .core.data.files import check_writable
from .export import plot
from .plugins import run_plugin

SUCCESS, FAILURE, BAD_INPUT = 0, 1, 2
_LARGEST_SEED = 2**31 - 1  # what a Blender property holds


def main(arguments: Sequence[str] | None = None, *, input_is_open: bool = False) -> int:
    """Run one command and return its exit code. `input_is_open`: Blender has loaded the file."""
    try:
        options = _parser().parse_args(
            _joined(sys.argv[1:] if arguments is None else arguments),
            argparse.Namespace(input_is_open=input_is_open),
        )
        _check_outputs(options)
        for path in getattr(options, "plugin", None) or ():
            run_plugin(path)
        options.run(options)
    except SystemExit as stop:  # --help; inside Blender it must not escape
        return int(stop.code or 0)
    except api.CrowdError as error:
        _say(f"error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        _say("Interrupted")
        return FAILURE
    except Exception:  # Blender would print it and then exit with 0
        traceback.print_exc()
        return FAILURE
    return SUCCESS


def run() -> NoReturn:
    """The `crowd` program."""
    code = main()
    if bpy := sys.modules.get("bpy"):
        # Whatever still refers to bpy 4.5, such as a plug-in, can hang Python's own shutdown.
        shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
    sys.exit(code)


def _simulate(options: argparse.Namespace) -> None:
    scenario = api.read_scenario(options.input)
    if options.seed is not None:
        scenario = replace(scenario, seed=options.seed)
    _check_room_for(scenario, options.output)
    recording = api.simulate(scenario, threads=options.threads, progress=_Progress())
    recording.save(options.output)
    _tell(recording.report, options.report)
    _say(f"Simulated {recording.report.agents} agents: {options.output}")


def _check_room_for(scenario: api.Scenario, output: Path) -> None:
    from .core.build.budget import check_room_to_save

    check_room_to_save(scenario, output)


def _bake(options: argparse.Namespace) -> None:
    _check_can_bake()
    from .blender import budget, workflow
    from .blender.headless import blend_file, preview

    progress = _Progress()
    with blend_file.opened(None if options.input_is_open else options.input) as scene:
        blend_file.override(scene, seed=options.seed, frames=options.frames, mode=options.mode)
        shot = workflow.prepare_bake(scene)
        budget.check_room_for_file(shot.scenario, options.output)
        if options.recording:
            _check_room_for(shot.scenario, options.recording)
        recording = workflow.bake_shot(scene, shot, options.threads, progress)
        blend_file.save(options.output)
        if options.recording:
            recording.save(options.recording)
        _tell(recording.report, options.report)
        _say(f"{workflow.summary_of(recording)}: {options.output}")
        if options.render:
            preview.render(scene, recording, options.render, options.threads, progress)
            _say(f"Rendered {options.render}")


def _plot(options: argparse.Namespace) -> None:
    plot.save_plot(api.Recording.load(options.input), options.output, options.time, options.height)
    _say(f"Plotted {options.output}")


def _check_can_bake() -> None:
    try:
        import_module("bpy")
    except ModuleNotFoundError as error:
        raise api.CrowdError(
            "Baking needs Blender. On Python 3.11 or 3.13, run `pip install '.[blender]'` in the "
            "project's folder; or install the extension and run `blender --command crowd bake`"
        ) from error
    except ImportError as error:
        raise api.CrowdError(
            f"Blender's module does not load ({error}). "
            "Install the system libraries that docs/installing.md lists"
        ) from error
    if find_spec("numba") is None:
        raise api.CrowdError(
            "This Python has no numba. Install the extension's zip in Blender, which brings it"
        )


def _check_outputs(options: argparse.Namespace) -> None:
    named = [getattr(options, name, None) for name in ("output", "report", "render", "recording")]
    outputs = [path for path in named if path is not None]
    for path in outputs:
        check_writable(path)
    # Only a bake may replace its input, as the baked file holds all that the input did.
    in_place = options.run is _bake and options.output.resolve() == options.input.resolve()
    paths = outputs if in_place else [options.input, *outputs]
    places = [path.resolve() for path in paths]
    for path, place in zip(paths, places, strict=True):
        if places.count(place) > 1:
            raise api.CrowdError(f"'{path}' is named twice. Give each output a name of its own")


def _tell(report: api.Report, path: Path | None) -> None:
    for warning in report.warnings:
        _say(f"warning: {warning}")
    if path is not None:
        report.save(path)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class _Progress:
    """Prints a line for each new stage and each fifth of the way, which suits a log too."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()

    def __call__(self, stage: str, fraction: float) -> None:
        step = (stage, int(fraction * 5))
        if step not in self._shown:
            self._shown.add(step)
            _say(f"{fraction:4.0%} {stage}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise api.CrowdError(f"{message}. See `{self.prog} --help`")


def _joined(arguments: Sequence[str]) -> list[str]:
    """argparse would take the range in `--height -1:2` for an option."""
    joined: list[str] = []
    for word in arguments:
        if joined and joined[-1] in ("--time", "--height") and ":" in word:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="crowd", description="Simulate crowds, and bake them in Blender files.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    bake = commands.add_parser("bake", help="bake the crowd of a .blend file")
    bake.set_defaults(run=_bake)
    _add_shared_options(bake, "IN.blend", "OUT.blend")
    bake.add_argument("--frames", type=_frames, metavar="A:B", help="the first and last frame")
    bake.add_argument("--mode", choices=("auto", "rigs", "instances"), help="what agents become")
    bake.add_argument(
        "--render", type=_picture, metavar="OUT.png|OUT.mp4", help="also render a still or a video"
    )
    bake.add_argument("--recording", type=Path, metavar="R.npz", help="also write the recording")

    simulate = commands.add_parser("simulate", help="turn a scenario file into a recording")
    simulate.set_defaults(run=_simulate)
    _add_shared_options(simulate, "IN.toml", "OUT.npz")

    chart = commands.add_parser("plot", help="draw a recording's paths and density")
    chart.set_defaults(run=_plot, time=plot.EVERYTHING, height=plot.EVERYTHING)
    chart.add_argument("input", type=Path, metavar="IN.npz")
    chart.add_argument("-o", "--output", type=_chart, metavar="OUT.png", required=True)
    chart.add_argument("--time", type=_span, metavar="A:B", help="only these seconds")
    chart.add_argument("--height", type=_span, metavar="A:B", help="only floors between, in meters")
    return parser


def _add_shared_options(command: argparse.ArgumentParser, source: str, result: str) -> None:
    command.add_argument("input", type=Path, metavar=source)
    command.add_argument("-o", "--output", type=Path, metavar=result, required=True)
    command.add_argument("--seed", type=_seed, metavar="N", help="instead of the file's seed")
    command.add_argument("--threads", type=_threads, metavar="N", help="default: all cores")
    command.add_argument("--report", type=Path, metavar="R.json", help="write warnings and events")
    command.add_argument(
        "--plugin", type=Path, action="append", metavar="P.py", help="run it first, for behaviors"
    )


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _LARGEST_SEED):
        raise argparse.ArgumentTypeError(f"'{text}' is no whole number from 0 to {_LARGEST_SEED}")
    return int(text)


def _threads(text: str) -> int:
    if not (text.isdecimal() and int(text) >= 1):
        raise argparse.ArgumentTypeError(f"'{text}' is no whole number of 1 or more")
    return int(text)


def _frames(text: str) -> tuple[int, int]:
    first, _, last = text.partition(":")
    if not (first.isdecimal() and last.isdecimal() and int(first) < int(last)):
        raise argparse.ArgumentTypeError(f"'{text}' is no rising range of frames, such as 1:250")
    return int(first), int(last)


def _span(text: str) -> plot.Span:
    with suppress(ValueError):
        first, last = text.split(":")
        span = float(first or "-inf"), float(last or "inf")
        if span[0] <= span[1]:
            return span
    raise argparse.ArgumentTypeError(f"'{text}' is no rising range, such as 2:4.5, 2: or :4.5")


def _chart(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"'{text}' must end in .png, .svg or .pdf")
    return Path(text)


def _picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".mp4"):
        raise argparse.ArgumentTypeError(f"'{text}' must end in .png or .mp4")
    return Path(text)
