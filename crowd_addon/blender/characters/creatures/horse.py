"""Makes the built-in horse's bones and body, with its saddle and bridle. Sizes are in meters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .species import Hull, Paint, Rig, Weigher, along_chain, smooth_rows, tube

SIDES = {"L": 1, "R": -1}
SEAT = (0.07, 0.0, 1.53)
# The x and z of each leg's joints, down to the toe, and how far it is from the middle.
HIND = ((-0.55, 1.25), (-0.38, 0.92), (-0.69, 0.56), (-0.66, 0.16), (-0.55, 0.0))
FRONT = ((0.64, 1.18), (0.45, 0.92), (0.47, 0.48), (0.47, 0.16), (0.59, 0.0))
LEGS = {
    ("thigh", "shin", "hind_cannon", "hind_hoof"): (HIND, 0.155),
    ("upper_arm", "forearm", "front_cannon", "front_hoof"): (FRONT, 0.135),
}


class Coat(NamedTuple):
    """Holds the linear colors of one horse, and its share of all horses."""

    share: float
    body: tuple[float, float, float]
    hair: tuple[float, float, float]
    legs: tuple[float, float, float]
    cloth: tuple[float, float, float]  # under the saddle
    has_blaze: bool = False


_BLACK, _WHITE = (0.012, 0.01, 0.009), (0.72, 0.69, 0.62)
COATS = {
    "Bay Horse": Coat(0.34, (0.14, 0.045, 0.016), _BLACK, _BLACK, (0.5, 0.44, 0.32)),
    "Chestnut Horse": Coat(
        0.24, (0.25, 0.075, 0.022), (0.11, 0.03, 0.01), _WHITE, (0.03, 0.05, 0.12), True
    ),
    "Black Horse": Coat(0.16, (0.022, 0.018, 0.017), _BLACK, _BLACK, (0.25, 0.03, 0.025), True),
    "Gray Horse": Coat(0.14, (0.5, 0.49, 0.47), (0.2, 0.2, 0.2), (0.13,) * 3, (0.03, 0.08, 0.05)),
    "Dun Horse": Coat(0.12, (0.42, 0.26, 0.11), _BLACK, (0.03, 0.02, 0.012), (0.1, 0.04, 0.02)),
}
_LEATHER, _HORN = Paint("Leather", (0.045, 0.02, 0.01), 0.4), Paint("Hoof", (0.04, 0.035, 0.03))
_MUZZLE, _EYE = Paint("Muzzle", (0.03, 0.024, 0.022), 0.6), Paint("Eye", (0.004,) * 3, 0.1)

# fmt: off
# The x, half the width, half the height and z of the trunk.
_TRUNK = np.array([
    (-0.87, 0.05, 0.07, 1.24), (-0.82, 0.17, 0.19, 1.23), (-0.68, 0.255, 0.27, 1.23),
    (-0.5, 0.28, 0.295, 1.235), (-0.28, 0.275, 0.29, 1.205), (-0.05, 0.295, 0.315, 1.16),
    (0.18, 0.285, 0.325, 1.155), (0.4, 0.245, 0.355, 1.195), (0.6, 0.22, 0.31, 1.19),
    (0.74, 0.17, 0.21, 1.17), (0.8, 0.06, 0.09, 1.16),
])
# Along a limb: x, z, half its depth from front to back, and half its width.
_NECK = np.array([
    (0.48, 1.2, 0.3, 0.17), (0.66, 1.38, 0.265, 0.145), (0.82, 1.57, 0.195, 0.105),
    (0.97, 1.73, 0.145, 0.083), (1.1, 1.835, 0.12, 0.076), (1.18, 1.865, 0.07, 0.06),
])
_HEAD = np.array([
    (1.12, 1.925, 0.04, 0.04), (1.145, 1.865, 0.105, 0.088), (1.2, 1.765, 0.14, 0.105),
    (1.285, 1.68, 0.112, 0.084), (1.365, 1.585, 0.078, 0.06), (1.425, 1.51, 0.076, 0.064),
    (1.46, 1.465, 0.064, 0.058), (1.475, 1.445, 0.03, 0.03),
])
_TAIL = np.array([
    (-0.76, 1.43, 0.035, 0.035), (-0.89, 1.39, 0.045, 0.04), (-0.97, 1.22, 0.07, 0.055),
    (-0.99, 0.98, 0.085, 0.062), (-0.98, 0.72, 0.06, 0.045), (-0.96, 0.52, 0.008, 0.008),
])
_HIND_LEG = np.array([
    (-0.56, 1.44, 0.1, 0.04), (-0.57, 1.28, 0.26, 0.125), (-0.55, 1.06, 0.255, 0.13),
    (-0.55, 0.88, 0.165, 0.095), (-0.62, 0.72, 0.088, 0.058), (-0.695, 0.57, 0.07, 0.05),
    (-0.685, 0.46, 0.045, 0.036), (-0.67, 0.27, 0.036, 0.03), (-0.66, 0.165, 0.049, 0.043),
    (-0.635, 0.11, 0.039, 0.037), (-0.615, 0.07, 0.05, 0.047),
])
_FRONT_LEG = np.array([
    (0.48, 1.44, 0.05, 0.02), (0.55, 1.26, 0.17, 0.095), (0.54, 1.06, 0.17, 0.105),
    (0.475, 0.88, 0.098, 0.072), (0.47, 0.66, 0.056, 0.046), (0.475, 0.49, 0.052, 0.048),
    (0.47, 0.41, 0.037, 0.033), (0.47, 0.26, 0.033, 0.029), (0.47, 0.165, 0.047, 0.042),
    (0.5, 0.11, 0.038, 0.037), (0.522, 0.07, 0.05, 0.047),
])
_SADDLE = np.array([
    (-0.2, 0.03, 0.02, 1.59), (-0.17, 0.14, 0.075, 1.535), (-0.08, 0.17, 0.07, 1.48),
    (0.07, 0.15, 0.065, 1.465), (0.2, 0.12, 0.07, 1.485), (0.29, 0.08, 0.075, 1.54),
    (0.32, 0.02, 0.02, 1.59),
])
# fmt: on


def horse_rig() -> Rig:
    bones: dict[str, tuple[str, Sequence[float], Sequence[float]]] = {
        "body": ("", (-0.1, 0, 1.25), (0.25, 0, 1.25)),
        "pelvis": ("body", (-0.25, 0, 1.35), (-0.75, 0, 1.35)),
        "chest": ("body", (0.25, 0, 1.25), (0.58, 0, 1.32)),
        "neck": ("chest", (0.58, 0, 1.32), (0.86, 0, 1.62)),
        "crest": ("neck", (0.86, 0, 1.62), (1.13, 0, 1.86)),
        "head": ("crest", (1.13, 0, 1.86), (1.47, 0, 1.45)),
        "dock": ("pelvis", (-0.82, 0, 1.42), (-0.97, 0, 1.2)),
        "tail": ("dock", (-0.97, 0, 1.2), (-0.97, 0, 0.55)),
    }
    for (names, (joints, out)), top in zip(LEGS.items(), ("pelvis", "chest"), strict=True):
        for side, sign in SIDES.items():
            chain = [top, *(f"{name}.{side}" for name in names)]
            points = [(x, sign * out, z) for x, z in joints]
            for at, name in enumerate(chain[1:]):
                bones[name] = chain[at], points[at], points[at + 1]
    return Rig(bones)


def horse_hull(coat: Coat, has_tack: bool = True) -> Hull:
    """Return the mesh of a horse in a coat."""
    hull, body, hair = Hull(), Paint("Coat", coat.body, 0.55), Paint("Hair", coat.hair, 0.6)
    hull.loft(_trunk(_TRUNK[0, 0], _TRUNK[-1, 0], 21), lambda *_: body, _on_trunk)
    neck = _limb(_NECK, 11, 12)
    hull.loft(neck, lambda *_: body, _on_neck)
    _add_head(hull, coat, body, hair)
    crest = np.r_[neck[1:, 6], [(1.17, 0, 1.955)]][:, [0, 2]]
    tufts = 1 + 0.22 * np.cos(np.pi * np.arange(19))
    mane = np.c_[smooth_rows(crest, 19), 0.055 * tufts, np.full(19, 0.032)]
    mane[:, 2:] *= np.minimum(0.2 + 0.3 * np.minimum(np.arange(19), np.arange(19)[::-1]), 1)[
        :, None
    ]
    hull.loft(_limb(mane, 19, 6), lambda *_: hair, _on_neck)

    def on_tail(point: np.ndarray) -> dict[str, float]:
        return along_chain(("tail", "dock", "pelvis"), (1.05, 1.32, 1.46), point[2])

    hull.loft(_limb(_TAIL, 11, 8), lambda *_: hair, on_tail)
    for side in SIDES:
        _add_legs(hull, side, body, Paint("Legs", coat.legs, 0.5))
    if has_tack:
        _add_tack(hull, Paint("Saddle Cloth", coat.cloth, 0.9))
    return hull


def _trunk(start: float, end: float, count: int, over: float = 0.0) -> np.ndarray:
    """Return rings round a stretch of the trunk, `over` its skin. It narrows toward the spine."""
    fine = smooth_rows(_TRUNK, 61)
    steps = np.arange(len(fine))
    first, last = np.interp((start, end), fine[:, 0], steps)
    xs = np.interp(np.linspace(first, last, count), steps, fine[:, 0])
    rows = np.column_stack([np.interp(xs, fine[:, 0], column) for column in fine.T])
    rings = tube(rows + over * np.array([0, 1, 1, 0]), 16)
    height = (rings[..., 2] - rows[:, 3:]) / rows[:, 2:3]
    rings[..., 1] *= 1 - np.interp(xs, (-0.4, 0.4), (0.03, 0.28))[:, None] * np.maximum(height, 0)
    return rings


def _limb(rows: np.ndarray, count: int, corners: int, out: float = 0.0) -> np.ndarray:
    """Return rings across a path in the side view. Corner 0 is to the right of that path."""
    rows = smooth_rows(rows, count)
    ways = np.gradient(rows[:, 0] + 1j * rows[:, 1])
    turn = np.arange(corners) / corners * 2 * np.pi
    across = -1j * ways / np.abs(ways) * rows[:, 2]
    side = (rows[:, 0] + 1j * rows[:, 1])[:, None] + across[:, None] * np.cos(turn)
    return np.stack([side.real, out + rows[:, 3:] * np.sin(turn), side.imag], axis=-1)


def _on_trunk(point: np.ndarray) -> dict[str, float]:
    return along_chain(("pelvis", "body", "chest"), (-0.55, -0.2, 0.9), point[0])


def _on_neck(point: np.ndarray) -> dict[str, float]:
    along = 0.7 * (point[0] + point[2])
    return along_chain(("chest", "neck", "crest", "head"), (1.3, 1.58, 1.9, 2.16), along)


def _on(bone: str) -> Weigher:
    return lambda _: {bone: 1.0}


def _add_head(hull: Hull, coat: Coat, body: Paint, hair: Paint) -> None:
    blaze, on_head = Paint("Blaze", _WHITE, 0.5) if coat.has_blaze else body, _on("head")

    def paint(ring: int, corner: int) -> Paint:
        return _MUZZLE if ring >= 11 else blaze if ring >= 4 and corner in (7, 8) else body

    hull.loft(_limb(_HEAD, 15, 16), paint, on_head)
    hull.eyes((1.262, 0.082, 1.79), (0.022, 0.016, 0.018), _EYE, on_head)
    hull.eyes((1.478, 0.036, 1.505), (0.016, 0.014, 0.02), _EYE, on_head)  # nostrils
    ear = np.array(
        [(1.15, 1.9, 0.025, 0.02), (1.165, 1.99, 0.032, 0.024), (1.195, 2.08, 0.003, 0.003)]
    )
    for sign in SIDES.values():
        rings = _limb(ear, 5, 6)
        rings[..., 1] += sign * (0.052 + 0.17 * (rings[..., 2] - 1.9))
        hull.loft(rings, lambda *_: body, on_head)
    lock = np.array(
        [(1.15, 1.965, 0.02, 0.02), (1.235, 1.915, 0.02, 0.04), (1.295, 1.83, 0.004, 0.006)]
    )
    hull.loft(_limb(lock, 5, 6), lambda *_: hair, on_head)


def _add_legs(hull: Hull, side: str, body: Paint, lower: Paint) -> None:
    shapes = (_HIND_LEG, "pelvis"), (_FRONT_LEG, "chest")
    for (names, (joints, out)), (rows, top) in zip(LEGS.items(), shapes, strict=True):
        upper, middle, cannon, hoof = (f"{name}.{side}" for name in names)
        knee, chain = joints[2][1], (hoof, cannon, cannon, middle, middle, upper, top)
        heights = 0.13, 0.19, knee - 0.05, knee + 0.05, 0.8, 1.04, 1.42

        def weigh(
            point: np.ndarray, chain: Sequence[str] = chain, heights: Sequence[float] = heights
        ) -> dict[str, float]:
            shares = along_chain("abcdefg", heights, point[2])
            weights = dict.fromkeys(chain, 0.0)
            for letter, share in shares.items():
                weights[chain["abcdefg".index(letter)]] += share
            return {bone: weight for bone, weight in weights.items() if weight}

        rings = _limb(rows, 21, 10, SIDES[side] * out)
        rings[:8, :, 2] = smooth_rows(rows, 21)[:8, 1:2]  # level, or they would cross each other
        hull.loft(rings, lambda ring, _: lower if ring >= 12 else body, weigh)
        toe, turn = joints[-1][0], np.arange(10) / 10 * 2 * np.pi
        horn = [
            np.c_[
                toe - back + size * np.cos(turn),
                SIDES[side] * out + 0.92 * size * np.sin(turn),
                z + 0 * turn,
            ]
            for back, size, z in ((0.07, 0.052, 0.078), (0.066, 0.066, 0.006), (0.066, 0.062, 0.0))
        ]
        hull.loft(np.array(horn), lambda *_: _HORN, _on(hoof))


def _add_tack(hull: Hull, cloth: Paint) -> None:
    """Add the saddle with its cloth, flaps and girth, and the bridle with its reins."""
    for start, end, over, corners, paint in (
        (-0.28, 0.34, 0.01, 4, cloth),
        (-0.1, 0.26, 0.02, 3, _LEATHER),
        (0.12, 0.2, 0.014, 8, _LEATHER),
    ):
        arc = np.arange(-corners, corners + 1)
        outer, inner = (_trunk(start, end, 5, x)[:, arc] for x in (over, -0.01))
        hull.loft(np.concatenate([outer, inner[:, ::-1]], axis=1), lambda *_, x=paint: x, _on_trunk)
    hull.loft(tube(smooth_rows(_SADDLE, 13), 10), lambda *_: _LEATHER, _on("body"))
    head = _limb(_HEAD + np.array([0, 0, 0.006, 0.006]), 57, 16)
    for ring in (9, 33):
        hull.loft(head[ring : ring + 3], lambda *_: _LEATHER, _on("head"))
    cheek = np.array(
        [(1.14, 1.86, 0.094), (1.21, 1.75, 0.109), (1.3, 1.65, 0.083), (1.385, 1.52, 0.066)]
    )
    rein = np.array(
        [
            (1.385, 1.52, 0.066),
            (1.1, 1.53, 0.11),
            (0.78, 1.56, 0.135),
            (0.5, 1.65, 0.065),
            (0.45, 1.67, 0.0),
        ]
    )

    def on_rein(point: np.ndarray) -> dict[str, float]:
        return along_chain(("body", "head"), (0.5, 1.385), point[0])

    for strap, weigh in ((cheek, _on("head")), (rein, on_rein)):
        for sign in SIDES.values():
            rings = _limb(np.c_[strap[:, :2], np.tile((0.009, 0.004), (len(strap), 1))], 9, 4)
            rings[..., 1] += sign * smooth_rows(strap, 9)[:, 2:]
            hull.loft(rings, lambda *_: _LEATHER, weigh)
