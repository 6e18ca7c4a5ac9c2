"""Derives the cross sections of a person's trunk and limbs, from their build and their clothes.

Lengths are in meters at the mannequin's height.
"""

from typing import NamedTuple

import numpy as np

from ..mannequin.figure import ARM, TRUNK, LimbSection, TrunkSection
from ..mannequin.mesh_builder import BodyPart, Weights
from .person import Bottom, Person, Top

TOP, TROUSERS, SKIN = BodyPart.TOP, BodyPart.TROUSERS, BodyPart.SKIN
# fmt: off
HEIGHTS = (0.88, 0.95, 1.0, 1.08, 1.19, 1.295, 1.38, 1.45)
# At those heights: the half width, and the depth in front of the spine and behind it.
MAN = np.array([
    (0.174, 0.167, 0.157, 0.146, 0.151, 0.163, 0.182, 0.156),
    (0.086, 0.096, 0.100, 0.101, 0.106, 0.120, 0.105, 0.070),
    (0.116, 0.122, 0.105, 0.087, 0.097, 0.114, 0.119, 0.099),
])
WOMAN = np.array([
    (0.190, 0.183, 0.160, 0.126, 0.134, 0.149, 0.16, 0.134),
    (0.084, 0.092, 0.092, 0.086, 0.097, 0.152, 0.104, 0.060),
    (0.130, 0.136, 0.107, 0.073, 0.083, 0.099, 0.107, 0.091),
])
CHILD = np.array([
    (0.174, 0.168, 0.163, 0.158, 0.157, 0.160, 0.176, 0.152),
    (0.090, 0.104, 0.113, 0.117, 0.115, 0.112, 0.100, 0.068),
    (0.116, 0.120, 0.102, 0.089, 0.096, 0.106, 0.113, 0.096),
])
WEIGHT = np.array([  # what a girth of 1 adds
    (0.020, 0.025, 0.032, 0.040, 0.032, 0.017, 0.007, 0.004),
    (0.014, 0.036, 0.060, 0.074, 0.058, 0.026, 0.012, 0.004),
    (0.020, 0.022, 0.024, 0.028, 0.026, 0.016, 0.008, 0.004),
])
# Along the limb, the half width, the half depth, and how far ahead of the bone.
BARE_LEG = np.array([
    (0.30, 0.079, 0.087, -0.004), (0.58, 0.068, 0.074, 0.002), (0.86, 0.051, 0.054, 0.002),
    (1.00, 0.048, 0.052, 0.004), (1.13, 0.047, 0.051, -0.002), (1.35, 0.051, 0.058, -0.010),
    (1.72, 0.033, 0.037, -0.003), (1.94, 0.028, 0.033, 0.0), (2.00, 0.028, 0.034, 0.0),
])
BARE_ARM = np.array([
    (0.20, 0.045, 0.051, 0.0), (0.50, 0.042, 0.047, 0.0), (0.85, 0.036, 0.039, 0.0),
    (1.00, 0.036, 0.038, -0.003), (1.22, 0.037, 0.041, 0.0), (1.60, 0.028, 0.033, 0.0),
    (1.92, 0.020, 0.027, 0.0),
])
# fmt: on
GIRTHS = (-0.3, 0.0, 0.3, 0.75, 1.15)  # by build
TROUSER_LEG = 0.047  # the least half width of a straight one
TUCKED, HIP_LENGTH = 1.02, 0.945  # heights of a hem


class Cut(NamedTuple):
    """Describes how a top is cut."""

    ease: float  # between it and the skin
    drape: float  # from 0, which follows the waist, to 1, which hangs straight
    sleeve: float  # along the arm: 1 is the elbow
    collar: float = 0.0  # by which it stands up
    tail: float = 0.0  # the height that it hangs down to round both legs, if it does
    is_open: bool = False


