"""Makes the built-in motion library: each walker's walks, starts, stops and turns, and idles.

All walkers share the idles and the short moves, in which people differ little.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ....core.library.clips import RATE, Cut, LibraryClip, Loop, ReferenceBody, Tag
from ....core.maths.signals import ease, interpolated, smoothed
from ....core.rigging.poses import continuous, looped
from .anatomy import SKELETON
from .clips import mannequin_performer
from .footsteps import SWING, RootPath, cadence_at, steps_along
from .library_files import kept_cuts
from .manners import WALKERS, Walker
from .posing import Poses
from .repertoire import rows_of
from .skeleton import BONES
from .standing import stand
from .walking import walk

SPEEDS = {"Slow": 0.65, "Stroll": 1.0, "Walk": 1.35, "Stride": 1.75}  # m/s
STRIDES = 4  # of a loop
LOOP_SAMPLES = 48
IDLES = 5
REST = 0.9  # s of standing before and after a move
STARTING, STOPPING = 1.7, 2.1  # s from the first to the last change of speed
# Degrees, the seconds that they take, and the share of the speed that is left in the middle.
TURNS = (45, 1.3, 0.92), (90, 1.6, 0.7), (175, 2.2, 0.12)
# The meters ahead and to the left, the degrees and the seconds of moves from standing to standing.
SHORT_MOVES = {
    "Shuffle": (0.25, 0, 1.4, Tag.WALK),
    "Step Up": (0.6, 0, 2.0, Tag.WALK),
    "Move Up": (1.2, 0, 2.6, Tag.WALK),
    "Creep": (1.6, 0, 5.5, Tag.WALK),
    "Step Back": (-0.3, 0, 1.5, Tag.BACK_STEP),
    "Back Away": (-1.2, 0, 3.4, Tag.BACK_STEP),
    "Step Aside": (0.28j, 0, 1.4, Tag.SIDE_STEP),
    "Move Aside": (0.9j, 0, 2.9, Tag.SIDE_STEP),
    "Step Across": (0.35 + 0.35j, 0, 1.8, Tag.SIDE_STEP),
    "Turn 45": (0, 45, 1.3, Tag.TURN),
    "Turn 90": (0, 90, 1.7, Tag.TURN),
    "Turn Round": (0, 180, 2.4, Tag.TURN),
}


@cache
def reference_body() -> ReferenceBody:
    """Return the mannequin as the body that every library's clips are on."""
    names = list(BONES)
    other = {".L": ".R", ".R": ".L"}
    opposites = tuple(names.index(x[:-2] + other.get(x[-2:], x[-2:])) for x in names)
    return ReferenceBody(SKELETON, mannequin_performer().anatomy, opposites)


@cache
def built_in_loop(number: int) -> Loop:
    """Return one stride of a walker's usual walk."""
    walker = WALKERS[number]
    clip = _steady("", walker, SPEEDS["Walk"], 1)
    poses = interpolated(clip.poses, np.linspace(0, len(clip.poses) - 1, LOOP_SAMPLES + 1))
    return Loop(
        f"{walker.name} Loop", looped(poses), clip.seconds, float(abs(np.ptp(clip.place.real)))
    )


@cache
def built_in_walks(number: int) -> tuple[Cut, ...]:
    """Return the cuts of a walker's own walks, starts, stops and turns, and the short moves."""
    own = kept_cuts(f"walks{number}", reference_body(), partial(_walks_of, WALKERS[number]))
    return own + _short_moves()


def _walks_of(walker: Walker) -> list[Cut]:
    clips = [(_steady(name, walker, speed, STRIDES), Tag.WALK) for name, speed in SPEEDS.items()]
    for side, sign in (("Left", 1), ("Right", -1)):
        clips += _moves_of(walker, side, sign)
    return [Cut(clip, 0, len(clip.poses), tag) for clip, tag in clips]


@cache
def built_in_idles() -> tuple[Cut, ...]:
    """Return the cuts of standing."""
    clips = []
    for seed in range(IDLES):
        poses, contact = stand(seed)
        still = RootPath(np.zeros(len(poses), complex), np.zeros(len(poses)))
        clips.append(_clip(f"Stand {seed + 1}", still, poses, contact))
    return tuple(
        Cut(x, 0, len(x.poses), Tag.IDLE) for clip in clips for x in (clip, clip.mirrored())
    )


