"""The table and the contact sheet from which a take is picked."""

import csv
from collections.abc import Sequence
from math import ceil, sqrt
from pathlib import Path

from ..core.data.files import written_whole
from ..export.plain_text import as_cell
from .takes import PICTURE, Outcome, Take

Results = Sequence[tuple[Take, Outcome]]

_PER_SHEET = 36
_TILE = 4.8  # inches wide, at 100 pixels each


def notes_of(outcome: Outcome) -> str:
    return outcome.message or ", ".join(f"{kind} {n}" for kind, n in outcome.warnings.items())


def table_of(results: Results) -> list[list[object]]:
    """The first row is the header."""
    keys = list(results[0][0].changes)
    rows: list[list[object]] = [["take", "seed", *keys, "status", "agents", "seconds", "notes"]]
    for take, outcome in results:
        values = [take.name, "" if take.seed is None else take.seed, *take.changes.values()]
        rows.append([*values, outcome.status, outcome.agents, outcome.seconds, notes_of(outcome)])
    return rows


def lines_of(results: Results) -> list[str]:
    """A take's name holds its seed and values, so those columns are left out."""
    rows = [[str(cell) for cell in (row[0], *row[-4:])] for row in table_of(results)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def save_table(results: Results, path: Path) -> None:
    # With a byte-order mark, without which Excel garbles accents.
    with written_whole(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        for row in table_of(results):
            csv.writer(file).writerow(as_cell(x) if isinstance(x, str) else x for x in row)


def save_sheets(results: Results, folder: Path) -> list[Path]:
    pages = [results[first : first + _PER_SHEET] for first in range(0, len(results), _PER_SHEET)]
    paths = [folder / f"takes{f'-{n + 1}' * (n > 0)}.png" for n in range(len(pages))]
    for page, path in zip(pages, paths, strict=True):
        _save_sheet(page, path)
    return paths


def _save_sheet(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure
    from PIL import Image  # comes with matplotlib

    columns = ceil(sqrt(len(results)))
    rows = ceil(len(results) / columns)
    figure = Figure(figsize=(columns * _TILE, rows * _TILE * 0.68), layout="constrained")
    for place, (take, outcome) in enumerate(results, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_axis_off()
        notes = notes_of(outcome) if outcome.status == "done" else outcome.status
        color = "firebrick" if notes else "black"
        axes.set_title(f"{take.name}\n{notes}".strip(), fontsize=9, color=color, parse_math=False)
        if outcome.status == "done":
            with Image.open(take.file(".png")) as picture:
                picture.thumbnail((PICTURE, PICTURE))
                axes.imshow(picture)
    with written_whole(path) as draft:
        figure.savefig(draft, dpi=100)
