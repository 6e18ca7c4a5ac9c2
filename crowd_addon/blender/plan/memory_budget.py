"""Refuses a bake whose rigs and instances would not fit in memory, or on the disk."""

from pathlib import Path

import numpy as np

from ... import api
from ...core.io.frame_arrays import blocks_of
from ...core.scenario.numbering import frame_count
from ...core.system.resources import check_disk, check_memory
from .rig_choice import SMALL_CROWD, Form, rigs_everyone
from .rows import Rows
from .shot import RigPolicy, Shot

# Bytes, measured on mannequins: of a rig, of each frame it shows in, and more if that is posed.
RIG, RIG_FRAME, POSED_FRAME = 250_000, 550, 5600
INSTANCE, INSTANCE_FRAME, WORKING = 2000, 24, 200 * 2**20
SAVED_FRAME = 12  # of an agent in a compressed file, as an instance; a rig takes more


def check_room_to_bake(scenario: api.Scenario, policy: RigPolicy, poses_all: bool) -> None:
    """Refuse, before simulating, a bake that cannot fit in memory.

    Only the frames that agents are sure to show in are counted.
    """
    frames = frame_count(scenario)
    agents = sum(_due(each, scenario) for each in scenario.populations)
    if not rigs_everyone(policy, agents):
        _check(policy, agents, frames, 0, instance_bytes(agents, frames, policy.flipbook_bytes))
        return
    staying = [each for each in scenario.populations if _stays(each)]
    shown = frames * sum(each.count for each in staying)
    posed = frames * sum(each.count for each in staying if poses_all and not each.flock)
    _check(policy, agents, frames, rig_bytes(agents, shown, posed), 0)


def check_room_for_file(scenario: api.Scenario, path: Path) -> None:
    """Refuse a bake whose .blend file would not fit on the disk."""
    frames = frame_count(scenario)
    agents = sum(_due(each, scenario) for each in scenario.populations)
    cure = "Lower a count, shorten the shot, or write to another disk"
    check_disk(agents * frames * SAVED_FRAME, path.resolve().parent, "The baked file", cure)


def check_room_to_write(shot: Shot, recording: api.Recording, rows: Rows) -> None:
    """Refuse a plan whose new rigs and instances would not fit in memory."""
    frames, shown = len(recording.active), np.zeros(len(recording.agent_id), np.int64)
    for block in blocks_of(recording.active):
        shown += recording.active[block].sum(axis=0)
    shown = np.pad(shown, (0, len(rows.form) - len(shown)), constant_values=frames)  # copies
    rigged = rows.written_as(Form.RIG)
    rigs, posed = int(rigged.sum()), int(shown[rigged & rows.is_posed].sum())
    instances = 0 if shot.amendment else int((rows.unedited_form == Form.INSTANCE).sum())
    for_rigs = rig_bytes(rigs, int(shown[rigged].sum()), posed)
    for_instances = instance_bytes(instances, frames, shot.policy.flipbook_bytes)
    _check(shot.policy, rigs + instances, frames, for_rigs, for_instances)


def rig_bytes(rigs: int, shown_frames: int, posed_frames: int) -> int:
    """Estimate the memory of rigs. The frames are those of all the rigs together."""
    return rigs * RIG + shown_frames * RIG_FRAME + posed_frames * POSED_FRAME


def instance_bytes(agents: int, frames: int, flipbook_bytes: int) -> int:
    return agents and agents * (INSTANCE + frames * INSTANCE_FRAME) + flipbook_bytes + WORKING


def _due(population: api.Population, scenario: api.Scenario) -> int:
    """Return how many of a population's agents enter before the shot ends."""
    if not (emitter := population.emitter):
        return population.count
    start = -scenario.pre_roll if emitter.start is None else emitter.start
    return min(population.count, int(max(scenario.duration - start, 0) * emitter.rate))


def _stays(population: api.Population) -> bool:
    """Tell whether all of a population's agents are sure to be present throughout the shot."""
    leaves = any(goal.then == "leave" for goal in population.goals)
    return not (leaves or population.emitter or population.rules)


def _check(policy: RigPolicy, agents: int, frames: int, for_rigs: int, for_instances: int) -> None:
    """Refuse a bake whose rigs and instances need more memory than is free, and name a cure."""
    cure = "Lower Poses under Instances"
    if for_rigs > for_instances:
        cure = f"Set the mode to {'Auto' if agents > SMALL_CROWD else 'Instances'}"
        cure = cure if rigs_everyone(policy, agents) else "Lower Most Rigs, demote agents"
    check_memory(
        for_rigs + for_instances,
        f"Baking {agents:,} agents over {frames:,} frames",
        f"{cure}, lower a count, or shorten the shot",
    )
