"""Compile the kernels that the samples and presets use, for any processor of this platform.

python scripts/compile_kernels.py FOLDER [NAME ...]

It needs bpy. The kernels go into a folder in FOLDER that is named for the platform and the Python,
such as linux-x64-python3.11. If names are given and that is not among them, nothing is compiled.
"""

import os
import pickle
import platform
import shutil
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = {"linux": "linux-x64", "win32": "windows-x64", "darwin": "macos-arm64"}
FEW_AGENTS = 400  # of a population: enough for the parallel loops
FEW_FRAMES = 24


def main(home: Path, wanted: list[str]) -> None:
    name = f"{PLATFORMS[sys.platform]}-python{sys.version_info[0]}.{sys.version_info[1]}"
    if wanted and name not in wanted:
        return
    cache, shipped = home / f"{name}-cache", home / name
    # numba reads these as it is imported, and the worker process inherits them.
    oldest = "apple-m1" if platform.machine() == "arm64" else "x86-64-v2"
    os.environ.update(CROWD_CACHE_DIR=str(cache), NUMBA_CPU_NAME=oldest, NUMBA_CPU_FEATURES="")
    os.environ["NUMBA_NUM_THREADS"] = str(max(os.cpu_count() or 1, 2))  # for the parallel loops
    sys.path.insert(0, str(ROOT))
    shutil.rmtree(cache / "surfaces", ignore_errors=True)  # or their kernels would not be called
    run_everything()
    from crowd_addon.core.maths.shipped_kernels import save

    shutil.rmtree(shipped, ignore_errors=True)
    shipped.mkdir()
    for file in cache.rglob("*.nbc"):
        (arguments, *_), compiled = pickle.loads(file.read_bytes())
        with suppress(ImportError):  # its module is gone, and so nothing deleted its folder
            import_module(compiled[1].modname)
            save(shipped, arguments, compiled)
    print(f"Compiled {len(list(shipped.iterdir()))} kernels for {name}", flush=True)
    for file in cache.glob("kernels/library-*/*.npz"):  # the built-in walks
        shutil.copy(file, shipped)


def run_everything() -> None:
    """Run every warm-up, then simulate each sample and bake a moment of it."""
    import bpy

    import crowd_addon
    from crowd_addon import api
    from crowd_addon.blender import workflow
    from crowd_addon.blender.characters.mannequin.library import built_in_walks
    from crowd_addon.blender.characters.mannequin.manners import WALKERS
    from crowd_addon.blender.properties.settings import settings_of
    from crowd_addon.worker.compiling import compile_everything

    print("Compiling what the warm-ups need", flush=True)
    compile_everything(None, lambda stage, part: None)
    for number in range(len(WALKERS)):
        built_in_walks(number)
    crowd_addon.register()
    try:
        for path in sorted((ROOT / "sample_blends").glob("*.blend")):
            print(f"Compiling what {path.name} needs", flush=True)
            bpy.ops.wm.open_mainfile(filepath=str(path))
            scene = bpy.data.scenes[0]
            for people in settings_of(scene).populations:
                people.count = min(people.count, FEW_AGENTS)
            api.simulate(workflow.prepare(scene).scenario)
            scene.frame_end = scene.frame_start + FEW_FRAMES
            workflow.bake(scene)
    finally:
        crowd_addon.unregister()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
    sys.stdout.flush()
    os._exit(0)  # bpy 4.5 may hang on its way out
