"""Works out how moving ground carries an agent, so that its feet can be planted on that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..scenario.conveyors import Belt, Conveyor
from ..scenario.numbering import is_over
from ..scenario.scenario import Scenario
from ..scenario.scenery import SmartObject
from .agent_path import Carriage, Trail
from .footprints import Ground


def moving_ground(scenario: Scenario) -> tuple[Sequence[Conveyor], Sequence[SmartObject]]:
    """Return a scenario's conveyors, and its lifts."""
    return scenario.conveyors, [each for each in scenario.objects if each.kind == "lift"]


def carried_on(
    trail: Trail, ground: Ground, conveyors: Sequence[Conveyor], lifts: Sequence[SmartObject]
) -> Trail:
    """Return a trail that knows how far the ground has carried it, if that ever moves."""
    if not (conveyors or lifts):
        return trail
    before, after = trail.position[:-1], trail.position[1:]
    moves, belts, in_lift = np.zeros(before.shape), [], np.zeros(len(trail.position), bool)
    for belt in map(Belt, conveyors):
        marks, _, is_on = belt.locate(before)
        if is_on.any():
            gone = belt.pace_at(marks[is_on]) / trail.fps
            moves[is_on] = belt.at(marks[is_on] + gone) - belt.at(marks[is_on])
            belts.append(belt)
    for lift in lifts:
        inside, z = is_over(lift, trail.position), (trail.position - lift.position)[:, 2]
        in_lift |= inside & (np.abs(z - lift.rise / 2) < abs(lift.rise) / 2 + 0.5)
    moves[in_lift[1:], 2] = (after - before)[in_lift[1:], 2]
    if not (belts or in_lift.any()):
        return trail
    offsets = np.cumsum(np.r_[np.zeros((1, 3)), moves], axis=0)
    moving = _MovingGround(ground, belts, trail.position - offsets, offsets, trail.seconds, in_lift)
    return replace(trail, carriage=Carriage(offsets, moving))


@dataclass(frozen=True, eq=False)
class _MovingGround:
    """Gives the floor as one who is carried meets it: steps stay where they are."""

    still: Ground
    belts: list[Belt]
    path: np.ndarray  # (frames, 3) without what the ground has carried it
    offsets: np.ndarray
    seconds: np.ndarray
    in_lift: np.ndarray

    def __call__(self, points: np.ndarray, rise: np.ndarray) -> np.ndarray:
        if not points.size:
            return np.empty(points.shape[:-1])
        # The points of a row are under one foot, at about the time when the root is nearest.
        middles = points.reshape(len(points), -1, 3).mean(axis=1)
        frames = np.linalg.norm(middles[:, None] - self.path, axis=2).argmin(axis=1)
        frames = frames.reshape(-1, *[1] * (points.ndim - 2))
        world = points + self.offsets[frames]
        floors = self.still(world, rise)
        for belt in self.belts:
            marks, _, is_on = belt.locate(world, rise + 0.3)
            under = belt.step_under(marks, self.seconds[frames]) if belt.has_steps else marks
            floors = np.where(is_on, belt.height(under), floors)
        floors = floors - self.offsets[frames, 2]
        return np.asarray(np.where(self.in_lift[frames], self.path[frames, 2], floors))
