"""Turns measured trajectories into frozen motion, with a heading and a gait, on the ground."""

from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from ...animation.ground import EASING, REACHES, STEP, MeshGround
from ...build.agents import roster_of
from ...errors import CrowdError
from ...maths.signals import ease, slope, smoothed
from ...motion.animation import FADE
from ...recording.excerpts import columns_of, spliced
from ...recording.recording import Recording, layout_of
from ...recording.report import Notice, Report
from ...runtime.gait_rule import STILL, move_weight, run_threshold, stride_of
from ...scenario.frozen import Frozen
from ...scenario.numbering import frame_count
from ...scenario.population import Character, Population
from ...scenario.scenario import Scenario
from ...scenario.trajectories import Trajectories
from ..audiences.cues import with_cues

MOST_SAMPLES = 50_000_000  # people times frames, all of which are in memory
MARGIN = 8.0  # s round the shot that have a say in what it shows
# s over which the way of a walker shows, and that of one who shuffles and sways in a queue
STRIDING, SHUFFLING = 0.35, 1.5
SHUFFLE, WALK = 0.25, 0.6  # m/s between which the one gives way to the other
DRIFT = 0.03  # m/s that tell nothing of where somebody faces
TURNING = 0.2  # s
TALLEST = 2.8  # m from a tracked point down to its floor
STRAY = 0.5  # s off the ground that are worth a warning


def with_measured(scenario: Scenario) -> Scenario:
    """Return a checked scenario with its measured trajectories added as frozen motion.

    An agent that is frozen already stays as it is.
    """
    measured = [each for each in scenario.populations if each.trajectories]
    if not measured:
        return scenario
    people, frames = sum(each.count for each in measured), frame_count(scenario)
    if people * frames > MOST_SAMPLES:
        raise CrowdError(
            f"{people:,} trajectories over {frames:,} frames are more than {MOST_SAMPLES:,} "
            "samples. Shorten the shot, or split the file"
        )
    ground, frozen = MeshGround(scenario.ground), scenario.frozen
    motion = reduce(spliced, [_motion_of(each, scenario, ground) for each in measured])
    if frozen is None:
        return replace(scenario, frozen=Frozen(motion=motion))
    if len(frozen.motion.active) != frames:  # which freezing refuses
        return scenario
    motion, until = spliced(motion, frozen.motion), None
    if frozen.until is not None:
        until = np.r_[frozen.until, np.inf][columns_of(frozen.motion.agent_id, motion.agent_id)]
    return replace(scenario, frozen=replace(frozen, motion=motion, until=until))


def _motion_of(population: Population, scenario: Scenario, ground: MeshGround) -> Recording:
    """Return the recording of one population's measured trajectories."""
    own, fps, frames = population.trajectories, scenario.fps, frame_count(scenario)
    assert own is not None
    scenario = replace(scenario, populations=[population])
    roster = roster_of(scenario)
    layout = layout_of(frames, population.count, np.abs(own.positions).max())
    arrays: dict[str, Any] = {name: np.zeros(*row) for name, row in layout.items()}
    order = np.lexsort((own.times, own.person))
    for agent, rows in enumerate(np.split(order, np.flatnonzero(np.diff(own.person[order])) + 1)):
        first, track = _track_of(own, rows, frames, fps)
        track |= _gait_of(track, population.characters[roster.character[agent]], fps)
        track["gait_phase"] += roster.variation[agent, 0]  # or all would start on the same foot
        at = np.arange(frames) - first
        held = at.clip(0, len(track["active"]) - 1)
        for name, values in track.items():
            arrays[name][:, agent] = values[held]
        arrays["active"][:, agent] &= at == held
    warnings = []
    if own.on_ground:
        astray = _put_on_ground(arrays["position"], ground, fps) & arrays["active"]
        if ids := roster.id[astray.sum(axis=0) > STRAY * fps].tolist():
            message = (
                f"{len(ids):,} of the measured people of '{population.name}' walk off the ground. "
                "Widen the ground, or move their paths onto it"
            )
            time = round(float(astray.any(axis=1).argmax() / fps), 4)
            warnings.append(Notice("off_ground", message, ids, time))
    motion = Recording(
        fps=fps,
        agent_id=roster.id,
        population=roster.population,
        character=np.full(population.count, -1, np.int32),
        variation=roster.variation,
        report=Report(population.count, warnings),
        **arrays,
    )
    return with_cues(motion, scenario)  # what is frozen keeps only the acts that it has


