"""Text as editors really save it."""

import codecs
from pathlib import Path

from .errors import CrowdError


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise CrowdError(f"Cannot read '{path}': {reason}. Check the path") from error
    encoding = "utf-8-sig"
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif len(raw) > 1 and raw[:2].count(0) == 1:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        # Outside names and comments these files are ASCII, so a wrong guess changes no result.
        text = raw.decode("cp1252", errors="replace")
    if "\0" in text:
        raise CrowdError(f"'{path}' is not a text file. Check the path, or save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
