"""Scenario files: TOML in, `Scenario` out. Ranges are checked when the scenario is built."""

import tomllib
from math import radians
from pathlib import Path
from typing import Any

import numpy as np

from .errors import CrowdError
from .obj_file import read_obj
from .polygons import crosses_itself, extrude, triangulate
from .scenario import Emitter, Force, Goal, Mesh, Mover, Population, Scenario, Track
from .table import Table
from .text_file import read_text

FORMAT_VERSION = 1

_TIMING = ("duration", "fps", "pre_roll", "cell_size")
_SCENARIO = ("version", "seed", *_TIMING, "ground", "obstacles", "movers", "forces", "populations")
_SHAPE = ("name", "polygon", "mesh", "up")
_MOVER = ("name", "size", "times", "positions", "headings")
_FADE = ("falloff", "min_distance", "max_distance")
_FORCE = ("name", "kind", "position", "direction", "strength", *_FADE)
_BODY = ("speed", "speed_spread", "radius", "headroom", "max_step", "force_response")
_POPULATION = (
    *("name", "key", "count", "area", "positions", "emitter"),
    *(*_BODY, "max_slope", "goals", "goal_order"),
)
_VISIT = ("radius", "width", "start", "wait", "weight")
_GOAL = ("name", "position", "area", "path", "positions", "times", "then", *_VISIT)


def read_scenario(path: str | Path) -> Scenario:
    path = Path(path)
    try:
        values = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise CrowdError(f"'{path}' is not valid TOML: {error}. Mend that line") from None
    version = values.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise CrowdError(f"'{path}' is for a newer Autonomous Crowds. Update to open it")
    top = Table(values, path.name, _SCENARIO)
    top.whole_numbers("version")
    ground = top.tables("ground", (*_SHAPE, "cost"))
    obstacles = top.tables("obstacles", (*_SHAPE, "height"))
    return Scenario(
        **top.whole_numbers("seed"),
        **top.numbers(*_TIMING),
        ground=[_ground(row, path.parent, n) for n, row in enumerate(ground, 1)],
        obstacles=[_obstacle(row, path.parent, n) for n, row in enumerate(obstacles, 1)],
        movers=[_mover(row) for row in top.tables("movers", _MOVER)],
        forces=[_force(row) for row in top.tables("forces", _FORCE)],
        populations=[_population(row) for row in top.tables("populations", _POPULATION)],
    )


def _outline(table: Table, key: str) -> np.ndarray:
    corners = table.points(key, 3)
    if crosses_itself(corners):
        raise table.error(f"the edges of '{key}' cross. List its corners in order, round it")
    if not len(triangulate(corners)):
        raise table.error(f"the corners of '{key}' lie on one line. Give it some width")
    return corners


def _mesh_file(table: Table, folder: Path) -> np.ndarray:
    triangles = read_obj(folder / table.text("mesh").replace("\\", "/"))
    if table.choice("up", ("z", "y")) == "y":
        return triangles[:, :, [0, 2, 1]] * [1, -1, 1]
    return triangles


def _ground(table: Table, folder: Path, number: int) -> Mesh:
    drawn = table.one_of("polygon", "mesh") == "polygon"
    return Mesh(
        name=table.text("name", f"ground {number}"),
        triangles=triangulate(_outline(table, "polygon")) if drawn else _mesh_file(table, folder),
        **table.numbers("cost"),
    )


def _obstacle(table: Table, folder: Path, number: int) -> Mesh:
    name = table.text("name", f"obstacle {number}")
    if table.one_of("polygon", "mesh") == "mesh":
        return Mesh(name=name, triangles=_mesh_file(table, folder))
    height = table.number("height", 2.0)
    if height < 0:
        raise table.error(f"'height' is {height:g}. Set it to 0 or more")
    return Mesh(name=name, triangles=extrude(_outline(table, "polygon"), height))


def _track(table: Table) -> Track:
    positions = table.points("positions", 1)
    return Track(times=table.series("times", len(positions)), positions=positions)


def _mover(table: Table) -> Mover:
    track, size = _track(table), table.series("size", 3)
    samples = len(track.times)
    degrees = table.series("headings", samples) if "headings" in table else np.zeros(samples)
    return Mover(
        name=table.text("name", ""),
        times=track.times,
        centers=track.positions + np.array([0, 0, size[2] / 2]),
        sizes=np.tile(size, (samples, 1)),
        headings=np.radians(degrees),
    )


def _force(table: Table) -> Force:
    kind = table.choice("kind", ("wind", "vortex", "radial"), required=True)
    placed, aimed = kind != "wind" or "position" in table, kind == "wind" or "direction" in table
    return Force(
        name=table.text("name", ""),
        kind=kind,
        times=np.zeros(1),
        positions=np.array([table.point("position") if placed else (0, 0, 0)], float),
        directions=np.array([table.point("direction") if aimed else (0, 0, 1)], float),
        strengths=np.array([table.number("strength", 1.0)]),
        **table.numbers(*_FADE),
    )


def _population(table: Table) -> Population:
    settings = table.numbers(*_BODY) | table.whole_numbers("key", "count")
    if "positions" in table:
        table.one_of("positions", "area")
        settings["positions"] = table.points("positions", 0)
    elif "count" not in table:
        raise table.error("it has no agents. Give it a count, or positions")
    if "area" in table:
        settings["area"] = Mesh(triangles=triangulate(_outline(table, "area")))
    if "max_slope" in table:
        settings["max_slope"] = radians(table.number("max_slope"))
    emitters = list(table.tables("emitter", ("rate", "burst", "start")))
    if len(emitters) > 1:
        raise table.error("it has several emitters. Give each a population of its own")
    for row in emitters:
        settings["emitter"] = Emitter(**row.numbers("rate", "start"), **row.whole_numbers("burst"))
    return Population(
        name=table.text("name", ""),
        goals=[_goal(row) for row in table.tables("goals", _GOAL)],
        goal_order=table.choice("goal_order", ("in_order", "loop", "nearest", "weighted")),
        **settings,
    )


def _goal(table: Table) -> Goal:
    place: dict[str, Any]
    match table.one_of("position", "area", "path", "positions"):
        case "position":
            place = {"position": table.point("position")}
        case "area":
            place = {"area": Mesh(triangles=triangulate(_outline(table, "area")))}
        case "path":
            place = {"path": table.points("path", 2)}
        case _:
            place = {"track": _track(table)}
    return Goal(
        name=table.text("name", ""),
        then=table.choice("then", ("stay", "leave")),
        **place,
        **table.numbers(*_VISIT),
    )
