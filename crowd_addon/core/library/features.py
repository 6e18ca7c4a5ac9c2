"""Describes poses and paths by a few numbers each, whose distances are the costs of matching.

Lengths are those of the reference body.
"""

import math

import numpy as np

from ..maths.deferred import doubles, inlined, kernel
from ..maths.signals import slope_at, value_at
from ..maths.vectors import clamped

POSE_FEATURES = 16
CONTACTS = 10, 11  # the columns of the two feet's contacts
AHEAD = np.array([-0.3, 0.3, 0.75])  # s from now at which a path is sampled
PATH_FEATURES = 3 * len(AHEAD)
STEPPING = 0.3  # s before and after a swing in which a body counts as stepping
# The differences that each cost 1 in a join.
FOOT = np.array([0.13, 0.14, 0.07])  # m ahead, aside and up
FOOT_SPEED = np.array([1.5, 1.2])  # m/s ahead and aside
CONTACT = 0.14  # s
HAND = np.array([0.22, 0.2])  # m ahead and up


def pose_features(joints: np.ndarray, contact: np.ndarray, rate: float) -> np.ndarray:
    """Return (samples, POSE_FEATURES), of joints in place that have `rate` samples a second."""
    features = np.empty((len(joints), POSE_FEATURES))
    _describe_poses(doubles(joints), doubles(contact), float(rate), features)
    return features


@kernel
def _describe_poses(joints: np.ndarray, contact: np.ndarray, rate: float, out: np.ndarray) -> None:
    for sample in range(len(out)):
        before, after = max(sample - 1, 0), min(sample + 1, len(out) - 1)
        for side in range(2):
            for axis in range(3):
                out[sample, 3 * side + axis] = joints[sample, side, axis] / FOOT[axis]
            for axis in range(2):
                way = joints[after, side, axis] - joints[before, side, axis]
                out[sample, 6 + 2 * side + axis] = way / (after - before) * rate / FOOT_SPEED[axis]
                out[sample, 12 + 2 * side + axis] = joints[sample, 2 + side, 2 * axis] / HAND[axis]
            out[sample, CONTACTS[side]] = clamped(contact[sample, side] / CONTACT, -1.0, 1.0)


def path_features(place: np.ndarray, heading: np.ndarray, rate: float) -> np.ndarray:
    """Return (samples, PATH_FEATURES): the mean velocity and turning toward each of AHEAD.

    The path goes on straight beyond its ends.
    """
    features = np.empty((len(place), PATH_FEATURES))
    _describe_path(
        doubles(place.real), doubles(place.imag), doubles(heading), float(rate), features
    )
    return features


@kernel
def _describe_path(
    x: np.ndarray, y: np.ndarray, heading: np.ndarray, rate: float, out: np.ndarray
) -> None:
    for now in range(len(out)):
        cosine, sine = math.cos(heading[now]), math.sin(heading[now])
        for at in range(len(AHEAD)):
            then = now + AHEAD[at] * rate
            east, north = _going_on(x, then) - x[now], _going_on(y, then) - y[now]
            out[now, at] = (east * cosine + north * sine) / AHEAD[at]
            out[now, len(AHEAD) + at] = (north * cosine - east * sine) / AHEAD[at]
            out[now, 2 * len(AHEAD) + at] = (value_at(heading, then) - heading[now]) / AHEAD[at]


@inlined
def _going_on(values: np.ndarray, at: float) -> float:
    """Interpolate values, which go on straight beyond their ends."""
    beyond = at - clamped(at, 0.0, len(values) - 1.0)
    return value_at(values, at) + beyond * slope_at(values, 0 if beyond < 0 else len(values) - 1)


def path_weights(path: np.ndarray) -> np.ndarray:
    """Return the weight of each squared difference from a path's features.

    The faster a body goes or turns, the more of a difference the pose pass can hide.
    """
    ahead, aside, turn = np.abs(path).reshape(len(path), 3, -1).swapaxes(0, 1)
    speed = np.hypot(ahead, aside).max(axis=1, keepdims=True)
    spin = turn.max(axis=1, keepdims=True)
    slack = 0.13 + 0.26 * speed + 0.06 * spin
    tolerances = np.column_stack([slack, 0.85 * slack, 0.4 + 0.15 * speed + 0.3 * spin])
    return np.repeat(tolerances**-2, len(AHEAD), axis=1) / len(AHEAD)
