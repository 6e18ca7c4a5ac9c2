"""Keeps recordings in the .blend, on a mesh that has no vertices and is in no scene.

On a data-block of their own, they are not copied each time that the scene changes.
"""

import io
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.errors import CrowdError
from ...core.recording.excerpts import BY_FRAME
from ...core.recording.recording import Recording
from ..access.tag import TAG
from ..looks.appearance import Appearance

_MOTION, _APPEARANCE = "crowd_motion", "crowd_likeness"


def store(name: str, motion: Recording | None, appearance: Appearance) -> Mesh:
    """Store a recording and its agents' looks on a new mesh.

    It is removed with the next bake once nothing points to it.
    """
    packed = motion and _packed(motion)
    mesh = bpy.data.meshes.new(name)
    mesh[TAG] = name
    store_appearance(mesh, appearance)
    if packed:
        mesh[_MOTION] = packed
    return mesh


def is_stored_recording(data: Any) -> bool:
    return isinstance(data, Mesh) and bool(data.get(_APPEARANCE))


def remove_unused() -> None:
    """Remove the stored recordings that nothing points to."""
    unused = (mesh for mesh in bpy.data.meshes if not mesh.users and mesh.is_editable)
    bpy.data.batch_remove([mesh for mesh in unused if is_stored_recording(mesh)])


def store_appearance(mesh: Mesh, appearance: Appearance) -> None:
    # As np.savez_compressed writes it, at a level that takes a third of the time.
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in appearance.to_arrays().items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, values, allow_pickle=False)
    mesh.pop(_APPEARANCE, None)  # Blender cuts bytes that replace others at the first zero
    mesh[_APPEARANCE] = file.getvalue()


def motion_in(mesh: Any) -> Recording | None:
    """Unpack the recording that is stored on a mesh, or return None."""
    if mesh is None or _MOTION not in mesh:
        return None
    try:
        planes = np.frombuffer(zlib.decompress(mesh[_MOTION]), np.uint8).reshape(4, -1)
    except (zlib.error, ValueError, TypeError) as error:
        raise CrowdError(
            f"The motion in '{mesh.name}' is damaged. Unfreeze its agents, and bake again"
        ) from error
    try:
        with tempfile.TemporaryDirectory(prefix="crowd-") as folder:
            (path := Path(folder, "motion.npz")).write_bytes(planes.T.tobytes())
            changes = Recording.load(path)
    except OSError as error:
        raise CrowdError(
            f"Could not unpack the motion in '{mesh.name}': {error.strerror}. "
            "Free some space in the temporary folder, or set TMPDIR to a larger disk"
        ) from error
    return _recoded(changes, lambda bits: np.cumsum(bits, axis=0, dtype=bits.dtype))


def appearance_in(mesh: Any) -> Appearance | None:
    """Unpack the appearance that is stored on a mesh, or return None."""
    if mesh is None or _APPEARANCE not in mesh:
        return None
    with np.load(io.BytesIO(mesh[_APPEARANCE]), allow_pickle=False) as arrays:
        return Appearance.from_arrays(dict(arrays))


def _packed(motion: Recording) -> bytes:
    """Compress a recording without loss.

    From frame to frame the high bytes hardly change, so they are put together.
    """
    changes = _recoded(motion, lambda bits: np.diff(bits, axis=0, prepend=0 * bits[:1]))
    with tempfile.TemporaryDirectory(prefix="crowd-") as folder:
        changes.save(path := Path(folder, "motion.npz"))
        data = path.read_bytes()
    data += bytes(-len(data) % 4)  # a zip file may have bytes after its end
    return zlib.compress(np.frombuffer(data, np.uint8).reshape(-1, 4).T.tobytes(), 3)


def _recoded(motion: Recording, code: Any) -> Recording:
    """Apply `code` to a recording's frames.

    `code` gets the bits of each array of frames as whole numbers, which add up exactly.
    """
    arrays: dict[str, Any] = {}
    for name in BY_FRAME:
        values = getattr(motion, name)
        if values.dtype.kind == "f":
            arrays[name] = code(values.view(f"u{values.itemsize}")).view(values.dtype)
    return replace(motion, **arrays)
