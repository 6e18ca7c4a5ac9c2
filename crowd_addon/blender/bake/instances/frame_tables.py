"""Writes where each instance is on each frame, and in which pose.

A frame table has a row of agents for each of some frames. Its last frame is the next one's
first, so that any moment lies within one.
"""

from collections.abc import Iterator, Mapping
from math import tau
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.animation.flipbook.catalog import GAIT_ROLES, NOBODY, Catalog, GaitBlend
from ....core.animation.flipbook.changed_gaits import ChangedGaits
from ....core.animation.flipbook.planting import Footing, Planter, Travel
from ....core.animation.flipbook.schedule import (
    around_kept,
    gestured,
    held,
    overlays_of,
    ridden,
    scripted,
)
from ....core.animation.flipbook.strides import StrideFit
from ....core.animation.flipbook.usage import Usage
from ....core.animation.traits import RandomTraits
from ....core.maths.signals import extrapolated
from ....core.recording.recording import Recording
from ....core.runtime.gait_rule import extra_cycles
from ....core.scenario.numbering import frame_count
from ...access.attributes import read_column
from ...plan.bake_plan import Part
from ...plan.character_groups import CharacterGroup
from ...plan.presence import release_frames
from ..draft import Draft
from ..template import PreparedPart
from .tables import new_table

# Two numbers of 15 bits in each: the pose plus one, or 0, and the heading; pitch and bank.
STATE, TILT = "crowd_state", "crowd_tilt"
PATH_ENDS = "crowd_path_ends"  # on the last table: where the paths end, without any planting
HANDLES = "crowd_handles"  # on the first table: the frames that it has before the recording
_GAIT = "gait_phase", "move_weight", "run_weight"
STEPS = 2**15
FRAME_TABLE_POINTS = 2**22
BLOCK_POINTS, BLOCK_FRAMES = 2**18, 64  # worked on at a time
GRAIN = 2.0**-12  # m to which places are rounded, so that the file compresses


