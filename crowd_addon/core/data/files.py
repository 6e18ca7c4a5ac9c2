"""Writing a file whole or not at all, and reading arrays without running anything."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numpy as np

from .errors import CrowdError


@contextmanager
def opened_arrays(path: str | Path) -> Iterator[Mapping[str, np.ndarray]]:
    """An .npz file. Unlike `np.load`, this takes no other kind of file and always closes it."""
    with Path(path).open("rb") as file, np.lib.npyio.NpzFile(cast(Any, file)) as stored:
        yield stored


def check_writable(path: str | Path) -> None:
    """Refuse an output that cannot be written, before any work is spent on it."""
    target = Path(path)
    if target.is_dir():
        raise CrowdError(f"'{target}' is a folder. Name a file to write")
    if not target.parent.is_dir():
        raise CrowdError(f"The folder '{target.parent}' does not exist. Create it or pick another")
    if not os.access(target.parent, os.W_OK):
        raise CrowdError(f"The folder '{target.parent}' is read-only. Pick another")


@contextmanager
def written_whole(path: str | Path) -> Iterator[Path]:
    """Give a draft, with the same suffix, that replaces `path` if the block ends well."""
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{target.stem[:40]}.{os.getpid()}.draft{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise CrowdError(
            f"Could not write '{path}': {error.strerror or error}. "
            "Free some space or pick another folder"
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