CUTS = {
    Top.TEE: Cut(0.008, 0.5, 0.6),
    Top.TANK: Cut(0.004, 0.1, 0.0),
    Top.SHIRT: Cut(0.008, 0.4, 1.55, collar=0.012),
    Top.SWEATER: Cut(0.014, 0.6, 1.92, collar=0.006),
    Top.HOODIE: Cut(0.02, 0.9, 1.93, collar=0.01),
    Top.JACKET: Cut(0.019, 0.6, 1.92, collar=0.022, is_open=True),
    Top.SUIT: Cut(0.016, 0.6, 1.9, collar=0.014, tail=0.82, is_open=True),
    Top.PUFFER: Cut(0.033, 1.0, 1.94, collar=0.036),
    Top.COAT: Cut(0.019, 0.45, 1.94, collar=0.028, tail=0.58, is_open=True),
    Top.DRESS: Cut(0.004, 0.0, 0.42, tail=0.54),
    Top.TUNIC: Cut(0.016, 0.3, 1.5, collar=0.012, tail=0.7),
}


def has_skirt(person: Person) -> bool:
    return person.bottom == Bottom.SKIRT and person.top != Top.DRESS


def outline_at(person: Person, z: float, ease: float = 0.0, drape: float = 0.0) -> np.ndarray:
    """Return the trunk's half width, front depth and back depth at a height."""
    body = CHILD if person.who.age == "child" else WOMAN if person.who.is_female else MAN
    body = body + WEIGHT * (GIRTHS[person.build] + 0.15 * (person.who.age == "older"))
    own = np.array([np.interp(z, HEIGHTS, row) for row in body])
    hanging = np.array([np.interp(z, HEIGHTS[1:6:4], row[1:6:4]) for row in body])
    return own + drape * np.maximum(hanging - own, 0) * (HEIGHTS[1] < z < HEIGHTS[5]) + ease


def trunk_weights(z: float) -> Weights:
    """Return the weights of the trunk's skin at a height."""
    hips, chest = np.interp(z, (0.97, 1.12), (1, 0)), np.interp(z, (1.12, 1.295), (0, 1))
    return {"hips": float(hips), "spine": float(1 - hips - chest), "chest": float(chest)}


def trunk_of(person: Person) -> list[TrunkSection]:
    """Return sections in the places of the mannequin's, from the hips to the skull."""
    cut, is_female = CUTS[person.top], person.who.is_female
    is_tucked = cut.tail or person.top == Top.SHIRT or (has_skirt(person) and cut.ease < 0.015)
    hem, below = TUCKED if is_tucked else HIP_LENGTH, TOP if cut.tail else TROUSERS

    def section(z: float, part: BodyPart, ease: float, drape: float = 0.0) -> TrunkSection:
        width, front, back = outline_at(person, z, ease, drape)
        return TrunkSection((z, z + 0.008, z), width, -front, back, part, trunk_weights(z), 0.25)

    rows = [
        section(0.88, below, 0.005)._replace(heights=TRUNK[0].heights),
        section(0.945, below, 0.005),
        section(hem + 0.025, below, 0.003),
        section(hem, TOP, cut.ease + 0.007, cut.drape * (not is_tucked)),
        section(hem + 0.04, TOP, cut.ease + 0.005, cut.drape),
        section(max(1.08, hem + 0.09), TOP, cut.ease, cut.drape),
        section(1.2, TOP, cut.ease, cut.drape),
    ]
    for row, z, share in zip(TRUNK[7:10], HEIGHTS[5:], (1, 0.8, 0.6), strict=True):
        width, front, back = outline_at(person, z, share * cut.ease)
        heights = tuple(np.add(row.heights, (z > 1.4) * (0.6 * cut.ease - 0.008 * is_female)))
        rows.append(row._replace(heights=heights, half_width=width, front=-front, back=back))
    thickness = 1 - 0.12 * is_female + 0.12 * GIRTHS[person.build]
    for row, rise in zip(TRUNK[10:12], (0.3, 1), strict=True):
        heights = tuple(np.add(row.heights, rise * cut.collar * np.array([0.4, 1, 1])))
        row = _scaled(row, thickness + 5 * cut.ease, thickness + 5 * cut.ease)
        is_low = person.top in (Top.TANK, Top.DRESS)
        rows.append(row._replace(heights=heights, part=SKIN if is_low else TOP))
    rows += [_scaled(row, thickness, thickness) for row in TRUNK[12:15]]
    jaw = 1 - 0.09 * is_female + 0.1 * GIRTHS[person.build]
    return [*rows, _scaled(TRUNK[15], jaw, 1), _scaled(TRUNK[16], (1 + jaw) / 2, 1), *TRUNK[17:]]


