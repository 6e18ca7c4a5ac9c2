"""Brings a party to a place at a time, and leaves its path as it was for as long as is natural."""

from typing import NamedTuple

import numpy as np

from ..errors import CrowdError
from ..maths.rotations import wrapped
from ..recording.recording import Recording
from .detours import LEAD, RAMP, WALKING, Detour, Party
from .edits import Pin
from .lines import along, flat, marks_of, ways_of

TRIES = 60  # frames at which leaving the path is weighed
EASY, SLOWEST = 1.12, 0.7  # of its own pace, between which nobody notices a change
GENTLE = np.radians(35)  # by which a walker turns off its path
PASSING = np.radians(80)  # between its way and the pin's, up to which it need not stop to turn
THERE = 0.03  # m or radians


class Pinned(NamedTuple):
    """Holds a party's motion with a pin, and how well that was met."""

    motion: Recording
    arrives: float  # s
    short: float  # m of its way that are left at the pin's time
    aside: float  # m from the pin to the nearest walkable place


def pinned(party: Party, pin: Pin, place: np.ndarray, since: float) -> Pinned:
    """Lead a party to a place for a pin. Its motion up to `since` stays as it is."""
    (spot,), (region,) = party.router.places(place[None])
    if region < 0:
        raise CrowdError("cannot stand at the target. Move that onto the ground")
    aside, due = float(abs(flat(spot - place))), round(pin.time * party.fps)
    turn = wrapped(party.heading[due] - pin.heading)
    if not pin.stop and party.shown[due] and max(abs(turn), *abs(party.center[due] - spot)) < THERE:
        return Pinned(party.own, pin.time, 0.0, aside)
    for first in _departures(party, pin, spot, due, int(np.ceil(since * party.fps))):
        if (result := _leaving_at(first, party, pin, spot)).arrives <= due / party.fps:
            break
    return result._replace(aside=aside)


def _leaving_at(first: int, party: Party, pin: Pin, spot: np.ndarray) -> Pinned:
    """Lead a party from a frame on to a walkable place, as near to a pin's time as it can."""
    due = round(pin.time * party.fps)
    detour = Detour(party, first)
    line = detour.line_to(spot[None])
    length, askew = marks_of(line)[-1], abs(wrapped(np.angle(ways_of(line)[-1]) - pin.heading))
    joined = party.way_back(spot, first)
    dawdles = detour.frames_for(line, SLOWEST * party.cruise, party.cruise) < due - first
    halts = _halts(party, pin, spot) or dawdles or joined is None
    passes = not halts and askew < PASSING and length > 1
    if askew < PASSING and length > 1:
        line = detour.line_to(spot[None], pin.heading)
    detour.set_out(line)
    speed = party.cruise * passes
    turn = float(np.angle(ways_of(line)[-1]) - pin.heading)
    turning = 0 if passes else detour.frames_to_turn(turn if length > 0.3 else np.pi)
    least, time = detour.frames_for(line, party.fastest, speed), due - detour.frame
    if not passes and time - turning > detour.frames_for(line, SLOWEST * party.cruise, 0):
        frames = detour.frames_for(line, 0.9 * party.cruise, 0)  # and then it waits
    else:
        frames = max(time - turning, least)
    detour.walk(line, frames, speed)
    late = max(detour.frame - due, 0)
    if not passes:
        left = max(due - detour.frame, 1)
        needed = detour.frames_to_turn(pin.heading - detour.heading)
        detour.turn(pin.heading, max(min(needed, left), needed // 2))
        detour.stand(due + late + round(pin.stop * party.fps) - detour.frame)
    motion = detour.go_on(joined)
    path = motion.position.mean(axis=1)[due : due + late + 1].astype(float)
    short = marks_of(np.r_[path, [spot]])[-1] * bool(late)
    return Pinned(motion, (due + late * (short > THERE)) / party.fps, float(short), 0.0)


def _halts(party: Party, pin: Pin, spot: np.ndarray) -> bool:
    """Tell whether a pin asks for a stop, or faces a wall that leaves no room to walk on."""
    return bool(pin.stop) or party.router.clear(spot, LEAD * np.exp(1j * pin.heading)) < 0.4


def _departures(party: Party, pin: Pin, spot: np.ndarray, due: int, since: int) -> list[int]:
    """Return frames at which to leave for a place: the last easy one, and then more hurried."""
    free = since + np.flatnonzero(party.free[since : party.frames])
    if not len(free):
        raise CrowdError("is never free to walk there. If it sits, give it Own Goals first")
    frames = free[free < due] if free[0] < due else free[:1]
    frames = frames[np.unique(np.linspace(0, len(frames) - 1, TRIES).astype(int))]
    paces, turns, totals = np.full((3, len(frames)), np.inf)
    for at, frame in enumerate(frames.tolist()):
        if (line := party.router.route(party.center[frame], spot)) is None:
            continue
        length, stands = marks_of(line)[-1], party.speed[frame] < WALKING
        ends = along(line, np.array([0, min(1, length), max(length - 1, 0), length]))
        start, _, end = np.angle(np.diff(flat(ends)))
        turn, askew = np.abs(wrapped(np.array([start - party.heading[frame], end - pin.heading])))
        halts = _halts(party, pin, spot) or askew > PASSING
        lost = stands * (RAMP / 2 + party.seconds_to_turn(max(turn - 0.5, 0), frame))
        lost += halts * (RAMP / 2 + party.seconds_to_turn(askew, frame))
        length += 0.1 * askew * (not halts)
        paces[at] = length / max((due - frame) / party.fps - lost, 1e-3) / party.cruise
        paces[at] += 1e6 * ((due - frame) / party.fps < lost)
        # A walker also needs room to curve into the pin's direction, or to brake.
        turns[at] = 0 if stands else turn + np.pi * (length < min(2.5, 1 + halts + 2 * askew))
        turns[at] += np.pi * (not party.has_room(frame, start))
        totals[at] = party.marks[frame] + length
    if np.isinf(totals).all():
        raise CrowdError("finds no way there. Move the target onto ground that it can reach")
    is_easy = (paces <= EASY) & (turns <= GENTLE) & (totals <= totals.min() + 1.5)
    effort = np.maximum(paces, 1) + 0.1 * turns + 0.02 * (totals - totals.min())
    soonest = frames / party.fps + (totals - party.marks[frames]) / party.fastest + 0.1 * turns
    chosen = [*frames[is_easy][-1:], frames[effort.argmin()], frames[soonest.argmin()]]
    return list(dict.fromkeys(map(int, chosen)))
