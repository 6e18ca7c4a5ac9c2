"""Lists every clip of the mannequin by name. Each is made when it is first asked for."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ....core.animation.skeleton import LOCATION, REST, ROTATION, Clip
from ....core.recording.falls import RISE_CLIPS, RISE_SECONDS
from ....core.rigging.poses import continuous, looped, quaternions_of
from ..clips.clip import aligned
from . import (
    crawling,
    falling,
    fighting,
    gestures,
    holding,
    idle,
    jumping,
    paired,
    pastimes,
    rising,
    sitting,
    skating,
    spectating,
)
from .gaits import DUCK, JOG, RUN, TIRED_WALK, WALK, gait_poses
from .posing import Poses
from .skeleton import BONES

CLIPS: dict[str, tuple[Callable[[], Poses], float]] = {
    "idle": (idle.idle_poses, idle.SECONDS),
    "waiting": (idle.waiting_poses, idle.WAITING_SECONDS),
    "walk": (partial(gait_poses, WALK), WALK.seconds),
    "tired walk": (partial(gait_poses, TIRED_WALK), TIRED_WALK.seconds),
    "jog": (partial(gait_poses, JOG), JOG.seconds),
    "run": (partial(gait_poses, RUN), RUN.seconds),
    "wave": (gestures.wave_poses, gestures.WAVE_SECONDS),
    "talk": (gestures.talk_poses, gestures.TALK_SECONDS),
    "cheer": (gestures.cheer_poses, gestures.CHEER_SECONDS),
    "use": (gestures.use_poses, gestures.USE_SECONDS),
    **pastimes.CLIPS,
    **paired.CLIPS,
    **fighting.CLIPS,
    **falling.CLIPS,
    **{
        name: (partial(holding.holding_poses, x), holding.SECONDS)
        for name, x in holding.HOLDS.items()
    },
    "sit down": (sitting.sit_down_poses, sitting.DOWN_SECONDS),
    "sit": (sitting.sit_poses, sitting.SIT_SECONDS),
    "stand up": (sitting.stand_up_poses, sitting.UP_SECONDS),
    "sit forward": (spectating.sit_forward_poses, spectating.FORWARD_SECONDS),
    "sit back": (spectating.sit_back_poses, spectating.BACK_SECONDS),
    "sit clap": (spectating.sit_clap_poses, spectating.CLAP_SECONDS),
    "sit cheer": (spectating.sit_cheer_poses, gestures.CHEER_SECONDS),
    "leap up": (spectating.leap_up_poses, spectating.RISE_SECONDS),
    "clap": (spectating.clap_poses, spectating.CLAP_SECONDS),
    "arms up": (spectating.arms_up_poses, spectating.RISE_SECONDS),
    "jump": (jumping.jump_poses, jumping.SECONDS),
    "duck": (partial(gait_poses, DUCK), DUCK.seconds),
    "get down": (crawling.get_down_poses, crawling.DOWN_SECONDS),
    "crawl": (crawling.crawl_poses, crawling.SECONDS),
    "get up": (crawling.get_up_poses, crawling.UP_SECONDS),
    "rise face up": (rising.face_up_poses, RISE_SECONDS),
    "rise face down": (rising.face_down_poses, RISE_SECONDS),
    "skate": (skating.skate_poses, skating.SECONDS),
    "skate stand": (skating.stand_poses, skating.STAND_SECONDS),
}
# No loops: they join others.
TRANSITIONS = {"sit down", "stand up", "jump", "get down", "get up", *RISE_CLIPS, *falling.CLIPS}
# Meters that the root has covered at evenly spaced times, for the clips that a planner moves along.
TRAVEL = {
    "jump": jumping.TRAVEL,
    "duck": np.array([0, DUCK.speed * DUCK.seconds]),
    "get down": np.array([0, crawling.DOWN_TRAVEL]),
    "crawl": np.array([0, crawling.STRIDE]),
    "get up": np.array([0, crawling.UP_TRAVEL]),
    "skate": np.array([0, skating.STRIDE]),
}
# That a rule, an object or a cue may ask for.
PLAYABLE = ("wave", "talk", "cheer", "use", "waiting", "clap", "arms up", "eat", "read")


@cache
def mannequin_clip(name: str) -> Clip:
    make, seconds = CLIPS[name]
    rows = rows_of(make())
    clip = Clip(seconds=seconds, poses=continuous(rows) if name in TRANSITIONS else looped(rows))
    return clip if name == "walk" else aligned(clip, mannequin_clip("walk"))


def rows_of(poses: Poses) -> np.ndarray:
    """Return (samples, bones, 10) the poses as a clip holds them."""
    rows = np.tile(REST, (len(poses), len(BONES), 1))
    for index, (name, bone) in enumerate(BONES.items()):
        in_bone_space = bone.axes.T @ poses.local[name] @ bone.axes
        turns = quaternions_of(in_bone_space)
        rows[:, index, ROTATION] = np.where(turns[:, :1] < 0, -turns, turns)
        if bone.parent is None:
            rows[:, index, LOCATION] = poses.hips_offset @ bone.axes
    return rows
