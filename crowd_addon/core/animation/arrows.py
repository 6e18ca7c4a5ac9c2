"""Works out where each arrow is: on the string, in the air, and in the ground or a body."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..maths.rotations import matrix_of, norm, unit
from ..maths.signals import interpolated
from ..recording.acts import Act
from ..recording.excerpts import columns_of
from ..recording.recording import Recording
from ..runtime.ticks import TICK
from ..scenario.combat import ARROW_GRAVITY, BOW_HEIGHT

LENGTH, STUCK = 0.8, 0.12  # m of an arrow, and of its tip that is in what it has hit
FOREVER = 1e5  # s
KEYS = 14  # of an arrow that follows a clip
COLLAPSE = 1.0  # s in which a body without a known fall reaches the ground


class Stretches(NamedTuple):
    """Holds spans of time in which an arrow's tip and its direction each change evenly."""

    arrow: np.ndarray  # (stretches,) its number
    span: np.ndarray  # (stretches, 2) s
    tip: np.ndarray  # (stretches, 3) at the start
    velocity: np.ndarray
    gravity: np.ndarray  # (stretches,) m/s²
    way: np.ndarray  # (stretches, 3) that it points at the start
    turning: np.ndarray  # what that changes by in a second


class Track(NamedTuple):
    """Holds how something moves during a clip, as seen from the root of a body of size 1."""

    seconds: np.ndarray  # (keys,) from the clip's start
    place: np.ndarray  # (keys, 3)
    axes: np.ndarray  # (keys, 3, 3)


# Returns, for a column of the recording and a clip, the nocked arrow or the falling chest.
TrackOf = Callable[[int, str], Track | None]


def arrow_stretches(recording: Recording, sizes: np.ndarray, track_of: TrackOf) -> Stretches | None:
    """Return the stretches of all arrows in a recording, or None if it has none."""
    arrows = [act for act in recording.acts if act.kind == "arrow"]
    if not arrows:
        return None
    columns = {agent: column for column, agent in enumerate(recording.agent_id.tolist())}
    deaths = {act.agent: act for act in recording.acts if act.kind == "death"}
    shots: dict[int, list[Act]] = defaultdict(list)
    for act in (each for each in recording.acts if each.kind == "shot"):
        shots[act.agent].append(act)
    spans = np.array([(act.start, act.end) for act in arrows])
    archers = columns_of(recording.agent_id, [act.agent for act in arrows])
    starts = recording.position[_frames(recording, spans[:, 0]), archers].astype(float)
    starts[:, 2] += BOW_HEIGHT * sizes[archers]
    ends, parts = np.array([act.point for act in arrows]), list[Stretches]()
    for number, act in enumerate(arrows):
        column = columns[act.agent]
        shot = next((x for x in shots[act.agent] if x.start < act.start < x.end), None)
        if shot and (track := track_of(column, shot.clip)):
            times = track.seconds + act.start - track.seconds[-1]
            places, axes = _in_the_world(recording, column, sizes[column], times, track)
            starts[number] = places[-1] + LENGTH * axes[-1, :, 0]
            parts.append(_between(number, times, places + LENGTH * axes[..., 0], axes[..., 0]))
        if act.other in columns:  # wherever an edit has put it
            ends[number, :2] = recording.position[
                _frames(recording, spans[number, 1]), columns[act.other], :2
            ]
    seconds = np.maximum(np.diff(spans), 1e-3)
    fall = np.array([0, 0, -ARROW_GRAVITY])
    velocity = (ends - starts) / seconds - fall * seconds / 2
    ways, gravity = unit(velocity + fall * seconds), np.full(len(arrows), ARROW_GRAVITY)
    numbers, falling = np.arange(len(arrows)), np.tile(fall, (len(arrows), 1))
    parts.append(Stretches(numbers, spans, starts, velocity, gravity, velocity, falling))
    is_stuck = np.array([act.other < 0 for act in arrows])
    rest, still = np.c_[spans[:, 1], np.full(len(spans), FOREVER)], 0 * velocity
    stuck = Stretches(numbers, rest, ends + STUCK * ways, still, 0 * gravity, ways, still)
    parts.append(Stretches(*(each[is_stuck] for each in stuck)))
    parts += _in_bodies(recording, sizes, track_of, arrows, ends, ways, columns, deaths)
    return Stretches(*map(np.concatenate, zip(*parts, strict=True)))


def _in_bodies(
    recording: Recording,
    sizes: np.ndarray,
    track_of: TrackOf,
    arrows: list[Act],
    ends: np.ndarray,
    ways: np.ndarray,
    columns: Mapping[int, int],
    deaths: Mapping[int, Act],
) -> Iterator[Stretches]:
    """Yield the stretches of the arrows that go down with those whom they have killed."""
    falls = {fall.agent: fall for fall in recording.falls if fall.kind == "fall"}
    for number, act in enumerate(arrows):
        if (column := columns.get(act.other)) is None:
            continue
        death, fall = deaths.get(act.other), falls.get(act.other)
        if death and (track := track_of(column, death.clip)):
            times = act.end + track.seconds
            places, axes = _in_the_world(recording, column, sizes[column], times, track)
        elif fall:
            at = np.linspace(0, len(fall.places) - 1, KEYS)
            times, places = act.end + at * TICK, interpolated(fall.places, at)
            axes = matrix_of(unit(interpolated(fall.turns[:, 0], at)))
        else:
            times, axes = act.end + np.linspace(0, COLLAPSE, KEYS), np.tile(np.eye(3), (KEYS, 1, 1))
            places = recording.position[_frames(recording, times), column].astype(float)
            places[:, 2] += np.interp(times, times[[0, -1]], (ends[number, 2] - places[0, 2], 0.2))
        turned = axes @ axes[0].T @ ways[number]
        yield _between(
            number, np.append(times, FOREVER), *(np.r_[x, x[-1:]] for x in (places, turned))
        )


def _frames(recording: Recording, seconds: np.ndarray) -> np.ndarray:
    return np.rint(seconds * recording.fps).astype(int).clip(0, len(recording.active) - 1)


def _in_the_world(
    recording: Recording, column: int, size: float, times: np.ndarray, track: Track
) -> tuple[np.ndarray, np.ndarray]:
    """Return a track's places and axes on an agent's root at these times."""
    frames = _frames(recording, times)
    heading = recording.heading[frames, column].astype(float)
    turns = np.tile(np.eye(3), (len(times), 1, 1))
    turns[:, 0, 0] = turns[:, 1, 1] = np.cos(heading)
    turns[:, 1, 0], turns[:, 0, 1] = np.sin(heading), -np.sin(heading)
    places = recording.position[frames, column] + size * (turns @ track.place[..., None])[..., 0]
    return places, turns @ track.axes


def _between(number: int, times: np.ndarray, tips: np.ndarray, ways: np.ndarray) -> Stretches:
    """Return the stretches that lead an arrow from key to key."""
    seconds, spans = np.maximum(np.diff(times), 1e-6)[:, None], np.c_[times[:-1], times[1:]]
    velocity, turning = np.diff(tips, axis=0) / seconds, np.diff(ways, axis=0) / seconds
    numbers = np.full(len(spans), number)
    return Stretches(numbers, spans, tips[:-1], velocity, 0 * norm(velocity), ways[:-1], turning)
