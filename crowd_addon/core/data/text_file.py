"""Text as editors really save it."""

import codecs
import unicodedata
from pathlib import Path

from .errors import CrowdError

LARGEST_FILE = 1_000_000_000  # bytes


def read_text(path: Path) -> str:
    try:
        path = _as_spelled_on_disk(path)
        with path.open("rb") as file:  # a pipe has no size, so the read is bounded too
            is_huge = path.stat().st_size > LARGEST_FILE
            raw = b"" if is_huge else file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise CrowdError(f"Cannot read '{path}': {reason}. Check the path") from error
    if is_huge or len(raw) > LARGEST_FILE:
        raise CrowdError(f"'{path}' is larger than {LARGEST_FILE:,} bytes. Simplify or shorten it")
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


def _as_spelled_on_disk(path: Path) -> Path:
    """A Mac stores an accent apart from its letter, and most editors do not."""
    others = (Path(unicodedata.normalize(form, str(path))) for form in ("NFC", "NFD"))
    return next((each for each in (path, *others) if each.exists()), path)
