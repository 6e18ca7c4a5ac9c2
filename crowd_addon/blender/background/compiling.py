"""Has worker processes compile the kernels, from the moment that the add-on is enabled."""

import os
from contextlib import closing, suppress

import bpy

from ...core.errors import CrowdError
from ...core.maths.warm_up_notes import can_keep_kernels, is_warmed_up
from ...worker.process import Compiler
from ...worker.task import ALL_WARM_UPS, BAKE_WARM_UPS
from .job import Steps, Waiting

_INTERVAL = 1.0  # seconds before the start, and between two looks at the worker

_running: list[Compiler] = []  # one at the most


def start() -> None:
    """Start compiling every kernel, unless that is done or under way, or would be lost."""
    if not (_running or is_warmed_up(ALL_WARM_UPS)) and can_keep_kernels():
        with suppress(CrowdError):  # a bake will say what is wrong
            _running.append(Compiler(ALL_WARM_UPS))


def stop() -> None:
    """End the compiling. The kernels that are finished stay in the cache."""
    while _running:
        _running.pop().close()


def until_bakes_are_compiled() -> Steps[None]:
    """Wait until the kernels that writing a bake uses are in the cache."""
    if not is_warmed_up(BAKE_WARM_UPS) and can_keep_kernels():
        with closing(Compiler(BAKE_WARM_UPS)) as compiler:
            while not compiler.poll():
                yield Waiting(compiler.stage, 0.0)


def _tick() -> float | None:
    """Start compiling on the first call, and clean up on the one after it has ended."""
    if not _running:
        start()
    elif _running[0].has_ended:
        stop()
    return _INTERVAL if _running else None


def _choose_cache_folder() -> None:
    """Keep an extension's compiled code in its own folder, which goes when it is uninstalled."""
    package = __name__.removesuffix(".blender.background.compiling")
    if package.startswith("bl_ext.") and "CROWD_CACHE_DIR" not in os.environ:
        os.environ["CROWD_CACHE_DIR"] = bpy.utils.extension_path_user(package, path="cache")


def register() -> None:
    _choose_cache_folder()  # before any kernel: adding a character calls some
    if not bpy.app.background:  # a render farm's Blender has no use for kernels
        bpy.app.timers.register(_tick, first_interval=_INTERVAL, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    stop()
