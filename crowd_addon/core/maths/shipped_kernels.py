"""Reads and writes the compiled kernels that come in the extension's zip.

They are compiled for any processor of a platform, and under another package name than Blender
gives the add-on. A kernel that is not among them, or cannot be loaded, is compiled as usual.
"""

import hashlib
import io
import pickle
import platform
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import environment, serialize

from .kernel_cache import source_digest

FOLDER = Path(__file__).parents[2] / "kernels"
_PACKAGE = __name__.removesuffix(".core.maths.shipped_kernels")
_BUILT_AS = "crowd_addon"


def file_name(module: str, kernel: str, arguments: tuple[Any, ...]) -> str:
    """Return a name that changes with all that a kernel's machine code depends on."""
    path = module.removeprefix(_PACKAGE).split(".")
    source = Path(str(sys.modules[module].__file__))
    system = sys.platform, platform.machine(), sys.implementation.cache_tag, numba.__version__
    facts = path, kernel, source_digest(source), list(map(_described, arguments)), system
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def path_of(module: str, kernel: str, arguments: tuple[Any, ...]) -> Path:
    """Return where a kernel is if it was shipped."""
    return FOLDER / file_name(module, kernel, arguments)


def save(folder: Path, arguments: tuple[Any, ...], compiled: tuple[Any, ...]) -> None:
    """Write a kernel, as numba's cache holds it, into a folder that will be shipped."""
    name = file_name(compiled[1].modname, compiled[1].qualname, arguments)
    (folder / name).write_bytes(zlib.compress(serialize.dumps(compiled)))


def load(module: str, kernel: str, arguments: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """Return a shipped kernel as numba's cache holds one, or None. zlib refuses a damaged file."""
    with suppress(OSError, zlib.error):
        packed = path_of(module, kernel, arguments).read_bytes()
        compiled: tuple[Any, ...] = _Renaming(io.BytesIO(zlib.decompress(packed))).load()
        compiled[1].modname = module
        return compiled
    return None


def _described(kind: Any) -> Any:
    """Describe a numba type in full. A bundle's own name says nothing of its members."""
    members = getattr(kind, "members", None)
    if not isinstance(members, dict):
        return str(kind)
    return str(kind), kind.rows, [(name, _described(x), at) for name, (x, at) in members.items()]


def _renamed(module: str) -> str:
    top, dot, rest = module.partition(".")
    return _PACKAGE + dot + rest if top == _BUILT_AS else module


class _Renaming(pickle.Unpickler):
    """Unpickles what refers to the package by the name that it was built under."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(_renamed(module), name)
        if found is environment._rebuild_env:
            return lambda owner, *rest: found(_renamed(owner), *rest)
        return found
