"""A `Scenario` on disk, as JSON and arrays. It follows the dataclasses, whatever their fields."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.data import scenario as definitions
from ...core.data.scenario import Scenario

_CLASSES: dict[str, Any] = {
    name: value for name, value in vars(definitions).items() if is_dataclass(value)
}


def save_scenario(scenario: Scenario, folder: Path) -> None:
    arrays: list[np.ndarray] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": len(arrays) - 1}
        values = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"class": type(value).__name__, **values}

    (folder / "scenario.json").write_text(json.dumps(scenario, default=encode))
    np.savez(folder / "arrays.npz", *arrays)


def load_scenario(folder: Path) -> Scenario:
    with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:

        def decode(table: dict[str, Any]) -> Any:
            if "class" in table:
                return _CLASSES[table.pop("class")](**table)
            return arrays[f"arr_{table['array']}"]

        return json.loads((folder / "scenario.json").read_text(), object_hook=decode)
