"""Defines the recorded motion of a vehicle, and stores it as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

CHANNELS = ("position", "rotation", "lift", "steering", "spin")
_OPTIONAL = ("shown",)


@dataclass(frozen=True, kw_only=True, eq=False)
class Ride:
    """Records how a vehicle moved. A wheel is lifted along the body's Z, steered about it, then
    spun.
    """

    name: str
    position: np.ndarray  # (frames, 3) of its own origin
    rotation: np.ndarray  # (frames, 4) a quaternion, w first
    lift: np.ndarray  # (frames, wheels) m
    steering: np.ndarray  # (frames, wheels) radians to the left
    spin: np.ndarray  # (frames, wheels) radians rolled forward, never wrapped
    # (frames,) it is in the shot. Only the cars of lanes come and go.
    shown: np.ndarray = field(default_factory=lambda: np.empty(0, bool))

    def __post_init__(self) -> None:
        if len(self.shown) != len(self.position):
            vars(self).update(shown=np.ones(len(self.position), bool))


def arrays_of_rides(rides: Sequence[Ride]) -> dict[str, np.ndarray]:
    names = {"vehicle_name": np.array([ride.name for ride in rides], str)} if rides else {}
    return names | {
        f"vehicle_{index}_{channel}": getattr(ride, channel)
        for index, ride in enumerate(rides)
        for channel in CHANNELS + _OPTIONAL
    }


def rides_in(stored: Mapping[str, np.ndarray]) -> list[Ride]:
    """Read the vehicles' rides from a recording file's arrays."""
    names = stored["vehicle_name"].tolist() if "vehicle_name" in stored else []
    keys = CHANNELS + tuple(key for key in _OPTIONAL if f"vehicle_0_{key}" in stored)
    return [
        Ride(name=name, **{key: stored[f"vehicle_{index}_{key}"] for key in keys})
        for index, name in enumerate(names)
    ]
