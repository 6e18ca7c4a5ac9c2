"""Finds a model's doors, escalators, crossings and seats by their names and their sizes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.world.floor_plan import components, normals_of
from ...extract.inputs import parts_of
from ...extract.upright_boxes import axes_along, box_of
from .names import means
from .parts import Model, areas_of

# The least and the most that each is long, wide and high.
_SIZES = {
    "DOOR": ((0.5, 0, 1.8), (2.6, 0.3, 4)),
    "ESCALATOR": ((3, 0.6, 1.5), (60, 2.2, 30)),
    "SEAT": ((0.35, 0.3, 0.3), (8, 1.1, 1.4)),
    "CROSSING": ((2.5, 1.5, 0), (40, 12, 0.3)),
}
_BENCH = (1.2, 0.35, 0.38), (4, 0.8, 1.1)
_LEAF = (0.7, 0, 1.95), (1.1, 0.12, 2.5)
_MOST_LEAVES = 4  # in a row; more are the panes of a glass wall
_SITTING = 0.36, 0.55  # heights of a seat
_MOST_STRIPES = 3000  # triangles
_STRIPES = 1.0  # from one stripe of a crossing to the next, at most


@dataclass(frozen=True, eq=False)
class Fitting:
    """Describes something that may become a smart object, by its upright box in the model."""

    kind: str  # of smart object
    target: Object | None  # None if it is not one whole object
    rows: np.ndarray  # of the model's triangles
    heading: float  # of its longer side
    base: np.ndarray  # (3,) the middle of its underside
    size: np.ndarray  # (3,) long, wide and high
    is_named: bool = True

    def at(self, *places: tuple[float, float, float]) -> np.ndarray:
        """Return the points that are so far along, across and up from its base."""
        return np.asarray(self.base + np.array(places) @ axes_along(self.heading))

    def own(self, model: Model) -> np.ndarray:
        """Return its triangles along, across and up from its base."""
        return np.asarray((model.triangles[self.rows] - self.base) @ axes_along(self.heading).T)

    def is_within(self, sizes: tuple[tuple[float, ...], ...]) -> bool:
        return bool(((sizes[0] <= self.size) & (self.size <= sizes[1])).all())


def fitting_of(model: Model, kind: str, target: Object, is_named: bool = True) -> Fitting | None:
    """Measure an object with its children. Return None if the model has no faces of them."""
    rows = model.rows_of(parts_of(target))
    if not len(rows):
        return None
    return Fitting(kind, target, rows, *box_of(model.triangles[rows]), is_named)


def guessed_fittings(model: Model, taken: set[Object]) -> list[Fitting]:
    """Return the fittings that names or shapes make clear, among the objects not yet taken."""
    taken, members = set(taken), set(model.rows)
    parents = {parent for member in members for parent in _ancestors(member)}
    ordered = sorted(members | parents, key=lambda x: (len(list(_ancestors(x))), x.name))
    found = []

    def take(kind: str, is_wanted: Callable[[Fitting], bool], is_named: bool = True) -> None:
        for member in ordered:
            if member in taken or (is_named and not _is_called(member, kind.lower())):
                continue
            if member not in parents and not _may_fit(model, member, kind, is_named):
                continue
            fitting = fitting_of(model, kind, member, is_named)
            if fitting and fitting.is_within(_SIZES[kind]) and is_wanted(fitting):
                found.append(fitting)
                taken.update(parts_of(member))

    take("ESCALATOR", lambda _: True)
    take("DOOR", lambda each: _is_leaf(model, each))
    take("SEAT", lambda each: seat_height(model, each) is not None)
    take("SEAT", lambda x: x.is_within(_BENCH) and seat_height(model, x) is not None, False)
    take("DOOR", lambda x: x.is_within(_LEAF) and _is_leaf(model, x) and not _is_wall(x), False)
    leaves = [each for each in found if each.kind == "DOOR" and not each.is_named]
    panes = {x for row in rows_of_leaves(leaves) if len(row) > _MOST_LEAVES for x in row}
    is_named = [
        member not in taken
        and (_is_called(member, "crossing") or bool(material and means(material.name, "crossing")))
        for member, material in model.parts
    ]
    stripes = np.flatnonzero(np.array(is_named)[model.part])
    return [each for each in found if each not in panes] + list(crossings_among(model, stripes))


def rows_of_leaves(leaves: list[Fitting]) -> list[list[Fitting]]:
    """Group the leaves that stand side by side."""
    bases, widths = np.reshape([x.base for x in leaves], (-1, 3)), [x.size[0] for x in leaves]
    is_near = np.linalg.norm(bases[:, None] - bases, axis=2) < np.add(widths, 0.2)
    row = components(len(leaves), np.array(np.nonzero(is_near)))
    return [[leaves[x] for x in np.flatnonzero(row == number)] for number in np.unique(row)]


def _is_wall(leaf: Fitting) -> bool:
    return bool(leaf.target and _is_called(leaf.target, "wall"))


def _may_fit(model: Model, member: Object, kind: str, is_named: bool) -> bool:
    """Tell quickly whether an object is about the size of some kind of fitting."""
    least, most = _SIZES[kind] if is_named else {"SEAT": _BENCH, "DOOR": _LEAF}[kind]
    x, y, z = np.ptp(model.triangles[model.rows[member]], axis=(0, 1))
    return bool(least[2] <= z <= most[2] and least[0] <= np.hypot(x, y) <= 2 * most[0])


def _ancestors(member: Object) -> Iterator[Object]:
    while member.parent:
        yield (member := member.parent)


def _is_called(member: Object, meaning: str) -> bool:
    """Tell whether an object, what it instances, or one of its parents is named as something."""
    blocks = member, member.data, member.instance_collection, *_ancestors(member)
    return any(means(block.name, meaning) for block in blocks if block)


def _is_leaf(model: Model, door: Fitting) -> bool:
    """Tell whether a door fills its box, as a frame does not, and has no frame among its parts."""
    own = door.own(model)
    facing = (areas_of(own) * np.abs(normals_of(own)[:, 1])).sum()
    names = [part.name for part in parts_of(door.target)] if door.target else []
    is_framed = any(means(name, "frame") for name in names)
    return bool(facing > 0.8 * door.size[0] * door.size[2]) and not is_framed


def seat_height(model: Model, seat: Fitting) -> float | None:
    """Return the height of the level faces that one could sit on, or None with too few."""
    own = seat.own(model)
    heights = own[..., 2].mean(axis=1)
    is_seat = (np.abs(normals_of(own)[:, 2]) > 0.9) & (heights > _SITTING[0])
    is_seat &= heights < _SITTING[1]
    is_enough = areas_of(own[is_seat]).sum() > 0.3 * seat.size[0] * seat.size[1]
    return float(heights[is_seat].max()) if is_enough else None


def crossings_among(model: Model, rows: np.ndarray) -> Iterator[Fitting]:
    """Yield a crossing for each cluster of these triangles that has the size of one."""
    if not 0 < len(rows) <= _MOST_STRIPES:
        return
    low, high = model.triangles[rows].min(axis=1), model.triangles[rows].max(axis=1)
    is_near = (low[:, None] < high + _STRIPES).all(axis=2)
    cluster = components(len(rows), np.array(np.nonzero(is_near & is_near.T)))
    for own in (rows[cluster == number] for number in range(cluster.max() + 1)):
        member = model.parts[model.part[own[0]]][0]
        is_whole = set(own.tolist()) == set(model.rows_of(parts_of(member)).tolist())
        box = box_of(model.triangles[own])
        crossing = Fitting("CROSSING", member if is_whole else None, own, *box)
        if crossing.is_within(_SIZES["CROSSING"]):
            yield crossing
