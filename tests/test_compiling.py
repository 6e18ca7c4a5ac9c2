"""Compiling on several cores, in the background, and without numba's internals."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from crowd_addon.core.maths import kernel_signatures
from crowd_addon.core.system.file_lock import try_lock

ROOT = Path(__file__).parents[1]

SMALL_WARM_UPS = """
import sys
from crowd_addon.core.maths.kernel_signatures import listed_signatures
from crowd_addon.worker import compiling
names = ["ground_warm_up", "looks_warm_up"]
def misses():
    return sum(x.kernel.stats.cache_misses.total() for x in listed_signatures(names))
"""

# This process compiles nothing until its helper has stored a kernel.
WITH_A_HELPER = f"""{SMALL_WARM_UPS}
import time
compiling._KERNELS_PER_PROCESS, total = 1, len(listed_signatures(names))
def wait(stage, part):
    deadline = time.monotonic() + 200
    while len(compiling._missing(names)) == total and time.monotonic() < deadline:
        time.sleep(0.1)
compiling.compile_listed(names, 2, wait)
own = misses()
compiling.run_warm_up(names[0])
assert own < total, "the helper compiled nothing"
assert misses() == own, "the warm-up compiled what was stored already"
"""

IN_THE_BACKGROUND = """
import os, sys, bpy, crowd_addon
from crowd_addon.blender.background import compiling
from crowd_addon.core.maths.warm_up_notes import note_warmed_up, warm_up_folder
from crowd_addon.core.system.file_lock import try_lock
crowd_addon.register()
assert not bpy.app.timers.is_registered(compiling._tick), "there is no window"
with try_lock(warm_up_folder() / "everything.lock"):  # as another Blender would
    compiling.start()
    assert compiling._running[0]._process.wait(200) == 0
    assert not list(warm_up_folder().parents[1].rglob("*.nbc"))
assert compiling._tick() is None
compiling.start()
compiling.start()
(compiler,) = compiling._running
crowd_addon.unregister()
assert compiler.has_ended
note_warmed_up("everything")
compiling.start()
assert not compiling._running and "numba" not in sys.modules
os._exit(0)
"""

CHANGES = {
    "names are gone": """
del caching.UserProvidedCacheLocator, compiler.Compiler, cpu.CPUTargetOptions
""",
    "calls have changed": """
def changed(*arguments, **options):
    raise TypeError("takes other arguments now")
caching.IndexDataCacheFile.load = caching.IndexDataCacheFile.save = changed
codegen.JITCodeLibrary = type("Library", (), {"__init__": changed})
del environment._rebuild_env
""",
}

KERNEL = """
import numba
from numba.core import caching, codegen, compiler, cpu, environment
numba.njit(lambda: 0)()  # numba itself takes what it needs
{change}
from crowd_addon.core.maths.kernel import inlined, kernel, routine, stack_doubles

@inlined
def twice(number):
    return 2 * number

@routine
def plus_one(number):
    return twice(number) + 1

@kernel
def total(count):
    terms = stack_doubles(2)
    terms[0], terms[1] = plus_one(count), 0.5
    return terms[0] + terms[1]

assert total(20) == 41.5
"""


def run(tmp_path, code):
    (tmp_path / "script.py").write_text(code)
    environment = {"CROWD_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    environment = {**os.environ, **environment, "NUMBA_NUM_THREADS": "2"}
    subprocess.run([sys.executable, tmp_path / "script.py"], env=environment, check=True)


def test_processes_share_the_kernels_of_a_warm_up(tmp_path):
    run(tmp_path, WITH_A_HELPER)


def test_blender_compiles_in_the_background_once_and_ends_that_when_disabled(tmp_path):
    run(tmp_path, IN_THE_BACKGROUND)


@pytest.mark.parametrize("change", CHANGES)
def test_kernels_compile_plainly_if_numbas_internals_differ(tmp_path, change):
    run(tmp_path, KERNEL.format(change=CHANGES[change]))
    assert not list(tmp_path.rglob("*.nbc"))


def test_the_internals_of_this_numba_are_used(tmp_path):
    checks = """
from crowd_addon.core.maths import kernel as module, link_only
assert link_only._can_link() and len(module._OPTIONS) == 4 and len(module._CALLEE_OPTIONS) == 2
"""
    run(tmp_path, KERNEL.format(change="") + checks)
    assert list(tmp_path.rglob("*.nbc"))


def test_a_lock_has_one_holder_at_a_time(tmp_path):
    with try_lock(tmp_path / "lock") as first, try_lock(tmp_path / "lock") as second:
        assert (first, second) == (True, False)
    with try_lock(tmp_path / "lock") as again:
        assert again


@pytest.mark.skipif(sys.platform == "win32", reason="numpy 1 has narrower integers there")
def test_the_list_of_signatures_is_current(tmp_path):
    command = [sys.executable, ROOT / "scripts/list_kernels.py", tmp_path / "list.json"]
    subprocess.run(command, check=True)
    found, listed = (json.loads(x.read_text()) for x in (command[-1], kernel_signatures.FILE))
    assert found == listed, "Run scripts/list_kernels.py"
