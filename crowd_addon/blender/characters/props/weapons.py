"""Models the built-in weapons in the hands of a posed body."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ....core.maths.rotations import cross
from ..mannequin.key_poses import GRIP_TILT
from ..mannequin.mesh_builder import BodyPart
from ..mannequin.wardrobe import STEEL, WOOD
from .shapes import HAND, RIGHT_HAND, Bearer, Tube, tube

BRACE = 0.17  # m from a bow's handle to its string


def _handle_axes(body: Bearer) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the flat of a blade in the right fist, its edge, and the way that it points."""
    flat, fingers, thumb = body.right_hand.T
    along = np.cos(GRIP_TILT) * thumb + np.sin(GRIP_TILT) * fingers
    return flat, cross(along, flat), along


def _in_the_fist(
    body: Bearer, rows: Sequence[tuple[float, ...]], part: int, roundness: float = 1
) -> Tube:
    sized = body.size * np.array(rows)
    return tube(body.right_grip, _handle_axes(body), sized, part, RIGHT_HAND, roundness)


def _shield(body: Bearer) -> Iterator[Tube]:
    axes = body.hand.T[[2, 0, 1]]
    board = [(0.012, 0.3), (0.03, 0.3), (0.05, 0.2), (0.06, 0.1), (0.062, 0.01)]
    rim = [(0.008, 0.305), (0.012, 0.318), (0.032, 0.318), (0.034, 0.285)]
    boss = [(0.05, 0.075), (0.09, 0.06), (0.112, 0.025)]
    back = [(0.004, 0.295), (0.01, 0.3)]
    for rows, part in ((back, WOOD), (board, BodyPart.TOP), (rim, STEEL), (boss, STEEL)):
        sized = body.size * np.array(rows)[:, [0, 1, 1]]
        yield tube(body.grip, axes, sized, part, HAND, 1, corners=20)


def _sword(body: Bearer) -> Iterator[Tube]:
    yield _in_the_fist(body, [(-0.06, 0.014, 0.016), (0.06, 0.014, 0.016)], WOOD)
    yield _in_the_fist(
        body, [(-0.1, 0.01, 0.012), (-0.08, 0.02, 0.028), (-0.06, 0.01, 0.012)], STEEL
    )
    yield _in_the_fist(body, [(0.058, 0.011, 0.085), (0.078, 0.011, 0.085)], STEEL, 0.4)
    blade = [(0.078, 0.005, 0.027), *((x, 0.005, 0.028 - x / 100) for x in (0.25, 0.45, 0.66))]
    yield _in_the_fist(body, [*blade, (0.75, 0.001, 0.002)], STEEL, 2)
    yield from _shield(body)


def _spear(body: Bearer) -> Iterator[Tube]:
    yield _in_the_fist(body, [(x, 0.014, 0.014) for x in (-0.72, 0.0, 0.5, 1.1)], WOOD)
    head = [(1.04, 0.016, 0.016), (1.12, 0.009, 0.012), (1.18, 0.007, 0.034), (1.34, 0.001, 0.002)]
    yield _in_the_fist(body, head, STEEL, 1.6)
    yield from _shield(body)


def _bow(body: Bearer) -> Iterator[Tube]:
    across, ahead, up = body.hand.T
    along = np.linspace(-1, 1, 11)
    rows = np.c_[0.75 * along, np.outer(1.3 - along**2, (0.01, 0.013))]
    stave = tube(body.grip, (across, ahead, up), body.size * rows, WOOD, HAND, 1, corners=6)
    yield stave._replace(rings=stave.rings - body.size * BRACE * along[:, None, None] ** 2 * ahead)
    string = body.size * np.array([(-0.75, 0.0018, 0.0018), (0.75, 0.0018, 0.0018)])
    yield tube(
        body.grip - body.size * BRACE * ahead,
        (across, ahead, up),
        string,
        STEEL,
        HAND,
        1,
        corners=4,
    )


WEAPON_SHAPES: dict[str, Callable[[Bearer], Iterator[Tube]]] = {
    "SWORD": _sword,
    "SPEAR": _spear,
    "BOW": _bow,
}
