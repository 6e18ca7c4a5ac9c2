"""Does the second Blender's task: opens the copy of a file, and exports its bake."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy

from ... import api
from ...core.io.files import opened_arrays
from ...worker import transfer
from ...worker.task import Request
from .. import registration
from ..access.units import keyed_range
from ..exporting import ExportResult, export
from ..exporting.second_blender import COPY, MOTION, PAINT

_OPENED, _PLAYED = 0.1, 0.9  # of the progress bar
_NO_DRIVERS = (
    "Python drivers did not run for this export. If the crowd depends on one, turn on Auto Run "
    "Python Scripts in the preferences, or export from a script"
)


def run(folder: Path, task: str, lines: Iterator[bytes]) -> None:
    """Export as the folder's files say, leave the result or the error there, and end Blender."""
    with (folder / "messages.jsonl").open("a") as messages:
        request = Request(folder, 0, messages)
        try:
            done = _export(dict(transfer.load(folder / "detail")), request)
            transfer.save(done, folder / "result")
        except api.CrowdError as error:
            request.send(error=str(error))
    sys.stdout.flush()
    os._exit(0)  # bpy 4.5 may hang on its way out


def _export(task: dict[str, Any], request: Request) -> ExportResult:
    request.progress("Opening a copy of the file", 0.0)
    inputs = Path(task["inputs"])
    registration.register()
    bpy.ops.wm.open_mainfile(filepath=str(inputs / COPY), use_scripts=task["runs_scripts"])
    (inputs / COPY).unlink()  # so that it does not outlast a Blender that is killed
    _paint(task.get("painted", ()), inputs / PAINT)
    scene, played = bpy.data.scenes[task["scene"]], set()
    first, last = keyed_range(scene)

    def count_frame(own: Any, *_arguments: object) -> None:
        played.add(own.frame_current)
        part = min(len(played) / (last - first + 1), 1.0)
        stage = "Exporting frames" if part < 1 else "Writing the file"
        request.progress(stage, _OPENED + part * (_PLAYED - _OPENED))

    request.progress("Exporting", _OPENED)
    bpy.app.handlers.frame_change_post.append(count_frame)
    motion = api.Recording.load(inputs / MOTION) if (inputs / MOTION).exists() else None
    path = Path(task["path"])
    done = export(scene, path, task["format"], task["agents"], task["vehicles"], motion)
    return done._replace(warnings=done.warnings + [_NO_DRIVERS] * bool(bpy.app.autoexec_fail))


def _paint(painted: Sequence[tuple[str, int, int]], path: Path) -> None:
    """Give images the pixels that they have in the first Blender, unsaved."""
    images: dict[str, Any] = {each.name_full: each for each in bpy.data.images}
    for number, (name, width, height) in enumerate(painted):
        if name in images:
            with opened_arrays(path) as stored:
                images[name].scale(width, height)
                images[name].pixels.foreach_set(stored[f"arr_{number}"])
