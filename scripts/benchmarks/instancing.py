"""`crowd bake` of a large crowd as instances, and how long one frame of the saved file takes."""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from .apart import measure_apart, peak_bytes
from .baking import FRAMES, set_up

RIGS = 200
LEVELS = ("DISTANCE", "FULL", "REDUCED", "LOW", "PROXY")


def _bake(path: str, mode: str, agents: str, frames: str) -> dict[str, float]:
    import bpy

    from crowd_addon.cli import main

    for count in (4, int(agents)):  # the first is so that loading the kernels is not timed
        scene = set_up(count)
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.camera.location.z = 10
        scene.collection.objects.link(scene.camera)
        bpy.ops.wm.save_as_mainfile(filepath=path)
        start = time.perf_counter()
        if main(["bake", path, "-o", path, "--mode", mode, "--frames", f"1:{frames}"]):
            raise RuntimeError("The bake failed")
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "bytes": peak_bytes(), "file bytes": Path(path).stat().st_size}


def _frame_seconds(*scenes: Any) -> list[float]:
    """For each, the median of frames all over the shot. They take turns."""
    times = []
    for frame in np.linspace(scenes[0].frame_start, scenes[0].frame_end, 15).astype(int).tolist():
        for scene in scenes:
            start = time.perf_counter()
            scene.frame_set(frame)
            times.append(time.perf_counter() - start)
    return np.median(np.reshape(times, (-1, len(scenes))), axis=0).tolist()


def _triangles() -> int:
    import bpy

    each: Any
    total = 0
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance:
            total += len(each.object.data.loops) - 2 * len(each.object.data.polygons)
    return total


def _play(instances: str, rigs: str) -> dict[str, float]:
    import bpy

    bpy.ops.wm.open_mainfile(filepath=instances)
    scene: Any = bpy.context.scene
    libraries: Any = bpy.data.libraries
    with libraries.load(rigs) as (stored, loaded):
        loaded.scenes = stored.scenes
    figures = {}
    for level in LEVELS:
        scene.crowd.instances.viewport.level = level
        figures[level], figures[f"{level} rigs"] = _frame_seconds(scene, loaded.scenes[0])
        figures[f"{level} triangles"] = _triangles()
    return figures


def _run(task: str, *arguments: str) -> dict[str, float]:
    import bpy  # noqa: F401  # mathutils comes with it

    import crowd_addon

    crowd_addon.register()
    try:
        return _bake(*arguments) if task == "bake" else _play(*arguments)
    finally:
        crowd_addon.unregister()


def measure(agents: int, frames: int = FRAMES, plays: bool = False) -> dict[str, float]:
    """If it `plays`, with the seconds for a frame at each of LEVELS, and for one of RIGS rigs."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "crowd.blend"))
        figures = measure_apart(__name__, "bake", path, "instances", str(agents), str(frames))
        if plays:
            rigs = str(Path(folder, "rigs.blend"))
            measure_apart(__name__, "bake", rigs, "rigs", str(RIGS), str(frames))
            figures |= measure_apart(__name__, "play", path, rigs)
    return figures


if __name__ == "__main__":
    sys.stderr = sys.stdout  # its progress is of no interest here
    print(json.dumps(_run(*sys.argv[1:])))
