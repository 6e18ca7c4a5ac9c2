"""Finds what an agent minds of the others: whom it looks at, and how much room they leave it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import kernel
from ..maths.rotations import dot, norm
from ..maths.signals import ease
from ..maths.vectors import Vec, smoothstep, vec
from ..recording.falls import RISE_SECONDS
from ..recording.recording import Recording
from ..runtime.ticks import TICK
from .agent_path import Root, Trail
from .awareness import FACING, LIMIT, MARGIN, rows_of, stride_of
from .foot_locking import UP
from .gaze import MOST_YAW, TURNING, Target
from .girth import Girth

WITHIN = 1.9  # of a body's half width: a limit that is farther off is out of its arms' swing
BRISK = 1.2  # m/s between two, from which they keep the whole margin
TURN_EVERY, TURN_LASTS = (4.0, 10.0), (1.0, 2.4)  # s, from and to
JOINS_IN, LATEST = 0.7, 0.7  # the share of a group's turns that a member takes, and s by which
TALKING_RANGE = 2.0  # m
CHEST = 0.16  # of the angle to a companion


class Member(NamedTuple):
    """Describes one agent to those around it."""

    eyes: float  # m: the height of the head's joint, or 0 if it has none
    girth: Girth | None = None  # at the agent's size; None if it is no humanoid
    is_child: bool = False
    free_hands: tuple[bool, bool] = (False, False)  # left and right: it can hold hands with these

    def resized(self, factor: float) -> "Member":
        girth = self.girth and self.girth.resized(factor)
        return self._replace(eyes=self.eyes * factor, girth=girth)


class Company:
    """Holds the agents who mind each other. An `agent` is a column of the recording."""

    def __init__(self, recording: Recording, members: Sequence[Member]) -> None:
        self.recording, self.members = recording, members
        self._widths = np.array([x.girth.half_width if x.girth else np.nan for x in members])
        self._roots = (
            np.require(recording.position, np.float32, ["C", "W", "E"]),
            np.require(recording.active, bool, ["C", "W", "E"]),
        )
        self._groups = defaultdict(list)
        for agent in np.flatnonzero(recording.group >= 0).tolist():
            self._groups[recording.group[agent]].append(agent)
        self._busy = defaultdict(list)
        for act in (each for each in recording.acts if each.kind not in ("look", "state")):
            self._busy[act.agent].append((act.start, act.end))
        for fall in recording.falls:
            is_down = fall.kind == "fall"
            rising = np.inf if is_down and fall.rises_from < 0 else RISE_SECONDS * is_down
            end = fall.start + len(fall.places) * TICK + rising
            self._busy[fall.agent].append((fall.start, end))

    def companions_of(self, agent: int) -> list[int]:
        return [x for x in self._groups.get(self.recording.group[agent], ()) if x != agent]

    def at_ease(self, agent: int) -> np.ndarray:
        """Flag the recording's frames in which an agent only walks or stands."""
        recording = self.recording
        seconds = np.arange(len(recording.active)) / recording.fps
        flags = recording.active[:, agent] & (recording.run_weight[:, agent] < 0.3)
        for start, end in self._busy.get(int(recording.agent_id[agent]), ()):
            flags &= (seconds < start) | (seconds > end)
        return flags

    def limits(self, trail: Trail, girth: Girth, agent: int) -> np.ndarray:
        """Return the rows of the limits along a trail. `agent` is left out, and may be -1.

        Two neighbors share their gap by their widths. If each keeps to its share, they never meet.
        """
        share = np.nan_to_num(girth.half_width / (girth.half_width + self._widths), nan=0.5)
        share[self.recording.in_flock | (np.arange(len(share)) == agent)] = np.inf
        (position, active), own = self._roots, (trail.root, trail.first)
        bounds = WITHIN * girth.half_width, 0.8 * float(girth.shoulder[2])
        stride, found = stride_of(trail.fps), np.empty((0, 5))
        count = 4 * len(trail.position)
        while count > len(found):
            found = np.empty((count, 5))
            count = _find_limits(position, active, share, *own, stride, *bounds, found)
        return rows_of(LIMIT, found[:count, 0], found[:count, 1:])

    def turns(self, trail: Trail, agent: int, gaze: Target) -> tuple[Target, np.ndarray]:
        """Return a gaze with looks at companions over it, and the rows of the chest's turns.

        A group has one timetable, so a look is often returned.
        """
        recording, seconds = self.recording, trail.seconds
        others = [x for x in self.companions_of(agent) if self.members[x].girth]
        point, weight, chest = gaze.point.copy(), gaze.weight.copy(), np.zeros(len(seconds))
        timetable = np.random.default_rng([int(recording.group[agent]) + 1, 11])
        at_ease = self.at_ease(agent)[trail.first :] if others else np.empty(0, bool)
        time, turn = -timetable.uniform(*TURN_EVERY), 0
        while others and time < seconds[-1]:
            time, turn = time + timetable.uniform(*TURN_EVERY) * (0.7 + 0.3 * (turn > 0)), turn + 1
            own = trail.stream(11, turn)
            start = time + own.uniform(0, LATEST)
            end = start + own.uniform(*TURN_LASTS) + 2 * TURNING
            at = np.flatnonzero((start < seconds) & (seconds < end))
            if not (len(at) and own.random() < JOINS_IN and at_ease[at].all()):
                continue
            other = others[own.integers(len(others))]
            way = recording.position[trail.first + at, other] - trail.position[at]
            yaw = np.arctan2(dot(way, trail.left[at]), dot(way, trail.ahead[at]))
            is_near = (norm(way) < TALKING_RANGE) & recording.active[trail.first + at, other]
            if not is_near.all() or np.abs(yaw).max() > np.radians(125):
                continue
            share = ease(np.minimum(seconds[at] - start, end - seconds[at]) / (1.5 * TURNING))
            chest[at] = CHEST * yaw * share
            # Someone abreast is past the neck's reach. The eyes would do the rest.
            yaw = np.clip(yaw, -MOST_YAW, MOST_YAW)[:, None]
            level = np.cos(yaw) * trail.ahead[at] + np.sin(yaw) * trail.left[at]
            eyes = np.outer(way[:, 2] + self.members[other].eyes, UP)
            face = trail.position[at] + level * norm(way[:, :2])[:, None] + eyes
            weight[at] += share * (1 - weight[at])
            point[at] += (face - point[at]) * (share / np.maximum(weight[at], 1e-9))[:, None]
        at = np.flatnonzero(chest)
        return Target(point, weight), rows_of(FACING, at, chest[at])


