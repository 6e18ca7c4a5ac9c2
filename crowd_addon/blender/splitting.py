"""Which agents become rigs and which instances, and how much memory that takes."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Scene

from .. import api
from ..core.data.room import check_memory
from .bake import Split, in_shot
from .bake.instances import LIBRARY_BYTES
from .bake.instances.reels import POINT_BYTES
from .posing import camera_tracks, nearest_approach
from .properties.instances import RIG_LIMIT
from .properties.settings import settings_of

SMALL_CROWD = 500  # agents in the shot, who are all rigs in the Auto mode
# Measured on mannequins with the pose pass. A rig's is for each frame.
RIG_BYTES, INSTANCE_BYTES, WORKING_BYTES = 6000, 2000, 200 * 2**20


@dataclass(frozen=True, kw_only=True)
class Policy:
    mode: str
    promoted: tuple[int, ...]  # ids
    cameras: list[api.Track]
    distance: float
    limit: int
    library_bytes: int


def policy_of(scene: Scene) -> Policy:
    crowd = settings_of(scene)
    own, agents = crowd.instances, sum(people.count for people in crowd.populations)
    return Policy(
        mode=crowd.bake_mode,
        promoted=tuple(mark.agent_id for mark in own.promoted),
        cameras=camera_tracks(scene) if crowd.bake_mode == "AUTO" and agents > SMALL_CROWD else [],
        distance=own.rig_distance,
        limit=own.rig_limit,
        library_bytes=own.pose_memory * 2**20,
    )


def split_of(policy: Policy, recording: api.Recording) -> Split:
    seen = in_shot(recording)
    if policy.mode == "RIGS" or (policy.mode == "AUTO" and seen.sum() <= SMALL_CROWD):
        return Split(seen)
    rigged = np.isin(recording.agent_id, policy.promoted)
    gaps = nearest_approach(recording, policy.cameras)
    nearest = gaps.argsort(kind="stable")[: policy.limit]
    rigged[nearest[gaps[nearest] < policy.distance]] = True
    return Split(rigged & seen, policy.library_bytes)


def check_room_to_bake(policy: Policy, scenario: api.Scenario) -> None:
    frames = round(scenario.duration * scenario.fps) + 1
    agents = sum(_entering(population, scenario) for population in scenario.populations)
    cure = "Lower a count, or shorten the shot"
    check_memory(
        bake_bytes(agents, frames, policy.mode, policy.limit, policy.library_bytes),
        f"Baking {agents:,} agents over {frames:,} frames",
        "Set the mode to Auto, or lower a count" if policy.mode == "RIGS" else cure,
    )


def _entering(population: api.Population, scenario: api.Scenario) -> int:
    """An emitter's count may be far more than the shot has time for."""
    if population.emitter is None:
        return population.count
    due = population.emitter.rate * (scenario.pre_roll + scenario.duration)
    return min(population.count, int(due) + population.emitter.burst)


def bake_bytes(
    agents: int,
    frames: int,
    mode: str,
    rig_limit: int = RIG_LIMIT,
    library_bytes: int = LIBRARY_BYTES,
) -> int:
    """About the most memory that writing a bake takes, beyond Blender's and the recording's."""
    if mode == "RIGS" or (mode == "AUTO" and agents <= SMALL_CROWD):
        return agents * frames * RIG_BYTES
    rigs = min(rig_limit, agents) if mode == "AUTO" else 0
    instances = agents * (INSTANCE_BYTES + frames * (POINT_BYTES + 4))
    return rigs * frames * RIG_BYTES + instances + library_bytes + WORKING_BYTES
