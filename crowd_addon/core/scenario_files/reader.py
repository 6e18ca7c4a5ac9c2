"""Reads a TOML scenario file into a `Scenario`. Ranges are checked when that is built."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CrowdError
from ..io.obj_file import read_obj
from ..io.polygons import extrude, triangulate
from ..io.toml_file import read_toml
from ..io.toml_table import Table
from ..scenario.geometry import Mesh
from ..scenario.motion_planning import PASSAGES
from ..scenario.scenario import Scenario
from ..scenario.scenery import Force, Mover, SmartObject
from .exact_form import EXACT, FORMAT_VERSION, read_exact
from .overrides import change_table
from .physics_table import VEHICLE, read_physics, read_vehicle
from .population_table import POPULATION, read_population
from .settings import keys_of, read_settings
from .shape_tables import read_outline, read_track
from .way_tables import WAYS, read_ways

_LISTS = ("ground", "obstacles", "movers", "forces", "objects", "populations", "vehicles")
_SCENARIO = keys_of(
    Scenario, "version", "form", "physics", "keep_off", *_LISTS, *WAYS, but="first_frame"
)
_SHAPE = ("name", "polygon", "mesh", "up")
_MOVER = keys_of(Mover, "size", "times", "positions", "headings")
_FORCE = keys_of(Force, "position", "direction", "times", "strength")
_OBJECT = keys_of(SmartObject, "position", "positions", "times", "size")


def read_scenario(path: str | Path, *, changes: Mapping[str, Any] | None = None) -> Scenario:
    """Read a scenario from a TOML file.

    `changes` replace values of the file, by keys such as "populations.commuters.count".
    """
    path = Path(path)
    values = read_toml(path)
    head = {key: value for key, value in values.items() if key.lower() in ("version", "form")}
    heading = Table(head, path.name, ("version", "form"))
    if heading.whole_number("version", 1) > FORMAT_VERSION:
        raise CrowdError(f"'{path}' is for a newer Autonomous Crowds. Update to open it")
    for key, value in (changes or {}).items():
        change_table(values, key, value)
    if heading.choice("form", ("written", EXACT)) == EXACT:
        return read_exact(values, path.name)
    top = Table(values, path.name, _SCENARIO)
    ground = top.tables("ground", (*_SHAPE, "cost"))
    obstacles = top.tables("obstacles", (*_SHAPE, "height", "passage"))
    keep_off = top.tables("keep_off", _SHAPE)
    return Scenario(
        **read_settings(top, Scenario),
        ground=[_read_ground(row, path.parent, n) for n, row in enumerate(ground, 1)],
        obstacles=[_read_obstacle(row, path.parent, n) for n, row in enumerate(obstacles, 1)],
        keep_off=[_read_ground(row, path.parent, n) for n, row in enumerate(keep_off, 1)],
        movers=[_read_mover(row) for row in top.tables("movers", _MOVER)],
        forces=[_read_force(row) for row in top.tables("forces", _FORCE)],
        objects=[_read_smart_object(row) for row in top.tables("objects", _OBJECT)],
        populations=[
            read_population(row, path.parent) for row in top.tables("populations", POPULATION)
        ],
        vehicles=[read_vehicle(row) for row in top.tables("vehicles", VEHICLE)],
        physics=read_physics(top),
        **read_ways(top),
    )


def _mesh_file(table: Table, folder: Path) -> np.ndarray:
    """Return the triangles of the OBJ file that a table names, with Z up."""
    triangles = read_obj(folder / table.text("mesh").replace("\\", "/"))
    if table.choice("up", ("z", "y")) == "y":
        return triangles[:, :, [0, 2, 1]] * [1, -1, 1]
    return triangles


def _read_ground(table: Table, folder: Path, number: int) -> Mesh:
    drawn = table.one_of("polygon", "mesh") == "polygon"
    return Mesh(
        name=table.text("name", f"ground {number}"),
        triangles=triangulate(read_outline(table, "polygon"))
        if drawn
        else _mesh_file(table, folder),
        cost=table.number("cost", 1.0),
    )


def _read_obstacle(table: Table, folder: Path, number: int) -> Mesh:
    name, passage = table.text("name", f"obstacle {number}"), table.choice("passage", PASSAGES)
    if table.one_of("polygon", "mesh") == "mesh":
        return Mesh(name=name, triangles=_mesh_file(table, folder), passage=passage)
    height = table.number("height", 2.0)
    if height < 0:
        raise table.error(f"'height' is {height:g}. Set it to 0 or more")
    triangles = extrude(read_outline(table, "polygon"), height)
    return Mesh(name=name, triangles=triangles, passage=passage)


def _read_mover(table: Table) -> Mover:
    track, size = read_track(table), table.series("size", 3)
    samples = len(track.times)
    degrees = table.series("headings", samples) if "headings" in table else np.zeros(samples)
    return Mover(
        times=track.times,
        centers=track.positions + np.array([0, 0, size[2] / 2]),
        sizes=np.tile(size, (samples, 1)),
        headings=np.radians(degrees),
        **read_settings(table, Mover),
    )


def _read_force(table: Table) -> Force:
    settings = read_settings(table, Force)
    kind = settings["kind"]
    placed, aimed = kind != "wind" or "position" in table, kind == "wind" or "direction" in table
    times = table.series("times") if "times" in table else np.zeros(1)
    return Force(
        times=times,
        positions=np.full((len(times), 3), table.point("position") if placed else (0.0, 0.0, 0.0)),
        directions=np.full((len(times), 3), table.point("direction") if aimed else (0.0, 0.0, 1.0)),
        strengths=table.keyed("strength", len(times), 1.0),
        **settings,
    )


def _read_smart_object(table: Table) -> SmartObject:
    moves = table.one_of("position", "positions") == "positions"
    return SmartObject(
        track=read_track(table) if moves else None,
        position=None if moves else table.point("position"),
        size=table.series("size", 3) if "size" in table else SmartObject.size,
        **read_settings(table, SmartObject),
    )
