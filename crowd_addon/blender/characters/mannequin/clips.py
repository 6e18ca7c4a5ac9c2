"""The mannequin as a performer. Its gaits are made to measure, so nothing needs measuring."""

from functools import cache
from math import pi

import numpy as np
from mathutils import Matrix

from ....core.data.scenario import Character
from ..clip import LOCATION, REST, ROTATION, Clip, Role, aligned, looped
from ..performer import Performer
from . import idle
from .gaits import RUN, WALK, gait_poses
from .posing import Poses
from .skeleton import BONES, HEIGHT


@cache
def mannequin_performer() -> Performer:
    walk = _clip(gait_poses(WALK), WALK.seconds)
    clips: dict[Role, Clip] = {
        "idle": aligned(_clip(idle.idle_poses(), idle.SECONDS), walk),
        "walk": walk,
        "run": aligned(_clip(gait_poses(RUN), RUN.seconds), walk),
    }
    motion = Character(
        name="Mannequin",
        walk_speed=WALK.speed,
        walk_stride=WALK.speed * WALK.seconds,
        run_speed=RUN.speed,
        run_stride=RUN.speed * RUN.seconds,
    )
    return Performer(
        source=None,
        motion=motion,
        height=HEIGHT,
        bones=tuple(BONES),
        clips=clips,
        rotation=(0, 0, pi / 2),
        scale=(1, 1, 1),
    )


def _clip(poses: Poses, seconds: float) -> Clip:
    rows = np.tile(REST, (len(poses), len(BONES), 1))
    for index, (name, bone) in enumerate(BONES.items()):
        in_bone_space = bone.axes.T @ poses.local[name] @ bone.axes
        rows[:, index, ROTATION] = [Matrix(m).to_quaternion()[:] for m in in_bone_space.tolist()]
        if bone.parent is None:
            rows[:, index, LOCATION] = poses.hips_offset @ bone.axes
    return Clip(seconds=seconds, poses=looped(rows))
