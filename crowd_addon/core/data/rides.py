"""The motion of vehicles, in a recording's file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .physics import Ride

_CHANNELS = ("position", "rotation", "lift", "steering", "spin")


def arrays_of_rides(rides: Sequence[Ride]) -> dict[str, np.ndarray]:
    names = {"vehicle_name": np.array([ride.name for ride in rides], str)} if rides else {}
    return names | {
        f"vehicle_{index}_{channel}": getattr(ride, channel)
        for index, ride in enumerate(rides)
        for channel in _CHANNELS
    }


def rides_in(stored: Any) -> list[Ride]:
    names = stored["vehicle_name"].tolist() if "vehicle_name" in stored else []
    return [
        Ride(name=name, **{key: stored[f"vehicle_{index}_{key}"] for key in _CHANNELS})
        for index, name in enumerate(names)
    ]
