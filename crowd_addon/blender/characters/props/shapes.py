"""Models each built-in prop on a posed body, in meters, with X ahead, Y to the left and Z up."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....core.maths.rotations import unit
from ..mannequin.mesh_builder import BodyPart

COLORED, DARK, LIGHT = BodyPart.ACCESSORY, BodyPart.EYES, BodyPart.SHIRT
X, Y, Z = np.eye(3)
# What a point follows: its weights for the left hand, the chest, the hips and the right hand. With
# none, the root.
HAND, CHEST, HIPS, RIGHT_HAND, ROOT = (*np.eye(4), np.zeros(4))
STRAP = 0.017  # half of its width
WRAP = np.arange(20) * np.pi / 10


class Bearer(NamedTuple):
    """Describes the body that a prop is made for, in the pose that holds it."""

    size: float  # against the mannequin
    height: float
    grip: np.ndarray  # the point that the left hand closes round
    hand: np.ndarray  # (3, 3) columns: out of the palm, along the fingers, toward the thumb
    right_grip: np.ndarray
    right_hand: np.ndarray  # its first column points into the palm
    shoulders: np.ndarray  # the point between their joints
    hips: np.ndarray  # likewise
    trunk: np.ndarray  # (points, 3) of its skin, from the thighs to the neck


class Tube(NamedTuple):
    """Holds a closed surface as a row of outlines."""

    rings: np.ndarray  # (rings, corners, 3)
    part: int  # its material's slot
    follows: np.ndarray  # (4,), or (rings, 4)


def tube(
    middle: np.ndarray,
    axes: ArrayLike,
    rows: ArrayLike,
    part: int,
    follows: np.ndarray,
    roundness: float = 0.35,
    corners: int = 12,
) -> Tube:
    """Return a tube along the last of `axes`. A row is a distance along it, and two half sizes."""
    turn, table = (np.arange(corners) + 0.5) * 2 * np.pi / corners, np.array(rows, float)
    outline = np.array([np.sign(x) * np.abs(x) ** roundness for x in (np.cos(turn), np.sin(turn))])
    flat = outline.T * table[:, None, 1:]
    local = np.dstack([flat, np.broadcast_to(table[:, :1], flat.shape[:2])])
    return Tube(middle + local @ np.array(axes), part, follows)


def _box(
    middle: np.ndarray, axes: ArrayLike, half: ArrayLike, part: BodyPart, follows: np.ndarray
) -> Tube:
    """Return a box with rounded edges."""
    steps = np.array([(-1, 0.82, 0.82), (-0.88, 1, 1), (0.8, 1, 1), (1, 0.75, 0.75)])
    return tube(middle, axes, steps * np.roll(half, 1), part, follows)


def _rod(ends: ArrayLike, radius: float, part: BodyPart, follows: np.ndarray) -> Tube:
    start, end = np.array(ends)
    along = unit(end - start)
    side = unit(np.cross(along, Y if abs(along[1]) < 0.9 else X))
    rows = [(0, radius, radius), (float(np.linalg.norm(end - start)), radius, radius)]
    return tube(start, (side, np.cross(along, side), along), rows, part, follows, 1)


def _phone(body: Bearer) -> Iterator[Tube]:
    middle = body.grip + body.size * body.hand @ (-0.004, 0.008, 0.012)
    palm, fingers, thumb = body.hand.T
    axes = palm, unit(fingers - 0.6 * thumb), unit(thumb + 0.6 * fingers)
    if body.grip[2] > body.shoulders[2]:  # at the ear it lies along the fingers
        axes = palm, thumb, fingers
    yield _box(middle, axes, body.size * np.array([0.005, 0.036, 0.075]), DARK, HAND)


def _cup(body: Bearer) -> Iterator[Tube]:
    middle = body.grip + body.size * body.hand @ (0.016, -0.012, 0)
    cup = np.array([(-0.06, 0.028, 0.028), (0.075, 0.04, 0.04)])
    lid = np.array([(0.075, 0.043, 0.043), (0.088, 0.042, 0.042), (0.094, 0.034, 0.034)])
    yield tube(middle, np.eye(3), body.size * cup, LIGHT, HAND, 1)
    yield tube(middle, np.eye(3), body.size * lid, DARK, HAND, 1)


def _umbrella(body: Bearer) -> Iterator[Tube]:
    top = body.shoulders + body.size * np.array([0.1, 0.04, 0.68])
    top[2] = max(top[2], body.height + 0.3 * body.size)
    up = unit(top - body.grip)
    side = unit(np.cross(up, Y))
    canopy = np.array([(-0.03, 0.01), (-0.2, 0.46), (-0.19, 0.47), (-0.09, 0.35), (-0.02, 0.17)])
    rows = body.size * np.vstack([canopy, (0, 0.01)])[:, [0, 1, 1]]
    yield tube(top, (side, np.cross(up, side), up), rows, COLORED, HAND, 1)
    yield _rod((body.grip - 0.08 * up, top + 0.05 * up), 0.008 * body.size, DARK, HAND)


def _shopping_bag(body: Bearer) -> Iterator[Tube]:
    size = min(body.size, body.grip[2] / 0.7)  # a short-legged body's would drag
    top = body.grip + size * np.array([0, 0.015, -0.11])
    rows = size * np.array([(0, 0.15, 0.04), (-0.15, 0.152, 0.055), (-0.33, 0.15, 0.06)])
    yield tube(top, np.eye(3), rows, COLORED, HAND, 0.12)
    for way in (-1, 1):
        yield _rod((body.grip, top + size * (0.07 * way * X - 0.01 * Z)), 0.005 * size, DARK, HAND)


def _suitcase(body: Bearer) -> Iterator[Tube]:
    """Yield a case that rolls behind the root. Its handle stretches to follow the hand."""
    size, radius = body.size, 0.035 * body.size
    axle = np.array([body.grip[0] - 0.72 * size, body.grip[1] + 0.07 * size, radius])
    up = unit((body.grip - axle) * (1, 0, 1))
    out = np.cross(up, Y)
    middle = axle + size * (0.29 * up + 0.1 * out)
    yield _box(middle, (out, Y, up), size * np.array([0.11, 0.18, 0.27]), COLORED, ROOT)
    for way in (-1, 1):
        yield _rod(axle + np.outer((0.13, 0.17), way * size * Y), radius, DARK, ROOT)
        ends = axle + size * (0.54 * up + 0.01 * out + 0.06 * way * Y), body.grip + 0.04 * way * Y
        yield _rod(ends, 0.008 * size, DARK, np.array([ROOT, HAND]))
    yield _rod(body.grip + np.outer((-0.05, 0.05), Y), 0.012 * size, DARK, HAND)


def _backpack(body: Bearer) -> Iterator[Tube]:
    size, middle = body.size, body.shoulders - 0.19 * body.size * Z
    middle[0] = _farthest(body, -X, middle, 0.17 * size) - 0.06 * size
    yield _box(middle, np.eye(3), size * np.array([0.075, 0.14, 0.2]), COLORED, CHEST)
    pocket = middle - size * np.array([0.075, 0, 0.07])
    yield _box(pocket, np.eye(3), size * np.array([0.025, 0.1, 0.085]), COLORED, CHEST)
    for way in (-1, 1):
        over = body.shoulders + size * np.array([0, 0.1 * way, 0.06])
        yield _strap(body, over, body.shoulders + size * np.array([0, 0.135 * way, -0.27]))


def _shoulder_bag(body: Bearer) -> Iterator[Tube]:
    """Yield a bag behind the left hip, where the arm swings past it."""
    size, out = body.size, unit(np.array([-1, 0.55, 0]))
    middle = body.hips + 0.07 * size * Z
    band = body.trunk[np.abs(body.trunk[:, 2] - middle[2]) < 0.1 * size]
    middle += out * (((band - middle) @ out).max(initial=0.1 * size) + 0.03 * size)
    half = size * np.array([0.038, 0.12, 0.095])
    yield _box(middle, (out, np.cross(Z, out), Z), half, COLORED, HIPS)
    over = body.shoulders + size * np.array([0, -0.105, 0.06])
    yield _strap(body, over, body.hips + size * np.array([0, 0.19, 0.08]))


def _farthest(body: Bearer, way: np.ndarray, middle: np.ndarray, reach: float) -> float:
    """Return the X of the trunk's skin that is farthest one way, near a height."""
    band = body.trunk[np.abs(body.trunk[:, 2] - middle[2]) < reach]
    return float((band @ way).max(initial=middle @ way + 0.05 * body.size) * way[0])


