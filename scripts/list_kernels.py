"""List the argument types with which each warm-up calls its kernels, in kernel_signatures.json.

Run it after changing a warm-up, a kernel's arguments, or a bundle's fields. It needs bpy.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

ROOT = Path(__file__).resolve().parents[1]


def current_text() -> str:
    """Run every warm-up, and return the list's text. No kernel may have run in this process."""
    os.environ["NUMBA_NUM_THREADS"] = "2"  # so that the parallel loops run on any machine
    sys.path.insert(0, str(ROOT))
    from crowd_addon.core.maths.kernel_signatures import Signature, signatures_in_use, text_of
    from crowd_addon.core.warm_up import POSING, WARM_UPS
    from crowd_addon.core.world.navmesh import cache
    from crowd_addon.worker.compiling import run_warm_up

    listed: dict[str, list[Signature]] = {}
    # A navmesh that comes from the cache would leave its kernels out.
    with TemporaryDirectory() as empty, patch.object(cache, "cache_root", lambda: Path(empty)):
        for name in WARM_UPS:
            before = set(signatures_in_use())
            run_warm_up(name)
            listed[name] = [each for each in signatures_in_use() if each not in before]
    before = set(signatures_in_use())
    bake_a_moment()
    posing = ("core.animation", "core.library", "core.maths")
    listed[POSING] = [
        each
        for each in signatures_in_use()
        if each not in before and each.module.startswith(posing)
    ]
    return text_of(listed)


def bake_a_moment() -> None:
    """Bake two seconds of the sample street, which uses all of the pose pass."""
    import bpy

    import crowd_addon
    from crowd_addon.blender import workflow

    crowd_addon.register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample_blends/street.blend"))
        scene = bpy.data.scenes[0]
        scene.frame_end = scene.frame_start + 48
        workflow.bake(scene)
    finally:
        crowd_addon.unregister()


if __name__ == "__main__":
    # Compiling a kernel also compiles those that it calls, so the list is made from a full cache.
    filling = multiprocessing.get_context("spawn").Process(target=current_text)
    filling.start()
    filling.join()
    target = ROOT / "crowd_addon/core/maths/kernel_signatures.json"
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else target
    path.write_text(current_text(), encoding="utf-8", newline="\n")
