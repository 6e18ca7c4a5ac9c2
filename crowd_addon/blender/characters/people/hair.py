"""Models hair, beards and hats as shells round the skull. Angles are in degrees."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..mannequin.head import HAIRLINE, ON_HEAD, SKULL_CENTER, hit
from ..mannequin.mesh_builder import BodyPart, Loop, MeshBuilder, Weights
from .person import Extra, Hair, Hat, Person

HAIR, ACCESSORY = BodyPart.HAIR, BodyPart.ACCESSORY
AROUND, SHORT_LINE = np.vstack([HAIRLINE, HAIRLINE[-2:0:-1] * (-1, 1)]).T  # from the nose
FROM_NOSE = np.abs(AROUND)
FACE = 52  # from the nose, beyond which long hair and hoods hang down
LAYERS = (0.01, 0.14, 0.33, 0.56, 0.8)  # shares of the way from the edge to the crown
THICKNESS = {Hair.CROPPED: 0.008, Hair.BALDING: 0.008, Hair.CURLY: 0.03}  # m
# The heights at which it ends, at the sides and at the back.
LENGTHS = {Hair.BOB: (1.535, 1.535), Hair.LONG: (1.505, 1.33)}


def add_hair(surface: MeshBuilder, person: Person, body: Any) -> None:
    """Add a person's hair and hat. `body` is a BVH tree of the figure."""
    if person.extra == Extra.BEARD:
        _add_beard(surface, body)
    if person.hat == Hat.HOOD:
        _add_shell(surface, body, SHORT_LINE, 0.006, HAIR)
        _add_hanging(surface, body, 34, 0.032, (1.485, 1.47), BodyPart.TOP)
        return
    hair, has_hat = person.hair, person.hat != Hat.NONE
    thickness = min(THICKNESS.get(hair, 0.012), 0.009 if has_hat else 1)
    if hair in LENGTHS:
        _add_hanging(
            surface, body, 25 - 0.12 * AROUND.clip(-50, 50), thickness, LENGTHS[hair], HAIR
        )
    else:
        crown = np.interp(FROM_NOSE, (50, 70, 180), (0, 26, 22)) if hair == Hair.BALDING else None
        quiff = 0.012 * (hair == Hair.SHORT and not has_hat)
        _add_shell(surface, body, SHORT_LINE, thickness, HAIR, quiff, crown)
    if hair == Hair.PONYTAIL:
        tail = [(0.088, 1.64, 0.012), (0.118, 1.64, 0.02), (0.14, 1.59, 0.028), (0.14, 1.52, 0.021)]
        _add_lock(surface, [*tail, (0.135, 1.47, 0.005)])
    if hair == Hair.BUN:
        z = 1.62 if has_hat else 1.71
        bun = [(0.07, z - 0.01, 0.02), (0.095, z, 0.04), (0.125, z + 0.012, 0.04)]
        _add_lock(surface, [*bun, (0.147, z + 0.022, 0.016)])
    if has_hat:
        _add_hat(surface, body, person.hat)


def _rays(above: np.ndarray, around: np.ndarray = AROUND) -> np.ndarray:
    up, turn = np.radians(above), np.radians(around)
    return np.column_stack([np.cos(up) * np.sin(turn), -np.cos(up) * np.cos(turn), np.sin(up)])


def _over_scalp(body: Any, rays: np.ndarray, gap: np.ndarray | float) -> np.ndarray:
    scalp = np.array([hit(body, SKULL_CENTER, ray) for ray in rays])
    return scalp + rays * np.reshape(gap, (-1, 1))


def _add_shell(
    surface: MeshBuilder,
    body: Any,
    edge: np.ndarray,
    thickness: float,
    part: BodyPart,
    quiff: float = 0.0,
    top: np.ndarray | None = None,
    below: Sequence[Loop] = (),
) -> list[Loop]:
    """Cover the skull from the angles `edge` up to its crown, or to the angles `top`.

    It goes on from the loops `below`, or else from the skin. Return all the loops.
    """
    loops = list(below) or [surface.add_points(_over_scalp(body, _rays(edge), -0.002), ON_HEAD)]
    for share in LAYERS:
        rays = _rays(edge + share * ((90 if top is None else np.maximum(top, edge)) - edge))
        gap = thickness * (1 + 0.25 * rays[:, 2]) * (0.55 if share < 0.1 and not below else 1)
        gap += quiff * np.clip(rays @ (0.35, -0.85, 0.4), 0, 1) ** 3
        if thickness > 0.02 and part == HAIR:  # curls
            gap *= 1 + 0.14 * np.cos(np.pi * (np.arange(len(rays)) + len(loops)))
        if top is not None:
            gap = np.where(top > edge, gap, -0.004)
        loops.append(surface.add_points(_over_scalp(body, rays, gap), ON_HEAD))
    if top is None:
        crown = _over_scalp(body, np.array([[0.0, 0, 1]]), 1.25 * thickness)
        surface.fan(loops[-1], surface.add_points(crown, ON_HEAD)[0], part)
    else:
        rim = _over_scalp(body, _rays(np.maximum(top, edge)), -0.004)
        loops.append(surface.add_points(rim, ON_HEAD))
    for lower, upper in pairwise(loops):
        surface.bridge(lower, upper, part)
    return loops


