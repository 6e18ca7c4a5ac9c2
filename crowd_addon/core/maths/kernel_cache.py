"""Picks the folders in which compiled kernels are kept.

numba's own cache returns stale code after an edit to a callee in another file, and breaks when
a file is imported under a second package name. So each module gets a folder that is named after
the package and after the sources of all that the module imports.
"""

import hashlib
import os
import re
import shutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# kernel.py imports these only if numba allows, which the pattern above does not see.
_OPTIONAL_IMPORTS = {"kernel.py": ("kernel_files.py", "link_only.py")}


def _user_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or "~/AppData/Local")
    if sys.platform == "darwin":
        return Path("~/Library/Caches")
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")


@cache
def cache_root() -> Path:
    """Return the cache's folder, which need not exist and may be read-only."""
    root = Path(os.environ.get("CROWD_CACHE_DIR") or _user_cache() / "autonomous-crowds")
    try:
        return root.expanduser()
    except RuntimeError:  # the user has no home folder, so nothing is kept
        return Path(os.devnull)


@cache
def _read(source: Path) -> tuple[bytes, list[Path]]:
    """Return a source file's bytes, and the files that it imports relatively."""
    text = source.read_bytes()
    imported = []
    for dots, module, names in _RELATIVE_IMPORT.findall(text):
        base = source.parents[len(dots) - 1].joinpath(*module.decode().split("."))
        imported += [base, *(base / name for name in re.findall(r"\w+", names.decode()))]
    files = [file for path in imported for file in (path.with_suffix(".py"), path / "__init__.py")]
    files += map(source.with_name, _OPTIONAL_IMPORTS.get(source.name, ()))
    return text, [path for path in files if path.is_file()]


def source_digest(source: Path) -> str:
    """Return a hash of a source file and of all that it imports, however indirectly."""
    files = [source]
    for file in files:
        files += [path for path in dict.fromkeys(_read(file)[1]) if path not in files]
    return hashlib.sha256(b"".join(_read(file)[0] for file in files)).hexdigest()[:12]


@cache
def cache_folder(module: str, source: Path) -> Path:
    """Return the folder for a module's compiled kernels, and delete its outdated ones."""
    identity = hashlib.sha256(f"{module} {source}".encode()).hexdigest()[:8]
    folder = cache_root() / "kernels" / f"{source.stem}-{identity}-{source_digest(source)}"
    with suppress(OSError):
        if not folder.exists():
            for outdated in set(folder.parent.glob(f"{source.stem}-{identity}-*")) - {folder}:
                shutil.rmtree(outdated, ignore_errors=True)
    return folder
