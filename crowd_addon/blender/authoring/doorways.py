"""Makes an object that blocks a way into a door."""

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import CrowdError
from ...core.world.doorways import JOINED
from ..access.units import keyed_range
from ..extract.geometry import bounds_of, shapes_of
from ..extract.inputs import inputs_of
from ..extract.upright_boxes import box_of
from ..properties.rows import add_active
from ..properties.settings import settings_of, stamp

_LARGEST = 8.0, 0.6, 6.0  # m wide, thick and high
_NEAR = 8.0  # m within which other leaves are looked for
_ALIKE = 0.05  # m by which the sizes of two leaves differ, at most


def make_door(scene: Scene, member: Object) -> None:
    """Add a door for an object, and for each leaf of the same size that is in a row with it."""
    inputs, frame = inputs_of(scene), keyed_range(scene)[0]
    bounds = bounds_of(scene, inputs.ground | inputs.obstacles, frame)
    if member not in bounds:
        raise CrowdError(f"'{member.name}' has no faces, so it cannot be a door. Bake again")
    near = [x for x, box in bounds.items() if np.abs(box - bounds[member]).max() < _NEAR]
    boxes = {x: box_of(shape.triangles) for x, shape in shapes_of(scene, near, frame).items()}
    size = boxes[member][2]
    if (size > _LARGEST).any():
        raise CrowdError(
            f"'{member.name}' is {size[0]:.1f} by {size[1]:.1f} by {size[2]:.1f} m, too large for "
            "a door. Separate the leaf from it in Edit Mode, or ignore it"
        )
    alike = [x for x in near if x != member and np.abs(boxes[x][2] - size).max() < _ALIKE]
    leaves = [member]
    for leaf in leaves:  # it grows meanwhile
        gaps = {x: np.linalg.norm(boxes[x][1] - boxes[leaf][1]) - size[0] for x in alike}
        leaves += [x for x in alike if abs(gaps[x]) < JOINED and x not in leaves]
    crowd = settings_of(scene)
    stamp(crowd)
    for leaf in sorted(leaves, key=lambda each: each.name):
        own = [row for row in crowd.objects if row.target == leaf]
        (own[0] if own else add_active(crowd, "object", target=leaf)).kind = "DOOR"
