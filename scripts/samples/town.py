"""Houses and street furniture. A house has its facade on the X axis, and faces -Y."""

from math import cos, radians, sin, tau
from random import Random
from typing import Any

from .modeling import Model, paint

PLASTERS = {
    "Ochre": (0.72, 0.47, 0.19),
    "Cream": (0.78, 0.69, 0.52),
    "Brick": (0.45, 0.16, 0.09),
    "Sage": (0.36, 0.46, 0.36),
    "Rose": (0.70, 0.40, 0.31),
    "Sky": (0.35, 0.47, 0.57),
    "Chalk": (0.76, 0.74, 0.68),
}
SHOP_COLORS = {
    "Wine": (0.36, 0.03, 0.04),
    "Pine": (0.02, 0.15, 0.10),
    "Navy": (0.03, 0.08, 0.22),
    "Mustard": (0.70, 0.38, 0.03),
}
BAY = 2.2  # meters from one window to the next
_SHOP_HEIGHT, _STORY, _DEPTH = 3.7, 2.8, 8.0


def _trim() -> Any:
    return paint("Trim", (0.82, 0.79, 0.72))


def _glass() -> Any:
    return paint("Glass", (0.03, 0.055, 0.08), roughness=0.08)


def _iron() -> Any:
    return paint("Iron", (0.02, 0.025, 0.028), roughness=0.45)


def _tiles() -> Any:
    return paint("Roof Tiles", (0.30, 0.10, 0.055))


def _leaves() -> list[Any]:
    greens = [(0.10, 0.24, 0.035), (0.19, 0.34, 0.05), (0.30, 0.42, 0.07)]
    return [paint(f"Leaves {number}", green) for number, green in enumerate(greens, 1)]


