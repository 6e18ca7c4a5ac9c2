"""Keeps the built-in library's cuts on disk, since making them takes seconds.

A zip brings these files beside its kernels.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ....core.errors import CrowdError
from ....core.io.files import opened_arrays, written_whole
from ....core.library.clips import Cut, LibraryClip, ReferenceBody, Tag
from ....core.maths.kernel_cache import cache_folder, source_digest

_MAKER = Path(__file__).with_name("library.py")
_FIELDS = "name", "poses", "place", "heading", "contact", "is_loop", "is_mirrored"


def kept_cuts(name: str, body: ReferenceBody, make: Callable[[], list[Cut]]) -> tuple[Cut, ...]:
    """Return cuts that each span a whole clip: from the zip, from the cache, or newly made."""
    from ....core.maths.shipped_kernels import FOLDER  # loads numba, which registering must not

    path = cache_folder(__name__, _MAKER) / f"{name}-{source_digest(_MAKER)}.npz"
    for file in (FOLDER / path.name, path):
        with suppress(Exception):  # zipfile and numpy raise many kinds of error on a damaged file
            return _load(file, body)
    cuts = make()
    with suppress(OSError, CrowdError):  # a cache that cannot be written only costs time
        _save(cuts, path)
    return tuple(cuts)


def _load(path: Path, body: ReferenceBody) -> tuple[Cut, ...]:
    cuts = []
    with opened_arrays(path) as stored:
        for number, tag in enumerate(stored["tags"].tolist()):
            arrays: dict[str, Any] = {field: stored[f"{number}.{field}"] for field in _FIELDS}
            clip = LibraryClip(
                body=body, **{k: x if x.ndim else x.item() for k, x in arrays.items()}
            )
            cuts.append(Cut(clip, 0, len(clip.poses), Tag[tag]))
    return tuple(cuts)


def _save(cuts: list[Cut], path: Path) -> None:
    arrays = {f"{n}.{x}": getattr(cut.clip, x) for n, cut in enumerate(cuts) for x in _FIELDS}
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, tags=[cut.tag.name for cut in cuts], **arrays)
