"""Exports a recording as CSV, PedPy text or MaxScript, which need no Blender."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import CrowdError
from ..core.io.files import written_whole
from ..core.recording.excerpts import excerpt
from ..core.recording.recording import Recording
from .csv_table import csv_lines
from .formats import FORMATS, format_of
from .maxscript import maxscript_lines
from .pedpy_text import pedpy_lines

_WRITERS = {"csv": csv_lines, "pedpy": pedpy_lines, "maxscript": maxscript_lines}


def export_recording(
    recording: Recording,
    path: str | Path,
    *,
    format: str | None = None,
    agent_ids: Iterable[int] | None = None,
    first_frame: int | None = None,
) -> int:
    """Write a recording to a file, and return how many agents were written.

    `format` is "csv", "pedpy" or "maxscript"; by default, as the suffix says. Frames count from
    `first_frame`; by default, from that of the recording's shot.
    """
    name = format_of(Path(path), format)
    if name not in _WRITERS:
        raise CrowdError(
            f"A recording holds too little for {FORMATS[name].label}. "
            "Export from a .blend file, or pick CSV, PedPy or MaxScript"
        )
    first_frame = recording.first_frame if first_frame is None else first_frame
    if agent_ids is not None:
        wanted = set(agent_ids)
        if strays := sorted(wanted - set(recording.agent_id.tolist())):
            raise CrowdError(f"There is no agent {strays[0]} to export. Check the id")
        recording = excerpt(recording, wanted)
    if not (count := int(recording.active.any(axis=0).sum())):
        raise CrowdError("No agent is ever in the shot, so there is nothing to export")
    # A spreadsheet reads accents only after a byte-order mark, and so does 3ds Max.
    is_plain = name == "pedpy" or all(map(str.isascii, _texts_of(recording)))
    encoding = "utf-8" if is_plain else "utf-8-sig"
    with written_whole(path) as draft, draft.open("w", encoding=encoding, newline="\n") as file:
        file.writelines(_WRITERS[name](recording, first_frame))
    return count


def _texts_of(recording: Recording) -> list[str]:
    """Return the population and clip names in a recording."""
    return [*recording.population_name.tolist(), *{act.clip for act in recording.acts}]
