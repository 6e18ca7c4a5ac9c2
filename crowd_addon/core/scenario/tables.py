"""Finds which seats stand at which table, and what is laid before each."""

from collections.abc import Sequence
from itertools import product
from math import dist
from typing import NamedTuple
from zlib import crc32

import numpy as np

from .numbering import is_over, places_at, reach_of
from .scenery import SmartObject

AT_TABLE = 0.9  # m ahead of a seat's edge within which its table begins
PLACE = 0.2  # m in from a table's edge, where a plate or a book lies
READERS = 0.35  # of the places
_PROBES = np.arange(0, AT_TABLE, 0.02)


class Cover(NamedTuple):
    """Describes one place at a table."""

    table: SmartObject
    point: np.ndarray  # on its top
    heading: float  # of whoever sits there
    clip: str  # that whoever sits there plays: "eat", "read" or the table's own


def covers_of(objects: Sequence[SmartObject]) -> dict[tuple[str, int], Cover]:
    """Return the covers, by the name of the seat that faces each and the place on that."""
    tables, covers = [each for each in objects if each.kind == "table"], {}
    for seat in (each for each in objects if each.kind == "seat" and tables):
        ahead = np.array([np.cos(seat.heading), np.sin(seat.heading), 0])
        left, count = np.array([-ahead[1], ahead[0], 0]), places_at(seat)
        near = [x for x in tables if dist(x.position, seat.position) < _reach(x, seat)]  # type: ignore[arg-type]
        for place, table in product(range(count), near):
            middle = seat.position + left * (place - (count - 1) / 2) * seat.size[0] / count
            points = middle + np.outer(seat.size[1] / 2 + _PROBES, ahead)
            is_level = abs((middle - table.position)[2]) < 0.5
            if is_level and (hits := is_over(table, points)).any():
                point = points[hits.argmax()] + PLACE * ahead + np.array([0, 0, table.size[2]])
                reads = crc32(f"{seat.name} {place}".encode()) % 100 < 100 * READERS
                clip = table.clip or ("read" if reads else "eat")
                covers[seat.name, place] = Cover(table, point, seat.heading, clip)
    return covers


def _reach(table: SmartObject, seat: SmartObject) -> float:
    return reach_of(table) + reach_of(seat) + AT_TABLE
