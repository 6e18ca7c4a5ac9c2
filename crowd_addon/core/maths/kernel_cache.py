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
# These are imported late or only if numba allows, which the pattern above does not see.
_OPTIONAL_IMPORTS = {
    "kernel.py": ("kernel_files.py", "link_only.py"),
    "deferred.py": ("kernel.py", "methods.py"),
}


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
def _read(source: str) -> tuple[bytes, list[str]]:
    """Return a source file's bytes, and the files that it imports relatively.

    Paths are strings here, since a first bake follows thousands of imports.
    """
    text, (folder, name) = Path(source).read_bytes(), os.path.split(source)
    imported = []
    for dots, module, names in _RELATIVE_IMPORT.findall(text):
        ups = [os.pardir] * (len(dots) - 1)
        base = os.path.normpath(Path(folder, *ups, *module.decode().split(".")))
        imported += [base, *(base + os.sep + x for x in re.findall(r"\w+", names.decode()))]
    files = [file for path in imported for file in (f"{path}.py", f"{path}{os.sep}__init__.py")]
    files += [folder + os.sep + each for each in _OPTIONAL_IMPORTS.get(name, ())]
    return text, [path for path in dict.fromkeys(files) if _is_file(path)]


_is_file = cache(os.path.isfile)


def source_digest(source: Path) -> str:
    """Return a hash of a source file and of all that it imports, however indirectly."""
    files, seen = [str(source)], {str(source)}
    for file in files:
        files += [path for path in _read(file)[1] if path not in seen]
        seen.update(_read(file)[1])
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
