"""Reads the doors, conveyors, crossings and lanes of a scenario file."""

from typing import Any

from ..io.toml_table import Table
from ..scenario.conveyors import Conveyor
from ..scenario.doors import Door
from ..scenario.streets import Crossing, TrafficLane
from .settings import keys_of, read_settings

WAYS = ("doors", "conveyors", "crossings", "lanes")


def read_ways(top: Table) -> dict[str, Any]:
    """Return those fields of a `Scenario`."""
    return {
        "doors": [
            Door(
                position=row.point("position"),
                size=row.series("size", 3) if "size" in row else Door.size,
                **read_settings(row, Door),
            )
            for row in top.tables("doors", keys_of(Door, "position", "size"))
        ],
        "conveyors": [
            Conveyor(start=row.point("start"), end=row.point("end"), **read_settings(row, Conveyor))
            for row in top.tables("conveyors", keys_of(Conveyor, "start", "end"))
        ],
        "crossings": [
            Crossing(position=row.point("position"), **read_settings(row, Crossing))
            for row in top.tables("crossings", keys_of(Crossing, "position"))
        ],
        "lanes": [
            TrafficLane(path=row.points("path", 2), **read_settings(row, TrafficLane))
            for row in top.tables("lanes", keys_of(TrafficLane, "path"))
        ],
    }
