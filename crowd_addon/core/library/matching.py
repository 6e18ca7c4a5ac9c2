"""Chooses the stretches of a manner's clips that one agent plays along its path."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np

from ..animation.actor import Actor
from ..animation.agent_path import Trail
from ..animation.cadence import Cadence, risers_of
from ..animation.cues import strength_of
from ..animation.footprints import Ground
from ..animation.layers import Layer
from ..animation.pose_pass import Timed, timed_loops, with_carried_frames
from ..animation.run_ups import approaching
from ..animation.script import Script
from ..animation.style import Style
from ..maths.signals import interpolated, smoothed, upper_envelope
from ..recording.falls import RISE_SECONDS
from ..runtime.ticks import TICK
from .clips import RATE, SHORTEST_IDLE, Cut, has_idle, joints_of, on_ground
from .features import AHEAD, path_features, path_weights, pose_features
from .index import Index, index_of
from .search import DRAWS, LOOPS, LOOPS_ONLY, STEP, Query, search
from .segments import Segment
from .tagging import STANDING

LOOPS_COST, MOST_LOOPS_COST = 0.9, 2.4  # of a step: on a steady straight path, and on any other
STEEP = 0.14  # the grade from which steps are timed to the ground
STANCE = 0.3 * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])  # m that an idle may need
TIRED = 0.05  # the tiredness from which an agent keeps its tired walk
CLEARANCE = 0.4  # s between a matched clip and what needs the loops
OTHER_SIDE = 0.12  # the cost of a step in a clip that is mirrored against the agent's habit
HABIT = 0.12  # the most that it costs for an agent's own taste, so that a crowd uses all clips
JUST_PLAYED = 0.5  # the cost of a step in the idle whose turn has just passed
ALWAYS = ((-np.inf, np.inf),)
SIDE_STREAM, LUCK_STREAM, TEMPO_STREAM, HABIT_STREAM = range(11, 15)  # of an agent's random draws


class Matcher:
    """Matches the paths of agents who share a manner to its clips."""

    def __init__(self, cuts: Sequence[Cut]) -> None:
        indexed = index_of(cuts)
        self.clips, self._index = indexed[0] if indexed else [], indexed and indexed[1]
        self._firsts = np.cumsum([0, *(len(clip.poses) for clip in self.clips)])
        self._is_mirrored = np.array([clip.is_mirrored for clip in self.clips])
        self._has_idle = has_idle(cuts)
        self._standing = np.array(
            [(np.abs(x.velocity) < STANDING).sum() / RATE for x in self.clips]
        )

    def segments(
        self, actor: Actor, trail: Trail, ground: Ground, style: Style, script: Script
    ) -> list[Segment]:
        """Return what a humanoid plays of the clips, in order. Its own loops fill the gaps."""
        trail = with_carried_frames(trail, script)
        timed = timed_loops(actor, trail, ground, style, script)
        return self.search_for(actor, trail, ground, style, script, timed)()

    def search_for(
        self,
        actor: Actor,
        trail: Trail,
        ground: Ground,
        style: Style,
        script: Script,
        timed: Timed,
        spans: Sequence[tuple[float, float]] = ALWAYS,
    ) -> Callable[[], list[Segment]]:
        """Return a job that does the rest of `segments`, and leaves Python to other threads.

        Clips play only within `spans` of seconds.
        """
        if self._index is None or len(trail.heading) < 2:
            return list
        trail, ground = trail.on_foot(ground)
        barred = _barred(actor, trail, ground, timed[0], style, script)
        barred |= ~np.any([(a <= trail.seconds) & (trail.seconds < b) for a, b in spans], axis=0)
        if barred.all():
            return list
        # On the shot's own grid, so that an agent's choices do not depend on when it enters.
        first, last = int(trail.seconds[0] // STEP), int(np.ceil(trail.seconds[-1] / STEP))
        times = np.arange(first, last + 1) * STEP
        return partial(
            self._search, self._index, self._query(actor, trail, *timed, barred, times), times
        )

    def _search(self, index: Index, query: Query, times: np.ndarray) -> list[Segment]:
        samples, joins = search(index, query)
        starts = np.flatnonzero(joins).tolist()
        return [
            self._segment(times[start : end + 1], samples[start:end], start == 0, end == len(times))
            for start, end in zip(starts, [*starts[1:], len(times)], strict=True)
            if samples[start] != LOOPS
        ]

    def _query(
        self,
        actor: Actor,
        trail: Trail,
        cadence: Cadence,
        loops: Sequence[Layer],
        barred: np.ndarray,
        times: np.ndarray,
    ) -> Query:
        at, body = times * trail.fps - trail.first, self.clips[0].body
        size = actor.limbs[0].length / body.leg_length
        path = path_features(on_ground(trail.position) / size, trail.heading, trail.fps)
        path = interpolated(path, at)
        weights = path_weights(path)
        stepping = smoothed(1.0 * cadence.stepping, 0.15 * trail.fps) ** 2
        gait = interpolated(np.column_stack([trail.speed / size, trail.run_weight, stepping]), at)
        speed, _, stepping = gait.T
        # The loops are steady and straight too, so they lose most where the path is not.
        steady = np.zeros_like(path)
        steady[:, : len(AHEAD)] = speed[:, None]
        cost = np.minimum(
            LOOPS_COST + ((path - steady) ** 2 * weights).sum(axis=1), MOST_LOOPS_COST
        )
        if not self._has_idle:  # the ends of starts and stops would make a poor one
            cost *= stepping
        near_barred = upper_envelope(1.0 * barred, CLEARANCE * trail.fps / 2)
        cost[interpolated(near_barred, at) > 0] = LOOPS_ONLY
        joints = _joints_in(actor, loops) * actor.scale / size
        pose = interpolated(pose_features(joints, cadence.contact.T, trail.fps), at)
        return Query(
            path=np.ascontiguousarray(path, np.float32),
            weights=np.ascontiguousarray(weights, np.float32),
            gait=np.ascontiguousarray(gait, np.float32),
            pose=np.ascontiguousarray(pose, np.float32),
            loops_cost=cost,
            dislike=self._dislike(trail, times, stepping),
            luck=trail.stream(LUCK_STREAM).random(DRAWS),
            first_step=round(times[0] / STEP),
            idle_tempo=1 + 0.12 * trail.trait(TEMPO_STREAM),
        )

    def _dislike(self, trail: Trail, times: np.ndarray, stepping: np.ndarray) -> np.ndarray:
        """Return (steps, clips) an agent's own costs. As it stands, it takes the idles in turn."""
        stream = trail.stream(HABIT_STREAM)
        is_other_side = self._is_mirrored != (trail.trait(SIDE_STREAM) > 0)
        walking = HABIT * stream.random(len(self.clips)) + OTHER_SIDE * is_other_side
        standing = np.full((len(times), len(self.clips)), 0.7 * JUST_PLAYED)
        if len(idles := stream.permutation(np.flatnonzero(self._standing > SHORTEST_IDLE))):
            ends = np.cumsum(self._standing[idles])
            standing[:, idles] = JUST_PLAYED * ((ends - times[:, None]) / ends[-1] % 1)
        return standing + (walking - standing) * stepping[:, None]

    def _segment(self, times: np.ndarray, samples: np.ndarray, opens: bool, ends: bool) -> Segment:
        number = int(np.searchsorted(self._firsts, samples[0], "right")) - 1
        clip, own = self.clips[number], samples - self._firsts[number]
        own = own[0] + np.r_[0, np.cumsum(np.diff(own) % (len(clip.poses) - 1))]
        start, end = -np.inf if opens else times[0], np.inf if ends else times[-1]
        return Segment(clip, start, end, times[: len(own)], own)


