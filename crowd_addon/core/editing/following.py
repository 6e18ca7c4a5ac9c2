"""Leads a party along a curve. Where the curve keeps to the old path, nothing changes."""

import numpy as np

from ..errors import CrowdError
from ..maths.signals import runs
from ..recording.recording import Recording
from .detours import Detour, Party
from .lines import SPACING, evenly, first_nearest, flat, gaps_to, marks_of, raised, ways_of

SAME = 0.2  # m from the old path, within which a curve counts as untouched
BLEND = 1.5  # m before and after a changed stretch that are walked anew as well
MERGING = 1.5  # m that a party goes along a curve for each meter that it is off it
AT_ITS_START = 1.5  # m


def followed(party: Party, curve: np.ndarray, since: float, aside: float = 0.0) -> Recording:
    """Return a party's motion along a curve from a time on, so many meters to the left of it."""
    frame = int(np.ceil(since * party.fps))
    if not party.free[frame : party.frames].any():
        raise CrowdError("is never free to walk it. If it sits, give it Own Goals first")
    frame += int(party.shown[frame:].argmax())
    curve = ahead_of(party, evenly(curve), frame)
    curve = curve + raised(1j * aside * ways_of(curve))
    places, regions = party.router.places(curve)
    curve[:, 2] = np.where(regions >= 0, places[:, 2], curve[:, 2])
    own = party.own
    if not _changed(party, curve, frame):
        raise CrowdError(
            f"keeps its path, since the curve stays within {SAME * 100:.0f} cm of that. "
            "Drag the curve farther, or use Move"
        )
    while frame < party.frames - 1 and (stretch := _changed(party, curve, frame)):
        own, frame = _along(party, curve, *stretch, frame)
        curve, party = curve[stretch[1] :], Party(own, party.scenario, party.router)
    return own


def ahead_of(party: Party, curve: np.ndarray, frame: int) -> np.ndarray:
    """Return the part of a curve that lies ahead of a party. It may have been drawn backward."""
    here = party.center[frame]
    curve = curve.copy()
    level = np.c_[curve[:, :2], np.full(len(curve), here[2])] if np.ptp(curve[:, 2]) < 1 else curve
    near = first_nearest(level, here)
    later = min(int(np.searchsorted(party.marks, party.marks[frame] + 3)), len(party.marks) - 1)
    course = flat(party.center[later] - here)
    is_against = abs(course) > 1 and (ways_of(curve)[near] / course * abs(course)).real < -0.5
    if is_against and gaps_to(level, here)[0] > AT_ITS_START:
        curve, near = curve[::-1], len(curve) - 1 - near
    if len(curve) - near < 0.5 / SPACING:
        raise CrowdError("is past the end of the curve. Draw it longer, or lower the Start Frame")
    return curve[near:]


def _changed(party: Party, curve: np.ndarray, frame: int) -> tuple[int, int] | None:
    """Return the first and the end index of the first stretch that is off the old path."""
    if len(curve) < 2:
        return None
    old = evenly(party.center[frame:][party.shown[frame:]], SPACING / 2)
    is_off = np.array([gaps_to(old, point).min() > SAME for point in curve])
    if not is_off.any():
        return None
    reach = round(BLEND / SPACING)
    wide = np.convolve(is_off, np.ones(2 * reach + 1))[reach:-reach] > 0
    first, end = runs(wide)[0].tolist()
    return first, end


def _along(
    party: Party, curve: np.ndarray, first: int, end: int, frame: int
) -> tuple[Recording, int]:
    """Walk a stretch of a curve, and return the motion and the frame at which that ends."""
    near = frame + first_nearest(party.center[frame:], curve[first])
    gap = float(gaps_to(party.center[[near]], curve[first])[0])
    room = MERGING * gap * (gap > SAME)
    mark = max(party.marks[near] - room, party.marks[frame])
    free = frame + np.flatnonzero(party.free[frame : party.frames])
    if not len(free):
        return party.own, party.frames
    before = free[party.marks[free] <= mark + 0.02]
    before = before[before <= near] if party.marks[-1] - mark < 0.5 else before
    leaves = int(before[-1] if len(before) else free[0])
    passed = first_nearest(curve[first:end], party.center[leaves]) * SPACING
    entry = max(passed, 0) + max(room - (party.marks[near] - party.marks[leaves]), 0) + 1.0
    stretch = curve[min(first + round(entry / SPACING), (first + end) // 2) : end]
    points = np.r_[stretch[:-3:5], stretch[-1:]]
    places, regions = party.router.places(points, 0.3)
    region = party.router.places(party.center[[leaves]])[1][0]
    if not len(points := places[regions == region]):
        raise CrowdError("finds no way onto the curve. Move that onto ground that it can reach")
    joined = party.way_back(points[-1], leaves)
    detour = Detour(party, leaves)
    if joined is not None and marks_of(np.r_[points[-1:], party.center[[joined]]])[-1] < 1:
        points = points[:-2]
    return detour.go_on(joined, points), detour.frame - round(BLEND * party.fps)
