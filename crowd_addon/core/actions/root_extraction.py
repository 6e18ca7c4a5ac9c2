"""Splits a clip into poses that stay over the root, and the motion of that root."""

from dataclasses import replace

import numpy as np

from ..animation.forward_kinematics import Figure
from ..animation.gestures import is_loop
from ..animation.skeleton import Anatomy, Clip, Skeleton
from ..maths.rotations import norm, rotated, wrapped
from ..maths.signals import ease, smoothed, upper_envelope
from ..rigging.poses import carried, yaw
from ..rigging.skin import Skin
from ..scenario.root_motion import RootMotion

# Of the hips' height: a clip whose hips end or ever get farther from their start travels.
DRIFT, SWAY = 0.05, 0.5
TWIST = np.radians(15)  # by which a clip must end facing another way to turn its root
UPRIGHT, LYING = 0.65, 0.35  # of their standing heights, for the higher of the hips and the head
SMOOTHING = 0.08  # s; quicker moves of the hips stay in the poses
WARNING = 0.2  # s by which the body claims its ground before it gets there


def hips_of(figure: Figure, anatomy: Anatomy) -> np.ndarray:
    """Return (frames, 3): the middle of the hip joints, or the hips' bone of a legless body."""
    bones = [leg.joints[0] for leg in anatomy.legs] or [anatomy.hips or 0]
    return np.mean([figure.head(bone) for bone in bones], axis=0)


def split_root_motion(
    name: str, clip: Clip, drift: np.ndarray, standing: Figure, anatomy: Anatomy, skin: Skin
) -> tuple[Clip, RootMotion | None]:
    """Return a clip in place and its root motion, or the clip and None if it needs none.

    `drift` is the (3,) move of the hips that has been taken out of the clip at an even pace.
    """
    skeleton, samples, seconds = standing.skeleton, len(clip.poses), max(clip.seconds, 1e-3)
    figure, rate = Figure(skeleton, clip.poses), (samples - 1) / seconds
    figure.shift(np.linspace(0 * drift, drift * (1, 1, 0), samples))
    hips, height = hips_of(figure, anatomy), _height_of(figure, standing, anatomy)
    size, ends_lying = float(hips_of(standing, anatomy)[0, 2]), bool(height[-1] < LYING)
    away, turn = norm((hips - hips[0])[:, :2]), np.zeros(samples)
    if not ends_lying and height[0] > LYING:
        turn = _turn_of(figure, anatomy, SMOOTHING * rate)
    low = ease((UPRIGHT - height) / (UPRIGHT - LYING))
    travels = away[-1] > DRIFT * size or away.max() > SWAY * size or turn.any()
    if not (travels or height.min() < (UPRIGHT + LYING) / 2):
        return clip, None
    if ends_lying and height[0] > UPRIGHT:  # it was leveled by its lying poses, which sink deeper
        lowest = (
            x.skin(*skin)[0, :, 2].min() for x in (standing, Figure(skeleton, clip.poses[:1]))
        )
        figure.shift(np.outer(1 - low, (0, 0, np.subtract(*lowest))))
    roots, loops = yaw(turn), is_loop(clip)  # one that turns does not end as it starts
    if travels:
        places = hips - rotated(roots[:, :3, :3], hips[0])
        roots[:, :2, 3] = smoothed(places[:, :2], SMOOTHING * rate)
    clip = replace(clip, poses=_without(skeleton, figure.poses, roots))
    reach = norm(Figure(skeleton, clip.poses).skin(*skin)[..., :2]).max(axis=1) * low
    # Rounded, because a simulation magnifies the noise of where the source happens to stand.
    path = np.c_[roots[:, :2, 3], turn].round(4)
    return clip, RootMotion(
        name=name,
        seconds=seconds,
        path=path - path[0],
        reach=upper_envelope(reach, min(WARNING * rate, samples)).round(3),
        loops=loops,
        ends_lying=ends_lying,
    )


def _height_of(figure: Figure, standing: Figure, anatomy: Anatomy) -> np.ndarray:
    """Return how high the hips or else the head are, as a share of their standing height."""
    if not anatomy.legs:
        return np.ones(len(figure.poses))
    bones = [anatomy.legs[0].joints[0], *anatomy.neck[-1:]]
    hips, *head = (figure.head(x)[:, 2] / standing.head(x)[0, 2] for x in bones)
    if not (head and len(anatomy.legs) == 2):
        return np.max([hips, *head], axis=0)
    # A thick trunk on short legs lies high, so a level one counts once the hips are down.
    trunk = figure.head(bones[1]) - figure.head(bones[0])
    level = np.maximum(trunk[:, 2] / norm(trunk), np.minimum(4 * (hips - 0.75), 1))
    return np.minimum(np.maximum(hips, head[0]), np.maximum(level, head[0] - 0.3))


def _turn_of(figure: Figure, anatomy: Anatomy, width: float) -> np.ndarray:
    """Return how far the hips have turned, or zeros for a clip that ends facing as it began."""
    frames = np.arange(len(figure.poses))
    if len(anatomy.legs) < 2:
        return np.zeros(len(frames))
    across = figure.head(anatomy.legs[0].joints[0]) - figure.head(anatomy.legs[1].joints[0])
    # On its side, as in a cartwheel, the line between the hips points nowhere.
    level = np.union1d(frames[norm(across[:, :2]) > 0.7 * norm(across)], frames[[0, -1]])
    turn = np.interp(frames, level, np.unwrap(np.arctan2(across[level, 1], across[level, 0])))
    turn -= turn[0]
    return smoothed(turn, 2 * width) * (abs(wrapped(turn[-1])) > TWIST)


def _without(skeleton: Skeleton, poses: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """Return the poses as they are seen from (samples, 4, 4) roots."""
    return carried(skeleton, poses, np.linalg.inv(roots @ skeleton.stance) @ skeleton.stance)