class FrameTables:
    """Writes the per-frame positions and poses of a group's instances, as point meshes.

    Call `choose_poses`, `count_poses` and `write`. The first and the last yield the number of
    points that they have done.
    """

    def __init__(self, prepared: PreparedPart, group: CharacterGroup, agents: np.ndarray) -> None:
        self._prepared, self._group, self.agents = prepared, group, agents
        recording = self._recording = prepared.part.recording
        self.handles, self.in_flock = prepared.shot.handles, bool(recording.in_flock[agents[0]])
        self.frames = len(recording.position) + 2 * self.handles
        # The samples at which the shots start whose frames are kept, from the first of them.
        self._starts = [each.frame_start - prepared.frame_start for each in prepared.shot.chain]
        self._span_by_row = np.full(self.frames, len(self._starts))  # as `Usage` numbers them
        for span, shot in reversed(list(enumerate(prepared.shot.chain))):
            rows = self._span_by_row[self.handles + self._starts[span] : self.frames - self.handles]
            rows[: frame_count(shot.scenario)] = span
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
        style, fps, lead = self._group.style, recording.fps, self._starts[0]
        kept = zip(self._starts, self._prepared.shot.chain[:-1], strict=False)
        ends = [first - lead + frame_count(each.scenario) - 1 for first, each in kept]
        gestures = gestured(style, catalog, traits, agents, recording.move_weight[lead:], fps, ends)
        scripts = {each: scripts[int(ids[each])] for each in actors}
        acts = self._acts_in(self._prepared.part, len(self._starts) - 1, catalog.roles)
        rides = ridden(scripts, catalog, recording.variation[agents, 0])
        holds = {hold: list[int]() for hold in self._group.holds.values() if hold}
        for prop, hold in self._group.holds.items():
            if hold:
                holds[hold] += np.flatnonzero(looks.prop[agents] == prop.number).tolist()
        under = {hold: holds.pop(hold) for hold in list(holds) if hold.yields_to_acts}
        below, above = np.concatenate([rides, held(under, catalog)]), held(holds, catalog)
        for each in (below, above, gestures):  # these keep the time of the first bake
            each["times"] += lead / fps
        for name in ("start", "end", "span"):
            gestures[name] += lead / fps
        schedule = np.concatenate([below[: len(rides)], gestures, below[len(rides) :], acts, above])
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

        def extras_in(frames: slice) -> np.ndarray:
            """Return the cycles that fitted tempos add, since the first of these rows."""
            phase, move, run = (self._read(name, frames) for name in _GAIT)
            fitted = [*map(np.multiply, tempos, fit.tempos(move))] if fit else tempos
            return extra_cycles(phase, run, *changed.tempos(fitted, self._seconds(frames), move))

        extra, last = -extras_in(slice(0, self.handles + lead + 1))[-1], 0
        for frame_table in self._tables():
            self._numbers.append(np.empty((len(frame_table), len(agents)), np.int32))
            for frames, rows in self._blocks(frame_table):
                # From the last frame of the block before, so that the cycles add up.
                extras = (extra + extras_in(slice(last, frames.stop)))[frames.start - last :]
                phase, move, run = (self._read(name, frames) for name in _GAIT)
                extra, last = extras[-1], frames.stop - 1
                gait = GaitBlend(
                    seconds=self._seconds(frames),
                    active=self._read("active", frames),
                    phase=(phase + extras) / looks.size[agents],
                    move=move,
                    run=run,
                    idle_phase=recording.variation[agents, 0],
                    tiredness=tiredness,
                    roles=roles,
                    simulated=phase / looks.size[agents] if len(rides) else None,
                    origin=lead / fps,
                )
                overlays = changed.overlays(gait) + overlays_of(schedule, gait)
                self._numbers[-1][rows] = catalog.number(gait, overlays)
                self._walks |= not self._keeps_to_path and bool(gait.move.any())
                yield gait.active.size
        self._gait_shares = np.append(catalog.gait_shares(), 0)  # the last is what NOBODY reads

    def count_poses(self, usage: Usage, group: int) -> Iterator[None]:
        """Add the chosen poses to a character's usage. `group` numbers the character's groups."""
        columns = np.arange(len(self.agents))
        for numbers, frame_table in zip(self._numbers, self._tables(), strict=True):
            is_shared = frame_table.start > 0  # its first frame is the last of the table before
            for row, span in enumerate(self._span_by_row[frame_table].tolist()):
                if row or not is_shared:
                    rank = (frame_table[row] << 16 | group) << 20
                    usage.add(span, numbers[row], rank + columns)
            yield

    def write(
        self, draft: Draft, name: str, poses: np.ndarray, footing: Footing | None
    ) -> Iterator[int]:
        """Write the tables. `poses` has the flipbook's index by span and catalog number.

        With a `footing`, those who walk are moved and tilted so that their feet stay planted.
        """
        recording, agents = self._recording, self.agents
        sizes = self._prepared.part.looks.size[agents]
        planter = Planter(footing, sizes, recording.fps) if footing and self._walks else None
        self.tilts = self.in_flock or planter is not None
        shown = np.pad(poses, ((0, 0), (0, 1)), constant_values=NOBODY)  # what NOBODY reads
        for frame_table in self._tables():
            numbers = self._numbers.pop(0)
            position, state = np.empty((*numbers.shape, 3), np.float32), np.empty_like(numbers)
            columns = {"position": position.reshape(-1, 3), STATE: state.ravel()}
            if self.tilts:
                tilt = np.empty_like(state)
                columns[TILT] = tilt.ravel()
            for block, own in self._blocks(frame_table):
                # From the frame before, against which a foot's slip is measured.
                frames, rows = (slice(x.start - (own.start > 0), x.stop) for x in (block, own))
                pose = shown[self._span_by_row[frames, None], numbers[rows]]
                heading = self._read("heading", frames)
                meters = self._read("position", frames) - self.origin * self._prepared.unit
                if planter:
                    # An act, such as a jump, must happen just where it was planned.
                    move = self._read("move_weight", frames) * self._gait_shares[numbers[rows]]
                    offset, pitch, bank = planter.plant(
                        Travel(meters, heading, move, pose),
                        np.isin(self._samples(frames), self._starts),
                    )
                    meters[..., :2] += offset
                elif self.in_flock:
                    pitch, bank = self._read("pitch", frames), self._read("bank", frames)
                position[rows] = self._rounded(meters)
                state[rows] = (pose + 1) * STEPS + _in_steps(heading)
                if self.tilts:
                    tilt[rows] = _in_steps(pitch) * STEPS + _in_steps(bank)
                yield state[own].size
            self.objects.append(new_table(draft, f"{name} Reel {len(self.objects) + 1}", columns))
        self.objects[0][HANDLES] = self.handles
        self.objects[-1][PATH_ENDS] = self.positions(slice(-1, None)).ravel().tolist()

    def positions(self, frames: slice) -> np.ndarray:
        """Return the recorded positions on some frames, in Blender units from the origin."""
        origin = self.origin * self._prepared.unit
        return self._rounded(self._recording.position[frames, self.agents] - origin)

    def _samples(self, rows: slice) -> np.ndarray:
        """Return the recording's samples for some rows of the tables, which begin with a handle."""
        return np.arange(rows.start, rows.stop) - self.handles

    def _seconds(self, rows: slice) -> np.ndarray:
        # What lasts from before the shot is timed from a second before it.
        return np.maximum(self._samples(rows)[:, None] / self._recording.fps, -0.99)

    def _read(self, name: str, rows: slice) -> np.ndarray:
        """Return an array of the recording on some rows. In the handles, agents go straight on."""
        values, at = getattr(self._recording, name), self._samples(rows)
        first = int(np.clip(at[0], 0, max(len(values) - 2, 0)))
        own, at = values[first : max(at[-1] + 1, first + 2), self.agents], at - first
        if name in ("position", "gait_phase"):
            return extrapolated(own, at)
        return own[at.clip(0, len(own) - 1)]

    def _acts_in(self, part: Part, shot: int, roles: Mapping[str, int]) -> np.ndarray:
        """Return the schedule's rows for acts, as one shot of the chain and its part have them."""
        ids, fps = self._recording.agent_id[self.agents], self._recording.fps
        actors = np.flatnonzero(np.isin(ids, list(part.scripts))).tolist()
        acts = scripted({each: part.scripts[int(ids[each])] for each in actors}, roles)
        for name in ("start", "end", "times", "span", "seat"):
            acts[name] += self._starts[shot] / fps
        if part.earlier is None:
            return acts
        renamed = part.renamed.get((self._group.population, self._group.character), {})
        roles = {**roles, **{role: roles[name] for role, name in renamed.items()}}
        first, frames = self._starts[shot - 1], len(part.earlier.recording.active)
        start = (first - 0.01) / fps if first > self._starts[shot] else -np.inf
        is_longer = first + frames < self._starts[shot] + len(part.recording.active)
        end = (first + frames - 0.99) / fps if is_longer else np.inf
        return around_kept(acts, self._acts_in(part.earlier, shot - 1, roles), start, end)

    def _rounded(self, meters: np.ndarray) -> np.ndarray:
        return np.rint(meters / GRAIN) * (GRAIN / self._prepared.unit)

    def _tables(self) -> Iterator[range]:
        """Yield the range of frames that each table covers."""
        for first in range(0, max(self.frames - 1, 1), self.length):
            yield range(first, min(first + self.length + 1, self.frames))

    def _blocks(self, frame_table: range) -> Iterator[tuple[slice, slice]]:
        """Yield a table's blocks, as rows of all tables and of that one."""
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
