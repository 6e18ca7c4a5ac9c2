"""Users' names, made safe for the places that they are written to."""

import re

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # on Windows


def as_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return (
        f"'{text}" if text.lstrip().startswith(tuple("=+-@")) or text[:1] in ("\t", "\r") else text
    )


def as_file_name(text: str, longest: int = 60) -> str:
    """One part of a path on any system, which names no other folder and is no option."""
    name = re.sub(r"[^\w=. -]", "_", text).strip(" .-").encode()[:longest].decode(errors="ignore")
    return f"_{name}" if not name or _RESERVED.match(name) else name.rstrip(" .")
