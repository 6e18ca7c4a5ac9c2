"""Plays a recording at other times than its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..maths.rotations import unit
from ..maths.signals import ease, interpolated
from ..recording.falls import Fall
from ..recording.recording import Recording
from ..recording.throws import Throw
from ..runtime.gait_rule import move_weight, stride_of
from ..runtime.ticks import TICK

COASTING = 0.4  # s in which a walker comes to rest beyond the ends of its recording
BRAKING = 0.6  # s in which it stops for a pause, or sets out again
_CARRIED_ON = ("position", "gait_phase")  # beyond the ends; the others keep their last values
_FAR = 1e6  # s


def resampled(recording: Recording, source: np.ndarray, fps: float) -> Recording:
    """Return a recording at other times.

    `source` is (frames,) never falling: the second of the recording that each frame shows.

    Beyond its ends, walkers come to a stand, and flocks go straight on.
    """
    last = len(recording.active) - 1
    wanted = np.round(source * recording.fps, 6)[:, None]
    inside, coast = wanted.clip(0, last), COASTING * recording.fps
    fading = np.where(recording.in_flock, 1.0, np.exp(-np.abs(wanted - inside) / coast))
    beyond = np.where(recording.in_flock, wanted - inside, 0.0)
    beyond += np.sign(wanted - inside) * coast * (1 - fading)
    arrays = {}
    for name in (*_CARRIED_ON, "heading", "pitch", "bank", "move_weight", "run_weight"):
        values = getattr(recording, name)
        arrays[name] = interpolated(values, inside[:, 0])
        if name in _CARRIED_ON and beyond.any():
            edge = np.minimum(inside[:, 0].astype(int), last - 1)
            slope = (values[edge + 1] - values[edge]).T * recording.active[edge].T
            arrays[name] += (slope * beyond.T).T.astype(values.dtype)
    before, after = (each(inside[:, 0]).astype(int) for each in (np.floor, np.ceil))
    arrays["active"] = recording.active[before] & recording.active[after]
    pace = np.gradient(source)[:, None] * fps * fading
    _shorten_steps(arrays, np.where(recording.in_flock, 1.0, pace))
    moved = replace(recording, fps=fps, **arrays)  # type: ignore[arg-type]
    return _with_times(moved, source, last / recording.fps)


def retimed(
    frames: int, fps: float, delay: float, speed: float, spans: Sequence[tuple[float, float]] = ()
) -> np.ndarray:
    """Return a `source` for `resampled` that is later by `delay`, and faster by `speed`.

    In the shorter `spans` it is as it was, when walkers came to a stand at their ends.
    """
    seconds, origin = np.arange(frames) / fps, spans[0][0] if spans else 0.0
    source, kept = origin + (seconds - origin - delay) * speed, np.zeros(frames, bool)
    for start, end in spans:
        beyond = source - source.clip(start, end)
        source -= ~kept * (beyond + np.sign(beyond) * COASTING * np.expm1(-abs(beyond) / COASTING))
        first, last = round(start * fps), round(end * fps)
        kept[first : last + 1] = True
        for edge, way, count in ((first, -1, first), (last, 1, frames - 1 - last)):
            steps, before = np.arange(1, count + 1), abs(source[edge] - source[edge - way])
            strides = before + (speed / fps - before) * ease(steps / (BRAKING * fps))
            source[edge + way * steps] = source[edge] + way * np.cumsum(strides)
    return source


def paused(frames: int, fps: float, start: float, end: float) -> np.ndarray:
    """Return a `source` for `resampled` that stands still from `start` to `end`."""
    seconds = (np.arange(1, frames) - 0.5) / fps
    pace = ease(np.maximum(start - seconds, seconds - end) / BRAKING)
    return np.r_[0, np.cumsum(pace)] / fps


def _shorten_steps(arrays: dict[str, np.ndarray], pace: np.ndarray) -> None:
    """Shorten the steps of those who are slowed down, or they would walk in slow motion."""
    share = move_weight(pace, 1.0)
    steps = np.diff(arrays["gait_phase"], axis=0, prepend=arrays["gait_phase"][:1])
    arrays["gait_phase"] += np.cumsum(steps * (1 / stride_of(1.0, 1.0, share, 0.0) - 1), axis=0)
    arrays["move_weight"] *= share
    arrays["run_weight"] *= share**2


def _with_times(recording: Recording, source: np.ndarray, length: float) -> Recording:
    """Move acts, falls and the report to the new times. `length` is that of the old recording."""
    shown = np.arange(len(source)) / recording.fps
    olds, news = (np.r_[each[0] - _FAR, each, each[-1] + _FAR] for each in (source, shown))

    def when(time: float) -> float:
        return time if is_same else float(np.interp(time, olds, news))

    is_same, acts = np.allclose(source, shown, rtol=0, atol=1e-9), []
    for act in recording.acts:
        # What was under way at an end of the recording goes on beyond it.
        start = min(when(act.start), act.start) if act.start <= 0 else when(act.start)
        end = when(act.end)
        end = max(end, act.end + (shown[-1] - length)) if act.end >= length else end
        if end > max(start, 0) and start <= shown[-1]:
            acts.append(replace(act, start=start, end=float(end)))
    report, last = recording.report, float(shown[-1])
    events = [replace(event, time=when(event.time)) for event in report.events]
    warnings = [replace(x, time=min(max(when(x.time), 0.0), last)) for x in report.warnings]
    return replace(
        recording,
        acts=acts,
        falls=[_fall_at(fall, when) for fall in recording.falls if when(fall.start) <= last],
        throws=[_throw_at(each, when) for each in recording.throws if when(each.start) <= last],
        report=replace(
            report, warnings=warnings, events=[x for x in events if 0 <= x.time <= last]
        ),
    )


def _throw_at(throw: Throw, when: Callable[[float], float]) -> Throw:
    """Return a throw resampled to the new times that `when` maps its own to."""
    ticks = np.arange(len(throw.path))
    times = np.array([when(throw.start + tick * TICK) for tick in ticks])
    at = np.interp(np.arange(times[0], times[-1] + TICK / 2, TICK), times, ticks).round(6)
    # It must stand by the time that its root moves on.
    rises = when(throw.stands) - (throw.stands - throw.rises) if throw.rises < np.inf else np.inf
    return replace(throw, start=float(times[0]), rises=rises, path=interpolated(throw.path, at))


def _fall_at(fall: Fall, when: Callable[[float], float]) -> Fall:
    """Return a fall resampled to the new times that `when` maps its own to."""
    ticks = np.arange(len(fall.places))
    times = np.array([when(fall.start + tick * TICK) for tick in ticks])
    at = np.interp(np.arange(times[0], times[-1] + TICK / 2, TICK), times, ticks).round(6)
    if np.array_equal(at, ticks):
        return replace(fall, start=float(times[0]))
    places, turns = interpolated(fall.places, at), unit(interpolated(fall.turns, at))
    return replace(fall, start=float(times[0]), places=places, turns=turns)