@cache
def _short_moves() -> tuple[Cut, ...]:
    return kept_cuts("moves", reference_body(), _make_short_moves)


def _make_short_moves() -> list[Cut]:
    cuts = []
    for name, (way, degrees, seconds, tag) in SHORT_MOVES.items():
        time = np.arange(0, seconds + 2 * REST, 1 / RATE) - REST
        ramp = min(0.9, seconds / 2)
        done = np.cumsum(ease(np.minimum(time, seconds - time) / ramp))
        done /= done[-1]
        clip = _along(name, RootPath(way * done + 0j, np.radians(degrees) * done), "L", WALKERS[0])
        cuts += [Cut(each, 0, len(each.poses), tag) for each in (clip, clip.mirrored())]
    return cuts


def _moves_of(walker: Walker, side: str, sign: int) -> Iterator[tuple[LibraryClip, Tag]]:
    """Yield a walker's starts, stops and turns toward one side, or with that side's foot first."""
    name, leads = f"{walker.name} {side}", side[0]
    time = np.arange(0, 2 * REST + STARTING + STOPPING + 1.4, 1 / RATE) - REST
    going = ease(time / STARTING) - ease((time - STARTING - 1.4) / STOPPING)
    yield _along(f"{name} Start and Stop", _path(1.2 * going, 0 * time), leads, walker), Tag.START
    # One long walk holds every turn, and each is cut out with the steps round it.
    middles = STARTING + 2.0 + 3.4 * np.arange(len(TURNS))
    time = np.arange(0, 2 * REST + middles[-1] + 2.5 + STOPPING, 1 / RATE) - REST
    speed = 1.2 * (ease(time / STARTING) - ease((time - middles[-1] - 2.5) / STOPPING))
    heading = np.zeros(len(time))
    for middle, (degrees, seconds, slowest) in zip(middles, TURNS, strict=True):
        heading += sign * np.radians(degrees) * ease((time - middle) / seconds + 0.5)
        speed *= slowest + (1 - slowest) * ease(np.abs(time - middle) / (0.7 * seconds))
    whole = _along(name, _path(speed, heading), leads, walker)
    for middle, (degrees, seconds, _) in zip(middles, TURNS, strict=True):
        first, end = (round((REST + middle + way * (seconds / 2 + 0.9)) * RATE) for way in (-1, 1))
        yield whole.part(first, end, f"{name} Turn {degrees}"), Tag.TURN


def _path(speed: np.ndarray, heading: np.ndarray) -> RootPath:
    heading = smoothed(heading, 0.08 * RATE)
    return RootPath(np.cumsum(speed * np.exp(1j * heading)) / RATE, heading)


def _along(name: str, path: RootPath, leads: str, walker: Walker) -> LibraryClip:
    """Return the clip of a path from standing to standing."""
    steps, count = steps_along(path, walker)
    return _clip(name, path, *walk(path, steps, count, leads, walker, count / 2 + 2))


def _steady(name: str, walker: Walker, speed: float, strides: int) -> LibraryClip:
    """Return a loop of strides from a left strike, cut from the middle of a longer walk."""
    samples = round(2 * strides / float(cadence_at(speed, walker)) * RATE)
    per_step = samples / strides / 2
    before = round(5 * per_step)
    count = np.arange(2 * before + samples + 1)
    steps = (count - before) / per_step + 4 + SWING
    path = RootPath(speed * count / RATE + 0j, np.zeros(len(count)))
    poses, contact = walk(path, steps, 2 * strides + 8, "L", walker, strides)
    clip = _clip("", path, poses, contact).part(
        before, before + samples + 1, f"{walker.name} {name}"
    )
    return replace(clip, poses=looped(clip.poses), is_loop=True)


def _clip(name: str, path: RootPath, poses: Poses, contact: np.ndarray) -> LibraryClip:
    return LibraryClip(
        name=name,
        body=reference_body(),
        poses=continuous(rows_of(poses)),
        place=path.place,
        heading=path.heading,
        contact=contact,
    )