def _add_hanging(
    surface: MeshBuilder,
    body: Any,
    brow: np.ndarray | float,
    thickness: float,
    ends: tuple[float, float],
    part: BodyPart,
) -> None:
    """Cover the skull, and hang down from it all round but for the face, clear of the back."""
    hangs = FROM_NOSE > FACE
    edge = np.where(hangs, 0, brow - 14 * (FROM_NOSE > 40))
    start, level = _over_scalp(body, _rays(edge), thickness), _rays(0 * edge)
    end = np.interp(FROM_NOSE, (120, 150), ends)
    rows = []
    for share, fullness in ((0.25, 1.07), (0.55, 1.1), (0.8, 1.09), (1, 1.03)):
        points = SKULL_CENTER + (start - SKULL_CENTER) * (fullness, fullness, 1)
        points[:, 2] += share * (end - start[:, 2])
        for point, ray in zip(points, level, strict=True):
            if ray[1] > 0.6 and point[2] < 1.5:
                point[1] = max(point[1], hit(body, (point[0], 1, point[2]), (0, -1, 0))[1] + 0.016)
        rows.append(np.where(hangs[:, None], points, start))
    inside = rows[-1] - level * np.where(hangs, 0.03 + thickness, thickness + 0.002)[:, None]
    loops = [
        [surface.add_points(point, _hanging_weights(point[2]))[0] for point in row]
        for row in (inside, *rows[::-1])
    ]
    _add_shell(surface, body, edge, thickness, part, below=loops)


def _hanging_weights(z: float) -> Weights:
    head = float(np.interp(z, (1.44, 1.58), (0, 1)))
    return {"head": head, "chest": 1 - head}


def _add_lock(surface: MeshBuilder, rows: list[tuple[float, float, float]]) -> None:
    """Add a tube of hair behind the head. Each row is a Y, a Z and a radius."""
    middles, turn = np.array([(0, y, z) for y, z, _ in rows]), np.arange(8)[:, None] * np.pi / 4
    loops = []
    for middle, way, (*_, radius) in zip(middles, np.gradient(middles, axis=0), rows, strict=True):
        square = np.cross(way / np.linalg.norm(way), (1, 0, 0))
        points = middle + radius * (np.cos(turn) * (1, 0, 0) + np.sin(turn) * square)
        loops.append(surface.add_points(points, ON_HEAD))
    for one, other in pairwise(loops):
        surface.bridge(one, other, HAIR)
    surface.cap(loops[-1], HAIR)


def _add_beard(surface: MeshBuilder, body: Any) -> None:
    around = np.linspace(-78, 78, 13)
    upper = np.interp(np.abs(around), (0, 20, 40, 78), (-40, -39, -26, -10))
    lower = np.interp(np.abs(around), (0, 40, 78), (-60, -58, -44))
    rows = [
        surface.add_points(
            _over_scalp(body, _rays(upper + at * (lower - upper), around), gap), ON_HEAD
        )
        for at, gap in ((0, -0.001), (0.08, 0.005), (0.5, 0.009), (0.85, 0.007), (1, -0.002))
    ]
    for one, other in pairwise(rows):
        surface.bridge(one, other, HAIR, skip=(len(around) - 1,))


def _add_hat(surface: MeshBuilder, body: Any, hat: Hat) -> None:
    edge = np.interp(FROM_NOSE, (0, 180), (17, -12) if hat == Hat.BEANIE else (21, 6))
    thickness = 0.021 if hat == Hat.BEANIE else 0.017
    if hat == Hat.HELMET:  # down over the ears and the nape
        edge, thickness = np.interp(FROM_NOSE, (0, 45, 70, 180), (13, 13, -26, -30)), 0.02
    inner, rim = (_over_scalp(body, _rays(edge), gap) for gap in (0.0, thickness + 0.003))
    reach = {
        Hat.CAP: np.interp(FROM_NOSE, (0, 32, 60), (0.07, 0.06, 0)),
        Hat.BRIMMED: np.full(len(edge), 0.058),
        Hat.HELMET: np.full(len(edge), 0.008),
    }.get(hat, 0 * edge)[:, None]
    outward = (0, -1, -0.15) if hat == Hat.CAP else _rays(0 * edge - 10)
    rows = inner, rim + reach * outward - (0, 0, 0.003), rim + reach * outward + (0, 0, 0.003)
    below = [surface.add_points(row, ON_HEAD) for row in rows]
    _add_shell(surface, body, edge + 3, thickness, ACCESSORY, below=below)
