"""Saves and loads scenarios, surveys, plans and traces, as JSON and arrays."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.recording import acts, plans, recording, report
from ..core.recording.survey import Survey
from ..core.recording.trace import Moment, Trace
from ..core.scenario import (
    audience,
    combat,
    conveyors,
    doors,
    flocks,
    minds,
    motion_planning,
    physics,
    placement,
    population,
    ragdolls,
    streets,
)
from ..core.scenario import scenario as definitions

_SMALL = 200  # numbers; a trace has thousands of tiny arrays, and a file for each is slow

_CLASSES: dict[str, Any] = {
    name: value
    for module in (
        definitions,
        combat,
        conveyors,
        doors,
        streets,
        population,
        flocks,
        minds,
        acts,
        audience,
        physics,
        placement,
        motion_planning,
        plans,
        ragdolls,
        recording,
        report,
    )
    for name, value in vars(module).items()
    if is_dataclass(value)
} | {"Survey": Survey, "Trace": Trace, "Moment": Moment}


def save(content: Any, stem: Path) -> None:
    """Write dataclasses and arrays to a .json and an .npz file."""
    arrays: list[np.ndarray] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray) and value.size <= _SMALL:
            return {"values": value.ravel().tolist(), "shape": value.shape, "type": value.dtype.str}
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": len(arrays) - 1}
        if isinstance(value, Iterable):  # a range or a set, where a list is usual
            return list(value)
        values = {field.name: getattr(value, field.name) for field in fields(value)}
        # As pairs, since every table in the file says what it is.
        values |= {k: {"named": [*v.items()]} for k, v in values.items() if isinstance(v, dict)}
        return {"class": type(value).__name__, **values}

    stem.with_suffix(".json").write_text(json.dumps(content, default=encode))
    np.savez(stem.with_suffix(".npz"), *arrays)


def load(stem: Path) -> Any:
    """Read back what `save` wrote."""
    with np.load(stem.with_suffix(".npz"), allow_pickle=False) as arrays:

        def decode(table: dict[str, Any]) -> Any:
            if "class" in table:
                return _CLASSES[table.pop("class")](**table)
            if "shape" in table:
                return np.array(table["values"], table["type"]).reshape(table["shape"])
            if "named" in table:
                return dict(table["named"])
            return arrays[f"arr_{table['array']}"]

        return json.loads(stem.with_suffix(".json").read_text(), object_hook=decode)
