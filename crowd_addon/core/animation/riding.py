"""Keeps a rider on its mount: its clips play in time with the mount's, on the saddle as posed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.rotations import rotated, turn_of_matrix
from ..maths.signals import ease
from .actor import Actor
from .forward_kinematics import Figure
from .layers import Layer
from .script import UNSEATING, Riding
from .skeleton import LOCATION

UPRIGHT = 0.7  # of the tilt that a slope or a turn gives the saddle, which the trunk makes up for


class Carrier(NamedTuple):
    """Holds what a mount does under its rider, from the first frame of both."""

    layers: Sequence[Layer]  # of its gait
    # (frames, 4, 4) in world space: from where the clips have the saddle to where it is posed.
    moves: np.ndarray | None = None


def in_saddle(riding: Riding | None, seconds: np.ndarray) -> np.ndarray:
    """Return a weight for each time, from 1 on the mount to 0 off it."""
    if riding is None:
        return np.zeros(len(seconds))
    return 1 - ease((seconds - riding.leaves) / UNSEATING)


def riding_layers(
    riding: Riding | None, carrier: Carrier | None, seconds: np.ndarray
) -> list[Layer]:
    """Return a layer of the rider's for each of its mount's, until a throw has covered them."""
    if not (riding and carrier):
        return []
    frames, lasts = len(seconds), seconds <= riding.ends
    # No influence where one is hidden, as a strip that opens the shot holds its last frame.
    return [
        Layer(riding.roles[x.role], x.loops[:frames], x.influence[:frames] * shows, shows)
        for x in carrier.layers
        if (shows := x.shows[:frames] & lasts).any()
    ]


def seat(actor: Actor, figure: Figure, carrier: Carrier) -> None:
    """Move a rider as the pose pass has moved the saddle, and keep its trunk nearly upright."""
    if carrier.moves is not None:
        moves = carrier.moves[: len(figure.poses)]
        move_rigidly(figure, moves)
        bend_trunk(actor, figure, -UPRIGHT * turn_of_matrix(moves[:, :3, :3]))


def bend_trunk(actor: Actor, figure: Figure, turns: np.ndarray) -> None:
    """Turn the chest by (frames, 3) in world space, and the lower back most."""
    shares = 0.55 ** np.arange(len(actor.anatomy.spine))
    for bone, share in zip(actor.anatomy.spine, shares / shares.sum(), strict=True):
        figure.turn(bone, turns * share)


def move_rigidly(figure: Figure, moves: np.ndarray) -> None:
    """Move a whole body by (frames, 4, 4) in world space, which turn less than half a turn."""
    turns, axes = turn_of_matrix(moves[:, :3, :3]), figure.bones.armature[:, :3].swapaxes(1, 2)
    for root in np.flatnonzero(figure.skeleton.parents < 0).tolist():
        head = figure.head(root)
        figure.turn(root, turns)
        way = rotated(moves[:, :3, :3], head) + moves[:, :3, 3] - head
        space = axes @ figure.skeleton.relative[root, :3].T
        figure.poses[:, root, LOCATION] += rotated(np.linalg.inv(space), way)
        figure.bones.is_fresh[:] = False