_joints_of = lru_cache(maxsize=16)(joints_of)  # which the agents of a manner share


def _joints_in(actor: Actor, loops: Sequence[Layer]) -> np.ndarray:
    """Return (frames, 4, 3) the ankles and wrists of an agent who plays its loops."""
    joints = np.zeros((len(loops[0].loops), 4, 3))
    for layer in loops:
        own = _joints_of(actor.shapes.figure(layer.role), actor.anatomy)
        own = interpolated(own, layer.loops % 1 * (len(own) - 1))
        joints += (own - joints) * (layer.influence * layer.shows)[:, None, None]
    return joints


def _barred(
    actor: Actor, trail: Trail, ground: Ground, cadence: Cadence, style: Style, script: Script
) -> np.ndarray:
    """Flag the frames that need the loops: on stairs and slopes, tired walking, and most acts."""
    seconds, walks = trail.seconds, cadence.move > 0.02
    barred = (np.abs(trail.grade) > STEEP) | approaching(script.maneuvers, seconds)
    for riser in risers_of(actor, trail, ground).tolist():
        barred[max(riser - round(trail.fps), 0) : riser + round(trail.fps / 2)] = True
    around = trail.position[~walks, None] + STANCE * actor.size
    floors = ground(around, np.full(around.shape[:2], actor.step))
    barred[~walks] |= np.ptp(floors, axis=1) > STEEP * np.ptp(STANCE) * actor.size
    for start, end, *_ in (*script.seats, *script.corrections):
        barred |= (start <= seconds) & (seconds <= end)
    for tumble in script.tumbles:
        since, fall = seconds - tumble.fall.start, tumble.fall
        stays_down = fall.kind == "fall" and fall.rises_from < 0
        barred |= (since > -1) & (stays_down | (since < len(fall.places) * TICK + RISE_SECONDS + 1))
    for cue in (each for each in script.cues if each.bones is None):
        barred |= (strength_of(cue, seconds) > 0) & ~(walks & cue.yields_to_steps)
    return barred | (walks & (style.tiredness > TIRED))