def house(plaster: str, bays: int, stories: int, random: Random) -> Any:
    model, wall = Model(), paint(plaster, PLASTERS[plaster])
    accent = paint(*random.choice(list(SHOP_COLORS.items())))
    width, height = bays * BAY, _SHOP_HEIGHT + stories * _STORY
    model.box(wall, (0, _DEPTH / 2, height / 2), (width, _DEPTH, height))
    model.box(_trim(), (0, -0.05, _SHOP_HEIGHT), (width, 0.2, 0.18))
    model.box(_trim(), (0, -0.1, height), (width, 0.5, 0.3))
    for y, tilt in ((_DEPTH / 4, 30), (_DEPTH * 3 / 4, -30)):
        model.box(_tiles(), (0, y, height + 1.25), (width, 4.9, 0.15), radians(tilt))
    for x in (-width / 2 + 0.01, width / 2 - 0.01):
        model.sheet(wall, [(x, 0, height), (x, _DEPTH, height), (x, _DEPTH / 2, height + 2.3)])
    model.box(wall, (width / 3, 2.5, height + 2), (0.7, 0.9, 2))
    has_shutters, has_awning = random.random() < 0.5, random.random() < 0.75
    for bay in range(bays):
        x = (bay + 0.5) * BAY - width / 2
        _shop_front(model, x, accent, is_door=bay == bays // 2)
        for story in range(stories):
            z = _SHOP_HEIGHT + story * _STORY + 1.45
            _window(model, x, z, accent if has_shutters else None, random)
    if has_awning:
        stripes = bays * 6
        for stripe in range(1, stripes - 1):
            x, cloth = (stripe + 0.5) / stripes * width - width / 2, (accent, _trim())[stripe % 2]
            model.box(cloth, (x, -0.7, 3.05), (width / stripes, 1.5, 0.02), radians(22))
            model.box(cloth, (x, -1.39, 2.68), (width / stripes, 0.02, 0.2))
    return model.finish("House")


def _shop_front(model: Model, x: float, accent: Any, is_door: bool) -> None:
    model.box(accent, (x, 0, 1.6), (BAY - 0.25, 0.12, 3.2))
    width, bottom = (1.0, 0.15) if is_door else (BAY - 0.55, 0.65)
    model.box(_glass(), (x, 0, (bottom + 2.6) / 2), (width, 0.14, 2.6 - bottom))


def _window(model: Model, x: float, z: float, shutter: Any, random: Random) -> None:
    model.box(_trim(), (x, 0, z), (1.1, 0.1, 1.7))
    for side in (-1, 1):
        model.box(_glass(), (x + side * 0.24, 0, z), (0.42, 0.12, 1.5))
        if shutter:
            model.box(shutter, (x + side * 0.76, 0, z), (0.38, 0.12, 1.6))
    model.box(_trim(), (x, -0.08, z - 0.88), (1.3, 0.24, 0.08))
    if random.random() < 0.3:
        model.box(_tiles(), (x, -0.22, z - 0.76), (1.0, 0.2, 0.16))
        petals = paint("Geranium", (0.7, 0.04, 0.08))
        for tuft in range(5):
            center = (x - 0.4 + tuft * 0.2, -0.24, z - 0.62)
            model.ball((petals, _leaves()[0])[tuft % 2], center, (0.3, 0.28, 0.26))


def clock_tower() -> Any:
    model, stone = Model(), paint("Sandstone", (0.66, 0.53, 0.36))
    model.box(stone, (0, 2, 7), (BAY * 2, 5, 14))
    for z in (_SHOP_HEIGHT + 1, 9.2, 14):
        model.box(_trim(), (0, 2, z), (BAY * 2 + 0.4, 5.4, 0.3))
    model.cone(paint("Copper", (0.14, 0.36, 0.30)), (0, 2, 14.1), 4.5, (3.6, 0), sides=4)
    model.box(paint("Wine", SHOP_COLORS["Wine"]), (0, -0.5, 1.6), (2, 0.1, 3.2))
    model.box(_glass(), (0, -0.5, 7), (0.9, 0.1, 2.2))
    model.ball(_iron(), (0, -0.5, 11.6), (3.0, 0.1, 3.0), detail=3)
    model.ball(_trim(), (0, -0.56, 11.6), (2.6, 0.1, 2.6), detail=3)
    model.box(_iron(), (0, -0.64, 12.1), (0.14, 0.04, 1.1))
    model.box(_iron(), (0.35, -0.64, 11.6), (0.8, 0.04, 0.16))
    return model.finish("Clock Tower")


def tree(random: Random) -> Any:
    model = Model()
    model.cone(_trim(), (0, 0, 0), 0.45, (0.62, 0.66), sides=12)
    model.cone(paint("Soil", (0.06, 0.04, 0.025)), (0, 0, 0.4), 0.06, (0.55, 0.55), sides=12)
    model.cone(paint("Bark", (0.13, 0.085, 0.05)), (0, 0, 0.4), 3.8, (0.13, 0.07))
    for _ in range(170):
        around, up = random.uniform(0, tau), random.uniform(-1, 1)
        reach = random.uniform(0.3, 1) ** 0.5
        out = 1.35 * reach * (1 - up * up) ** 0.5
        center = (out * cos(around), out * sin(around), 4.5 + 1.45 * reach * up)
        size = [random.uniform(0.35, 0.75) for _axis in range(3)]
        model.ball(random.choice(_leaves()), center, size)
    return model.finish("Tree")


def bench() -> Any:
    model, wood = Model(), paint("Wood", (0.36, 0.17, 0.06), roughness=0.55)
    for slat in range(3):
        model.box(wood, (0, -0.16 + slat * 0.15, 0.45), (1.8, 0.13, 0.04))
        model.box(wood, (0, 0.24 + slat * 0.02, 0.58 + slat * 0.13), (1.8, 0.035, 0.11))
    for x in (-0.75, 0.75):
        model.box(_iron(), (x, 0.02, 0.215), (0.06, 0.46, 0.43))
        model.box(_iron(), (x, 0.3, 0.45), (0.06, 0.05, 0.9))
    return model.finish("Bench")


def lamp() -> Any:
    model = Model()
    model.cone(_iron(), (0, 0, 0), 0.9, (0.14, 0.08))
    model.cone(_iron(), (0, 0, 0.9), 2.7, (0.055, 0.04))
    model.cone(paint("Lantern", (0.9, 0.82, 0.6)), (0, 0, 3.6), 0.45, (0.12, 0.24), sides=4)
    model.cone(_iron(), (0, 0, 4.05), 0.22, (0.32, 0.02), sides=4)
    return model.finish("Lamp")


def fountain() -> Any:
    model, stone = Model(), paint("Sandstone", (0.66, 0.53, 0.36))
    water = paint("Water", (0.08, 0.33, 0.42), roughness=0.1)
    model.cone(stone, (0, 0, 0), 0.55, (1.5, 1.55), sides=16)
    model.cone(water, (0, 0, 0.5), 0.06, (1.33, 1.33), sides=16)
    model.cone(stone, (0, 0, 0.5), 1.0, (0.28, 0.16))
    model.cone(stone, (0, 0, 1.5), 0.25, (0.2, 0.75), sides=16)
    model.cone(water, (0, 0, 1.7), 0.06, (0.64, 0.64), sides=16)
    model.cone(stone, (0, 0, 1.75), 0.6, (0.13, 0.07))
    model.ball(stone, (0, 0, 2.42), (0.3, 0.3, 0.3), detail=2)
    return model.finish("Fountain")
