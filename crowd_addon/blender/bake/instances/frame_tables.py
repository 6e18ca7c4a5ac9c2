"""Writes where each instance is on each frame, and in which pose.

A frame table has a row of agents for each of some frames. Its last frame is the next one's
first, so that any moment lies within one.
"""

from collections.abc import Iterator
from math import tau
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.animation.flipbook.catalog import GAIT_ROLES, NOBODY, Catalog, GaitBlend
from ....core.animation.flipbook.changed_gaits import ChangedGaits
from ....core.animation.flipbook.planting import Footing, Planter, Travel
from ....core.animation.flipbook.schedule import gestured, held, overlays_of, ridden, scripted
from ....core.animation.flipbook.strides import StrideFit
from ....core.animation.traits import RandomTraits
from ....core.recording.recording import Recording
from ....core.runtime.gait_rule import extra_cycles
from ...access.attributes import read_column
from ...plan.character_groups import CharacterGroup
from ...plan.presence import release_frames
from ..draft import Draft
from ..template import PreparedPart
from .tables import new_table

# Two numbers of 15 bits in each: the pose plus one, or 0, and the heading; pitch and bank.
STATE, TILT = "crowd_state", "crowd_tilt"
PATH_ENDS = "crowd_path_ends"  # on the last table: where the paths end, without any planting
STEPS = 2**15
FRAME_TABLE_POINTS = 2**22
BLOCK_POINTS, BLOCK_FRAMES = 2**18, 64  # worked on at a time
GRAIN = 2.0**-12  # m to which places are rounded, so that the file compresses


