"""Decides which agents become rigs and which instances. No other module does."""

from enum import IntEnum

import numpy as np
from bpy.types import Scene

from ... import api
from ...core.scenario.kinds import Feature
from ..last_bake.attachments import attached_agents
from ..properties.kinds import supports
from ..properties.settings import settings_of
from .apply_edits import lookers_in
from .clip_fitting import riders_of
from .pose_choice import camera_tracks, in_physics, nearest_approach
from .presence import in_shot
from .shot import RigPolicy, Shot

SMALL_CROWD = 500  # agents in the shot, who are all rigs in the Auto mode


class Form(IntEnum):
    """Names what a bake makes of an agent: nothing, a rig, an instance or a protected rig."""

    LEFT_OUT = 0  # hidden, or never in the shot
    RIG = 1
    INSTANCE = 2
    PROTECTED = 3  # a rig that the user keeps


def policy_of(scene: Scene) -> RigPolicy:
    """Read the scene's settings that choose between rigs and instances."""
    crowd = settings_of(scene)
    own, agents = crowd.instances, sum(people.count for people in crowd.populations)
    may_be_many = agents > SMALL_CROWD or not all(
        supports(each, Feature.SPAWN) for each in crowd.populations
    )
    return RigPolicy(
        mode=crowd.bake_mode,
        promoted=(*(mark.agent_id for mark in own.promoted), *attached_agents(scene)),
        cameras=camera_tracks(scene) if crowd.bake_mode == "AUTO" and may_be_many else [],
        distance=own.rig_distance,
        limit=own.rig_limit,
        flipbook_bytes=own.pose_memory * 2**20,
    )


def rigs_everyone(policy: RigPolicy, agents: int) -> bool:
    return policy.mode == "RIGS" or (policy.mode == "AUTO" and agents <= SMALL_CROWD)


def unedited_forms(shot: Shot, recording: api.Recording) -> np.ndarray:
    """Return the `Form` that each agent of the simulated recording has without edits."""
    policy, ids, seen = shot.policy, recording.agent_id, in_shot(recording)
    rigged = np.isin(ids, policy.promoted)
    if shot.amendment:  # the camera may have moved since, which must not turn rigs into instances
        rigged |= np.isin(ids, shot.amendment.promoted) | ~np.isin(ids, shot.amendment.rostered)
    elif rigs_everyone(policy, int(seen.sum())):
        rigged[:] = True
    else:
        gaps = nearest_approach(recording, policy.cameras)
        nearest = gaps.argsort(kind="stable")[: policy.limit]
        rigged[nearest[gaps[nearest] < policy.distance]] = True
        rigged |= needs_rig(shot, recording)
    return _forms(seen, rigged)


def edited_forms(shot: Shot, edited: api.Recording, rigs: np.ndarray) -> np.ndarray:
    """Return the `Form` of each edited agent. `rigs` has the ids of the rigs without edits."""
    promoted = shot.amendment.promoted if shot.amendment else ()
    lookers = lookers_in(shot)  # an instance cannot turn its head
    rigged = np.isin(edited.agent_id, np.r_[rigs, shot.policy.promoted, promoted, lookers])
    rigged |= needs_rig(shot, edited) | (shot.policy.mode == "RIGS")
    return _forms(in_shot(edited), rigged)


def needs_rig(shot: Shot, recording: api.Recording) -> np.ndarray:
    """Flag riders and agents who fall: an instance has no board, and no pose for a fall."""
    return riders_of(recording, shot.casts) | in_physics(recording)


def _forms(seen: np.ndarray, rigged: np.ndarray) -> np.ndarray:
    """Return each agent's `Form`, from whether it is in the shot and whether it gets a rig."""
    return np.select([~seen, rigged], [Form.LEFT_OUT, Form.RIG], Form.INSTANCE)
