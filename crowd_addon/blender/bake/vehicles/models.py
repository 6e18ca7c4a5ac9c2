"""Builds the built-in car and tricycle, in meters in their own frames."""

from math import cos, pi, sin, sqrt, tau

import numpy as np

from ....core.scenario.physics import Wheel
from ....core.scenario.streets import Body
from ....core.scenario.vehicle_kinds import KINDS
from ..prop_meshes import Finish, PropMesh

RUBBER = Finish("Rubber", (0.015, 0.015, 0.017), 0.85)
STEEL = Finish("Steel", (0.62, 0.63, 0.66), 0.3)
GLASS = Finish("Glass", (0.03, 0.06, 0.09), 0.08)
LAMP = Finish("Lamp", (1.0, 0.92, 0.7), 0.2)
TAIL_LAMP = Finish("Tail Lamp", (0.7, 0.01, 0.01), 0.2)
LEATHER = Finish("Leather", (0.16, 0.07, 0.03), 0.6)
_ARCH = 0.41  # m, the radius of the car's wheel arches
# X of the windshield's foot and top, and of the rear window's top and foot.
_CABINS = {
    "Hatchback": (0.92, 0.25, -1.22, -1.72),
    "Sedan": (0.85, 0.2, -0.8, -1.42),
    "SUV": (0.9, 0.4, -1.65, -1.88),
    "Van": (1.45, 0.95, -1.86, -1.92),
}

Color = tuple[float, ...]


def wheel_of(wheel: Wheel) -> PropMesh:
    """Build a wheel about its hub, with spokes that show it turning."""
    work, radius, half = PropMesh(), wheel.radius, wheel.width / 2
    side = [(0.6 * half, 0.02), (0.6 * half, 0.64), (half, 0.68), (half, 0.88), (0.6 * half, 1)]
    tire = [(-y, r * radius) for y, r in side] + [(y, r * radius) for y, r in side[::-1]]
    work.turned(RUBBER, np.zeros(3), (0, 1, 0), tire, sides=28)
    work.turned(STEEL, np.zeros(3), (0, 1, 0), [(-half, 0.17 * radius), (half, 0.17 * radius)])
    for y in (-0.75 * half, 0.75 * half):
        rim = [
            (0.63 * radius * cos(a), y, 0.63 * radius * sin(a)) for a in np.arange(21) * tau / 20
        ]
        for index in range(20):
            work.tube(STEEL, rim[index], rim[index + 1], 0.055 * radius)
        for end in rim[:-1:4]:
            work.tube(STEEL, (0, y, 0), end, 0.07 * radius)
    return work


def car_of(body: Body, color: Color) -> PropMesh:
    """Build one kind of car in traffic: the built-in one, drawn out round its wheel arches."""
    work, (length, width, height) = _car(color, _CABINS[body.name]), body.size
    points, axle = np.array(work.points), KINDS["car"].chassis.wheels[0].center[0]
    own = np.array([0, axle - _ARCH, axle + _ARCH, 2.06])
    wanted = [0, body.wheelbase / 2 - _ARCH, body.wheelbase / 2 + _ARCH, length / 2]
    points[:, 0] = np.sign(points[:, 0]) * np.interp(np.abs(points[:, 0]), own, wanted)
    points[:, 1] *= width / 1.76
    waist = 0.95 + 0.35 * (height - 1.44)
    points[:, 2] = np.interp(points[:, 2], [0, 0.73, 0.95, 1.45], [0, 0.73, waist, height])
    work.points = points.tolist()
    return work


def _car(color: Color, cabin: tuple[float, ...] = _CABINS["Hatchback"]) -> PropMesh:
    work, paint = PropMesh(), Finish("Paint", color, 0.25)
    axles = sorted({wheel.center[0] for wheel in KINDS["car"].chassis.wheels})
    outline = np.array(  # X, half width, sill and waist
        [
            (-2.03, 0.7, 0.4, 0.8),
            (-1.92, 0.83, 0.27, 0.94),
            (-1.2, 0.87, 0.24, 0.97),
            (0.9, 0.87, 0.24, 0.95),
            (1.6, 0.85, 0.24, 0.87),
            (1.92, 0.8, 0.27, 0.79),
            (2.03, 0.68, 0.38, 0.7),
        ]
    )
    arches = [axle + _ARCH * cos(a) for axle in axles for a in np.linspace(0, pi, 11)]
    stations = []
    for x in sorted({*outline[:, 0], *arches}):
        half, sill, waist = (float(np.interp(x, outline[:, 0], each)) for each in outline.T[1:])
        inside = _ARCH**2 - min((x - axle) ** 2 for axle in axles)
        stations.append((x, half, 0.31 + sqrt(inside) if inside > 1e-6 else sill, waist))
    work.hull(paint, stations)
    work.hull(RUBBER, [(-1.85, 0.62, 0.25, 0.75), (1.8, 0.62, 0.25, 0.75)])
    _cabin(work, paint, cabin)
    for end, lamp, height in ((1, LAMP, 0.6), (-1, TAIL_LAMP, 0.68)):
        work.hull(RUBBER, [(end * 1.8, 0.83, 0.27, 0.45), (end * 2.06, 0.72, 0.3, 0.45)])
        for y in (-0.53, 0.53):
            work.hull(lamp, [(end * x, 0.15, height - 0.04, height + 0.09) for x in (1.9, 2.04)], y)
    work.hull(RUBBER, [(x, 0.3, 0.52, 0.65) for x in (1.9, 2.04)])
    for y in (-0.92, 0.92):
        work.hull(paint, [(0.62, 0.08, 0.95, 1.06), (0.72, 0.06, 0.96, 1.04)], y)
    return work


def _cabin(work: PropMesh, paint: Finish, cabin: tuple[float, ...]) -> None:
    """Add the windows, posts and roof to the car's mesh."""
    foot, front, back, tail = cabin
    posts = [((foot, 0.76), (front, 0.62)), ((-0.35, 0.78), (-0.4, 0.63))]
    posts.append(((tail, 0.74), (back, 0.61)))
    rings = []
    for level, z in enumerate((0.92, 1.39)):
        side = [(*post[level], z) for post in posts]
        rings.append([*side, *((x, -y, z) for x, y, _ in side[::-1])])
    work.loft(GLASS, rings)
    for low, high in zip(*rings, strict=True):
        work.tube(paint, low, high, 0.045)
    roof = [(back - 0.08, 0.6, 1.37, 1.41), (back + 0.12, 0.67, 1.35, 1.44)]
    work.hull(paint, [*roof, (front - 0.13, 0.68, 1.35, 1.44), (front + 0.06, 0.63, 1.36, 1.41)])


def _tricycle(color: Color) -> PropMesh:
    work, paint = PropMesh(), Finish("Paint", color, 0.25)
    tank = [(-0.05, 0.08, 0.56, 0.7), (0.08, 0.17, 0.5, 0.8), (0.35, 0.16, 0.6, 0.87)]
    work.hull(paint, [*tank, (0.55, 0.06, 0.76, 0.88)])
    tail = [(-0.87, 0.26, 0.38, 0.52), (-0.78, 0.35, 0.29, 0.6), (-0.25, 0.35, 0.27, 0.58)]
    work.hull(paint, [*tail, (0.0, 0.16, 0.28, 0.52)])
    saddle = [(-0.58, 0.2, 0.58, 0.74), (-0.45, 0.23, 0.56, 0.69), (-0.05, 0.11, 0.54, 0.69)]
    work.hull(LEATHER, saddle)
    work.hull(LEATHER, [(-0.68, 0.2, 0.66, 0.97), (-0.57, 0.23, 0.58, 0.92)])
    work.hull(STEEL, [(-0.05, 0.13, 0.29, 0.52), (0.26, 0.12, 0.31, 0.56)])
    work.tube(STEEL, (0.2, 0, 0.33), (0.55, 0, 0.8), 0.03)
    work.tube(paint, (0.45, 0, 0.82), (0.8, 0, 0.82), 0.04)
    work.tube(STEEL, (-0.55, -0.45, 0.3), (-0.55, 0.45, 0.3), 0.03)
    work.tube(RUBBER, (0.15, -0.3, 0.33), (0.15, 0.3, 0.33), 0.025)
    for y in (-0.16, 0.16):
        work.hull(TAIL_LAMP, [(x, 0.05, 0.42, 0.5) for x in (-0.89, -0.8)], y)
    return work


def fork_of(color: Color) -> PropMesh:
    """Build the tricycle's fork about the front hub. It steers, and does not roll."""
    work, paint = PropMesh(), Finish("Paint", color, 0.25)
    for side in (-1, 1):
        work.tube(STEEL, (0, side * 0.09, -0.03), (0, side * 0.09, 0.44), 0.022)
        work.tube(STEEL, (0, 0, 0.62), (-0.14, side * 0.22, 0.7), 0.018)
        work.tube(RUBBER, (-0.14, side * 0.22, 0.7), (-0.25, side * 0.33, 0.7), 0.025)
    work.tube(paint, (0, -0.12, 0.44), (0, 0.12, 0.44), 0.03)
    work.tube(paint, (0, 0, 0.44), (0, 0, 0.64), 0.035)
    work.turned(
        STEEL, np.array([0.02, 0, 0.55]), (1, 0, 0), [(0, 0.03), (0.06, 0.075), (0.12, 0.08)]
    )
    work.turned(LAMP, np.array([0.14, 0, 0.55]), (1, 0, 0), [(0, 0.07), (0.02, 0.04)])
    section = [(0.39, -0.07), (0.42, -0.04), (0.42, 0.04), (0.39, 0.07)]
    fender = [[(r * cos(a), y, r * sin(a)) for r, y in section] for a in np.linspace(0.8, 2.7, 10)]
    work.loft(paint, fender)
    return work


BODIES = {"car": _car, "tricycle": _tricycle}
