"""Writes the cars of the lanes, which share their meshes."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from bpy.types import Mesh

from .... import api
from ....core.scenario.physics import Wheel
from ....core.scenario.streets import BODIES, WHEEL_RADIUS, cars_of
from ...last_bake.ownership import VEHICLE
from ..prop_meshes import Workshop
from ..vehicles.models import car_of, wheel_of
from .parts import Parts

# Linear colors, by how often streets show them: most cars are white, black or gray.
PAINTS = (
    *[(0.8, 0.8, 0.78)] * 4, *[(0.012, 0.012, 0.014)] * 3, *[(0.1, 0.105, 0.11)] * 3,
    *[(0.42, 0.43, 0.45)] * 2, (0.02, 0.06, 0.22), (0.08, 0.18, 0.36), (0.42, 0.02, 0.02),
    (0.03, 0.1, 0.06), (0.4, 0.33, 0.22), (0.14, 0.02, 0.03),
)  # fmt: skip


def write_traffic(
    parts: Parts, scenario: api.Scenario, rides: Sequence[api.Ride]
) -> Iterator[None]:
    """Write each car that is ever on its lane, and yield after each."""
    workshop, unit = Workshop(parts.draft, "Traffic"), parts.unit

    @cache
    def mesh_of(body: int, paint: tuple[float, ...]) -> Mesh:
        name = f"Crowd {BODIES[body].name if body >= 0 else 'Wheel'}"
        wheel = Wheel(center=(0, 0, 0), radius=WHEEL_RADIUS, width=0.22)
        shape = car_of(BODIES[body], paint) if body >= 0 else wheel_of(wheel)
        return workshop.mesh_of(shape, name, f"{name} {paint}")

    cars = cars_of(scenario.lanes, scenario.seed, scenario.pre_roll + scenario.duration)
    shown = {ride.name: ride for ride in rides if ride.shown.any()}
    for car, ride in ((each, shown[each.name]) for each in cars if each.name in shown):
        body = parts.add(car.name, mesh_of(car.body, PAINTS[int(car.paint * len(PAINTS))]))
        body[VEHICLE], body.rotation_mode, body.scale = car.name, "QUATERNION", np.full(3, 1 / unit)
        parts.key(body, location=ride.position / unit, rotation_quaternion=ride.rotation)
        parts.key_shown(body, ride.shown)
        axle, track = BODIES[car.body].wheelbase / 2, BODIES[car.body].size[1] / 2 - 0.11
        for index, (x, y) in enumerate((x, y) for x in (axle, -axle) for y in (track, -track)):
            wheel = parts.add(f"{car.name} Wheel {index + 1}", mesh_of(-1, ()), body)
            wheel.location = x, y, WHEEL_RADIUS
            turns = np.c_[0 * ride.spin[:, index], ride.spin[:, index], ride.steering[:, index]]
            parts.key(wheel, rotation_euler=turns)
            parts.key_shown(wheel, ride.shown)
        yield
