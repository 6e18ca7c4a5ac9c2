"""Models sneakers. They are not subdivided, so the sole stays flat and ends where gaits pivot."""

from functools import cache

import numpy as np

from .mesh_builder import BodyPart, MeshBuilder, on_side
from .skeleton import BONES, HEEL_Y, SIDES, TOE_TIP_Y

BALL_Y = BONES["toe.L"].head[1]

# The footprint from toe to heel: y, and the inner and outer edge measured outward from the ankle.
FOOTPRINT = np.array(
    [
        (TOE_TIP_Y, -0.006, -0.006),
        (-0.177, -0.024, 0.013),
        (-0.160, -0.038, 0.031),
        (-0.135, -0.045, 0.043),
        (BALL_Y, -0.047, 0.049),
        (-0.070, -0.043, 0.049),
        (-0.010, -0.035, 0.042),
        (0.045, -0.036, 0.038),
        (0.072, -0.029, 0.030),
        (0.084, -0.015, 0.016),
        (HEEL_Y, 0.0, 0.0),
    ]
)
# Copies of the footprint, stacked: height at the toe and the heel, y of both, and share of width.
LAYERS = [
    (0.0, 0.0, TOE_TIP_Y, HEEL_Y, 1.0, BodyPart.SOLES),
    (0.016, 0.024, TOE_TIP_Y - 0.002, HEEL_Y + 0.002, 1.03, BodyPart.SOLES),
    (0.032, 0.042, TOE_TIP_Y + 0.004, HEEL_Y, 0.98, BodyPart.SHOES),
    (0.046, 0.060, TOE_TIP_Y + 0.030, HEEL_Y - 0.004, 0.85, BodyPart.SHOES),
    (0.060, 0.076, -0.095, HEEL_Y - 0.010, 0.74, BodyPart.SHOES),
    (0.088, 0.090, -0.040, HEEL_Y - 0.018, 0.66, BodyPart.SHOES),
    (0.115, 0.115, -0.010, HEEL_Y - 0.030, 0.55, BodyPart.SHOES),
]


def add_shoe(surface: MeshBuilder, side: str) -> None:
    surface.add_copy_of(_shoe(side))


@cache
def _shoe(side: str) -> MeshBuilder:
    surface = MeshBuilder()
    lengthwise, inner, outer = FOOTPRINT.T
    across = np.concatenate([outer, inner[-2:0:-1]])
    from_toe = (np.concatenate([lengthwise, lengthwise[-2:0:-1]]) - TOE_TIP_Y) / (
        HEEL_Y - TOE_TIP_Y
    )
    loops = []
    for toe_z, heel_z, toe_y, heel_y, width, part in LAYERS:
        x = BONES[f"foot.{side}"].head[0] + SIDES[side] * width * across
        y = toe_y + from_toe * (heel_y - toe_y)
        z = toe_z + from_toe * (heel_z - toe_z)
        points = np.column_stack([x, y, z])
        loops.append([_add_point(surface, side, point) for point in points])
        if len(loops) > 1:
            surface.bridge(loops[-2], loops[-1], part)
    surface.cap(loops[0], BodyPart.SOLES)
    surface.cap(loops[-1], BodyPart.SHOES)
    return surface


def _add_point(surface: MeshBuilder, side: str, point: np.ndarray) -> int:
    """Add a vertex of a shoe, weighted to the toe, foot and shin, and return its index."""
    # The sole hinges sharply, to stay planted; the upper creases over a width that grows upward.
    _, y, z = point
    toe = float(np.interp(y, (BALL_Y - 0.7 * z, BALL_Y + 0.7 * z + 1e-6), (1, 0)))
    shin = float(np.interp(z, (0.08, 0.115), (0, 0.8)))
    weights = {"toe": toe, "shin": shin, "foot": 1 - toe - shin}
    return surface.add_points(point, on_side(weights, side))[0]