@kernel
def _find_limits(
    position: np.ndarray,
    active: np.ndarray,
    share: np.ndarray,
    root: Root,
    first: int,
    stride: int,
    farthest: float,
    highest: float,
    found: np.ndarray,
) -> int:
    """Fill in as many limits as fit: frame, way, room and margin. Return how many there are."""
    count = 0
    for frame in range(0, min(len(root.position), len(position) - first), stride):
        now, own = first + frame, vec(root.position, frame)
        places, before, after = position[now], max(now - 1, 0), min(now + 1, len(position) - 1)
        for other in range(len(share)):
            way = Vec(places[other, 0] - own.x, places[other, 1] - own.y, 0.0)
            is_near = way.dot(way) * share[other] ** 2 < farthest**2
            if not (is_near and active[now, other] and abs(places[other, 2] - own.z) < highest):
                continue
            if count < len(found):
                last, next_ = position[before, other], position[after, other]
                moved = Vec(
                    1.0 * (next_[0] - last[0]),
                    1.0 * (next_[1] - last[1]),
                    1.0 * (next_[2] - last[2]),
                )
                closing = (
                    moved * (root.fps / max(after - before, 1)) - vec(root.velocity, frame)
                ).norm()
                row = found[count]
                row[0], row[1], row[2] = frame, way.unit().x, way.unit().y
                row[3], row[4] = way.norm() * share[other], MARGIN * smoothstep(closing / BRISK)
            count += 1
    return count
