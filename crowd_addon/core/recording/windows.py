"""Shows a recording through another range of frames, without changing any of them."""

from dataclasses import replace
from typing import Any

from .excerpts import BY_FRAME
from .recording import Recording
from .rides import CHANNELS


def trimmed(recording: Recording, first: int, frames: int) -> Recording:
    """Return so many frames of a recording, from its sample `first`."""
    if (first, frames) == (0, len(recording.active)):
        return recording
    own = slice(first, first + frames)
    arrays = {name: getattr(recording, name)[own] for name in BY_FRAME}
    rides = [
        replace(ride, **{name: getattr(ride, name)[own] for name in (*CHANNELS, "shown")})
        for ride in recording.rides
    ]
    records, number = records_from(recording, first, frames), recording.first_frame + first
    return replace(recording, first_frame=number, rides=rides, **arrays, **records)


def records_from(recording: Recording, first: int, frames: int) -> dict[str, Any]:
    """Return the acts, falls, throws and report of so many frames, timed from sample `first`."""
    since, last, report = first / recording.fps, (frames - 1) / recording.fps, recording.report
    acts = [replace(x, start=x.start - since, end=x.end - since) for x in recording.acts]
    falls = [replace(x, start=x.start - since) for x in recording.falls]
    throws = [replace(x, start=x.start - since, rises=x.rises - since) for x in recording.throws]
    events = [replace(x, time=x.time - since) for x in report.events]
    return {
        "acts": [x for x in acts if x.end > 0 and x.start <= last],
        "falls": [x for x in falls if x.start <= last],
        "throws": [x for x in throws if x.start <= last],
        "report": replace(
            report,
            warnings=[
                replace(x, time=min(max(x.time - since, 0.0), last)) for x in report.warnings
            ],
            events=[x for x in events if -1e-4 <= x.time <= last + 1e-4],
        ),
    }
