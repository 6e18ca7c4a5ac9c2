"""Starts the worker process, and loads the add-on there the way that Blender did."""

import ctypes
import importlib
import importlib.util
import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType


def main(folder: Path) -> None:
    """Load the add-on, and do the task that the folder's job.json names."""
    job = json.loads((folder / "job.json").read_text())
    sys.path[:] = job["path"]
    if "bpy" not in sys.modules:  # Blender has loaded its own
        _load_cpp_runtime(folder)
    _load_package(job["package"], Path(__file__).parents[1])
    lifeline = importlib.import_module(f"{job['package']}.lifeline")
    lines = lifeline.end_with_parent(lambda: shutil.rmtree(folder, ignore_errors=True))
    importlib.import_module(f"{job['package']}.{job['module']}").run(folder, job["task"], lines)


def _load_cpp_runtime(folder: Path) -> None:
    """Load the C++ runtime that llvmlite brings on Windows, under the name that others ask for.

    Blender's Python has none, and the system's may be missing, or too old for MuJoCo.
    """
    found = (x for path in sys.path for x in Path(path).glob("llvmlite.libs/msvcp140-*.dll"))
    if runtime := next(found, None):
        with suppress(OSError):  # the system's is then tried, and named if it fails
            ctypes.CDLL(str(shutil.copyfile(runtime, folder / "msvcp140.dll")))


def _load_package(name: str, folder: Path) -> None:
    """Import the add-on from a folder, under the name that it has in the parent process.

    An extension is named `bl_ext.<repository>.<id>`, whose parents exist only in Blender.
    """
    parts = name.split(".")
    for depth in range(1, len(parts)):
        parent = ModuleType(".".join(parts[:depth]))
        parent.__path__ = []
        sys.modules[parent.__name__] = parent
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
