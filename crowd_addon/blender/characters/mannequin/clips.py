"""The mannequin as a performer. Its gaits are made to measure, so nothing needs measuring."""

from functools import cache
from math import pi

import numpy as np
from mathutils import Matrix, Quaternion

from ....core.data.scenario import Character
from ....core.data.skeleton import LOCATION, REST, ROTATION, Clip
from ....core.rigging.anatomy import Layout
from ....core.rigging.motion import Motion
from ....core.rigging.poses import looped, matrices_of
from ..clip import Role, aligned
from ..fades import fade_lifts
from ..performer import Performer
from . import idle
from .anatomy import LAYOUT, SKELETON, anatomy_of
from .gaits import RUN, WALK, gait_poses
from .posing import Poses, rotate
from .skeleton import BONES, HEEL_Y, HEIGHT, SIDES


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
        skeleton=SKELETON,
        anatomy=anatomy_of(np.concatenate([clip.poses[::2] for clip in clips.values()])),
        clips=clips,
        rotation=(0, 0, pi / 2),
        scale=(1, 1, 1),
        fade_lifts=fade_lifts(clips, _lowest),
    )


def mannequin_motion(role: Role) -> tuple[Motion, Layout]:
    """A clip for another humanoid to borrow."""
    clip = mannequin_performer().clips[role]
    rest, matrices = SKELETON.stance @ SKELETON.rest, matrices_of(SKELETON, clip.poses)
    step = clip.seconds / (len(clip.poses) - 1)
    return Motion(tuple(BONES), SKELETON.parents, rest, matrices, step), LAYOUT


def _clip(poses: Poses, seconds: float) -> Clip:
    rows = np.tile(REST, (len(poses), len(BONES), 1))
    for index, (name, bone) in enumerate(BONES.items()):
        in_bone_space = bone.axes.T @ poses.local[name] @ bone.axes
        rows[:, index, ROTATION] = [Matrix(m).to_quaternion()[:] for m in in_bone_space.tolist()]
        if bone.parent is None:
            rows[:, index, LOCATION] = poses.hips_offset @ bone.axes
    return Clip(seconds=seconds, poses=looped(rows))


def _lowest(rows: np.ndarray) -> np.ndarray:
    """The height of the lowest heel, ball or toe. `rows` are poses as a clip holds them."""
    poses = Poses(len(rows))
    for index, (name, bone) in enumerate(BONES.items()):
        turns = np.array([Quaternion(q).normalized().to_matrix() for q in rows[:, index, ROTATION]])
        poses.local[name] = bone.axes @ turns @ bone.axes.T
        if bone.parent is None:
            poses.hips_offset = rows[:, index, LOCATION] @ bone.axes.T
    heights = []
    for side in SIDES:
        foot, toe = f"foot.{side}", f"toe.{side}"
        for name, y in ((foot, HEEL_Y), (toe, BONES[toe].head[1]), (toe, BONES[toe].tail[1])):
            to_sole = np.array([BONES[name].head[0], y, 0]) - BONES[name].head
            heights.append((poses.position(name) + rotate(poses.orientation(name), to_sole))[:, 2])
    return np.min(heights, axis=0)