def leg_of(person: Person) -> list[LimbSection]:
    """Return a leg's sections. What a skirt or a coat covers has its color, and never shows."""
    bare, tail = BARE_LEG.copy(), CUTS[person.top].tail
    bare[:, 1:3] *= 1 + GIRTHS[person.build] * np.interp(bare[:, :1], (0.3, 2), (0.15, 0.07))
    bare[:, 1:3] *= 1.08 if person.who.age == "child" else 1
    if person.top == Top.DRESS or has_skirt(person):
        rows = _sections(bare, "thigh", "shin", "foot", 0.8, 0.0, TROUSERS)
    elif person.bottom == Bottom.SHORTS:
        rows = _sections(bare, "thigh", "shin", "foot", 0.78, 0.006, TROUSERS, 0.072)
    else:
        least = TROUSER_LEG if person.bottom == Bottom.TROUSERS else 0.0
        rows = _sections(bare, "thigh", "shin", "foot", 1.97, 0.005, TROUSERS, least)
    covered = 0.81 if person.top == Top.DRESS else (0.92 - tail) / 0.42 * (tail > 0)
    rows = [row._replace(part=TOP) if row.along < covered else row for row in rows]
    return [rows[0]._replace(weights={"thigh": 0.92, "hips": 0.08}, outward=0.004), *rows[1:]]


def arm_of(person: Person) -> list[LimbSection]:
    """Return an arm's sections, as far as the knuckles."""
    bare, cut = BARE_ARM.copy(), CUTS[person.top]
    slender = 0.86 if person.who.is_female and person.who.age != "child" else 1.0
    bare[:, 1:3] *= slender + GIRTHS[person.build] * np.interp(bare[:, :1], (0, 2), (0.2, 0.08))
    least = 0.03 * (cut.sleeve > 1.8)
    rows = _sections(bare, "upper_arm", "forearm", "hand", cut.sleeve, 0.65 * cut.ease, TOP, least)
    rows[0] = rows[0]._replace(weights=ARM[0].weights, outward=-0.012 if slender < 1 else 0.0)
    hand = [row for row in ARM if 2 < row.along < 2.6]
    return rows + [row._replace(half_depth=row.half_depth * (0.9 + 0.05 * slender)) for row in hand]


def _sections(
    bare: np.ndarray,
    upper: str,
    lower: str,
    end: str,
    length: float,
    ease: float,
    part: BodyPart,
    least: float = 0.0,
) -> list[LimbSection]:
    """Return a limb's sections, in cloth up to `length` along it, and bare from there."""

    def section(along: float, is_clothed: bool, own: BodyPart) -> LimbSection:
        width, depth, ahead = (float(np.interp(along, bare[:, 0], x)) for x in bare.T[1:])
        if is_clothed:
            width, depth = max(width + ease, least), max(depth + ease, 1.12 * least)
        first = float(np.interp(along, (0.84, 1.16), (1, 0)))
        last = float(np.interp(along, (1.85, 2.05), (0, 0.6)))
        weights = {upper: first, lower: 1 - first - last, end: last}
        return LimbSection(along, width, depth, 0.0, ahead, own, weights)

    places = bare[:, 0].tolist()
    rows = [section(along, True, part) for along in places if along < length - 0.08]
    if rows:
        rows += [section(length, True, part), section(length - 0.01, False, part)]
    return rows + [section(along, False, SKIN) for along in places if along > length + 0.02]


def _scaled(row: TrunkSection, width: float, depth: float) -> TrunkSection:
    middle, half = (row.front + row.back) / 2, (row.back - row.front) / 2 * depth
    return row._replace(half_width=row.half_width * width, front=middle - half, back=middle + half)