def _track_of(
    own: Trajectories, rows: np.ndarray, frames: int, fps: float
) -> tuple[int, dict[str, np.ndarray]]:
    """Return one person's first frame, which may lie outside the shot, and its values from there
    on.
    """
    times, slack = own.times[rows] + own.start, 0.01 / fps  # files round their times
    reach = round(MARGIN * fps)
    ends = np.ceil((times[0] - slack) * fps), np.floor((times[-1] + slack) * fps)
    first, last = np.clip(ends, -reach - 1, frames + reach).astype(int).tolist()
    seconds = np.arange(first, max(first, last) + 1) / fps
    path = np.transpose([np.interp(seconds, times, axis) for axis in own.positions[rows].T])
    before = (np.searchsorted(times, seconds + slack) - 1).clip(min=0)
    after = np.searchsorted(times, seconds - slack).clip(max=len(times) - 1)
    if own.headings is None:
        heading = _heading_along(path, fps)
    else:
        heading = np.interp(seconds, times, np.unwrap(own.headings[rows]))
    return first, {
        "position": smoothed(path, own.smoothing * fps),
        "heading": smoothed(heading, own.smoothing * fps),
        "active": (times[after] - times[before] <= own.max_gap + slack) & (last > first),
    }


def _heading_along(path: np.ndarray, fps: float) -> np.ndarray:
    """Return the heading at each frame of a path, from its smoothed direction of travel."""
    quick, slow = (_travel_over(path, x * fps) * fps for x in (STRIDING, SHUFFLING))
    share = ease((np.linalg.norm(quick, axis=1, keepdims=True) - SHUFFLE) / (WALK - SHUFFLE))
    way = slow + share * (quick - slow)
    pace = np.linalg.norm(way, axis=1)
    told = np.flatnonzero((pace > DRIFT) | (pace == pace.max()))
    bearings = np.unwrap(np.arctan2(way[told, 1], way[told, 0]))
    return smoothed(np.interp(np.arange(len(path)), told, bearings), TURNING * fps)


def _travel_over(path: np.ndarray, width: float) -> np.ndarray:
    """Return the travel per frame along a path that is smoothed over `width` frames.

    Smoothing leaves the sway in at the ends, so those take it from inside.
    """
    last = len(path) - 1
    edge = min(round(width), last // 2)
    return slope(smoothed(path[:, :2], width))[np.arange(last + 1).clip(edge, last - edge)]


def _gait_of(track: dict[str, np.ndarray], body: Character, fps: float) -> dict[str, np.ndarray]:
    """Return the gait phase and the clip weights that go with a measured track.

    They are as `motion.animation` has them, but with no lag: these people enter in mid-stride.
    """
    steps, heading = slope(track["position"]), track["heading"]
    travel = (steps[:, 0] * np.cos(heading) + steps[:, 1] * np.sin(heading)).clip(min=0)
    speed, fade = travel * fps, FADE / 3 * fps
    move = move_weight(speed - STILL, body.walk_speed)
    switch = run_threshold(body.walk_speed, body.walk_stride, body.run_speed)
    runs = (smoothed(speed, STRIDING * fps) > switch) & (body.run_speed > 0)
    move, run = (smoothed(each.astype(float), fade).clip(0, 1) for each in (move, runs))
    phase = np.cumsum(travel / stride_of(body.walk_stride, body.run_stride, move, run))
    return {"gait_phase": phase, "move_weight": move, "run_weight": run}


def _put_on_ground(position: np.ndarray, ground: MeshGround, fps: float) -> np.ndarray:
    """Set positions onto the floor, and return (frames, agents) flags where there is none.

    Each person starts on the floor under its first point.
    """
    heights = np.empty(position.shape[:2])
    under = position[0] - (0, 0, TALLEST / 2 - STEP)
    height = ground.near(under, (TALLEST / 2, *REACHES[2:]))
    height = np.where(np.isnan(height), ground.lowest, height)
    astray = np.empty(heights.shape, bool)
    for frame, places in enumerate(position):
        floor = ground.near(np.c_[places[:, :2], height], REACHES)
        astray[frame] = np.isnan(floor)
        height = heights[frame] = np.where(astray[frame], height, floor)
    position[..., 2] = smoothed(heights, EASING * fps)
    return astray
