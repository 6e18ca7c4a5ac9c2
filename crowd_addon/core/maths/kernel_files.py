"""Saves and loads compiled kernels. A file that is damaged or cannot be written only costs time.

This is numba's cache with shorter paths, since Windows ends them at 260 characters, and with a
checksum in each file, since damaged machine code would crash the process.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from numba.core import caching

from . import shipped_kernels
from .kernel_cache import cache_folder

_CHECKSUM = hashlib.sha256().digest_size
_LONGEST_NAME = 20  # characters of a kernel's name; its line number tells it from the others


class _Locator(caching.UserProvidedCacheLocator):
    """Points numba's cache at this add-on's folder for a kernel's module."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)
        self._cache_path = str(cache_folder(function.__module__, Path(source)))

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> "_Locator":
        """Accept the folder even if it is read-only: it may hold kernels to load."""
        return cls(function, source)


class _Naming(caching.CompileResultCacheImpl):
    """Gives a kernel's cache files short names."""

    _locator_classes = [_Locator]

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(fullname.rpartition(".")[2][:_LONGEST_NAME], abiflags)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Reads and writes numba's cache files with a checksum, and ignores damaged ones."""

    def save(self, key: Any, data: Any) -> None:
        # With its key, because an index that is begun anew gives old file names to other code.
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        saved_key, data = super().load(key) or (None, None)
        return data if saved_key == key else None

    def _load_index(self) -> Any:
        return super()._load_index() if _is_whole(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[BytesIO]:
        content = BytesIO()
        yield content
        with super()._open_for_write(path) as file:  # numba's reader stops before the checksum
            file.write(content.getvalue() + hashlib.sha256(content.getvalue()).digest())


def _is_whole(path: str) -> bool:
    """Tell whether a cache file can be read, and matches its checksum."""
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    return hashlib.sha256(content[:-_CHECKSUM]).digest() == content[-_CHECKSUM:]


class KernelFiles(caching.FunctionCache):
    """Saves and loads the machine code of one kernel."""

    _impl_class = _Naming

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def holds(self, arguments: Any, context: Any) -> bool:
        """Tell whether the kernel is in the cache or came with the add-on, and load nothing."""
        function = self._py_func
        return (
            shipped_kernels.path_of(function.__module__, function.__qualname__, arguments).exists()
            or self._cache_file.load(self._index_key(arguments, context.codegen())) is not None
        )

    def load_overload(self, arguments: Any, context: Any) -> Any:
        """Load the kernel from the cache, or else from those that came with the add-on."""
        with suppress(Exception):  # changed internals fail in any way, and it is then compiled
            if (cached := super().load_overload(arguments, context)) is not None:
                return cached
        with suppress(Exception):
            function = self._py_func
            shipped = shipped_kernels.load(function.__module__, function.__qualname__, arguments)
            return shipped and self._impl.rebuild(context, shipped)
        return None

    def save_overload(self, arguments: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or changed internals
            super().save_overload(arguments, compiled)
