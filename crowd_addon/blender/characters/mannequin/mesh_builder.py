"""Builds meshes from loops of skinned points, which are bridged into faces and subdivided."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .skeleton import BONES

Weights = dict[str, float]  # by bone name
Loop = list[int]  # vertex indices


class BodyPart(IntEnum):
    """Names what a face is made of, and so its material slot."""

    TOP = 0
    FOREARMS = 1
    TROUSERS = 2
    SKIN = 3
    HAIR = 4
    EYES = 5
    SHOES = 6
    SOLES = 7
    SHIRT = 8  # under a jacket
    ACCESSORY = 9  # a hat, a scarf or a prop


def on_side(weights: Weights, side: str) -> Weights:
    """Add `.L` or `.R` to the names of the bones that come in pairs."""
    return {name if name in BONES else f"{name}.{side}": share for name, share in weights.items()}


class MeshBuilder:
    """Collects a mesh's points and faces.

    Faces may wind either way: normals are settled at the end.
    """

    def __init__(self) -> None:
        # A position and then a weight for each bone, so that subdivision blends both alike.
        self.vertices: list[np.ndarray] = []
        self.faces: list[Loop] = []
        self.parts: list[BodyPart] = []

    @property
    def positions(self) -> np.ndarray:
        return np.array(self.vertices)[:, :3]

    @property
    def weights(self) -> np.ndarray:
        return np.array(self.vertices)[:, 3:]

    def add_points(self, points: ArrayLike, weights: Weights) -> Loop:
        first = len(self.vertices)
        places = np.reshape(points, (-1, 3))
        rows = np.empty((len(places), 3 + len(BONES)))
        rows[:, :3], rows[:, 3:] = places, _weight_row(weights)
        self.vertices += list(rows)
        return list(range(first, len(self.vertices)))

    def add_copy_of(self, other: "MeshBuilder") -> None:
        first = len(self.vertices)
        self.vertices += list(np.array(other.vertices))
        self.faces += [[first + corner for corner in face] for face in other.faces]
        self.parts += other.parts

    def set_weights(self, vertices: Iterable[int], weights: Weights) -> None:
        for vertex in vertices:
            self.vertices[vertex][3:] = _weight_row(weights)

    def add_face(self, corners: Sequence[int], part: BodyPart) -> None:
        self.faces.append(list(corners))
        self.parts.append(part)

    def bridge(self, start: Loop, end: Loop, part: BodyPart, skip: Sequence[int] = ()) -> None:
        """Join two loops point for point with quads, but for those numbered in `skip`."""
        for here in range(len(start)):
            after = (here + 1) % len(start)
            if here not in skip:
                self.add_face((start[here], start[after], end[after], end[here]), part)

    def cap(self, loop: Loop, part: BodyPart) -> None:
        """Close an even loop with a ladder of faces that runs from its first point."""
        rungs = [(loop[step], loop[-step]) for step in range(len(loop) // 2 + 1)]
        for (a, b), (c, d) in pairwise(rungs):
            self.add_face(list(dict.fromkeys((a, c, d, b))), part)

    def fan(self, loop: Loop, center: int, part: BodyPart) -> None:
        """Close an even loop with quads that meet at a vertex."""
        for here in range(0, len(loop), 2):
            self.add_face((loop[here - 1], loop[here], loop[here + 1], center), part)

    def aligned(self, loop: Loop, points: np.ndarray) -> Loop:
        """Return `loop`, turned and flipped to meet `points` with the least twist."""
        orders = [way[at:] + way[:at] for way in (loop, loop[::-1]) for at in range(len(loop))]
        gaps = np.array([[self.vertices[each][:3] for each in order] for order in orders]) - points
        return orders[int(np.argmin((gaps**2).sum(axis=(1, 2))))]

    def subdivided(self) -> "MeshBuilder":
        """Apply one level of Catmull-Clark to a closed surface of quads.

        Loose points are dropped.
        """
        old, quads = np.array(self.vertices), np.array(self.faces)
        face_points = old[quads].mean(axis=1)
        pairs = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=2), axis=2)
        keys, sides = np.unique(pairs @ (len(old), 1), return_inverse=True)
        ends, sides = np.column_stack(np.divmod(keys, len(old))), sides.reshape(quads.shape)
        midpoints, beside = old[ends].mean(axis=1), sides.argsort(axis=None).reshape(-1, 2) // 4
        edge_points = (midpoints + face_points[beside].mean(axis=1)) / 2

        around = np.zeros_like(old)
        np.add.at(around, quads, face_points[:, None])
        np.add.at(around, ends, 2 * midpoints[:, None])
        used, valence = np.unique(quads, return_counts=True)
        valence = valence[:, None]
        corner_points = (around[used] / valence + (valence - 3) * old[used]) / valence

        result, sides = MeshBuilder(), len(quads) + sides
        result.vertices = [*face_points, *edge_points, *corner_points]
        corners = len(quads) + len(ends) + np.searchsorted(used, quads)
        centers = np.broadcast_to(np.arange(len(quads))[:, None], quads.shape)
        faces = np.stack([corners, sides, centers, np.roll(sides, 1, axis=1)], axis=2)
        result.faces = faces.reshape(-1, 4).tolist()
        result.parts = [part for part in self.parts for _ in range(4)]
        return result


def _weight_row(weights: Weights) -> np.ndarray:
    """Return weights by bone name as a row over all bones that sums to 1."""
    row = np.array([weights.get(name, 0.0) for name in BONES])
    return row / row.sum()
