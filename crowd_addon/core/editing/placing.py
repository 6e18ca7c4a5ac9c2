"""Moves and turns agents' paths, and puts them back on the ground."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..actions.kinds import action_of
from ..animation.ground import EASING, REACHES, STEP, MeshGround
from ..maths.rotations import matrix_of, multiply, quaternion_of, rotated
from ..maths.signals import smoothed
from ..recording.falls import Fall
from ..recording.recording import Recording
from ..recording.throws import Throw
from ..scenario.geometry import Mesh


class Placer:
    """Moves paths over the shot's ground."""

    def __init__(self, ground: Sequence[Mesh]) -> None:
        has_faces = any(len(mesh.triangles) for mesh in ground)
        self._ground = MeshGround(ground) if has_faces else None

    def moved(
        self,
        recording: Recording,
        offset: np.ndarray,
        angle: float = 0.0,
        frame: int = 0,
        pivots: np.ndarray | None = None,
    ) -> Recording:
        """Turn each agent's path about its pivot or where it is at `frame`, and then shift it."""
        old, turn = recording.position.astype(float), np.array([0, 0, angle])
        matrix, pivots = matrix_of(quaternion_of(turn)), old[frame] if pivots is None else pivots
        new = (old - pivots) @ matrix.T + pivots + offset
        self.put_on_ground(recording, old, new)
        columns = {agent: column for column, agent in enumerate(recording.agent_id.tolist())}

        def carried(points: np.ndarray, agent: int, time: float) -> np.ndarray:
            at = min(max(round(time * recording.fps), 0), len(old) - 1), columns[agent]
            return rotated(matrix, points - old[at]) + new[at]

        def fallen(fall: Fall) -> Fall:
            is_down = fall.kind == "fall"  # a stagger's turns are in the root's own axes
            turns = multiply(quaternion_of(turn), fall.turns) if is_down else fall.turns
            stand = list(fall.stand)
            if stand:
                stand = [*carried(np.array(stand[:3]), fall.agent, fall.start), stand[3] + angle]
            places = carried(fall.places, fall.agent, fall.start)
            return replace(fall, places=places, turns=turns.astype(fall.turns.dtype), stand=stand)

        def thrown(throw: Throw) -> Throw:
            places = carried(throw.path[:, :3], throw.agent, throw.start)
            floor = self._floor(places, REACHES)
            places[:, 2] = np.where(np.isnan(floor), places[:, 2], floor)
            return replace(throw, path=np.c_[places, throw.path[:, 3] + angle])

        acts = list(recording.acts)
        for index, act in enumerate(acts):
            if act.kind == "arrow" and act.other >= 0 and act.other not in columns:
                continue  # it still flies at its victim
            if action_of(act).limbs != "head":  # what is looked at stays where it is
                x, y, z = carried(np.array(act.point), act.agent, (act.start + act.end) / 2)
                acts[index] = replace(act, point=(float(x), float(y), float(z)))
        return replace(
            recording,
            position=new.astype(recording.position.dtype),
            heading=recording.heading + np.float32(angle),
            acts=acts,
            falls=list(map(fallen, recording.falls)),
            throws=list(map(thrown, recording.throws)),
        )

    def astray(self, recording: Recording) -> np.ndarray:
        """Flag (frames, agents) where a walker has no floor under it, and is not jumping."""
        floor = self._floor(recording.position.astype(float), (STEP,))
        return np.isnan(floor) & recording.active & ~recording.in_flock & ~_in_air(recording)

    def put_on_ground(self, recording: Recording, old: np.ndarray, new: np.ndarray) -> None:
        """Set the heights of `new` paths, for those who stood on the ground on their `old` ones."""
        was = self._floor(old, (STEP,))
        walkers = np.flatnonzero(~recording.in_flock & ~np.isnan(was).all(axis=0))
        in_air, path = _in_air(recording)[:, walkers], new[:, walkers]
        old, was = old[:, walkers], was[:, walkers]
        heights, height = np.empty(path.shape[:2]), path[0, :, 2]
        for frame, places in enumerate(path):
            floor = self._floor(np.c_[places[:, :2], height], REACHES)
            if frame:  # over a gap, it keeps the level from which it took off
                floor[in_air[frame] & (np.abs(floor - height) > STEP)] = np.nan
            height = heights[frame] = np.where(np.isnan(floor), height, floor)
        leap = np.nan_to_num(old[..., 2] - was).clip(min=0) * in_air
        new[:, walkers, 2] = smoothed(heights, EASING * recording.fps) + leap

    def _floor(self, points: np.ndarray, reaches: Sequence[float]) -> np.ndarray:
        """Return the height of a floor near each point, or NaN."""
        if self._ground is None:
            return np.full(points.shape[:-1], np.nan)
        return self._ground.near(points, reaches)


def _in_air(recording: Recording) -> np.ndarray:
    """Flag (frames, agents) that are in a maneuver, which may be a jump."""
    flags = np.zeros(recording.active.shape, bool)
    seconds = np.arange(len(flags)) / recording.fps
    for act in recording.acts:
        if action_of(act).is_planned:
            during = (act.start <= seconds) & (seconds <= act.end)
            flags[np.ix_(during, recording.agent_id == act.agent)] = True
    return flags
