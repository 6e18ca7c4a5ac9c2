"""Skateboards: a child of each rider's rig, which tilts with the ground."""

from math import cos, sin, tau
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.maths.rotations import dot
from ...core.pose.trail import Trail
from ..characters.mannequin.skating import DECK
from ..characters.mannequin.wardrobe import paint
from .curves import ROOT_TOLERANCE, assign, channelbag_of, new_action, write_linear
from .draft import Draft

# Meters: the place along the deck, half of its width there, and the rise of its nose or tail.
_OUTLINE = ((0.0, 0.11, 0.0), (0.31, 0.11, 0.0), (0.39, 0.09, 0.025), (0.43, 0.04, 0.04))
_THICKNESS, _WHEEL, _AXLE = 0.014, 0.03, 0.23
_COLORS = {"Deck": (0.55, 0.07, 0.03, 1.0), "Wheels": (0.8, 0.76, 0.62, 1.0)}

Ring = list[tuple[float, float, float]]


class Boards:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._mesh: Mesh | None = None

    def add(self, rig: Object, name: str, key: str, stance: np.ndarray, size: float) -> Object:
        """`stance` and `size` are the character's: the rig hands on the agent's own size."""
        self._mesh = self._mesh or self._model()
        made = bpy.data.objects.new("Crowd Draft", self._mesh)
        board = self._draft.add(made, f"{name} Board", f"{key} Board")
        board.parent, board.scale = rig, (size, size, size)
        board.matrix_parent_inverse = Matrix(np.linalg.inv(stance).tolist())
        return board

    def tilt(
        self, board: Object, name: str, trail: Trail, turns: np.ndarray, frames: np.ndarray
    ) -> None:
        """`turns` are in world space."""
        if np.abs(turns).max() > ROOT_TOLERANCE:
            animation = board.animation_data_create()
            shared = animation.action  # its visibility, which the other parts have too
            action = shared.copy() if shared else new_action("Crowd Draft")
            for index, axis in enumerate((trail.ahead, trail.left)):
                curve = channelbag_of(action).fcurves.new("rotation_euler", index=index)
                write_linear(curve, frames, dot(turns, axis), ROOT_TOLERANCE)
            assign(animation, self._draft.add(action, f"{name} Board"))

    def _model(self) -> Mesh:
        stations = [(-x, *rest) for x, *rest in _OUTLINE[:0:-1]] + list(_OUTLINE)
        corners = (-1, 0), (1, 0), (1, -_THICKNESS), (-1, -_THICKNESS)
        deck = [[(x, side * y, DECK + z + up) for side, up in corners] for x, y, z in stations]
        parts = [(deck, 0)]
        for x in (-_AXLE, _AXLE):
            parts += [(_roller(x, y, y + 0.035, _WHEEL, _WHEEL), 1) for y in (-0.11, 0.075)]
            parts.append((_roller(x, -0.075, 0.075, 0.052, 0.026), 1))
        points: list[Any] = []
        faces, colors = [], []
        for rings, color in parts:
            grid = len(points) + np.arange(len(rings) * len(rings[0])).reshape(len(rings), -1)
            after = np.roll(grid, -1, axis=1)
            sides = np.stack([grid[:-1], grid[1:], after[1:], after[:-1]], axis=-1)
            own = [*sides.reshape(-1, 4).tolist(), grid[0].tolist(), grid[-1, ::-1].tolist()]
            points += [point for ring in rings for point in ring]
            faces += own
            colors += [color] * len(own)
        mesh = self._draft.add(bpy.data.meshes.new("Crowd Draft"), "Crowd Skateboard")
        mesh.from_pydata(points, [], faces)
        for name, rgba in _COLORS.items():
            material = bpy.data.materials.new("Crowd Draft")
            paint(self._draft.add(material, f"Crowd Skateboard {name}"), rgba, 0.6)
            mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", colors)
        return mesh


def _roller(x: float, right: float, left: float, height: float, radius: float) -> list[Ring]:
    angles = [tau * step / 12 for step in range(12)]
    return [
        [(x + radius * cos(a), y, height + radius * sin(a)) for a in angles] for y in (right, left)
    ]
