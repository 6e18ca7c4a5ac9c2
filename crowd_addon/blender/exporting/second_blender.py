"""Exports from a copy of the open file in a second Blender, so that the window stays in use.

Blender's exporters cannot be paused or stopped. The second Blender writes into a folder beside
the file, and only a finished export is moved out of that.
"""

import secrets
import shutil
import sys
import time
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...core.errors import CrowdError
from ...core.io.files import check_writable, written_whole
from ...export.formats import FORMATS, format_of
from ...worker import transfer
from ...worker.process import Process
from ..access.quiet import quietly
from ..background.job import Job, Steps, Waiting
from ..background.simulating import simulated_for
from . import ExportResult
from .bodies import bodies_of
from .motion import baked_motion

COPY, MOTION, PAINT = "copy.blend", "motion.npz", "paint.npz"
_DRAFTS, _ABANDONED = ".crowd-export-", 86_400  # the folder, and its age in seconds


class ExportJob(Job[ExportResult]):
    """Does what `export` does, in the background. It exports the scene as it is at the start."""

    def __init__(
        self,
        scene: Scene,
        path: Path,
        wanted: str | None = None,
        agent_ids: Collection[int] | None = None,
        vehicles: Collection[str] = (),
    ) -> None:
        name = format_of(path, wanted)
        check_writable(path)
        bodies_of(scene, agent_ids, vehicles)  # refuses at once if there is nothing to export
        task = {"format": name, "agents": agent_ids, "vehicles": vehicles}
        super().__init__("Export", scene, self._exporting(scene, path, task))

    def _exporting(self, scene: Scene, path: Path, task: dict[str, Any]) -> Steps[ExportResult]:
        target = path.resolve()
        yield Waiting("Copying the file", 0.0)
        motion = None
        if not FORMATS[task["format"]].needs_blender:
            motion = yield from simulated_for(lambda: baked_motion(scene))
        try:
            with TemporaryDirectory(prefix="crowd-", ignore_cleanup_errors=True) as inputs:
                _save_copy(Path(inputs, COPY))
                if motion is None:
                    task["painted"] = _save_paint(Path(inputs, PAINT))
                else:
                    motion.save(Path(inputs, MOTION))
                task |= {"inputs": inputs, "scene": scene.name, "runs_scripts": _runs_scripts()}
                self.release_scene()
                return (yield from _exported(task, target))
        except OSError as error:
            raise CrowdError(
                f"Could not write '{path}': {error.strerror or error}. "
                "Free some space there and in the temporary folder"
            ) from error


class _SecondBlender(Process):
    """Runs `headless/export_task.py` in a Blender of its own."""

    _task = _work = "export"
    _module = "blender.headless.export_task"

    def poll(self) -> ExportResult | None:
        """Return the result, or None while the export still runs."""
        if not self._has_finished():
            return None
        return ExportResult(*transfer.load(self._folder / "result"))

    def _command(self, launcher: Path, python_options: Sequence[str]) -> list[str | Path]:
        program: Any = bpy.app.binary_path
        if not program:  # Blender is a module, which must load before the launcher sets the path
            code = "import bpy, runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')"
            return [sys.executable, *python_options, "-P", "-c", code, launcher]
        options = ["--background", "--factory-startup", "--python-exit-code", "1"]
        return [program, *options, "--python", launcher, "--"]

    def _environment(self) -> dict[str, str]:
        # With factory settings, Blender would remove the wheels of the user's own extensions.
        folders = ("RESOURCES", "CONFIG", "EXTENSIONS", "SCRIPTS")
        own = {f"BLENDER_USER_{name}": str(self._folder) for name in folders}
        # What it leaves in the temporary folder when it is stopped then goes with the rest.
        return own | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._folder))


def _exported(task: dict[str, Any], target: Path) -> Steps[ExportResult]:
    """Wait for the second Blender, and then put what it wrote in the target's place."""
    for left in target.parent.glob(f"{_DRAFTS}*"):  # by a Blender that was killed
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED:
                shutil.rmtree(left)
    # Not mkdtemp: on Windows, only its owner could read the files that come out of such a folder.
    drafts = target.parent / f"{_DRAFTS}{secrets.token_hex(4)}"
    drafts.mkdir()
    detail = [*task.items(), ("path", str(drafts / target.name))]
    try:
        with closing(_SecondBlender(None, bpy.app.python_args, detail)) as blender:
            while (result := blender.poll()) is None:
                yield Waiting(blender.stage, blender.fraction)
        _move_out(drafts, target)
    except CrowdError as error:
        raise CrowdError(str(error).replace(str(drafts), str(target.parent))) from error
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
    return result


def _move_out(drafts: Path, target: Path) -> None:
    """Move an export's textures to the target's folder, and last the file that refers to them."""
    main = drafts / target.name
    for file in [*(x for x in drafts.rglob("*") if x.is_file() and x != main), main]:
        place = target.parent / file.relative_to(drafts)
        place.parent.mkdir(exist_ok=True)
        with written_whole(place) as draft:
            file.replace(draft)


def _save_copy(path: Path) -> None:
    with quietly("Could not copy the file to export it", "Free some space in the temporary folder"):
        bpy.ops.wm.save_as_mainfile(
            filepath=str(path), copy=True, relative_remap=True, compress=False
        )


def _save_paint(path: Path) -> list[tuple[str, int, int]]:
    """Save the pixels of unsaved images, which a .blend leaves out. Return names and sizes."""
    images: list[Any] = [each for each in bpy.data.images if each.is_dirty and each.users]
    pixels = [np.empty(len(each.pixels), np.float32) for each in images]
    for image, own in zip(images, pixels, strict=True):
        image.pixels.foreach_get(own)
    np.savez(path, *pixels)
    return [(each.name_full, each.size[0], each.size[1]) for each in images]


def _runs_scripts() -> bool:
    """Tell whether the user lets Python drivers run, in every file and so in this one."""
    preferences: Any = bpy.context.preferences
    return preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail
