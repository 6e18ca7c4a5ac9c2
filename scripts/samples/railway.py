"""The parts of a station. Stairs rise along +X, and signs face -X."""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, pi, sin
from typing import Any

import bpy

from .modeling import Model, Triple, paint

STEPS, TREAD, RISER = 20, 0.3, 0.17  # meters
CARRIAGE, DOORS = 12.0, (-3.0, 3.0)  # its length, and where its doors are along it
_RAIL = 1.05  # the height of a handrail


def iron() -> Any:
    return paint("Green Iron", (0.025, 0.13, 0.10), roughness=0.45)


def stone() -> Any:
    return paint("Limestone", (0.76, 0.68, 0.54))


def brick() -> Any:
    return paint("Brick", (0.42, 0.15, 0.085))


def navy() -> Any:
    return paint("Navy", (0.015, 0.04, 0.14), roughness=0.5)


def glass() -> Any:
    return paint("Glass", (0.03, 0.055, 0.08), roughness=0.08)


def brass() -> Any:
    return paint("Brass", (0.75, 0.48, 0.10), roughness=0.35)


def glow(name: str, color: Triple, strength: float) -> Any:
    material = paint(name, color)
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value = (*color, 1)
    inputs["Emission Strength"].default_value = strength
    return material


def stairs(width: float) -> Any:
    model, nosing = Model(), paint("Nosing", (0.2, 0.18, 0.16))
    for step in range(STEPS):
        top, length = (step + 1) * RISER, (STEPS - step) * TREAD
        model.box(stone(), (STEPS * TREAD - length / 2, 0, top - RISER / 2), (length, width, RISER))
        model.box(nosing, (step * TREAD + 0.02, 0, top - 0.018), (0.06, width - 0.01, 0.04))
    return model.finish("Stairs")


def railing(name: str, runs: Sequence[tuple[Triple, Triple]]) -> Any:
    model = Model()
    for start, end in runs:
        for material, height, size in (
            (brass(), _RAIL, 0.07),
            (iron(), 0.85, 0.04),
            (iron(), 0.2, 0.05),
        ):
            low, high = ((x, y, z + height) for x, y, z in (start, end))
            model.beam(material, low, high, size, size)
        bars = round(max(abs(end[0] - start[0]), abs(end[1] - start[1])) / 0.25)
        for bar in range(bars + 1):
            x, y, z = (a + (b - a) * bar / bars for a, b in zip(start, end, strict=True))
            size = 0.08 if bar % 6 == 0 or bar == bars else 0.025
            model.box(iron(), (x, y, z + _RAIL / 2), (size, size, _RAIL))
    return model.finish(name)


def gate() -> Any:
    model, steel = Model(), paint("Steel", (0.52, 0.54, 0.56), roughness=0.3)
    model.box(steel, (0, 0, 0.48), (1.5, 0.26, 0.96))
    model.box(navy(), (0, 0, 0.99), (1.56, 0.3, 0.06))
    for side in (-1, 1):
        model.cone(paint("Reader", (0.9, 0.62, 0.03)), (side * 0.55, 0, 1.02), 0.03, (0.1, 0.1))
        model.box(glow("Go", (0.05, 0.9, 0.25), 2), (side * 0.75, 0, 0.78), (0.02, 0.14, 0.14))
    return model.finish("Ticket Gate")


def ticket_machine() -> Any:
    """It faces -Y."""
    model = Model()
    model.box(paint("Livery", (0.5, 0.025, 0.03), 0.3), (0, 0, 0.85), (0.9, 0.5, 1.7))
    model.box(navy(), (0, 0, 1.85), (0.96, 0.56, 0.3))
    model.box(glow("Screen", (0.35, 0.7, 1), 1.5), (-0.1, -0.25, 1.3), (0.5, 0.02, 0.38))
    model.box(brass(), (0.3, -0.25, 1.25), (0.14, 0.03, 0.24))
    model.box(navy(), (0, -0.25, 0.75), (0.4, 0.03, 0.14))
    return model.finish("Ticket Machine")


def _arc(radius: float, spring: float, x: float = 0.0, y: float = 0.0) -> list[Triple]:
    return [
        (x, y + radius * cos(n * pi / 24), spring + radius * sin(n * pi / 24)) for n in range(25)
    ]


def rib(radius: float, spring: float) -> Any:
    """A lattice arch on two columns."""
    model, outer, inner = Model(), _arc(radius, spring), _arc(radius - 0.7, spring)
    zigzag = [(outer, inner)[n % 2][n] for n in range(len(outer))]
    for line, size in ((outer, 0.2), (inner, 0.16), (zigzag, 0.08)):
        for start, end in pairwise(line):
            model.beam(iron(), start, end, size, size)
    for y in (0.35 - radius, radius - 0.35):
        model.box(iron(), (0, y, spring / 2), (0.3, 0.5, spring))
        model.box(brass(), (0, y, spring), (0.45, 0.95, 0.2))
        model.box(stone(), (0, y, 0.5), (0.55, 0.7, 1))
    return model.finish("Roof Rib")


def wall_bay(width: float, height: float) -> Any:
    """Brick, with an arched window over a poster."""
    model = Model()
    model.box(brick(), (0.2, 0, height / 2), (0.4, width, height))
    for z, size in ((0.45, 0.9), (3.4, 0.25), (height, 0.4)):
        model.box(stone(), (0.15, 0, z), (0.5, width, size))
    pane = glow("Window", (0.55, 0.72, 0.9), 0.5)
    for material, radius, x in ((stone(), 1.05, -0.02), (pane, 0.85, -0.04)):
        sill = [(x, side * radius, 5 - radius) for side in (-1, 1)]
        model.sheet(material, [*_arc(radius, height - 1.5, x), *sill])
    model.box(iron(), (-0.05, 0, height / 2 + 1.75), (0.04, 0.06, height - 4.8))
    for z in (5.0, height - 1.5):
        model.box(iron(), (-0.05, 0, z), (0.04, 1.7, 0.06))
    return model.finish("Wall")


def end_screen(radius: float, spring: float) -> Any:
    """The fan of glazing bars at the end of the roof, round a clock."""
    model, dial = Model(), paint("Dial", (0.85, 0.82, 0.72))
    for share in (0.4, 0.7):
        for start, end in pairwise(_arc(radius * share, spring)):
            model.beam(iron(), start, end, 0.12, 0.12)
    for end in _arc(radius, spring)[2:-1:2]:
        model.beam(iron(), (0, 0, spring), end, 0.1, 0.1)
    z = spring + 1.9
    for material, x, size in ((iron(), -0.2, 3.9), (brass(), -0.3, 3.5), (dial, -0.4, 3.2)):
        model.ball(material, (x, 0, z), (0.1, size, size), detail=3)
    for hour in range(12):
        across, up = sin(hour * pi / 6), cos(hour * pi / 6)
        inner, outer = ((-0.47, across * r, z + up * r) for r in (1.15, 1.45))
        model.beam(navy(), inner, outer, 0.09, 0.09)
    model.beam(navy(), (-0.5, 0, z), (-0.5, 0.75, z - 0.4), 0.05, 0.15)
    model.beam(navy(), (-0.5, 0, z), (-0.5, -1.05, z + 0.65), 0.05, 0.1)
    return model.finish("End Screen")


def carriage() -> Any:
    """Along Y, with its floor at the height of its origin and its doors open."""
    model, length = Model(), CARRIAGE - 0.4
    red, cream = paint("Livery", (0.5, 0.025, 0.03), 0.3), paint("Cream", (0.8, 0.72, 0.52), 0.4)
    model.box(red, (0, 0, 0.3), (2.8, length, 1.4))
    model.box(cream, (0, 0, 1.7), (2.8, length, 1.4))
    model.box(navy(), (0, 0, 1.1), (2.2, CARRIAGE, 2.4))
    for z, width in ((2.48, 2.86), (2.62, 2.4), (2.74, 1.6)):
        model.box(paint("Carriage Roof", (0.2, 0.21, 0.23)), (0, 0, z), (width, length, 0.16))
    for y in (-4.9, -1.3, 0, 1.3, 4.9):
        model.box(glass(), (0, y, 1.62), (2.84, 1.1, 0.85))
    for y in DOORS:
        model.box(brass(), (0, y, 1.1), (2.83, 1.7, 2.2))
        model.box(paint("Doorway", (0.03, 0.02, 0.015)), (0, y, 1.04), (2.86, 1.5, 2.08))
    return model.finish("Carriage")


def shop(name: str, color: Triple, width: float) -> Any:
    model, front = Model(), paint(name, color)
    model.box(front, (0.6, 0, 1.55), (1.2, width, 3.1))
    for y in (-width / 3.2, 0, width / 3.2):
        model.box(glow("Shop Window", (1, 0.55, 0.18), 0.7), (0, y, 1.6), (0.04, width / 3.7, 1.5))
    model.box(stone(), (-0.1, 0, 0.82), (0.3, width - 0.3, 0.06))
    return model.finish(name)


def trolley() -> Any:
    """A small electric luggage truck, which drives along +Y."""
    model, yellow = Model(), paint("Reader", (0.9, 0.62, 0.03))
    model.box(yellow, (0, 0, 0.36), (0.95, 2.0, 0.26))
    model.box(yellow, (0, 0.8, 0.72), (0.95, 0.4, 0.5))
    model.cone(glow("Beacon", (1, 0.25, 0.02), 3), (0, 0.8, 0.97), 0.14, (0.07, 0.05))
    for x in (-0.45, 0.45):
        for y in (-0.65, 0.65):
            model.ball(navy(), (x, y, 0.19), (0.14, 0.38, 0.38), detail=2)
    leather = paint("Leather", (0.3, 0.11, 0.04))
    model.box(leather, (0, -0.5, 0.67), (0.8, 0.85, 0.36))
    model.box(iron(), (0, 0.25, 0.75), (0.75, 0.5, 0.52))
    model.box(brick(), (0, -0.45, 0.98), (0.6, 0.65, 0.26))
    return model.finish("Luggage Truck")


def lettering(text: str, size: float, material: Any, align: str = "CENTER") -> Any:
    letters: Any = bpy.data.curves.new(text.split()[0], "FONT")
    letters.body, letters.size, letters.resolution_u = text, size, 3
    letters.align_x, letters.align_y = align, "CENTER"
    letters.materials.append(material)
    return letters