def _strap(body: Bearer, upper: np.ndarray, lower: np.ndarray) -> Tube:
    """Return a strap that is pulled tight round the trunk, through two points side by side."""
    up, middle = unit(upper - lower), (upper + lower) / 2
    across, edges = np.cross(X, up), []
    ways = np.outer(np.cos(WRAP), X) + np.outer(np.sin(WRAP), up)
    trunk = body.trunk[body.trunk[:, 2] > lower[2] - 0.03 * body.size] - middle
    for side in body.size * STRAP * np.array([-1, 1]):
        gaps = np.abs(trunk @ across - side)
        near = trunk[gaps <= max(0.02 * body.size, np.sort(gaps)[: len(WRAP) * 2][-1])]
        reach = (near @ ways.T).max(axis=0) + 0.004 * body.size
        # The corners at which the lines that touch the skin from two neighboring ways meet.
        pairs = np.stack([ways, np.roll(ways, -1, axis=0), np.tile(across, (len(ways), 1))], axis=1)
        limits = np.column_stack([reach, np.roll(reach, -1), np.full(len(ways), side)])
        edges.append(middle + np.linalg.solve(pairs, limits[..., None])[..., 0])
    thick = 0.006 * body.size * ways
    rings = np.stack(
        [edges[0] - thick, edges[0] + thick / 2, edges[1] + thick / 2, edges[1] - thick], 1
    )
    rings = np.concatenate([rings, rings[:1]])
    heights = body.hips[2] + 0.08 * body.size, body.shoulders[2] - 0.12 * body.size
    chest = np.interp(rings[:, 0, 2], heights, (0, 1))[:, None]
    return Tube(rings, COLORED, chest * CHEST + (1 - chest) * HIPS)


SHAPES: dict[str, Callable[[Bearer], Iterator[Tube]]] = {
    "PHONE_READING": _phone,
    "PHONE_CALLING": _phone,
    "SHOULDER_BAG": _shoulder_bag,
    "BACKPACK": _backpack,
    "SHOPPING_BAG": _shopping_bag,
    "SUITCASE": _suitcase,
    "UMBRELLA": _umbrella,
    "CUP": _cup,
}
