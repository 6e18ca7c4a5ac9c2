"""Works out where each arrow is: on the string, in the air, and in the ground or a body."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..maths.rotations import matrix_of, norm, unit
from ..maths.signals import interpolated
from ..recording.acts import GLANCING, Act
from ..recording.excerpts import columns_of
from ..recording.recording import Recording
from ..recording.throws import Throw
from ..runtime.ticks import TICK
from ..scenario.combat import ARROW_GRAVITY, BOW_HEIGHT
from ..scenario.geometry import Mesh

LENGTH, STUCK = 0.8, 0.12  # m of an arrow, and of its tip that is in what it has hit
FOREVER = 1e5  # s
KEYS = 14  # of an arrow that follows a clip
COLLAPSE = 1.0  # s in which a body without a known fall reaches the ground
CHEST_HEIGHTS = 1.25, 0.2  # m before and after that
REBOUND, LYING = 0.5, 0.02  # m by which an arrow that glances comes back, and lies over the floor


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


# Returns, for a column of the recording, the nocked arrow in a shot or else the falling chest.
TrackOf = Callable[[int, Act | Throw], Track | None]


def arrow_stretches(
    recording: Recording, sizes: np.ndarray, ground: Sequence[Mesh], track_of: TrackOf
) -> Stretches | None:
    """Return the stretches of all arrows in a recording, or None if it has none."""
    arrows = [act for act in recording.acts if act.kind == "arrow"]
    if not arrows:
        return None
    spans, ends = np.array([(x.start, x.end) for x in arrows]), np.array([x.point for x in arrows])
    starts, parts = _loosed(recording, sizes, track_of, arrows)
    bodies = dict(_falling_chests(recording, sizes, track_of, arrows))
    for number, chest in bodies.items():  # wherever an edit has put it
        ends[number] = chest.place[0]
    seconds, pull = np.maximum(np.diff(spans), 1e-3), np.array([0, 0, -ARROW_GRAVITY])
    velocity = (ends - starts) / seconds - pull * seconds / 2
    ways, gravity = unit(velocity + pull * seconds), np.full(len(arrows), ARROW_GRAVITY)
    numbers, turning = np.arange(len(arrows)), np.tile(pull, (len(arrows), 1))
    parts.append(Stretches(numbers, spans, starts, velocity, gravity, velocity, turning))
    glances = np.array([act.clip == GLANCING for act in arrows])
    stuck = np.flatnonzero(~glances & [act.other < 0 for act in arrows])
    parts.append(_at_rest(stuck, spans[stuck, 1], (ends + STUCK * ways)[stuck], ways[stuck]))
    if len(loose := np.flatnonzero(glances)):
        parts += _dropping(loose, spans[loose, 1], ends[loose], ways[loose], ground)
    for number, (times, places, axes) in bodies.items():
        keys = (np.r_[x, x[-1:]] for x in (places, axes @ axes[0].T @ ways[number]))
        parts.append(_between(number, np.append(times, FOREVER), *keys))
    return Stretches(*map(np.concatenate, zip(*parts, strict=True)))


def _loosed(
    recording: Recording, sizes: np.ndarray, track_of: TrackOf, arrows: list[Act]
) -> tuple[np.ndarray, list[Stretches]]:
    """Return where each arrow's flight starts, and the stretches on the string before that."""
    shots: dict[int, list[Act]] = defaultdict(list)
    for act in (each for each in recording.acts if each.kind == "shot"):
        shots[act.agent].append(act)
    archers = columns_of(recording.agent_id, [act.agent for act in arrows])
    frames = _frames(recording, np.array([act.start for act in arrows]))
    starts, parts = recording.position[frames, archers].astype(float), []
    starts[:, 2] += BOW_HEIGHT * sizes[archers]
    for number, (act, column) in enumerate(zip(arrows, archers.tolist(), strict=True)):
        shot = next((x for x in shots[act.agent] if x.start < act.start < x.end), None)
        if act.agent == act.other:
            starts[number] = act.point
        elif shot and (track := track_of(column, shot)):
            times = track.seconds + act.start - track.seconds[-1]
            places, axes = _in_the_world(recording, column, sizes[column], times, track)
            starts[number] = places[-1] + LENGTH * axes[-1, :, 0]
            parts.append(_between(number, times, places + LENGTH * axes[..., 0], axes[..., 0]))
    return starts, parts


def _falling_chests(
    recording: Recording, sizes: np.ndarray, track_of: TrackOf, arrows: list[Act]
) -> Iterator[tuple[int, Track]]:
    """Yield the number of each arrow that kills, and its victim's fall in the world."""
    falls = {fall.agent: fall for fall in recording.falls if fall.kind == "fall"}
    deaths: dict[int, Act | Throw] = {x.agent: x for x in recording.throws if x.rises == np.inf}
    deaths |= {act.agent: act for act in recording.acts if act.kind == "death"}
    victims = columns_of(recording.agent_id, [act.other for act in arrows])
    for number in np.flatnonzero(victims >= 0).tolist():
        act, column = arrows[number], int(victims[number])
        death, fall = deaths.get(act.other), falls.get(act.other)
        if death and (track := track_of(column, death)):
            times = act.end + track.seconds
            places, axes = _in_the_world(recording, column, sizes[column], times, track)
        elif fall:
            at = np.linspace(0, len(fall.places) - 1, KEYS)
            times, places = act.end + at * TICK, interpolated(fall.places, at)
            axes = matrix_of(unit(interpolated(fall.turns[:, 0], at)))
        else:
            times, axes = act.end + np.linspace(0, COLLAPSE, KEYS), np.tile(np.eye(3), (KEYS, 1, 1))
            places = recording.position[_frames(recording, times), column].astype(float)
            places[:, 2] += np.linspace(*CHEST_HEIGHTS, KEYS) * sizes[column]
        yield number, Track(times, places, axes)


def _dropping(
    numbers: np.ndarray,
    times: np.ndarray,
    tips: np.ndarray,
    ways: np.ndarray,
    ground: Sequence[Mesh],
) -> list[Stretches]:
    """Return the stretches in which arrows bounce back from where they hit, and then lie flat."""
    from .ground import REACHES, MeshGround  # loads numba, which registering must not

    flat, floors = unit(ways * (1, 1, 0)), MeshGround(ground)

    def floor_under(points: np.ndarray) -> np.ndarray:
        return np.nan_to_num(floors.near(points, REACHES), nan=floors.lowest) + LYING

    ends = tips - REBOUND * flat
    ends[:, 2] = floor_under(ends)
    flat[:, 2] = (ends[:, 2] - floor_under(ends - LENGTH * flat)) / LENGTH
    seconds = np.sqrt(2 * np.maximum(tips - ends, 0.1)[:, 2:] / ARROW_GRAVITY)
    velocity = (ends - tips) / seconds + seconds * (0, 0, ARROW_GRAVITY / 2)
    spans, gravity = np.c_[times, times + seconds[:, 0]], np.full(len(times), ARROW_GRAVITY)
    falling = Stretches(numbers, spans, tips, velocity, gravity, ways, (flat - ways) / seconds)
    return [falling, _at_rest(numbers, spans[:, 1], ends, flat)]


def _at_rest(
    numbers: np.ndarray, times: np.ndarray, tips: np.ndarray, ways: np.ndarray
) -> Stretches:
    """Return the stretches of arrows that stay where they are from these times on."""
    spans, still = np.c_[times, np.full(len(times), FOREVER)], np.zeros_like(tips)
    return Stretches(numbers, spans, tips, still, np.zeros(len(times)), ways, still)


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