class FrameTables:
    """Writes the per-frame positions and poses of a group's instances, as point meshes.

    Call `choose_poses`, then `write`. Both yield the number of points that they have done.
    """

    def __init__(self, prepared: PreparedPart, group: CharacterGroup, agents: np.ndarray) -> None:
        self._prepared, self._group, self.agents = prepared, group, agents
        recording = self._recording = prepared.part.recording
        self.frames, self.in_flock = len(recording.position), bool(recording.in_flock[agents[0]])
        self.tilts, self._walks = self.in_flock, False
        # A mount whose tempo or place was fitted to its hooves would part from its rider.
        self._keeps_to_path = self.in_flock or prepared.part.is_mounts
        self._gait_shares = np.empty(0)  # by the catalog's number
        self.length = max(FRAME_TABLE_POINTS // len(agents) - 1, 1)  # frames to the next table
        self.origin = origin_of(recording, agents, prepared.unit)
        self.objects: list[Object] = []
        self._numbers: list[np.ndarray] = []

    def choose_poses(self, catalog: Catalog, traits: RandomTraits, most: int) -> Iterator[int]:
        """Choose a pose for each agent on each frame, and yield the counts done."""
        recording, agents, looks = self._recording, self.agents, self._prepared.part.looks
        ids, scripts = recording.agent_id[agents], self._prepared.part.scripts
        actors = np.flatnonzero(np.isin(ids, list(scripts))).tolist()
        style, fps = self._group.style, recording.fps
        gestures = gestured(style, catalog, traits, agents, recording.move_weight, fps)
        scripts = {each: scripts[int(ids[each])] for each in actors}
        acts, rides = (
            scripted(scripts, catalog),
            ridden(scripts, catalog, recording.variation[agents, 0]),
        )
        holds = {hold: list[int]() for hold in self._group.holds.values() if hold}
        for prop, hold in self._group.holds.items():
            if hold:
                holds[hold] += np.flatnonzero(looks.prop[agents] == prop.number).tolist()
        under = {hold: holds.pop(hold) for hold in list(holds) if hold.yields_to_acts}
        schedule = np.concatenate(
            [rides, gestures, held(under, catalog), acts, held(holds, catalog)]
        )
        motion, tiredness = self._prepared.part.motion, looks.tiredness[agents]
        numbers, own = np.unique(motion.numbers[agents], return_inverse=True)
        gaits, own = [motion.gaits[number] for number in numbers[:most]], own % most
        roles = {
            role: np.array([catalog.roles[each.roles.get(role, role)] for each in gaits])[own]
            for role in GAIT_ROLES
            if role in catalog.roles
        }
        tempos = np.array([each.tempos(self._group.performer, 0.0) for each in gaits])[own].T
        tempos[0] += (1 - tempos[0]) * tiredness
        strides = [(each.roles, each.motion) for each in gaits]
        changes = {each: script.gaits for each, script in scripts.items()}
        changed = ChangedGaits(catalog, self._group.performer.motion, changes)
        fit = None if self._keeps_to_path else StrideFit(catalog, strides, own, tiredness)
        extra, last = np.zeros(len(agents)), 0
        for frame_table in self._spans():
            self._numbers.append(np.empty((len(frame_table), len(agents)), np.int32))
            for frames, rows in self._blocks(frame_table):
                # From the last frame of the block before, so that the cycles add up.
                phase, move, run = (
                    x[last : frames.stop, agents]
                    for x in (recording.gait_phase, recording.move_weight, recording.run_weight)
                )
                fitted = [*map(np.multiply, tempos, fit.tempos(move))] if fit else tempos
                fitted = changed.tempos(fitted, np.arange(last, frames.stop)[:, None] / fps, move)
                extras = (extra + extra_cycles(phase, run, *fitted))[frames.start - last :]
                extra, last = extras[-1], frames.stop - 1
                gait = GaitBlend(
                    seconds=np.arange(frames.start, frames.stop)[:, None] / fps,
                    active=recording.active[frames, agents],
                    phase=(recording.gait_phase[frames, agents] + extras) / looks.size[agents],
                    move=recording.move_weight[frames, agents],
                    run=recording.run_weight[frames, agents],
                    idle_phase=recording.variation[agents, 0],
                    tiredness=tiredness,
                    roles=roles,
                    simulated=recording.gait_phase[frames, agents] / looks.size[agents]
                    if len(rides)
                    else None,
                )
                overlays = changed.overlays(gait) + overlays_of(schedule, gait)
                self._numbers[-1][rows] = catalog.number(gait, overlays)
                self._walks |= not self._keeps_to_path and bool(gait.move.any())
                yield gait.active.size
        self._gait_shares = np.append(catalog.gait_shares(), 0)  # the last is what NOBODY reads

    def write(
        self, draft: Draft, name: str, poses: np.ndarray, footing: Footing | None
    ) -> Iterator[int]:
        """Write the tables. `poses` has the flipbook's index for each of the catalog's numbers.

        With a `footing`, those who walk are moved and tilted so that their feet stay planted.
        """
        recording, agents = self._recording, self.agents
        sizes = self._prepared.part.looks.size[agents]
        planter = Planter(footing, sizes, recording.fps) if footing and self._walks else None
        self.tilts = self.in_flock or planter is not None
        shown = np.append(poses, NOBODY).astype(np.int32)  # the last is what NOBODY reads
        for frame_table in self._spans():
            numbers = self._numbers.pop(0)
            position, state = np.empty((*numbers.shape, 3), np.float32), np.empty_like(numbers)
            columns = {"position": position.reshape(-1, 3), STATE: state.ravel()}
            if self.tilts:
                tilt = np.empty_like(state)
                columns[TILT] = tilt.ravel()
            for block, own in self._blocks(frame_table):
                # From the frame before, against which a foot's slip is measured.
                frames, rows = (slice(x.start - (own.start > 0), x.stop) for x in (block, own))
                pose, heading = shown[numbers[rows]], recording.heading[frames, agents]
                meters = recording.position[frames, agents] - self.origin * self._prepared.unit
                if planter:
                    # An act, such as a jump, must happen just where it was planned.
                    move = recording.move_weight[frames, agents] * self._gait_shares[numbers[rows]]
                    offset, pitch, bank = planter.plant(Travel(meters, heading, move, pose))
                    meters[..., :2] += offset
                elif self.in_flock:
                    pitch, bank = recording.pitch[frames, agents], recording.bank[frames, agents]
                position[rows] = self._rounded(meters)
                state[rows] = (pose + 1) * STEPS + _in_steps(heading)
                if self.tilts:
                    tilt[rows] = _in_steps(pitch) * STEPS + _in_steps(bank)
                yield state[own].size
            self.objects.append(new_table(draft, f"{name} Reel {len(self.objects) + 1}", columns))
        self.objects[-1][PATH_ENDS] = self.positions(slice(-1, None)).ravel().tolist()

    def positions(self, frames: slice) -> np.ndarray:
        """Return the recorded positions on some frames, in Blender units from the origin."""
        origin = self.origin * self._prepared.unit
        return self._rounded(self._recording.position[frames, self.agents] - origin)

    def _rounded(self, meters: np.ndarray) -> np.ndarray:
        return np.rint(meters / GRAIN) * (GRAIN / self._prepared.unit)

    def _spans(self) -> Iterator[range]:
        """Yield the range of frames that each table covers."""
        for first in range(0, max(self.frames - 1, 1), self.length):
            yield range(first, min(first + self.length + 1, self.frames))

    def _blocks(self, frame_table: range) -> Iterator[tuple[slice, slice]]:
        """Yield a table's blocks, as frames of the recording and as rows of the table."""
        step = min(max(BLOCK_POINTS // len(self.agents), 1), BLOCK_FRAMES)
        for row in range(0, len(frame_table), step):
            own = frame_table[row : row + step]
            yield slice(own.start, own.stop), slice(row, row + len(own))
            release_frames(self._recording)


def origin_of(recording: Recording, agents: np.ndarray, unit: float) -> np.ndarray:
    """Return a whole-numbered point near the agents, from which their places keep precision."""
    return np.rint(recording.position[0, agents].mean(axis=0, dtype=float) / unit)


def path_ends(last_table: Any, agents: int) -> np.ndarray:
    """Return where the recorded paths of an instancer's agents end, from its origin."""
    if PATH_ENDS in last_table:
        return np.reshape(last_table[PATH_ENDS], (-1, 3))
    return read_column(last_table.data, "position")[-agents:]  # earlier releases planted no feet


def _in_steps(angles: np.ndarray) -> np.ndarray:
    """Quantize angles to whole numbers, of which STEPS make a full turn."""
    return np.rint(angles.astype(float) * (STEPS / tau)).astype(np.int64) % STEPS
